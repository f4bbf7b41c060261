"""Where annotators differ, as a frame with a column for each of them."""

import numpy as np

from hitmiss.analysis import mistakes
from hitmiss.api import dataframes
from hitmiss.api.deferred import pl
from hitmiss.core.arrays import NONE, Array, ranked, representatives
from hitmiss.core.digests import mixed
from hitmiss.core.pairs import Pairs
from hitmiss.inputs.ragged import take
from hitmiss.tasks.matching import quoted_texts
from hitmiss.tasks.panel import Panel

_OWN_COLUMNS = ("document", "label", "text", "place", "context")


def disputes_of(panel: Panel) -> pl.DataFrame:
    return _of_labels(panel) if panel.task.names.name == "labels" else _of_items(panel)


def _mistakes(panel: Panel) -> Pairs:
    return mistakes.reported(panel.matching.pairs, panel.matching.reported, mistakes_only=True)


def _of_labels(panel: Panel) -> pl.DataFrame:
    brief, kind = panel.condensed
    is_disputed = np.bincount(brief.document_of_pair[_mistakes(brief).document], minlength=len(brief)) > 0
    documents, label = np.flatnonzero(is_disputed[kind]), brief.answers.label
    said = take(dataframes.series(label.values), label.codes.astype(np.intp))
    kinds, place = ranked(kind[documents])
    votes = [take(said, rows).gather(place) for rows in _answers(brief, kinds)]
    return _frame(panel, documents, {}, votes, quoted_texts(panel.documents.gold.texts, documents))


def _of_items(panel: Panel) -> pl.DataFrame:
    matching, (left, right), pairs = panel.matching, panel.pairs, _mistakes(panel)
    # A pair that earns half is two items, each of which the other annotator lacks.
    ours, theirs = (
        np.flatnonzero((side != NONE) & (side < matching.reported)) for side in (pairs.gold, pairs.pred)
    )
    is_left = np.arange(len(ours) + len(theirs)) < len(ours)
    items = pairs.take(np.append(ours, theirs)).one_side(is_left)
    document = panel.document_of_pair[items.document]
    lacking = panel.member[np.where(is_left, right[items.document], left[items.document])]
    kinds, kind = ranked(mixed(matching.item_keys(items), document))
    first = representatives(kind, len(kinds))
    order = np.lexsort((first, document[first]))
    first, kind = first[order], order.argsort()[kind]
    shown = items.take(first)
    quotes = matching.quotes(shown)
    columns = {
        "label": take(dataframes.series(matching.labels), np.maximum(shown.gold, shown.pred)),
        "text": dataframes.texts([one or other for one, other in zip(quotes.gold, quotes.pred, strict=True)]),
    } | ({} if quotes.places is None else {"place": dataframes.texts(quotes.places)})
    gave = np.where(_answers(panel, document[first]) == NONE, NONE, 1)
    gave[lacking, kind] = 0
    votes = [take(pl.Series([False, True]), row) for row in gave]
    return _frame(panel, document[first], columns, votes, quotes.context)


def _answers(panel: Panel, documents: Array) -> Array:
    """Return, for each member, which answer is theirs in each of these documents, or NONE."""
    distinct, place = np.unique(documents, return_inverse=True)
    column = np.full(len(panel), NONE)
    column[distinct] = np.arange(len(distinct))
    rows, held = (
        np.full((len(panel.names), len(distinct)), NONE),
        np.flatnonzero(column[panel.document] != NONE),
    )
    rows[panel.member[held], column[panel.document[held]]] = held
    return rows[:, place]


def _frame(
    panel: Panel,
    documents: Array,
    about: dict[str, pl.Series],
    votes: list[pl.Series],
    context: list[str | None],
) -> pl.DataFrame:
    names = [f"annotator {name}" if set(panel.names) & set(_OWN_COLUMNS) else name for name in panel.names]
    ids = dataframes.series(panel.documents.ids(documents))
    columns = {"document": ids, **about, **dict(zip(names, votes, strict=True))}
    return pl.DataFrame(columns | {"context": dataframes.texts(context)})
