"""The tables of campaigns. A change here needs a migration.

A *choice* is a class's code, 'maybe' or 'cannot-tell'; a list of them has one for each season.
Times are seconds since 1970, UTC.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    Index,
    Integer,
    Table,
    Text,
    text,
)

from landloom.project.tables import field, link, metadata, table

_OPTIONAL = JSON(none_as_null=True)
TICKETS = 2**32
"""A ticket is a member's id times this, plus a count from 1, so a person's lie together."""


def _where(name: str, condition: str, *columns: str) -> Index:
    return Index(name, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


campaigns = table(
    "campaigns",
    field("state", Text),
    field("plan", JSON),
    field("legend", JSON),
    field("origin", JSON),  # where the tasks came from
    field("folder", Text),  # of its pictures, inside the project's folder 'campaigns'
    field("revision", Text),  # changes with every change to this row
    field("created", Float),
)

# Tasks are dealt by id, and so are stored shuffled.
tasks = table(
    "tasks",
    link("campaign_id", "campaigns"),
    field("number", Integer),  # its place as it was given
    field("name", Text),
    field("use", Text),  # work, gold, test, exam or practice
    Column("lon", Float),
    Column("lat", Float),
    Column("outline", _OPTIONAL),  # a GeoJSON geometry, in degrees
    Column("picture", Text),  # a file in the campaign's folder
    link("item_id", "items", nullable=True),  # the explorer's patch
    Column("extra", _OPTIONAL),  # the upload's other columns; never shown to those who answer
    Column("gold", _OPTIONAL),  # the right codes, for every use but work
    field("note", Text),  # shown after practice
    Column("suggestion", Integer),
    Column("ruling", _OPTIONAL),  # the experts' choices; 'cannot-tell' is unclassifiable
    field("wanted", Integer),  # people
    field("taken", Integer),  # by answers and by leases that have not run out
    field("tally", JSON),  # people by their first choice, which is a key as text
    field("state", Text),  # these three are the consensus when it was last worked out
    Column("code", Integer),
    Column("confidence", Float),
    Index("ix_tasks_name", "campaign_id", "name", unique=True),
    Index("ix_tasks_use", "campaign_id", "use", "id"),
    Index("ix_tasks_state", "campaign_id", "state"),
    _where("ix_tasks_open", "taken < wanted", "campaign_id", "id"),
)

members = table(
    "members",
    link("campaign_id", "campaigns"),
    link("person_id", "people"),
    field("joined", Float),
    field("excluded", Boolean),  # their ratings are kept, but do not count
    field("progress", JSON),  # see `Progress`
    Index("ix_members_person", "person_id", "campaign_id", unique=True),
)

leases = Table(
    "leases",
    metadata,
    Column("ticket", BigInteger, primary_key=True, autoincrement=False),
    field("member_id", Integer),
    link("task_id", "tasks"),
    field("phase", Text),
    field("step", Integer),
    Column("suggested", Integer),
    field("holds", Boolean),  # one of its task's places
    Column("until", Float, index=True),  # none once it has run out; a late answer is still taken
    _where("ix_leases_held", "until IS NOT NULL", "member_id"),
)

ratings = table(
    "ratings",
    field("ticket", BigInteger),
    link("campaign_id", "campaigns"),
    link("member_id", "members"),
    link("task_id", "tasks"),
    field("phase", Text),  # practice, test, exam or work
    field("step", Integer),  # the cycle's place in the person's order, or the exam's attempt
    field("choices", JSON),
    field("again", Boolean),  # the person had answered it in this phase and step
    field("withdrawn", Boolean),
    field("points", Integer),
    field("at", Float),
    Column("seconds", Float),
    Column("confidence", Integer),  # 1 to 5
    Column("suggested", Integer),  # the code that was shown
    Column("notes", _OPTIONAL),  # any comment, measures, and views that were seen
    Index("ix_ratings_ticket", "ticket", unique=True),
    Index("ix_ratings_task", "task_id", "member_id"),
    _where("ix_ratings_withdrawn", "withdrawn", "campaign_id"),
)

# What the watcher has worked out, for the server to show.
digests = Table(
    "digests",
    metadata,
    link("campaign_id", "campaigns", primary_key=True),
    Column("kind", Text, primary_key=True),
    field("asked", Float),
    Column("made", Float),
    Column("content", _OPTIONAL),
)
