"""Which scored candidates are answers."""

from collections.abc import Sequence

import numpy as np

from hitmiss.core.arrays import Array, offsets
from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import UserData

DEFAULT_THRESHOLD = 0.5


def confidences(documents: Aligned[UserData], pred: Annotations) -> Array:
    """Return each predicted item's confidence, which a threshold needs."""
    scores = np.full(len(pred.label), np.nan) if pred.confidence is None else pred.confidence
    if (lacking := np.isnan(scores)).any():
        item = int(lacking.argmax())
        where, answer = documents.where("pred", pred.locate(item)[0]), quoted(pred.label.to_list()[item])
        raise InputError(f"{where}: {answer} has no confidence, so no threshold can apply. Give it a score.")
    return scores


def default_threshold(pred: Annotations, notices: list[Notice]) -> float:
    assert pred.confidence is not None
    if ((pred.confidence < 0) | (pred.confidence > 1)).any():
        cause = f"{pred.origin.name} has scores outside 0 to 1, so no threshold is usual. Set one."
        logits = [Answer({"threshold": 0}, "the scores are logits")] * bool((pred.confidence < 0).any())
        raise Question(cause, logits) if logits else InputError(cause)
    notices += [Notice("threshold", 1, "Counted scores of 0.5 or more; a threshold sets another")]
    return DEFAULT_THRESHOLD


def highest(pred: Annotations, notices: list[Notice]) -> Array:
    """Return a mask of each document's best candidates. A tie gives all of them, and all zeros none."""
    assert pred.confidence is not None
    sizes = pred.sizes[pred.sizes > 0]
    if not len(sizes):
        return np.zeros(0, bool)
    starts = offsets(sizes)[:-1]
    best, worst = (extreme.reduceat(pred.confidence, starts) for extreme in (np.fmax, np.fmin))
    notices.append(Notice("highest_score", len(sizes), "Took the class with the highest score in {row}"))
    kept: Array = pred.confidence == np.repeat(np.where((best == 0) & (worst == 0), np.nan, best), sizes)
    return kept


def softmax(pred: Annotations) -> Array:
    """Return each document's logits as probabilities."""
    assert pred.confidence is not None
    logits, sizes = pred.confidence.astype(float), pred.sizes[pred.sizes > 0]
    starts = offsets(sizes)[:-1]
    odds = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes))
    return np.asarray(odds / np.repeat(np.add.reduceat(odds, starts), sizes))


def ask_about_logits(pred: Annotations) -> None:
    """Logits compare only within their row, and a threshold or an area sets rows against each other."""
    if (scores := pred.confidence) is None or pred.lengths is None:
        return
    sizes = pred.lengths[pred.lengths > 0]
    if sizes.max(initial=0) < 2 or ((low := scores.min()) >= 0 and scores.max() <= 1):
        return
    # Votes, percentages and the logarithms of probabilities have one total in every row.
    shares = scores if low >= 0 else np.exp(np.minimum(scores, 1), dtype=float)
    totals = np.add.reduceat(shares, offsets(sizes)[:-1])
    if not np.allclose(totals, totals[0] if low >= 0 else 1, rtol=0.02):
        cause = f"{pred.origin.name} has scores per class that are no probabilities. If they are logits, set softmax."
        logits, apart = "they are a model's logits", "each class's scores compare from row to row"
        raise Question(cause, [Answer({"softmax": True}, logits), Answer({"softmax": False}, apart)])


def named_columns(columns: Sequence[Label], chosen: Sequence[Label] | None) -> Sequence[Label]:
    """Return `labels` as the names of a matrix's unnamed columns, if that is what it is."""
    fits = isinstance(columns, range) and len(chosen or ()) == len(columns)
    if not chosen or not fits or set(chosen) == set(columns):
        return columns
    if not set(chosen).isdisjoint(columns):
        cause = f"labels ({listed(chosen, 5)}) may name the matrix's columns or choose among their numbers"
        raise InputError(f"{cause}, which start at 0. Name them with strings, or pass a data frame.")
    return chosen


def class_columns(columns: Sequence[Label], chosen: Sequence[Label] | None) -> Sequence[Label]:
    """Return the class of each column of scores. `labels` names unnamed ones, if it has a name for each."""
    if not chosen or not isinstance(columns, range) or len(chosen) != len(columns):
        return columns
    if set(chosen) == set(columns) and list(chosen) != list(columns):
        cause = f"labels ({listed(chosen, 5)}) may be the order of the columns, or only that of the report."
        raise InputError(f"{cause} Put the columns and labels in rising order, or pass a data frame.")
    return list(chosen)
