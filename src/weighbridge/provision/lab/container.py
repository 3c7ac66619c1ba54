"""One lab host: a systemd container, and for a compute a disk of its own and its own number of CPUs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...errors import WeighbridgeError
from ..commands import run, succeeds

# libvirt makes a /dev for every kind of guest. Podman 4.3 would grant MKNOD unasked, and podman 5 does not.
CAPABILITIES = "SYS_ADMIN,NET_ADMIN,NET_RAW,SYS_PTRACE,DAC_READ_SEARCH,AUDIT_WRITE,MKNOD"
ENGINE_CAPABILITIES = "SYS_NICE,IPC_LOCK"
FIXED_AT_CREATION = ("address", "rootfs", "vcpus", "disk_gb", "images", "virt_type", "guest_root")


@dataclass
class Host:
    name: str
    lab: dict
    address: str
    rootfs: str
    images: str | None = None
    virt_type: Literal["qemu", "kvm", "lxc"] = "qemu"
    guest_root: str | None = None
    vcpus: int | None = None
    disk_gb: int | None = None

    def __post_init__(self) -> None:
        self.state = Path(self.lab["state_dir"])
        self.folder = self.state / "hosts" / self.name
        self.changed = False

    def podman(self, *arguments: object) -> str:
        return run(self.state / "podman", *arguments)

    def release_failed_disk(self) -> None:
        """A write fails while this machine's disk is full, and ext4 refuses every later one."""
        mount_point = self.folder / "instances"
        if mount_point.is_mount() and not (succeeds("touch", mount_point) and succeeds("sync", mount_point)):
            self.podman("stop", "--ignore", "--time=0", self.name)
            run("umount", mount_point)

    def mount_disk(self) -> None:
        """A loop device is what gives a host its own disk counters and caps."""
        disk, mount_point = self.folder / "disk.ext4", self.folder / "instances"
        if mount_point.is_mount():
            return
        mount_point.mkdir(parents=True, exist_ok=True)
        if not disk.exists():
            partial = disk.with_suffix(".partial")
            partial.unlink(missing_ok=True)
            # Lazy initialisation would later show as disk load on an idle host.
            eager = "lazy_itable_init=0,lazy_journal_init=0"
            run("mkfs.ext4", "-q", "-m0", "-Tlargefile", "-E", eager, partial, f"{self.disk_gb}G")
            partial.rename(disk)
        device = run("losetup", "--find", "--show", "--nooverlap", "--direct-io=on", disk)
        run("e2fsck", "-y", device, check=False)  # its status is not 0 after a repair
        # A barrier would flush this machine's own disk, and so tie every host's latency to the others'.
        run("mount", "-o", "noatime,nobarrier", device, mount_point)
        self.changed = True

    def compute_volumes(self, vcpus: int) -> list[str]:
        # libvirt, and so Placement, counts the CPUs that these two files list.
        cpus = self.folder / "cpus"
        cpus.write_text(f"0-{vcpus - 1}\n")
        cpus.chmod(0o644)
        return [
            f"--volume={cpus}:/sys/devices/system/cpu/online:ro",
            f"--volume={cpus}:/sys/devices/system/cpu/present:ro",
            f"--volume={self.folder / 'instances'}:/var/lib/nova/instances",
        ]

    def guest_options(self) -> list[str]:
        return {
            "qemu": [],
            "kvm": ["--device=/dev/kvm"],
            # libvirt serves a container guest's /proc/meminfo through FUSE.
            "lxc": [
                "--cap-add=SYS_BOOT",
                "--device=/dev/fuse",
                f"--volume={self.guest_root}:/var/lib/guest-root:ro",
            ],
        }[self.virt_type]

    def engine_options(self) -> list[str]:
        """For a host that runs containers of its own, from an archive of images."""
        (store := self.folder / "containers").mkdir(parents=True, exist_ok=True)
        return [
            f"--cap-add={ENGINE_CAPABILITIES}",
            "--security-opt=seccomp=unconfined",
            "--no-hosts",  # Kolla replaces /etc/hosts, which a mount would not allow
            "--sysctl=net.ipv4.ip_nonlocal_bind=1",  # HAProxy listens on an address that another host holds
            f"--volume={store}:/var/lib/docker",  # an overlay cannot lie on another
            f"--volume={self.images}:/var/lib/kolla-images.tar:ro",
        ]

    def create(self, built_with: dict) -> None:
        self.podman(
            "create",
            f"--name={self.name}",
            f"--hostname={self.name}",
            f"--label=built_with={json.dumps(built_with)}",
            f"--network=ns:/run/netns/{self.lab['fabric']}.{self.name}",
            "--dns=none",
            "--http-proxy=false",
            "--systemd=always",
            f"--cgroup-parent=/{self.lab['cgroup']}",
            "--cgroupns=private",
            "--pids-limit=8192",
            f"--cap-add={CAPABILITIES}",
            "--security-opt=apparmor=unconfined",  # the default profile forbids the entry point's mounts
            "--device=/dev/net/tun",
            f"--volume={self.state / 'ssh/key.pub'}:/root/.ssh/authorized_keys:ro",
            *(self.compute_volumes(self.vcpus) + self.guest_options() if self.vcpus else []),
            *(self.engine_options() if self.images else [f"--add-host={self.name}:{self.address}"]),
            "--rootfs",
            f"{self.rootfs}:O",
            "/usr/local/sbin/entry-point",
        )

    def start(self) -> dict:
        self.release_failed_disk()
        wanted = {key: getattr(self, key) for key in FIXED_AT_CREATION}
        listed = json.loads(self.podman("ps", "--all", "--format=json"))
        container = next((entry for entry in listed if self.name in entry["Names"]), None)
        if container:
            built_with = json.loads(container["Labels"]["built_with"])
            if differing := [key for key in wanted if wanted[key] != built_with.get(key)]:
                changes = "; ".join(f"{key} {built_with.get(key)}, now {wanted[key]}" for key in differing)
                raise WeighbridgeError(
                    f"{self.name} was built with {changes}. That needs a new lab: run `down`, then `up`."
                )
        if self.vcpus:
            self.mount_disk()
        if not container:
            self.create(wanted)
        if not container or container["State"] != "running":
            self.podman("start", self.name)
            self.changed = True
        return {"changed": self.changed}
