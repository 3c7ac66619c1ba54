"""Print a policy's oslo.config file, to be read after nova.conf.

Standard input is a JSON object of [loadaware] options, with values written as in nova.conf.
The policy starts from the filters and weighers in this machine's nova.conf.
"""

import argparse
import dataclasses
import json
import re
import sys
from collections.abc import Mapping, Sequence

from oslo_config import cfg

from nova_loadaware import own_settings, policies
from nova_loadaware.options import GROUP, Settings, typed


def fitted(
    stated: str | policies.Definition, options: object, conf: cfg.ConfigOpts, built_by_kit: bool = False
) -> policies.Policy:
    """The policy for a scheduler that has those settings of its own."""
    policy = policies.parse(stated, own_settings.of(conf, built_by_kit))
    shadow = typed(_as_texts(options) | policy.definition.options).get("shadow", own_settings.in_shadow(conf))
    return dataclasses.replace(policy, shadow=shadow and not built_by_kit)


def render(policy: policies.Policy, options: object, *, whole: bool = False) -> str:
    """Return the file's text. Raises ValueError, naming the cause, rather than write what would not work.

    Unless it is `whole`, it sets only what the policy changes.
    """
    texts = _as_texts(options) | _as_texts(policy.definition.options)
    settings = Settings(**typed(texts))
    if (policy.needs_telemetry or policy.rebalances) and not settings.prometheus_url:
        raise ValueError(f"{policy.name} needs prometheus_url")
    from nova_loadaware.rehearsal import rehearse  # imports Nova, which is slow: bad input is refused first

    rehearse(policy, settings)

    stated = {name: text for name, text in texts.items() if text}
    lines = [own_settings.HEADING + policy.name, *[own_settings.WITH_MOVES] * policy.rebalances]
    ours = policy.settings() if whole else policy.changes()
    sections: dict[str, Mapping[str, policies.Value]] = {**ours, GROUP: stated}
    for section, values in sections.items():
        lines += ["", f"[{section}]"]
        for option, value in values.items():
            if not isinstance(value, list):
                value = [str(value)]
            # Of the lists, only this one is a repeated key.
            entries = value if option == "available_filters" else [",".join(value)]
            lines += [f"{option} = {_escape(entry)}" for entry in entries]
    return "\n".join(lines) + "\n"


def _as_texts(options: object) -> dict[str, str]:
    if not isinstance(options, dict):
        raise ValueError("the options must be a JSON object")
    for name, value in options.items():
        if type(value) not in (str, int, float, bool):
            raise ValueError(f"{name} must be a string, not {type(value).__name__}")
        if re.search(r"[\x00-\x08\x0a-\x1f\x85\u2028\u2029\ud800-\udfff]", str(value)):
            raise ValueError(f"{name} must not hold a newline or other control character")
    return {name: str(value) for name, value in sorted(options.items())}


def _escape(text: str) -> str:
    # oslo.config reads both $$ and \$ as a dollar. After a backslash only the second keeps that backslash.
    text = re.sub(r"\\?\$", lambda found: "$$" if found[0] == "$" else r"\\$", text)
    # It also strips spaces, and then one pair of quotes.
    return f'"{text}"' if text != text.strip() or text.startswith(('"', "'")) else text


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m nova_loadaware.render", description=__doc__)
    parser.add_argument("policy", help=policies.CHOICES)
    parser.add_argument(
        "--config-file",
        action="append",
        default=[],
        help="the scheduler's own; by default, Nova's usual files",
    )
    arguments = parser.parse_args(argv)
    try:
        options, files = json.load(sys.stdin), own_settings.files(arguments.config_file)
        policy = fitted(arguments.policy, options, own_settings.read(files))
        if policy.needs_own and not files:
            raise ValueError(
                f"{policy.name}{' in shadow mode' * policy.shadow} starts from the cloud's own filters and "
                "weighers, and no nova.conf was found. Name the scheduler's with --config-file"
            )
        sys.stdout.write(render(policy, options))
    except json.JSONDecodeError as error:
        print(f"error: standard input is not JSON: {error}", file=sys.stderr)
        return 2
    except (ValueError, OSError, cfg.Error) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
