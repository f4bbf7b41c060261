"""Scored results: labels and systems with their intervals, and the confusion matrix."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hitmiss.analysis import mistakes
from hitmiss.analysis.intervals import Interval
from hitmiss.api.comparison import Comparison
from hitmiss.api.dataframes import NOTHING
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.ranking import Ranking
from hitmiss.core.arrays import NONE
from hitmiss.core.formatting import decimal, metric_name, number, printable
from hitmiss.display import summary
from hitmiss.plots import canvas
from hitmiss.plots.canvas import BLUE, INK, LINE, LITERAL

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RIGHT, _WRONG, _EMPTY = np.array([(91, 163, 220), (238, 166, 43), (244, 246, 248)]) / 255
_DIAGONAL = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
_NUMBERED = 31
"""The most rows whose cells have room for their counts."""


class _Row(NamedTuple):
    name: str
    value: float
    interval: Interval


def labels(result: Evaluation, *, beta: float = 1.0, limit: int = 100, ax: "Axes | None" = None) -> "Axes":
    """Draw each label's F-beta and its 95% interval, best first. Past `limit`, those with most mistakes."""
    canvas.check_type(result, Evaluation, "an evaluate_* function, or for scores that of at()")
    codes, note = canvas.worst_labels(result.counts.of_classes(), limit)
    rows = []
    for code in codes.tolist():
        label, scores = result.labels[code], result.counts.at(code)
        interval = result.bounds(result.measure(label=label, beta=beta))
        rows.append(_Row(f"{printable(label, 40)} ({number(scores.support)})", scores.fbeta(beta), interval))
    rows.sort(key=lambda row: -np.nan_to_num(row.value, nan=-1))
    name = metric_name("fbeta", beta)
    ax = _draw(rows, name, ax, pitch=0.3 if len(rows) < 30 else 0.2)
    note = " ".join([note, *summary.too_little_data(result.extent)])
    canvas.heading(ax, f"{name} by label", f"Bars are 95% intervals; gold counts are in brackets.{note}", 48)
    return ax


def compare(judged: Comparison | Ranking, *, ax: "Axes | None" = None) -> "Axes":
    """Draw each system's score and interval, under the verdict."""
    canvas.check_type(judged, Comparison | Ranking, "compare or rank")
    measure, explanation = judged.measure, judged.explanation()
    rows = [_Row(printable(each.name, 40), each.value, each.interval) for each in judged.standings]
    ax = _draw(rows, metric_name(measure.metric, measure.beta), ax, pitch=0.45)
    # Rivals are often a point or two apart, which a scale from 0 to 1 would hide.
    ends = [end for row in rows for end in row.interval if not np.isnan(end)] or [0, 1]
    ax.set_xlim(max(min(ends) - 0.02, measure.least), min(max(ends) + 0.02, 1))
    # Two intervals can overlap although the paired test is sure, so its result is spelled out.
    facts = f"{explanation.figure} {explanation.certainty}" if len(rows) == 2 else explanation.figure
    canvas.heading(ax, explanation.headline, f"{facts} Bars are {judged.level * 100:g}% intervals.", 52)
    return ax


def _draw(rows: Sequence[_Row], metric: str, ax: "Axes | None", pitch: float) -> "Axes":
    names, values, intervals = zip(*rows, strict=True)
    ax = canvas.axes(ax, 6 + 0.07 * max(map(len, names)), 1.7 + pitch * len(rows))
    places, beside = np.arange(len(rows)), ax.get_yaxis_transform()
    ax.hlines(places, *np.transpose(intervals), color="#9cc3e2", lw=6, clip_on=False)
    ax.plot(values, places, "o", color=BLUE, mec="white", ms=8, clip_on=False, zorder=3)
    for place, value in enumerate(values):
        ax.text(1.03, place, decimal(value), va="center", size=9, color=INK, transform=beside)
    ax.set_yticks(places, names, color=INK, **LITERAL)
    ax.set(xlabel=metric, xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6))
    ax.tick_params(axis="y", pad=8)
    ax.grid(color=LINE, lw=0.6)
    return ax


def confusion(result: Evaluation, *, limit: int = 25, ax: "Axes | None" = None) -> "Axes":
    """Draw gold labels against predicted ones. Past `limit`, the labels with most mistakes are kept."""
    canvas.check_type(result, Evaluation, "an evaluate_* function, or for scores that of at()")
    counts = result.counts.with_invalid_pooled()
    codes, note = canvas.worst_labels(counts, limit)
    codes, cells, totals = mistakes.confusion(result.matching()).among(codes)
    names = [NOTHING if code == NONE else printable(counts.labels[code], 28) for code in codes]
    share = cells / np.where(cells > 0, totals[:, None], 1)

    size, longest = len(codes), max(map(len, names))
    side = max(3.0, size * (0.55 if size <= 12 else 0.4 if size <= _NUMBERED else 0.15))
    ax = canvas.axes(ax, side + 1 + 0.07 * longest, side + 1.3 + 0.05 * longest)
    tone = np.where(np.eye(size, dtype=bool)[..., None], _RIGHT, _WRONG)
    shades = 1 - (0.12 + 0.88 * share[..., None]) * (1 - tone)
    edges = np.arange(size + 1) - 0.5
    colours = np.where(cells[..., None] > 0, shades, _EMPTY)
    ax.pcolormesh(edges, edges, colours, edgecolor="white", lw=2 if size <= _NUMBERED else 0.3)
    for row, column in np.argwhere(cells).tolist() if size <= _NUMBERED else ():
        words = number(cells[row, column])
        points = min(11, 100 * side / size / max(len(words), 4))
        ax.text(column, row, words, ha="center", va="center", size=points, color=INK)

    slanted = 0.08 * longest > side / size
    slant = _DIAGONAL if size <= _NUMBERED else {"rotation": 90}
    ax.set_xticks(range(size), names, color=INK, **LITERAL, **(slant if slanted else {}))
    ax.set_yticks(range(size), names, color=INK, **LITERAL)
    ax.set(xlabel="Predicted", ylabel="Gold", aspect="equal", ylim=(size - 0.5, -0.5))
    ax.spines[:].set_visible(False)
    key = "Blue is right and amber is wrong, shaded by share of the row."
    canvas.heading(ax, "What is taken for what", key + note, width=int(11 * side))
    return ax
