"""Needs root. `scripts/test lab` runs this last, on the lab that Molecule built."""

import subprocess
import sys

from lab_parts import is_alive, parts

from weighbridge.paths import PROJECT

INVENTORY = PROJECT / "molecule" / "default" / "inventory"


def down():
    subprocess.run([sys.executable, "-m", "weighbridge", "down", "-i", INVENTORY], check=True)


def test_down_leaves_nothing_of_the_lab_and_spares_a_namesake():
    before = parts("molecule")
    assert [kind for kind, found in before.items() if not found] == []
    subprocess.run(["ip", "netns", "add", "wb.molecule-2"], check=True)
    try:
        down()
    finally:
        subprocess.run(["ip", "netns", "delete", "wb.molecule-2"], check=True)  # fails if it has gone
    assert {kind: found for kind, found in parts("molecule").items() if found} == {}
    assert [process for process in before["processes"] if is_alive(process)] == []


def test_down_on_a_lab_that_is_down_is_no_error():
    down()
    assert not any(parts("molecule").values())
