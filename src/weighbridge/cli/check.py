"""`weighbridge check`, and the same review for the commands that build or measure."""

import dataclasses
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

import typer

from weighbridge.cli.options import AsJson
from weighbridge.errors import InputError
from weighbridge.inputs import inventory_files, read_yaml, survey_yaml, unpacked_name
from weighbridge.model.findings import Finding
from weighbridge.model.testbed import Testbed
from weighbridge.testbed.ansible import describe

Kind = Literal["inventory", "campaign", "admission campaign", "workload", "scenario", "policy"]


@dataclasses.dataclass
class Verdict:
    path: str
    kind: str
    errors: list[str] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)
    hosts_by_flavor: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    findings: list[Finding] = dataclasses.field(default_factory=list)  # those lines that have a key or a line

    def add(self, findings: Iterable[Finding]) -> None:
        from weighbridge.topology.sources import Sources

        sources = Sources(Path(self.path))
        for each in findings:
            line = str(each := dataclasses.replace(each, source=each.source or sources.find(each.keys)))
            if line not in (lines := self.errors if each.level == "error" else self.warnings):
                lines.append(line)
                self.findings.append(each)

    @property
    def misfits(self) -> set[str]:
        return {str(each) for each in self.findings if each.is_misfit}


def kind_of(path: Path) -> Kind:
    if path.is_dir():
        has_tables = any(unpacked_name(each).suffix.casefold() == ".csv" for each in path.iterdir())
        return "scenario" if has_tables and not (path / "group_vars").is_dir() else "inventory"
    if path.suffix.casefold() == ".conf":
        return "policy"
    top_keys = survey_yaml(path).top_keys
    if "kind" in top_keys and str(read_yaml(path).get("kind")).casefold() == "policy":
        return "policy"
    if top_keys & {"kind", "offers"}:
        return "admission campaign"
    if top_keys & {"vms", "hosts"}:
        return "scenario"
    if top_keys & {"inside", "outside", "parser", "stresses"}:
        return "workload"
    return "campaign" if top_keys & {"format", "policies", "measured"} else "inventory"


def check_inventory(verdict: Verdict) -> Testbed:
    from weighbridge.topology.sources import Sources

    path = Path(verdict.path)
    with ThreadPoolExecutor(1) as beside:
        described = beside.submit(describe, path)
        from weighbridge.topology import review, variables  # takes as long as Ansible, since it imports Nova
    try:
        testbed = described.result()
    except InputError as error:  # Ansible does not say which file of variables it could not parse
        broken = Sources(path).syntax_errors() if "YAML parsing" in str(error) else ()
        raise InputError("\n".join(broken) or str(error)) from error
    for file in inventory_files(path):
        verdict.warnings += (f"{each}, and Ansible takes only the last" for each in survey_yaml(file).repeats)
    fitted = review.fits(testbed)
    verdict.add(variables.review(path, testbed.groups))
    verdict.add(review.review(testbed, fitted))
    verdict.hosts_by_flavor = {name: sorted(fit.possible_hosts) for name, fit in fitted.items()}
    return testbed


def _check_campaign(verdict: Verdict, testbeds: list[Testbed]) -> None:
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
    from weighbridge.topology.review import review_campaign

    for testbed in testbeds:
        verdict.add(review_campaign(campaign, testbed))
    if not testbeds:
        verdict.add(review_campaign(campaign))


def _examine(verdicts: list[Verdict]) -> None:
    """Inventories come first, so that campaigns can be held against them."""
    testbeds = []
    for verdict in sorted(verdicts, key=lambda each: each.kind != "inventory"):
        path = Path(verdict.path).absolute()
        try:
            if verdict.kind == "inventory":
                testbeds.append(check_inventory(verdict))
            elif verdict.kind == "scenario":
                from weighbridge import scenario

                verdict.warnings += scenario.load(path).warnings
            elif verdict.kind == "policy":
                from weighbridge import policy_files

                policy_files.load(str(path))
            elif verdict.kind == "workload":
                from weighbridge.workloads import definition

                definition.read(path)
            elif not verdict.errors:
                _check_campaign(verdict, testbeds)
        except InputError as error:
            verdict.errors.append(str(error))


def _parts_of(path: Path) -> list[Path]:
    """A project, as `init` makes it, stands for its inventory, its campaigns and their workloads."""
    from weighbridge.workloads.files import yaml_files

    if not (path / "inventory").is_dir():
        return [path]
    return [path / "inventory", *yaml_files(path / "campaigns"), *yaml_files(path / "campaigns/workloads")]


def _verdict_on(path: Path) -> Verdict:
    try:
        return Verdict(str(path), kind_of(path))
    except InputError as error:
        return Verdict(str(path), "file", [str(error)])


def check_all(paths: list[Path]) -> list[Verdict]:
    _examine(verdicts := [_verdict_on(part) for path in paths for part in _parts_of(path)])
    return verdicts


def approve(inventory: Path, campaign: Path | None = None) -> None:
    """Print what `check` would, and raise its errors.

    A flavor that fits no declared host stops nothing, since the cloud may have aggregates made by hand.
    """
    verdicts = [Verdict(str(inventory), "inventory"), *([_verdict_on(campaign)] if campaign else [])]
    _examine(verdicts)
    for verdict in verdicts:
        for line in (*verdict.warnings, *filter(verdict.misfits.__contains__, verdict.errors)):
            typer.echo(f"warning: {line}", err=True)
    if errors := [line for each in verdicts for line in each.errors if line not in each.misfits]:
        raise InputError("\n".join(errors))


def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Projects, inventories, campaigns, workloads, scenarios or policies."
        ),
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
