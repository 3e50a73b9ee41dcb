"""A folder of pictures or small GeoTIFFs. A patch's id is its path inside the folder."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from landloom.errors import ImageryError, OptionError, counted
from landloom.geodata.rasters import Raster, grid_if_placed, open_raster
from landloom.geodata.regrid import read_pixels
from landloom.imagery.display import band_positions, find_colours
from landloom.imagery.names import described
from landloom.manifold.patches.base import (
    MAX_PATCHES,
    Chip,
    Corners,
    Fault,
    Patches,
    corners_of,
)
from landloom.manifold.space import spread_over

RASTERS = (".tif", ".tiff", ".jp2")
PHOTOGRAPHS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".avif")
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "AVIF", "TIFF")
_RGB = ("red", "green", "blue")
_LARGEST_SIDE, _MAX_VALUES, _PART = 512, 1 << 27, 128


def list_pictures(folder: Path) -> list[str]:
    """Return the sorted paths of the pictures at any depth in a folder, but not hidden ones."""
    found: list[str] = []
    seen: set[Path] = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        again = (real := Path(parent).resolve()) in seen
        seen.add(real)
        folders[:] = (
            [] if again else sorted(f for f in folders if not f.startswith((".", "__MACOSX")))
        )
        inside = f"{Path(parent).relative_to(folder).as_posix()}/".removeprefix("./")
        names = (f for f in files if f.lower().endswith(RASTERS + PHOTOGRAPHS) and f[0] != ".")
        found += [] if again else [inside + name for name in names]
        if len(found) > MAX_PATCHES:
            raise OptionError(f"{folder} holds more than the limit of {MAX_PATCHES:,} pictures.")
    return sorted(found)


def _read_photograph(path: Path, name: str) -> Chip:
    with Image.open(path, formats=_FORMATS) as picture:
        if max(picture.size) > _LARGEST_SIDE:
            picture.draft(None, (_LARGEST_SIDE, _LARGEST_SIDE))  # a JPEG decodes only that much
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith(("I", "F")):
            return Chip(name, np.asarray(picture)[None])
        mode = "RGBA" if picture.has_transparency_data else "RGB"
        shown = picture if picture.mode == mode else picture.convert(mode)
        shown.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
        values = np.asarray(shown).transpose(2, 0, 1)
    return Chip(name, values[:3], values[3] > 0 if mode == "RGBA" else None)


def _read_raster(path: Path, name: str) -> tuple[Chip, list[str] | None]:
    with open_raster(path) as dataset:
        if not 0 < dataset.count * dataset.width * dataset.height <= _MAX_VALUES:
            raise ImageryError("it is too large for one patch; add it as a scene")
        raster = Raster.unplaced(dataset)
        values, valid = read_pixels(dataset, raster, raster.grid.window)
        if dataset.colorinterp[0].name == "palette":
            table = np.array(
                [colour[:3] for _, colour in sorted(dataset.colormap(1).items())], "u1"
            )
            values = table[values[0]].transpose(2, 0, 1)
        grid = grid_if_placed(dataset)
    if grid and not raster.marks_nodata and len(values) >= 3:
        valid &= values.any(axis=0)
    return Chip(name, values, None if valid.all() else valid, grid), described(raster)


def _open(folder: Path, name: str) -> tuple[Chip, list[str] | None] | Fault:
    try:
        name.encode()
        if name.lower().endswith(RASTERS):
            return _read_raster(folder / name, name)
        return _read_photograph(folder / name, name), None
    except UnicodeEncodeError:
        return Fault(ascii(name), "its name is not valid text")
    except ImageryError as error:
        return Fault(name, "it is damaged" if error.__cause__ else str(error))
    except Image.DecompressionBombError:
        return Fault(name, "it has too many pixels")
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # Pillow raises any of these
        return Fault(name, getattr(error, "strerror", None) or "it is damaged")


class PicturePatches(Patches):
    """The pictures in a folder. A part is a list of ids.

    Args:
        folder: Where they lie.
        ids: Their paths inside it.
        bands: Keep only these, by name or number.
    """

    def __init__(
        self, folder: Path, ids: Sequence[str], bands: Sequence[str] | None = None
    ) -> None:
        self.folder, self.ids, self.name = folder, ids, folder.resolve().name
        opened = [_open(folder, ids[index]) for index in spread_over(len(ids), 25)]
        if not (good := [found for found in opened if not isinstance(found, Fault)]):
            cause = f" For one, {opened[0][0]}: {opened[0][1]}." if opened else ""
            raise ImageryError(f"The folder {folder} holds no picture that can be read.{cause}")
        self._stored = Counter(len(chip.values) for chip, _ in good).most_common(1)[0][0]
        usual = [pair for pair in good if len(pair[0].values) == self._stored]
        numbered = [f"band_{number}" for number in range(1, self._stored + 1)]
        names = usual[0][1] or (_RGB if self._stored == 3 else numbered)
        self._kept = band_positions(bands, names) if bands else None
        self.bands = tuple(names[i] for i in self._kept or range(self._stored))
        self.side = int(np.median([max(chip.values.shape[1:]) for chip, _ in usual]))
        self.dtype = Counter(chip.values.dtype for chip, _ in usual).most_common(1)[0][0]
        self.colours = find_colours(self.bands, numbered, self.dtype)

    def __len__(self) -> int:
        return len(self.ids)

    def files(self) -> list[str]:
        return [f"{self.folder}/{name}" for name in self.ids]

    def parts(self, ids: Sequence[str] | None = None) -> list[Sequence[str]]:
        ids = self.ids if ids is None else ids
        size = max(1, min(_PART, (32 << 20) // (self._stored * self.side**2 * self.dtype.itemsize)))
        return [ids[start : start + size] for start in range(0, len(ids), size)]

    def sample_parts(self, count: int) -> list[Sequence[str]]:
        order = np.random.default_rng(0).permutation(len(self))[: 2 * count]
        return self.parts([self.ids[index] for index in order])

    def chip(self, name: str) -> Chip | Fault:
        """Read one picture."""
        if isinstance(opened := _open(self.folder, name), Fault):
            return opened
        chip = opened[0]
        values = chip.values
        if values.dtype == np.uint16 and self.dtype == np.uint8 and not chip.grid:
            values = (values >> 8).astype(np.uint8)  # a 16-bit photograph among ordinary ones
        if len(values) == 1 and self._stored == 3:
            values = values.repeat(3, axis=0)
        if len(values) != self._stored:
            return Fault(name, f"it has {counted(len(values), 'band')}, the others {self._stored}")
        if chip.valid is not None and not chip.valid.any():
            return Fault(name, "it is empty")
        return chip._replace(values=values[self._kept] if self._kept else values)

    def read(self, part: Sequence[str]) -> Iterator[Chip | Fault]:
        return map(self.chip, part)

    def corners(self, chips: Sequence[Chip]) -> Corners:
        corners = np.full((len(chips), 4, 2), np.nan)
        for place, chip in zip(corners, chips, strict=True):
            if grid := chip.grid:
                place[:] = corners_of(grid, np.array([[0, 0, grid.width, grid.height]]))[0]
        return corners
