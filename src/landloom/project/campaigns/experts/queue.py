"""Which tasks wait for experts, and which one each of them gets next."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, delete, exists, func, select

from landloom.crowd.rules import NEEDS_EXPERT, SETTLED, TIED
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.experts.tables import cases, claims, opinions
from landloom.project.people.persons import Person

Reason = Literal[
    "undecided",
    "tied",
    "stopped",
    "sent",
    "broad",
    "low consistency",
    "best volunteers against the majority",
    "best volunteers against each other",
    "split vote",
    "many maybes",
    "easy",
]
"""'stopped' with the campaign, or 'sent' by an organiser. The last five are the study's checks."""
EXPERTS = 2
"""The independent answers that a case needs."""

_tasks, _cases, _claims, _opinions = tables.tasks.c, cases.c, claims.c, opinions.c


@dataclass(frozen=True)
class Queue:
    """A campaign's cases, as one expert sees them.

    Attributes:
        waiting: For their answer.
        answered: By them, and not yet by a second expert.
        disputed: To settle together.
        settled: By experts.
    """

    waiting: int
    answered: int
    disputed: int
    settled: int


def doubtful() -> ColumnElement[bool]:
    """A tie is still the crowd's while someone holds the task, or is yet to be given it."""
    held = select(tables.leases.c.task_id).where(tables.leases.c.holds)
    tied = (_tasks.state == TIED) & (_tasks.taken >= _tasks.wanted) & _tasks.id.not_in(held)
    return (_tasks.state == NEEDS_EXPERT) | tied


def without_case(campaign: Campaign) -> Select[Any]:
    """Select the ids of the work tasks that no expert has taken up, nor been sent."""
    work = select(_tasks.id).filter_by(campaign_id=campaign.id, use="work")
    return work.where(_tasks.ruling.is_(None), ~exists().where(_cases.task_id == _tasks.id))


def _left(campaign: Campaign) -> Select[Any]:
    """Select those of them that the crowd will not settle."""
    stopped = campaign.state in ("paused", "closed")
    return without_case(campaign).where(_tasks.state != SETTLED if stopped else doubtful())


def answered_by(person: Person) -> ColumnElement[bool]:
    """Whether someone has given a case one of its independent answers."""
    own = (_opinions.person_id == person.id, _opinions.kind == "answer")
    return exists().where(_opinions.task_id == _cases.task_id, *own)


def _open(campaign: Campaign, person: Person) -> Select[Any]:
    """Select the stored cases that want their answer. One sent as unsettled may be so no more."""
    needed = (_cases.answers > 0) | (_cases.reason != "sent") | (_tasks.state != SETTLED)
    query = select(_cases.task_id).filter_by(campaign_id=campaign.id, state="open")
    return query.join(tables.tasks).where(_tasks.use == "work", needed, ~answered_by(person))


def count_queue(campaign: Campaign, person: Person) -> Queue:
    """Count the cases at each stage."""
    ours = select(_cases.id).filter_by(campaign_id=campaign.id)
    queries = (
        _left(campaign),
        _open(campaign, person),
        ours.filter_by(state="open").where(answered_by(person)),
        ours.filter_by(state="disputed"),
        ours.filter_by(state="settled"),
    )
    left, sent, *rest = (
        campaign.store.rows(select(func.count()).select_from(query.subquery()))[0][0]
        for query in queries
    )
    return Queue(left + sent, *rest)


def is_waiting(campaign: Campaign, person: Person, task_id: int) -> bool:
    """Whether a task wants their answer."""
    queries = _left(campaign), _open(campaign, person)
    return any(campaign.store.rows(query.where(_tasks.id == task_id)) for query in queries)


def _candidates(campaign: Campaign, person: Person, claimed: list[int]) -> list[int]:
    """Begun cases come first, and tasks that only lack ratings last.

    The rest go by id, which is random, so that a case's turn says nothing of its reason.
    """

    def first(query: Select[Any]) -> list[int]:
        query = query.order_by(query.selected_columns[0]).limit(len(claimed) + 10)
        return [row[0] for row in campaign.store.rows(query)]

    stored = _open(campaign, person)
    fresh = sorted(first(stored) + first(without_case(campaign).where(doubtful())))
    rest = first(_left(campaign)) if campaign.state in ("paused", "closed") else []
    return first(stored.where(_cases.answers > 0)) + claimed + fresh + rest


def _has_room(campaign: Campaign, person: Person, task_id: int, now: float) -> bool:
    others = select(_claims.id).filter_by(campaign_id=campaign.id, task_id=task_id)
    looking = campaign.store.rows(others.where(_claims.until > now, _claims.person_id != person.id))
    answers = sum(case.answers for case in campaign.store.where(cases, task_id=task_id))
    return len(looking) + answers < EXPERTS and is_waiting(campaign, person, task_id)


def next_case(campaign: Campaign, person: Person, now: float | None = None) -> int | None:
    """Keep a task for an expert, and return its id: the same until they answer it.

    Two experts are steered to one case, and a third to another.
    """
    store, now = campaign.store, time.time() if now is None else now
    held = store.where(claims, campaign_id=campaign.id)
    own = [claim.task_id for claim in held if claim.person_id == person.id]
    found = _candidates(campaign, person, [claim.task_id for claim in held if claim.until > now])
    with store.writing():  # the search above may be long, and so keeps no writer waiting
        task_id = next((t for t in own + found if _has_room(campaign, person, t, now)), None)
        keys = {"campaign_id": campaign.id, "person_id": person.id}
        store.run(delete(claims).filter_by(**keys))
        if task_id:
            store.add(claims, task_id=task_id, until=now + 60 * campaign.plan.lease_minutes, **keys)
    return task_id
