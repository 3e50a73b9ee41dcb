"""The project's imagery: listing, fetching and compositing it, and looking at it."""

from dataclasses import asdict, dataclass, field, fields
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Response
from pydantic import Field

from landloom.geodata.windows import Execution
from landloom.project.entries import Entry
from landloom.project.gathering import Compositing, Fetching, composite_entry, fetch_entry
from landloom.project.jobs import Job, Outcome
from landloom.project.viewing import Facts, Profile, Ramp, SeriesView
from landloom.server.routes.context import Id, TheJobs, TheProject, png

router = APIRouter(prefix="/imagery")
Bands = Annotated[list[str], Query(min_length=3, max_length=3)]
Lon = Annotated[float, Query(ge=-180, le=180)]
Lat = Annotated[float, Query(ge=-90, le=90)]
Finite = Annotated[float, Field(allow_inf_nan=False)]
_KEEP = {"Cache-Control": "private, max-age=3600"}  # the page puts the revision in the address


def _entry(entry_id: Id, project: TheProject) -> Entry:
    return project.imagery.get(entry_id)


def _view(entry_id: Id, project: TheProject) -> SeriesView:
    return project.imagery.view(entry_id)


TheEntry = Annotated[Entry, Depends(_entry)]
TheView = Annotated[SeriesView, Depends(_view)]


@dataclass
class ReadingForm:
    """Options of `open_series`, where the files are to be read otherwise than they say."""

    sensor: str | None = None
    band_names: list[str] | None = None
    bands: list[str] | None = None
    scale: Finite | None = None
    offset: Finite | None = None
    nodata: Finite | None = None
    date: str | None = None
    timeline: str | None = None
    mask: str | None = None
    widen: Finite | None = None

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


@dataclass
class EntryForm:
    """An entry's name, and how to read it."""

    name: str = ""
    reading: ReadingForm = field(default_factory=ReadingForm)


@dataclass
class FilesForm(EntryForm):
    """Paths on the server's machine, or web addresses."""

    paths: Annotated[list[str], Field(max_length=10_000)] = field(default_factory=list)


@dataclass
class CutForm:
    """How to cut a scene into patches, as for `landloom add`."""

    size: int | None = None
    encoder: str | None = None
    dataset: str | None = None


@router.post("")
def add_entry(form: FilesForm, project: TheProject) -> int:
    """List some files, and return the entry's id."""
    return project.imagery.add(form.paths, form.name, **form.reading.given()).id


@router.put("/{entry_id}")
def change_entry(form: EntryForm, entry: TheEntry, project: TheProject) -> None:
    """Rename an entry, or read it in another way. Options that the form lacks stay."""
    offered = {option.name for option in fields(ReadingForm)}
    kept = {key: value for key, value in entry.reading.items() if key not in offered}
    project.imagery.change(entry.id, form.name, **kept, **form.reading.given())


@router.delete("/{entry_id}")
def remove_entry(entry: TheEntry, project: TheProject, jobs: TheJobs) -> None:
    """Take an entry off the list. The user's own files are never deleted."""
    for kind in ("composite", "add"):
        jobs.stop(kind, entry.id)
    project.imagery.remove(entry.id)


@router.get("/{entry_id}")
def read_facts(entry: TheEntry, project: TheProject) -> Facts:
    """What was understood of the files."""
    entry.files()  # which may have gone since they were opened
    return project.imagery.view(entry.id).facts


@router.post("/fetches")
def start_fetch(form: Fetching, project: TheProject, jobs: TheJobs) -> Job:
    """Start fetching an area into the project."""
    form.check()
    return jobs.running("fetch", form.key) or jobs.start(
        "fetch", form.name, partial(fetch_entry, project, form), form.key
    )


@router.post("/{entry_id}/composites")
def start_composite(form: Compositing, entry: TheEntry, project: TheProject, jobs: TheJobs) -> Job:
    """Start a composite, which becomes an entry."""
    form.check(project, entry)
    work = partial(composite_entry, project, entry, form)
    return jobs.start("composite", entry.name, work, entry.id)


@router.post("/{entry_id}/scenes/{scene}/patches")
def start_cut(scene: Id, form: CutForm, view: TheView, project: TheProject, jobs: TheJobs) -> Job:
    """Start cutting a scene into patches, for the explorer."""
    name = view.name_of(scene)

    def work(execution: Execution) -> Outcome:
        added = project.add_scene(view.entry.id, scene, execution=execution, **asdict(form))
        return Outcome(added.summary(), added.notes, added.dataset_id)

    return jobs.start("add", name, work, view.entry.id)


@router.get("/{entry_id}/scenes/{scene}/tiles/{z}/{x}/{y}.png", response_class=Response)
def read_scene_tile(
    scene: Id, z: Annotated[int, Path(ge=0, le=28)], x: Id, y: Id, bands: Bands, view: TheView
) -> Response:
    """A web map's tile of one scene."""
    return png(view.tile(scene, bands, z, x, y), _KEEP)


@router.get("/{entry_id}/scenes/{scene}/chip.png", response_class=Response)
def read_chip(scene: Id, lon: Lon, lat: Lat, bands: Bands, view: TheView) -> Response:
    """The pixels around a place, in one scene."""
    return png(view.chip(scene, bands, lon, lat), _KEEP)


@router.get("/{entry_id}/ramp")
def read_ramp(band: str, view: TheView) -> Ramp:
    """What the colours mean where one band is shown."""
    return view.ramp(band)


@router.get("/{entry_id}/profile")
def read_profile(lon: Lon, lat: Lat, view: TheView) -> Profile:
    """A pixel's bands and indices at every date."""
    return view.profile(lon, lat)
