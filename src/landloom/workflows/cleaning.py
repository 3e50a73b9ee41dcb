"""`clean` and `reclassify`: a map in, a map out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from landloom.classifiers.cleanup.filters import majority_of, smoothed
from landloom.classifiers.cleanup.origin import inherited
from landloom.classifiers.cleanup.probabilities import (
    mismatch_notes,
    probability_paths,
    read_probabilities,
)
from landloom.classifiers.cleanup.recoding import (
    Recoding,
    RuleSource,
    into_legend,
    read_rules,
    with_own_legend,
)
from landloom.classifiers.cleanup.sieve import sieved, smaller_than
from landloom.classifiers.cleanup.strips import Mosaic, Strips, joint_grid
from landloom.errors import OptionError, check_range, counted, listing
from landloom.geodata.class_maps import ClassMap, MapSource, open_map
from landloom.geodata.legends import read_legend
from landloom.geodata.maps import MapFile
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.legend import Legend
from landloom.workflows.remapping import Measured, working, write_map


@dataclass(frozen=True)
class CleanedMap:
    """A map made from another.

    Attributes:
        path: The GeoTIFF.
        classes: For each: `code`, `name`, `pixels` and `area_ha`; from `clean`, `before_ha` too.
        changed_pixels: Those that `clean` gave another class.
        notes: What was dropped or assumed, in sentences.
    """

    path: Path
    classes: list[dict[str, Any]]
    changed_pixels: int | None
    notes: list[str]


def _check_steps(steps: dict[str, Any]) -> None:
    if not steps:
        raise OptionError("Say what to do: --smooth, --majority, --min-hectares or --min-pixels.")
    check_range("--smooth, in pixels,", steps.get("smooth", 1), 0.3, 20)
    if steps.get("majority", 3) not in range(3, 32, 2):
        raise OptionError(f"--majority is an odd width from 3 to 31, not {steps['majority']}.")
    check_range("--min-pixels", steps.get("min_pixels", 2), 2, 10**9)
    if not 0 < steps.get("min_hectares", 1) < math.inf:
        raise OptionError(f"--min-hectares must be above 0, not {steps['min_hectares']:g}.")
    if {"min_pixels", "min_hectares"} <= steps.keys():
        raise OptionError("Give --min-hectares or --min-pixels, not both.")


def _cleaning_notes(
    chart: ClassMap, classes: list[dict[str, Any]], changed: int, lone: int
) -> list[str]:
    shrunk = [
        f"{row['name']} ({1 - row['area_ha'] / row['before_ha']:.0%})"
        for row in classes
        if row["area_ha"] < row["before_ha"] / 2
    ]
    notes = {
        "No pixel changed.": not changed,
        f"Over half the area is lost of {listing(shrunk)}.": shrunk,
        f"Left under the minimum, with only nodata around: {counted(lone, 'patch')}.": lone,
        "The old map's probabilities and confidence do not describe this one, so `sample` will "
        "not use them.": chart.companions(),
    }
    return [note for note, applies in notes.items() if applies]


def clean(
    source: MapSource,
    output: StrPath,
    *,
    smooth: float | None = None,
    majority: int | None = None,
    min_hectares: float | None = None,
    min_pixels: int | None = None,
    diagonal: bool = False,
    probabilities: StrPath | Sequence[StrPath] | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
) -> CleanedMap:
    """Remove speckle from a map. The steps asked for run in the order below; nodata never changes.

    Args:
        source: A map, its tiles on one grid, or the result of `open_map`.
        output: The GeoTIFF to write.
        smooth: Blur the probabilities by a Gaussian with this standard deviation, in pixels.
        majority: Take the commonest class in a square this many pixels wide.
        min_hectares: Merge patches with less ground than this into their largest neighbours.
        min_pixels: Or those with fewer pixels than this.
        diagonal: Pixels that meet at a corner belong to one patch.
        probabilities: To smooth, for each tile; by default, those written with the map.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
    """
    asked = {"smooth": smooth, "majority": majority}
    asked |= {"min_hectares": min_hectares, "min_pixels": min_pixels}
    _check_steps(steps := {name: value for name, value in asked.items() if value is not None})
    if probabilities and not smooth:
        raise OptionError("--probabilities are read only to smooth them. Add --smooth 1.")
    chart = open_map(source)
    grid = joint_grid(chart.tiles)
    paths = probability_paths(chart, probabilities) if smooth else []
    outputs = Outputs(overwrite=overwrite, inputs=[*chart.paths, *chart.companions(), *paths])
    with working(execution) as (execution, files), outputs:
        file, known = MapFile(outputs, output), Measured.of(chart, execution)
        rasters, of_band = read_probabilities(paths, chart, known.codes) if smooth else ([], [])
        codes, notes = sorted({*known.codes, *of_band}), []
        strips = Strips(grid, execution, 32 + 4 * len(of_band))
        rows = before = known.rows(grid, files, codes)
        if smooth:
            notes += mismatch_notes(chart, rasters, of_band)
            numbers = [codes.index(code) + 1 for code in of_band]
            rows = smoothed(rows, grid.height, Mosaic(rasters, grid, files), numbers, smooth)
        if majority:
            rows = majority_of(rows, grid.height, len(codes), int(majority))
        lone = 0
        if min_hectares or min_pixels:
            steps["diagonal"], is_small = diagonal, smaller_than(min_hectares, min_pixels, strips)
            rows, lone = sieved(rows, strips, is_small, len(codes), file.staged, diagonal=diagonal)
        records = inherited([chart], {"step": "clean", **steps})
        found, changed = write_map(
            file, rows, strips, known.legend, codes, records, execution, before
        )
    classes = [row | {"before_ha": known.hectares.get(row["code"], 0.0)} for row in found]
    notes += _cleaning_notes(chart, classes, changed, lone)
    return CleanedMap(Path(output), classes, changed, notes)


def _recoding(
    known: Measured, table: RuleSource | None, target: Legend | StrPath | None, level: int | None
) -> tuple[Recoding, Legend]:
    rules, legend = [] if table is None else read_rules(table), known.legend
    recoding: Recoding = {code: code for code in known.codes}
    if target is not None:
        legend = read_legend(target)
        recoding = into_legend(rules, known.legend, known.codes, legend)
    elif table is not None:
        recoding, legend = with_own_legend(rules, legend, known.codes)
    if level is None:
        return recoding, legend
    rolled = {
        old: new if new is None else legend.roll_up(new, level) for old, new in recoding.items()
    }
    return rolled, legend.at_level(level)


def reclassify(
    source: MapSource,
    output: StrPath,
    *,
    table: RuleSource | None = None,
    to_legend: Legend | StrPath | None = None,
    level: int | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
) -> CleanedMap:
    """Merge, rename or drop a map's classes.

    Args:
        source: A map, its tiles on one grid, or the result of `open_map`.
        output: The GeoTIFF to write.
        table: A file with the columns 'from' and 'to', or a dictionary, of names or codes.
        to_legend: The new map's legend. Classes that the table leaves out are matched by name.
        level: Then roll the classes up to this level of the legend.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
    """
    if table is None and to_legend is None and level is None:
        raise OptionError("Say what the classes become: --table, --to-legend or --level.")
    chart = open_map(source)
    grid, inputs = joint_grid(chart.tiles), [*chart.paths, *chart.companions(), table, to_legend]
    with (
        working(execution) as (execution, files),
        Outputs(overwrite=overwrite, inputs=inputs) as out,
    ):
        file, known = MapFile(out, output), Measured.of(chart, execution)
        recoding, legend = _recoding(known, table, to_legend, level)
        codes = sorted({code for code in recoding.values() if code is not None})
        records = inherited([chart], {"step": "reclassify", "codes": list(recoding.items())})
        rows, strips = known.rows(grid, files, codes, recoding), Strips(grid, execution)
        classes, _ = write_map(file, rows, strips, legend, codes, records, execution)
    dropped = [known.legend.title(old) for old, new in recoding.items() if new is None]
    notes = [f"Now nodata, and so outside any sample: {listing(dropped)}."] if dropped else []
    if all(old == new and known.legend[old] == legend[old] for old, new in recoding.items()):
        notes.append("Every class stayed as it was.")
    return CleanedMap(Path(output), classes, None, notes)
