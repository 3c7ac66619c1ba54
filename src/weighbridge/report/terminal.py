"""A run's results for the terminal."""

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from weighbridge.campaign.results import Results
from weighbridge.report import summary


def table(results: Results) -> Group:
    """The figures, the answer and any problems, to hand to a rich console's print()."""
    found = summary.summarise(results)
    figures = Table(
        *(Column(name, overflow="fold") for name in ("VM", "Policy", "Host")),
        *(Column(name, justify="right", overflow="fold") for name in ("Per second", "p95 ms", "Failed")),
        title=summary.MEASURED_ON[found.measured_on],
        box=box.SIMPLE_HEAD,
    )
    for vm in results.run.campaign.measured:
        for trial in results.trials:
            host = next((placed.host for placed in trial.placements if placed.name == vm.name), None)
            cells = [vm.name, summary.label(results, trial), host or "none"]
            if trial.status == "complete":
                got = trial.measurements[vm.name]
                failed = f"{got.failed:,} of {got.failed + got.succeeded:,}"
                cells += [summary.figure(got.throughput), summary.figure(got.p95_ms), failed]
            else:
                cells.append(trial.status)
            figures.add_row(*map(Text, cells))  # as Text, brackets in a name are not markup
    return Group(figures, Text(found.answer, "bold"), *(Text(line, "yellow") for line in found.problems))
