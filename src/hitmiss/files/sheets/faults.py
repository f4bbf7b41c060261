"""Corrections that would be read as something other than what the reviewer meant."""

from collections.abc import Iterator

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.formatting import counted, listed, quoted
from hitmiss.core.spelling import Label, fold
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.sets import Names
from hitmiss.inputs.spans import SpanLists
from hitmiss.inputs.tags import Tags


def faults(
    gold: Annotations, fixed: Annotations, rows: Array, ignored: list[Label]
) -> Iterator[tuple[int, str]]:
    """Yield each corrected document that is not of gold's kind, with what is wrong and what to do."""
    if isinstance(gold, Tags):
        for at in np.flatnonzero(fixed.sizes != gold.sizes[rows]).tolist():
            yield at, f"the sentence has {counted(gold.sizes[rows[at]], 'token')}. Give one tag for each."
    items = list(zip(fixed.document.tolist(), fixed.label.to_list(), strict=True))
    for at, label in (item for item in items if item[1] in ignored):
        yield (
            at,
            f"{quoted(label)} is ignored, so no correction can use it. Change gold itself, and audit again.",
        )
    if isinstance(gold, Names) and isinstance(fixed, Names) and len(gold.label):
        columns = gold.columns and set(map(fold, gold.columns))
        are_tuples = {isinstance(name, tuple) for name in gold.label.used()}
        for at, name in items:
            if (fixed.field is None) != (gold.field is None) or isinstance(name, tuple) not in are_tuples:
                yield at, f"{quoted(name)} is not written as gold's items are. Follow the other rows."
            if columns and fold(name) not in columns:
                yield at, f"{quoted(name)} is none of gold's columns, {listed(gold.columns or ())}. Fix it."
    if isinstance(fixed, SpanLists) and fixed.quoted is not None and fixed.texts is not None:
        spans = zip(
            fixed.document.tolist(),
            fixed.start.tolist(),
            fixed.end.tolist(),
            as_list(fixed.quoted),
            strict=True,
        )
        for at, start, end, said in spans:
            if said and (text := fixed.texts[at]) and said.strip() != text[start:end].strip():
                yield at, f"{quoted(said)} has the offsets of {quoted(text[start:end])}. Change both."
