"""Count the rows of a large Parquet or CSV file as they stream by, without holding them."""

import re
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.core.output import PathLike
from hitmiss.files.formats import delimited, detection, grid, parquet, text
from hitmiss.files.formats.table import Settings, Table
from hitmiss.inputs.dialects import dialect_of

LARGE_CSV = 1 << 28
LARGE_PARQUET = 5_000_000
_SAMPLE = 1 << 20
_SHORT, _BLANK = "__hitmiss_short", "__hitmiss_blank"


@dataclass
class Stream:
    """A large file: its first rows, from which columns are chosen, and then counts over all of it."""

    path: Path
    sample: Table
    _rows: pl.LazyFrame
    _form: delimited.Delimiting | None = None

    @classmethod
    def open(cls, source: PathLike, settings: Settings) -> Stream | None:
        """Return a stream, or None for a file that is small or that must be read whole."""
        path, name = Path(source), detection.name_of(source)
        format = settings.format or path.suffix.lower()[1:]
        if format not in ("parquet", "csv", "tsv") or settings.encoding or not path.is_file():
            return None
        with parquet.readable(name):
            if format == "parquet":
                rows = pl.scan_parquet(path, glob=False)
                if rows.select(pl.len()).collect().item() <= LARGE_PARQUET:
                    return None
                sample = parquet.to_table(rows.head(10_000).collect(), name, pl.read_parquet_metadata(path))
                return cls(path, sample, rows)
            if path.stat().st_size <= LARGE_CSV:
                return None
            with path.open("rb") as file:
                first_bytes = file.read(_SAMPLE) + file.readline(text.MAX_LINE)
                file.seek(max(path.stat().st_size - 1000, 0))
                last = file.read().rstrip().rpartition(b"\n")[2].decode(errors="replace")
        has_footer = last == "```" or grid.is_total(re.split(f"[{delimited.SEPARATORS}]", last))
        if has_footer or b"\n" not in first_bytes:
            return None
        start = text.with_plain_newlines(text.decode(first_bytes, name, None).removeprefix("\ufeff"))
        form = delimited.find_delimiting(start, header_expected=True)
        try:
            sample = delimited.read(start, name, settings)
        except InputError:
            # The sample may end inside a quoted cell; reading the whole file settles it.
            return None
        if sample.headerless or dialect_of(sample.columns) or len(sample.columns) != len(form.first):
            return None
        scan = partial(pl.scan_csv, has_header=False, glob=False, separator=form.separator)
        rows = scan(path, skip_lines=form.skipped_lines + 1, schema=dict.fromkeys(sample.columns, pl.String))
        return cls(path, sample, rows, form)

    def count(self, names: list[str]) -> Table | None:
        """Return each distinct row of these columns with how often it occurs, or None if rows are in doubt."""
        from narwhals.exceptions import NarwhalsError

        from hitmiss.inputs.grouping import ROWS, count_rows

        if self._form is None:
            with parquet.readable(self.sample.name, NarwhalsError):
                counts = count_rows(self._rows, names)
        else:
            flags = {_SHORT: pl.nth(-1).is_null(), _BLANK: pl.all_horizontal(pl.all().is_null())}
            try:
                counts = count_rows(self._rows.with_columns(**flags), [*names, *flags])
                lines = pl.scan_lines(self.path, glob=False).select(pl.len()).collect(engine="streaming")
            except pl.exceptions.PolarsError, NarwhalsError:
                self._check_rows()
                return None
            rows, counts = counts[ROWS].sum(), counts.filter(~pl.col(_BLANK))
            spans_lines = lines.item() != rows + self._form.skipped_lines + 1
            in_doubt = counts[_SHORT].any() or spans_lines
            if in_doubt and (self._check_rows() != rows or (self._form.separator == "\t" and spans_lines)):
                return None
            if names[0] in counts[names[0]]:
                # The header comes again, as in files that were pasted together.
                return None
        columns, repeats = parquet.to_table(counts.select(names), "", {}).columns, counts[ROWS].to_numpy()
        return replace(self.sample, columns=columns, lines=None, after_gap=None, repeats=repeats)

    def _check_rows(self) -> int:
        """Refuse a ragged row with its line number, and return the number of rows below the header."""
        assert self._form is not None
        with self.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            body = islice(file, self._form.skipped_lines, None)
            return sum(1 for _ in delimited.checked_rows(body, self.sample.name, self._form)) - 1
