"""Labels or scores from a table with a row per document."""

from dataclasses import replace
from typing import Any

import polars as pl

from hitmiss.columns.coded import Coded, encode
from hitmiss.core.spelling import typed
from hitmiss.readers import roles
from hitmiss.shapes import cells
from hitmiss.shapes.choice import Choice
from hitmiss.shapes.side import Side, row_per_document


def labels(choice: Choice) -> Side:
    return row_per_document(choice, cells.as_labels(choice.sheet, choice.values[0]))


def scores(choice: Choice) -> Side:
    """Return a score per row, or a frame with a column per label."""
    numbers = [cells.as_numbers(choice.sheet, name) for name in choice.values]
    if len(numbers) == 1:
        return row_per_document(choice, numbers[0])
    names = roles.label_names(choice.values)
    return row_per_document(choice, pl.DataFrame(dict(zip(names, numbers, strict=True))))


def with_label_names(side: Side, names: dict[int, Any]) -> Side:
    coded = side.values
    named = encode(
        [typed(str(names[value])) if value in names else value for value in coded.values], "id2label"
    )
    return replace(side, values=Coded(coded.lookup(named.codes), named.values))
