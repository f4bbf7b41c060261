"""When two labels or names are the same, and in which order labels are listed."""

import re
from collections.abc import Collection, Hashable, Iterable
from typing import Any
from unicodedata import normalize

Label = Hashable
_WHOLE_NUMBER = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,17}))(?:[.,]0{1,2}|\.0+)?")
_SCIENTIFIC = re.compile(r"-?[0-9]\.[0-9]{6,}e\+0[0-9]")  # As NumPy's savetxt writes.
_TRUTH = {"true": True, "false": False}


def fold(label: Label) -> Label:
    """Return a label without its case, outer spaces and Unicode form."""
    return normalize("NFC", normalize("NFD", label.strip()).casefold()) if isinstance(label, str) else label


def fold_name(name: Label) -> Label:
    """Return a name folded like a label, and with inner spaces collapsed. Tuples fold part by part."""
    if isinstance(name, str):
        name = " ".join(name.split())
        return name.lower() if name.isascii() else fold(name)
    return tuple(map(fold_name, name)) if isinstance(name, tuple) else name


def typed(text: str) -> Label:
    """Return the whole number or truth value that a text spells, and otherwise the text: 007 stays 007."""
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return int(whole[1])
    if _SCIENTIFIC.fullmatch(text) and float(text).is_integer():
        return int(float(text))
    return _TRUTH.get(text.lower(), text) if len(text) <= 5 else text


def spellings(labels: Iterable[Label]) -> dict[Label, list[Label]]:
    """Return the string labels, grouped by their folded form."""
    groups: dict[Label, list[Label]] = {}
    for label in labels:
        if isinstance(label, str):
            groups.setdefault(fold(label), []).append(label)
    return groups


def respellings(gold: Collection[Label], others: Iterable[Label]) -> dict[Label, Label]:
    """Map each label that gold never uses to the one gold label that it spells differently."""
    strangers = [label for label in others if isinstance(label, str) and label not in gold]
    groups = spellings(gold) if strangers else {}
    return {label: same[0] for label in strangers if len(same := groups.get(fold(label), [])) == 1}


def in_order(labels: Collection[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=lambda label: (type(label).__name__, repr(label)))
