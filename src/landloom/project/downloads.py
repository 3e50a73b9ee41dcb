"""Exports as one file for a browser to fetch, and help with typing a path into one."""

import glob
import os
import secrets
import shutil
import time
from pathlib import Path
from typing import Any, Literal
from zipfile import ZipFile

from landloom.errors import NotFoundError, counted
from landloom.geodata.windows import Execution
from landloom.project.branches import Branch
from landloom.project.jobs import Outcome

Format = Literal["csv", "geopackage", "folders", "map", "training"]
_FOLDER, _KEPT_SECONDS = ".downloads", 3_600


def new_download_folder(project: Path) -> Path:
    """Return a free place for a download, and clear away those of over an hour ago."""
    for old in (root := project / _FOLDER).glob("*"):
        if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    return root / secrets.token_hex(8)


def prepare_download(
    branch: Branch, format: Format, execution: Execution, **options: Any
) -> Outcome:
    """Export into the project's folder, zipped if that makes several files. It stays an hour."""
    from landloom.project.exports import SUFFIXES, export, safe_name

    folder = new_download_folder(branch.store.folder)
    stem = safe_name(f"{branch.name}-{'labels' if format in ('csv', 'geopackage') else format}")
    path = folder / f"{stem}{SUFFIXES[format]}"
    result = export(branch, path, execution, format=format, **options)
    if format in ("folders", "map"):
        made, path = sorted(folder.rglob("*")), folder / f"{stem}.zip"
        with ZipFile(path, "w") as archive:
            for file in made:
                archive.write(file, file.relative_to(folder))
        shutil.rmtree(folder / stem, ignore_errors=True)
    return Outcome(
        f"Exported {counted(result.labelled, 'label')}.",
        result.notes,
        file=f"{folder.name}/{path.name}",
    )


def find_download(project: Path, token: str, name: str) -> Path:
    """Return a file in a folder from `new_download_folder`."""
    for path in (project / _FOLDER).glob("*/*"):
        if (path.parent.name, path.name) == (token, name) and path.is_file():
            return path
    raise NotFoundError("This export is gone. Export again.")


def complete_path(start: str) -> list[str]:
    """Return up to 200 paths that begin so; a folder's ends in a separator."""
    pattern = glob.escape(os.path.expanduser(start.replace("\0", ""))) + "*"  # noqa: PTH111
    found = sorted(glob.glob(pattern))[:200]  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return [path + os.sep * Path(path).is_dir() for path in found]
