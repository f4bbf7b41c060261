"""Excel workbooks."""

import io
import zipfile

import numpy as np

from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice
from hitmiss.core.words import listed, printable, quoted
from hitmiss.readers import grid
from hitmiss.readers.sheet import Sheet

MAX_UNPACKED = 1 << 30


def read(data: bytes, name: str, wanted: str | None) -> Sheet:
    import fastexcel

    try:
        if data.startswith(b"PK"):
            _check_size(data, name)
        book = fastexcel.read_excel(data)
        titles = [
            title for title in book.sheet_names if wanted is None or title.casefold() == wanted.casefold()
        ]
        if not titles:
            raise InputError(
                f"{name} has no sheet {quoted(wanted)}. Set --sheet to one of: {listed(book.sheet_names)}."
            )
        pages = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
        grids = {
            page.name: page.to_polars()
            for page in pages
            if page.height and (wanted or page.visible == "visible")
        }
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        NotImplementedError,
        UnicodeError,
        OSError,
    ) as error:
        reason = printable(str(error).partition("\n")[0])
        raise InputError(
            f"{name} is not a workbook that can be read ({reason}). Save it again as .xlsx or CSV."
        ) from None
    starts = {title: grid.first_row(cells.head(200).rows()) for title, cells in grids.items()}
    tables = [title for title, cells in grids.items() if len(grid.filled(cells.row(starts[title]))) > 1]
    candidates = tables or list(grids)
    if not candidates:
        raise InputError(f"{name} is empty, so there is nothing to score.")
    if len(candidates) > 1:
        raise InputError(
            f"{name} has several sheets with data: {listed(candidates)}. Choose one with --sheet."
        )
    cells, start = grids[candidates[0]], starts[candidates[0]]
    sheet = grid.to_sheet(name, "xlsx", cells[start:], np.arange(start + 1, cells.height + 1), "row")
    sheet.notices += grid.title_notices(name, "row", cells.head(start).rows())
    if others := [title for title in grids if title != candidates[0]]:
        sheet.notices.append(
            Notice("sheet", len(others), "Skipped {sheet} with no table", f"{name}, {quoted(others[0])}")
        )
    return sheet


def _check_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED:
        raise InputError(
            f"{name} unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED:,}. Save it as CSV or Parquet."
        )
