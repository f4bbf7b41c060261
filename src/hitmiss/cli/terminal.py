"""Results go to standard output; notices and progress go to standard error."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hitmiss.core.formatting import printable
from hitmiss.display.tables import Table

if TYPE_CHECKING:
    from hitmiss import Agreement, Threshold
    from hitmiss.api.result import Result

_SLOW_BYTES = 5_000_000


def show(*parts: Table | str) -> None:
    """Print tables and text with an empty line between them."""
    for position, part in enumerate(parts):
        print(end="\n" * bool(position))
        if isinstance(part, str) or not sys.stdout.isatty():
            unicode = (sys.stdout.encoding or "utf").lower().startswith("utf")
            print(part if unicode else str(part).replace("─", "-"))
            continue
        from rich.console import Console

        console, table = Console(), part.to_rich()
        # In a narrow terminal, wrapped lines do less harm than numbers that are cut short.
        least = console.measure(table, options=console.options.update(width=1000)).minimum
        console.width = max(console.width, least)
        console.print(table)
        print(end=part.caption and f"{part.caption}\n")


def show_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False, indent=2))


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def tell_notices(results: Sequence["Result | Threshold | Agreement"]) -> None:
    """Say what was read and what was noticed, and say it once if several results share it."""
    messages = []
    for result in results:
        messages.append(result.origin)
        for notice in result.notices:
            details = notice.details if len(notice.details) > 1 else ()
            messages.append("\n  ".join([f"Notice: {notice}", *details]))
    for message in filter(None, dict.fromkeys(messages)):
        tell(message)


@contextmanager
def progress(*names: str) -> Iterator[None]:
    """Show a spinner and the time on a terminal while large files, folders or pipes are read."""
    small = (path.is_file() and path.stat().st_size < _SLOW_BYTES for path in map(Path, names))
    if not sys.stderr.isatty() or all(small):
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("Reading {task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as spinner:
        spinner.add_task(printable(" and ".join(names)), total=None)
        yield
