"""Write the sheets that people fill in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hitmiss.api import dataframes
from hitmiss.api.deferred import pl
from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.output import PathLike, check_is_new, format_of, write_new
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import as_list, take


@dataclass(frozen=True)
class Background:
    """What a sheet takes from the file that its documents are in."""

    key: tuple[str, ...] = ("id",)
    """The columns that hold their ids."""
    context: Mapping[str, UserData] = field(default_factory=dict)
    """Columns beside the text that a reader needs, such as a title, with a value for each of the file's documents."""
    marks: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """If that file is a sheet itself, each document's mark. A picked one must not lose its weight."""


NO_BACKGROUND = Background()


def check_path(path: PathLike, task: str | None = None) -> str:
    """Return the format of a sheet that may be written there."""
    check_is_new(path)
    extension = format_of(path, "xlsx", "csv", "jsonl")
    if extension != "jsonl" and task not in (None, "labels", "sets"):
        raise InputError(
            f"A spreadsheet's cells are no place to edit {task}. End the file's name with .jsonl."
        )
    return extension


def write_gold(
    path: PathLike,
    task: str,
    documents: Aligned[Annotations],
    background: Background,
    rows: Array,
    answers: list[UserData],
    weights: Array | None = None,
) -> None:
    """Write some documents as gold. With `weights`, they are a sample that stands for all."""
    from hitmiss.files.sheets import marks
    from hitmiss.files.sheets.documents import has_ids, names_of, spelled, texts_in

    shared = {
        "sheet": marks.GOLD,
        "task": task,
        "of": len(documents),
        "drawn": None if weights is None else len(rows),
    }
    shared["key"] = "\n".join(background.key) if has_ids(documents) else None
    names, rounded = names_of(documents, rows), None if weights is None else weights.round(4).tolist()
    own: list[Mapping[str, object]] = [
        shared | {"id": name, "weight": rounded and rounded[at]} for at, name in enumerate(names)
    ]
    if background.marks:
        for name in (name for name in names if name not in background.marks):
            raise InputError(
                f"The id {quoted(name)} is in one annotator's file, but not in the sheet. Remove it."
            )
        own = [background.marks[name] for name in names]
    columns = {marks.ANSWER: spelled(task, answers, texts_in(documents, rows))}
    if own[0].get("weight"):
        columns[marks.WEIGHT] = [float(str(row["weight"])) for row in own]
    _write(path, task, documents, background, rows, columns | {marks.COLUMN: list(map(marks.mark, own))})


def write_review(
    path: PathLike,
    task: str,
    documents: Aligned[Annotations],
    background: Background,
    rows: Array,
    is_suspect: Array,
) -> None:
    """Write gold for some documents, with nothing that shows which of them are suspects."""
    from hitmiss.files.sheets import marks
    from hitmiss.files.sheets.answers import retyped_alike
    from hitmiss.files.sheets.documents import answers_in, has_ids, names_of
    from hitmiss.files.sheets.review import check_code

    if (
        task == "labels"
        and check_path(path) == "csv"
        and (twins := retyped_alike(documents.gold.label.used()))
    ):
        raise InputError(
            f"A spreadsheet would make one number of {listed(twins)} in CSV. Write .xlsx or .jsonl."
        )
    suspects, answers = int(is_suspect.sum()), answers_in(task, documents, rows)
    shared = {"sheet": marks.REVIEW, "task": task, "of": len(documents), "suspects": suspects}
    shared |= {
        "random": len(rows) - suspects,
        "key": "\n".join(background.key) if has_ids(documents) else None,
    }
    each = zip(names_of(documents, rows), answers, is_suspect.tolist(), strict=True)
    own = [
        marks.mark(shared | {"id": name, "check": check_code(name, answer, task, it)})
        for name, answer, it in each
    ]
    columns = {marks.ANSWER: answers, marks.REVIEWED: [None] * len(rows), marks.COLUMN: own}
    _write(path, task, documents, background, rows, columns)


def _write(
    path: PathLike,
    task: str,
    documents: Aligned[Annotations],
    background: Background,
    rows: Array,
    own: Mapping[str, Sequence[UserData]],
) -> None:
    from hitmiss.display.exports import exported
    from hitmiss.files.sheets import answers, marks
    from hitmiss.files.sheets.documents import names_of, texts_in

    extension, places = (
        check_path(path, task),
        rows if documents.gold_rows is None else documents.gold_rows[rows],
    )
    columns: dict[str, Sequence[UserData]] = {"id": names_of(documents, rows)}
    if (texts := texts_in(documents, rows)) is not None:
        columns["tokens" if task == "tags" else "text"] = texts
    for name, values in background.context.items():
        columns.setdefault(name, as_list(take(values, np.where(places < len(values), places, NONE))))
    columns |= own
    if extension == "jsonl":
        records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        write_new(path, b"".join(answers.as_json(record) + b"\n" for record in records))
        return
    columns[marks.ANSWER] = list(map(answers.as_cell, columns[marks.ANSWER]))
    write_new(
        path, exported(pl.DataFrame({name: dataframes.series(it) for name, it in columns.items()}), extension)
    )
