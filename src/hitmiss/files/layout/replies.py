"""A side's cells as the answers in them, where they are a language model's replies."""

import re
from dataclasses import replace

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import Answer, Question
from hitmiss.core.formatting import quoted
from hitmiss.files import cells, names
from hitmiss.files.formats.table import Table, cells_of
from hitmiss.files.layout.offers import labels_in
from hitmiss.files.layout.separators import CLEAR, first_cell
from hitmiss.files.layout.side import Side
from hitmiss.files.options import ONLY_JSON, FileOptions
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.replies import texts, vendors
from hitmiss.inputs.replies.reader import SPELLED_RESPONSE, Fitter, Shape, parted, refuse_in_gold, replies_of
from hitmiss.inputs.replies.texts import Unusable

_SENTENCE = r"^\S+ (?:.* )?[a-z']+ .*[^A-Z][.!?]\s*$"
_AS_NAMES = Answer({"separator": ";"}, "text that is no JSON lists names")
_AS_UNUSABLE = Answer({"separator": ONLY_JSON}, "text that is no JSON finds nothing")


def refuse_faults(gold: Table, faults: Array | None) -> None:
    if gold.role != "system":
        refuse_in_gold(faults, gold.origin())


def read_gold(gold: Side, request: FileOptions) -> None:
    """Replace gold's cells by their answers. One that is unusable is an error."""
    table = gold.table
    for name in gold.columns if table.format != "conll" else ():
        answered = _unwrap(table, name, None)
        refuse_faults(table, _take_faults(table, name))
        if not (spelled := [text for text in _matching(table, name, texts.MEANT_AS_JSON) if _is_json(text)]):
            continue
        if answered or request.separator == ONLY_JSON:
            _replace(table, name, {text: texts.json_in(text) for text in _worded(table, name)}, Fitter("any"))
            refuse_faults(table, _take_faults(table, name))
        elif request.separator is None:
            for text in sorted(set(_matching(table, name, _SENTENCE)).difference(spelled))[:1]:
                raise _mixed(table, name, text, [_AS_NAMES])


def read_pred(
    pred: Side, gold: Side, request: FileOptions, extract: re.Pattern[str] | None, scored: bool
) -> Side:
    """Replace the cells by their answers, and return the side with the reason for each that is unusable."""
    table, shape, faults = pred.table, "label" if pred.columns[1:] else _shape(gold, request), pred.faults
    for name in pred.columns:
        are_replies = _unwrap(table, name, extract) or names.is_reply(name)
        if table.format != "conll" and not (gold.form == "single" and first_cell(gold, texts.MEANT_AS_JSON)):
            fitter = Fitter("any" if scored and shape == "label" else shape, gold.column)
            answers = _answers(replace(pred, columns=(name,)), gold, request, shape, fitter)
            kinds = table.derived(name, cells.kinds)
            if shape != "label" and request.separator is None and (are_replies or list in kinds):
                answers = _refusals(table, name, gold) | answers
            if shape == "names" and dict in kinds:
                table.columns[name] = [fitter.fitted(it) if _holds_a_list(it) else it for it in table[name]]
            _replace(table, name, answers, fitter)
            table.notices += fitter.notices(table.name)
        if (own := _take_faults(table, name)) is not None:
            faults = own if faults is None else np.where(faults.astype(bool), faults, own)
            if shape != "label" and cells.is_blank(table[name]):
                # With no answer left to show it, the column would pass for one of single values.
                table.columns[name] = as_list(table[name])
    return replace(pred, faults=faults)


def read_gold_records(gold: Side) -> None:
    refuse_faults(gold.table, _read_records(gold, None, Fitter("any")))


def read_pred_records(pred: Side, gold: Side, extract: re.Pattern[str] | None, lists: bool) -> Side:
    """Return the side with the reason for each unusable reply. Gold's documents may be `lists`."""
    fitter = Fitter("records" if lists else "any", gold.column)
    faults = _read_records(pred, extract, fitter)
    pred.table.notices += fitter.notices(pred.table.name)
    return pred if faults is None else replace(pred, faults=faults)


def _read_records(side: Side, extract: re.Pattern[str] | None, fitter: Fitter) -> Array | None:
    """Replace the cells by their documents, of which each text must hold one, and return the faults."""
    _unwrap(side.table, side.column, extract)
    blank = set(_matching(side.table, side.column, cells.NOTHING))
    side.table.columns[side.column], faults = parted(
        [
            (None if cell in blank else fitter.read(cell)) if isinstance(cell, str) else fitter.fitted(cell)
            for cell in as_list(side.cells)
        ]
    )
    return faults


