"""PromQL for each guest's own load, from Kolla's libvirt exporter or from Debian's."""

from typing import Literal

import numpy as np

from nova_loadaware.queries import HOST

Exporter = Literal["kolla", "debian"]
Disks = Literal["auto", "local", "shared"]  # where guests' disks are; auto goes by the exporter's labels

_LONGEST_SCRAPE_S = 300  # Prometheus takes an older sample for stale

# Hint -> the counters whose rates make it, and the factor to its unit. The exporters agree.
_COUNTERS = {
    "cpu_cores": (["info_cpu_time_seconds"], 1),
    "disk_mbyte_s": (["block_stats_read_bytes", "block_stats_write_bytes"], 1e-6),
    "disk_iops": (["block_stats_read_requests", "block_stats_write_requests"], 1),
    "net_mbit_s": (["interface_stats_receive_bytes", "interface_stats_transmit_bytes"], 8e-6),
}
# What a guest reads from shared storage, its host receives, and what it writes, its host sends.
_OVER_THE_NETWORK = {
    "interface_stats_receive_bytes": "block_stats_read_bytes",
    "interface_stats_transmit_bytes": "block_stats_write_bytes",
}
# Nova gives Ceph's disks no file. Those on iSCSI, Fibre Channel and NVMe-oF are devices, and NFS is mounted.
_SHARED_SOURCE = "/dev/(disk/by-|dm-|mapper/mpath|sd|nvme|rbd).*|.*/nova/mnt/.*"
_MEMORY = {
    "kolla": "libvirt_domain_memory_stats_rss_bytes",
    "debian": "libvirt_domain_info_memory_usage_bytes",  # the balloon's size; it has nothing closer
}
UUID_LABEL = {"kolla": "instance_id", "debian": "uuid"}
# What Nova told libvirt of a guest. Debian's exporter has the project's name, where a request has its id.
KIND_LABELS = {"kolla": ("flavor_name", "project_id"), "debian": ("flavor",)}
WATCHED = f"max by ({HOST}) (libvirt_up) == 1"


def _labelled(exporter: Exporter, series: str, window_s: int, labels: str) -> str:
    if exporter == "debian":
        return series
    # Kolla's series carry the domain's name only, and that repeats from cell to cell.
    info = f"topk by (instance, domain) (1, last_over_time(libvirt_domain_openstack_info[{window_s}s]))"
    return f"{series} * on (instance, domain) group_left ({labels}) {info}"


def sizes(exporter: Exporter, window_s: int) -> list[str]:
    """PromQL for vCPUs and for MB of RAM: a series for each guest on each host, with KIND_LABELS."""
    labels = ", ".join((UUID_LABEL[exporter], *KIND_LABELS[exporter]))
    return [
        f"max by ({HOST}, {labels}) ({_labelled(exporter, f'libvirt_domain_info_{name}', window_s, labels)})"
        + unit
        for name, unit in (("virtual_cpus", ""), ("maximum_memory_bytes", " / 1048576"))
    ]


def combined(hint: str) -> np.ufunc:
    """Of two directions. A link carries both at once, so the busier is its load. A disk shares its time."""
    return np.maximum if hint == "net_mbit_s" else np.add


def loads(exporter: Exporter, window_s: int, disks: Disks = "local") -> dict[str, list[str]]:
    """For each of HINTS, PromQL for each direction that it has: a series for each guest's UUID."""
    window, label = f"[{window_s}s]", UUID_LABEL[exporter]

    def by_guest(aggregation: str, series: str) -> str:
        # max, so that replicas count once, whatever label tells them apart
        each = f"max by ({label}, instance, target_device) ({_labelled(exporter, series, window_s, label)})"
        return f"{aggregation} by ({label}) ({each})"

    def rate(name: str) -> str:
        # rate() takes a counter that read too low for one that started again, and its recovery for traffic.
        # The fall may lie a scrape before the window. Dividing by 0 makes such a rate infinite or NaN.
        counter = f"libvirt_domain_{name}_total"
        steady = f"(resets({counter}[{window_s + min(window_s, _LONGEST_SCRAPE_S)}s]) == bool 0)"
        return f"(rate({counter}{window}) / {steady})"

    def is_shared(name: str) -> str:
        if exporter == "kolla":
            series, more = "libvirt_domain_block_stats_info", 'disk_type="network"'
        else:
            series, more = f"libvirt_domain_{name}_total", 'source_file=""'
        either = (
            f"last_over_time({series}{{{each}}}{window})"
            for each in (more, f'source_file=~"{_SHARED_SOURCE}"')
        )
        return f"on (instance, domain, target_device) ({' or '.join(either)})"

    def load(name: str) -> str:
        own, disk = rate(name), _OVER_THE_NETWORK.get(name)
        if "cpu" in name:
            # It tells when the guest was seen, and VictoriaMetrics begins a gap with a rate of 0.
            return f"({own} and last_over_time(libvirt_domain_{name}_total{window}))"
        if disks == "local":
            return own
        if disk:  # a disk and an interface never have the same target_device
            shared = rate(disk) if disks == "shared" else f"({rate(disk)} and {is_shared(disk)})"
            return f"({own} or {shared})"
        return f"({own} * 0)" if disks == "shared" else f"(({own} unless {is_shared(name)}) or {own} * 0)"

    return {
        **{
            column: [f"{by_guest('sum', load(name))} * {factor}" for name in names]
            for column, (names, factor) in _COUNTERS.items()
        },
        # A migrating guest is on two hosts at once.
        "ram_mb": [by_guest("max", f"avg_over_time({_MEMORY[exporter]}{window})") + " / 1048576"],
    }
