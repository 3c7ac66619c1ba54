"""What aggregates select a compute by, and flavors must fit in. What cannot be read is left out."""

import contextlib
import os
import shutil
from pathlib import Path

# Where guests' disks are, with Nova from packages or in Kolla's volumes.
INSTANCES = ("/var/lib/nova/instances", "/var/lib/docker", "/var/lib/containers", "/var/lib")


def read_devices(sysfs: Path, disk: str, interface: str) -> dict[str, int | bool]:
    """`disk` is MAJOR:MINOR."""
    facts: dict[str, int | bool] = {}
    device = (sysfs / "dev/block" / disk).resolve()
    whole_disk = device.parent if (device / "partition").exists() else device
    with contextlib.suppress(OSError):
        facts["ssd"] = (whole_disk / "queue/rotational").read_text().strip() == "0"
    with contextlib.suppress(OSError):  # a link that is down has no speed, and a virtual one says -1
        if (speed := int((sysfs / "class/net" / interface / "speed").read_text())) > 0:
            facts["net_mbit_s"] = speed
    return facts


def gather(interface: str) -> dict:
    folder = next(path for path in map(Path, INSTANCES) if path.is_dir())
    device = folder.stat().st_dev
    facts = {
        "vcpus": os.cpu_count(),
        "ram_mb": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20,
        "disk_gb": shutil.disk_usage(folder).total // 2**30,
        **read_devices(Path("/sys"), f"{os.major(device)}:{os.minor(device)}", interface),
    }
    return {"facts": facts}
