"""What is said of a machine before a lab is built on it."""

import os
import shutil
import subprocess

import pytest
import yaml

from weighbridge import first_look
from weighbridge.errors import WeighbridgeError
from weighbridge.paths import DEFAULT_INVENTORY, PROJECT
from weighbridge.provision.lab import preflight


def test_preflight_names_a_missing_controller(fake_tree, tmp_path):
    def missing(root):
        return [each.partition(":")[0] for each in preflight.missing_cgroup_controllers(root)]

    v1 = [
        "cpu/cpu.cfs_quota_us",
        "cpuacct/cpuacct.usage",
        "memory/memory.limit_in_bytes",
        "blkio/blkio.weight",
    ]
    assert missing(fake_tree(dict.fromkeys(v1, ""))) == [
        "the cgroup v1 blkio controller with blkio.throttle.read_iops_device"
    ]
    assert missing(fake_tree({"cgroup.controllers": "cpu memory pids"})) == ["the cgroup v2 io controller"]
    assert missing(fake_tree({"cgroup.controllers": "cpuset cpu io memory pids\n"})) == []


def test_preflight_names_root_memory_and_disk_together(monkeypatch, tmp_path):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(WeighbridgeError, match=r"(?s)- root.*- memory.*- disk"):
        preflight.check(1e6, 1e9, [tmp_path / "not" / "yet"])


@pytest.mark.parametrize(
    ("system", "podman", "lacks"),
    [
        ("ubuntu 22.04", "", "Debian 12, Ubuntu 24.04 or a later release of either: this is ubuntu 22.04"),
        ("debian 11", "4.3.1", "this is debian 11"),
        ("linuxmint 21", "3.4.4", "podman 4 or newer"),
        ("ubuntu 24.04", "4.9.3", ""),
        ("debian 12", "", ""),
        ("debian testing", "10.0.0-dev", ""),
    ],
)
def test_case_70_preflight_names_the_releases_that_work(monkeypatch, fake_programs, system, podman, lacks):
    installed = {"podman": f"echo podman version {podman}"} if podman else {}
    monkeypatch.setenv("PATH", str(fake_programs({"apt-get": ""} | installed)))
    name, number = system.split()
    found = preflight.outdated({"ID": name, "VERSION_ID": number, "PRETTY_NAME": system})
    assert [lacks in each for each in found] == ([True] if lacks else [])


def test_preflight_names_what_container_guests_lack(fake_tree):
    missing = preflight.missing_for_container_guests
    assert missing(fake_tree({"dev/fuse": "", "sys/fs/cgroup/devices/tasks": ""})) == [
        "the cgroup v1 freezer controller, for container guests: or set testbed_guests to emulated"
    ]
    assert missing(fake_tree({"sys/fs/cgroup/cgroup.controllers": ""})) == []


def test_the_first_look_asks_for_what_the_role_does():
    defaults = yaml.safe_load((PROJECT / "roles/lab_hosts/defaults/main.yml").read_text())
    assert defaults["lab_machine_memory_gib"] == preflight.MEMORY_GIB
    assert defaults["lab_machine_disk_gib"] == preflight.DISK_GIB


@pytest.fixture
def mine(tmp_path):
    """A copy of the default lab, under a name that was never built."""
    inventory = shutil.copytree(DEFAULT_INVENTORY, tmp_path / "mine")
    file = inventory / "group_vars/all/testbed.yml"
    file.write_text(file.read_text().replace("testbed_name: local", "testbed_name: never-built  # mine"))
    return inventory


def test_the_launcher_refuses_before_it_installs_anything(mine, fake_programs, tmp_path):
    fake_programs({"podman": "echo podman version 3.4.4"})
    done = subprocess.run(
        [PROJECT / "weighbridge", "run", "quick", f"--inventory={mine}"],
        env=os.environ | {"WEIGHBRIDGE_CACHE": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, (tmp_path / "cache").exists()) == (1, False)
    assert done.stderr.startswith("error: Nothing was changed. This machine lacks:")
    assert "podman 4 or newer" in done.stderr


@pytest.mark.parametrize(
    ("line", "more", "needs"),
    [
        ("up -i {}", "", [(6, 8)]),
        ("run burst --inventory {} --resume", "testbed_cloud: quick\n# lab_machine_disk_gib: 1", [(6, 8)]),
        ("up -i {}", "lab_machine_memory_gib: 3", [(0, 8)]),
        ("up -i {}", "testbed_cloud: '{{ kind }}'", []),
        ("run --no-up -i {}", "", []),
        ("run -i {} --help", "", []),
        ("down -i {}", "", []),
        ("up -i {}/nowhere", "", []),
        ("up -i", "", []),
        (f"up -i {PROJECT}/inventories/multinode", "", []),
        (f"up -i {PROJECT}/inventories/existing", "", []),
    ],
)
def test_the_first_look_is_only_for_what_is_plainly_a_new_lab(mine, monkeypatch, line, more, needs):
    (mine / "group_vars/all/more.yml").write_text(more)
    asked = []
    monkeypatch.setattr(preflight, "check", lambda memory, disk, folders: asked.append((memory, disk)))
    monkeypatch.setattr(first_look, "packages_to_install", list)
    first_look.look(os.getpid(), line.format(mine).split())
    assert asked == needs


def test_the_packages_that_will_be_installed_are_listed(mine, monkeypatch, fake_programs, capsys):
    installed = "podman iproute2 procps openssh-client ca-certificates e2fsprogs fdisk"
    fake_programs({"dpkg-query": f"printf 'installed,%s,\\n' {installed}", "apt-get": "exit 1", "runc": ""})
    monkeypatch.setattr(preflight, "check", lambda *needs: None)
    first_look.look(os.getpid(), ["up", "-i", str(mine)])
    listed = set(capsys.readouterr().err.splitlines()[0].rpartition(":")[2].split())
    assert {"ethtool", "iperf3", "mmdebstrap"} <= listed
    assert not listed & {"runc", *installed.split()}


def test_the_launcher_names_a_proxy_that_sudo_dropped(mine, fake_programs):
    fake_programs({"sudo": 'env -u https_proxy -u no_proxy SUDO_UID=1000 "$@"; exit', "podman": "echo 3.4.4"})
    proxies = {"https_proxy": "http://me:secret@proxy", "http_proxy": "http://proxy", "no_proxy": ""}
    done = subprocess.run(
        ["sudo", PROJECT / "weighbridge", "up", "-i", mine],
        env=os.environ | proxies,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.stderr.splitlines()[0].endswith("sudo --preserve-env=https_proxy")
    assert "secret" not in done.stderr
