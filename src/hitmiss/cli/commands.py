"""The commands, other than plots."""

from dataclasses import replace
from typing import Annotated

import typer
from typer import Option

import hitmiss as hm
from hitmiss.cli import terminal
from hitmiss.cli.goals import tunes
from hitmiss.cli.options import PREDS, Beta, Digits, Inputs, Json, reads
from hitmiss.core.formatting import counted, printable
from hitmiss.core.output import format_of, write_whole
from hitmiss.display.tables import Table

app = typer.Typer()

_SHOWN_MISTAKES = 20
_FLOOR_HELP = "Exit 1 if a score is below this: 0.9, recall=0.9, perfect=0.6, LABEL=0.9 or LABEL:recall=0.9."
FailUnder = Annotated[list[str] | None, Option(metavar="GATE", help=f"{_FLOOR_HELP} It may repeat.")]
_INVALID_HELP = "Exit 1 if a larger share of documents has a missing, invalid or unusable answer."
MaxInvalid = Annotated[float | None, Option(metavar="SHARE", help=_INVALID_HELP)]
_METRIC_HELP = "Rank by this, such as recall, accuracy, mcc, average_precision or roc_auc. F-beta by default."
_OUTPUT_HELP = "Also write .md for a pull request, or a .tex or .csv table."
Output = Annotated[str, Option("--output", "-o", metavar="FILE", help=_OUTPUT_HELP)]


@app.command()
@reads()
def score(
    inputs: Inputs,
    beta: Beta = 1.0,
    as_json: Json = False,
    output: Output = "",
    fail_under: FailUnder = None,
    max_invalid: MaxInvalid = None,
    by: str = Option("", metavar="COLUMN", help="Also score each value of a gold column, or span 'length'."),
    surface: bool = Option(False, "--surface", help="Also score distinct (text, label) forms."),
    interval: bool = Option(True, help="Work out the headline's 95% interval."),
    all_labels: bool = Option(False, "--all", help="List every label, however many."),
    digits: Digits = 4,
) -> None:
    """Score predictions against gold.

    \b
    hitmiss score expert.xlsx llm.jsonl
    hitmiss score gold.conll pred.conll --match overlap
    hitmiss score results.csv --fail-under 0.8 --fail-under spam:recall=0.95 -o summary.md
    """
    from hitmiss.api.gates import Limits
    from hitmiss.cli import outputs
    from hitmiss.display.explanations import further_metrics
    from hitmiss.display.listings import SHOWN_LABELS, score_cells, slice_table

    limits, extension = Limits(fail_under or [], max_invalid), outputs.output_format(output)
    results, areas = inputs.summary([by] if by else [])
    if len(results) > 1:
        if by or surface or all_labels or not interval:
            raise hm.InputError("--by, --surface, --all and --no-interval are for one run. Name one file.")
        outputs.show_runs(inputs, results, limits, beta, digits, as_json, output)
        return
    ((name, result),) = results.items()
    gates = limits.of_system(name, result, beta)

    def labels(limit: int | None) -> Table:
        table = result.table(beta=beta, digits=digits, limit=limit)
        if surface:
            table.footer.append(["surface", *score_cells(result.surface, beta, digits)])
        return table

    if extension == "md" or not as_json:
        tables = [labels(None if all_labels else SHOWN_LABELS)]
        tables += [slice_table(result.by(by, beta=beta), by, beta, digits)] if by else []
        explanation = result.explanation(beta=beta, short=True, interval=interval)
        further = further_metrics(result.with_negatives()) + (
            [] if areas is None else areas.figures(interval)
        )
        explanation = replace(explanation, notes=(*explanation.notes, *further))
    if extension == "md":
        write_whole(output, outputs.page(inputs, {name: [result]}, explanation, gates, tables, beta).encode())
    elif extension:
        write_whole(output, outputs.TABLE_FORMATS[extension](labels(None)).encode())
    if as_json:
        fields = result.to_dict(beta=beta, interval=interval)
        fields |= {} if areas is None else {"areas": areas.to_dict(interval=interval)}
        fields |= {"surface": result.surface.to_dict(beta=beta)} if surface else {}
        fields |= {"slices": result.by(by, beta=beta).fill_nan(None).to_dicts()} if by else {}
        terminal.show_json(fields | outputs.as_json(gates))
    else:
        terminal.show(*tables, str(explanation))
    outputs.enforce(gates)


