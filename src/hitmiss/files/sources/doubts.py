"""What the joined documents can still put in doubt. Each check asks or refuses; none changes a reading."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array, without
from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import counted, listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.files import cells, names
from hitmiss.files.layout import offers
from hitmiss.files.layout.joins import POSITION
from hitmiss.files.layout.side import Layout
from hitmiss.files.layout.task_choice import may_be_names
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.keys import squashed
from hitmiss.inputs.ragged import Ragged, flatten, take

_AROUND_AN_ID = r"^.*[/\\]|\.[a-z]\w*$|^0+"
_SKIP = Answer({"no_gold": "skip"}, "nobody labelled them: leave them out")
_EMPTY = Answer({"no_gold": "empty"}, "there is nothing to find in them")


def check_missing_gold(
    layout: Layout, gold: Annotations, pred: Annotations, rows: Array, rules: Mapping[str, str]
) -> None:
    """Ask where a prediction meets no gold. `rows` gives each gold document's prediction; `rules` are the fields'."""
    side, ours, theirs, absent = layout.gold, gold.origin, pred.origin, pred.missing()
    answered = np.append(pred.sizes > 0 if absent is None else (pred.sizes > 0) & ~absent, False)
    # A tie, or a task that the chosen annotator did not do, is known to have no gold.
    is_disputed = side.column.partition("@")[0] in side.table.annotators.disputed
    if (blank := gold.missing()) is not None and not is_disputed:
        blank = blank & answered[rows]
        blank[np.array(side.table.unlabelled, np.intp)] = False
        if size := blank.sum() if ours.repeats is None else ours.repeats[blank].sum():
            cause = f"Gold is blank where there is a prediction, in {counted(size, 'row')}"
            raise Question(f"{cause} (first: {ours.where(int(blank.argmax()))}).", [_SKIP, _EMPTY])
    if not len(strays := without(len(pred), rows[rows != NONE])):
        return
    refuse_respelled_ids(gold, pred, lacking := np.flatnonzero(rows == NONE), strays)
    gathered = side.form == "span rows" or (len(gold) < len(side.table) and side.form != "tags")
    by_item = gathered or (may_be_names(side) and not names.is_plural(side.column))
    first = theirs.where(strays[0])
    cause = f"{ours.name} has no row for {counted(len(strays), 'id')} in {theirs.name} (first: {first})"
    if len(strays) == len(lacking):
        cause += f", which has none for as many of gold's (first: {ours.where(int(lacking[0]))})."
        scored = {**POSITION.options, "fields": {**rules, **dict.fromkeys(side.ids, "text")}}
        misread = [Answer(scored, f"the ids were extracted too; {POSITION.meaning}")] * bool(side.fields)
        raise Question(cause, [*misread, POSITION, _SKIP, *[_EMPTY] * by_item])
    if by_item and answered[strays].any():
        raise Question(f"{cause}.", [_EMPTY, _SKIP])


def refuse_respelled_ids(gold: Annotations, pred: Annotations, lacking: Array, strays: Array) -> None:
    """A spreadsheet drops the zeros of 007, and a script adds a folder or an extension."""
    ours, theirs = take(gold.origin.ids, lacking).cast(str), take(pred.origin.ids, strays).cast(str)
    left, right = (ids.str.to_lowercase().str.replace_all(_AROUND_AN_ID, "") for ids in (ours, theirs))
    for row in right.is_in(left.implode()).arg_true()[:1]:
        cause = f"{pred.origin.where(strays[row])}: the id {quoted(theirs[row])} is not gold's"
        twin = quoted(ours[left.index_of(right[row]) or 0])
        raise InputError(f"{cause} {twin}, though it looks the same. Write the ids alike in both files.")


def check_copies(layout: Layout, rows: Array) -> None:
    """Ask if a column that no option or plain name chose equals gold, and another could be the answer."""
    gold, pred = layout.gold, layout.pred
    if pred.sure or gold.table is pred.table or (rows == NONE).all():
        return

    def same(one: str, other: str) -> bool:
        if cells.is_nested(gold.table[one]) or cells.is_nested(pred.table[other]):
            return False
        left, right = cells.single(gold.table, one), cells.single(pred.table, other)
        parts = (np.flatnonzero(rows[:end] != NONE) for end in (100, None))
        return all(cells.as_text(left[part]).equals(cells.as_text(right[rows[part]])) for part in parts)

    if gold.form == pred.form == "wide" and len(gold.columns) == len(pred.columns):
        pairs = list(zip(gold.columns, pred.columns, strict=True))
        rivals = [pair for pair in pairs if not same(*pair)]
        copies = [pair for pair in pairs if pair not in rivals and 1 in cells.as_numbers(gold.table, pair[0])]
        readings = [rivals] * (len(rivals) > 1) + [[pair] for pair in rivals[-4:]] + [pairs]
    else:
        namesakes = {squashed(name): name for name in gold.named("context", "score", "text")}
        theirs = pred.named("context", "score", "text")
        others = [(namesakes.get(squashed(name), ""), name) for name in theirs]
        rivals = [pair for pair in others if pair[0] and not same(*pair)]
        copies = [(gold.column, pred.column)] if rivals and same(gold.column, pred.column) else []
        readings = [[pair] for pair in rivals + copies]
    if copies and rivals:
        cause = f"In {pred.table.name}, {listed(other for _, other in copies)} equals gold in every row"
        answers = [offers.answer(gold, pred, *zip(*pairs, strict=True)) for pairs in readings]
        raise Question(f"{cause}, so it may be an input that was carried along.", answers)


def check_unpaired(layout: Layout, gold: Annotations, pred: Annotations) -> None:
    """Say why two sides that pair by position differ in length, where the files show it."""
    ours, theirs = gold.origin, pred.origin
    if layout.gold.form == layout.pred.form == "tags":
        size = min(len(gold), len(pred))
        where = theirs.where(int(np.append(gold.sizes[: size - 1] != pred.sizes[: size - 1], True).argmax()))
        cause = f"{ours.name} has {counted(len(gold), 'sentence')}, but {theirs.name} has {len(pred):,}."
        raise InputError(f"{cause} They part at or after {where}. Give both the same sentences.")
    longer = (layout.gold if len(gold) > len(pred) else layout.pred).table
    if abs(len(gold) - len(pred)) == 1 and longer.headerless:
        cause = f"{ours.name} has {counted(len(gold), 'row')}, but {theirs.name} has {len(pred):,}."
        advice = "Give one prediction per row, or give both sides ids."
        raise Question(f"{cause} {advice}", [Answer({"header": True}, f"{longer.name} starts with a header")])


def check_tokens(gold: Annotations, pred: Annotations, rows: Array, confirmed: bool) -> list[Notice]:
    """Return a notice of tokens that differ between the sides. If most do, the sentences are not the same."""
    if gold.texts is None or pred.texts is None or NONE in rows:
        return []
    ours, theirs = flatten(gold.texts, "tokens"), flatten(pred.texts, "tokens")
    theirs = theirs if np.array_equal(rows, np.arange(len(theirs))) else theirs.take(rows)
    if not np.array_equal(ours.lengths, theirs.lengths):
        return []
    if not len(differ := ((left := _words(ours)) != (right := _words(theirs))).arg_true()):
        return []
    sentence, token = gold.locate(differ[0]) if np.array_equal(gold.sizes, ours.lengths) else (0, 0)
    example = f"{pred.origin.where(rows[sentence], token)}: {quoted(right[differ[0]])} for {quoted(left[differ[0]])}"
    if (left.str.to_lowercase() != right.str.to_lowercase()).sum() * 2 > len(left) and not confirmed:
        cause = f"Most tokens differ between the files (first: {example}). Put the sentences in one order."
        raise Question(cause, [POSITION])
    template = "Scored by position, though pred differs from gold in {token}"
    return [Notice("different_tokens", len(differ), template, example)]


def _words(tokens: Ragged) -> pl.Series:
    flat = tokens.flat if isinstance(tokens.flat, pl.Series) else pl.Series(list(map(str, tokens.flat)))
    return flat.cast(pl.String)


def different_texts(gold: Annotations, pred: Annotations, rows: Array) -> list[Notice]:
    if not isinstance(gold.texts, pl.Series) or not isinstance(pred.texts, pl.Series):
        return []
    differ = (gold.texts.str.strip_chars_end() != take(pred.texts, rows).str.strip_chars_end()).arg_true()
    template = "The two sides have different text in {document}"
    return Notice.of("different_text", differ, template, lambda row: pred.origin.where(rows[row]), lost=True)
