"""Adding tasks and known answers to a campaign, and taking a draft's known answers back."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam, delete, false, or_, select, update

from landloom.crowd.rules import NEEDS_RATINGS, SETTLED
from landloom.errors import CampaignError, StaleError, listing
from landloom.geodata.windows import Execution
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, NewTask
from landloom.project.campaigns.dealing import count_tasks
from landloom.project.campaigns.setup.answers import Answering, nearest
from landloom.project.campaigns.setup.batches import Batch, quoted
from landloom.project.campaigns.setup.bench import Bench, working_on
from landloom.project.campaigns.setup.checks import Checks, summary
from landloom.project.campaigns.setup.classes import Coding, with_likely_classes
from landloom.project.campaigns.setup.forms import Additions, ModelForm, parse
from landloom.project.campaigns.setup.making import (
    Made,
    Written,
    model_record,
    read_tasks,
    read_written,
)
from landloom.project.project import Project
from landloom.project.sources import locate

_tasks = tables.tasks.c
_STORED = [own.name for own in fields(NewTask) if own.name != "expected"]


def stored_batch(campaign: Campaign) -> tuple[Batch, list[Any]]:
    """Return a campaign's tasks, and the id and number of each."""
    query = select(_tasks.id, _tasks.number, *(_tasks[name] for name in _STORED))
    rows = campaign.store.rows(query.filter_by(campaign_id=campaign.id).order_by(_tasks.number))
    stored = (dict(zip(_STORED, row[2:], strict=True)) for row in rows)
    tasks = [NewTask(extra=own.pop("extra") or {}, **own) for own in stored]
    origin = campaign.origin
    batch = Batch("the tasks", origin.get("kind", "points"), tasks, [*origin.get("columns", [])])
    return batch, [row[:2] for row in rows]


def _model(campaign: Campaign) -> ModelForm | None:
    if not (kept := campaign.origin.get("model")):
        return None
    folder, name = campaign.store.folder, campaign.plan.name
    return ModelForm(map=locate(kept["map"], folder, name)) if "map" in kept else ModelForm(**kept)


def _extend_sample(whole: Batch, new: Batch) -> list[NewTask]:
    """Give the old points their new weights, and return the new points."""
    given = {task.name: task for task in new.tasks if new.kind == "sample"}
    found = dict(zip(given, nearest(whole.tasks, list(given.values())), strict=True))
    for place, task in enumerate(whole.tasks):
        if "design" in task.extra:
            if found.get(task.name) != place:
                raise CampaignError(
                    f"{new.name} lacks the point '{task.name}'. A probability sample takes more "
                    "points only from `landloom sample --extend`."
                )
            whole.tasks[place] = replace(task, extra=given.pop(task.name).extra)
    return list(given.values())


def _add_tasks(bench: Bench, campaign: Campaign, whole: Batch, form: Additions) -> None:
    if not form.tasks:
        return
    new, origin = read_tasks(bench, form.tasks, form.model), campaign.origin
    if new.kind == "selection" and new.origin["branch"] != origin.get("branch"):
        raise CampaignError("Patches can only join a campaign that was made of the same branch.")
    if whole.kind == "sample" and campaign.plan.validation:
        new.tasks = _extend_sample(whole, new)
    elif new.kind == "sample" and not campaign.plan.validation:
        bench.notes.append("These points of a sample may now be trained on. Assess no map by them.")
    if new.kind == "points" and not new.id:
        first = len(whole.tasks) + 1
        new.tasks = [replace(task, name=str(n)) for n, task in enumerate(new.tasks, start=first)]
    whole.tasks += with_likely_classes(bench, form.model, new, Coding.of(campaign))
    whole.columns += [column for column in new.columns if column not in whole.columns]


def _check_change(campaign: Campaign, old: list[NewTask], tasks: list[NewTask]) -> None:
    if campaign.state == "draft":
        return
    if turned := [was.name for was, now in zip(old, tasks, strict=False) if was.use != now.use]:
        raise CampaignError(
            f"People may have seen {quoted(turned, 3)} as work. Once a campaign has been open, "
            "known answers must be for further places."
        )
    if any(task.use == "test" for task in tasks[len(old) :]):
        raise CampaignError("Everyone is tested on the same points, so none can be added now.")


