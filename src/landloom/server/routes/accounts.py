"""Joining, logging in, and one's own account. `guard.PUBLIC` lists what strangers may call."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from landloom.errors import AccountError
from landloom.project.people import privacy
from landloom.project.people.credentials import DAY
from landloom.project.people.persons import Education, Experience, Person, Role, nickname_key
from landloom.project.people.sessions import LIFETIME
from landloom.server import attempts
from landloom.server.routes.access import IN_TURN, TheAccounts, TheInvitations, ThePerson
from landloom.server.routes.context import TheProject

router = APIRouter(prefix="/account")
Text = Annotated[str, Field(max_length=1_000)]


class Background(BaseModel):
    """What a person may say of themselves."""

    education: Education | None = None
    experience: Experience | None = None


class Nickname(BaseModel):
    """A nickname as it was typed."""

    name: Text


class Password(BaseModel):
    """The caller's password."""

    password: Text


class LinkToken(BaseModel):
    """What follows '=' in a link."""

    token: Text


class Credentials(Nickname, Password):
    """What logs someone in."""


class Joining(LinkToken, Credentials):
    """A new account."""

    background: Background = Background()


class Resetting(LinkToken, Password):
    """A reset link's token, and the new password."""


class PasswordChange(Password):
    """The present password, and the next."""

    new: Text


@dataclass
class Caller:
    """Who is calling, if anyone, and whether what they send can be overheard."""

    person: Person | None
    by_key: bool
    in_clear: bool


@dataclass
class Welcome:
    """What a link invites to."""

    role: Role
    campaign_id: int | None
    campaign: str | None


def _check_way(request: Request, role: Role | None) -> None:
    if role == "organiser" and request.state.arrival.way == "clear":
        raise AccountError(
            "This connection is not encrypted. Organisers use the server's own machine, or HTTPS.",
            "in-clear",
        )


def _let_in(request: Request, response: Response, person: Person, token: str) -> Person:
    cookies, arrival = request.app.state.cookies, request.state.arrival
    cookies.set(response, arrival, "session", token, LIFETIME[person.role])
    cookies.set(response, arrival, "seen", cookies.seal(nickname_key(person.name)), 180 * DAY)
    cookies.set(response, arrival, "key", "", 0)  # or the end of the session would bare the owner
    return person


def _counters(request: Request, name: str) -> list[attempts.Counter]:
    cookies, (way, _, address) = request.app.state.cookies, request.state.arrival
    seal = cookies.seal(nickname_key(name))
    if cookies.matches(request.cookies.get(cookies.name("seen", way)), seal):
        return [(attempts.OWN_BROWSER, seal)]
    return [
        (attempts.NICKNAME_AT_ADDRESS, (seal, address)),
        (attempts.NICKNAME, seal),
        (attempts.ADDRESS, address),
    ]


@router.get("")
async def read_caller(request: Request) -> Caller:
    """Who the caller is."""
    state = request.state
    return Caller(
        state.person, state.person is request.app.state.owner, state.arrival.way == "clear"
    )


@router.post("/may-log-in", status_code=204)
def may_log_in(given: Nickname, accounts: TheAccounts, request: Request) -> None:
    """Refuse an organiser on a connection in clear, before the page sends their password."""
    person = accounts.people.named(given.name)
    _check_way(request, person.role if person else None)


@router.post("/log-in")
async def log_in(
    given: Credentials, accounts: TheAccounts, request: Request, response: Response
) -> Person:
    """Start a session."""

    def work() -> tuple[Person, str]:
        may_log_in(given, accounts, request)
        return accounts.log_in(given.name, given.password)

    entered = await request.app.state.attempts.guess(_counters(request, given.name), work)
    return _let_in(request, response, *entered)


@router.post("/log-out", status_code=204)
def log_out(accounts: TheAccounts, request: Request, response: Response) -> None:
    """End the caller's session, and forget the key."""
    accounts.sessions.end(request.state.token)
    for kind in ("session", "key"):
        request.app.state.cookies.set(response, request.state.arrival, kind, "", 0)


