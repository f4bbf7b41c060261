"""What most of several annotators gave for one document."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product

from hitmiss.core.spelling import Label, fold
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.structure import is_span

Key = Callable[[Label], Label]
"""Gives equal keys for values that count as the same."""


class _Tie(Exception):
    pass


def majority(answers: Sequence[UserData], key: Key = fold) -> UserData:
    """Return the commonest value, the items of lists that over half gave, and so on key by key; None on any tie."""
    if answers.count(answers[0]) == len(answers):
        return answers[0]
    try:
        # Sorted, so that the order of the annotators cannot decide which objects are the same.
        return _vote(sorted(answers, key=repr), key)
    except _Tie:
        return None


def are_alike(answers: Sequence[UserData]) -> bool:
    """Return whether answers are the same but for the order of their lists."""
    return answers.count(answers[0]) == len(answers) or len({_frozen(each, fold) for each in answers}) == 1


def _vote(values: Sequence[UserData], key: Key) -> UserData:
    if values.count(values[0]) == len(values):
        return values[0]
    given = [value for value in values if value is not None and value != ""]
    if any(isinstance(value, list) for value in given):
        groups = _same_items([value if isinstance(value, list) else [value] for value in given], key)
        if any(2 * len(group) == len(values) for group in groups):
            raise _Tie
        return [_vote(group, key) for group in groups if 2 * len(group) > len(values)]
    if given and all(map(_is_object, given)):
        names = dict.fromkeys(name for value in given for name in value)
        voted = {name: _vote([(value or {}).get(name) for value in values], key) for name in names}
        return {name: value for name, value in voted.items() if value not in (None, "", [], {})}
    keys = [None if value == "" else _frozen(value, key) for value in values]
    (winner, most), *rest = Counter(keys).most_common(2)
    if rest and rest[0][1] == most:
        raise _Tie
    return values[keys.index(winner)]


def _is_object(value: UserData) -> bool:
    return isinstance(value, dict) and not is_span(value)


def _frozen(value: UserData, key: Key) -> Label:
    if isinstance(value, dict):
        return frozenset((name, _frozen(each, key)) for name, each in value.items())
    if isinstance(value, list):
        return frozenset(Counter(_frozen(each, key) for each in value).items())
    return key(value)


def _same_items(lists: list[list[UserData]], key: Key) -> list[list[UserData]]:
    """Return the items in groups, each with at most one from a list. Objects need only have a value in common."""
    groups: dict[tuple[Label, int], list[UserData]] = {}
    for items in lists:
        turns, own = Counter[Label](), {}
        for item in items:
            turns[frozen := _frozen(item, key)] += 1
            own[frozen, turns[frozen]] = item
        new = [name for name, item in own.items() if name not in groups and _is_object(item)]
        free = [name for name, group in groups.items() if new and name not in own and _is_object(group[0])]
        shared = {
            (ours, theirs): max(_in_common(ours[0], _frozen(item, key)) for item in groups[theirs])
            for ours, theirs in product(new, free)
        }
        for ours, theirs in sorted(shared, key=lambda pair: -shared[pair]):
            if shared[ours, theirs] and ours in own and theirs not in own:
                own[theirs] = own.pop(ours)
        for name, item in own.items():
            groups.setdefault(name, []).append(item)
    return list(groups.values())


def _in_common(one: UserData, other: UserData) -> int:
    return len(one & other)
