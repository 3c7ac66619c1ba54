"""The time by Prometheus's clock, which dates the samples.

By this machine's own, a scheduler that is an hour behind would take hour-old load for fresh, and one that is
ahead would find none.
"""

import math
import time

from nova_loadaware.telemetry.doubts import Doubts
from nova_loadaware.telemetry.prometheus_client import Client

_PATIENCE_S = 2
_CLOSE_ENOUGH_S = 0.5
_WORTH_SAYING_S = 30


class PrometheusClock:
    """Starts at this machine's time, and runs on evenly between calls of set(), whatever that does."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._offset = time.time() - time.monotonic()
        self._their_latest = -math.inf

    def __call__(self) -> float:
        return time.monotonic() + self._offset

    def set(self, doubts: Doubts) -> None:
        """A failure changes nothing; the refresh that follows names its cause."""
        asked = time.monotonic()
        try:
            # A bare time() is a scalar to Prometheus, and a vector to VictoriaMetrics.
            [now] = self._client.get("query", {"query": "vector(time())"}, asked + _PATIENCE_S)["result"]
            theirs = float(now["value"][1])
        except Exception:
            return
        answered = time.monotonic()
        if theirs < self._their_latest - _WORTH_SAYING_S:
            # Until it has caught up it stores nothing, and would answer with what it stored the first time.
            doubts.note(
                "has a clock that was set back, so its samples cannot be trusted for a while", "clock"
            )
            return
        self._their_latest = max(theirs, self._their_latest)
        if asked - _CLOSE_ENOUGH_S <= theirs - self._offset <= answered + _CLOSE_ENOUGH_S:
            return
        self._offset = theirs - (asked + answered) / 2
        if abs(ahead := self() - time.time()) > _WORTH_SAYING_S:
            way = "ahead of" if ahead > 0 else "behind"
            doubts.note(
                f"has a clock that is {abs(ahead):.0f} s {way} this machine's, and is followed", "clock"
            )
