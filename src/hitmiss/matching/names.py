"""When two names are the same: spelling, aliases and, on request, near matches."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.spelling import Label, fold_name
from hitmiss.core.words import quoted
from hitmiss.matching.vocabulary import as_labels

DEFAULT_SIMILARITY = 0.85
_DIGITS = re.compile(r"\d+")


class Names:
    """Turns names into keys, which are equal for names that match."""

    def __init__(self, aliases: Any, exact: bool) -> None:
        self.fold: Callable[[Label], Label] = _as_written if exact else fold_name
        self.aliases: dict[Label, Label] = {}
        """The name that each variant's key stands for."""
        if aliases is None:
            return
        if not isinstance(aliases, Mapping):
            raise InputError("aliases must map each variant to its name, such as {'Aero Five': 'Aero 5'}.")
        for key, value in aliases.items():
            if isinstance(value, Mapping):
                raise InputError(
                    f"aliases maps {quoted(key)} to a mapping. Give a name, or a list of variants."
                )
            is_triple = (
                isinstance(value, tuple)
                and isinstance(key, tuple)
                and not any(isinstance(part, tuple) for part in value)
            )
            several = isinstance(value, Collection) and not isinstance(value, str | bytes) and not is_triple
            for variant, name in (
                [(each, key) for each in as_labels(value, "aliases")] if several else [(key, value)]
            ):
                self._add(variant, name)
        self.aliases = {variant: self._last(variant) for variant in self.aliases}

    def _add(self, variant: Label, name: Label) -> None:
        if self.fold(variant) == self.fold(name):
            return
        known = self.aliases.setdefault(self.fold(variant), name)
        if self.fold(known) != self.fold(name):
            raise InputError(
                f"aliases maps {quoted(variant)} to both {quoted(known)} and {quoted(name)}. Keep one."
            )

    def _last(self, variant: Label) -> Label:
        name, seen = self.aliases[variant], {variant}
        while (key := self.fold(name)) in self.aliases:
            if key in seen:
                raise InputError(
                    f"aliases leads from {quoted(name)} back to itself. Map each variant to one name."
                )
            seen.add(key)
            name = self.aliases[key]
        return name

    def resolve(self, name: Label) -> Label:
        """Return the name that an alias stands for, and any other name as it is."""
        name = self.aliases.get(self.fold(name), name)
        return tuple(map(self.resolve, name)) if isinstance(name, tuple) else name

    def resolve_all(self, names: Sequence[Label]) -> Sequence[Label]:
        return list(map(self.resolve, names)) if self.aliases else names

    def keys(self, names: Sequence[Label]) -> list[Label]:
        return list(map(self.fold, self.resolve_all(names)))


def _as_written(name: Label) -> Label:
    return name


def least_similarity(fuzzy: Any) -> float | None:
    """Return the `fuzzy` option as a share. RapidFuzz users write 90 for 0.9."""
    if fuzzy is None or isinstance(fuzzy, bool):
        return DEFAULT_SIMILARITY if fuzzy else None
    if not isinstance(fuzzy, int | float) or not 0 < fuzzy <= 100:
        raise InputError(f"fuzzy must be True or the least similarity, such as 0.9, not {quoted(fuzzy)}.")
    return fuzzy / 100 if fuzzy > 1 else float(fuzzy)


def similarities(names: Sequence[Label], left: Array, right: Array, least: float) -> Array:
    """Return how alike pairs of names are, from 0 to 1. Names whose digits differ get 0."""
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cpdist

    texts = np.array([name if isinstance(name, str) else "" for name in names], object)
    scores = cpdist(texts[left], texts[right], scorer=Indel.normalized_similarity, dtype=np.float64)
    # What is not a string ties with the empty string here, so it is looked at again too.
    for edge in np.flatnonzero(scores >= least - 1e-9).tolist():
        scores[edge] = _similarity(names[left[edge]], names[right[edge]], Indel.normalized_similarity)
    return np.where(scores >= least - 1e-9, scores, 0)


def _similarity(left: Label, right: Label, measure: Callable[[str, str], float]) -> float:
    if isinstance(left, str) and isinstance(right, str):
        return measure(left, right) if _digits(left) == _digits(right) else 0
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        # The least alike part decides, or a long shared subject would hide a wrong object.
        return min(
            (_similarity(one, other, measure) for one, other in zip(left, right, strict=True)), default=1
        )
    return float(left == right)


def _digits(name: str) -> list[str]:
    """Compatibility forms make ² a digit too."""
    return _DIGITS.findall(normalize("NFKC", name))
