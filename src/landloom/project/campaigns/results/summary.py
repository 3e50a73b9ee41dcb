"""How far a campaign's labels have come, as the consensus last stood."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import func, select

from landloom.crowd.rules import SETTLED
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.experts.queue import doubtful
from landloom.project.campaigns.experts.tables import cases

Product = Literal["ratings", "labels", "training", "reference", "outlines", "experts"]
"""What can be exported."""
Standing = Literal["crowd", "expert", "gold", "unclassifiable", "doubtful", "open"]
"""The first three say who settled a task with a class. A 'doubtful' one needs an expert."""


@dataclass(frozen=True)
class ClassCount:
    """The tasks that are settled as one class."""

    code: int
    tasks: int


@dataclass(frozen=True)
class ResultSummary:
    """What is settled and what is not.

    Attributes:
        placed: Whether any task has a place.
        explorer: Whether the tasks are patches of the explorer.
    """

    tasks: dict[Standing, int]
    classes: list[ClassCount]
    validation: bool
    placed: bool
    explorer: bool


def summarise(campaign: Campaign) -> ResultSummary:
    """Count the work and gold tasks. One that experts dispute is not settled."""
    tasks = tables.tasks.c
    keys = (tasks.use, tasks.state, tasks.code, cases.c.state, doubtful().label("doubtful"))
    query = select(*keys, func.count(), func.count(tasks.lon)).where(
        tasks.campaign_id == campaign.id
    )
    query = query.where(tasks.use.in_(["work", "gold"]) | tasks.ruling.is_not(None))
    found = campaign.store.rows(query.outerjoin_from(tables.tasks, cases).group_by(*keys))
    standings, classes = Counter[Standing](), Counter[int]()
    for use, state, code, case, is_doubtful, count, _ in found:
        standing: Standing = "gold" if use == "gold" else "expert" if case == "settled" else "crowd"
        if case == "disputed" or is_doubtful:
            standing = "doubtful"
        elif state != SETTLED:
            standing = "open"
        elif code is None:
            standing = "unclassifiable"
        else:
            classes[code] += count
        standings[standing] += count
    return ResultSummary(
        dict(standings),
        [ClassCount(code, classes[code]) for code in campaign.legend.codes if classes[code]],
        campaign.plan.validation,
        any(row[-1] for row in found),
        "branch" in campaign.origin,
    )
