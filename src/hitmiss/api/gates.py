"""Gates: the conditions that a result must meet for a build to pass, and how near it came."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from hitmiss.analysis.significance import fewest_units
from hitmiss.api.comparison import Comparison
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.ranking import Ranking
from hitmiss.api.standing import Standing
from hitmiss.api.unanswered import unanswered
from hitmiss.core.errors import InputError, check_share
from hitmiss.core.formatting import counted, flat_text, listed, metric_name, plural, printable, quoted
from hitmiss.core.formulas import METRICS
from hitmiss.core.negatives import WITH_NEGATIVES
from hitmiss.core.scores import defined
from hitmiss.core.spelling import YES_AND_NO, Label, fold, typed
from hitmiss.display.verdicts import p_figure

_METRICS = (*METRICS, *WITH_NEGATIVES, "perfect")
_ROUNDING = 1e-12
"""Scores this close are equal, so that 0.7999999999999999 reaches 0.8."""
_LISTED_LABELS = 100


@dataclass(frozen=True)
class Gate:
    gate: str
    """The option, as it is typed."""
    system: str
    met: bool
    value: float
    limit: float
    message: str
    can_fail: bool = True

    def to_dict(self) -> dict[str, object]:
        return asdict(self) | {"value": defined(self.value)}

    @property
    def status(self) -> str:
        return "Gate not met" if not self.met else "Gate met" if self.can_fail else "Gate cannot fail"

    def __str__(self) -> str:
        return f"{self.status} ({printable(self.gate, 200)}): {self.message}"


def labels_named(result: Evaluation, name: str) -> list[Label]:
    """Return the labels that a gate's text stands for. Each of them must reach the gate."""
    if result.task == "records" and name not in result:
        # A path with * is each field that it matches. One without is all the fields under it, as one.
        under = [result.labels[at] for at in result.counts.under(name)]
        return under if "*" in name else [name] * bool(under)
    for spelling in (name, typed(name)):
        if spelling in result and (at := result.counts.index(spelling)) < len(result.labels):
            return [result.labels[at]]
    return [label for label in result.labels if fold(name) in _spellings(label)]


def _spellings(label: Label) -> list[Label]:
    return [pair[not label] for pair in YES_AND_NO] if isinstance(label, bool) else [fold(flat_text(label))]


@dataclass(frozen=True)
class Floor:
    """The least that a score may be, written as [LABEL][:METRIC]=SHARE or as a bare share."""

    subject: str
    least: float

    @classmethod
    def parse(cls, text: str) -> Self:
        subject, equals, share = text.rpartition("=")
        try:
            least = float(share)
        except ValueError:
            least = math.nan
        if not 0 <= least <= 1 or (equals and not subject):
            forms = "0.9, recall=0.9, LABEL=0.9 or LABEL:recall=0.9"
            raise InputError(f"--fail-under takes a number from 0 to 1, as in {forms}; not {quoted(text)}.")
        return cls(subject, least)

    def __str__(self) -> str:
        return f"--fail-under {self.subject}{'=' * bool(self.subject)}{self.least:.15g}"

    def check(self, system: str, result: Evaluation, beta: float) -> list[Gate]:
        """Return a gate for each label that is named, or one for the headline."""
        name, metric = self._label_and_metric(result)
        labels = labels_named(result, name) if name else [None]
        if not labels:
            cause = f"{printable(self, 200)}: {printable(system)} has no label {quoted(name)}."
            choices = f"Its labels: {listed(result.labels, _LISTED_LABELS)}. Metrics: {', '.join(_METRICS)}."
            raise InputError(f"{cause} {choices}")
        gates = []
        for label in labels:
            title, value = self._score(result, label, metric, beta)
            met, title = value >= self.least - _ROUNDING, f"{title} in {printable(system)}"
            shown, gap = _figures(value, self.least)
            outcome = (
                f"which reaches {self.least:.15g}" if met else f"which is {gap} short of {self.least:.15g}"
            )
            message = (
                f"{title} is undefined (0/0)." if math.isnan(value) else f"{title} is {shown}, {outcome}."
            )
            gates.append(Gate(str(self), system, met, value, self.least, message))
        return gates

    def _label_and_metric(self, result: Evaluation) -> tuple[str, str]:
        """Return the one reading of the subject. Two colons always come before a metric."""
        name, _, metric = self.subject.rpartition(":")
        if metric.lower() not in _METRICS:
            return self.subject, "fbeta"
        if name.endswith(":") or not labels_named(result, self.subject):
            return name.removesuffix(":"), metric.lower()
        if name and not labels_named(result, name):
            return self.subject, "fbeta"
        least, cause = f"{self.least:.15g}", f"{quoted(self.subject)} is a label, and also names a metric."
        as_label, as_metric = quoted(f"{self.subject}::fbeta={least}"), quoted(f"{name}::{metric}={least}")
        raise InputError(
            f"{cause} Write --fail-under {as_label} for the label, or {as_metric} for the metric."
        )

    def _score(self, result: Evaluation, label: Label, metric: str, beta: float) -> tuple[str, float]:
        """Return what a score is called, and its value."""
        if metric == "perfect":
            if label is not None:
                raise InputError(
                    f"{printable(self, 200)}: perfect is of whole documents. Leave the label out."
                )
            return "The share of perfect documents", result.perfect
        title = metric_name(metric, beta) + ("" if label is None else f" of {quoted(label)}")
        scores = result.score if label is None else result[label]
        if metric not in WITH_NEGATIVES:
            return title, scores.value(metric, beta)
        if metric not in (known := (result if label is None else scores).with_negatives()):
            cause = f"{printable(self, 200)}: there are no true negatives here, and so no {metric}."
            raise InputError(f"{cause} For the share of documents with no mistake, write perfect.")
        return title, known[metric]


