"""Derives flavors' hints from the recorded load of their VMs."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from openstack.compute.v2.flavor import Flavor
from openstack.connection import Connection

from nova_loadaware.guest_queries import Exporter
from nova_loadaware.hints import HINTS, PREFIX
from weighbridge.cloud import Compute
from weighbridge.errors import InputError, WeighbridgeError, cloud_errors
from weighbridge.importers.guest_load import rate_window_s, read_load
from weighbridge.importers.impossible import remove_impossible
from weighbridge.importers.notes import counted
from weighbridge.importers.nova_inventory import read_vms
from weighbridge.importers.prometheus import Prometheus
from weighbridge.scenario import units
from weighbridge.scenario.model import LONGEST_S

BUSY_QUANTILE = 0.95
# With fewer, a VM has shown little but its boot.
LEAST_SAMPLES = 12


@dataclass(frozen=True)
class Profile:
    flavor: str
    flavor_id: str
    vms: int
    hours: float  # of load, over all those VMs
    hints: dict[str, float]
    previous: dict[str, str]  # the hints that the flavor has now


def learn(
    connection: Connection,
    prometheus: Prometheus,
    exporter: Exporter,
    since_s: int,
    step_s: int,
    computes: Mapping[str, Compute] | None = None,
) -> tuple[list[Profile], list[str]]:
    """Returns the profiles, and notes on what was left out. `computes` declares hosts' capacities."""
    if not 0 < step_s * LEAST_SAMPLES <= since_s <= LONGEST_S:
        raise InputError(f"--since must be at least {LEAST_SAMPLES} times --step, and at most ten years")
    end = int(time.time())
    times = range(end - since_s // step_s * step_s, end, step_s)
    window_s = rate_window_s(prometheus, end, step_s)
    with cloud_errors("cannot read the cloud, which takes an administrator's login"):
        vms = read_vms(connection, times.start, Counter())
        flavors = list(connection.compute.flavors(is_public=None, get_extra_specs=False))
    if vms.empty:
        raise WeighbridgeError("no VM ran in that period; try a longer --since")

    load, unrecorded = read_load(prometheus, exporter, times, window_s, len(vms))
    dropped: Counter[str] = Counter()
    declared = {
        rate: [getattr(each, rate) for each in (computes or {}).values()] for rate in units.MOST_RATES
    }
    capacities = {rate: max(values) for rate, values in declared.items() if values and all(values)}
    load = remove_impossible(load, vms, capacities, dropped)
    notes = counted(dropped)
    notes += [f"No {hint} is learned: Prometheus has none for any guest." for hint in unrecorded]
    if exporter == "debian":
        unrecorded.append("ram_mb")
        notes.append(
            "No ram_mb is learned: Debian's exporter gives what a guest is allowed, not what it uses."
        )
    profiles = derive(flavors, vms, load, [hint for hint in HINTS if hint not in unrecorded], step_s)
    if unused := len(vms) - sum(profile.vms for profile in profiles):
        notes.append(
            f"VMs left out for having under {LEAST_SAMPLES} samples, or a flavor that is gone: {unused:,}."
        )
    if unlearned := sorted({flavor.name for flavor in flavors} - {profile.flavor for profile in profiles}):
        notes.append(f"Nothing to learn from for {', '.join(unlearned)}.")
    return profiles, notes


def derive(
    flavors: Sequence[Flavor],
    vms: pd.DataFrame,
    load: Mapping[str, pd.DataFrame],
    hints: Sequence[str],
    step_s: int,
) -> list[Profile]:
    """A hint is the mean, over a flavor's VMs, of what each uses when it is busy."""
    profiles = []
    for flavor in sorted(flavors, key=lambda flavor: flavor.name):
        # Nova keeps only the name of a VM's flavor, which may since have gone to one of another size.
        own = vms[
            (vms["profile"] == flavor.name) & (vms["vcpus"] == flavor.vcpus) & (vms["ram_mb"] == flavor.ram)
        ]
        records = [load[vm][list(hints)] for vm in own["vm"] if len(load.get(vm, ())) >= LEAST_SAMPLES]
        levels = [record.quantile(BUSY_QUANTILE).where(record.count() >= LEAST_SAMPLES) for record in records]
        busy = pd.DataFrame(levels).mean().dropna()
        if busy.empty:
            continue
        specs = flavor.extra_specs or {}
        profiles.append(
            Profile(
                flavor=flavor.name,
                flavor_id=flavor.id,
                vms=len(records),
                hours=round(sum(map(len, records)) * step_s / 3600, 2),
                hints={hint: float(f"{busy[hint]:.3g}") for hint in hints if hint in busy},
                previous={hint: specs[PREFIX + hint] for hint in HINTS if PREFIX + hint in specs},
            )
        )
    return profiles


def apply(connection: Connection, profiles: Sequence[Profile]) -> None:
    """Other extra specs stay as they are."""
    for done, profile in enumerate(profiles):
        specs = {PREFIX + hint: f"{value:g}" for hint, value in profile.hints.items()}
        with cloud_errors(f"Nova took the hints of {done} flavors, but not those of {profile.flavor}"):
            connection.compute.create_flavor_extra_specs(profile.flavor_id, specs)
