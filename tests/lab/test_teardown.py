"""Needs root. `scripts/test lab` runs this last, on the lab that Molecule built."""

import os
import subprocess
import sys
from pathlib import Path

import psutil

from weighbridge.paths import PROJECT

INVENTORY = PROJECT / "molecule" / "default" / "inventory"


def down():
    subprocess.run([sys.executable, "-m", "weighbridge", "down", "-i", INVENTORY], check=True)


def lines_with(word, *command):
    return [line for line in subprocess.check_output(command, text=True).splitlines() if word in line]


def lab_processes():
    def belongs(process):
        try:
            text = " ".join(process.cmdline()) + Path(f"/proc/{process.pid}/cgroup").read_text()
        except (psutil.Error, OSError):
            return False
        return any(mark in text for mark in ("weighbridge-molecule", "weighbridge/molecule", "wb.molecule"))

    return [process for process in psutil.process_iter() if belongs(process)]


def parts():
    return {
        "namespaces": lines_with("wb.molecule", "ip", "netns", "list"),
        "loop devices": lines_with("weighbridge/molecule/", "losetup", "--list"),
        "mounts": lines_with("weighbridge/molecule/", "findmnt", "--list"),
        "cgroups": [top for top, _, _ in os.walk("/sys/fs/cgroup") if "weighbridge-molecule" in top],
        "processes": lab_processes(),
        "folders": [path for top in ("/var/lib", "/run") for path in Path(top).glob("weighbridge/molecule")],
    }


def test_down_leaves_nothing_of_the_lab_and_spares_a_namesake():
    before = parts()
    assert [kind for kind, found in before.items() if not found] == []
    subprocess.run(["ip", "netns", "add", "wb.molecule-2"], check=True)
    try:
        down()
    finally:
        subprocess.run(["ip", "netns", "delete", "wb.molecule-2"], check=True)  # fails if it has gone
    assert {kind: found for kind, found in parts().items() if found} == {}
    assert [process for process in before["processes"] if process.is_running()] == []


def test_down_on_a_lab_that_is_down_is_no_error():
    down()
    assert not any(parts().values())
