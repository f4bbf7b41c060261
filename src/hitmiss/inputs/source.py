"""Source: one side as it was given, before a task has parsed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.formatting import quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label
from hitmiss.inputs.coded import UserData

if TYPE_CHECKING:
    import polars as pl

type Ids = list[Label] | pl.Series


@dataclass
class Origin:
    """Where documents came from, so that a message can point at one."""

    name: str
    """What messages call this side: "gold", "pred" or a file's name."""
    ids: Ids | None = None
    """A distinct id for each document."""
    lines: Array | None = None
    """Where in its file each document starts."""
    line_noun: str = "line"
    line_per_item: bool = False
    repeats: Array | None = None
    """How many rows each document stands for, where an engine has already counted them."""
    files: Array | None = None
    """The name of each document's file, where a side is a folder."""
    pandas_index: UserData = None
    faults: Array | None = None
    """Why each document's reply is unusable, or "" where it is not."""

    ids_are_texts: bool = False
    """Whether the documents have no ids, and their texts stand in."""

    def of_rows(self, rows: Array, ids: Ids | None) -> "Origin":
        lines, files = (None if each is None else each[rows] for each in (self.lines, self.files))
        faults = None if self.faults is None else np.append(self.faults, "")[rows]
        return replace(self, ids=ids, lines=lines, files=files, faults=faults)

    def where(self, row: int, item: int | None = None) -> str:
        """Return a place that the user can look up."""
        if self.repeats is not None:
            return self.name
        if self.lines is not None:
            line = self.lines[row] + (item if item and self.line_per_item else 0)
            return f"{self.name if self.files is None else self.files[row]}, {self.line_noun} {line}"
        key = row if self.ids is None else quoted(self.ids[int(row)])
        return f"{self.name}[{key}]" + ("" if item is None else f"[{item}]")


@dataclass
class Source:
    values: UserData
    """A value for each document."""
    origin: Origin
    texts: UserData = None
    tokens: UserData = None
    offsets: str | None = None
    """What the offsets of spans count, where the tool that wrote them is known."""
    notices: Sequence[Notice] = ()

    @classmethod
    def of(cls, values: UserData, name: str) -> "Source":
        if isinstance(values, Source):
            return values
        if hasattr(values, "keys") and isinstance(values, Mapping):
            return cls(list(values.values()), Origin(name, list(values)))
        return cls(values, Origin(name, pandas_index=pandas_index(values)))


def pandas_index(values: UserData) -> UserData:
    return getattr(values, "index", None) if hasattr(values, "iloc") else None
