"""Named bands on one grid, read lazily by window."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from rasterio.windows import Window

from landloom.errors import ImageryError, listing
from landloom.geodata.grid import Grid
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels, Sampling
from landloom.imagery.clouds import CLEAR, CloudReader, Clouds
from landloom.imagery.layers import FLOAT, Layer, Part, common_dtype
from landloom.imagery.names import band_key
from landloom.imagery.product import Product
from landloom.imagery.sensors import SENTINEL_2, common_name


@dataclass(frozen=True, repr=False)
class Image:
    """A recipe for pixels, with no open files: it can be copied and sent to other processes.

    Make one with `open_image`.

    Attributes:
        grid: Where every band is read.
        layers: Where bands are stored, or how they are computed; some may not be read.
        bands: The names of the bands, in the order in which they are read.
        unnamed: Those bands that the files gave no name, and that are known only by position.
        dates: The days of capture that are known, as ISO dates, months or years.
        zeros_empty: Whether a pixel that is zero in every band has no data.
        notes: What was left out or assumed, in sentences.
        product: The sensor, and what else is known of the scene.
        clouds: Its mask.
        features: Those that were added, with everything fitted filled in, to add them elsewhere.
        sampling: How finer files are brought to the grid.
        masked: Whether cloudy pixels have no data.
    """

    grid: Grid
    layers: tuple[Part, ...]
    bands: tuple[str, ...]
    unnamed: frozenset[str] = frozenset()
    dates: tuple[str, ...] = ()
    zeros_empty: bool = False
    notes: tuple[str, ...] = ()
    product: Product = field(default_factory=Product)
    clouds: Clouds | None = None
    features: tuple[str, ...] = ()
    sampling: Sampling = "nearest"
    masked: bool = True

    def __repr__(self) -> str:
        return f"Image({self.grid.width} × {self.grid.height}; {listing(self.bands)})"

    @cached_property
    def parts(self) -> list[Part]:
        """The layers, cut down to the bands that are read."""
        left, parts = set(self.bands), []
        for layer in self.layers:
            if kept := [place for place, name in enumerate(layer.names) if name in left]:
                parts.append(layer.subset(kept))
                left -= set(layer.names)
        return parts

    @property
    def rasters(self) -> list[Raster]:
        return [raster for part in self.parts for raster in part.rasters]

    @property
    def paths(self) -> list[str]:
        masks = [self.clouds.raster] if self.clouds else []
        return [raster.path for raster in (*self.rasters, *masks)]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The stored type where that is an integer of up to 16 bits, and otherwise float32."""
        return FLOAT if self.sampling == "average" else common_dtype([p.dtype for p in self.parts])

    @cached_property
    def available(self) -> list[str]:
        """Every band that can be chosen, read or not."""
        stored = (name for layer in self.layers for name in layer.names)
        return list(dict.fromkeys([*self.bands, *stored, *self.product.assets]))

    @cached_property
    def _lookups(self) -> tuple[dict[str, str], dict[str, str]]:
        names, sensor = self.available[::-1], self.product.sensor
        named = (name for name in names if name not in self.unnamed)
        return {band_key(name): name for name in names}, {common_name(n, sensor): n for n in named}

    def find(self, name: str, sensor: str | None = None) -> str | None:
        """Return what this image calls a band; `sensor` is the one whose number `name` may be."""
        (by_key, by_colour), own = self._lookups, self.product.sensor
        colour = common_name(name, sensor or own)
        literal = None if sensor and own and sensor != own else by_key.get(band_key(name))
        narrow = by_colour.get("nir08") if colour == "nir" and sensor != SENTINEL_2 else None
        return literal or by_colour.get(colour) or narrow

    def select(self, names: Sequence[str]) -> "Image":
        """Return the image with only these bands, in this order."""
        if missing := [name for name in names if not self.find(name)]:
            subject = self.product.name or "The image"
            raise ImageryError(
                f"{subject} has no band {listing(missing)}. It has {listing(self.available, 30)}."
            )
        if not (bands := tuple(dict.fromkeys(str(self.find(name)) for name in names))):
            raise ImageryError(f"No band was chosen. The image has {listing(self.bands, 30)}.")
        stored = {name for layer in self.layers for name in layer.names}
        more = (Layer((n,), (self.product.assets[n].describe(),)) for n in bands if n not in stored)
        return replace(self, layers=(*self.layers, *more), bands=bands)

    @property
    def recipe(self) -> dict[str, Any]:
        """The options that give another image the same features."""
        return {"features": list(self.features), "named_as": self.product.sensor}

    def like(self, other: "Image") -> "Image":
        """Return this image as a part of another is read: on its grid, and in its manner."""
        return replace(self, grid=other.grid, sampling=other.sampling, masked=other.masked)

    def open(self, files: OpenFiles | None = None) -> "ImageReader":
        """Return a reader, which keeps files open until its `with` block ends."""
        return ImageReader(self, files or OpenFiles())

    def read(self, window: Window | None = None) -> Pixels:
        """Read one window, or the whole image."""
        with self.open() as reader:
            return reader.read(window or self.grid.window)


class ImageReader:
    """Reads windows of an image, from any number of threads. It can be pickled.

    Attributes:
        block: Rows and columns of the smallest window that decodes no stored block in vain.
        pixel_bytes: The memory that reading takes for each pixel of a window, at its peak.
    """

    def __init__(self, image: Image, files: OpenFiles) -> None:
        self.image, self._dtype, self._files = image, image.dtype, files
        places = {name: place for place, name in enumerate(image.bands)}
        self._parts = [
            ([places[n] for n in part.names], part.open(image, files)) for part in image.parts
        ]
        clouds = image.clouds if image.masked else None
        self._clouds = clouds and CloudReader(clouds, image.grid, files)
        rows, columns = map(max, zip(*(reader.block for _, reader in self._parts), strict=True))
        self.block = min(rows, image.grid.height), min(columns, image.grid.width)
        passing = max(reader.pixel_bytes for _, reader in self._parts)
        self.pixel_bytes = passing + len(image.bands) * self._dtype.itemsize + 4

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def read(self, window: Window, out: Any = None) -> Pixels:
        """Read a window, which may reach beyond the grid. Values of invalid pixels mean nothing.

        Args:
            window: Of the grid.
            out: An array to hold the values, of any type that can.
        """
        shape, ((positions, reader), *others) = (window.height, window.width), self._parts
        valid = self._clouds.read(window)[0] == CLEAR if self._clouds else np.ones(shape, bool)
        if out is None and not others and positions == sorted(positions) and valid.any():
            values, own = reader.read(window)
            valid &= own
        else:
            values = np.empty((len(self.image.bands), *shape), self._dtype) if out is None else out
            for positions, reader in self._parts:
                part = reader.read(window) if valid.any() else (0, False)  # clouds spare decoding
                values[positions] = part[0]
                valid &= part[1]
        if self.image.zeros_empty and not values[0].all():
            valid &= values.any(axis=0)
        return Pixels(values, valid)
