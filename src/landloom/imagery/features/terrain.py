"""Slope and aspect in metres on the ground and from true north, in any CRS."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.warp import transform
from rasterio.windows import Window

from landloom.compiling import kernel
from landloom.geodata.grid import ECCENTRICITY_SQUARED, EQUATOR_RADIUS, LON_LAT, Grid

Floats = NDArray[np.float32]

MEASURES = ("elevation", "slope", "aspect", "northness", "eastness")
FLAT = -1
"""The aspect of level ground."""
_EVEN_METRES = 4_000  # over which a pixel's size on the ground changes by under a thousandth


def _to_ground(grid: Grid, rows: NDArray[Any], columns: NDArray[Any]) -> NDArray[np.float64]:
    """Return (…, 2, 2) that turns rises per column and row into rises east and north."""
    steps = np.array([(-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5)])
    xs, ys = grid.transform @ (columns.ravel() + steps[:, :1], rows.ravel() + steps[:, 1:])
    lons, lats = np.radians(transform(grid.crs, LON_LAT, xs.ravel(), ys.ravel())).reshape(2, 4, -1)
    middle = lats.mean(axis=0)
    flat = 1 - ECCENTRICITY_SQUARED * np.sin(middle) ** 2
    east = ((lons[1::2] - lons[::2] + np.pi) % (2 * np.pi) - np.pi) * np.cos(middle) / np.sqrt(flat)
    north = (lats[1::2] - lats[::2]) * (1 - ECCENTRICITY_SQUARED) / flat**1.5
    with np.errstate(divide="ignore", invalid="ignore"):  # at a pole
        area = EQUATOR_RADIUS * (east[0] * north[1] - east[1] * north[0])
        inverse = np.array([[north[1], -north[0]], [-east[1], east[0]]]) / area
    return (
        np.moveaxis(np.nan_to_num(inverse, posinf=0, neginf=0), 2, 0)
        .reshape(*rows.shape, 2, 2)
        .copy()
    )


@kernel
def _rise(before: Any, middle: Any, after: Any) -> Any:
    """Per pixel; one-sided beside a gap, and NaN where there is no pair."""
    both, ahead = (after - before) / np.float32(2), after - middle
    return both if both == both else ahead if ahead == ahead else middle - before


@kernel
def _weighted(first: Any, middle: Any, last: Any) -> Any:
    total = (
        (first if first == first else 0)
        + (2 * middle if middle == middle else 0)
        + (last if last == last else 0)
    )
    return total / max((first == first) + 2 * (middle == middle) + (last == last), 1)


@kernel
def _horn(z: Any, to_ground: Any, rows: Any, columns: Any, out: Any) -> None:
    for r in range(out.shape[1]):
        up, own, down, matrices = z[r], z[r + 1], z[r + 2], to_ground[rows[r]]
        for c in range(out.shape[2]):
            across = _weighted(
                _rise(up[c], up[c + 1], up[c + 2]),
                _rise(own[c], own[c + 1], own[c + 2]),
                _rise(down[c], down[c + 1], down[c + 2]),
            )
            along = _weighted(
                _rise(up[c], own[c], down[c]),
                _rise(up[c + 1], own[c + 1], down[c + 1]),
                _rise(up[c + 2], own[c + 2], down[c + 2]),
            )
            k, gap = columns[c], 0 * own[c + 1]
            out[0, r, c] = own[c + 1]
            out[1, r, c] = matrices[k, 0, 0] * across + matrices[k, 0, 1] * along + gap
            out[2, r, c] = matrices[k, 1, 0] * across + matrices[k, 1, 1] * along + gap


def gradients(heights: Floats, grid: Grid, window: Window) -> Floats:
    """Return a window's elevation, and its rise per metre east and north by Horn's (1981) method.

    Args:
        heights: The window with a margin of one pixel, and NaN for no data.
        grid: That of the heights.
        window: Of the grid.
    """
    step = max(1, min(int(_EVEN_METRES / grid.pixel_metres()), 512))
    rows = (
        np.arange(window.row_off, window.row_off + window.height).clip(0, grid.height - 1) // step
    )
    columns = (
        np.arange(window.col_off, window.col_off + window.width).clip(0, grid.width - 1) // step
    )
    blocks = np.mgrid[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    to_ground = _to_ground(
        grid, *np.minimum((blocks + 0.5) * step, [[[grid.height - 0.5]], [[grid.width - 0.5]]])
    )
    out = np.empty((3, window.height, window.width), "f4")
    _horn(np.ascontiguousarray(heights), to_ground, rows - rows[0], columns - columns[0], out)
    return out


def terrain_band(name: str, surface: Floats) -> Floats:
    """Return one of `MEASURES` from `gradients`. Aspect is downhill, clockwise from north."""
    if name == "elevation":
        return surface[0]
    east, north = surface[1:]
    steepness = np.sqrt(east * east + north * north)
    if name == "slope":
        return np.degrees(np.arctan(steepness))
    if name == "aspect":
        return np.where(steepness == 0, FLAT, np.degrees(np.arctan2(-east, -north)) % 360)
    return (north if name == "northness" else east) / -np.maximum(steepness, np.float32(1e-30))
