"""What audit, needed and pick say."""

from typing import TYPE_CHECKING

from hitmiss.core.formatting import around, counted, decimal, in_sentence, metric_name, number, printable
from hitmiss.core.measure import Measure
from hitmiss.display.tables import Table
from hitmiss.display.verdicts import in_points

if TYPE_CHECKING:
    import polars as pl

_HOW_TO_FILL = {
    "labels": "each row's label",
    "sets": "each row's names, with ; between them, or 'none'",
    "fields": 'each row\'s names by field, as in {"brand": ["Aero"]}, or \'none\'',
    "tags": "a list with a tag for each token",
    "spans": 'a list of spans such as {"start": 0, "end": 4, "label": "PER"}, or []',
    "records": "each document's record",
}


def suspect_table(found: "pl.DataFrame", systems: int, limit: int) -> Table | str:
    if not len(found):
        return (
            "No system differs from gold, so there are no suspects. Gold may still be wrong where all agree."
        )
    rows = [
        [
            *(printable("-" if it is None else it, 40) for it in (document, gold, suggestion)),
            around(context, str(suggestion or gold).rpartition(": ")[2]),
            f"{votes} of {systems}",
            decimal(suspicion, 2),
        ]
        for document, suspicion, gold, suggestion, votes, context in found.head(limit).rows()
    ]
    caption = (
        f"These are the likeliest {len(rows):,} of {counted(len(found), 'suspect')}. Fixing suspects alone"
    )
    caption += " flatters a system: -o writes a fair sheet to review."
    table = Table(
        ["Document", "Gold", "Suggestion", "Context", "Votes", "Suspicion"],
        rows,
        text_columns=4,
        caption=caption,
    )
    return table.without_blank_columns()


def about_review(suspects: int, random: int, path: str) -> str:
    return (
        f"Wrote {counted(suspects, 'suspect')} and {counted(random, 'random document')}, shuffled and unmarked, "
        f"to {printable(path, 300)}.\nCorrect 'gold' where it is wrong, and put yes under 'reviewed' in every row "
        "that was read.\nThen pass the sheet to score or compare with --corrections, and leave the gold file as it is."
    )


def about_picking(picked: int, documents: int, task: str, path: str, has_text: bool) -> str:
    lines = [
        f"Wrote {number(picked)} of {counted(documents, 'document')} to {printable(path, 300)}.",
        f"Under 'gold', write {_HOW_TO_FILL[task]}. The sheet is then a gold file, and applies its own weights.",
    ]
    return "\n".join(
        lines
        + ["The predictions have no text, so the sheet has only ids. --texts FILE would add it."]
        * (not has_text)
    )


def to_narrow(measure: Measure, margin: float) -> str:
    return f"know {in_sentence(metric_name(measure.metric, measure.beta))} to within ±{in_points(margin)}"


def to_show(gap: float, power: float) -> str:
    return f"show a true gap of {in_points(gap)} {power:.0%} of the time"


def plan(goal: str, needed: int, size: int, noun: str) -> str:
    more = f"{number(needed - size)} more than" if needed > size else "no more than"
    return f"To {goal} takes about {counted(needed, noun)}: {more} the {number(size)} that gold has."
