"""Rank several systems on the same gold."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, repeat

from hitmiss.analysis.intervals import Resampling
from hitmiss.analysis.significance import holm
from hitmiss.api import gaps
from hitmiss.api.changes import worst_first
from hitmiss.api.comparison import Comparison
from hitmiss.api.deferred import pl
from hitmiss.api.standing import Standing, System, standings_of
from hitmiss.core import meanings
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import decimal, in_sentence, metric_name, points, printable
from hitmiss.core.measure import Measure
from hitmiss.core.scores import defined
from hitmiss.core.spelling import Label
from hitmiss.display import summary, verdicts
from hitmiss.display.explanations import Explanation
from hitmiss.display.tables import Shown, Table

MAX_SYSTEMS = 50


@dataclass(repr=False, eq=False)
class Ranking(Shown):
    standings: list[Standing]
    """The best system first."""
    comparisons: list[Comparison]
    """Every pair, with the system that was given first as the baseline."""

    @property
    def measure(self) -> Measure:
        return self.standings[0].measure

    @property
    def level(self) -> float:
        return self.standings[0].how.level

    @property
    def names(self) -> list[str]:
        return [standing.name for standing in self.standings]

    def comparison(self, one: str, other: str) -> Comparison:
        """Return the comparison of two systems, named in either order."""
        for comparison in self.comparisons:
            if set(comparison.names) == {one, other}:
                return comparison
        raise InputError(f"Name two different systems among: {', '.join(map(printable, self.names))}.")

    @property
    def against_first(self) -> list[Comparison]:
        """Each later system's comparison with the one that was given first."""
        return self.comparisons[: len(self.standings) - 1]

    def per_document(self) -> pl.DataFrame:
        """Return what each document gained or lost in each system, against the one that was given first."""
        frames = (
            each.per_document().select(pl.lit(printable(each.names[1], 300)).alias("system"), pl.all())
            for each in self.against_first
        )
        return worst_first(pl.concat(frames, how="vertical_relaxed"))

    @property
    def verdict(self) -> str:
        if len(self.comparisons) == 1:
            return self.comparisons[0].verdict
        best, *others = self.names
        behind = [name for name in others if self.comparison(best, name).significant]
        close, noun = (
            [name for name in others if name not in behind],
            self.standings[0].typical.extent.unit_noun,
        )
        return verdicts.ranking_verdict(
            best, behind, close, noun, any(len(each.runs) > 1 for each in self.standings)
        )

    def explanation(self) -> Explanation:
        """Return what `explain` says, as fields."""
        if len(self.comparisons) == 1:
            return self.comparisons[0].explanation()
        best, measure = self.standings[0].typical, self.measure
        figure = f"Ranked by {in_sentence(metric_name(measure.metric, measure.beta))}, {best.scope(measure)}."
        pairs = len(self.comparisons)
        certainty = f"Each p compares a system with the best; Holm's correction allows for all {pairs} pairs."
        runs = {each.name: len(each.runs) for each in self.standings}
        notes = verdicts.about_runs(runs, any(each.significant for each in self.comparisons))
        if more := self.comparison(*self.names[:2]).what_would_tell():
            notes.insert(
                0, f"Between {' and '.join(map(printable, self.names[:2]))}: {more[0].lower()}{more[1:]}"
            )
        notes += summary.too_little_data(best.extent) + meanings.meaning_of_beta(measure.beta)
        return Explanation(self.verdict, "", figure, (self.verdict, figure), tuple(notes), certainty)

    def explain(self) -> str:
        return str(self.explanation())

    def table(self, *, digits: int = 4) -> Table:
        best, several = self.standings[0], len(self.comparisons) > 1
        rows, beside = [], ("precision", "recall") if best.has_counts else ()
        for each in self.standings:
            gap = [""] * (2 + several)
            if each is not best:
                test = self.comparison(best.name, each.name)
                p_values = [test.p_value, test.p_adjusted] if several else [test.p_value]
                gap = [points(each.value - best.value), *map(verdicts.p_figure, p_values)]
            score = (
                verdicts.mean_and_sd(each.value, each.sd, digits),
                " to ".join(map(decimal, each.interval)),
            )
            parts = [decimal(each.scores.value(metric)) for metric in beside]
            rows.append([printable(each.name), *score, *parts, *gap])
        name = metric_name(self.measure.metric, self.measure.beta)
        headers = ["System", name, f"{self.level * 100:g}% interval", *map(metric_name, beside), "Gap", "p"]
        return Table(headers + ["p (Holm)"] * several, rows)

    def to_markdown(self) -> str:
        return self.table().to_markdown()

    def to_latex(self) -> str:
        return self.table().to_latex()

    def to_csv(self) -> str:
        return self.table().to_csv()

    def to_dict(self) -> dict[str, object]:
        return {
            "metric": self.measure.metric,
            "beta": defined(float(self.measure.beta)),
            "average": self.measure.average,
            "level": self.level,
            "verdict": self.verdict,
            "systems": [each.to_dict() for each in self.standings],
            "comparisons": [comparison.to_dict() for comparison in self.comparisons],
        }

    def __repr__(self) -> str:
        return f"Ranking({self.names})"


def rank(
    results: Mapping[str, System],
    *,
    metric: str | None = None,
    average: str | None = None,
    label: Label = None,
    beta: float = 1.0,
    level: float = 0.95,
    draws: int | None = None,
    seed: int | None = 0,
    method: str = "bayesian",
) -> Ranking:
    """Rank named systems on the same gold, testing every pair with Holm's correction. A list is several runs."""
    named = {str(name): result for name, result in results.items()} if isinstance(results, Mapping) else {}
    if not 2 <= len(named) <= MAX_SYSTEMS or len(named) != len(results):
        raise InputError(f"rank takes 2 to {MAX_SYSTEMS} evaluations by name, such as {{'v1': a, 'v2': b}}.")
    how = Resampling(level, draws, seed, method)
    standings = standings_of(list(named.items()), lambda run: run.measure(metric, average, label, beta), how)
    pairs = list(combinations(standings, 2))
    tests = [gaps.tested(sides, len(pairs)) for sides in pairs]
    comparisons = list(
        map(Comparison, pairs, tests, holm([test.p_value for test in tests]), repeat(len(pairs)))
    )
    return Ranking(
        sorted(standings, key=lambda it: math.inf if math.isnan(it.value) else -it.value), comparisons
    )
