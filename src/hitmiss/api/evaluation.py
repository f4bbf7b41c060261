"""Evaluation: one system's result on one gold set."""

import math
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from hitmiss.analysis import intervals, mistakes
from hitmiss.analysis.intervals import Interval, Resampling
from hitmiss.analysis.near_misses import NearMiss, near_misses
from hitmiss.analysis.padding import Padding, padding_for
from hitmiss.api import dataframes
from hitmiss.api.deferred import pl
from hitmiss.api.result import Result
from hitmiss.core.arrays import Array
from hitmiss.core.counts import Counts
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import decimal, listed, metric_name, quoted
from hitmiss.core.formulas import METRICS, costs
from hitmiss.core.measure import AVERAGES, Measure
from hitmiss.core.negatives import OVERALL, WITH_NEGATIVES
from hitmiss.core.notices import Notice, warn_of_losses
from hitmiss.core.scores import Average, Scores, defined, json_label, no_true_negatives
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Extent, Slices, Tally
from hitmiss.display import records, summary
from hitmiss.display.explanations import Explanation
from hitmiss.display.listings import SHOWN_LABELS, label_table
from hitmiss.display.tables import Table
from hitmiss.inputs.coded import UserData, encode
from hitmiss.tasks.matching import Matching
from hitmiss.tasks.record_matching import RecordMatching
from hitmiss.tasks.span_matching import SpanMatching


def _shortcut[Value](read: Callable[[Evaluation], Value]) -> Value:
    """Return a read-only property, typed as its value."""
    return cast(Value, property(read))


