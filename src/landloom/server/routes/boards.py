"""What people read between their turns: the game's leaderboards, and their lessons."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends

from landloom.project.campaigns.leaderboards import Leaderboard, draw_prizes, read_leaderboard
from landloom.project.campaigns.lessons import lessons_read
from landloom.project.campaigns.turns import Lesson
from landloom.project.people.persons import Person
from landloom.server.routes.access import IN_TURN, TheCampaign, ThePerson, organiser
from landloom.server.routes.context import TheProject

router = APIRouter(prefix="/campaigns")


@dataclass
class NewDraw:
    """The same seed, among the same entries, gives the same winners."""

    seed: str
    prizes: int = 1


@router.get("/{campaign_id}/board", dependencies=IN_TURN)
def read_board(campaign: TheCampaign, person: ThePerson) -> Leaderboard:
    """For everyone in a game: its leaderboards, past weeks and prize draws."""
    return read_leaderboard(campaign, person)


@router.post("/{campaign_id}/draws")
def make_draw(
    person: Annotated[Person, Depends(organiser)],
    campaign: TheCampaign,
    draw: NewDraw,
    project: TheProject,
) -> Leaderboard:
    """For organisers: draw prizes among each finished week's top three."""
    drawn = draw_prizes(project.campaigns, campaign, draw.seed, draw.prizes)
    return read_leaderboard(drawn, person)


@router.get("/{campaign_id}/lessons")
def read_lessons(campaign: TheCampaign, person: ThePerson) -> list[Lesson]:
    """For everyone in a campaign: the lessons that the caller has had."""
    return lessons_read(campaign, person)
