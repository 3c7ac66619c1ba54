"""What there is of a lab on this machine, found without the kit's own code."""

import os
import subprocess
from pathlib import Path

import psutil


def lines_with(word, *command):
    return [line for line in subprocess.check_output(command, text=True).splitlines() if word in line]


def is_alive(process):
    """One that has ended stays listed until init reaps it."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def processes(lab):
    def belongs(process):
        try:
            text = " ".join(process.cmdline()) + Path(f"/proc/{process.pid}/cgroup").read_text()
        except (psutil.Error, OSError):
            return False
        return any(mark + lab in text for mark in ("weighbridge-", "weighbridge/", "wb."))

    return [process for process in psutil.process_iter() if belongs(process)]


def parts(lab):
    return {
        "namespaces": lines_with(f"wb.{lab}", "ip", "netns", "list"),
        "loop devices": lines_with(f"weighbridge/{lab}/", "losetup", "--list"),
        "mounts": lines_with(f"weighbridge/{lab}/", "findmnt", "--list"),
        "cgroups": [top for top, _, _ in os.walk("/sys/fs/cgroup") if f"weighbridge-{lab}" in top],
        "processes": processes(lab),
        "folders": [path for top in ("/var/lib", "/run") for path in Path(top).glob(f"weighbridge/{lab}")],
    }
