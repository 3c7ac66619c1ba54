"""The policies that are tried, and the file that deploys one."""

import base64
import dataclasses
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from nova_loadaware import policies
from nova_loadaware.policies import Definition
from weighbridge import policy_files
from weighbridge.errors import file_errors
from weighbridge.policy_files import SECTION

CONTROL = "nova-share"
USUAL = ("headroom", "minmax", "headroom+rebalance")
FILES = FILE, _PACKAGE = "policy.yml", "package.zip"
_HISTORY_WINDOWS_S = (6 * 3600, 7 * 86400)  # either side of the default


class Candidate(NamedTuple):
    policy: str
    options: dict[str, str]  # those that were tuned
    definition: Definition

    @property
    def rebalances(self) -> bool:
        return policies.parse(self.definition).rebalances


def tuned(stated: Sequence[str], baseline: Definition, has_hints: bool, span_s: float) -> list[Candidate]:
    """The control comes first, and each policy before its variants."""
    found = []
    for policy in map(policy_files.load, dict.fromkeys([CONTROL, *stated])):
        name = policy_files.name_of(policy)
        base = _in_place_of(baseline, policy) if isinstance(policy, str) else _as_bound(baseline, policy)
        parsed, choices = policies.parse(base), dict[str, list[str]]()
        if parsed.looks_back and not parsed.rebalances:  # beside moves, placement's options matter little
            choices["history_window"] = [str(each) for each in _HISTORY_WINDOWS_S if each < span_s]
            choices["use_hints"] = ["false"] * has_hints
        elif name.startswith("minmax"):
            choices["min_load_range"] = ["0.5"]
        for values in itertools.product(*(["", *each] for each in choices.values())):
            options = {option: value for option, value in zip(choices, values, strict=True) if value}
            called = policy_files.name_with(name, options)
            found.append(Candidate(name, options, policy_files.extended(base, called, options)))
    return found


def _in_place_of(baseline: Definition, name: str) -> Definition:
    """A built-in policy on the baseline's cloud: with its filters and multipliers, but not its plugin."""

    def others(classes: Sequence[str]) -> list[str]:
        return [each for each in classes if not each.startswith("nova_loadaware.")]

    nova = {section: dict(options) for section, options in baseline.nova.items()}
    nova.get(SECTION, {}).pop("host_subset_size", None)
    if listed := baseline.listed("weight_classes"):
        nova[SECTION]["weight_classes"] = ",".join(others(listed))
    options = {option: text for option, text in baseline.options.items() if option != "shadow"}
    return dataclasses.replace(
        baseline, name=name, extends=name, weighers=others(baseline.weighers), nova=nova, options=options
    )


def _as_bound(baseline: Definition, own: Definition) -> Definition:
    """With the baseline's filters too. A candidate that may use more hosts would win for that alone."""
    filters = dict.fromkeys([*baseline.listed("enabled_filters"), *baseline.filters, *own.filters])
    return dataclasses.replace(own, filters=list(filters), package=own.package or baseline.package)


def as_file(definition: Definition) -> str:
    stated = {key: value for key, value in dataclasses.asdict(definition).items() if value}
    stated |= {"name": "advised", **({"package": _PACKAGE} if definition.package else {})}
    return yaml.safe_dump({"format": 1, "kind": "policy", **stated}, sort_keys=False, allow_unicode=True)


def write(definition: Definition, folder: Path) -> None:
    with file_errors(folder):
        if definition.package:
            (folder / _PACKAGE).write_bytes(base64.b64decode(definition.package))
        (folder / FILE).write_text(as_file(definition), "utf-8")
