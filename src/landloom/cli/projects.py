"""The commands that make a project, and keep it safe."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

import landloom
from landloom.cli import options as o
from landloom.cli.present import report

Database = Annotated[
    str | None, o.valued("URL", "An empty PostgreSQL database to use. [default: SQLite, in DIR]")
]


def init(
    folder: o.Folder,
    legend: o.LegendSource = None,
    database: Database = None,
    as_json: o.Json = False,
) -> None:
    """Make a project."""
    landloom.Project.create(folder, legend, database=database).close()
    lines = [
        f"Project: {folder}",
        f"Next: landloom add {folder} IMAGERY, or add it in the app: landloom serve {folder}",
    ]
    report({"project": folder}, lines, as_json)


def backup(
    folder: o.Folder,
    output: Annotated[
        Path | None, o.valued("BACKUP.zip", "[default: in DIR/backups]", "--output", "-o")
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Save a project in one file, also while it is served."""
    from landloom.project import backups

    path = backups.backup(folder, output, overwrite=overwrite)
    report({"backup": path}, [f"Backup: {path}", "Your own imagery is not in it."], as_json)


def restore(
    file: Annotated[Path, Argument(metavar="BACKUP.zip", help="What backup wrote.")],
    folder: o.Folder,
    database: Database = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Make a project from a backup, or put one back to it, also while it is served."""
    from landloom.project import backups

    done = backups.restore(file, folder, database=database, overwrite=overwrite)
    kept = [f"What it held before: {done.replaced}"] if done.replaced else []
    report(asdict(done), [f"Project: {folder}", *kept], as_json)
