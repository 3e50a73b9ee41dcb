"""Which task someone may look at, and with which materials."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from landloom.errors import NotFoundError
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.materials import MATERIALS, Material
from landloom.project.campaigns.members import find_member
from landloom.project.campaigns.training import unlocked
from landloom.project.people.persons import Person


@dataclass(frozen=True)
class Sight:
    """All that those who answer a task may know of it. The table `tasks` describes the fields."""

    campaign: Campaign
    materials: list[Material]
    lon: float | None
    lat: float | None
    outline: dict[str, Any] | None
    picture: str | None


def materials_of(campaign: Campaign, person: Person) -> list[Material]:
    """Return the materials that someone may see outside a task."""
    member = find_member(campaign, person.id) if person.role == "volunteer" else None
    return unlocked(campaign, member) if member else list(MATERIALS)


def find_sight(campaign: Campaign, person: Person, number: int) -> Sight:
    """Return the task of one of a person's tickets or, for experts and organisers, with an id."""
    tasks = tables.tasks.c
    query = select(tasks.lon, tasks.lat, tasks.outline, tasks.picture)
    query, found = query.filter_by(campaign_id=campaign.id), []
    materials = list(MATERIALS)
    if number < tables.TICKETS and person.role != "volunteer":
        found = campaign.store.rows(query.filter_by(id=min(number, 2**31 - 1)))
    elif (member := find_member(campaign, person.id)) and number // tables.TICKETS == member.id:
        materials = unlocked(campaign, member)
        for table in (tables.leases, tables.ratings):
            found = found or campaign.store.rows(query.join(table).where(table.c.ticket == number))
    if not found:
        raise NotFoundError("This task was not given to you.")
    return Sight(campaign, materials, *found[0])
