"""Take users' text out of results before any sentence or table is made from them."""

import os
import re
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial

from hitmiss.api.comparison import Comparison
from hitmiss.api.evaluation import Evaluation
from hitmiss.core.spelling import Label
from hitmiss.report.lineup import Lineup


def redacted(lineup: Lineup) -> Lineup:
    """Return the same scores, without the notices' examples, and with numbers for labels that are names."""
    return _with_results(lineup, partial(_redacted, stand_ins={}))


def without_folders(lineup: Lineup) -> Lineup:
    """Return notices that name files alone, as a report is passed on and a path may hold a user's name."""
    return _with_results(lineup, _without_folders)


def _without_folders(result: Evaluation) -> Evaluation:
    result = copy(result)
    folders = sorted({f"{path.parent}{os.sep}" for path in result.sources}, key=len, reverse=True)
    shorten = partial(re.compile(f"^(?:{'|'.join(map(re.escape, folders))})").sub, "")
    result.notices = [
        replace(notice, example=shorten(notice.example), details=tuple(map(shorten, notice.details)))
        for notice in result.notices
    ]
    return result


def _with_results(lineup: Lineup, change: Callable[[Evaluation], Evaluation]) -> Lineup:
    systems = [replace(system, runs=list(map(change, system.evaluations))) for system in lineup.systems]
    judged = lineup.judged
    if isinstance(judged, Comparison):
        judged = replace(judged, sides=(systems[0], systems[1]))
    elif judged is not None:
        judged = replace(judged, standings=systems)
    return replace(lineup, systems=systems, judged=judged)


def _redacted(result: Evaluation, stand_ins: dict[Label, str]) -> Evaluation:
    notices = [replace(notice, example="", details=()) for notice in result.notices]
    tally, matching = result.tally, copy(result.matching()) if result.has_mistakes else None
    # Counts summed in a warehouse keep no items to look at.
    may_be_names = result.task == "sets" and result.counts.spelling != "labels"
    if matching.labels_are_names if matching else may_be_names:
        every = matching.labels if matching else result.labels
        labels = tuple(stand_ins.setdefault(label, f"name {len(stand_ins) + 1}") for label in every)
        counts = replace(result.counts, labels=labels[: len(result.labels)])
        if matching:
            matching.labels, matching.counts = labels, counts
        # A signature spells out a short list, but gives only the checksum of a frozenset.
        chosen = tally.settings.get("labels")
        settings = {**tally.settings, "labels": frozenset(chosen) if isinstance(chosen, list) else None}
        tally = replace(tally, counts=counts, settings=settings)
    shown = Evaluation(tally, matching)
    shown.notices, shown.reading = notices, result.reading
    return shown
