"""Single labels: each row's gold is paired with its prediction."""

from collections.abc import Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.counts import Counts
from hitmiss.core.digests import digests
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label, in_order, respellings
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded
from hitmiss.inputs.combinations import combination_of_row, count_combinations
from hitmiss.tasks import binary
from hitmiss.tasks.matching import Matching, Quotes, quoted_texts, weights_of
from hitmiss.tasks.registry import LabelOptions
from hitmiss.tasks.settings import Settings
from hitmiss.tasks.vocabulary import unite


@dataclass(kw_only=True)
class Tied(Annotations):
    """Predictions of which some rows give further answers, which are junk."""

    rows: Array
    also: Coded


class LabelMatching(Matching):
    def __init__(self, documents: Aligned[Annotations], settings: Settings, options: LabelOptions) -> None:
        weights, exact = weights_of(documents, options.weights), options.exact
        self.documents, self._weights, self.resolved = documents, weights, {"weights": weights}
        pred, cells = documents.pred, documents.combinations
        self._tied = pred if isinstance(pred, Tied) else None
        answers, sizes = cells.pred, cells.sizes
        if self._tied:
            answers = Coded(np.append(answers.codes, self._tied.also.codes), answers.values)
            sizes = np.append(sizes, np.ones_like(self._tied.rows))
        classes = _classes(settings, answers)
        self._words = words = unite(cells.gold, answers, settings, documents.notices, sizes, exact, classes)
        self.labels = words.labels
        if float in map(type, words.labels):
            names = documents.gold.origin.name, pred.origin.name
            binary.refuse_probabilities(settings.gold_labels, words.predicted, settings.chosen or (), names)
        if not words.predicted <= classes:
            self._note_invalid(settings, classes.union(settings.chosen or ()), answers, sizes)
        self.positive = None if settings.positive is None else self.labels.index(settings.positive)

        if weights is not None:
            cells = count_combinations(documents.gold.label, pred.label, self._row_weights())
        self._cells = self._paired(cells.gold.codes, cells.pred.codes, cells.sizes)
        total, correct = float(np.add.reduce(cells.sizes)), float(self._cells.credit.dot(cells.sizes))
        if self._tied:
            self._cells, tied = self.pairs, np.unique(self._tied.rows)
            correct -= float(self._cells.earned_and_lost()[0][tied].sum())
        tp, fp, fn = self._cells.totals(words.reported)
        tn = np.maximum(total - tp - fp - fn, 0)
        known = len(classes) if settings.chosen is None else None
        labels = self.labels[: words.reported]
        self.counts = Counts(labels, tp, fp, fn, tn, total, correct, "labels", total, known)

    def _note_invalid(self, settings: Settings, classes: Set[Label], answers: Coded, sizes: Array) -> None:
        predicted, gold = self._words.predicted, self.documents.gold.origin.name
        # A small batch may hold one class, and get it wrong throughout.
        if predicted.isdisjoint(classes) and len(settings.gold_labels) > 1:
            raise InputError(no_label_in_common(gold, self.documents.pred.origin.name, classes, predicted))
        invalid = np.array([*(label not in classes for label in self.labels), False])[self._words.pred_table]
        if (rows := invalid[answers.codes]).any():
            commonest = answers.values[int(np.bincount(answers.codes, sizes * rows).argmax())]
            template = "Counted {answer} that gold never uses as wrong, and as no class"
            notice = Notice("invalid_answers", int(sizes[rows].sum()), template, quoted(commonest))
            self.documents.notices.append(notice)

    def _paired(self, gold: Array, pred: Array, weight: Array | None) -> Pairs:
        gold, pred = self._words.gold_table[gold], self._words.pred_table[pred]
        return Pairs(np.arange(len(gold)), gold, pred, (gold == pred).astype(float), weight)

    def _row_weights(self) -> Array | None:
        weights, repeats = self._weights, self.documents.repeats
        return weights if repeats is None else repeats if weights is None else weights * repeats

    @cached_property
    def pairs(self) -> Pairs:
        gold, pred = self.documents.gold.label, self.documents.pred.label
        pairs = self._paired(gold.codes, pred.codes, self._row_weights())
        if self._tied:
            extra = slice(len(pairs.gold), None)
            pairs = pairs.take(np.append(pairs.document, self._tied.rows))
            pairs.gold[extra], pairs.credit[extra] = NONE, 0
            pairs.pred[extra] = self._words.pred_table[self._tied.also.codes]
        return pairs

    @property
    def _rows_merge(self) -> bool:
        """Whether the rows of one combination are alike, so that they can stand as one document."""
        return self._weights is None and not self._tied and self.documents.repeats is None

    def per_document(self) -> DocumentCounts:
        if self._rows_merge:
            cells = replace(self._cells, weight=None)
            return cells.by_document(self.reported, self.documents.combinations.sizes)
        weights, repeats = self._weights, self.documents.repeats
        pairs = replace(self.pairs, weight=None if weights is None else weights[self.pairs.document])
        repeats = np.ones(len(self.documents), np.intp) if repeats is None else repeats
        return replace(pairs.by_document(self.reported, repeats), weight=weights)

    def entries(self) -> Array:
        sides = self.documents.gold.label, self.documents.pred.label
        return combination_of_row(*sides) if self._rows_merge else super().entries()

    def diagnosed_in_brief(self) -> Pairs:
        return self._cells

    def quotes(self, pairs: Pairs) -> Quotes:
        blank: list[str | None] = [None] * len(pairs.document)
        context = quoted_texts(self.documents.gold.texts, pairs.document)
        return Quotes(blank, blank, context, np.broadcast_to(NONE, (4, len(blank))))

    def item_digests(self, pairs: Pairs) -> tuple[Array, Array]:
        labels = digests(self.labels)
        return labels[pairs.gold], labels[pairs.pred]

    def gold_digests(self) -> Array:
        gold: Coded = self.documents.gold.label
        return gold.lookup(digests(self.labels)[self._words.gold_table], np.uint64)


def no_label_in_common(gold: str, pred: str, classes: Set[Label], predicted: Set[Label]) -> str:
    both = " against ".join(listed(in_order(labels), 5) for labels in (classes, predicted))
    advice = "Use the same labels on both sides, name ids with id2label, or list every class in labels."
    sides = f"Gold and the predictions in {gold}" if gold == pred else f"{gold} and {pred}"
    return f"{sides} have no label in common: {both}. {advice}"


def _classes(settings: Settings, answers: Coded) -> set[Label]:
    """Return gold's labels. Two classes stay two where gold happens to hold only one of them."""
    classes = set(settings.gold_labels)
    if settings.positive is None or len(classes) > 1:
        return classes if settings.positive is None else classes | {settings.positive}
    negative = binary.negative_class(classes, settings.positive)
    used = answers.used()
    predicted = negative in used or respellings([negative], used)
    return classes | {settings.positive} | ({negative} if predicted else set())
