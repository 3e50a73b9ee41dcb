"""Tasks from the explorer's patches."""

from typing import Any

import numpy as np

from landloom.errors import CampaignError
from landloom.manifold.space import Rows
from landloom.project.branches import Branch
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.setup.batches import Batch
from landloom.project.campaigns.setup.bench import Bench
from landloom.project.campaigns.setup.forms import MAX_TASKS, TasksForm
from landloom.project.campaigns.setup.photographs import copy_photographs, in_turn, store
from landloom.project.campaigns.setup.vetting import PHOTOGRAPHS
from landloom.project.exports import label_table
from landloom.project.selections import resolve
from landloom.project.sources import Source, locate, locate_reading

LABEL, GUIDE = "class", "guide"
"""The columns of a patch's label, and of that or else the guide's suggestion."""


def _chosen(bench: Bench, form: TasksForm) -> tuple[Branch, Rows]:
    project, name = bench.project, form.branch
    branch = (
        project.branch(name) if isinstance(name, int) else project.find_branch(form.dataset, name)
    )
    rows = resolve(branch, form.selection) if form.selection else np.arange(len(branch))
    if not 0 < len(rows) <= MAX_TASKS:
        raise CampaignError(f"Choose 1 to {MAX_TASKS:,} patches, not {len(rows):,}.")
    return branch, rows


def _entry_of(bench: Bench, source: Source) -> int:
    """Return the imagery that a scene was cut from, listing it again if it was taken off."""
    folder, entries = bench.project.folder, bench.project.imagery
    paths = [locate(names, folder, source.name) for names in source.recipe.paths]
    if not (found := entries.find(paths)):
        reading = locate_reading(source.recipe.reading, folder, source.name)
        found = [entries.add(paths, source.name, **reading)]
        bench.entries.append(found[0].id)
    return next((e for e in found if e.reading == source.recipe.reading), found[0]).id


def _pictures(bench: Bench, branch: Branch, place: int, rows: Rows) -> list[str]:
    """Photographs are copied; rasters are drawn as the explorer shows them."""
    dataset = branch.dataset
    source, view = dataset.sources[place], dataset.view(place)
    folder = bench.path(locate(source.recipe.paths[0], source.project, source.name))
    paths = [folder / dataset.ids[row] for row in rows]
    if all(path.suffix.lower() in set(PHOTOGRAPHS) - {".tif", ".tiff"} for path in paths):
        return [name for name, _ in copy_photographs(bench, paths)]

    def draw(row: int) -> str:
        own = np.array([row - dataset.starts[place]])
        return store(bench, next(view.thumbnails(own, (), source.recipe.side)))

    return in_turn(bench, draw, rows.tolist())


def _looks(bench: Bench, branch: Branch, members: Rows, batch: Batch) -> list[dict[str, Any]]:
    """Return the outline or the picture of each patch, and note its imagery."""
    dataset, looks = branch.dataset, dict[int, dict[str, Any]]()
    for place in np.unique(dataset.source_of[members]).tolist():
        source, own = dataset.sources[place], members[dataset.source_of[members] == place]
        if source.recipe.kind == "pictures":
            found: list[Any] = [{"picture": name} for name in _pictures(bench, branch, place, own)]
        elif dataset.corners is None or np.isnan(corners := dataset.corners[own]).any():
            raise CampaignError(f"The patches of '{source.name}' have no picture and no place.")
        else:
            rings = corners[:, [0, 3, 2, 1, 0]].round(8).tolist()
            found = [{"outline": {"type": "Polygon", "coordinates": [ring]}} for ring in rings]
        if (
            source.recipe.kind == "scene"
            and (entry := _entry_of(bench, source)) not in batch.imagery
        ):
            batch.imagery.append(entry)
        looks.update(zip(own.tolist(), found, strict=True))
    return [looks[member] for member in members.tolist()]


def read_patches(bench: Bench, form: TasksForm, *, guide: bool, looks: bool = True) -> Batch:
    """Make a task of each patch: with the `guide` column, and with its outline or picture."""
    branch, rows = _chosen(bench, form)
    dataset, members = branch.dataset, branch.members[rows]
    table = label_table(branch).iloc[rows]
    columns = ["source", LABEL, *([GUIDE] if guide else [])]
    if guide:
        table = table.assign(**{GUIDE: label_table(branch, suggestions=True)[LABEL]})
    table = table.reindex(columns=["id", "lon", "lat", *columns]).astype(object)
    batch = Batch(branch.name, "selection", [], columns, origin={"branch": branch.id})
    shown = _looks(bench, branch, members, batch) if looks else [{}] * len(rows)
    records = table.where(table.notna(), None).to_dict("records")
    for record, item, look in zip(records, dataset.items[members].tolist(), shown, strict=True):
        name = f"{record['source']}/{record['id']}" if dataset.sources[1:] else record["id"]
        extra = {column: record[column] for column in columns}
        batch.tasks.append(
            NewTask(name, record["lon"], record["lat"], item_id=item, extra=extra, **look)
        )
    return batch
