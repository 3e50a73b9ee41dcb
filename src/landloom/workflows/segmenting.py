"""`segment`: an image in, its objects out, as a raster and as polygons."""

import errno
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom import __version__
from landloom.classifiers.model import Model
from landloom.errors import ImageryError, OptionError, OutputError
from landloom.geodata.cog import write_tiled
from landloom.geodata.grid import Grid, overlap, relative, with_halo
from landloom.geodata.ground import PixelAreas
from landloom.geodata.maps import claim_raster, write_records
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.regrid import OpenFiles
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery import Image, ImageSource, open_image
from landloom.imagery.features.objects import COMPACTNESS, SIZE, ObjectReader, Objects, objects_in
from landloom.imagery.features.superpixels import SPAN
from landloom.workflows.progress import running

if TYPE_CHECKING:
    from landloom.geodata.boundary import Boundary


@dataclass(frozen=True)
class Segmentation:
    """Objects that have been written.

    Attributes:
        path: The raster of their numbers, which run from 1; 0 is nodata.
        polygons: The GeoPackage.
        objects: How many there are.
        pixels: How many pixels they hold.
        size: The setting, in pixels a side.
        compactness: The setting.
        scales: The bands, and what each was divided by.
        notes: What was left out or assumed, in sentences.
    """

    path: Path | None
    polygons: Path | None
    objects: int
    pixels: int
    size: int
    compactness: float
    scales: dict[str, float]
    notes: list[str]


class _Found(NamedTuple):
    """A window's objects. Each is known by its first pixel's place: row * width + column."""

    labels: NDArray[np.int32]  # the window's pixels, as positions in `places`, or -1
    places: NDArray[np.int64]
    owned: NDArray[np.bool_]  # whether that pixel is in this window
    table: dict[str, NDArray[Any]]  # of those that are


