"""Enables and starts systemd units, and restarts those that are older than a file that they read.

This stands in for handlers, whose pending restarts are forgotten when a run is killed.
"""

import time
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

PROPERTIES = (
    "ActiveState,Job,UnitFileState,NeedDaemonReload,FragmentPath,DropInPaths,InactiveExitTimestampMonotonic"
)


def action(unit: dict[str, str], files: list[str], boot_time: float) -> str | None:
    """What brings a unit, as `systemctl show` describes it, up to date."""
    if unit["ActiveState"] not in ("active", "activating", "reloading"):
        return None if unit["Job"] else "start"
    started = boot_time + int(unit["InactiveExitTimestampMonotonic"]) / 1e6
    read = [Path(name) for name in (*files, unit["FragmentPath"], *unit["DropInPaths"].split())]
    return "restart" if any(path.stat().st_mtime > started for path in read if path.exists()) else None


def main() -> None:
    module = AnsibleModule(
        {
            "names": {"type": "list", "elements": "str", "required": True},
            "files": {"type": "list", "elements": "path", "default": []},
            "wait": {"type": "bool", "default": True},
            "enable": {"type": "bool", "default": True},
        },
        supports_check_mode=True,
    )

    def systemctl(*arguments: str) -> str:
        code, output, error = module.run_command(["systemctl", *arguments])
        if code:
            units = [f"--unit={name}" for name in module.params["names"]]
            journal = module.run_command(["journalctl", "--lines=20", "--output=cat", *units])[1]
            module.fail_json(msg=f"{error.strip()}\n{journal}")
        return str(output)

    units = {
        name: dict(line.split("=", 1) for line in systemctl("show", "-p", PROPERTIES, name).splitlines())
        for name in module.params["names"]
    }
    boot_time = time.time() - time.monotonic()
    actions = {name: action(unit, module.params["files"], boot_time) for name, unit in units.items()}
    disabled = [name for name, unit in units.items() if unit["UnitFileState"] == "disabled"]
    if not module.params["enable"]:
        disabled = []
    if not module.check_mode:
        if any(unit["NeedDaemonReload"] == "yes" for unit in units.values()):
            systemctl("daemon-reload")
        if disabled:
            # add-wants, unlike enable, skips Debian's slow synchronising of init scripts.
            systemctl("add-wants", "--no-reload", "multi-user.target", *disabled)
        for verb in ("start", "restart"):
            if names := [name for name in units if actions[name] == verb]:
                # A unit that kept failing has used up its starts. One that is not loaded cannot be reset.
                module.run_command(["systemctl", "reset-failed", *names])
                systemctl(verb, *([] if module.params["wait"] else ["--no-block"]), *names)
    module.exit_json(changed=bool(disabled) or any(actions.values()), actions=actions)


if __name__ == "__main__":
    main()
