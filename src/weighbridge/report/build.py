"""Writes report.html and its JSON and CSV, which hold nothing that the rest of the folder does not."""

import statistics
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from weighbridge.campaign.json_files import write_files
from weighbridge.campaign.results import RESOURCES, Results
from weighbridge.report import (
    charts,
    comparisons,
    launches,
    metrics,
    page,
    placements,
    spelling,
    summary,
    tables,
    topology,
)
from weighbridge.workloads import unixbench


def build(results: Results) -> Path:
    """Return the path of the page."""
    run = results.run
    found = summary.summarise(results)
    html = page.render(
        "campaign.html",
        run=run,
        campaign=run.campaign,
        summary=found,
        started=datetime.fromtimestamp(run.started_at, UTC),
        colours=page.policy_colours(run.campaign.arms),
        resource_colours=charts.RESOURCE_COLOURS,
        intervals=charts.intervals(found.comparisons),
        performance={vm.name: charts.performance(results, vm) for vm in run.campaign.measured},
        host_load={trial.number: charts.host_load(results, trial) for trial in results.trials},
        deciding={vm.name: metrics.deciding(results, vm) for vm in run.campaign.measured},
        meetings={vm.name: placements.meetings(results, vm) for vm in run.campaign.measured},
        placements=placements,
        unwatched=[
            vm.name
            for vm in run.campaign.neighbours
            if not (metrics.of_workload(results, vm) or run.campaign.workloads[vm.workload].idle)
        ],
        phases=launches.phases(results),
        grid=topology.grid(run.hosts),
        group_load=topology.load_by_group(results),
        resources=RESOURCES,
        unixbench=unixbench,
        indices=_indices_by_test(results),
        differing=_differing_settings(results),
        options={trial.policy: trial.plugin_options for trial in found.trials},
        spell=spelling,
    )
    has_own_metrics = any(
        run.campaign.workloads[vm.workload].parser == "json" for vm in run.campaign.measured
    )
    files = {
        "summary.json": found.model_dump_json(indent=2),
        "vms.csv": tables.vms(results),
        "comparisons.csv": tables.comparisons(found.comparisons, run.measured_on),
        **({"metrics.csv": tables.own_metrics(results)} if has_own_metrics else {}),
        **({"unixbench.csv": tables.indices(results)} if run.unixbench else {}),
        "report.html": html,
    }
    write_files(results.folder, files, "cannot write the report")
    return results.folder / "report.html"


def _indices_by_test(results: Results) -> dict[tuple[str, int, str], dict[str, float]]:
    """For each VM, number of copies and test, the mean index under each arm."""
    found: dict[tuple[str, int, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for arm in results.run.campaign.arms:
        for trial in comparisons.complete(results, arm).values():
            for vm, scores in sorted(trial.unixbench.items()):
                for score in scores:
                    for test, index in (*score.tests.items(), (f"{score.category} index", score.index)):
                        found[vm, score.copies or 1, test][arm].append(index)
    return {key: {arm: statistics.fmean(each) for arm, each in arms.items()} for key, arms in found.items()}


def _differing_settings(results: Results) -> dict[str, list[str]]:
    """Each arm's lines that not every arm has."""
    by_arm = {trial.policy: trial.scheduler_settings for trial in results.trials if trial.scheduler_settings}
    lines = {arm: by_arm[arm].splitlines() for arm in results.run.campaign.arms if arm in by_arm}
    return {
        arm: [line for line in own if not all(line in other for other in lines.values())]
        for arm, own in lines.items()
    }
