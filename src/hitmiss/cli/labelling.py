"""The commands about gold itself: agree, audit, needed and pick."""

from typing import Annotated

import typer
from typer import Option

import hitmiss as hm
from hitmiss.cli import terminal
from hitmiss.cli.options import (
    ANNOTATOR,
    ANNOTATORS,
    PREDS,
    RIVALS,
    SYSTEM,
    Beta,
    Digits,
    Inputs,
    Json,
    reads,
)
from hitmiss.core.formatting import counted, printable
from hitmiss.core.output import write_new

app = typer.Typer()

_SHOWN = 10
Seed = Annotated[int, Option(min=0, help="Seeds the choice and the order of the rows.")]
_SHEET = "a new .jsonl file; or for labels and sets, .xlsx or .csv."


@app.command()
@reads(
    ANNOTATOR,
    ANNOTATORS,
    without=(
        "weights",
        "average",
        "dictionary",
        "threshold",
        "softmax",
        "extract",
        "corrections",
        "unreviewed",
    ),
)
def agree(
    inputs: Inputs,
    annotators: str | None = Option(None, metavar="A,B", help="In one file, each annotator's column."),
    scale: str | None = Option(
        None, metavar="NAME", help="For alpha: nominal (default), ordinal or interval."
    ),
    output: str = Option(
        "", "--output", "-o", metavar="FILE", help=f"Write the majority as gold, to {_SHEET}"
    ),
    disputes: str = Option(
        "", metavar="FILE", help="Write every dispute, to a new .csv, .xlsx or .jsonl file."
    ),
    everything: bool = Option(False, "--all", help="Print every label, pair and dispute."),
    as_json: Json = False,
    digits: Digits = 4,
) -> None:
    """Say how well annotators agree, where they differ, and what that means for a score.

    \b
    hitmiss agree ann.conll bo.conll cy.conll -o gold.jsonl
    hitmiss agree ratings.xlsx --annotators ann,bo --scale ordinal
    hitmiss agree label-studio-export.json --disputes disputes.xlsx
    """
    from hitmiss.api import sheets
    from hitmiss.display import agreement as wording
    from hitmiss.display.exports import exported

    if output:
        sheets.check_path(output)
    extension = disputes and sheets.check_path(disputes)
    if output and output == disputes:
        raise hm.InputError("-o and --disputes name the same file. Give each its own.")
    with terminal.progress(inputs.gold, *inputs.preds):
        result = hm.agreement_files(
            inputs.gold, *inputs.preds, annotators=annotators, scale=scale, **inputs.options
        )
    terminal.tell_notices([result])
    if output:
        blank = result.write_majority(output)
        ties = f" Gold is blank for {counted(blank, 'document')} with no majority. Fill those in."
        terminal.tell(f"Wrote the majority to {printable(output, 300)}.{ties * bool(blank)}")
    if disputes:
        write_new(disputes, exported(found := result.disputes(), extension))
        terminal.tell(f"Wrote {counted(len(found), 'dispute')} to {printable(disputes, 300)}.")
    if as_json:
        terminal.show_json(result.to_dict())
        return
    limit = None if everything else 2 * _SHOWN
    tables = [result.table(digits=digits, limit=limit)]
    tables += [result.pair_table(digits=digits, limit=limit)] * (len(result.annotators) > 2)
    if result.disputed and not disputes:
        tables.append(
            wording.dispute_table(result.disputes(), len(result.annotators), None if everything else _SHOWN)
        )
    terminal.show(*tables, result.explain())


