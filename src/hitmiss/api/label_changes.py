"""How each label changed between two systems, as a mean over their runs."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from hitmiss.api import gaps
from hitmiss.api.areas import ScoreEvaluation
from hitmiss.core.arrays import Array
from hitmiss.core.counts import Counts
from hitmiss.core.formulas import ratio, terms
from hitmiss.core.scores import defined, json_label
from hitmiss.core.spelling import Label


class LabelChange(NamedTuple):
    label: Label
    baseline: float
    candidate: float
    delta: float
    found: float
    junk: float

    def to_dict(self) -> dict[str, object]:
        scores = {name: defined(getattr(self, name)) for name in ("baseline", "candidate", "delta")}
        return {"label": json_label(self.label), **scores}


def label_changes(sides: gaps.Sides) -> list[LabelChange]:
    """Return the largest change first: in counts, or where there are none in the score."""
    labels, old, new = (_by_label_of_counts if sides[0].has_counts else _by_label_of_scores)(sides)
    changes = map(LabelChange, labels, *np.array([old[0], new[0], *(new - old)]).tolist())
    return sorted(changes, key=lambda it: -abs(it.found) - abs(it.junk) or -np.nan_to_num(abs(it.delta)))


def _by_label_of_counts(sides: gaps.Sides) -> tuple[Sequence[Label], Array, Array]:
    """Return the labels, and for each side a row of their scores, one of their hits and one of their junk."""
    every, measure = reduce(add, (run.counts for side in sides for run in side.evaluations)), sides[0].measure

    def rows(own: Counts) -> Array:
        counts, at = np.zeros((4, len(every.labels))), every.positions(own.labels)
        counts[3] = own.chances
        counts[:, at] = own.tp, own.fp, own.fn, own.tp if own.tn is None else own.tn
        return np.array([ratio(*terms(counts, measure.metric, measure.beta)), *counts[:2]])

    old, new = (np.mean([rows(run.counts) for run in side.evaluations], axis=0) for side in sides)
    return every.labels[: every.classes], old, new


def _by_label_of_scores(sides: gaps.Sides) -> tuple[Sequence[Label], Array, Array]:
    runs = [[run for run in side.runs if isinstance(run, ScoreEvaluation)] for side in sides]
    labels = [
        label for label in runs[0][0].labels if all(label in run.labels for side in runs for run in side)
    ]
    old, new = rows = np.zeros((2, 3, len(labels)))
    for row, side in zip(rows, runs, strict=True):
        row[0] = np.mean(
            [[getattr(run[label], sides[0].measure.metric) for label in labels] for run in side], axis=0
        )
    return labels, old, new
