"""The command that shows imagery at places."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.options import valued
from landloom.cli.present_crowd import show
from landloom.errors import OptionError, counted, listing


def _others(texts: list[str]) -> dict[str, str]:
    found = {name.strip(): source for name, _, source in (text.partition("=") for text in texts)}
    if len(found) < len(texts) or not all(found) or not all(found.values()):
        raise OptionError(
            f"--other takes NAME=FILE, as in rain=chirps.tif, each name once; not {listing(texts)}."
        )
    return found


def _summary(facts: Mapping[str, Any]) -> None:
    points = counted(facts["points"] - len(facts["without_data"]), "point")
    print(f"{counted(facts['observations'], 'observation')} of {points}; {facts['clear']:,} clear.")
    print(f"Columns: {listing(facts['columns'], 30)}.")


@o.reads_imagery
def look(
    scenes: Annotated[
        list[str], Argument(metavar="SCENE...", help="Products, dated files, folders or stacks.")
    ],
    points: Annotated[Path, valued("FILE", "Points, polygons, or a table with coordinates.")],
    output: Annotated[
        Path | None, valued("SERIES.csv", "Write every date's values.", "--output", "-o")
    ] = None,
    index: Annotated[
        list[str] | None, valued("NAME", "An index or an expression; repeat it. [default: ndvi]")
    ] = None,
    other: Annotated[
        list[str] | None, valued("NAME=FILE", "Another series: a stack, or a table of dates.")
    ] = None,
    chips: Annotated[Path | None, valued("DIR", "Write true- and false-colour chips.")] = None,
    report: Annotated[Path | None, valued("REPORT.html", "Show the first 20 points.")] = None,
    size: Annotated[int, Option(metavar="N", help="A chip's side, in pixels.")] = 65,
    year: Annotated[
        int | None, valued("YEAR", "The report shows it and the year before. [default: the last]")
    ] = None,
    layer: Annotated[str | None, valued("NAME", "The points' layer or sheet.")] = None,
    labels_crs: Annotated[
        str | None, valued("CRS", "The points' CRS.", "--points-crs", "--labels-crs")
    ] = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Show places through time: every date's values, chips, spectra and index series."""
    if not (output or chips or report):
        raise OptionError("Say what to write: -o SERIES.csv, --chips DIR or --report REPORT.html.")
    # Commas part names, as in ndvi,nbr, but not the arguments of an expression's function.
    indices = [n for text in index or () for n in ([text] if "(" in text else o.names(text) or ())]
    found = landloom.look(
        scenes,
        points,
        output,
        indices=indices or None,
        other=_others(other or []),
        chips=chips,
        report=report,
        size=size,
        year=year,
        layer=layer,
        points_crs=labels_crs,
        overwrite=overwrite,
        execution=o.execution(workers),
        **reading,
    )
    files = {"series": output, "chips": chips, "report": report}
    show(found.to_dict(), files, _summary, as_json=as_json)


COMMANDS = (look,)
