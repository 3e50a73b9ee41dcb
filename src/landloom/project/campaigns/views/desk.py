"""A task, with the materials that someone may see it in."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from landloom.errors import NotFoundError, OptionError, counted
from landloom.project.campaigns.materials import Material
from landloom.project.campaigns.sights import Sight
from landloom.project.campaigns.turns import Measure
from landloom.project.campaigns.views import pictures
from landloom.project.campaigns.views.curves import CurveReader, Curves
from landloom.project.campaigns.views.plots import Floats, Plot
from landloom.project.campaigns.views.reuse import Reused
from landloom.project.campaigns.views.sources import Look, Source, Sources, discreetly
from landloom.project.campaigns.views.tiles import draw_tile, relief_of
from landloom.project.entries import Entries
from landloom.project.viewing import RAMP, Ramp

PHOTOGRAPH = "photograph"
_reused = Reused()
_GAME_PHOTOGRAPH = 1_024
_PLOTS_ACROSS, _PIXELS_ACROSS, _WEB_PIXEL = 3, 64, 2.0


@dataclass
class Capture:
    """A scene, and its day: an ISO date, two as 'first/last', a web layer's words, or unknown."""

    scene: int
    captured: str


@dataclass
class Outlook:
    """One way of seeing a place.

    Attributes:
        name: A layer's.
        captures: Those that reach the plot, oldest first.
        first: The scene to begin with; none if there is no imagery here.
        url: Of tiles that the browser fetches from another host, with `layers` and `credit`.
        ramp: The key, where one band is shown.
    """

    key: str
    look: Look | Literal["xyz", "wms"]
    name: str
    captures: list[Capture]
    first: int | None
    pixel_metres: float
    url: str = ""
    layers: str = ""
    credit: str = ""
    ramp: Ramp | None = None


@dataclass
class Ground:
    """A plot in degrees, with the metres of a first look across it, and of the reach from it."""

    lon: float
    lat: float
    rings: list[list[list[float]]]
    frame: float
    reach: float


@dataclass
class Spread:
    """What the desk can lay out for a task. `photograph` is its width and height."""

    materials: list[Material]
    photograph: tuple[int, int] | None
    ground: Ground | None = None
    views: list[Outlook] = field(default_factory=list)
    curves: bool = False


@dataclass
class Measured:
    """What a tool gives."""

    value: float
    unit: str


class Desk:
    """Everything that is shown with one sight."""

    def __init__(self, entries: Entries, sight: Sight) -> None:
        self._sight, self._plan = sight, sight.campaign.plan
        self._sources = Sources(entries, self._plan.materials, sight.materials)

    @cached_property
    def _plot(self) -> Plot:
        sight = self._sight
        if sight.lon is None or sight.lat is None:
            raise NotFoundError("This task has no place on the ground.")
        return Plot.at(sight.lon, sight.lat, self._plan.plot_metres, sight.outline)

    @property
    def _file(self) -> tuple[Path, str]:
        if not self._sight.picture:
            raise NotFoundError("This task has no photograph.")
        return self._sight.campaign.folder, self._sight.picture

    def photograph(self) -> Image.Image:
        return pictures.photograph(*self._file)

    def picture(self) -> Image.Image:
        """Return the photograph, or else the best imagery, with the red box."""
        if self._sight.picture:
            return pictures.framed(pictures.photograph(*self._file, _GAME_PHOTOGRAPH))
        return pictures.ground_picture(self._sources, self._plot)

    def jpeg(self) -> bytes:
        """Return `picture`, packed."""
        sight = self._sight
        shown = sight.picture, sight.lon, sight.lat, repr(sight.outline), *sight.materials
        key = sight.campaign.revision, shown
        return _reused.get(key, self._plan.least, lambda: pictures.packed(self.picture()))

    def tile(self, view: str, scene: int, zoom: int, x: int, y: int) -> Image.Image:
        return draw_tile(self._sources.get(view), scene, self._plot, zoom, x, y)

    def curves(self) -> Curves:
        return CurveReader(self._sources).read(self._plot)

    def _outlooks(self) -> list[Outlook]:
        outlooks, found = [], dict[int, tuple[list[Capture], int | None]]()
        for source in self._sources.all():
            view = source.view
            if view.entry.id not in found:
                best = source.best_scene(around := source.around(self._plot))
                scenes = source.covering(around) if best else []
                captures = [Capture(scene, view.captured(scene)) for scene in scenes]
                found[view.entry.id] = captures, best[0] if best else None
            captures, first = found[view.entry.id]
            outlook = Outlook(
                source.key, source.look, source.name, captures, first, view.pixel_metres
            )
            outlook.ramp = None if first is None else self._ramp(source)
            outlooks.append(outlook)
        return outlooks

    def _ramp(self, source: Source) -> Ramp | None:
        if source.look == "elevation":
            return Ramp(*relief_of(source, self._plot), RAMP)
        return source.view.ramp(source.bands[0]) if len(set(source.bands)) == 1 else None

    def _web_layers(self) -> list[Outlook]:
        unlocked = "high-resolution" in self._sight.materials
        return [
            Outlook(
                *(f"layer-{number}", layer.kind, layer.name, [Capture(0, layer.captured)], 0),
                *(_WEB_PIXEL, layer.url, layer.layers, layer.credit),
            )
            for number, layer in enumerate(self._plan.materials.layers if unlocked else ())
            if layer.kind != "imagery"
        ]

    def spread(self) -> Spread:
        sight = self._sight
        spread = Spread(
            sight.materials, pictures.photograph_size(*self._file) if sight.picture else None
        )
        if sight.lon is None or sight.lat is None:
            return spread
        with discreetly():
            spread.views = self._outlooks() + self._web_layers()
        pixels = [v.pixel_metres for v in spread.views if v.captures and v.look != "elevation"]
        plot, finest = self._plot, min(pixels, default=_WEB_PIXEL)
        frame = min(max(_PLOTS_ACROSS * plot.side, _PIXELS_ACROSS * finest), 2 * plot.reach)
        rings = [ring.tolist() for ring in plot.rings]
        spread.ground = Ground(plot.lon, plot.lat, rings, frame, plot.reach)
        spread.curves = bool(CurveReader(self._sources))
        return spread

    def _measure(self, tool: str, points: Floats, view: str, scene: int) -> tuple[float, str]:
        from landloom.project.campaigns.views.measuring import Survey, on_photograph

        if view == PHOTOGRAPH:
            size = pictures.photograph_size(*self._file)
            return on_photograph(tool, points, size, self.photograph)
        survey = Survey(self._plot, points)
        if tool in ("height", "volume"):
            model = self._sources.get("elevation")
            return survey.height(model) if tool == "height" else survey.volume(model)
        if tool == "brightness":
            return survey.brightness(self._sources.get(view), scene)
        if tool == "count":
            return len(points), ""
        return survey.length() if tool == "length" else survey.area()

    def measure(self, asked: Measure, view: str = "", scene: int = 0) -> Measured:
        """Apply a tool to points that were put on a view."""
        least = {"count": 0, "brightness": 1, "length": 2, "height": 2}.get(asked.tool, 3)
        if len(asked.points) < least:
            raise OptionError(f"This tool needs at least {counted(least, 'point')}.")
        points = np.array(asked.points, float).reshape(-1, 2)
        value, unit = self._measure(asked.tool, points, view, scene)
        return Measured(float(value), unit)