class Limits:
    """The gates that were asked for. Their syntax is checked here, before there is a result."""

    def __init__(
        self,
        floors: Sequence[str],
        max_invalid: float | None,
        max_drop: float | None = None,
        fail_if_worse: bool = False,
    ) -> None:
        for option, share in (("--max-invalid", max_invalid), ("--max-drop", max_drop)):
            check_share(option, share or 0)
        self._floors = list(dict.fromkeys(map(Floor.parse, floors)))
        self._max_invalid, self._max_drop, self._fail_if_worse = max_invalid, max_drop, fail_if_worse

    def of_system(self, name: str, result: Evaluation, beta: float) -> list[Gate]:
        gates = [gate for floor in self._floors for gate in floor.check(name, result, beta)]
        return gates if self._max_invalid is None else [*gates, _few_invalid(name, result, self._max_invalid)]

    def of_ranking(self, ranking: Ranking) -> list[Gate]:
        """Return the gates of each system but the first, which a change cannot put right."""
        gates = []
        for each in ranking.against_first:
            gates += [] if self._max_drop is None else [_small_drop(each, self._max_drop)]
            gates += [_not_worse(each, len(ranking.comparisons))] if self._fail_if_worse else []
            gates += self.of_runs(each.sides[1])
        return gates

    def of_runs(self, system: Standing) -> list[Gate]:
        """Return the gates of each run, since any one of them may be the one that is used."""
        runs = system.evaluations if self._floors or self._max_invalid is not None else []
        names = [
            f"run {at} of {system.name}" if len(runs) > 1 else system.name for at in range(1, len(runs) + 1)
        ]
        each = (self.of_system(name, run, system.measure.beta) for name, run in zip(names, runs, strict=True))
        return [gate for gates in each for gate in gates]


def _few_invalid(system: str, result: Evaluation, limit: float) -> Gate:
    """Return whether at most this share of the documents has a missing, invalid or unusable answer."""
    missing, invalid, unusable, documents, noun = unanswered(result)
    causes = {"missing": missing, "invalid": invalid, "unusable": unusable}
    count = sum(causes.values())
    share = count / documents
    met, (shown, gap) = share <= limit + _ROUNDING, _figures(share, limit)
    parts = ", ".join(f"{size:,} {cause}" for cause, size in causes.items() if size)
    found = f"{printable(system)} has no usable answer for {count:,} of {counted(documents, noun)}"
    found += f" ({parts})" * bool(count) + ", each counted once whatever its weight" * result.tally.weighted
    outcome = f"which is within {limit:.15g}" if met else f"which is {gap} over {limit:.15g}"
    return Gate(
        f"--max-invalid {limit:.15g}", system, met, share, limit, f"{found}: a share of {shown}, {outcome}."
    )


def _small_drop(comparison: Comparison, limit: float) -> Gate:
    """Return whether the score fell by less than the limit. A tie is no drop, even where the limit is 0."""
    before, after = comparison.values
    drop = before - after
    met = drop <= _ROUNDING or drop < limit - _ROUNDING
    message = _change(comparison, limit)
    if not met and not math.isnan(drop):
        over = f"{_figures(drop, limit)[1]} over" if drop > limit + _ROUNDING else "exactly"
        message += f", which is {over} the limit of {limit:.15g}"
    return Gate(f"--max-drop {limit:.15g}", comparison.names[1], met, drop, limit, f"{message}.")


def _not_worse(comparison: Comparison, pairs: int) -> Gate:
    """Return whether the candidate is not significantly worse, where this many pairs were tested."""
    extent, p, alpha = comparison.baseline.extent, comparison.p_adjusted, comparison.sides[0].how.alpha
    met, needed = not (comparison.significant and comparison.delta < 0), fewest_units(alpha, pairs)
    chance = f"p = {p_figure(p)}".replace("= <", "< ") + " after Holm's correction" * (pairs > 1)
    message = f"{_change(comparison)}, which is {'not ' * met}significantly worse ({chance})."
    if extent.units < needed:
        size, noun = counted(extent.units, extent.unit_noun), plural(extent.unit_noun)
        message = f"{_change(comparison)}, but with only {size} no drop can be significant."
        message += f" That takes {needed} {noun} or more; --max-drop works at any size."
    return Gate("--fail-if-worse", comparison.names[1], met, p, alpha, message, extent.units >= needed)


def _change(comparison: Comparison, limit: float = 0) -> str:
    (baseline, candidate), (before, after) = map(printable, comparison.names), comparison.values
    metric, delta = metric_name(comparison.measure.metric, comparison.measure.beta), comparison.delta
    if math.isnan(delta):
        return f"{metric} is undefined (0/0) in {baseline if math.isnan(before) else candidate}"
    if abs(delta) <= _ROUNDING:
        return f"{metric} is {after:.4f} in both {baseline} and {candidate}"
    digits = max(_digits(delta), _digits(delta + limit))
    ends = f"from {before:.{digits}f} in {baseline} to {after:.{digits}f} in {candidate}"
    return f"{metric} {'rises' if delta > 0 else 'drops'} by {abs(delta):.{digits}f}, {ends}"


def _digits(gap: float) -> int:
    """Return enough decimals for a gap to show."""
    return max(4, -math.floor(math.log10(abs(gap)))) if abs(gap) > _ROUNDING else 4


def _figures(value: float, limit: float) -> tuple[str, str]:
    """Return a value and its distance from a limit, so that rounding never hides which side it is on."""
    digits = max(_digits(value - limit), len(f"{limit:.12f}".rstrip("0")) - 2)
    return f"{value:.{digits}f}", f"{abs(value - limit):.{digits}f}"
