"""`composite`: scenes of several dates in, one clear image out."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from landloom.errors import ImageryError, OptionError
from landloom.geodata.cog import TILE, write_tiled
from landloom.geodata.grid import relative
from landloom.geodata.maps import claim_raster, write_records
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.regrid import OpenFiles
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery.composites import BandByBand, Compositor, Method
from landloom.imagery.dating import open_series, over_area
from landloom.imagery.periods import group_of
from landloom.imagery.series import Series
from landloom.imagery.writing import imagery_file, whole_tiles
from landloom.workflows.progress import running

_ROOM = 2.5  # times the usual memory, so that every worker can hold a whole block of every date


@dataclass(frozen=True)
class Composite:
    """A file that was written.

    Attributes:
        path: The image.
        count: The raster with each pixel's number of clear dates.
        scenes: How many passes went into it.
        covered: The share of its pixels that were clear at least once.
        clear_dates: The mean number, among those.
    """

    path: Path
    count: Path
    scenes: int
    covered: float
    clear_dates: float


@dataclass(frozen=True)
class Composites:
    """The `images` that were written, their `bands`, and `notes` on what was left out."""

    images: list[Composite]
    bands: tuple[str, ...]
    notes: list[str]

    @property
    def paths(self) -> list[Path]:
        return [image.path for image in self.images]


def _groups(series: Series, by: str | None, output: Path) -> dict[Path, Series]:
    if not by:
        return {output: series}
    places = defaultdict(list)
    for place, time in enumerate(series.dated(f"--by {by}")):
        places[output.with_stem(f"{output.stem}_{group_of(time, by)}")].append(place)
    return {path: series.take(own) for path, own in places.items()}


def _shared_block(
    block: tuple[int, int], pixel_bytes: int, execution: Execution
) -> tuple[int, int]:
    """Halve a block of whole tiles until every worker can hold one; idle cores cost more."""
    (rows, columns), affordable = (
        block,
        execution.memory_mb * 2**20 / pixel_bytes / execution.workers,
    )
    while rows * columns > affordable and rows > TILE:
        rows, columns = whole_tiles(
            (rows // 2, columns) if rows >= columns else (rows, columns // 2)
        )
    return rows, columns


def _write(
    series: Series, name: str, boundary: Any, image: Path, count: Path, execution: Execution
) -> tuple[float, float]:
    """Return the share of pixels that are ever clear, and their mean number of clear dates."""
    method, workers, bands = Method.parse(name, series), execution.workers, series.bands
    extent = boundary.extent if boundary else series.grid.window
    grid, seen, total = series.grid.part(extent), 0, 0
    named = None if series.scenes[0].unnamed >= set(bands) else bands
    scaled = any(b.is_scaled for scene in series.scenes for r in scene.rasters for b in r.bands)
    records = {"dates": series.dates, "method": name, "scaled": scaled}
    with (
        method.reads(series).open(files := OpenFiles()) as reader,
        imagery_file(image, grid, named, len(bands), series.product, records, workers) as values,
        write_tiled(count, grid, count=1, dtype="uint16", nodata=None, workers=1) as counts,
    ):
        counts.descriptions = ["clear dates"]
        write_records(counts, "count", {})
        whole = Compositor(reader, method, len(bands), boundary and boundary.inside)
        work = BandByBand(whole, files) if BandByBand.suits(series, method) else whole
        block = _shared_block(whole_tiles(reader.block), work.pixel_bytes, execution)
        plan = plan_windows(extent, block, work.pixel_bytes, execution, pixels=TILE**2)
        with map_windows(work, plan, execution, stage=f"Compositing {image.name}") as results:
            for window, (reduced, clear) in results:
                values.write(reduced, window=relative(window, extent))
                counts.write(clear, 1, window=relative(window, extent))
                seen, total = seen + int((clear > 0).sum()), total + int(clear.sum(dtype="i8"))
    return seen / (grid.width * grid.height), total / max(seen, 1)


def composite(
    scenes: Any,
    output: StrPath,
    *,
    method: str = "median",
    by: str | None = None,
    area: Any = None,
    overwrite: bool = False,
    execution: Execution | None = None,
    **reading: Any,
) -> Composites:
    """Make one image from the clear pixels of several dates. One that is never clear is nodata.

    Args:
        scenes: What `open_series` takes.
        output: The GeoTIFF to write. NAME.count.tif gets each pixel's number of clear dates.
        method: median, a percentile such as p25, min, max, medoid, greenest or wettest.
        by: year, season or month: write NAME_2021.tif and so on, all on one grid.
        area: Only this: polygons, or four bounds in degrees.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
        **reading: The options of `open_series`, such as `period` and `bands`.
    """
    reading["exclude"] = [*reading.get("exclude", ()), output]
    if any(reading.get(key) for key in ("features", "dem", "rasters")):
        raise OptionError("A composite holds the scenes' bands. Add features where it is used.")
    with running(execution) as execution:
        series, boundary = open_series(scenes, **reading), None
        if area is not None:
            series, boundary = over_area(series, area)
        roomy, images, notes = (
            replace(execution, memory_mb=_ROOM * execution.memory_mb),
            [],
            list(series.notes),
        )
        with Outputs(overwrite=overwrite, inputs=[area, *series.paths]) as outputs:
            groups = _groups(series, by, Path(output))
            counts = {path: path.with_stem(f"{path.stem}.count") for path in groups}
            staged = {
                path: [claim_raster(outputs, own) for own in pair]
                for pair in counts.items()
                for path in pair[:1]
            }
            for path, own in groups.items():
                figures = _write(own, method, boundary, staged[path][0], staged[path][1], roomy)
                if figures[0]:
                    images.append(Composite(path, counts[path], len(own.scenes), *figures))
                    continue
                notes.append(
                    f"No pixel is clear on any date of {path.name}, so it was not written."
                )
                for empty in staged[path]:
                    empty.unlink()
            if not images:
                raise ImageryError("No pixel is clear on any date. --mask none keeps the clouds.")
    return Composites(images, series.bands, notes)
