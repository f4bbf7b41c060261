"""Where one table keeps the answers of several annotators: in a column each, a row each, or an export's records."""

import re
from dataclasses import replace

import polars as pl

from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import counted, listed, quoted
from hitmiss.files import cells, names
from hitmiss.files.formats.table import Table
from hitmiss.files.layout.joins import keys
from hitmiss.files.layout.offers import overlap
from hitmiss.files.layout.side import Header, Side, find_columns
from hitmiss.files.options import Columns, FileOptions

_WHO = "annotator|rater|worker|coder|labell?er|judge", "reviewer|user"
"""What a column of annotators is called, the surer words first."""
_OF_A_SERIES = re.compile(r"(.+?)(?:[\W_]*\d+|[\W_]+[A-Za-z])")


def ask_whose_gold(gold: Table) -> None:
    """Where an export's annotators differ, none of them is gold until the user says so."""
    if not (disputed := gold.annotators.disputed):
        return
    rows = next(iter(disputed.values()))
    meanings = {"majority": "the majority; a tie has no gold", "latest": "whoever annotated last"}
    offers = [
        Answer({"gold_column": Side(gold).as_option(name)}, meanings.get(who, f"annotator {who} alone"))
        for own in disputed
        for who in (*meanings, *gold.annotators.answers[own])
        if (name := f"{own}@{who}") in gold.columns
    ]
    others = [
        Side(gold).as_gold(name)
        for name in gold.annotators.answers
        if name.startswith("annotations") and name in gold.columns
    ]
    cause = f"The annotators in {gold.name} differ on {counted(len(rows), 'task')} (first: {gold.where(rows[0])})."
    raise Question(f"{cause} Say which is gold; `hitmiss agree` lists the disputes.", others + offers)


def column_of_annotators(side: Side) -> str | None:
    """Return the column that says whose answer each row is. Where ids never repeat, a row is a whole document."""
    ids = side.ids or tuple(name for name in side.named("id") if not cells.is_nested(side.table[name]))
    found = [
        name
        for words in _WHO
        for name in side.table.columns
        if re.fullmatch(f"({words})(id|name)?", "".join(names.parts(name)))
    ]
    own = [name for name in ids if name not in found]
    return (
        None
        if not found or (len(own) == 1 and cells.is_unique(keys(replace(side, ids=(own[0],)))))
        else found[0]
    )


def documents_of_rows(side: Side, who: str) -> Header:
    """Return the columns that say which document each row is about."""
    own = [name for name in side.named("id") if name != who and not re.match("|".join(_WHO), name.lower())]
    if len(found := own or side.named("text")) == 1 or side.ids:
        return side.ids or tuple(found)
    cause = f"{side.table.name} has a row for each {quoted(who)}, and needs a column that says which document it is."
    raise Question(cause, [Answer({"id_column": side.as_option(name)}) for name in found or side.named(None)])


def answer_columns(side: Side, candidates: list[str], request: FileOptions) -> Header:
    """Return what holds the answers, where another column or the records say whose they are."""
    if request.gold_column is not None:
        known = replace(side.table, columns=dict.fromkeys(candidates, pl.Series([])))
        return find_columns(known, request.gold_column, "--gold-column")
    if len(candidates) == 1:
        return (candidates[0],)
    flags = [
        name
        for name in candidates
        if name in side.table.columns and cells.is_yes_or_no(side.table, name, marks=True)
    ]
    wide = [Answer({"gold_column": flags}, "a column for each label")] * (len(flags) > 1)
    cause = f"In {side.table.name}, the answers may be under {listed(candidates) or 'no column'}."
    raise Question(cause, [*wide, *(Answer({"gold_column": name}) for name in candidates)])


def column_each(side: Side, wanted: Columns) -> Header:
    """Return the annotators' columns, if they are named, only two are left, or they are a series such as rater1."""
    table = side.table
    if named := find_columns(table, wanted, "--annotators"):
        if len(set(named)) < max(len(named), 2):
            raise InputError("--annotators takes two different columns or more, as A,B.")
        return named
    left = [name for name in side.named(None) if not cells.is_blank(table[name]) and name not in side.ids]
    # In CoNLL, the first column holds the tokens.
    left = left[table.format == "conll" and table.headerless :]
    if len(left) < 2:
        cause = (
            f"{table.name} has {listed(left) or 'no column'} for answers, and agreement needs two annotators."
        )
        raise InputError(f"{cause} Give a file for each, or name their columns with --annotators A,B.")
    series: dict[str, list[str]] = {}
    for name in left:
        if found := _OF_A_SERIES.fullmatch(name):
            series.setdefault(found[1].lower(), []).append(name)
    groups = [group for group in series.values() if len(group) > 1]
    alike = [
        [name for name in left if name == own or overlap(side, side, (own,), (name,))] for own in left[:30]
    ]
    if groups == [left] or alike == [left, left]:
        return tuple(left)
    unique = {
        name for name in left if isinstance(column := table[name], pl.Series) and cells.is_unique(column)
    }
    alike.sort(key=len, reverse=True)
    repeating = [[name for name in each if name not in unique] for each in alike]
    readings = dict.fromkeys(tuple(each) for each in (*groups, *repeating, *alike, left) if each[1:])
    cause = (
        f"{table.name} has columns that may or may not be annotators: {', '.join(map(side.shown, left[:8]))}."
    )
    raise Question(cause, [Answer({"annotators": side.as_option(*each)}) for each in readings])
