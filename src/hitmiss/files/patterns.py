"""Patterns such as runs/*.jsonl, which name several runs of one system. This module imports nothing heavy."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from hitmiss.core.errors import InputError
from hitmiss.core.formatting import printable
from hitmiss.core.output import PathLike

_WILDCARD = re.compile(r"[*?]|\[.+\]")


def is_pattern(path: PathLike) -> bool:
    return bool(_WILDCARD.search(str(path))) and not os.path.lexists(path)


def expanded(path: PathLike) -> list[PathLike]:
    """Return what a pattern matches, or else the path itself."""
    if not is_pattern(path):
        return [path]
    if not (found := glob.glob(str(path), recursive=True)):  # noqa: PTH207 (it takes absolute patterns too)
        raise InputError(
            f"No file is called {printable(path, 300)}, or matches it as a pattern. Check the path."
        )
    return [*sorted(found, key=counting_order)]


def fixed_part(path: str) -> str:
    """Return a pattern up to its first wildcard, as a name for what it matches."""
    return _WILDCARD.split(path)[0].rstrip("/\\_-. ") if is_pattern(path) else path


def counting_order(path: PathLike) -> str:
    """As people count, part2 comes before part10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def short_names(typed: Sequence[str]) -> list[str]:
    """Return the shortest names that tell the files apart. A pattern may be called after its folder."""
    paths = [Path(fixed_part(path)) for path in typed]
    folders = [
        path.parent.name if is_pattern(own) else path.stem for path, own in zip(paths, typed, strict=True)
    ]
    for names in ([path.stem for path in paths], folders, [path.name for path in paths], list(typed)):
        if len(set(names)) == len(names) and all(names):
            return names
    return [f"{path.stem} ({number})" for number, path in enumerate(paths, 1)]
