"""Who is logged in."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete, insert, select, update

from landloom.project.people import tables
from landloom.project.people.credentials import DAY, digest, new_token
from landloom.project.people.persons import Person, Role
from landloom.project.store import Store
from landloom.project.tables import people

LIFETIME: dict[Role, int] = {"organiser": DAY, "expert": 30 * DAY, "volunteer": 30 * DAY}
MOST_EACH = 20
FRESH_SECONDS = 2.0
_sessions, _total = tables.sessions.c, tables.account_changes.c.total


class Sessions:
    """Starts, recognises and ends sessions.

    Those that it has seen are remembered until any account changes. It learns of a change in this
    process at once, and of one in another within `FRESH_SECONDS`, by one query for everyone.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._known = store, dict[str, tuple[Person, float]]()
        self._changes, self._checked = -1, -FRESH_SECONDS

    def start(self, person: Person) -> str:
        """Log someone in, and return the token. Past `MOST_EACH`, their oldest session ends."""
        token, now = new_token(32), time.time()
        own = select(_sessions.digest).filter_by(person_id=person.id)
        surplus = own.order_by(_sessions.expires.desc()).offset(MOST_EACH)
        values = {"person_id": person.id, "expires": now + LIFETIME[person.role]}
        with self._store.writing() as connection:
            connection.execute(delete(tables.sessions).where(_sessions.expires < now))
            connection.execute(insert(tables.sessions).values(digest=digest(token), **values))
            if oldest := list(connection.scalars(surplus)):
                with self.changing():
                    connection.execute(delete(tables.sessions).where(_sessions.digest.in_(oldest)))
        return token

    def recall(self, token: str) -> Person | None:
        """Return whose a session is, if memory can say so. Otherwise, ask `find`."""
        person, expires = self._known.get(digest(token), (None, 0))
        is_fresh = time.monotonic() - self._checked < FRESH_SECONDS
        return person if is_fresh and expires > time.time() else None

    def find(self, token: str) -> Person | None:
        """Return whose a session is, or None if it is over."""
        asked, (changes,) = time.monotonic(), self._store.rows(select(_total))[0]
        if changes != self._changes:
            self._known, self._changes = {}, changes
        # A change during the query replaces the dictionary, and what is stale goes with it.
        known, self._checked = self._known, asked
        query = select(people, _sessions.expires).join(tables.sessions)
        query = query.where(_sessions.digest == digest(token), _sessions.expires > time.time())
        if not (found := self._store.rows(query)):
            return None
        known[digest(token)] = (person := Person.of(found[0])), found[0].expires
        return person

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A transaction that ends sessions, or changes what they say of a person."""
        with self._store.writing():
            yield
            self._store.run(update(tables.account_changes).values(total=_total + 1))
        self._known = {}

    def end(self, token: str) -> None:
        if self.find(token):
            with self.changing():
                self._store.run(delete(tables.sessions).filter_by(digest=digest(token)))

    def end_all(self, person: Person) -> None:
        with self.changing():
            self._store.run(delete(tables.sessions).filter_by(person_id=person.id))
