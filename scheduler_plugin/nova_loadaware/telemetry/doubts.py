"""What the background thread has to say about its source. It may not log, so a request does that."""

import math
from collections.abc import Collection
from datetime import UTC, datetime

_MOST_KEPT = 100
_SAME_FAULT_S = 600  # a sample is read again at each step for as long as it is fresh


class Doubts:
    def __init__(self) -> None:
        self._by_topic: dict[tuple[str, ...], str] = {}
        self._impossible_until: dict[tuple[str, str], float] = {}

    def note(self, text: str, *topic: str) -> None:
        """The text follows the source's name. Only the latest on a topic is kept."""
        if len(self._by_topic) < _MOST_KEPT:
            self._by_topic[topic] = text

    def impossible(self, host: str, what: str, time: float) -> None:
        if 0 <= self._impossible_until.get((host, what), -math.inf) - time < _SAME_FAULT_S:
            return
        self._impossible_until[host, what] = time
        when = f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"
        self.note(f"gave an impossible {what} value for {host} at {when}, which was dropped", host, what)

    def on(self, hosts: Collection[object]) -> list[str]:
        return [text for (subject, *_), text in self._by_topic.items() if subject in hosts]

    def take(self) -> list[str]:
        """Each is handed out once, to one thread."""
        taken = [self._by_topic.pop(topic, None) for topic in self._by_topic.copy()]
        return [text for text in taken if text]
