"""Real moves of real VMs, by the service that +rebalance installs. The tests follow on from each other."""

import json
import re
import subprocess
import threading
import time

import pytest

pytestmark = pytest.mark.guests
SERVICE = "loadaware-rebalancer"
# Enough that only the rules, and not the budget, keep a VM where it is.
OPTIONS = {"moves_per_100_vm_days": "100000"}
SYSBENCH = ["sysbench", "oltp_insert", "--db-driver=mysql", "--mysql-user=sbtest", "--table-size=1"]
DATABASE = """
install -d -o mysql /run/mysqld
setsid mariadbd --user=mysql --bind-address=0.0.0.0 --skip-name-resolve --skip-ssl >/run/mysqld/log 2>&1 &
until [ -S /run/mysqld/mysqld.sock ]; do sleep 0.5; done
mariadb --skip-ssl -e 'CREATE DATABASE sbtest; CREATE USER sbtest; GRANT ALL ON sbtest.* TO sbtest'
"""
PRIMES = "setsid sysbench cpu --time=900 {} run >/dev/null 2>&1 &"


class Client(threading.Thread):
    """Inserts rows from outside the VM, and counts those whose commit it was told of."""

    def __init__(self, address):
        super().__init__(daemon=True)
        self.command, self.ending = [*SYSBENCH, f"--mysql-host={address}"], threading.Event()
        self.committed, self.rounds, self.errors = 0, [], []

    def sysbench(self, *more):
        environment = {"MARIADB_TLS_DISABLE_PEER_VERIFICATION": "1", "PATH": "/usr/bin"}
        return subprocess.run(
            [*self.command, *more], env=environment, capture_output=True, text=True, timeout=300
        )

    def run(self):
        while not self.ending.is_set() and len(self.rounds) < 60:
            began, done = time.time(), self.sysbench("--rate=20", "--time=20", "run")
            if done.returncode:
                self.errors.append(done.stdout + done.stderr)
                return
            self.committed += int(re.search(r"transactions: +(\d+)", done.stdout)[1])
            self.rounds.append((began, time.time(), float(re.search(r"avg: +([\d.]+)", done.stdout)[1])))


@pytest.fixture(scope="module")
def nova(cloud):
    if cloud.measured_on == "container":
        pytest.skip("container guests cannot migrate")
    return cloud.connect().compute


@pytest.fixture(scope="module")
def vms(nova, fleet, lab):
    """Three on one host. Only the database may move: one neighbour has opted out, and the other is locked."""
    vms = {
        "database": fleet.ask("database", "database", host="compute1"),
        "neighbour": fleet.ask("neighbour", "small", host="compute1", metadata={"loadaware:stay": "true"}),
        "locked": fleet.ask("locked", "small", host="compute1"),
    }
    fleet.wait(vms.values())
    nova.lock_server(vms["locked"].id)
    for vm in vms.values():
        fleet.guest(vm).wait_for_ssh()
    fleet.guest(vms["database"]).run(DATABASE, 300)
    yield vms
    lab.set_policy("nova-default")


@pytest.fixture
def moves(weighbridge):
    return lambda vm: json.loads(weighbridge("explain", vm.id, "--json").stdout or "{}").get("moves", [])


def migrations(nova, vm):
    return list(nova.migrations(instance_uuid=vm.id))


def test_a_database_is_relieved_by_one_move_and_loses_nothing_though_the_rebalancer_is_killed(
    vms, nova, fleet, lab, on, weighbridge, moves, wait_until, wait_until_idle
):
    database, client = vms["database"], Client(vms["database"].address)
    assert client.sysbench("prepare").returncode == 0
    wait_until_idle()
    client.start()
    time.sleep(60)  # for as long as the rebalancer looks back when it starts, the host is not overloaded
    lab.set_policy("nova-default+rebalance", OPTIONS)
    time.sleep(30)
    assert (migrations(nova, database), client.errors) == ([], [])

    fleet.guest(vms["neighbour"]).run(PRIMES.format(""))
    busy_at = time.time()
    wait_until(lambda: migrations(nova, database), "the database began to move", 400)
    began_at = time.time()
    on("controller").check_output(f"systemctl kill --signal=KILL {SERVICE}")
    wait_until(lambda: migrations(nova, database)[0].status == "completed", "it had moved", 400)
    moved_at = time.time()
    wait_until(lambda: [each["result"] for each in moves(database)] == ["moved"], "that was found out", 200)
    time.sleep(45)
    client.ending.set()
    client.join()

    assert [len(migrations(nova, vm)) for vm in vms.values()] == [1, 0, 0]
    assert nova.get_server(database.id).compute_host == moves(database)[0]["target"] != "compute1"
    assert client.errors == []
    rows = fleet.guest(database).run("mariadb --skip-ssl -Ne 'SELECT count(*) FROM sbtest.sbtest1'")
    assert int(rows) - 1 == client.committed > 1000
    assert f"moved: 'database' ({database.id})" in on("controller").check_output(f"journalctl -u {SERVICE}")
    assert "from compute1 to" in weighbridge("explain", database.id).stdout
    print(f"\nbusy at 0 s, moving at {began_at - busy_at:.0f} s, moved at {moved_at - busy_at:.0f} s; {rows}")
    for began, ended, latency_ms in client.rounds:
        print(f"{began - busy_at:5.0f} to {ended - busy_at:5.0f} s: {latency_ms} ms")


def test_a_migration_that_fails_leaves_the_vm_running_and_is_not_tried_again(
    vms, nova, fleet, lab, cloud, on, moves, wait_until
):
    vm, source = vms["locked"], on("compute1")
    others = [lab.testbed.addresses[host] for host in ("compute2", "compute3")]
    boot = (guest := fleet.guest(vm)).run("cat /proc/sys/kernel/random/boot_id")
    guest.run(PRIMES.format(""))
    try:
        for address in others:
            source.check_output("ip route add unreachable %s", address)
        nova.unlock_server(vm.id)
        wait_until(lambda: [each["result"] for each in moves(vm)] == ["failed"], "its move had failed", 500)
    finally:
        for address in others:
            source.run("ip route del unreachable %s", address)
    time.sleep(75)  # the pause ends, and a status of ERROR is undone
    server = nova.get_server(vm.id)
    assert (server.status, server.compute_host, len(migrations(nova, vm))) == ("ACTIVE", "compute1", 1)
    assert guest.run("cat /proc/sys/kernel/random/boot_id") == boot
    assert "the last live migration failed" in on("controller").check_output(f"journalctl -u {SERVICE}")
    assert [
        each.name for each in cloud.connect().placement.resource_providers() if "rebal" in each.name
    ] == []


def test_another_policy_takes_the_service_away(vms, lab, on):
    assert on("controller").service(SERVICE).is_running
    lab.set_policy("nova-default")
    assert on("controller").run("pgrep -f 'nova_loadaware[.]rebalance'").stdout == ""
    assert on("controller").check_output("find /etc/systemd -name '*rebalancer*'") == ""
