"""All that a project holds about one person: giving it to them, and cutting it loose from them."""

from datetime import UTC, datetime
from itertools import islice
from typing import Any

from sqlalchemy import Select, Table, bindparam, select, update

from landloom.errors import AccountError
from landloom.project import tables as core
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.experts.tables import opinions
from landloom.project.campaigns.members import Member
from landloom.project.campaigns.registry import Campaigns
from landloom.project.people.accounts import Accounts
from landloom.project.people.persons import ANONYMOUS, Person, nickname_key, tidy_nickname
from landloom.project.people.tables import sessions
from landloom.project.store import OWNER, Store

_ratings, _tasks = tables.ratings.c, tables.tasks.c
_ANSWER = ("at", "choices", "confidence", "seconds", "notes")
_RATING = (*_ANSWER, "phase", "step", "suggested", "points", "withdrawn")
_BATCH = 500


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _members(store: Store, person: Person) -> list[tuple[int, Member]]:
    records = store.where(tables.members, person_id=person.id)
    return [(record.campaign_id, Member.of(record)) for record in records]


def _rated_by(member: Member) -> Any:
    return _ratings.ticket.between(member.ticket(0), member.ticket(tables.TICKETS - 1))


def _answers(store: Store, query: Select[Any], whole: bool) -> list[dict[str, Any]]:
    if whole:
        query = query.add_columns(_tasks.name.label("task"), _tasks.use).join(tables.tasks)
    answers = [row._asdict() for row in store.rows(query)]
    for answer in answers:
        answer |= {"at": _time(answer["at"]), **(answer.pop("notes") or {})}
    return answers


def _part_in(campaign: Campaign, member: Member, whole: bool) -> dict[str, Any]:
    progress = member.progress
    ratings = select(*(_ratings[name] for name in _RATING + ("again",) * whole))
    ratings = ratings.where(_rated_by(member)).order_by(_ratings.ticket)
    return {
        "id": campaign.id,
        "name": campaign.plan.name,
        "classes": {entry.code: entry.name for entry in campaign.legend},
        "joined": _time(member.joined),
        "excluded": member.excluded,
        "group": progress.group,
        "exam_marks": progress.marks,
        "points_by_week": progress.points,
        "ratings": _answers(campaign.store, ratings, whole),
    }


def export_person(
    accounts: Accounts, campaigns: Campaigns, person: Person, *, whole: bool
) -> dict[str, Any]:
    """Return someone's account, answers and acts.

    Args:
        accounts: The project's.
        campaigns: The project's.
        person: Whose data it is.
        whole: Also name each task, and say which were gold or repeats. Only for organisers.
    """
    store = accounts.store
    said = select(*(opinions.c[name] for name in (*_ANSWER, "kind", "stands", "campaign_id")))
    said = said.where(opinions.c.person_id == person.id).order_by(opinions.c.id)
    ends = select(sessions.c.expires).filter_by(person_id=person.id).order_by(sessions.c.expires)
    return {
        "account": vars(person) | {"sessions_end": [_time(row[0]) for row in store.rows(ends)]},
        "campaigns": [
            _part_in(campaigns.get(campaign_id), member, whole)
            for campaign_id, member in _members(store, person)
        ],
        "expert_answers": _answers(store, said, whole),
        "explorer_acts": [
            {"at": _time(act.at), "kind": act.kind, "patches": act._mapping["count"]}
            for act in store.where(core.acts, person_id=person.id)
        ],
    }


def _erase_comments(store: Store, table: Table, condition: Any) -> None:
    """A few at a time, so that others' answers are not held up."""
    noted = select(table.c.id, table.c.notes).where(condition, table.c.notes.is_not(None))
    changes = (
        {"row": row.id, "notes": {k: v for k, v in row.notes.items() if k != "comment"} or None}
        for row in store.rows(noted)
        if row.notes.get("comment")
    )
    while batch := list(islice(changes, _BATCH)):
        with store.writing() as connection:
            connection.execute(update(table).filter_by(id=bindparam("row")), batch)


def _change_person(
    accounts: Accounts, campaigns: Campaigns, person: Person, **values: Any
) -> Person:
    store = accounts.store
    store.run(update(core.people).filter_by(id=person.id).values(values))
    for campaign_id, _ in _members(store, person):  # stored analyses hold the old nickname
        stale = update(tables.digests).filter_by(campaign_id=campaign_id)
        store.run(stale.values(made=None, content=None))
        campaigns.touch(campaigns.get(campaign_id))
    return accounts.people.get(person.id)


def rename(accounts: Accounts, campaigns: Campaigns, person: Person, name: str) -> Person:
    """Give someone another nickname, which is also the one that they log in with."""
    with accounts.sessions.changing():
        accounts.check_real(person)
        is_own = nickname_key(name) == nickname_key(person.name)
        name = tidy_nickname(name) if is_own else accounts.people.free_nickname(name)
        return _change_person(accounts, campaigns, person, name=name, name_key=nickname_key(name))


def check_may_leave(person: Person) -> None:
    """Refuse to take away the one organiser that every project has."""
    if person.id == OWNER:
        raise AccountError(
            "The owner cannot be anonymised, so that the project keeps an organiser."
        )


def anonymise(accounts: Accounts, campaigns: Campaigns, person: Person) -> Person:
    """Erase someone's nickname, background, comments and password. Their answers stay.

    The nickname goes last, so if this is interrupted it can be found and run again.
    """
    check_may_leave(person)
    store = accounts.store
    accounts.lock(person)
    for _, member in _members(store, person):
        _erase_comments(store, tables.ratings, _rated_by(member))
    _erase_comments(store, opinions, opinions.c.person_id == person.id)
    blank: dict[str, Any] = {
        "name": ANONYMOUS.format(person.id),
        "name_key": None,
        "facts": {},
        "anonymised": True,
    }
    with accounts.sessions.changing():
        accounts.lock(person)  # another organiser may have made a reset link meanwhile
        return _change_person(accounts, campaigns, person, **blank)
