"""The feature `objects`: every pixel takes the traits of the object that it lies in."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import ImageryError, OptionError, check_range, listing
from landloom.geodata.cog import TILE
from landloom.geodata.grid import overlap, relative, with_halo
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels
from landloom.imagery.features.joining import join
from landloom.imagery.features.superpixels import JOINING_REACH, NO_OBJECT, REACH, Labels, cluster
from landloom.imagery.features.traits import measure, trait_names
from landloom.imagery.image import Image
from landloom.imagery.layers import FLOAT, blank

SIZE, COMPACTNESS = 8, 1.0
_SIZES, _COMPACTNESSES = (3, 40), (0.05, 100)
_MOST_BYTES = 1 << 30  # for the smallest window and its halo
_SAMPLE_SIDE, _SAMPLES_A_SIDE, _ENOUGH_PAIRS = 64, 5, 2000


class Patch(NamedTuple):
    """The objects around a window. Only those that touch the window are whole and final.

    Attributes:
        frame: Where the arrays lie on the grid.
        labels: (rows, columns): each pixel's object, from 0, or `NO_OBJECT`.
        firsts: The flat place in `labels` of each object's first pixel, ascending.
        values: (bands, rows, columns).
    """

    frame: Window
    labels: Labels
    firsts: Labels
    values: NDArray[Any]


@dataclass(frozen=True)
class Objects:
    """The part of an image whose bands are traits of another image's objects.

    Attributes:
        names: Of the traits that are read. A band's mean keeps the band's name.
        places: Theirs among all the traits.
        base: What is cut up and measured.
        scales: The typical difference, in each of its bands, of pixels `size` apart.
        size: The side of a typical object, in pixels.
        compactness: How much nearness counts against likeness.
    """

    names: tuple[str, ...]
    places: tuple[int, ...]
    base: Image
    scales: tuple[float, ...]
    size: int
    compactness: float
    dtype = FLOAT

    @property
    def rasters(self) -> list[Raster]:
        return self.base.rasters

    def subset(self, positions: Sequence[int]) -> "Objects":
        names, places = zip(*((self.names[i], self.places[i]) for i in positions), strict=True)
        return replace(self, names=names, places=places)

    def open(self, image: Image, files: OpenFiles) -> "ObjectReader":
        return ObjectReader(self, self.base.like(image), files)


class ObjectReader:
    """Segments a window with all the pixels around it that can have a say."""

    def __init__(self, part: Objects, base: Image, files: OpenFiles) -> None:
        self._part, self._reader, self._grid = part, base.open(files), base.grid
        self._weights = (1 / np.array(part.scales) / math.sqrt(len(part.scales))).astype(FLOAT)
        side = TILE * (1 + (part.size > 16))
        self.block = side, side
        padding = (1 + 2 * (REACH + 1) * part.size / max(side, 2 * TILE)) ** 2
        own = _working_bytes(base) * padding
        self.pixel_bytes = math.ceil(own + 4 * len(part.names))

    def _cells_around(self, window: Window, reach: int) -> Window | None:
        size = self._part.size

        def whole(own: Window) -> Window:
            left, top = own.col_off // size * size, own.row_off // size * size
            right, bottom = own.col_off + own.width, own.row_off + own.height
            return Window(left, top, right + -right % size - left, bottom + -bottom % size - top)

        return overlap(with_halo(whole(window), reach * size), whole(self._grid.window))

    def segment(self, window: Window) -> Patch:
        """Find the objects that touch a window of the grid."""
        size, weights = self._part.size, self._weights
        wide, frame = (self._cells_around(window, reach) for reach in (REACH, JOINING_REACH))
        values, valid = map(np.ascontiguousarray, self._reader.read(wide))
        clusters = cluster(values, valid, weights, size, self._part.compactness)
        inner = (..., *relative(frame, wide).toslices())
        values, clusters = np.ascontiguousarray(values[inner]), clusters[inner]
        return Patch(frame, *join(values, clusters, weights, size), values)

    def traits(self, patch: Patch) -> NDArray[np.float32]:
        """Return (traits, objects), of the part's names."""
        every = measure(patch.values, patch.labels, patch.firsts, self._weights)
        return every[list(self._part.places)]

    def read(self, window: Window) -> Pixels:
        if not (inside := overlap(window, self._grid.window)):
            return blank(len(self._part.names), window, FLOAT)
        patch = self.segment(inside)
        labels = np.full((window.height, window.width), NO_OBJECT, np.intp)
        own = patch.labels[relative(inside, patch.frame).toslices()]
        labels[relative(inside, window).toslices()] = own
        traits = np.pad(self.traits(patch), ((0, 0), (0, 1)))  # the last is for `NO_OBJECT`
        return Pixels(traits.take(labels, axis=1), labels != NO_OBJECT)


