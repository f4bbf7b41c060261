"""When two names are the same, by spelling or alias, or nearly so; and one code for each."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from hitmiss.core.arrays import Array, codes_of
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.core.spelling import Label, fold, in_order
from hitmiss.inputs.coded import Coded, is_missing
from hitmiss.tasks.items import Items
from hitmiss.tasks.registry import RecordOptions, SetOptions
from hitmiss.tasks.settings import as_labels, check_types

DEFAULT_SIMILARITY = 0.85
_DIGITS = re.compile(r"(?:(?<!\w)[-−–][^\w\s]?)?\d+")
_BARE_POINT = re.compile(r"(?<![\w.])\.(?=\d)")
_NEGATIVE = re.compile(r"\s*(?:[-−–].*|.*[-−–]|\(.*\))\s*", re.DOTALL)


class NameRules:
    """Turns names into keys, which are equal for names that match."""

    def __init__(self, options: SetOptions | RecordOptions) -> None:
        aliases, self.exact = options.aliases, options.exact
        self.least_similarity = least_similarity(options.fuzzy)
        self.fold: Callable[[Label], Label] = _as_written if self.exact else fold
        self.aliases: dict[Label, Label] = {}
        """The name that each variant's key stands for."""
        if aliases is None:
            return
        if not isinstance(aliases, Mapping):
            raise InputError("aliases must map each variant to its name, such as {'Aero Five': 'Aero 5'}.")
        for key, value in aliases.items():
            if isinstance(value, Mapping):
                raise InputError(f"aliases maps {quoted(key)} to a mapping. Give a name, or its variants.")
            is_triple = isinstance(value, tuple) and isinstance(key, tuple) and tuple not in map(type, value)
            several = isinstance(value, Collection) and not isinstance(value, str | bytes) and not is_triple
            for each in as_labels(value, "aliases") if several else [key]:
                self._add(each, key if several else value)
        self.aliases = {variant: self._last(variant) for variant in self.aliases}

    def _add(self, variant: Label, name: Label) -> None:
        if self.fold(variant) == self.fold(name):
            return
        known = self.aliases.setdefault(self.fold(variant), name)
        if self.fold(known) != self.fold(name):
            both = f"{quoted(known)} and {quoted(name)}"
            raise InputError(f"aliases maps {quoted(variant)} to both {both}. Keep one.")

    def _last(self, variant: Label) -> Label:
        name, seen = self.aliases[variant], {variant}
        while (key := self.fold(name)) in self.aliases:
            if key in seen:
                raise InputError(f"aliases leads from {quoted(name)} back to itself. Break the circle.")
            seen.add(key)
            name = self.aliases[key]
        return name

    def resolve(self, name: Label) -> Label:
        """Return the name that an alias stands for, and any other name as it is."""
        name = self.aliases.get(self.fold(name), name)
        return tuple(map(self.resolve, name)) if isinstance(name, tuple) else name

    def resolve_all(self, names: Sequence[Label]) -> Sequence[Label]:
        return list(map(self.resolve, names)) if self.aliases else names

    def key(self, name: Label) -> Label:
        return self.fold(self.resolve(name) if self.aliases else name)

    def keys(self, names: Sequence[Label]) -> list[Label]:
        return list(map(self.fold, self.resolve_all(names)))


def least_similarity(fuzzy: object) -> float | None:
    """Return the `fuzzy` option as a share. RapidFuzz users write 90 for 0.9."""
    if fuzzy is None or isinstance(fuzzy, bool):
        return DEFAULT_SIMILARITY if fuzzy else None
    if not isinstance(fuzzy, int | float) or not 0 < fuzzy <= 100:
        raise InputError(f"fuzzy must be True or the least similarity, such as 0.9, not {quoted(fuzzy)}.")
    return fuzzy / 100 if fuzzy > 1 else float(fuzzy)


def _as_written(name: Label) -> Label:
    return name


@dataclass
class Members(Items):
    name: Array
    """The code of the name's key."""
    written: Array
    """The code of the name as the user wrote it."""


class Catalogue:
    """Every name of both sides and of the dictionary, with one code for those that match."""

    def __init__(self, rules: NameRules, sides: Sequence[Coded], eligible: list[Label]) -> None:
        gold, pred = (set(side.used()) for side in sides)
        check_types(gold - pred, pred - gold)
        # The last spelling of a key is the one shown, so the dictionary beats gold and gold beats pred.
        ranks = pred - gold, gold.difference(eligible), eligible
        names = [name for rank in ranks for name in reversed(in_order(rank)) if not is_missing(name)]
        resolved = rules.resolve_all(names)
        keys = list(map(rules.fold, resolved))
        shown = dict(zip(keys, resolved, strict=True))

        self.rules, self.written = rules, [name for side in sides for name in side.values]
        self.keys: list[Label] = in_order(shown)
        self.shown = list(map(shown.__getitem__, self.keys))
        self.code = dict(zip(self.keys, range(len(shown)), strict=True))
        self.has_variants = len(shown) < len(set(names))
        code = dict(zip(names, map(self.code.__getitem__, keys), strict=True))
        self.code_of_written = codes_of(self.written, code)

    def quote(self, members: Members, row: int) -> str:
        return quoted(self.written[members.written[row]])

    def similarities(self, left: Array, right: Array, least: float) -> Array:
        """Return how alike pairs of names are, by their codes, from 0 to 1. Names whose digits differ get 0."""
        names = self.keys
        texts = np.array([name if isinstance(name, str) else "" for name in names], object)
        scores = similarities(texts[left], texts[right], least)
        # What is not a string ties with the empty string here, so it is looked at again too.
        for edge in np.flatnonzero(scores).tolist():
            scores[edge] = _similarity(names[left[edge]], names[right[edge]])
        return np.where(scores >= least - 1e-9, scores, 0)


def similarities(left: Array, right: Array, least: float) -> Array:
    """Return how alike pairs of texts are, from 0 to 1, with 0 for less than the `least`."""
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cpdist

    scores = cpdist(left, right, scorer=Indel.normalized_similarity, dtype=np.float64)
    return np.where(scores >= least - 1e-9, scores, 0)


def _similarity(left: Label, right: Label) -> float:
    from rapidfuzz.distance import Indel

    if isinstance(left, str) and isinstance(right, str):
        return Indel.normalized_similarity(left, right) * (digits_and_signs(left) == digits_and_signs(right))
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        # The least alike part decides, or a long shared subject would hide a wrong object.
        return min(map(_similarity, left, right), default=1)
    return float(left == right)


def digits_and_signs(name: str) -> str:
    """Return what two names must share to be nearly the same. Compatibility forms make ² a digit too."""
    text = _BARE_POINT.sub("0.", normalize("NFKC", name))
    numbers = (
        number if number.isdigit() else "-" + re.sub(r"\D", "", number) for number in _DIGITS.findall(text)
    )
    digits = " ".join(numbers)
    # Accounts also write a negative amount as 5- or (5).
    return f"-{digits}" if digits[:1].isdigit() and _NEGATIVE.fullmatch(text) else digits
