"""The command that cuts imagery into objects."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from landloom.cli import options as o
from landloom.cli.present import report
from landloom.errors import counted, listing

Polygons = Annotated[
    Path | None, o.valued("FILE.gpkg", "Write the objects as polygons, with their features.")
]


@o.reads_imagery
def segment(
    images: o.Images,
    output: Annotated[
        Path | None, o.valued("SEGMENTS.tif", "The raster of objects' numbers.", "--output", "-o")
    ] = None,
    polygons: Polygons = None,
    size: Annotated[int, Option(metavar="PIXELS", help="A typical object's side, 3 to 40.")] = 8,
    compactness: Annotated[
        float, Option(metavar="X", help="Higher is squarer; lower follows the imagery.")
    ] = 1.0,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Cut imagery into objects of like pixels."""
    from landloom.workflows.segmenting import segment

    options: dict[str, Any] = {"polygons": polygons, "size": size, "compactness": compactness}
    options |= reading
    made = segment(images, output, overwrite=overwrite, execution=o.execution(workers), **options)
    lines = [
        f"{counted(made.objects, 'object')} of {made.pixels / made.objects:,.0f} pixels on "
        f"average, from {listing(made.scales)}.",
        *([f"Segments: {output}"] if output else []),
        *([f"Polygons: {polygons}"] if polygons else []),
    ]
    report(asdict(made), lines, as_json)


COMMANDS = (segment,)
