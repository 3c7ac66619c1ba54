"""The live rebalancer's turns, on a fake Nova. molecule/default/tests/test_rebalanc*.py use a real one."""

import contextlib
import math

import numpy as np
import pytest

from nova_loadaware import explain
from nova_loadaware.arithmetic.roster import Reading, key
from nova_loadaware.guests import Guests
from nova_loadaware.rebalancing import planner
from nova_loadaware.rebalancing.rebalancer import Rebalancer
from nova_loadaware.rebalancing.view import CloudError, Host, Migration, RefusedError, TakenError, View, Vm
from nova_loadaware.samples import TelemetryError
from nova_loadaware.scheduling.move_text import Narrator
from nova_loadaware.state.journal import Journal

HOUR, DAY = 3600, 86400


class FakeNova:
    """Also the libvirt exporter. `db` and `hog` want 12 of the 8 cores of `a`, and only `db` may move."""

    most_readings, oldest = 6, -math.inf

    def __init__(self, cloud):
        self.cloud, self.hosts = cloud, {name: Host(name, name, vcpus=8, ram_mb=65536) for name in "abc"}
        self.vms = {"db": Vm("db", "db", "a", 8, 1024), "hog": Vm("hog", "hog", "a", 8, 1024, is_free=False)}
        self.past, self.asked, self.watched, self.loads = [], [], set("abc"), {name: {} for name in "abc"}
        self.really = {}  # VMs that are not where Nova has them
        self.failure = self.on_migrate = self.lease_error = self.exporter_error = None

    def read(self, at):
        if self.exporter_error:
            raise self.exporter_error
        vms, served = (self.vms | self.really).values(), np.tile([6.0, 0, 0, 0, 0], (len(self.vms), 1))
        keys, hosts, watched = (
            np.array(list(map(key, names))) for names in (self.vms, [vm.host for vm in vms], self.watched)
        )
        return Reading(keys, hosts, np.zeros((len(keys), 3), int), served[:, :2], served, served < 0, watched)

    def view(self, since):
        return View(list(self.hosts.values()), list(self.vms.values()), self.migrations(since))

    def migrations(self, since):
        now = self.cloud.now
        return [
            each if each.ended <= now else each._replace(ended=math.inf, failure="") for each in self.past
        ]

    def first_allowed(self, vm, source, targets):
        return targets[0]

    def migrate(self, instance, target):
        self.asked.append((instance, target))
        if isinstance(self.failure, Exception):
            raise self.failure
        vm, now = self.vms[instance], self.cloud.now
        self.past.append(
            Migration(instance, vm.host, None if self.failure else target, now, now + 20, self.failure or "")
        )
        if not self.failure:
            self.vms[instance] = vm._replace(host=target)
        if self.on_migrate:
            raise self.on_migrate

    def mark_active(self, instance):
        self.vms[instance] = self.vms[instance]._replace(is_marked_broken=False)

    @contextlib.contextmanager
    def lease(self):
        self.renew()
        yield self

    def renew(self):
        if self.lease_error:
            raise self.lease_error

    def wait(self, seconds):
        self.cloud.now += seconds

    def turn(self, apply=True, **options):
        """By a new process each time."""
        for name, load in self.loads.items():
            self.cloud.measure(name, **{"age": 70} | load)
        monitor = self.cloud.monitor(**{"moves_per_100_vm_days": 10_000} | options)
        (guests := Guests(self, monitor.settings)).refresh(self.cloud.now)
        journal = Journal(self.cloud.state_dir, mend=True)
        return Rebalancer(self, monitor, guests, journal, clock=monitor.clock, sleep=self.wait).turn(apply)


@pytest.fixture
def nova(cloud):
    return FakeNova(cloud)


def moves(turn):
    return [(each.instance, each.target, each.result) for each in turn.moves]


def test_a_plan_has_its_reason_and_leaves_no_trace(nova, tmp_path):
    [move] = nova.turn(apply=False).moves
    assert (move.instance, move.source, move.resource, move.level) == ("db", "a", "cpu_cores", 1.5)
    assert (nova.asked, list(tmp_path.iterdir())) == ([], [])


def test_a_move_is_made_once_and_explain_knows_of_it(nova, tmp_path, capsys):
    assert moves(nova.turn()) == [("db", "b", "moved")]
    nova.wait(DAY)
    assert (moves(nova.turn()), nova.asked) == ([], [("db", "b")])
    assert explain.main(["db", f"--state-dir={tmp_path}"]) == 0
    assert "moved: 'db' (db) from a to b. a is expected at 150% of its CPU" in capsys.readouterr().out


def test_a_vm_rests_after_a_move_and_does_not_go_back(nova):
    nova.turn()
    nova.vms["hog"] = nova.vms["hog"]._replace(host="b")
    nova.wait(HOUR - 60)
    assert moves(nova.turn()) == []
    nova.wait(120)
    assert moves(nova.turn()) == [("db", "c", "moved")]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda nova: nova.hosts.update(b=nova.hosts["b"]._replace(excused="its service is disabled")),
        lambda nova: nova.hosts.update(b=nova.hosts["b"]._replace(realm=("another cell",))),
        lambda nova: nova.watched.remove("b"),
        lambda nova: nova.loads.pop("b"),
        lambda nova: nova.loads.update(b={"disk_busy": 0.95}),
        lambda nova: nova.loads.update(b={"net_link": None}),
        lambda nova: nova.past.append(Migration("other", "elsewhere", "b", nova.cloud.now)),
    ],
    ids=["excused", "realm", "unwatched", "silent", "busy disk", "unknown link", "in a migration"],
)
def test_a_host_that_is_out_of_bounds_or_of_sight_takes_no_vm(nova, spoil):
    spoil(nova)
    assert moves(nova.turn()) == [("db", "c", "moved")]


