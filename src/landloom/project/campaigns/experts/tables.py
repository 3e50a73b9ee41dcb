"""The tables of expert review. A change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Float, Index, Integer, Text

from landloom.project.tables import field, link, table

# A task that the consensus leaves to experts has no row here until one of them takes it up.
cases = table(
    "cases",
    link("campaign_id", "campaigns"),
    link("task_id", "tasks"),
    field("reason", Text),
    field("state", Text),  # open, disputed or settled
    field("answers", Integer),  # independent ones, of which two are needed
    Column("how", Text),  # it was settled: agreed, together or alone
    field("note", Text),  # for the volunteers who rated it
    Column("settled", Float),
    Index("ix_cases_task", "task_id", unique=True),
    Index("ix_cases_state", "campaign_id", "state", "id"),
)

# All that experts said. Nothing is deleted.
opinions = table(
    "opinions",
    link("campaign_id", "campaigns"),
    link("task_id", "tasks", index=True),
    link("person_id", "people", index=True),
    field("kind", Text),  # answer, proposal, confirmation, alone or reopening
    Column("choices", JSON(none_as_null=True)),
    Column("confidence", Integer),
    Column("seconds", Float),
    Column("notes", JSON(none_as_null=True)),  # as a rating's
    field("stands", Boolean),  # until the case is reopened, or another proposal is made
    field("at", Float),
)

# The case that an expert is looking at.
claims = table(
    "claims",
    link("campaign_id", "campaigns"),
    link("task_id", "tasks"),
    link("person_id", "people"),
    field("until", Float),
    Index("ix_claims_person", "campaign_id", "person_id", unique=True),
)
