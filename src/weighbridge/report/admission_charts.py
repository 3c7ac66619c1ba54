"""The pictures of an admission run's report."""

from markupsafe import Markup

from weighbridge.admission.books import Books
from weighbridge.report import page
from weighbridge.report.admission_summary import FIGURES, Point
from weighbridge.report.intervals import Difference


def _ends(found: Difference) -> tuple[float, float]:
    return (found.mean, found.mean) if found.low is None or found.high is None else (found.low, found.high)


def bars(points: list[Point], colours: dict[str, str]) -> Markup:
    with page.chart(11, 2 * (0.7 + 0.3 * len(points))) as figure:
        for axes, (key, title) in zip(figure.subplots(2, 3, sharey=True).flat, FIGURES.items(), strict=True):
            for row, point in enumerate(points):
                if found := point.figures.get(key):
                    axes.barh(row, found.mean, height=0.7, color=colours[point.arm])
                    axes.plot(_ends(found), [row, row], color=page.INK, linewidth=1.2)
            axes.set_yticks(range(len(points)), [each.arm for each in points], color=page.INK)
            axes.set_ylim(len(points) - 0.5, -0.5)
            axes.set_title(title, loc="left")
            axes.grid(axis="x")
        return page.svg(figure, "Each arm's figures, with 95 % intervals")


def sweep(factor: str, points: list[Point], colours: dict[str, str]) -> Markup:
    """The campaign as it is written is the level 1 of every factor."""
    own = sorted((each for each in points if each.factor in (factor, None)), key=lambda each: each.level)
    levels = sorted({each.level for each in own})
    with page.chart(11, 4.6) as figure:
        for axes, (key, title) in zip(figure.subplots(2, 3).flat, FIGURES.items(), strict=True):
            for arm, colour in colours.items():
                line = {
                    levels.index(e.level): e.figures[key] for e in own if e.arm == arm and key in e.figures
                }
                lows, highs = ([_ends(each)[end] for each in line.values()] for end in (0, 1))
                axes.plot(list(line), [each.mean for each in line.values()], ".-", color=colour, label=arm)
                axes.fill_between(list(line), lows, highs, color=colour, alpha=0.18, linewidth=0)
            axes.set_xticks(range(len(levels)), [f"{level:g}\N{MULTIPLICATION SIGN}" for level in levels])
            axes.set_title(title, loc="left")
            axes.grid(axis="y")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=5)
        return page.svg(figure, f"Each figure as {factor} varies, with 95 % intervals")


def finishes(books: Books, colour: str) -> Markup:
    """A row for each accepted request, on the trial's clock."""
    jobs = [job for job in books.jobs.values() if job.plans]
    with page.chart(11, min(14, 1.1 + 0.17 * len(jobs))) as figure:
        axes, rows = figure.add_subplot(), range(len(jobs))
        axes.hlines(
            rows,
            [j.request.submit_s for j in jobs],
            [j.request.due_s for j in jobs],
            page.RULE,
            linewidth=5,
            label="submission to deadline",
        )
        axes.plot(
            [j.plans[0].finish_s for j in jobs],
            rows,
            "|",
            color=page.INK,
            markersize=9,
            label="planned finish",
        )
        for is_missed, shade, label in (False, colour, "actual finish"), (True, "#d55e00", "late"):
            done = {row: j.finish_s for row, j in enumerate(jobs) if j.finish_s and j.is_missed == is_missed}
            axes.plot(list(done.values()), list(done), "o", color=shade, markersize=4.5, label=label)
        axes.set_yticks(rows, [job.request.name for job in jobs], fontsize=7)
        axes.set(ylim=(max(1, len(jobs)), -1), xlabel="seconds into the trial", ylabel="request")
        figure.legend(loc="outside upper right", ncols=4)
        return page.svg(figure, "Planned against actual finish times")
