"""ScoreEvaluation: how well scores rank, before any threshold is chosen."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import starmap

from hitmiss.analysis import intervals
from hitmiss.analysis.areas import AREAS, Areas
from hitmiss.analysis.candidates import Problem, pooled
from hitmiss.analysis.influence import Influence, Part
from hitmiss.analysis.intervals import Interval, Resampling
from hitmiss.api import dataframes
from hitmiss.api.deferred import pl
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.problems import columns_to_rank, problem_of
from hitmiss.api.result import Result
from hitmiss.core.counts import UnknownLabelError
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import decimal, listed, quoted
from hitmiss.core.formulas import ratio
from hitmiss.core.measure import Measure
from hitmiss.core.notices import Notice, warn_of_losses
from hitmiss.core.scores import defined, json_label
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Extent
from hitmiss.display import areas as wording
from hitmiss.display import summary
from hitmiss.display.areas import LabelAreas
from hitmiss.display.listings import SHOWN_LABELS
from hitmiss.display.tables import Table
from hitmiss.display.thresholds import backwards
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.labels import POSITIVE
from hitmiss.tasks.cutoffs import default_threshold

_AVERAGES = ("macro", "micro", "weighted")


class ScoreEvaluation(Result):
    """Average precision and ROC AUC. Both are NaN where gold holds only one class."""

    def __init__(self, problem: Problem, notices: Sequence[Notice] = ()) -> None:
        self.problem = problem
        self.positive, self.columns = columns_to_rank(problem)
        self._areas = {label: Areas(problem.sweep(column)) for label, column in self.columns.items()}
        self.labels = (
            tuple(self.columns) if None not in self.columns else (self.positive,) * bool(problem.classes)
        )
        self._has_negatives = bool(self.labels)
        self._averages = _AVERAGES if None not in self.columns else ("binary" if self.labels else "micro",)
        self.average = self._averages[0] if problem.options.average is None else problem.options.average
        check_choice("average", self.average, self._averages)
        one_class = [label for label, each in self._each.items() if math.isnan(each.average_precision)]
        self.notices = [*notices, *problem.notices, *wording.one_class(one_class, self._each)]
        self.notices += backwards(self.roc_auc)
        warn_of_losses(self.notices)

    def _of(self, areas: Areas) -> LabelAreas:
        hits, junk = areas.sweep.hits.total, areas.sweep.junk.total
        if not self._has_negatives:
            return LabelAreas(areas.value("average_precision"), math.nan, hits, math.nan)
        precision, roc = (areas.value(metric) if hits and junk else math.nan for metric in AREAS)
        return LabelAreas(precision, roc, hits, junk)

    @cached_property
    def _each(self) -> dict[Label, LabelAreas]:
        return {label: self._of(areas) for label, areas in self._areas.items()}

    @cached_property
    def _pooled(self) -> LabelAreas:
        return self._each.get(None) or self._of(Areas(self.problem.sweep(pooled(self.columns.values()))))

    @property
    def average_precision(self) -> float:
        """The mean precision at each positive, with the threshold set at its score."""
        return self.value(self.measure("average_precision"))

    @property
    def roc_auc(self) -> float:
        """The chance that a positive scores higher than a negative, where a tie counts half."""
        return self.value(self.measure("roc_auc"))

    @property
    def are_probabilities(self) -> bool:
        scores = self.problem.documents.pred.confidence
        return scores is None or not ((scores < 0) | (scores > 1)).any()

    def __getitem__(self, label: Label) -> LabelAreas:
        return self._each[self._key(self._index(label))]

    __iter__ = None

    def _index(self, label: Label) -> int:
        if label not in self.labels:
            raise UnknownLabelError(f"There is no label {quoted(label)} among {listed(self.labels, 40)}.")
        return self.labels.index(label)

    def _key(self, index: int) -> Label:
        return None if None in self.columns else self.labels[index]

    def at(self, threshold: float | None = None) -> Evaluation:
        """Return the scores at a threshold. With none, the highest class wins, or else 0.5 is used."""
        pred = self.problem.documents.pred
        if threshold is None and (POSITIVE in pred.label.values or not self.labels):
            threshold = default_threshold(pred, [])
        task, matching = self.problem.answered(threshold)
        return Evaluation(task.count(matching), matching, matching.documents.notices)

    @property
    def extent(self) -> Extent:
        return self.problem.extent

    @property
    def settings(self) -> dict[str, object]:
        positive = int(self.positive) if isinstance(self.positive, bool) else self.positive
        own = {"task": "scores", "average": self.average, "positive": positive}
        return {**own, **self.problem.task.signed, "weights": self.problem.weights}

    def measure(
        self, metric: str | None = None, average: str | None = None, label: Label = None, beta: float = 1.0
    ) -> Measure:
        metric = AREAS[0] if metric is None else metric
        check_choice("metric", metric, AREAS)
        if beta != 1:
            raise InputError(
                f"beta has no effect on {metric}. Leave it out, or choose a threshold with at()."
            )
        if label is not None and average not in (None, "binary"):
            raise InputError("Give either label or average, not both.")
        if label is not None:
            return Measure(metric, average="binary", label=self._index(label))
        average = self.average if average is None else average
        check_choice("average", average, self._averages)
        return Measure(metric, average=average, label=0 if average == "binary" else None)

    def _shares(self, measure: Measure) -> dict[Label, float]:
        """Return how much each column counts. One that has no area does not."""
        if measure.label is not None:
            return {self._key(measure.label): 1.0}
        known = {
            key: each for key, each in self._each.items() if not math.isnan(getattr(each, measure.metric))
        }
        sizes = {key: each.positives if measure.average == "weighted" else 1 for key, each in known.items()}
        total = sum(sizes.values())
        return {key: size / total for key, size in sizes.items()}

    def value(self, measure: Measure) -> float:
        if measure.average == "micro":
            return float(getattr(self._pooled, measure.metric))
        parts = [
            share * getattr(self._each[key], measure.metric) for key, share in self._shares(measure).items()
        ]
        return math.fsum(parts) if parts else math.nan

    def influence(self, measure: Measure) -> Influence:
        """Return how far each unit moves a score that is defined."""
        problem, mean = self.problem, self.value(measure)

        def part(key: Label, share: float) -> Part:
            lead = getattr(self._each[key], measure.metric) - mean if measure.average == "weighted" else 0
            return Part(Areas(problem.sweep(self.columns[key], with_units=True)), share, lead)

        if measure.average == "micro":
            parts = iter([Part(Areas(problem.sweep(pooled(self.columns.values()), with_units=True)), 1.0)])
        else:
            parts = starmap(part, self._shares(measure).items())
        return Influence.of(parts, measure.metric, self.extent.units)

    def bounds(self, measure: Measure, how: Resampling = intervals.USUAL) -> Interval:
        value = self.value(measure)
        return intervals.UNDEFINED if math.isnan(value) else self.influence(measure).interval(value, how)

    def scope(self, measure: Measure) -> str:
        label = None if measure.label is None else self.labels[measure.label]
        return summary.scope(self.extent, measure.average, label, label == self.positive)

    def gold_digests(self) -> tuple[int, int | None]:
        return self.problem.gold_digest(), self.problem.documents.ids_digest()

    def per_label(self) -> pl.DataFrame:
        """Return each label's two areas, and how many positives and negatives it has."""
        rows = pl.DataFrame(
            [self[label] for label in self.labels], dict.fromkeys(LabelAreas._fields, float), orient="row"
        )
        return rows.insert_column(0, dataframes.series(self.labels).alias("label"))

    def curve(self) -> pl.DataFrame:
        """Return the points of both curves: the counts and rates at each distinct score, per label if several."""

        def columns(areas: Areas) -> dict[str, UserData]:
            cuts = areas.sweep.distinct_scores()
            tp, fp, fn, tn = areas.sweep.counts_at(cuts)
            rate = {"false_positive_rate": ratio(fp, fp + tn)} if self._has_negatives else {}
            return {"threshold": cuts, **dataframes.score_columns((tp, fp, fn), 1), **rate}

        return dataframes.stacked({label: columns(areas) for label, areas in self._areas.items()})

    def figures(self, interval: bool = True) -> list[str]:
        """Return a line for each area, with its interval and what random scores would give."""
        lines, measures = [], list(map(self.measure, AREAS[: 1 + self._has_negatives]))
        for measure in measures:
            bounds = self.bounds(measure) if interval else intervals.UNDEFINED
            chance = 0.5 if measure.metric == "roc_auc" else self._prevalence(measure)
            lines.append(wording.figure(measure, self.value(measure), bounds, chance))
        return lines

    def _prevalence(self, measure: Measure) -> float:
        if measure.average == "micro":
            return self._pooled.prevalence
        return sum(share * self._each[key].prevalence for key, share in self._shares(measure).items())

    def explain(self, *, interval: bool = True) -> str:
        """Return both areas, how sure they are, and what they mean."""
        scope = self.scope(self.measure())
        lines = [
            *self.figures(interval),
            f"Scored as: {scope}.",
            *wording.meaning(self.roc_auc, self._has_negatives),
        ]
        return "\n".join(lines + (summary.too_little_data(self.extent) if interval else []))

    def table(self, *, digits: int = 4, limit: int | None = SHOWN_LABELS) -> Table:
        averages = {
            average: [self.value(self.measure(metric, average)) for metric in AREAS]
            for average in self._averages
            if average != "binary"
        }
        return wording.table({label: self[label] for label in self.labels}, averages, digits, limit)

    def to_dict(self, *, interval: bool = True) -> dict[str, object]:
        """Return the result as values that strict JSON can hold."""
        measures = list(map(self.measure, AREAS))
        bounds = {each.metric: list(map(defined, self.bounds(each))) for each in measures * interval}
        labels = [
            {"label": json_label(label)}
            | {name: defined(value) for name, value in self[label]._asdict().items()}
            for label in self.labels
        ]
        return {
            **{measure.metric: defined(self.value(measure)) for measure in measures},
            "intervals": bounds,
            "average": self.average,
            "signature": self.signature,
            "documents": self.extent.documents,
            "labels": labels,
            "notices": [notice.to_dict() for notice in self.notices],
        }

    def _text(self) -> str:
        return "\n".join([self.explain(), *(f"Notice: {notice}" for notice in self.notices)])

    def __repr__(self) -> str:
        figures = (f"{metric}={decimal(getattr(self, metric), 4)}" for metric in AREAS)
        return f"ScoreEvaluation({self.average}: {', '.join(figures)})"


def evaluate_scores(
    gold: UserData, scores: UserData, *, task: str | None = None, **options: UserData
) -> ScoreEvaluation:
    """Score probabilities, or any scores where higher means likelier, over all thresholds at once.

    >>> evaluate_scores([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).roc_auc
    0.75

    Args:
        gold: Labels, an indicator matrix, or names or spans per document.
        scores: A score per row; a matrix with a column per class or label, as `predict_proba` gives;
            {name: score} per document; or spans as (start, end, label, score).
        task: "labels", "sets" or "spans". Detected by default.
        **options: `labels`, `positive`, `weights`, `groups` and the task's others work as they do for scoring.
            `average` is "macro" (the default for several labels), "micro" or "weighted".
    """
    problem = problem_of(gold, scores, task, options)
    problem.copy_scores()
    return ScoreEvaluation(problem)
