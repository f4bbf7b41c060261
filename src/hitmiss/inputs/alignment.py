"""Line gold and pred up, by id or by position, and account for what is missing."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from hitmiss.core.arrays import NONE, Array, codes_of, without
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, listed, plural
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, check_ordered, encode
from hitmiss.inputs.combinations import Combinations, count_combinations
from hitmiss.inputs.ragged import as_list, take
from hitmiss.inputs.source import Ids, Origin, pandas_index

Side = Literal["gold", "pred"]
SIDES: tuple[Side, Side] = ("gold", "pred")


@dataclass
class Aligned[Parsed: Annotations]:
    """Gold and pred with one entry each per scored document, and the way back to the user's rows."""

    gold: Parsed
    pred: Parsed
    given: int
    """How many gold documents the user gave."""
    notices: list[Notice]
    gold_rows: Array | None = None
    """Each document's row in the source, or None if that is its own number."""
    pred_rows: Array | None = None

    @classmethod
    def with_itself(cls, source: Parsed) -> Self:
        """Return one source as both sides, for the steps that need no other."""
        return cls(source, source, len(source), [])

    def __len__(self) -> int:
        return len(self.gold)

    def side(self, side: Side) -> Parsed:
        return self.gold if side == "gold" else self.pred

    @property
    def repeats(self) -> Array | None:
        repeats = self.gold.origin.repeats
        return repeats if repeats is None or self.gold_rows is None else repeats[self.gold_rows]

    @cached_property
    def combinations(self) -> Combinations:
        """For one label per document: how many documents have each pair of labels."""
        return count_combinations(self.gold.label, self.pred.label, self.repeats)

    def where(self, side: Side, document: int, item: int | None = None) -> str:
        rows = self.gold_rows if side == "gold" else self.pred_rows
        row = document if rows is None else rows[document]
        if row == NONE:
            return self.where("pred" if side == "gold" else "gold", document)
        return self.side(side).origin.where(row, item)

    def where_item(self, side: Side, item: int) -> str:
        return self.where(side, *self.side(side).locate(item))

    def ids(self, documents: Array) -> UserData:
        """Return the user's name for each document: its id, or else its position."""
        rows = documents if self.gold_rows is None else self.gold_rows[documents]
        if self.gold.origin.ids is None:
            return rows
        ids = take(self.gold.origin.ids, rows)
        if self.pred_rows is None or NONE not in rows:
            return ids
        theirs = as_list(take(self.pred.origin.ids, self.pred_rows[documents]))
        return [other if own is None else own for own, other in zip(as_list(ids), theirs, strict=True)]

    def ids_digest(self) -> int | None:
        """Return a digest of gold's ids in their order, if it has any."""
        if (ids := self.gold.origin.ids) is None:
            return None
        text = "\0".join(map(str, ids)) if isinstance(ids, list) else ids.cast(str).str.join("\0").item()
        return zlib.crc32(text.encode(errors="replace"))

    def pick(self, values: UserData, name: str) -> UserData:
        """Return values that the user gave per gold document, for the documents that are scored."""
        if hasattr(values, "columns") or getattr(values, "ndim", 1) == 0:
            raise InputError(f"{name} must be one column, with an entry for each document.")
        index, ids = pandas_index(values), self.gold.origin.ids
        if index is not None and isinstance(ids, list) and index.is_unique and set(ids) <= set(index):
            values = values.to_dict()
        if isinstance(values, Mapping):
            wanted = list(self.ids(np.arange(len(self))))
            if absent := [key for key in wanted if key not in values]:
                raise InputError(f"{name} has no entry for {listed(absent, 3)}. Give one for each document.")
            return [values[key] for key in wanted]
        if not hasattr(values, "take"):
            check_ordered(values, name)
        values = list(values) if isinstance(values, Iterator | list) else values
        _check_same_order(self.gold.origin.pandas_index, pandas_index(values), name)
        if len(values) != self.given:
            cause = f"{name} has {counted(len(values), 'entry')}, but gold has {self.given:,}."
            raise InputError(f"{cause} Give one for each.")
        return values if self.gold_rows is None else take(values, self.gold_rows)

    def groups(self, values: UserData) -> tuple[list[Label], Array]:
        """Return the groups' names, and each document's place among them."""
        names, group = encode(self.pick(values, "groups"), "groups").distinct()
        if None in names:
            where = self.where("gold", int((group == names.index(None)).argmax()))
            raise InputError(f"groups has no value for {where}. Give it one.")
        return names, group

    def note(self, side: Side, documents: Array | None, kind: str, template: str, lost: bool = True) -> bool:
        """Add a notice about the documents in a mask, and return whether there are any."""
        if documents is None or not documents.any():
            return False
        count = np.count_nonzero(documents) if self.repeats is None else self.repeats[documents].sum()
        self.notices += [Notice(kind, int(count), template, self.where(side, int(documents.argmax())), lost)]
        return True

    def note_items(self, side: Side, items: Array, kind: str, template: str, lost: bool = False) -> None:
        """Add a notice about some of one side's items, given by their rows."""
        if len(items):
            self.notices.append(Notice(kind, len(items), template, self.where_item(side, items[0]), lost))

    def drop(self, documents: Array) -> Self:
        rows = np.flatnonzero(~documents)
        ours, theirs = (rows if each is None else each[rows] for each in (self.gold_rows, self.pred_rows))
        gold, pred = self.gold.take(rows), self.pred.take(rows)
        return replace(self, gold=gold, pred=pred, gold_rows=ours, pred_rows=theirs)


