"""Nova's libvirt driver for LXC, with every guest's root an overlay on one shared, read-only folder.

Nova's own way takes a loop device and a copy of the image for each guest. The methods that are replaced here
are private to Nova, so this driver belongs to the lab and to the release in locks/openstack.txt.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nova.conf
from nova import exception
from nova.virt.libvirt import config, driver, utils
from oslo_config import cfg

CONF = nova.conf.CONF
CONF.register_opt(cfg.FloatOpt("cpu_cores", help="The cap on all guests together."), "container_guests")

SHARED_ROOT = "/var/lib/guest-root"
IMAGE = "weighbridge"
PERIOD_US = 20_000


def link_commands(network_info: Any) -> Iterator[str]:
    """For `ip -batch`. No default route is set, since a lab has no way out."""
    yield "link set lo up"
    for number, port in enumerate(network_info):
        network = port["network"]
        yield f"link set eth{number} up mtu {network.get_meta('mtu') or 1500}"
        for subnet in network["subnets"]:
            for ip in subnet["ips"]:
                prefix = subnet["cidr"].partition("/")[2]
                yield f"address add {ip['address']}/{prefix} dev eth{number} noprefixroute"
            # As a Debian VM has it. This machine's own choice would decide how long a busy link's queue is.
            yield f"route append {subnet['cidr']} dev eth{number} congctl cubic"


def _folder(instance: Any) -> Path:
    return Path(utils.get_instance_path(instance))


class Driver(driver.LibvirtDriver):
    def _create_image(
        self, context: Any, instance: Any, *_: Any, injection_info: Any, **__: Any
    ) -> tuple[bool, bool]:
        if self._image_api.get(context, instance.image_ref)["name"] != IMAGE:
            # Any other exception would count against the host, and the build would be tried elsewhere.
            raise exception.ImageUnacceptable(
                image_id=instance.image_ref,
                reason=f"container guests run only the image {IMAGE}; set testbed_guests to kvm or emulated",
            )
        files = {
            "etc/hostname": instance.hostname,
            "etc/links": "\n".join(link_commands(injection_info.network_info)),
            # A guest sees the machine's CPUs. `nproc` prints this in place of their number.
            "etc/ssh/sshd_config.d/size.conf": f"SetEnv OMP_NUM_THREADS={instance.flavor.vcpus}",
            "root/.ssh/authorized_keys": instance.key_data or "",
        }
        for name, text in files.items():
            (path := _folder(instance) / "changes" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
        return True, True

    def _create_configdrive(self, *_: Any, **__: Any) -> None:
        pass

    def _create_images_and_backing(self, *_: Any, **__: Any) -> None:
        pass

    def _teardown_container(self, instance: Any) -> None:
        pass

    def _update_guest_cputune(self, guest: Any, flavor: Any) -> None:
        super()._update_guest_cputune(guest, flavor)
        # LXC has no vCPUs. Under cgroup v1, a quota above the host's own is refused.
        if not guest.cputune and flavor.vcpus < CONF.container_guests.cpu_cores:
            guest.cputune = config.LibvirtConfigGuestCPUTune()
            guest.cputune.period, guest.cputune.quota = PERIOD_US, PERIOD_US * flavor.vcpus

    def _create_domain_setup_lxc(self, context: Any, instance: Any, *_: Any) -> None:
        folder = _folder(instance)
        for name in ("work", "rootfs"):
            (folder / name).mkdir(exist_ok=True)
        layers = f"lowerdir={SHARED_ROOT},upperdir={folder}/changes,workdir={folder}/work"
        subprocess.run(["mount", "-t", "overlay", "-o", layers, "overlay", folder / "rootfs"], check=True)

    def _create_domain_cleanup_lxc(self, instance: Any) -> None:
        """A guest that has started holds its root in a mount namespace of its own."""
        subprocess.run(["umount", "--lazy", _folder(instance) / "rootfs"], check=True)
