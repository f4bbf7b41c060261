"""`agreement`, for files."""

from dataclasses import replace

from hitmiss.api.agreement import Agreement
from hitmiss.api.files import Files, Given, background_of
from hitmiss.api.panels import for_annotators
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import decimal
from hitmiss.core.output import PathLike
from hitmiss.files.patterns import short_names
from hitmiss.files.sheets.gold import marks_by_id
from hitmiss.files.sources import members
from hitmiss.inputs.coded import UserData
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
            read = members.of_files(tables, request, own, "annotator")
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
