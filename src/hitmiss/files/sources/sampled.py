"""Predictions for all documents, against a sheet that holds only some."""

from dataclasses import replace

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, listed
from hitmiss.files.layout.side import Layout
from hitmiss.inputs.alignment import find_rows
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import take

_COMPARED = 4000
"""Texts compare by their start, as a spreadsheet's cell holds only so much."""


def predictions_for(layout: Layout, gold: Annotations, pred: Annotations) -> Annotations:
    """Return the predictions for the sheet's documents alone, with the sheet's ids."""
    drawn, ours, theirs = layout.gold.table.drawn, gold.origin, pred.origin
    assert drawn is not None and isinstance(ours.ids, pl.Series)
    if not len(pred):
        return pred
    by_id = bool(drawn.key) or layout.gold.ids != ("id",)
    if not by_id and len(pred) != drawn.documents:
        cause = (
            f"{ours.name} finds its rows by their position among {drawn.documents:,}, but {theirs.name} has"
        )
        raise InputError(
            f"{cause} {counted(len(pred), 'document')}. Give a prediction for each, in the same order."
        )
    if by_id and theirs.ids is None:
        raise InputError(f"{theirs.name} has no ids, which {ours.name} needs. Add {listed(drawn.key)} to it.")
    rows = find_rows(ours.ids, pl.Series(theirs.ids if by_id else np.arange(len(pred))))
    if not by_id and _mostly_differ(gold.texts, None if pred.texts is None else take(pred.texts, rows)):
        # The system's rows are in another order, and only their texts can find them.
        first = (letters := _letters(pred.texts)).arg_unique()
        by_text = find_rows(_letters(gold.texts), letters.gather(first))
        rows = rows if NONE in by_text else first.to_numpy().astype(np.intp)[by_text]
    if not len(found := np.flatnonzero(rows != NONE)):
        cause = f"{theirs.name} has none of the ids in {ours.name}, such as {listed(ours.ids, 3)}."
        raise InputError(f"{cause} Use the same.")
    origin = replace(theirs.of_rows(rows[found], ours.ids.gather(found)), ids_are_texts=False)
    own = replace(pred.take(rows[found]), origin=origin)
    if _mostly_differ(None if gold.texts is None else take(gold.texts, found), own.texts):
        cause = f"Most texts in {ours.name} are not those in {theirs.name}."
        raise InputError(f"{cause} Use the documents that the sheet was made from.")
    # A spreadsheet may have retyped a text, or cut it short.
    return own if layout.task in ("tags", "spans") else replace(own, texts=None)


def _mostly_differ(ours: UserData, theirs: UserData) -> bool:
    if not all(isinstance(texts, pl.Series) and texts.dtype == pl.String for texts in (ours, theirs)):
        return False
    differ = _letters(ours) != _letters(theirs)
    return bool(differ.sum() * 2 > differ.count())


def _letters(texts: pl.Series) -> pl.Series:
    return texts.str.head(_COMPARED).str.replace_all(r"\W", "").str.head(_COMPARED // 2)