@router.post("/invitation")
def read_invitation(given: LinkToken, invitations: TheInvitations, request: Request) -> Welcome:
    """What a link invites to."""
    invitation, campaign = invitations.open(given.token)
    _check_way(request, invitation.role)
    return Welcome(
        invitation.role, invitation.campaign_id, campaign.plan.name if campaign else None
    )


@router.post("/join")
async def join(
    given: Joining, invitations: TheInvitations, request: Request, response: Response
) -> Person:
    """Make an account by an invitation, and log in."""

    def work() -> tuple[Person, str]:
        read_invitation(given, invitations, request)
        facts = given.background.model_dump(exclude_none=True)
        return invitations.join(given.token, given.name, given.password, facts)

    entered = await request.app.state.attempts.enter(request.state.arrival.address, work)
    return _let_in(request, response, *entered)


@router.post("/accept")
def accept_invitation(
    given: LinkToken,
    person: ThePerson,
    invitations: TheInvitations,
    request: Request,
    response: Response,
) -> Person:
    """Follow an invitation with the account that the caller has."""
    read_invitation(given, invitations, request)
    person, token = invitations.accept(given.token, person)
    return _let_in(request, response, person, token) if token else person


@router.post("/reset-link")
def read_reset(given: LinkToken, accounts: TheAccounts, request: Request) -> Nickname:
    """Whose password a link sets."""
    person = accounts.whose_reset(given.token)
    _check_way(request, person.role)
    return Nickname(name=person.name)


@router.post("/reset")
async def finish_reset(
    given: Resetting, accounts: TheAccounts, request: Request, response: Response
) -> Person:
    """Set a password by a one-time link, and log in."""

    def work() -> tuple[Person, str]:
        read_reset(given, accounts, request)
        return accounts.finish_reset(given.token, given.password)

    entered = await request.app.state.attempts.enter(request.state.arrival.address, work)
    return _let_in(request, response, *entered)


@router.put("/password")
async def change_password(
    given: PasswordChange,
    person: ThePerson,
    accounts: TheAccounts,
    request: Request,
    response: Response,
) -> Person:
    """Take a new password, and end the caller's other sessions."""
    work = partial(accounts.change_password, person, given.password, given.new)
    token = await request.app.state.attempts.guess(_counters(request, person.name), work)
    return _let_in(request, response, person, token)


@router.put("/background")
async def change_background(
    given: Background, person: ThePerson, accounts: TheAccounts, request: Request
) -> Person:
    """Replace what the caller has said of themselves."""
    request.app.state.attempts.take([(attempts.DESCRIBING, person.id)])
    facts = given.model_dump(exclude_none=True)
    return await run_in_threadpool(accounts.change_background, person, facts)


def as_download(data: dict[str, Any]) -> Response:
    """Reply with a person's data as a file."""
    saving = {
        "Content-Disposition": f'attachment; filename="person-{data["account"]["id"]}.json"',
        "Cache-Control": "no-store",
    }
    return JSONResponse(data, headers=saving)


@router.get("/data", dependencies=IN_TURN)
async def export_own_data(
    person: ThePerson, accounts: TheAccounts, project: TheProject, request: Request
) -> Response:
    """All that the project holds about the caller, but nothing that tells one task from another."""
    request.app.state.attempts.take([(attempts.EXPORTING, person.id)])
    export = partial(privacy.export_person, accounts, project.campaigns, person, whole=False)
    return await run_in_threadpool(lambda: as_download(export()))


@router.post("/anonymise", status_code=204)
async def anonymise_self(
    given: Password, person: ThePerson, accounts: TheAccounts, project: TheProject, request: Request
) -> None:
    """Erase the caller's nickname, background, comments and password. Their answers stay."""
    privacy.check_may_leave(person)
    confirm = partial(accounts.confirm, person, given.password)
    await request.app.state.attempts.guess(_counters(request, person.name), confirm)
    await run_in_threadpool(privacy.anonymise, accounts, project.campaigns, person)
