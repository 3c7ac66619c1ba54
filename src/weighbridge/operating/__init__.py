"""Looking after a cloud that runs the plugin, or is about to: `doctor` and `impact`."""
