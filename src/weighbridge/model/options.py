"""The plugin's options for a testbed, which the inventory's own override."""

from collections.abc import Mapping

from .names import CAPS
from .topology import nova_strings

_LONGEST_TRIAL_HISTORY_S = 600


def capacities(declared: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """Each capacity of every host that declares it, as an oslo.config dictionary."""
    listed = {key: [f"{host}:{own[key]}" for host, own in declared.items() if key in own] for key in CAPS}
    return {key: ",".join(entries) for key, entries in listed.items() if entries}


def _larger_of(reads: str, writes: str) -> str:
    """A lab host's reads and writes are capped apart, so its load is not their sum."""
    read, written = (f"rate(node_disk_{name}_total[<rate_window>])" for name in (reads, writes))
    return f"max by (host) ({read} > {written} or {written})"


def of_a_lab(controller: str, scrape_s: int, guests: str) -> dict[str, str]:
    """The windows are far shorter than the plugin's defaults, since a trial lasts about a minute."""
    return nova_strings(
        {
            "prometheus_url": f"http://{controller}:9090",
            "host_label": "host",
            "metrics_dir": "/var/lib/prometheus/node-exporter",
            "sample_interval": scrape_s,
            "refresh_interval": 3,  # each costs a quarter of a second of the CPU that the guests share
            "sample_delay": min(scrape_s, 2),
            "rate_window": max(3 * scrape_s, 4),
            "history_window": 6 * scrape_s,
            "max_sample_age": max(6 * scrape_s, 30),
            "guest_interval": max(3 * scrape_s, 15),
            "vm_warmup": 45 if guests == "emulated" else 10,
            "disk_iops_query": _larger_of("reads_completed", "writes_completed"),
            "disk_mbyte_s_query": _larger_of("read_bytes", "written_bytes") + " / 1e6",
        }
    )


def in_trials(lasting: dict[str, str], of_campaigns: Mapping[str, object]) -> dict[str, str]:
    """Unless the campaigns' own options say otherwise, no trial learns from another.

    So history_window, which a trial waits out, is short, and VMs' own load is not read.
    """
    window = lasting.get("history_window", "").partition(".")[0]
    history_s = min(int(window), _LONGEST_TRIAL_HISTORY_S) if window.isdecimal() else _LONGEST_TRIAL_HISTORY_S
    return lasting | {"history_window": str(history_s), "guest_interval": "0"} | nova_strings(of_campaigns)
