"""Prints, as JSON, the versions of what a lab host runs."""

import json
import subprocess
from importlib.metadata import version
from pathlib import Path

SERVICES = ("keystone", "openstack-placement", "glance", "neutron", "nova")
PACKAGES = ("libvirt0", "qemu-system-x86", "openvswitch-switch", "prometheus")

listing = subprocess.check_output(
    ["dpkg-query", "--show", "-f", "${Package} ${Version}\n", *PACKAGES], text=True
)
versions = {name: version(name) for name in SERVICES} | dict(line.split() for line in listing.splitlines())
print(json.dumps(versions | {"cgroup": "v1" if Path("/run/hostcg").exists() else "v2"}))
