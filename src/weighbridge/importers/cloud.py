"""Make a scenario from what a live cloud holds and what its Prometheus recorded. Nothing there is changed."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from openstack.connection import Connection

from nova_loadaware.guest_queries import Disks, Exporter
from weighbridge.cloud import Compute
from weighbridge.errors import InputError, WeighbridgeError, cloud_errors
from weighbridge.importers.arrivals import spread_arrivals
from weighbridge.importers.guest_load import rate_window_s, read_load, watched_steps
from weighbridge.importers.host_load import read_host_load
from weighbridge.importers.impossible import remove_impossible
from weighbridge.importers.notes import counted
from weighbridge.importers.nova_inventory import read_groups, read_hosts, read_vms
from weighbridge.importers.pinning import shared_part
from weighbridge.importers.prometheus import Prometheus
from weighbridge.scenario import RESOURCES, About, Scenario, build, units
from weighbridge.scenario.filters import EXTRA_SPECS
from weighbridge.scenario.model import LONGEST_S

ASSUMED_CAPACITY = {"disk_mbyte_s": 400, "net_mbit_s": 10000}
# A shorter silence is taken for missed scrapes, and a longer one for a guest that was off.
SILENCE_MEANS_OFF_S = 900
# No API tells a cloud's filters. Nova takes no server group without its filter, so these are safe.
ASSUMED_FILTERS = ["ComputeFilter", "ServerGroupAntiAffinityFilter", "ServerGroupAffinityFilter"]


def import_cloud(
    connection: Connection,
    prometheus: Prometheus,
    computes: Mapping[str, Compute] | None = None,
    *,
    exporter: Exporter = "kolla",
    filters: Sequence[str] | None = None,
    disks: Disks = "auto",
    since_s: int = 86400,
    step_s: int = 300,
    disk_mbyte_s: float | None = None,
    net_mbit_s: float | None = None,
    spread: float = 0,
    seed: int = 0,
) -> Scenario:
    """`computes` declares capacities by Nova's host name; `disk_mbyte_s` and `net_mbit_s` cover the rest.

    `filters` are the scheduler's enabled_filters, if they are known.
    """
    if not 0 < step_s <= since_s <= LONGEST_S:
        raise InputError("--step must be above 0 and no longer than --since, which is at most ten years")
    end = int(time.time())
    times = range(end - since_s // step_s * step_s, end, step_s)
    window_s = rate_window_s(prometheus, end, step_s)
    tally: Counter[str] = Counter()
    with cloud_errors("cannot read the cloud, which takes an administrator's login"):
        hosts, aggregates = read_hosts(connection, tally)
        vms = read_vms(connection, times.start, tally)
        groups, group_of = read_groups(connection, tally)
    if vms.empty:
        raise WeighbridgeError("no VM ran in that period; try a longer --since")
    listed = set(vms["vm"])
    tally["Declared hosts that Nova does not offer"] = len((computes or {}).keys() - set(hosts["host"]))
    hosts, vms = shared_part(hosts, vms, tally)
    if vms.empty:
        raise WeighbridgeError("every VM of that period is pinned, and replay simulates shared CPUs")
    given = {"disk_mbyte_s": disk_mbyte_s, "net_mbit_s": net_mbit_s}
    capacities = _add_capacities(hosts, computes or {}, given, tally)

    recorded, unrecorded = read_load(prometheus, exporter, times, window_s, len(listed), disks)
    load = remove_impossible(recorded, vms, capacities, tally)
    if not load:
        raise WeighbridgeError(f"none of the {len(recorded)} guests in Prometheus is a VM of this cloud")
    tally["Guests in Prometheus that Nova does not list, left out"] = len(recorded.keys() - listed)
    del recorded
    # A young cloud or a short retention would otherwise open the scenario with days of nothing.
    start = min(int(frame.index[0]) for frame in load.values())
    vms = vms[(vms["deleted"] > start) & (vms["created"] < end)]
    if vms.empty:
        raise WeighbridgeError("Nova and Prometheus disagree on when the VMs ran; check their clocks")

    requests = _requests(vms, start, end, hosts, tally)
    requests["server_group"] = [group_of.get(vm, "") for vm in requests["vm"]]
    times = range(start, end, step_s)
    watched = watched_steps(prometheus, times)
    tally["Steps in which no exporter was scraped, through which the last sample holds"] = len(times) - len(
        watched
    )
    demand = _demand(requests["vm"], load, times, watched, tally)
    older = (requests["created"] < start).to_numpy()
    room_s = spread * np.minimum(requests["lifetime_s"].to_numpy(), end - start) * older
    requests, demand = spread_arrivals(requests, demand, room_s, step_s, seed)

    when = f"within the first {spread:.0%} of their time" if spread else "at 0 s, on the hosts that they have"
    tally[f"VMs that were there already, and arrive {when}"] = int(older.sum())
    notes = counted(tally)
    notes += [f"Prometheus has no guest's {column}, so that demand is 0." for column in unrecorded]
    measured, remark = read_host_load(prometheus.hosts(window_s), hosts, times)
    notes += [remark] if remark else []
    if window_s > step_s:
        notes.append(f"Each sample is a mean over {window_s} s, since a rate needs several scrapes.")
    if exporter == "debian":
        notes.append("Debian's exporter gives the memory that a guest is allowed, not what it uses.")
    if filters is None:
        notes.append(
            "The cloud's filters are not known, so extra specs keep no VM from any host. If its nova.conf "
            f"enables {EXTRA_SPECS}, give --filters, or edit `filters` in scenario.yml."
        )
    about = About(
        title=f"A cloud's record from {datetime.fromtimestamp(start, UTC):%Y-%m-%d %H:%M:%S} UTC",
        notes=notes,
        sampling_interval_s=step_s,
        duration_s=end - start,
        aggregates={name: aggregates[name] for name in sorted(set().union(*hosts["aggregates"]))},
        filters=ASSUMED_FILTERS if filters is None else list(filters),
        server_groups={name: groups[name] for name in sorted(set(requests["server_group"]) - {""})},
    )
    return build("cloud", hosts, requests, demand, about, measured)


def _add_capacities(
    hosts: pd.DataFrame, computes: Mapping[str, Compute], given: dict[str, float | None], tally: Counter[str]
) -> dict[str, float]:
    """Returns the best host's, for the rates for which none had to be assumed."""

    def declared(column: str) -> pd.Series:
        values = {name: getattr(compute, column) for name, compute in computes.items()}
        return hosts["host"].map(values).astype(float)

    hosts["cpu_cores"] = declared("cpu_cores")
    hosts["disk_iops"] = declared("disk_iops")
    known = [rate for rate in units.MOST_RATES if given.get(rate) or declared(rate).notna().all()]
    for column, assumed in ASSUMED_CAPACITY.items():
        if given[column] is None:
            option = "--" + column.replace("_", "-")
            tally[f"Hosts whose {column} is assumed to be {assumed} (see {option})"] = (
                declared(column).isna().sum()
            )
        hosts[column] = declared(column).fillna(given[column] or assumed)
    return {rate: hosts[rate].max() for rate in known}


