"""The commands that describe imagery and make composites."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.present import percent, print_notes, print_table
from landloom.errors import counted, listing


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.5g}"


def _show(facts: dict[str, Any]) -> None:
    dates, mask, (west, south, east, north) = facts["dates"], facts["mask"], facts["bounds"]
    span = f"{len(dates)}, from {dates[0]} to {dates[-1]}" if len(dates) > 3 else listing(dates)
    widened = f", widened by {mask['widen']:g} m" if mask and mask["widen"] else ""
    size = f"{facts['width']:,} x {facts['height']:,}"
    clear = f"; about {percent(facts['clear_share'])} is clear" * (facts["clear_share"] is not None)
    lines = {
        "Name": facts["name"] or counted(len(facts["scenes"]), "scene"),
        "Sensor": facts["sensor"] or "unknown; --sensor or --band-names says",
        "Values": facts["values"] or "as the files declare them; --scale and --offset overrule",
        "Grid": f"{size} of {facts['pixel_metres']:g} m, {facts['crs'][:60]}",
        "Place": f"{west:.4f},{south:.4f},{east:.4f},{north:.4f}",
        "Dates": span or "unknown",
        "Masked": f"{listing(mask['hide'])} by {mask['kind']}{widened}{clear}"
        if mask
        else "nothing",
        "Also": listing(facts["other_bands"]),
        "Indices": listing(facts["indices"], 30),
    }
    print(*(f"{key:8}{text}" for key, text in lines.items() if text), "", sep="\n")
    bands = facts["bands"][:40]
    columns = {"Band": [b["name"] for b in bands]}
    columns["Also called"] = [
        (b["band"] if b["common_name"] == b["name"] else b["common_name"]) or "" for b in bands
    ]
    headings = {
        "nm": "wavelength_nm",
        "Metres": "pixel_metres",
        "Scale": "scale",
        "Offset": "offset",
    }
    headings |= {"Low": "low", "Median": "median", "High": "high"}
    print_table(
        columns | {heading: [_number(b[key]) for b in bands] for heading, key in headings.items()}
    )
    if rest := len(facts["bands"]) - len(bands):
        print(f"and {rest:,} more; --json lists them all.")


@o.reads_imagery
def info(images: o.Images, as_json: o.Json = False, **reading: Any) -> None:
    """Show what is understood of imagery: sensor, bands, scale, offset, dates and cloud mask."""
    facts = landloom.info(images, **reading)
    print_notes(facts["notes"])
    if as_json:
        print(json.dumps(facts))
    else:
        _show(facts)


@o.reads_series
def composite(
    scenes: Annotated[
        list[str], Argument(metavar="SCENE...", help="Products, dated files, or folders of them.")
    ],
    output: Annotated[Path, o.valued("IMAGE.tif", "The image to write.", "--output", "-o")],
    method: Annotated[
        str,
        Option(metavar="NAME", help="median, p25 (any percentile), medoid, greenest or wettest."),
    ] = "median",
    by: Annotated[str | None, o.valued("SPAN", "One image for each year, season or month.")] = None,
    area: Annotated[
        str | None, o.valued("FILE", "Only this boundary, or WEST,SOUTH,EAST,NORTH.")
    ] = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Make one image from the clear pixels of several dates."""
    options: dict[str, Any] = {
        "method": method,
        "by": by,
        "area": area,
        "overwrite": overwrite,
    } | reading
    made = landloom.composite(scenes, output, execution=o.execution(workers), **options)
    print_notes(made.notes)
    if as_json:
        print(json.dumps(asdict(made), default=str))
        return
    print_table(
        {
            "Image": [str(own.path) for own in made.images],
            "Scenes": [f"{own.scenes:,}" for own in made.images],
            "Covered": [percent(own.covered) for own in made.images],
            "Clear dates": [f"{own.clear_dates:.1f}" for own in made.images],
        }
    )
    print(
        f"\nThe {method} of {listing(made.bands)}. Each pixel's clear dates: {made.images[0].count}"
    )
