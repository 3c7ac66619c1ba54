"""A real Prometheus that holds variants of the plugin's production fixture, and a fake Nova beside it."""

import runpy
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from weighbridge.importers.prometheus import Prometheus
from weighbridge.operating.site import Site

PLUGINS = Path(__file__).parents[2] / "scheduler_plugin" / "tests"
real_prometheus = runpy.run_path(str(PLUGINS / "conftest.py"))["real_prometheus"]


@pytest.fixture(scope="module")
def serve(real_prometheus):
    """Takes each host's series: a value, a counter's rate, or a function of the time. Also its `every_s`."""

    def lines(fleet, since):
        now = int(time.time()) // 60 * 60
        for host, series in fleet.items():
            # Into the future, so that the samples stay fresh while the tests run.
            times = range((since or now - 3600) - 7, now + 900, series.pop("every_s", 60))
            for name, value in series.items():
                family, _, labels = name.rstrip("}").partition("{")
                labels = ",".join(filter(None, [f'instance="{host}"', labels]))
                for at in times:
                    grown = at - now + 9000 if family.endswith("_total") else 1
                    yield f"{family}{{{labels}}} {value(at) if callable(value) else value * grown} {at}"

    return lambda fleet, since=None: real_prometheus(lines(fleet, since))


@pytest.fixture(scope="session")
def server():
    lines = (PLUGINS / "production_server.prom").read_text().splitlines()
    return {line.rpartition(" ")[0]: float(line.split()[-1]) for line in lines if line.startswith("node_")}


@pytest.fixture(scope="session")
def site_of():
    """molecule/default/tests/test_operating.py runs both commands on a real Nova."""

    def make(url, hosts, stated=None, aggregates=None, ram_mb=200_000):
        fit = {"host_ip": None, "hypervisor_type": "QEMU", "status": "enabled", "state": "up"}
        nodes = [SimpleNamespace(id=name, name=name, service_details={"host": name}, **fit) for name in hosts]
        groups = [SimpleNamespace(name=name, metadata=each) for name, each in (aggregates or {}).items()]
        sizes = {"VCPU": 6, "MEMORY_MB": ram_mb}
        stock = [SimpleNamespace(resource_class=name, total=size, reserved=0) for name, size in sizes.items()]
        connection = SimpleNamespace(
            compute=SimpleNamespace(hypervisors=lambda details: nodes, aggregates=lambda: groups),
            placement=SimpleNamespace(resource_provider_inventories=lambda provider: stock),
        )
        return Site(connection, Prometheus(url), stated or {})

    return make
