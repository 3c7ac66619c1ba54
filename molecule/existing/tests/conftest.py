import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import testinfra

from weighbridge.campaign.fleet import Fleet
from weighbridge.testbed.driver import Driver


@pytest.fixture(scope="session")
def visited():
    """The lab that plays someone else's cloud."""
    return Driver(Path(__file__).parents[2] / "default" / "inventory")


@pytest.fixture(scope="session")
def on(visited):
    return lambda name: testinfra.get_host(f"ssh://{name}", ssh_config=str(visited.ssh_config))


@pytest.fixture(scope="session")
def admin(lab, visited):
    return visited.cloud().connect()


@pytest.fixture(scope="session")
def tenant_boots(admin, visited):
    """Starts and deletes a VM whose flavor AggregateInstanceExtraSpecsFilter would refuse every host."""
    flavor = admin.compute.create_flavor(name="tenant", vcpus=1, ram=256, disk=1)
    admin.compute.create_flavor_extra_specs(flavor, {"group_policy": "none"})
    fleet = Fleet(visited.cloud())

    def boot():
        vm = fleet.launch("tenant", "tenant")
        fleet.delete_all()
        assert vm.fault is None

    yield boot
    admin.compute.delete_flavor(flavor)


@pytest.fixture
def set_apart(admin):
    """Puts a compute into an aggregate with that metadata, for one test."""
    made = []

    def put(host, **metadata):
        made.append((aggregate := admin.compute.create_aggregate(name=f"apart-{host}"), host))
        admin.compute.add_host_to_aggregate(aggregate, host)
        admin.compute.set_aggregate_metadata(aggregate, metadata)

    yield put
    for aggregate, host in made:
        admin.compute.remove_host_from_aggregate(aggregate, host)
        admin.compute.delete_aggregate(aggregate)


@pytest.fixture
def start_campaign(lab, tmp_path):
    """Returns the process once it has said those words, and all that it said."""
    started = []

    def start(text, until):
        (campaign := tmp_path / "mine.yml").write_text(text)
        arguments = ["run", campaign, "-i", lab.inventory, "--no-up", "--yes", "--out", tmp_path / "out"]
        command = [sys.executable, "-m", "weighbridge", *arguments]
        started.append(process := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        said = ""
        for line in process.stderr:
            said += line
            if until in line:
                return process, said
        pytest.fail(said)

    yield start
    for process in started:
        process.terminate()
        process.communicate()


@pytest.fixture
def as_stranger(lab, tmp_path):
    """Runs a command under a testbed name that has never been up, as a colleague's machine would."""
    shutil.copytree(lab.inventory, inventory := tmp_path / "stranger")
    (inventory / "group_vars/all/zz.yml").write_text("testbed_name: molecule-stranger\n")

    def run(*arguments):
        command = [sys.executable, "-m", "weighbridge", *arguments, "-i", inventory]
        return subprocess.run(command, input="", capture_output=True, text=True, timeout=600)

    yield run
    shutil.rmtree(lab.state_dir.with_name("molecule-stranger"), ignore_errors=True)
