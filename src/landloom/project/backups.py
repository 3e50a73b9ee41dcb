"""A project in one file, and back again. Both work while it is being served.

The file is a zip of the project's own folders and of an SQLite database, whichever the project
uses. So a backup also moves a project between SQLite and PostgreSQL.
"""

import os
import secrets
import shutil
import sqlite3
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from sqlalchemy import JSON, Connection, Table, Text, cast, delete, select, tuple_

from landloom.errors import OptionError, OutputError, ProjectError, listing
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.project import tables
from landloom.project.campaigns.members import skip_tickets
from landloom.project.campaigns.tables import members
from landloom.project.databases import ADDRESS, DATABASE, SQLite, is_project
from landloom.project.people.sessions import Sessions
from landloom.project.people.tables import invitations
from landloom.project.project import FOLDERS, Project
from landloom.project.store import Store, restorations

_CHUNK = 70_000  # rows; more than there are classes, which may point to later ones
_OWN = ("restorations", "account_changes")  # counters that running servers watch
_LEFT_BEHIND = ("sessions", "resets")  # they may have been ended since


@dataclass(frozen=True)
class Restored:
    """The project's folder and, if one was replaced, a backup of what it held."""

    project: Path
    replaced: Path | None


def _copy(source: Connection, target: Store) -> None:
    """Replace all that one database holds with another's, in one transaction."""
    every = [table for table in tables.metadata.sorted_tables if table.name not in _OWN]
    with target.writing() as connection:
        target.database.empty(connection, every)
        for table in (table for table in every if table.name not in _LEFT_BEHIND):
            plain = (cast(own, Text) if isinstance(own.type, JSON) else own for own in table.c)
            query = select(*plain).order_by(*table.primary_key)
            for rows in _pages(source, query, table):
                target.add_many(table, table.c.keys(), rows)
            if "id" in table.c and table.name != "items":
                target.database.skip_ids(connection, table, 0)


def _pages(source: Connection, query: Any, table: Table) -> Iterator[list[tuple[Any, ...]]]:
    """Page by key, so that no driver holds a whole table."""
    key, page = tuple_(*table.primary_key), query
    places = [table.c.keys().index(column.name) for column in table.primary_key]
    while rows := [*map(tuple, source.execute(page.limit(_CHUNK)))]:
        yield rows
        page = query.where(key > tuple(rows[-1][place] for place in places))


def _snapshot(store: Store, folder: Path) -> Path:
    with store.snapshot() as source:
        if isinstance(store.database, SQLite):
            with closing(sqlite3.connect(folder / DATABASE)) as copy:
                source.connection.backup(copy)
        else:
            with closing(Store(folder)) as target:
                _copy(source, target)
    return folder / DATABASE


def backup(folder: StrPath, output: StrPath | None = None, *, overwrite: bool = False) -> Path:
    """Write a project's database, as it is at one moment, and the files that the project made.

    Your own imagery, which a project only points to, is not copied.

    Args:
        folder: The project's.
        output: A .zip file; by default one in the project's folder 'backups', named by the time.
        overwrite: Replace an existing file.
    """
    with Project(folder) as project, Outputs(overwrite=overwrite) as outputs:
        usual = project.folder / "backups" / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"[:-3]
        path = Path(output or f"{usual}.zip")
        if path.suffix.lower() != ".zip" or any(
            path.resolve().is_relative_to(project.folder.resolve() / own) for own in FOLDERS
        ):
            raise OptionError(f"A backup is a .zip file outside {listing(FOLDERS)}, not {path}.")
        (staged := outputs.claim(path)).touch(0o600)  # it holds the hashes of passwords
        with (
            tempfile.TemporaryDirectory(dir=staged.parent) as scratch,
            ZipFile(staged, "w", ZIP_STORED, strict_timestamps=False) as archive,
        ):
            archive.write(_snapshot(project.store, Path(scratch)), DATABASE, ZIP_DEFLATED, 1)
            for file in (file for own in FOLDERS for file in (project.folder / own).rglob("*")):
                name = file.relative_to(project.folder)
                if not any(part.startswith(".") for part in name.parts):  # as unfinished ones do
                    with suppress(FileNotFoundError):  # removed meanwhile
                        archive.write(file, name)
    return path


@contextmanager
def _unpacked(file: StrPath, beside: Path) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(prefix=".landloom-", dir=beside) as scratch:
        try:
            with ZipFile(file) as archive:
                ours = [own for own in archive.infolist() if own.filename.split("/")[0] in FOLDERS]
                ours = [
                    own for own in ours if ".." not in own.filename.replace("\\", "/").split("/")
                ]
                ours.append(archive.getinfo(DATABASE))
                if sum(own.file_size for own in ours) > shutil.disk_usage(scratch).free:
                    raise OutputError(f"There is no room in {beside} to unpack {file}.")
                archive.extractall(scratch, ours)
        except (BadZipFile, KeyError, EOFError, zlib.error) as error:
            raise ProjectError(f"{file} is not a Landloom backup, or is damaged.") from error
        with closing(Store(Path(scratch))) as store:
            yield store


def _replace(project: Project, saved: Store) -> None:
    store = project.store
    for name in (name for name in FOLDERS if (saved.folder / name).is_dir()):
        shutil.copytree(
            saved.folder / name, project.folder / name, copy_function=os.replace, dirs_exist_ok=True
        )
    with saved.snapshot() as source, store.writing() as connection, Sessions(store).changing():
        _copy(source, store)
        store.run(delete(invitations).where(invitations.c.role != "volunteer"))
        # Browsers may still hold answers from after the backup. None may fit a new ticket.
        store.database.skip_ids(connection, members, 1_000 + secrets.randbelow(9_000))
        skip_tickets(store, 1_000_000 + secrets.randbelow(9_000_000))
        store.add(restorations, at=time.time())


def _discard(folder: Path) -> None:
    for name in (DATABASE, ADDRESS):
        (folder / name).unlink(missing_ok=True)
    for name in FOLDERS:
        shutil.rmtree(folder / name, ignore_errors=True)


def restore(
    file: StrPath, folder: StrPath, *, database: str | None = None, overwrite: bool = False
) -> Restored:
    """Make a project from a backup, or put a project back to one. Everyone must log in again.

    Args:
        file: What `backup` wrote.
        folder: For the project.
        database: The URL of an empty PostgreSQL database, for a new project to use.
        overwrite: Replace the project that is there, which is backed up first.
    """
    folder = Path(folder).absolute()
    if (exists := is_project(folder)) and (database or not overwrite):
        remedy = "Give a new folder" + ("" if database else ", or add --overwrite to replace it")
        raise OutputError(f"{folder} is a project already. {remedy}.")
    with ExitStack() as undo, ExitStack() as stack:
        nearest = next(own for own in (folder, *folder.parents) if own.is_dir())
        saved = stack.enter_context(_unpacked(file, nearest))
        if not exists:
            Project.create(folder, database=database).close()
            undo.callback(_discard, folder)
        project = stack.enter_context(Project(folder))
        with project.store.writing():  # so that no answer falls between the two
            replaced = backup(folder) if exists else None
            _replace(project, saved)
        undo.pop_all()
    return Restored(folder, replaced)
