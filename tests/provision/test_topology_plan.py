from dataclasses import asdict

from weighbridge.model.topology import resolve_topology
from weighbridge.provision.cloud import nova_plan
from weighbridge.provision.server.hardware import read_devices

SIZE = {"vcpus": 1, "ram_mb": 256, "disk_gb": 1}
PROVIDERS = {host: [f"provider-{host}"] for host in "abc"}


def aggregate(name, hosts, **metadata):
    return {name: {"id": 1, "uuid": name, "hosts": list(hosts), "metadata": metadata}}


def zone(name, hosts):
    return aggregate(name, hosts, availability_zone=name)


def flavor(name, **changes):
    return {name: SIZE | {"uuid": name, "is_public": True, "extra_specs": {}} | changes}


def plan(live, *, aggregates=None, zones=None, flavors=None, live_flavors=None, made=(), prune=False, **more):
    declared = asdict(resolve_topology(aggregates or {}, zones or {}, flavors or {}, {}))
    mirrored = {name: [f"provider-{host}" for host in each["hosts"]] for name, each in live.items()}
    state = nova_plan.Live(live, live_flavors or {}, PROVIDERS, **{"mirrored": mirrored} | more)
    public = {name: each | {"is_public": True} for name, each in declared["flavors"].items()}
    found = nova_plan.plan(declared["aggregates"], public, state, set(made), prune)
    return [step.text for step in found.steps], found.left, found.refusals


def test_order_yaml_types_and_empty_metadata_make_no_difference():  # case 16
    live = aggregate("fast", "ab", ssd="true", tier="1") | aggregate("plain", "c") | zone("east", "a")
    aggregates = {
        "fast": {"hosts": ["b", "a"], "metadata": {"ssd": True, "tier": 1}},
        "plain": {"hosts": ["c"], "metadata": {}},
    }
    assert plan(live, aggregates=aggregates, zones={"east": {"hosts": ["a"]}}) == ([], [], [])


def test_a_host_leaves_its_zone_before_it_joins_another_and_never_with_vms():  # case 14
    moved = {"east": {"hosts": ["a", "b"]}, "west": {"hosts": []}}
    live = zone("east", "a") | zone("west", "b")
    assert plan(live, zones=moved, with_vms={"a"}) == (["zone west: remove b", "zone east: add b"], [], [])
    assert plan(live, zones=moved, with_vms={"b"})[2] == [
        "b has VMs, so it cannot move from west to east; migrate or delete them first"
    ]


def test_a_zone_made_by_hand_or_an_unknown_compute_stops_the_plan():
    refusals = plan(zone("theirs", "a"), zones={"east": {"hosts": ["a", "z"]}})[2]
    assert refusals[0] == "zone east: add z: Nova has no such compute"
    assert refusals[1].startswith("a would be in the zones east and theirs")


def test_a_host_that_placement_lacks_is_named():  # case 24
    steps = plan(
        zone("east", "ab"), zones={"east": {"hosts": ["a", "b"]}}, mirrored={"east": ["provider-a"]}
    )[0]
    assert steps == ["zone east: add b in Placement, since only Nova has it there"]


def test_learned_hints_outlive_a_change_of_size():
    live = flavor("f", extra_specs={"loadaware:cpu_cores": "0.4", "by:hand": "1"})
    assert plan({}, flavors={"f": SIZE}, live_flavors=live)[0] == ["flavor f: remove by:hand"]
    assert plan({}, flavors={"f": SIZE | {"vcpus": 2}}, live_flavors=live)[0] == [
        "flavor f: delete, since vcpus is 1 and Nova cannot change that",
        "flavor f: create with vcpus=2, ram_mb=256, disk_gb=1",
        "flavor f: set loadaware:cpu_cores=0.4",
    ]


def test_only_what_the_kit_made_is_deleted_and_only_on_request():
    live, flavors = aggregate("ours", "a") | aggregate("theirs", "a"), flavor("old") | flavor("m1")
    steps, left, _ = plan(live, live_flavors=flavors, made=["ours", "old"])
    assert (steps, len(left)) == ([], 4)
    steps, left, _ = plan(live, live_flavors=flavors, made=["ours", "old"], prune=True)
    assert steps == ["aggregate ours: remove a", "aggregate ours: delete", "flavor old: delete"]
    assert [line.split(":")[0] for line in left] == ["aggregate theirs", "flavor m1"]


def test_metadata_that_the_inventory_says_nothing_of_stays():
    live = aggregate("x", "a", shadow="true") | aggregate("y", "a", availability_zone="east", tier="1")
    steps, left, _ = plan(
        live, aggregates={"x": {"hosts": ["a"]}, "y": {"hosts": ["a"], "metadata": {"tier": 2}}}
    )
    assert steps == ["aggregate y: set tier=2 (was 1)"]
    assert left == [
        "aggregate x: has shadow, which is not declared",
        "aggregate y: has availability_zone, which is not declared",
    ]


def test_a_partitions_disk_is_read_and_a_link_without_a_speed_is_left_out(fake_tree):
    sysfs = fake_tree(
        {
            "sda/queue/rotational": "0\n",
            "sda/sda1/partition": "1",
            "class/net/v/speed": "-1",
            "class/net/e/speed": "1000",
        }
    )
    (sysfs / "dev/block").mkdir(parents=True)
    (sysfs / "dev/block/8:1").symlink_to(sysfs / "sda/sda1")
    assert read_devices(sysfs, "8:1", "e") == {"ssd": True, "net_mbit_s": 1000}
    assert read_devices(sysfs, "0:30", "v") == {}


def test_a_flavor_is_made_again_for_its_swap_and_not_for_its_description():
    live = flavor("f", swap_mb=0, description="old")
    assert plan({}, flavors={"f": SIZE}, live_flavors=live)[0] == []
    assert plan({}, flavors={"f": SIZE | {"description": "new"}}, live_flavors=live)[0] == [
        "flavor f: set its description"
    ]
    assert plan({}, flavors={"f": SIZE | {"swap_mb": "64"}}, live_flavors=live)[0] == [
        "flavor f: delete, since swap_mb is 0 and Nova cannot change that",
        "flavor f: create with vcpus=1, ram_mb=256, disk_gb=1, swap_mb=64",
    ]
