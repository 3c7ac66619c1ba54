"""Machines, cloud, topology and policy: the layers that the playbooks own."""
