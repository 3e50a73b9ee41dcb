"""Telling the imagery in a folder from the masks, maps and side files that lie beside it."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from landloom.errors import ImageryError, listing
from landloom.geodata.maps import read_records
from landloom.geodata.rasters import open_raster, probe
from landloom.imagery.names import band_in_name, natural_order, numbered_band

# A file of the first kind that does not open is a damaged band; one of the second is just a file.
_ALWAYS_RASTER = {".tif", ".tiff", ".jp2", ".img", ".vrt"}
_MAYBE_RASTER = {
    "",
    *".asc .bil .bin .bip .bsq .dat .dem .envi .ers .gpkg .grd .h5 .hdf .hgt .jpeg .jpg".split(),
    *".kea .nc .ntf .pix .png .rst .sdat .webp".split(),
}
_NOT_MEASUREMENTS = re.compile(
    r"(?<![a-z])(scl|qa|qa60|bqa|tci|aot|wvp|pvi|msk|mask|fmask|udm|udm2|preview|thumb|thumbnail"
    r"|quicklook|overview|clm|cloudmask)(?![a-z])",
    re.IGNORECASE,
)
_MOST_CLASSES = 30


def _candidates(folder: Path) -> list[Path]:
    entries = [path for path in folder.iterdir() if not path.name.startswith(".")]
    known = _ALWAYS_RASTER | _MAYBE_RASTER
    return sorted(
        (p for p in entries if p.suffix.lower() in known and p.is_file()), key=natural_order
    )


def has_rasters(folder: Path) -> bool:
    """Return whether any file in a folder is named like a raster."""
    return any(path.suffix for path in _candidates(folder))


def _kind(path: Path, neighbours: Collection[Path]) -> str:
    """Return 'imagery', 'composite', 'classes', 'derived' or 'other'."""
    try:
        with open_raster(path) as dataset:
            if not dataset.count:
                return "imagery" if dataset.subdatasets and path.suffix != ".gpkg" else "other"
            if not dataset.crs and path.suffix.lower() not in _ALWAYS_RASTER:
                return "other"
            joins_others = any(Path(name) in neighbours for name in dataset.files[1:])
            if joins_others or read_records(dataset).get("kind") in (
                "map",
                "confidence",
                "probabilities",
                "count",
            ):
                return "derived"
            if read_records(dataset).get("kind") == "imagery" and "method" in read_records(dataset):
                return "composite"
            if numbered_band(str(path)):
                return "imagery"
            if _NOT_MEASUREMENTS.search(path.stem):
                return "derived"
            if dataset.count > 1 or band_in_name(str(path)):
                return "imagery"
            return "classes" if len(np.unique(probe(dataset, 1))) <= _MOST_CLASSES else "imagery"
    except ImageryError:
        if path.suffix.lower() in _ALWAYS_RASTER:
            raise
        return "other"


def _family(path: Path) -> str:
    return re.sub(r"\d+", "#", path.name.casefold())


def imagery_in(
    folder: Path, exclude: Collection[Path], *, beside: bool = False
) -> tuple[list[Path], list[str]]:
    """Return the files of a folder that hold imagery, and a note of the rasters left out.

    A class map taken for a band would hand the classifier its answers, so those are left out. So
    are composites, if there are other scenes: here, or `beside` these files, when none need stay.
    """
    paths = [path for path in _candidates(folder) if path.resolve() not in exclude]
    kinds = {path: _kind(path, set(paths)) for path in paths}
    # A tile of open sea has as few values as a class map, but is named like the other tiles.
    families = {_family(path) for path in paths if kinds[path] == "imagery"}
    kept = [
        path
        for path, kind in kinds.items()
        if kind == "imagery" or (kind == "classes" and (not families or _family(path) in families))
    ]
    if not kept and not beside:
        kept = [path for path in paths if kinds[path] == "composite"]
    if not kept and not beside:
        inner = [sub.name for sub in sorted(folder.iterdir()) if sub.is_dir() and _candidates(sub)]
        hint = f" Give one of the folders inside it: {listing(inner)}." if inner else ""
        raise ImageryError(f"The folder {folder} holds no imagery.{hint}")
    if skipped := [path.name for path in paths if path not in kept and kinds[path] != "other"]:
        note = f"Left out {listing(skipped)}: maps, masks, composites and previews are not bands."
        return kept, [note]
    return kept, []
