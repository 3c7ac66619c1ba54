"""Where the kit's own files and its cache are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries playbooks, roles and campaigns inside the package; a checkout has them at its root.
IS_CHECKOUT = not (_PACKAGE / "project").is_dir()
PROJECT = _PACKAGE.parents[1] if IS_CHECKOUT else _PACKAGE / "project"
COLLECTION = PROJECT / "playbooks/collections/ansible_collections/weighbridge/lab"
DEFAULT_INVENTORY = PROJECT / "inventories" / "local"


def _folder(of_root: str, variable: str, at_home: str) -> Path:
    base = of_root if os.geteuid() == 0 else os.environ.get(variable) or Path.home() / at_home
    return Path(base, "weighbridge")


def state_dir() -> Path:
    """Testbeds' credentials and disks."""
    return _folder("/var/lib", "XDG_STATE_HOME", ".local/state")


def log_dir() -> Path:
    return _folder("/var/log", "XDG_STATE_HOME", ".local/state")


def cache_dir() -> Path:
    """Python environments and built images. The launcher follows the same rule."""
    if chosen := os.environ.get("WEIGHBRIDGE_CACHE"):
        return Path(chosen).resolve()
    return _folder("/var/cache", "XDG_CACHE_HOME", ".cache")