def listing(origin: Origin, size: int, texts: UserData = None) -> Aligned[Annotations]:
    """Return documents of which only the ids and texts are known."""
    return Aligned.with_itself(Annotations(origin, Coded.constant(None, size), texts=texts))


def align[Parsed: Annotations](
    gold: Parsed, pred: Parsed, noun: str, keep_strays: bool = False
) -> Aligned[Parsed]:
    """Return pred in gold's order. A stray, whose id gold lacks, is left out or kept with its gold missing."""
    ours, theirs = gold.origin, pred.origin
    _check_same_order(ours.pandas_index, theirs.pandas_index, "pred")
    documents = Aligned(gold, pred, len(gold), gold.notices + pred.notices)
    if not documents.given:
        raise InputError(f"{ours.name} has no {plural(noun)}, so there is nothing to score.")
    if ours.ids is not None and theirs.ids is not None:
        _join(documents, ours.ids, theirs.ids, noun, keep_strays)
    elif isinstance(ours.ids, list) or isinstance(theirs.ids, list):
        raise InputError("One side maps ids to documents, and one is a sequence. Give both the same way.")
    elif documents.given != len(pred):
        cause = f"{ours.name} has {counted(len(gold), noun)}, but {theirs.name} has {len(pred):,}."
        raise InputError(f"{cause} To pair by position, give one prediction per {noun}; or give both ids.")
    return documents


def _join[Parsed: Annotations](
    documents: Aligned[Parsed], ours: Ids, theirs: Ids, noun: str, keep_strays: bool
) -> None:
    rows = find_rows(ours, theirs)
    strays = without(len(theirs), rows[rows != NONE])
    gold, pred = documents.gold.origin, documents.pred.origin
    if len(strays) and keep_strays:
        documents.gold_rows = np.append(np.arange(len(ours)), np.full(len(strays), NONE))
        documents.gold, rows = documents.gold.take(documents.gold_rows), np.append(rows, strays)
    elif len(strays) == len(theirs) > 0:
        cause = f"{gold.name} and {pred.name} have no ids in common: {listed(ours, 3)} against {listed(theirs, 3)}."
        raise InputError(f"{cause} Use the same ids on both sides.")
    elif len(strays):
        template = f"Left out {{predicted {noun}}} with an id that gold lacks"
        documents.notices += Notice.of("missing_gold", strays, template, pred.where, lost=True)
    if documents.gold_rows is not None or not np.array_equal(rows, np.arange(len(theirs))):
        documents.pred, documents.pred_rows = documents.pred.take(rows), rows


def find_rows(wanted: Ids, ids: Ids) -> Array:
    """Return where each wanted id stands among distinct ids, or NONE."""
    if isinstance(ids, list) or isinstance(wanted, list):
        return codes_of(wanted, dict(zip(ids, range(len(ids)), strict=True)))
    if wanted.dtype != ids.dtype:
        wanted, ids = wanted.cast(str), ids.cast(str)
    if wanted.equals(ids):
        return np.arange(len(ids))
    numbered = ids.to_frame("id").with_row_index()
    joined = wanted.to_frame("id").join(numbered, "id", "left", maintain_order="left")
    rows: Array = joined["index"].cast(int).fill_null(NONE).to_numpy()
    return rows


def _check_same_order(gold: UserData, other: UserData, name: str) -> None:
    if gold is None or other is None or len(gold) != len(other) or gold.equals(other):
        return
    shared = gold.isin(other)
    # An index of 0, 1, 2... says nothing, unless the other side is the same rows shuffled.
    rising = (index for index in (gold, other) if index.is_monotonic_increasing)
    plain = any(list(index[:: max(len(index) - 1, 1)]) == [0, len(index) - 1] for index in rising)
    if shared.all() or (shared.any() and not plain):
        cause = f"gold and {name} share a pandas index, but in different orders or only in part."
        advice = f"To pair rows by index, pass {name}.loc[gold.index]; by position, {name}.to_numpy()."
        raise InputError(f"{cause} {advice}")
