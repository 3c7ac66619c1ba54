"""Writes report.html and summary.json, which hold nothing that the rest of the folder does not."""

from datetime import UTC, datetime
from pathlib import Path

from weighbridge.campaign.results import Results, write_whole
from weighbridge.errors import InputError
from weighbridge.report import charts, page, summary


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
        measured_on=summary.MEASURED_ON[run.measured_on],
        labels={trial.number: summary.label(results, trial) for trial in results.trials},
        colours=page.policy_colours(run.campaign.policies),
        resource_colours=charts.RESOURCE_COLOURS,
        performance={vm.name: charts.performance(results, vm.name) for vm in run.campaign.measured},
        host_load={trial.number: charts.host_load(results, trial) for trial in results.trials},
        ratio=summary.ratio,
    )
    try:
        write_whole(results.folder / "summary.json", found.model_dump_json(indent=2))
        write_whole(results.folder / "report.html", html)
    except OSError as error:
        raise InputError(f"{results.folder}: cannot write the report: {error.strerror}") from error
    return results.folder / "report.html"
