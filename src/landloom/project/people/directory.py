"""The organiser's list of people."""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select

from landloom.project.campaigns.tables import members
from landloom.project.people import tables
from landloom.project.people.persons import People, Person
from landloom.project.store import OWNER, Store

Access = Literal["password", "link", "key", "locked", "simulated", "anonymised"]
"""How someone gets in. A 'link' waits to be used; one who is 'locked' needs a new one."""


@dataclass(frozen=True)
class Listed:
    """A person, and the ids of their campaigns."""

    person: Person
    access: Access
    is_owner: bool
    campaigns: list[int]


def list_people(store: Store) -> list[Listed]:
    """Return everyone, in the order in which they came."""
    campaigns, waiting = defaultdict(list), tables.resets.c.expires > time.time()
    for row in store.rows(select(members.c.person_id, members.c.campaign_id)):
        campaigns[row.person_id].append(row.campaign_id)
    ways: dict[int, Access] = {OWNER: "key"}
    for row in store.rows(select(tables.resets.c.person_id).where(waiting)):
        ways[row.person_id] = "link"
    for row in store.rows(select(tables.passwords.c.person_id)):
        ways[row.person_id] = "password"

    def access(person: Person) -> Access:
        if person.anonymised:
            return "anonymised"
        return "simulated" if person.simulated else ways.get(person.id, "locked")

    return [
        Listed(person, access(person), person.id == OWNER, sorted(campaigns[person.id]))
        for person in People(store).all()
    ]
