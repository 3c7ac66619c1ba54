"""The policies of a replay: those that are named, each once for every combination of its swept values."""

import base64
import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence

from nova_loadaware import policies
from nova_loadaware.options import GROUP, OPTIONS
from weighbridge import policy_files
from weighbridge.errors import InputError
from weighbridge.policy_files import AS_RUN, SECTION, name_of

Arm = str | policies.Definition
MOST_ARMS = 1000


def parse_sweeps(texts: Sequence[str]) -> dict[str, list[str]]:
    """From POLICY.OPTION=A,B."""
    sweeps = {}
    for text in texts:
        key, _, values = text.partition("=")
        if key.strip() in sweeps:
            raise InputError(f"--set {key} is given twice; list its values in one")
        sweeps[key.strip()] = [value.strip() for value in values.split(",")]
        if not all(sweeps[key.strip()]):
            raise InputError(f"--set {text}: expected POLICY.OPTION=VALUE,VALUE")
    return sweeps


def resolve(stated: Sequence[str], sweeps: Mapping[str, Sequence[str]]) -> list[Arm]:
    named = {each: each if each == AS_RUN else policy_files.load(each) for each in stated}
    swept: dict[str, dict[str, Sequence[str]]] = {each: {} for each in stated}
    prefixes = {
        f"{name}.": each for each in stated if each != AS_RUN for name in (each, name_of(named[each]))
    }
    for key, values in sweeps.items():
        if not (prefix := max(filter(key.startswith, prefixes), key=len, default="")):
            raise InputError(f"--set {key}: must begin with one of the policies, {', '.join(prefixes)}")
        swept[prefixes[prefix]][key.removeprefix(prefix)] = values
    if (count := sum(math.prod(map(len, each.values())) for each in swept.values())) > MOST_ARMS:
        raise InputError(f"--set makes {count:,} policies, and the limit is {MOST_ARMS:,}")
    arms = [
        varied(named[each], dict(zip(swept[each], values, strict=True)))
        for each in stated
        for values in itertools.product(*swept[each].values())
    ]
    for name, count in Counter(map(name_of, arms)).items():
        if count > 1:
            raise InputError(f"a policy is named twice: {name}")
    return arms


def varied(policy: Arm, values: Mapping[str, str]) -> Arm:
    """An option is the plugin's, or else of [filter_scheduler], or else is written SECTION.OPTION."""
    if not values:
        return policy
    uses_plugin, sections = policies.parse(policy).needs_telemetry, dict[str, dict[str, str]]()
    for key, value in values.items():
        section, _, option = key.rpartition(".")
        is_ours = option in {each.name for each in OPTIONS}
        if is_ours and not section and option in policy_files.novas_options()[SECTION]:
            if uses_plugin:
                raise InputError(
                    f"--set: both Nova and the plugin have {key}; write {SECTION}.{key} or {GROUP}.{key}"
                )
            is_ours = False
        sections.setdefault(section or (GROUP if is_ours else SECTION), {})[option] = value
    if (options := sections.pop(GROUP, {})) and not uses_plugin:
        raise InputError(
            f"--set: {name_of(policy)} does not use the plugin, so {min(options)} changes nothing"
        )
    nova = {
        section: policy_files.in_novas_words(section, each, "--set") for section, each in sections.items()
    }
    definition = policy_files.extended(policy, policy_files.name_with(name_of(policy), values), options, nova)
    policy_files.check(definition, "--set")
    return definition


def settings_of(arm: Arm) -> dict[str, dict[str, policies.Value]]:
    """For the record."""
    if arm == AS_RUN:
        return {}
    stated, sections = (policy := policies.parse(arm)).definition, policy.settings()
    if stated.options:
        sections[GROUP] = dict(stated.options)
    if stated.package:
        sections["package"] = {"sha256": hashlib.sha256(base64.b64decode(stated.package)).hexdigest()}
    return sections
