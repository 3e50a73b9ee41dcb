"""Taking part in a campaign."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import APIRouter, Path, Request

from landloom.legend import LandClass
from landloom.project.campaigns.campaign import Campaign, State
from landloom.project.campaigns.plan import Kind
from landloom.project.campaigns.turns import Answer, Receipt, Turn
from landloom.project.campaigns.working import Visit
from landloom.project.people.persons import Person
from landloom.server.routes.access import TheCampaign, ThePerson
from landloom.server.routes.context import Id, TheProject

router = APIRouter(prefix="/campaigns")
T = TypeVar("T")


@dataclass
class Briefing:
    """What everyone in a campaign may know of it. `revision` changes whenever its settings do."""

    id: int
    name: str
    kind: Kind
    state: State
    question: str
    rule: str
    legend: list[LandClass]
    seasons: list[str]
    revision: str


def _briefing(campaign: Campaign) -> Briefing:
    told = campaign.plan.model_dump(include={"name", "kind", "question", "rule", "seasons"})
    legend, revision = list(campaign.legend), campaign.revision
    return Briefing(campaign.id, state=campaign.state, legend=legend, revision=revision, **told)


async def _visit(
    request: Request, campaign_id: int, person: Person, act: Callable[[Visit], T], ticket: int = 0
) -> T:
    return await asyncio.wrap_future(
        request.app.state.clerk.submit(campaign_id, person, act, ticket)
    )


@router.post("/{campaign_id}/answers")
async def give_answer(
    campaign_id: Id, answer: Answer, person: ThePerson, request: Request
) -> Receipt:
    """Store an answer, once however often it is sent, and say what comes next."""
    return await _visit(
        request, campaign_id, person, lambda visit: visit.answer(answer), answer.ticket
    )


@router.post("/{campaign_id}/turn")
async def take_turn(campaign_id: Id, person: ThePerson, request: Request) -> Turn:
    """Say what the caller is to do now, and lease them tasks for it."""
    return await _visit(request, campaign_id, person, Visit.turn)


@router.post("/{campaign_id}/lessons/{step}")
async def finish_lesson(campaign_id: Id, step: Id, person: ThePerson, request: Request) -> Turn:
    """Go on from a lesson."""
    return await _visit(request, campaign_id, person, lambda visit: visit.read_lesson(step))


@router.delete("/{campaign_id}/answers/{ticket}")
async def undo_answer(
    campaign_id: Id,
    ticket: Annotated[int, Path(ge=0, lt=2**53)],
    person: ThePerson,
    request: Request,
) -> Turn:
    """Withdraw the caller's last answer."""
    return await _visit(request, campaign_id, person, lambda visit: visit.undo(ticket))


@router.get("")
def read_campaigns(person: ThePerson, project: TheProject) -> list[Briefing]:
    """The caller's campaigns."""
    campaigns = project.campaigns
    return [_briefing(own) for own in campaigns.all() if campaigns.is_open_to(own, person)]


@router.get("/{campaign_id}/briefing")
def read_briefing(campaign: TheCampaign) -> Briefing:
    """A campaign's question, rule and legend."""
    return _briefing(campaign)