@app.command()
@reads(pred=PREDS)
def audit(
    inputs: Inputs,
    output: str = Option("", "--output", "-o", metavar="FILE", help=f"Write a sheet to review, to {_SHEET}"),
    size: int | None = Option(
        None, "-n", min=0, metavar="N", help="How many suspects: 100 in a sheet, 20 in print."
    ),
    random: int | None = Option(None, metavar="N", help="How many random documents the sheet mixes in: 100."),
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Find the likeliest errors in gold, from the answers or probabilities of one system or several.

    \b
    hitmiss audit gold.csv v1.jsonl v2.jsonl -o review.xlsx
    hitmiss score gold.csv v1.jsonl --corrections review.xlsx
    """
    from hitmiss.api import sheets
    from hitmiss.display.labelling import about_review, suspect_table

    if output:
        sheets.check_path(output)
    elif random is not None:
        raise hm.InputError("--random is about the sheet to review. Name one with -o.")
    results = inputs.evidence()
    if output:
        given = {name: value for name, value in (("n", size), ("random", random)) if value is not None}
        drawn = hm.audit(results, output, seed=seed, **given)
        terminal.show_json(drawn._asdict()) if as_json else terminal.show(about_review(*drawn, output))
        return
    found = hm.suspects(results)
    found = found.filter(found["suspicion"] > 0)
    if as_json:
        terminal.show_json(found.head(len(found) if size is None else size).to_dicts())
    else:
        terminal.show(suspect_table(found, len(results), 2 * _SHOWN if size is None else size))


@app.command()
@reads(pred=PREDS)
def needed(
    inputs: Inputs,
    margin: float | None = Option(
        None, help="For one system: half the width of the interval wanted, such as 0.02."
    ),
    delta: float | None = Option(
        None, help="For two: the true gap to detect, such as 0.01. By default, that seen."
    ),
    power: float | None = Option(None, help="For two: how often to detect it. 0.8 by default."),
    metric: str | None = Option(
        None, metavar="NAME", help="Such as recall, accuracy or roc_auc. F-beta by default."
    ),
    beta: Beta = 1.0,
    as_json: Json = False,
) -> None:
    """Say how many documents give a wanted margin, or tell two systems apart.

    \b
    hitmiss needed pilot.csv v1.jsonl --margin 0.02
    hitmiss needed pilot.csv v1.jsonl v2.jsonl --delta 0.01
    """
    from hitmiss.analysis.areas import AREAS
    from hitmiss.analysis.planning import POWER
    from hitmiss.display import labelling, summary

    is_gap = len(inputs.preds) == 2
    if (
        len(inputs.preds) > 2
        or is_gap == (margin is not None)
        or (not is_gap and (delta, power) != (None, None))
    ):
        raise hm.InputError("Give one system and --margin, or two systems and perhaps --delta and --power.")
    systems = inputs.systems(of_scores=metric in AREAS)
    first, *runs = next(iter(systems.values()))
    if margin is None:
        before, after = systems.values()
        comparison, power = (
            hm.compare(before, after, metric=metric, beta=beta),
            POWER if power is None else power,
        )
        total, delta = (
            comparison.needed(delta=delta, power=power),
            comparison.delta if delta is None else delta,
        )
        goal, fields = labelling.to_show(abs(delta), power), {"delta": abs(delta), "power": power}
    elif runs:
        raise hm.InputError("A margin is planned for one run. Name one file.")
    else:
        total, measure = (
            first.needed(margin=margin, metric=metric, beta=beta),
            first.measure(metric, beta=beta),
        )
        goal, fields = labelling.to_narrow(measure, margin), {"margin": margin}
    size, noun = first.size
    if as_json:
        terminal.show_json({"needed": total, "documents": size, "more": max(total - size, 0), **fields})
    else:
        terminal.show(
            "\n".join([labelling.plan(goal, total, size, noun), *summary.too_little_data(first.extent)])
        )


@app.command()
@reads(
    SYSTEM,
    RIVALS,
    without=(
        "gold_column",
        "weights",
        "groups",
        "average",
        "dictionary",
        "no_gold",
        "corrections",
        "unreviewed",
    ),
)
def pick(
    inputs: Inputs,
    size: int = Option(..., "-n", min=1, metavar="N", help="How many documents can be labelled."),
    output: str = Option(
        ..., "--output", "-o", metavar="FILE", help=f"Write the sheet to fill in, to {_SHEET}"
    ),
    texts: str | None = Option(
        None, metavar="FILE", help="The documents, if the predictions lack their text."
    ),
    seed: Seed = 0,
) -> None:
    """Choose which documents to label: to decide between systems, or to measure a rare class from probabilities.

    \b
    hitmiss pick v1.jsonl v2.jsonl -n 200 -o todo.xlsx
    hitmiss pick scores.csv --task sets --labels fraud -n 200 -o todo.xlsx
    hitmiss compare todo.xlsx v1.jsonl v2.jsonl
    """
    from hitmiss.api import sheets
    from hitmiss.api.pick_files import pool_of
    from hitmiss.display.labelling import about_picking

    sheets.check_path(output)
    with terminal.progress(inputs.gold, *inputs.preds):
        pool, origin = pool_of([inputs.gold, *inputs.preds], inputs.options | {"texts": texts})
    terminal.tell(origin)
    picked, has_text = (
        pool.draw(size, seed, output),
        pool.documents.gold.texts is not None or bool(pool.background.context),
    )
    terminal.show(
        about_picking(
            len(picked), len(pool.worth), "fields" if pool.by_field else pool.task, output, has_text
        )
    )
