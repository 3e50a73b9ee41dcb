"""`patches` and `polygons`: the connected areas of a map's classes."""

import errno
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from landloom.classifiers.cleanup.patches import Sizes, Survey, survey
from landloom.classifiers.cleanup.strips import NEARLY, Strips, joint_grid
from landloom.errors import OptionError, OutputError, listing
from landloom.geodata.class_maps import MapSource, open_map
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.regrid import OpenFiles
from landloom.geodata.windows import Execution
from landloom.legend import Legend
from landloom.workflows.remapping import Measured, working

BREAKS = (0.1, 1, 10, 100)
MOST_POLYGONS = 3_000_000
_TRACING_BYTES = 128  # for each pixel of a speckled map


@dataclass(frozen=True)
class Patches:
    """A map's patches.

    Attributes:
        classes: For each: `code`, `name`, `patches`, `single_pixels`, `area_ha`, `mean_ha`,
            `largest_ha`, and `by_size`: the patches under each break, and from the last up.
        breaks: In hectares.
        notes: What was assumed, in sentences.
    """

    classes: list[dict[str, Any]]
    breaks: list[float]
    notes: list[str]

    @property
    def count(self) -> int:
        return sum(row["patches"] for row in self.classes)


def _counted(
    known: Measured,
    codes: Sequence[int],
    breaks: Sequence[float],
    diagonal: bool,
    strips: Strips,
    files: OpenFiles,
) -> tuple[Patches, Survey]:
    by_size = np.zeros((len(codes) + 1, len(breaks) + 1), np.int64)
    single, area, largest = np.zeros((3, len(by_size)), np.int64)

    def add(some: Sizes) -> None:
        bins = np.searchsorted(breaks, some.area * strips.unit * NEARLY, "right")
        np.add.at(by_size, (some.number, bins), 1)
        np.add.at(single, some.number[some.pixels == 1], 1)
        np.add.at(area, some.number, some.area)
        np.maximum.at(largest, some.number, some.area)

    found = survey(known.rows(strips.grid, files, codes), strips, diagonal=diagonal, tell=add)
    classes = [
        {
            "code": code,
            "name": known.legend.title(code),
            "patches": int(by_size[number].sum()),
            "single_pixels": int(single[number]),
            "area_ha": float(area[number] * strips.unit),
            "mean_ha": float(area[number] * strips.unit / by_size[number].sum()),
            "largest_ha": float(largest[number] * strips.unit),
            "by_size": by_size[number].tolist(),
        }
        for number, code in enumerate(codes, start=1)
    ]
    return Patches(classes, list(breaks), []), found


def patches(
    source: MapSource,
    *,
    diagonal: bool = False,
    breaks: Sequence[float] = BREAKS,
    execution: Execution | None = None,
) -> Patches:
    """Count and measure each class's patches.

    Args:
        source: A map, its tiles on one grid, or the result of `open_map`.
        diagonal: Pixels that meet at a corner belong to one patch.
        breaks: The hectares that divide patches into sizes.
        execution: Workers, memory, progress and cancelling.
    """
    if not breaks or not all(low < high for low, high in pairwise([0, *breaks, np.inf])):
        raise OptionError(f"--breaks are rising hectares, such as 0.5,5, not {listing(breaks)}.")
    with working(execution) as (execution, files):
        known = Measured.of(source, execution)
        strips = Strips(joint_grid(known.chart.tiles), execution)
        return _counted(known, known.codes, breaks, diagonal, strips, files)[0]


def _write_outlines(path: Path, found: Survey, legend: Legend, codes: Sequence[int]) -> None:
    import shapely
    from pyogrio.errors import DataLayerError, DataSourceError
    from pyogrio.raw import write

    from landloom.classifiers.cleanup.outlines import outlines
    from landloom.geodata.placing import transform_shapes

    grid, numbered = found.strips.grid, np.array([0, *codes], np.int32)
    names = np.array(["", *map(legend.title, codes)], object)
    with closing(outlines(found)) as batches:
        for shapes, sizes in (batch for batch in batches if len(batch[0])):
            columns = {"code": numbered[sizes.number], "class": names[sizes.number]}
            columns |= {"pixels": sizes.pixels, "area_ha": sizes.area * found.strips.unit}
            try:
                write(
                    path,
                    shapely.to_wkb(transform_shapes(shapes, grid.transform)),
                    list(columns.values()),
                    list(columns),
                    driver="GPKG",
                    geometry_type="MultiPolygon" if found.diagonal else "Polygon",
                    promote_to_multi=found.diagonal,
                    crs=grid.crs,
                    append=path.exists(),
                )
            except (DataSourceError, DataLayerError) as error:
                cause = f"the disk is full or failing ({error})"
                raise OSError(errno.EIO, cause, str(path)) from error


def _chosen(known: Measured, classes: Sequence[str | int] | None) -> list[int]:
    wanted = set(map(known.legend.code_of, classes)) if classes else set(known.codes)
    codes = [c for c in known.codes if wanted & {entry.code for entry in known.legend.lineage(c)}]
    if not codes:
        raise OptionError(f"{known.chart.name} has no pixel of {listing(classes or ())}.")
    return codes


def polygons(
    source: MapSource,
    output: StrPath,
    *,
    classes: Sequence[str | int] | None = None,
    diagonal: bool = False,
    overwrite: bool = False,
    execution: Execution | None = None,
) -> Patches:
    """Write each patch as a polygon, with its class and true area.

    Args:
        source: A map, its tiles on one grid, or the result of `open_map`.
        output: The GeoPackage to write.
        classes: Only these, with any below them in the legend.
        diagonal: Pixels that meet at a corner belong to one patch, which is then a multipolygon.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
    """
    if Path(output).suffix.lower() != ".gpkg":
        raise OutputError(f"{output} will be a GeoPackage. End its name with .gpkg.")
    chart = open_map(source)
    outputs = Outputs(overwrite=overwrite, inputs=chart.paths)
    with working(execution) as (execution, files), outputs:
        path, known = outputs.claim(output), Measured.of(chart, execution)
        codes = _chosen(known, [classes] if isinstance(classes, str) else classes)
        strips = Strips(joint_grid(chart.tiles), execution, _TRACING_BYTES)
        summary, found = _counted(known, codes, BREAKS, diagonal, strips, files)
        if summary.count > MOST_POLYGONS:
            raise OptionError(
                f"That would be {summary.count:,} polygons, and the limit is {MOST_POLYGONS:,}. "
                "Merge small patches first with `landloom clean --min-hectares`, or use --classes."
            )
        _write_outlines(path, found, known.legend, codes)
    return summary
