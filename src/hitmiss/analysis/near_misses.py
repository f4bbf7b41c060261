"""Mistakes in records that a rule would forgive, and values that stand in another field."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import NONE, Array, pack, ranked, representatives
from hitmiss.core.spelling import fold
from hitmiss.inputs.coded import numbered
from hitmiss.inputs.records import TEXT, Trees
from hitmiss.tasks.field_rules import NOTATIONS, Leaf, Spelled, Truth, as_text
from hitmiss.tasks.items import Links, join_in_turn
from hitmiss.tasks.names import DEFAULT_SIMILARITY, digits_and_signs, similarities
from hitmiss.tasks.record_items import Values
from hitmiss.tasks.record_matching import RecordMatching

_MOST_FIELDS, _SAMPLE, _EVIDENCE = 50, 50, 10_000
_LONGEST = 2000
"""Similarity takes quadratic time, so no longer text is looked at unasked."""

Read = Callable[[Leaf], str | None]


class NearMiss(NamedTuple):
    label: str
    cases: int
    mistakes: int
    """How many of the field's gold values were not found."""
    rule: str | None = None
    """The rule under which those cases are hits."""
    elsewhere: str | None = None
    """Or else the field in which they stand."""


class _Leaves(NamedTuple):
    document: Array
    owner: Array
    label: Array
    value: Array

    @classmethod
    def of(cls, items: Values, trees: Trees, rows: Array) -> _Leaves:
        rows = rows[trees.kind[items.row[rows]] >= TEXT]
        return cls(items.document[rows], items.owner[rows], items.label[rows], trees.leaf[items.row[rows]])

    def take(self, rows: Array) -> _Leaves:
        return _Leaves(*(column[rows] for column in self))


def near_misses(matching: RecordMatching) -> list[NearMiss]:
    """Return at most one rule and one other field for each field, the most cases first."""
    trees, (ours, theirs) = matching.documents, matching.links.leftovers(matching.gold, matching.pred)
    lost = np.bincount(matching.gold.label[ours], minlength=len(matching.labels))
    gold = _Leaves.of(matching.gold, trees.gold, ours[matching.gold.label[ours] < matching.reported])
    pred, found = _Leaves.of(matching.pred, trees.pred, theirs), []
    for code in np.argsort(-lost[: matching.reported], kind="stable")[:_MOST_FIELDS].tolist():
        left, right, label = (
            gold.take(gold.label == code),
            pred.take(pred.label == code),
            str(matching.labels[code]),
        )
        if len(left.value) and len(right.value) and label in matching.open_to_rules:
            every = _Leaves.of(
                matching.gold, trees.gold, np.flatnonzero(matching.gold.label == code)[:_EVIDENCE]
            )
            cases = dict(_forgiven(left, right, every.value))
            if not cases:
                cases["fuzzy"] = _misspelt(
                    matching, matching.wrong.take(matching.gold.label[matching.wrong.gold] == code)
                )
            rule = max(cases, key=cases.__getitem__, default="")
            found += [NearMiss(label, cases[rule], int(lost[code]), rule)] if cases.get(rule) else []
    for code, other, moved in _moved(gold, pred):
        found.append(
            NearMiss(str(matching.labels[code]), moved, int(lost[code]), None, str(matching.labels[other]))
        )
    return sorted(found, key=lambda each: -each.cases)


def _forgiven(gold: _Leaves, pred: _Leaves, every: Array) -> Iterator[tuple[str, int]]:
    """Yield each rule that can read most of these gold values, with how many of them it would find."""
    sample = gold.value[:_SAMPLE]
    # A postcode that lost its leading zero is a mistake.
    are_codes = any(isinstance(value, str) and re.fullmatch(r"0\d+", value) for value in every)
    for name, notation in NOTATIONS.items():
        if are_codes and name == "number":
            continue
        usual = list(notation.conventions)[:2]
        if sum(Spelled(notation, usual[0]).read(value) is not None for value in sample) * 2 > len(sample):
            proved = Spelled(notation).evidence(set(every))
            cases = {each: _shared(gold, pred, Spelled(notation, each).key) for each in proved or usual}
            best = max(sorted(cases), key=cases.__getitem__)
            yield name if len(set(cases.values())) == 1 else f"{name}:{best}", cases[best]
    if all((truth := Truth(numbers_too=True)).key(value) in ("true", "false") for value in every):
        yield "boolean", _shared(gold, pred, truth.key)


def _codes(gold: _Leaves, pred: _Leaves, read: Read) -> list[Array]:
    # With its type, as Python takes True for 1.
    number, distinct = numbered([(value, type(value)) for value in (*gold.value, *pred.value)])
    return np.split(numbered([read(value) for value, _ in distinct])[0][number], [len(gold.value)])


def _shared(gold: _Leaves, pred: _Leaves, read: Read) -> int:
    """Return how many values in the same place read the same, though they are written otherwise."""
    ours, theirs = _codes(gold, pred, read)
    left, right = join_in_turn((gold.document, gold.owner, ours), (pred.document, pred.owner, theirs))
    pairs = zip(gold.value[left], pred.value[right], strict=True)
    return sum(as_text(one) != as_text(other) for one, other in pairs)


def _misspelt(matching: RecordMatching, wrong: Links) -> int:
    sides = (
        matching.documents.gold.leaf[matching.gold.row[wrong.gold]],
        matching.documents.pred.leaf[matching.pred.row[wrong.pred]],
    )
    gold, pred = (
        np.array([fold(it) if isinstance(it, str) and len(it) <= _LONGEST else "" for it in side], object)
        for side in sides
    )
    alike = np.flatnonzero(similarities(gold, pred, DEFAULT_SIMILARITY)) if len(gold) else ()
    return sum(
        gold[at] != pred[at] and digits_and_signs(gold[at]) == digits_and_signs(pred[at]) for at in alike
    )


def _moved(gold: _Leaves, pred: _Leaves) -> Iterator[tuple[int, int, int]]:
    """Yield each field, the other field that holds most of its lost values, and how many that is."""
    ours, theirs = _codes(gold, pred, lambda value: str(fold(as_text(value))))
    left, right = join_in_turn((gold.document, ours), (pred.document, theirs))
    apart = gold.label[left] != pred.label[right]
    here, there = gold.label[left[apart]], pred.label[right[apart]]
    pairs, pair = ranked(pack(here, there))
    cases, last = np.bincount(pair), NONE
    for row in sorted(
        representatives(pair, len(pairs)).tolist(), key=lambda row: (here[row], -cases[pair[row]])
    ):
        if here[row] != last:
            yield (last := int(here[row])), int(there[row]), int(cases[pair[row]])
