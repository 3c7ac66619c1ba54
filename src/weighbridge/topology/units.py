"""Numbers that nothing refuses, and that are most likely in another unit."""

from collections.abc import Iterator

from nova_loadaware.hints import MOST, PREFIX
from weighbridge.campaign.definition import Campaign
from weighbridge.model.findings import Finding
from weighbridge.model.testbed import Testbed
from weighbridge.nova_rules import Flavor

# The least and the most that is believable, and the unit.
_DISK_GB = (0, 10**7, "GB")
_OF_A_HOST = {
    "vcpus": (1, MOST["cpu_cores"], "logical CPUs"),
    "ram_mb": (600, 10**8, "MB"),
    "disk_gb": _DISK_GB,
    "net_mbit_s": (0, MOST["net_mbit_s"], "Mbit/s"),
}
_OF_A_FLAVOR = {
    "ram_mb": (64, 10**8, "MB"),
    "swap_mb": (0, 10**8, "MB"),
    "disk_gb": _DISK_GB,
    "ephemeral_gb": _DISK_GB,
}
_LONGEST_S = 86400


def _odd(key: str, value: float, limits: dict[str, tuple[int, int, str]]) -> str | None:
    least, most, unit = limits[key]
    return None if least <= value <= most else f"{key} is {value:,.0f}, and its unit is {unit}"


def of_hosts(testbed: Testbed) -> Iterator[Finding]:
    for host, facts in testbed.facts.items():
        for key in _OF_A_HOST:
            if key in facts and (cause := _odd(key, facts[key], _OF_A_HOST)):
                yield Finding("warning", f"{host}: {cause}", (host,))
        if "vcpus" in facts and (cores := facts.get("cpu_cores", 0)) > facts["vcpus"]:
            cause = f"cpu_cores is {cores:g} on {facts['vcpus']:g} vCPUs; its unit is cores, and not per cent"
            yield Finding("warning", f"{host}: {cause}", (host,))


def of_flavor(where: tuple[str, str], flavor: Flavor, testbed: Testbed) -> Iterator[Finding]:
    for key in _OF_A_FLAVOR:
        if cause := _odd(key, getattr(flavor, key), _OF_A_FLAVOR):
            yield Finding("warning", cause, where)
    for key in "disk_iops", "disk_mbyte_s", "net_mbit_s":
        try:
            hint = float(flavor.extra_specs[PREFIX + key])
            most = max(facts[key] for facts in testbed.facts.values())
        except (KeyError, ValueError):  # no hint that the plugin reads, or a host of unknown capacity
            continue
        if 2 * most < hint <= MOST[key]:  # caps hold for each direction apart; the plugin names the rest
            cause = f"{hint:g} is far beyond every host, of which the best has {most:g}; is that its unit?"
            yield Finding("warning", cause, (*where, "extra_specs", PREFIX + key))


def of_campaign(campaign: Campaign) -> Iterator[Finding]:
    for key in "warmup_s", "duration_s":
        if (seconds := getattr(campaign, key)) > _LONGEST_S:
            cause = f"{key} is in seconds, so every trial takes over {seconds / 86400:,.1f} days"
            yield Finding("warning", cause, (key,))
