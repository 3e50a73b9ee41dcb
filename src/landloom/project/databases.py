"""All that differs between SQLite and PostgreSQL."""

from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Table, create_engine, event, insert, make_url, text
from sqlalchemy.exc import ArgumentError

from landloom.errors import OptionError, ProjectError

DATABASE, ADDRESS = "landloom.sqlite", "landloom.database"
"""A project's folder holds one: the database, or the URL of one on a server."""
_WAIT = 120  # seconds for another writer


class SQLite:
    """A file in the project's folder."""

    begin, snapshot = "BEGIN IMMEDIATE", "BEGIN"

    def __init__(self, path: Path) -> None:
        self.name, url = str(path), URL.create("sqlite", database=str(path))
        self.engine = create_engine(url, connect_args={"timeout": _WAIT}, max_overflow=-1)
        event.listen(self.engine, "connect", self._set_up)

    @staticmethod
    def _set_up(connection: Any, _: object) -> None:
        connection.isolation_level = None  # we begin transactions ourselves
        # With FULL, a commit is on the disk before anyone is told that it was saved.
        for pragma in "journal_mode=WAL synchronous=FULL foreign_keys=ON cache_size=-65536".split():
            connection.execute(f"PRAGMA {pragma}")

    def insert(self, connection: Connection, table: Table, columns: list[str], rows: Any) -> None:
        statement = insert(table).compile(connection, column_keys=columns)
        connection.exec_driver_sql(str(statement), rows)

    def empty(self, connection: Connection, tables: list[Table]) -> None:
        connection.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
        for table in reversed(tables):
            connection.execute(table.delete())

    def skip_ids(self, connection: Connection, table: Table, gap: int) -> None:
        """Make the next id greater, by more than a gap, than any that there has been."""
        change = text("UPDATE sqlite_sequence SET seq = seq + :gap WHERE name = :name")
        if not connection.execute(change, values := {"gap": gap, "name": table.name}).rowcount:
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :gap)"), values)


class PostgreSQL:
    """A database on a server. Writers take turns, as in SQLite, so one reasoning holds for both."""

    begin = "BEGIN; SELECT pg_advisory_xact_lock(1819045229)"
    snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address.strip())
        except (ArgumentError, ValueError):
            url = URL.create("")
        if url.get_backend_name() not in ("postgresql", "postgres") or not url.database:
            raise OptionError("A database's URL is like postgresql://user:password@host/name.")
        self.name = url.set(query={}).render_as_string(hide_password=True)
        settings = f"-c lock_timeout={_WAIT}s -c synchronous_commit=on -c jit=off"
        settings += " -c max_parallel_workers_per_gather=0"  # leave the cores to the answers
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"),
                connect_args={"autocommit": True, "connect_timeout": 10, "options": settings},
                pool_size=10,
                max_overflow=20,
            )
        except ImportError as error:
            raise ProjectError(
                "PostgreSQL needs the extra 'postgres'. In Landloom's folder: "
                'pip install ".[postgres]"'
            ) from error

    def insert(self, connection: Connection, table: Table, columns: list[str], rows: Any) -> None:
        names = ", ".join(f'"{name}"' for name in columns)
        cursor: Any = connection.connection.cursor()
        with cursor, cursor.copy(f'COPY "{table.name}" ({names}) FROM STDIN') as copy:
            for row in rows:
                copy.write_row(row)

    def empty(self, connection: Connection, tables: list[Table]) -> None:
        connection.exec_driver_sql("TRUNCATE " + ", ".join(f'"{own.name}"' for own in tables))

    def skip_ids(self, connection: Connection, table: Table, gap: int) -> None:
        sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
        highest = f'GREATEST(nextval({sequence}), (SELECT max(id) FROM "{table.name}"))'
        connection.exec_driver_sql(f"SELECT setval({sequence}, {highest} + {gap})")


def is_project(folder: Path) -> bool:
    """Whether a folder holds a database, or the address of one."""
    return (folder / DATABASE).is_file() or (folder / ADDRESS).is_file()


def database_of(folder: Path) -> SQLite | PostgreSQL:
    """Return a project's database. Nothing is connected yet."""
    if (folder / ADDRESS).is_file():
        return PostgreSQL((folder / ADDRESS).read_text("utf-8-sig"))
    return SQLite(folder / DATABASE)
