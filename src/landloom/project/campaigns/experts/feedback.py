"""Experts' rulings, for the people who rated those tasks."""

import time
from dataclasses import dataclass

from sqlalchemy import func, select

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Choice
from landloom.project.campaigns.experts.tables import cases
from landloom.project.campaigns.members import find_member
from landloom.project.people.persons import Person

PAGE = 24
_tasks, _ratings, _leases, _cases = tables.tasks.c, tables.ratings.c, tables.leases.c, cases.c


@dataclass(frozen=True)
class Reviewed:
    """Someone's own answer beside the experts'.

    Attributes:
        ticket: Theirs, which fetches the picture. `number` counts their own tasks.
        agrees: None where they were unsure, or the experts found it unclassifiable.
    """

    ticket: int
    number: int
    choices: list[Choice]
    ruling: list[Choice]
    agrees: bool | None
    note: str


@dataclass(frozen=True)
class Reviews:
    """A page of someone's feedback, the latest first, and how much they have in all."""

    total: int
    shown: list[Reviewed]


def _agrees(choices: list[Choice], ruling: list[Choice]) -> bool | None:
    return choices == ruling if all(isinstance(c, int) for c in (*choices, *ruling)) else None


def read_feedback(campaign: Campaign, person: Person, start: int = 0) -> Reviews:
    """Return the rulings on work tasks that someone rated.

    A ruled task is dealt no more. While anyone still holds it, it is kept back from all, so that
    its answer cannot be passed on.
    """
    if not (member := find_member(campaign, person.id)):
        return Reviews(0, [])
    held = select(_leases.task_id).where(_leases.until > time.time(), _leases.phase == "work")
    query = (
        select(_ratings.ticket, _ratings.choices, _tasks.ruling, _cases.note)
        .select_from(cases.join(tables.tasks).join(tables.ratings))
        .where(_cases.campaign_id == campaign.id, _cases.state == "settled")
        .where(_tasks.use.in_(["work", "practice"]), _tasks.ruling.is_not(None))
        .where(_ratings.member_id == member.id, _ratings.phase == "work")
        .where(_ratings.ticket.between(member.ticket(1), member.ticket(member.progress.dealt)))
        .where(~_ratings.withdrawn, ~_ratings.again, _tasks.id.not_in(held))
    )
    total = campaign.store.rows(select(func.count()).select_from(query.subquery()))[0][0]
    page = query.order_by(_cases.settled.desc(), _cases.id).offset(start).limit(PAGE)
    shown = [
        Reviewed(ticket, member.number(ticket), own, ruled, _agrees(own, ruled), note)
        for ticket, own, ruled, note in campaign.store.rows(page)
    ]
    return Reviews(total, shown)
