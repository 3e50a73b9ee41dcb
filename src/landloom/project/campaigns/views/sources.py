"""The rasters that someone has unlocked, under names that tell nothing of the project."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from affine import Affine
from PIL import Image

from landloom.errors import ImageryError, LandloomError, NotFoundError
from landloom.geodata.grid import EQUATOR_RADIUS, LON_LAT, Grid, overlap
from landloom.imagery.chips import FALSE, TRUE, combinations
from landloom.imagery.display import Stretch
from landloom.project.campaigns.materials import Material, Materials
from landloom.project.campaigns.views.plots import Plot
from landloom.project.entries import Entries
from landloom.project.viewing import SeriesView

Look = Literal["true-colour", "imagery", "false-colour", "infrared", "layer", "elevation"]
"""The main imagery is only called true colour if it has red, green and blue bands."""
_MOST_TRIED, _PROBE, _CLEAR_ENOUGH = 16, 16, 0.97
_PACIFIC = "+proj=webmerc +lon_0=180", math.pi * EQUATOR_RADIUS


@contextmanager
def discreetly() -> Iterator[None]:
    """Keep the names of files and entries out of what a caller is told."""
    try:
        yield
    except (LandloomError, OSError) as error:
        logging.getLogger(__name__).warning("A campaign's material cannot be read: %s", error)
        raise ImageryError("This material cannot be read. Tell the organiser.") from error


def _meet(grid: Grid, around: Grid) -> bool:
    bounds = around.bounds(grid.crs)
    placed = all(map(math.isfinite, bounds))
    return placed and overlap(grid.window_around(bounds), grid.window) is not None


@dataclass(frozen=True)
class Source:
    """An entry in some colours. Only a layer has a name, which the organiser gave it."""

    key: str
    look: Look
    view: SeriesView
    bands: Sequence[str]
    name: str = ""

    def placed(self, grid: Grid) -> Grid:
        """Return a grid in degrees or Web Mercator as the source can be read on it.

        Imagery that straddles the antimeridian has no bounds there, but has about longitude 180.
        """
        west, _, east, _ = self.view.series.grid.bounds(LON_LAT)
        if west <= east:
            return grid
        crs, half = ("+proj=longlat +pm=180", 180.0) if grid.crs == LON_LAT else _PACIFIC
        shift = Affine.translation(-math.copysign(half, grid.transform.c), 0)
        return replace(grid, crs=f"{crs} +datum=WGS84", transform=shift @ grid.transform)

    def draw(self, scene: int, grid: Grid, stretch: Stretch | None = None) -> Image.Image:
        """Draw a scene. An aerial photograph keeps its own colours, which stretching would tint."""
        series = self.view.series
        is_photograph = series.scenes[0].dtype == "uint8" and len(series.bands) in (3, 4)
        if is_photograph and not series.product.sensor and len(set(self.bands)) > 1:
            stretch = Stretch([0] * 3, [255] * 3, 1)
        return self.view.draw(scene, self.bands, self.placed(grid), stretch)

    def around(self, plot: Plot) -> Grid:
        """Return a coarse grid over a plot, of at least one of the source's pixels."""
        return self.placed(plot.grid(max(plot.side, self.view.pixel_metres), _PROBE))

    def best_scene(self, around: Grid) -> tuple[int, float] | None:
        """Return the latest scene that is clear on a grid, or the clearest, and its clear share."""
        scenes = self.view.series.scenes
        found: dict[int, float] = {}
        for number in self.covering(around)[::-1][:_MOST_TRIED]:
            scene = replace(scenes[number].select(self.bands[:1]), grid=around, sampling="overview")
            if (clear := float(scene.read().valid.mean())) >= _CLEAR_ENOUGH:
                return number, clear
            if clear or (scene.clouds and replace(scene, masked=False).read().valid.any()):
                found[number] = clear
        return max(found.items(), key=lambda pair: pair[1], default=None)

    def covering(self, around: Grid) -> list[int]:
        """Return the scenes whose files reach a grid, oldest first."""
        scenes = self.view.series.scenes
        grids = {raster.grid for scene in scenes for raster in scene.rasters}
        near = {grid for grid in grids if _meet(grid, around)}
        return [n for n, scene in enumerate(scenes) if any(r.grid in near for r in scene.rasters)]


class Sources:
    """A campaign's rasters, as far as they are unlocked."""

    def __init__(
        self, entries: Entries, materials: Materials, unlocked: Sequence[Material]
    ) -> None:
        self._entries, self.materials, self.unlocked = entries, materials, unlocked
        self._offers: dict[str, tuple[Look, int | None, str]] = {
            "true-colour": ("true-colour", materials.imagery, "")
        }
        for number, layer in enumerate(materials.layers if "high-resolution" in unlocked else ()):
            if layer.kind == "imagery":
                self._offers[f"layer-{number}"] = "layer", layer.imagery, layer.name
        if "false-colour" in unlocked:
            self._offers["false-colour"] = "false-colour", materials.imagery, ""
            self._offers["infrared"] = "infrared", materials.imagery, ""
        if "elevation" in unlocked:
            self._offers["elevation"] = "elevation", materials.elevation, ""

    def view(self, entry_id: int) -> SeriesView:
        with discreetly():
            return self._entries.view(entry_id)

    def find(self, key: str) -> Source | None:
        look, entry_id, name = self._offers.get(key, ("layer", None, ""))
        if entry_id is None:
            return None
        ways = combinations((view := self.view(entry_id)).series)
        bands = {
            "false-colour": ways.get(FALSE),
            "infrared": ways.get("shortwave infrared"),
            "elevation": view.series.bands[:1] * 3,
        }.get(look, next(iter(ways.values())))
        look = "imagery" if look == "true-colour" and TRUE not in ways else look
        return Source(key, look, view, bands, name) if bands else None

    def get(self, key: str) -> Source:
        if not (source := self.find(key)):
            raise NotFoundError("There is no such view, or you have not unlocked it yet.")
        return source

    def all(self, *looks: Look) -> list[Source]:
        """Return those of some looks, or of any."""
        keys = [key for key, offer in self._offers.items() if not looks or offer[0] in looks]
        return [source for key in keys if (source := self.find(key))]
