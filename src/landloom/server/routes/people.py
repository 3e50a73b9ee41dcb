"""The organiser's management of people: accounts, invitations and rosters."""

import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import segno
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from landloom.errors import AccountError, TableError
from landloom.project.campaigns.members import enrol
from landloom.project.people import privacy
from landloom.project.people.accounts import RESET_DAYS
from landloom.project.people.directory import Listed, list_people
from landloom.project.people.invitations import Invitation
from landloom.project.people.links import Addresses
from landloom.project.people.persons import Person, Role
from landloom.project.people.roster import Slip, add_roster, read_roster, write_slips
from landloom.server.routes.access import TheAccounts, TheInvitations, ThePerson
from landloom.server.routes.accounts import Nickname, as_download
from landloom.server.routes.context import Id, TheProject

router = APIRouter(prefix="/people")
CampaignId = Annotated[int, Field(ge=1, lt=2**31)]
_FILE: dict[str, Any] = {"requestBody": {"content": {"application/octet-stream": {}}}}


def _addresses(request: Request) -> Addresses:
    return request.app.state.site.addresses(request.scope["server"][1])


def _subject(person_id: Id, project: TheProject) -> Person:
    return project.people.get(person_id)


async def _body(request: Request) -> bytes:
    return await request.body()


TheAddresses = Annotated[Addresses, Depends(_addresses)]
TheSubject = Annotated[Person, Depends(_subject)]


class NewInvitation(BaseModel):
    """Whom a link is for. What is left out depends on the role."""

    role: Role = "volunteer"
    campaign_id: CampaignId | None = None
    days: int | None = None
    places: int | None = None


class RoleChange(BaseModel):
    """Someone's next role."""

    role: Role


@dataclass
class ShownLink:
    """A link, and its QR code as a data address."""

    url: str
    qr: str


@dataclass
class ShownInvitation:
    """An invitation, with its link while that is known."""

    invitation: Invitation
    link: ShownLink | None


@dataclass
class Directory:
    """Everyone, and the invitations that are open. `is_local` links work on this machine only."""

    people: list[Listed]
    invitations: list[ShownInvitation]
    is_local: bool


@dataclass
class ShownSlip:
    """What to hand to one person."""

    name: str
    link: ShownLink


@dataclass
class Handout:
    """Personal links, which work once within `days` and cannot be shown again."""

    slips: list[ShownSlip]
    csv: str
    days: int
    notes: list[str]


def _shown(url: str) -> ShownLink:
    # Tokens are random, so one mask does as well as the best of eight, in a tenth of the time.
    return ShownLink(url, segno.make_qr(url, error="m", mask=2).svg_data_uri(light="#fff"))


def _invitation(own: Invitation, addresses: Addresses) -> ShownInvitation:
    link = _shown(addresses.link("join", own.token, own.role)) if own.token else None
    return ShownInvitation(own, link)


def _handout(slips: list[Slip], notes: list[str]) -> Handout:
    with TemporaryDirectory() as folder:
        write_slips(slips, path := Path(folder) / "links.csv")
        shown = [ShownSlip(slip.name, _shown(slip.link)) for slip in slips]
        return Handout(shown, path.read_text("utf-8"), RESET_DAYS, notes)


@router.get("")
def read_people(
    project: TheProject, invitations: TheInvitations, addresses: TheAddresses
) -> Directory:
    """Everyone, and the invitations that are open."""
    shown = [_invitation(own, addresses) for own in invitations.all()]
    return Directory(list_people(project.store), shown, addresses.is_local)


@router.post("/invitations")
def invite(
    given: NewInvitation, project: TheProject, invitations: TheInvitations, addresses: TheAddresses
) -> ShownInvitation:
    """Make a link."""
    campaign = project.campaigns.get(given.campaign_id) if given.campaign_id else None
    made = invitations.create(given.role, campaign, days=given.days, places=given.places)
    return _invitation(made, addresses)


@router.delete("/invitations/{invitation_id}", status_code=204)
def revoke_invitation(invitation_id: Id, invitations: TheInvitations) -> None:
    """Withdraw a link."""
    invitations.revoke(invitation_id)


@router.post("/roster", openapi_extra=_FILE)
def import_roster(
    name: Annotated[str, Query(max_length=300)],
    content: Annotated[bytes, Depends(_body)],
    project: TheProject,
    addresses: TheAddresses,
    campaign_id: CampaignId | None = None,
) -> Handout:
    """Make a volunteer of everyone in a file, which is the request's body."""
    campaign = project.campaigns.get(campaign_id) if campaign_id else None
    suffix = re.sub(r"[^a-z.]", "", PureWindowsPath(name).suffix.lower())[:6]
    with TemporaryDirectory() as folder:
        (path := Path(folder) / f"roster{suffix}").write_bytes(content)
        try:
            slips, notes = add_roster(project.store, read_roster(path), campaign, addresses)
        except TableError as error:
            text = str(error).replace(str(path), name).replace("Use --layer", "Keep only one")
            raise TableError(text) from error
    return _handout(slips, notes)


@router.post("/{person_id}/reset")
def reset_password(
    subject: TheSubject, caller: ThePerson, accounts: TheAccounts, addresses: TheAddresses
) -> Handout:
    """Lock an account, and make a link that sets its password."""
    if subject.id == caller.id:
        raise AccountError("Change your own password under your account.")
    link = addresses.link("reset", accounts.reset(subject), subject.role)
    return _handout([Slip(subject.name, link)], [])


@router.put("/{person_id}/role")
def change_role(given: RoleChange, subject: TheSubject, accounts: TheAccounts) -> Person:
    """Give someone another role, which logs them out."""
    return accounts.change_role(subject, given.role)


@router.put("/{person_id}/name")
def rename_person(
    given: Nickname, subject: TheSubject, accounts: TheAccounts, project: TheProject
) -> Person:
    """Give someone another nickname."""
    return privacy.rename(accounts, project.campaigns, subject, given.name)


@router.put("/{person_id}/campaigns/{campaign_id}", status_code=204)
def enrol_person(campaign_id: Id, subject: TheSubject, project: TheProject) -> None:
    """Let someone into a campaign."""
    enrol(project.campaigns.get(campaign_id), subject.id)


@router.get("/{person_id}/data")
def export_person(
    subject: TheSubject, accounts: TheAccounts, project: TheProject, whole: bool = False
) -> Response:
    """Someone's data, fit to pass on to them unless it is `whole`, with the tasks' names."""
    return as_download(privacy.export_person(accounts, project.campaigns, subject, whole=whole))


@router.post("/{person_id}/anonymise")
def anonymise_person(subject: TheSubject, accounts: TheAccounts, project: TheProject) -> Person:
    """Erase someone's nickname, background, comments and password."""
    return privacy.anonymise(accounts, project.campaigns, subject)
