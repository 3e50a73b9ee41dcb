"""The list of imagery."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Make the table, and list the scenes that have been cut into patches."""
    imagery = op.create_table(
        "imagery",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("paths", sa.JSON(), nullable=False),
        sa.Column("reading", sa.JSON(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_imagery")),
        sqlite_autoincrement=True,
    )
    entries: dict[str, dict[str, object]] = {}
    for name, text in op.get_bind().execute(sa.text("SELECT name, recipe FROM sources")):
        if (recipe := json.loads(text))["kind"] == "scene":
            reading = {"bands": recipe["chosen"]} if recipe["chosen"] else {}
            entry = {"name": name, "kind": "files", "paths": recipe["paths"], "reading": reading}
            entries.setdefault(repr(recipe["paths"]), entry)
    op.bulk_insert(imagery, list(entries.values()))
