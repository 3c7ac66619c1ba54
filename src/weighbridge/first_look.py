"""What `run` and `up` say of this machine before anything is installed.

The launcher runs this on the system's own Python, so it keeps to Python 3.10 and the standard library.
Only Ansible can evaluate an inventory, so what its files do not state plainly is left to the playbook.
"""

import argparse
import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from weighbridge.errors import WeighbridgeError
from weighbridge.model.names import TESTBED_NAME
from weighbridge.paths import COLLECTION, DEFAULT_INVENTORY, cache_dir, state_dir
from weighbridge.provision.commands import run
from weighbridge.provision.lab import preflight

_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_LARGEST_FILE = 1 << 20


def _settings(inventory: Path) -> str:
    found = (path for pattern in ("*.y*ml", "*_vars/*", "*_vars/*/*") for path in inventory.glob(pattern))
    files = (path for path in found if path.is_file() and path.stat().st_size < _LARGEST_FILE)
    return re.sub(r"#.*", "", "\n".join(path.read_text(errors="replace") for path in files))


def _is_for_a_new_lab(settings: str) -> bool:
    name = re.search(rf"^testbed_name: *({TESTBED_NAME})\s*$", settings, re.MULTILINE)
    if not name or "lab_hosts:" not in settings or re.search(r"testbed_cloud:(?! *quick)", settings):
        return False
    return not (state_dir() / name[1] / "cloud.json").exists()


def packages_to_install() -> list[str]:
    lists = (COLLECTION / "roles" / role / "files/packages" for role in ("lab_hosts", "lab_images"))
    wanted = [name for path in lists for name in path.read_text().split()]
    wanted += [] if shutil.which("runc") else ["runc"]
    return run(COLLECTION / "roles/lab_hosts/files/install-packages", "--missing", *wanted).split()


def proxies_that_sudo_dropped(caller: int) -> list[str]:
    if "SUDO_UID" not in os.environ:
        return []
    settings = Path(f"/proc/{caller}/environ").read_bytes().split(b"\0")
    given = dict(each.partition(b"=")[::2] for each in settings)
    return [name for name in _PROXIES if given.get(name.encode()) and name not in os.environ]


def look(caller: int, arguments: list[str]) -> None:
    """`caller` is the id of the process that started the command, which may be sudo."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-i", "--inventory", type=Path, nargs="?", default=DEFAULT_INVENTORY)
    inventory = parser.parse_known_args(arguments)[0].inventory
    builds = arguments[:1] in (["run"], ["up"]) and not {"--help", "--no-up", "--check"} & set(arguments)
    if not (builds and inventory and _is_for_a_new_lab(settings := _settings(inventory))):
        return
    with suppress(OSError):  # sudo's environment cannot be read without CAP_SYS_PTRACE
        if dropped := ",".join(proxies_that_sudo_dropped(caller)):
            _say(f"sudo has dropped your proxy. If downloads need it, use: sudo --preserve-env={dropped}")
    preflight.check(
        0 if "lab_machine_memory_gib" in settings else preflight.MEMORY_GIB,
        0 if "lab_machine_disk_gib" in settings else preflight.DISK_GIB,
        [state_dir(), cache_dir()],
    )
    if packages := packages_to_install():
        _say(f"these system packages will be installed as they are needed: {' '.join(packages)}")


def _say(message: str) -> None:
    print(f"weighbridge: {message}", file=sys.stderr)


def main() -> None:
    try:
        look(int(sys.argv[1]), sys.argv[2:])
    except (WeighbridgeError, OSError) as error:
        sys.exit(f"error: {error}")
