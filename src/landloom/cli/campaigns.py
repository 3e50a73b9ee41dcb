"""`landloom campaign`: setting campaigns up, and running them."""

import json
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument

import landloom
from landloom.cli import options as o
from landloom.cli import results
from landloom.cli.present import report
from landloom.errors import counted

if TYPE_CHECKING:
    from landloom.project.campaigns.campaign import Campaign, State

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Set up and run campaigns.")
Settings = Annotated[Path, Argument(metavar="FILE.toml", help="See `landloom campaign starter`.")]
Which = Annotated[str | None, o.valued("NAME", "The campaign, if there are several.", "--campaign")]


def _facts(campaign: "Campaign") -> dict[str, Any]:
    from landloom.project.campaigns.dealing import count_tasks

    facts = {"id": campaign.id, "name": campaign.plan.name, "kind": campaign.plan.kind}
    return facts | {"state": campaign.state, "tasks": count_tasks(campaign)}


def _line(facts: dict[str, Any]) -> str:
    counts = dict(facts["tasks"])
    parts = [counted(counts.pop("work", 0), "task"), *(f"{n:,} {use}" for use, n in counts.items())]
    return f"{facts['name']} ({facts['kind']}, {facts['state']}): {', '.join(parts)}."


def _report(campaign: "Campaign", notes: list[str], as_json: bool, *more: str) -> None:
    report((facts := _facts(campaign)) | {"notes": notes}, [_line(facts), *more], as_json)


@app.command()
def starter() -> None:
    """Print a campaign's file to start from, with its settings explained."""
    path = files("landloom").joinpath("project/campaigns/setup/starter.toml")
    print(path.read_text("utf-8"), end="")


@app.command()
def create(folder: o.Folder, file: Settings, as_json: o.Json = False) -> None:
    """Make a draft campaign from a file. All is checked before anything is stored."""
    with landloom.Project(folder) as project:
        made = landloom.create_campaign(project, file, execution=o.execution(None))
        step = f"Next: preview and open it in the app, with: landloom serve {folder}"
        _report(made.campaign, made.notes, as_json, step)


@app.command()
def change(
    folder: o.Folder, file: Settings, campaign: Which = None, as_json: o.Json = False
) -> None:
    """Take the settings that a file gives, and keep the rest."""
    from landloom.project.campaigns.setup.forms import read_settings
    from landloom.project.campaigns.setup.making import change_campaign

    with landloom.Project(folder) as project:
        named = campaign or read_settings(file).get("name")
        made = change_campaign(project, project.campaigns.find(named and str(named)), file)
        _report(made.campaign, made.notes, as_json)


@app.command()
def add(folder: o.Folder, file: Settings, campaign: Which = None, as_json: o.Json = False) -> None:
    """Add the [tasks] and [[answers]] of a file to a campaign."""
    from landloom.project.campaigns.setup.extending import extend_campaign

    with landloom.Project(folder) as project:
        found = project.campaigns.find(campaign)
        made = extend_campaign(project, found, file, execution=o.execution(None))
        _report(made.campaign, made.notes, as_json)


@app.command("list")
def list_campaigns(folder: o.Folder, as_json: o.Json = False) -> None:
    """List a project's campaigns."""
    with landloom.Project(folder) as project:
        found = [_facts(campaign) for campaign in project.campaigns.all()]
    none = f"There are no campaigns. Make one with: landloom campaign create {folder} FILE.toml"
    report({"campaigns": found}, [*map(_line, found)] or [none], as_json)


def _settings(values: dict[str, Any], prefix: str = "") -> list[str]:
    lines = []
    for key, value in values.items():
        if isinstance(value, dict):
            lines += _settings(value, f"{prefix}{key}.")
        elif value not in (None, "", []):
            text = json.dumps(value, ensure_ascii=False)
            lines.append(f"  {prefix}{key} = {text if len(text) < 80 else text[:76] + '...'}")
    return lines


@app.command()
def show(folder: o.Folder, campaign: Which = None, as_json: o.Json = False) -> None:
    """Show a campaign's settings, and check it."""
    from landloom.project.campaigns.setup.describing import describe

    with landloom.Project(folder) as project:
        found = project.campaigns.find(campaign)
        facts, view = _facts(found), describe(project, found)
    settings = found.plan.model_dump(mode="json")
    lines = [_line(facts), *_settings(settings)]
    lines += [f"It cannot open: {view.problem}"] if view.problem else []
    facts |= {"settings": settings, "legend": found.legend.to_records()}
    report(facts | {"problem": view.problem, "notes": view.notes}, lines, as_json)


def _mover(state: "State") -> Callable[..., None]:
    def move(folder: o.Folder, campaign: Which = None, as_json: o.Json = False) -> None:
        from landloom.project.campaigns.setup.making import move_campaign

        with landloom.Project(folder) as project:
            made = move_campaign(project, project.campaigns.find(campaign), state)
            _report(made.campaign, made.notes, as_json)

    return move


app.command("open", help="Check a campaign, and let people work on it.")(_mover("open"))
app.command("pause", help="Deal no more tasks for now.")(_mover("paused"))
app.command("close", help="Take no more answers. It can be opened again.")(_mover("closed"))


@app.command()
def remove(folder: o.Folder, campaign: Which = None, as_json: o.Json = False) -> None:
    """Delete a draft, with its pictures."""
    with landloom.Project(folder) as project:
        project.campaigns.remove(found := project.campaigns.find(campaign))
    report({"removed": found.plan.name}, [f"Deleted '{found.plan.name}'."], as_json)


for command in results.COMMANDS:
    app.command()(command)
