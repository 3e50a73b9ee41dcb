"""Accounts."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _person(table: str) -> tuple[sa.Column[int], sa.ForeignKeyConstraint]:
    return (
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=f"fk_{table}_person_id"),
    )


def upgrade() -> None:
    """Make the tables."""
    op.add_column("people", sa.Column("name_key", sa.Text()))
    op.add_column(
        "people", sa.Column("anonymised", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute("UPDATE people SET name_key = 'owner' WHERE id = 1")
    op.create_index("ix_people_name_key", "people", ["name_key"], unique=True)
    op.create_table(
        "passwords",
        *_person("passwords"),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("person_id", name="pk_passwords"),
    )
    for name in ("sessions", "resets"):
        op.create_table(
            name,
            sa.Column("digest", sa.Text(), nullable=False),
            *_person(name),
            sa.Column("expires", sa.Float(), nullable=False),
            sa.PrimaryKeyConstraint("digest", name=f"pk_{name}"),
        )
        op.create_index(f"ix_{name}_person_id", name, ["person_id"])
    op.create_table(
        "invitations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("token", sa.Text()),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Integer()),
        sa.Column("places", sa.Integer(), nullable=False),
        sa.Column("used", sa.Integer(), nullable=False),
        sa.Column("expires", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name="fk_invitations_campaign_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_invitations"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_invitations_digest", "invitations", ["digest"], unique=True)
    op.create_table("account_changes", sa.Column("total", sa.Integer(), nullable=False))
    op.execute("INSERT INTO account_changes (total) VALUES (0)")
