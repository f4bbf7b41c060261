"""A frame as a CSV, xlsx or JSONL file, in which users' text stays text."""

import io

import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.display.tables import FORMULA_START, PLAIN_NUMBER

FORMATS = ("csv", "xlsx", "jsonl")
_EXCEL_ROWS = 1_048_575
_WIDE = ("context", "text", "fixed_mistakes", "new_mistakes")


def exported(frame: pl.DataFrame, extension: str) -> bytes:
    out = io.BytesIO()
    if extension == "jsonl":
        frame.write_ndjson(out)
    elif extension == "csv":
        text = pl.col(pl.String)
        risky = text.str.contains(FORMULA_START) & ~text.str.contains(PLAIN_NUMBER)
        inert = frame.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep())
        # Excel takes a file for UTF-8 only if it starts with a byte order mark.
        inert.write_csv(out, include_bom=True)
    else:
        _write_workbook(frame, out)
    return out.getvalue()


def _write_workbook(frame: pl.DataFrame, out: io.BytesIO) -> None:
    from xlsxwriter import Workbook

    if frame.height > _EXCEL_ROWS:
        raise InputError(f"A sheet holds {_EXCEL_ROWS:,} rows, not {frame.height:,}. Write .csv or .jsonl.")
    with Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, frame.height, frame.width - 1)
        for at, column in enumerate(frame):
            too_long = column.dtype.is_integer() and (column.abs() >= 10**15).any()
            # write() would turn text such as {=A1} into a formula; write_string never does.
            as_text = column.dtype == pl.String or too_long
            write = sheet.write_string if as_text else sheet.write
            sheet.set_column(at, at, 80 if column.name in _WIDE else 20)
            for row, value in enumerate(column.cast(pl.String) if as_text else column, 1):
                if value is not None:
                    write(row, at, value)
