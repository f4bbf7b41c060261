"""From gold and scores to the candidates that a sweep sorts. The tasks parse and match them as for any score."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hitmiss.analysis.sweep import UNREACHABLE, Scored, Sweep
from hitmiss.core.arrays import CHUNK, Array, over_chunks, without
from hitmiss.core.digests import digests, mixed, sequence_digest
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label, fold, in_order
from hitmiss.core.tally import Extent
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData
from hitmiss.tasks.items import ItemMatching
from hitmiss.tasks.labels import Labels
from hitmiss.tasks.matching import Matching, weights_of
from hitmiss.tasks.registry import Options
from hitmiss.tasks.settings import used_labels
from hitmiss.tasks.task import Task, nothing_left, task_for

_NOT_WITH_SCORES = ("threshold", "fuzzy", "dictionary", "corrections")


@dataclass(frozen=True)
class Column:
    """One label's candidates, or those of all labels together."""

    scores: Array
    right: Array
    document: Array | None = None
    """None where there is one candidate for each document, in order."""

    def take(self, rows: Array) -> Column:
        assert self.document is not None
        return Column(self.scores[rows], self.right[rows], self.document[rows])

    @property
    def documents(self) -> Array:
        return np.arange(len(self.scores)) if self.document is None else self.document


Columns = dict[Label, Column]
"""Each label's candidates; or None's, where the labels are not told apart."""


