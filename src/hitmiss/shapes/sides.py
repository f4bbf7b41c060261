"""Build one side's documents from its columns, in each shape that a table may have."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hitmiss.columns.coded import Coded, encode
from hitmiss.columns.column import Column
from hitmiss.columns.ragged import Ragged, as_list, take
from hitmiss.core.arrays import Array, offsets, ranked, representatives, run_starts
from hitmiss.core.errors import InputError
from hitmiss.core.spelling import typed
from hitmiss.core.words import quoted
from hitmiss.readers import roles
from hitmiss.shapes import cells, name_records
from hitmiss.shapes.choice import Choice, is_wide
from hitmiss.shapes.span_records import SpanReader


@dataclass
class Side:
    choice: Choice
    values: Any
    rows: Array | None = None
    """The sheet's row where each document starts, if a document takes several rows."""
    ids: pl.Series | None = None
    texts: Any = None
    tokens: Any = None
    groups: Any = None
    in_tokens: bool = False
    """Whether spans count tokens rather than characters."""
    line_per_item: bool = False

    def __len__(self) -> int:
        return len(self.choice.sheet if self.rows is None else self.rows)

    def column(self) -> Column:
        return replace(
            self.choice.sheet.column(self.values, self.ids, self.rows), line_per_item=self.line_per_item
        )

    def per_document(self, cells: Any) -> Any:
        return cells if self.rows is None else take(cells, self.rows)


def _ids(choice: Choice) -> pl.Series | None:
    if choice.id is None:
        return None
    ids = cells.as_text(cells.single(choice.sheet, choice.id))
    if ids.null_count() == len(ids):
        return None
    if ids.has_nulls():
        raise InputError(
            f"{choice.sheet.where(ids.is_null().arg_true()[0])}: the {quoted(choice.id)} is blank, but other rows have "
            "one. Fill it in on every row, merged cells too, or pass --id-column none to pair rows by position."
        )
    return ids


def _texts(choice: Choice) -> pl.Series | None:
    whole = [name for name in choice.named("maybe_id") if roles.key(name) in ("article", "document")]
    for name in choice.named("text") + whole:
        column = choice.sheet.columns[name]
        if (
            name not in choice.values
            and isinstance(column, pl.Series)
            and column.dtype == pl.String
            and column.count()
        ):
            return column
    return None


def _numbered(names: pl.Series) -> pl.Series:
    """Return ids by which the files of two folders pair by name, and their rows by position."""
    number = pl.int_range(1, pl.len() + 1).over("id").cast(pl.String)
    return names.to_frame("id").select(pl.col("id") + ":" + number).to_series()


def _row_per_document(choice: Choice, values: Any) -> Side:
    ids, sheet = _ids(choice), choice.sheet
    if ids is not None and ids.n_unique() < len(ids):
        if choice.id == "file":
            return Side(choice, values, None, _numbered(ids), _texts(choice))
        row = (~ids.is_first_distinct()).arg_true()[0]
        raise InputError(
            f"{sheet.where(row)}: the id {quoted(ids[row])} is repeated, but each document takes one row. Remove the "
            "repeat; for a row per document and name pass --task sets; to pair rows by position, --id-column none."
        )
    return Side(choice, values, None, ids, _texts(choice))


def _grouped_by_id(choice: Choice, ids: pl.Series, items: Ragged) -> Side:
    """Return a document per id, holding the items of all its rows."""
    distinct, document = ranked(encode(ids, "ids").codes)
    first = representatives(document, len(distinct))
    rows = np.sort(first)
    order = first[document].argsort(kind="stable")
    items = items.take(order)
    edges = offsets(items.lengths)[np.append(np.flatnonzero(run_starts(document[order])), len(order))]
    texts = _texts(choice)
    return Side(
        choice,
        Ragged(items.flat, np.diff(edges)),
        rows,
        ids.gather(rows),
        None if texts is None else texts.gather(rows),
    )


def labels(choice: Choice) -> Side:
    return _row_per_document(choice, cells.as_labels(choice.sheet, choice.values[0]))


def scores(choice: Choice) -> Side:
    """Return a score per row, or a frame with a column per label."""
    numbers = [cells.as_numbers(choice.sheet, name) for name in choice.values]
    if len(numbers) == 1:
        return _row_per_document(choice, numbers[0])
    names = [roles.without_side(name) for name in choice.values]
    names = names if len(set(names)) == len(names) else choice.values
    return _row_per_document(choice, pl.DataFrame(dict(zip(names, numbers, strict=True))))


