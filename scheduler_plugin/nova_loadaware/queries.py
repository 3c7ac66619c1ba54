"""Default PromQL for node-exporter, derived from the definitions of load in docs/load.md.

A query that is named like a field of Sample gives that field, as one series a host.
"""

HOST = "<host_label>"
WINDOW = "<rate_window>"
HOSTS = "<hosts>"

_DEVICE = f"({HOST}, device)"


def _rate(series: str) -> str:
    return f"rate({series}[{WINDOW}])"


def _labelled(series: str, label: str, source: str, pattern: str = "(.*)", value: str = "$1") -> str:
    """Never overwrite a label: if two series became alike, the query would fail for the whole fleet."""
    return f'label_replace({series}, "{label}", "{value}", "{source}", "{pattern}")'


# CPU


def _busy_share(by: str, selector: str = "") -> str:
    """A ratio of two rates, so that late scrapes and short series cancel out.

    Empty where the CPUs claim over 1.5 seconds a second, as they do after a counter has read 0 once.
    """
    idle = f'node_cpu_seconds_total{{mode=~"idle|iowait"{selector}}}'
    every = f'node_cpu_seconds_total{{mode!=""{selector}}}'
    # Of rates too: a replica that has stopped keeps its rates for longer than its samples.
    each = _rate(f'node_cpu_seconds_total{{mode="idle"{selector}}}')
    cpus = f"count by ({by}) ({each})"
    return f"1 - sum by ({by}) ({_rate(idle)}) / (sum by ({by}) ({_rate(every)}) < 1.5 * {cpus})"


_IDLE = 'node_cpu_seconds_total{mode="idle"}'
CPU = f"{_busy_share(HOST)} or sum by ({HOST}) ({_rate(_IDLE)} and {_IDLE}) + Inf"

# RAM

_MEMORY = "node_memory_MemTotal_bytes"
_HUGE_PAGES = "node_memory_HugePages_Total * node_memory_Hugepagesize_bytes"
_FREE_HUGE_PAGES = "node_memory_HugePages_Free * node_memory_Hugepagesize_bytes"
RAM = (
    f"max by ({HOST}) (1 - (node_memory_MemAvailable_bytes + ({_FREE_HUGE_PAGES} or 0 * {_MEMORY})) "
    f"/ {_MEMORY})"
)

# Disks

# Whole disks only: partitions, LVM volumes and RAID sets would count the same I/O again.
_WHOLE_DISK = "(?:sd|vd|xvd|hd|dasd)[a-z]+|nvme[0-9]+n[0-9]+|(?:mmcblk|pmem)[0-9]+|cciss.c[0-9]+d[0-9]+"
# NVMe over fabrics has no path, but nor have some local disks, so its targets are known by their models.
_FOREIGN = (
    'node_disk_info{path=~"(ip|fc)-.*|.*-(iscsi|fc|fcp|usb)-.*"} '
    'or node_disk_info{model=~"(?i)Linux|SPDK.*|.*(FlashArray|ONTAP|PowerStore|Lightbits).*"}'
)
_MOUNTED = 'node_filesystem_size_bytes{device=~"/dev/.*"}'


def _disks(pattern: str) -> str:
    return f'node_disk_written_bytes_total{{device=~"{pattern}"}}'


# Where nothing is stacked on a disk, one that holds no file system was handed to a guest whole.
_STACKED = f'{_disks("(dm-|md|bcache).*")} or node_filesystem_size_bytes{{fstype=~"zfs|btrfs"}}'
_MOUNTED_DISKS = _labelled(_MOUNTED, "disk", "device", f"/dev/({_WHOLE_DISK})(?:p?[0-9]+)?")
_UNMOUNTED = (
    f"{_labelled(_disks(_WHOLE_DISK), 'disk', 'device')} and on ({HOST}) {_MOUNTED} "
    f"unless on ({HOST}) ({_STACKED}) unless on ({HOST}, disk) {_MOUNTED_DISKS}"
)
_OWN_DISKS = f"{_disks(_WHOLE_DISK)} unless on {_DEVICE} ({_FOREIGN} or ({_UNMOUNTED}))"
# Under native multipath, older kernels count an NVMe disk's I/O only on its paths.
_NVME_PATH = "(nvme[0-9]+)c[0-9]+(n[0-9]+)"
_OWN_PATHS = (
    f"{_labelled(_disks(_NVME_PATH), 'disk', 'device', _NVME_PATH, '$1$2')} "
    f"and on ({HOST}, disk) {_labelled(f'({_OWN_DISKS}) == 0', 'disk', 'device')}"
)
# A host with none of those boots from a SAN. A loop device lives on a disk, so it counts only on a host that
# shows no disk at all, such as a container.
_SHARED_DISKS = (
    f"(({_OWN_DISKS}) or ({_OWN_PATHS}) "
    f"or on ({HOST}) {_disks(_WHOLE_DISK)} or on ({HOST}) {_disks('loop.+')})"
)


def _disk_rate(*counters: str, selector: str = "") -> str:
    # max, so that two exporters on one host count once
    rates = " + ".join(_rate(f"node_disk_{name}_total{selector}") for name in counters)
    return f"max by {_DEVICE} ({rates})"


def _over_disks(combine: str, each: str) -> str:
    return f"{combine} by ({HOST}) (({each}) and on {_DEVICE} {_SHARED_DISKS})"