@dataclass(frozen=True)
class _Describer:
    """Makes the rows of the polygon file. It can be pickled."""

    part: Objects
    bands: Sequence[str]
    areas: PixelAreas
    model: Model | None
    boundary: "Boundary | None"

    def __call__(self, reader: ObjectReader, patch: Any, owned: Any) -> dict[str, NDArray[Any]]:
        import shapely

        from landloom.imagery.features.outlines import outlines

        frame, chosen, base = patch.frame, owned.copy(), self.part.base
        if self.boundary:
            chosen &= np.isin(np.arange(len(owned)), patch.labels[self.boundary.inside(frame)])
        traits = dict(zip(self.part.names, reader.traits(patch)[:, chosen], strict=True))
        rows, columns = np.divmod(patch.firsts[chosen], frame.width)
        hectares = self.areas.within(frame)[rows, columns // self.areas.run]
        table = {
            "geometry": shapely.to_wkb(outlines(patch, chosen, base.grid.transform)),
            "id": (rows + np.int64(frame.row_off)) * base.grid.width + columns + frame.col_off,
        }
        if model := self.model:
            values = np.column_stack([traits[band] for band in self.bands])
            table["code"] = codes = model.predict(values) if len(values) else np.empty(0, np.int64)
            titles = {code: model.legend.title(code) for code in model.codes}
            table["class"] = np.array([titles[code] for code in codes.tolist()], object)
        table["area_ha"] = (hectares * traits["object_pixels"]).astype(np.float32)
        return table | {f"{n}_mean" if n in base.bands else n: own for n, own in traits.items()}


def _find(reader: ObjectReader, width: int, describe: _Describer | None, window: Window) -> _Found:
    patch = reader.segment(window)
    inner = relative(window, patch.frame)
    (top, bottom), (left, right) = inner.toranges()
    rows, columns = np.divmod(patch.firsts.astype(np.int64), patch.frame.width)
    owned = (top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)
    places = (rows + patch.frame.row_off) * width + columns + patch.frame.col_off
    table = describe(reader, patch, owned) if describe else {}
    return _Found(patch.labels[inner.toslices()].copy(), places, owned, table)


def _append(path: Path, grid: Grid, table: dict[str, NDArray[Any]]) -> None:
    from pyogrio import errors, raw

    shapes = table.pop("geometry")
    about = {"layer": "objects", "driver": "GPKG", "geometry_type": "Polygon", "crs": grid.crs}
    try:
        raw.write(str(path), shapes, [*table.values()], [*table], **about, append=path.exists())
    except (errors.DataSourceError, errors.DataLayerError) as error:
        raise OSError(errno.EIO, str(error), str(path)) from error


class ObjectWriter:
    """Claims the files of objects at once, and later fills them."""

    def __init__(
        self, outputs: Outputs, image: Image, raster: StrPath | None, polygons: StrPath | None
    ) -> None:
        """`image` has the feature `objects`."""
        if not (part := objects_in(image)):
            raise OptionError("The polygons of a map are its objects. Add --objects.")
        if polygons and Path(polygons).suffix.lower() != ".gpkg":
            raise OutputError(f"{polygons} will be a GeoPackage. End its name with .gpkg.")
        self._part, self._image = part, image
        self._names = [Path(path) if path else None for path in (raster, polygons)]
        self._raster = claim_raster(outputs, raster) if raster else None
        self._polygons = outputs.claim_optional(polygons)

    def write(
        self, execution: Execution, model: Model | None = None, boundary: "Boundary | None" = None
    ) -> Segmentation:
        """Write them. A model gives the polygons classes, and a boundary keeps those it meets."""
        part, grid, describe = self._part, self._image.grid, None
        if self._polygons:
            describe = _Describer(part, self._image.bands, PixelAreas(grid), model, boundary)
        numbered, pixels = np.empty(0, np.int64), 0
        with ExitStack() as stack:
            stack.callback((files := OpenFiles()).close)
            reader = part.open(self._image, files)
            dataset = self._open_raster(stack, execution)
            plan = plan_windows(grid.window, reader.block, reader.pixel_bytes, execution)
            if boundary:
                plan = plan.only(
                    partial(overlap, with_halo(boundary.extent, (SPAN + 1) * part.size))
                )
            work = partial(_find, reader, grid.width, describe)
            results = stack.enter_context(map_windows(work, plan, execution, stage="Segmenting"))
            # No object starts below its other pixels, so each row of windows can be numbered.
            for _, strip in groupby(results, lambda result: result[0].row_off):
                windows, found = zip(*strip, strict=True)
                new = np.sort(np.concatenate([own.places[own.owned] for own in found]))
                numbered = np.append(numbered, new)
                pixels += sum(int(np.count_nonzero(own.labels >= 0)) for own in found)
                for window, own in zip(windows, found, strict=True) if dataset else ():
                    numbers = np.append(numbered.searchsorted(own.places) + 1, 0)
                    dataset.write(numbers.astype(np.uint32)[own.labels], 1, window=window)
                if self._polygons:
                    _append(self._polygons, grid, _rows(found, numbered))
                del found  # or two rows of polygons would be held at once
            if not pixels:
                raise ImageryError("No pixel has data in all bands, so there are no objects.")
        scales = dict(zip(part.base.bands, part.scales, strict=True))
        figures = len(numbered), pixels, part.size, part.compactness
        return Segmentation(self._names[0], self._names[1], *figures, scales, [*self._image.notes])

    def _open_raster(self, stack: ExitStack, execution: Execution) -> Any:
        if not (path := self._raster):
            return None
        image, workers = self._image, execution.workers
        writing = write_tiled(path, image.grid, count=1, dtype="uint32", nodata=0, workers=workers)
        dataset = stack.enter_context(writing)
        dataset.set_band_description(1, "object")
        records = {"software": f"landloom {__version__}", "features": image.features}
        write_records(dataset, "objects", records | {"dates": image.dates})
        return dataset


def _rows(found: Sequence[_Found], numbered: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """Join windows' tables in the order of the objects' numbers."""
    table = {name: np.concatenate([own.table[name] for own in found]) for name in found[0].table}
    table["id"] = numbered.searchsorted(table["id"]) + 1
    order = np.argsort(table["id"])
    return {name: column[order] for name, column in table.items()}


def segment(
    image: ImageSource,
    output: StrPath | None = None,
    *,
    polygons: StrPath | None = None,
    size: int = SIZE,
    compactness: float = COMPACTNESS,
    overwrite: bool = False,
    execution: Execution | None = None,
    **reading: Any,
) -> Segmentation:
    """Cut an image into connected objects of like pixels, the same whatever the windows.

    Args:
        image: Rasters, folders of them, or the result of `open_image`.
        output: The GeoTIFF of objects' numbers to write.
        polygons: The GeoPackage to write, with each object's spectrum, texture and shape.
        size: The side of a typical object, in pixels.
        compactness: Higher gives squarer objects; lower follows the imagery more closely.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
        **reading: The options of `open_image`, such as `bands` and `features`.
    """
    if not (output or polygons):
        raise OptionError("Name a file to write: -o SEGMENTS.tif, --polygons FILE.gpkg, or both.")
    with running(execution) as execution:
        opened = open_image(image, **reading)
        if not objects_in(opened):
            opened = open_image(opened, features=[f"objects:{size}:{compactness}"])
        elif (size, compactness) != (SIZE, COMPACTNESS):
            raise OptionError("The features make objects already. Leave those or --size out.")
        with Outputs(overwrite=overwrite, inputs=opened.paths) as outputs:
            return ObjectWriter(outputs, opened, output, polygons).write(execution)
