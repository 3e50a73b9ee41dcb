"""A person's way through the cycles and the exam.

Each step is a lesson, practice and then a test. After the last cycle, each step is practice and
then an attempt at the exam, on points that the person has never seen.
"""

import hashlib
import math
from collections import Counter
from typing import Any

from sqlalchemy import bindparam, select

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Phase, chance
from landloom.project.campaigns.dealing import Dealer, Pick, count_tasks
from landloom.project.campaigns.materials import MATERIALS, Material
from landloom.project.campaigns.members import Member
from landloom.project.campaigns.plan import Cycle
from landloom.project.campaigns.turns import Stage

_tasks, _ratings = tables.tasks.c, tables.ratings.c


def _of_task(name: str) -> Any:
    """With a join, PostgreSQL would read all tasks for a few ratings."""
    return select(_tasks[name]).where(_tasks.id == _ratings.task_id).scalar_subquery().label(name)


_OWN = (
    select(_ratings.task_id, _ratings.phase, _ratings.step, _ratings.choices, _ratings.ticket)
    .add_columns(_of_task("gold"), _of_task("use"))
    .where(_ratings.ticket.between(bindparam("first"), bindparam("last")))
    .where(~_ratings.withdrawn, ~_ratings.again)
)


def own_ratings(campaign: Campaign, member: Member, after: int = 0) -> list[Any]:
    """Return a member's answers that count, past a ticket's number, with their tasks' gold."""
    span = {"first": member.ticket(after + 1), "last": member.ticket(member.progress.dealt)}
    return campaign.store.rows(_OWN, span)


def cycle_of(campaign: Campaign, member: Member) -> Cycle | None:
    """Return the cycle that someone is in."""
    progress = member.progress
    cycles = campaign.plan.training.cycles_of(progress.group or 0)
    return (
        cycles[progress.step] if progress.step < len(cycles) and progress.phase != "work" else None
    )


def unlocked(campaign: Campaign, member: Member) -> list[Material]:
    """Return the materials that someone may see: those of their cycles so far, and then all."""
    if not cycle_of(campaign, member):
        return list(MATERIALS)
    reached = member.progress.step + (member.progress.phase is not None)
    cycles = campaign.plan.training.cycles_of(member.progress.group or 0)[:reached]
    return [name for name in MATERIALS if any(name in cycle.unlocks for cycle in cycles)]


def begin(member: Member, phase: Phase | None, *, next_step: bool = False) -> None:
    """Move someone to a phase."""
    progress = member.progress
    progress.step, progress.phase, progress.since = progress.step + next_step, phase, progress.dealt


class Course:
    """Moves one member on, inside a transaction.

    Attributes:
        done: Their answers in the phase that `advance` left them in, of `total`.
    """

    def __init__(self, campaign: Campaign, member: Member, dealer: Dealer) -> None:
        self._campaign, self._member, self._dealer = campaign, member, dealer
        self._training, self._counts = campaign.plan.training, count_tasks(campaign)
        self.done = self.total = 0

    def _size(self) -> int:
        cycle, phase = cycle_of(self._campaign, self._member), self._member.progress.phase
        if phase == "practice":
            return min((cycle or self._training).practice, self._counts.get("practice", 0))
        return self._counts.get("test", 0) if phase == "test" else self._training.exam_size

    def _before_step(self) -> Stage | None:
        """Begin a step, or return what it waits for."""
        training, progress = self._training, self._member.progress
        if training.released is not None and training.released <= progress.step < len(
            training.cycles
        ):
            return "held"
        if cycle_of(self._campaign, self._member):
            return "lesson"
        if not training.pass_mark or max(progress.marks, default=0) >= training.pass_mark - 1e-9:
            begin(self._member, "work")
        elif len(self._dealer.unseen("exam", most=training.exam_size)) < training.exam_size:
            return "failed"
        else:
            begin(self._member, "practice")
        return None

    def advance(self) -> Stage:
        """Pass every phase that is complete, and return the stage that follows."""
        campaign, member, progress = self._campaign, self._member, self._member.progress
        while progress.phase != "work":
            if progress.admitted:
                begin(member, "work")
            elif progress.phase is None:
                if stage := self._before_step():
                    return stage
            else:
                answers = own_ratings(campaign, member, progress.since)
                self.done, self.total = len(answers), self._size()
                if self.done < self.total:
                    return progress.phase
                self._finish(answers)
        return "work"

    def _finish(self, answers: list[Any]) -> None:
        campaign, member = self._campaign, self._member
        if member.progress.phase == "practice":
            return begin(member, "test" if cycle_of(campaign, member) else "exam")
        if member.progress.phase == "exam":
            right = sum(campaign.is_right(answer.choices, answer.gold) for answer in answers)
            member.progress.marks.append(right / len(answers))
        return begin(member, None, next_step=True)

    def _practice(self, dealer: Dealer, count: int) -> list[Any]:
        """Draw points with odds of the squared error rate in their class; new ones far sooner."""
        tries, errors, shown = Counter[int](), Counter[int](), Counter[int]()
        for answer in own_ratings(self._campaign, self._member):
            if answer.phase != "work":
                tries[answer.gold[0]] += 1
                errors[answer.gold[0]] += not self._campaign.is_right(answer.choices, answer.gold)
                shown[answer.task_id] += 1
        points = dealer.unseen("practice", lately=True)
        sizes = Counter(point.gold[0] for point in points)

        def wait(point: Any) -> float:
            code = point.gold[0]
            need = ((errors[code] + 0.5) / (tries[code] + 1)) ** 2 / sizes[code]
            return math.log(chance.expovariate(1) / need + 1e-300) + 3 * shown[point.id]

        return sorted(points, key=wait)[:count]

    def _place(self, point: Any) -> bytes:
        """The order is fixed for a step, or letting tickets lapse would draw an easier exam."""
        key = self._member.id, self._member.progress.step, point.id
        return hashlib.sha256(repr(key).encode()).digest()

    def picks(self, dealer: Dealer, count: int) -> list[Pick]:
        """Return up to so many points of the phase, in an order of the person's own."""
        phase = self._member.progress.phase
        if phase == "practice":
            chosen = self._practice(dealer, count)
        else:
            points = dealer.unseen(phase or "test", lately=phase == "test")
            chosen = sorted(points, key=self._place)[:count]
        return [Pick(point.id, point.suggestion) for point in chosen]
