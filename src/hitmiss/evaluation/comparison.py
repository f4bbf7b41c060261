"""Compare two systems on the same gold."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hitmiss.analysis import intervals, mistakes, resampling, significance
from hitmiss.analysis.intervals import FEW_UNITS, Interval
from hitmiss.core import sentences
from hitmiss.core.counts import Counts
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError
from hitmiss.core.formulas import score
from hitmiss.core.measure import Measure
from hitmiss.core.scores import Scores, defined
from hitmiss.core.signature import signature
from hitmiss.core.spelling import Label
from hitmiss.core.words import counted, decimal, metric_name, points, printable
from hitmiss.display import explanations
from hitmiss.display.scores import SHOWN_LABELS
from hitmiss.display.tables import Table, notebook_html
from hitmiss.evaluation import account
from hitmiss.evaluation.result import Evaluation, json_label

if TYPE_CHECKING:
    import polars as pl


@dataclass(repr=False, eq=False)
class Comparison:
    """How a candidate differs from a baseline, and whether chance could explain it."""

    baseline: Evaluation
    candidate: Evaluation
    names: tuple[str, str]
    measures: tuple[Measure, Measure]
    level: float
    interval: Interval
    """The interval of `delta`."""
    p_value: float
    p_adjusted: float
    """The p-value after Holm's correction, in a ranking of three or more systems."""

    @property
    def scores(self) -> tuple[Scores, Scores]:
        return self.baseline.scores(self.measures[0]), self.candidate.scores(self.measures[1])

    @property
    def values(self) -> tuple[float, float]:
        """The baseline's score and the candidate's."""
        before, after = (
            scores.value(self.measures[0].metric, self.measures[0].beta) for scores in self.scores
        )
        return before, after

    @property
    def delta(self) -> float:
        """The candidate's score less the baseline's."""
        before, after = self.values
        return after - before

    @property
    def significant(self) -> bool:
        return self.p_adjusted <= round(1 - self.level, 12) and not np.isnan(self.delta)

    @property
    def verdict(self) -> str:
        """One sentence, which follows the p-value."""
        measure = self.measures[0]
        if measure.average in ("binary", "micro"):
            change = explanations.change_in_counts(*self.scores)
        else:
            name = f"{measure.average} {metric_name(measure.metric, measure.beta)}"
            change = explanations.change_in_average(
                name, *self.values, self.baseline.counts, self.candidate.counts
            )
        baseline, candidate = map(printable, self.names)
        return explanations.verdict(baseline, candidate, self.delta, self.significant, change)

    @cached_property
    def _label_changes(self) -> list[tuple[Label, float, float, float]]:
        """Each label's scores and their difference, the largest change in counts first."""
        both = self.baseline.counts + self.candidate.counts
        before, after = (_spread(side.counts, both) for side in (self.baseline, self.candidate))
        metric, beta = self.measures[0].metric, self.measures[0].beta
        old, new = (score(tp, fp, fn, metric, beta).tolist() for tp, fp, fn in (before, after))
        order = np.argsort(-np.abs(after - before).sum(axis=0), kind="stable").tolist()
        return [(both.labels[code], old[code], new[code], new[code] - old[code]) for code in order]

    def per_label(self) -> "pl.DataFrame":
        """Return each label's two scores and their difference, the most changed first."""
        import polars as pl

        from hitmiss.evaluation import frames

        rows = self._label_changes
        scores = pl.DataFrame(
            [row[1:] for row in rows], dict.fromkeys(("baseline", "candidate", "delta"), float), orient="row"
        )
        return scores.insert_column(0, frames.series([row[0] for row in rows]).alias("label"))

    def fixed(self) -> "pl.DataFrame":
        """Return the baseline's mistakes that the candidate does not make."""
        return _put_right(self.baseline, self.candidate)

    def broke(self) -> "pl.DataFrame":
        """Return the candidate's mistakes that the baseline does not make."""
        return _put_right(self.candidate, self.baseline)

    def _fixed_and_broke(self) -> tuple[int, int]:
        before, after = self.baseline.matching, self.candidate.matching
        return len(mistakes.put_right(before, after).gold), len(mistakes.put_right(after, before).gold)

    def explain(self) -> str:
        """Return the verdict, the size of the difference, and how sure it is."""
        measure, matching = self.measures[0], self.baseline.matching
        (before, after), (low, high), (fixed, broke) = self.values, self.interval, self._fixed_and_broke()
        lines = [
            self.verdict,
            f"{metric_name(measure.metric, measure.beta)} goes from {decimal(before)} to {decimal(after)}: "
            f"{points(self.delta)} points ({self.level * 100:g}% interval {points(low)} to {points(high)}), "
            f"{account.scope(matching, measure)}.",
            explanations.meaning_of_p(self.p_value, self.p_adjusted, self.significant, matching.unit_noun),
            f"{printable(self.names[1])} fixed {counted(fixed, 'mistake')} and made {counted(broke, 'new one')}.",
        ]
        if matching.units < FEW_UNITS:
            lines.append(explanations.too_few_units(matching.units, matching.unit_noun))
        return "\n".join(lines + sentences.meaning_of_beta(measure.beta))

    def table(self, *, digits: int = 4, limit: int = SHOWN_LABELS) -> Table:
        """Return the scores per label, the most changed first."""
        changes = self._label_changes
        rows = [
            [printable(label, 48), decimal(old, digits), decimal(new, digits), points(delta)]
            for label, old, new, delta in changes[:limit]
        ]
        caption = (
            f"These are the {limit} labels that changed most, of {len(changes):,}."
            if len(changes) > limit
            else ""
        )
        return Table(["Label", *map(printable, self.names), "Points"], rows, caption=caption)

    def to_dict(self) -> dict[str, Any]:
        fixed, broke = self._fixed_and_broke()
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
            "labels": [
                {
                    "label": json_label(label),
                    "baseline": defined(old),
                    "candidate": defined(new),
                    "delta": defined(delta),
                }
                for label, old, new, delta in self._label_changes
            ],
        }

    def __str__(self) -> str:
        return f"{self.table()}\n\n{self.explain()}"

    def __repr__(self) -> str:
        return f"Comparison(delta={self.delta:.4f}, p_value={self.p_value:.4g})"

    def _repr_html_(self) -> str:
        return notebook_html(self.table(), self.explain())


