from dataclasses import asdict

import pytest
from fake_inventory import declared

from weighbridge.model import layout
from weighbridge.model.addresses import guest_pool as pool

GROUPS = {"controllers": ["one", "two"], "cell_controllers": ["side"], "computes": ["a", "b", "c"]}
REGIONS = {"Two": {"hosts": ["two", "c"]}}
CELLS = {"cell2": {"hosts": ["side", "b"]}}


def problems(regions=REGIONS, cells=CELLS):
    return list(map(str, declared(groups=GROUPS, topology_regions=regions, topology_cells=cells).findings))


def test_two_regions_and_two_cells_are_sound():
    assert problems() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"regions": {"Two": {"hosts": ["two"]}}}, "Two: has no compute"),
        ({"regions": {"Two": {"hosts": ["c"]}}}, "Two: the group controllers must hold one of its hosts"),
        ({"regions": REGIONS | {"Three": {"hosts": ["c"]}}}, "Three: c is in the region Two too"),
        ({"regions": {"a/b": REGIONS["Two"]}}, "a/b: a name starts with a letter"),
        ({"regions": {"Two": ["two"]}}, "Two: must be a mapping"),
        ({"cells": {"cell0": CELLS["cell2"]}}, "and not cell0"),
        ({"cells": {"cell2": {"hosts": ["side", "z"]}}}, "cell2: z is not in"),
        ({"cells": {"cell2": {"hosts": ["side", "c"]}}}, "has c in Two and side in RegionOne"),
        ({"cells": {"cell2": {"hosts": ["b"]}}}, "cell_controllers must hold one of its hosts, not 0"),
        ({"cells": {"cell2": {"hosts": ["side", "one"]}}}, "one is a region's controller"),
        ({"cells": {}}, "no further cell of topology_cells lists side"),
    ],
)
def test_a_mistake_is_named(change, message):
    assert message in "\n".join(problems(**change))


@pytest.mark.parametrize(("kind", "is_refused"), [("quick", True), ("kolla", False)])
def test_only_the_quick_installer_is_held_to_one_controller(kind, is_refused):
    testbed = declared(
        kind, groups={"controllers": ["one", "two"], "lab_hosts": ["one", "two", "a", "b", "c"]}
    )
    assert any("must hold one host, not 2" in str(each) for each in testbed.findings) == is_refused


def test_only_a_compute_may_leave_and_no_host_may_move():
    built = asdict(layout.cloud_layout(GROUPS, REGIONS, CELLS))

    def changes(cells=CELLS, **groups):
        return asdict(layout.changes(layout.cloud_layout(GROUPS | groups, REGIONS, cells), built))

    assert changes(computes=["b", "c", "d"]) == {
        "joining": ["d"],
        "leaving": {"RegionOne": ["a"]},
        "refusals": [],
    }
    runs, moves = changes(cells={}, cell_controllers=[])["refusals"]
    assert runs.startswith("side runs cell2 of RegionOne")
    assert moves.startswith("b is in cell2 of RegionOne; to move it")


def test_regions_share_out_a_subnet_with_no_gap_or_overlap():
    assert [list(pool("10.0.0.0/24", part, 2).values()) for part in (0, 1)] == [
        ["10.0.0.2", "10.0.0.127"],
        ["10.0.0.128", "10.0.0.253"],
    ]
    within = {"start": "10.0.0.100", "end": "10.0.0.199"}
    assert pool("10.0.0.0/24", within=within) == within
    assert [list(pool("10.0.0.0/24", part, 2, within).values()) for part in (0, 1)] == [
        ["10.0.0.100", "10.0.0.149"],
        ["10.0.0.150", "10.0.0.199"],
    ]
