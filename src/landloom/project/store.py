"""A project's folder and database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock, local
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, Executable, Float, Table, func, insert, inspect, select, text
from sqlalchemy.exc import DatabaseError, DataError, OperationalError

from landloom.errors import NotFoundError, OptionError, OutputError, ProjectError
from landloom.project import tables
from landloom.project.databases import DATABASE, SQLite, database_of

__all__ = ["DATABASE", "LAND_COVER", "OWNER", "Store", "write_secret"]

OWNER, LAND_COVER = 1, 1
"""The person and the question that every project starts with."""
restorations = tables.table("restorations", tables.field("at", Float))
_ERA = select(func.max(restorations.c.id))


def write_secret(path: Path, secret: str) -> None:
    """Write a file that only its owner can read."""
    with open(
        path, "w", encoding="utf-8", opener=lambda name, how: os.open(name, how, 0o600)
    ) as file:
        file.write(secret)


def _cause(error: DatabaseError) -> str:
    return str(error.orig).splitlines()[0].rstrip(".")


class Store:
    """Opens a project's database, and brings it to this version's schema.

    Args:
        folder: The project's.
        new: Refuse a database that holds anything.
    """

    def __init__(self, folder: Path, *, new: bool = False) -> None:
        self.folder, self.database = folder, database_of(folder)
        self._engine, self._lock, self._open = self.database.engine, RLock(), local()
        try:
            self._migrate(new)
        except Exception as error:
            self.close()
            if isinstance(error, CommandError):
                message = f"{folder} was made by a newer Landloom. Upgrade to open it."
                raise ProjectError(message) from error
            if isinstance(error, DatabaseError):
                broken = isinstance(self.database, SQLite) and not isinstance(
                    error, OperationalError
                )
                fault = "is damaged" if broken else "cannot be opened"
                raise ProjectError(f"{self.database.name} {fault}: {_cause(error)}.") from error
            raise

    def _migrate(self, new: bool) -> None:
        config = Config()
        config.set_main_option("script_location", "landloom.project:migrations")
        with self._engine.connect() as connection:
            present = inspect(connection).get_table_names()
            if new and present:
                raise ProjectError(f"{self.database.name} holds tables. Give an empty database.")
            # A project that is up to date opens without waiting for a writer.
            if "alembic_version" in present:
                version = connection.scalar(text("SELECT version_num FROM alembic_version"))
                if version == ScriptDirectory.from_config(config).get_current_head():
                    return
        with self.writing() as config.attributes["connection"]:
            command.upgrade(config, "head")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if ongoing := getattr(self._open, "connection", None):
            yield ongoing
        else:
            with self._engine.connect() as connection:
                yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Read the database as it is at one moment, while others go on writing."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql(self.database.snapshot)
            yield connection

    @property
    def is_writing(self) -> bool:
        """Whether this thread may see changes that are not committed yet."""
        return getattr(self._open, "connection", None) is not None

    @property
    def era(self) -> int | None:
        """Changes when a backup is restored, after which nothing remembered can be trusted."""
        return self.rows(_ERA)[0][0]

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which excludes all other writers. An inner one is part of the outer."""
        if self.is_writing:
            yield self._open.connection
            return
        try:
            with self._lock, self._engine.begin() as connection:
                connection.exec_driver_sql(self.database.begin)
                self._open.connection = connection
                yield connection
        except OperationalError as error:
            raise OutputError(
                f"The project cannot be saved: {_cause(error)}. Nothing was changed."
            ) from error
        except DataError as error:
            raise OptionError(f"This cannot be stored: {_cause(error)}.") from error
        finally:
            self._open.connection = None

    def rows(self, query: Executable, values: dict[str, Any] | None = None) -> list[Any]:
        with self._connection() as connection:
            return list(connection.execute(query, values).all())

    def where(self, table: Table, **values: Any) -> list[Any]:
        """Return the rows with these values, oldest first."""
        return self.rows(select(table).filter_by(**values).order_by(table.c.id))

    def one(self, table: Table, noun: str, **values: Any) -> Any:
        """Return the row with these values, or say that there is no such `noun`."""
        try:
            found = self.where(table, **values)
        except (DataError, OverflowError):  # no row has a value that its column cannot hold
            found = []
        if not found:
            raise NotFoundError(f"The project has no such {noun}. It may have been removed.")
        return found[0]

    def run(self, statement: Executable) -> None:
        with self.writing() as connection:
            connection.execute(statement)

    def add(self, table: Table, **values: Any) -> int:
        """Insert a row, and return its id."""
        with self.writing() as connection:
            return connection.execute(
                insert(table).values(values).returning(table.c.id)
            ).scalar_one()

    def add_many(self, table: Table, columns: list[str], rows: list[tuple[Any, ...]]) -> None:
        """Insert plain tuples, in the table's order of columns; five times quicker than dicts."""
        with self.writing() as connection:
            self.database.insert(connection, table, columns, rows)
