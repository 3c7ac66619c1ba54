"""Confirms that the running nova-scheduler uses the policy in its settings file, and returns both.

The scheduler is asked for a Guru Meditation Report, which lists the options that it holds in memory.
Without a settings file, this only waits until the scheduler has its workers.
"""

import ast
import configparser
import os
import re
import signal
import time
from collections.abc import Sequence
from pathlib import Path

from ...errors import WeighbridgeError, listing
from ..commands import run
from .scheduler_files import HEADING, masked

SECTION = "filter_scheduler"  # the one that decides which filters and weighers run
MOST_STARTS = 3  # a scheduler that is slow keeps its process; one that is broken does not


def reported_options(report: str) -> dict[str, str]:
    """SECTION's options in the report, a list's or a mapping's items joined with commas."""
    options: dict[str, str] = {}
    name = ""
    for line in report.partition(" Configuration ")[2].partition(f"\n{SECTION}:")[2].splitlines():
        if re.match(r"\S", line):
            break
        if match := re.fullmatch(r"  ([^\s:]+)(?: =|:) ?(.*)", line):
            name = match[1]
            options[name] = match[2]
        elif name and line.startswith("    "):
            options[name] = f"{options[name]},{line.strip()}".lstrip(",")
    return options


def comparable(value: str) -> object:
    try:
        return ast.literal_eval(value.capitalize())
    except (ValueError, SyntaxError):
        return sorted(item.strip() for item in value.split(","))  # the report sorts lists


def differences(settings: str, running: dict[str, str]) -> list[str]:
    wanted = configparser.ConfigParser(strict=False, interpolation=None)
    wanted.read_string(settings)
    return [
        f"{name} is {running.get(name)}, not {value}"
        for name, value in wanted[SECTION].items()
        # A repeated key; a filter that is enabled and runs was available.
        if name != "available_filters" and comparable(value) != comparable(running.get(name, ""))
    ]


def is_serving(pid: int) -> bool:
    """Nova forks workers once its filters and weighers have loaded. Until it is caught, SIGUSR2 kills."""
    try:
        caught = int(Path(f"/proc/{pid}/status").read_text().partition("SigCgt:")[2].split()[0], 16)
        has_workers = any(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:  # it has just ended, or is between two starts
        return False
    return has_workers and bool(caught >> (signal.SIGUSR2 - 1) & 1)


def ask_for_report(pid: int, folder: Path, deadline: float) -> str:
    pattern = "nova-scheduler_gurumeditation_*"
    for old in folder.glob(pattern):
        old.unlink()
    os.kill(pid, signal.SIGUSR2)
    while time.monotonic() < deadline:
        time.sleep(0.2)
        for path in folder.glob(pattern):
            if path.stat().st_size:
                time.sleep(0.2)  # it is written in one call, but flushed in two
                report = path.read_text()
                path.unlink()
                return report
    return ""


def scheduler_pid(unit: str, container: Sequence[str]) -> int:
    """0 while there is none."""
    if not container:
        return int(run("systemctl", "show", "--value", "--property=MainPID", unit))
    engine, name = container
    init = int(run(engine, "container", "inspect", "--format={{.State.Pid}}", name))
    try:
        return int(Path(f"/proc/{init}/task/{init}/children").read_text().split()[0])  # dumb-init's
    except (OSError, IndexError):
        return 0


def wait_for_report(unit: str, container: Sequence[str], report_dir: Path | None, timeout: int) -> str:
    deadline = time.monotonic() + timeout
    starts: set[int] = set()
    while True:
        if pid := scheduler_pid(unit, container):
            starts.add(pid)
        if pid and is_serving(pid):
            if not report_dir:
                return ""
            folder = Path(f"/proc/{pid}/root{report_dir}")  # as a container sees it too
            if report := ask_for_report(pid, folder, time.monotonic() + 20):
                return report
        state = run("systemctl", "show", "--value", "--property=ActiveState", unit)
        if state == "inactive":
            raise WeighbridgeError(f"{unit} is stopped.")
        broken = state == "failed" or len(starts) > MOST_STARTS
        if broken or time.monotonic() > deadline:
            journal = run("journalctl", "--lines=20", "--output=cat", f"--unit={unit}")
            fault = "keeps ending" if broken else "does not answer"
            raise WeighbridgeError(f"{unit} {fault}. Its log ends:\n{journal}")
        time.sleep(0.3)


def confirm(
    unit: str,
    container: Sequence[str] = (),
    settings_file: Path | None = None,
    report_dir: Path | None = None,
    timeout: int = 300,
) -> dict:
    if settings_file and not settings_file.exists():
        raise WeighbridgeError("No policy has been set: the scheduler runs on the cloud's own settings.")
    report = wait_for_report(unit, container, report_dir, timeout)
    if not settings_file:
        return {}
    settings = settings_file.read_text()
    policy = settings.partition("\n")[0].removeprefix(HEADING)
    if found := differences(settings, reported_options(report)):
        raise listing(f"The running scheduler does not use {policy}:", found)
    return {"policy": policy, "settings": masked(settings)}
