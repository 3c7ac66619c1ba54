"""What the rebalancer counts."""

import collections
import time
from pathlib import Path

from nova_loadaware.rebalancing.rebalancer import Turn
from nova_loadaware.state.metrics_file import Family, MetricsFile

_MOVES, _TURNS = "loadaware_moves_total", "loadaware_rebalancer_turns_total"
_RESULTS = {"moved": "moved", "failed": "failed", "not begun": "not_begun"}
_HEARTBEAT = "loadaware_rebalancer_heartbeat_timestamp_seconds"
FAMILIES = {
    _MOVES: Family(
        "counter", "Moves that have ended.", tuple(f'{{result="{each}"}}' for each in _RESULTS.values())
    ),
    _TURNS: Family(
        "counter",
        "Turns. One is held by the rebalancer's own rules, and stopped by a fault or by stale telemetry.",
        tuple(f'{{outcome="{each}"}}' for each in ("planned", "held", "stopped")),
    ),
    "loadaware_move_budget": Family("gauge", "Moves that the budget has left."),
    _HEARTBEAT: Family("gauge", "When the service last ended a turn."),
}


def publish(folder: Path, turn: Turn, is_service: bool) -> None:
    """Raises OSError. A turn that was asked for by hand promises no further one, so it sets no gauge."""
    ended = (_RESULTS[each.result] for each in turn.settled + turn.moves if each.result in _RESULTS)
    counts = collections.Counter(f'{_MOVES}{{result="{each}"}}' for each in ended)
    counts[f'{_TURNS}{{outcome="{"stopped" if turn.problem else "held" if turn.held else "planned"}"}}'] = 1
    gauges = {_HEARTBEAT: time.time()} | ({} if turn.problem else {"loadaware_move_budget": turn.budget})
    MetricsFile(folder / "loadaware_rebalancer.prom", FAMILIES).update(counts, gauges if is_service else {})
