"""`weighbridge advise`. Modules are imported inside the functions, so that the command line starts fast."""

import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from weighbridge.cli import importing, results_folder
from weighbridge.cli.options import AsJson, seconds
from weighbridge.cli.outcome import announce_results
from weighbridge.cli.progress import Stages
from weighbridge.cli.replay import Dask, Jobs
from weighbridge.cli.target import AnyInventory, CloudName, Exporter, PrometheusUrl, reach
from weighbridge.errors import InputError


def advise(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SCENARIO]...", help="Folders, recipes or shipped names, in place of a cloud."
        ),
    ] = None,
    baseline: Annotated[
        str, typer.Option(help="What runs today: a name, a policy file or your nova.conf.")
    ] = "nova-default",
    policies: Annotated[
        str, typer.Option(help="The candidates, separated by commas.")
    ] = "headroom,minmax,headroom+rebalance",
    threshold: Annotated[
        float | None,
        typer.Option(
            callback=importing.above_zero,
            help="A host is overloaded above this share of its CPU, disk or network.",
            show_default="0.9 for a cloud's record; else 1",
        ),
    ] = None,
    inventory: AnyInventory = None,
    cloud: CloudName = None,
    prometheus: PrometheusUrl = None,
    exporter: Exporter = None,
    region: importing.Region = None,
    since: importing.Since = "30d",
    step: importing.Step = "5m",
    disk_mbyte_s: importing.DiskCapacity = None,
    net_mbit_s: importing.NetCapacity = None,
    disks: importing.Disks = None,
    filters: importing.Filters = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the first repetition.")] = 0,
    jobs: Jobs = None,
    dask: Dask = None,
    out: results_folder.Out = None,
    as_json: AsJson = False,
) -> None:
    """Say what to switch on, with which settings, and what it gains. Changes nothing in the cloud."""
    from weighbridge import policy_files
    from weighbridge.advice import candidates, record, study
    from weighbridge.campaign.json_files import write_files
    from weighbridge.campaign.results import require_unused
    from weighbridge.replay import workers
    from weighbridge.scenario import each_in
    from weighbridge.scenario.filters import runnable

    if scenarios and any((inventory, cloud, prometheus, region, disk_mbyte_s, net_mbit_s, disks, filters)):
        raise InputError("give either scenarios, or a cloud with the options for reading it")
    period = {"since_s": seconds("--since", since), "step_s": seconds("--step", step)}
    stated = [name.strip() for name in policies.split(",")]
    present, *_ = map(policy_files.load, (baseline, *stated))  # a mistake is named before the slow work
    if not (scenarios or filters or isinstance(present, str)) and (
        listed := present.listed("enabled_filters")
    ):
        filters = ",".join(runnable(listed))
    workers.collect_garbage_rarely()

    with results_folder.for_run("advice", out) as folder:
        require_unused(folder)
        for name in (*candidates.FILES, *["cloud"] * (not scenarios)):
            if (folder / name).exists():
                raise InputError(f"{folder} has a {name} already; choose another folder")
        if not scenarios:
            target = reach(inventory, cloud, prometheus, exporter)
            capacities = {"disk_mbyte_s": disk_mbyte_s, "net_mbit_s": net_mbit_s}
            found = importing.read_regions(target, cloud, region, filters, disks, **period, **capacities)
            with contextlib.redirect_stdout(sys.stderr):
                importing.save_regions(found, folder / "cloud")
            del found
        sources = [each for source in scenarios or [str(folder / "cloud")] for each in each_in(source)]
        with Stages() as stages, workers.started(jobs or os.cpu_count() or 1, dask) as hands:

            def stage(title: str) -> Callable[[float], None]:
                stages(title)
                return lambda share: stages.step(f"{title}: {share:.0%}")

            advice, best = study.advise(
                sources, hands, baseline=baseline, stated=stated, threshold=threshold, seed=seed, stage=stage
            )
        if best:
            candidates.write(best, folder)
        write_files(folder, {record.MANIFEST: advice.model_dump_json(indent=2)})
        show(folder, as_json)


def show(folder: Path, as_json: bool) -> None:
    from weighbridge.advice import page, record
    from weighbridge.campaign.json_files import read_record

    summary = page.build(read_record(folder / record.MANIFEST, record.Advice), folder)
    announce_results(folder, as_json, page.terminal(summary))
