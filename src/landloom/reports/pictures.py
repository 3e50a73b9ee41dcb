"""Maps and imagery as pictures inside a page, with what a reader needs to get their bearings."""

import base64
import io
import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image

from landloom.geodata.grid import Grid
from landloom.legend import Legend
from landloom.legend.colours import to_rgb

_MOST_MARKS = 3_000


class Frame(NamedTuple):
    """A grid's size in pixels, its scale bar, and the angle of north from the top."""

    width: int
    height: int
    bar_share: float
    bar_label: str
    north: float

    @classmethod
    def of(cls, grid: Grid) -> "Frame":
        across = grid.pixel_metres() * grid.width
        power = 10.0 ** math.floor(math.log10(across / 4))
        metres = max(step * power for step in (1, 2, 5) if step * power <= across / 3.999)
        label = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        return cls(grid.width, grid.height, metres / across, label, grid.north_angle())


def data_address(rgba: NDArray[np.uint8], *, photograph: bool) -> str:
    """Return a picture as an address that holds it."""
    stream = io.BytesIO()
    Image.fromarray(rgba).save(
        stream, "WEBP", lossless=not photograph, quality=80 if photograph else 20, method=1
    )
    return "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()


def paint(codes: NDArray[Any], legend: Legend) -> NDArray[np.uint8]:
    """Return a map in its legend's colours, transparent where it has none."""
    found, places = np.unique(codes, return_inverse=True)
    colours = [
        (*to_rgb(legend[c].colour), 255) if c in legend else (0,) * 4 for c in found.tolist()
    ]
    return np.array(colours, np.uint8)[places]


def outline_path(polygons: NDArray[np.object_], tolerance: float) -> str:
    """Return polygons' outlines as SVG path data; of very many, an even selection."""
    some = shapely.simplify(polygons[:: len(polygons) // _MOST_MARKS + 1], tolerance)
    rings = (shapely.get_coordinates(ring) for ring in shapely.get_rings(some))
    return "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in ring) + "Z" for ring in rings)


def dots_path(points: NDArray[Any]) -> str:
    """Return points as SVG path data, to be stroked with round caps; of very many, a selection."""
    return "".join(f"M{x:.1f} {y:.1f}h0" for x, y in points[:: len(points) // _MOST_MARKS + 1])
