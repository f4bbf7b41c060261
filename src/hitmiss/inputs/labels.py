"""The parser of single labels, and of the scores that a label is chosen by."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum

import numpy as np

from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, as_numbers, encode, is_missing
from hitmiss.inputs.keys import item_keys
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.sets import as_grid, as_scores, from_grid, parse_sets
from hitmiss.inputs.source import Source
from hitmiss.inputs.structure import is_class_score, structure_of


class _Class(Enum):
    """A member keeps its identity in a pickle."""

    POSITIVE = "the positive class"


POSITIVE = _Class.POSITIVE
"""The label of a bare score, which is about whichever class turns out to be the positive one."""


def parse_labels(source: Source) -> Annotations:
    """Return a label per document; or, where a document holds a score per class, all those classes."""
    values, origin = source.values, source.origin
    if isinstance(values, Annotations):
        return values
    try:
        return Annotations(origin, encode(values, origin.name), texts=source.texts)
    except InputError:
        if (found := _with_scores(source)) is None:
            raise
        return found


def parse_scores(source: Source) -> Annotations:
    """Return a bare score per document, or whatever else `parse_labels` finds scores in."""
    values, origin = source.values, source.origin
    if isinstance(values, Annotations) or _is_nested(values):
        return parse_labels(source)
    scores = as_numbers(values, f"The scores in {origin.name}")
    if not scores.ndim or scores.size != len(scores) or np.isinf(scores).any():
        raise InputError(f"The scores in {origin.name} must be a sequence of finite numbers.")
    scores = scores.reshape(-1)
    label = Coded.constant(POSITIVE, len(scores))
    if len(scores) and np.isnan(scores.max()):
        label = Coded(np.isnan(scores).view(np.uint8), [POSITIVE, None])
    return Annotations(origin, label, confidence=scores, texts=source.texts)


def as_class_scores(values: UserData) -> UserData:
    """Return scores as they are, unless they are a matrix of two columns for each label, as a forest gives."""
    if (
        isinstance(values, list)
        and values
        and all(getattr(each, "shape", ())[1:] == (2,) for each in values[:9])
    ):
        return np.column_stack([as_numbers(each, "The scores")[:, 1] for each in values])
    return values


def _is_nested(values: UserData) -> bool:
    if len(getattr(values, "shape", ())) == 2:
        return bool(values.shape[1] > 1)
    dtype = getattr(values, "dtype", None)
    holds_objects = (
        isinstance(values, list | tuple) or hasattr(dtype, "inner") or getattr(dtype, "kind", "") == "O"
    )
    first: UserData = next((value for value in values if not is_missing(value)), 0) if holds_objects else 0
    is_row = isinstance(first, list | tuple) or len(getattr(first, "shape", ())) == 1
    is_lone_number = is_row and len(first) == 1 and not isinstance(first[0], Mapping | list | tuple)
    return isinstance(first, Mapping) or (is_row and not is_lone_number)


def _with_scores(source: Source) -> Annotations | None:
    values = source.values
    if not hasattr(values, "__len__") or isinstance(values, str) or getattr(values, "ndim", 1) not in (1, 2):
        return None
    structure = structure_of(values)
    if structure == "single" and any(isinstance(value, Mapping) for value in values):
        return _answers_with_confidence(source)
    if structure not in ("scores", "list", "tuples"):
        return None
    names = parse_sets(source)
    if (grid := as_grid(names)) is not None:
        names = from_grid(names, grid)
    names = as_scores(names) or names
    if names.confidence is None and names.columns is not None:
        names = replace(names, confidence=np.ones(len(names.label)))
    return None if names.confidence is None else replace(names, per_class=True)


def _answers_with_confidence(source: Source) -> Annotations:
    """Return documents such as {"label": "POSITIVE", "score": 0.9}."""
    labels, scores = [], []
    for row, answer in enumerate(as_list(source.values)):
        if not is_missing(answer) and not (isinstance(answer, Mapping) and is_class_score(answer)):
            cause = f"{source.origin.where(row)}: {quoted(answer)} is not a label with its score"
            raise InputError(f"{cause}, as others are. Fix it.")
        answer = {} if is_missing(answer) else answer
        keys = item_keys(tuple(answer))
        labels.append(answer.get(keys.label))
        scores.append(answer.get(keys.confidence))
    confidence = as_numbers(np.array(scores, object), f"The scores in {source.origin.name}")
    label = encode(labels, source.origin.name)
    return Annotations(source.origin, label, confidence=confidence, texts=source.texts)
