"""The files by which the kit adds its plugin and a policy to a scheduler. None is the cloud's own."""

import base64
import difflib
import json
import os
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ...errors import WeighbridgeError

HEADING = "# policy: "
PATH_FILE = "nova_loadaware.pth"
HOME = Path("/var/lib/nova-loadaware")
# What in a policy's settings has each part write its metrics.
_WRITERS = {"scheduler": ("nova_loadaware.weighers", "LoadFilter"), "rebalancer": ("# with the rebalancer",)}
State = Literal["present", "undone", "kept", "absent", "purged", "mountable", "free", "restored", "released"]


@dataclass
class Installation:
    home: Path
    settings_file: Path
    dry: bool = False
    campaign: str = ""  # for which a change is made; empty for one that is to last
    usual_state_dir: Path = Path("/var/lib/nova/loadaware")
    changes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        name = self.settings_file.stem
        self.code = self.home / "active" / f"{name}.zip"
        self.before = self.home / f"{name}.before"
        self.found = self.home / "before-campaign.json"  # one for the host, whatever the testbed's name
        self.in_container = self.settings_file.is_relative_to(self.home)

    def read(self) -> dict[str, str | None]:
        return {
            "settings": self.settings_file.read_text() if self.settings_file.exists() else None,
            "plugin": base64.b64encode(self.code.read_bytes()).decode() if self.code.exists() else None,
        }

    def install(self, settings: str, plugin: str, site: Path | None, uid: int, gid: int) -> None:
        self.require_free()
        now = self.read()
        if not (now["settings"] or HEADING).startswith(HEADING):
            raise WeighbridgeError(
                f"{self.settings_file} is not the kit's; name another scheduler_settings_file"
            )
        self.make_mountable()
        if self.campaign and not self.found.exists() and not self.dry:
            confirmed = json.loads(self.before.read_bytes()) if self.before.exists() else now
            about = {"gid": gid, "campaign": self.campaign, "settings_file": str(self.settings_file)}
            self._put(self.found, json.dumps(confirmed | about).encode(), 0o600)
        if site:
            self._link(self.home / "site", site)  # for removal, when Nova's Python may no longer start
            self._link(site / PATH_FILE, self.home / PATH_FILE)
        if not self.settings_file.parent.exists() and not self.in_container:
            self._link(self.home / "made", self.settings_file.parent)
        if (metrics_dir := re.search(r"(?m)^metrics_dir = (/.*)", settings)) and not self.in_container:
            self._link(self.home / "metrics", Path(metrics_dir[1]))
        if not self.dry and self.in_container:
            os.chown(self.home / "state", uid, gid)
        wanted: dict[str, str | None] = {"settings": settings, "plugin": plugin}
        if now != wanted and not self.before.exists() and not self.dry:
            self._put(self.before, json.dumps(now | {"gid": gid}).encode(), 0o600)
        self._set(wanted, gid)

    def undo(self) -> None:
        if self.before.exists():
            earlier = json.loads(self.before.read_bytes())
            self._set(earlier, earlier["gid"])
            self.keep()

    def keep(self) -> None:
        if not self.dry:
            self.before.unlink(missing_ok=True)

    def drop_unused_metrics(self) -> None:
        """After the restart. A file that was left behind would say that its writer had failed."""
        settings = self.read()["settings"] or ""
        for name, marks in _WRITERS.items():
            if not self.dry and not any(mark in settings for mark in marks):
                for folder in (self.home / "metrics", self.home / "state", self.usual_state_dir):
                    for suffix in ("prom", "lock"):
                        (folder / f"loadaware_{name}.{suffix}").unlink(missing_ok=True)

    def require_free(self) -> None:
        if self.found.exists() and json.loads(self.found.read_bytes())["campaign"] != self.campaign:
            raise WeighbridgeError(
                "A campaign has this scheduler under a trial's policy. If it is running, wait for its end. "
                "If it was killed, `weighbridge policy restore` puts back what it found."
            )

    def restore(self) -> None:
        if held := self._held():
            files, earlier = held
            files._set(earlier, earlier["gid"])
            files.keep()

    def release(self) -> None:
        if held := self._held():
            files, earlier = held
            if not earlier["settings"]:
                files.purge()
            if not self.dry:
                self.found.unlink(missing_ok=True)

    def _held(self) -> "tuple[Installation, dict] | None":
        """The installation that this campaign changed, or with none named any campaign, and what it found."""
        earlier = json.loads(self.found.read_bytes()) if self.found.exists() else None
        if not earlier or self.campaign not in ("", earlier["campaign"]):
            return None
        return replace(self, settings_file=Path(earlier["settings_file"])), earlier

    def remove(self) -> None:
        self.require_free()
        if (self.read()["settings"] or HEADING).startswith(HEADING):
            self._set({"settings": None, "plugin": None}, 0)
        self.keep()

    def purge(self) -> None:
        others = [path for path in self.home.glob("active/*") if path != self.code]
        # A container that mounts the folder cannot start without it.
        if others or self.in_container or not self.home.exists():
            return
        self.changes.append(f"remove {self.home}, and the link to it in Nova's Python")
        if self.dry:
            return
        (self.home / "site" / PATH_FILE).unlink(missing_ok=True)
        made = self.home / "made"
        if made.exists() and not any(made.iterdir()):
            made.resolve().rmdir()
        shutil.rmtree(self.home)

    def make_mountable(self) -> None:
        for name in ("active", "conf.d", "state") if self.in_container else ("active",):
            self._folder(self.home / name)
        line = (
            f"import glob, sys; sys.path[:0] = sorted(glob.glob('{self.code.parent}/*.zip'), reverse=True)\n"
        )
        if not (self.home / PATH_FILE).exists():  # never replaced: a container would keep the old file
            self.changes.append(f"write {self.home / PATH_FILE}")
            if not self.dry:
                self._put(self.home / PATH_FILE, line.encode(), 0o644)

    def _set(self, wanted: dict[str, str | None], gid: int) -> None:
        now = self.read()
        if all(now[key] == wanted[key] for key in now):
            return
        if now["plugin"] != wanted["plugin"]:
            self.changes.append(f"{'write' if wanted['plugin'] else 'remove'} {self.code}")
        if now["settings"] != wanted["settings"]:
            self.changes.append(f"{'write' if wanted['settings'] else 'remove'} {self.settings_file}")
            old, new = (masked(each["settings"] or "").splitlines() for each in (now, wanted))
            self.changes += list(difflib.unified_diff(old, new, lineterm="", n=0))[2:]
        if self.dry:
            return
        # The stamp goes first, so that a kill cannot leave a change without its restart; and again last.
        (self.home / "changed").touch()
        settings, plugin = wanted["settings"], wanted["plugin"]
        if plugin:
            self._put(self.code, base64.b64decode(plugin), 0o644)
        if settings:
            self._folder(self.settings_file.parent)
            self._put(self.settings_file, settings.encode(), 0o640, gid)
        else:
            self.settings_file.unlink(missing_ok=True)
        if not plugin:
            self.code.unlink(missing_ok=True)
        (self.home / "changed").touch()

    def _folder(self, path: Path) -> None:
        if not path.exists():
            self.changes.append(f"make {path}")
            if not self.dry:
                path.mkdir(parents=True)

    def _link(self, path: Path, target: Path) -> None:
        if not (path.is_symlink() and path.readlink() == target):
            self.changes.append(f"link {path} to {target}")
            if not self.dry:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                path.symlink_to(target)

    @staticmethod
    def _put(path: Path, content: bytes, mode: int, gid: int = -1) -> None:
        partial = path.with_name(f".{path.name}.partial")
        partial.touch(0o600)
        partial.write_bytes(content)
        os.chown(partial, -1, gid)
        partial.chmod(mode)
        partial.replace(path)