def _shape(gold: Side, request: FileOptions) -> Shape:
    if gold.form in ("fields", "records", "several"):
        return "any"
    if gold.form in ("objects", "spans", "span rows") or (
        gold.form == "tags" and gold.table.format == "conll"
    ):
        return "items"
    if gold.form != "single" or request.task not in (None, "labels") or request.separator is not None:
        return "names"
    listing = names.is_plural(gold.column) or (names.is_list_word(gold.column) and first_cell(gold, CLEAR))
    return (
        "names"
        if listing and not request.task and not cells.are_numbers(gold.table, gold.column)
        else "label"
    )


def _answers(
    pred: Side, gold: Side, request: FileOptions, shape: Shape, fitter: Fitter
) -> dict[str, UserData]:
    """Return what each text is read as, unless it stays a label or a list of names."""
    table, name = pred.table, pred.column
    meant = _matching(table, name, texts.MEANT_AS_JSON)
    answers = {text: fitter.read(text) for text in meant}
    literals = (text for text in _matching(table, name, texts.LITERAL) if text not in answers)
    answers |= {text: fitter.read(text) for text in literals if _is_json(text)}
    if shape == "label":
        may_be_lists = not request.task and not names.names_a_class(gold.column)
        wants_json = may_be_lists and list in map(type, answers.values())
    else:
        wants_json = bool(answers) or request.task == "spans" or shape == "any"
    if request.separator != ONLY_JSON and (request.separator is not None or not wants_json):
        return answers
    if not meant:
        unquoted = ((text, cells.unquoted_list(text)) for text in _worded(table, name))
        answers = {text: value for text, value in unquoted if value is not None} | answers
    others = [text for text in _worded(table, name) if text not in answers]
    # One cell of JSON must not void a column of names. For labels, the choice of the task asks.
    if request.separator is None and len(others) >= len(answers) and (named := _naming_gold(others, gold)):
        if answers and shape != "label":
            raise _mixed(table, name, named, [_AS_NAMES, _AS_UNUSABLE])
        return answers
    return answers | {text: fitter.read(text) for text in others}


def _refusals(table: Table, name: str, gold: Side) -> dict[str, UserData]:
    """Even where no reply is JSON, a sentence that lists none of gold's names is no name."""
    known = labels_in(gold.table, gold.columns) if (found := _matching(table, name, _SENTENCE)) else set()
    return {text: Unusable("holds no list") for text in found if known.isdisjoint(_names_in(text))}


def _unwrap(table: Table, name: str, extract: re.Pattern[str] | None) -> bool:
    """Replace the responses in a column by their replies, and return whether there were any."""
    column, spelled = table[name], _matching(table, name, rf"(?s)^\{{.*{SPELLED_RESPONSE}|{texts.THINKING}")
    marked = dict in table.derived(name, cells.kinds) and any(map(vendors.as_response, column))
    if not (extract or marked or spelled):
        return False
    replies = replies_of(values := as_list(column), extract, table.name)
    if changed := bool(extract) or replies != values:
        table.columns[name] = cells_of(replies)
    return changed


def _replace(table: Table, name: str, answers: dict[UserData, UserData], fitter: Fitter) -> None:
    if not answers:
        return
    if {list, dict}.intersection(map(type, answers.values())):
        # JSON's null is a missing document, where a spreadsheet's empty cell is an empty list.
        blank = [*_matching(table, name, cells.NOTHING), *[None] * ("json" not in table.format)]
        answers = {text: [] for text in blank} | answers
    column = as_list(table[name])
    table.columns[name] = cells_of(
        fitter.alike([answers.get(it, it) if isinstance(it, str | None) else it for it in column])
    )


def _take_faults(table: Table, name: str) -> Array | None:
    if Unusable not in table.derived(name, cells.kinds):
        return None
    values, faults = parted(as_list(table[name]))
    table.columns[name] = cells_of(values)
    return faults


def _matching(table: Table, name: str, pattern: str) -> list[str]:
    found = cells.distinct_texts(table, name)
    return found.filter(found.str.contains(pattern)).to_list()


def _worded(table: Table, name: str) -> list[str]:
    found = cells.distinct_texts(table, name)
    return found.filter(~found.str.contains(cells.NOTHING)).unique(maintain_order=True).to_list()


def _is_json(text: str) -> bool:
    return texts.literal(text) is not None


def _holds_a_list(cell: UserData) -> bool:
    return isinstance(cell, dict) and list in map(type, cell.values())


def _names_in(text: str) -> set[object]:
    return labels_in(Table("", "", {"": [text]}), ("",))


def _naming_gold(others: list[str], gold: Side) -> str | None:
    """Return a cell that lists one of gold's names, and so may be an answer."""
    known, between = labels_in(gold.table, gold.columns), ";" if gold.form == "tags" else " "
    return next((text for text in others if known & _names_in(text.replace(" ", between))), None)


def _mixed(table: Table, name: str, text: str, answers: list[Answer]) -> Question:
    where = table.where(as_list(table[name]).index(text))
    return Question(f"{where}: {quoted(text)} is no JSON, as other cells of {quoted(name)} are.", answers)
