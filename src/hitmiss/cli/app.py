"""The hitmiss command."""

import gc
import io
import shlex
import signal
import sys
import warnings
from typing import Annotated

import typer

import hitmiss as hm
from hitmiss.cli import commands, labelling, plot, terminal
from hitmiss.cli.options import as_arguments

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.add_typer(commands.app)
app.add_typer(labelling.app)
app.add_typer(plot.app, name="plot")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hitmiss {hm.__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")


@app.callback()
def options(version: Annotated[bool, _VERSION] = False) -> None:
    """Precision, recall and F-beta: the score, how sure it is, and what to fix.

    What the files leave open is a question, which ends in commands to paste. The exit code is 0 on success,
    1 when a gate is not met, and 2 on bad input or a question.
    """


def run(arguments: list[str] | None = None) -> None:
    """Run a command, and leave through SystemExit."""
    try:
        # Commands print every notice themselves.
        with warnings.catch_warnings(action="ignore", category=hm.DataWarning):
            app(arguments, prog_name="hitmiss")
    except hm.Question as question:
        typed = sys.argv[1:] if arguments is None else arguments
        # Options that follow "--" would be read as files.
        cut = typed.index("--") if "--" in typed else len(typed)
        added = (as_arguments(answer.options, typed) for answer in question.answers)
        lines = [shlex.join(["hitmiss", *typed[:cut], *each, *typed[cut:]]) for each in added]
        problem = question.offering("Run", lines)
    except hm.InputError as error:
        problem = str(error)
    except MemoryError:
        problem = "there is not enough memory for this input. Score it in batches and add up the counts."
    terminal.tell(f"Error: {problem}")
    sys.exit(2)


def main() -> None:
    if hasattr(signal, "SIGPIPE"):
        # As other commands do, end without a word when the reader of a pipe leaves.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # One short run makes few cycles, and collecting them during imports and at exit costs a tenth of it.
    gc.disable()
    try:
        run()
    finally:
        gc.freeze()
