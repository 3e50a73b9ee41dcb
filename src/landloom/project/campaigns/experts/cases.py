"""Cases as experts are shown them. Nobody is shown an open case before answering it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Select, select

from landloom.errors import NotFoundError
from landloom.project import tables as core
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Choice
from landloom.project.campaigns.experts.queue import Reason, answered_by
from landloom.project.campaigns.experts.tables import cases, opinions
from landloom.project.people.persons import Person

Stage = Literal["open", "disputed", "settled"]
How = Literal["agreed", "together", "alone"]
PAGE, _COMMENTS = 50, 20

_tasks, _ratings, _cases, _opinions = tables.tasks.c, tables.ratings.c, cases.c, opinions.c


@dataclass(frozen=True)
class CaseHead:
    """A case in a list. `task` is its id, and `teaches` says that it is a practice point now."""

    task: int
    name: str
    stage: Stage
    reason: Reason
    how: How | None
    ruling: list[Choice] | None
    teaches: bool


@dataclass(frozen=True)
class ToolValue:
    """What one of the desk's tools gave."""

    tool: str
    value: float | None
    unit: str


@dataclass(frozen=True)
class Opinion:
    """Something that an expert said. A proposal `stands` until another, or a reopening."""

    id: int
    kind: Literal["answer", "proposal", "confirmation", "alone", "reopening"]
    person: str
    yours: bool
    choices: list[Choice] | None
    confidence: int | None
    comment: str
    measures: list[ToolValue]
    stands: bool
    at: float


@dataclass(frozen=True)
class Vote:
    """How many of the crowd gave one answer."""

    choices: list[Choice]
    people: int


@dataclass(frozen=True)
class Case(CaseHead):
    """All that there is to settle a case by.

    Attributes:
        note: For the volunteers who rated it.
        opinions: Oldest first.
        votes: The crowd's first answers that count, the commonest first.
        comments: Some of the crowd's, without names.
        may_teach: Whether it could become a practice point.
    """

    note: str
    opinions: list[Opinion]
    votes: list[Vote]
    comments: list[str]
    may_teach: bool


def _seen_by(campaign: Campaign, person: Person) -> Select[Any]:
    query = select(cases, _tasks.name, _tasks.ruling, _tasks.use).join(tables.tasks)
    shown = (_cases.state != "open") | answered_by(person)
    return query.where(_cases.campaign_id == campaign.id, shown)


def _head(row: Any) -> CaseHead:
    teaches = row.use == "practice"
    return CaseHead(row.task_id, row.name, row.state, row.reason, row.how, row.ruling, teaches)


def list_cases(campaign: Campaign, person: Person, stage: Stage, start: int = 0) -> list[CaseHead]:
    """Return a page of cases: the latest settled, or those that have waited longest."""
    order = _cases.settled.desc() if stage == "settled" else _cases.id
    query = _seen_by(campaign, person).where(_cases.state == stage).order_by(order, _cases.task_id)
    return [*map(_head, campaign.store.rows(query.offset(start).limit(PAGE)))]


def case_record(campaign: Campaign, person: Person, task_id: int) -> Any:
    """Return a case's row, with its task's name, ruling and use, if the person may see it."""
    if not (found := campaign.store.rows(_seen_by(campaign, person).where(_tasks.id == task_id))):
        raise NotFoundError("There is no such case, or you have yet to answer it.")
    return found[0]


def _opinions_of(campaign: Campaign, person: Person, task_id: int) -> list[Opinion]:
    query = select(opinions, core.people.c.name).filter_by(task_id=task_id).join(core.people)
    return [
        Opinion(
            row.id,
            row.kind,
            row.name,
            row.person_id == person.id,
            row.choices,
            row.confidence,
            (row.notes or {}).get("comment", ""),
            [
                ToolValue(m["tool"], m["value"], m["unit"])
                for m in (row.notes or {}).get("measures", [])
            ],
            row.stands,
            row.at,
        )
        for row in campaign.store.rows(query.order_by(_opinions.id))
    ]


def read_case(campaign: Campaign, person: Person, task_id: int) -> Case:
    """Return a case that someone has answered, or that has had its independent answers."""
    record = case_record(campaign, person, task_id)
    query = select(_ratings.choices, _ratings.notes).filter_by(task_id=task_id, phase="work")
    counts = (~_ratings.withdrawn, ~_ratings.again, ~tables.members.c.excluded)
    crowd = campaign.store.rows(query.join(tables.members).where(*counts).order_by(_ratings.id))
    votes = Counter(tuple(rating.choices) for rating in crowd)
    comments = [text for rating in crowd if (text := (rating.notes or {}).get("comment"))]
    classed = bool(record.ruling) and all(isinstance(choice, int) for choice in record.ruling)
    return Case(
        **vars(_head(record)),
        note=record.note,
        opinions=_opinions_of(campaign, person, task_id),
        votes=[Vote(list(choices), people) for choices, people in votes.most_common()],
        comments=comments[:_COMMENTS],
        may_teach=classed and record.use == "work" and not campaign.plan.validation,
    )
