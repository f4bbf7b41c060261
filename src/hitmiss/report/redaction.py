"""Take users' text out of results before any sentence or table is made from them."""

from copy import copy
from dataclasses import replace

from hitmiss.core.spelling import Label
from hitmiss.evaluation.comparison import Comparison
from hitmiss.evaluation.result import Evaluation
from hitmiss.matching.base import Matching
from hitmiss.matching.set_forms import Field, Indicators
from hitmiss.matching.sets import SetMatching
from hitmiss.report.lineup import Lineup


def redacted(lineup: Lineup) -> Lineup:
    """Return the same scores, without the notices' examples, and with numbers for labels that are names."""
    stand_ins: dict[Label, str] = {}
    systems = [replace(system, result=_redacted(system.result, stand_ins)) for system in lineup.systems]
    judged = lineup.judged
    if isinstance(judged, Comparison):
        judged = replace(judged, baseline=systems[0].result, candidate=systems[1].result)
    elif judged is not None:
        judged = replace(judged, standings=systems)
    return replace(lineup, systems=systems, judged=judged)


def _redacted(result: Evaluation, stand_ins: dict[Label, str]) -> Evaluation:
    result = copy(result)
    result.notices = [replace(notice, example="", details=()) for notice in result.notices]
    if _labels_come_from_the_text(result.matching):
        result.matching = matching = copy(result.matching)
        matching.labels = tuple(
            stand_ins.setdefault(label, f"name {len(stand_ins) + 1}") for label in matching.labels
        )
        result.counts = matching.counts = replace(result.counts, labels=matching.labels[: matching.reported])
        # A signature spells out a short list, but gives only the checksum of a frozenset.
        chosen = matching.settings.get("labels")
        matching.settings = matching.settings | {"labels": chosen and frozenset(chosen)}
    return result


def _labels_come_from_the_text(matching: Matching) -> bool:
    """Whether these are sets of names. Fields and the columns of a matrix are categories."""
    if not isinstance(matching, SetMatching):
        # Counts summed in a warehouse keep no items to look at.
        return matching.task == "sets" and matching.counts.spelling != "labels"
    gold = matching.aligned.gold
    return not isinstance(gold, Indicators) and not any(isinstance(item, Field) for item in gold.flat.values)
