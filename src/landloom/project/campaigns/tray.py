"""What the visits of one transaction read and write, fetched together and stored together.

A statement costs far more than a row, above all on PostgreSQL.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, bindparam, delete, exists, insert, select, update

from landloom.project.campaigns import tables
from landloom.project.campaigns.members import Member
from landloom.project.store import Store

_tasks, _leases, _ratings = tables.tasks.c, tables.leases.c, tables.ratings.c
_MEMBERS = select(tables.members).where(tables.members.c.person_id.in_(bindparam("people")))
_HELD = select(_leases.ticket, _leases.task_id, _leases.suggested, _leases.holds)
_HANDS = _HELD.where(_leases.member_id.in_(bindparam("members")), _leases.until.is_not(None))
_OVERDUE = _HELD.where(_leases.until < bindparam("now"))
_again = exists().where(
    *(_ratings[name] == _leases[name] for name in ("task_id", "member_id", "phase", "step")),
    ~_ratings.withdrawn,
)
_LEASED = (
    select(tables.leases, _tasks.use, _tasks.gold, _tasks.note, _tasks.tally, _again.label("again"))
    .join(tables.tasks)
    .where(_leases.ticket.in_(bindparam("tickets")))
)
_task = update(tables.tasks).where(_tasks.id == bindparam("task"))
_FREE = _task.values(taken=_tasks.taken - 1)
_COUNT = _task.values(tally=bindparam("votes"), taken=_tasks.taken + bindparam("places"))
_EXPIRE = update(tables.leases).filter_by(ticket=bindparam("old")).values(until=None, holds=False)
_END = delete(tables.leases).where(_leases.ticket.in_(bindparam("tickets")))
_LEASE, _RATE = insert(tables.leases), insert(tables.ratings).inline()
_SAVE = update(tables.members).filter_by(id=bindparam("member"))


class Call(NamedTuple):
    """Who is about to visit which campaign, and any ticket that they will answer."""

    campaign_id: int
    person_id: int
    ticket: int | None = None


class Held(NamedTuple):
    """A lease that has not run out."""

    ticket: int
    task_id: int
    suggested: int | None
    holds: bool


def give_back(connection: Connection, leases: Sequence[Held]) -> None:
    """Let leases run out. Their tickets can still be answered."""
    if places := [{"task": lease.task_id} for lease in leases if lease.holds]:
        connection.execute(_FREE, places)
    if leases:
        connection.execute(_EXPIRE, [{"old": lease.ticket} for lease in leases])


def expire_leases(connection: Connection, now: float) -> None:
    """Free the places of people who have left."""
    give_back(connection, [Held(*row) for row in connection.execute(_OVERDUE, {"now": now})])


def any_overdue(store: Store, now: float) -> bool:
    """Whether `expire_leases` has anything to do."""
    return bool(store.rows(_OVERDUE.limit(1), {"now": now}))


class Tray:
    """Holds writes back until `flush`, which must come before any query that should see them."""

    def __init__(self, connection: Connection, now: float) -> None:
        self.connection, self.now = connection, now
        self._members: dict[tuple[int, int], Member] = {}
        self._hands: dict[int, list[Held]] = {}
        self._leases: dict[int, Any] = {}
        self._tallies: dict[int, dict[str, int]] = {}
        self._waiting: dict[Executable, list[dict[str, Any]]] = defaultdict(list)

    def fetch(self, calls: Sequence[Call]) -> None:
        """Read what these visits will need."""
        self.flush()
        wanted, hands = {call[:2] for call in calls}, dict[int, list[Held]]()
        for row in self.connection.execute(_MEMBERS, {"people": [key[1] for key in wanted]}):
            if (key := (row.campaign_id, row.person_id)) in wanted:
                self._members[key], hands[row.id] = Member.of(row), []
        for row in sorted(self.connection.execute(_HANDS, {"members": [*hands]})):
            hands[row.ticket // tables.TICKETS].append(Held(*row))
        self._hands |= hands
        self._leases = {k: own for k, own in self._leases.items() if own.member_id not in hands}
        self._fetch_leases([call.ticket for call in calls if call.ticket])

    def _fetch_leases(self, tickets: list[int]) -> None:
        for row in self.connection.execute(_LEASED, {"tickets": tickets}) if tickets else ():
            self._leases[row.ticket] = row

    def take(self, campaign_id: int, person_id: int) -> tuple[Member, list[Held]] | None:
        """Return a member and their hand. A second visit reads what the first has left."""
        if (campaign_id, person_id) not in self._members:
            self.fetch([Call(campaign_id, person_id)])
        member = self._members.pop((campaign_id, person_id), None)
        return (member, self._hands.pop(member.id)) if member else None

    def lease(self, ticket: int) -> Any:
        """Return a ticket's lease with its task, and whether it is answered `again`; or None."""
        if ticket not in self._leases:
            self.flush()
            self._fetch_leases([ticket])
        return self._leases.pop(ticket, None)

    def tally(self, task: Any) -> dict[str, int]:
        """Return a task's votes, with those of this transaction."""
        return self._tallies.setdefault(task.task_id, task.tally)

    def count(self, task: Any, choice: object, votes: int, places: int) -> None:
        """Change a task's votes for a choice, and how many of its places are taken."""
        tally = self.tally(task)
        tally[str(choice)] = tally.get(str(choice), 0) + votes
        self._waiting[_COUNT].append({"task": task.task_id, "votes": tally, "places": places})

    def add_leases(self, leases: list[dict[str, Any]]) -> None:
        self._waiting[_LEASE] += leases

    def add_rating(self, rating: dict[str, Any]) -> None:
        """Store an answer, which ends its lease."""
        self._waiting[_RATE].append(rating)

    def save(self, member: Member) -> None:
        self._waiting[_SAVE].append({"member": member.id, "progress": vars(member.progress)})

    def flush(self) -> None:
        for statement, rows in self._waiting.items():
            if rows:
                self.connection.execute(statement, rows)
        if answered := [rating["ticket"] for rating in self._waiting[_RATE]]:
            self.connection.execute(_END, {"tickets": answered})
        self._waiting.clear()


@contextmanager
def tray_for(store: Store, calls: Sequence[Call], now: float) -> Iterator[Tray]:
    """Open a transaction in which some people visit."""
    with store.writing() as connection:
        expire_leases(connection, now)
        tray = Tray(connection, now)
        if calls:
            tray.fetch(calls)
        yield tray
        tray.flush()
