"""Choosing a person's next tasks, and leasing them. Every query is bounded by an index.

Statements are built once, since building one takes longer than running it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Boolean, bindparam, exists, func, select, update

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Use, chance
from landloom.project.campaigns.members import Member
from landloom.project.campaigns.tray import Held, Tray

_tasks, _ratings = tables.tasks.c, tables.ratings.c
_WINDOW = 24  # tasks to choose among, so that neighbours in a classroom get different ones
_REPEAT_GAP = 15  # tickets, so that the first answer is forgotten


class Pick(NamedTuple):
    """A task to lease, and whether that takes one of its places."""

    id: int
    suggestion: int | None
    holds: bool = False


def _unrated(task: Any) -> Any:
    own = (_ratings.task_id == task, _ratings.member_id == bindparam("member"))
    stands = ~_ratings.withdrawn | bindparam("for_good", type_=Boolean)
    return ~exists().where(*own, stands, _ratings.ticket > bindparam("since"))


_ours = select(_tasks.id, _tasks.suggestion).where(_tasks.campaign_id == bindparam("campaign"))
_open = _ours.where(_tasks.taken < _tasks.wanted).order_by(_tasks.id)
_head = _open.limit(2 * _WINDOW).subquery()
_HEAD = select(_head).where(_unrated(_head.c.id)).limit(_WINDOW)
_ONWARD = _open.where(_tasks.id >= bindparam("cursor"), _unrated(_tasks.id)).limit(_WINDOW)
_UNSEEN = (
    _ours.add_columns(_tasks.gold)
    .where(_tasks.use == bindparam("use"), _unrated(_tasks.id))
    .order_by(_tasks.id)
    .limit(bindparam("most"))
)
_EARLIER = (
    select(_tasks.id, _tasks.suggestion)
    .join(tables.ratings)
    .where(_ratings.ticket == bindparam("ticket"), _ratings.phase == "work")
    .where(_tasks.ruling.is_(None), ~_ratings.withdrawn)  # a ruling has been told to them
)
_TAKE = update(tables.tasks).where(_tasks.id.in_(bindparam("tasks"))).values(taken=_tasks.taken + 1)


def count_tasks(campaign: Campaign) -> dict[str, int]:
    """Return how many tasks there are of each use."""
    query = select(_tasks.use, func.count()).filter_by(campaign_id=campaign.id).group_by(_tasks.use)
    return dict(map(tuple, campaign.store.rows(query)))


class Dealer:
    """Deals to one member, inside a transaction.

    Args:
        held: The tasks that they hold already, or have just answered.
    """

    def __init__(self, tray: Tray, campaign: Campaign, member: Member, held: set[int]) -> None:
        self._tray, self._campaign, self._member, self._held = tray, campaign, member, held
        self._keys = {"campaign": campaign.id, "member": member.id, "since": 0}
        # An answer that was undone in the game has still shown what the crowd says.
        self._keys["for_good"] = campaign.plan.kind == "game" and member.progress.phase == "work"

    def _find(self, query: Any, **values: Any) -> list[Any]:
        found = self._tray.connection.execute(query, self._keys | values)
        return [row for row in found if row.id not in self._held]

    def unseen(self, use: Use, *, lately: bool = False, most: int = 100_000) -> list[Any]:
        """Return tasks of a use that they never answered or, `lately`, not in this phase."""
        since = self._member.ticket(self._member.progress.since) if lately else 0
        return self._find(_UNSEEN, use=use, since=since, most=most + len(self._held))

    def _ordinary(self, count: int) -> list[Pick]:
        """Everyone takes from the front, so that tasks are finished rather than all begun.

        Someone who is far ahead of the rest has answered the whole front, and goes on from their
        cursor. At the end they look once more from the start, for tasks that have opened again.
        """
        progress = self._member.progress
        if len(found := self._find(_HEAD)) < count:
            onward = self._find(_ONWARD, cursor=progress.cursor)
            if not onward and len(self._held) < 2 and progress.cursor:
                onward = self._find(_ONWARD, cursor=0)
            progress.cursor = onward[0].id if onward else progress.cursor
            found = list(dict.fromkeys([*found, *onward]))
        return [
            Pick(row.id, row.suggestion, True)
            for row in chance.sample(found, min(count, len(found)))
        ]

    def _repeats(self, count: int) -> list[Pick]:
        progress = self._member.progress
        if not (counts := range(progress.skipped + 1, progress.dealt - _REPEAT_GAP)):
            return []
        tickets = map(self._member.ticket, chance.choices(counts, k=count))
        found = {row for ticket in tickets for row in self._find(_EARLIER, ticket=ticket)}
        return [Pick(*row) for row in found]

    def work(self, count: int) -> list[Pick]:
        """Mix gold and repeats in by chance. Everyone gets the gold in the same order, and all."""
        plan, draws = self._campaign.plan, [chance.random() for _ in range(count)]
        golden = sum(draw < plan.gold_share for draw in draws)
        gold = self.unseen("gold", most=golden)[:golden] if golden else []
        again = sum(draw > 1 - plan.repeat_share for draw in draws)
        picks = self._ordinary(count - len(gold))
        if (lacking := count - len(gold) - len(picks)) > 0:
            gold = self.unseen("gold", most=count)[: len(gold) + lacking]
        picks += [Pick(row.id, row.suggestion) for row in gold]
        picks += self._repeats(again) if picks else []
        return chance.sample(picks, len(picks))

    def lease(self, picks: Sequence[Pick]) -> list[Held]:
        """Keep tasks for them, and return the new leases."""
        plan, progress = self._campaign.plan, self._member.progress
        leases: list[dict[str, Any]] = [
            {
                "ticket": self._member.ticket(progress.dealt + place),
                "member_id": self._member.id,
                "task_id": pick.id,
                "phase": progress.phase,
                "step": 0 if progress.phase == "work" else progress.step,
                "suggested": pick.suggestion if plan.suggestions else None,
                "holds": pick.holds,
                "until": self._tray.now + 60 * plan.lease_minutes,
            }
            for place, pick in enumerate(picks, start=1)
        ]
        progress.dealt += len(leases)
        self._tray.add_leases(leases)
        if taken := [pick.id for pick in picks if pick.holds]:  # at once, before the next is dealt
            self._tray.connection.execute(_TAKE, {"tasks": taken})
        return [Held(*(lease[name] for name in Held._fields)) for lease in leases]
