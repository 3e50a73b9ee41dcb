"""What the project holds, and its classes."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import Field

from landloom.geodata.remote import without_secrets
from landloom.project import Project, tables
from landloom.project.classes import ProjectClass
from landloom.project.datasets import Dataset
from landloom.project.display import shown_bands
from landloom.project.entries import Entry, EntryKind
from landloom.project.sources import shown_reading
from landloom.server.basemaps import Basemap
from landloom.server.routes.context import Id, TheProject

router = APIRouter()


@dataclass
class Named:
    """Something to choose from."""

    id: int
    name: str


@dataclass
class BranchEntry(Named):
    """A branch in the list of them."""

    parent_id: int | None
    count: int


@dataclass
class DatasetView(Named):
    """A dataset. `side` is 0 without imagery; a band's id is its position, a source's its place."""

    count: int
    side: int
    placed: bool
    scenes: bool
    bands: list[Named]
    rgb: list[int]
    sources: list[Named]
    predictions: list[Named]
    branches: list[BranchEntry]


@dataclass
class EntryView(Named):
    """An entry in the list of imagery."""

    kind: EntryKind
    paths: list[str]
    reading: dict[str, Any]


@dataclass
class ProjectView:
    """All but the arrays."""

    name: str
    classes: list[ProjectClass]
    imagery: list[EntryView]
    datasets: list[DatasetView]
    basemap: Basemap | None


@dataclass
class ClassForm:
    """A class to save; what is left empty is chosen for it."""

    name: str
    code: int | None = None
    colour: str = ""
    parent_id: int | None = None
    description: Annotated[str, Field(max_length=10_000)] = ""


def _dataset_view(project: Project, dataset: Dataset) -> DatasetView:
    recipe = max((source.recipe for source in dataset.sources), key=lambda r: bool(r.side))
    branches = [
        BranchEntry(r.id, r.name, r.parent_id, len(r.members) // 4 if r.members else len(dataset))
        for r in project.branch_records(dataset.id)
    ]
    return DatasetView(
        dataset.id,
        dataset.name,
        len(dataset),
        recipe.side,
        dataset.is_placed,
        any(source.recipe.kind == "scene" for source in dataset.sources),
        [Named(band, recipe.bands[band]) for band in shown_bands(len(recipe.bands), recipe.rgb)],
        list(recipe.rgb),
        [Named(place, source.name) for place, source in enumerate(dataset.sources)],
        [
            Named(r.id, r.name)
            for r in project.store.where(tables.predictions, dataset_id=dataset.id)
        ],
        branches,
    )


def _entry_view(entry: Entry) -> EntryView:
    paths = [without_secrets(names[-1]) for names in entry.paths]
    reading = shown_reading(entry.reading, entry.project)
    return EntryView(entry.id, entry.name, entry.kind, paths, reading)


@router.get("/project")
def read_project(project: TheProject, request: Request) -> ProjectView:
    """The project's classes, imagery, datasets and branches."""
    datasets = [_dataset_view(project, dataset) for dataset in project.datasets()]
    return ProjectView(
        project.folder.resolve().name,
        project.classes.ever(),
        [*map(_entry_view, project.imagery.all())],
        datasets,
        request.app.state.basemap,
    )


@router.post("/classes")
def add_class(form: ClassForm, project: TheProject) -> ProjectClass:
    """Add a class."""
    return project.classes.save(**asdict(form))


@router.put("/classes/{class_id}")
def edit_class(class_id: Id, form: ClassForm, project: TheProject) -> ProjectClass:
    """Change a class. Its labels stay with it."""
    return project.classes.save(class_id=project.classes.get(class_id).id, **asdict(form))


@router.delete("/classes/{class_id}")
def remove_class(class_id: Id, project: TheProject) -> None:
    """Remove a class that no patch has."""
    project.remove_class(class_id)
