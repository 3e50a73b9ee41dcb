"""The commands that clean maps up, and compare two."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.accuracy import Level, MapLegend, MapNodata
from landloom.cli.options import valued
from landloom.cli.present import percent, print_notes, print_table

if TYPE_CHECKING:
    from landloom.workflows.changes import Change
    from landloom.workflows.cleaning import CleanedMap
    from landloom.workflows.patchwork import Patches

Maps = Annotated[list[str], Argument(metavar="MAP...", help="A map, or its tiles on one grid.")]
Diagonal = Annotated[bool, Option("--diagonal", help="Pixels that meet at a corner are one patch.")]
_MOST_CHANGES = 20


def _columns(rows: list[dict[str, Any]], figures: dict[str, str]) -> dict[str, list[str]]:
    columns = {"Code": [str(row["code"]) for row in rows], "Class": [row["name"] for row in rows]}
    for heading, key in figures.items():
        if key in rows[0]:
            style = ",.2f" if key.endswith("_ha") else ","
            columns[heading] = [format(row[key], style) for row in rows]
    return columns


def _as_json(result: Any, files: dict[str, Path | None]) -> None:
    facts = {key: value for key, value in vars(result).items() if key != "path"}
    print(json.dumps({kind: str(path) for kind, path in files.items() if path} | facts))


def _show_map(result: "CleanedMap", as_json: bool) -> None:
    print_notes(result.notes)
    if as_json:
        return _as_json(result, {"map": result.path})
    figures = {"Pixels": "pixels", "Hectares": "area_ha", "Before": "before_ha"}
    print_table(_columns(result.classes, figures))
    print()
    if (changed := result.changed_pixels) is not None:
        share = percent(changed / sum(row["pixels"] for row in result.classes))
        print(f"Pixels changed: {changed:,} ({share}).")
    print(f"Map: {result.path}")


def _show_patches(result: "Patches", output: Path | None, as_json: bool) -> None:
    print_notes(result.notes)
    if as_json:
        return _as_json(result, {"polygons": output})
    figures = {"Patches": "patches", "Of 1 pixel": "single_pixels"}
    columns = _columns(result.classes, figures | {"Mean ha": "mean_ha", "Largest ha": "largest_ha"})
    lows, highs = (
        [f"{limit:g}" for limit in result.breaks[cut]] for cut in (slice(-1), slice(1, None))
    )
    between = [f"{low}-{high}" for low, high in zip(lows, highs, strict=True)]
    sizes = [f"<{result.breaks[0]:g} ha", *between, f"{result.breaks[-1]:g}+"]
    for place, size in enumerate(sizes):
        columns[size] = [f"{row['by_size'][place]:,}" for row in result.classes]
    print_table(columns)
    print(f"\nPatches: {result.count:,}." + (f"\nPolygons: {output}" if output else ""))


def _show_change(result: "Change", csv: Path | None, as_json: bool) -> None:
    print_notes(result.notes)
    if as_json:
        return _as_json(result, {"map": result.path, "table": csv})
    rows = sorted(result.transitions, key=lambda row: (row["from"] != row["to"], -row["area_ha"]))
    moved = [row["area_ha"] for row in rows if row["from"] != row["to"]]
    shown = rows[: len(rows) - len(moved) + _MOST_CHANGES]
    print_table(_columns(shown, {"Pixels": "pixels", "Hectares": "area_ha"}))
    if len(shown) < len(rows):
        print(f"And {len(rows) - len(shown)} smaller changes, which --csv lists.")
    share = percent(sum(moved) / sum(row["area_ha"] for row in rows))
    print(f"\nMapped as changed: {sum(moved):,.2f} ha ({share}).")
    print("Both maps' errors show as change. For an estimate, sample and assess this map.")
    print(f"Map: {result.path}" + (f"\nTable: {csv}" if csv else ""))


def clean(
    maps: Maps,
    output: o.MapOutput,
    smooth: Annotated[
        float | None, valued("PIXELS", "Blur the probabilities by this deviation, such as 1.")
    ] = None,
    majority: Annotated[
        int | None, valued("WIDTH", "Take the commonest class in a square, such as 3.")
    ] = None,
    min_hectares: Annotated[
        float | None, valued("AREA", "Merge smaller patches into their largest neighbours.")
    ] = None,
    min_pixels: Annotated[int | None, valued("N", "Or patches of fewer pixels.")] = None,
    diagonal: Diagonal = False,
    probabilities: Annotated[
        list[str] | None, valued("FILE", "Those to smooth. [default: those written with the map]")
    ] = None,
    legend: MapLegend = None,
    nodata: MapNodata = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Remove speckle: smoothing, a majority filter, a minimum mapping unit."""
    from landloom.workflows import cleaning

    result = cleaning.clean(
        landloom.open_map(maps, legend=legend, nodata=o.nodata_value(nodata)),
        output,
        smooth=smooth,
        majority=majority,
        min_hectares=min_hectares,
        min_pixels=min_pixels,
        diagonal=diagonal,
        probabilities=probabilities,
        overwrite=overwrite,
        execution=o.execution(workers),
    )
    _show_map(result, as_json)


