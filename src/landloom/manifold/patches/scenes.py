"""A scene cut into squares. Those at its edges are smaller, and empty ones are left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from os.path import commonpath
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import OptionError, check_range
from landloom.imagery import Image
from landloom.imagery.display import find_colours
from landloom.manifold.patches.base import MAX_PATCHES, Chip, Corners, Patches, corners_of

Origins = NDArray[np.int64]
"""(n, 2): the row and column of patches' top left pixels."""

DEFAULT_SIZE = 64
_PART_BYTES, _PART_PATCHES = 48 << 20, 1024


def origins_of(ids: Sequence[str]) -> Origins:
    """Return the pixels named by ids such as 'r0064_c0128'."""
    return np.array([name[1:].split("_c") for name in ids], np.int64).reshape(-1, 2)


def _name(image: Image) -> str:
    paths = list(dict.fromkeys(raster.path for raster in image.rasters))
    if image.product.name:
        return image.product.name
    if len(paths) > 1 and len({Path(path).anchor for path in paths}) == 1:
        return Path(commonpath(paths)).name or "scene"
    return Path(paths[0]).stem


class ScenePatches(Patches):
    """The squares of an image, `size` pixels wide. A part is an array of origins."""

    def __init__(self, image: Image, size: int = DEFAULT_SIZE) -> None:
        check_range("The size of a patch", size, 1, 2_048)
        self.image, self.side, self.name = image, size, _name(image)
        self.bands, self.dtype, self.notes = image.bands, image.dtype, image.notes
        self.colours = find_colours(image.bands, image.unnamed, image.dtype)
        self._shape = (-(-image.grid.height // size), -(-image.grid.width // size))
        if len(self) > MAX_PATCHES:
            raise OptionError(
                f"Patches of {size} pixels would be {len(self):,}, more than the limit of "
                f"{MAX_PATCHES:,}. Choose a larger --size."
            )
        self._reader = image.open()

    def __exit__(self, *_: object) -> None:
        self._reader.__exit__()

    def __len__(self) -> int:
        return self._shape[0] * self._shape[1]

    def files(self) -> list[str]:
        return [*self.image.paths, repr(self.image.layers), repr(self.image.clouds)]

    def parts(self, ids: Sequence[str] | None = None) -> list[Origins]:
        everywhere = ids is None
        origins = (
            np.indices(self._shape).reshape(2, -1).T * self.side
            if everywhere
            else origins_of(ids or [])
        )
        pixels = min(_PART_BYTES / self._reader.pixel_bytes, _PART_PATCHES * self.side**2, 1 << 20)
        across = max(1, int(pixels**0.5) // self.side)
        if self._reader.block[1] == self.image.grid.width:  # stored in strips
            across = min(self._shape[1], across**2)
        down = max(1, int(pixels / self.side**2) // across)
        groups = defaultdict(list)
        for index, key in enumerate((origins // self.side // (down, across)).tolist()):
            groups[tuple(key)].append(index)
        return [origins[group] for group in groups.values()]

    def sample_parts(self, count: int) -> list[Origins]:
        # Reading a part costs as much for one patch as for all, so each gives a good few.
        random, parts = np.random.default_rng(0), self.parts()
        each = -(-count // min(len(parts), 64))
        mixed = [random.permutation(parts[index]) for index in random.permutation(len(parts))]
        each = max(each, -(-count * max(map(len, parts)) // len(self)))
        return [part[:each] for part in mixed] + [part[each:] for part in mixed if len(part) > each]

    def _boxes(self, origins: Origins) -> NDArray[np.int64]:
        grid = self.image.grid
        ends = np.minimum(origins + self.side, (grid.height, grid.width))
        return np.column_stack([origins[:, ::-1], ends[:, ::-1]])

    def read(self, part: Origins) -> Iterator[Chip]:
        (top, left), (height, width) = part.min(axis=0), np.ptp(part, axis=0) + self.side
        values, valid = self._reader.read(Window(int(left), int(top), int(width), int(height)))
        digits = len(str(max(self.image.grid.width, self.image.grid.height)))
        for row, column in part.tolist():
            rows = slice(row - top, row - top + self.side)
            columns = slice(column - left, column - left + self.side)
            if filled := np.count_nonzero(own := valid[rows, columns]):
                name = f"r{row:0{digits}}_c{column:0{digits}}"
                yield Chip(name, values[:, rows, columns], None if filled == own.size else own)

    def corners(self, chips: Sequence[Chip]) -> Corners:
        return corners_of(self.image.grid, self._boxes(origins_of([chip.id for chip in chips])))
