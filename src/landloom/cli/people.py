"""`landloom user`: a project's people."""

import typer

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Manage a project's people.")
