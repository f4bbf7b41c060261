"""What gold holds, and the settings that follow from it. No predicted value has a say in either."""

from collections.abc import Collection, Sequence, Set
from typing import NamedTuple

from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label, in_order, respellings, spellings, typed
from hitmiss.inputs.alignment import SIDES
from hitmiss.inputs.coded import Coded, UserData, is_missing, plain
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.structure import is_single

NUMBERS = frozenset({int, float, bool})


class Survey(NamedTuple):
    """The surveys of batches join to that of the whole, so a table is held to one reading."""

    labels: Set[Label] = frozenset()
    traits: Set[str] = frozenset()
    """What some document shows, in a task's own words."""

    def __or__(self, other: Survey) -> Survey:
        return Survey(self.labels | other.labels, self.traits | other.traits)


class Settings(NamedTuple):
    gold_labels: Set[Label]
    chosen: Sequence[Label] | None
    """The labels that the user chose, as gold spells them."""
    traits: Set[str]
    notices: Sequence[Notice]
    positive: Label = None
    scheme: str | None = None


def resolve_labels(survey: Survey, chosen: Sequence[Label] | None, exact: bool = False) -> Settings:
    gold, notices = survey.labels, []
    groups = () if exact or str not in map(type, gold) else spellings(gold).values()
    if twins := [sorted(map(str, group)) for group in groups if len(group) > 1]:
        template = "Gold spells {label} in more than one way, and each spelling is scored apart"
        details = tuple(map(listed, sorted(twins)))
        notices.append(Notice("gold_spellings", len(twins), template, details[0], details=details))
    if chosen is not None:
        check_types(gold, chosen, names=("the data", "labels"))
        same = {} if exact else respellings(gold, chosen)
        chosen = list(dict.fromkeys(same.get(label, label) for label in chosen))
        notices += unused_labels([label for label in chosen if label not in gold])
    return Settings(gold, chosen, survey.traits, notices)


def unused_labels(labels: Sequence[Label]) -> list[Notice]:
    template = "Gold never uses {chosen label}, so there is nothing to find there"
    return Notice.of("unused_label", labels, template, quoted)


def used_labels(column: Coded) -> set[Label]:
    used = set(column.used())
    return used if isinstance(column.values, range) else {value for value in used if not is_missing(value)}


def as_labels(values: UserData, option: str) -> list[Label]:
    """Return an option's labels, where one label may stand alone."""
    try:
        return list(dict.fromkeys(map(plain, [values] if is_single(values) else as_list(values))))
    except TypeError:
        raise InputError(f"{option} must be a flat list of labels, not {quoted(values)}.") from None


def check_types(
    left: Collection[Label], right: Collection[Label], names: tuple[str, str] = SIDES, disjoint: bool = False
) -> None:
    """Refuse a number on one side that is a string on the other; or if `disjoint`, numbers against strings."""
    for numbers, strings, (number_side, string_side) in ((left, right, names), (right, left, names[::-1])):
        values = {label for label in numbers if type(label) in NUMBERS}
        if not values:
            continue
        texts = [label for label in strings if isinstance(label, str)]
        clashes = [(value, text) for text in texts if (value := typed(text)) in values]
        if not clashes and disjoint and texts and len(values) + len(texts) == len(left) + len(right):
            clashes = [(in_order(values)[0], min(texts))]
        if clashes:
            both = f"{number_side} has {quoted(clashes[0][0])} and {string_side} has {quoted(clashes[0][1])}"
            raise InputError(f"Numbers and strings never match, but {both}. Convert the labels to one type.")
