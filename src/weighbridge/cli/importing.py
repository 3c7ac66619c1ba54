"""`weighbridge import`. Modules are imported inside the commands, so that the command line starts fast."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import quote

import typer

from weighbridge.cli.options import seconds
from weighbridge.cli.results_folder import claimed
from weighbridge.cli.target import AnyInventory, CloudName, Exporter, PrometheusUrl, Target, reach, regions_of
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.inputs import DOCUMENT_MB, read_text

if TYPE_CHECKING:
    from weighbridge.importers.formats import TraceFormat
    from weighbridge.scenario import Scenario

app = typer.Typer(
    no_args_is_help=True,
    help="Make a scenario from a public trace or a live cloud, or read a UnixBench report.",
)


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise typer.BadParameter("must be from 0 to 1")
    return value


def above_zero(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("must be above 0")
    return value


Out = Annotated[Path, typer.Option(help="The scenario folder to make; it must be new or empty.")]
Source = Annotated[
    Path, typer.Argument(help="A folder with a file for each VM, one such file, or a zip or tar archive.")
]
Period = Annotated[str | None, typer.Option(help="The folder to read, where SOURCE holds several periods.")]
Hosts = Annotated[Path | None, typer.Option(help="A hosts.csv to use instead of made-up hosts.")]
HostCount = Annotated[
    int | None,
    typer.Option(
        min=1, max=1_000_000, help="How many hosts to make up; by default, enough to be 80 % allocated."
    ),
]
Spread = Annotated[
    float,
    typer.Option(callback=_share, help="VMs that were there already arrive within this share of their time."),
]
Seed = Annotated[int, typer.Option(min=0, help="Seeds those arrivals.")]


def save_scenario(make: "Callable[[], Scenario]", out: Path) -> None:
    from weighbridge.scenario.folder import require_vacant, write

    require_vacant(out)
    with claimed(out):
        scenario = make()
        write(scenario, out)
    _describe(scenario, out)


def _describe(scenario: "Scenario", out: Path) -> None:
    print(
        f"Wrote {out}: {len(scenario.hosts):,} hosts, {len(scenario.requests):,} VMs and "
        f"{len(scenario.demand):,} samples over {scenario.duration_s / 3600:,.1f} h."
    )
    for note in scenario.about.notes:
        print(f"  {note}")
    for warning in scenario.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if scenario.about.credit:
        print(f"Data: {scenario.about.credit}.")


def _save_trace(trace: "TraceFormat", source: Path, out: Path, **options: Any) -> None:
    from weighbridge.importers.traces import import_trace

    save_scenario(lambda: import_trace(trace, source, **options), out)


@app.command("materna", help="Import one period of the Materna trace (GWA-T-13).")
@app.command("bitbrains", help="Import one month of the Bitbrains trace (GWA-T-12).")
def grid_workloads_archive(
    context: typer.Context,
    source: Source,
    out: Out,
    period: Period = None,
    hosts: Hosts = None,
    host_count: HostCount = None,
    spread: Spread = 0.5,
    seed: Seed = 0,
) -> None:
    from weighbridge.importers.formats import BITBRAINS, MATERNA

    trace = MATERNA if context.command.name == "materna" else BITBRAINS
    _save_trace(
        trace, source, out, period=period, hosts_file=hosts, host_count=host_count, spread=spread, seed=seed
    )


@app.command()
def planetlab(
    source: Source,
    out: Out,
    period: Period = None,
    hosts: Hosts = None,
    host_count: HostCount = None,
    spread: Spread = 0.5,
    seed: Seed = 0,
    vcpus: Annotated[int, typer.Option(min=1, help="Every VM's vCPUs.")] = 2,
    ram_mb: Annotated[int, typer.Option(min=1, help="Every VM's memory.")] = 2048,
) -> None:
    """Import one day of the PlanetLab trace."""
    from weighbridge.importers import formats

    trace = formats.planetlab(vcpus, ram_mb)
    _save_trace(
        trace, source, out, period=period, hosts_file=hosts, host_count=host_count, spread=spread, seed=seed
    )


@app.command()
def unixbench(
    report: Annotated[Path, typer.Argument(metavar="FILE", help="A report that it wrote.")],
) -> None:
    """Print a UnixBench report's index scores as JSON. Exits with 1 if the run was not whole."""
    from weighbridge.workloads.unixbench import parse

    found = parse(read_text(report, DOCUMENT_MB))
    print(json.dumps([score.model_dump(exclude={"tests"}) for score in found.scores]))
    if found.failure:
        raise WeighbridgeError(f"{report}: {found.failure}")


