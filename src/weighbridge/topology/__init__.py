"""The topology that an inventory declares, and its mistakes. See docs/topology.md."""
