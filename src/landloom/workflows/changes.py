"""`change`: two maps in, a map of what became what out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from landloom.classifiers.cleanup.origin import inherited
from landloom.classifiers.cleanup.strips import Numbers, Rows, Strips, is_aligned, joint_grid
from landloom.classifiers.cleanup.transitions import (
    Side,
    change_legend,
    focused,
    read_pairs,
    shared_classes,
)
from landloom.errors import ImageryError, check_range
from landloom.geodata.class_maps import ClassMap, MapSource, open_map
from landloom.geodata.grid import Grid
from landloom.geodata.maps import MapFile
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.regrid import Placement
from landloom.geodata.tables import write_table
from landloom.geodata.windows import Execution
from landloom.legend import LandClass, Legend
from landloom.legend.tree import MAX_DEPTH
from landloom.workflows.remapping import Measured, working, write_map


@dataclass(frozen=True)
class Change:
    """A from-to map. Both maps' errors show in it as change; `assess` corrects for them.

    Attributes:
        path: The GeoTIFF.
        classes: The names of the classes that were compared.
        transitions: For each that occurs: `code`, `name`, `from`, `to`, `pixels` and `area_ha`.
        notes: What was dropped or assumed, in sentences.
    """

    path: Path
    classes: list[str]
    transitions: list[dict[str, Any]]
    notes: list[str]

    def to_frame(self) -> Any:
        """Return the transitions as a data frame."""
        import pandas as pd

        return pd.DataFrame(self.transitions)[["code", "name", "from", "to", "pixels", "area_ha"]]


def _placing_notes(first: ClassMap, second: ClassMap, grid: Grid) -> list[str]:
    if not any(Placement(tile, grid).extent for tile in second.tiles):
        raise ImageryError(
            f"The maps do not overlap: {first.name} lies at {grid.describe_place()}, and "
            f"{second.name} at {second.tiles[0].grid.describe_place()}."
        )
    notes = []
    if odd := [tile.grid for tile in second.tiles if not is_aligned(grid, tile.grid)]:
        notes.append(
            f"{second.name} ({odd[0].pixel_metres():.3g} m) was brought to the grid of "
            f"{first.name} ({grid.pixel_metres():.3g} m) by nearest neighbour. "
            "Expect false change along edges."
        )
    early, late = ([d for r in c.records for d in r.get("dates", ())] for c in (first, second))
    if early and late and min(early) > max(late):
        notes.append(f"{first.name} is the later map, so these changes run backwards in time.")
    return notes


def _matched(
    maps: Sequence[Measured], crosswalk: StrPath | None, level: int | None, focus: str | None
) -> tuple[list[LandClass], list[dict[int, int]], list[str]]:
    """Return the shared classes, the position there of each code of either map, and notes."""
    rolled = [{c: m.legend.roll_up(c, level) if level else c for c in m.codes} for m in maps]
    sides = [
        Side(each.chart.name, each.legend, sorted(set(codes.values())))
        for each, codes in zip(maps, rolled, strict=True)
    ]
    classes, places, notes = shared_classes(sides, read_pairs(crosswalk) if crosswalk else [])
    if focus is not None:
        classes, places = focused(focus, classes, places, sides)
    return (
        classes,
        [{c: places[which, up] for c, up in own.items()} for which, own in enumerate(rolled)],
        notes,
    )


def _paired(first: Rows, second: Rows, count: int) -> Rows:
    def rows(top: int, bottom: int) -> Numbers:
        old, new = first(top, bottom), second(top, bottom)
        return ((old - 1) * count + new) * ((old > 0) & (new > 0))

    return rows


def _coverage_notes(maps: Sequence[Measured], compared: float) -> list[str]:
    return [
        f"{total - compared:,.1f} ha of {each.chart.name} ({1 - compared / total:.1%}) have no "
        "data in the other map, and are left out."
        for each in maps
        if (total := sum(each.hectares.values())) > 1.001 * compared
    ]


def change(
    first: MapSource,
    second: MapSource,
    output: StrPath,
    *,
    legend: Legend | StrPath | None = None,
    crosswalk: StrPath | None = None,
    level: int | None = None,
    focus: str | None = None,
    csv: StrPath | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
) -> Change:
    """Map what each place was and became, on the first map's grid. Classes are matched by name.

    Args:
        first: The earlier map, its tiles on one grid, or the result of `open_map`.
        second: The later map, on any grid.
        output: The GeoTIFF to write.
        legend: The classes of both, where their files do not name them.
        crosswalk: A table that pairs classes, in the columns 'first', 'second' and perhaps 'class'.
        level: First roll each map up to this level of its legend.
        focus: Compare only this class and 'Other', which gives its loss and gain.
        csv: The table of transitions to write, if any.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
    """
    if level is not None:
        check_range("--level", level, 1, MAX_DEPTH)
    charts = [open_map(source, legend=legend) for source in (first, second)]
    grid = joint_grid(charts[0].tiles)
    placing = _placing_notes(charts[0], charts[1], grid)
    inputs = [crosswalk, legend, *(path for c in charts for path in (*c.paths, *c.companions()))]
    with (
        working(execution) as (execution, files),
        Outputs(overwrite=overwrite, inputs=inputs) as out,
    ):
        file, table = MapFile(out, output), out.claim_table(csv)
        maps = [Measured.of(chart, execution) for chart in charts]
        classes, places, notes = _matched(maps, crosswalk, level, focus)
        tree, codes = change_legend(classes)
        old, new = (
            each.rows(grid, files, range(len(classes)), own)
            for each, own in zip(maps, places, strict=True)
        )
        names = [entry.name for entry in classes]
        matches = [{code: names[place] for code, place in own.items()} for own in places]
        records = inherited(charts, {"step": "change", "classes": matches})
        rows, strips = _paired(old, new, len(classes)), Strips(grid, execution)
        found, _ = write_map(file, rows, strips, tree, codes, records, execution)
        transitions: list[dict[str, Any]] = [
            row | {"from": was, "to": became}
            for row, (was, became) in zip(found, product(names, names), strict=True)
            if row["pixels"]
        ]
        notes += placing + _coverage_notes(maps, sum(row["area_ha"] for row in transitions))
        result = Change(Path(output), names, transitions, notes)
        if table:
            write_table(result.to_frame(), table)
    return result
