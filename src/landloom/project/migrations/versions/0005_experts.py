"""Experts' answers."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _create(name: str, links: dict[str, str], *columns: sa.Column[Any]) -> None:
    links = {"campaign_id": "campaigns", "task_id": "tasks"} | links
    op.create_table(
        name,
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(column, sa.Integer(), nullable=False) for column in links),
        *columns,
        *(
            sa.ForeignKeyConstraint([column], [f"{target}.id"], name=op.f(f"fk_{name}_{column}"))
            for column, target in links.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    """Make the tables."""
    _create(
        "cases",
        {},
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("answers", sa.Integer(), nullable=False),
        sa.Column("how", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("settled", sa.Float(), nullable=True),
    )
    op.create_index("ix_cases_task", "cases", ["task_id"], unique=True)
    op.create_index("ix_cases_state", "cases", ["campaign_id", "state", "id"])
    _create(
        "opinions",
        {"person_id": "people"},
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("confidence", sa.Integer(), nullable=True),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("stands", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
    )
    op.create_index(op.f("ix_opinions_task_id"), "opinions", ["task_id"])
    op.create_index(op.f("ix_opinions_person_id"), "opinions", ["person_id"])
    _create("claims", {"person_id": "people"}, sa.Column("until", sa.Float(), nullable=False))
    op.create_index("ix_claims_person", "claims", ["campaign_id", "person_id"], unique=True)
