"""Default PromQL for node-exporter. Each query gives one series a host, for the Sample field of its name."""

HOST = "<host_label>"
WINDOW = "<rate_window>"

# Whole disks only: partitions, LVM volumes and RAID sets would count the same I/O again.
_DISKS = "(sd|vd|xvd|hd|dasd)[a-z]+|nvme[0-9]+n[0-9]+|(mmcblk|pmem)[0-9]+|cciss.c[0-9]+d[0-9]+"
_VIRTUAL_LINKS = "lo|(tap|vnet|veth|qbr|qvb|qvo|br-|brq|virbr|ovs-|docker|podman|vxlan|genev|gre|o-hm).*"


def _rate(series: str) -> str:
    # rate() goes on answering for a whole window after a series ends; "and" stops that.
    return f"(rate({series}[{WINDOW}]) and {series})"


def _each_device(expression: str) -> str:
    # max, so that two exporters on one host count once
    return f"max by ({HOST}, device) ({expression})"


def _disks(combine: str, *counters: str) -> str:
    def over(devices: str) -> str:
        rates = " + ".join(_rate(f'node_disk_{name}_total{{device=~"{devices}"}}') for name in counters)
        return f"{combine} by ({HOST}) ({_each_device(rates)})"

    # A loop device lives on a disk, so it counts only on a host that shows no disk, such as a container.
    return f"({over(_DISKS)} or {over('loop.+')})"


def _link_rate(direction: str) -> str:
    rate = _rate(f'node_network_{direction}_bytes_total{{device!~"{_VIRTUAL_LINKS}"}}')
    return f'label_replace({rate}, "direction", "{direction}", "", "")'


def _cpu_seconds(selector: str) -> str:
    return f"sum by ({HOST}) (rate(node_cpu_seconds_total{selector}[{WINDOW}]))"


_IDLE = _cpu_seconds('{mode=~"idle|iowait"}')
_LINK_BYTES_S = _each_device(f"{_link_rate('receive')} or {_link_rate('transmit')}")

# A ratio of two rates, so that late scrapes and short series cancel out.
CPU = f'(1 - {_IDLE} / {_cpu_seconds("")}) and on ({HOST}) node_cpu_seconds_total{{mode="idle"}}'
RAM = f"max by ({HOST}) (1 - node_memory_MemAvailable_bytes / node_memory_MemTotal_bytes)"
DISK_MBYTE_S = _disks("sum", "read_bytes", "written_bytes") + " / 1e6"
DISK_IOPS = _disks("sum", "reads_completed", "writes_completed")
DISK_BUSY = _disks("max", "io_time_seconds")
# The busiest link, not the sum: a bond carries its members' traffic, and a VLAN's parent carries the VLAN's.
NET_MBIT_S = f"max by ({HOST}) ({_LINK_BYTES_S}) * 8 / 1e6"
NET_LINK = f"max by ({HOST}) ({_LINK_BYTES_S} / {_each_device('node_network_speed_bytes > 0')})"
SCRAPE_TIME = f"timestamp(node_uname_info) or on ({HOST}) timestamp(node_memory_MemTotal_bytes)"
