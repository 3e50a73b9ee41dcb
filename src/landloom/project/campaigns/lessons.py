"""Lessons, to read again."""

from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.members import find_member
from landloom.project.campaigns.turns import Lesson
from landloom.project.people.persons import Person


def lessons_read(campaign: Campaign, person: Person) -> list[Lesson]:
    """Return those that someone has had, in their order. After training, that is all of them."""
    if not (member := find_member(campaign, person.id)):
        return []
    progress = member.progress
    cycles = campaign.plan.training.cycles_of(progress.group or 0)
    if progress.phase != "work":
        cycles = cycles[: progress.step + (progress.phase is not None)]
    return [Lesson(cycle.title, cycle.lesson, cycle.unlocks) for cycle in cycles]
