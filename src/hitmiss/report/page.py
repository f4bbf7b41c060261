"""Fill in the page and write it."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

import jinja2

from hitmiss.api.ranking import Ranking
from hitmiss.core.formatting import counted, decimal, metric_name, number, points, printable
from hitmiss.core.output import PathLike, write_whole
from hitmiss.display.explanations import fix_words
from hitmiss.report.details import Details
from hitmiss.report.lineup import BETAS, Lineup, Results, line_up
from hitmiss.report.redaction import redacted, without_folders

MAX_BYTES = 5_000_000
_ROWS_EACH, _ROWS_IN_ALL = 2000, 6000
"""The most mistakes that are listed for one system, and for all together."""


def write_report(
    results: Results,
    path: PathLike,
    *,
    beta: float = 1.0,
    title: str | None = None,
    include_text: bool = True,
) -> None:
    """Write one HTML file, which works offline, about one system or several.

    Args:
        results: An evaluation; several by name, the baseline first; or the result of `compare` or `rank`,
            which brings its own beta and other options.
        path: Where to write. It cannot be a file that was scored.
        beta: How many times as much recall matters as precision.
        title: The page's title.
        include_text: False leaves out all that the page would quote from the data: the list of mistakes,
            the notices' examples, and labels that are themselves names.
    """
    lineup = line_up(results, beta)
    shown = without_folders(lineup) if include_text else redacted(lineup)
    rows = min(_ROWS_EACH, _ROWS_IN_ALL // len(lineup.systems))
    # Escaping can make text six times as long, so only the finished page tells whether it fits.
    while len(page := _render(shown, title, include_text, rows)) >= MAX_BYTES and rows > 1:
        rows //= 2
    write_whole(path, page, inputs=[file for each in lineup.systems for file in each.result.sources])


def _render(lineup: Lineup, title: str | None, include_text: bool, rows: int) -> bytes:
    betas, script = sorted({*BETAS, lineup.measure.beta}), _asset("page.js")
    page = _template().render(
        title=title,
        lineup=lineup,
        verdict=lineup.verdict(),
        outcomes=list(map(lineup.outcome, lineup.systems)),
        ranking=lineup.judged.table(digits=3) if isinstance(lineup.judged, Ranking) else None,
        stops=list(map(lineup.stop, betas)),
        own_stop=betas.index(lineup.measure.beta),
        details=[Details(system.result, lineup.measure.beta) for system in lineup.systems],
        include_text=include_text,
        label_rows=max(rows // 4, 1),
        mistake_rows=rows,
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="backslashreplace")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    wording = (counted, decimal, fix_words, metric_name, number, points, printable)
    environment.filters |= {function.__name__: function for function in wording}
    environment.filters["percent"] = _percent
    return environment.get_template("page.html")


def _asset(name: str) -> str:
    return (files("hitmiss.report") / "assets" / name).read_text(encoding="utf-8")


def _percent(part: float, whole: float = 1.0) -> str:
    """Return a length for CSS. An undefined score has none."""
    return f"{100 * part / whole:.2f}%" if part > 0 and whole > 0 else "0%"
