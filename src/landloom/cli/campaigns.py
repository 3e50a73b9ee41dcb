"""`landloom campaign`: setting campaigns up, and running them."""

import typer

from landloom.cli import results

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Set up and run campaigns.")
for command in results.COMMANDS:
    app.command()(command)
