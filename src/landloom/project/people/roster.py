"""A class list: an account for everyone on it, each with a link that sets their password."""

import re
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import insert, select

from landloom.errors import AccountError, TableError, counted, listing
from landloom.geodata.tables import (
    Table,
    column_key,
    find_column,
    is_missing,
    read_table,
    write_table,
)
from landloom.legend import name_key
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.tables import members
from landloom.project.people.accounts import RESET_DAYS
from landloom.project.people.credentials import DAY, digest, new_token
from landloom.project.people.directory import list_people
from landloom.project.people.links import Addresses
from landloom.project.people.persons import BACKGROUND, is_reserved, nickname_key, tidy_nickname
from landloom.project.people.tables import resets
from landloom.project.store import Store
from landloom.project.tables import people

MOST_PUPILS = 1_000
_REAL = ("password", "link", "locked")
_NICKNAME = ("nickname", "fullname", "studentname", "pupilname", "nombrecompleto", "nomcomplet")
_GIVEN = ("firstname", "givenname", "forename", "prénom", "prenom")
_FAMILY = ("lastname", "surname", "familyname", "apellidos", "apellido")
_NAME = ("name", "nombre", "nom", "student", "pupil", "alumno", "élève", "username")


@dataclass(frozen=True)
class Pupil:
    """A row of a roster."""

    line: int
    name: str
    facts: dict[str, str]


@dataclass(frozen=True)
class Roster:
    """A class list that has been checked, except against the project's nicknames."""

    path: Path
    pupils: list[Pupil]
    notes: list[str]


@dataclass(frozen=True)
class Slip:
    """What to hand to one pupil."""

    name: str
    link: str


def _name_columns(columns: Collection[str]) -> list[str]:
    """'Name' is the whole of it, unless another column has the other half."""
    whole, given, family, name = (
        find_column(columns, aliases) for aliases in (_NICKNAME, _GIVEN, _FAMILY, _NAME)
    )
    halves = [given or name, family or name] if given or family else [name]
    if name and column_key(name) not in ("name", "nombre", "nom") and (given or family):
        halves = [given, family]
    return [whole] if whole else [column for column in halves if column]


def _is_header(cells: Collection[str]) -> bool:
    """A line that was split at the wrong separator is one cell too."""
    named = [cell for cell in cells if cell]
    if len(named) == 1 and (re.search(r"[,;|]|[)\]].", named[0])):
        return False
    return bool(_name_columns(named))


def _facts(cells: dict[str, str]) -> dict[str, str]:
    facts = {fact: name_key(cell) for fact, cell in cells.items() if not is_missing(cell)}
    for fact, value in facts.items():
        if value not in BACKGROUND[fact]:
            raise AccountError(f"The {fact} '{cells[fact]}' is not {listing(BACKGROUND[fact])}.")
    return facts


def _refuse(path: Path, problems: list[str]) -> None:
    if problems:
        more = f" And {len(problems) - 5:,} more." if problems[5:] else ""
        raise TableError(f"Nobody was added from {path}. {' '.join(problems[:5])}{more}")


def _pupils(path: Path, table: Table, names: list[str], facts: dict[str, str]) -> list[Pupil]:
    pupils, problems = dict[str, Pupil](), []
    for line, cells in zip(table.lines, table.rows, strict=True):
        if cells[0] == "```":  # the end of a list that was copied from a chat
            continue
        row = dict(zip(table.columns, cells, strict=True))
        try:
            if not (name := " ".join(row[column] for column in names).strip()):
                raise AccountError("There is no name.")
            background = _facts({fact: row[column] for fact, column in facts.items()})
            pupil = Pupil(line, tidy_nickname(name), background)
            if (first := pupils.setdefault(nickname_key(name), pupil)) is not pupil:
                raise AccountError(f"'{name}' is on line {first.line} too. Add an initial.")
        except AccountError as error:
            problems.append(f"Line {line}: {error}")
    _refuse(path, problems if pupils else problems or ["It has no names."])
    return list(pupils.values())


