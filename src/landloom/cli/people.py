"""`landloom user`: a project's people."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import landloom
from landloom.cli import options as o
from landloom.cli.present import print_table, report
from landloom.errors import OptionError, counted

if TYPE_CHECKING:
    from landloom.project.people.accounts import Accounts
    from landloom.project.people.links import Addresses

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Manage a project's people.")

Name = Annotated[str, typer.Argument(metavar="NICKNAME", show_default=False)]
Role = Annotated[
    str, typer.Option("--role", metavar="ROLE", help="volunteer, expert or organiser.")
]
Campaign = Annotated[str | None, o.valued("NAME", "The campaign to let them into.")]
Url = Annotated[
    str | None,
    o.valued("URL", "Where people reach the server. [default: where it last ran]", "--url"),
]


def print_qr(link: str) -> None:
    """Draw a link's QR code, dark on white whatever the terminal's colours, if there is one."""
    import io

    import segno

    if sys.stdout.isatty():
        segno.make_qr(link).terminal(drawing := io.StringIO(), compact=True)
        for line in drawing.getvalue().splitlines():
            typer.secho(line, fg="bright_white", bg="black")


def _accounts(project: "landloom.Project") -> "Accounts":
    from landloom.project.people.accounts import Accounts

    return Accounts(project.store)


def _addresses(project: "landloom.Project", url: str | None) -> tuple["Addresses", list[str]]:
    from landloom.project.people.links import Addresses

    addresses = Addresses.last(project.folder)
    addresses = addresses.moved_to(url) if url else addresses
    note = (
        "Links work on this machine only. For others, first run landloom serve with --host or "
        "--public-url, or give --url."
    )
    return addresses, [note] * addresses.is_local


def _report_link(person: Any, link: str, notes: list[str], as_json: bool) -> None:
    from landloom.project.people.accounts import RESET_DAYS

    lines = [f"{person.name} sets a password with this link, once, within {RESET_DAYS} days:", link]
    report(vars(person) | {"link": link, "notes": notes}, lines, as_json)


@app.command()
def add(
    folder: o.Folder,
    name: Name,
    role: Role = "volunteer",
    campaign: Campaign = None,
    url: Url = None,
    as_json: o.Json = False,
) -> None:
    """Make an account, and a link with which its person sets a password."""
    from landloom.project.campaigns.members import enrol
    from landloom.project.people.persons import check_role

    with landloom.Project(folder) as project, project.store.writing():
        addresses, notes = _addresses(project, url)
        person = project.people.add(name, check_role(role))
        if campaign:
            enrol(project.campaigns.find(campaign), person.id)
        link = addresses.link("reset", _accounts(project).reset(person), person.role)
    _report_link(person, link, notes, as_json)


@app.command("list")
def list_(folder: o.Folder, as_json: o.Json = False) -> None:
    """Show everyone, and the invitations that are open."""
    from landloom.project.people.directory import list_people
    from landloom.project.people.invitations import Invitations

    with landloom.Project(folder) as project:
        names = {campaign.id: campaign.plan.name for campaign in project.campaigns.all()}
        people: list[dict[str, Any]] = [
            vars(own.person) | {"access": own.access, "campaigns": [*map(names.get, own.campaigns)]}
            for own in list_people(project.store)
        ]
        addresses, _ = _addresses(project, None)
        invitations = [
            _invitation(own, names.get(own.campaign_id or 0), addresses)
            for own in Invitations(_accounts(project), project.campaigns).all()
        ]
    if as_json:
        return report({"people": people, "invitations": invitations}, [], as_json)
    print_table(
        {"Person": [own["name"] for own in people]}
        | {key.capitalize(): [own[key] for own in people] for key in ("role", "access")}
        | {"Campaigns": [", ".join(own["campaigns"]) for own in people]}
    )
    for own in invitations:
        print(f"\n{_described(own)}\n{own['link'] or 'Its link was shown once.'}")


def _invitation(own: Any, campaign: str | None, addresses: "Addresses") -> dict[str, Any]:
    return {key: getattr(own, key) for key in ("id", "role", "places", "used")} | {
        "campaign": campaign,
        "expires": datetime.fromtimestamp(own.expires, UTC).isoformat(timespec="seconds"),
        "link": own.token and addresses.link("join", own.token, own.role),
    }


def _described(own: dict[str, Any]) -> str:
    target = f" to '{own['campaign']}'" if own["campaign"] else ""
    left = counted(own["places"] - own["used"], own["role"])
    return f"Invitation {own['id']}{target}, for {left}, until {own['expires'][:10]}:"


@app.command()
def invite(
    folder: o.Folder,
    campaign: Campaign = None,
    role: Role = "volunteer",
    days: Annotated[int | None, o.valued("N", "[default: 30 for volunteers, otherwise 7]")] = None,
    places: Annotated[
        int | None, o.valued("N", "How many may join. [default: 3000 volunteers, otherwise 1]")
    ] = None,
    url: Url = None,
    as_json: o.Json = False,
) -> None:
    """Make a link, and its QR code, with which people join."""
    from landloom.project.people.invitations import Invitations
    from landloom.project.people.persons import check_role

    with landloom.Project(folder) as project:
        addresses, notes = _addresses(project, url)
        chosen = project.campaigns.find(campaign) if campaign else None
        invitations = Invitations(_accounts(project), project.campaigns)
        made = invitations.create(check_role(role), chosen, days=days, places=places)
    if not chosen and role != "organiser":
        notes.append("This link leads into no campaign. Name one with --campaign.")
    facts = _invitation(made, chosen.plan.name if chosen else None, addresses)
    report(facts | {"notes": notes}, [_described(facts), facts["link"]], as_json)
    if not as_json:
        print_qr(facts["link"])


@app.command()
def revoke(
    folder: o.Folder,
    number: Annotated[int, typer.Argument(metavar="INVITATION", min=1, max=2**31 - 1)],
    as_json: o.Json = False,
) -> None:
    """Withdraw an invitation, by its number in the list."""
    from landloom.project.people.invitations import Invitations

    with landloom.Project(folder) as project:
        Invitations(_accounts(project), project.campaigns).revoke(number)
    report({"revoked": number}, [f"Invitation {number} no longer works."], as_json)


@app.command()
def reset(folder: o.Folder, name: Name, url: Url = None, as_json: o.Json = False) -> None:
    """End someone's password and sessions, and make a link that sets a new password."""
    with landloom.Project(folder) as project:
        person, (addresses, notes) = project.people.find(name), _addresses(project, url)
        link = addresses.link("reset", _accounts(project).reset(person), person.role)
    _report_link(person, link, notes, as_json)


