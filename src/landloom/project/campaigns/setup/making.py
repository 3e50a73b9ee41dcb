"""Making, changing and opening a campaign, for the app, the command line and Python alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from landloom.errors import CampaignError, listing
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.legend import name_key
from landloom.project.campaigns.campaign import Campaign, State
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.setup.answers import Answering, read_batch
from landloom.project.campaigns.setup.batches import Batch
from landloom.project.campaigns.setup.bench import Bench, working_on
from landloom.project.campaigns.setup.checks import Checks, stored_summary, summary
from landloom.project.campaigns.setup.classes import Coding, choose_coding, with_likely_classes
from landloom.project.campaigns.setup.forms import (
    Contents,
    ModelForm,
    TasksForm,
    parse,
    read_settings,
)
from landloom.project.campaigns.setup.inspecting import rank_imagery
from landloom.project.campaigns.setup.patches import GUIDE, read_patches
from landloom.project.campaigns.setup.settings import Table, resolve, to_plan
from landloom.project.project import Project
from landloom.project.sources import spellings

Written = Mapping[str, Any] | StrPath
"""Settings, or the TOML file that holds them."""
_BLIND = "A validation sample is labelled blind to the map, so it can have no 'model'."


@dataclass(frozen=True)
class Made:
    """A campaign, and what was assumed or is unwise."""

    campaign: Campaign
    notes: list[str]


def read_written(settings: Written) -> tuple[Table, Table, Path]:
    """Return what some settings say of the contents, the rest, and where their paths start."""
    if isinstance(settings, Mapping):
        values, base = dict(settings), Path()
    else:
        values, base = read_settings(Path(settings)), Path(settings).parent
    return {key: values.pop(key) for key in Contents.model_fields if key in values}, values, base


def read_tasks(bench: Bench, form: TasksForm, model: ModelForm | None) -> Batch:
    """Read the tasks of a file or of the explorer."""
    if form.file:
        return read_batch(bench, form)
    return read_patches(bench, form, guide=bool(model and model.column == GUIDE))


def model_record(bench: Bench, model: ModelForm | None, plan: Plan) -> dict[str, Any]:
    """Return what to keep of a model, so that later tasks get their suggestions alike."""
    if model and plan.validation:
        raise CampaignError(_BLIND)
    if model and model.map:
        return {"model": {"map": spellings(str(bench.path(model.map)), bench.project.folder)}}
    return {"model": {"column": model.column}} if model else {}


def _usual(bench: Bench, batch: Batch, coding: Coding, given: Table) -> Table:
    """Return the settings that suit some tasks."""
    usual: Table = {"validation": batch.kind == "sample", **coding.wording()}
    usual |= {"plot_metres": batch.plot_metres} if batch.plot_metres else {}
    materials = given.get("materials", {})
    if not isinstance(materials, dict) or "imagery" in materials:
        return usual
    entries = batch.imagery
    if not entries and not all(task.picture for task in batch.tasks):
        entries = [own.id for own in rank_imagery(bench.project, batch.tasks)[:1] if own.share]
        names = [bench.project.imagery.get(entry_id).name for entry_id in entries]
        bench.notes += [f"The places are shown in '{name}'." for name in names]
    layers = [{"name": bench.project.imagery.get(n).name, "imagery": n} for n in entries[1:]]
    return usual | {"materials": {"imagery": next(iter(entries), None), "layers": layers}}


def _refuse_taken(project: Project, name: object) -> None:
    """The list refuses it too, but only after all the pictures have been copied."""
    if name_key(str(name)) in (name_key(own.plan.name) for own in project.campaigns.all()):
        raise CampaignError(f"There is a campaign '{name}' already. Choose another name.")


def create_campaign(
    project: Project, settings: Written, *, execution: Execution | None = None
) -> Made:
    """Make a draft campaign, or say what is wrong and store nothing.

    Args:
        project: Its project.
        settings: A TOML file, whose paths start from its folder, or the same as a dictionary.
        execution: Progress and cancelling.
    """
    contents, rest, base = read_written(settings)
    if odd := {key: rest[key] for key in rest.keys() - {*Plan.model_fields, "rule_file"}}:
        parse(Plan, odd, Contents)  # names it, before its lack is taken for something else
    form, campaigns = parse(Contents, contents), project.campaigns
    _refuse_taken(project, rest.get("name"))
    with working_on(project, campaigns.new_folder(), base, execution) as bench:
        coding = choose_coding(bench, form, is_game=rest.get("kind") == "game")
        to_plan({}, given := resolve(bench, coding, rest))
        if not form.tasks:
            raise CampaignError("A campaign needs [tasks], with a 'file' or a 'dataset'.")
        batch = read_tasks(bench, form.tasks, form.model)
        plan = to_plan(_usual(bench, batch, coding, given), given)
        origin: Table = {"kind": batch.kind, "source": batch.name, "columns": batch.columns}
        origin |= batch.origin | coding.origin() | model_record(bench, form.model, plan)
        batch.tasks = with_likely_classes(bench, form.model, batch, coding)
        answering = Answering(bench, batch, coding, plan.seasons, form.model)
        for answers in form.answers:
            answering.take(answers)
        if answering.further:
            origin["further"] = [[answering.further[0] + 1, answering.further[-1] + 1]]
        notes = Checks(project.imagery, plan, coding.legend, summary(batch.tasks)).run()
        bench.execution.reach("Storing the tasks", 0, 0)
        bench.keep(task.picture for task in batch.tasks)
        bench.keep(example.picture for example in plan.materials.examples)
        campaign = campaigns.create(
            plan, coding.legend, batch.tasks, origin=origin, folder=bench.folder
        )
        return Made(campaign, bench.notes + notes)


def check_campaign(project: Project, campaign: Campaign, plan: Plan | None = None) -> list[str]:
    """Return the notes on a campaign, under its own plan or another, or say what cannot work."""
    plan = plan or campaign.plan
    if plan.validation and "model" in campaign.origin:
        raise CampaignError(_BLIND)
    return Checks(project.imagery, plan, campaign.legend, stored_summary(campaign)).run()


def change_campaign(project: Project, campaign: Campaign, settings: Written) -> Made:
    """Take the settings that are given, and keep the rest."""
    contents, rest, base = read_written(settings)
    with working_on(project, campaign.folder, base) as bench:
        given = resolve(bench, Coding.of(campaign), rest)
        campaign = project.campaigns.get(campaign.id)
        plan = to_plan(campaign.plan.model_dump(mode="json"), given)
        notes = check_campaign(project, campaign, plan)
        if contents:
            notes.append(f"A change leaves {listing(contents)} as they are.")
        bench.keep(example.picture for example in plan.materials.examples)
        return Made(project.campaigns.change(campaign, plan), bench.notes + notes)


def move_campaign(project: Project, campaign: Campaign, state: State) -> Made:
    """Open, pause or close a campaign. It is checked again before it opens."""
    notes = check_campaign(project, campaign) if state == "open" else []
    return Made(project.campaigns.move(campaign, state), notes)
