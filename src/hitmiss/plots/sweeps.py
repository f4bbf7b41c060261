"""What happens as the threshold moves."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hitmiss.api.threshold import Threshold
from hitmiss.core.arrays import Array
from hitmiss.core.formatting import metric_name, printable
from hitmiss.plots import canvas
from hitmiss.plots.canvas import AMBER, BLUE, LINE, PLUM
from hitmiss.plots.formulas import equal_f_lines

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = 1000
"""More than a plot is wide in pixels, at usual sizes."""
_BESIDE = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}


def curve(tuned: Threshold, *, ax: "Axes | None" = None) -> "Axes":
    """Draw precision against recall, with lines of equal F and a dot at the chosen threshold."""
    parts, note = _parts(tuned)
    ax = canvas.axes(ax, 7.4 if tuned.labels else 5.6, 5.8)
    equal_f_lines(ax, tuned.goal.beta, np.arange(2, 10) / 10, ["#9aa6b2"])
    dots = []
    for one, colour, marker in zip(parts.values(), canvas.COLOURS, canvas.MARKERS, strict=False):
        rows = one.curve()
        ax.plot(*thinned(rows["recall"], rows["precision"]), color=colour, lw=1.6, clip_on=False)
        dots.append(_dot(ax, one.scores.recall, one.scores.precision, colour, marker))
    if tuned.labels:
        canvas.legend(ax, dots, parts, **_BESIDE)
    else:
        canvas.legend(ax, dots, ["Chosen threshold"], loc="lower left", frameon=True, edgecolor=LINE)
    lines = f"Grey lines join points of equal {metric_name('fbeta', tuned.goal.beta)}."
    canvas.heading(ax, "Precision against recall", f"{tuned.expectation} {lines}{note}", width=52)
    return ax


def threshold(tuned: Threshold, *, ax: "Axes | None" = None) -> "Axes":
    """Draw F-beta, or the cost, against the threshold. One line of F-beta has precision and recall beside it."""
    parts, note = _parts(tuned)
    by_cost = tuned.goal.costs is not None
    name = tuned.metric.capitalize() if by_cost else metric_name("fbeta", tuned.goal.beta)
    beside = {} if tuned.labels or by_cost else {"precision": (PLUM, "--"), "recall": (AMBER, ":")}
    ax = canvas.axes(ax, 7.6, 4.4)
    handles = []
    for one, colour, marker in zip(parts.values(), canvas.COLOURS, canvas.MARKERS, strict=False):
        rows, lines = one.curve().sort("threshold"), {"cost" if by_cost else "fbeta": (colour, "-"), **beside}
        steps = [
            # Between two scores, a threshold acts as the higher one does.
            ax.step(*thinned(rows["threshold"], rows[column]), where="pre", color=shade, ls=dashes, lw=1.8)[0]
            for column, (shade, dashes) in lines.items()
        ]
        height = one.score if by_cost else one.scores.fbeta(tuned.goal.beta)
        dot = _dot(ax, one.thresholds[None], height, colour, marker)
        handles += [dot] if tuned.labels else [*steps, dot]
    if not tuned.labels and tuned.thresholds[None] < np.inf:
        ax.axvline(tuned.thresholds[None], color=BLUE, lw=0.7)
    names = parts if tuned.labels else [name, *map(metric_name, beside), "Chosen threshold"]
    canvas.legend(ax, handles, names, **_BESIDE)
    ax.set(xlabel="Threshold", ylim=(0, None if by_cost else 1.02))
    ax.margins(x=0.01)
    ax.grid(axis="y", color=LINE, lw=0.6)
    canvas.heading(ax, f"{name} against the threshold", f"{tuned.expectation}{note}")
    return ax


def thinned(across: ArrayLike, up: ArrayLike) -> tuple[Array, Array]:
    """Return the points that shape a line: the ends, top and bottom of each thin column. `across` is sorted."""
    x, y = np.asarray(across, float), np.asarray(up, float)
    finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[finite], y[finite]
    if len(x) <= 4 * _COLUMNS:
        return x, y
    column = ((x - x.min()) / (np.ptp(x) or 1) * _COLUMNS).astype(int)
    edges = [0, *(np.flatnonzero(np.diff(column)) + 1)]
    parts = zip(edges, np.split(y, edges[1:]), strict=True)
    kept = np.unique([(at, at + ys.argmin(), at + ys.argmax(), at + len(ys) - 1) for at, ys in parts])
    return x[kept], y[kept]


def _parts(tuned: Threshold) -> tuple[dict[str, Threshold], str]:
    """Return what to draw a line for, by name, and a sentence if some labels are left out."""
    canvas.check_type(tuned, Threshold, "tune_threshold")
    if not tuned.labels:
        return {"": tuned}, ""
    usable = {label: tuned[label] for label, cut in tuned.thresholds.items() if cut < np.inf}
    shown = sorted(usable, key=lambda label: -usable[label].scores.support)[: len(canvas.COLOURS)]
    note = f" Shown: the {len(shown)} commonest labels that have one, of {len(tuned.labels):,}."
    parts = {f"{printable(label, 28)} ≥ {tuned.shortest(label)}": usable[label] for label in shown}
    return parts, note * (len(shown) < len(tuned.labels))


def _dot(ax: "Axes", x: float, y: float, colour: str, marker: str) -> Any:
    return ax.plot(x, y, marker=marker, ls="", ms=9, mfc=colour, mec="white", zorder=5, clip_on=False)[0]
