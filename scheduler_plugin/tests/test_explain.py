import json
import random

import numpy as np
import pytest
from nova import objects

from nova_loadaware import explain as command
from nova_loadaware.offline import overridden
from nova_loadaware.scheduling.explanation import explain
from nova_loadaware.state.records import Record, Records

MEMBER = "00000000-0000-4000-8000-000000000001"


@pytest.fixture
def hosts(cloud):
    for name, cpu in {"busy": 0.95, "mild": 0.5, "idle": 0.05}.items():
        cloud.measure(name, cpu=cpu)
    return [cloud.host("busy", size=2), cloud.host("mild"), cloud.host("idle")]


@pytest.fixture
def decide(cloud):
    """Schedule a request, and return its record and the real weights."""

    def run(policy, hosts, spec=None, overrides=(), **options):
        spec = spec or cloud.request()
        with cloud.scheduler(policy, cloud.monitor(**options)) as scheduler, overridden(dict(overrides)):
            weighed = scheduler.weigh(scheduler.filter(hosts, spec), spec)
        return Records(cloud.state_dir).latest(spec.instance_uuid), {w.obj.host: w.weight for w in weighed}

    return run


@pytest.mark.parametrize("policy", ["minmax", "headroom"])
@pytest.mark.parametrize("group", [None, "soft-affinity", "soft-anti-affinity"])
def test_each_weighers_points_add_up_to_the_real_weights(cloud, decide, policy, group):
    rng = random.Random(0)
    stacking = objects.Aggregate(name="stack", metadata={"ram_weight_multiplier": "-2"})
    hosts = []
    for index in range(30):
        cloud.measure(f"h{index}", cpu=rng.random(), ram=rng.random())
        fields = {
            name: rng.randrange(3) for name in ("vcpus_used", "num_io_ops", "num_instances", "failed_builds")
        }
        fields |= {"instances": rng.choice([{}, {MEMBER: None}]), "aggregates": rng.choice([[], [stacking]])}
        hosts.append(
            cloud.host(f"h{index}", rng.randint(1, 4), hypervisor_version=rng.choice([8, 9]), **fields)
        )
    spec = cloud.request(
        instance_group=group
        and objects.InstanceGroup(policy=group, policies=[group], members=[MEMBER], hosts=[])
    )
    record, weights = decide(
        policy, hosts, spec, {"filter_scheduler": {"num_instances_weight_multiplier": 3}}
    )
    candidates = explain(record, None)["candidates"]
    assert {c["host"]: sum(c["points"].values()) for c in candidates} == pytest.approx(weights)
    assert "other weighers" not in candidates[0]["points"]
    assert [c["host"] for c in candidates] == list(weights)


def test_it_names_the_weigher_and_the_resource_that_decided(decide, hosts):
    [finding] = explain(decide("headroom", hosts)[0], "idle")["findings"]
    assert finding.startswith("idle outscored mild by ")
    assert "HeadroomWeigher decided" in finding
    assert finding.endswith("chiefly for mild's cpu risk.")


def test_a_lead_too_small_to_print_is_given_no_cause(cloud, decide):
    cloud.measure("a", cpu=0.5)
    cloud.measure("b", cpu=0.50001)
    [finding] = explain(decide("headroom", [cloud.host("a"), cloud.host("b")])[0], "a")["findings"]
    assert finding == "a and b were less than 0.01 points apart."


def test_it_names_a_failed_build(decide, hosts):
    hosts[2].failed_builds = 1
    findings = explain(decide("headroom", hosts)[0], "mild")["findings"]
    assert "BuildFailureWeigher took 1,000,000 from idle for its failed builds." in findings


@pytest.mark.parametrize(
    ("host", "cause"), [("mild", "on mild, not on idle: a claim or a build failed"), ("far", "it has moved")]
)
def test_it_says_when_nova_has_the_vm_elsewhere(decide, hosts, host, cause):
    assert cause in explain(decide("headroom", hosts)[0], host)["findings"][-1]


def test_a_subset_of_all_hosts_is_called_random(cloud, decide, hosts):
    record, _ = decide("headroom", hosts, overrides={"filter_scheduler": {"host_subset_size": 3}})
    assert cloud.logged("WARNING") == [
        "Load may not decide: host_subset_size is 3 with 3 eligible hosts, so placement is random"
    ]
    assert "draws among the best 3" in explain(record, "busy")["findings"][-1]


def test_a_host_that_placement_held_back_was_not_offered(cloud, decide, hosts):
    record, _ = decide("headroom", hosts[:2], overrides={"scheduler": {"max_placement_results": 2}})
    assert "max_placement_results is 2" in cloud.logged("WARNING")[0]
    [finding] = [
        text for text in explain(record, "mild", ["busy", "idle", "mild"])["findings"] if "idle" in text
    ]
    assert finding == "Not offered to the plugin: idle, removed by max_placement_results (2)."


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_refusal_is_explained_even_if_nothing_is_left_to_weigh(decide, hosts, count):
    explanation = explain(decide("minmax+filter", hosts[:count])[0], None, ["busy"])
    assert "LoadFilter refused busy: cpu 0.950 is over cpu_limit 0.9." in explanation["findings"]
    assert explanation["not_offered"] == []


def test_shadow_mode_records_both_choices(decide, hosts):
    explanation = explain(decide("headroom", hosts, shadow=True)[0], "busy")
    assert explanation["best"] == "busy"
    assert "Shadow mode: load changed nothing. It would have chosen idle." in explanation["findings"]


def test_the_command(cloud, decide, hosts, capsys):
    record, _ = decide("headroom", [*hosts, cloud.host("silent")])
    arguments = [record.instance, "--state-dir", str(cloud.state_dir), "--host", "idle"]
    assert command.main(arguments) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["busy", "95.0%", "10.0%", "10.0%", "10.0%", "10", "s"] in rows
    assert ["silent", *"-----"] in rows
    assert ["Points", "CPU", "Disk", "RAM", "Headroom", "total"] in rows
    assert command.main([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["best"] == "idle"
    assert command.main([MEMBER, *arguments[1:]]) == 3
    assert "has no record of" in capsys.readouterr().err


def test_old_records_make_way(tmp_path):
    records = Records(tmp_path, most_mb=1)
    for number in range(200):
        records.add(Record(str(number), {}, {"values": np.full(10_000, number)}))
    assert [number for number in range(200) if records.latest(str(number))] == list(range(187, 200))
    assert records.latest("199").arrays["values"][-1] == 199
    assert records.path.stat().st_size < 1.3e6


def test_load_counts_although_it_cannot_be_recorded(cloud, hosts):
    (cloud.state_dir / "decisions-1.sqlite").mkdir()
    with cloud.scheduler("headroom") as scheduler:
        assert scheduler.weigh(hosts, cloud.request())[0].obj.host == "idle"
    [warning] = cloud.logged("WARNING")
    assert "but its decision was not recorded" in warning
