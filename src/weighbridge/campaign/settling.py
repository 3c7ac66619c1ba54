"""Waiting until telemetry shows the load that is there, and nothing of the trial before."""

import time
from collections.abc import Mapping

from weighbridge.campaign import results
from weighbridge.campaign.bench import Bench
from weighbridge.campaign.notebook import Notebook
from weighbridge.errors import about
from weighbridge.workloads.job import Job

# Above this share of a resource, a host has not settled; below it, a neighbour's load does not show.
_BUSY = 0.25
_SETTLE_TIMEOUT_S = 60  # on top of the telemetry's lag
_POLL_S = 1
_TELEMETRY_PATIENCE = 3  # times its lag, in which a Prometheus that restarted has rates again


def wait_for_telemetry(notes: Notebook) -> None:
    telemetry = notes.telemetry
    deadline = time.monotonic() + (patience_s := _TELEMETRY_PATIENCE * telemetry.lag_s)
    if results.has_gaps((reading := telemetry.current()).load):
        notes.say(f"waiting up to {patience_s:.0f} s, since {reading.gaps}")
        while time.monotonic() < deadline and results.has_gaps(telemetry.current().load):
            time.sleep(_POLL_S)


def wait_until_idle(notes: Notebook, bench: Bench) -> None:
    notes.say("waiting for load to settle")
    lag_s = notes.telemetry.lag_s
    deadline = time.monotonic() + lag_s + _SETTLE_TIMEOUT_S
    while busy := _busy(notes.telemetry.current().load):
        bench.load_changed_at = max(bench.load_changed_at, time.monotonic() - lag_s)
        if time.monotonic() >= deadline:
            notes.warn(f"load had not settled when it began: {', '.join(busy)}")
            return
        time.sleep(_POLL_S)


def wait_after_change(notes: Notebook, bench: Bench, seconds: float, why: str) -> None:
    """Whatever was done since the kit's load last changed, such as a switch of policy, counts as waiting."""
    if (left_s := bench.load_changed_at + seconds - time.monotonic()) > 0:
        notes.say(f"waiting {left_s:.0f} s {why}")
        time.sleep(left_s)


def check_neighbours(notes: Notebook, neighbours: Mapping[str, Job], when: str) -> None:
    load = notes.load()
    hosts = {placement.name: placement.host or "" for placement in notes.trial.placements}
    for name, job in neighbours.items():
        with about(name):
            job.check_running()
        if resource := job.workload.stresses:
            share = load.get(hosts[name], {}).get(resource)
            if share is not None and share < _BUSY:
                notes.warn(f"{name} hardly showed {when}: {_describe(hosts[name], resource, share)}")


def _busy(load: results.Load) -> list[str]:
    return [
        _describe(host, resource, share)
        for host, shares in load.items()
        for resource, share in shares.items()
        if resource != "ram" and share is not None and share > _BUSY  # an empty host uses RAM too
    ]


def _describe(host: str, resource: str, share: float) -> str:
    return f"{resource} load of {host} was {share:.0%}"
