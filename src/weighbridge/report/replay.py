"""Writes a replay's report.html and summary.json, from its results folder alone."""

import base64
import io

import numpy as np
from PIL import Image, ImageColor

from weighbridge.campaign.json_files import write_files
from weighbridge.campaign.results import RESOURCES
from weighbridge.replay.results import OVERLOADED, HeatMap, Results
from weighbridge.report import page, replay_summary
from weighbridge.report.replay_summary import Summary

_BLUES = (
    *("#f3f8fe", "#e3eef9", "#d3e4f3", "#c2d9ee", "#a8cee4"),
    *("#8abfdd", "#69add5", "#4e9acb", "#3686c0", "#2070b4"),
)
_HEAT_COLOURS = dict(zip("0123456789", _BLUES, strict=True)) | {OVERLOADED: "#e8450a"}
_PROFILE_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#7a5195", "#8c6d31")


def build(results: Results) -> Summary:
    summary = replay_summary.summarise(results)
    profiles = sorted({name for each in results.scenarios for name in (each.profiles or {}).values() if name})
    html = page.render(
        "replay.html",
        run=results.run,
        scenarios=results.scenarios,
        summary=summary,
        credits=sorted({scenario.credit for scenario in results.scenarios} - {""}),
        colours=page.policy_colours(results.run.policies),
        profile_colours={
            name: _PROFILE_COLOURS[i % len(_PROFILE_COLOURS)] for i, name in enumerate(profiles)
        },
        heat_colours=_HEAT_COLOURS,
        resources=RESOURCES,
        columns=replay_summary.columns_of(summary),
        agreement=(replay_summary.AGREEMENT, replay_summary.agreement_rows(summary.agreement)),
        caveat=replay_summary.CAVEAT,
        number=replay_summary.number,
        cells=replay_summary.cells,
        change=replay_summary.change,
        picture=_picture,
        span=span,
    )
    files = {"summary.json": summary.model_dump_json(indent=2), "report.html": html}
    write_files(results.folder, files, "cannot write the report")
    return summary


def _picture(heat_map: HeatMap) -> str:
    """A pixel for each cell: as a drawing, a map would weigh a hundred times as much."""
    palette = np.zeros((256, 3), np.uint8)
    palette[list(map(ord, _HEAT_COLOURS))] = list(map(ImageColor.getrgb, _HEAT_COLOURS.values()))
    file = io.BytesIO()
    Image.fromarray(palette[[list(row.encode()) for row in heat_map.rows]]).save(file, "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def span(seconds: float) -> str:
    units = (("days", 86400), ("h", 3600), ("min", 60))
    unit, size = next(((unit, size) for unit, size in units if seconds >= 2 * size), ("s", 1))
    return f"{round(seconds / size, 1):g} {unit}"
