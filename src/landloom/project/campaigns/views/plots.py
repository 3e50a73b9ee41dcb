"""A task's piece of ground, and how far around it someone may look."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from affine import Affine
from numpy.typing import ArrayLike, NDArray
from shapely.geometry import shape

from landloom.errors import OptionError
from landloom.geodata.grid import ECCENTRICITY_SQUARED, EQUATOR_RADIUS, LON_LAT, Grid

Floats = NDArray[np.float64]
LEAST_REACH, REACH_PLOTS = 5_000, 3


def degree_metres(lat: float) -> Floats:
    """Return the ground length of a degree east, and of one north."""
    angle = math.radians(min(abs(lat), 89.9))
    flat = 1 - ECCENTRICITY_SQUARED * math.sin(angle) ** 2
    radii = math.cos(angle) / flat**0.5, (1 - ECCENTRICITY_SQUARED) / flat**1.5
    return np.radians(radii) * EQUATOR_RADIUS


def are_degrees(points: ArrayLike) -> bool:
    """Whether some points are places. Beside the antimeridian, a longitude may run past 180."""
    return bool((np.abs(np.asarray(points, float).reshape(-1, 2)) <= (360, 90)).all())


@dataclass(frozen=True, eq=False)
class Plot:
    """A place, and the lines around what is asked about, each (corners, 2) in degrees."""

    lon: float
    lat: float
    rings: list[Floats]

    @classmethod
    def at(cls, lon: float, lat: float, side: float, outline: dict[str, Any] | None = None) -> Self:
        """Take a GeoJSON outline or, with none, a square of `side` metres on the ground."""
        rings = shapely.get_rings(shapely.get_parts(shape(outline))) if outline else []
        if len(rings):
            return cls(lon, lat, [shapely.get_coordinates(ring) for ring in rings])
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * side / 2
        return cls(lon, lat, [(lon, lat) + corners / degree_metres(lat)])

    def metres_to(self, points: ArrayLike) -> Floats:
        """Return how far east and north some places in degrees lie."""
        away = np.asarray(points, float).reshape(-1, 2) - (self.lon, self.lat)
        away[:, 0] = (away[:, 0] + 180) % 360 - 180
        return away * degree_metres(self.lat)

    def places_at(self, metres: ArrayLike) -> Floats:
        """Undo `metres_to`."""
        return (self.lon, self.lat) + np.asarray(metres, float) / degree_metres(self.lat)

    @cached_property
    def side(self) -> float:
        """Of the smallest square around the place that holds the plot, in metres."""
        return max(0.1, 2 * float(np.abs(self.metres_to(np.vstack(self.rings))).max()))

    @property
    def reach(self) -> float:
        """The metres east, west, north and south within which imagery is served."""
        return max(LEAST_REACH, REACH_PLOTS * self.side)

    def check_near(self, points: ArrayLike) -> None:
        """Refuse places beyond the reach."""
        if not (are_degrees(points) and (np.abs(self.metres_to(points)) <= self.reach).all()):
            raise OptionError(f"Stay within {self.reach / 1000:.0f} km of the task.")

    def grid(self, metres: float, pixels: int) -> Grid:
        """Return a square around the place, with north at the top."""
        across, down = metres / pixels / degree_metres(self.lat)
        west, north = self.lon - across * pixels / 2, self.lat + down * pixels / 2
        return Grid(LON_LAT, Affine(across, 0, west, 0, -down, north), pixels, pixels)
