"""How the rows of two files pair up: by the ids that they share, by their text, or by position."""

from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import quoted
from hitmiss.files import cells, names
from hitmiss.files.layout.side import Side, find_columns
from hitmiss.files.options import BY_POSITION
from hitmiss.inputs.alignment import find_rows
from hitmiss.inputs.keys import among, squashed
from hitmiss.inputs.ragged import take

Pair = tuple[str, str]
POSITION = Answer({"id_column": BY_POSITION}, "only if the rows are in the same order")
_MOST_KEYS = 12


def choose_join(gold: Side, pred: Side, wanted: str | None) -> tuple[Side, Side, str]:
    """Return both sides with their ids, and how they join."""
    one_file = gold.table is pred.table
    if (drawn := gold.table.drawn) is not None and not one_file and (drawn.key or wanted is None):
        named = find_columns(pred.table, wanted and wanted.split(",")[-1], "--id-column", "+")
        own = drawn.key if set(drawn.key) <= pred.table.columns.keys() else own_ids(pred).ids
        if not drawn.key:
            _check_positions(gold, pred)
        return replace(gold, ids=("id",)), replace(pred, ids=named or own), "id"
    if wanted is not None and wanted.lower() in (BY_POSITION, ""):
        return gold, pred, "" if one_file else "position"
    if wanted is not None:
        parts = [wanted] if wanted in gold.table.columns else wanted.split(",")
        gold = replace(gold, ids=find_columns(gold.table, parts[0], "--id-column", "+"))
        pred = replace(pred, ids=find_columns(pred.table, parts[-1], "--id-column", "+"))
        if len(parts) > 2 or len(gold.ids) != len(pred.ids):
            raise InputError("--id-column takes one name, or GOLD,PRED. Write an id of two columns as A+B.")
        return gold, pred, "" if one_file else "id"
    if one_file:
        gold = own_ids(gold)
        return gold, replace(pred, ids=gold.ids), ""
    if has_row_per_token(gold) or has_row_per_token(pred):
        gold, pred = own_ids(gold), own_ids(pred)
        comparable = len(gold.ids) == len(pred.ids) > 0
        shared = comparable and (_alike(gold.ids, pred.ids) or NONE not in _rows_in(keys(pred), keys(gold)))
        return gold, pred, "id" if shared else "position"
    gold, pred, how = _by_names(gold, pred)
    if how == "id" or (how == "position" and len(pred.table) and "span rows" not in (gold.form, pred.form)):
        _check(gold, pred, how == "id")
    return gold, pred, how


def _check_positions(sheet: Side, pred: Side) -> None:
    """A sheet's ids are positions. Ask if a column that it carries along finds other rows."""
    for pair in product(sheet.possible_keys, _flat(pred, "id", None)[:_MOST_KEYS]):
        if (
            NONE not in (rows := _rows(sheet, pred, pair))
            and (rows != keys(replace(sheet, ids=("id",))).to_numpy()).any()
        ):
            cause = f"{sheet.table.name} and {pred.table.name} pair up in one way by {sheet.shown(pair[0])}"
            raise Question(f"{cause}, and in another by position.", _answers(sheet, pred, [[pair]]))


def keys(side: Side) -> pl.Series:
    """Return each row's id. Some tables of tokens name a sentence only on its first row."""
    parts = [_as_ids(side, name) for name in side.ids]
    parts = [part.forward_fill() for part in parts] if has_row_per_token(side) else parts
    named = [part.alias(str(at)) for at, part in enumerate(parts)]
    return parts[0] if len(parts) == 1 else pl.select(pl.concat_str(named, separator=" / ")).to_series()


def numbered(values: pl.Series) -> pl.Series:
    """Return ids for values that may repeat: the first of each pairs with the first, the second with the second."""
    turn = pl.int_range(1, pl.len() + 1).over("id").cast(pl.String)
    return values.to_frame("id").select(pl.col("id").cast(pl.String).fill_null("") + ":" + turn).to_series()


def repeats_ids(side: Side) -> bool:
    return bool(side.ids) and not cells.is_unique(keys(side))


def first_repeat(side: Side, ids: pl.Series) -> str:
    row = (~ids.is_first_distinct()).arg_true()[0]
    return f"{side.table.where(row)}: the id {quoted(ids[row])} is repeated"


def has_row_per_token(side: Side) -> bool:
    if side.form != "tags" or side.nested or side.table.format == "conll":
        return side.form == "tags" and not side.nested
    return not cells.distinct_texts(side.table, side.column).str.contains(r"\S\s+\S").any()


def _alike(one: object, other: object) -> bool:
    return squashed(one) == squashed(other)


def _as_ids(side: Side, name: str) -> pl.Series:
    cells.single(side.table, name)
    return side.table.derived(name, cells.as_ids)