def _working_bytes(base: Image) -> int:
    return len(base.bands) * (base.dtype.itemsize + 4) + 32


def _steps(image: Image, windows: Sequence[Window], size: int) -> Iterator[NDArray[Any]]:
    """Yield each window's (bands, pairs) of differences between valid pixels `size` apart."""
    with image.open() as reader:
        for values, valid in map(reader.read, windows):
            for ours, known in ((values, valid), (values.swapaxes(1, 2), valid.T)):
                both = known[size:] & known[:-size]
                yield np.abs(ours[:, size:][:, both].astype(float) - ours[:, :-size][:, both])


def _scales(image: Image, size: int) -> list[float]:
    """Return each band's mean difference between pixels `size` apart, in a sample of windows."""
    grid, side = image.grid, _SAMPLE_SIDE + size
    spots = (np.arange(_SAMPLES_A_SIDE) + 0.5) / _SAMPLES_A_SIDE
    lattice = [
        Window(int(x * grid.width) - side // 2, int(y * grid.height) - side // 2, side, side)
        for y, x in product(spots, repeat=2)
    ]
    corners = product(range(0, grid.height, TILE), range(0, grid.width, TILE))
    tiles = [overlap(Window(x, y, TILE, TILE), grid.window) for y, x in corners]
    total, count = np.zeros(len(image.bands)), 0
    for steps in _steps(image, lattice, size):
        total, count = total + steps.sum(axis=1), count + steps.shape[1]
    for steps in _steps(image, tiles, size) if count < _ENOUGH_PAIRS else ():  # mostly nodata
        total, count = total + steps.sum(axis=1), count + steps.shape[1]
        if count >= _ENOUGH_PAIRS:
            break
    return [float(f"{own / count:.4g}") if own else 1.0 for own in total]


def _parse(feature: str) -> tuple[int, float, dict[str, float]]:
    """Read 'objects[:SIZE[:COMPACTNESS]]', which a model's recipe ends with the bands' scales."""
    given = feature.split(":", 3)[1:]
    texts = [*given, *(str(SIZE), str(COMPACTNESS), "({})")[len(given) :]]
    try:
        size, compactness = int(texts[0]), float(texts[1])
        scales = {name: float(scale) for name, scale in json.loads(texts[2][1:-1]).items()}
        if not all(0 < scale < math.inf for scale in scales.values()):
            raise ValueError
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise OptionError(
            f"'{feature[:80]}' is not objects, objects:SIZE or objects:SIZE:COMPACTNESS, "
            "with a size in whole pixels."
        ) from None
    check_range("The size of objects, in pixels a side,", size, *_SIZES)
    check_range("The compactness of objects", compactness, *_COMPACTNESSES)
    return size, compactness, scales


def _check_fits(base: Image, size: int) -> None:
    side = TILE * (1 + (size > 16)) + 2 * REACH * size
    pixels = min(side, base.grid.width) * min(side, base.grid.height)
    if pixels * _working_bytes(base) > _MOST_BYTES:
        raise OptionError(
            f"Objects of size {size} in {len(base.bands):,} bands would need over "
            f"{_MOST_BYTES >> 30} GB for each worker. Choose a smaller size, or fewer --bands."
        )


def objects_in(image: Image) -> Objects | None:
    """Return the part that holds an image's objects, if its last feature made any."""
    return next((layer for layer in image.layers if isinstance(layer, Objects)), None)


def with_objects(image: Image, feature: str, sensor: str | None = None) -> Image:
    """Return the image of objects' traits; `sensor` is the one whose band names a recipe uses."""
    size, compactness, scales = _parse(feature)
    if missing := [name for name in scales if not image.find(name, sensor)]:
        raise ImageryError(
            f"The model's objects need the band {listing(missing)}. "
            f"The imagery has {listing(image.available, 30)}; --band-names renames them."
        )
    base = image.select([str(image.find(name, sensor)) for name in scales] or image.bands)
    _check_fits(base, size)
    scales = scales or dict(zip(base.bands, _scales(base, size), strict=True))
    added = trait_names(list(scales))
    if taken := [name for name in added if name in image.available]:
        raise OptionError(
            f"There is a band {listing(taken)} already, which objects add. Rename it."
        )
    names = (*base.bands, *added)
    part = Objects(names, tuple(range(len(names))), base, (*scales.values(),), size, compactness)
    return replace(
        image,
        layers=(part, *image.layers),
        bands=tuple(dict.fromkeys((*names, *image.bands))),
        clouds=None,
        zeros_empty=False,
        product=replace(image.product, assets={}),
        features=(*image.features, f"objects:{size}:{compactness:g}:({json.dumps(scales)})"),
    )
