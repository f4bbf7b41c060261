"""Counts: true positives, false positives and false negatives per label."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.measure import Measure
from hitmiss.core.paths import covers, keys_of, nesting_order
from hitmiss.core.scores import Average, Scores
from hitmiss.core.signature import difference
from hitmiss.core.spelling import Label, fold, in_order, respellings, typed

Spelling = Literal["labels", "names", "paths", "exact"]
INVALID = "(invalid)"
"""The label under which output pools the answers that are no class."""


class UnknownLabelError(InputError, KeyError):
    __str__ = InputError.__str__


@dataclass(eq=False, repr=False)
class Counts:
    """Counts per label. They add up, so batches can be scored apart, and they pickle."""

    labels: tuple[Label, ...]
    tp: Array
    fp: Array
    fn: Array
    tn: Array | None = None
    rows: float = 0
    """For single labels, how many rows there are."""
    correct: float = 0
    """For single labels, how many rows are right, whether or not their label is reported."""
    spelling: Spelling = "labels"
    """The rule by which two labels are the same."""
    chances: float = 0
    """The true negatives of a label that never occurs here, which another batch may bring."""
    classes: int | None = None
    """Where gold sets the classes, how many of the labels they are. The rest are invalid answers."""
    options: Mapping[str, object] = field(default_factory=dict)
    """The task, and the options that it was given."""
    wrong: Array | None = None
    """For records, how many values have another in their place. Each is both a miss and junk."""

    @property
    def micro(self) -> Average:
        return self.average("micro")

    @property
    def macro(self) -> Average:
        return self.average("macro")

    @property
    def weighted(self) -> Average:
        return self.average("weighted")

    def average(self, method: str) -> Average:
        tn = None if self.tn is None else self.tn.sum()
        parts = (self.tp, self.fp, self.fn) if self.tn is None else (self.tp, self.fp, self.fn, self.tn)
        tp, fp, fn = (part.sum() for part in parts[:3])
        weights = self.tp + self.fn > 0 if method == "macro" and self.classes is not None else 1.0
        overall = self.overall if self.rows else None
        return Average(tp, fp, fn, tn, method=method, parts=parts, weights=weights, overall=overall)

    @property
    def has_every_class(self) -> bool:
        """For single labels, whether each row's gold is among the labels."""
        return math.isclose((self.tp + self.fn).sum(), self.rows)

    def overall(self, metric: str) -> float | None:
        """Return a metric of all classes at once. Only accuracy is known where some are left out."""
        if metric == "accuracy":
            return self.correct / self.rows
        if not self.has_every_class:
            return None
        return float(Measure(metric, average="overall").of((self.tp, self.fp, self.fn)))

    @property
    def invalid(self) -> float:
        """How many answers are no class."""
        return 0 if self.classes is None else float(self.fp[self.classes :].sum())

    def macro_with_invalid(self) -> Average:
        """Return the macro average as scikit-learn takes it, with a class for each distinct invalid answer."""
        return replace(self, classes=None).macro

    def of_classes(self) -> Counts:
        """Return the counts without the invalid answers."""
        if self.classes in (None, len(self.labels)):
            return self
        tp, fp, fn = (part[: self.classes] for part in (self.tp, self.fp, self.fn))
        tn = None if self.tn is None else self.tn[: self.classes]
        return replace(self, labels=self.labels[: self.classes], tp=tp, fp=fp, fn=fn, tn=tn)

    def with_invalid_pooled(self) -> Counts:
        """Return the classes, and then one label for all invalid answers if there are any."""
        if self.classes in (None, len(self.labels)):
            return self
        size = self.classes
        tp, fp, fn = (np.append(part[:size], part[size:].sum()) for part in (self.tp, self.fp, self.fn))
        return replace(self, labels=(*self.labels[:size], INVALID), tp=tp, fp=fp, fn=fn, tn=None)

    def index(self, label: Label) -> int:
        """Return where a label stands in the arrays."""
        position = self._positions.get(self._key(label)) if isinstance(label, Hashable) else None
        if position is None:
            raise UnknownLabelError(f"There is no label {quoted(label)} among {listed(self.labels, 40)}.")
        return position

    def at(self, position: int) -> Scores:
        tn = None if self.tn is None else self.tn.item(position)
        return Scores(self.tp.item(position), self.fp.item(position), self.fn.item(position), tn)

    def worst_first(self) -> Array:
        """Return the labels' positions, from the most mistakes to the fewest."""
        return np.argsort(-(self.fp + self.fn), kind="stable")

    def positions(self, labels: Sequence[Label]) -> Array:
        """Return where each label of one of the summands stands in this sum."""
        found = self._positions
        same = respellings(self._gold_labels(), labels) if self.spelling == "labels" else {}
        keys = map(self._key, labels)
        return np.array([found[key if key in found else same[key]] for key in keys], np.intp)

    def __getitem__(self, label: Label) -> Scores:
        if self.spelling != "paths" or label in self:
            return self.at(self.index(label))
        return self.pooled(self.under(label) or [self.index(label)])

    def under(self, path: Label) -> list[int]:
        """Return the positions of the fields at or under a path, which may hold *."""
        applies = covers(str(path))
        return [at for at, label in enumerate(self.labels) if path and applies(keys_of(str(label)))]

    def pooled(self, positions: Sequence[int]) -> Scores:
        return Scores(*(part[list(positions)].sum() for part in (self.tp, self.fp, self.fn)))

    def __contains__(self, label: Label) -> bool:
        return self._key(label) in self._positions

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __add__(self, other: Counts) -> Counts:
        if not isinstance(other, Counts):
            return NotImplemented
        unlike = difference(self.options, other.options)
        if unlike or self.spelling != other.spelling or (self.tn is None) != (other.tn is None):
            cause = f"These counts come from different tasks or settings{f' ({unlike})' * bool(unlike)}"
            raise InputError(f"{cause}, so their sum has no meaning.")
        labels, gold = self._united_labels(other)
        classes = None
        if self.classes is not None:
            # What one batch took for an invalid answer may be a class of the other's gold.
            known = {*self.labels[: self.classes], *other.labels[: other.classes]}
            labels = tuple(sorted(labels, key=lambda label: label not in known))
            classes = len(known & set(labels))
        tp, fp, fn, taken, wrong = sums = np.zeros((5, len(labels)))
        chances = self.chances + other.chances
        place = {self._key(label): position for position, label in enumerate(labels)}
        for part in (self, other):
            keys = [self._key(gold.get(label, label)) for label in part.labels]
            not_negative = part.chances - (part.tp * 0 if part.tn is None else part.tn)
            positions = np.array([place[key] for key in keys], np.intp)
            replaced = part.tp * 0 if part.wrong is None else part.wrong
            np.add.at(sums.T, positions, np.column_stack([part.tp, part.fp, part.fn, not_negative, replaced]))
        tn = None if self.tn is None else np.maximum(chances - taken, 0)
        rows, correct = self.rows + other.rows, self.correct + other.correct
        total = Counts(labels, tp, fp, fn, tn, rows, correct, self.spelling, chances, classes, self.options)
        return total if self.wrong is None else replace(total, wrong=wrong)

    def __radd__(self, other: object) -> Counts:
        # sum() starts from 0.
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and self._by_key() == other._by_key()

    def __repr__(self) -> str:
        total = self.micro
        return f"Counts(labels=[{listed(self.labels)}], tp={total.tp}, fp={total.fp}, fn={total.fn})"

    def _key(self, label: Label) -> Label:
        if self.spelling == "paths":
            return nesting_order(keys_of(str(label)))
        return fold(label) if self.spelling == "names" else label

    @cached_property
    def _positions(self) -> dict[Label, int]:
        keys = map(self._key, self.labels) if self.spelling in ("names", "paths") else self.labels
        return dict(zip(keys, range(len(self.labels)), strict=True))

    def _by_key(self) -> dict[Label, Scores]:
        used = self.tp + self.fp + self.fn > 0
        return {key: self.at(position) for key, position in self._positions.items() if used[position]}

    def _gold_labels(self) -> set[Label]:
        return {self.labels[position] for position in np.flatnonzero(self.tp + self.fn).tolist()}

    def _united_labels(self, other: Counts) -> tuple[tuple[Label, ...], dict[Label, Label]]:
        """Return the labels of a sum, and the predicted spellings that only the other batch's gold resolves."""
        gold = self._gold_labels() | other._gold_labels()
        both = self.labels + other.labels
        numbers = {label for label in both if isinstance(label, int)}
        twins = (label for label in both if numbers and isinstance(label, str) and typed(label) in numbers)
        if text := next(twins, None):
            raise InputError(f"{quoted(text)} is a string in one batch, a number in another. Use one type.")
        same = respellings(gold, both) if self.spelling == "labels" else {}
        # Spellings that one batch held side by side are two labels, by the gold that it was read against.
        for part in (self, other):
            same = {twin: label for twin, label in same.items() if twin not in part or label not in part}
        if self.labels == other.labels and not same:
            return self.labels, same
        # Gold's spellings come last, so that they win.
        shown = {self._key(label): label for label in (*both, *in_order(gold)[::-1]) if label not in same}
        return tuple(shown[key] for key in in_order(shown)), same
