"""Compare two systems on the same gold."""

import math
from dataclasses import dataclass
from functools import cached_property

from hitmiss.analysis import mistakes, planning
from hitmiss.analysis.intervals import Interval, Resampling
from hitmiss.analysis.significance import Test
from hitmiss.api import dataframes, gaps
from hitmiss.api.changes import per_document
from hitmiss.api.deferred import pl
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.label_changes import LabelChange, label_changes
from hitmiss.api.result import Result
from hitmiss.api.standing import Standing, System, standings_of
from hitmiss.core import meanings
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, decimal, metric_name, number, points, printable
from hitmiss.core.formulas import METRICS
from hitmiss.core.measure import Measure
from hitmiss.core.scores import Scores, defined
from hitmiss.core.spelling import Label
from hitmiss.display import records, summary, verdicts
from hitmiss.display.explanations import Explanation
from hitmiss.display.listings import SHOWN_LABELS
from hitmiss.display.tables import Shown, Table

_LEAST_GAP, _SMALL_GAP, _ONE_POINT = 1e-6, 0.001, 0.01
"""Of a gap under a tenth of a point, nobody would ask what it takes to show it. They are told about one point."""


@dataclass(repr=False, eq=False)
class Comparison(Shown):
    """How a candidate differs from a baseline, and whether chance could explain it."""

    sides: gaps.Sides
    test: Test
    p_adjusted: float
    """The p-value after Holm's correction, in a ranking of three or more systems."""
    pairs: int = 1
    """How many comparisons that correction allows for."""

    @property
    def baseline(self) -> Result:
        """The baseline's result; of several runs, that with the median score."""
        return self.sides[0].typical

    @property
    def candidate(self) -> Result:
        return self.sides[1].typical

    @property
    def standings(self) -> list[Standing]:
        """The baseline and the candidate, each with its own interval."""
        return list(self.sides)

    @property
    def names(self) -> tuple[str, str]:
        return self.sides[0].name, self.sides[1].name

    @property
    def scores(self) -> tuple[Scores, Scores]:
        return self.sides[0].scores, self.sides[1].scores

    @property
    def values(self) -> tuple[float, float]:
        """The baseline's score and the candidate's."""
        return self.sides[0].value, self.sides[1].value

    @property
    def measure(self) -> Measure:
        """What is compared, in the baseline's label codes."""
        return self.sides[0].measure

    @property
    def level(self) -> float:
        return self.sides[0].how.level

    @property
    def delta(self) -> float:
        """The candidate's score less the baseline's."""
        return self.test.gap

    @property
    def p_value(self) -> float:
        return self.test.p_value

    @property
    def significant(self) -> bool:
        return self.p_adjusted <= self.sides[0].how.alpha

    @cached_property
    def interval(self) -> Interval:
        """The interval of `delta`. It leaves out 0 exactly when the gap is significant."""
        how = self.sides[0].how
        if how.method == "percentile":
            return gaps.percentile_interval(self.sides)
        return self.test.interval(how.alpha, self.p_adjusted, 1 - self.measure.least)

    @property
    def identical(self) -> bool:
        """Whether the two score the same on every document."""
        return self.delta == 0 and not self.test.item and not self.test.largest.any()

    def needed(self, *, delta: float | None = None, power: float = planning.POWER) -> int:
        """Return how many documents like these, in all, would show a true gap of `delta` with that `power`.

        By default, `delta` is the gap that was seen.
        """
        if math.isnan(self.delta) or self.identical:
            cause = "score the same on every document" if self.identical else "do not both have a score"
            raise InputError(f"The systems {cause}, so there is nothing to plan from. Label more first.")
        if delta is None and abs(self.delta) < _LEAST_GAP:
            raise InputError("There is no gap here. Set delta to the one that would matter, such as 0.01.")
        gap = abs(self.delta) if delta is None else abs(delta) if isinstance(delta, float) else delta
        planning.check_size("delta", gap, 0.01)
        if (documents := self._needed(gap, power)) is None:
            raise InputError(verdicts.runs_hide(gap, self.baseline.size[1]))
        summary.warn_of_little_data(self.baseline.extent)
        return documents

    def _needed(self, gap: float, power: float) -> int | None:
        times = gaps.times_for_gap(self.sides, self.test, gap, self.pairs, power)
        return None if math.isinf(times) else self.baseline.documents_in(times)

    def what_would_tell(self) -> str:
        """Return how much more data would settle a gap that is not significant, as a sentence."""
        if self.significant or self.identical or math.isnan(self.delta):
            return ""
        gap = abs(self.delta) if abs(self.delta) >= _SMALL_GAP else _ONE_POINT
        (size, noun), needed = self.baseline.size, self._needed(gap, planning.POWER)
        if needed is None:
            return verdicts.runs_hide(gap, noun)
        return verdicts.more_to_show(gap, needed - size, noun)

    @property
    def verdict(self) -> str:
        """One sentence, which follows the p-value."""
        return "{}: {}.".format(*self._claim_and_change())

    def _claim_and_change(self) -> tuple[str, str]:
        measure, (baseline, candidate), (before, after) = self.measure, map(printable, self.names), self.sides
        if self.identical:
            return verdicts.no_difference(baseline, candidate, self.baseline.extent)
        runs = len(before.runs), len(after.runs)
        if max(runs) > 1 or not before.has_counts:
            change = verdicts.change_in_score(measure, *self.values, several_runs=max(runs) > 1)
        elif measure.average in ("binary", "micro") and measure.metric in METRICS:
            change = verdicts.change_in_counts(*self.scores)
        else:
            change = verdicts.change_in_score(measure, *self.values)
            change += verdicts.change_in_rows(before.result.counts, after.result.counts)
        return verdicts.claim(baseline, candidate, self.delta, self.significant), change

    @cached_property
    def _label_changes(self) -> list[LabelChange]:
        return label_changes(self.sides)

    def per_label(self) -> pl.DataFrame:
        """Return each label's two scores and their difference, the most changed first."""
        rows, schema = self._label_changes, {"baseline": float, "candidate": float, "delta": float}
        scores = pl.DataFrame([row[1:4] for row in rows], schema, orient="row")
        return scores.insert_column(0, dataframes.series([row.label for row in rows]).alias("label"))

    def per_document(self) -> pl.DataFrame:
        """Return each changed document's counts, and its mistakes fixed and newly made; the biggest loss first.

        `net` is how many fewer misses and junk the candidate has there, so a loss is negative.
        """
        return per_document(*(side.result.matching(rows=True) for side in self.sides))

    def fixed(self) -> pl.DataFrame:
        """Return the baseline's mistakes that the candidate does not make."""
        return _put_right(self.sides[0].result, self.sides[1].result)

    def broke(self) -> pl.DataFrame:
        """Return the candidate's mistakes that the baseline does not make."""
        return _put_right(self.sides[1].result, self.sides[0].result)

    def _fixed_and_broke(self) -> tuple[int, int] | None:
        if not all(side.has_counts and len(side.runs) == 1 and side.result.has_rows for side in self.sides):
            return None
        before, after = (side.result.matching() for side in self.sides)
        return len(mistakes.put_right(before, after).gold), len(mistakes.put_right(after, before).gold)

    def explanation(self) -> Explanation:
        """Return what `explain` says, as fields."""
        measure, extent, runs = self.measure, self.baseline.extent, [len(side.runs) for side in self.sides]
        (low, high), (claim, change) = self.interval, self._claim_and_change()
        metric, scope = metric_name(measure.metric, measure.beta), self.baseline.scope(measure)
        before, after = (verdicts.mean_and_sd(side.value, side.sd) for side in self.sides)
        gap = verdicts.gap_in_points(self.delta, low, high, self.level)
        figure = f"{metric} goes from {before} to {after}: {gap}, {scope}."
        certainty = verdicts.meaning_of_p(
            self.p_value, self.p_adjusted, self.significant, extent.unit_noun, runs
        )
        certainty = f"{certainty} {self.what_would_tell()}".strip()
        if math.isnan(self.delta):
            certainty = f"{metric} is n/a for a system, so there is no gap to test."
        elif self.identical:
            figure, certainty = f"{metric} is {before} for both, {scope}.", verdicts.NOTHING_TO_TEST
        notes = []
        if (changed := self._fixed_and_broke()) and not self.identical:
            fixed, broke = counted(changed[0], "mistake"), counted(changed[1], "new one")
            notes.append(f"{printable(self.names[1])} fixed {fixed} and made {broke}.")
        if self._is_of_records:
            notes += records.fields_that_fell([change[:3] for change in self._label_changes], metric)
        notes += summary.estimated(self.baseline.tally) if isinstance(self.baseline, Evaluation) else []
        notes += verdicts.about_runs(dict(zip(self.names, runs, strict=True)), self.significant)
        notes += [] if self.identical else summary.too_little_data(extent)
        notes += meanings.meaning_of_beta(measure.beta)
        reason = f"{change[0].upper()}{change[1:]}."
        return Explanation(f"{claim}.", reason, figure, (self.verdict, figure), tuple(notes), certainty)

    @property
    def _is_of_records(self) -> bool:
        return self.baseline.settings["task"] == "records"

    def explain(self) -> str:
        """Return the verdict, the size of the difference, and how sure it is."""
        return str(self.explanation())

    def table(self, *, digits: int = 4, limit: int = SHOWN_LABELS) -> Table:
        """Return each label's scores, and the change in points, hits and junk; the most changed first."""
        changes, rows, width = self._label_changes, [], 6 if self.sides[0].has_counts else 4
        for label, old, new, delta, *counts in changes[:limit]:
            scores = decimal(old, digits), decimal(new, digits), points(delta)
            rows.append(
                [printable(label, 48), *scores, *("+-"[each < 0] + number(abs(each)) for each in counts)][
                    :width
                ]
            )
        first = "Field" if self._is_of_records else "Label"
        headers = [first, *map(printable, self.names), "Points", "Found", "Junk"][:width]
        caption = f"These are the {limit} labels that changed most, of {len(changes):,}."
        return Table(headers, rows, caption=caption if len(changes) > limit else "")

    def to_dict(self) -> dict[str, object]:
        fixed, broke = self._fixed_and_broke() or (None, None)
        return {
            "baseline": self.names[0],
            "candidate": self.names[1],
            "delta": defined(self.delta),
            "interval": list(map(defined, self.interval)),
            "p_value": self.p_value,
            "p_adjusted": self.p_adjusted,
            "significant": self.significant,
            "verdict": self.verdict,
            "fixed": fixed,
            "broke": broke,
            "labels": [change.to_dict() for change in self._label_changes],
        }

    def __repr__(self) -> str:
        return f"Comparison(delta={self.delta:.4f}, p_value={self.p_value:.4g})"


def compare(
    baseline: System,
    candidate: System,
    *,
    names: tuple[str, str] = ("baseline", "candidate"),
    metric: str | None = None,
    average: str | None = None,
    label: Label = None,
    beta: float = 1.0,
    level: float = 0.95,
    draws: int | None = None,
    seed: int | None = 0,
    method: str = "bayesian",
) -> Comparison:
    """Compare two systems on the same gold. Each is a result, or a list with one for each run.

    The options are those of `Evaluation.interval`.
    """
    if isinstance(names, str) or len(names) != 2:
        raise InputError("names must be two names, such as ('v1', 'v2').")
    how, named = Resampling(level, draws, seed, method), list(zip(names, (baseline, candidate), strict=True))
    before, after = standings_of(named, lambda run: run.measure(metric, average, label, beta), how)
    test = gaps.tested((before, after), pairs=1)
    return Comparison((before, after), test, test.p_value)


def _put_right(result: Evaluation, other: Evaluation) -> pl.DataFrame:
    matching = result.matching(rows=True)
    return dataframes.pair_rows(matching, mistakes.put_right(matching, other.matching(rows=True)))
