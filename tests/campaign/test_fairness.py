"""What each trial starts from, on the fake cloud of conftest.py."""

import time

import pytest

from weighbridge import profiles
from weighbridge.campaign import results
from weighbridge.campaign.fleet import TAG
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.model.names import CAMPAIGN_FLAVORS

TWO = ["nova-default", "minmax"]
OWN_TYPE = {"vm_types": {"small": {"vcpus": 1, "ram_mb": 64, "disk_gb": 1, "extra_specs": {"ssd": True}}}}
LEARNING = OWN_TYPE | {"learn_hints": True}
# A learning trial waits for its loads to end, and gives them less time than any other trial does.
BRIEF = {"inside": '[ "$DURATION" -lt 100 ] || exec sleep 20'}


def forced_hosts(apis):
    return [body["server"].get("availability_zone") for body in apis.requests]


def test_an_arm_has_its_own_options_and_the_same_policy_may_run_twice(run, testbed):
    found = run(["minmax", {"name": "again", "policy": "minmax", "options": {"shadow": True}}])
    assert sorted(testbed.policies, key=str) == [("minmax", {"shadow": "true"}), ("minmax", {})]
    shadows = {trial.policy: trial.plugin_options.get("shadow") for trial in found.trials}
    assert shadows == {"again": "true", "minmax": None}


def test_case_5_a_failed_build_is_flagged_and_cleared_before_the_next_trial(run, apis):
    def fail_a_build_in_the_first_trial(message):
        apis.builds = 2 if message.startswith("Trial 1") else 1

    found = run([*TWO, "nova-ram"], progress=fail_a_build_in_the_first_trial)
    assert "BuildFailureWeigher" in found.trials[0].warnings[0]
    assert forced_hosts(apis) == [None, None, ":compute1", ":compute2", None, None, None, None]


def test_case_5_a_host_that_still_cannot_build_is_named(run, apis):
    apis.refused = {"compute2"}
    (warning,) = run(just_proven=False).trials[0].warnings
    assert warning.startswith("BuildFailureWeigher may hold a failed build against compute2")


@pytest.mark.parametrize(("foreign", "fits"), [(4, True), (5, False)])
def test_case_22_leftovers_go_and_then_the_quota_is_checked(run, apis, out, foreign, fits):
    for number in range(6 + foreign):
        apis.add("theirs", [TAG] if number < 6 else [])
    six = {"neighbours": [{"name": "noise", "flavor": "small", "workload": "noise", "count": 5}]}
    if fits:
        assert not run(keys=six).failed
    else:
        with pytest.raises(InputError, match="needs 6 VMs, but the project's quota is 10, with 5 in use"):
            run(keys=six)
        assert (apis.requests, out.exists()) == ([], False)
    assert apis.names() == ["theirs"] * foreign


def test_nova_metrics_is_refused_where_the_metric_is_machine_wide(run, out):
    with pytest.raises(InputError, match="that of fake is machine-wide"):
        run(["nova-metrics"])
    assert not out.exists()


@pytest.mark.parametrize(("pattern", "asked_at_first_look"), [("burst", 3), ("one-by-one", 1)])
def test_a_burst_does_not_wait_for_answers(run, apis, pattern, asked_at_first_look):
    answer, looks = apis.answer, []

    def note_looks(method, path, query, body):
        if method == "GET" and path.rpartition("/")[2] in apis.servers:
            looks.append(len(apis.requests))
        return answer(method, path, query, body)

    apis.answer = note_looks
    three = [{"name": "db", "flavor": "small", "workload": "server", "count": 3}]
    found = run(keys={"arrival": {"pattern": pattern}, "neighbours": [], "measured": three})
    assert (looks[0], list(found.trials[0].measurements)) == (asked_at_first_look, ["db-1", "db-2", "db-3"])


