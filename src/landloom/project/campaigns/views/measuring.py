"""Lengths, areas, brightness, heights and volumes. docs/desk.md gives the methods."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from affine import Affine
from PIL import Image
from pyproj import Geod, Transformer
from scipy.ndimage import map_coordinates

from landloom.errors import OptionError
from landloom.geodata.grid import LON_LAT, Grid
from landloom.imagery import Image as Scene
from landloom.imagery.product import SURFACE, TOP
from landloom.project.campaigns.views.plots import Floats, Plot
from landloom.project.campaigns.views.sources import Source, discreetly

_EARTH = Geod(ellps="WGS84")
_SAMPLES, _MOST_ACROSS, _RIM_SAMPLES, _LARGEST_READ = 160_000, 1_000, 1_000, 2_048
Result = tuple[float, str]
"""A value and its unit."""


def polygon_of(points: Floats) -> Any:
    """Return the shape inside an outline, or say why it has none."""
    if len(points) < 3:
        raise OptionError("An outline needs three points or more.")
    if not (polygon := shapely.Polygon(points)).is_valid or not polygon.area:
        raise OptionError("The outline crosses itself, or encloses nothing. Draw it again.")
    return polygon


def _inside(points: Floats) -> Floats:
    """Return a fine, even grid of places within an outline. A lone point stands for itself."""
    if len(points) == 1:
        return points
    left, bottom, right, top = (polygon := polygon_of(points)).bounds
    step = max(math.sqrt(polygon.area / _SAMPLES), max(right - left, top - bottom) / _MOST_ACROSS)
    xs, ys = np.meshgrid(
        np.arange(left + step / 2, right, step), np.arange(bottom + step / 2, top, step)
    )
    within = shapely.contains_xy(polygon, xs, ys)
    return np.column_stack([xs[within], ys[within]]) if within.any() else points


def _values(scene: Scene, bands: Sequence[str], places: Floats, *, smooth: bool) -> Floats:
    """Return the mean of some bands at places in degrees: their pixel's, or a bilinear one."""
    grid = scene.grid
    project = Transformer.from_crs(LON_LAT, grid.crs, always_xy=True).transform
    columns, rows = ~grid.transform @ tuple(map(np.array, project(*places.T.tolist())))
    found = np.full(len(places), np.nan)
    if ((columns >= 0) & (columns <= grid.width) & (rows >= 0) & (rows <= grid.height)).all():
        left, top = max(0, int(columns.min()) - 1), max(0, int(rows.min()) - 1)
        width = min(grid.width, int(columns.max()) + 2) - left
        height = min(grid.height, int(rows.max()) + 2) - top
        step = math.ceil(max(width, height) / _LARGEST_READ)
        corner = grid.transform @ Affine.translation(left, top) @ Affine.scale(step)
        part = Grid(grid.crs, corner, max(1, width // step), max(1, height // step))
        with discreetly():
            chosen = replace(scene.select(bands), grid=part, sampling="overview", masked=False)
            values, valid = chosen.read()
        layer = np.where(valid, values, np.nan).mean(axis=0, dtype=float)
        centres = [(rows - top) / step - 0.5, (columns - left) / step - 0.5]
        found = map_coordinates(layer, centres, order=int(smooth), mode="nearest")
    if np.isnan(found).any():
        raise OptionError("There is no data under some of these points.")
    return found


def on_photograph(
    tool: str, points: Floats, size: tuple[int, int], read: Callable[[], Image.Image]
) -> Result:
    """Measure in the pixels of a photograph of some size; `read` may give a smaller copy."""
    if not ((points >= 0) & (points <= size)).all():
        raise OptionError("Stay within the photograph.")
    if tool == "length":
        return float(np.hypot(*np.diff(points, axis=0).T).sum()), "px"
    if tool in ("area", "outline"):
        return polygon_of(points).area, "px²"
    if tool == "brightness":
        shown = read()
        pixels = (_inside(points) * shown.size / size).astype(int)
        columns, rows = np.minimum(pixels, np.subtract(shown.size, 1)).T
        return float(np.asarray(shown)[rows, columns].mean()), "/ 255"
    if tool == "count":
        return len(points), "on photograph"
    raise OptionError("Heights and volumes are measured on the ground, not on a photograph.")


class Survey:
    """Measures some points, in degrees, near a plot."""

    def __init__(self, plot: Plot, points: Floats) -> None:
        plot.check_near(points)
        self._plot, self._points, self._flat = plot, points, plot.metres_to(points)

    def length(self) -> Result:
        return _EARTH.line_length(*self._points.T.tolist()), "m"

    def area(self) -> Result:
        polygon_of(self._flat)
        return abs(_EARTH.polygon_area_perimeter(*self._points.T.tolist())[0]), "m²"

    def brightness(self, source: Source, scene: int) -> Result:
        """The mean of the bands that a view shows, at a point or within an outline."""
        if scene >= len(source.view.series.scenes) or source.look == "elevation":
            raise OptionError("Brightness is measured on a view of the campaign's own imagery.")
        places = self._plot.places_at(_inside(self._flat))
        values = _values(source.view.scene(scene), source.bands, places, smooth=False)
        reflects = source.view.series.product.quantity in (SURFACE, TOP)
        return float(values.mean()), "reflectance" if reflects else "DN"

    def _heights(self, model: Source, flat: Floats) -> Floats:
        places = self._plot.places_at(flat)
        return _values(model.view.series.scenes[-1], model.bands[:1], places, smooth=True)

    def _above_base(self, model: Source) -> Floats:
        """Return heights within the outline, over the plane that best fits the ground along it."""
        shares = np.arange(_RIM_SAMPLES) / _RIM_SAMPLES
        along = shapely.line_interpolate_point(
            polygon_of(self._flat).exterior, shares, normalized=True
        )
        rim = shapely.get_coordinates(along)
        flat = np.vstack([rim, _inside(self._flat)])
        heights = self._heights(model, flat)
        terms = np.column_stack([flat - rim.mean(axis=0), np.ones(len(flat))])
        plane = np.linalg.lstsq(terms[: len(rim)], heights[: len(rim)])[0]
        return (heights - terms @ plane)[len(rim) :]

    def height(self, model: Source) -> Result:
        """From the first of two points to the second, or from an outline's base to its extreme."""
        if len(self._flat) == 2:
            return float(np.diff(self._heights(model, self._flat))[0]), "m"
        above = self._above_base(model)
        return float(above[np.abs(above).argmax()]), "m"

    def volume(self, model: Source) -> Result:
        """Above an outline's base, less what is below it."""
        return float(self._above_base(model).mean()) * self.area()[0], "m³"