def compare(
    baseline: Evaluation,
    candidate: Evaluation,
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
    """Compare two evaluations of the same gold. The options are those of `Evaluation.interval`."""
    check_comparable(baseline, candidate, names)
    sides = baseline, candidate
    before, after = (side.measure(metric, average, label, beta) for side in sides)
    counts = [baseline.matching.unit_counts(before), candidate.matching.unit_counts(after)]
    if before.average in ("macro", "weighted"):
        both = baseline.counts + candidate.counts
        counts = [_relabelled(each, side.counts, both) for each, side in zip(counts, sides, strict=True)]
    systems = resampling.paired(counts, [side.matching.unit_rows() for side in sides])
    interval = intervals.interval(systems, before, level, draws, seed, method)
    p_value = significance.p_value(systems, before, draws, seed)
    return Comparison(baseline, candidate, names, (before, after), level, interval, p_value, p_value)


def check_comparable(baseline: Evaluation, candidate: Evaluation, names: tuple[str, str]) -> None:
    for name, side in zip(names, (baseline, candidate), strict=True):
        if not isinstance(side, Evaluation):
            raise InputError(
                f"{printable(name)} is a {type(side).__name__}. Pass the result of an evaluate_* function."
            )
    pair = " and ".join(map(printable, names))
    first, second = (set(signature(side.settings).split("|")) for side in (baseline, candidate))
    if first != second:
        differences = " against ".join(
            ", ".join(sorted(only)) or "the default" for only in (first - second, second - first)
        )
        raise InputError(
            f"{pair} were scored with different settings: {differences}. Score both the same way."
        )
    left, right = baseline.matching, candidate.matching
    same_units = left.documents == right.documents and np.array_equal(left.groups, right.groups)  # type: ignore[arg-type]
    if not same_units or left.gold_fingerprint != right.gold_fingerprint:
        raise InputError(
            f"{pair} were scored on different gold, so they cannot be compared. "
            "Score both on the same documents, in the same order and with the same groups."
        )


def _relabelled(documents: DocumentCounts, own: Counts, both: Counts) -> DocumentCounts:
    return replace(documents, label=both.positions(own.labels)[documents.label], labels=len(both.labels))


def _spread(own: Counts, both: Counts) -> Any:
    counts = np.zeros((3, len(both.labels)))
    counts[:, both.positions(own.labels)] = own.tp, own.fp, own.fn
    return counts


def _put_right(result: Evaluation, other: Evaluation) -> "pl.DataFrame":
    from hitmiss.evaluation import frames

    return frames.pair_rows(result.matching, mistakes.put_right(result.matching, other.matching))
