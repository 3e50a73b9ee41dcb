"""The commands that measure, sample and assess a map."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.options import valued
from landloom.cli.present import print_notes, print_table
from landloom.cli.present_accuracy import show_areas, show_assessment
from landloom.errors import OptionError, listing

Maps = Annotated[list[str], Argument(metavar="MAP...", help="A map, or its tiles in any CRSs.")]
MapLegend = Annotated[str | None, valued("FILE", "The map's classes, if it does not name them.")]
MapNodata = Annotated[str | None, valued("VALUE", "The map's real nodata value, or none.")]
Level = Annotated[int | None, valued("N", "Roll the classes up to this level of the legend.")]
Within = Annotated[str | None, valued("FILE", "Only this boundary, or WEST,SOUTH,EAST,NORTH.")]
Zones = Annotated[Path | None, valued("FILE", "Polygons, such as provinces, to treat one by one.")]
ZoneColumn = Annotated[str | None, valued("NAME", "The column that names the zones.")]
Design = Annotated[str | None, valued("NAME", "stratified, simple-random or systematic.")]


def areas(
    maps: Maps,
    legend: MapLegend = None,
    level: Level = None,
    area: Within = None,
    zones: Zones = None,
    zone_column: ZoneColumn = None,
    nodata: MapNodata = None,
    workers: o.Workers = None,
    as_json: o.Json = False,
) -> None:
    """Measure the true ground area of each class of a map."""
    chart = landloom.open_map(maps, legend=legend, nodata=o.nodata_value(nodata))
    found = landloom.areas(
        chart,
        level=level,
        area=area,
        zones=zones,
        zone_column=zone_column,
        execution=o.execution(workers),
    )
    if as_json:
        print(json.dumps(vars(found)))
    else:
        show_areas(found)


def _expected(text: str | None) -> Any:
    try:
        parts = [part.rpartition("=") for part in text.split(",")] if text else []
        return {name.strip() or "*": float(value) for name, _, value in parts} or None
    except ValueError:
        raise OptionError(
            f"Write --expected-accuracy like 0.8 or forest=0.9,0.8, not '{text}'."
        ) from None


def sample(
    maps: Maps,
    output: Annotated[Path, valued("SAMPLE.gpkg", "The sample to write.", "--output", "-o")],
    size: Annotated[int | None, valued("N", "The number of points.")] = None,
    seed: o.Seed = 0,
    target_error: Annotated[
        float | None, valued("SHARE", "Or the standard error wanted for overall accuracy.")
    ] = None,
    expected_accuracy: Annotated[
        str | None, valued("SHARE", "The user's accuracy expected: 0.8, or forest=0.9,0.8.")
    ] = None,
    design: Design = None,
    allocation: Annotated[
        str | None, valued("NAME", "proportional, equal, neyman, or a table of points.")
    ] = None,
    minimum: Annotated[int | None, valued("N", "The fewest points in a stratum.")] = None,
    strata: Annotated[
        Path | None, valued("FILE", "A raster to stratify by, instead of the map.")
    ] = None,
    buffer: Annotated[
        str | None, valued("CLASS", "Make a stratum of what is near a rare class.")
    ] = None,
    buffer_pixels: Annotated[float, Option(metavar="N", help="How near.")] = 3,
    probabilities: Annotated[
        list[str] | None,
        valued("FILE", "The map's probabilities, or none. [default: those written with it]"),
    ] = None,
    export: Annotated[
        list[Path] | None, valued("FILE", "A blind copy: .csv for Collect Earth Online, or .kml.")
    ] = None,
    extend: Annotated[
        Path | None, valued("FILE", "Add to this sample, up to --size, with the same options.")
    ] = None,
    legend: MapLegend = None,
    area: Within = None,
    zones: Zones = None,
    zone_column: ZoneColumn = None,
    nodata: MapNodata = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Draw a probability sample of a map, to be labelled."""
    drawn = landloom.sample(
        landloom.open_map(maps, legend=legend, nodata=o.nodata_value(nodata)),
        output,
        size=size,
        target_error=target_error,
        expected_accuracy=_expected(expected_accuracy),
        design=design or "stratified",
        allocation=allocation,
        minimum=minimum,
        strata=strata,
        zones=zones,
        zone_column=zone_column,
        buffer=buffer,
        buffer_pixels=buffer_pixels,
        probabilities=False if probabilities == ["none"] else probabilities or True,
        area=area,
        legend=legend,
        seed=seed,
        extend=extend,
        exports=export or (),
        overwrite=overwrite,
        execution=o.execution(workers),
    )
    print_notes(drawn.notes)
    if as_json:
        facts = {"design": drawn.recipe.kind, "seed": drawn.recipe.seed, "size": len(drawn.points)}
        print(
            json.dumps(
                {"sample": str(output), **facts, "strata": drawn.strata, "notes": drawn.notes}
            )
        )
        return
    print_table(
        {
            "Stratum": [stratum["name"] for stratum in drawn.strata],
            "Hectares": [f"{stratum['area_ha']:,.1f}" for stratum in drawn.strata],
            "Points": [f"{stratum['points']:,}" for stratum in drawn.strata],
        }
    )
    print(
        f"\nSample: {output}, with {len(drawn.points):,} points.\n"
        "In the order of the ids, put each point's true class, or 'cannot tell', in the column\n"
        f"'reference'. Then run: landloom assess {listing(maps, 1)} --reference {output}"
    )


