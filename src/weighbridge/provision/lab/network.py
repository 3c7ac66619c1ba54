"""The lab's two bridges in a namespace of their own, and a namespace for each host. No route leads out."""

import json
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path

from ...errors import listing
from ...model.addresses import of_lab_hosts, spare_address
from ..commands import run, succeeds


class Network:
    """Every step looks before it acts, so a run that was killed is carried on."""

    changed = False

    def links(self, namespace: str) -> dict[str, dict]:
        return {link["ifname"]: link for link in json.loads(run("ip", "-n", namespace, "-j", "address"))}

    def namespace(self, name: str) -> None:
        path = Path("/run/netns", name)
        if not succeeds("nsenter", f"--net={path}", "true"):
            path.unlink(missing_ok=True)
            run("ip", "netns", "add", name)
            self.changed = True
        if "UP" not in self.links(name)["lo"]["flags"]:
            run("nsenter", f"--net={path}", "sysctl", "-qe", "net.ipv6.conf.default.disable_ipv6=1")
            run("ip", "-n", name, "link", "set", "lo", "up")

    def add(self, namespace: str, link: str, *kind: str) -> None:
        if link not in self.links(namespace):
            run("ip", "-n", namespace, "link", "add", link, *kind)
            self.changed = True

    def bring_up(self, namespace: str, link: str, address: str | None = None, offload: bool = True) -> None:
        if "UP" in self.links(namespace)[link]["flags"]:
            return
        if address:
            run("ip", "-n", namespace, "address", "replace", address, "dev", link)
        if not offload:
            # Open vSwitch's userspace datapath forwards unfinished checksums as they are.
            run("nsenter", f"--net=/run/netns/{namespace}", "ethtool", "-K", link, "tx", "off")
        if address:
            # Guests come and go in seconds, and reuse addresses. By default, finding that out takes 8 s.
            quickly = ("retrans", "250", "delay_probe", "250")
            run("ip", "-n", namespace, "ntable", "change", "name", "arp_cache", "dev", link, *quickly)
        run("ip", "-n", namespace, "link", "set", link, "up")
        self.changed = True

    def plug(self, fabric: str, bridge: str, port: str, host: str, address: str | None) -> None:
        self.add(fabric, port, "master", bridge, "type", "veth", "peer", "name", bridge, "netns", host)
        self.bring_up(fabric, port, offload=bridge != "data")
        self.bring_up(host, bridge, address, offload=bridge != "data")


def build(fabric: str, management_subnet: str, guest_subnet: str, hosts: dict, generator: str = "") -> dict:
    management, data, network = IPv4Network(management_subnet), IPv4Network(guest_subnet), Network()
    if wrong := list(of_lab_hosts(management, hosts)):
        raise listing("An address is wrong:", map(str, wrong))
    network.namespace(fabric)
    for bridge, subnet in (("mgmt", management), ("data", data)):
        network.add(fabric, bridge, "type", "bridge")
        network.bring_up(fabric, bridge, f"{subnet[1]}/{subnet.prefixlen}", offload=bridge != "data")
    for name, address in hosts.items():
        # Interface names hold 15 characters, too few for a host's name.
        namespace, suffix = f"{fabric}.{name}", f"{int(IPv4Address(address)):08x}"
        network.namespace(namespace)
        network.plug(fabric, "mgmt", f"mgmt-{suffix}", namespace, f"{address}/{management.prefixlen}")
        spare = spare_address(data) if name == generator else None
        network.plug(fabric, "data", f"data-{suffix}", namespace, spare)
    return {"changed": network.changed}
