"""CSV, TSV and one label per line."""

import _csv
import contextlib
import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted
from hitmiss.files import names
from hitmiss.files.formats import grid
from hitmiss.files.formats.table import Settings, Table
from hitmiss.files.formats.text import MAX_LINE, head

SEPARATORS = ",\t;|"
NO_SEPARATOR = "\0"
NumberedRows = Iterator[tuple[int, list[str]]]


@dataclass
class Delimiting:
    separator: str
    titles: list[list[str]]
    """The rows above the table."""
    first: list[str]
    skipped_lines: int


def _reader(lines: Iterable[str], separator: str, quoted: bool = True, strict: bool = False) -> _csv.Reader:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)


def _delimiting_for(lines: list[str], separator: str) -> tuple[Delimiting, float]:
    """Return the form under one separator, and the share of rows that fit it."""
    reader = _reader(lines, separator)
    rows, ends = [], [0]
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
    start = grid.first_row(rows)
    widths, first = [len(row) for row in rows if grid.filled(row)], rows[start] if rows else []
    fit = widths.count(len(first)) / max(len(widths), 1)
    return Delimiting(separator, rows[:start], first, ends[start]), fit


def find_delimiting(text: str, header_expected: bool) -> Delimiting:
    """Choose the separator from the first lines. Reading is strict, so a wrong choice cannot lose rows."""
    best, _ = _delimiting_for(lines := head(text), NO_SEPARATOR)
    # A header is itself split; in a single column of lists, only the cells below it are.
    lone_name, best_rank = grid.known_names(best.first) and not set(best.first[0]) & set(SEPARATORS), None
    for form, fit in (_delimiting_for(lines, separator) for separator in SEPARATORS):
        usual = header_expected or form.separator == "\t" or (fit == 1 and form.separator == ",")
        rank = fit > 0.5, grid.known_names(form.first), fit
        unnamed = usual and not lone_name and (fit > 0.5 or not form.titles)
        possible = len(form.first) > 1 and (rank[1] or unnamed)
        if possible and (best_rank is None or rank > best_rank):
            best, best_rank = form, rank
    return best


def read(text: str, name: str, settings: Settings, header_expected: bool = True) -> Table:
    form = find_delimiting(text, header_expected)
    body = text.split("\n", form.skipped_lines)[-1] if form.skipped_lines else text
    several = form.separator != NO_SEPARATOR
    quoted = '"' in body and (several or header_expected) and not _quotes_are_text(body, form)
    if not quoted and '"' in body:
        form.first = body.partition("\n")[0].split(form.separator)
    cells, lines = _read_regular(body, form, quoted) or _read_carefully(body, name, form, quoted)
    kind = "lines" if not several and not header_expected else "tsv" if form.separator == "\t" else "csv"
    return grid.to_table(name, kind, cells, lines + form.skipped_lines, settings, form.titles)


def read_lines(text: str, name: str, settings: Settings) -> Table:
    cells = pl.read_lines(text.encode() or b"\n")
    return grid.to_table(name, "lines", cells, np.arange(1, cells.height + 1), settings)


def _well_quoted(body: str, separator: str, one_line: bool = False) -> bool:
    mark = re.escape(separator).replace("\0", r"\x00")
    cell = rf'(?:"(?:[^"{chr(10) * one_line}]|"")*"|[^"\n{mark}]*)'
    return bool(pl.Series([body]).str.contains(rf"\A{cell}(?:[\n{mark}]{cell})*\z").item())


def _quotes_are_text(body: str, form: Delimiting) -> bool:
    """Many TSV files do not quote, and a quotation mark in one would swallow the rows after it."""
    if form.separator != "\t" or _well_quoted(body, "\t", one_line=True):
        return False
    lines = pl.read_lines(body.encode())["line"]
    tabs = lines.filter(lines != "").str.count_matches("\t", literal=True)
    return tabs.n_unique() == 1


def schema(width: int) -> dict[str, type[pl.String]]:
    return dict.fromkeys(map(str, range(width)), pl.String)


def _read_regular(body: str, form: Delimiting, quoted: bool) -> tuple[pl.DataFrame, Array] | None:
    """Return the cells and line numbers of a file with no irregularity at all, at Polars' speed."""
    width, separator = len(form.first), form.separator
    if not width or (quoted and not _well_quoted(body, separator)):
        return None
    with contextlib.suppress(pl.exceptions.PolarsError):
        data, quote, types = body.encode(), '"' if quoted else None, schema(width)
        cells = pl.read_csv(data, has_header=False, separator=separator, quote_char=quote, schema=types)

        def inside(mark: str) -> Array:
            return cells.select(pl.all().str.count_matches(mark, literal=True)).sum_horizontal().to_numpy()

        if width > 1 and cells[:, -1].has_nulls():
            # Polars pads short rows. No row is long, so the separators add up only if none is short.
            rows = cells.height - pl.read_lines(data)["line"].eq("").sum()
            if body.count(separator) - (inside(separator).sum() if quoted else 0) != (width - 1) * rows:
                return None
        lines = np.arange(1, cells.height + 1)
        if quoted and body.count("\n") > cells.height - (not body.endswith("\n")):
            lines[1:] += inside("\n")[:-1].cumsum(dtype=np.intp)
        return cells, lines
    return None


def checked_rows(lines: Iterable[str], name: str, form: Delimiting, quoted: bool = True) -> NumberedRows:
    """Yield each row with its line, and refuse the first that has too few or too many cells."""
    width, line = len(form.first), 1
    has_comments = any(names.role(cell) == "tokens" for cell in form.first)
    reader = _reader(lines, form.separator, quoted, strict=True)
    try:
        for row in reader:
            if len(row) == width:
                yield line, row
            elif not grid.filled(row) or (len(row) > width and not grid.filled(row[width:])):
                yield line, (row + [""] * width)[:width]
            elif not (has_comments and row[0].startswith("# ")):
                cause = f"the row has {counted(len(row), 'cell')}, but the first row has {width}."
                advice = f"Add the missing cells, or put quotes around a cell that holds {form.separator!r}."
                raise InputError(f"{name}, line {line + form.skipped_lines}: {cause} {advice}")
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {line + form.skipped_lines}: a quoted cell does not end where it should. "
            "Close the quotes just before the separator, and double any quote inside the cell."
        ) from None


def _read_carefully(body: str, name: str, form: Delimiting, quoted: bool) -> tuple[pl.DataFrame, Array]:
    rows = list(checked_rows(io.StringIO(body, newline="\n"), name, form, quoted))
    cells = pl.DataFrame([row for _, row in rows], schema(len(form.first)), orient="row")
    return cells.select(pl.all().replace("", None)), np.array([line for line, _ in rows], np.intp)
