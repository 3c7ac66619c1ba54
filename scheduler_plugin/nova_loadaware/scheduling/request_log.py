"""What the plugin logs about a request. Other tools read these lines, so their form is fixed."""

import contextlib
import math
import threading
from collections.abc import Iterator, Mapping, Sequence

import nova.conf
import numpy as np
from oslo_log import log as logging

from nova_loadaware.arithmetic.loads import RESOURCES
from nova_loadaware.scheduling.request import instance_of
from nova_loadaware.scheduling.survey import Survey, listing

CONF = nova.conf.CONF
LOG = logging.getLogger(__name__)

_MOST_CANDIDATES = 10


def _moment(survey: Survey) -> str:
    return f"snapshot={survey.snapshot.time or '-'} now={survey.now:.3f}"


class _Current(threading.local):
    """Nova serves a request on one thread, green or native, so that is where repeats are noticed."""

    def __init__(self) -> None:
        self.spec: object = None
        self.said: set[str] = set()
        self.refusals: Mapping[str, str] = {}


class RequestLog:
    def __init__(self) -> None:
        self._current = _Current()
        self._advised: set[str] = set()
        self._lasting: dict[str, str | None] = {}

    def first(self, spec: object, topic: str) -> bool:
        """Whether this is the first time that the topic comes up in the request."""
        current = self._current
        if spec is not current.spec:
            current.spec, current.said, current.refusals = spec, set(), {}
        is_new = topic not in current.said
        current.said.add(topic)
        return is_new

    def gaps(self, spec: object, survey: Survey, others: Sequence[str] = ()) -> None:
        if not LOG.isEnabledFor(logging.WARNING):
            return
        if guesses := survey.guesses():
            self.despite(spec, "guesses", guesses)
        causes = [gaps] if (gaps := survey.gaps()) else []
        if survey.any_measured:
            causes += others
        if causes and self.first(spec, "gaps"):
            extent = " in part" if survey.any_measured else ""
            LOG.warning("Load ignored%s for instance %s: %s", extent, instance_of(spec), "; ".join(causes))

    def doubts(self, source: str, doubts: Sequence[str]) -> None:
        if doubts:
            LOG.warning("Telemetry doubted: %s %s", source, listing(doubts, "; "))

    def lasting(self, consequence: str, problem: str | None) -> None:
        """Said when it changes, since a cloud may go on like this for good."""
        if problem and problem != self._lasting.get(consequence):
            LOG.warning("%s: %s", consequence, problem)
        self._lasting[consequence] = problem

    def despite(self, spec: object, topic: str, trouble: str) -> None:
        if self.first(spec, topic):
            LOG.warning("Load counted for instance %s, but %s", instance_of(spec), trouble)

    def complaints(self, spec: object, complaints: Sequence[str]) -> None:
        if complaints and self.first(spec, "complaints"):
            LOG.warning("Setting ignored for instance %s: %s", instance_of(spec), listing(complaints, "; "))

    def fault(self, spec: object, error: Exception) -> None:
        message = "Load ignored for instance %s: fault in nova_loadaware: %r"
        LOG.warning(message, instance_of(spec), error, exc_info=error)

    @contextlib.contextmanager
    def despite_failure(self, spec: object, consequence: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.despite(spec, consequence, f"{consequence}: {error}")

    def refused(self, spec: object, survey: Survey, reasons: Mapping[str, str], shadow: bool) -> None:
        self.first(spec, "refused")
        self._current.refusals = reasons
        LOG.info(
            "LoadFilter %s for instance %s: %s %s",
            "would have refused" if shadow else "refused",
            instance_of(spec),
            _moment(survey),
            listing([f"{host} ({reason})" for host, reason in reasons.items()]),
        )

    def refusals(self, spec: object) -> Mapping[str, str]:
        return self._current.refusals if spec is self._current.spec else {}

    def weighed(self, spec: object, survey: Survey, totals: np.ndarray) -> None:
        """List the best candidates."""
        if not LOG.isEnabledFor(logging.INFO):
            return
        best = np.argsort(-totals, kind="stable")[:_MOST_CANDIDATES].tolist()
        problem = survey.snapshot.problem
        LOG.info(
            "Load weighed for instance %s: %s hosts=%d %s%s",
            instance_of(spec),
            _moment(survey),
            len(totals),
            " ".join(_candidate(survey, index) for index in best),
            f"; at the last refresh the source {problem}" if problem and survey.any_measured else "",
        )

    def shadowed(self, spec: object, with_load: str, without: str) -> None:
        LOG.info(
            "Load shadowed for instance %s: with load %s, without %s", instance_of(spec), with_load, without
        )

    def narrow_choice(self, candidates: int, survey: Survey) -> None:
        """Warn, once in a worker's life, of Nova's settings that take the choice away from weighers."""
        subset, offered = CONF.filter_scheduler.host_subset_size, CONF.scheduler.max_placement_results
        if subset >= candidates > 1:
            self._advise(
                "host_subset_size", f"is {subset} with {candidates} eligible hosts, so placement is random"
            )
        if candidates >= offered or len(survey.snapshot.hosts) > offered:
            self._advise(
                "max_placement_results", f"is {offered}, so the least loaded host may not be offered"
            )

    def _advise(self, option: str, consequence: str) -> None:
        if option not in self._advised:
            self._advised.add(option)
            LOG.warning("Load may not decide: %s %s", option, consequence)


def _candidate(survey: Survey, index: int) -> str:
    loads = zip(RESOURCES, survey.shares[index].tolist(), strict=True)
    words = [f"{name}={'-' if math.isnan(load) else f'{load:.3f}'}" for name, load in loads]
    age = survey.ages[index]
    return f"{survey.hosts[index].host}[{' '.join(words)} age={'-' if math.isnan(age) else f'{age:.0f}'}]"
