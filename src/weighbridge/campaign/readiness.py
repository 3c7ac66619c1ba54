"""What is proved and recorded before the first trial on a cloud that the quick installer did not build."""

import shlex
import time
from collections.abc import Callable, Iterator

from weighbridge.campaign.definition import VmType
from weighbridge.campaign.fleet import Fleet
from weighbridge.cloud import Cloud
from weighbridge.errors import WeighbridgeError
from weighbridge.importers.guest_load import Prometheus
from weighbridge.workloads import generator
from weighbridge.workloads.guest import Guest, through

MOST_SKEW_S = 5
_AT_ONCE = 10
_PROBE = "probe"
_CLOCK_SOURCES = "cat /sys/devices/system/clocksource/clocksource0/available_clocksource"
_CONNECT = "import socket, sys; socket.create_connection((sys.argv[1], 22), 20)"


def prove(cloud: Cloud, progress: Callable[[str], None]) -> Cloud:
    """Return the cloud with each compute's CPU governor, and whether its guests really run under KVM."""
    progress("Checking the clocks")
    prometheus = Prometheus(cloud.prometheus_url, cloud.login())
    _refuse(list(_clock_problems(prometheus)))
    governors = _by_host(prometheus, cloud, "node_cpu_scaling_governor == 1", "governor")
    progress("Starting a VM on every compute, which warms its image, and reaching it")
    virt_types = _probe(cloud)
    computes = {
        name: compute.model_copy(update={"virt_type": virt_types[name], "cpu_governor": governors.get(name)})
        for name, compute in cloud.computes.items()
    }
    measured_on = "hardware" if set(virt_types.values()) == {"kvm"} else "emulated"
    return cloud.model_copy(update={"computes": computes, "measured_on": measured_on})


def _refuse(problems: list[str]) -> None:
    if problems:
        raise WeighbridgeError("\n- ".join(["The cloud is not ready:", *problems]))


def _clock_problems(prometheus: Prometheus) -> Iterator[str]:
    """A sample's age, and so whether it is used, is judged across these clocks."""
    asked = time.time()
    [now] = prometheus.ask("query", query="vector(time())")
    theirs = float(now["value"][1])
    skews = {"this machine": max(asked - theirs, 0) + min(time.time() - theirs, 0)}
    # A scrape is stamped when it begins, so a slow one would look like a clock that is ahead.
    ahead = "node_time_seconds - timestamp(node_time_seconds)"
    for series in prometheus.ask("query", query=f"min_over_time(({ahead})[5m:15s]) or {ahead}"):
        skews[series["metric"].get("instance", "a host")] = float(series["value"][1])
    for name, skew in skews.items():
        if abs(skew) > MOST_SKEW_S:
            way = "ahead of" if skew > 0 else "behind"
            yield f"{name}'s clock is {abs(skew):.0f} s {way} Prometheus's; the limit is {MOST_SKEW_S} s"


def _by_host(prometheus: Prometheus, cloud: Cloud, query: str, label: str) -> dict[str, str]:
    """The values that a label takes on each compute."""
    names = {alias: name for name, compute in cloud.computes.items() for alias in (name, compute.address)}
    found: dict[str, set[str]] = {}
    for series in prometheus.ask("query", query=f"count by (instance, {label}) ({query})"):
        instance = series["metric"].get("instance", "").partition(":")[0]
        if name := names.get(instance) or names.get(instance.partition(".")[0]):
            found.setdefault(name, set()).add(series["metric"][label])
    return {name: ", ".join(sorted(values)) for name, values in found.items()}


def _probe(cloud: Cloud) -> dict[str, str]:
    fleet, hosts = Fleet(cloud), list(cloud.computes)
    virt_types, problems = {}, []
    try:
        fleet.flavors.make_own({_PROBE: VmType(vcpus=1, ram_mb=512, disk_gb=fleet.least_disk_gb())}, {})
        for first in range(0, len(hosts), _AT_ONCE):
            fleet.delete_all()
            for probe in fleet.probes(hosts[first:][:_AT_ONCE], _PROBE):
                try:
                    virt_types[probe.name] = _virt_type(fleet.guest(probe), cloud)
                except WeighbridgeError as error:
                    problems.append(f"{probe.name}: {error}")
    finally:
        fleet.delete_all()
        fleet.flavors.delete_own()
    _refuse(problems)
    return virt_types


def _virt_type(guest: Guest, cloud: Cloud) -> str:
    try:
        guest.wait_for_ssh()
    except WeighbridgeError as error:
        raise WeighbridgeError(f"its guest at {guest.address} (see guest_access): {error}") from error
    for name, ssh in cloud.generators.items():
        connect = shlex.join([generator.PYTHON, "-c", _CONNECT, guest.address])
        through(ssh, connect).run(f"reaching its guest at {guest.address} from {name}", 60)
    return "kvm" if "kvm-clock" in guest.run(_CLOCK_SOURCES) else "qemu"
