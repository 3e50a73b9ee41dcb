"""Who is in a project."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from landloom.errors import AccountError, NotFoundError, OptionError, listing
from landloom.legend import name_key
from landloom.project import tables
from landloom.project.store import Store

Role = Literal["organiser", "expert", "volunteer"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those after it may."""
Education = Literal["school", "undergraduate", "graduate", "postgraduate"]
Experience = Literal["none", "some", "professional"]
BACKGROUND = {"education": get_args(Education), "experience": get_args(Experience)}
MAX_NICKNAME = 60
ANONYMOUS = "Anonymous {}"

# Joiners, selectors and fillers: some scripts need them, but they tell no two names apart.
_UNSEEN = re.compile(r"[\u034f\u115f\u1160\u200c\u200d\u2800\u3164\ufe00-\ufe0f\uffa0]")


@dataclass(frozen=True)
class Person:
    """Someone with an account. `facts` is the background that they chose to give."""

    id: int
    name: str
    role: Role
    facts: dict[str, str]
    simulated: bool
    anonymised: bool = False

    @classmethod
    def of(cls, row: Any) -> Self:
        return cls(row.id, row.name, row.role, row.facts, row.simulated, row.anonymised)


def nickname_key(name: str) -> str:
    """Reduce a nickname to what identifies it: not case, spacing, apostrophes or Unicode form."""
    shown = "".join(letter for letter in " ".join(name.split()) if letter.isprintable())
    return unicodedata.normalize("NFKC", name_key(re.sub("[‘’ʼ]", "'", _UNSEEN.sub("", shown))))


def tidy_nickname(name: str) -> str:
    """Return a nickname as it is stored, or say why it is none."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not (
        len(name) <= MAX_NICKNAME and _UNSEEN.sub("", name).isprintable() and nickname_key(name)
    ):
        raise AccountError(
            f"A nickname has 1 to {MAX_NICKNAME} characters, all of them visible.", "bad-name"
        )
    return name


def is_reserved(name: str) -> bool:
    """Whether a nickname is of the kind that anonymised people get."""
    return bool(re.fullmatch(ANONYMOUS.lower().format(r"\d+"), nickname_key(name)))


def check_role(role: str) -> Role:
    """Return a role, or say which there are."""
    if role not in ROLES:
        raise OptionError(f"There is no role '{role}'. Choose from {listing(ROLES)}.")
    return role


class People:
    """Finds and adds people."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[Person]:
        return [*map(Person.of, self._store.where(tables.people))]

    def get(self, person_id: int) -> Person:
        return Person.of(self._store.one(tables.people, "person", id=person_id))

    def named(self, name: str) -> Person | None:
        found = self._store.where(tables.people, name_key=nickname_key(name))
        return Person.of(found[0]) if found else None

    def find(self, name: str) -> Person:
        if not (person := self.named(name)):
            raise NotFoundError(f"Nobody has the nickname '{name}'. See: landloom user list")
        return person

    def free_nickname(self, name: str) -> str:
        """Return a nickname as it would be stored, or say why a new person cannot have it."""
        name = tidy_nickname(name)
        if self.named(name) or is_reserved(name):
            raise AccountError(f"The nickname '{name}' is taken. Choose another.", "name-taken")
        return name

    def add(
        self,
        name: str,
        role: Role = "volunteer",
        *,
        facts: dict[str, str] | None = None,
        simulated: bool = False,
    ) -> Person:
        """Add someone, who cannot log in until they have a password."""
        values = {"role": check_role(role), "facts": facts or {}, "simulated": simulated}
        with self._store.writing():
            name = self.free_nickname(name)
            made = self._store.add(tables.people, name=name, name_key=nickname_key(name), **values)
        return self.get(made)
