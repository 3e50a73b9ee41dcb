"""Links that let people join a project, and perhaps one of its campaigns."""

import time
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import delete, select, update

from landloom.errors import AccountError, check_range
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.members import enrol, find_member
from landloom.project.campaigns.registry import Campaigns
from landloom.project.people import tables
from landloom.project.people.accounts import LINK_GONE, Accounts
from landloom.project.people.credentials import DAY, digest, hash_password, new_token
from landloom.project.people.persons import ROLES, Person, Role, check_role

MOST_PLACES, MOST_DAYS = 10_000, 365
_own = tables.invitations.c


@dataclass(frozen=True)
class Invitation:
    """A link for some number of people. Only a volunteers' link can show its `token` again."""

    id: int
    role: Role
    campaign_id: int | None
    places: int
    used: int
    expires: float
    token: str | None


class Invitations:
    """Makes, withdraws and honours invitations."""

    def __init__(self, accounts: Accounts, campaigns: Campaigns) -> None:
        self._accounts, self._campaigns, self._store = accounts, campaigns, accounts.store

    def create(
        self,
        role: Role = "volunteer",
        campaign: Campaign | None = None,
        *,
        days: int | None = None,
        places: int | None = None,
    ) -> Invitation:
        """By default, for 3,000 volunteers and 30 days, or one other person and a week."""
        is_public, token = check_role(role) == "volunteer", new_token()
        days = (30 if is_public else 7) if days is None else days
        places = (3_000 if is_public else 1) if places is None else places
        check_range("An invitation's days", days, 1, MOST_DAYS)
        check_range("An invitation's places", places, 1, MOST_PLACES)
        if is_public and campaign and campaign.state == "closed":
            raise AccountError(f"'{campaign.plan.name}' is closed. Open it to invite volunteers.")
        made = self._store.add(
            tables.invitations,
            digest=digest(token),
            token=token if is_public else None,
            role=role,
            campaign_id=campaign.id if campaign else None,
            places=places,
            used=0,
            expires=time.time() + days * DAY,
        )
        return replace(self._current(_own.id == made)[0], token=token)

    def _current(self, *conditions: Any) -> list[Invitation]:
        query = select(*(_own[name] for name in Invitation.__annotations__)).order_by(_own.id)
        query = query.where(_own.expires > time.time(), _own.used < _own.places, *conditions)
        return [Invitation(*row) for row in self._store.rows(query)]

    def all(self) -> list[Invitation]:
        """Return those that have places and time left."""
        return self._current()

    def revoke(self, invitation_id: int) -> None:
        """Withdraw a link. Those who joined by it stay."""
        self._store.one(tables.invitations, "invitation", id=invitation_id)
        self._store.run(delete(tables.invitations).filter_by(id=invitation_id))

    def open(self, token: str) -> tuple[Invitation, Campaign | None]:
        """Return what a link invites to, or say why it no longer does."""
        if not (found := self._current(_own.digest == digest(token))):
            raise AccountError(*LINK_GONE)
        invitation = found[0]
        campaign = self._campaigns.get(invitation.campaign_id) if invitation.campaign_id else None
        if campaign and campaign.state == "closed" and invitation.role == "volunteer":
            raise AccountError("This campaign is over.", "campaign-over")
        return invitation, campaign

    def _admit(self, invitation: Invitation, campaign: Campaign | None, person: Person) -> None:
        if campaign and person.role != "organiser":
            enrol(campaign, person.id)
        self._store.run(
            update(tables.invitations).filter_by(id=invitation.id).values(used=_own.used + 1)
        )

    def join(
        self, token: str, name: str, password: str, facts: dict[str, str] | None = None
    ) -> tuple[Person, str]:
        """Make an account, and return it with its session's token."""
        accounts = self._accounts
        self.open(token)  # what is quick to refuse comes before the hashing
        hashed = hash_password(password, accounts.people.free_nickname(name))
        with self._store.writing():
            invitation, campaign = self.open(token)
            person = accounts.people.add(name, invitation.role, facts=facts)
            accounts.store_password(person, hashed)
            self._admit(invitation, campaign, person)
            return person, accounts.sessions.start(person)

    def accept(self, token: str, person: Person) -> tuple[Person, str | None]:
        """Let in someone who has an account. A higher role comes with a new session's token."""
        accounts = self._accounts
        rises = ROLES.index(self.open(token)[0].role) < ROLES.index(person.role)
        with accounts.sessions.changing() if rises else self._store.writing():
            invitation, campaign = self.open(token)
            is_new = (
                campaign and person.role != "organiser" and not find_member(campaign, person.id)
            )
            if rises:
                person = accounts.change_role(person, invitation.role)
            if rises or is_new:
                self._admit(invitation, campaign, person)
            return person, accounts.sessions.start(person) if rises else None
