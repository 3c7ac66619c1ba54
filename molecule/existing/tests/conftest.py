from pathlib import Path

import pytest
import testinfra

from weighbridge.campaign.fleet import Fleet
from weighbridge.testbed.lab import Lab

SCENARIO = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def inventory():
    return SCENARIO / "inventory"


@pytest.fixture(scope="session")
def visited():
    """The lab that plays someone else's cloud."""
    return Lab(SCENARIO.parent / "default" / "inventory")


@pytest.fixture(scope="session")
def on(visited):
    return lambda name: testinfra.get_host(f"ssh://{name}", ssh_config=str(visited.ssh_config))


@pytest.fixture
def place_as_tenant(lab, visited):
    fleet = Fleet(visited.cloud())
    yield lambda: fleet.launch("tenant", "small")
    fleet.delete_all()
