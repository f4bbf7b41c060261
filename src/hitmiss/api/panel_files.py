"""`agreement` and `pick`, for files."""

from collections.abc import Sequence
from dataclasses import replace

from hitmiss.api.agreement import Agreement
from hitmiss.api.deferred import pl
from hitmiss.api.files import Files, Given, background_of
from hitmiss.api.panels import for_annotators
from hitmiss.api.picking import WHICH_TASK, Pool
from hitmiss.core.errors import InputError, Question
from hitmiss.core.formatting import decimal, quoted
from hitmiss.core.output import PathLike
from hitmiss.files.formats import detection
from hitmiss.files.formats.table import Settings
from hitmiss.files.lookups import is_path
from hitmiss.files.opening import part_of
from hitmiss.files.patterns import short_names
from hitmiss.files.sheets.documents import documents_beside
from hitmiss.files.sheets.gold import marks_by_id
from hitmiss.files.sources import members
from hitmiss.files.sources.probabilities import read_probabilities, scored_side
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import take
from hitmiss.inputs.source import Source
from hitmiss.tasks.panel import Panel


def agreement_files(path: PathLike, *more: PathLike, **options: UserData) -> Agreement:
    """Measure agreement in a file for each annotator, one with a column or a row for each, or a Label Studio export.

    The options are those of `hitmiss agree`, with underscores.
    """
    files, names = Files(path, more, options), short_names(list(map(str, (path, *more))))

    def measured(given: Given) -> Agreement:
        tables, request, own = files.opened(given)
        scale, annotators = own.pop("scale", None), own.pop("annotators", None)
        if more and annotators is not None:
            raise InputError("annotators names the columns of one file. For a file each, use --gold-column.")
        if more:
            read = members.of_files(tables, request, own)
            sources = {
                name: Source(each, each.origin) for name, each in zip(names, read.sources, strict=True)
            }
            panel = Panel.of(for_annotators(read.task, read.options), sources)
        else:
            read, (who, places, ids, size) = members.of_one_file(tables[0], request, own, annotators)
            panel = Panel.placed(
                for_annotators(read.task, read.options),
                dict(zip(who, read.sources, strict=True)),
                places,
                ids,
                size,
            )
        result = Agreement(panel, scale, read.notices)
        result.origin = read.origin
        result.background = replace(background_of(read.first, read.rows), marks=marks_by_id(tables))
        return result

    return files.asking(measured, lambda result: f"F1 {decimal(result.f1)}")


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

    def read(given: Given) -> tuple[Pool, str]:
        tables, request, own = files.opened(given)
        texts = own.pop("texts", None)
        for name in ("gold_column", "no_gold"):
            if name in given:
                raise InputError(f"The option {name} does not apply, as there is no gold yet. Leave it out.")
        if all(found := [scored_side(table, request, len(tables) > 1) for table in tables]):
            sides = list(filter(None, found))
            if request.task is None and len(sides[0].columns) > 1:
                raise Question(
                    f"With no gold, the scores in {tables[0].name} may be of either task.", WHICH_TASK
                )
            task, sources = request.task or "labels", list(map(read_probabilities, sides))
            background, origin = (
                background_of(sides[0]),
                f"Read scores from {'; '.join(map(str, sides))} as {task}.",
            )
        else:
            early = {name: own.pop(name) for name in ("threshold", "softmax") if name in own}
            each = members.of_files(tables, request, own, side="pred")
            task, sources, own = each.task, each.sources, each.options | early
            background, origin = background_of(each.first, each.rows), each.origin
            # Sentences are picked one by one, whichever document they are in.
            own = own if "groups" in given else {name: it for name, it in own.items() if name != "groups"}
        named = {name: Source(each, each.origin) for name, each in zip(names, sources, strict=True)}
        pool = replace(Pool.of(named, task, own), background=background)
        return pool if texts is None else _with_texts(pool, texts, request.encoding), origin

    return files.asking(read, lambda _: "")


def _with_texts(pool: Pool, path: PathLike, encoding: str | None) -> Pool:
    """Return the pool with what a labeller needs from the file of the documents themselves."""
    if not is_path(path):
        raise InputError(f"texts must be the path of a file with the documents, not {quoted(path)}.")
    side, rows = documents_beside(
        detection.read(path, Settings(encoding=part_of(encoding, 0))), pool.documents, pool.background.key
    )
    context = background_of(side, rows).context
    if side.text and pool.task != "tags":
        pool.documents.gold.texts = take(side.texts, rows)
    return replace(pool, background=replace(pool.background, context=context))