_OPERATIONS = _disk_rate("reads_completed", "writes_completed")
_BUSY, _QUEUE = _disk_rate("io_time_seconds"), _disk_rate("io_time_weighted_seconds")
_SLOW_REQUEST_S, _LONG_QUEUE = 0.005, 64
# RAID controllers report "rotational" for SSDs too, but no one spindle does 1,000 operations a second.
_SPINNING = (
    f'({_OPERATIONS} < 1000) and on {_DEVICE} (node_disk_info{{rotational="1",device=~"sd.+"}} '
    "or node_disk_ata_rotation_rate_rpm > 0)"
)
_SOLID = (
    f'{_disks("nvme.*|pmem.*")} or node_disk_info{{rotational="0"}} or node_disk_ata_rotation_rate_rpm == 0'
)
_STRAIN = f"clamp_max({_QUEUE} / ({_OPERATIONS} + 1) / {_SLOW_REQUEST_S} + {_QUEUE} / {_LONG_QUEUE}, 1)"

DISK_MBYTE_S = _over_disks("sum", _disk_rate("read_bytes", "written_bytes")) + " / 1e6"
DISK_IOPS = _over_disks("sum", _OPERATIONS)
DISK_BUSY = _over_disks(
    "max",
    f"{_BUSY} * ({_STRAIN} unless ({_SPINNING})) or (0 * {_BUSY} and on {_DEVICE} ({_SOLID})) or {_BUSY}",
)

# Links

_GUEST_PORT = "tap|vnet|macvtap"
_VIRTUAL_LINK = (
    f"lo|({_GUEST_PORT}|veth|qbr|qv[bo]|br[-q0-9]|virbr|ovs|docker|podman|cali|cni|vxlan|genev|gre|erspan"
    "|tun|wg|sit|ip6|dummy|ifb|o-hm).*"
)
_PHYSICAL_LINK = "(en|eth|em[0-9]|p[0-9]+p|ib|bond|team)[^.]*"
_NOT_VIRTUAL = f'{{device!~"{_VIRTUAL_LINK}"}}'
# A link with a name of the operator's choosing gives itself away by its burnt-in address, or as a bond.
_RENAMED = (
    "(node_network_address_assign_type == 0 and node_network_protocol_type <= 32) "
    f"or {_labelled('node_bonding_slaves', 'device', 'master')}"
)
_SLOW_LINK_BYTES_S = 2.5e9 / 8


def _physical(series: str) -> str:
    """On a host that shows no such link, such as a container, any that is not named as virtual."""
    others = series + _NOT_VIRTUAL
    named = f'{series}{{device=~"{_PHYSICAL_LINK}"}}'
    stacked = "node_network_iface_id != node_network_iface_link"  # as one end of a veth pair is
    return (
        f"({named} unless on {_DEVICE} ({stacked}) "
        f"or ({others} and on {_DEVICE} ({_RENAMED})) or on ({HOST}) {others})"
    )


def _traffic(selector: str) -> str:
    """The busier direction of each link."""
    received, sent = (_rate(f"node_network_{way}_bytes_total{selector}") for way in ("receive", "transmit"))
    return f"max by {_DEVICE} ({received} > {sent} or {sent})"


_TRAFFIC = _traffic('{device!~"(tap|qbr|qv[bo]).*"}')  # only to spare Prometheus the many that VMs have
_SPEED = f"max by {_DEVICE} ({_physical('node_network_speed_bytes')} > 0)"
_GUEST_PORTS = f'{{device=~"({_GUEST_PORT}).*"}}'
_GUESTS_TRAFFIC = (
    f"(sum by ({HOST}) ({_traffic(_GUEST_PORTS)}) or 0 * max by ({HOST}) (node_network_speed_bytes))"
)
_ON_SLOW_LINKS = f"({_TRAFFIC} and on {_DEVICE} node_network_speed_bytes <= {_SLOW_LINK_BYTES_S:.0f})"
_ON_FAST_LINKS = f"max by ({HOST}) ({_TRAFFIC} and {_SPEED} > {_SLOW_LINK_BYTES_S:.0f})"
# A slow link beside a fast one is for management, unless guests' traffic is more like its own.
_MANAGEMENT = (
    f"abs({_ON_SLOW_LINKS} - on ({HOST}) group_left () {_GUESTS_TRAFFIC}) "
    f">= on ({HOST}) group_left () abs({_ON_FAST_LINKS} - {_GUESTS_TRAFFIC})"
)

# The busiest link, not the sum: a bond carries its members' traffic, and a VLAN's parent carries the VLAN's.
NET_MBIT_S = (
    f"max by ({HOST}) ({_TRAFFIC} and on {_DEVICE} {_physical('node_network_receive_bytes_total')}) * 8 / 1e6"
)
NET_LINK = f"max by ({HOST}) ({_TRAFFIC} / {_SPEED} unless ({_MANAGEMENT}))"

SCRAPE_TIME = f"timestamp(node_uname_info) or on ({HOST}) timestamp({_MEMORY})"

# What a host is made of, asked for the latest step only

_HARDWARE = {
    "cpus": f"count by ({HOST}) (count by ({HOST}, cpu) ({_IDLE}))",
    "ram_mb": f"{_MEMORY} / 2^20",
    "huge_mb": f"{_HUGE_PAGES} / 2^20",
    "free_huge_mb": f"{_FREE_HUGE_PAGES} / 2^20",
    "all_huge_mb": "node_memory_Hugetlb_bytes / 2^20",
    "link_mbit_s": f"{_SPEED} * 8 / 1e6",
}
# A series for each host and field of Hardware.
HARDWARE = " or ".join(
    f'label_replace(max by ({HOST}) ({query}), "field", "{field}", "", "")'
    for field, query in _HARDWARE.items()
)
# A series for each CPU of the hosts that HOSTS matches.
EACH_CPU = _busy_share(f"{HOST}, cpu", f",{HOST}=~{HOSTS}")
