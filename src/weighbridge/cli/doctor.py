"""`doctor`."""

from typing import TYPE_CHECKING

import typer

from weighbridge.cli.options import AsJson
from weighbridge.cli.site import NovaConf, Region, reach_site
from weighbridge.cli.target import AnyInventory, CloudName, PrometheusUrl
from weighbridge.errors import WeighbridgeError
from weighbridge.terminal import plain, show

if TYPE_CHECKING:
    from weighbridge.operating.findings import Diagnosis


def doctor(
    inventory: AnyInventory = None,
    cloud: CloudName = None,
    prometheus: PrometheusUrl = None,
    nova_conf: NovaConf = None,
    region: Region = "",
    as_json: AsJson = False,
) -> None:
    """Check that a cloud is fit for the plugin. Exits with 1 on a warning, 2 if critical, 3 if unknown."""
    from weighbridge.operating.doctor import diagnose
    from weighbridge.operating.findings import EXIT_CODES, Diagnosis, Finding

    try:
        site, _ = reach_site(inventory, cloud, prometheus, nova_conf, region)
        found = diagnose(site)
    except (WeighbridgeError, OSError) as error:
        cause = Finding(check="doctor", text=str(error), remedy="Mend that, and ask again.", level="unknown")
        found = Diagnosis(status="unknown", findings=[cause])
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        _show(found, has_settings=not prometheus or nova_conf is not None)
    raise typer.Exit(EXIT_CODES[found.status])


def _show(found: "Diagnosis", has_settings: bool) -> None:
    """A monitoring system shows the first line."""

    def cell(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    gist = found.findings[0].text if found.findings else f"the plugin can read all {len(found.hosts)} hosts."
    show(f"{found.status.upper()}: {gist}")
    loads = [
        [
            each.host,
            each.series or "-",
            *(cell(load, ".0%") for load in each.load.values()),
            cell(each.age_s, ".0f"),
            cell(each.vms_measured, "d"),
        ]
        for each in found.hosts
    ]
    capacities = [
        [each.host, *(cell(size, ",.7g") for size in each.capacity.values())] for each in found.hosts
    ]
    if found.hosts:
        show(plain(["Load", "Series"], ["CPU", "RAM", "Disk", "Net", "Age, s", "VMs"], loads))
        show(plain(["Capacity"], ["Cores", "RAM, MB", "Disk, MB/s", "Net, Mbit/s", "Disk, IOPS"], capacities))
    for each in found.findings:
        show(f"{each.level}: {each.text}", f"  {each.remedy}")
    if found.hosts and not has_settings:
        show("Nova's and the plugin's settings were taken to be the defaults. --nova-conf checks your own.")
