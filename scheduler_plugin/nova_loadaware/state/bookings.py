"""Brings the ledger's rows for one provider into line with Placement, so that a VM that moves counts once.

Nova tells Placement nothing of moves. In an evacuation the VM is allocated on both hosts until the source
returns. In a migration its place on the source passes to a consumer that looks like any new VM of its size.
So `former` remembers where VMs were: with no `gone_at` while Placement still has them there.
"""

import math
from collections.abc import Mapping
from sqlite3 import Connection

from nova_loadaware.hints import HINTS, Vm

LONG_AGO = -math.inf
VM = ", ".join(("vcpus", "ram", *HINTS))
ROW = f"provider, since, {VM}"
VALUES = ", ".join("?" * (5 + len(HINTS)))
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS picks (instance TEXT PRIMARY KEY, {ROW});
CREATE TABLE IF NOT EXISTS vms (instance TEXT PRIMARY KEY, {ROW});
CREATE INDEX IF NOT EXISTS vms_by_age ON vms (since);
CREATE INDEX IF NOT EXISTS vms_by_provider ON vms (provider);
CREATE TABLE IF NOT EXISTS former (
    instance, {ROW}, gone_at, successors_since, PRIMARY KEY (instance, provider)
);
CREATE INDEX IF NOT EXISTS former_by_provider ON former (provider);
CREATE TABLE IF NOT EXISTS providers (provider TEXT PRIMARY KEY, generation, read_at);
CREATE TABLE IF NOT EXISTS reserved (provider TEXT PRIMARY KEY, vcpus, ram);
CREATE TABLE IF NOT EXISTS kinds (key INTEGER PRIMARY KEY, since, flavor, project, image);
CREATE TABLE IF NOT EXISTS passes (only INTEGER PRIMARY KEY, began_at, read_at, problem)
"""
_TO_FORMER = f"REPLACE INTO former SELECT instance, {ROW}, NULL, NULL FROM vms WHERE instance = ?"
# Longer than Nova takes to find a migration's target, during which the VM is allocated nowhere.
_REMEMBERED_S = 600


def book(db: Connection, provider: str, vms: Mapping[str, Vm], arrived: float, now: float) -> None:
    """Make the provider hold just `vms`. `arrived` dates those that no worker here picked."""
    here = {row[0]: row[1:] for row in db.execute(_sizes("vms"), (provider,))}
    moved_on = {row[0] for row in db.execute(_sizes("former") + " AND gone_at IS NULL", (provider,))}
    # A VM that is resized where it is leaves, and arrives.
    left = {vm for vm, size in here.items() if vm not in vms or vms[vm][:2] != size}
    for instance in left:
        _leave(db, instance)
    db.executemany(
        "UPDATE former SET gone_at = ?, successors_since = ? WHERE instance = ? AND provider = ?",
        [(now, arrived, instance, provider) for instance in left | (moved_on - vms.keys())],
    )
    for instance in vms.keys() - (here.keys() - left) - moved_on:
        _arrive(db, instance, provider, vms[instance], arrived)


def _sizes(table: str) -> str:
    return f"SELECT instance, vcpus, ram FROM {table} WHERE provider = ?"


def _leave(db: Connection, instance: str) -> None:
    # If its evacuation failed, it belongs again to the host that it is still allocated on.
    still = "FROM former WHERE instance = ? AND gone_at IS NULL"
    db.execute(
        f"UPDATE providers SET generation = -1 WHERE provider IN (SELECT provider {still})", (instance,)
    )
    db.execute(f"DELETE {still}", (instance,))
    db.execute(_TO_FORMER, (instance,))
    db.execute("DELETE FROM vms WHERE instance = ?", (instance,))


def _arrive(db: Connection, instance: str, provider: str, vm: Vm, arrived: float) -> None:
    picked, booked, earlier = (
        db.execute(f"SELECT {ROW} FROM {table} WHERE instance = ? {order}", (instance,)).fetchone()
        for table, order in (("picks", ""), ("vms", ""), ("former", "ORDER BY gone_at DESC"))
    )
    if booked and not picked and arrived == LONG_AGO:  # a first reading cannot show that it came here last
        db.execute(f"REPLACE INTO former VALUES ({VALUES}, NULL, NULL)", (instance, provider, arrived, *vm))
        return
    since, known = arrived, booked or earlier
    if known and known[2:4] == vm[:2]:
        vm = Vm(*known[2:])
    was_here = db.execute(
        "SELECT since FROM former WHERE instance = ? AND provider = ? AND vcpus = ? AND ram = ?",
        (instance, provider, *vm[:2]),
    ).fetchone()
    if was_here and not (picked and picked[0] == provider):
        (since,) = was_here  # its migration failed, or was called off
    elif picked:
        since, vm = picked[1], Vm(*vm[:2], *picked[4:])
    db.execute(_TO_FORMER, (instance,))
    db.execute(f"REPLACE INTO vms VALUES ({VALUES})", (instance, provider, since, *vm))
    db.execute("DELETE FROM picks WHERE instance = ?", (instance,))


def settle_migrations(db: Connection, now: float) -> None:
    """What took the place of a VM that lives on is its migration, whose load is not new."""
    moved = db.execute(
        """SELECT rowid, provider, vcpus, ram, successors_since FROM former WHERE successors_since IS NOT NULL
        AND (instance IN (SELECT instance FROM vms) OR instance IN (SELECT instance FROM picks))"""
    )
    for former, *successor in moved.fetchall():
        db.execute(
            """UPDATE vms SET since = ? WHERE rowid = (SELECT rowid FROM vms
            WHERE provider = ? AND vcpus = ? AND ram = ? AND since = ? AND instance NOT IN
            (SELECT instance FROM former WHERE gone_at IS NOT NULL))""",
            (LONG_AGO, *successor),
        )
        db.execute("UPDATE former SET successors_since = NULL WHERE rowid = ?", (former,))
    db.execute("DELETE FROM former WHERE gone_at NOT BETWEEN ? AND ?", (now - _REMEMBERED_S, now))
