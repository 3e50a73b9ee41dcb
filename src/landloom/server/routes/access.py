"""Who is calling, and what they may reach."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Request

from landloom.errors import ForbiddenError, NotFoundError
from landloom.project.campaigns.campaign import Campaign
from landloom.project.people.accounts import Accounts
from landloom.project.people.invitations import Invitations
from landloom.project.people.persons import Person
from landloom.server.routes.context import Id, TheProject


async def _person(request: Request) -> Person:
    return request.state.person


async def _accounts(request: Request) -> Accounts:
    return request.app.state.accounts


async def _invitations(request: Request) -> Invitations:
    return Invitations(request.app.state.accounts, request.app.state.project.campaigns)


ThePerson = Annotated[Person, Depends(_person)]
TheAccounts = Annotated[Accounts, Depends(_accounts)]
TheInvitations = Annotated[Invitations, Depends(_invitations)]


async def organiser(person: ThePerson) -> Person:
    """Let only organisers through."""
    if person.role != "organiser":
        raise ForbiddenError("This is for organisers.")
    return person


async def _expert(person: ThePerson) -> Person:
    if person.role == "volunteer":
        raise ForbiddenError("This is for experts.")
    return person


def _campaign(campaign_id: Id, person: ThePerson, project: TheProject) -> Campaign:
    if not project.campaigns.is_open_to(campaign := project.campaigns.get(campaign_id), person):
        raise NotFoundError("The project has no such campaign. It may have been removed.")
    return campaign


async def _reading(person: ThePerson, request: Request) -> AsyncIterator[None]:
    async with request.app.state.attempts.reading(person.id):
        yield


IN_TURN = [Depends(_reading, scope="function")]
"""For costly routes that volunteers may call. The place is given up before the reply is sent."""
TheExpert = Annotated[Person, Depends(_expert)]
"""An expert or an organiser."""
TheCampaign = Annotated[Campaign, Depends(_campaign)]
"""One that the caller is in."""
