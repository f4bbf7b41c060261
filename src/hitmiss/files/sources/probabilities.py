"""A file of one system's probabilities, read with no gold to go by."""

from dataclasses import replace

import numpy as np

from hitmiss.files import cells, names
from hitmiss.files.formats.table import Table
from hitmiss.files.layout.joins import keys, own_ids
from hitmiss.files.layout.side import Side, find_columns
from hitmiss.files.options import BY_POSITION, FileOptions
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.labels import parse_scores
from hitmiss.inputs.sets import scores_per_class
from hitmiss.inputs.source import Source


def scored_side(table: Table, request: FileOptions, or_answers: bool, logits: bool) -> Side | None:
    """Return the columns of probabilities, if there are any. `or_answers`, answers beside them are preferred."""
    side = Side(table, find_columns(table, request.pred_column, "--pred-column"))
    free = side.columns or tuple(side.named(None, "score"))
    numbers = tuple(name for name in free if cells.has_fractions(table[name]))
    shares = (
        numbers if logits else tuple(name for name in numbers if cells.are_shares(table, name)) or numbers
    )
    answers = [name for name in free if name not in numbers and side.role(name) is None]
    if not shares or side.named("start") or (answers and or_answers):
        return None
    # This decides only where labels are spent, so the scores may have a say: confidence in an answer is high.
    is_confidence = len(shares) == len(answers) == 1 and (
        "conf" in shares[0].lower() or np.nanmedian(cells.as_numbers(table, shares[0])) > 0.5
    )
    side = Side(table, tuple(answers), confidence=shares[0]) if is_confidence else Side(table, shares)
    if (wanted := request.id_column) is None:
        return own_ids(side)
    return (
        side if wanted == BY_POSITION else replace(side, ids=find_columns(table, wanted, "--id-column", "+"))
    )


def read_probabilities(side: Side) -> Annotations:
    table, ids = side.table, keys(side) if side.ids else None
    origin = table.origin(ids if ids is not None and cells.is_unique(ids) else None)
    if side.confidence:
        found = Annotations(
            origin, table.coded(side.column), confidence=cells.as_numbers(table, side.confidence)
        )
    elif len(side.columns) == 1:
        found = parse_scores(Source(cells.as_numbers(table, side.column), origin))
    else:
        numbers = np.column_stack([cells.as_numbers(table, name) for name in side.columns])
        found = scores_per_class(numbers, names.class_names(side.columns), origin)
    return replace(found, texts=side.texts)
