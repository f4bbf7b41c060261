"""Score against gold as a reviewed sheet corrects it."""

from dataclasses import replace

import numpy as np

from hitmiss.api.evaluation import Evaluation
from hitmiss.core.arrays import Array
from hitmiss.core.counts import Counts
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError
from hitmiss.core.extrapolation import Extrapolation
from hitmiss.core.formatting import counted, decimal, number, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Tally
from hitmiss.files.lookups import is_path
from hitmiss.files.sheets.documents import texts_in
from hitmiss.files.sheets.faults import faults
from hitmiss.files.sheets.review import Fixes, Review
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.source import Source
from hitmiss.inputs.spans import SpanLists
from hitmiss.inputs.tags import Tags
from hitmiss.tasks.matching import Matching
from hitmiss.tasks.settings import as_labels
from hitmiss.tasks.task import Task


def corrected(task: Task[UserData, UserData], matching: Matching) -> tuple[Tally, Matching, Notice]:
    """Return the tally that correcting all of gold should give, and the matching with the known corrections."""
    options, documents, before = task.options, matching.documents, task.count(matching)
    if options.weights is not None:
        raise InputError(
            "Corrections weight their own rows, and cannot be combined with weights. Fix gold itself."
        )
    if not isinstance(review := options.corrections, Review):
        if not is_path(review):
            raise InputError(f"corrections must be the path of a reviewed sheet, not {quoted(review)}.")
        review = Review(review)
    fixes = review.fixes(
        task.names.name, documents, [*(task.chosen or ()), *_ignored(task)], options.unreviewed
    )
    if len(fixes.documents):
        matching = task.finish(replace(documents, gold=_with_fixes(task, documents, fixes), notices=[]))
        matching.documents.notices[:] = documents.notices
    after, rows = task.count(matching), fixes.documents
    (reviewed, entries), own = _with_rows_apart(after, rows), _documents(after, rows)
    change = own.plus(_recoded(_documents(before, rows), before.counts, after.counts), -1).merged()
    others, unseen = fixes.weights[fixes.is_suspect] - 1, float(fixes.weights.max() - 1)
    tally = after.extrapolated(Extrapolation(reviewed, entries[rows], change, others, unseen), entries)
    tally.settings = {**tally.settings, "corrections": np.concatenate([np.sort(rows), fixes.reviewed])}
    return tally, matching, _notice(fixes, Evaluation(before).f1, task.names.document)


def _with_fixes(task: Task[UserData, UserData], documents: Aligned[Annotations], fixes: Fixes) -> Annotations:
    gold, rows, texts = documents.gold, fixes.documents, texts_in(documents, fixes.documents)
    plain = task.for_prepared()
    parsed = plain.parse(Source(fixes.answers, fixes.origin, None if isinstance(gold, Tags) else texts))
    for place, fault in faults(gold, parsed, rows, _ignored(task)):
        raise InputError(f"{fixes.origin.where(place)}: {fault}")
    if isinstance(gold, Tags):
        plain.survey(Aligned.with_itself(parsed))
    elif isinstance(gold, SpanLists):
        parsed = plain.alone(parsed).gold
    order = np.arange(len(gold))
    order[rows] = np.arange(len(gold), len(gold) + len(rows))
    bare = replace(gold, texts=None).followed_by(replace(parsed, texts=None))
    return replace(bare.take(order), origin=gold.origin, texts=gold.texts)


def _ignored(task: Task[UserData, UserData]) -> list[Label]:
    given = getattr(task.options, "ignore", None)
    return [] if given is None else as_labels(given, "ignore")


def _documents(tally: Tally, rows: Array) -> DocumentCounts:
    assert tally.order is not None
    return tally.per_document().merged().take(tally.order.entries()[rows], np.ones_like(rows))


def _with_rows_apart(tally: Tally, rows: Array) -> tuple[DocumentCounts, Array]:
    """Return counts in which these rows stand for themselves alone, and which entry stands for each document."""
    assert tally.order is not None
    counts, every = tally.per_document(), np.arange(tally.documents)
    if tally.groups is not None:
        return _documents(tally, every), every
    entries = tally.order.entries().astype(np.intp)
    others = counts.repeats - np.bincount(entries[rows], minlength=counts.documents)
    entries[rows] = counts.documents + np.arange(len(rows))
    return replace(counts, repeats=others) + _documents(tally, rows), entries


def _recoded(documents: DocumentCounts, old: Counts, new: Counts) -> DocumentCounts:
    """Return counts in new label codes. A label that the corrections removed lends its counts to the commonest."""
    commonest = int((new.tp + new.fn).argmax()) if new.labels else 0
    codes = [new.index(label) if label in new else commonest for label in old.labels]
    return documents.recoded(np.array(codes, np.intp), len(new.labels))


def _notice(fixes: Fixes, before: float, noun: str) -> Notice:
    random, suspects = np.bincount(fixes.is_suspect, minlength=2).tolist()
    found = f"{number(suspects)} of {counted(fixes.reviewed[1], 'suspect')} and {number(random)} of "
    found += f"{number(fixes.reviewed[0])} drawn at random"
    standing = f", each of which stands for {number(fixes.weights[0])}" * bool(fixes.weights[0] > 1)
    template = f"Corrected {{{noun}}}: {found}{standing}. Before that, F1 was {decimal(before)}"
    return Notice("corrected", len(fixes.documents), template)
