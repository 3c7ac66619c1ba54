"""Removes one lab, or some of its computes, in whatever state they are.

It looks for the lab's parts on the machine, not in the inventory, which may have changed since `up`.
"""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import time
from pathlib import Path

from ...errors import WeighbridgeError
from ..commands import run

CGROUP_ROOT = Path("/sys/fs/cgroup")


def own_namespaces(fabric: str, names: list[str]) -> list[str]:
    return [name for name in names if name == fabric or name.startswith(f"{fabric}.")]


class Removal:
    def __init__(self, lab: dict) -> None:
        self.lab, self.state = lab, Path(lab["state_dir"])
        self.folders = [self.state, Path(lab["run_dir"])]
        self.removed: list[str] = []

    def is_ours(self, path: str) -> bool:
        return any(Path(path).is_relative_to(folder.resolve()) for folder in self.folders)

    def image_builds(self) -> None:
        """A build holds a lock on a file that names its process and the lab that it is for."""
        for lock in Path(self.lab["cache_dir"], "images").glob("*.lock"):
            with lock.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    pid, _, lab = file.read().strip().partition(" ")
                    if lab != self.state.name:
                        continue
                    os.kill(int(pid), signal.SIGKILL)
                    fcntl.flock(file, fcntl.LOCK_EX)
                    self.removed.append(f"image build {lock.stem}")
                # A killed build may still be writing for a moment; the next one clears what remains.
                shutil.rmtree(lock.with_suffix(".partial"), ignore_errors=True)

    def containers(self) -> None:
        for socket in (self.state / "ssh").glob("control-*"):
            run("ssh", "-F", "/dev/null", "-S", socket, "-O", "exit", "lab", check=False)
        if (self.state / "podman").exists():
            # If podman's own records are damaged, the steps below still remove everything.
            run(self.state / "podman", "rm", "--all", "--force", "--time=0", check=False)

    def cgroups(self) -> None:
        name = self.lab["cgroup"]
        tops = {path.resolve() for path in [*CGROUP_ROOT.glob(name), *CGROUP_ROOT.glob(f"*/{name}")]}
        deadline = time.monotonic() + 60
        for top in tops:
            while top.exists():
                for group, _, _ in os.walk(top, topdown=False):
                    with contextlib.suppress(OSError):
                        for pid in Path(group, "cgroup.procs").read_text().split():
                            os.kill(int(pid), signal.SIGKILL)
                        Path(group).rmdir()
                if time.monotonic() > deadline:
                    raise WeighbridgeError(f"Processes in {top} do not end.")
                time.sleep(0.05)
            self.removed.append(f"cgroup {top}")

    def disks(self) -> None:
        mounts = json.loads(run("findmnt", "--json", "--list", "--output=TARGET"))["filesystems"]
        for target in reversed([mount["target"] for mount in mounts if self.is_ours(mount["target"])]):
            run("umount", target)
        listing = run("losetup", "--json", "--list", "--output=NAME,BACK-FILE") or '{"loopdevices": []}'
        for loop in json.loads(listing)["loopdevices"]:
            if self.is_ours(loop["back-file"] or ""):
                run("losetup", "--detach", loop["name"])
                self.removed.append(f"loop device {loop['name']}")

    def namespaces(self) -> None:
        present = [path.name for path in Path("/run/netns").glob("*")]
        for name in own_namespaces(self.lab["fabric"], present):
            run("ip", "netns", "delete", name)
            self.removed.append(f"namespace {name}")

    def compute(self, name: str) -> None:
        run(self.state / "podman", "rm", "--force", "--ignore", "--time=0", name)
        run("ssh", "-F", self.state / "ssh" / "config", "-O", "exit", name, check=False)
        self.folders = [self.state / "hosts" / name]
        self.disks()
        if Path("/run/netns", namespace := f"{self.lab['fabric']}.{name}").exists():
            run("ip", "netns", "delete", namespace)
        self.files()

    def files(self) -> None:
        for folder in filter(Path.exists, self.folders):
            run("rm", "-rf", "--one-file-system", folder)
            self.removed.append(f"folder {folder}")


def remove(lab: dict, hosts: list[str] | None = None) -> dict:
    removal = Removal(lab)
    if hosts is None:
        removal.image_builds()
        removal.containers()
        removal.cgroups()
        removal.disks()
        removal.namespaces()
        removal.files()
    for name in hosts or ():
        removal.compute(name)
    return {"steps": removal.removed}
