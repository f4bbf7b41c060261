"""CoNLL: a token per line, columns split by tabs or spaces, and an empty line after each sentence."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice
from hitmiss.core.words import counted
from hitmiss.readers import grid
from hitmiss.readers.delimited import schema
from hitmiss.readers.sheet import Sheet
from hitmiss.readers.text import head

DOCUMENT_MARK = "-DOCSTART-"
_TYPED = r"[BIESLUMbieslum][-_][^\s,;|]+|[^\s,;|]+-[BIESLUM]"
_TAG = rf"[OBIo]|{_TYPED}"
_SETTING = re.compile(r"#\s*[\w.-]+\s*=\s")
# Only these split columns: a non-breaking space may be a token.
_GAP = re.compile(r"[ \t]+")


def are_tags(values: Iterable[str]) -> bool:
    """Return whether some cells are tags, rather than labels that happen to look like them."""
    counts = Counter(values)
    total, outside = counts.total(), sum(counts[tag] for tag in "O0o_")
    typed = {tag: count for tag, count in counts.items() if re.fullmatch(_TYPED, tag)}
    if typed and (counts["O"] or any(tag[:2] in ("B-", "I-") for tag in typed)):
        return sum(typed.values()) + outside > 0.7 * total
    if typed:
        return outside > 0 and sum(typed.values()) + outside == total
    return counts["O"] > 0 and counts["O"] + counts["B"] + counts["I"] > 0.9 * total


def _fields(line: str) -> list[str]:
    return _GAP.split(line.strip(" \t"))


def _token_lines(text: str) -> list[str]:
    return [line for line in head(text) if line.strip(" \t") and not line.startswith(("#", DOCUMENT_MARK))]


def looks_like(text: str) -> bool:
    rows = [_fields(line) for line in _token_lines(text)]
    rows = rows[1:] if rows and grid.known_names(rows[0]) and not re.fullmatch(_TAG, rows[0][-1]) else rows
    columns = ([row[-back] for row in rows if len(row) >= back] for back in range(1, 5))
    return text.startswith(DOCUMENT_MARK) or any(
        len(tags) > 0.8 * len(rows) and are_tags(tags) for tags in columns
    )


def read(text: str, name: str) -> Sheet:
    sample = _token_lines(text) or [line for line in head(text) if line.strip(" \t")]
    if not sample:
        raise InputError(f"{name} is empty, so there is nothing to score.")
    separator = "\t" if sum("\t" in line.strip(" \t") for line in sample) * 2 > len(sample) else " "
    widths = Counter(len(re.split(f"{separator}+", line.strip(" \t"))) for line in sample)
    width, notices, comments = widths.most_common(1)[0][0], list[Notice](), list[int]()
    data = text.encode()
    cells = _read_regular(data, separator, width)
    if cells is None:
        cells, comments, notices = _read_irregular(data, name, separator, width)
    lines = np.arange(1, cells.height + 1)
    if comments:
        kept = np.delete(lines - 1, comments)
        cells, lines = cells[kept], lines[kept]
    marks = np.flatnonzero((cells[:, 0] == DOCUMENT_MARK).fill_null(False).to_numpy())
    empty = cells[:, -1].is_null().to_numpy(writable=True)
    empty[marks] = True
    if empty.all():
        raise InputError(f"{name} has no tokens, so there is nothing to score.")
    first = int(empty.argmin())
    top = cells.row(first)
    header = bool(grid.known_names(top)) and not any(
        re.fullmatch(_TAG, cell or "") for cell in top[width > 1 :]
    )
    header = header and top[-1] not in cells[first + 1 : first + 1000, -1]
    empty[first] = header
    rows = np.flatnonzero(~empty)
    names = grid.column_names(top) if header else [str(number) for number in range(1, width + 1)]
    columns = dict(zip(names, cells.filter(~empty), strict=True))
    # One mark, at the top of a file, does not divide it into documents.
    documents = marks.searchsorted(rows) if len(marks) > 1 else None
    return Sheet(
        name, "conll", dict(columns), lines[rows], "line", notices, not header, empty[rows - 1], documents
    )


def _read_regular(data: bytes, separator: str, width: int) -> pl.DataFrame | None:
    """Return the cells of a file in which every line is empty or a plain token line."""
    with contextlib.suppress(pl.exceptions.PolarsError):
        cells = pl.read_csv(
            data, has_header=False, separator=separator, quote_char=None, schema=schema(width)
        )
        first, last = pl.nth(0), pl.nth(width - 1)
        uneven = pl.any_horizontal(pl.all().is_null() != last.is_null()) & (first != DOCUMENT_MARK).fill_null(
            True
        )
        comment = ~last.filter(first.str.starts_with("#")).unique().str.contains(f"^(?:{_TAG})$")
        spaces = last.str.ends_with(" ") if separator == "\t" else last.str.ends_with("\t")
        if not any(cells.select(a=uneven.any(), b=comment.any(), c=spaces.any()).row(0)):
            return cells
    return None


def _read_irregular(
    data: bytes, name: str, separator: str, width: int
) -> tuple[pl.DataFrame, list[int], list[Notice]]:
    """Rewrite each odd line as a plain one. Return the cells, the rows of comments, and notices."""
    lines = pl.read_lines(data)["line"]
    cell = r"[^ \t](?:[^\t]*[^ \t])?" if separator == "\t" else r"[^ \t]+"
    plain = lines.str.contains(
        rf"^(?:{cell}(?:{separator}{cell}){{{width - 1}}})?$"
    ) & ~lines.str.starts_with("#")
    tags = set(lines.filter(plain).head(100_000).str.extract(r"([^ \t]+)$").unique())
    first_token = (lines.str.contains(rf"[ \t](?:{_TAG})\b").arg_max() or 0) if width > 1 else 0
    odd = (~plain).arg_true()
    fixed, comments = [], []
    for row, line in zip(odd.to_list(), lines.gather(odd).to_list(), strict=True):
        fields = _fields(line)
        is_tag = fields[-1] in tags or re.fullmatch(_TAG, fields[-1])
        is_title = (
            row < first_token and len(fields) != width and fields != [""] and fields[0] != DOCUMENT_MARK
        )
        if is_title or (line.startswith("#") and (_SETTING.match(line) or not is_tag)):
            comments.append(row)
            fields = [""]
        elif fields == [""] or fields[0] == DOCUMENT_MARK:
            fields = fields[:1]
        elif len(fields) != width:
            fields = _with_spaced_token(line, width, f"{name}, line {row + 1}")
        fixed.append(separator.join(fields))
    text = separator.join("_" * width) + "\n" + lines.scatter(odd, fixed).str.join("\n").item() + "\n"
    cells = pl.read_csv(
        text.encode(), has_header=False, separator=separator, quote_char=None, schema=schema(width)
    )[1:]
    where = f"{name}, line {comments[0] + 1}" if comments else ""
    return (
        cells,
        comments,
        [Notice("comment", len(comments), "Skipped {comment line}", where)] if comments else [],
    )


def _with_spaced_token(line: str, width: int, where: str) -> list[str]:
    """Return the cells of a line whose token is white space or holds some."""
    fields, by_tabs = _fields(line), [cell.strip(" ") for cell in line.strip(" \t").split("\t")]
    if len(fields) == width - 1 and line[0] in " \t":
        return ["\xa0", *fields]
    if len(by_tabs) == width and "\t" in line:
        return [cell.replace(" ", "\xa0") for cell in by_tabs]
    raise InputError(
        f"{where}: the line has {counted(len(fields), 'column')}, but the others have {width}. "
        "Give every token all its tags, and use tabs between columns if tokens hold spaces."
    )
