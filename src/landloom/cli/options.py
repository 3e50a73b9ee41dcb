"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

import landloom
from landloom.errors import OptionError


def valued(kind: str, text: str, *names: str) -> Any:
    """Return an option that takes a value of some kind."""
    return Option(*names, metavar=kind, help=text, show_default=False)


Images = Annotated[
    list[str],
    Argument(
        metavar="IMAGE...",
        help="A product, a multi-band file, a file per band, tiles, a folder or a URL.",
    ),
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
Method = Annotated[
    str,
    Option(
        metavar="NAME",
        help="forest, max-likelihood, min-distance, spectral-angle, nearest, cart, svm, neural, "
        "boosting or slice.",
    ),
]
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
Folder = Annotated[Path, Argument(metavar="DIR", help="The project's folder.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing files.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")]


def names(text: str | None) -> list[str] | None:
    """Parse a list with commas."""
    return [name.strip() for name in text.split(",") if name.strip()] if text else None


def numbers(text: str | None) -> list[float] | None:
    """Parse numbers with commas."""
    try:
        return [*map(float, names(text) or ())] or None
    except ValueError:
        raise OptionError(f"'{text}' is not a list of numbers, such as 0.2,0.5.") from None


def nodata_value(text: str | None) -> Any:
    """Parse `--nodata`."""
    try:
        return None if text is None else "none" if text.lower() == "none" else float(text)
    except ValueError:
        raise OptionError(f"--nodata takes a number, nan or none, not '{text}'.") from None


def execution(workers: int | None) -> "landloom.Execution":
    """Parse `--workers`."""
    return landloom.Execution() if workers is None else landloom.Execution(workers=workers)


_READING: dict[str, Any] = {
    "bands": Bands,
    "period": Annotated[str | None, valued("DATES", "Use only 2021, or 2021-06/2021-08.")],
    "mask": Annotated[
        str | None,
        valued("NAMES", "What to mask; also snow, dark, or none. [default: cloud,shadow,cirrus]"),
    ],
    "widen": Annotated[float | None, valued("METRES", "Widen the cloud mask.")],
    "sensor": Annotated[str | None, valued("NAME", "Of loose files: sentinel-2, landsat-7, ...")],
    "band_names": Annotated[str | None, valued("NAMES", "Rename all the bands of loose files.")],
    "scale": Annotated[float | None, valued("X", "True values are stored * scale + offset.")],
    "offset": Annotated[float | None, valued("X", "Such as -0.1 or 0, whatever the files say.")],
    "nodata": Nodata,
    "date": Date,
    "timeline": Annotated[Path | None, valued("FILE", "The date of each band, or of each scene.")],
    "mosaic": Mosaic,
}
_RASTERS: dict[str, Any] = {
    "dem": Annotated[str | None, valued("FILE", "An elevation model, for terrain.")],
    "rasters": Annotated[
        list[str] | None, valued("NAME=FILE", "Another raster to add as a band.", "--raster")
    ],
}
_FEATURES = Annotated[
    list[str] | None,
    valued("NAMES", "Add ndvi and other indices, terrain, texture, pca:3, stats, or x=red/nir."),
]


def with_options(options: dict[str, Any], command: Callable[..., None]) -> Callable[..., None]:
    """Give a command some options, of which those that are set arrive in its `**reading`."""

    @wraps(command)
    def run(**given: Any) -> None:
        parsers: dict[str, Any] = dict.fromkeys(
            ("bands", "band_names", "maybe", "cannot_tell"), names
        )
        parsers |= {"nodata": nodata_value, "breaks": numbers}
        reading = {key: parsers.get(key, lambda value: value)(given.pop(key)) for key in options}
        command(**given, **{k: v for k, v in reading.items() if v is not None and v is not False})

    signature, keyword = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
    added = [
        inspect.Parameter(
            key, keyword, default=False if get_args(kind)[0] is bool else None, annotation=kind
        )
        for key, kind in options.items()
    ]
    parameters = [*signature.parameters.values()][:-1] + added
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


reads_series = partial(with_options, _READING)
reads_for_model = partial(with_options, _RASTERS | _READING)
IMAGERY = {"features": _FEATURES} | _RASTERS | _READING
reads_imagery = partial(with_options, IMAGERY)
