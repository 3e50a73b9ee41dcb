"""`sample`: a probability sample of a map, to be labelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from landloom.accuracy.drawing import draw_random, draw_systematic
from landloom.accuracy.frame import Census, Frame
from landloom.accuracy.samples import (
    EXPORT_SUFFIXES,
    Recipe,
    extended,
    read_sample,
    sample_table,
    write_blind,
    write_sample,
)
from landloom.accuracy.sizing import NOT_THE_SAME, Sizing, parts_and_sizes
from landloom.accuracy.stated import KINDS
from landloom.accuracy.strata import Strata, stratify, whole
from landloom.accuracy.tiles import UNKNOWN
from landloom.errors import OptionError, OutputError, listing
from landloom.geodata.class_maps import ClassMap, MapSource, open_map
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.legend import Legend
from landloom.workflows.progress import running


@dataclass(frozen=True, repr=False)
class Sample:
    """A sample that has been drawn.

    Attributes:
        points: A GeoDataFrame, as in the file.
        recipe: Its kind, seed and frame.
        strata: For each: `name`, `area_ha`, `points`, and the number of its `parts`.
        notes: What was assumed, in sentences.
    """

    points: Any
    recipe: Recipe
    strata: list[dict[str, Any]]
    notes: list[str]

    def __repr__(self) -> str:
        return f"Sample({self.recipe.kind}; {len(self.points)} points; {len(self.strata)} strata)"


def _buffer(chart: ClassMap, rare: str | int | None, pixels: float) -> tuple[int, float] | None:
    if rare is None:
        return None
    if not 1 <= pixels <= 200:
        raise OptionError(f"A buffer is 1 to 200 pixels wide, not {pixels:g}.")
    numbered = [int(rare)] if str(rare).lstrip("-").isdigit() else []
    return chart.legend(numbered or [0] * (not chart.known)).code_of(rare), pixels


def _earlier(path: StrPath) -> tuple[Recipe, Any]:
    features, recipe = read_sample(path)
    if not recipe:
        raise OptionError(f"{path} is not a sample that Landloom drew, so it cannot be extended.")
    return recipe, features.attributes


def _claim(
    outputs: Outputs, output: StrPath | None, exports: Sequence[StrPath]
) -> tuple[Path | None, list[Path]]:
    if output and Path(output).suffix.lower() != ".gpkg":
        raise OutputError(f"{output} will be a GeoPackage. End its name with .gpkg.")
    if odd := [path for path in exports if Path(path).suffix.lower() not in EXPORT_SUFFIXES]:
        raise OutputError(
            f"An export ends in .csv, for Collect Earth Online, or .kml, unlike {odd[0]}."
        )
    return outputs.claim_optional(output), [outputs.claim(path) for path in exports]


def _divide(
    census: Census,
    frame: Frame,
    design: str,
    legend: Legend,
    other: StrPath | None,
    buffer: tuple[int, float] | None,
) -> Strata:
    if design != "stratified":
        return whole(census)
    if buffer and buffer[0] not in census.facts["code"]:
        raise OptionError(f"The map has no pixel of class {buffer[0]} to put a buffer around.")
    rare = legend.title(buffer[0]) if buffer else None
    if other:
        legend = open_map(other).legend(set(census.facts["other"].tolist()) - {UNKNOWN})
    return stratify(census, "other" if other else "code", legend, frame.zone_names, rare)


def sample(
    source: MapSource,
    output: StrPath | None = None,
    *,
    size: int | None = None,
    target_error: float | None = None,
    expected_accuracy: float | Mapping[str, float] | None = None,
    design: str = "stratified",
    allocation: str | StrPath | None = None,
    minimum: int | None = None,
    strata: StrPath | None = None,
    zones: Any = None,
    zone_column: str | None = None,
    buffer: str | int | None = None,
    buffer_pixels: float = 3,
    probabilities: StrPath | Sequence[StrPath] | bool = True,
    area: Any = None,
    legend: Legend | StrPath | None = None,
    seed: int = 0,
    extend: StrPath | None = None,
    exports: Sequence[StrPath] = (),
    overwrite: bool = False,
    execution: Execution | None = None,
) -> Sample:
    """Draw a probability sample of a map's pixels.

    Args:
        source: A map, its tiles, or the result of `open_map`.
        output: The GeoPackage to write, if any.
        size: The number of points.
        target_error: Or the standard error wanted for overall accuracy, such as 0.01.
        expected_accuracy: The user's accuracy expected: one share, or one for each class's name.
        design: 'stratified', 'simple-random' or 'systematic'.
        allocation: 'proportional', 'equal', 'neyman', or a table of classes and points.
        minimum: The fewest points in a stratum.
        strata: A raster to stratify by, in place of the map's classes.
        zones: Polygons; each class in each zone is then a stratum.
        zone_column: Their names.
        buffer: A rare class, whose surroundings become a stratum of their own.
        buffer_pixels: How far those reach.
        probabilities: The map's probabilities or confidence, for each tile. True finds those that
            were written with the map, and False does without.
        area: Sample only this: a vector file, a GeoDataFrame, or (west, south, east, north).
        legend: The map's classes, where its files do not name them.
        seed: Equal seeds give equal samples.
        extend: A sample drawn with the same options, to keep and add to until it has `size` points.
        exports: Blind copies for interpreters: '.csv' for Collect Earth Online, or '.kml'.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
    """
    if design not in KINDS or not 0 <= seed < 2**32:
        raise OptionError(f"The design is one of {listing(KINDS)}, and the seed from 0 to 2³² − 1.")
    if design != "stratified" and any(o is not None for o in (allocation, strata, zones, buffer)):
        raise OptionError(f"A {design} sample has no strata. Use --design stratified.")
    with running(execution) as execution:
        chart = open_map(source, legend=legend)
        earlier = _earlier(extend) if extend else None
        beliefs = _beliefs(chart, probabilities) if design == "stratified" else []
        rare = _buffer(chart, buffer, buffer_pixels)
        where = {"area": area, "zones": zones, "zone_column": zone_column, "strata": strata}
        inputs = [*chart.paths, *beliefs, area, zones, strata, allocation, legend]
        with (
            Outputs(overwrite=overwrite, inputs=inputs) as outputs,
            Frame(chart, execution, buffer=rare, beliefs=beliefs, **where) as frame,
        ):
            path, blind = _claim(outputs, output, exports)
            census = frame.census()
            tree = chart.legend(census.facts["code"].tolist())
            base = _divide(census, frame, design, tree, strata, rare)
            sizing = Sizing(allocation, minimum, expected_accuracy, tree)
            total = sizing.total(base, size, target_error)
            drawn = _draw(frame, base, sizing, design, total, seed, earlier, beliefs)
            if path:
                write_sample(drawn.points, path)
            for export in blind:
                write_blind(drawn.points, export)
    return drawn


def _draw(
    frame: Frame,
    base: Strata,
    sizing: Sizing,
    design: str,
    size: int,
    seed: int,
    earlier: tuple[Recipe, Any] | None,
    beliefs: Sequence[StrPath],
) -> Sample:
    fingerprint, first_size, old = base.census.fingerprint(), size, None
    if earlier:
        before, old = earlier
        if (before.kind, before.frame) != (design, fingerprint):
            raise OptionError(NOT_THE_SAME)
        first_size, seed = before.first_size, before.seed
    informed = bool(beliefs)
    parts, parents, sizes = parts_and_sizes(sizing, base, first_size, size, old, informed=informed)
    if design == "systematic":
        drawn = draw_systematic(frame, parts, first_size, size, seed)
    else:
        drawn = draw_random(frame, parts, sizes, seed)
    hectares = round(float(base.hectares.sum()), 4)
    recipe = Recipe(design, seed, fingerprint, hectares, len(sizes), first_size)
    table = sample_table(drawn, parts, sizing.legend, recipe)
    points, cuts = np.bincount(parents[drawn.stratum]).tolist(), np.bincount(parents).tolist()
    summary = [
        {"name": name, "area_ha": area, "points": points[index], "parts": cuts[index]}
        for index, (name, area) in enumerate(zip(base.names, base.hectares.tolist(), strict=True))
    ]
    names = listing(Path(path).name for path in beliefs)
    notes = [f"Strata are cut into parts by {names} and by place."] if informed else []
    return Sample(extended(table, old) if earlier else table, recipe, summary, notes)


def _beliefs(chart: ClassMap, given: StrPath | Sequence[StrPath] | bool) -> list[StrPath]:
    if isinstance(given, bool):
        return [*chart.companions()] if given else []
    paths = [given] if isinstance(given, str | PathLike) else list(given)
    if len(paths) != len(chart.tiles):
        raise OptionError(
            f"Give a file of probabilities for each of the map's {len(chart.tiles)} tiles."
        )
    return paths
