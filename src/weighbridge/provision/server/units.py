"""Enables and starts systemd units, and restarts those that are older than a file that they read.

This stands in for handlers, whose pending restarts are forgotten when a run is killed.
"""

import time
from collections.abc import Sequence
from pathlib import Path

from ...errors import WeighbridgeError
from ..commands import run

PROPERTIES = (
    "ActiveState,Job,UnitFileState,NeedDaemonReload,FragmentPath,DropInPaths,InactiveExitTimestampMonotonic,"
    "MainPID"
)


def action(unit: dict[str, str], files: Sequence[Path], boot_time: float) -> str | None:
    """What brings a unit, as `systemctl show` describes it, up to date."""
    if unit["ActiveState"] not in ("active", "activating", "reloading"):
        return None if unit["Job"] else "start"
    started = boot_time + int(unit["InactiveExitTimestampMonotonic"]) / 1e6
    read = [*files, *map(Path, (unit["FragmentPath"], *unit["DropInPaths"].split()))]
    return "restart" if any(path.stat().st_mtime > started for path in read if path.exists()) else None


def refresh(
    check_mode: bool, names: list[str], files: Sequence[Path] = (), wait: bool = True, enable: bool = True
) -> dict:
    def systemctl(*arguments: str) -> str:
        try:
            return run("systemctl", *arguments)
        except WeighbridgeError as error:
            log = ("journalctl", "--lines=20", "--output=cat", *(f"--unit={name}" for name in names))
            raise WeighbridgeError(f"{error}\n{run(*log, check=False)}") from error

    units = {
        name: dict(line.split("=", 1) for line in systemctl("show", "-p", PROPERTIES, name).splitlines())
        for name in names
    }
    boot_time = time.time() - time.monotonic()
    actions = {name: action(unit, files, boot_time) for name, unit in units.items()}
    disabled = [name for name, unit in units.items() if enable and unit["UnitFileState"] == "disabled"]
    if not check_mode:
        if any(unit["NeedDaemonReload"] == "yes" for unit in units.values()):
            systemctl("daemon-reload")
        if disabled:
            # add-wants, unlike enable, skips Debian's slow synchronising of init scripts.
            systemctl("add-wants", "--no-reload", "multi-user.target", *disabled)
        for verb in ("start", "restart"):
            if due := [name for name in units if actions[name] == verb]:
                # A unit that kept failing has used up its starts. One that is not loaded cannot be reset.
                run("systemctl", "reset-failed", *due, check=False)
                systemctl(verb, *([] if wait else ["--no-block"]), *due)
    pids = {name: unit.get("MainPID") for name, unit in units.items()}  # before any restart
    return {"changed": bool(disabled) or any(actions.values()), "actions": actions, "pids": pids}
