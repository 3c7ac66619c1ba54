import json

import pytest

from weighbridge.errors import InputError, WeighbridgeError

IN_EAST = {"measured": [{"name": "db", "flavor": "small", "workload": "server", "zone": "east"}]}


@pytest.fixture
def cloud(cloud):
    first, second = cloud.computes.values()
    computes = {
        "compute1": first.model_copy(update={"zone": "east", "trait_specs": {"trait:CUSTOM_A": "required"}}),
        "compute2": second.model_copy(update={"zone": "west"}),
    }
    return cloud.model_copy(update={"computes": computes})


def test_a_vm_asks_for_its_zone_and_an_unknown_one_launches_nothing(run, apis, out):
    with pytest.raises(InputError, match="db: no compute is in the zone 'north'; the zones are east, west"):
        run(keys={"measured": [IN_EAST["measured"][0] | {"zone": "north"}]})
    assert not run(keys=IN_EAST).failed
    assert [each["server"].get("availability_zone") for each in apis.requests] == [None, "east"]


def test_no_campaign_starts_a_host_short(run, apis):  # case 29
    apis.down = {"compute2"}
    with pytest.raises(WeighbridgeError, match="compute2 is down"):
        run()
    assert apis.requests == []


def test_a_probe_is_let_into_an_exclusive_aggregate(run, apis):
    specs = {}

    def note(_):
        specs.update({id: flavor["extra_specs"] for id, flavor in apis.flavors.items()})

    run(just_proven=False, progress=note)
    probes = [specs[each["server"]["flavorRef"]] for each in apis.requests[:2]]
    assert probes == [{"trait:CUSTOM_A": "required"}, {}]
    assert list(apis.flavors) == ["f1"]


def test_a_run_that_recorded_no_zones_is_resumed(run, out):
    run()
    record = json.loads((out / "run.json").read_text())
    for host in record["hosts"].values():
        del host["zone"], host["cell"]
    (out / "run.json").write_text(json.dumps(record))
    assert run(resume=True).finished == {1}
