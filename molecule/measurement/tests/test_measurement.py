import json

import pytest

from weighbridge.testbed.calibration import capacities
from weighbridge.workloads import definition, unixbench
from weighbridge.workloads.guest import Guest


@pytest.mark.role(name="calibrate")
def test_calibration_found_each_hosts_caps(lab, cloud):
    for host, compute in cloud.computes.items():
        measured = capacities(json.loads((lab.state_dir / "calibration" / f"{host}.json").read_bytes()))
        found = {key: directions.capacity for key, directions in measured.items()}
        assert found == pytest.approx(compute.model_dump(include=set(found)), rel=0.25)


@pytest.mark.role(name="unixbench")
def test_the_stand_in_runs_in_the_guest(cloud):
    [address] = cloud.connect().compute.find_server("measured", details=True).addresses["weighbridge"]
    report = Guest(address["addr"], cloud.guest_user, cloud.guest_key).run(
        definition.load("unixbench").inside
    )
    [score] = unixbench.scores(report)
    assert score.index > 0
