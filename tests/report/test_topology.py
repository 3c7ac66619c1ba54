import dataclasses

import pytest

from weighbridge.report import topology
from weighbridge.report.build import build

PLACES = {
    "compute1": {"cell": "cell1", "zone": "<east>", "aggregates": ("<east>", "fast-io")},
    "compute2": {"cell": "cell1", "zone": "west", "aggregates": ("west",)},
    "compute3": {"cell": "cell2", "zone": "west", "aggregates": ("west", "fast-io")},
}


def test_hosts_are_drawn_and_load_is_grouped_by_cell_zone_and_aggregate(invented):
    found = invented(10, 12)
    hosts = {name: host.model_copy(update=PLACES[name]) for name, host in found.run.hosts.items()}
    found = dataclasses.replace(found, run=found.run.model_copy(update={"hosts": hosts}))
    assert topology.grid(hosts).zones == {
        "<east>": {"cell1": ["compute1"], "cell2": []},
        "west": {"cell1": ["compute2"], "cell2": ["compute3"]},
    }
    load = topology.load_by_group(found)
    assert list(load) == ["cell cell1", "cell cell2", "zone <east>", "zone west", "aggregate fast-io"]
    # CPU load is time / 200, and the window is from 170 to 200 s.
    assert load["zone west"]["minmax"] == pytest.approx({"cpu": 0.925, "ram": 0.3, "disk": 0.1, "net": 0})
    assert "zone &lt;east&gt;" in build(found).read_text()


def test_one_cell_and_one_zone_make_no_group(invented):
    assert topology.load_by_group(invented(10, 12)) == {}
