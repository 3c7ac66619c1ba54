"""Says what a server has that Kolla's bootstrap would change, or that may stop its deploy."""

import json
import re
import shutil
from pathlib import Path

from ...model.inventory import is_true
from ..commands import run

FIREWALL_UNITS = ("firewalld", "nftables", "netfilter-persistent", "iptables")
# The package manager removes these to make room for Docker's own packages.
DISPLACED_BY_DOCKER_CE = ("docker.io", "docker-cli", "moby-engine", "podman-docker", "containerd", "runc")


def output(*command: str) -> str:
    return run(*command, check=False) if shutil.which(command[0]) else ""


def text(path: Path) -> str:
    return path.read_text(errors="replace") if path.is_file() else ""


def is_active(unit: str) -> bool:
    return output("systemctl", "is-active", unit) == "active"


def firewalls(root: Path) -> list[str]:
    # ufw's unit is active even where the firewall is off.
    has_ufw = re.search(r"(?m)^ENABLED=yes", text(root / "etc/ufw/ufw.conf"))
    return (["ufw"] if has_ufw else []) + [unit for unit in FIREWALL_UNITS if is_active(unit)]


def displaced_packages(settings: dict) -> list[str]:
    debs = output("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n").splitlines()
    rpms = output("rpm", "--query", "--all", "--queryformat=installed %{NAME}\n").splitlines()
    engine = settings["docker_yum_package" if rpms else "docker_apt_package"]
    if settings["kolla_container_engine"] != "docker" or not engine.startswith("docker-ce"):
        return []
    return [name for name in DISPLACED_BY_DOCKER_CE if f"installed {name}" in debs + rpms]


def lost_host_names(root: Path, own_name: str) -> list[str]:
    """Kolla rewrites the line of 127.0.0.1, and drops that of 127.0.1.1 if the server's name is on it."""
    short, lost = own_name.split(".")[0], []
    for address, *names in filter(
        None, (line.split("#")[0].split() for line in text(root / "etc/hosts").splitlines())
    ):
        stems = [name.split(".")[0] for name in names]
        if address == "127.0.0.1" or (address == "127.0.1.1" and short in stems):
            lost += [
                name
                for name in names
                if not re.fullmatch(rf"(localhost[46]?|{re.escape(short)})(\..*)?", name)
            ]
    return lost


def bootstrap_changes(root: Path, settings: dict, own_name: str) -> list[str]:
    changes = []
    if settings["kolla_container_engine"] == "docker" and (
        (root / "etc/docker/daemon.json").exists() or is_active("docker")
    ):
        changes.append(
            "Docker's daemon.json is replaced by one without a bridge network, "
            "and Docker and its containers restart"
        )
    profile = "usr.sbin.libvirtd"
    if (root / "etc/apparmor.d" / profile).exists() and not (
        root / "etc/apparmor.d/disable" / profile
    ).is_symlink():
        changes.append("libvirt's AppArmor profile is switched off")
    if is_true(settings["customize_etc_hosts"]) and (names := lost_host_names(root, own_name)):
        changes.append(f"/etc/hosts loses the names {', '.join(names)}")
    return changes


def survey(root: Path, settings: dict, bootstrap: bool, own_name: str) -> dict:
    notices = bootstrap_changes(root, settings, own_name) if bootstrap else []
    # Kolla knows only the firewall that is usual for each family.
    usual = "ufw" if (root / "etc/debian_version").exists() else "firewalld"
    switched_off = usual if bootstrap and is_true(settings["disable_firewall"]) else None
    kept = [name for name in firewalls(root) if name != switched_off]
    if kept:
        notices.append(
            f"{' and '.join(kept)} stays on and Kolla opens no port, "
            "so it must admit the other servers and this machine"
        )
    relaxed = bootstrap and is_true(settings["change_selinux"])
    if text(root / "sys/fs/selinux/enforce") == "1" and not relaxed:
        notices.append(
            "SELinux stays enforcing, and may deny Kolla's containers their files "
            "(change_selinux: true in kolla_globals makes it permissive)"
        )
    return {
        "notices": notices,
        "firewalls": kept,
        "displaced": displaced_packages(settings) if bootstrap else [],
    }


def address(interface: str) -> str:
    links = json.loads(output("ip", "-json", "address", "show", "dev", interface) or "[]")
    return next(
        (entry["local"] for link in links for entry in link["addr_info"] if entry["scope"] != "link"), ""
    )


def of_this_server(settings: dict, bootstrap: bool) -> dict:
    found = survey(Path("/"), settings, bootstrap, output("uname", "-n"))
    return found | {"address": address(settings["api_interface"] or settings["network_interface"])}