class Problem:
    """Gold and scores, lined up."""

    def __init__(self, gold: UserData, scores: UserData, options: Options) -> None:
        for name in _NOT_WITH_SCORES:
            if getattr(options, name, None) is not None:
                raise InputError(
                    f"The option {name} does not apply where every threshold is tried. Leave it out."
                )
        self.task: Task[UserData, UserData] = task_for(options, tuning=True)
        self.documents: Aligned[Annotations] = self.task.line_up(gold, scores)
        if not len(self.documents):
            raise nothing_left(self.documents.gold.origin.name)
        # Arrays of class ids bring groups of their own.
        self.options: Options = self.task.options
        self.weights = weights_of(self.documents, self.options.weights)
        self.group = None if self.options.groups is None else self.documents.groups(self.options.groups)[1]
        groups = None if self.group is None else int(self.group.max()) + 1
        self.extent = Extent(len(self.documents), self.task.names.document, groups)
        self.classes = used_labels(self.documents.gold.label) if isinstance(self.task, Labels) else set()
        """Gold's classes, for single labels."""

    @property
    def notices(self) -> list[Notice]:
        return (self.documents if self.classes else self.matching.documents).notices

    @property
    def size(self) -> float:
        """How many documents there are, or the sum of their weights."""
        return len(self.documents) if self.weights is None else float(self.weights.sum())

    def copy_scores(self) -> None:
        """For a result that reads the scores later, by when the caller may have filled the same array again."""
        if (confidence := self.documents.pred.confidence) is not None:
            own = np.empty_like(confidence)
            over_chunks(lambda part: np.copyto(own[part], confidence[part]), len(own), 16 * CHUNK)
            self.documents.pred = replace(self.documents.pred, confidence=own)

    def name_columns_as_sorted(self) -> None:
        """Take a matrix's unnamed columns for gold's classes in order, as `predict_proba` gives them."""
        pred, classes = self.documents.pred, in_order(self.classes)
        numbers = pred.label.values
        unnamed = isinstance(numbers, range) and getattr(pred, "columns", None) is not None
        if unnamed and len(numbers) == len(classes) and not self.classes <= set(numbers):
            pred.label = Coded(pred.label.codes, classes)
            template = "Read {column} of scores as gold's classes in sorted order"
            self.documents.notices.append(
                Notice("sorted_columns", len(classes), template, quoted(classes[0]))
            )

    def positive_column(self) -> tuple[Label, Column]:
        """For single labels, return the positive class and its scores."""
        assert isinstance(self.task, Labels)
        positive, scores = self.task.positive_scores(self.documents, self.classes)
        return positive, self._of_class(positive, scores)

    def class_columns(self) -> Columns:
        """For single labels, return a column for each class against the rest."""
        assert isinstance(self.task, Labels)
        scored = self.task.class_scores(self.documents, self.classes)
        wanted = self.task.chosen or in_order(self.classes | scored.keys())
        if lacking := [label for label in wanted if label not in scored]:
            raise InputError(
                f"There are no scores for {quoted(lacking[0])}, only for {listed(scored)}. Add them."
            )
        return {label: self._of_class(label, scored[label]) for label in wanted}

    def _of_class(self, label: Label, scores: Array) -> Column:
        gold = self.documents.gold.label
        right = gold.codes == gold.values.index(label) if label in self.classes else np.zeros(len(gold), bool)
        return Column(_with_unreachable(scores), right)

    @cached_property
    def matching(self) -> ItemMatching:
        """For sets and spans, gold matched with every candidate."""
        matching = self.task.finish(replace(self.documents, notices=list(self.documents.notices)))
        assert isinstance(matching, ItemMatching)
        return matching

    @property
    def matrix_columns(self) -> Sequence[Label] | None:
        """For sets, the names of the columns, if the scores are a matrix."""
        return None if self.classes else getattr(self.matching.documents.pred, "columns", None)

    def item_columns(self, apart: bool) -> Columns:
        """For sets and spans, return a column for each label, or one for all."""
        matching = self.matching
        scored = set(map(fold, self.matrix_columns or matching.counts.labels))
        if strangers := [name for name in matching.counts.labels if fold(name) not in scored]:
            cause = f"No column has scores for {quoted(strangers[0])}."
            raise InputError(f"{cause} They are: {listed(self.matrix_columns or ())}.")
        label, every = _candidates(matching)
        if not apart:
            return {None: every.take(label < matching.reported)}
        shape = len(self.documents), len(matching.labels)
        if (
            len(label) == math.prod(shape)
            and every.scores.min() > UNREACHABLE
            and (label.reshape(shape) == np.arange(shape[1])).all()
        ):
            # A full matrix needs only turning, which is several times faster than gathering each column.
            scores, right = (
                np.ascontiguousarray(part.reshape(shape).T) for part in (every.scores, every.right)
            )
            return dict(zip(matching.counts.labels, map(Column, scores, right), strict=False))
        order = label.astype(np.min_scalar_type(len(matching.labels))).argsort(kind="stable")
        rows = np.split(order, np.bincount(label, minlength=matching.reported).cumsum())
        return dict(zip(matching.counts.labels, map(every.take, rows), strict=False))

    def sweep(self, column: Column, with_units: bool = False) -> Sweep:
        """Return a column sorted. Keeping track of units costs several times as much."""
        rows = slice(None) if column.document is None else column.document
        unit = (column.documents if self.group is None else self.group[rows]) if with_units else None
        weight = None if self.weights is None else self.weights[rows]
        return Sweep.of(Scored(column.scores, weight, unit), column.right)

    def answered(self, threshold: float | None) -> tuple[Task[UserData, UserData], Matching]:
        """Return the task and its matching, with the scores cut at a threshold."""
        task = task_for(replace(self.options, threshold=threshold))  # type: ignore[call-arg]
        return task, task.finish(task.answered(replace(self.documents, notices=list(self.documents.notices))))

    def gold_digest(self) -> int:
        gold = self.documents.gold.label
        bits = (
            gold.lookup(digests(gold.values)[:-1], np.uint64)
            if self.classes
            else self.matching.gold_digests()
        )
        return sequence_digest(bits if self.group is None else mixed(bits, self.group))


def _candidates(matching: ItemMatching) -> tuple[Array, Column]:
    """Return the label of each predicted item, and then of each gold item that none matches; and all of them."""
    gold, pred = matching.gold, matching.pred
    assert pred.confidence is not None
    right, lost = np.zeros(len(pred), bool), without(len(gold), matching.links.gold)
    right[matching.links.pred] = True
    parts = pred.label, _with_unreachable(pred.confidence), right, pred.document
    missed = gold.label[lost], np.full(len(lost), UNREACHABLE), np.ones(len(lost), bool), gold.document[lost]
    label, scores, right, document = map(np.append, parts, missed) if len(lost) else parts
    return label, Column(scores, right, document)


def pooled(columns: Collection[Column]) -> Column:
    if len(columns) == 1:
        return next(iter(columns))
    parts = ((each.scores, each.right, each.documents) for each in columns)
    return Column(*map(np.concatenate, zip(*parts, strict=True)))


def _with_unreachable(scores: Array) -> Array:
    """Return scores in which a missing one lies under all others, even under the logarithm of 0."""
    return scores if not len(scores) or np.isfinite(scores.min()) else np.nan_to_num(scores, nan=UNREACHABLE)
