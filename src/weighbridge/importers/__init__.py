"""Make scenarios from public traces and from live clouds. See docs/importing.md."""
