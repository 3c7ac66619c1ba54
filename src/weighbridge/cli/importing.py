"""`weighbridge import`. Modules are imported inside the commands, so that the command line starts fast."""

import math
import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weighbridge.errors import InputError

if TYPE_CHECKING:
    from weighbridge.importers.formats import TraceFormat
    from weighbridge.scenario import Scenario

app = typer.Typer(no_args_is_help=True, help="Make a scenario from a public trace or a live cloud.")

_UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class Exporter(StrEnum):
    KOLLA = "kolla"
    DEBIAN = "debian"


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise typer.BadParameter("must be from 0 to 1")
    return value


def _capacity(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("must be above 0")
    return value


def _seconds(option: str, text: str) -> int:
    if not (match := re.fullmatch(r"([0-9]+)([smhdw])", text)):
        raise InputError(f"{option} is {text!r}; give a whole number and a unit, such as 30s, 5m, 12h or 7d")
    return int(match[1]) * _UNITS_S[match[2]]


Out = Annotated[Path, typer.Option(help="The scenario folder to make; it must be new or empty.")]
Source = Annotated[
    Path, typer.Argument(help="A folder with a file for each VM, one such file, or a tar archive.")
]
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
    scenario = make()
    write(scenario, out)
    print(
        f"Wrote {out}: {len(scenario.hosts):,} hosts, {len(scenario.requests):,} VMs and "
        f"{len(scenario.demand):,} samples over {scenario.duration_s / 3600:,.1f} h."
    )
    for note in (*scenario.about.notes, *scenario.warnings):
        print(f"  {note}")
    if scenario.about.credit:
        print(f"Data: {scenario.about.credit}.")


def _save_trace(
    trace: "TraceFormat",
    source: Path,
    out: Path,
    hosts: Path | None,
    count: int | None,
    spread: float,
    seed: int,
) -> None:
    from weighbridge.importers.traces import import_trace

    save_scenario(
        lambda: import_trace(trace, source, hosts_file=hosts, host_count=count, spread=spread, seed=seed), out
    )


@app.command()
def bitbrains(
    source: Source,
    out: Out,
    hosts: Hosts = None,
    host_count: HostCount = None,
    spread: Spread = 0.5,
    seed: Seed = 0,
) -> None:
    """Import one month of the Bitbrains trace (GWA-T-12)."""
    from weighbridge.importers.formats import BITBRAINS

    _save_trace(BITBRAINS, source, out, hosts, host_count, spread, seed)


@app.command()
def materna(
    source: Source,
    out: Out,
    hosts: Hosts = None,
    host_count: HostCount = None,
    spread: Spread = 0.5,
    seed: Seed = 0,
) -> None:
    """Import one period of the Materna trace (GWA-T-13)."""
    from weighbridge.importers.formats import MATERNA

    _save_trace(MATERNA, source, out, hosts, host_count, spread, seed)


@app.command()
def planetlab(
    source: Source,
    out: Out,
    hosts: Hosts = None,
    host_count: HostCount = None,
    spread: Spread = 0.5,
    seed: Seed = 0,
    vcpus: Annotated[int, typer.Option(min=1, help="Every VM's vCPUs.")] = 2,
    ram_mb: Annotated[int, typer.Option(min=1, help="Every VM's memory.")] = 2048,
) -> None:
    """Import one day of the PlanetLab trace."""
    from weighbridge.importers import formats

    _save_trace(formats.planetlab(vcpus, ram_mb), source, out, hosts, host_count, spread, seed)


@app.command()
def cloud(
    out: Out,
    prometheus: Annotated[
        str, typer.Option(help="Its address. A login comes from PROMETHEUS_USERNAME and PROMETHEUS_PASSWORD.")
    ],
    cloud: Annotated[
        str | None, typer.Option(envvar="OS_CLOUD", help="An administrator's entry in clouds.yaml.")
    ] = None,
    exporter: Annotated[Exporter, typer.Option(help="Whose libvirt exporter is scraped.")] = Exporter.KOLLA,
    since: Annotated[str, typer.Option(help="How far back to read, such as 12h or 30d.")] = "1d",
    step: Annotated[str, typer.Option(help="The time between samples.")] = "5m",
    disk_mbyte_s: Annotated[
        float | None, typer.Option(callback=_capacity, help="A host's disk throughput; else 400 is assumed.")
    ] = None,
    net_mbit_s: Annotated[
        float | None, typer.Option(callback=_capacity, help="A host's bandwidth; else 10000 is assumed.")
    ] = None,
    spread: Spread = 0,
    seed: Seed = 0,
) -> None:
    """Import a live cloud's hosts, VMs and recorded load, changing nothing there."""
    import openstack
    from keystoneauth1.exceptions import ClientException

    from weighbridge.importers.cloud import import_cloud

    since_s, step_s = _seconds("--since", since), _seconds("--step", step)
    try:
        connection = openstack.connect(cloud=cloud, api_timeout=180)
    except (openstack.exceptions.SDKException, ClientException) as error:
        raise InputError(f"no cloud to read; give --cloud, or set OS_CLOUD: {error}") from error
    save_scenario(
        lambda: import_cloud(
            connection,
            prometheus,
            exporter=exporter.value,
            since_s=since_s,
            step_s=step_s,
            disk_mbyte_s=disk_mbyte_s,
            net_mbit_s=net_mbit_s,
            spread=spread,
            seed=seed,
        ),
        out,
    )
