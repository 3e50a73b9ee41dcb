"""The part of an image whose bands are formulas of another image's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window

from landloom.geodata.grid import relative, with_halo
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels
from landloom.imagery.features.formulas import Formula
from landloom.imagery.image import Image
from landloom.imagery.layers import FLOAT


@dataclass(frozen=True)
class Derived:
    """Formulas, plain bands among them, so that the base is read once. Read it through `subset`."""

    names: tuple[str, ...]
    formulas: tuple[Formula, ...]
    base: Image
    dtype = FLOAT

    @property
    def rasters(self) -> list[Raster]:
        return self.base.rasters

    def subset(self, positions: Sequence[int]) -> "Derived":
        formulas = tuple(self.formulas[i] for i in positions)
        plain = [own.inputs[0] for own in formulas if own.tree[0] == "band"]
        base = self.base.select([*plain, *(name for own in formulas for name in own.inputs)])
        return Derived(tuple(self.names[i] for i in positions), formulas, base)

    def open(self, image: Image, files: OpenFiles) -> "DerivedReader":
        return DerivedReader(self, self.base.like(image), files)


class DerivedReader:
    """Reads the base, with a margin for the formulas that look around."""

    def __init__(self, part: Derived, base: Image, files: OpenFiles) -> None:
        self._formulas, self._reader, self._bands = part.formulas, base.open(files), base.bands
        self._reach = max(formula.reach for formula in part.formulas)
        # Where the base's bands come first, they are read straight into the result.
        leading = [own.tree for own in part.formulas[: len(base.bands)]]
        self._in_place = not self._reach and leading == [("band", name) for name in base.bands]
        self.block = self._reader.block
        self.pixel_bytes = self._reader.pixel_bytes + 16 + 60 * bool(self._reach)

    def read(self, window: Window) -> Pixels:
        wide, count = with_halo(window, self._reach), len(self._bands)
        values = np.empty((len(self._formulas), window.height, window.width), FLOAT)
        base = (
            values[:count] if self._in_place else np.empty((count, wide.height, wide.width), FLOAT)
        )
        valid, inner = self._reader.read(wide, base).valid, relative(window, wide).toslices()
        if self._reach:
            np.copyto(base, np.nan, where=~valid)
        bands, valid = dict(zip(self._bands, base, strict=True)), valid[inner].copy()
        for place in range(count * self._in_place, len(values)):
            values[place] = self._formulas[place].evaluate(bands)[inner]
            valid &= np.isfinite(values[place])
        return Pixels(values, valid)