def _rewrite(campaign: Campaign, changed: list[tuple[int, NewTask, NewTask]]) -> None:
    plain: list[dict[str, Any]] = [
        {"task": n, "extra": now.extra, "suggestion": now.suggestion} for n, _, now in changed
    ]
    turned: list[dict[str, Any]] = [
        {"task": n, "use": now.use, "gold": now.gold, "note": now.note, "code": now.gold[0]}
        | {"state": SETTLED, "wanted": 0}
        for n, was, now in changed
        if now.gold and was.use != now.use
    ]
    with campaign.store.writing() as connection:
        for rows in filter(None, (plain, turned)):
            connection.execute(update(tables.tasks).filter_by(id=bindparam("task")), rows)


def _store(
    project: Project, campaign: Campaign, old: list[NewTask], keys: list[Any], whole: Batch
) -> Campaign:
    pairs = zip(keys, old, whole.tasks, strict=False)
    changed = [(key[0], was, now) for key, was, now in pairs if was is not now]
    with project.store.writing():
        fresh = project.campaigns.get(campaign.id)
        is_same = (fresh.state == "draft") == (campaign.state == "draft")
        if (
            not is_same
            or fresh.plan != campaign.plan
            or sum(count_tasks(fresh).values()) != len(old)
        ):
            raise StaleError("The campaign was changed meanwhile, so nothing was added. Try again.")
        _rewrite(fresh, changed)
        project.campaigns.add_tasks(fresh, whole.tasks[len(old) :])
        return project.campaigns.change(fresh, fresh.plan, columns=whole.columns, **whole.origin)


def extend_campaign(
    project: Project, campaign: Campaign, settings: Written, *, execution: Execution | None = None
) -> Made:
    """Add the `tasks` and `answers` of some settings. A `model` is for all of a draft's tasks."""
    contents, rest, base = read_written(settings)
    form, coding = parse(Additions, contents | rest), Coding.of(campaign)
    if not (form.tasks or form.answers or form.model):
        raise CampaignError(f"There is nothing to add. Give {listing(Additions.model_fields)}.")
    with working_on(project, campaign.folder, base, execution) as bench:
        whole, keys = stored_batch(campaign)
        old, whole.origin = list(whole.tasks), model_record(bench, form.model, campaign.plan)
        if campaign.state == "draft":
            whole.tasks = with_likely_classes(bench, form.model, whole, coding)
        form = form.model_copy(update={"model": form.model or _model(campaign)})
        _add_tasks(bench, campaign, whole, form)
        answering = Answering(bench, whole, coding, campaign.plan.seasons, form.model)
        answering.first = len(old) if form.tasks else 0
        for answers in form.answers:
            answering.take(answers)
        if places := answering.further:
            numbers = [keys[-1][1] + place - len(old) + 1 for place in (places[0], places[-1])]
            whole.origin["further"] = [*campaign.origin.get("further", []), numbers]
        _check_change(campaign, old, whole.tasks)
        checks = Checks(project.imagery, campaign.plan, campaign.legend, summary(whole.tasks))
        notes = checks.run(training=False)
        bench.execution.reach("Storing the tasks", 0, 0)
        bench.keep(task.picture for task in whole.tasks[len(old) :])
        return Made(_store(project, campaign, old, keys, whole), bench.notes + notes)


def clear_answers(project: Project, campaign: Campaign) -> Campaign:
    """Make a draft's tasks all work again, and drop the places that only came with answers."""
    with project.store.writing():
        if (campaign := project.campaigns.get(campaign.id)).state != "draft":
            raise CampaignError("Only a draft's known answers can be cleared.")
        project.campaigns.restart_preview(campaign)
        spans = [_tasks.number.between(*span) for span in campaign.origin.get("further", [])]
        own = _tasks.campaign_id == campaign.id
        further = own & or_(false(), *spans)
        pictures = {row[0] for row in project.store.rows(select(_tasks.picture).where(further))}
        project.store.run(delete(tables.tasks).where(further))
        work = {"use": "work", "gold": None, "note": "", "code": None, "state": NEEDS_RATINGS}
        project.store.run(update(tables.tasks).where(own, _tasks.use != "work").values(work))
        campaign = project.campaigns.change(campaign, campaign.plan, further=[])
    for name in pictures - {None, *(own.picture for own in campaign.plan.materials.examples)}:
        (campaign.folder / Path(name).name).unlink(missing_ok=True)
    return campaign
