"""Where the kit's own files and its cache are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries playbooks, roles and campaigns inside the package; a checkout has them at its root.
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]


def cache_dir() -> Path:
    """Python environments and built images. The launcher follows the same rule."""
    if chosen := os.environ.get("WEIGHBRIDGE_CACHE"):
        return Path(chosen).resolve()
    if os.geteuid() == 0:
        return Path("/var/cache/weighbridge")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weighbridge"