def _flat(side: Side, *roles: names.Role | None) -> list[str]:
    """Return the columns with these roles that hold single values."""
    table, others = side.table, (name for name in side.named(*roles) if name != side.confidence)
    found = (name for name in others if not cells.is_nested(table[name]))
    return [name for name in found if not (len(table) and cells.is_blank(table[name]))]


def own_ids(side: Side) -> Side:
    """Of tokens, the ids say which sentence they are in. An id that changes on every row counts the tokens."""
    if not has_row_per_token(side):
        return replace(side, ids=tuple(_flat(side, "id")[:1]))
    named = _flat(side, "id") + [name for name in _flat(side, "text") if among(name, "sentence sent")]
    repeating = {name for name in named if len(_as_ids(side, name).forward_fill().rle()) < len(side.table)}
    runs = (name for name in named if name in repeating or name == "file" or "sent" in name.lower())
    return replace(side, ids=tuple(name for name in runs if not {"word", "token"} & set(names.parts(name))))


def _by_names(gold: Side, pred: Side) -> tuple[Side, Side, str]:
    ours, theirs, name = _flat(gold, "id"), _flat(pred, "id"), gold.table.name
    pairs = list(product(ours, theirs))
    if shared := [pair for pair in pairs if _alike(*pair)]:
        unique = [pair for pair in shared if len(shared) == 1 or cells.is_unique(_as_ids(gold, pair[0]))]
        if 0 < len(unique) < len(shared) and (gold.form == "span rows" or names.names_an_item(gold.column)):
            cause = f"In {name}, {quoted(unique[0][0])} may number the rows, or name their documents."
            joins = [[pair] for pair in shared if pair not in unique] + [unique[:1], shared]
            raise Question(cause, [*_answers(gold, pred, joins), POSITION])
        return *_joined(gold, pred, unique[:1] or shared), "id"
    if fitting := [pair for pair in pairs if NONE not in _rows(gold, pred, pair)]:
        return *_joined(gold, pred, fitting[:1]), "id"
    if pairs:
        cause = f"Not every id in {pred.table.name}, {pred.shown(theirs[0])}, is one of {name}'s"
        answers = _answers(gold, pred, [[pair] for pair in pairs])
        raise Question(f"{cause}, {gold.shown(ours[0])}.", [POSITION, *answers])
    gold, pred = replace(gold, ids=tuple(ours[:1])), replace(pred, ids=tuple(theirs[:1]))
    if gold.text and pred.text and "span rows" not in (gold.form, pred.form):
        left, right = cells.as_text(gold.texts), cells.as_text(pred.texts)
        if not left.equals(right) and numbered(right).is_in(numbered(left).implode()).all():
            return gold, pred, "text"
    return gold, pred, "position"


def _joined(gold: Side, pred: Side, pairs: list[Pair]) -> tuple[Side, Side]:
    ours, theirs = zip(*pairs, strict=True)
    return replace(gold, ids=ours), replace(pred, ids=theirs)


def _rows_in(wanted: pl.Series, known: pl.Series) -> Array:
    """Return the first row of `known` that holds each wanted value, or NONE."""
    if cells.is_unique(known):
        return find_rows(wanted, known)
    first = known.arg_unique()
    rows: Array = np.append(first.to_numpy(), [NONE]).take(find_rows(wanted, known.gather(first)))
    return rows


def _rows(gold: Side, pred: Side, pair: Pair) -> Array:
    return _rows_in(_as_ids(pred, pair[1]), _as_ids(gold, pair[0]))


