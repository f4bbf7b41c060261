"""A panel's majority, as documents that can be scored against."""

from dataclasses import replace
from functools import partial

import numpy as np

from hitmiss.core.arrays import NONE, pack, ranked, representatives
from hitmiss.core.spelling import Label
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.coded import Coded, UserData
from hitmiss.inputs.ragged import Ragged
from hitmiss.inputs.votes import Key, majority
from hitmiss.tasks.names import NameRules
from hitmiss.tasks.panel import Panel
from hitmiss.tasks.registry import RecordOptions, SetOptions
from hitmiss.tasks.schemes import as_iob2
from hitmiss.tasks.span_matching import SpanMatching


def majority_of(panel: Panel) -> list[UserData]:
    """Return an answer for each document, or None where it is a tie or nobody did it."""
    task = panel.task.names.name
    if task == "labels":
        return _commonest_labels(panel)
    answers = _entities(panel) if task == "tags" else panel.answers.to_list()
    key = _key(panel)
    answers = list(map(partial(_without_repeats, key=key), answers)) if task in ("sets", "spans") else answers
    by_document = Ragged(
        list(map(answers.__getitem__, panel.document.argsort(kind="stable").tolist())), panel.voters
    )
    voted = [majority(given, key) if given else None for given in by_document.to_list()]
    if task != "tags":
        return voted
    lengths = np.zeros(len(panel), np.intp)
    lengths[panel.document] = panel.answers.sizes
    return [
        None if found is None else as_iob2(found, size)
        for found, size in zip(voted, lengths.tolist(), strict=True)
    ]


def _commonest_labels(panel: Panel) -> list[UserData]:
    label, size = panel.answers.label, len(panel)
    cells, cell = ranked(pack(panel.document, label.codes))
    votes, answer = np.bincount(cell), representatives(cell, len(cells))
    document, most = panel.document[answer], np.zeros(size, np.intp)
    np.maximum.at(most, document, votes)
    leads, winner = votes == most[document], np.full(size, NONE)
    winner[document[leads]] = answer[leads]
    winner[np.bincount(document[leads], minlength=size) > 1] = NONE
    return Coded.take(label, winner).to_list()


def _entities(panel: Panel) -> list[UserData]:
    """Return each answer's entities, so that the vote is on whole ones."""
    task = type(panel.task)(replace(panel.task.for_prepared().options, match="strict", min_overlap=None))
    matching = task.match(Aligned(panel.answers, panel.answers, len(panel.answers), []), panel.settings)
    assert isinstance(matching, SpanMatching)
    found = matching.gold
    spans = zip(
        found.start.tolist(), found.end.tolist(), Coded(found.label, matching.labels).to_list(), strict=True
    )
    return Ragged(list(spans), np.bincount(found.document, minlength=len(panel.answers))).to_list()


def _key(panel: Panel) -> Key:
    if not isinstance(options := panel.task.options, SetOptions | RecordOptions):
        return _itself
    rules = NameRules(options)
    return (lambda name: rules.fold(rules.resolve(name))) if rules.aliases else rules.fold


def _itself(value: Label) -> Label:
    return value


def _without_repeats(answer: UserData, key: Key) -> UserData:
    if isinstance(answer, dict):
        return {field: _without_repeats(names, key) for field, names in answer.items()}
    return answer if len(answer) < 2 else list({key(item): item for item in answer[::-1]}.values())[::-1]
