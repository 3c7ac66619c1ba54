"""Zones, aggregates and flavors: what an inventory declares, and its mistakes. See docs/topology.md."""
