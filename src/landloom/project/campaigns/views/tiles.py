"""A source as tiles of a web map, which are empty beyond a plot's reach."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image

from landloom.errors import NotFoundError
from landloom.geodata.grid import EQUATOR_RADIUS, overlap
from landloom.imagery.display import Stretch
from landloom.project.campaigns.views.plots import Plot
from landloom.project.campaigns.views.sources import Source, discreetly
from landloom.project.display import tile_grid

_WORLD = 2 * math.pi * EQUATOR_RADIUS
_LAST_LATITUDE = 85.06


def relief_of(source: Source, plot: Plot) -> tuple[float, float]:
    """Return the lowest and highest ground near a plot; the whole model's would look flat."""
    around = plot.grid(min(max(6 * plot.side, 100 * source.view.pixel_metres), 2 * plot.reach), 64)
    chosen = source.view.series.scenes[-1].select(source.bands[:1])
    values, valid = replace(chosen, grid=source.placed(around), sampling="overview").read()
    heights = values[0, valid] if valid.any() else np.zeros(1)
    low = math.floor(heights.min())
    return low, max(math.ceil(heights.max()), low + 1)


def draw_tile(source: Source, scene: int, plot: Plot, zoom: int, x: int, y: int) -> Image.Image:
    """Draw what a tile holds of a plot's surroundings."""
    grid = tile_grid(zoom, x, y)
    corners = plot.places_at([[-plot.reach] * 2, [plot.reach] * 2])
    lons, lats = np.radians([corners[:, 0], corners[:, 1].clip(-_LAST_LATITUDE, _LAST_LATITUDE)])
    (left, right), (bottom, top) = EQUATOR_RADIUS * np.array([lons, np.arcsinh(np.tan(lats))])
    # Across the antimeridian, the tile lies a world away.
    turn = _WORLD * round((grid.transform.c - left) / _WORLD) if zoom > 1 else 0
    near = overlap(grid.window_around((left + turn, bottom, right + turn, top)), grid.window)
    if not near or scene >= len(source.view.series.scenes):
        raise NotFoundError("There is no such tile near the task.")
    with discreetly():
        stretch = None
        if source.look == "elevation":
            low, high = relief_of(source, plot)
            stretch = Stretch([low] * 3, [high] * 3, 1)
        part = source.draw(scene, grid.part(near), stretch)
    tile = Image.new("RGBA", (grid.width, grid.height))
    tile.paste(part, (near.col_off, near.row_off))
    return tile
