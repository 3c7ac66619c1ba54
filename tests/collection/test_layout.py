from types import SimpleNamespace as Item

import pytest

CAPACITY = dict.fromkeys(
    ("vcpus", "ram_mb", "disk_gb", "cpu_cores", "disk_iops", "disk_mbyte_s", "net_mbit_s"), 1
)
GROUPS = {"controllers": ["one", "two"], "cell_controllers": ["side"], "computes": ["a", "b", "c"]}
REGIONS = {"Two": {"hosts": ["two", "c"]}}
CELLS = {"cell2": {"hosts": ["side", "b"]}}


@pytest.fixture
def problems(load):
    def find(regions=REGIONS, cells=CELLS, **more):
        layout = {"regions": regions, "cells": cells, "cell_controllers": GROUPS["cell_controllers"]}
        given = {"aggregates": {}, "flavors": {}, "layout": layout} | more
        computes = dict.fromkeys(GROUPS["computes"], CAPACITY)
        return list(
            load("plugins/modules/lab_declaration.py").problems(1, GROUPS["controllers"], computes, **given)
        )

    return find


def test_two_regions_and_two_cells_are_sound(problems):
    assert problems(networks={"back": {"subnet": "10.1.0.0/24", "vlan": 7}}) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"regions": {"Two": {"hosts": ["two"]}}}, "region Two: it has no compute"),
        (
            {"regions": {"Two": {"hosts": ["c"]}}},
            "region Two: the group controllers must hold one of its hosts",
        ),
        ({"regions": REGIONS | {"Three": {"hosts": ["c"]}}}, "region Three: c is in the region Two too"),
        ({"regions": {"a/b": REGIONS["Two"]}}, "region a/b: a name starts with a letter"),
        ({"regions": {"Two": ["two"]}}, "region Two must be a mapping"),
        ({"cells": {"cell0": CELLS["cell2"]}}, "and not cell0"),
        ({"cells": {"cell2": {"hosts": ["side", "z"]}}}, "cell cell2: z is not in"),
        ({"cells": {"cell2": {"hosts": ["side", "c"]}}}, "it has c in Two and side in RegionOne"),
        ({"cells": {"cell2": {"hosts": ["b"]}}}, "cell_controllers must hold one of its hosts, not 0"),
        ({"cells": {"cell2": {"hosts": ["side", "one"]}}}, "one is a region's controller"),
        ({"cells": {}}, "side is in cell_controllers, and no further cell"),
        ({"aggregates": {"x": {"hosts": ["a"], "exclusive": True}}}, "has no metadata that a flavor could"),
        ({"aggregates": {"x": {"hosts": ["a"], "exclusive": "yes"}}}, "exclusive must be true or false"),
        ({"aggregates": {"x": {"hosts": ["a"], "exclusive": True, "metadata": 5}}}, "must be a mapping"),
        ({"images": {"x": {"file": "x.qcow2"}}}, "image x: file must be a full path"),
        ({"images": {"weighbridge": {"file": "/x"}}}, "that name is for the kit's own"),
        ({"networks": {"x": {"subnet": "10.1.0.0/24"}}}, "network x: vlan is missing"),
        ({"networks": {"x": {"subnet": "10.1.0.1/24", "vlan": 7}}}, "network x: subnet must be like"),
        ({"networks": {"x": {"subnet": "10.1.0.0/24", "vlan": 4095}}}, "from 1 to 4094"),
    ],
)
def test_a_mistake_is_named(problems, change, message):
    assert message in "\n".join(problems(**change))


def test_only_a_compute_may_leave_and_no_host_may_move(load):
    module = load("plugins/filter/layout.py")
    built = module.cloud_layout(GROUPS, REGIONS, CELLS)

    def changes(cells=CELLS, **groups):
        return module.layout_changes(module.cloud_layout(GROUPS | groups, REGIONS, cells), built)

    assert changes(computes=["b", "c", "d"]) == {
        "joining": ["d"],
        "leaving": {"RegionOne": ["a"]},
        "refusals": [],
    }
    runs, moves = changes(cells={}, cell_controllers=[])["refusals"]
    assert runs.startswith("side runs cell2 of RegionOne")
    assert moves.startswith("b is in cell2 of RegionOne; to move it")


