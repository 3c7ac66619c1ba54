"""Host load as the scheduler sees it: the plugin's own source, host matching and arithmetic."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nova_loadaware.arithmetic.loads import last_step_before
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings, typed
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import Batch, Sample, TelemetryError
from nova_loadaware.scheduling.survey import Survey
from weighbridge.campaign.results import RESOURCES, Load, LoadSample
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.importers.prometheus import on_this_machine

_STEPS_IN_AN_ANSWER = 1000  # Prometheus refuses over 11,000, and each answer has a time limit


@dataclass(frozen=True)
class Reading:
    load: Load
    gaps: str | None  # which loads are unknown, and why


@dataclass
class _Host:
    host: str
    nodename: str
    host_ip: object = None


@dataclass(frozen=True)
class Recording:
    """One answer of a source, played back a step at a time."""

    name: str
    samples: Sequence[Sample]  # oldest first for each host

    def fetch(self, after: float, until: float, step: int) -> Batch:
        return Batch([sample for sample in self.samples if after < sample.time <= until])


class Telemetry:
    def __init__(self, cloud: Cloud, options: Mapping[str, str] | None = None) -> None:
        self._texts = {"prometheus_url": cloud.prometheus_url, **cloud.loadaware, **(options or {})}
        try:
            self.settings = Settings(**typed(on_this_machine(self._texts) | cloud.login()))
        except ValueError as error:
            raise InputError(f"cloud {cloud.name}: [loadaware]: {error}") from error
        self._source = PrometheusSource(self.settings)
        self._hosts = [_Host(name, name, compute.address) for name, compute in cloud.computes.items()]

    @property
    def changed_options(self) -> dict[str, str]:
        """The plugin's options that are not at their default."""
        ours, usual = vars(self.settings), vars(Settings())
        return {name: text for name, text in self._texts.items() if ours[name] != usual[name]}

    @property
    def lag_s(self) -> float:
        """How long a change in load takes to reach the scheduler in full."""
        settings = self.settings
        cache_s = settings.sample_delay + settings.sample_interval + settings.refresh_interval
        return settings.rate_window + cache_s

    @property
    def history_s(self) -> int:
        return self.settings.history_window

    def current(self) -> Reading:
        monitor = Monitor(self._source, self.settings)
        monitor.refresh()
        return self._read(monitor)

    def history(self, start: float, end: float) -> list[LoadSample]:
        """What current() would have said at each of the plugin's steps."""
        step = self.settings.sample_interval
        first = last_step_before(start, step)
        last = last_step_before(min(end, time.time() - self.settings.sample_delay), step)
        fetched: list[Sample] = []
        span_s = _STEPS_IN_AN_ANSWER * step
        try:
            for after in range(first - 2 * step, last, span_s):
                fetched += self._source.fetch(after, min(after + span_s, last), step).samples
        except TelemetryError as error:
            raise WeighbridgeError(f"{self._source.name} {error}") from error
        now = first
        monitor = Monitor(Recording(self._source.name, fetched), self.settings, clock=lambda: now)
        samples = []
        for now in range(first, last + 1, step):
            monitor.refresh(until=now)
            samples += [
                LoadSample(time=now, host=host, resource=resource, load=share)
                for host, shares in self._read(monitor).load.items()
                for resource, share in shares.items()
            ]
        return samples

    def _read(self, monitor: Monitor) -> Reading:
        survey = Survey(monitor, self._hosts)
        load = {
            host.host: dict(zip(RESOURCES, shares, strict=True))
            for host, shares in zip(self._hosts, survey.loads, strict=True)
        }
        return Reading(load, survey.gaps())