def read_roster(path: Path, sheet: str | None = None) -> Roster:
    """Read names, and any education and experience, from a CSV file or a spreadsheet."""
    needs = "a column 'nickname' or 'name', or 'first name' and 'last name'"
    table = read_table(path, _is_header, needs=needs, sheet=sheet, fewest=1)
    if len(table.rows) > MOST_PUPILS:
        raise TableError(
            f"{path} has {counted(len(table.rows), 'person')}, and a roster at most "
            f"{MOST_PUPILS:,}. Split it, or send an invitation link."
        )
    names = _name_columns(table.columns)
    facts = {fact: own for fact in BACKGROUND if (own := find_column(table.columns, [fact]))}
    unused = [column for column in table.columns if column not in (*names, *facts.values())]
    notes = [f"These columns were not stored: {listing(unused)}."] if unused else []
    return Roster(path, _pupils(path, table, names, facts), notes)


def _newcomers(
    store: Store, roster: Roster, campaign: Campaign | None
) -> tuple[set[str], set[str]]:
    """Return the keys of the nicknames that are new, and of those that still need a link.

    A volunteer who is in this campaign is taken for the same person, so a list can be sent again.
    """
    known = {nickname_key(own.person.name): own for own in list_people(store)}
    new, waiting, problems = set[str](), set[str](), []
    for pupil in roster.pupils:
        own = known.get(key := nickname_key(pupil.name))
        is_same = own and campaign and campaign.id in own.campaigns
        if not (own or is_reserved(pupil.name)):
            new.add(key)
        elif not (own and is_same and own.person.role == "volunteer" and own.access in _REAL):
            problems.append(f"Line {pupil.line}: The nickname '{pupil.name}' is taken.")
        elif own.access != "password":
            waiting.add(key)
    _refuse(roster.path, problems)
    if not (new or waiting):
        raise TableError(f"Everyone in {roster.path} is in the campaign, and has a password.")
    return new, waiting


def add_roster(
    store: Store, roster: Roster, campaign: Campaign | None, addresses: Addresses
) -> tuple[list[Slip], list[str]]:
    """Make all of a roster's volunteers, or none. Returns their links, and notes."""
    pupils, now = {nickname_key(pupil.name): pupil for pupil in roster.pupils}, time.time()
    drawn = {key: new_token() for key in pupils}
    with store.writing() as connection:
        new, waiting = _newcomers(store, roster, campaign)
        tokens = {key: drawn[key] for key in pupils if key in new or key in waiting}
        rows = [{"name": p.name, "name_key": k, "facts": p.facts} for k, p in pupils.items()]
        if rows := [row for row in rows if row["name_key"] in new]:
            connection.execute(insert(people).values(role="volunteer"), rows)
        found = select(people.c.name_key, people.c.id).where(people.c.name_key.in_(tokens))
        ids = {row.name_key: row.id for row in connection.execute(found)}
        connection.execute(
            insert(resets).values(expires=now + RESET_DAYS * DAY),
            [{"person_id": ids[key], "digest": digest(token)} for key, token in tokens.items()],
        )
        if campaign and new:
            fresh = {"campaign_id": campaign.id, "joined": now, "excluded": False, "progress": {}}
            joining = [fresh | {"person_id": ids[key]} for key in pupils if key in new]
            connection.execute(insert(members), joining)
    slips = [
        Slip(pupils[k].name, addresses.link("reset", own, "volunteer")) for k, own in tokens.items()
    ]
    active = listing(pupil.name for key, pupil in pupils.items() if key not in tokens)
    note = f"These are in the campaign already, and keep their passwords: {active}."
    return slips, roster.notes + [note] * bool(active)


def write_slips(slips: list[Slip], path: Path) -> None:
    """Write nicknames and links as CSV, for a mail merge."""
    import pandas as pd

    write_table(pd.DataFrame(map(vars, slips)).rename(columns={"name": "nickname"}), path)