def test_nothing_moves_on_stale_telemetry(nova):
    nova.loads = {name: {"age": 400} for name in "abc"}
    assert "has no sample from the last 300 s" in nova.turn().problem
    nova.loads, nova.exporter_error = {name: {} for name in "abc"}, TelemetryError("has no libvirt exporter")
    assert "has no libvirt exporter" in nova.turn().problem
    nova.exporter_error, nova.watched = None, set("bc")
    assert nova.turn().left_out == {"a": "its VMs' load is not known"}
    assert nova.asked == []


@pytest.mark.parametrize("failure", ["Nova's record of it says error", RefusedError("Nova refused: no")])
def test_after_a_failure_it_pauses_and_leaves_that_vm_alone_for_a_day(nova, failure):
    nova.failure = failure
    [move] = nova.turn().moves
    assert (move.result, move.cause) == ("failed", str(failure))
    nova.failure = None
    nova.wait(500)
    assert "the last live migration failed" in nova.turn().held
    nova.wait(200)
    assert (nova.turn().held, len(nova.asked)) == (None, 1)
    nova.wait(DAY)
    assert moves(nova.turn()) == [("db", "b", "moved")]


@pytest.mark.parametrize(
    ("seen_on", "after_s", "apply", "stays_broken"),
    [
        ("a", 600, True, False),
        ("b", 600, True, True),
        ("a", 30, True, True),
        ("a", 600, False, True),
        ("a", DAY, True, True),
    ],
)
def test_a_vm_that_nova_marked_broken_is_restored_only_if_seen_running_at_home(
    nova, seen_on, after_s, apply, stays_broken
):
    nova.failure = "Nova's record of it says error"
    nova.turn()
    nova.vms["db"] = nova.vms["db"]._replace(is_free=False, is_marked_broken=True)
    nova.really["db"] = nova.vms["db"]._replace(host=seen_on)
    nova.wait(after_s)
    assert (nova.turn(apply).restored == [], nova.vms["db"].is_marked_broken) == (stays_broken, stays_broken)


def test_the_target_of_a_failed_migration_gets_no_other_vm(nova):
    nova.failure = "Nova's record of it says error"
    nova.turn()
    nova.failure, nova.vms["hog"] = None, nova.vms["hog"]._replace(is_free=True)
    nova.wait(HOUR)
    assert moves(nova.turn()) == [("hog", "c", "moved")]


@pytest.mark.parametrize(("failures", "pause_s"), [(0, -math.inf), (1, 600), (3, 2400), (40, DAY)])
def test_the_pause_doubles(cloud, failures, pause_s):
    past = [planner.Migration(1, 0, 1, -n, -n, failed=n < failures) for n in range(50)]
    assert planner.paused_until(past, cloud.monitor().settings) == pause_s


def test_after_a_kill_in_mid_move_it_waits_and_then_finds_out(nova):
    nova.on_migrate = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        nova.turn()
    nova.vms["db"] = nova.vms["db"]._replace(host="a")
    turn = nova.turn()
    assert (turn.moves, turn.settled) == ([], [])
    nova.wait(30)
    assert [each.result for each in nova.turn().settled] == ["moved"]
    assert (nova.turn().settled, len(nova.asked)) == ([], 1)


def test_a_request_that_got_no_answer_is_looked_up(nova):
    nova.failure = CloudError("Nova's API did not answer")
    turn = nova.turn()
    assert (turn.problem, moves(turn)) == (str(nova.failure), [("db", "b", "under way")])
    nova.wait(200)
    assert [each.result for each in nova.turn(apply=False).settled] == ["not begun"]


def test_it_does_not_act_beside_another_copy_or_without_its_journal(nova, tmp_path):
    nova.lease_error = TakenError("another rebalancer is moving VMs")
    turn = nova.turn()
    assert (turn.held, turn.moves) == (str(nova.lease_error), [])
    nova.lease_error, nova.cloud.state_dir = None, tmp_path / "a file"
    nova.cloud.state_dir.touch()
    assert "cannot be used" in nova.turn().problem
    assert nova.asked == []


def test_anybodys_migrations_count_against_the_budget_and_the_limit(nova):
    now = nova.cloud.now
    nova.past = [Migration("other", "x", "y", now - DAY, now - DAY + 9)]
    assert "the budget is spent" in nova.turn(moves_per_100_vm_days=40).held
    assert "the budget is spent" in nova.turn(moves_per_100_vm_days=0).held
    nova.past.append(Migration("other", "x", "y", now - HOUR))
    assert "moves_at_once is 1" in nova.turn(moves_at_once=1).held
    del nova.past[1]
    assert moves(nova.turn(moves_per_100_vm_days=60)) == [("db", "b", "moved")]


def test_a_watcher_is_told_only_what_is_new():
    turn = {
        "apply": False,
        "shadow": False,
        "moves": [],
        "settled": [],
        "restored": [],
        "held": None,
        "problem": None,
    }
    turn["left_out"], narrator = {"a": "its service is down"}, Narrator()
    assert narrator.news(turn)[0] == "Left out, as its service is down: a."
    assert narrator.news(turn) == []
    assert narrator.news(turn | {"left_out": {}, "problem": "stale"}) == ["Stopped: stale."]
