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
from hitmiss.inputs.ragged import take

_COMPARED = 200


def predictions_for(layout: Layout, gold: Annotations, pred: Annotations) -> Annotations:
    """Return the predictions for the sheet's documents alone, with the sheet's ids."""
    drawn, ours, theirs = layout.gold.table.drawn, gold.origin, pred.origin
    assert drawn is not None and isinstance(ours.ids, pl.Series)
    if not len(pred):
        return pred
    if not drawn.key and len(pred) != drawn.documents:
        cause = (
            f"{ours.name} finds its rows by their position among {drawn.documents:,}, but {theirs.name} has"
        )
        raise InputError(
            f"{cause} {counted(len(pred), 'document')}. Give a prediction for each, in the same order."
        )
    if drawn.key and theirs.ids is None:
        raise InputError(f"{theirs.name} has no ids, which {ours.name} needs. Add {listed(drawn.key)} to it.")
    rows = find_rows(ours.ids, pl.Series(theirs.ids if drawn.key else np.arange(len(pred))))
    if not len(found := np.flatnonzero(rows != NONE)):
        raise InputError(
            f"{theirs.name} has none of the ids in {ours.name}, such as {listed(ours.ids, 3)}. Use the same."
        )
    own = replace(pred.take(rows[found]), origin=theirs.of_rows(rows[found], ours.ids.gather(found)))
    if all(isinstance(side.texts, pl.Series) and side.texts.dtype == pl.String for side in (gold, own)):
        differ = _letters(take(gold.texts, found)) != _letters(own.texts)
        if differ.sum() * 2 > differ.count():
            where = own.origin.where(differ.arg_true()[0])
            cause = f"Most texts in {ours.name} are not those in {theirs.name}, as at {where}."
            raise InputError(f"{cause} Use the documents, in the order, that the sheet was made from.")
        # A spreadsheet may have retyped a text, or cut it short.
        own.texts = own.texts if layout.task == "spans" else None
    return own


def _letters(texts: pl.Series) -> pl.Series:
    return texts.str.head(_COMPARED).str.replace_all(r"\W", "").str.head(_COMPARED // 4)
