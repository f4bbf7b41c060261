"""The table of results that a paper prints: a row per system, and a column per data set."""

import math
from collections.abc import Mapping

from hitmiss.analysis.intervals import USUAL
from hitmiss.api.ranking import Ranking
from hitmiss.api.standing import Standing, System, standings_of
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import decimal, metric_name, printable
from hitmiss.core.spelling import Label
from hitmiss.display.tables import Table
from hitmiss.display.verdicts import mean_and_sd


def paper_table(
    data_sets: Mapping[str, Mapping[str, System] | Ranking],
    *,
    metric: str | None = None,
    average: str | None = None,
    label: Label = None,
    beta: float = 1.0,
    digits: int = 1,
) -> Table:
    """Return percentages as mean ± SD over runs, with each data set's best in bold. `to_latex()` uses booktabs.

    Args:
        data_sets: For each data set, each system's result or list of runs: {"WNUT": {"bert": runs, "crf": r}}.
            A ranking may stand for them. A system that a data set lacks gets a dash.
        digits: Decimals. Systems that tie in them are all bold. The other options are those of `rank`.
    """
    columns: dict[str, dict[str, Standing]] = {}
    for title, systems in data_sets.items() if isinstance(data_sets, Mapping) else ():
        if isinstance(systems, Ranking):
            asked = (metric, average, label, beta) != (None, None, None, 1)
            standings, systems = systems.standings, {each.name: each.runs for each in systems.standings}
            if not asked:
                columns[title] = {each.name: each for each in standings}
                continue
        if not isinstance(systems, Mapping) or not systems:
            columns.clear()
            break
        named = [(str(name), system) for name, system in systems.items()]
        found = standings_of(named, lambda run: run.measure(metric, average, label, beta), USUAL)
        columns[title] = {each.name: each for each in found}
    if not columns:
        raise InputError("paper_table takes systems by data set and name, such as {'WNUT': {'bert': runs}}.")
    names = list(dict.fromkeys(name for column in columns.values() for name in column))
    rows, bold = [[printable(name)] for name in names], set()
    for at, column in enumerate(columns.values(), 1):
        values = [each.value for each in column.values() if not math.isnan(each.value)]
        best = [decimal(100 * max(values), digits)] if values else []
        for row, name in enumerate(names):
            each = column.get(name)
            rows[row].append("-" if each is None else mean_and_sd(100 * each.value, 100 * each.sd, digits))
            bold |= {(row, at)} if each and decimal(100 * each.value, digits) in best else set()
    headers = ["System", *map(printable, columns)]
    return Table(headers, rows, caption=_caption(columns), bold=bold, booktabs=True)


def _caption(columns: Mapping[str, Mapping[str, Standing]]) -> str:
    """Return what each column measures, as data sets of different tasks have different headlines."""
    titles: dict[str, list[str]] = {}
    for title, column in columns.items():
        measure = next(iter(column.values())).measure
        average = "" if measure.average in ("binary", "overall") else f", {measure.average} average"
        titles.setdefault(metric_name(measure.metric, measure.beta) + average, []).append(printable(title))
    what = "; ".join(name + f" ({', '.join(each)})" * (len(titles) > 1) for name, each in titles.items())
    runs = sorted({len(each.runs) for column in columns.values() for each in column.values()} - {1})
    spread = f" Mean ± SD of {' to '.join(map(str, dict.fromkeys(runs[:1] + runs[-1:])))} runs." * bool(runs)
    return f"{what}, in percent.{spread} Bold is the highest mean, which need not be significantly higher."
