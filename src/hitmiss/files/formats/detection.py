"""Find a path's format, from its extension and content, and read it."""

import codecs
import os
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np
import polars as pl

from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import printable
from hitmiss.core.output import PathLike
from hitmiss.files import names
from hitmiss.files.formats import conll, delimited, grid, json_files, parquet, standoff, text, workbook
from hitmiss.files.formats.folders import is_hidden, stacked_tables, table_of_documents
from hitmiss.files.formats.marked import holds_marks
from hitmiss.files.formats.responses import with_responses
from hitmiss.files.formats.table import Settings, Table, with_dialect
from hitmiss.files.options import FORMATS
from hitmiss.files.patterns import counting_order
from hitmiss.tasks.schemes import are_tags

_BY_EXTENSION = {f".{name}": name for name in ("xlsx", "parquet", "json", "jsonl", "pubtator")}
_BY_EXTENSION |= dict.fromkeys((".conll", ".conllu", ".iob", ".iob2", ".bio", ".bmes"), "conll")
_BY_EXTENSION |= {".ndjson": "jsonl", ".ann": "brat"}


def name_of(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else printable(path, 300)


def read(source: PathLike, settings: Settings, data: bytes | None = None) -> Table:
    """Return the table in a file or folder. `data` is its content, if that was read already."""
    if settings.format is not None:
        check_choice("format", settings.format, FORMATS)
    path = Path(source)
    if data is None and os.path.isdir(path):  # noqa: PTH112 (it takes a name of any length)
        return _read_folder(path, settings)
    table = _read_file(path, settings, text.read_bytes(path, name_of(path)) if data is None else data)
    return with_responses(table if "json" in table.format else with_dialect(table))


def _read_file(path: Path, settings: Settings, data: bytes) -> Table:
    name, extension = name_of(path), path.suffix.lower()
    format = settings.format or _BY_EXTENSION.get(extension)
    if format == "xlsx" or data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbook.read(data, name, settings)
    if format == "parquet" or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return parquet.read(data, name)
    if settings.encoding and holds_marks(data) and data.decode(errors="ignore").encode() == data:
        # The option is about the user's files. A sheet is written as UTF-8, and this one still is.
        settings = replace(settings, encoding=None)
    decoded = text.decode(data, name, settings.encoding).removeprefix("\ufeff")
    content = text.without_fence(text.with_plain_newlines(decoded))
    # A file that needed no change is its own UTF-8, which spares a copy.
    unchanged = content is decoded and not settings.encoding and not data.startswith(codecs.BOM_UTF8)
    del decoded
    if format != "json" and (format or not json_files.looks_like(content)):
        text.check_line_length(content, name)
    format = format or detect(content, extension, settings)
    if format in ("json", "jsonl"):
        return json_files.read(content, name, format == "jsonl", settings)
    if format == "brat":
        table = standoff.read_brat(name, [(path.stem, name, content, _text_beside(path, settings))])
        del table.columns["id"]
        return table
    if format == "conll":
        return conll.read(content, name, data if unchanged else content.encode(), settings)
    if format == "pubtator":
        return standoff.read_pubtator(content, name)
    if format == "lines":
        return delimited.read_lines(content, name, settings)
    return delimited.read(content, name, settings, format != "text" or bool(settings.named_columns))


def detect(content: str, extension: str, settings: Settings) -> str:
    first = next((line for line in text.head(content) if line.strip()), "")
    if format := standoff.format_of(first):
        return format
    table, fields = extension in (".csv", ".tsv"), first.split()
    tagged = fields[-1:] == ["O"] or are_tags([*fields[1:], "O"])
    if not table and json_files.looks_like(content) and not tagged:
        return "json"
    if conll.has_sentence_per_line(content):
        return "lines"
    form = delimited.find_delimiting(content, header_expected=False)
    # A header with separators other than white space, or with a column of running text, makes it a table.
    lone_header = extension == ".csv" and len(fields) == 1 and grid.known_names([first])
    if lone_header or form.separator in ",;|" or (form.separator == "\t" and _has_prose_column(form.first)):
        return "csv"
    if conll.looks_like(content) or (settings.expect_tags and extension != ".csv"):
        return "conll"
    return "csv" if table else "text"


def _has_prose_column(header: list[str]) -> bool:
    telling = any(names.role(name) in ("text", "start", "id") for name in header)
    return telling and header[0] != "#" and grid.known_names(header) > 1 and not are_tags(header[-1:])


def _text_beside(annotations: Path, settings: Settings) -> str | None:
    """Line ends and a byte order mark are kept as they are, because brat's offsets count them."""
    path = annotations.with_suffix(".txt")
    if path == annotations or not path.is_file():
        return None
    return text.decode(text.read_bytes(path, name_of(path)), name_of(path), settings.encoding)


def files_in(folder: Path) -> list[Path]:
    shown = (path for path in folder.rglob("*") if not is_hidden(path.relative_to(folder)))
    return sorted(filter(Path.is_file, shown), key=counting_order)


def _read_folder(folder: Path, settings: Settings) -> Table:
    name, files = name_of(folder), files_in(folder)

    def key(path: Path) -> str:
        return printable(path.relative_to(folder).with_suffix("").as_posix(), 1000)

    if annotated := [path for path in files if path.suffix.lower() == ".ann"]:
        documents = []
        for path in annotated:
            content = text.with_plain_newlines(text.read(path, name_of(path), settings.encoding))
            documents.append((key(path), name_of(path), content, _text_beside(path, settings)))
        return standoff.read_brat(name, documents)
    if not files:
        raise InputError(f"The folder {name} has no files, so there is nothing to score.")
    keys, each = list(map(key, files)), list(map(name_of, files))
    if settings.format in (None, "json") and {path.suffix.lower() for path in files} <= {
        ".json",
        ".txt",
        ".md",
    }:
        contents = list(map(text.read, files, each, repeat(settings.encoding)))
        if (table := table_of_documents(name, keys, each, contents)) is not None:
            return table
    parts = [_read_part(path, settings) for path in files]
    if {(part.format, part.headerless) for part in parts} == {("lines", True), ("lines", False)}:
        # A name such as "Gold" is a header only if every list starts with it.
        parts = [_read_part(path, replace(settings, header=False, force_header=True)) for path in files]
    return stacked_tables(name, keys, parts)


def _read_part(path: Path, settings: Settings) -> Table:
    name = name_of(path)
    if path.suffix.lower() == ".json" and text.read_bytes(path, name).strip() == b"[]":
        return Table(name, "json", {"value": pl.Series([""])}, np.ones(1, int))
    if path.suffix.lower() != ".txt" or path.stat().st_size > 4 or text.read_bytes(path, name).strip():
        return read(path, settings)
    # In a folder of name lists, an empty file is a document with none.
    return Table(name, "lines", {"1": pl.Series([None], dtype=pl.String)}, np.ones(1, int), headerless=True)