def assess(
    maps: Annotated[
        list[str] | None, Argument(metavar="[MAP]...", help="A map, or its tiles.")
    ] = None,
    reference: Annotated[
        Path | None, valued("FILE", "Points or plots with their true classes.")
    ] = None,
    report: Annotated[Path | None, valued("REPORT.html", "Write a report.")] = None,
    csv: Annotated[Path | None, valued("FILE.csv", "Write every figure as a table.")] = None,
    matrix: Annotated[
        Path | None, valued("COUNTS.csv", "Or counts: map in rows, reference in columns.")
    ] = None,
    mapped_areas: Annotated[
        Path | None, valued("HECTARES.csv", "The areas of a matrix's strata, the map classes.")
    ] = None,
    column: Annotated[
        str | None, valued("NAME", "The column of classes; with commas, one an interpreter.")
    ] = None,
    fractions: Annotated[
        str | None, valued("NAME", "For plots: how the classes' columns begin, or a list.")
    ] = None,
    sample: Annotated[
        Path | None, valued("FILE", "The sample that the reference answers by id.")
    ] = None,
    design: Design = None,
    strata: Annotated[
        Path | None, valued("FILE", "The strata: a raster, or a table of their sizes.")
    ] = None,
    stratum_column: Annotated[
        str | None, valued("NAME", "The column of each point's stratum.")
    ] = None,
    weight_column: Annotated[
        str | None, valued("NAME", "The column of the area that each point stands for.")
    ] = None,
    reference_legend: Annotated[
        str | None, valued("FILE", "Names the reference's codes, if not the map's.")
    ] = None,
    crosswalk: Annotated[
        Path | None, valued("FILE", "A table that pairs map and reference classes.")
    ] = None,
    compare: Annotated[
        list[str] | None, valued("FILE", "Another map or matrix to test against.")
    ] = None,
    textbook: Annotated[
        bool, Option("--textbook", help="Intervals of ±1.96 standard errors.")
    ] = False,
    layer: Annotated[str | None, valued("NAME", "The reference's layer or sheet.")] = None,
    labels_crs: o.LabelsCrs = None,
    legend: MapLegend = None,
    level: Level = None,
    area: Within = None,
    zones: Zones = None,
    zone_column: ZoneColumn = None,
    nodata: MapNodata = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Estimate accuracy and class areas, with intervals."""
    reading: Any = {
        "sample": sample,
        "column": column,
        "fractions": fractions,
        "layer": layer,
        "crs": labels_crs,
    }
    result = landloom.assess(
        landloom.open_map(maps, legend=legend, nodata=o.nodata_value(nodata)) if maps else None,
        landloom.read_reference(reference, **reading) if reference else None,
        matrix=matrix,
        mapped_areas=mapped_areas,
        design=design,
        strata=strata,
        stratum_column=stratum_column,
        weight_column=weight_column,
        legend=legend,
        reference_legend=reference_legend,
        crosswalk=crosswalk,
        level=level,
        area=area,
        zones=zones,
        zone_column=zone_column,
        compare=compare or (),
        textbook=textbook,
        report=report,
        csv=csv,
        overwrite=overwrite,
        execution=o.execution(workers),
    )
    print_notes(result.notes)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        show_assessment(result.to_dict(), {"Report": report, "Table": csv})
