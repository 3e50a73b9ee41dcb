"""`assess`: a map's accuracy and its classes' areas, with intervals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from landloom.accuracy.classes import Classes
from landloom.accuracy.designs import Scheme
from landloom.accuracy.frame import Frame
from landloom.accuracy.from_matrix import assess_matrix, independent_differences
from landloom.accuracy.from_points import PointAssessor, Reading
from landloom.accuracy.reference import Reference, read_reference
from landloom.accuracy.sheets import read_crosswalk
from landloom.accuracy.stated import StatedDesign
from landloom.accuracy.statement import Assessment
from landloom.errors import LabelError, LegendError, OptionError
from landloom.geodata.class_maps import ClassMap, MapSource, open_map
from landloom.geodata.legends import read_legend
from landloom.geodata.outputs import Outputs
from landloom.geodata.placing import in_degrees
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import write_table
from landloom.geodata.windows import Execution
from landloom.legend import Legend
from landloom.workflows.progress import running


def _check_codes(reference: Reference, chart: ClassMap) -> None:
    labels = {label for answer in reference.answers for label in answer}
    for tile in chart.tiles:
        if (nodata := tile.bands[0].nodata) in labels and not chart.known:
            raise LegendError(
                f"{nodata:g} is a class in the reference, but nodata in {tile.name}, so that class "
                "would vanish from the map. If it is a class there too, add --nodata none."
            )


def _scheme(
    reference: Reference, stated: StatedDesign, reading: Reading, legend: Legend
) -> Scheme | None:
    if reference.recipe and stated:
        raise OptionError(f"{reference.features.name} carries its own design, so state no other.")
    if reference.recipe:
        return Scheme.recorded(reference)
    if stated and stated.needs_the_map and not reading.inside.all():
        raise LabelError(
            f"In {reference.features.name}, {reference.features.which(~reading.inside)} lie off "
            "the map's data, so they cannot have been drawn from it. Remove them, or give the "
            "strata that they were drawn from with --strata and --stratum-column."
        )
    if not stated or not reading.inside.any():
        return None
    return stated.scheme(reference, reading.census, reading.facts, reading.inside, legend)


def assess(
    source: MapSource | None = None,
    reference: Any = None,
    *,
    matrix: StrPath | None = None,
    mapped_areas: StrPath | None = None,
    column: str | None = None,
    fractions: str | None = None,
    sample: Any = None,
    design: str | None = None,
    strata: StrPath | None = None,
    stratum_column: str | None = None,
    weight_column: str | None = None,
    legend: Legend | StrPath | None = None,
    reference_legend: Legend | StrPath | None = None,
    crosswalk: StrPath | None = None,
    level: int | None = None,
    area: Any = None,
    zones: Any = None,
    zone_column: str | None = None,
    compare: Sequence[Any] = (),
    textbook: bool = False,
    report: StrPath | None = None,
    csv: StrPath | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
) -> Assessment:
    """Estimate accuracy and areas, from a map and reference points, or from an error matrix.

    Args:
        source: A map, its tiles, or the result of `open_map`.
        reference: A file or data frame of labelled points, or the result of `read_reference`.
        matrix: In place of both: counts, with map classes in rows and reference classes in columns.
        mapped_areas: The hectares of the matrix's map classes, which were then its strata.
        column: The reference's column of classes, or several with commas, one an interpreter.
        fractions: For plots: the start of the names of the classes' columns, or those columns.
        sample: The sample that the reference answers by id, if it does not hold the design itself.
        design: For points drawn elsewhere: 'stratified', 'simple-random' or 'systematic'.
        strata: Their strata, if not the map's classes: a raster, or a table of areas or pixels.
        stratum_column: The column that gives each point's stratum.
        weight_column: The column that gives the area that each point stands for, in any unit.
        legend: The map's classes, where its files do not name them.
        reference_legend: Names the reference's codes, where they are not the map's.
        crosswalk: A table that pairs map classes with reference classes.
        level: Roll the classes up to this level of the legend.
        area: Assess only this: a vector file, a GeoDataFrame, or (west, south, east, north).
        zones: Polygons, such as provinces, to give figures for one by one.
        zone_column: Their names.
        compare: Other maps to judge on the same points, or other matrices.
        textbook: Make each interval the estimate ± 1.96 standard errors.
        report: The HTML report to write, if any.
        csv: The table of figures to write, if any.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
    """
    stated = StatedDesign(design, strata, stratum_column, weight_column)
    where = {"area": area, "zones": zones, "zone_column": zone_column, "strata": stated.raster}
    if level is not None and level < 1:
        raise OptionError(f"There is no level {level}: the broadest is 1.")
    tables = [matrix, mapped_areas, strata, legend, reference_legend, crosswalk]
    inputs = [*tables, area, zones, *compare]
    with running(execution) as execution:
        if matrix and source is None and reference is None:
            if any(option is not None for option in (crosswalk, area, zones, strata)):
                raise OptionError("A matrix takes no --crosswalk, --area, --zones or --strata.")
            tree = None if legend is None else read_legend(legend)
            result = _from_matrices(matrix, mapped_areas, compare, design, tree, level, textbook)
            places = None
        elif source is not None and reference is not None and not (matrix or mapped_areas):
            charts = [open_map(source, legend=legend), *map(open_map, compare)]
            points = read_reference(reference, sample=sample, column=column, fractions=fractions)
            if reference_legend:
                names = {entry.code: entry.name for entry in read_legend(reference_legend)}
                points = replace(points, names=names)
            inputs += [*charts[0].paths, *points.paths]
            result, places = _from_points(
                charts, points, stated, crosswalk, level, where, textbook, execution
            )
        else:
            raise OptionError("Give a map and --reference, or --matrix and perhaps --mapped-areas.")
        with Outputs(overwrite=overwrite, inputs=inputs) as outputs:
            if csv:
                write_table(result.to_frame(), outputs.claim(csv))
            if report:
                _write_report(outputs.claim(report), result, places)
    return result


def _from_matrices(
    matrix: StrPath,
    mapped_areas: StrPath | None,
    compare: Sequence[StrPath],
    design: str | None,
    legend: Legend | None,
    level: int | None,
    textbook: bool,
) -> Assessment:
    if design == "stratified" and not mapped_areas:
        raise OptionError("A stratified sample needs the areas of its strata: add --mapped-areas.")
    if compare and mapped_areas:
        raise OptionError(
            "Only unweighted matrices are compared. Compare the maps on their points."
        )
    read = partial(
        assess_matrix,
        simple_random=design is not None,
        legend=legend,
        level=level,
        textbook=textbook,
    )
    result = read(matrix, mapped_areas)
    for path in compare:
        other = read(path, None)
        if set(map(other.legend.title, other.main.counts.codes)) != set(
            map(result.legend.title, result.main.counts.codes)
        ):
            raise OptionError(f"{path} and {matrix} have different classes.")
        result.others.append((other.main, independent_differences(result.main, other.main)))
    return result


def _from_points(
    charts: list[ClassMap],
    reference: Reference,
    stated: StatedDesign,
    crosswalk: StrPath | None,
    level: int | None,
    where: dict[str, Any],
    textbook: bool,
    execution: Execution,
) -> tuple[Assessment, Any]:
    _check_codes(reference, charts[0])
    lon_lat, readings = in_degrees(reference.features, [tile.grid for tile in charts[0].tiles]), []
    for chart in charts:
        with Frame(chart, execution, **where) as frame:
            readings.append(Reading.of(frame, lon_lat))
    classes = Classes(charts[0].legend(readings[0].codes), readings[0].codes, level)
    scheme = _scheme(reference, stated, readings[0], classes.legend)
    if crosswalk:
        classes.cross(read_crosswalk(crosswalk))
    assessor = PointAssessor(reference, lon_lat, readings, classes, scheme, textbook=textbook)
    result = assessor.assess()
    result.details |= {
        "reference": reference.source,
        "seed": reference.recipe and reference.recipe.seed,
    }
    shown = {code: classes.of_map(code) for code in readings[0].codes}
    return result, (charts[0], shown, lon_lat, assessor.agreement, reference.ids)


def _write_report(path: Path, result: Assessment, places: Any) -> None:
    from landloom.reports.assessment import Places, assessment_report  # Matplotlib is slow

    path.write_text(assessment_report(result, places and Places(*places)), encoding="utf-8")
