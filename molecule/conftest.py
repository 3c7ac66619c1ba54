"""Fixtures for a lab that is up. WEIGHBRIDGE_TEST_INVENTORY names another lab than Molecule's."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import testinfra

from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.testbed.driver import Driver, policy_of
from weighbridge.testbed.recall import Recall


@pytest.fixture(scope="session")
def inventory(request):
    scenario = request.session.items[0].path.parents[1]
    return Path(os.environ.get("WEIGHBRIDGE_TEST_INVENTORY", scenario / "inventory"))


@pytest.fixture(scope="session")
def lab(inventory):
    lab = Driver(inventory)
    lab.enter()
    return lab


@pytest.fixture(scope="session")
def cloud(lab):
    return lab.cloud()


@pytest.fixture(scope="session")
def passwords(lab):
    """Those that the quick installer made."""
    stored = json.loads((lab.state_dir / "passwords.json").read_text())
    return [*stored.pop("database").values(), *stored.values()]


@pytest.fixture(scope="session")
def on(lab):
    """The testinfra host of a name."""
    return lambda name: testinfra.get_host(f"ssh://{name}", ssh_config=str(lab.ssh_config))


@pytest.fixture(scope="session")
def weighbridge(lab):
    def run(command, *arguments, timeout=600):
        line = [sys.executable, "-m", "weighbridge", *command.split(), "-i", str(lab.inventory), *arguments]
        return subprocess.run(line, input="", capture_output=True, text=True, timeout=timeout)

    return run


@pytest.fixture(scope="session")
def use_policy(lab):
    recall = Recall([lab.ssh(host) for host in lab.controllers], lab.state_dir / "scheduler.conf")

    def use(name):
        if policy_of(lab.confirmed_settings()) != name and not recall.repeat(name):
            lab.set_policy(name)
            if lab.kind == "quick":
                recall.remember(name)

    return use


@pytest.fixture(scope="module")
def add_scheduler_settings(on, lab):
    """For one file's tests, from the next time that a policy is set."""
    folder, controller = "/etc/nova/nova-scheduler.conf.d", on("controller")
    touch = f"touch {folder}/policy.conf"  # forces a restart
    yield lambda text: controller.check_output(f"printf %s > {folder}/test.conf; {touch}", text)
    controller.check_output(f"rm -f {folder}/test.conf; {touch}")
    lab.set_policy("nova-default")


@pytest.fixture(scope="session")
def scheduler_log(on):
    """The scheduler's lines about one VM."""
    return lambda vm: on("controller").run("journalctl -u nova-scheduler -o cat --grep %s", vm.id).stdout


@pytest.fixture(scope="session")
def telemetry(cloud):
    return Telemetry(cloud)


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition, what, timeout_s=120):
        deadline = time.monotonic() + timeout_s
        while not condition():
            assert time.monotonic() < deadline, f"waited {timeout_s} s until {what}"
            time.sleep(1)

    return wait


@pytest.fixture(scope="session")
def wait_until_idle(telemetry, wait_until):
    def idle():
        now = time.time()
        samples = telemetry.history(now - telemetry.history_s, now)
        return all(each.load is not None and each.load < 0.3 for each in samples if each.resource != "ram")

    return lambda: wait_until(idle, "every host had been idle for a history window")


@pytest.fixture(scope="module")
def fleet(cloud):
    """Launches Debian guests, and deletes all test VMs after each file."""
    fleet = Fleet(cloud)
    fleet.delete_all()
    yield fleet
    fleet.delete_all()


@pytest.fixture(scope="module")
def blank_image(cloud, tmp_path_factory):
    if cloud.measured_on == "container":  # such guests boot no other image, and theirs costs as little
        yield cloud.image
        return
    disk = tmp_path_factory.mktemp("image") / "blank.qcow2"
    subprocess.run(["qemu-img", "create", "-qf", "qcow2", disk, "1M"], check=True)
    glance = cloud.connect().image
    for leftover in glance.images(name="blank"):
        glance.delete_image(leftover)
    image = glance.create_image("blank", data=disk.read_bytes(), disk_format="qcow2", container_format="bare")
    yield image.name
    glance.delete_image(image)


@pytest.fixture
def place(cloud, fleet, blank_image):
    """Launches, for one test, real VMs with an empty disk: placed like any other, and with no load."""
    blanks, nova, placed = Fleet(cloud.model_copy(update={"image": blank_image})), cloud.connect().compute, []

    def launch(flavor="small", host=None):
        placed.append(blanks.launch("placed", flavor, host=host))
        return placed[-1]

    yield launch
    servers = [server for vm in placed if vm.id and (server := nova.find_server(vm.id))]
    for server in servers:
        nova.delete_server(server)
    for server in servers:
        nova.wait_for_delete(server, interval=0.5)
