"""The database's tables. A change here needs a migration in `migrations/versions`."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

# Named constraints can be altered later, even in SQLite.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def table(name: str, *columns: Column[Any] | Index) -> Table:
    """Ids are never used again, so that a link to something removed finds nothing else."""
    key = Column("id", Integer, primary_key=True)
    return Table(name, metadata, key, *columns, sqlite_autoincrement=True)


def field(name: str, kind: Any) -> Column[Any]:
    """A column that must have a value."""
    return Column(name, kind, nullable=False)


def link(name: str, target: str, **options: Any) -> Column[Any]:
    """A column of another table's ids."""
    return Column(name, Integer, ForeignKey(f"{target}.id"), **{"nullable": False, **options})


people = table(
    "people",
    field("name", Text),
    Column("role", Text, nullable=False, server_default="organiser"),  # or expert or volunteer
    Column("facts", JSON, nullable=False, server_default="{}"),  # education and experience
    Column("simulated", Boolean, nullable=False, server_default=false()),
    Column("name_key", Text),  # what makes two nicknames the same; none once anonymised
    Column("anonymised", Boolean, nullable=False, server_default=false()),
    Index("ix_people_name_key", "name_key", unique=True),
)
questions = table("questions", field("text", Text), field("answer", Text))

# Labels point to a class's id, so they survive a change of its code, name or parent.
classes = table(
    "classes",
    field("code", Integer),
    field("name", Text),
    field("colour", Text),
    link("parent_id", "classes", nullable=True),
    field("description", Text),
    field("code_given", Boolean),  # by a person or a file, and so a number that others may use
    field("removed", Boolean),
)

imagery = table(
    "imagery",
    field("name", Text),
    field("kind", Text),  # files, fetched or composite
    field("paths", JSON),
    field("reading", JSON),
    Column("folder", Text),  # of files that the project made
)

datasets = table("datasets", field("name", Text))
sources = table(
    "sources",
    link("dataset_id", "datasets"),
    field("name", Text),
    field("first_item", Integer),  # its items have consecutive ids, in the order of its vectors
    field("count", Integer),
    field("recipe", JSON),
)
items = Table(
    "items", metadata, Column("id", Integer, primary_key=True), link("source_id", "sources")
)

branches = table(
    "branches",
    link("dataset_id", "datasets"),
    link("parent_id", "branches", nullable=True),
    field("name", Text),
    Column("members", LargeBinary),  # rows of the parent, as little-endian int32
    field("base", Integer),  # the parent's version when it was made
    field("removed", Boolean),
)

# Acts and labels are only ever added. An undo is an act too, and has no labels.
acts = table(
    "acts",
    link("branch_id", "branches", index=True),
    link("person_id", "people"),
    field("kind", Text),  # label, import, accept, merge, undo or redo
    link("merged_id", "branches", nullable=True),
    field("count", Integer),
    field("at", Float),  # seconds since 1970, UTC
)
labels = Table(
    "labels",
    metadata,
    link("act_id", "acts", primary_key=True),
    link("item_id", "items", primary_key=True),
    link("question_id", "questions", primary_key=True),
    Column("period", Text, primary_key=True),  # ISO 8601; empty for the date of the imagery
    field("answer", Text),  # class, fraction, count, measure, outline, cannot-tell or withdrawn
    link("class_id", "classes", nullable=True),
    Column("value", JSON(none_as_null=True)),  # of a fraction, count, measure or outline
    field("how", Text),  # drawn, bulk, suggested, crowd, expert or imported
    link("given_in", "acts", nullable=True),  # for a merged label, who gave it and when
    sqlite_with_rowid=False,
)

layouts = table(
    "layouts",
    link("branch_id", "branches", index=True),
    field("method", Text),
    field("settings", JSON),
    field("count", Integer),
    field("iterations", JSON),  # those that are recorded
)
predictions = table(
    "predictions",
    link("dataset_id", "datasets"),
    field("name", Text),
    field("classes", LargeBinary),  # a class's id for each patch, as little-endian uint16
)
spot_checks = table(
    "spot_checks",
    link("branch_id", "branches"),
    field("version", Integer),
    field("of", Text),
    field("population", Integer),
    field("rows", JSON),
    field("suggested", JSON),
)
jobs = table(
    "jobs",
    field("kind", Text),
    field("title", Text),
    field("state", Text),
    field("outcome", JSON),
)
