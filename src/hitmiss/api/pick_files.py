"""`pick`, for files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hitmiss.api.files import Files, Given, background_of
from hitmiss.api.picking import WHICH_TASK, Pool
from hitmiss.core.arrays import without
from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import listed
from hitmiss.core.output import PathLike
from hitmiss.files.formats.table import Table
from hitmiss.files.layout.joins import keys
from hitmiss.files.opening import part_of
from hitmiss.files.options import FileOptions
from hitmiss.files.patterns import short_names
from hitmiss.files.sheets.documents import has_ids
from hitmiss.files.sources import members
from hitmiss.files.sources.labels import Options
from hitmiss.files.sources.probabilities import read_probabilities, scored_side
from hitmiss.files.sources.texts import read_texts, rows_for
from hitmiss.inputs.alignment import listing
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import take
from hitmiss.inputs.source import Source


def pick_files(
    preds: Sequence[PathLike],
    n: int,
    *,
    seed: int | None = 0,
    output: PathLike | None = None,
    **options: UserData,
) -> pl.DataFrame:
    """Return `n` documents to label, as `pick` does, from a file for each system."""
    return pool_of(preds, options)[0].draw(n, seed, output)


def pool_of(preds: Sequence[PathLike], options: Given) -> tuple[Pool, str]:
    """Return the documents that the files are about, and how they were read."""
    if not isinstance(preds, list | tuple) or not preds:
        raise InputError("Give a list with the file of each system.")
    files, names = Files(preds[0], preds[1:], options), short_names(list(map(str, preds)))

    def pooled(given: Given) -> tuple[Pool, str]:
        for name in given.keys() & {"gold_column", "no_gold", "groups"}:
            raise InputError(f"The option {name} does not apply, as there is no gold yet. Leave it out.")
        tables, request, own = files.opened(given)
        texts = own.pop("texts", None)
        read = _scores(tables, request, own) or _answers(tables, request, own)
        if len({each.origin.ids is None for each in read.sources}) > 1:
            raise InputError(
                "Only some of these files have ids, so one sheet cannot serve them all. Give each ids."
            )
        sources = {name: Source(each, each.origin) for name, each in zip(names, read.sources, strict=True)}
        pool = replace(
            Pool.of(sources, read.task, read.options), background=background_of(read.first, read.rows)
        )
        if texts is not None:
            pool, join = _with_texts(pool, texts, part_of(request.encoding, 0), read.row_per_item)
            return pool, f"{read.origin} The texts are joined by {join}."
        if read.row_per_item:
            cause = (
                "The predictions have a row per item, and so lack the documents in which nothing was found."
            )
            raise InputError(f"{cause} Name a file that lists all the documents, with --texts.")
        return pool, read.origin

    return files.asking(pooled, lambda _: "")


def _scores(tables: Sequence[Table], request: FileOptions, options: Options) -> members.Members | None:
    found = [scored_side(table, request, len(tables) > 1, "softmax" in options) for table in tables]
    if len(sides := list(filter(None, found))) < len(tables):
        return None
    if request.task is None and len(sides[0].columns) > 1:
        raise Question(f"With no gold, the scores in {tables[0].name} may be of either task.", WHICH_TASK)
    task = request.task or "labels"
    origin = f"Read scores from {'; '.join(map(str, sides))} as {task}."
    return members.Members(task, list(map(read_probabilities, sides)), options, [], origin, sides[0], None)


def _answers(tables: Sequence[Table], request: FileOptions, options: Options) -> members.Members:
    for_later = {name: options.pop(name) for name in ("threshold", "softmax") if name in options}
    try:
        read = members.of_files(tables, request, options, "system")
    except Question as question:
        # The first system stood in for gold, which its user need not know.
        cause = question.cause.replace("--gold-column and ", "").replace(
            "could be gold", "could be the predictions"
        )
        raise Question(cause, list(map(_for_predictions, question.answers))) from None
    # Sentences are picked one by one, whichever document they are in.
    return read._replace(
        options={name: it for name, it in read.options.items() if name != "groups"} | for_later
    )


def _for_predictions(answer: Answer) -> Answer:
    renamed = {
        "pred_column" if name == "gold_column" else name: value for name, value in answer.options.items()
    }
    return replace(answer, options=renamed)


def _with_texts(pool: Pool, path: PathLike, encoding: str | None, lists_more: bool) -> tuple[Pool, str]:
    """Return the pool with what a labeller needs. If the texts' file `lists_more` documents, they join it."""
    known = pool.documents.gold
    if pool.task == "tags" and known.texts is None:
        raise InputError("Tags are labelled token by token. Add the tokens to the first system's file.")
    if known.texts is not None and not lists_more:
        raise InputError(f"{known.origin.name} has the documents' text already. Leave --texts out.")
    ids = pl.Series(known.origin.ids) if has_ids(pool.documents) else None
    side, rows = rows_for(read_texts(path, encoding), ids, len(known), pool.background.key)
    if lists_more and not side.ids:
        raise InputError(
            f"The predictions have a row per item, so they and {side.table.name} need the same ids."
        )
    if lists_more:
        rows = np.append(rows, without(len(side.table), rows))
        ids = keys(side).gather(rows)
    texts = take(side.texts, rows) if side.text else None
    documents = listing(replace(known.origin, ids=ids), len(rows), texts)
    worth = np.pad(pool.worth, (0, len(rows) - len(pool.worth)))
    background = replace(pool.background, context=background_of(side, rows).context)
    join = listed(side.ids) or "position"
    return replace(pool, documents=documents, worth=worth, background=background), join
