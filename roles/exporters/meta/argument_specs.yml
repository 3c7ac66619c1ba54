---
argument_specs:
  main:
    short_description: Export a lab host's own load, and its guests', under node-exporter's names
    options:
      exporters_interface: {type: str, default: data, description: The interface on the guests' network.}