def sets(choice: Choice, separator: str | None, scored: bool = False) -> Side:
    sheet = choice.sheet
    if is_wide(sheet, choice.values):
        return scores(choice)
    ids = _ids(choice)
    long = (
        ids is not None
        and len(choice.values) == 1
        and not cells.is_nested(sheet.columns[choice.values[0]])
        and ids.n_unique() < len(ids)
    )
    columns = {name: _name_lists(choice, name, separator, long, scored) for name in choice.values}
    if len(columns) > 1:
        rows = zip(*map(as_list, columns.values()), strict=True)
        fields = [" ".join(roles.words(roles.without_side(name))) for name in columns]
        return _row_per_document(
            choice,
            [
                {field: name_records.flat(names) for field, names in zip(fields, row, strict=True)}
                for row in rows
            ],
        )
    names = columns[choice.values[0]]
    if scored and isinstance(names, Ragged) and choice.named("score"):
        confidence = np.repeat(cells.as_numbers(sheet, choice.named("score")[0]), names.lengths).tolist()
        names = replace(names, flat=list(zip(as_list(names.flat), confidence, strict=True)))
    return (
        _grouped_by_id(choice, ids, names) if long and ids is not None else _row_per_document(choice, names)
    )


def _name_lists(choice: Choice, name: str, separator: str | None, long: bool, scored: bool) -> Any:
    column = choice.sheet.columns[name]
    if isinstance(column, list):
        return name_records.read_names(choice.sheet, column, scored)
    if cells.is_nested(column):
        return column.cast(pl.List(pl.String))
    if separator is not None:
        separators = (
            [] if separator.lower() in ("none", "") else [separator.replace("\\n", "\n").replace("\\t", "\t")]
        )
    else:
        separators = [mark for mark in cells.separators_in(column) if not (long and mark == ",")]
    return cells.as_name_lists(choice.sheet, name, separators)


def _tokens(choice: Choice) -> Any:
    sheet = choice.sheet
    if sheet.headerless:
        free = [name for name in sheet.columns if name.isdigit() and int(name) < int(choice.values[0])][:2]
        # CoNLL-U numbers the tokens in its first column.
        numbered = len(free) > 1 and cells.maybe_numbers(sheet.columns[free[0]][:200]) is not None
        return sheet.columns[free[numbered]] if free else None
    return next((sheet.columns[name] for name in choice.named("tokens")), None)


def _token_lists(tokens: Any) -> Any:
    """Prodigy stores each token as an object."""
    if not isinstance(tokens, list):
        return tokens if tokens is not None and cells.is_nested(tokens) else None
    if not all(isinstance(row, list | None) for row in tokens):
        return None
    if not any(row and isinstance(row[0], dict) for row in tokens):
        return tokens
    return [
        row and [token.get("text") if isinstance(token, dict) else token for token in row] for row in tokens
    ]


def tags(choice: Choice) -> Side:
    column, tokens = choice.sheet.columns[choice.values[0]], _tokens(choice)
    if cells.is_nested(column):
        for row, value in enumerate(column if isinstance(column, list) else ()):
            if not isinstance(value, list | None):
                raise InputError(
                    f"{choice.sheet.where(row)}: {quoted(value)} is not a list of tags. Give one tag per token."
                )
        return replace(_row_per_document(choice, column), tokens=_token_lists(tokens))
    assert isinstance(column, pl.Series)
    if (
        choice.sheet.format != "conll"
        and column.dtype == pl.String
        and column.head(2000).str.contains(r"\S\s+\S").any()
    ):
        words = r"[^ \t]+"
        split = (
            tokens.str.extract_all(words)
            if isinstance(tokens, pl.Series) and tokens.dtype == pl.String
            else _token_lists(tokens)
        )
        return replace(_row_per_document(choice, column.str.extract_all(words)), tokens=split)
    return _row_per_token(choice, column, None if tokens is None or cells.is_nested(tokens) else tokens)


