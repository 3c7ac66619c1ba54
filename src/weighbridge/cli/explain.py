"""`explain`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.errors import InputError, WeighbridgeError, cloud_errors
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.testbed import logins

if TYPE_CHECKING:
    from openstack.connection import Connection


def explain(
    vm: Annotated[str, typer.Argument(help="Its name or UUID.")],
    inventory: Inventory = DEFAULT_INVENTORY,
    as_json: AsJson = False,
) -> None:
    """Show why a VM went where it did: candidates' load, weighers' points, what decided, and its moves."""
    from nova_loadaware.explain import NO_RECORD
    from nova_loadaware.scheduling.explanation_text import as_text

    driver = open_testbed(inventory)
    question = _ask_nova(list(logins.to_regions(driver).values()), vm)
    explanations = driver.explanations(question)
    if not explanations:
        raise WeighbridgeError(f"no scheduler has a record of {vm}. {NO_RECORD}")
    latest = max(explanations, key=lambda explanation: explanation.get("time", 0))
    moves = (move for explanation in explanations for move in explanation.get("moves", ()))
    latest["moves"] = sorted(moves, key=lambda move: move["time"])
    print(json.dumps(latest) if as_json else as_text(latest))


def _ask_nova(regions: list["Connection"], vm: str) -> dict[str, Any]:

    with cloud_errors("Nova does not answer"):
        # Nova would read a name in a query as a regular expression.
        servers, computes = [], []
        for nova in (region.compute for region in regions):
            if named := [each for each in nova.servers(all_projects=True) if vm in (each.id, each.name)]:
                servers += named
                computes = [service.host for service in nova.services(binary="nova-compute")]
    if not servers:
        raise InputError(f"Nova has no VM with the name or UUID {vm!r}")
    if len(servers) > 1:
        raise InputError(
            f"{len(servers)} VMs are called {vm!r}; give one of {', '.join(s.id for s in servers)}"
        )
    return {"instance": servers[0].id, "host": servers[0].compute_host or "", "computes": sorted(computes)}
