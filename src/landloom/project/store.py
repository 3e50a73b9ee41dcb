"""A project's folder and database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock, local
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Executable, Table, create_engine, event, insert, select
from sqlalchemy.exc import DatabaseError, OperationalError

from landloom.errors import NotFoundError, OutputError, ProjectError

DATABASE = "landloom.sqlite"
OWNER, LAND_COVER = 1, 1
"""The person and the question that every project starts with."""


def _set_up(connection: Any, _: object) -> None:
    connection.isolation_level = None  # we begin transactions ourselves
    # With FULL, a commit is on the disk before anyone is told that it was saved.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "cache_size=-65536"):
        connection.execute(f"PRAGMA {pragma}")


class Store:
    """Opens a project's database, and brings it to this version's schema."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock, self._open = RLock(), local()
        url = URL.create("sqlite", database=str(folder / DATABASE))
        self._engine = create_engine(url, connect_args={"timeout": 120}, max_overflow=-1)
        event.listen(self._engine, "connect", _set_up)
        config = Config()
        config.set_main_option("script_location", "landloom.project:migrations")
        try:
            with self.writing() as config.attributes["connection"]:
                command.upgrade(config, "head")
        except CommandError as error:
            raise ProjectError(
                f"{folder} was made by a newer Landloom. Upgrade to open it."
            ) from error
        except DatabaseError as error:
            raise ProjectError(f"{folder / DATABASE} is damaged: {error.orig}.") from error

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if ongoing := getattr(self._open, "connection", None):
            yield ongoing
        else:
            with self._engine.connect() as connection:
                yield connection

    @property
    def is_writing(self) -> bool:
        """Whether this thread may see changes that are not committed yet."""
        return getattr(self._open, "connection", None) is not None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which excludes all other writers. An inner one is part of the outer."""
        if self.is_writing:
            yield self._open.connection
            return
        try:
            with self._lock, self._engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                self._open.connection = connection
                yield connection
        except OperationalError as error:
            raise OutputError(
                f"The project cannot be saved: {error.orig}. Nothing was changed."
            ) from error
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
        if not (found := self.where(table, **values)):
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
            statement = insert(table).compile(connection, column_keys=columns)
            connection.exec_driver_sql(str(statement), rows)