class Evaluation(Result):
    """The scores of one system: a tally, and the matching where that was kept.

    `precision`, `recall`, `f1` and the like are the headline, whose average `average` names.
    """

    columns: Mapping[str, UserData] = {}
    """Further values per gold document, by name, to slice by."""

    def __init__(self, tally: Tally, matching: Matching | None = None, notices: Sequence[Notice] = ()):
        self.tally, self._matching, self.notices = tally, matching, list(notices)
        self.counts: Counts = tally.counts
        self.task, self.average = tally.task.name, tally.average
        warn_of_losses(notices)

    @property
    def has_mistakes(self) -> bool:
        """Whether `confusion` and `gains` work."""
        return self._matching is not None

    @property
    def has_rows(self) -> bool:
        """Whether `errors`, `common_errors` and `pairs` work."""
        return self.has_mistakes and self.tally.order is not None

    def matching(self, rows: bool = False) -> Matching:
        """Return the matching. With `rows`, it must have a row for each document."""
        if self._matching is None or (rows and not self.has_rows):
            raise InputError(summary.ROWS_NOT_KEPT)
        return self._matching

    @property
    def documents(self) -> int:
        """How many documents were scored: rows for labels, and sentences for tags that mark no documents."""
        return self.tally.units if self.tally.groups_are_documents else self.tally.documents

    @property
    def labels(self) -> tuple[Label, ...]:
        """The labels that are reported. An answer that is no class of gold's is not among them."""
        return self.counts.labels[: self.counts.classes]

    @property
    def positive(self) -> Label:
        """The positive class, or None if the headline is an average."""
        return self.tally.positive if self.average == "binary" else None

    @cached_property
    def score(self) -> Scores:
        """The headline's scores."""
        if self.average == "binary":
            return self.counts.at(self.counts.labels.index(self.positive))
        return self.samples if self.average == "samples" else self.counts.average(self.average)

    tp = _shortcut(lambda self: self.score.tp)
    fp = _shortcut(lambda self: self.score.fp)
    fn = _shortcut(lambda self: self.score.fn)
    tn = _shortcut(lambda self: self.score.tn)
    precision = _shortcut(lambda self: self.score.precision)
    recall = _shortcut(lambda self: self.score.recall)
    f1 = _shortcut(lambda self: self.score.f1)
    jaccard = _shortcut(lambda self: self.score.jaccard)
    micro = _shortcut(lambda self: self.counts.micro)
    macro = _shortcut(lambda self: self.counts.macro)
    weighted = _shortcut(lambda self: self.counts.weighted)

    def fbeta(self, beta: float = 1.0) -> float:
        return self.score.fbeta(beta)

    def with_negatives(self) -> dict[str, float]:
        """Return those of the metrics that need true negatives which exist here."""
        own = self.micro if self.average == "samples" else self.score
        if not self.counts.rows:
            return own.with_negatives()
        overall = {metric: value for metric in OVERALL if (value := self.counts.overall(metric)) is not None}
        return {"specificity": own.value("specificity"), **overall}

    accuracy = _shortcut(lambda self: self.micro.accuracy)
    """The share of right rows or calls. This and the next four are None where true negatives do not exist."""
    specificity = _shortcut(lambda self: self.with_negatives().get("specificity"))
    balanced_accuracy = _shortcut(lambda self: self.with_negatives().get("balanced_accuracy"))
    mcc = _shortcut(lambda self: self.with_negatives().get("mcc"))
    kappa = _shortcut(lambda self: self.with_negatives().get("kappa"))

    @property
    def perfect(self) -> float:
        """The share of documents with no mistake."""
        return self.tally.perfect

    @cached_property
    def samples(self) -> Scores:
        """The mean of the documents' own scores."""
        each, total = self.tally.document_totals(), self.counts.micro
        counts, parts, weights = (total.tp, total.fp, total.fn, total.tn), tuple(each.counts), each.importance
        return Average(*counts, method="macro", parts=parts, weights=weights, overall=total.overall)

    @property
    def surface(self) -> Scores:
        """The micro scores of distinct (text, label) forms, which repeating an easy entity cannot raise."""
        if not isinstance(self._matching, SpanMatching):
            raise InputError("Surface forms exist only for tags and spans that were scored in memory.")
        return self._matching.surface.micro

    def __getitem__(self, label: Label) -> Scores:
        return self.counts[label]

    def __contains__(self, label: Label) -> bool:
        return label in self.counts

    __iter__ = None

    @property
    def settings(self) -> dict[str, object]:
        positive = int(self.positive) if isinstance(self.positive, bool) else self.positive
        return {"task": self.task, "average": self.average, "positive": positive, **self.tally.settings}

    @property
    def extent(self) -> Extent:
        return self.tally.extent

    def measure(
        self, metric: str | None = None, average: str | None = None, label: Label = None, beta: float = 1.0
    ) -> Measure:
        metric = "fbeta" if metric is None else metric
        check_choice("metric", metric, (*METRICS, *WITH_NEGATIVES))
        costs("fbeta", beta)
        if metric != "fbeta" and beta != 1:
            raise InputError(f"beta has no effect on {metric}. Set metric to 'fbeta', or leave beta out.")
        if metric in WITH_NEGATIVES and (self.counts.tn is None or average == "samples"):
            raise InputError(no_true_negatives(metric))
        if label is not None:
            if average not in (None, "binary"):
                raise InputError("Give either label or average, not both.")
            return Measure(metric, beta, "binary", self.counts.index(label))
        if metric in OVERALL and self.counts.rows:
            return self._overall(metric, average)
        average = self.average if average is None else average
        check_choice("average", average, AVERAGES if self.tally.positive is not None else AVERAGES[1:])
        if average == "binary":
            return Measure(metric, beta, average, self.counts.index(self.tally.positive))
        if metric == "accuracy" or (metric in WITH_NEGATIVES and average == "samples"):
            average = "micro"
        gold_only = average in ("macro", "weighted") and self.counts.classes is not None
        return Measure(metric, beta, average, gold_only=gold_only)

    def _overall(self, metric: str, average: str | None) -> Measure:
        cause = f"{metric_name(metric)} is of all classes at once"
        if average is not None:
            raise InputError(f"{cause}. Leave average out, or name a label to set against the rest.")
        if not self.counts.has_every_class:
            raise InputError(f"{cause}, and labels leaves some out. List them all, or name one label.")
        return Measure(metric, average="overall")

    def scores(self, measure: Measure) -> Scores:
        """Return the scores of a measure's label or average."""
        if measure.label is not None:
            return self.counts.at(measure.label)
        if measure.average == "overall":
            return self.macro
        return self.samples if measure.average == "samples" else self.counts.average(measure.average)

    def value(self, measure: Measure) -> float:
        return self.scores(measure).value(measure.metric, measure.beta)

    def scope(self, measure: Measure) -> str:
        return summary.scope_of_counts(self.tally, measure)

    def bounds(self, measure: Measure, how: Resampling = intervals.USUAL) -> Interval:
        low, high = intervals.interval(*self._units(measure), measure, how)
        if self.tally.extrapolation is not None and not math.isnan(value := self.value(measure)):
            low, high = min(low, value), max(high, value)
        return Interval(low, high)

    def _units(self, measure: Measure) -> tuple[DocumentCounts, Padding]:
        counts, _ = self.tally.unit_counts(measure).collapsed()
        return counts, padding_for(self.tally, measure, counts)

    def _margins(self, measure: Measure, how: Resampling) -> Callable[[float], float]:
        counts, pad = self._units(measure)
        return lambda times: float(np.ptp(intervals.interval(counts, pad, measure, how, times))) / 2

    @property
    def size(self) -> tuple[int, str]:
        return self.documents, self.extent.unit_noun if self.tally.groups_are_documents else self.extent.noun

    def gold_digests(self) -> tuple[int, int | None]:
        if (order := self.tally.order) is None:
            raise InputError(summary.ROWS_NOT_KEPT)
        return order.gold_digest(), order.ids_digest()

    def per_label(self, *, beta: float = 1.0) -> pl.DataFrame:
        """Return a row of counts and scores for each label."""
        counts = self.counts.of_classes()
        columns = dataframes.score_columns([counts.tp, counts.fp, counts.fn], beta)
        return pl.DataFrame({"label": dataframes.series(self.labels), **columns, **self._mistakes_apart()})

    def _mistakes_apart(self) -> dict[str, Array]:
        apart = {} if self.counts.wrong is None else records.mistakes_apart(self.counts)
        return {kind: dataframes.amounts(part) for kind, part in apart.items()}

    def pairs(self) -> pl.DataFrame:
        """Return gold and prediction side by side, hits included, with each row's credit and weight."""
        matching = self.matching(rows=True)
        pairs = mistakes.reported(matching.diagnosed, matching.reported)
        weight = np.ones(len(pairs.credit)) if pairs.weight is None else pairs.weight
        return dataframes.pair_rows(matching, pairs).with_columns(credit=pairs.credit, weight=weight)

    def errors(self, *, marks: bool = False) -> pl.DataFrame:
        """Return each mistake in its text. `marks` adds where each side starts and ends in the context."""
        matching = self.matching(rows=True)
        return dataframes.pair_rows(matching, mistakes.of(matching), marks=marks)

    def common_errors(self) -> pl.DataFrame:
        """Return each distinct mistake once, most frequent first, with its count and first document."""
        keys = "kind", "gold_label", "pred_label", "gold_text", "pred_text"
        rows = (
            self.errors()
            .group_by(keys, maintain_order=True)
            .agg(pl.len().cast(int).alias("count"), pl.all().first())
        )
        return rows.sort("count", descending=True, maintain_order=True)

    def confusion(self, *, wide: bool = False) -> pl.DataFrame:
        """Return (gold, pred, count) for each cell that is not 0, with null for nothing; or a matrix if `wide`."""
        return dataframes.confusion(self.matching(), wide)

    def fixes(self, beta: float) -> mistakes.Gains | None:
        """Return what `gains` lists, as arrays, or None where no mistakes were kept."""
        measure = self.measure(beta=beta)
        known = self.has_mistakes and not measure.of_documents
        return self._gains(measure) if known else None

    def _gains(self, measure: Measure) -> mistakes.Gains:
        matching, tally = self.matching(), self.tally
        # Mistakes are listed against the gold that is known, and their gains are measured from its score.
        known = self if tally.extrapolation is None else Evaluation(replace(tally, counts=matching.counts))
        return mistakes.gains(matching, measure, known.fbeta(measure.beta))

    def _pooling(self, beta: float) -> Measure:
        """Return the headline's measure, for what is worked out from counts that are pooled over documents."""
        if (measure := self.measure(beta=beta)).of_documents:
            raise InputError("Gains and slices need pooled counts. Score with another average than samples.")
        return measure

    def gains(self, *, beta: float = 1.0) -> pl.DataFrame:
        """Return how far the headline would rise if each kind of mistake, per label, were fixed."""
        found = self._gains(self._pooling(beta))
        return dataframes.gains(found, self.near_misses if self.task == "records" else None)

    @cached_property
    def near_misses(self) -> list[NearMiss]:
        """For records: the mistakes that a rule would forgive, and the values that stand in another field."""
        return near_misses(self._matching) if isinstance(self._matching, RecordMatching) else []

    def by(self, values: UserData, *, beta: float = 1.0) -> pl.DataFrame:
        """Return the headline per slice: by a value per document, a gold column's name, or span "length"."""
        return dataframes.slices(self._slices(values), self._pooling(beta))

    def _slices(self, values: UserData) -> Slices:
        tally, group, named = self.tally, self.tally.group_of_document, isinstance(values, str)
        if named and values in tally.slices:
            return tally.slices[values]
        if named and values in self.columns:
            values = self.columns[values]
        elif named and values == "length" and isinstance(self._matching, SpanMatching):
            return self._matching.by_length()
        elif not self.has_rows:
            cause = "Only counts were fetched from the table, so it can be sliced only by what by= named"
            known = listed([*self.columns, *tally.slices]) or "none"
            raise InputError(f"{cause} ({known}). Name the column in evaluate_frame(by=...).")
        elif named:
            hint = f"Its columns: {listed(self.columns)}" if self.columns else "Pass one value per document"
            raise InputError(f"The gold data has no column {quoted(values)} to slice by. {hint}.")
        elif group is not None and isinstance(values, Sized) and len(values) == tally.units < tally.documents:
            return tally.sliced(*encode(values, "values").take(group).distinct())
        return tally.sliced(*encode(self.matching().documents.pick(values, "values"), "values").distinct())

    def explanation(self, *, beta: float = 1.0, short: bool = False, interval: bool = True) -> Explanation:
        """Return what `explain` says, as fields."""
        measure = self.measure(beta=beta)
        bounds = self.bounds(measure) if interval else None
        found = summary.explain_scores(self.tally, self.score, measure, bounds)
        advice = () if short else summary.advice(self.tally, self.fixes(beta))
        telling = [near for near in self.near_misses if not short or near.cases * 4 >= near.mistakes]
        near = map(records.advice, telling[: 3 if short else 10])
        return replace(found, notes=(*found.notes, *near, *advice))

    def explain(self, *, beta: float = 1.0, short: bool = False, interval: bool = True) -> str:
        """Return what the result means in plain words. The long form adds what to fix first."""
        return str(self.explanation(beta=beta, short=short, interval=interval))

    def table(self, *, beta: float = 1.0, digits: int = 4, limit: int | None = SHOWN_LABELS) -> Table:
        """Return the table that `print` shows, which also exports as Markdown, LaTeX, CSV and HTML."""
        return label_table(self.counts, self.averages(), beta, digits, limit)

    def averages(self) -> dict[str, Scores]:
        averages: dict[str, Scores] = {"micro": self.micro, "macro": self.macro, "weighted": self.weighted}
        return (
            averages | {"samples": self.samples}
            if self.task in ("sets", "records") or self.average == "samples"
            else averages
        )

    def to_dict(self, *, beta: float = 1.0, interval: bool = True) -> dict[str, object]:
        """Return the result as values that strict JSON can hold."""
        headline = self.score.to_dict(beta=beta)
        if interval and headline["fbeta"] is not None:
            headline["interval"] = list(self.bounds(self.measure(beta=beta)))
            for caution in summary.too_little_data(self.extent):
                headline["interval_note"] = caution
        apart = self._mistakes_apart()
        labels = [
            {"label": json_label(label), **self.counts.at(code).to_dict(beta=beta)}
            | {kind: part.item(code) for kind, part in apart.items()}
            for code, label in enumerate(self.labels)
        ]
        result: dict[str, object] = {
            "task": self.task,
            "signature": self.signature_at(beta),
            "documents": self.documents,
            "perfect": self.perfect,
            "beta": defined(float(beta)),
            "average": self.average,
            "score": headline | {kind: part.sum().item() for kind, part in apart.items()},
            "averages": {name: scores.to_dict(beta=beta) for name, scores in self.averages().items()},
            "labels": labels,
            "notices": [notice.to_dict() for notice in self.notices],
        }
        if self.origin:
            result["origin"] = self.origin
        if self.positive is not None:
            result["positive"] = json_label(self.positive)
        if self.task == "records":
            result["near_misses"] = [near._asdict() for near in self.near_misses]
        if self.counts.invalid:
            theirs = self.counts.macro_with_invalid().to_dict(beta=beta)
            result["invalid"] = {"count": Scores(0, self.counts.invalid, 0).fp, "scikit_learn_macro": theirs}
        return result | {metric: defined(value) for metric, value in self.with_negatives().items()}

    def _text(self) -> str:
        return "\n".join([self.explain(short=True), *(f"Notice: {notice}" for notice in self.notices)])

    def __repr__(self) -> str:
        figures = (f"{name}={decimal(self.score.value(name), 4)}" for name in ("precision", "recall", "f1"))
        return f"Evaluation({self.task}, {self.average}: {', '.join(figures)})"
