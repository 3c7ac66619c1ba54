"""Load decides whatever becomes of the state folder. The files, locks, threads and processes are real."""

import contextlib
import multiprocessing
import re
import resource
import shutil
import signal
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from nova_loadaware.state import database
from nova_loadaware.state.records import Records

BUSY = {"loadaware:cpu_cores": "2"}
EVEN = {"a": 2, "b": 2, "c": 2}
LEDGER = "ledger-1.sqlite"


@pytest.fixture
def hosts(cloud, hosts):
    """Nova's own choice would be the saturated one."""
    cloud.measure("saturated", cpu=0.97)
    return [cloud.host("saturated", free_disk_mb=10**7), *hosts]


def burst(cloud, scheduler, hosts, count=6):
    return Counter(scheduler.weigh(hosts, cloud.request(BUSY, vcpus=2))[0].obj.host for _ in range(count))


def in_workers(count, work):
    forking = multiprocessing.get_context("fork")
    answers = forking.Queue()
    workers = [forking.Process(target=lambda: answers.put(work())) for _ in range(count)]
    for worker in workers:
        worker.start()
    results = [answers.get(timeout=300) for _ in workers]
    for worker in workers:
        worker.join()
    return results


def test_a_burst_on_many_native_threads_ignores_no_load_and_shares_every_pick(cloud, hosts, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_TIMEOUT_S", 300)  # a busy machine may pause the lock's holder
    hosts = [cloud.host(host.host, size=32) for host in hosts]
    with cloud.scheduler("headroom") as scheduler:

        def work():
            with ThreadPoolExecutor(32) as threads:
                picks = sum(threads.map(lambda _: burst(cloud, scheduler, hosts, 1), range(64)), Counter())
            return picks, cloud.logged("WARNING")

        picks, warnings = zip(*in_workers(3, work), strict=True)
    placed = sum(picks, Counter())
    assert (placed.keys(), warnings) == (EVEN.keys(), ([], [], []))
    assert max(placed.values()) - min(placed.values()) <= 8


def test_a_workers_threads_wait_for_each_other_beyond_the_files_time_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_TIMEOUT_S", 0)
    store = database.Database(tmp_path / LEDGER, "CREATE TABLE IF NOT EXISTS picks (host)", mend=False)

    def pick(host):
        with store.writing() as db:
            db.execute("INSERT INTO picks VALUES (?)", host)
            time.sleep(0.05)
            return db.execute("SELECT count(*) FROM picks").fetchone()[0]

    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(pick, "abc")) == [1, 2, 3]


def test_a_worker_that_waits_for_the_file_keeps_trying(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_TIMEOUT_S", 30)
    store, statements = database.Database(tmp_path / LEDGER, "", mend=False), Counter()

    def let_in_at_the_tenth_try(statement):
        statements[statement] += 1
        if statements["BEGIN IMMEDIATE"] == 10:
            other.rollback()

    with store.reading() as db, contextlib.closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        db.set_trace_callback(let_in_at_the_tenth_try)
        with store.writing():
            assert statements["BEGIN IMMEDIATE"] == 10


def garbage(path):
    path.write_bytes(b"\xffnot a database" * 999)


def torn(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE picks (instance, provider); CREATE TABLE decisions (until)")
    with path.open("r+b") as file:
        file.seek(100)
        file.write(b"\xff" * 8000)


@pytest.mark.parametrize("damage", [garbage, torn])
def test_damaged_files_are_set_aside_and_begun_anew(cloud, hosts, damage):
    paths = [cloud.state_dir / name for name in (LEDGER, "decisions-1.sqlite")]
    for path in paths:
        damage(path)
    damaged = paths[0].read_bytes()
    with cloud.scheduler("headroom") as scheduler:
        assert burst(cloud, scheduler, hosts) == EVEN
        assert [("Load counted" in w, "set aside" in w) for w in cloud.logged("WARNING")] == [
            (True, True)
        ] * 2
    assert (cloud.state_dir / f"{LEDGER}.damaged").read_bytes() == damaged
    with cloud.scheduler("headroom") as restarted:
        assert cloud.unseen(restarted, hosts) == {"a": 0.5, "b": 0.5, "c": 0.5, "saturated": 0}


def test_a_ledger_that_holds_text_for_numbers_is_set_aside(cloud, hosts, scheduler):
    burst(cloud, scheduler, hosts, 1)
    with contextlib.closing(sqlite3.connect(cloud.state_dir / LEDGER)) as db, db:
        db.execute("UPDATE picks SET vcpus = 'two'")
    assert burst(cloud, scheduler, hosts) == EVEN
    assert "set aside" in cloud.logged("WARNING")[0]


def test_explaining_leaves_a_damaged_file_where_it_is(cloud):
    garbage(path := cloud.state_dir / "decisions-1.sqlite")
    with pytest.raises(database.StorageError, match="cannot be used"):
        Records(cloud.state_dir).latest("any")
    assert path.exists()


def test_a_folder_that_cannot_be_written_leaves_each_worker_its_own_ledger(cloud, hosts):
    (cloud.state_dir / "file").touch()
    cloud.state_dir /= "file/state"  # which not even root can make
    with cloud.scheduler("headroom") as scheduler:
        scheduler.reconcile()
        assert burst(cloud, scheduler, hosts) == EVEN
    assert {warning.partition(" for ")[0] for warning in cloud.logged("WARNING")} == {"Load counted"}
    assert f"{LEDGER} cannot be used" in cloud.logged("WARNING")[0]


def test_a_disk_that_fills_up(cloud, hosts, scheduler):
    def work():
        scheduler.reconcile()
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))
        return burst(cloud, scheduler, hosts), cloud.logged("WARNING")[0]

    [(placed, warning)] = in_workers(1, work)
    assert (placed, "cannot be used" in warning) == (EVEN, True)
    assert not list(cloud.state_dir.glob("*.damaged"))


