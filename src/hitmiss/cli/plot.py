"""The plot commands."""

import os
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import hitmiss as hm
from hitmiss.cli import terminal
from hitmiss.cli.goals import tunes
from hitmiss.cli.options import GOLD_TO_MARK, PREDS, Beta, Inputs, reads
from hitmiss.core.formatting import printable, quoted
from hitmiss.core.output import format_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


def _drawable(output: str) -> str:
    """Refuse what cannot be drawn or written before any file is read."""
    format_of(output, *hm.plots.canvas.FORMATS)
    hm.plots.canvas.pyplot()
    return output


_OUTPUT = Option("--output", "-o", metavar="FILE", callback=_drawable, help="A .png, .svg or .pdf file.")
Output = Annotated[str, _OUTPUT]
Limit = Annotated[int, Option(min=1, help="The most labels to draw; those with most mistakes are kept.")]
_MARK = Option(metavar="NAME=P,R", help="Mark a precision and a recall. Repeatable.")
_VALUES = Argument(metavar="VALUE", help="The values to hold still: by default, a precision of 0.9.")


@app.callback()
def plot() -> None:
    """Draw a figure. This needs Matplotlib."""
    # Figures only go to files, and a backend inherited from a notebook or a desktop may not load here.
    os.environ["MPLBACKEND"] = "agg"


@app.command()
@reads(GOLD_TO_MARK, PREDS)
def surface(
    inputs: Inputs,
    output: Output = "surface.png",
    beta: str = Option("1", metavar="B,B", help="One beta, or several to set side by side."),
    mark: Annotated[list[str] | None, _MARK] = None,
) -> None:
    """F-beta over every precision and recall.

    \b
    hitmiss plot surface --beta 0.5,1,2,4 --mark cautious=0.9,0.4
    hitmiss plot surface expert.xlsx v1.jsonl v2.jsonl
    """
    betas, marks = _numbers(beta, "--beta", "0.5,1,2,4"), dict(map(_mark, mark or ()))
    systems = inputs.single_runs() if inputs.gold else {}
    _write(hm.plots.landscape(betas, systems={**systems, **marks}), output)


@app.command()
def means(values: Annotated[list[float] | None, _VALUES] = None, output: Output = "means.png") -> None:
    """The harmonic against the arithmetic mean.

    \b
    hitmiss plot means 37 35 40 29 51
    """
    _write(hm.plots.means(values) if values else hm.plots.means(), output)


def _add_threshold_plot(name: str, summary: str) -> None:
    """Add the command that tunes a threshold and draws it with the plot of the same name."""

    @app.command(name, help=summary)
    @reads()
    @tunes
    def draw(tuned: "hm.Threshold", output: Output = f"{name}.png") -> None:
        _write(getattr(hm.plots, name)(tuned), output)


_add_threshold_plot("curve", "Precision against recall, with the best threshold.")
_add_threshold_plot("threshold", "F-beta against the threshold.")


@app.command()
@reads()
def labels(inputs: Inputs, output: Output = "labels.png", beta: Beta = 1.0, limit: Limit = 100) -> None:
    """Each label's score and interval."""
    _write(hm.plots.labels(inputs.system(), beta=beta, limit=limit), output)


@app.command()
@reads()
def confusion(inputs: Inputs, output: Output = "confusion.png", limit: Limit = 25) -> None:
    """Which label is taken for which."""
    _write(hm.plots.confusion(inputs.system(), limit=limit), output)


@app.command()
@reads(pred=PREDS)
def compare(inputs: Inputs, output: Output = "compare.png", beta: Beta = 1.0) -> None:
    """Two or more systems' scores and intervals, under the verdict."""
    _write(hm.plots.compare(hm.rank(inputs.rivals("plot compare"), beta=beta)), output)


def _write(drawn: "Axes | Figure", output: str) -> None:
    hm.plots.save(drawn, output)
    hm.plots.canvas.pyplot().close(drawn.figure)
    terminal.tell(f"Wrote {printable(output, 300)}.")


def _numbers(text: str, option: str, example: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise hm.InputError(f"{option} needs numbers, such as {example}, not {quoted(text)}.") from None


def _mark(text: str) -> tuple[str, tuple[float, float]]:
    name, _, place = text.rpartition("=")
    if not name or place.count(",") != 1:
        raise hm.InputError(f"--mark needs NAME=PRECISION,RECALL, such as v1=0.9,0.4, not {quoted(text)}.")
    precision, recall = _numbers(place, "--mark", "v1=0.9,0.4")
    return name, (precision, recall)
