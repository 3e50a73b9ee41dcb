"""One person's visit to a campaign: taking their answer, and giving them their next turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, bindparam, exists, insert, or_, select, update

from landloom.crowd.rules import NEEDS_RATINGS, TIED, game_points
from landloom.errors import NotFoundError, StaleError
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.dealing import Dealer, Pick, end_lease, expire_leases, give_back
from landloom.project.campaigns.members import Member, draw_group, enrol
from landloom.project.campaigns.training import Course, begin, cycle_of, own_ratings, unlocked
from landloom.project.campaigns.turns import (
    Answer,
    Feedback,
    Lesson,
    Receipt,
    Stage,
    Ticket,
    Turn,
)
from landloom.project.people.persons import Person

HANDS = {"game": (3, 8), "interpretation": (1, 2)}
"""With so few tickets left, a hand is filled up to so many."""
BONUS_EVERY, BONUS_GOLD, BONUS_POINTS = 50, 5, 2
"""At every 50th answer, if 5 gold answers wait: 2 points for each more right than wrong."""
MOST_UNDONE = 100  # and one more for each task done
_BREAK, _UNDO = 300, 300  # seconds
_GLANCE, _HASTY = {"game": 0.4, "interpretation": 1.5}, 5  # seconds, and answers in a row

_tasks, _leases, _ratings = tables.tasks.c, tables.leases.c, tables.ratings.c
_MEMBER = select(tables.members).filter_by(
    campaign_id=bindparam("campaign"), person_id=bindparam("person")
)
_SAVE = update(tables.members).filter_by(id=bindparam("member"))
_HAND = (
    select(_leases.ticket, _leases.task_id, _leases.suggested, _leases.phase, _leases.holds)
    .where(_leases.ticket.between(bindparam("first"), bindparam("last")))
    .where(_leases.until.is_not(None))
    .order_by(_leases.ticket)
)
_again = exists().where(
    _ratings.task_id == _leases.task_id,
    _ratings.member_id == bindparam("member"),
    _ratings.phase == _leases.phase,
    _ratings.step == _leases.step,
    ~_ratings.withdrawn,
)
_LEASED = (
    select(tables.leases, _tasks.use, _tasks.gold, _tasks.note, _tasks.tally, _tasks.taken)
    .add_columns(_again.label("again"))
    .join(tables.tasks)
    .where(_leases.ticket == bindparam("ticket"))
)
_RATED = (
    select(tables.ratings, _tasks.use, _tasks.gold, _tasks.note, _tasks.tally, _tasks.taken)
    .join(tables.tasks)
    .where(_ratings.ticket == bindparam("ticket"))
)
_RATE = insert(tables.ratings).inline()
_COUNT = update(tables.tasks).filter_by(id=bindparam("task"))
_UNDECIDED = select(_tasks.id).where(
    _tasks.campaign_id == bindparam("campaign"),
    or_(_tasks.state == NEEDS_RATINGS, _tasks.state == TIED),
    ~exists().where(_ratings.task_id == _tasks.id, _ratings.member_id == bindparam("member")),
)


class Visit:
    """What a member does inside one transaction. `visiting` makes one."""

    def __init__(
        self, connection: Connection, campaign: Campaign, member: Member, now: float
    ) -> None:
        self._connection, self._campaign, self._member, self._now = (
            connection,
            campaign,
            member,
            now,
        )
        self._plan, self._progress = campaign.plan, member.progress

    def _own(self, query: Any, ticket: int) -> Any:
        if ticket // tables.TICKETS != self._member.id:
            raise NotFoundError("This task was not given to you.")
        return self._connection.execute(
            query, {"ticket": ticket, "member": self._member.id}
        ).first()

    def _hand(self) -> list[Any]:
        span = {"first": self._member.ticket(1), "last": self._member.ticket(self._progress.dealt)}
        return list(self._connection.execute(_HAND, span))

    def _dealer(self, hand: list[Any]) -> Dealer:
        held = {lease.task_id for lease in hand}
        return Dealer(self._connection, self._campaign, self._member, held)

    def _halt(self) -> Stage | None:
        state = self._campaign.state
        if state in ("paused", "closed"):
            return "paused" if state == "paused" else "closed"
        return "excluded" if self._member.excluded else None

    def _end(self) -> Stage:
        keys = {"campaign": self._campaign.id, "member": self._member.id}
        return "waiting" if self._connection.scalar(_UNDECIDED.limit(1), keys) else "finished"

    def turn(self) -> Turn:
        """Move them on as far as they have come, and fill their hand."""
        progress, (low, full) = self._progress, HANDS[self._plan.kind]
        if stage := self._halt():
            return self._show(stage, [])
        if progress.group is None:
            progress.group = draw_group(self._campaign)
        hand, course, stage = self._hand(), None, "work"
        if progress.phase != "work":
            course = Course(self._campaign, self._member, self._dealer(hand))
            stage = course.advance()
            if hand and hand[0].ticket <= self._member.ticket(progress.since):
                give_back(self._connection, hand)
                hand = []
        tickets, picks = [(lease.ticket, lease.suggested) for lease in hand], list[Pick]()
        dealer = self._dealer(hand)
        if course and stage == progress.phase != "work":
            full = 1 if stage == "practice" else full  # each depends on the answer before
            picks = course.picks(max(0, min(full, course.total - course.done) - len(hand)))
        elif stage == "work" and len(hand) <= low:
            picks = dealer.work(full - len(hand))
        tickets += [(new["ticket"], new["suggested"]) for new in dealer.lease(picks, self._now)]
        if stage == "work":
            return self._show("work" if tickets else self._end(), tickets)
        return self._show(stage, tickets, course if tickets else None)

    def _show(
        self, stage: Stage, tickets: list[tuple[int, int | None]], course: Course | None = None
    ) -> Turn:
        plan, progress = self._plan, self._progress
        cycle = (
            cycle_of(self._campaign, self._member) if progress.phase or stage == "lesson" else None
        )
        seated = self._now - progress.last < _BREAK
        return Turn(
            stage=stage,
            tickets=[Ticket(own, self._member.number(own), shown) for own, shown in tickets],
            materials=unlocked(self._campaign, self._member),
            lesson=Lesson(cycle.title, cycle.lesson, cycle.unlocks) if cycle else None,
            step=progress.step,
            steps=len(plan.training.cycles),
            done=course.done if course else progress.answered,
            total=course.total if course else None,
            marks=list(progress.marks),
            pass_mark=plan.training.pass_mark,
            points=sum(progress.points.values()),
            week_points=progress.points.get(plan.week_of(self._now), 0),
            rest=seated and self._now - progress.sitting > 60 * plan.rest_minutes,
            hasty=progress.hasty >= _HASTY,
        )

    def read_lesson(self, step: int) -> Turn:
        """Note that a step's lesson has been read."""
        if step == self._progress.step and self.turn().stage == "lesson":
            begin(self._member, "practice")
        return self.turn()

    def _feedback(self, task: Any, choices: list[Any]) -> Feedback | None:
        if task.phase != "practice":
            return None
        return Feedback(self._campaign.is_right(choices, task.gold), task.gold, task.note)

    def _count(self, task: Any, choice: object, change: int, places: int) -> None:
        tally = task.tally | {str(choice): task.tally.get(str(choice), 0) + change}
        values = {"task": task.task_id, "tally": tally, "taken": task.taken + places}
        self._connection.execute(_COUNT, values)

    def _award(self, points: int, at: float) -> None:
        week, earned = self._plan.week_of(at), self._progress.points
        earned[week] = earned.get(week, 0) + points

    @property
    def _is_payday(self) -> bool:
        return self._plan.kind == "game" and not self._progress.answered % BONUS_EVERY

    def _bonus(self) -> int:
        """Neither when it comes nor its size points to one task."""
        progress = self._progress
        held = [lease.ticket % tables.TICKETS for lease in self._hand()]
        last = min([progress.dealt, *(number - 1 for number in held)])
        marks = [
            1 if self._campaign.is_right(own.choices, own.gold) else -1
            for own in own_ratings(self._campaign, self._member, progress.paid)
            if own.use == "gold"
            and isinstance(own.choices[0], int)
            and own.ticket <= self._member.ticket(last)
        ]
        if len(marks) < BONUS_GOLD:
            # With no gold left, there is no need to look at these answers again.
            progress.paid = progress.paid if marks else last
            return 0
        bonus = BONUS_POINTS * max(0, sum(marks))
        progress.paid, progress.bonus = last, progress.bonus + bonus
        self._award(bonus, self._now)
        return bonus

    def _note_pace(self, seconds: float | None) -> None:
        progress = self._progress
        if self._now - progress.last >= _BREAK:
            progress.sitting = self._now
        quick = seconds is not None and seconds < _GLANCE[self._plan.kind]
        progress.last, progress.hasty = self._now, (progress.hasty + 1) * quick

    def answer(self, answer: Answer) -> Receipt:
        """Store an answer to one of their tickets, once."""
        if not (lease := self._own(_LEASED, answer.ticket)):
            if not (old := self._own(_RATED, answer.ticket)):
                raise NotFoundError("This task was not given to you.")
            bonus = self._progress.last_bonus.get(str(old.ticket), 0)
            return Receipt(self.turn(), old.points, bonus, self._feedback(old, old.choices))
        if self._campaign.state == "closed":
            raise StaleError("The campaign is closed, and takes no more answers.")
        self._campaign.check_choices(answer.choices)
        choice, points, is_work = answer.choices[0], 0, lease.phase == "work"
        if is_work and self._plan.kind == "game":
            votes = {int(key): count for key, count in lease.tally.items() if key.isdigit()}
            points = game_points(choice if isinstance(choice, int) else None, votes)
            self._award(points, self._now)
        notes = answer.model_dump(include={"comment", "measures", "seen"})
        rating = {key: getattr(lease, key) for key in ("task_id", "phase", "step", "suggested")}
        rating |= answer.model_dump(include={"ticket", "choices", "confidence", "seconds"})
        rating |= {"campaign_id": self._campaign.id, "member_id": self._member.id, "at": self._now}
        rating |= {"again": lease.again, "withdrawn": False, "points": points}
        self._connection.execute(_RATE, rating | {"notes": notes if any(notes.values()) else None})
        end_lease(self._connection, answer.ticket)
        if is_work:
            counts = not lease.again
            self._count(lease, choice, counts, (counts and lease.use == "work") - lease.holds)
            self._progress.answered += 1
        self._note_pace(answer.seconds)
        if bonus := self._bonus() if is_work and self._is_payday else 0:
            self._progress.last_bonus = {str(answer.ticket): bonus}
        return Receipt(self.turn(), points, bonus, self._feedback(lease, answer.choices))

    def undo(self, ticket: int) -> Turn:
        """Withdraw the last answer. The task comes back, unless its points have shown the crowd's.

        A lost point stays lost, or everyone would undo each.
        """
        progress, old = self._progress, self._own(_RATED, ticket)
        if old and old.withdrawn:
            return self.turn()
        recent = old and old.at == progress.last > self._now - _UNDO
        ended = ticket <= self._member.ticket(progress.since)
        ended |= progress.phase == "work" and self._is_payday
        if not recent or ended or old.phase == "practice" or self._halt():
            raise StaleError("This answer can no longer be undone.")
        if progress.undone >= MOST_UNDONE + progress.answered:
            raise StaleError("You have undone as many answers as you may, for now.")
        progress.undone += 1
        kept = min(old.points, 0)
        change = update(tables.ratings).filter_by(id=old.id)
        self._connection.execute(change.values(withdrawn=True, points=kept))
        counts, hand = old.phase == "work" and not old.again, self._hand()
        holds = counts and old.use == "work"
        if counts:
            self._count(old, old.choices[0], -1, -holds)
        if old.phase == "work" and self._plan.kind == "game":
            self._award(kept - old.points, old.at)
        else:
            progress.answered -= old.phase == "work"
            give_back(self._connection, hand)
            self._dealer([]).lease([Pick(old.task_id, old.suggested, holds)], self._now)
        return self.turn()


@contextmanager
def visiting(campaign: Campaign, person: Person, now: float | None = None) -> Iterator[Visit]:
    """Let a member act, in one transaction. An organiser becomes a member by doing so."""
    now = time.time() if now is None else now
    with campaign.store.writing() as connection:
        record = connection.execute(_MEMBER, {"campaign": campaign.id, "person": person.id}).first()
        if person.role != "organiser" and (not record or campaign.state == "draft"):
            raise NotFoundError("The project has no such campaign. It may have been removed.")
        member = Member.of(record) if record else enrol(campaign, person.id)
        campaign.store.once(("expired", int(now)), lambda: expire_leases(connection, now))
        yield Visit(connection, campaign, member, now)
        connection.execute(_SAVE, {"member": member.id, "progress": vars(member.progress)})