def _requests(
    vms: pd.DataFrame, start: int, end: int, hosts: pd.DataFrame, tally: Counter[str]
) -> pd.DataFrame:
    requests = vms.sort_values(["created", "vm"], ignore_index=True)
    requests["arrival_s"] = (requests["created"] - start).clip(lower=0)
    departure_s = requests["deleted"].where(requests["deleted"] < end, np.inf) - start
    requests["lifetime_s"] = (departure_s - requests["arrival_s"]).clip(lower=1)
    homeless = ~requests["zone"].isin({"", *hosts["zone"]})
    tally["VMs freed from a zone that has no host now"] = int(homeless.sum())
    requests["zone"] = requests["zone"].mask(homeless, "")
    # A service with several nodes has a row for each, under the node's name.
    by_node = requests["node"].where(requests["node"].isin(hosts["host"]), "")
    requests["host"] = requests["host"].where(requests["host"].isin(hosts["host"]), by_node)
    tally["VMs whose real host is not among the hosts, so that every policy places them"] = (
        requests["host"] == ""
    ).sum()
    return requests


def _demand(
    vms: pd.Series, load: dict[str, pd.DataFrame], times: range, watched: np.ndarray, tally: Counter[str]
) -> pd.DataFrame:
    columns = [*RESOURCES, "disk_iops"]
    frames = []
    for uuid in vms:
        if uuid not in load:
            tally["VMs with no recorded load, which demand nothing"] += 1
            frames.append(pd.DataFrame(0.0, index=[times.start], columns=columns))
            continue
        seen = load[uuid].index.to_numpy()
        # While Prometheus itself was down, a VM's silence says nothing.
        until = np.searchsorted(watched, np.append(seen[1:], times.stop))
        silence_s = (until - np.searchsorted(watched, seen, side="right")) * times.step
        off = seen[silence_s > SILENCE_MEANS_OFF_S] + times.step
        tally["Long silences between a VM's samples, read as the VM being off"] += int((off < seen[-1]).sum())
        held = load[uuid].ffill().bfill().fillna(0)  # where a value was dropped, its neighbour holds
        frames.append(held.reindex(np.union1d(seen, off), fill_value=0))
    demand = pd.concat(frames)
    codes = np.repeat(np.arange(len(vms)), [len(frame) for frame in frames])
    return demand.assign(
        vm=pd.Categorical.from_codes(codes, pd.Index(vms)), time_s=demand.index - times.start
    )
