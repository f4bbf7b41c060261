"""The parser of records: any nesting of mappings and lists, as a table with a row for each value."""

import dataclasses
import datetime
import json
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from itertools import chain, groupby, pairwise, repeat
from operator import itemgetter

import numpy as np

from hitmiss.core.arrays import (
    NONE,
    Array,
    Growing,
    offsets,
    pack,
    ranked,
    representatives,
    run_starts,
    sorting_order,
)
from hitmiss.core.errors import InputError
from hitmiss.core.paths import Keys, spelled
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, check_ordered, encode, is_missing
from hitmiss.inputs.floats import as_written
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.sets import MAX_NESTING, TOO_DEEP
from hitmiss.inputs.source import Origin, Source

MAX_VALUES = 5_000_000
"""The most values in one document."""

Path = tuple[str | None, ...]
"""The keys that lead to a value, with None for each step into a list."""

NOTHING, OBJECT, LIST, TEXT, NUMBER, TRUTH, _OTHER = range(7)
_KINDS = {type(None): NOTHING, dict: OBJECT, list: LIST, tuple: LIST, str: TEXT, bool: TRUTH}
_KINDS |= dict.fromkeys((int, float, Decimal), NUMBER)
_BLOCK = 2048
"""Documents that are taken apart at a time, so that the work stays in the processor's cache."""


def keys_in(path: Path) -> Keys:
    return tuple(step for step in path if step is not None)


@dataclass(kw_only=True)
class Trees(Annotations):
    """Records. Each value is an item, objects and lists too, and `label` holds its `Path`."""

    kind: Array
    leaf: Array
    """The text, number or truth value, and None for any other kind."""
    up: Array
    """How many rows earlier the object or list that holds the value stands; 0 for a whole document."""

    PER_ITEM = (*Annotations.PER_ITEM, "kind", "leaf", "up")

    def places(self, rows: Array) -> list[str | None]:
        """Return where each value stands, such as items[2].price; None where a row is NONE."""
        held, every = rows[rows != NONE], np.arange(len(self.up))
        first_sibling = np.maximum.accumulate(
            every * (run_starts(every - self.up) | (self.up[every - 1] == 0))
        )
        columns, ancestor = [self.label.codes[held]], held
        while self.up[ancestor].any():
            in_list = (self.up[ancestor] > 0) & (self.kind[ancestor - self.up[ancestor]] == LIST)
            columns.append((ancestor - first_sibling[ancestor]) * in_list)
            ancestor = ancestor - self.up[ancestor]
        distinct, place = ranked(pack(*columns))
        texts = []
        for code, *positions in np.array(columns)[:, representatives(place, len(distinct))].T.tolist():
            steps = self.label.values[code]
            texts.append(
                spelled(
                    positions[len(steps) - 1 - at] if step is None else step for at, step in enumerate(steps)
                )
            )
        return Coded(place, texts).take(np.where(rows == NONE, NONE, np.cumsum(rows != NONE) - 1)).to_list()

    def shown(self, rows: Array) -> list[UserData]:
        """Return each leaf as it is, and each object or list as JSON; None where a row is NONE."""
        shown, edges = np.full(len(rows), None), offsets(self.sizes)
        held = np.flatnonzero(rows != NONE)
        shown[held], holders = self.leaf[rows[held]], held[self.kind[rows[held]] < TEXT]
        documents = edges.searchsorted(rows[holders], "right") - 1
        for document, run in groupby(zip(documents.tolist(), holders.tolist(), strict=True), itemgetter(0)):
            values = self._rebuilt(edges.item(document), edges.item(document + 1))
            for _, at in run:
                shown[at] = json.dumps(values[rows[at] - edges[document]], ensure_ascii=False, default=str)
        return list(shown)

    def to_list(self) -> list[UserData]:
        edges, absent = pairwise(offsets(self.sizes).tolist()), self.absent
        documents = [self._rebuilt(start, end)[0] if start < end else None for start, end in edges]
        given = repeat(True) if absent is None else ~absent
        return [
            ({} if it is None else it) if there else None for it, there in zip(documents, given, strict=False)
        ]

    def _rebuilt(self, start: int, end: int) -> list[UserData]:
        """Return every value of one document, less those that hold nothing."""
        values: list[UserData] = []
        columns = (column[start:end].tolist() for column in (self.kind, self.leaf, self.up, self.label.codes))
        for kind, leaf, up, path in zip(*columns, strict=True):
            values.append({} if kind == OBJECT else [] if kind == LIST else leaf)
            if up and kind != NOTHING:
                holder, step = values[-1 - up], self.label.values[path][-1]
                holder.append(values[-1]) if step is None else holder.update({step: values[-1]})
        return values


def parse_records(source: Source) -> Trees:
    if isinstance(source.values, Trees):
        return source.values
    origin, paths = source.origin, _Paths()
    documents = _documents(source.values, origin.name)
    found = Growing()
    for at in range(0, max(len(documents), 1), _BLOCK):
        found.extend(*_taken_apart(as_written(documents[at : at + _BLOCK]), paths, origin, at))
    lengths, absent, path, kind, leaf, up = found.columns()
    label = Coded(path, list(paths.code))
    return Trees(origin, label, lengths, absent, texts=source.texts, kind=kind, leaf=leaf, up=up)


