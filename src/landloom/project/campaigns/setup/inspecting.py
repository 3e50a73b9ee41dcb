"""What a file or a selection holds, so that a form can offer it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np

from landloom.errors import LandloomError
from landloom.geodata.tables import cell_text, is_missing
from landloom.legend import LandClass
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.setup.answers import read_batch, usual_column
from landloom.project.campaigns.setup.batches import Batch
from landloom.project.campaigns.setup.bench import working_on
from landloom.project.campaigns.setup.checks import covered
from landloom.project.campaigns.setup.classes import find_legend
from landloom.project.campaigns.setup.forms import TasksForm
from landloom.project.campaigns.setup.patches import read_patches
from landloom.project.campaigns.setup.photographs import find_photographs, list_photographs
from landloom.project.project import Project

_MOST_VALUES = 31  # one more than the app offers to match to classes
_MOST_DRAWN = 2_000


@dataclass
class ColumnFacts:
    """A column, how many of its cells are filled, and the first of their values."""

    name: str
    filled: int
    values: list[str]


@dataclass
class Cover:
    """An entry of the imagery, and the share of the places that it holds."""

    id: int
    share: float


@dataclass
class Inspection:
    """What was understood of some tasks. `Batch` describes the first fields.

    Attributes:
        answers: The column that most likely holds known answers.
        pictures: Whether the tasks are pictures, and so need no imagery.
        places: The longitudes and latitudes of some.
        imagery: The best first.
    """

    name: str
    kind: str
    count: int
    id: str | None
    columns: list[ColumnFacts]
    answers: str | None
    pictures: bool
    places: list[list[float]]
    imagery: list[Cover]
    notes: list[str]


def rank_imagery(project: Project, tasks: Sequence[NewTask]) -> list[Cover]:
    """Return the entries by how many places they hold, then in colour, then the sharpest."""
    places = np.array([(task.lon, task.lat) for task in tasks if task.lon is not None], float)
    found = []
    for entry in project.imagery.all() if len(places) else ():
        with suppress(LandloomError):  # its files are missing
            series = project.imagery.view(entry.id).series
            share = float(covered(project.imagery, entry.id, places).mean())
            found.append((-share, len(series.bands) < 3, series.grid.pixel_metres(), entry.id))
    return [Cover(own[-1], -own[0]) for own in sorted(found)]


def column_facts(batch: Batch) -> list[ColumnFacts]:
    """Describe the columns of the tasks that have no known answer yet."""
    found = []
    for name in batch.columns:
        cells = (task.extra.get(name) for task in batch.tasks if task.use == "work")
        filled = [cell for cell in cells if cell is not None and not is_missing(str(cell))]
        values = [cell_text(cell)[:200] for cell in islice(dict.fromkeys(filled), _MOST_VALUES)]
        found.append(ColumnFacts(name, len(filled), values))
    return found


def inspect_tasks(project: Project, form: TasksForm) -> Inspection:
    """Read tasks without copying their pictures."""
    with working_on(project, project.campaigns.new_folder()) as bench:
        if not form.file:
            batch = read_patches(bench, form, guide=False, looks=False)
            sources = project.branch(batch.origin["branch"]).dataset.sources
            pictures = all(source.recipe.kind == "pictures" for source in sources)
        elif pictures := bool(found := find_photographs(bench, form.file)):
            batch = list_photographs(form.file, found)
        else:
            batch = read_batch(bench, form, sheets=True)
    # Taken at even steps, a grid's patches would be drawn as stripes.
    some = batch.tasks
    if len(some) > _MOST_DRAWN:
        some = Random(0).sample(some, _MOST_DRAWN)
    return Inspection(
        batch.name,
        batch.kind,
        len(batch.tasks),
        batch.id,
        column_facts(batch),
        usual_column(batch.columns),
        pictures,
        [[task.lon, task.lat] for task in some if task.lon is not None and task.lat is not None],
        rank_imagery(project, batch.tasks),
        bench.notes,
    )


def inspect_legend(project: Project, given: str | None) -> list[LandClass]:
    """Return the classes of a built-in legend, a file or the project."""
    with working_on(project, project.campaigns.new_folder()) as bench:
        return list(find_legend(bench, given) or ())
