"""The formulas themselves: F-beta over every precision and recall, and the harmonic mean behind it."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from hitmiss.api.evaluation import Evaluation
from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, decimal, metric_name, printable
from hitmiss.core.formulas import fbeta, harmonic_mean
from hitmiss.core.scores import Scores
from hitmiss.plots import canvas
from hitmiss.plots.canvas import AMBER, BLUE, INK, LINE, SOFT

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Systems = Mapping[str, Evaluation | Scores | tuple[float, float]]
"""What to mark, by name: results, or (precision, recall) pairs."""
_SHADES = "YlGnBu"
_LEVELS = np.arange(1, 10) / 10
_TICKS = np.linspace(0, 1, 6)
# Until it is first drawn, a point in 3D lies far off the figure, and the layout would make room for it.
_DOT = {"ms": 8, "mec": INK, "ls": "", "zorder": 10, "clip_on": False, "in_layout": False}


class _Mark(NamedTuple):
    words: str
    precision: float
    recall: float
    height: float
    style: dict[str, Any]


def landscape(beta: float | Sequence[float] = 1.0, *, systems: Systems | None = None) -> "Figure":
    """Draw the surface beside its heat map; or, for several betas, a heat map for each."""
    betas = list(beta) if isinstance(beta, Sequence | np.ndarray) else [beta]
    if not betas:
        raise InputError("Give at least one beta, such as [0.5, 1, 2, 4].")
    legend_height = 0.2 * len(_marks(systems, betas[0]))
    if len(betas) == 1:
        figure = canvas.new_figure(10.4, 5.2 + legend_height)
        surface(betas[0], systems=systems, ax=figure.add_subplot(1, 2, 1, projection="3d"), legend=False)
        heatmap(betas[0], systems=systems, ax=figure.add_subplot(1, 2, 2))
        return figure
    columns = min(len(betas), 4)
    rows = math.ceil(len(betas) / columns)
    figure = canvas.new_figure(3.2 * columns, (3.8 + legend_height) * rows)
    for position, each in enumerate(betas, 1):
        heatmap(each, systems=systems, ax=figure.add_subplot(rows, columns, position))
    return figure


def surface(
    beta: float = 1.0, *, systems: Systems | None = None, ax: "Axes | None" = None, legend: bool = True
) -> "Axes":
    """Draw F-beta as a height over precision and recall. `ax` must be three-dimensional."""
    grid, marks = _grid(beta, 61), _marks(systems, beta)
    solid: Any = canvas.new_figure(6, 5.4).add_subplot(projection="3d") if ax is None else ax
    if solid.name != "3d":
        raise InputError("A surface needs 3D axes. Make them with figure.add_subplot(projection='3d').")
    # Sorted by depth, the surface would hide the marks that stand on it.
    solid.computed_zorder = False
    solid.plot_surface(*grid, cmap=_SHADES, vmin=0, vmax=1.15, rcount=60, ccount=60, lw=0, antialiased=False)
    solid.plot_wireframe(*grid, rstride=6, cstride=6, color=INK, alpha=0.25, lw=0.5)
    handles = [solid.plot([mark.recall], [mark.precision], [mark.height], **mark.style)[0] for mark in marks]
    solid.view_init(elev=24, azim=-122)
    solid.set_box_aspect((1, 1, 0.8), zoom=0.97)
    solid.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))
    names = "Recall", "Precision", metric_name("fbeta", beta)
    for axis, name in zip((solid.xaxis, solid.yaxis, solid.zaxis), names, strict=True):
        axis.set_label_text(name, color=INK)
        # The axes meet at their ends, where two figures would collide.
        axis.set_ticks([0, 0.5, 1], ["0" if axis is solid.xaxis else "", "0.5", "1"])
        axis.pane.set(facecolor="#f4f6f8", edgecolor=LINE, alpha=0.7)
        axis.line.set_color(SOFT)
    solid.tick_params(labelsize=9, labelcolor=SOFT, color=LINE, pad=0)
    solid.grid(False)
    if marks and legend:
        canvas.legend(solid, handles, (mark.words for mark in marks), loc="upper left")
    return cast("Axes", solid)


def heatmap(beta: float = 1.0, *, systems: Systems | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw F-beta as colour over precision and recall, with lines of equal F."""
    grid, marks = _grid(beta, 201), _marks(systems, beta)
    ax = canvas.axes(ax, 5, 5.4)
    ax.contourf(*grid, levels=np.linspace(0, 1 + 1e-9, 11), cmap=_SHADES, vmin=0, vmax=1.15)
    equal_f_lines(ax, beta, _LEVELS, [INK if level < 0.65 else "white" for level in _LEVELS])
    handles = [ax.plot(mark.recall, mark.precision, **mark.style)[0] for mark in marks]
    if marks:
        from matplotlib.transforms import ScaledTranslation

        below = ax.transAxes + ScaledTranslation(0, -34 / 72, ax.figure.dpi_scale_trans)
        placing = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below, "borderpad": 0}
        canvas.legend(ax, handles, (mark.words for mark in marks), **placing)
    leaning = "Both count alike" if beta == 1 else f"{'Recall' if beta > 1 else 'Precision'} counts for more"
    canvas.heading(ax, metric_name("fbeta", beta), leaning)
    return ax


