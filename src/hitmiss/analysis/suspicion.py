"""How likely gold is to be wrong in each document, going by what systems say. docs/method.md gives the rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hitmiss.analysis import mistakes
from hitmiss.core.arrays import NONE, Array, ranked, representatives
from hitmiss.core.digests import mixed
from hitmiss.core.pairs import Pairs
from hitmiss.tasks.items import ItemMatching, at
from hitmiss.tasks.matching import Matching


class Doubts(NamedTuple):
    """The most doubtful item of each document that has one, the likeliest error first."""

    document: Array
    suspicion: Array
    votes: Array
    """How many systems differ from gold on it."""
    system: Array
    row: Array
    """With `system`, a row of the pairs in which it stands."""


def rows_to_weigh(matching: Matching, scored: bool) -> Pairs:
    """Return the rows in which a system may speak against gold."""
    return mistakes.reported(matching.pairs, matching.reported) if scored else mistakes.of(matching)


def of_items(matchings: Sequence[Matching], rows: Sequence[Pairs], scored: bool, per_class: bool) -> Doubts:
    """If the items are `scored`, a system's vote is its score. `per_class`, every label has one."""
    claims = []
    for number, (matching, pairs) in enumerate(zip(matchings, rows, strict=True)):
        sureness, classes = _confidence(matching, pairs), matching.counts.classes or matching.reported
        vote = sureness if scored else np.ones(len(sureness))
        against = 1 - pairs.credit * vote, (1 - pairs.credit) * vote
        for of_gold, label, bits, doubt in zip(
            (1, 0), (pairs.gold, pairs.pred), matching.item_digests(pairs), against, strict=True
        ):
            row = np.flatnonzero((label != NONE) & (label < classes) & (doubt > 0))
            side = np.full(len(row), of_gold)
            key = mixed(bits[row], pairs.document[row], side)
            claims.append(
                (key, pairs.document[row], side, doubt[row], sureness[row], np.full(len(row), number), row)
            )
    key, document, is_gold, doubt, sureness, system, row = map(np.concatenate, zip(*claims, strict=True))
    item = ranked(key)[1]
    share = (np.bincount(item, doubt) / len(matchings))[item]
    # Systems miss things far more often than they agree on a thing that is not there.
    suspicion = 2 * share - 1 if per_class else share / (1 + is_gold)
    votes = np.bincount(item, doubt >= 0.5).astype(int)[item]
    order = np.lexsort((-np.bincount(item, sureness)[item], -suspicion))
    documents, place = ranked(document[order])
    top = order[np.sort(representatives(place, len(documents)))]
    return Doubts(document[top], suspicion[top], votes[top], system[top], row[top])


def _confidence(matching: Matching, pairs: Pairs) -> Array:
    """Return how sure the system is of each row's answer, or 0 where it does not say."""
    if isinstance(matching, ItemMatching):
        scores, rows = matching.pred.confidence, pairs.pred_item
    else:
        scores, rows = matching.documents.pred.confidence, pairs.document
    return np.zeros(len(pairs.gold)) if scores is None else np.nan_to_num(at(scores, rows) * (rows != NONE))


def of_classes(probabilities: Sequence[Array], gold: Array) -> tuple[Doubts, Array]:
    """Return the doubts about single labels, from each system's (class, row) matrix; and the best other class."""
    every, mean = np.arange(len(gold)), np.mean(probabilities, axis=0, dtype=float)
    own = mean[gold, every]
    mean[gold, every] = -np.inf
    other = mean.argmax(axis=0)
    suspicion = mean[other, every] - own
    votes = np.sum([each[other, every] > each[gold, every] for each in probabilities], axis=0)
    order = np.argsort(-suspicion, kind="stable")
    return Doubts(order, suspicion[order], votes[order], np.zeros_like(order), order), other[order]
