"""`profiles learn`."""

import dataclasses
import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from weighbridge.cli.options import AsJson, seconds
from weighbridge.cli.target import AnyInventory, CloudName, Exporter, PrometheusUrl, reach
from weighbridge.errors import WeighbridgeError
from weighbridge.terminal import plain, show

if TYPE_CHECKING:
    from weighbridge.profiles import Profile

app = typer.Typer(no_args_is_help=True, help="What each flavor's VMs use, as hints for headroom.")


@app.command()
def learn(
    inventory: AnyInventory = None,
    cloud: CloudName = None,
    prometheus: PrometheusUrl = None,
    exporter: Exporter = None,
    since: Annotated[
        str | None, typer.Option(help="How far back to read.", show_default="7d; on a lab, 1d")
    ] = None,
    step: Annotated[
        str | None, typer.Option(help="The time between samples.", show_default="5m; on a lab, 10s")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write the hints to the flavors.")] = False,
    as_json: AsJson = False,
) -> None:
    """Derive each flavor's hints from the recorded load of its VMs. Changes nothing without --apply."""
    from weighbridge import profiles

    usual_since, usual_step = ("7d", "5m") if prometheus else ("1d", "10s")
    since_s, step_s = seconds("--since", since or usual_since), seconds("--step", step or usual_step)
    target = reach(inventory, cloud, prometheus, exporter)
    learned, notes = profiles.learn(
        target.connection, target.prometheus, target.exporter, since_s, step_s, target.computes
    )
    if as_json:
        print(json.dumps([dataclasses.asdict(profile) for profile in learned]))
    elif learned:
        _show(learned)
    print(*notes, sep="\n", file=sys.stderr)
    if not learned:
        raise WeighbridgeError(
            "no flavor has a VM with enough recorded load; try a longer --since or a shorter --step"
        )
    if apply:
        profiles.apply(target.connection, learned)
        print(
            "The flavors have these hints now. VMs that are running keep those they booted with.",
            file=sys.stderr,
        )
    else:
        print("Nothing was changed; --apply writes these hints to the flavors.", file=sys.stderr)


def _show(learned: "list[Profile]") -> None:
    hints = dict.fromkeys(hint for profile in learned for hint in profile.hints)
    rows = []
    for profile in learned:
        cells = [
            (f"{profile.hints[hint]:g}" if hint in profile.hints else "none")
            + (f" (was {profile.previous[hint]})" if hint in profile.previous else "")
            for hint in hints
        ]
        rows.append((profile.flavor, str(profile.vms), f"{profile.hours:,.2f}", *cells))
    show(plain(["Flavor"], ("VMs", "Hours", *hints), rows))
