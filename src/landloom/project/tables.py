"""The database's tables. A change here needs a migration in `migrations/versions`."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

# Named constraints can be altered later, even in SQLite.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def _table(name: str, *columns: Column[Any]) -> Table:
    """Ids are never used again, so that a link to something removed finds nothing else."""
    key = Column("id", Integer, primary_key=True)
    return Table(name, metadata, key, *columns, sqlite_autoincrement=True)


def _field(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _link(name: str, table: str, **options: Any) -> Column[Any]:
    return Column(name, Integer, ForeignKey(f"{table}.id"), **{"nullable": False, **options})


people = _table("people", _field("name", Text))
questions = _table("questions", _field("text", Text), _field("answer", Text))

# Labels point to a class's id, so they survive a change of its code, name or parent.
classes = _table(
    "classes",
    _field("code", Integer),
    _field("name", Text),
    _field("colour", Text),
    _link("parent_id", "classes", nullable=True),
    _field("description", Text),
    _field("code_given", Boolean),  # by a person or a file, and so a number that others may use
    _field("removed", Boolean),
)

imagery = _table(
    "imagery",
    _field("name", Text),
    _field("kind", Text),  # files, fetched or composite
    _field("paths", JSON),
    _field("reading", JSON),
    Column("folder", Text),  # of files that the project made
)

datasets = _table("datasets", _field("name", Text))
sources = _table(
    "sources",
    _link("dataset_id", "datasets"),
    _field("name", Text),
    _field("first_item", Integer),  # its items have consecutive ids, in the order of its vectors
    _field("count", Integer),
    _field("recipe", JSON),
)
items = Table(
    "items", metadata, Column("id", Integer, primary_key=True), _link("source_id", "sources")
)

branches = _table(
    "branches",
    _link("dataset_id", "datasets"),
    _link("parent_id", "branches", nullable=True),
    _field("name", Text),
    Column("members", LargeBinary),  # rows of the parent, as little-endian int32
    _field("base", Integer),  # the parent's version when it was made
    _field("removed", Boolean),
)

# Acts and labels are only ever added. An undo is an act too, and has no labels.
acts = _table(
    "acts",
    _link("branch_id", "branches", index=True),
    _link("person_id", "people"),
    _field("kind", Text),  # label, import, accept, merge, undo or redo
    _link("merged_id", "branches", nullable=True),
    _field("count", Integer),
    _field("at", Float),  # seconds since 1970, UTC
)
labels = Table(
    "labels",
    metadata,
    _link("act_id", "acts", primary_key=True),
    _link("item_id", "items", primary_key=True),
    _link("question_id", "questions", primary_key=True),
    Column("period", Text, primary_key=True),  # ISO 8601; empty for the date of the imagery
    _field("answer", Text),  # class, fraction, count, measure, outline, cannot-tell or withdrawn
    _link("class_id", "classes", nullable=True),
    Column("value", JSON(none_as_null=True)),  # of a fraction, count, measure or outline
    _field("how", Text),  # drawn, bulk, suggested, crowd, expert or imported
    _link("given_in", "acts", nullable=True),  # for a merged label, who gave it and when
    sqlite_with_rowid=False,
)

layouts = _table(
    "layouts",
    _link("branch_id", "branches", index=True),
    _field("method", Text),
    _field("settings", JSON),
    _field("count", Integer),
    _field("iterations", JSON),  # those that are recorded
)
predictions = _table(
    "predictions",
    _link("dataset_id", "datasets"),
    _field("name", Text),
    _field("classes", LargeBinary),  # a class's id for each patch, as little-endian uint16
)
spot_checks = _table(
    "spot_checks",
    _link("branch_id", "branches"),
    _field("version", Integer),
    _field("of", Text),
    _field("population", Integer),
    _field("rows", JSON),
    _field("suggested", JSON),
)
jobs = _table(
    "jobs",
    _field("kind", Text),
    _field("title", Text),
    _field("state", Text),
    _field("outcome", JSON),
)
