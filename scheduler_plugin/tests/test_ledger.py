"""How schedulers learn of each other's VMs. Placement is a fake; the shared file is real."""

import multiprocessing
from collections import Counter

import pytest

BUSY = {"loadaware:cpu_cores": "2"}


@pytest.fixture
def hosts(cloud):
    for name, cpu in zip("abc", (0.10, 0.12, 0.14), strict=True):
        cloud.measure(name, cpu=cpu)
    return [cloud.host(name) for name in "abc"]


def unseen(cloud, scheduler, hosts):
    """Each host's CPU share that is expected and not measured yet."""
    return {name: round(each["unseen"]["cpu"], 3) for name, each in cloud.explain(scheduler, hosts).items()}


@pytest.mark.parametrize("hints", [BUSY, None], ids=["hints", "no hints"])
def test_three_workers_share_twelve_simultaneous_picks(cloud, hosts, hints):
    forking = multiprocessing.get_context("fork")
    together, winners = forking.Barrier(3), forking.SimpleQueue()
    with cloud.scheduler("headroom") as scheduler:

        def work():
            for _ in range(4):
                spec = cloud.request(hints, vcpus=2)
                together.wait(60)
                winners.put(scheduler.weigh(hosts, spec)[0].obj.host)

        workers = [forking.Process(target=work) for _ in range(3)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join(120)
    assert [worker.exitcode for worker in workers] == [0, 0, 0]
    assert Counter(winners.get() for _ in range(12)) == {"a": 4, "b": 4, "c": 4}


def test_a_pick_that_placement_never_confirms_expires(cloud, hosts):
    with cloud.scheduler("headroom") as scheduler:
        scheduler.weigh(hosts, cloud.request(BUSY, vcpus=2))
        assert unseen(cloud, scheduler, hosts) == {"a": 0.25, "b": 0, "c": 0}
        cloud.now += 121
        assert unseen(cloud, scheduler, hosts) == {"a": 0, "b": 0, "c": 0}


def test_placement_corrects_a_wrong_guess_and_then_reports_the_deletion(cloud, hosts):
    spec = cloud.request(BUSY, vcpus=2)
    with cloud.scheduler("headroom") as scheduler:
        scheduler.weigh(hosts, spec)
        cloud.placement.claim(hosts[2], spec.instance_uuid)
        scheduler.reconcile()
        assert unseen(cloud, scheduler, hosts) == {"a": 0, "b": 0, "c": 0.25}
        cloud.placement.held[hosts[2].uuid].clear()
        cloud.now += 15
        scheduler.reconcile()
        assert unseen(cloud, scheduler, hosts) == {"a": 0, "b": 0, "c": 0}


def test_a_second_attempt_replaces_the_first(cloud, hosts):
    first = cloud.request(BUSY, vcpus=2)
    with cloud.scheduler("headroom") as scheduler:
        scheduler.weigh(hosts, first)
        scheduler.weigh(hosts[1:], first.obj_clone())
        assert unseen(cloud, scheduler, hosts) == {"a": 0, "b": 0.25, "c": 0}


def test_another_machines_vm_counts_after_one_refresh_but_an_old_or_departing_one_does_not(cloud, hosts):
    cloud.placement.claim(hosts[0], "running for a year")
    cloud.placement.claim(hosts[1], "another of those")
    with cloud.scheduler("headroom") as scheduler:
        scheduler.reconcile()
        cloud.placement.claim(hosts[1], "placed elsewhere just now")
        cloud.placement.claim(hosts[0], "migration")
        assert unseen(cloud, scheduler, hosts) == {"a": 0, "b": 0, "c": 0}
        cloud.now += 15
        scheduler.reconcile()
        assert unseen(cloud, scheduler, hosts) == {"a": 0, "b": 0.05, "c": 0}


def test_a_restart_forgets_nothing(cloud, hosts):
    spec = cloud.request(BUSY, vcpus=2)
    with cloud.scheduler("headroom") as scheduler:
        cloud.placement.claim(scheduler.weigh(hosts, spec)[0].obj, spec.instance_uuid)
        scheduler.reconcile()
    cloud.now += 200
    with cloud.scheduler("headroom") as restarted:
        assert unseen(cloud, restarted, hosts) == {"a": 0.25, "b": 0, "c": 0}


def test_without_placement_load_still_counts_and_the_log_says_what_is_missing(cloud, hosts):
    cloud.placement.error = OSError("no route")
    with cloud.scheduler("headroom") as scheduler:
        scheduler.reconcile()
        assert scheduler.weigh(hosts[::-1], cloud.request())[0].obj.host == "a"
    [warning] = cloud.logged("WARNING")
    assert warning.startswith("Load ignored in part")
    assert warning.endswith("Placement could not be read: no route")


def test_a_broken_ledger_leaves_nova_default_until_it_is_removed(cloud, hosts):
    ledger = cloud.state_dir / "ledger-1.sqlite"
    ledger.write_text("not a database" * 100)
    expected = cloud.weigh("nova-default", hosts[::-1])
    with cloud.scheduler("headroom") as scheduler:
        assert [(w.obj.host, w.weight) for w in scheduler.weigh(hosts[::-1], cloud.request())] == expected
        [warning] = cloud.logged("WARNING")
        assert f"{ledger} cannot be used" in warning
        ledger.unlink()
        assert scheduler.weigh(hosts[::-1], cloud.request())[0].obj.host == "a"
