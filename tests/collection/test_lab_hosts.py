"""The scripts through which a lab touches this machine."""

import os
import subprocess
import sys
from pathlib import Path

import jinja2
import pytest

ROLES = Path(__file__).parents[2] / "roles"


@pytest.fixture
def labs_podman(fake_tree, fake_programs, tmp_path):
    """Runs the lab's wrapper around a fake podman that prints its environment."""
    template = jinja2.Template((ROLES / "lab_hosts/templates/podman.j2").read_text())
    wrapper = template.render(lab_hosts_lab={"state_dir": tmp_path})
    fake_tree({"podman": wrapper, "containers.conf": "#", "storage.conf": "#"})
    fake_programs({"podman": "env"})

    def run(**variables):
        environment = {"PATH": f"{tmp_path}/bin:{os.defpath}"} | variables
        return subprocess.run(["sh", tmp_path / "podman"], env=environment, capture_output=True, text=True)

    return run


def test_the_labs_podman_ignores_the_users_connection(labs_podman, tmp_path):
    said = labs_podman(CONTAINER_HOST=f"unix://{tmp_path}/socket", CONTAINER_CONNECTION="mine").stdout
    assert sorted(line for line in said.splitlines() if line.startswith("CONTAINER")) == [
        f"CONTAINERS_CONF={tmp_path}/containers.conf",
        f"CONTAINERS_STORAGE_CONF={tmp_path}/storage.conf",
    ]


def test_the_labs_podman_does_not_run_without_its_own_store(labs_podman, tmp_path):
    (tmp_path / "storage.conf").unlink()
    done = labs_podman()
    assert (done.returncode, done.stdout, done.stderr) == (1, "", f"{tmp_path}/storage.conf is missing\n")


@pytest.mark.parametrize(("image", "is_slimmed"), [("guest", True), ("cloud-guest", False)])
def test_case_69_only_a_labs_guests_lose_mitigations_and_offloads(fake_tree, image, is_slimmed):
    recipe = fake_tree({"guest/assemble": 'echo "$*"'}) / image
    said = subprocess.check_output(["bash", ROLES / "lab_images/files" / image / "build", recipe], text=True)
    assert (bool(said.strip()), "mitigations=off" in said) == (is_slimmed, is_slimmed)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_case_71_a_guest_that_libvirt_pinned_gets_all_of_the_machines_cpus(fake_programs):
    fake_programs({"ip": "cat"})
    every, name = os.sched_getaffinity(0), f"instance-{os.getpid()}"
    waits = [sys.executable, "-c", "import sys; sys.stdin.read()", "-name"]
    with (
        subprocess.Popen([*waits, f"guest={name},debug-threads=on"], stdin=subprocess.PIPE) as other,
        subprocess.Popen([*waits, f"guest={name}0,debug-threads=on"], stdin=subprocess.PIPE) as guest,
    ):
        for process in guest, other:
            os.sched_setaffinity(process.pid, {min(every)})
        said = subprocess.check_output(
            [ROLES / "lab_images/files/qemu-hook", f"{name}0", "started"],
            input="<target dev='tap1'/>\n",
            text=True,
        )
        assert (os.sched_getaffinity(guest.pid), os.sched_getaffinity(other.pid)) == (every, {min(every)})
    assert said == "link set tap1 up\n"
