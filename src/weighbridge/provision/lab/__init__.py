"""The lab hosts on this machine."""
