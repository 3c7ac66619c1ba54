"""Testbeds from a fake of Ansible's inventory. tests/topology/test_offline_commands.py compares the two."""

import yaml

from weighbridge.model.inventory import Unreadable
from weighbridge.model.resolve import resolve

SIZE = {"vcpus": 8, "ram_mb": 4096, "disk_gb": 40}
CAPACITY = SIZE | {"cpu_cores": 0.5, "disk_iops": 100, "disk_mbyte_s": 10, "net_mbit_s": 1000}
ACCESS = {"via": "provider", "allowed_from": ["10.2.0.0/24"]}
USUAL = {
    "quick": {"testbed_management_subnet": "10.1.0.0/24", "testbed_guests": "emulated"},
    "kolla": {"guest_access": ACCESS},
    "existing": {
        "guest_access": ACCESS | {"network": "n"},
        "loadaware_options": {"prometheus_url": "http://p"},
    },
}


class FakeInventory:
    python = "python"

    def __init__(self, groups, hosts, variables):
        self.groups, self.hosts, self.variables = groups, hosts, variables

    def value(self, host, name):
        return (self.variables | self.hosts.get(host, {})).get(name)

    def file(self, path, names):
        if not path.exists():
            raise Unreadable(f"{path} is missing")
        return {name: value for name, value in yaml.safe_load(path.read_text()).items() if name in names}

    def ssh(self, host):
        return ["ssh", host]


def declared(kind="quick", groups=None, hosts=None, **variables):
    """Sound, with the controller `head` and the computes a, b and c, until the arguments change that."""
    groups = {"controllers": ["head"], "computes": ["a", "b", "c"]} | (groups or {})
    names = list(dict.fromkeys(host for members in groups.values() for host in members))
    usual = {"capacity": CAPACITY} if kind == "quick" else {"hardware": SIZE}
    hosts = {
        name: usual | {"ansible_host": f"10.1.0.{10 + number}"} | (hosts or {}).get(name, {})
        for number, name in enumerate(names)
    }
    groups |= {"all": names, "lab_hosts": names if kind == "quick" else []}
    common = {"testbed_name": "never-built", "testbed_cloud": kind, "testbed_guest_subnet": "10.2.0.0/24"}
    return resolve(FakeInventory(groups, hosts, common | USUAL[kind] | variables))