def _check(gold: Side, pred: Side, by_id: bool) -> None:
    """Ask if any other column that both files have tells another story than the join."""
    roles: list[names.Role | None] = ["id", "text", None, "counter", "context"]
    roles = roles[:3] if by_id else roles
    ours, theirs = ([it for it in _flat(side, *roles) if it not in side.ids * by_id] for side in (gold, pred))
    if by_id and not ((ours and theirs) or "id" in (*map(gold.role, ours), *map(pred.role, theirs))):
        return
    rows = _rows_in(keys(pred), keys(gold)) if by_id else np.arange(len(pred.table))
    joined = [list(zip(gold.ids, pred.ids, strict=True))] if by_id else []
    how, paired = quoted(gold.ids[0]) if by_id else "position", by_id or len(gold.table) == len(pred.table)
    for pair in _rival_keys(gold, pred, [*gold.ids, *ours], [*pred.ids, *theirs], by_id):
        found = (other := _rows(gold, pred, pair)) != NONE
        joins = found.all() or (_alike(*pair) and found.mean() > 0.5)
        if joins and not (paired and (other == rows)[found].all()):
            cause = f"{gold.table.name} and {pred.table.name} pair up in one way by {gold.shown(pair[0])}"
            answers = _answers(gold, pred, [[pair], *joined])
            raise Question(f"{cause}, and in another by {how}.", [*answers, POSITION])
    if not paired or "span rows" in (gold.form, pred.form):
        return
    for pair in product(ours, theirs):
        role = gold.role(pair[0])
        namesakes = _alike(*pair) and (role in ("id", "text") or (role is None and not by_id))
        if not namesakes and pair != (gold.text, pred.text):
            continue
        left, right = cells.text_of(gold.table, pair[0]), cells.text_of(pred.table, pair[1])
        left, right = (text.str.to_lowercase().str.strip_prefix("\ufeff") for text in (left, right))
        differ = take(left, rows) != right
        if differ.sum() * 2 > differ.count() or (role == "id" and differ.any()):
            share, where = f"{differ.sum():,} of {differ.count():,}", pred.table.where(differ.arg_true()[0])
            cause = f"Joined by {how}, {share} rows differ in {quoted(pair[0])}, such as {where}."
            own = [[pair]] + [[*ids, pair] for ids in joined] if role == "id" else []
            answers = _answers(gold, pred, own[:1] + joined + own[1:])
            raise Question(cause, [*answers, *([] if by_id else longer_ids(gold, pred)), POSITION])
    if not by_id:
        _check_unshared_keys(gold, pred, _own_keys(gold, ours), _own_keys(pred, theirs))


def _rival_keys(gold: Side, pred: Side, ours: list[str], theirs: list[str], by_id: bool) -> list[Pair]:
    """Return the pairs of columns that could join the files too: gold's tells all its rows apart."""

    def may_join(one: str, other: str) -> bool:
        if by_id and (one in gold.ids and other in pred.ids):
            return False
        related = not by_id or _alike(one, other) or gold.role(one) == pred.role(other) == "id"
        return related and (pred.role(other) == "id" or pred.table.derived(other, cells.is_unique))

    pairs = product(list(dict.fromkeys(ours)), list(dict.fromkeys(theirs))[: _MOST_KEYS * 4])
    distinct = (pair for pair in pairs if may_join(*pair) and gold.table.derived(pair[0], cells.is_unique))
    return list(distinct)[: _MOST_KEYS**2] if len(gold.table) > 1 else []


def _own_keys(side: Side, columns: list[str]) -> list[str]:
    """Return the columns that tell rows apart by an id, or by a word such as a file's name."""

    def is_worded(name: str) -> bool:
        if side.role(name) or cells.are_numbers(side.table, name):
            return False
        return not cells.single(side.table, name).str.contains(r"\s").any()

    found = (name for name in columns if len(side.table) > 2 and (name in side.ids or is_worded(name)))
    return [name for name in found if side.table.derived(name, cells.is_unique)]


def _check_unshared_keys(gold: Side, pred: Side, ours: list[str], theirs: list[str]) -> None:
    """Position is no safe join for rows that each carry a key of their own, which the other file lacks."""
    if ours and theirs and all((_rows(gold, pred, pair) == NONE).all() for pair in product(ours, theirs)):
        cause = f"{gold.shown(ours[0])} in {gold.table.name} and {pred.shown(theirs[0])} in {pred.table.name}"
        raise Question(f"{cause} share no value. To join by them, write them alike.", [POSITION])
    for name in () if gold.ids or gold.named("counter") else (*pred.ids, *_flat(pred, "counter")):
        numbers = cells.text_of(pred.table, name).str.extract(r"(\d{1,15})$").cast(int)
        if not numbers.has_nulls() and not numbers.is_sorted() and (numbers.sort().diff() == 1).all():
            cause = f"{pred.shown(name)} in {pred.table.name} counts rows in another order"
            raise Question(f"{cause}, and gold has no ids. Sort the file by it, or add ids.", [POSITION])


def longer_ids(gold: Side, pred: Side) -> list[Answer]:
    """Return the joins by the ids and further columns that both sides have, if they tell all rows apart."""
    ours, theirs = (_flat(side, "id", "text", "context", None) for side in (gold, pred))
    shared = [pair for pair in product(ours, theirs) if _alike(*pair) and pair[1] not in pred.ids]
    ids = list(zip(gold.ids, pred.ids, strict=False))
    joins = ([*ids, *more] for size in (1, 2) for more in combinations(shared[:_MOST_KEYS], size))
    distinct = (pairs for pairs in joins if all(map(cells.is_unique, map(keys, _joined(gold, pred, pairs)))))
    return _answers(gold, pred, list(islice(distinct, 2)))


def _answers(gold: Side, pred: Side, joins: list[list[Pair]]) -> list[Answer]:
    each = ([side.as_option(*side.ids, between="+") for side in _joined(gold, pred, ids)] for ids in joins)
    return [Answer({"id_column": both[0] if _alike(*both) else ",".join(both)}) for both in each]
