"""Cloud masks: Sentinel-2's SCL, Landsat's QA_PIXEL, and plain ones."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import OptionError, check_range, listing
from landloom.geodata.grid import Grid, overlap, relative, with_halo
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Placement

CLEAR, CLOUDY, EMPTY = 0, 1, 2
SCL, QA_PIXEL, PLAIN = "SCL", "QA_PIXEL", "mask"
USUAL = ("cloud", "shadow", "cirrus")
_SCL_CLASSES = {"cloud": [8, 9], "shadow": [3], "cirrus": [10], "snow": [11], "dark": [2]}
_QA_BITS = {"cloud": 0b1010, "shadow": 0b10000, "cirrus": 0b100, "snow": 0b100000, "dark": 0}
_NAMES = {SCL: "scl", QA_PIXEL: "qa_?pixel|pixel_?qa", PLAIN: "clouds?[ _-]?mask|clm"}


def kind_by_name(name: str) -> str | None:
    """Return the kind of mask that a file or a band is named as."""
    stem = Path(name).stem.casefold()
    return next(
        (k for k, words in _NAMES.items() if re.search(f"(?<![a-z])({words})(?![a-z])", stem)), None
    )


@dataclass(frozen=True)
class Masking:
    """What to mask, and by how many metres to widen it."""

    hide: tuple[str, ...] = USUAL
    widen: float = 0

    @classmethod
    def of(cls, mask: Any, widen: float) -> "Masking":
        """Take a list, names with commas, 'none', or None for the usual."""
        words = USUAL if mask is None else mask.split(",") if isinstance(mask, str) else mask
        hide = tuple(key for word in words if (key := word.strip().lower()) != "none")
        if unknown := set(hide) - set(_SCL_CLASSES):
            raise OptionError(
                f"--mask takes {listing(_SCL_CLASSES)} or none; not {listing(unknown)}."
            )
        check_range("The widening of clouds, in metres,", widen, 0, 2_000)
        return cls(hide, widen)


@cache
def _table(kind: str, hide: tuple[str, ...]) -> NDArray[np.uint8]:
    codes = np.arange(1 << 16)
    if kind == SCL:
        cloudy, empty = (
            np.isin(codes, [code for word in hide for code in _SCL_CLASSES[word]]),
            codes < 2,
        )
    elif kind == QA_PIXEL:
        cloudy, empty = codes & sum(_QA_BITS[word] for word in set(hide)) > 0, codes & 1 > 0
    else:
        cloudy, empty = codes > 0, codes < 0
    return np.where(empty, EMPTY, cloudy).astype(np.uint8)


@dataclass(frozen=True)
class Clouds:
    """A mask's file, which has a band for each date, its kind, and what to take from it."""

    raster: Raster
    kind: str
    masking: Masking


class CloudReader:
    """Reads a mask on a grid, always from its full resolution: reduced ones hold false codes."""

    def __init__(self, clouds: Clouds, grid: Grid, files: OpenFiles) -> None:
        bands = tuple(replace(band, nodata=None) for band in clouds.raster.bands)
        self._reach = (
            round(clouds.masking.widen / grid.pixel_metres()) if clouds.masking.widen else 0
        )
        if self._reach > 500:
            raise OptionError(f"Clouds can be widened by 500 pixels, not {self._reach:,}.")
        # Clouds beyond the grid's edge reach into it too.
        self._frame = with_halo(grid.window, self._reach)
        self._placement = Placement(
            replace(clouds.raster, bands=bands), grid.part(self._frame), each=True
        )
        self._files, self._table = files, _table(clouds.kind, clouds.masking.hide)

    def read(self, window: Window) -> NDArray[np.uint8]:
        """Return CLEAR, CLOUDY or EMPTY: (dates, rows, columns)."""
        reach, extent = self._reach, self._placement.extent
        wide = relative(with_halo(window, reach), self._frame)
        states = np.full(
            (len(self._placement.raster.bands), wide.height, wide.width), EMPTY, np.uint8
        )
        if extent and (part := overlap(wide, extent)):
            codes, valid = self._files.read(self._placement, part)
            codes = (
                codes
                if codes.dtype.kind == "u" and codes.itemsize < 3
                else np.nan_to_num(codes).astype(np.uint16)
            )
            np.copyto(
                states[(..., *relative(part, wide).toslices())],
                self._table.take(codes),
                where=valid,
            )
        if not reach:
            return states
        from landloom.imagery.neighbourhoods import over_squares

        near = [
            over_squares((own == CLOUDY).view(np.uint8), 2 * reach + 1, largest=True)
            for own in states
        ]
        return np.maximum(states[:, reach:-reach, reach:-reach], near)
