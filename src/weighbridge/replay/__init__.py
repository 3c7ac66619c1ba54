"""Replays a scenario through Nova's own filters and weighers, with no cloud. See docs/replay.md."""
