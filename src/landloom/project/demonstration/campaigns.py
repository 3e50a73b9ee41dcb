"""The demo's game and interpretation campaign."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pyproj

from landloom.geodata.legends import read_legend
from landloom.geodata.rasters import open_raster
from landloom.legend import Legend
from landloom.project.campaigns.campaign import Campaign, NewTask, Use
from landloom.project.campaigns.materials import Example, Materials
from landloom.project.campaigns.plan import NO, YES, Plan, Training
from landloom.project.demonstration import lessons
from landloom.project.demonstration.volunteers import add_volunteers, play
from landloom.project.project import Project

_SAMPLE = "model-labelled-sample.csv"
_FIELDS, _BUILT = (41, 42), 50
_BOX, _BOXES = 10, 600  # the game's: pixels across, and how many
_APART = 300  # metres from a box to any reference point
_POINTS: dict[Use, int] = {"test": 7, "gold": 28, "practice": 28, "exam": 28}


def _known_places(folder: Path, legend: Legend) -> list[NewTask]:
    """Return the middles of the training polygons, with the classes taking turns."""
    polygons = geopandas.read_file(folder / "model-labelled.geojson")
    codes = {entry.name: entry.code for entry in legend}
    classes = [
        [NewTask("", at.x, at.y, gold=[code], note=cue) for at in own.representative_point()]
        for code, cue in lessons.CUES.items()
        if len(own := polygons[polygons["class"].map(codes) == code])
    ]
    places = [place for turn in zip_longest(*classes) for place in turn if place]
    return [replace(place, name=f"known-{n}") for n, place in enumerate(places, start=1)]


def _code(place: NewTask) -> int:
    return (place.gold or [0])[0]


def _example(place: NewTask, code: int) -> Example:
    return Example(code=code, caption=place.note, lon=place.lon, lat=place.lat)


def _boxes(folder: Path, sample: pd.DataFrame) -> Iterator[NewTask]:
    """Yield boxes that the map finds clearly with or without fields, away from its sample."""
    with open_raster(folder / "map.tif") as raster:
        fields, transform = np.isin(raster.read(1), _FIELDS), raster.transform
        to_degrees = pyproj.Transformer.from_crs(raster.crs, 4326, always_xy=True)
    shares = fields.reshape(-1, _BOX, fields.shape[1] // _BOX, _BOX).mean(axis=(1, 3))
    shares[:4], shares[-4:], shares[:, :4], shares[:, -4:] = (np.nan,) * 4  # no room around them
    taken = np.array(to_degrees.transform(sample["lon"], sample["lat"], direction="INVERSE"))
    for code, fits in ((YES, shares > 0.3), (NO, shares == 0)):
        rows, columns = np.random.default_rng(1).permutation(np.argwhere(fits))[:_BOXES].T
        x, y = transform @ ((columns + 0.5) * _BOX, (rows + 0.5) * _BOX)
        apart = np.hypot(x[:, None] - taken[0], y[:, None] - taken[1]).min(axis=1) > _APART
        for at in np.flatnonzero(apart)[: _BOXES // 2]:
            lon, lat = to_degrees.transform(float(x[at]), float(y[at]))
            yield NewTask(f"box-{rows[at]}-{columns[at]}", lon, lat, expected=code)


def _game(
    project: Project, scene: int, sample: pd.DataFrame, known: list[NewTask]
) -> tuple[Campaign, list[NewTask]]:
    known = [place for place in known if _code(place) != _BUILT]  # towns have fields in them
    yes = [replace(place, gold=[YES]) for place in known if _code(place) in _FIELDS]
    no = [replace(place, gold=[NO]) for place in known if _code(place) not in _FIELDS]
    plan = Plan(
        name="Cropland game",
        kind="game",
        question="Is there cropland in the red box?",
        rule=lessons.GAME_RULE,
        plot_metres=100,
        most=5,
        gold_share=0.2,
        repeat_share=0.08,
        timezone="America/New_York",
        materials=Materials(
            imagery=scene, examples=[_example(place, _code(place)) for place in yes[:4] + no[:4]]
        ),
    )
    gold = [replace(place, use="gold") for place in yes[4:24] + no[4:24]]
    tasks = [*_boxes(project.folder, sample), *gold]
    origin = {"kind": "points", "source": "boxes on the demo's map"}
    return project.campaigns.create(plan, read_legend("cropland"), tasks, origin=origin), tasks


def _interpretation(
    project: Project, scene: int, sample: pd.DataFrame, known: list[NewTask], legend: Legend
) -> tuple[Campaign, list[NewTask]]:
    shown = 2 * len(lessons.CUES)
    plan = Plan(
        name="Reference sample",
        question="What covers the box?",
        rule=lessons.DESK_RULE,
        validation=True,
        most=4,
        gold_share=0.3,
        repeat_share=0.08,
        materials=Materials(
            imagery=scene,
            background=lessons.BACKGROUND,
            examples=[_example(place, _code(place)) for place in known[:shown]],
        ),
        training=Training(
            cycles=lessons.CYCLES,
            orders=[[0, 1, 2], [0, 2, 1]],
            pass_mark=0.7,
            exam_size=7,
            practice=2,
        ),
    )
    uses = [use for use, count in _POINTS.items() for _ in range(count)]
    tasks = [replace(place, use=use) for place, use in zip(known[shown:], uses, strict=False)]
    design = sample.drop(columns=["id", "lon", "lat", "reference"]).to_dict("records")
    tasks += [
        NewTask(str(point.id), point.lon, point.lat, extra=extra)
        for point, extra in zip(sample.itertuples(), design, strict=True)
    ]
    origin = {"kind": "sample", "source": _SAMPLE, "columns": [*design[0]]}
    return project.campaigns.create(plan, legend, tasks, origin=origin), tasks


def add_campaigns(project: Project, scene: int) -> None:
    """Open both campaigns on an entry of the imagery, with some weeks of simulated answers."""
    sample = pd.read_csv(project.folder / _SAMPLE)
    legend = read_legend(project.folder / "legend.csv")
    known, codes = _known_places(project.folder, legend), {c.name: c.code for c in legend}
    # The simulated people see the model's label, or the map's where the model could not tell.
    seen = sample["reference"].map(codes).fillna(sample["map_code"])
    labels = dict(zip(sample["id"].astype(str), seen, strict=True))
    with project.store.writing():
        people = add_volunteers(project)
        for campaign, tasks in (
            _game(project, scene, sample, known),
            _interpretation(project, scene, sample, known, legend),
        ):
            truth = {
                task.name: _code(task) if task.gold else labels.get(task.name, task.expected)
                for task in tasks
            }
            play(project.campaigns.move(campaign, "open"), people, pd.Series(truth, dtype=int))