def _documents(values: UserData, name: str) -> UserData:
    """Return a sequence that can be sliced. Each row of a data frame is a record."""
    check_ordered(values, name)
    if hasattr(values, "columns"):
        import narwhals as nw

        frame = nw.from_native(values, eager_only=True)
        columns = (as_written(column.to_native()) for column in frame.iter_columns())
        return [dict(zip(frame.columns, row, strict=True)) for row in zip(*columns, strict=True)]
    return values if hasattr(values, "slice") else as_list(values)


class _Paths:
    def __init__(self) -> None:
        self.code: dict[Path, int] = {(): 0}
        self._paths: list[Path] = [()]

    def below(self, parents: Array, steps: Coded) -> Array:
        """Return the code of the path one step below each of these."""
        width = len(steps.values)
        distinct, place = ranked(parents * np.int64(width) + steps.codes)
        pairs = (divmod(both, width) for both in distinct.tolist())
        codes = [self._of((*self._paths[parent], steps.values[step])) for parent, step in pairs]
        return np.array(codes, np.int32)[place]

    def _of(self, path: Path) -> int:
        if (code := self.code.setdefault(path, len(self._paths))) == len(self._paths):
            self._paths.append(path)
        return code


def _taken_apart(values: list[UserData], paths: _Paths, origin: Origin, first: int) -> tuple[Array, ...]:
    """Visit one depth of all these documents at a time, so that no Python runs for each value."""
    size, levels, before = len(values), list[tuple[Array, ...]](), 0
    document: Array = np.arange(size, dtype=np.int32)
    parent = document
    path, lengths = np.zeros(size, np.int32), np.ones(size, np.intp)
    while True:
        leaf, kind = _classified(values)
        levels.append((document, parent, path, kind, leaf))
        in_objects, in_lists = np.flatnonzero(kind == OBJECT), np.flatnonzero(kind == LIST)
        holders = np.append(in_objects, in_lists)
        containers, leaf[holders] = leaf[holders].tolist(), None
        sizes = np.fromiter(map(len, containers), np.intp, len(containers))
        if not sizes.any():
            break
        lengths += np.bincount(document[holders], sizes, size).astype(np.intp)
        if len(levels) > MAX_NESTING:
            raise InputError(f"{origin.where(first + document[holders[sizes.argmax()]])}: {TOO_DEEP}")
        if lengths.max() > MAX_VALUES:
            cause = f"{origin.where(first + int(lengths.argmax()))} holds over {MAX_VALUES:,} values"
            raise InputError(f"{cause}, which is the limit for one document. Split it.")
        objects, values = containers[: len(in_objects)], []
        deque(map(values.extend, chain(map(dict.values, objects), containers[len(objects) :])), 0)
        keys = encode(list(chain.from_iterable(objects)), origin.name)
        codes = np.append(keys.codes, np.full(len(values) - len(keys), len(keys.values)))
        steps = Coded(codes, [*(str(_as_json(key)) for key in keys.values), None])
        holder = np.repeat(holders, sizes)
        document, parent, path = document[holder], holder + before, paths.below(path[holder], steps)
        before += len(kind)
    document, parent, path, kind, leaf = map(np.concatenate, zip(*levels, strict=True))
    order, row = sorting_order(document), np.empty(len(document), np.int32)
    row[order] = np.arange(len(order))
    return lengths, kind[:size] == NOTHING, path[order], kind[order], leaf[order], (row - row[parent])[order]


def _classified(values: list[UserData]) -> tuple[Array, Array]:
    """Return the values as JSON would hold them, and each one's kind."""
    column, kinds = np.fromiter(values, object, len(values)), defaultdict(lambda: _OTHER, _KINDS)
    kind = np.frombuffer(bytearray(map(kinds.__getitem__, map(type, values))), np.uint8)
    for row in np.flatnonzero(kind == _OTHER).tolist():
        column[row] = value = _as_json(values[row])
        kind[row] = kinds[type(value)]
    texts, numbers = np.flatnonzero(kind == TEXT), np.flatnonzero(kind == NUMBER)
    kind[texts[~np.fromiter(map(str.strip, column[texts].tolist()), bool, len(texts))]] = NOTHING
    kind[numbers[column[numbers] != column[numbers]]] = NOTHING
    return column, kind


def _as_json(value: UserData) -> UserData:
    """Return a model, a dataclass, an array or any other object as one of the types in `_KINDS`."""
    if type(value) in _KINDS:
        return value
    if is_missing(value):
        return None
    if isinstance(value, Enum):
        return _as_json(value.value)
    if hasattr(value, "model_dump"):
        return _as_json(value.model_dump())
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict") or hasattr(value, "asDict"):
        return dict(value._asdict() if hasattr(value, "_asdict") else value.asDict())
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, np.datetime64):
        return _as_json(value.astype("datetime64[us]").item())
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float | np.floating):
        # By its digits, so that a 32-bit 0.1 is 0.1.
        return float(str(value))
    if hasattr(value, "tolist"):
        return as_written(value) if getattr(value, "ndim", 0) == 1 else _as_json(value.tolist())
    return (
        as_list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else str(value)
    )