@app.command()
@reads(pred=PREDS)
def compare(
    inputs: Inputs,
    beta: Beta = 1.0,
    as_json: Json = False,
    metric: str | None = Option(None, metavar="NAME", help=_METRIC_HELP),
    output: Output = "",
    changes: str = Option(
        "", metavar="FILE", help="List each document's gains and losses: .csv, .xlsx, .jsonl."
    ),
    fail_if_worse: bool = Option(
        False, "--fail-if-worse", help="Exit 1 if a system is significantly worse than the first."
    ),
    max_drop: float | None = Option(
        None, metavar="GAP", help="Exit 1 on a drop this large, significant or not."
    ),
    fail_under: FailUnder = None,
    max_invalid: MaxInvalid = None,
    seed: int = Option(0, min=0, help="Seeds the interval and the test."),
    digits: Digits = 4,
) -> None:
    """Say which of two or more systems is better, and how sure that is.

    Gates apply to the systems after the first.

    \b
    hitmiss compare expert.xlsx v1.jsonl v2.jsonl
    hitmiss compare gold.conll 'bert/seed*.conll' crf-runs/
    hitmiss compare expert.xlsx v1.jsonl v2.jsonl --max-drop 0.01 --changes changes.xlsx -o summary.md
    """
    from hitmiss.analysis.areas import AREAS
    from hitmiss.api.gates import Limits
    from hitmiss.cli import outputs
    from hitmiss.display.markdown import losses

    limits = Limits(fail_under or [], max_invalid, max_drop, fail_if_worse)
    extension = outputs.output_format(output)
    changes_extension = changes and outputs.changes_format(changes, output)
    results = outputs.without_folders(inputs.rivals("compare", of_scores=metric in AREAS))
    ranking = hm.rank(results, metric=metric, beta=beta, seed=seed)
    gates = limits.of_ranking(ranking)
    table = ranking.table(digits=digits)
    per_label = [ranking.comparisons[0].table(digits=digits, limit=10)] if len(results) == 2 else []
    if with_changes := changes or (extension == "md" and metric not in AREAS):
        changed = ranking.per_document()
    if extension == "md":
        tables = [table, *per_label, *(losses(changed) if with_changes else [])]
        write_whole(
            output, outputs.page(inputs, results, ranking.explanation(), gates, tables, beta).encode()
        )
    elif extension:
        write_whole(output, outputs.TABLE_FORMATS[extension](table).encode())
    if changes:
        from hitmiss.display.exports import exported

        write_whole(changes, exported(changed, changes_extension))
        terminal.tell(f"Wrote {counted(len(changed), 'change')} to {printable(changes, 300)}.")
    if as_json:
        terminal.show_json(ranking.to_dict() | outputs.as_json(gates))
    else:
        terminal.show(*per_label, table, ranking.explain())
    outputs.enforce(gates)


@app.command()
@reads(without=("corrections", "unreviewed"))
@tunes
def threshold(result: "hm.Threshold", as_json: Json = False, digits: Digits = 4) -> None:
    """Find the best threshold for scores, and what it will give on new data.

    \b
    hitmiss threshold scores.csv --costs miss=100,junk=5
    hitmiss threshold scores.csv --min-recall 0.95 --confidence 0.95
    """
    if as_json:
        terminal.show_json(result.to_dict())
    else:
        terminal.show(result.explain(), result.table(digits=digits))


@app.command()
@reads()
def errors(
    inputs: Inputs,
    everything: bool = Option(False, "--all", help="Print every mistake, not just the most frequent."),
    output: str = Option("", "--output", "-o", metavar="FILE", help="Write all as .csv, .xlsx or .jsonl."),
    beta: Beta = 1.0,
    as_json: Json = False,
) -> None:
    """List the mistakes, and what to fix first.

    \b
    hitmiss errors gold.conll pred.conll -o errors.xlsx
    """
    from hitmiss.display import exports, listings

    extension = output and format_of(output, *exports.FORMATS)
    result = inputs.system()
    mistakes = result.errors() if output or as_json or everything else result.common_errors()
    if output:
        write_whole(output, exports.exported(mistakes, extension))
        terminal.tell(f"Wrote {counted(len(mistakes), 'mistake')} to {printable(output, 300)}.")
    elif as_json:
        terminal.show_json(mistakes.to_dicts())
    else:
        shown = mistakes if everything else mistakes.head(_SHOWN_MISTAKES)
        more = f"These are the {len(shown)} most frequent of {len(mistakes):,} distinct mistakes; --all lists each."
        table = listings.mistake_table(shown, more if len(shown) < len(mistakes) else "")
        terminal.show(table if table.rows else "There are no mistakes.", result.explain(beta=beta))


@app.command()
@reads(pred=PREDS)
def report(
    inputs: Inputs,
    output: str = Option("report.html", "--output", "-o", metavar="FILE", help="The HTML file to write."),
    beta: Beta = 1.0,
    title: str | None = Option(None, help="The page's title."),
    text: bool = Option(True, help="Quote the documents' text beside mistakes."),
) -> None:
    """Write a one-page HTML report on one system or several.

    \b
    hitmiss report expert.xlsx v1.jsonl v2.jsonl -o report.html
    """
    results = inputs.systems() if len(inputs.preds) > 1 else inputs.single_runs()
    hm.write_report(results, output, beta=beta, title=title, include_text=text)
    terminal.tell(f"Wrote {printable(output, 300)}.")


@app.command()
def explain(
    tp: float = Option(help="Found: true positives."),
    fp: float = Option(help="Junk: false positives."),
    fn: float = Option(help="Missed: false negatives."),
    tn: float | None = Option(None, help="True negatives, where they exist."),
    beta: Beta = 1.0,
    as_json: Json = False,
) -> None:
    """Say what bare counts mean.

    \b
    hitmiss explain --tp 5 --fp 2 --fn 3
    """
    from hitmiss.core.scores import Scores, defined

    scores = Scores(tp, fp, fn, tn)
    if as_json:
        further = {metric: defined(value) for metric, value in scores.with_negatives().items()}
        terminal.show_json(scores.to_dict(beta=beta) | further | {"explanation": scores.explain(beta=beta)})
    else:
        terminal.show(scores.explain(beta=beta))
