"""A move, and a rebalancer's turn, as text. Takes plain JSON, and imports nothing of Nova's."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

_RESOURCES = {
    "cpu_cores": "CPU",
    "ram_mb": "RAM",
    "disk_mbyte_s": "disk",
    "net_mbit_s": "network",
    "disk_iops": "IOPS",
}
_MOST_HOSTS = 10


def of_move(move: Mapping[str, Any]) -> str:
    when = datetime.fromtimestamp(move["time"], UTC)
    return (
        f"{when:%F %T} UTC {move['result']}: {move['name']!r} ({move['instance']}) from {move['source']} to "
        f"{move['target']}. {move['source']} is expected at {move['level']:.0%} of its "
        f"{_RESOURCES[move['resource']]}, give or take {move['swing']:.0%}, and "
        f"the move lowers the risk by {move['gain']:.2f}."
        + f" {move['cause']}." * bool(move["cause"])
        + " Nova marked the VM ERROR, but it runs on, and has been marked ACTIVE again." * move["is_restored"]
    )


def _circumstances(turn: Mapping[str, Any]) -> list[str]:
    lines = [f"No move was looked for: {turn['held']}."] if turn["held"] else []
    by_cause = defaultdict(list)
    for host, cause in turn["left_out"].items():
        by_cause[cause].append(host)
    for cause, hosts in by_cause.items():
        more = f" and {len(hosts) - _MOST_HOSTS} more" * (len(hosts) > _MOST_HOSTS)
        lines.append(f"Left out, as {cause}: {', '.join(hosts[:_MOST_HOSTS])}{more}.")
    return lines


def _conclusion(turn: Mapping[str, Any]) -> list[str]:
    if turn["problem"]:
        return [f"Stopped: {turn['problem']}."]
    if not turn["moves"]:
        return [] if turn["held"] else ["No move that is allowed would gain enough."]
    if turn["shadow"]:
        return ["Nothing was moved, as the plugin is in shadow mode."]
    return [] if turn["apply"] else ["Nothing was moved. --apply makes these moves."]


class Narrator:
    """Of several turns in a row, it repeats nothing that is unchanged."""

    def __init__(self) -> None:
        self._last: object = None

    def news(self, turn: Mapping[str, Any], told: bool = False) -> list[str]:
        """With `told`, the moves have been said as they happened."""
        moves, rest = (
            [] if told else turn["settled"] + turn["restored"] + turn["moves"],
            _circumstances(turn) + _conclusion(turn),
        )
        gist = [(each["instance"], each["target"], each["result"]) for each in moves], rest
        is_new, self._last = gist != self._last, gist
        return [*map(of_move, moves), *rest] if is_new else []


def has_failed(turn: Mapping[str, Any]) -> bool:
    return bool(turn["problem"]) or any(each["result"] in ("failed", "not begun") for each in turn["moves"])
