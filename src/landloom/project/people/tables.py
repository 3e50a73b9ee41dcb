"""The tables of accounts. A change here needs a migration.

A *digest* is the SHA-256 of a token, so a copy of the database lets nobody log in.
"""

from sqlalchemy import Column, Float, Index, Integer, Table, Text

from landloom.project.tables import field, link, metadata, table

passwords = Table(
    "passwords", metadata, link("person_id", "people", primary_key=True), field("hash", Text)
)
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    link("person_id", "people", index=True),
    field("expires", Float),
)
resets = Table(
    "resets",
    metadata,
    Column("digest", Text, primary_key=True),
    link("person_id", "people", index=True),
    field("expires", Float),
)
invitations = table(
    "invitations",
    field("digest", Text),
    Column("token", Text),  # only of volunteers' links, which are public and are shown again
    field("role", Text),
    link("campaign_id", "campaigns", nullable=True),
    field("places", Integer),
    field("used", Integer),
    field("expires", Float),
    Index("ix_invitations_digest", "digest", unique=True),
)

# One row, which counts the changes that make a server's memory of sessions stale.
account_changes = Table("account_changes", metadata, field("total", Integer))
