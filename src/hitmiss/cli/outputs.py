"""What score and compare hand over beside their tables: files, and the verdicts of their gates."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import typer

from hitmiss.analysis.intervals import USUAL
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.gates import Gate, Limits
from hitmiss.api.result import Result
from hitmiss.api.standing import standings_of
from hitmiss.cli import terminal
from hitmiss.cli.options import Inputs
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import printable
from hitmiss.core.output import format_of, write_whole
from hitmiss.display import markdown
from hitmiss.display.explanations import Explanation
from hitmiss.display.listings import run_table
from hitmiss.display.tables import Table

TABLE_FORMATS = {"tex": Table.to_latex, "csv": Table.to_csv}


def output_format(output: str) -> str:
    """Return the format of -o, or nothing if it was not given."""
    # GitHub names the file of a step's summary, and gives it no extension.
    if output and output == os.environ.get("GITHUB_STEP_SUMMARY"):
        return "md"
    return output and format_of(output, "md", *TABLE_FORMATS)


def changes_format(changes: str, output: str) -> str:
    """Return the format of --changes, whose file may not be that of -o."""
    from hitmiss.display.exports import FORMATS

    if output and Path(output).resolve() == Path(changes).resolve():
        raise InputError(f"--changes and -o both name {printable(changes, 200)}. Give each its own file.")
    if not Path(changes).parent.is_dir():
        raise InputError(f"Cannot write {printable(changes, 200)}: its folder does not exist. Make it first.")
    return format_of(changes, *FORMATS)


def without_folders[Named](results: Mapping[str, Named]) -> dict[str, Named]:
    """Return systems whose names are paths under the shortest endings that tell them apart."""
    parts = [Path(name).parts for name in results]
    for kept in range(1, max(map(len, parts))):
        if len(set(names := [Path(*each[-kept:]).as_posix() for each in parts])) == len(parts):
            return dict(zip(names, results.values(), strict=True))
    return dict(results)


def page(
    inputs: Inputs,
    results: Mapping[str, Sequence[Result]],
    explanation: Explanation,
    gates: Sequence[Gate],
    tables: Sequence[Table],
    beta: float,
) -> str:
    """Return Markdown for a pull request, with the unmet gates first."""
    ordered = sorted(gates, key=lambda gate: (gate.met, gate.can_fail))
    marked = [("❌" if not gate.met else "✅" if gate.can_fail else "⚠️", str(gate)) for gate in ordered]
    signatures = dict.fromkeys(run.signature_at(beta) for runs in results.values() for run in runs)
    return markdown.page(explanation, marked, tables, _notices(inputs, results), signatures)


def _notices(inputs: Inputs, results: Mapping[str, Sequence[Result]]) -> list[str]:
    """Return each notice once. Files lose their folders, which may hold a user's name."""
    # A file is named as it was typed, and one inside a folder as Path spells it.
    paths = (spelling for path in inputs.paths for spelling in (path, str(Path(path))))
    folders = {printable(path.rstrip(os.sep).removesuffix(Path(path).name), 300) for path in paths}
    any_folder = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
    systems: dict[str, list[str]] = {}
    for name, runs in results.items():
        for message in dict.fromkeys(notice.message for run in runs for notice in run.notices):
            systems.setdefault(re.sub(f"(?<=[ (])(?:{any_folder})", "", message), []).append(name)
    return [f"{', '.join(names)}: " * (len(names) < len(results)) + text for text, names in systems.items()]


def show_runs(
    inputs: Inputs,
    runs: Mapping[str, Evaluation],
    limits: Limits,
    beta: float,
    digits: int,
    json: bool,
    output: str,
) -> None:
    """Hand over the scores of several runs of one system."""
    results = list(runs.values())
    (system,) = standings_of([(inputs.names[0], results)], lambda run: run.measure(beta=beta), USUAL)
    gates, explanation = limits.of_runs(system), system.explanation()
    scores = {name: run.score for name, run in without_folders(runs).items()}
    table = run_table(scores, system.scores, beta, digits)
    if (extension := output_format(output)) == "md":
        write_whole(output, page(inputs, {system.name: results}, explanation, gates, [table], beta).encode())
    elif extension:
        write_whole(output, TABLE_FORMATS[extension](table).encode())
    if json:
        terminal.show_json(system.to_dict() | as_json(gates))
    else:
        terminal.show(table, str(explanation))
    enforce(gates)


def as_json(gates: Sequence[Gate]) -> dict[str, object]:
    return {"gates": [gate.to_dict() for gate in gates]} if gates else {}


def enforce(gates: Sequence[Gate]) -> None:
    """Tell every gate's verdict, the unmet ones last, and exit with 1 if there are any."""
    # A build's log holds both streams, and should end with the reason for its failure.
    sys.stdout.flush()
    for gate in sorted(gates, key=lambda gate: not gate.met):
        terminal.tell(str(gate))
    if not all(gate.met for gate in gates):
        raise typer.Exit(1)