def test_a_campaigns_own_flavor_comes_first_and_goes_afterwards(run, apis):
    assert run(keys=OWN_TYPE).run.flavors == {"small": {"ssd": "true"}}
    assert "f1" not in {body["server"]["flavorRef"] for body in apis.requests}
    assert list(apis.flavors) == ["f1"]


def test_hints_are_learned_only_once_rates_have_forgotten_the_boots(run, monkeypatch):
    def learn(connection, prometheus, exporter, since_s, step_s, computes):
        asked.append(time.time() - since_s)
        return [], []

    asked, said = [], {}
    monkeypatch.setattr(profiles, "learn", learn)
    monkeypatch.setattr("weighbridge.campaign.telemetry.Telemetry.lag_s", 2)
    with pytest.raises(WeighbridgeError, match=f"too little of {CAMPAIGN_FLAVORS}small"):
        run(neighbour=BRIEF, keys=LEARNING, progress=lambda text: said.update({text: time.time()}))
    began = said["Learning, minmax: watching noise, ../db for 32 s"]
    assert asked[0] - began == pytest.approx(2, abs=0.9)


def test_types_that_share_a_host_are_watched_in_turn(run, apis, tmp_path, monkeypatch):
    def learn(*_, **__):
        so_far = {"cpu_cores": len(log.read_text())}
        return [profiles.Profile(f["name"], f["id"], 1, 1, so_far, {}) for f in apis.flavors.values()], []

    log = tmp_path / "loads"
    monkeypatch.setattr(profiles, "learn", learn)
    keys = {
        "vm_types": dict.fromkeys("abc", OWN_TYPE["vm_types"]["small"]),
        "neighbours": [],
        "measured": [{"name": name, "flavor": name, "workload": "server"} for name in "abc"],
    }
    found = run(server={"inside": f"printf . >>'{log}'"}, keys=LEARNING | keys)
    hints = {name: specs["loadaware:cpu_cores"] for name, specs in found.run.flavors.items()}
    assert hints == {"a": "2", "b": "2", "c": "3"}  # a and c are on compute1


def test_a_resumed_run_keeps_finished_trials_and_learned_hints(run, apis, out, monkeypatch, once):
    def learn(*_, **__):
        (flavor,) = [each for each in apis.flavors.values() if each["name"] == f"{CAMPAIGN_FLAVORS}small"]
        others = profiles.Profile("small", "f1", 1, 1, {"cpu_cores": 9}, {})
        return [profiles.Profile(flavor["name"], flavor["id"], 1, 1, {"cpu_cores": 0.5}, {}), others], []

    keys, seen = LEARNING, []
    monkeypatch.setattr(profiles, "learn", learn)
    with pytest.raises(KeyboardInterrupt):
        run(TWO, BRIEF, keys=keys, progress=once(2, "measuring"))
    first = (out / "trials/01/trial.json").read_text()
    apis.add("left by a kill", [TAG])
    monkeypatch.delattr(profiles, "learn")

    found = run(TWO, BRIEF, keys=keys, resume=True, progress=lambda _: seen.extend(apis.flavors.values()))

    assert [trial.status for trial in found.trials] == ["complete"] * 2
    assert (out / "trials/01/trial.json").read_text() == first
    assert (
        len(list(out.glob("interrupted/02-*/trial.json"))) == len(list(out.glob("trials/00/trial.json"))) == 1
    )
    assert (
        seen[-1]["extra_specs"] == found.run.flavors["small"] == {"ssd": "true", "loadaware:cpu_cores": "0.5"}
    )
    assert (apis.names(), apis.flavors["f1"]["extra_specs"]) == ([], {})


def test_another_campaign_is_not_resumed(run, out):
    run()
    with pytest.raises(InputError, match="its campaign had another duration_s"):
        run(keys={"duration_s": 5}, resume=True)
    assert not results.read(out).failed


def test_another_cloud_is_not_resumed(run, cloud):
    run()
    cloud.versions["nova"] = "newer"
    with pytest.raises(InputError, match="`versions` was otherwise"):
        run(resume=True)
