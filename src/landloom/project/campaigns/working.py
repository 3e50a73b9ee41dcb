"""One person's visit to a campaign: taking their answer, and giving them their next turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import bindparam, exists, or_, select, update

from landloom.crowd.rules import NEEDS_RATINGS, TIED, game_points
from landloom.errors import NotFoundError, StaleError
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.dealing import Dealer, Pick
from landloom.project.campaigns.members import Member, draw_group, enrol
from landloom.project.campaigns.training import Course, begin, cycle_of, own_ratings, unlocked
from landloom.project.campaigns.tray import Held, Tray, give_back, tray_for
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

_tasks, _ratings = tables.tasks.c, tables.ratings.c
_RATED = (
    select(tables.ratings, _tasks.use, _tasks.gold, _tasks.note, _tasks.tally)
    .join(tables.tasks)
    .where(_ratings.ticket == bindparam("ticket"))
)
_UNDECIDED = select(_tasks.id).where(
    _tasks.campaign_id == bindparam("campaign"),
    or_(_tasks.state == NEEDS_RATINGS, _tasks.state == TIED),
    ~exists().where(_ratings.task_id == _tasks.id, _ratings.member_id == bindparam("member")),
)


class Visit:
    """What a member does inside one transaction. `visiting` makes one."""

    def __init__(self, tray: Tray, campaign: Campaign, member: Member, hand: list[Held]) -> None:
        self._tray, self._campaign, self._member, self._hand = tray, campaign, member, hand
        self._plan, self._progress, self._now = campaign.plan, member.progress, tray.now
        self._answered: set[int] = set()

    def _first(self, query: Any, **values: int) -> Any:
        self._tray.flush()
        return self._tray.connection.execute(query, values).first()

    def _own(self, ticket: int) -> int:
        if ticket // tables.TICKETS != self._member.id:
            raise NotFoundError("This task was not given to you.")
        return ticket

    def _dealer(self) -> Dealer:
        held = self._answered | {lease.task_id for lease in self._hand}
        return Dealer(self._tray, self._campaign, self._member, held)

    def _give_back(self) -> None:
        self._tray.flush()
        give_back(self._tray.connection, self._hand)
        self._hand = []

    def _halt(self) -> Stage | None:
        state = self._campaign.state
        if state in ("paused", "closed"):
            return "paused" if state == "paused" else "closed"
        return "excluded" if self._member.excluded else None

    def _end(self) -> Stage:
        keys = {"campaign": self._campaign.id, "member": self._member.id}
        return "waiting" if self._first(_UNDECIDED.limit(1), **keys) else "finished"

    def _train(self) -> tuple[Stage, Course]:
        self._tray.flush()
        progress = self._progress
        if progress.group is None:
            progress.group = draw_group(self._campaign)
        course = Course(self._campaign, self._member, self._dealer())
        stage = course.advance()
        if self._hand and self._hand[0].ticket <= self._member.ticket(progress.since):
            self._give_back()
        if stage == progress.phase != "work":
            # In practice, each point depends on the answer before.
            full = 1 if stage == "practice" else HANDS[self._plan.kind][1]
            lacking = min(full, course.total - course.done) - len(self._hand)
            self._hand += self._dealer().lease(course.picks(self._dealer(), max(0, lacking)))
        return stage, course

    def turn(self) -> Turn:
        """Move them on as far as they have come, and fill their hand."""
        if stage := self._halt():
            return self._show(stage, [])
        if self._progress.phase != "work":
            stage, course = self._train()
            if stage != "work":
                return self._show(stage, self._hand, course if self._hand else None)
        low, full = HANDS[self._plan.kind]
        if len(self._hand) <= low:
            dealer = self._dealer()
            self._hand += dealer.lease(dealer.work(full - len(self._hand)))
        return self._show("work" if self._hand else self._end(), self._hand)

    def _show(self, stage: Stage, hand: list[Held], course: Course | None = None) -> Turn:
        plan, progress = self._plan, self._progress
        cycle = (
            cycle_of(self._campaign, self._member) if progress.phase or stage == "lesson" else None
        )
        seated = self._now - progress.last < _BREAK
        return Turn(
            stage=stage,
            tickets=[
                Ticket(own.ticket, self._member.number(own.ticket), own.suggested) for own in hand
            ],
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

    def _award(self, points: int, at: float) -> None:
        week, earned = self._plan.week_of(at), self._progress.points
        earned[week] = earned.get(week, 0) + points

    @property
    def _is_payday(self) -> bool:
        return self._plan.kind == "game" and not self._progress.answered % BONUS_EVERY

    def _bonus(self) -> int:
        """Neither when it comes nor its size points to one task."""
        progress = self._progress
        self._tray.flush()
        held = [lease.ticket % tables.TICKETS for lease in self._hand]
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
        if not (lease := self._tray.lease(self._own(answer.ticket))):
            if not (old := self._first(_RATED, ticket=answer.ticket)):
                raise NotFoundError("This task was not given to you.")
            bonus = self._progress.last_bonus.get(str(old.ticket), 0)
            return Receipt(self.turn(), old.points, bonus, self._feedback(old, old.choices))
        if self._campaign.state == "closed":
            raise StaleError("The campaign is closed, and takes no more answers.")
        self._campaign.check_choices(answer.choices)
        choice, points, is_work = answer.choices[0], 0, lease.phase == "work"
        if is_work and self._plan.kind == "game":
            votes = {int(key): n for key, n in self._tray.tally(lease).items() if key.isdigit()}
            points = game_points(choice if isinstance(choice, int) else None, votes)
            self._award(points, self._now)
        notes = answer.model_dump(include={"comment", "measures", "seen"})
        rating = {key: getattr(lease, key) for key in ("task_id", "phase", "step", "suggested")}
        rating |= answer.model_dump(include={"ticket", "choices", "confidence", "seconds"})
        rating |= {"campaign_id": self._campaign.id, "member_id": self._member.id, "at": self._now}
        rating |= {"again": lease.again, "withdrawn": False, "points": points}
        self._tray.add_rating(rating | {"notes": notes if any(notes.values()) else None})
        self._hand = [held for held in self._hand if held.ticket != answer.ticket]
        if is_work:
            counts = not lease.again
            self._answered.add(lease.task_id)
            self._tray.count(lease, choice, counts, (counts and lease.use == "work") - lease.holds)
            self._progress.answered += 1
        self._note_pace(answer.seconds)
        if bonus := self._bonus() if is_work and self._is_payday else 0:
            self._progress.last_bonus = {str(answer.ticket): bonus}
        return Receipt(self.turn(), points, bonus, self._feedback(lease, answer.choices))

    def undo(self, ticket: int) -> Turn:
        """Withdraw the last answer. The task comes back, unless its points have shown the crowd's.

        A lost point stays lost, or everyone would undo each.
        """
        progress, old = self._progress, self._first(_RATED, ticket=self._own(ticket))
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
        self._tray.connection.execute(change.values(withdrawn=True, points=kept))
        counts = old.phase == "work" and not old.again
        holds = counts and old.use == "work"
        if counts:
            self._tray.count(old, old.choices[0], -1, -holds)
        if old.phase == "work" and self._plan.kind == "game":
            self._award(kept - old.points, old.at)
        else:
            progress.answered -= old.phase == "work"
            self._give_back()
            self._hand = self._dealer().lease([Pick(old.task_id, old.suggested, holds)])
        return self.turn()


@contextmanager
def visiting_with(tray: Tray, campaign: Campaign, person: Person) -> Iterator[Visit]:
    """Let a member act, beside others. An organiser becomes a member by doing so."""
    found = tray.take(campaign.id, person.id)
    if person.role != "organiser" and (not found or campaign.state == "draft"):
        raise NotFoundError("The project has no such campaign. It may have been removed.")
    member, hand = found or (enrol(campaign, person.id), [])
    yield Visit(tray, campaign, member, hand)
    tray.save(member)


@contextmanager
def visiting(campaign: Campaign, person: Person, now: float | None = None) -> Iterator[Visit]:
    """Let a member act, in a transaction of their own."""
    with (
        tray_for(campaign.store, [], time.time() if now is None else now) as tray,
        visiting_with(tray, campaign, person) as visit,
    ):
        yield visit
