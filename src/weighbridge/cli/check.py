"""`weighbridge check`."""

import dataclasses
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from weighbridge.cli.options import AsJson
from weighbridge.errors import InputError
from weighbridge.inputs import inventory_files, survey_yaml

if TYPE_CHECKING:
    from weighbridge.topology.declaration import Declaration, Finding


@dataclasses.dataclass
class Verdict:
    path: str
    kind: str
    errors: list[str] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)
    hosts_by_flavor: dict[str, list[str]] = dataclasses.field(default_factory=dict)

    def add(self, findings: Iterable["Finding"]) -> None:
        from weighbridge.topology.sources import Sources

        sources = Sources(Path(self.path))
        for each in findings:
            key = "" if each.cause.startswith(each.keys[:1]) else ".".join(each.keys)
            line = ": ".join(filter(None, (sources.place(each.keys), key, each.cause)))
            (self.errors if each.level == "error" else self.warnings).append(line)


def kind_of(path: Path) -> Literal["inventory", "campaign", "admission campaign", "scenario"]:
    if path.is_dir():
        has_tables = any(each.suffix.casefold() == ".csv" for each in path.iterdir())
        return "scenario" if has_tables else "inventory"
    top_keys = survey_yaml(path).top_keys
    if top_keys & {"kind", "offers"}:
        return "admission campaign"
    if top_keys & {"vms", "hosts"}:
        return "scenario"
    return "campaign" if top_keys & {"format", "policies", "measured"} else "inventory"


def check_inventory(verdict: Verdict) -> "Declaration":
    from weighbridge.testbed.ansible import ask
    from weighbridge.topology import review
    from weighbridge.topology.declaration import Declaration
    from weighbridge.topology.sources import Sources

    try:
        declared = Declaration.model_validate(ask("declaration", Path(verdict.path), failure=InputError))
    except InputError as error:  # Ansible does not say which file of variables it could not parse
        broken = Sources(Path(verdict.path)).syntax_errors() if "YAML parsing" in str(error) else ()
        raise InputError("\n".join(broken) or str(error)) from error
    for file in inventory_files(Path(verdict.path)):
        verdict.warnings += (f"{each}, and Ansible takes only the last" for each in survey_yaml(file).repeats)
    fitted = review.fits(declared)
    verdict.add(review.review(declared, fitted))
    verdict.hosts_by_flavor = {name: sorted(fit.possible_hosts) for name, fit in fitted.items()}
    return declared


def _check_campaign(verdict: Verdict, declarations: list["Declaration"]) -> None:
    from weighbridge.admission import definition, requests
    from weighbridge.campaign.definition import load

    path = Path(verdict.path).absolute()
    if verdict.kind == "campaign":
        campaign = load(path)
    else:
        verdict.warnings += requests.of(admission := definition.load(path), 1)[1]
        if not admission.live:
            return
        campaign = admission.as_campaign()
    for declared in declarations:
        from weighbridge.topology.review import review_campaign

        verdict.add(review_campaign(campaign, declared))


def _parts_of(path: Path) -> list[Path]:
    """A project, as `init` makes it, stands for its inventory and its campaigns."""
    if not (path / "inventory").is_dir():
        return [path]
    return [path / "inventory", *sorted(path.glob("campaigns/*.y*ml"))]


def check_all(paths: list[Path]) -> list[Verdict]:
    """Inventories come first, so that campaigns can be held against them."""
    verdicts = [Verdict(str(part), kind_of(part)) for path in paths for part in _parts_of(path)]
    declarations = []
    for verdict in sorted(verdicts, key=lambda each: each.kind != "inventory"):
        try:
            if verdict.kind == "inventory":
                declarations.append(check_inventory(verdict))
            elif verdict.kind != "scenario":
                _check_campaign(verdict, declarations)
            else:
                from weighbridge import scenario

                scenario.load(Path(verdict.path).absolute())
        except InputError as error:
            verdict.errors.append(str(error))
    return verdicts


def check(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Projects, inventories, campaigns or scenarios.")
    ],
    as_json: AsJson = False,
) -> None:
    """Find mistakes, with no cloud and no root. Exits with 2 if there is an error."""
    verdicts = check_all(paths)
    if as_json:
        print(json.dumps(list(map(dataclasses.asdict, verdicts)), indent=2))
    for verdict in () if as_json else verdicts:
        for level, lines in ("warning", verdict.warnings), ("error", verdict.errors):
            for line in lines:
                typer.echo(f"{level}: {line}", err=True)
        print(f"{verdict.path}: this {verdict.kind} {'has errors' if verdict.errors else 'passes'}")
        for flavor, hosts in verdict.hosts_by_flavor.items():
            from weighbridge.topology.review import some

            print(f"  {flavor} can go to {some(hosts) or 'no host'}")
    if any(verdict.errors for verdict in verdicts):
        raise typer.Exit(InputError.exit_code)
