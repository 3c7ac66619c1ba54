"""What every report shares: one offline HTML page, its charts as inline SVG, and the policies' colours."""

import io
import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK = "#1c2430"
MUTED = "#5d6877"
RULE = "#dde2e9"

_KNOWN_COLOURS = {"nova-default": "#64748b", "minmax": "#0072b2", "headroom": "#009e73"}
_SPARE_COLOURS = ("#e69f00", "#cc79a7", "#56b4e9", "#d55e00", "#7a5195", "#8c6d31")

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("weighbridge.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> str:
    """Fill a file of templates/ that extends base.html."""
    return _templates.get_template(template).render(values)


def policy_colours(policies: Iterable[str]) -> dict[str, str]:
    """The main policies keep their colour from one report to the next."""
    spare = itertools.cycle(_SPARE_COLOURS)
    return {policy: _KNOWN_COLOURS.get(policy) or next(spare) for policy in dict.fromkeys(policies)}


@contextmanager
def chart(width: float, height: float) -> Iterator["Figure"]:
    """A figure in the page's style, sized in inches (the page is 11 wide). Call svg() inside the block."""
    import matplotlib.figure  # slow, and a replay's report does without

    with matplotlib.rc_context(
        {
            "svg.fonttype": "none",
            "svg.hashsalt": "weighbridge",  # the same data gives the same file
            "text.parse_math": False,  # a $ in a user's name is not a formula
            "font.size": 9,
            "text.color": INK,
            "axes.labelcolor": MUTED,
            "axes.edgecolor": RULE,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "axes.titlesize": 10,
            "grid.color": RULE,
            "grid.linewidth": 0.6,
            "xtick.color": RULE,
            "ytick.color": RULE,
            "xtick.labelcolor": MUTED,
            "ytick.labelcolor": MUTED,
            "legend.frameon": False,
        }
    ):
        yield matplotlib.figure.Figure(figsize=(width, height), layout="constrained")


def svg(figure: "Figure", description: str) -> Markup:
    """The figure as an element of the page; the description is what a screen reader says."""
    file = io.StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(file, format="svg", transparent=True, metadata=no_metadata)
    drawing = file.getvalue().partition("<svg")[2]
    return Markup('<svg class="chart" role="img" aria-label="{}"').format(description) + Markup(drawing)
