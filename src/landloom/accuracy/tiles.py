"""What is known of each pixel in one tile of a map: the facts that zones and strata are made of."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.accuracy.cells import combine
from landloom.errors import ImageryError
from landloom.geodata.grid import Grid, overlap, relative, with_halo
from landloom.geodata.ground import PixelAreas
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels, Placement

if TYPE_CHECKING:
    from landloom.geodata.boundary import Boundary

Facts = dict[str, NDArray[Any]]
"""Whole numbers by name: 'code', and as asked 'zone', 'other', 'near', 'rival', 'sure', 'block'."""

UNKNOWN = -(2**31)
"""The value of 'other' where the raster of strata has no data."""
SURE_STEPS = 20
BLOCKS_A_SIDE = 16
_REACH = 2


def _codes(values: NDArray[Any], valid: NDArray[np.bool_], raster: Raster) -> NDArray[Any]:
    if values.dtype.kind != "f":
        return values
    values = np.where(valid, values, 0)
    if (odd := (values != np.round(values)) | (np.abs(values) >= 2**31)).any():
        raise ImageryError(f"{raster.name} holds {values[odd][0]:g}, which is not a class code.")
    return values.astype(np.int32)


def _nearby(values: NDArray[Any]) -> NDArray[np.float32]:
    """Sum each pixel's surroundings, the nearer more, and cut off the margin of `_REACH`."""
    sums = values.astype(np.float32)
    for _ in range(_REACH):
        sums = sums[:-2] + sums[1:-1] + sums[2:]
        sums = sums[:, :-2] + sums[:, 1:-1] + sums[:, 2:]
    return sums


@dataclass
class Tile:
    """One file of a map, on its own grid, and what else is laid over it.

    Attributes:
        raster: The file.
        files: Lends open datasets.
        covers: Earlier tiles, which own the ground that they have data for.
        area: The boundary, if there is one.
        zones: The zones, if there are any and they reach this tile.
        strata: Another raster of codes.
        buffer: A code, and the distance in pixels that counts as near it.
        beliefs: A raster of each class's probability, or of the mapped class's.
        number: Its position among the tiles.
    """

    raster: Raster
    files: OpenFiles
    covers: list[Placement]
    area: "Boundary | None" = None
    zones: "Boundary | None" = None
    strata: Placement | None = None
    buffer: tuple[int, float] | None = None
    beliefs: Placement | None = None
    number: int = 0

    def __post_init__(self) -> None:
        self.areas, self._own = PixelAreas(self.grid), Placement(self.raster, self.grid)
        overlays = (self.area, self.zones, self.strata, self.buffer, self.beliefs)
        marked = self.raster.masked or self.raster.alpha
        self.is_plain = self.raster.bands[0].dtype in ("uint8", "uint16") and not (
            marked or self.covers or any(overlays)
        )

    @property
    def grid(self) -> Grid:
        return self.raster.grid

    def _read(self, placement: Placement, window: Window) -> Pixels:
        """Read any window, even one that the raster does not cover."""
        part = placement.extent and overlap(placement.extent, window)
        if part == window:
            return self.files.read(placement, window)
        bands, shape = placement.raster.bands, (window.height, window.width)
        pixels = Pixels(np.zeros((len(bands), *shape), bands[0].dtype), np.zeros(shape, bool))
        if part:
            place = relative(part, window).toslices()
            pixels.values[(..., *place)], pixels.valid[place] = self.files.read(placement, part)
        return pixels

    def facts(self, window: Window) -> tuple[Facts, NDArray[np.bool_]]:
        """Return the facts of a window's pixels, and which of them are in the frame."""
        (values,), valid = self._read(self._own, window)
        facts = {"code": _codes(values, valid, self.raster)}
        for cover in self.covers:
            if overlap(cover.extent, window):
                valid &= ~self._read(cover, window).valid
        if self.area:
            valid &= self.area.inside(window)
        if self.zones:
            facts["zone"] = self.zones.numbers(window)
        if self.strata:
            (values,), known = self._read(self.strata, window)
            codes = _codes(values, known, self.strata.raster)
            facts["other"] = np.where(known, codes, np.int64(UNKNOWN))
        if self.buffer:
            facts["near"] = self._near(window, *self.buffer)
        if self.beliefs:
            facts |= self._beliefs(self.beliefs, window)
        return facts, valid

    def _near(self, window: Window, code: int, distance: float) -> NDArray[np.bool_]:
        from scipy.ndimage import distance_transform_edt

        padded = with_halo(window, math.ceil(distance))
        (values,), valid = self._read(self._own, padded)
        if not (rare := valid & (values == code)).any():
            return np.zeros((window.height, window.width), bool)
        near = ~rare & (distance_transform_edt(~rare) <= distance)
        return near[relative(window, padded).toslices()]

    def _beliefs(self, placement: Placement, window: Window) -> Facts:
        """Land cover comes in patches, so a pixel's neighbours say as much of it as it does."""
        padded = with_halo(window, _REACH)
        values, known = self._read(placement, padded)
        values, inner = np.where(known, values, 0), relative(window, padded).toslices()
        is_share = values.dtype.kind == "f" and values.max() <= 1.5
        scale = 1 / ((1 if is_share else 100) * _nearby(known).clip(1))
        leader = values[(..., *inner)].argmax(axis=0)
        own, second = np.zeros((2, window.height, window.width), np.float32)
        rival = np.zeros(own.shape, np.uint16)
        for index, band in enumerate(values):
            belief, leads = _nearby(band) * scale, leader == index
            np.copyto(own, belief, where=leads)
            belief[leads] = 0
            np.copyto(rival, index + 1, where=belief > second)
            np.maximum(second, belief, out=second)
        sure = np.rint(own.clip(0, 1) * SURE_STEPS).astype(np.uint8)
        rows, columns = (np.arange(*span) for span in window.toranges())
        rows = rows * BLOCKS_A_SIDE // self.grid.height
        columns = columns * BLOCKS_A_SIDE // self.grid.width
        block = (self.number * BLOCKS_A_SIDE + rows[:, None]) * BLOCKS_A_SIDE + columns
        return {"rival": rival, "sure": sure, "block": block}

    def keys(self, window: Window) -> tuple[NDArray[Any], int, Facts, float | None]:
        """Return a key for each kind of pixel, their bound, the facts, and the key to ignore."""
        if self.is_plain:  # the codes serve as keys, which spares every pass but the count
            values = self.files.read_stored(self._own, window)
            nodata = self.raster.bands[0].nodata
            return values, 256**values.itemsize, {"code": values}, nodata
        facts, valid = self.facts(window)
        return *combine(facts.values(), valid), facts, 0
