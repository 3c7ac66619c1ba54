"""What the plugin logs about a request. Other tools read these lines, so their form is fixed."""

import heapq
import threading
from collections.abc import Sequence
from typing import Any

from oslo_log import log as logging

from nova_loadaware.arithmetic import RESOURCES, over_limit
from nova_loadaware.survey import Survey, listing

LOG = logging.getLogger(__name__)

_MOST_CANDIDATES = 10


def _instance(spec: Any) -> str:
    return spec.instance_uuid if spec is not None and "instance_uuid" in spec else "unknown"


def _moment(survey: Survey) -> str:
    return f"snapshot={survey.snapshot.time or '-'} now={survey.now:.3f}"


class RequestLog(threading.local):
    """Nova serves a request on one thread, green or native, so that is where repeats are noticed."""

    def __init__(self) -> None:
        self._spec: object = None
        self._said: set[str] = set()

    def _first(self, spec: object, topic: str) -> bool:
        if spec is not self._spec:
            self._spec, self._said = spec, set()
        is_new = topic not in self._said
        self._said.add(topic)
        return is_new

    def gaps(self, spec: object, survey: Survey) -> None:
        if LOG.isEnabledFor(logging.WARNING) and (gaps := survey.gaps()) and self._first(spec, "gaps"):
            extent = " in part" if survey.any_measured else ""
            LOG.warning("Load ignored%s for instance %s: %s", extent, _instance(spec), gaps)

    def fault(self, spec: object, error: Exception) -> None:
        if self._first(spec, "fault"):
            message = "Load ignored for instance %s: fault in nova_loadaware: %r"
            LOG.warning(message, _instance(spec), error, exc_info=error)

    def refused(self, spec: object, survey: Survey, indexes: Sequence[int], limits: Sequence[float]) -> None:
        if not indexes or not LOG.isEnabledFor(logging.INFO):
            return
        reasons = []
        for index in indexes:
            excess = over_limit(survey.loads[index], limits)
            words = ", ".join(
                f"{name} {load:.3f} is over {name}_limit {limit:g}" for name, load, limit in excess
            )
            reasons.append(f"{survey.hosts[index].host} ({words})")
        LOG.info(
            "LoadFilter refused for instance %s: %s %s", _instance(spec), _moment(survey), listing(reasons)
        )

    def weighed(self, spec: object, survey: Survey, scores: Sequence[Sequence[float]]) -> None:
        """List the candidates that load favours most; `scores` has a row for each resource."""
        # Nova weighs a multi-create's last instance twice, the second time for alternates.
        if not LOG.isEnabledFor(logging.INFO) or not self._first(spec, f"weighed {_instance(spec)}"):
            return
        totals = list(map(sum, zip(*scores, strict=True)))
        best = heapq.nlargest(_MOST_CANDIDATES, range(len(totals)), key=totals.__getitem__)
        problem = survey.snapshot.problem
        LOG.info(
            "Load weighed for instance %s: %s hosts=%d %s%s",
            _instance(spec),
            _moment(survey),
            len(totals),
            " ".join(_candidate(survey, index) for index in best),
            f"; at the last refresh the source {problem}" if problem and survey.any_measured else "",
        )


def _candidate(survey: Survey, index: int) -> str:
    loads, summary = survey.loads[index], survey.summaries[index]
    words = [
        f"{name}={'-' if load is None else f'{load:.3f}'}"
        for name, load in zip(RESOURCES, loads, strict=True)
    ]
    times = (
        [time for time, load in zip(summary.times, loads, strict=True) if load is not None] if summary else []
    )
    words.append(f"age={survey.now - min(times):.0f}" if times else "age=-")
    return f"{survey.hosts[index].host}[{' '.join(words)}]"
