"""Which region and cell each host is in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

FIRST_REGION = "RegionOne"  # has Keystone
FIRST_CELL = "cell1"  # runs on its region's controllers
_GROUPS = ("controllers", "cell_controllers", "computes")


def cloud_layout(groups: Mapping[str, Sequence[str]], regions: Mapping, cells: Mapping) -> dict[str, dict]:
    """A host that no region or cell lists is in the first."""
    region_of, cell_of = (
        {str(host): name for name, each in declared.items() for host in each["hosts"]}
        for declared in (regions, cells)
    )
    found: dict[str, dict[str, Any]] = {
        name: {"hosts": [], "controllers": [], "computes": [], "cells": {}}
        for name in (FIRST_REGION, *regions)
    }
    hosts: dict[str, dict[str, str]] = {}
    for group in _GROUPS:
        for host in groups.get(group, ()):
            place = {"region": region_of.get(host, FIRST_REGION), "cell": cell_of.get(host, FIRST_CELL)}
            region = found[place["region"]]
            cell = region["cells"].setdefault(place["cell"], {"controllers": [], "computes": []})
            cell["computes" if group == "computes" else "controllers"].append(host)
            if group in region:
                region[group].append(host)
            if host not in hosts:
                region["hosts"].append(host)
            hosts[host] = place
    return {"regions": found, "hosts": hosts}


def layout_changes(declared: Mapping, built: Mapping) -> dict[str, Any]:
    """What `up` would do to a lab, and what it cannot. `built` is empty before the first."""
    was, now = built.get("hosts", {}), declared["hosts"]
    computes = {host for region in built.get("regions", {}).values() for host in region["computes"]}
    leaving: dict[str, list[str]] = {}
    refusals = []
    for host, place in was.items():
        where = f"{place['cell']} of {place['region']}"
        if host not in now and host in computes:
            leaving.setdefault(place["region"], []).append(host)
        elif host not in now:
            refusals.append(f"{host} runs {where}, which needs it. Without it, run `down`, then `up`")
        elif dict(now[host]) != dict(place):
            way = (
                "take it out of the inventory and run `up` first" if host in computes else "run `down` first"
            )
            refusals.append(f"{host} is in {where}; to move it, {way}")
    joining = [host for host in now if was and host not in was]
    return {"joining": joining, "leaving": leaving, "refusals": refusals}


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"cloud_layout": cloud_layout, "layout_changes": layout_changes}
