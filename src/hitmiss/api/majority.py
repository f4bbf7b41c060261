"""A panel's majority, as documents that can be scored against."""

from dataclasses import replace

import numpy as np

from hitmiss.core.arrays import NONE, Array, pack, ranked, representatives
from hitmiss.core.spelling import Label, typed
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData
from hitmiss.inputs.ragged import Ragged
from hitmiss.inputs.sets import Names
from hitmiss.inputs.spans import SpanLists
from hitmiss.inputs.votes import majority
from hitmiss.tasks.names import NameRules
from hitmiss.tasks.panel import Panel
from hitmiss.tasks.registry import RecordOptions, SetOptions
from hitmiss.tasks.schemes import as_iob2
from hitmiss.tasks.span_matching import SpanMatching


def majority_of(panel: Panel) -> list[UserData]:
    """Return an answer for each document, or None where it is a tie or nobody did it."""
    options = panel.task.options
    if options.task == "labels":
        brief, kind = panel.condensed
        return _commonest_labels(brief).take(kind).to_list()
    if isinstance(options, RecordOptions):
        return _voted_records(panel, options)
    answers = panel.answers
    if isinstance(answers, Names) and isinstance(options, SetOptions):
        names = answers.label.mapped(NameRules(options).key).codes
        return _commonest_items(
            panel, answers, names, *([] if answers.field is None else [answers.field.codes])
        )
    spans = answers if isinstance(answers, SpanLists) else _entities(panel)
    shapes = [] if spans.fragments is None else [spans.fragments.codes]
    voted = _commonest_items(panel, spans, spans.start, spans.end, spans.label.codes, *shapes)
    if spans is answers:
        return voted
    lengths = np.zeros(len(panel), np.intp)
    lengths[panel.document] = answers.sizes
    return [
        None if it is None else as_iob2(it, size) for it, size in zip(voted, lengths.tolist(), strict=True)
    ]


def _voted_records(panel: Panel, options: RecordOptions) -> list[UserData]:
    given, rules, pairs = panel.answers.to_list(), NameRules(options), panel.matching.pairs
    in_order = Ragged([given[at] for at in panel.document.argsort(kind="stable").tolist()], panel.voters)
    # Where the fields' rules find no dispute, there is none to vote on.
    disputed = np.bincount(panel.document_of_pair[pairs.document[pairs.credit < 1]], minlength=len(panel))

    def key(value: Label) -> Label:
        return rules.key(typed(value) if isinstance(value, str) else value)

    return [
        (majority(each, key) if differ else each[0]) if each else None
        for each, differ in zip(in_order.to_list(), disputed.tolist(), strict=True)
    ]


def _commonest_labels(panel: Panel) -> Coded:
    label, size = panel.answers.label, len(panel)
    cells, cell = ranked(pack(panel.document, label.codes))
    votes, answer = np.bincount(cell), representatives(cell, len(cells))
    document, most = panel.document[answer], np.zeros(size, np.intp)
    np.maximum.at(most, document, votes)
    leads, winner = votes == most[document], np.full(size, NONE)
    winner[document[leads]] = answer[leads]
    winner[np.bincount(document[leads], minlength=size) > 1] = NONE
    return label.take(winner)


def _commonest_items(panel: Panel, answers: Annotations, *identity: Array) -> list[UserData]:
    """Return the items that over half of a document's annotators gave. Equal items have equal `identity`."""
    answer = answers.document
    document = panel.document[answer]
    kinds, kind = ranked(pack(document, *identity))
    once = np.unique(pack(kind, answer), return_index=True)[1]
    first = representatives(kind, len(kinds))
    lead = 2 * np.bincount(kind[once], minlength=len(kinds)) - panel.voters[document[first]]
    undecided = panel.voters == 0
    undecided[document[first[lead == 0]]] = True
    items = first[lead > 0]
    items = items[np.lexsort((items, document[items]))] if isinstance(answers, Names) else items
    return answers.of_items(items, np.bincount(document[items], minlength=len(panel)), undecided).to_list()


def _entities(panel: Panel) -> SpanLists:
    """Return the entities of tagged sentences, so that the vote is on whole ones."""
    task, tags = (
        type(panel.task)(replace(panel.task.for_prepared().options, match="strict", min_overlap=None)),
        panel.answers,
    )
    matching = task.match(Aligned.with_itself(tags), panel.settings)
    assert isinstance(matching, SpanMatching)
    found, lengths = matching.gold, np.bincount(matching.gold.document, minlength=len(tags))
    return SpanLists(
        tags.origin, Coded(found.label, matching.labels), lengths, start=found.start, end=found.end
    )
