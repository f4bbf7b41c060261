"""The documents of a sheet: what they are called there, and what gold says of them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array, codes_of
from hitmiss.core.errors import InputError
from hitmiss.files import cells
from hitmiss.files.sheets.answers import with_spans_spelled
from hitmiss.inputs.alignment import Aligned, find_rows
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import as_list, take


def has_ids(documents: Aligned[Annotations]) -> bool:
    """Where both sides stand in one row, ids may repeat, and only a position tells rows apart."""
    if (ids := documents.gold.origin.ids) is None or documents.gold.origin.ids_are_texts:
        return False
    return isinstance(ids, list) or (not ids.has_nulls() and cells.is_unique(ids))


def names_of(documents: Aligned[Annotations], rows: Array) -> list[str]:
    if has_ids(documents):
        return list(map(str, as_list(documents.ids(rows))))
    return list(map(str, (rows if documents.gold_rows is None else documents.gold_rows[rows]).tolist()))


def find_documents(documents: Aligned[Annotations], names: Sequence[str], by_position: bool) -> Array:
    """Return the document that each name stands for, or NONE."""
    every = np.arange(len(documents))
    if by_position:
        places = every if documents.gold_rows is None else documents.gold_rows
        wanted = np.array([min(int(name), documents.given) for name in names], np.intp)
        row = np.full(documents.given + 1, NONE)
        row[places] = every
        row[-1] = NONE
        return row[wanted]
    if not has_ids(documents):
        return np.full(len(names), NONE)
    if isinstance(ids := documents.ids(every), pl.Series):
        return find_rows(pl.Series(names), ids)
    if len(place := dict(zip(map(str, ids), every.tolist(), strict=True))) < len(every):
        raise InputError("Some ids differ only in their type, as 1 and '1' do. Use one type.")
    return codes_of(names, place)


def texts_in(documents: Aligned[Annotations], rows: Array) -> list[UserData] | None:
    texts = documents.gold.texts
    return None if texts is None else as_list(take(texts, rows))


def answers_in(task: str, documents: Aligned[Annotations], rows: Array) -> list[UserData]:
    """Return gold for some documents, as a sheet holds it."""
    return spelled(task, documents.gold.take(rows).to_list(), texts_in(documents, rows))


def spelled(task: str, answers: list[UserData], texts: list[UserData] | None) -> list[UserData]:
    if task != "spans":
        return answers
    each = zip(answers, texts or [None] * len(answers), strict=True)
    return [None if spans is None else with_spans_spelled(spans, text) for spans, text in each]
