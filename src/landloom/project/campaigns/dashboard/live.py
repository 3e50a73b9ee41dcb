"""What the server can say at once. No query here grows with the campaign's ratings."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Text, case, cast, func, select

from landloom.project import tables as core
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Choice, Phase, State
from landloom.project.campaigns.dealing import count_tasks
from landloom.project.campaigns.digests import DigestKind, ask_for
from landloom.project.campaigns.members import Member
from landloom.project.people.persons import Role

MemberStage = Literal["joined", "held", "lesson", "failed", Phase]
ACTIVE_SECONDS, _LATEST = 300, 30
_members, _people, _ratings = tables.members.c, core.people.c, tables.ratings.c


@dataclass
class DashboardOutline:
    """What changes only with the settings.

    Attributes:
        uses: How many tasks there are of each.
        imagery: The entry of the project's list to show under the tasks.
        groups: The random ones in training.
    """

    uses: dict[str, int]
    imagery: int | None
    cycles: int
    groups: int
    has_exam: bool
    threshold: float


@dataclass
class DashboardPulse:
    """The campaign at this moment.

    Attributes:
        now: By the server's clock, as every other time is.
        active: The people who answered in the last five minutes.
        answers: To tasks, gold and repeats included.
        stages: How many people are at each, of those who are not left out.
        made: When each digest last changed.
    """

    now: float
    state: State
    people: int
    simulated: int
    active: int
    answers: int
    stages: dict[MemberStage, int]
    made: dict[str, float]


@dataclass
class DashboardMember:
    """Someone in a campaign. `step` is their cycle's place from 0, and `mark` their best exam's."""

    member: int
    name: str
    role: Role
    simulated: bool
    excluded: bool
    stage: MemberStage
    step: int
    group: int | None
    mark: float | None
    answers: int
    last: float | None


@dataclass
class DashboardVote:
    """How many people gave an answer, of those who are not left out."""

    choices: list[Choice]
    people: int


@dataclass
class DashboardRating:
    """One person's first answer to a task."""

    name: str
    excluded: bool
    choices: list[Choice]
    comment: str


@dataclass
class DashboardTask:
    """A task, its votes, and the latest of its ratings. `known` is gold, or the experts' ruling."""

    id: int
    name: str
    known: list[Choice] | None
    votes: list[DashboardVote]
    latest: list[DashboardRating]


def outline_of(campaign: Campaign) -> DashboardOutline:
    """Return what the dashboard needs of the settings."""
    materials, training = campaign.plan.materials, campaign.plan.training
    entries = [materials.imagery, *(layer.imagery for layer in materials.layers)]
    return DashboardOutline(
        uses=count_tasks(campaign),
        imagery=next((entry for entry in entries if entry is not None), None),
        cycles=len(training.cycles),
        groups=len(training.orders),
        has_exam=training.pass_mark is not None,
        threshold=campaign.plan.threshold,
    )


def _stage(
    campaign: Campaign, phase: Phase | None, step: int, begun: bool, admitted: bool
) -> MemberStage:
    """A visit leaves someone between phases only where they cannot go on."""
    training = campaign.plan.training
    if admitted or phase or not begun:
        return "work" if admitted else phase or "joined"
    if step >= len(training.cycles):
        return "failed" if training.pass_mark else "work"
    return "held" if training.released is not None and step >= training.released else "lesson"


def stage_of(campaign: Campaign, member: Member) -> MemberStage:
    """Return how far someone has come."""
    own = member.progress
    return _stage(campaign, own.phase, own.step, own.group is not None, own.admitted)


def pulse_of(campaign: Campaign, kinds: Collection[DigestKind] = ()) -> DashboardPulse:
    """Count the people in the database, and ask for some digests."""
    now, own = time.time(), _members.progress
    each = (
        select(
            own["phase"].as_string().label("phase"),
            own["step"].as_integer().label("step"),
            own["group"].as_integer().label("group"),
            own["admitted"].as_boolean().label("admitted"),
            _members.excluded,
            _people.simulated,
            case((own["last"].as_float() > now - ACTIVE_SECONDS, 1), else_=0).label("active"),
            own["answered"].as_integer().label("answered"),
        )
        .join_from(tables.members, core.people)
        .where(_members.campaign_id == campaign.id)
        .subquery()
    )
    keys = [column for column in each.c if column.name != "answered"]
    query = select(*keys, func.count().label("people"), func.sum(each.c.answered).label("answers"))
    made = {} if campaign.state == "draft" else ask_for(campaign, kinds)
    pulse = DashboardPulse(now, campaign.state, 0, 0, 0, 0, {}, made)
    for alike in campaign.store.rows(query.group_by(*keys)):
        pulse.people += alike.people
        pulse.simulated += alike.people * alike.simulated
        pulse.active += alike.people * alike.active
        pulse.answers += alike.answers or 0
        stage = _stage(campaign, alike.phase, alike.step, alike.group is not None, alike.admitted)
        pulse.stages[stage] = pulse.stages.get(stage, 0) + alike.people * (not alike.excluded)
    return pulse


def roster_of(campaign: Campaign) -> list[DashboardMember]:
    """Return everyone in a campaign, in the order in which they joined."""
    query = select(tables.members, _people.name, _people.role, _people.simulated).join(core.people)
    roster = []
    for row in campaign.store.rows(
        query.where(_members.campaign_id == campaign.id).order_by(_members.id)
    ):
        progress = (member := Member.of(row)).progress
        roster.append(
            DashboardMember(
                *(member.id, row.name, row.role, row.simulated, member.excluded),
                stage=stage_of(campaign, member),
                step=progress.step,
                group=progress.group,
                mark=max(progress.marks, default=None),
                answers=progress.answered,
                last=progress.last or None,
            )
        )
    return roster


def task_of(campaign: Campaign, task_id: int) -> DashboardTask:
    """Return a task with what people said of it."""
    store = campaign.store
    task = store.one(tables.tasks, "task", id=task_id, campaign_id=campaign.id)
    counted = [_ratings.task_id == task.id, _ratings.phase == "work"]
    counted += [~_ratings.withdrawn, ~_ratings.again]
    joined, said = tables.ratings.join(tables.members), cast(_ratings.choices, Text)
    votes = select(said, func.count()).select_from(joined).where(*counted, ~_members.excluded)
    latest = (
        select(_people.name, _members.excluded, _ratings.choices, _ratings.notes)
        .select_from(joined.join(core.people))
        .where(*counted)
        .order_by(_ratings.at.desc())
        .limit(_LATEST)
    )
    return DashboardTask(
        task.id,
        task.name,
        known=task.ruling or task.gold,
        votes=[
            DashboardVote(json.loads(choices), people)
            for choices, people in store.rows(votes.group_by(said).order_by(func.count().desc()))
        ],
        latest=[
            DashboardRating(name, excluded, choices, (notes or {}).get("comment", ""))
            for name, excluded, choices, notes in store.rows(latest)
        ],
    )
