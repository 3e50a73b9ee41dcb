"""Who is in a project."""

from dataclasses import dataclass
from typing import Any, Literal

from landloom.project import tables
from landloom.project.store import Store

Role = Literal["organiser", "expert", "volunteer"]


@dataclass(frozen=True)
class Person:
    """Someone with an account. `facts` is the background that they chose to give."""

    id: int
    name: str
    role: Role
    facts: dict[str, str]
    simulated: bool


def _person(record: Any) -> Person:
    return Person(record.id, record.name, record.role, record.facts, record.simulated)


class People:
    """Finds and adds people."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[Person]:
        return [*map(_person, self._store.where(tables.people))]

    def get(self, person_id: int) -> Person:
        return _person(self._store.one(tables.people, "person", id=person_id))

    def add(
        self,
        name: str,
        role: Role = "volunteer",
        *,
        facts: dict[str, str] | None = None,
        simulated: bool = False,
    ) -> Person:
        """Add someone, who cannot log in until they have a password."""
        values = {"name": name, "role": role, "facts": facts or {}, "simulated": simulated}
        return self.get(self._store.add(tables.people, **values))
