"""Logging in, passwords, resets and roles. What logs someone in returns their session's token."""

import time

from sqlalchemy import delete, insert, select, update

from landloom.errors import AccountError
from landloom.project.people import tables
from landloom.project.people.credentials import DAY, digest, hash_password, is_password, new_token
from landloom.project.people.persons import People, Person, Role, check_role
from landloom.project.people.sessions import Sessions
from landloom.project.store import OWNER, Store
from landloom.project.tables import people

RESET_DAYS = 14
LINK_GONE = "This link has expired, or has been used or withdrawn. Ask for a new one.", "link-gone"


class Accounts:
    """The accounts of a project's people."""

    def __init__(self, store: Store) -> None:
        self.store, self.people, self.sessions = store, People(store), Sessions(store)

    def _hash_of(self, person: Person) -> str | None:
        found = self.store.rows(select(tables.passwords.c.hash).filter_by(person_id=person.id))
        return found[0].hash if found else None

    def log_in(self, name: str, password: str) -> tuple[Person, str]:
        person = self.people.named(name)
        hashed = self._hash_of(person) if person else None
        if is_password(password, hashed) and person:
            with self.store.writing():
                # The account may have been reset, or given another role, during the hashing.
                if (self._hash_of(person), self.people.get(person.id)) == (hashed, person):
                    return person, self.sessions.start(person)
        raise AccountError("The nickname or the password is wrong.", "wrong-password")

    def confirm(self, person: Person, password: str) -> None:
        """Make sure that it is the person themselves, and not someone who found their screen."""
        if not is_password(password, self._hash_of(person)):
            raise AccountError("This is not your present password.", "not-your-password")

    def store_password(self, person: Person, hashed: str) -> None:
        """Give a password to someone who has none."""
        self.store.run(insert(tables.passwords).values(person_id=person.id, hash=hashed))

    def lock(self, person: Person) -> None:
        """Take away someone's password, sessions and reset link."""
        with self.sessions.changing():
            for table in (tables.passwords, tables.sessions, tables.resets):
                self.store.run(delete(table).filter_by(person_id=person.id))

    def _replace_password(self, person: Person, hashed: str) -> str:
        self.lock(person)
        self.store_password(person, hashed)
        return self.sessions.start(person)

    def change_password(self, person: Person, old: str, new: str) -> str:
        """Take a new password, and end all other sessions."""
        before = self._hash_of(person)
        self.confirm(person, old)
        hashed = hash_password(new, person.name)
        with self.sessions.changing():
            if self._hash_of(person) != before:
                raise AccountError("This is not your present password.", "not-your-password")
            return self._replace_password(person, hashed)

    def check_real(self, person: Person) -> None:
        if person.simulated or self.people.get(person.id).anonymised:
            kind = "is simulated" if person.simulated else "was anonymised"
            raise AccountError(f"'{person.name}' {kind}, and has no account.")

    def reset(self, person: Person) -> str:
        """Lock an account, and return the token of a link that sets its password, once."""
        token, expires = new_token(), time.time() + RESET_DAYS * DAY
        with self.sessions.changing():
            self.check_real(person)
            self.lock(person)
            values = {"digest": digest(token), "person_id": person.id, "expires": expires}
            self.store.run(insert(tables.resets).values(values))
        return token

    def whose_reset(self, token: str) -> Person:
        query = select(tables.resets).filter_by(digest=digest(token))
        if not (found := self.store.rows(query.where(tables.resets.c.expires > time.time()))):
            raise AccountError(*LINK_GONE)
        return self.people.get(found[0].person_id)

    def finish_reset(self, token: str, password: str) -> tuple[Person, str]:
        hashed = hash_password(password, self.whose_reset(token).name)
        with self.sessions.changing():
            person = self.whose_reset(token)
            return person, self._replace_password(person, hashed)

    def change_role(self, person: Person, role: Role) -> Person:
        """Give another role. Sessions end, since they may have travelled in clear."""
        if check_role(role) == person.role:
            return person
        if person.id == OWNER:
            raise AccountError("The owner stays an organiser, so that the project always has one.")
        with self.sessions.changing():
            self.check_real(person)
            self.store.run(update(people).filter_by(id=person.id).values(role=role))
            if role == "organiser":
                self.store.run(delete(tables.resets).filter_by(person_id=person.id))
            self.sessions.end_all(person)
        return self.people.get(person.id)

    def change_background(self, person: Person, facts: dict[str, str]) -> Person:
        change = update(people).filter_by(id=person.id, anonymised=False).values(facts=facts)
        with self.sessions.changing():
            self.store.run(change)
        return self.people.get(person.id)