def reclassify(
    maps: Maps,
    output: o.MapOutput,
    table: Annotated[
        Path | None, valued("FILE", "What each class becomes, in the columns from and to.")
    ] = None,
    to_legend: Annotated[
        str | None, valued("FILE", "The new legend: a file, or a built-in one such as ipcc.")
    ] = None,
    level: Level = None,
    legend: MapLegend = None,
    nodata: MapNodata = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Merge, rename or drop a map's classes, or roll its legend up."""
    from landloom.workflows import cleaning

    result = cleaning.reclassify(
        landloom.open_map(maps, legend=legend, nodata=o.nodata_value(nodata)),
        output,
        table=table,
        to_legend=to_legend,
        level=level,
        overwrite=overwrite,
        execution=o.execution(workers),
    )
    _show_map(result, as_json)


def patches(
    maps: Maps,
    breaks: Annotated[
        str | None, valued("HECTARES", "Where sizes are divided. [default: 0.1,1,10,100]")
    ] = None,
    diagonal: Diagonal = False,
    legend: MapLegend = None,
    nodata: MapNodata = None,
    workers: o.Workers = None,
    as_json: o.Json = False,
) -> None:
    """Count and measure each class's patches."""
    from landloom.workflows import patchwork

    result = patchwork.patches(
        landloom.open_map(maps, legend=legend, nodata=o.nodata_value(nodata)),
        diagonal=diagonal,
        breaks=o.numbers(breaks) or patchwork.BREAKS,
        execution=o.execution(workers),
    )
    _show_patches(result, None, as_json)


def polygons(
    maps: Maps,
    output: Annotated[Path, valued("FILE.gpkg", "The polygons to write.", "--output", "-o")],
    classes: Annotated[str | None, valued("NAMES", "Only these, such as Forest,Water.")] = None,
    diagonal: Diagonal = False,
    legend: MapLegend = None,
    nodata: MapNodata = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Write a map's patches as polygons, with class names and true areas."""
    from landloom.workflows import patchwork

    result = patchwork.polygons(
        landloom.open_map(maps, legend=legend, nodata=o.nodata_value(nodata)),
        output,
        classes=o.names(classes),
        diagonal=diagonal,
        overwrite=overwrite,
        execution=o.execution(workers),
    )
    _show_patches(result, output, as_json)


def change(
    first: Annotated[str, Argument(help="The earlier map, or a folder of its tiles.")],
    second: Annotated[str, Argument(help="The later map, on any grid.")],
    output: o.MapOutput,
    focus: Annotated[
        str | None, valued("CLASS", "Only this class against the rest: its loss and gain.")
    ] = None,
    crosswalk: Annotated[
        Path | None, valued("FILE", "Classes that mean the same, in the columns first and second.")
    ] = None,
    level: Level = None,
    csv: Annotated[Path | None, valued("FILE.csv", "Also write the transitions.")] = None,
    legend: Annotated[str | None, valued("FILE", "The classes of both maps.")] = None,
    first_legend: Annotated[str | None, valued("FILE", "Or those of the first alone.")] = None,
    second_legend: Annotated[str | None, valued("FILE", "Or of the second.")] = None,
    nodata: Annotated[str | None, valued("VALUE", "Both maps' real nodata value, or none.")] = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Map what each place was in one map and became in another."""
    from landloom.workflows import changes

    old, new = (
        landloom.open_map(source, legend=own or legend, nodata=o.nodata_value(nodata))
        for source, own in ((first, first_legend), (second, second_legend))
    )
    result = changes.change(
        old,
        new,
        output,
        crosswalk=crosswalk,
        level=level,
        focus=focus,
        csv=csv,
        overwrite=overwrite,
        execution=o.execution(workers),
    )
    _show_change(result, csv, as_json)


COMMANDS = (clean, reclassify, patches, polygons, change)