def equal_f_lines(ax: "Axes", beta: float, levels: Array, colours: Sequence[str]) -> None:
    """Lay out a square of recall and precision, with labelled lines along which F-beta is the same."""
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=_TICKS, yticks=_TICKS, aspect="equal")
    ax.set(xlabel="Recall", ylabel="Precision")
    lines = ax.contour(*_grid(beta, 201), levels=levels, colors=colours, linewidths=0.5, zorder=1.5)
    # Where precision equals recall, every F-beta equals both, so each line crosses the diagonal at its level.
    ax.clabel(lines, fmt="%.1f", fontsize=8, manual=[(level, level) for level in levels])


def _grid(beta: float, size: int) -> tuple[Array, Array, Array]:
    # Just off the axes, F0 is still precision and F∞ is still recall.
    recall, precision = np.meshgrid(*[np.linspace(1e-9, 1, size)] * 2)
    return recall, precision, fbeta(precision, recall, beta)


def _marks(systems: Systems | None, beta: float) -> list[_Mark]:
    if not isinstance(systems, Mapping | None):
        raise InputError("Give systems by name, such as {'v1': result} or {'v1': (precision, recall)}.")
    marks = []
    looks = zip(cycle(canvas.COLOURS[1:]), cycle(canvas.MARKERS))
    for (name, system), (colour, marker) in zip((systems or {}).items(), looks, strict=False):
        precision, recall = _place(name, system)
        height = fbeta(precision, recall, beta)
        words = f"{printable(name, 32)}: {decimal(height)}"
        if math.isnan(precision + recall):
            words += " (not drawn: precision or recall is n/a)"
        elif isinstance(system, Evaluation) and system.average not in ("binary", "micro"):
            # A mean of F scores does not lie on the surface.
            words += " from macro P and R"
        marks.append(_Mark(words, precision, recall, height, _DOT | {"marker": marker, "mfc": colour}))
    return marks


def _place(name: str, system: Any) -> tuple[float, float]:
    if isinstance(system, Evaluation | Scores):
        return system.precision, system.recall
    try:
        precision, recall = map(float, system)
    except TypeError, ValueError:
        raise InputError(f"Cannot mark {printable(name)}. Give a result, or (precision, recall).") from None
    return precision, recall


def means(values: Sequence[float] = (0.9,), *, ax: "Axes | None" = None) -> "Axes":
    """Draw both means of `values` and one more value, as that one moves.

    A single value up to 1 stands for precision, and the moving one for recall.
    """
    if not harmonic_mean(values) > 0 or not np.isfinite(values).all():
        raise InputError("The values must be finite and above 0: with a 0, the harmonic mean is always 0.")
    held = np.ravel(values).astype(float)
    shares = len(held) == 1 and held[0] <= 1
    extra = np.linspace(0, 1, 401) if shares else np.geomspace(held.min() / 3000, held.max() * 20, 401)
    together = np.column_stack([np.tile(held, (len(extra), 1)), extra])

    ax = canvas.axes(ax, 6.4, 4.2)
    lines = [
        *ax.plot(extra, together.mean(axis=1), color=AMBER, lw=2, ls="--"),
        *ax.plot(extra, harmonic_mean(together, axis=1), color=BLUE, lw=2.5),
    ]
    names = ["Arithmetic mean", "Harmonic mean (F1)" if shares else "Harmonic mean"]
    canvas.legend(ax, lines, names, loc="upper left")
    ax.grid(color=LINE, lw=0.6)
    ax.set(xlabel="Recall" if shares else "The added value", ylabel="Mean")
    if shares:
        ax.set(xlim=(0, 1), ylim=(0, 1))
        canvas.heading(ax, "The harmonic mean follows the lower value", f"Precision stays at {held[0]:g}.")
    else:
        ax.set(xscale="log", xlim=(extra[0], extra[-1]), ylim=(0, None))
        ax.xaxis.set_major_formatter("{x:g}")
        fixed = f"{counted(len(held), 'value')} from {held.min():g} to {held.max():g}"
        canvas.heading(ax, "One low value sinks the harmonic mean", f"{fixed}, and one more.")
    return ax
