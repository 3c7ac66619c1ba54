"""Nova's settings that would take the choice of a host away from the plugin."""

import math
from collections.abc import Iterator, Mapping

from nova_loadaware.options import Settings
from weighbridge.operating.findings import Finding, warning

# These are meant to outweigh load, or the plugin gives way to them itself.
_ABOVE_LOAD = ("build_failure", "cross_cell_move", "soft_affinity", "soft_anti_affinity")
_SUFFIX = "_weight_multiplier"
_OURS = "nova_loadaware.weighers."


def findings(
    stated: Mapping[str, Mapping[str, str]],
    aggregates: Mapping[str, Mapping[str, str]],
    hosts: int,
    settings: Settings,
) -> Iterator[Finding]:
    own = stated.get("filter_scheduler", {})
    if (subset := _number(own.get("host_subset_size", "1"))) > 1:
        text = f"host_subset_size is {subset:g}, so Nova draws among that many of the best hosts."
        yield warning(
            "host_subset_size", text, "Set [filter_scheduler] host_subset_size = 1, as `policy set` does."
        )
    if (offered := _number(stated.get("scheduler", {}).get("max_placement_results", "1000"))) < hosts:
        text = f"max_placement_results is {offered:g}, so of {hosts} hosts the best may not be offered."
        yield warning(
            "max_placement_results", text, f"Set [scheduler] max_placement_results to {hosts} or more."
        )
    is_ours = [each.startswith(_OURS) for each in own.get("weight_classes", "").replace(",", " ").split()]
    if is_ours != sorted(is_ours):
        text = "In weight_classes a weigher comes after the plugin, which then cannot tell the winner."
        yield warning("weight_classes", text, "List the plugin's weighers last.")

    metrics = stated.get("metrics", {})
    by_metrics = {"[metrics] weight_multiplier": metrics.get("weight_multiplier", "1")}
    places: dict[str, Mapping[str, str]] = {
        "": {**own, **(by_metrics if metrics.get("weight_setting") else {})}
    }
    places |= {f" of the aggregate {name!r}": metadata for name, metadata in aggregates.items()}
    tenfold = settings.headroom_weight_multiplier / 10
    for where, options in places.items():
        for name, text in options.items():
            is_novas = name.endswith("weight_multiplier") and not name.startswith("loadaware:")
            if is_novas and name.removesuffix(_SUFFIX) not in _ABOVE_LOAD and abs(_number(text)) >= tenfold:
                yield warning(
                    "multiplier",
                    f"{name}{where} is {text}, which can outweigh a tenfold risk of overload.",
                    f"Make it smaller, or headroom_weight_multiplier {100 * abs(_number(text)):.0f}.",
                )


def _number(text: str) -> float:
    """Nova ignores an aggregate's value that is none."""
    try:
        return float(text)
    except ValueError:
        return math.nan
