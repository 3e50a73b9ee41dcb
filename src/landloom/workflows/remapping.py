"""What the verbs that start from finished maps share: reading them by strips, and writing one."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.cleanup.strips import Mosaic, Rows, Strips, translated
from landloom.errors import ImageryError
from landloom.geodata.class_maps import ClassMap, MapSource, open_map
from landloom.geodata.grid import Grid
from landloom.geodata.maps import MapFile, map_encoding
from landloom.geodata.regrid import OpenFiles
from landloom.geodata.windows import Execution
from landloom.legend import Legend
from landloom.workflows.measuring import areas
from landloom.workflows.progress import running


@dataclass(frozen=True)
class Measured:
    """A map, with the hectares of each code that occurs in it, and a legend that has them all."""

    chart: ClassMap
    hectares: dict[int, float]
    legend: Legend

    @classmethod
    def of(cls, source: MapSource, execution: Execution) -> "Measured":
        chart = open_map(source)
        hectares = {
            row["code"]: row["area_ha"] for row in areas(chart, execution=execution).classes
        }
        return cls(chart, hectares, chart.legend(hectares))

    @property
    def codes(self) -> list[int]:
        return list(self.hectares)

    def rows(
        self,
        grid: Grid,
        files: OpenFiles,
        order: Sequence[int],
        recoding: Mapping[int, int | None] | None = None,
    ) -> Rows:
        """Return the map with each code, or what it is recoded as, numbered by an order from 1."""
        places: dict[int | None, int] = {code: place for place, code in enumerate(order, start=1)}
        numbers = {code: places.get(recoding[code] if recoding else code, 0) for code in self.codes}
        return Mosaic(self.chart.tiles, grid, files).numbered(numbers)


@contextmanager
def working(execution: Execution | None) -> Iterator[tuple[Execution, OpenFiles]]:
    """Set up a run. Strips share files and tables, so they stay in this process."""
    with running(execution) as run, closing(OpenFiles()) as files:
        yield replace(run, executor=None), files


def write_map(
    file: MapFile,
    rows: Rows,
    strips: Strips,
    legend: Legend,
    codes: Sequence[int],
    records: Mapping[str, Any],
    execution: Execution,
    before: Rows | None = None,
) -> tuple[list[dict[str, Any]], int]:
    """Write a map whose numbers count through `codes`.

    Returns:
        Each code's name, pixels and hectares; and how many pixels differ from `before`.
    """
    dtype, nodata = map_encoding(legend)
    table = np.array([nodata, *codes], dtype)

    def work(span: slice) -> tuple[NDArray[Any], NDArray[np.int64], int]:
        numbers = rows(span.start, span.stop)
        differ = np.count_nonzero(numbers != before(span.start, span.stop)) if before else 0
        return translated(numbers, table), strips.tally(numbers, span, len(table)), int(differ)

    sums, changed = np.zeros((2, len(table)), np.int64), 0
    with file.write(strips.grid, legend, codes, records, execution.workers) as dataset:
        with strips.each(work, "Writing the map") as results:
            for span, (values, tally, differ) in results:
                dataset.write(values[None], window=strips.window(span))
                sums, changed = sums + tally, changed + differ
        if not sums[0, 1:].any():
            raise ImageryError("No place has data in both maps, so there is nothing to compare.")
        execution.reach("Compressing", 0, 1)
    classes = [
        {"code": code, "name": legend.title(code), "pixels": pixels, "area_ha": area * strips.unit}
        for code, pixels, area in zip(codes, *sums[:, 1:].tolist(), strict=True)
    ]
    return classes, changed
