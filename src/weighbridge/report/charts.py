"""The pictures of a campaign's report."""

import math
from collections import defaultdict

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from weighbridge.campaign.results import RESOURCES, LoadSample, Results, Trial
from weighbridge.report import page, summary

RESOURCE_COLOURS = {"cpu": "#d55e00", "ram": "#a8b0bb", "disk": "#7a5195", "net": "#009e73"}
_HOSTS_IN_A_ROW = 3
_LABEL_WIDTH = 0.04  # of a panel; VMs that arrive closer together share a label


def performance(results: Results, vm: str) -> Markup | None:
    """Throughput beside latency, a bar for each complete trial."""
    trials = [trial for trial in results.trials if trial.status == "complete"]
    if not trials:
        return None
    colours = page.policy_colours(results.run.campaign.policies)
    measurements = [trial.measurements[vm] for trial in trials]
    panels = {
        f"{measurements[0].unit}/s (more is better)": [each.throughput for each in measurements],
        "p95 latency, ms (less is better)": [each.p95_ms for each in measurements],
    }
    rows = range(len(trials))
    with page.chart(5.4, 0.45 + 0.36 * len(trials)) as figure:
        for axes, (title, values) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
            lengths = [value or 0 for value in values]
            bars = axes.barh(rows, lengths, height=0.72, color=[colours[trial.policy] for trial in trials])
            axes.bar_label(bars, [summary.figure(value) for value in values], padding=4, weight="bold")
            axes.set_title(title, loc="left", fontsize=9, color=page.MUTED)
            axes.set_yticks(rows, [summary.label(results, trial) for trial in trials])
            axes.tick_params(length=0, labelcolor=page.INK)
            axes.set(xticks=[], xlim=(0, 1.35 * max(lengths) or 1), ylim=(len(trials) - 0.5, -0.5))
            axes.spines["bottom"].set_visible(False)
        return page.svg(figure, f"Throughput and latency of {vm} under each policy")


def host_load(results: Results, trial: Trial) -> Markup | None:
    """A panel for each host, with its VMs' arrivals and the measured window."""
    samples = results.host_load(trial)
    if not (loads := [sample.load for sample in samples if sample.load is not None]):
        return None
    series: dict[tuple[str, str], list[LoadSample]] = defaultdict(list)
    for sample in samples:
        series[sample.host, sample.resource].append(sample)
    hosts = list(results.run.hosts)
    columns = min(len(hosts), _HOSTS_IN_A_ROW)
    rows = math.ceil(len(hosts) / columns)
    with page.chart(11, 0.3 + 2.1 * rows) as figure:
        for position, host in enumerate(hosts, 1):
            axes = figure.add_subplot(rows, columns, position)
            for resource, name in RESOURCES.items():
                line = series[host, resource]
                axes.plot(
                    [sample.time - trial.started_at for sample in line],
                    [math.nan if sample.load is None else sample.load for sample in line],
                    color=RESOURCE_COLOURS[resource],
                    linewidth=1.6,
                    label=name,
                )
            axes.set_title(host, loc="left")
            axes.set(ylim=(0, 1.08 * max(1, *loads)), xlabel="seconds into the trial")
            axes.set_xlim(0, max(1, max(sample.time for sample in samples) - trial.started_at))
            _mark_events(axes, trial, host)
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.grid(axis="y")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=5)
        return page.svg(figure, f"Load of each host under {summary.label(results, trial)}")


def _mark_events(axes: Axes, trial: Trial, host: str) -> None:
    if trial.measured_from and trial.measured_until:
        window = trial.measured_from - trial.started_at, trial.measured_until - trial.started_at
        axes.axvspan(*window, color="#fdf0c8", linewidth=0, zorder=0, label="measured window")
    labels: list[tuple[float, list[str]]] = []
    label_width_s = _LABEL_WIDTH * axes.get_xlim()[1]
    for placement in trial.placements:
        if placement.host == host:
            arrival = placement.requested_at - trial.started_at
            axes.axvline(arrival, color=page.MUTED, linewidth=0.7, linestyle=":")
            if not labels or arrival - labels[-1][0] > label_width_s:
                labels.append((arrival, []))
            labels[-1][1].append(placement.name)
    for arrival, names in labels:
        axes.annotate(
            ", ".join(names),
            (arrival, 1),
            xycoords=("data", "axes fraction"),
            xytext=(2, 0),
            textcoords="offset points",
            rotation=90,
            verticalalignment="top",
            fontsize=7.5,
            color=page.MUTED,
            clip_on=True,
            in_layout=False,
        )
