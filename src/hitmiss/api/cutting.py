"""Apply tuned thresholds to new scores, which are read as those that chose them were."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed
from hitmiss.core.spelling import Label, fold
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData
from hitmiss.inputs.labels import as_class_scores
from hitmiss.inputs.ragged import Ragged
from hitmiss.inputs.sets import Names, as_scores
from hitmiss.inputs.source import Source
from hitmiss.inputs.spans import SpanLists
from hitmiss.tasks import binary, cutoffs
from hitmiss.tasks.labels import Labels
from hitmiss.tasks.task import Task


@dataclass(frozen=True)
class Cutter:
    task: Task[UserData, UserData]
    classes: set[Label]
    """Gold's classes, for single labels."""
    columns: Sequence[Label] | None
    """What the columns stood for, if the scores were a matrix."""

    def apply(self, scores: UserData, thresholds: Mapping[Label, float]) -> UserData:
        source = Source.of(as_class_scores(scores), "scores")
        pred = self._with_columns(self.task.parse_pred(source))
        documents = Aligned.with_itself(pred)
        answers: UserData
        if isinstance(self.task, Labels):
            positive, numbers = self.task.positive_scores(documents, self.classes)
            others = self.classes - {positive}
            negative = binary.negative_class(others if len(others) == 1 else {positive}, positive)
            answers = _array([negative, positive])[(numbers >= np.float64(thresholds[None])).astype(np.intp)]
        else:
            answers = self._items(documents, thresholds)
        ids = source.origin.ids
        return (
            answers
            if ids is None
            else dict(zip(ids, getattr(answers, "tolist", answers.copy)(), strict=True))
        )

    def _with_columns(self, pred: Annotations) -> Annotations:
        """Return an unnamed matrix with the names that its columns had when the thresholds were tuned."""
        if not isinstance(pred, Names):
            return pred
        names = as_scores(pred) or pred
        if self.columns is None or names.columns is None:
            return names
        if isinstance(names.columns, range) and len(names.columns) == len(self.columns):
            names = names.with_columns(self.columns)
        if set(map(fold, self.columns)) - set(map(fold, names.columns or ())):
            both = f"{listed(names.columns or (), 5)}, but the thresholds were tuned on {listed(self.columns, 5)}"
            raise InputError(f"The scores have the columns {both}. Give the same columns.")
        return names

    def _items(self, documents: Aligned[Annotations], thresholds: Mapping[Label, float]) -> UserData:
        pred = documents.pred
        field: Coded | None = getattr(pred, "field", None)
        labels, folded = field or pred.label, {fold(label): cut for label, cut in thresholds.items()}
        # A label that no threshold was tuned for is never predicted.
        own = [
            thresholds.get(each, folded.get(fold(each), folded.get(None, math.inf))) for each in labels.values
        ]
        cuts = labels.lookup(own, float)
        kept = pred.keep(cutoffs.confidences(documents, pred) >= cuts)
        if isinstance(kept, Names) and kept.columns is not None:
            matrix = np.zeros((len(kept), len(kept.columns)), bool)
            matrix[kept.document, kept.label.codes] = True
            return matrix
        items = kept.label.to_list()
        if isinstance(kept, SpanLists):
            pieces = kept.fragments.to_list() if kept.fragments else [None] * len(items)
            spans = zip(kept.start.tolist(), kept.end.tolist(), pieces, items, strict=True)
            items = [
                (list(parts), label) if parts else (start, end, label) for start, end, parts, label in spans
            ]
        elif isinstance(kept, Names) and kept.field is not None:
            items = [
                {"name": name, "type": kind} for name, kind in zip(items, kept.field.to_list(), strict=True)
            ]
        return Ragged(items, kept.sizes).to_list()


def _array(labels: list[Label]) -> Array:
    return np.array(labels, None if len(set(map(type, labels))) == 1 else object)