@app.command()
def role(
    folder: o.Folder,
    name: Name,
    role: Annotated[str, typer.Argument(metavar="ROLE", help="volunteer, expert or organiser.")],
    as_json: o.Json = False,
) -> None:
    """Give someone another role."""
    from landloom.project.people.persons import check_role

    with landloom.Project(folder) as project:
        person = _accounts(project).change_role(project.people.find(name), check_role(role))
    report(vars(person), [f"{person.name} has the role {person.role}."], as_json)


@app.command()
def roster(
    folder: o.Folder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Names, as CSV or a spreadsheet.")],
    campaign: Campaign = None,
    output: Annotated[
        Path | None, o.valued("LINKS.csv", "Write the links here.", "--output", "-o")
    ] = None,
    layer: Annotated[str | None, o.valued("NAME", "The sheet, if there are several.")] = None,
    url: Url = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Make a volunteer of everyone on a class list, each with a link that sets a password."""
    from landloom.geodata.outputs import Outputs
    from landloom.project.people.roster import add_roster, read_roster, write_slips

    with landloom.Project(folder) as project, Outputs(overwrite=overwrite, inputs=[file]) as files:
        path, read = files.claim_table(output), read_roster(file, layer)
        addresses, notes = _addresses(project, url)
        chosen = project.campaigns.find(campaign) if campaign else None
        slips, remarks = add_roster(project.store, read, chosen, addresses)
        if path:
            write_slips(slips, path)
    lines = [f"Links: {output}"] if output else [f"{own.link}  {own.name}" for own in slips]
    facts = {"people": [*map(vars, slips)], "output": output, "notes": remarks + notes}
    report(facts, [f"Made links for {counted(len(slips), 'person')}.", *lines], as_json)


@app.command()
def export(
    folder: o.Folder,
    name: Name,
    output: Annotated[Path, o.valued("FILE.json", "The file to write.", "--output", "-o")],
    whole: Annotated[
        bool, typer.Option("--whole", help="Also name the tasks, and say which were gold.")
    ] = False,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Write all that the project holds about someone, fit to pass on to them."""
    from landloom.geodata.outputs import Outputs
    from landloom.project.people.privacy import export_person

    with landloom.Project(folder) as project, Outputs(overwrite=overwrite) as files:
        path, person = files.claim(output), project.people.find(name)
        data = export_person(_accounts(project), project.campaigns, person, whole=whole)
        path.write_text(json.dumps(data, ensure_ascii=False, indent=1), "utf-8")
    ratings = sum(len(own["ratings"]) for own in data["campaigns"])
    line = f"The account of {person.name}, with {counted(ratings, 'rating')}: {output}"
    report({"name": person.name, "ratings": ratings, "output": output}, [line], as_json)


@app.command()
def anonymise(
    folder: o.Folder,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm; it cannot be undone.")] = False,
    as_json: o.Json = False,
) -> None:
    """Erase someone's nickname, background, comments and password. Their answers stay."""
    from landloom.project.people import privacy

    with landloom.Project(folder) as project:
        privacy.check_may_leave(person := project.people.find(name))
        if not yes:
            raise OptionError(f"Anonymising '{person.name}' cannot be undone. Add --yes to do it.")
        person = privacy.anonymise(_accounts(project), project.campaigns, person)
    report(vars(person), [f"Their answers are now those of '{person.name}'."], as_json)
