"""The plot commands."""

import typer

app = typer.Typer(help="Draw a figure.", no_args_is_help=True, rich_markup_mode=None)
