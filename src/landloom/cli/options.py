"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.errors import OptionError


def valued(kind: str, text: str, *names: str) -> Any:
    """Return an option that takes a value of some kind."""
    return Option(*names, metavar=kind, help=text, show_default=False)


Images = Annotated[
    list[str],
    Argument(metavar="IMAGE...", help="A multi-band file, a file per band, tiles, or a folder."),
]
Bands = Annotated[str | None, valued("NAMES", "Use only these bands, such as B02,B03,B04.")]
Nodata = Annotated[
    str | None,
    valued("VALUE", "Empty pixels' value in files that declare none. [default: 0 in all bands]"),
]
Date = Annotated[str | None, valued("DAY", "When it was captured, if the files do not say.")]
Mosaic = Annotated[bool, Option("--mosaic", help="Join the files however much they overlap.")]

Labels = Annotated[
    Path, valued("FILE", "Polygons, points, a table with coordinates, or a raster of codes.")
]
Column = Annotated[str | None, valued("NAME", "The column of classes, if several could be.")]
Layer = Annotated[str | None, valued("NAME", "The labels' layer or sheet, if there are several.")]
LabelsCrs = Annotated[
    str | None, valued("CRS", "The labels' CRS, if they have none or a wrong one.")
]
LegendSource = Annotated[
    str | None,
    valued("FILE", "Codes, names and colours: a file, or chile, cropland, ipcc or worldcover."),
]
Method = Annotated[str, Option(metavar="NAME", help="forest or max-likelihood.")]
Trees = Annotated[int, Option(metavar="N", help="The size of a forest.")]
Seed = Annotated[int, Option(metavar="N", help="Equal seeds give equal results.")]
MaxPixels = Annotated[int, Option(metavar="N", help="Train on a sample of about this many.")]
Validate = Annotated[bool, Option("--validate", help="Cross-validate, even without a report.")]
Report = Annotated[Path | None, valued("REPORT.html", "Cross-validate, and write a report.")]

MapOutput = Annotated[Path, valued("MAP.tif", "The map to write.", "--output", "-o")]
ModelOutput = Annotated[Path, valued("MODEL", "The model to write.", "--output", "-o")]
ModelInput = Annotated[Path, valued("MODEL", "A file from `landloom train`.", "--model")]
SaveModel = Annotated[Path | None, valued("MODEL", "Also write the model.")]
Area = Annotated[
    str | None, valued("FILE", "Map only this boundary, or WEST,SOUTH,EAST,NORTH in degrees.")
]
Confidence = Annotated[
    Path | None, valued("FILE.tif", "Also write the mapped class's probability.")
]
Probabilities = Annotated[Path | None, valued("FILE.tif", "Also write every class's probability.")]

Workers = Annotated[int | None, valued("N", "Cores to use. [default: all]")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing files.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")]


def names(text: str | None) -> list[str] | None:
    """Parse a list with commas."""
    return [name.strip() for name in text.split(",") if name.strip()] if text else None


def nodata_value(text: str | None) -> Any:
    """Parse `--nodata`."""
    try:
        return None if text is None else "none" if text.lower() == "none" else float(text)
    except ValueError:
        raise OptionError(f"--nodata takes a number, nan or none, not '{text}'.") from None


def execution(workers: int | None) -> "landloom.Execution":
    """Parse `--workers`."""
    return landloom.Execution() if workers is None else landloom.Execution(workers=workers)
