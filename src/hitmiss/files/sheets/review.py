"""A sheet from `audit` that someone has reviewed: which documents changed, and how many each stands for."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import Answer, InputError, Question, check_choice
from hitmiss.core.formatting import counted, number, quoted
from hitmiss.core.output import PathLike
from hitmiss.core.spelling import MEANS_YES, Label
from hitmiss.files.formats import detection
from hitmiss.files.formats.table import Settings, Table, cell_text
from hitmiss.files.sheets import answers
from hitmiss.files.sheets.documents import answers_in, find_documents
from hitmiss.files.sheets.marks import ANSWER, REVIEW, REVIEWED, read_marks
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.keys import squashed
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.source import Origin
from hitmiss.tasks.binary import usual_classes
from hitmiss.tasks.settings import used_labels

_DONE = MEANS_YES | dict.fromkeys(("x", "ok", "done", "✓", "✔"), True) | {"": False}
_AT_RANDOM = Answer({"unreviewed": "skip"}, "only if they were passed over by chance, as the last rows are")
_RIGHT = Answer({"unreviewed": "right"}, "only if each was read, and its gold is right")


def check_code(document: str, answer: UserData, task: str, is_suspect: bool) -> str:
    """Return what ties a row to gold as it was. It also says whether the row is a suspect, but not to the eye."""
    text = "\n".join(
        [document, answers.canonical(answer, task == "tags"), "suspect" if is_suspect else "random"]
    )
    return blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()


class Fixes(NamedTuple):
    """The rows that a review changed."""

    documents: Array
    answers: list[UserData]
    origin: Origin
    is_suspect: Array
    reviewed: Array
    """How many random rows were reviewed, and how many suspects."""
    weights: Array
    """How many documents each random row stands for, and each suspect."""


class Review:
    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        self._table = table = _read(path, encoding)
        if (marks := read_marks(table)) is None or marks.kind != REVIEW:
            cause = f"{table.name} is not a sheet from `hitmiss audit`, or has lost its column 'hitmiss'."
            raise InputError(f"{cause} Name the sheet that was reviewed.")
        self._marks = marks
        self._given = list(map(answers.unescaped, _column(table, ANSWER)))
        done = [(cell_text(cell) or "").strip().lower() for cell in _column(table, REVIEWED)]
        for at in (at for at, text in enumerate(done) if text not in _DONE):
            cause = f"{table.where(at)}: {quoted(done[at])} under '{REVIEWED}' is neither yes nor no."
            raise InputError(f"{cause} Write yes, or leave it blank.")
        self._ticked = np.array([_DONE[text] for text in done], bool)

    def fixes(
        self, task: str, documents: Aligned[Annotations], chosen: Sequence[Label], unreviewed: str | None
    ) -> Fixes:
        """Return the changes to these documents, which must be those that the sheet was drawn from."""
        table, marks = self._table, self._marks
        if (marks.shared["task"], marks.count("of")) != (task, len(documents)):
            cause = f"{table.name} was drawn from {marks.shared['task']} in {counted(marks.count('of'), 'document')}"
            raise InputError(f"{cause}, but these are {task} in {len(documents):,}. {_AS_IT_WAS}")
        rows = find_documents(documents, marks.ids, marks.by_position)
        for at in np.flatnonzero(rows == NONE)[:1].tolist():
            raise InputError(f"{table.where(at)}: gold has no document {quoted(marks.ids[at])}. {_AS_IT_WAS}")
        before = answers_in(task, documents, rows)
        is_suspect = np.array(
            [self._is_suspect(at, answer, task) for at, answer in enumerate(before)], np.intp
        )
        after = self._answers(task, documents.gold, chosen)
        texts = ([answers.canonical(answer, task == "tags") for answer in side] for side in (before, after))
        changed = np.array(list(map(str.__ne__, *texts)), bool)
        reviewed = self._reviewed(changed, is_suspect, unreviewed)
        pools = np.array([len(documents) - marks.count("suspects"), marks.count("suspects")])
        if (pools > 0)[reviewed == 0].any():
            raise InputError(
                f"Too little of {table.name} is reviewed to stand for the rest. Review more rows."
            )
        fixed = np.flatnonzero(changed)
        values, weights = [after[at] for at in fixed], np.maximum(pools / np.maximum(reviewed, 1), 1)
        return Fixes(rows[fixed], values, table.origin(None, fixed), is_suspect[fixed], reviewed, weights)

    def _is_suspect(self, at: int, answer: UserData, task: str) -> bool:
        row = self._marks.rows[at]
        for is_suspect in (False, True):
            if check_code(row["id"], answer, task, is_suspect) == row["check"]:
                return is_suspect
        cause = f"{self._table.where(at)}: gold for {quoted(row['id'])} is not what it was when this sheet was written."
        raise InputError(f"{cause} {_AS_IT_WAS}")

    def _answers(self, task: str, gold: Annotations, chosen: Sequence[Label]) -> list[UserData]:
        if task == "labels" and (usual := usual_classes(used_labels(gold.label))):
            chosen = [*chosen, *usual]
        known = answers.Vocabulary(used_labels(gold.label).union(chosen) if task in answers.IN_CELLS else ())
        read = {"labels": known.label, "sets": known.names}.get(task, _as_it_is)
        found = []
        for at, cell in enumerate(self._given):
            try:
                found.append(read(cell))
            except answers.Unreadable as fault:
                raise InputError(f"{self._table.where(at)}: {fault}") from None
        return found

    def _reviewed(self, changed: Array, is_suspect: Array, unreviewed: str | None) -> Array:
        """Return how many random rows and suspects count as reviewed."""
        table, drawn = self._table, np.array([self._marks.count("random"), self._marks.count("suspects")])
        if unreviewed is not None:
            check_choice("unreviewed", unreviewed, ("skip", "right"))
        done = self._ticked | changed
        if done.sum() == drawn.sum() or unreviewed == "right":
            return drawn
        if unreviewed is None:
            cause = f"Of the {counted(int(drawn.sum()), 'row')} of {table.name}, {number(drawn.sum() - done.sum())} are"
            where = (
                f"not marked '{REVIEWED}' (first: {table.where(int(done.argmin()))})"
                if not done.all()
                else "gone"
            )
            raise Question(f"{cause} {where}. Finish the review, if you can.", [_AT_RANDOM, _RIGHT])
        # If only the rows with a fault were counted, gold would seem to be all faults.
        for at in np.flatnonzero(changed & ~self._ticked)[:1].tolist():
            raise InputError(
                f"{table.where(at)} was changed but is not marked '{REVIEWED}'. Mark each row that was read."
            )
        return np.bincount(is_suspect[done], minlength=2)


_AS_IT_WAS = "Use the gold file and the options that the sheet was made with."


def _as_it_is(cell: UserData) -> UserData:
    if not isinstance(cell, list | dict):
        raise answers.Unreadable(
            f"'{ANSWER}' is {quoted(cell)}, which is no list or object. For nothing, write []."
        )
    return cell


def _read(path: PathLike, encoding: str | None) -> Table:
    """A reviewer may have added a page of notes to the workbook."""
    settings = Settings(encoding=encoding)
    try:
        return detection.read(path, settings)
    except Question as question:
        titles = [str(answer.options["sheet"]) for answer in question.answers if "sheet" in answer.options]
        tables = [detection.read(path, Settings(sheet=title)) for title in titles]
        if len(marked := [table for table in tables if read_marks(table)]) != 1:
            raise InputError(
                f"{question.cause.split('. ')[0]}. Keep only the reviewed table in it."
            ) from None
        return marked[0]


def _column(table: Table, wanted: str) -> list[UserData]:
    if len(found := [name for name in table.columns if squashed(name) == wanted]) != 1:
        raise InputError(f"{table.name} needs one column '{wanted}'. Give it back its name.")
    return as_list(table.typed.get(found[0], table[found[0]]))
