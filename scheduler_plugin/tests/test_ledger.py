"""How schedulers learn of each other's VMs. Placement is a fake; the shared file is real."""

import multiprocessing
from collections import Counter

import pytest

BUSY = {"loadaware:cpu_cores": "2"}


@pytest.mark.parametrize("hints", [BUSY, None], ids=["hints", "no hints"])
def test_three_workers_share_twelve_simultaneous_picks(cloud, hosts, scheduler, hints):
    forking = multiprocessing.get_context("fork")
    together, winners = forking.Barrier(3), forking.SimpleQueue()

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


def test_a_pick_that_placement_never_confirms_expires(cloud, hosts, scheduler):
    scheduler.weigh(hosts, cloud.request(BUSY, vcpus=2))
    assert cloud.unseen(scheduler, hosts) == {"a": 0.25, "b": 0, "c": 0}
    cloud.now += 121
    assert cloud.unseen(scheduler, hosts) == {"a": 0, "b": 0, "c": 0}


def test_placement_corrects_a_wrong_guess_and_then_reports_the_deletion(cloud, hosts, scheduler):
    spec = cloud.request(BUSY, vcpus=2)
    scheduler.weigh(hosts, spec)
    cloud.placement.claim(hosts[2], spec.instance_uuid)
    scheduler.reconcile()
    assert cloud.unseen(scheduler, hosts) == {"a": 0, "b": 0, "c": 0.25}
    cloud.placement.delete(spec.instance_uuid)
    cloud.now += 15
    scheduler.reconcile()
    assert cloud.unseen(scheduler, hosts) == {"a": 0, "b": 0, "c": 0}


def test_a_second_attempt_replaces_the_first(cloud, hosts, scheduler):
    first = cloud.request(BUSY, vcpus=2)
    scheduler.weigh(hosts, first)
    scheduler.weigh(hosts[1:], first.obj_clone())
    assert cloud.unseen(scheduler, hosts) == {"a": 0, "b": 0.25, "c": 0}


def test_another_machines_vm_counts_after_one_refresh_but_an_old_one_does_not(cloud, hosts, scheduler):
    cloud.placement.claim(hosts[0], "running for a year")
    cloud.placement.claim(hosts[1], "another of those")
    scheduler.reconcile()
    cloud.placement.claim(hosts[1], "placed elsewhere just now")
    assert cloud.unseen(scheduler, hosts) == {"a": 0, "b": 0, "c": 0}
    cloud.now += 15
    scheduler.reconcile()
    assert cloud.unseen(scheduler, hosts) == {"a": 0, "b": 0.05, "c": 0}


def test_a_restart_forgets_nothing(cloud, hosts):
    spec = cloud.request(BUSY, vcpus=2)
    with cloud.scheduler("headroom") as scheduler:
        cloud.placement.claim(scheduler.weigh(hosts, spec)[0].obj, spec.instance_uuid)
        scheduler.reconcile()
    cloud.now += 200
    with cloud.scheduler("headroom") as restarted:
        assert cloud.unseen(restarted, hosts) == {"a": 0.25, "b": 0, "c": 0}


def test_without_placement_load_still_counts_and_the_log_says_what_is_missing(cloud, hosts, scheduler):
    cloud.placement.error = OSError("no route")
    scheduler.reconcile()
    assert scheduler.weigh(hosts[::-1], cloud.request())[0].obj.host == "a"
    [warning] = cloud.logged("WARNING")
    assert warning.startswith("Load ignored in part")
    assert warning.endswith("Placement could not be read: no route")


@pytest.mark.parametrize("jump_s", [-86400, 86400])
def test_a_vm_stops_being_new_although_the_clock_jumped(cloud, hosts, jump_s):
    spec, monitor = cloud.request(BUSY, vcpus=2), cloud.monitor()
    with cloud.scheduler("headroom", monitor) as scheduler:
        cloud.placement.claim(scheduler.weigh(hosts, spec)[0].obj, spec.instance_uuid)
        scheduler.reconcile()
        scheduler.weigh(hosts, cloud.request(BUSY, vcpus=2))  # a pick that nothing confirms
        for seconds in (jump_s, 600):
            cloud.now += seconds
            for host in hosts:
                cloud.measure(host.host)
            monitor.refresh()
            scheduler.reconcile()
        assert cloud.unseen(scheduler, hosts) == {"a": 0, "b": 0, "c": 0}