def test_regions_share_out_a_subnet_with_no_gap_or_overlap(load):
    pool = load("plugins/filter/nova_values.py").guest_pool
    assert [list(pool("10.0.0.0/24", part, 2).values()) for part in (0, 1)] == [
        ["10.0.0.2", "10.0.0.127"],
        ["10.0.0.128", "10.0.0.253"],
    ]
    declared = {"start": "10.0.0.100", "end": "10.0.0.199"}
    assert pool("10.0.0.0/24", within=declared) == declared
    assert [list(pool("10.0.0.0/24", part, 2, declared).values()) for part in (0, 1)] == [
        ["10.0.0.100", "10.0.0.149"],
        ["10.0.0.150", "10.0.0.199"],
    ]


def test_an_exclusive_aggregate_costs_its_flavors_no_other_host(load):
    aggregates = {
        "kept": {"hosts": ["a"], "metadata": {"ssd": True, "loadaware:shadow": True}, "exclusive": True},
        "open": {"hosts": ["b"], "metadata": {"ssd": True}},
        "slow": {"hosts": ["c"], "metadata": {"ssd": "True"}},
    }
    flavors = {"fast": {"extra_specs": {"aggregate_instance_extra_specs:ssd": True}}, "plain": {}}
    found = load("plugins/filter/nova_values.py").resolved_topology(aggregates, {}, flavors, {})
    [trait] = found["traits"]["a"]
    assert found["traits"] == {"a": [trait], "b": [trait]}
    assert [name for name, each in found["aggregates"].items() if f"trait:{trait}" in each["metadata"]] == [
        "kept"
    ]
    assert [name for name, each in found["flavors"].items() if f"trait:{trait}" in each["extra_specs"]] == [
        "fast"
    ]


@pytest.fixture
def wait(load, monkeypatch):
    """Against a fake cloud, in which each compute registers at the given look."""
    module = load("plugins/modules/registered_computes.py")
    monkeypatch.setattr("time.sleep", lambda _: None)

    def run(arrivals, identities, timeout):
        looks = []

        def connect():
            looks.append(hosts := [host for host, look in arrivals.items() if look <= len(looks)])
            services = [Item(host=each, id=f"service-{each}", state="up", status="enabled") for each in hosts]
            return Item(
                compute=Item(
                    services=lambda binary, host=None: [s for s in services if host in (None, s.host)]
                ),
                placement=Item(resource_providers=lambda: [Item(name=h, id=f"node-{h}") for h in hosts]),
                network=Item(agents=lambda: [Item(host=each, is_alive=True) for each in hosts]),
            )

        monkeypatch.setattr("openstack.connect", connect)
        return module.wait(list(arrivals), identities, timeout), len(looks)

    return run


def test_a_late_compute_is_waited_for_and_an_absent_one_named(wait):  # case 15
    assert wait({"a": 0, "b": 0, "c": 3}, {}, 60) == ([], 4)
    (heading, *absent), _ = wait({"a": 0, "b": 0, "c": 3}, {}, 0)
    assert (heading, absent[0]) == ("After 0 s:", "c: nova-compute is not up")
    assert all(line.startswith("c: ") for line in absent)


@pytest.mark.parametrize(
    ("mapped", "message"), [("cell2", ""), ("cell1", "Nova has b in cell1"), (None, "b in no cell")]
)
def test_hosts_are_discovered_once_and_each_ones_cell_is_checked(play, tmp_path, mapped, message):  # case 15
    row = "echo '| {} | 3f1c9a52-0000-4000-8000-000000000001 | {} |'".format
    (fake := tmp_path / "nova-manage").write_text(
        f'echo $2 >>"$0.calls"; {row("cell1", "a")}\n'
        f'if grep -q discover "$0.calls"; then {row(mapped, "b") if mapped else ":"}; fi'
    )
    variables = {"nova_cells_manage": f"sh {fake}", "nova_cells_computes": {"a": "cell1", "b": "cell2"}}
    done = play(
        [], tasks=[{"import_role": {"name": "nova_cells", "tasks_from": "discover"}, "vars": variables}]
    )
    assert (done.returncode != 0, message in done.stdout) == (bool(message), True), done.stdout
    assert fake.with_suffix(".calls").read_text().split() == ["list_hosts", "discover_hosts", "list_hosts"]


def test_a_stale_record_is_named_at_once(wait):  # case 29
    (_, line), looks = wait({"a": 0, "b": 0}, {"a": "node-a", "b": "new"}, 60)
    assert looks == 1
    assert line.startswith("b: Nova has a stale record of it, the node node-b")
    assert "service delete service-b" in line