def masked(settings: str) -> str:
    return re.sub(r"(?m)^(\w*password) *=.*", r"\1 = ***", settings)


def kolla_volumes(state_dir: str) -> list[str]:
    """With these, a container of upstream's image has the plugin and the policy, however often it is made."""
    return [
        f"{HOME}/active:{HOME}/active:ro",
        f"{HOME}/{PATH_FILE}:/var/lib/kolla/venv/lib/python3/site-packages/{PATH_FILE}:ro",
        f"{HOME}/conf.d:/etc/nova/nova-scheduler.conf.d:ro",
        f"{HOME}/state:{state_dir}",
    ]


def bring_to(
    check_mode: bool,
    settings_file: Path,
    state: State,
    campaign: str = "",
    settings: str = "",
    plugin: str = "",
    site: Path | None = None,
    uid: int = 0,
    gid: int = 0,
) -> dict:
    os.umask(0o022)
    files = Installation(HOME, settings_file, check_mode, campaign)
    if state in ("kept", "purged", "released"):
        files.drop_unused_metrics()
    {
        "present": lambda: files.install(settings, plugin, site, uid, gid),
        "undone": files.undo,
        "kept": files.keep,
        "absent": files.remove,
        "purged": files.purge,
        "mountable": files.make_mountable,
        "free": files.require_free,
        "restored": files.restore,
        "released": files.release,
    }[state]()
    left = masked(files.read()["settings"] or "") if state == "released" else None
    return {"steps": files.changes, "settings": left}