def test_a_ledger_that_a_stopped_worker_holds_is_done_without_and_then_taken_up_again(
    cloud, hosts, scheduler, monkeypatch
):
    monkeypatch.setattr(database, "_LOCK_TIMEOUT_S", 0.05)
    scheduler.reconcile()
    with contextlib.closing(sqlite3.connect(cloud.state_dir / LEDGER)) as stopped:
        stopped.execute("BEGIN IMMEDIATE")
        assert burst(cloud, scheduler, hosts) == EVEN
        assert "database is locked" in cloud.logged("WARNING")[0]
        stopped.rollback()
        later = database.time.monotonic() + 31
        monkeypatch.setattr(database.time, "monotonic", lambda: later)
        burst(cloud, scheduler, hosts, 1)
        assert stopped.execute("SELECT count(*) FROM picks").fetchone() == (1,)


def test_a_folder_that_is_removed_is_made_again(cloud, hosts):
    with cloud.scheduler("headroom") as scheduler:
        burst(cloud, scheduler, hosts, 1)
        shutil.rmtree(cloud.state_dir)
        assert burst(cloud, scheduler, hosts) == EVEN
    with cloud.scheduler("headroom") as other_worker:
        assert cloud.unseen(other_worker, hosts)["a"] == 0.5


def test_a_ledger_of_format_1_keeps_its_vms_and_hints(cloud, hosts):
    row = "provider, since, vcpus, ram, cpu_cores, ram_mb, disk_mbyte_s, net_mbit_s, disk_iops"
    with contextlib.closing(sqlite3.connect(cloud.state_dir / LEDGER)) as db, db:
        db.executescript(f"""
            CREATE TABLE picks (instance TEXT PRIMARY KEY, {row});
            CREATE TABLE vms (instance TEXT PRIMARY KEY, {row});
            CREATE TABLE providers (provider TEXT PRIMARY KEY, generation, read_at);
            CREATE TABLE passes (only INTEGER PRIMARY KEY, began_at, read_at, problem);
            INSERT INTO vms VALUES ('vm', '{hosts[1].uuid}', {cloud.now}, 2, 512, 2, NULL, NULL, NULL, NULL);
            INSERT INTO providers VALUES ('{hosts[1].uuid}', 1, {cloud.now});
        """)
    cloud.placement.claim(hosts[1], "vm")
    with cloud.scheduler("headroom") as scheduler:
        scheduler.reconcile()
        assert cloud.logged("WARNING") == []
        assert cloud.unseen(scheduler, hosts)["a"] == 0.25


def test_no_statement_needs_a_newer_sqlite_than_enterprise_linux_has(cloud, hosts, monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    with cloud.scheduler("headroom") as scheduler:
        for change in (
            lambda: cloud.placement.claim(hosts[1], "vm"),
            lambda: cloud.placement.hand_over("vm", "migration"),
            lambda: cloud.placement.claim(hosts[2], "vm"),
        ):
            change()
            cloud.now += 15
            scheduler.reconcile()
            burst(cloud, scheduler, hosts, 1)
    since_3_26 = r"ON CONFLICT\s+DO|\bRETURNING\b|\biif\(|\bSTRICT\b|NULLS (FIRST|LAST)|(RIGHT|FULL) JOIN|->"
    assert any("passes" in statement for statement in statements)
    assert [each for each in statements if re.search(since_3_26, each, re.IGNORECASE)] == []
