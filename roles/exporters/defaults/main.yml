---
exporters_interface: data