@app.command()
def opendc(
    folder: Annotated[Path, typer.Argument(help="A folder with *tasks.parquet and *fragments.parquet.")],
    out: Out,
    hosts: Hosts = None,
    host_count: HostCount = None,
) -> None:
    """Import a workload in OpenDC's format."""
    from weighbridge.importers.opendc import import_opendc

    save_scenario(lambda: import_opendc(folder, hosts_file=hosts, host_count=host_count), out)


Since = Annotated[str, typer.Option(help="How far back to read, such as 12h or 30d.")]
Step = Annotated[str, typer.Option(help="The time between samples.")]
Region = Annotated[str | None, typer.Option(help="Read only this one.", show_default="every region")]
DiskCapacity = Annotated[
    float | None, typer.Option(callback=above_zero, help="A host's disk throughput; else 400 is assumed.")
]
NetCapacity = Annotated[
    float | None,
    typer.Option(callback=above_zero, help="A host's bandwidth in one direction; else 10000 is assumed."),
]
Disks = Annotated[
    Literal["auto", "local", "shared"] | None,
    typer.Option(
        help="Guests' disks on shared storage load the network.", show_default="auto; on a lab, local"
    ),
]
Filters = Annotated[
    str | None,
    typer.Option(
        help="The scheduler's enabled_filters, as in nova.conf.",
        show_default="an inventory's schedulers are asked; else those for server groups",
    ),
]


def _running_filters(target: Target, region: str) -> list[str] | None:
    if not target.driver:
        return None
    try:
        return list(target.driver.own_scheduler(region).enabled_filters)
    except WeighbridgeError as error:  # the rest of an import needs no ssh
        print(f"warning: the schedulers' filters cannot be read: {error}", file=sys.stderr)
        return None


def read_regions(
    first: Target, cloud: str | None, only: str | None, filters: str | None, disks: Disks, **how: Any
) -> "dict[str, Scenario]":
    """Each has its own scheduler, and so its own scenario. One that cannot be read is left out."""
    from weighbridge.importers.cloud import import_cloud

    regions = regions_of(first, cloud)
    if only and only not in regions:
        raise InputError(f"--region: the cloud has no {only!r}; it has {', '.join(regions) or 'one region'}")
    is_lab = first.driver and first.driver.testbed.on_lab
    found, failures = {}, []
    for name, target in ({only: regions[only]} if only else regions).items():
        try:
            found[name] = import_cloud(
                target.connection,
                target.prometheus,
                target.computes,
                exporter=target.exporter,
                filters=_running_filters(target, name)
                if filters is None
                else filters.replace(",", " ").split(),
                disks=disks or ("local" if is_lab else "auto"),
                **how,
            )
        except WeighbridgeError as error:
            if only or len(regions) == 1 or isinstance(error, InputError):
                raise
            failures.append(f"The region {name} is left out: {error}.")
    if not found:
        raise WeighbridgeError("\n".join(failures))
    for scenario in found.values():
        scenario.about.notes.extend(failures)
    return found


def save_regions(scenarios: "dict[str, Scenario]", out: Path) -> None:
    from weighbridge.scenario.folder import write

    for name, scenario in scenarios.items():
        write(scenario, folder := out / quote(name, safe=" ") if len(scenarios) > 1 else out)
        _describe(scenario, folder)


@app.command()
def cloud(
    out: Out,
    inventory: AnyInventory = None,
    cloud: CloudName = None,
    prometheus: PrometheusUrl = None,
    exporter: Exporter = None,
    region: Region = None,
    since: Since = "1d",
    step: Step = "5m",
    disk_mbyte_s: DiskCapacity = None,
    net_mbit_s: NetCapacity = None,
    disks: Disks = None,
    filters: Filters = None,
    spread: Spread = 0,
    seed: Seed = 0,
) -> None:
    """Import a live cloud's hosts, VMs and recorded load, changing nothing there."""
    from weighbridge.scenario.folder import require_vacant

    period = {"since_s": seconds("--since", since), "step_s": seconds("--step", step)}
    capacities = {"disk_mbyte_s": disk_mbyte_s, "net_mbit_s": net_mbit_s}
    target = reach(inventory, cloud, prometheus, exporter)
    require_vacant(out)
    with claimed(out):
        found = read_regions(
            target, cloud, region, filters, disks, **period, **capacities, spread=spread, seed=seed
        )
        save_regions(found, out)
