"""Real apt, on a dpkg status and a repository of empty packages of the test's own. Nothing is installed."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSTALLER = ROOT / "scripts/install-packages"
WANTED = (ROOT / "roles/lab_hosts/files/packages").read_text().split()
OFFERED = dict.fromkeys([*WANTED, "qemu-utils"], "") | {
    "podman": "Depends: crun | runc\n",
    "crun": "",
    "runc": "",
    "python3-locust": "",
}
DOCKER = {
    "docker-ce": "Depends: containerd.io\n",
    "containerd.io": "Provides: containerd, runc (= 1.2)\nConflicts: containerd, runc\nReplaces: runc\n",
}
ARCHIVE = f"Filename: empty.deb\nSize: 1\nSHA256: {hashlib.sha256(b'-').hexdigest()}\n"
needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")


def stanza(name, more):
    return f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: a\n{more}\n"


@pytest.fixture
def machine(fake_tree, fake_programs, tmp_path):
    """The environment in which apt and dpkg see only these installed packages."""

    def make(installed, settings='APT::Get::Simulate "true";'):
        offers = (stanza(name, more + ARCHIVE) for name, more in OFFERED.items())
        status = (stanza(name, f"Status: install ok installed\n{more}") for name, more in installed.items())
        files = {
            "repository/Packages": "".join(offers),
            "repository/empty.deb": "-",
            "etc/apt/sources.list": f"deb [trusted=yes] file:{tmp_path}/repository ./\n",
            "var/lib/dpkg/status": "".join(status),
            "apt.conf": f'Dir "{tmp_path}"; Dir::State::status "{tmp_path}/var/lib/dpkg/status";'
            f'Dir::Bin::dpkg "{tmp_path}/bin/fake-dpkg"; APT::Sandbox::User "root"; {settings}\n',
        }
        files |= {
            f"var/lib/dpkg/info/{name}.{kind}": "" for name in installed for kind in ("list", "md5sums")
        }
        fake_tree(files)
        for folder in "etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/cache/apt", "var/log/apt":
            (tmp_path / folder).mkdir(parents=True)
        fake_programs({"fake-dpkg": "", "systemctl": f'echo "$*" >>{tmp_path}/systemctl.log'})
        return {
            "APT_CONFIG": f"{tmp_path}/apt.conf",
            "DPKG_ADMINDIR": f"{tmp_path}/var/lib/dpkg",
            "PATH": os.environ["PATH"],
        }

    return make


def install(environment, *packages):
    return subprocess.run([INSTALLER, *packages], env=environment, capture_output=True, text=True)


def steps(said, kind):
    return sorted(re.findall(rf"\b{kind} (\S+)", said))


@needs_apt
def test_dockers_runc_is_used_and_docker_stays(machine):
    environment = machine(DOCKER)
    done = install(environment, "podman", "runc")
    assert (done.returncode, done.stdout) == (0, "podman\n"), done.stderr
    assert (steps(done.stderr, "Inst"), steps(done.stderr, "Remv")) == (["podman"], [])
    plain = subprocess.check_output(
        ["apt-get", "-s", "install", "podman", "runc"], env=environment, text=True
    )
    assert steps(plain, "Remv") == ["containerd.io", "docker-ce"]


@needs_apt
def test_it_waits_while_the_machine_installs_its_own_updates(machine, tmp_path):
    environment, status = machine({"other": ""}, settings=""), tmp_path / "var/lib/dpkg/status"
    settled = status.read_text()
    status.write_text(settled.replace("installed", "unpacked"))
    with status.with_name("lock-frontend").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        installer = subprocess.Popen([INSTALLER, "crun"], env=environment, stdout=subprocess.PIPE, text=True)
        with pytest.raises(subprocess.TimeoutExpired):
            installer.wait(2)
        status.write_text(settled)
    assert (installer.communicate(timeout=60)[0], installer.returncode) == ("crun\n", 0)


@needs_apt
def test_a_conflict_is_named_and_nothing_is_installed(machine):
    done = install(
        machine({"own-qemu": "Conflicts: qemu-utils\n", "own-gui": "Depends: own-qemu\n"}), *OFFERED
    )
    assert (done.returncode, done.stdout, steps(done.stderr, "Inst")) == (1, "", [])
    assert re.findall(r"(?m)^- .*", done.stderr) == [
        "- qemu-utils cannot be installed beside own-gui own-qemu"
    ]


@needs_apt
def test_a_package_that_no_source_has_is_named_and_nothing_is_installed(machine):
    done = install(machine({}), "podman", "guestfs-tools")
    assert (done.returncode, steps(done.stderr, "Inst")) == (1, [])
    assert "Unable to locate package guestfs-tools" in done.stderr


@needs_apt
def test_a_machine_that_tidies_up_at_each_install_loses_nothing(machine, fake_tree):
    environment = machine({"orphan": ""}, 'APT::Get::Simulate "true"; APT::Get::AutomaticRemove "true";')
    fake_tree({"var/lib/apt/extended_states": "Package: orphan\nArchitecture: all\nAuto-Installed: 1\n"})
    done = install(environment, "iperf3")
    assert (steps(done.stderr, "Inst"), steps(done.stderr, "Remv")) == (["iperf3"], [])


@needs_apt
def test_with_nothing_missing_apt_is_not_even_asked(machine, tmp_path):
    done = install(machine(DOCKER | {"podman": ""}), "podman", "runc")
    assert (done.returncode, done.stdout, (tmp_path / "var/lib/apt").exists()) == (0, "", False)


@needs_apt
def test_a_new_packages_services_are_neither_started_nor_left_enabled(machine, fake_tree, tmp_path):
    environment = machine(DOCKER, settings="")
    units = ["podman.socket", "podman-auto-update.timer", "podman-kube@.service"]
    fake_tree(
        {
            "podman.status": stanza("podman", "Status: install ok installed\n"),
            "var/lib/dpkg/info/podman.list": "".join(f"/lib/systemd/system/{unit}\n" for unit in units),
            "var/lib/dpkg/info/docker-ce.list": "/lib/systemd/system/docker.service\n",
            "bin/fake-dpkg": f"""#!/bin/sh
                case "$*" in *--unpack*)
                    cd {tmp_path} && cat podman.status >>var/lib/dpkg/status && echo $SYSTEMD_OFFLINE >offline
                esac""",
        }
    )
    done = install(environment, "podman")
    assert (tmp_path / "offline").read_text() == "1\n", done.stderr
    assert (tmp_path / "systemctl.log").read_text() == f"--quiet disable {units[0]} {units[1]}\n"


def packages_of_a_lab(**variables):
    return [{"import_role": {"name": "lab_hosts", "tasks_from": "packages"}, "vars": variables}]


@needs_apt
@pytest.mark.parametrize("has_runc", [True, False])
def test_a_lab_asks_for_runc_only_where_there_is_none(play, machine, tmp_path, has_runc):
    environment = machine({"own-engine": "Conflicts: runc\n"})
    runc = tmp_path / ("bin/fake-dpkg" if has_runc else "absent")
    done = play([], tasks=packages_of_a_lab(lab_hosts_runc_paths=[str(runc)]), **environment)
    refused = "runc cannot be installed beside own-engine" in " ".join(done.stdout.split())
    assert (done.returncode == 0, refused) == (has_runc, not has_runc), done.stdout


CHANGES_PACKAGES = re.compile(
    r"""\b(apt|apt-get|aptitude|dnf|yum|snap)\b[^\n#`:]*[\s"']
            (install|reinstall|satisfy|build-dep|remove|purge|erase|auto-?(remove|purge)|(\w+-)?upgrade)\b
      | \bdpkg\b[^\n#]*[\s"'](-[irP]|--(install|unpack|remove|purge))\b
      | ^[\s-]*(\w+\.\w+\.)?(apt|package|dnf5?|yum|snap|dpkg_selections):(?![ ]str\b)""",
    re.VERBOSE | re.MULTILINE,
)


@pytest.mark.parametrize(
    "call",
    [
        "apt-get -qq install a",
        "apt autoremove",
        'run(["apt-get", "-y", "dist-upgrade"])',
        "dpkg -i a.deb",
        "  ansible.builtin.apt:\n",
        "- package: {name: a}",
    ],
)
def test_the_search_for_package_managers_finds(call):
    assert CHANGES_PACKAGES.search(call)


def test_nothing_but_the_installer_changes_a_machines_packages():
    folders = (".ci", "molecule", "playbooks", "plugins", "roles", "scripts", "src")
    files = [ROOT / "weighbridge", *(path for name in folders for path in (ROOT / name).rglob("*"))]
    found = {
        str(path.resolve().relative_to(ROOT))
        for path in files
        if path.is_file() and path.suffix != ".pyc" and CHANGES_PACKAGES.search(path.read_text("latin-1"))
    }
    inside_images = {"roles/lab_images/files/kolla/overrides.j2", "molecule/machine/recipe/build"}
    assert found - inside_images == {str(INSTALLER.relative_to(ROOT))}


@needs_apt
def test_a_load_generator_loses_no_package_either(play, machine, fake_programs):
    environment = machine({"own-sysbench": "Conflicts: sysbench\n"})
    fake_programs({"python3": "exit 1"})  # has no Locust
    done = play([{"role": "load_generator", "vars": {"ansible_become": False}}], **environment)
    assert done.returncode != 0
    assert "sysbench cannot be installed beside own-sysbench" in " ".join(done.stdout.split())


@needs_apt
def test_case_67_a_load_generator_installs_through_sudo(play, machine, fake_programs, tmp_path):
    environment = machine({}) | {"ANSIBLE_BECOME_ALLOW_SAME_USER": "1"}
    fake_programs({"python3": "exit 1", "id": "echo 1000", "sudo": f'echo "$*" >>{tmp_path}/sudo.log; false'})
    play(["load_generator"], **environment)
    [asked] = (tmp_path / "sudo.log").read_text().splitlines()
    assert "install-packages iperf3 python3-locust sysbench" in asked


@needs_apt
@pytest.mark.parametrize("proxy", ["http://me:it's@127.0.0.1:1/", ""])
def test_case_70_apts_proxy_reaches_the_image_build_and_not_the_image(machine, fake_programs, proxy):
    environment = machine({}, f'Acquire::http::Proxy "{proxy}";' if proxy else "")
    fake_programs({"mmdebstrap": 'echo "${http_proxy-unset}"; echo "$*"'})
    said = subprocess.check_output(
        [ROOT / "roles/lab_images/files/debian", "apt"], env=environment, text=True
    )
    used, arguments = said.splitlines()
    assert (used, "127.0.0.1" in arguments) == (proxy or "unset", False)
