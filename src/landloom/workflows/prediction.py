"""`predict`: a model and an image in, a map out."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from landloom import __version__
from landloom.classifiers.mapping import NO_PERCENT, WindowMapper, map_classes
from landloom.classifiers.matching import check_quantity, check_season, check_units, match_bands
from landloom.classifiers.model import Model, load_model
from landloom.errors import ImageryError, OptionError
from landloom.geodata.cog import write_cog
from landloom.geodata.grid import Grid, relative
from landloom.geodata.maps import MapFile, claim_raster, write_records
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery import Image, ImageSource, open_image
from landloom.legend import Legend
from landloom.workflows.progress import running

if TYPE_CHECKING:
    from landloom.geodata.boundary import Boundary

_MOST_SAMPLES = 1000


@dataclass(frozen=True, repr=False)
class MapResult:
    """A map that has been written.

    Attributes:
        path: The GeoTIFF.
        model: What made it.
        grid: Where it lies.
        pixels: The number mapped as each code.
        notes: What was dropped, repaired or assumed, in sentences.
    """

    path: Path
    model: Model
    grid: Grid
    pixels: dict[int, int]
    notes: list[str]

    @property
    def legend(self) -> Legend:
        """The model's, with a class for any pixels that it rejects."""
        return map_classes(self.model)[0]

    @property
    def nodata_pixels(self) -> int:
        return self.grid.width * self.grid.height - sum(self.pixels.values())

    def __repr__(self) -> str:
        total, title = sum(self.pixels.values()), self.legend.title
        shares = [f"  {title(code)}: {count / total:.1%}" for code, count in self.pixels.items()]
        return "\n".join([f"Map at {self.path}", *shares, *self.notes])


def read_boundary(area: Any, grid: Grid) -> "Boundary | None":
    """Return an area on a grid. Without one, the vector libraries are not even loaded."""
    if area is None:
        return None
    from landloom.geodata.boundary import Boundary, Regions

    return Boundary(Regions.read(area), grid)


class MapWriter:
    """Claims a map's files at once, and later fills them."""

    def __init__(
        self,
        outputs: Outputs,
        output: StrPath,
        confidence: StrPath | None,
        probabilities: StrPath | None,
    ) -> None:
        self._output, self.map = Path(output), MapFile(outputs, output)
        extras = {"confidence": confidence, "probabilities": probabilities}
        folder = self._output.resolve().parent
        beside = {kind: Path(path).resolve() for kind, path in extras.items() if path}
        self._companions = {
            kind: path.relative_to(folder).as_posix()
            for kind, path in beside.items()
            if path.is_relative_to(folder)
        }
        self._extras = {kind: claim_raster(outputs, path) for kind, path in extras.items() if path}

    @contextmanager
    def _datasets(self, model: Model, image: Image, grid: Grid, workers: int) -> Iterator[Any]:
        records = {
            "software": f"landloom {__version__}",
            "method": model.method,
            "bands": model.band_names,
            "dates": image.dates,
            "training": model.training,
            "companions": self._companions,
        }
        names = {
            "confidence": ["confidence"],
            "probabilities": [*map(model.legend.title, model.codes)],
        }
        with ExitStack() as stack:
            writing = self.map.write(grid, *map_classes(model), records, workers)
            datasets = {"codes": stack.enter_context(writing)}
            for kind, path in self._extras.items():
                shape: dict[str, Any] = {
                    "count": len(names[kind]),
                    "dtype": "uint8",
                    "nodata": NO_PERCENT,
                }
                extra = datasets[kind] = stack.enter_context(
                    write_cog(path, grid, **shape, workers=workers)
                )
                extra.descriptions, extra.units = names[kind], ["percent"] * extra.count
                write_records(extra, kind, {"codes": model.codes})
            yield datasets

    def write(
        self,
        model: Model,
        image: Image,
        boundary: "Boundary | None",
        execution: Execution,
        *,
        any_units: bool,
    ) -> MapResult:
        """Map an image that has the model's bands in the model's order."""
        extent = boundary.extent if boundary else image.grid.window
        codes = map_classes(model)[1]
        grid, counts = image.grid.part(extent), np.zeros(len(codes), np.int64)
        samples: list[Any] = []
        with image.open() as reader, self._datasets(model, image, grid, execution.workers) as files:
            inside = boundary.inside if boundary else None
            work = WindowMapper(
                model, reader, inside, "confidence" in files, "probabilities" in files
            )
            plan = plan_windows(extent, reader.block, work.pixel_bytes, execution)
            plan = plan.only(boundary.touches) if boundary else plan
            with map_windows(work, plan, execution, stage="Mapping") as results:
                for window, mapped in results:
                    counts += mapped.counts
                    if len(mapped.sample) and len(samples) < _MOST_SAMPLES:
                        samples.append(mapped.sample)
                    for kind, dataset in files.items():
                        dataset.write(getattr(mapped, kind), window=relative(window, extent))
            if not samples:
                where = "inside the area" if boundary else "of the image"
                raise ImageryError(f"No pixel {where} has data in all bands, so there is no map.")
            if not any_units:
                check_units(model, np.concatenate(samples))
            execution.reach("Compressing", 0, 1)
        pixels = dict(zip(codes, counts.tolist(), strict=True))
        return MapResult(self._output, model, grid, pixels, list(image.notes))


def predict(
    image: ImageSource,
    model: Model | StrPath,
    output: StrPath,
    *,
    area: Any = None,
    confidence: StrPath | None = None,
    probabilities: StrPath | None = None,
    by_position: bool = False,
    any_units: bool = False,
    overwrite: bool = False,
    execution: Execution | None = None,
    **reading: Any,
) -> MapResult:
    """Map an image with a trained model.

    Args:
        image: Rasters, folders of them, or the result of `open_image`.
        model: A model, or its file.
        output: The GeoTIFF to write.
        area: Map only this: a vector file, a GeoDataFrame, or (west, south, east, north).
        confidence: Also write the probability of the mapped class here, in percent.
        probabilities: Also write every class's probability here, in percent.
        by_position: Take the image's bands in their order, whatever their names.
        any_units: Go on even if the values are on a very different scale from the training's.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
        **reading: The options of `open_image`. The features are the model's.
    """
    with running(execution) as execution:
        trained = load_model(model)
        if "features" in reading:
            raise OptionError("A model builds its own features. Leave them out.")
        opened = open_image(image, **trained.reading | reading)
        if not any_units:
            check_quantity(trained, opened)
            check_season(trained, opened)
        matched = match_bands(trained, opened, by_position=by_position)
        boundary = read_boundary(area, matched.grid)
        with Outputs(overwrite=overwrite, inputs=[model, area, *opened.paths]) as outputs:
            writer = MapWriter(outputs, output, confidence, probabilities)
            return writer.write(trained, matched, boundary, execution, any_units=any_units)
