"""A person's place in a campaign."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from sqlalchemy import update

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Phase, chance
from landloom.project.store import Store


@dataclass
class Progress:
    """How far someone is.

    Attributes:
        group: Which order of the cycles they get; drawn when they begin.
        step: The cycle's place in that order; after the last, the exam's attempts count on.
        phase: None until the step's lesson has been read.
        since: How many tickets they had been dealt when the phase began.
        marks: The share that was right in each exam.
        admitted: Whether the organiser let them skip the rest of the training.
        dealt: The count in their last ticket.
        skipped: How many counts were passed over when a backup was restored.
        answered: Their answers in the phase 'work'.
        undone: Those that they took back.
        cursor: The id up to which they have had the open tasks.
        points: In the game, by the week's first day, with the bonus.
        bonus: How many of those points are bonus.
        last_bonus: By the ticket that brought it, in case that answer is sent again.
        paid: The ticket up to which the bonus has been worked out.
        sitting: When this one began.
        last: When they last answered.
        hasty: How many answers in a row were too quick for a look.
    """

    group: int | None = None
    step: int = 0
    phase: Phase | None = None
    since: int = 0
    marks: list[float] = field(default_factory=list)
    admitted: bool = False
    dealt: int = 0
    skipped: int = 0
    answered: int = 0
    undone: int = 0
    cursor: int = 0
    points: dict[str, int] = field(default_factory=dict)
    bonus: int = 0
    last_bonus: dict[str, int] = field(default_factory=dict)
    paid: int = 0
    sitting: float = 0
    last: float = 0
    hasty: int = 0


@dataclass
class Member:
    """A person in a campaign. The table `members` describes the fields."""

    id: int
    person_id: int
    joined: float
    excluded: bool
    progress: Progress

    @classmethod
    def of(cls, record: Any) -> Self:
        progress = Progress(**record.progress)
        return cls(record.id, record.person_id, record.joined, record.excluded, progress)

    def ticket(self, number: int) -> int:
        return self.id * tables.TICKETS + number

    def number(self, ticket: int) -> int:
        """Return what to call a ticket on the screen."""
        count = ticket % tables.TICKETS
        return count - self.progress.skipped * (count > self.progress.skipped)


def members_of(campaign: Campaign) -> list[Member]:
    """Return a campaign's people, of every role, in the order in which they joined."""
    return [*map(Member.of, campaign.store.where(tables.members, campaign_id=campaign.id))]


def find_member(campaign: Campaign, person_id: int) -> Member | None:
    """Return a person's place in a campaign, if they have one."""
    found = campaign.store.where(tables.members, campaign_id=campaign.id, person_id=person_id)
    return Member.of(found[0]) if found else None


def enrol(campaign: Campaign, person_id: int) -> Member:
    """Let a person into a campaign. One who is in it stays as they are."""
    with campaign.store.writing():
        if member := find_member(campaign, person_id):
            return member
        values: dict[str, Any] = {"person_id": person_id, "joined": time.time(), "excluded": False}
        made = campaign.store.add(tables.members, campaign_id=campaign.id, progress={}, **values)
    return Member(made, progress=Progress(), **values)


def skip_tickets(store: Store, gap: int) -> None:
    """Leave a gap before everyone's next ticket."""
    for record in store.where(tables.members):
        later = {key: record.progress.get(key, 0) + gap for key in ("dealt", "skipped")}
        change = update(tables.members).filter_by(id=record.id)
        store.run(change.values(progress=record.progress | later))


def draw_group(campaign: Campaign) -> int:
    """Return one of the smallest groups at random, so that the groups stay even."""
    if (groups := len(campaign.plan.training.orders)) < 2:
        return 0
    sizes = Counter(member.progress.group for member in members_of(campaign))
    return min(range(groups), key=lambda group: (sizes[group], chance.random()))


def change_member(
    campaign: Campaign, member_id: int, *, excluded: bool | None = None, admit: bool = False
) -> None:
    """Leave someone's ratings out or take them back in, or let them skip the training."""
    store = campaign.store
    with store.writing():
        record = store.one(tables.members, "member", id=member_id, campaign_id=campaign.id)
        values = {
            "excluded": record.excluded if excluded is None else excluded,
            "progress": record.progress | ({"admitted": True} if admit else {}),
        }
        store.run(update(tables.members).filter_by(id=member_id).values(values))
