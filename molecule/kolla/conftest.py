from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def inventory():
    return Path(__file__).parent / "inventory"
