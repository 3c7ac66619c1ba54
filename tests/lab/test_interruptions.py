"""Needs root. One small lab meets every interruption in turn, so each test goes on from the one before.

The reboots here are stand-ins that take from the lab all that a real one would, as in molecule/machine.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import asdict

import pytest
from lab_parts import parts

from weighbridge.campaign import results
from weighbridge.paths import PROJECT
from weighbridge.provision.lab.removal import Removal
from weighbridge.testbed.driver import Driver

SCENARIO = PROJECT / "molecule" / "machine"
PATIENCE_S = 600


class Lab(Driver):
    """Its state is on a disk of its own, which can be filled without harm to this machine."""

    def make_disk(self, file):
        self.disk = file
        subprocess.run(["mkfs.ext4", "-qm0", file, "12G"], check=True)
        self.mount_disk()

    def mount_disk(self):
        subprocess.run(["mount", "--mkdir", self.disk, self.state_dir], check=True)

    def fill_disk(self):
        subprocess.run(["fallocate", "--length=12G", self.state_dir / "filler"], stderr=subprocess.DEVNULL)
        assert shutil.disk_usage(self.state_dir).free < 2**20

    def free_disk(self):
        (self.state_dir / "filler").unlink()

    def reboot(self):
        removal = Removal(asdict(self.testbed.paths))
        removal.cgroups()
        removal.disks()
        removal.namespaces()
        shutil.rmtree(self.testbed.paths.run_dir)
        self.mount_disk()

    def on(self, host, script):
        ssh = [*self.ssh(host, "-oControlPath=none"), script]
        return subprocess.run(ssh, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    @contextmanager
    def started(self, *arguments):
        """In a process group of its own, as a terminal's job is."""
        command = [sys.executable, "-m", "weighbridge", *arguments, "-i", self.inventory]
        self.logged_before = self.log.stat().st_size if self.log.exists() else 0
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
            try:
                yield process
            finally:
                process.kill()

    def finish(self, *arguments):
        with self.started(*arguments) as process:
            said = process.communicate(timeout=PATIENCE_S)[1]
        assert process.returncode == 0, said
        return said

    def has_reached(self, task):
        return f"{task}] *".encode() in self.log.read_bytes()[self.logged_before :]


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.2)


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def kill_the_command(process):
    process.kill()


def kill_the_job(process):
    os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(SCENARIO / "inventory")
    lab.down()
    lab.make_disk(tmp_path_factory.mktemp("disk") / "state.ext4")
    yield lab
    lab.down()
    lab.disk.unlink()


def interrupt(lab, task, how):
    with lab.started("up") as up:
        wait_until(lambda: lab.has_reached(task), up)
        time.sleep(0.7)  # into the task's work
        how(up)
        said = up.communicate(timeout=30)[1]
    assert up.returncode != 0
    assert "Traceback" not in said


@pytest.mark.parametrize(
    ("task", "how"),
    [
        ("Make the isolated network", kill_the_job),
        ("Start the hosts", press_ctrl_c),
        ("Start the hosts", kill_the_job),
        ("Start MariaDB and RabbitMQ", kill_the_command),
    ],
)
def test_each_run_gets_as_far_as_the_last_while_the_hosts_are_built(lab, task, how):
    interrupt(lab, task, how)


def test_a_reboot_leaves_a_schema_half_built(lab):
    half_built = (
        "mariadb -Ne 'SHOW TABLES FROM neutron' | grep -q ports && ! test -e /var/lib/neutron/schema-done"
    )
    with lab.started("up") as up:
        wait_until(lambda: lab.on("controller", half_built).returncode == 0, up)
        kill_the_job(up)
        lab.reboot()


def test_a_disk_that_fills_up_during_the_build_is_named(lab):
    with lab.started("up") as up:
        wait_until(lambda: lab.has_reached("Start nova"), up)
        lab.fill_disk()
        said = up.communicate(timeout=PATIENCE_S)[1]
    lab.free_disk()
    assert said.endswith(f"The disk that holds {lab.state_dir} is full. Free some and run this again.\n")


@pytest.mark.parametrize(
    ("task", "how"),
    [
        ("Wait until a worker answers", kill_the_job),
        ("Make the image, the key pair and the flavors", press_ctrl_c),
        ("Boot a VM on every compute, log in to it and delete it", kill_the_command),
    ],
)
def test_each_run_gets_as_far_as_the_last_while_the_cloud_is_set_up(lab, task, how):
    interrupt(lab, task, how)


def test_the_next_run_repairs_a_computes_disk_and_ends_ready(lab):
    lab.fill_disk()
    broken = lab.on(
        "compute1", "set -e; cd /var/lib/nova/instances; for n in $(seq 99); do mkdir $n; sync -f .; done"
    )
    lab.free_disk()
    assert broken.returncode != 0
    assert "Ready" in lab.finish("up")


def test_a_campaign_that_a_reboot_ended_is_resumed(lab, tmp_path):
    campaign = ("run", SCENARIO / "campaign.yml", "--out", tmp_path)
    with lab.started(*campaign, "--no-up") as run:
        assert any("Trial 2" in line and "setting up" in line for line in run.stderr)
        kill_the_job(run)
        lab.reboot()
    first = (tmp_path / "trials/01/trial.json").read_text()
    lab.finish(*campaign, "--resume")
    assert [trial.status for trial in results.read(tmp_path).trials] == ["complete"] * 2
    assert (tmp_path / "trials/01/trial.json").read_text() == first


def test_down_needs_no_free_disk_and_leaves_nothing(lab):
    (scratch := lab.state_dir / "scratch").mkdir()
    lab.fill_disk()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANSIBLE_HOME", str(scratch))
        lab.finish("down")
    assert {kind: found for kind, found in parts(lab.name).items() if found} == {}
