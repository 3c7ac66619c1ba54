"""Launches the same VMs under each policy, runs their workloads, and records a results folder."""

from weighbridge.campaign.definition import Campaign, load

__all__ = ["Campaign", "load"]