def _row_per_token(choice: Choice, column: pl.Series, tokens: pl.Series | None) -> Side:
    sheet = choice.sheet

    def changes(name: str) -> Array:
        # Some tables name a sentence only on its first row.
        values = cells.as_text(cells.single(sheet, name)).forward_fill()
        return values.ne_missing(values.shift()).to_numpy()

    names = [
        name for name in sheet.columns if not sheet.headerless and not cells.is_nested(sheet.columns[name])
    ]
    sentences = [
        name for name in names if roles.role(name) == "sentence_id" or roles.key(name) in ("sentence", "sent")
    ]
    documents = [name for name in names if roles.key(name) in ("doc", "docid", "document", "documentid")]
    gaps = np.zeros(len(sheet), bool) if sheet.after_gap is None else sheet.after_gap
    if not sentences and not gaps[1:].any() and choice.id and not changes(choice.id).all():
        sentences = [choice.id]
    starts = np.logical_or.reduce(
        [changes(name) for name in sentences[:1] + documents[:1]] + [gaps] * (not sentences)
    )
    rows = np.flatnonzero(starts)
    rows = rows if starts[0] else np.append(0, rows)
    lengths = np.diff(rows, append=len(sheet))
    groups = changes(documents[0]).cumsum() if documents else sheet.documents
    side = Side(choice, Ragged(column, lengths), rows, line_per_item=True)
    side.tokens = None if tokens is None else Ragged(tokens.cast(pl.String).fill_null(""), lengths)
    side.groups = None if groups is None or groups[0] == groups[-1] else groups[rows]
    if key := (["file"] if sheet.files is not None and not sentences else documents[:1] + sentences[:1]):
        parts = [
            cells.as_text(cells.single(sheet, name)).forward_fill().gather(rows).alias(name)
            for name in dict.fromkeys(key)
        ]
        ids = pl.select(pl.concat_str(parts, separator=":")).to_series()
        ids = ids if sentences else _numbered(ids)
        side.ids = ids if ids.n_unique() == len(rows) and not ids.has_nulls() else None
    return side


def spans(choice: Choice) -> Side:
    sheet, name = choice.sheet, choice.values[0]
    column = sheet.columns[name]
    if not cells.is_nested(column):
        return _row_per_span(choice)
    side = _row_per_document(choice, None)
    side.tokens = _token_lists(_tokens(choice))
    gliner = any(roles.key(each) == "tokenizedtext" for each in sheet.columns) or (
        roles.key(name) == "ner" and side.texts is None
    )
    reader = SpanReader(sheet, in_tokens=gliner and side.tokens is not None)
    side.values = reader.read(as_list(column), None if side.texts is None else side.texts.to_list())
    side.in_tokens = reader.in_tokens and side.tokens is not None
    return side


def _row_per_span(choice: Choice) -> Side:
    sheet, ids = choice.sheet, _ids(choice)
    if not choice.named("start") or not choice.named("end"):
        raise InputError(f"{sheet.name} has no columns for start and end, so it cannot be scored as spans.")
    start, end = (
        pl.Series(cells.as_numbers(sheet, choice.named(edge)[0]), nan_to_null=True)
        for edge in ("start", "end")
    )
    if (
        (start % 1 == 0).all()
        and (end % 1 == 0).all()
        and (end.abs() < 1e15).all()
        and (start.abs() < 1e15).all()
    ):
        start, end = start.cast(int), end.cast(int)
    columns = {"start": start, "end": end, "label": cells.as_text(cells.single(sheet, choice.values[0]))}
    if choice.named("score"):
        columns["score"] = pl.Series(cells.as_numbers(sheet, choice.named("score")[0]))
    table, texts = pl.DataFrame(columns), _texts(choice)
    # A text column holds either each span's own text or its whole document.
    own_text = (
        texts is not None
        and ((texts.str.len_chars() < end) | (texts.str.len_chars() == end - start)).sum() * 2 > end.count()
    )
    if own_text:
        table = table.with_columns(text=texts)
    # A row with an id alone is a document with no spans.
    present = (start.is_not_null() | end.is_not_null() | table["label"].is_not_null()).to_numpy()
    items = Ragged(table.filter(present).to_struct(), present.astype(np.intp))
    if ids is None:
        if texts is None or own_text:
            raise InputError(
                f"{sheet.name} has a row per span, but no column of document ids. Name one with --id-column."
            )
        return replace(_grouped_by_id(choice, texts.fill_null(""), items), ids=None)
    side = _grouped_by_id(choice, ids, items)
    return replace(side, texts=None) if own_text else side


def with_label_names(side: Side, names: dict[int, Any]) -> Side:
    coded = side.values
    named = encode(
        [typed(str(names[value])) if value in names else value for value in coded.values], "id2label"
    )
    return replace(side, values=Coded(coded.lookup(named.codes), named.values))
