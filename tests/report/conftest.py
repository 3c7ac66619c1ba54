import csv

import pytest

from weighbridge.campaign import Campaign, results
from weighbridge.workloads.definition import Workload
from weighbridge.workloads.parsers import Measurement

HOSTS = ["compute1", "compute2", "compute3"]
START = 1000


def plan(repetitions, web_name, **more):
    """A database and a web server, beside a busy neighbour and two idle ones."""

    def workload(**keys):
        return Workload(format=1, description="Invented.", folder=".", **keys)

    keys = {
        "policies": ["nova-default", "minmax"],
        "repetitions": repetitions,
        "neighbours": [
            {"name": "batch", "flavor": "small", "workload": "cpu"},
            {"name": "idle", "flavor": "small", "workload": "idle", "count": 2},
        ],
        "measured": [
            {"name": "database", "flavor": "database", "workload": "database"},
            {"name": web_name, "flavor": "web", "workload": "web"},
        ],
        "workloads": {
            "cpu": workload(inside="true", stresses="cpu"),
            "idle": workload(idle=True),
            "database": workload(outside="true", parser="sysbench"),
            "web": workload(outside="true", parser="locust", judged_by="p95_ms"),
            "own": workload(inside="true", parser="json", judged_by="lag"),
        },
    }
    return Campaign(format=1, name="invented", **keys | more)


def invent(folder, throughputs, web_name="web", web_p95_ms=50, batch=(), measured_on="emulated", **more):
    """Write a results folder of invented figures: a trial for each throughput, failed where it is None."""
    campaign = plan((len(throughputs) + 1) // 2, web_name, **more)
    host = results.Host(vcpus=8, ram_mb=2048, cpu_cores=0.5, disk_iops=100, disk_mbyte_s=10, net_mbit_s=10)
    run = results.Run(
        started_at=1.8e9,
        campaign=campaign,
        cloud="invented",
        measured_on=measured_on,
        hosts=dict.fromkeys(HOSTS, host),
        versions={"nova": "34.0.0"},
    )
    results.create(folder, run)
    for index, throughput in enumerate(throughputs):
        trial = results.Trial(
            number=index + 1,
            repetition=index // 2 + 1,
            policy=campaign.arms[index % 2],
            status="complete" if throughput else "failed",
            error=None if throughput else "No valid host <b>",
            started_at=START,
            measured_from=START + 170,
            measured_until=START + 200,
            scheduler_settings=f"[filter_scheduler]\nhost_subset_size = {index % 2 + 1}",
            phases_s={"launch": 4 + index},
            plugin_options={"history_window": "30"},
        )
        for order, (name, vm) in enumerate(campaign.vms.items()):
            shared = campaign.background == "shared" and vm in campaign.neighbours
            placement = results.Placement(
                name=name,
                flavor=vm.flavor,
                requested_at=trial.repetition if shared else START + 20 + order * 25,
                host=HOSTS[order * (1 if shared else index + 1) % 3] if throughput else None,
                address="invented",
                launch_s=9 if shared else 2,
                shared=shared,
            )
            trial.placements.append(placement)
        if batch:
            done = {"succeeded": 1, "failed": 0, "throughput": batch[index], "p95_ms": None}
            trial.neighbours = {"batch": Measurement(unit="events", **done)}
        if throughput:
            figures = {"succeeded": round(30 * throughput), "failed": 2, "throughput": throughput}
            trial.measurements = {
                "database": Measurement(unit="transactions", p95_ms=2000 / throughput, **figures),
                web_name: Measurement(unit="requests", p95_ms=web_p95_ms, **figures | {"throughput": 100}),
            }
        results.write_trial(folder, trial)
        samples = [
            results.LoadSample(
                time=START + time, host=host, resource=resource, load=None if time == 50 else load
            )
            for time in range(0, 210, 10)
            for host in HOSTS
            for resource, load in zip(results.RESOURCES, (time / 200, 0.3, 0.1, 0), strict=True)
        ]
        results.write_host_load(folder, trial, samples)
    return results.read(folder)


@pytest.fixture
def invented(tmp_path):
    return lambda *throughputs, name="results", **options: invent(tmp_path / name, throughputs, **options)


@pytest.fixture
def rows_of():
    return lambda path: list(csv.DictReader(path.read_text().splitlines()))
