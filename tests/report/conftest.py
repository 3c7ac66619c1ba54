import pytest

from weighbridge import campaign
from weighbridge.campaign import results
from weighbridge.workloads.parsers import Measurement

HOSTS = ["compute1", "compute2", "compute3"]


def invent(folder, throughputs, web_name="web", web_p95_ms=50):
    """Write a results folder of invented figures: a trial for each throughput, failed where it is None."""
    quick = campaign.load("quick")
    measured = [quick.measured[0], quick.measured[1].model_copy(update={"name": web_name})]
    quick = quick.model_copy(
        update={
            "policies": quick.policies[:2],
            "measured": measured,
            "repetitions": (len(throughputs) + 1) // 2,
        }
    )
    host = results.Host(vcpus=8, ram_mb=2048, cpu_cores=0.5, disk_iops=100, disk_mbyte_s=10, net_mbit_s=10)
    run = results.Run(
        started_at=1.8e9,
        campaign=quick,
        cloud="invented",
        measured_on="emulated",
        hosts=dict.fromkeys(HOSTS, host),
        versions={"nova": "34.0.0"},
    )
    results.create(folder, run)
    for index, throughput in enumerate(throughputs):
        trial = results.Trial(
            number=index + 1,
            repetition=index // 2 + 1,
            policy=quick.arms[index % 2],
            status="complete" if throughput else "failed",
            error=None if throughput else "No valid host <b>",
            started_at=0,
            measured_from=170,
            measured_until=200,
            scheduler_settings=f"[filter_scheduler]\nhost_subset_size = {index % 2 + 1}",
            plugin_options={"history_window": "30"},
        )
        for order, vm in enumerate(quick.requests):
            host = HOSTS[order * (index + 1) % 3] if throughput else None
            placement = results.Placement(
                name=vm.name, flavor=vm.flavor, requested_at=20 + order * 25, host=host
            )
            trial.placements.append(placement)
        if throughput:
            figures = {"succeeded": round(30 * throughput), "failed": 2, "throughput": throughput}
            trial.measurements = {
                "database": Measurement(unit="transactions", p95_ms=2000 / throughput, **figures),
                web_name: Measurement(unit="requests", p95_ms=web_p95_ms, **figures | {"throughput": 100}),
            }
        results.write_trial(folder, trial)
        samples = [
            results.LoadSample(time=time, host=host, resource=resource, load=None if time == 50 else load)
            for time in range(0, 210, 10)
            for host in HOSTS
            for resource, load in zip(results.RESOURCES, (time / 200, 0.3, 0.1, 0), strict=True)
        ]
        results.write_host_load(folder, trial, samples)
    return results.read(folder)


@pytest.fixture
def invented(tmp_path):
    return lambda *throughputs, name="results", **options: invent(tmp_path / name, throughputs, **options)
