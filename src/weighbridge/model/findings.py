"""What is wrong with a user's file, and where."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Source:
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


@dataclass(frozen=True)
class Finding:
    level: Literal["error", "warning"]
    cause: str
    keys: Keys = ()  # from a variable, a group or a host downwards
    source: Source | None = None  # where the keys would not find it
    is_misfit: bool = False  # no declared host has room for a flavor

    def __str__(self) -> str:
        subject = "" if self.cause.startswith(self.keys[:1]) else ".".join(self.keys)
        return ": ".join(str(part) for part in (self.source, subject, self.cause) if part)


def mistake(cause: str, *keys: str) -> Finding:
    return Finding("error", cause, keys)


class Rule(NamedTuple):
    words: str
    holds: Callable[[Any], object]


def whole_from(least: int) -> Rule:
    """As in Nova, it may be in quotes."""
    return Rule(
        f"a whole number from {least} up", lambda n: re.fullmatch("[0-9]+", str(n)) and int(n) >= least
    )


AMOUNT = Rule("a number above 0", lambda value: type(value) in (int, float) and 0 < value < math.inf)
COUNT = Rule("a whole number above 0", lambda value: type(value) is int and value > 0)
TEXT = Rule("text", lambda value: not isinstance(value, dict | list))
SWITCH = Rule("true or false", lambda value: isinstance(value, bool))
LIST = Rule("a list", lambda value: isinstance(value, list))
MAPPING = Rule("a mapping", lambda value: isinstance(value, dict))


def of_mapping(
    keys: Keys, entry: object, rules: Mapping[str, Rule], required: Iterable[str] = ()
) -> Iterator[Finding]:
    if not isinstance(entry, dict):
        yield mistake(f"must be a mapping of {', '.join(rules)}", *keys)
        return
    yield from (mistake(f"{key} is missing", *keys) for key in required if key not in entry)
    for key, value in entry.items():
        if key not in rules:
            yield mistake(f"unknown key; the keys are {', '.join(rules)}", *keys, key)
        elif not rules[key].holds(value):
            yield mistake(f"must be {rules[key].words}, not {value!r}", *keys, key)
