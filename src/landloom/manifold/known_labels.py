"""Classes that patches have from elsewhere: folder names, a table of ids, shapes or a map."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from pyproj import Transformer
from rasterio.windows import Window

from landloom.errors import LabelError, TableError, counted, listing
from landloom.geodata.class_column import ClassColumn, Label, parse_column, read_class_column
from landloom.geodata.class_maps import open_map
from landloom.geodata.coordinates import place_columns, table_geometry
from landloom.geodata.grid import LON_LAT, overlap
from landloom.geodata.labels import RasterLabels, ShapeLabels, read_labels
from landloom.geodata.rasters import StrPath, open_raster
from landloom.geodata.regrid import read_pixels
from landloom.geodata.tables import TABLE_SUFFIXES, Table, find_column, read_table
from landloom.manifold.matching import match_ids
from landloom.manifold.patches.base import Corners
from landloom.manifold.space import Rows

_IDS = (
    "id",
    "patchid",
    "patch",
    "path",
    "filepath",
    "filename",
    "file",
    "image",
    "picture",
    "imageid",
    "imagename",
    "name",
)
_PREDICTED = ("prediction", "predicted", "pred", "predictedclass", "predictedlabel")
_SCENE_ID = re.compile(r"r\d+_c\d+")
_LATTICE, _CHUNK, _BLOCK = 7, 20_000, 1024


@dataclass(frozen=True)
class PatchList:
    """Each patch's id, the name of its source, and its place if any is known."""

    ids: list[str]
    sources: list[str]
    corners: Corners | None


@dataclass(frozen=True)
class Known:
    """A label or None for each patch, the names of integer labels, and what was left out."""

    labels: list[Label | None]
    names: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def from_folders(ids: list[str]) -> Known:
    """Take each picture's class from the folder that holds it."""
    column = parse_column("folder", pd.Series([PurePosixPath(name).parent.name for name in ids]))
    if not column.distinct:
        raise LabelError(
            "The pictures are not in a folder for each class, so no labels were found."
        )
    return Known(column.labels)


def _prefixed(sources: list[str], ids: list[str]) -> list[str]:
    return [f"{source}/{name}" for source, name in zip(sources, ids, strict=True)]


def _is_elsewhere(table: Table, corners: Corners, lines: Rows, path: Path) -> bool:
    """Whether a table's own places belie the patches that its ids matched."""
    columns, degrees = place_columns(table.columns)
    if not degrees:
        return False
    given = shapely.centroid(table_geometry(table, columns, str(path))[lines])
    gaps = np.column_stack([shapely.get_x(given), shapely.get_y(given)]) - corners.mean(axis=1)
    return bool((np.abs((gaps + 180) % 360 - 180) > np.ptp(corners, axis=1) / 8).any())


def _match(table: Table, patches: PatchList, path: Path) -> tuple[str, list[str], Rows]:
    """Return the column that names most patches, its ids, and each patch's row in it or -1."""
    sources = table.column(find_column(table.columns, ["source"]))
    by_source, options = set(sources) & set(patches.sources), []
    wanted = _prefixed(patches.sources, patches.ids) if by_source else patches.ids
    for name in dict.fromkeys(filter(None, (find_column(table.columns, [key]) for key in _IDS))):
        given = _prefixed(sources, table.column(name)) if by_source else table.column(name)
        lines = {patch: line for line, patch in enumerate(given)}
        options.append((name, given, np.array([*lines.values(), -1])[match_ids(wanted, [*lines])]))
    name, given, rows = max(options, key=lambda option: (option[2] >= 0).sum())
    # Every scene has a patch r0_c0, whatever its place and the size of its patches.
    if patches.corners is not None and _SCENE_ID.fullmatch(patches.ids[0]):
        other_scene = any(sources) and not by_source
        if other_scene or _is_elsewhere(table, patches.corners[rows >= 0], rows[rows >= 0], path):
            rows[:] = -1
    return name, given, rows


def _class_column(
    others: pd.DataFrame, column: str | None, predicted: bool, path: Path
) -> ClassColumn:
    """Of a table with labels and predictions side by side, take the kind that is wanted."""
    if not column and (guessed := find_column(others, _PREDICTED)):
        column, others = (guessed, others) if predicted else (None, others.drop(columns=guessed))
    return read_class_column(others, column, str(path))


def _by_id(
    table: Table, patches: PatchList, column: str | None, predicted: bool, path: Path
) -> Known | None:
    name, given, rows = _match(table, patches, path)
    if not (rows >= 0).any():
        return None
    others = pd.DataFrame(table.rows, columns=table.columns).drop(columns=[name])
    classes = _class_column(others, column, predicted, path)
    labels: dict[str, Label] = {}
    for patch, label, line in zip(given, classes.labels, table.lines, strict=True):
        if label is not None and labels.setdefault(patch, label) != label:
            raise LabelError(f"Line {line} of {path} gives {patch} a second class. Keep one.")
    strays = sorted(set(given) - {given[row] for row in rows if row >= 0})
    notes = [f"No patch has {counted(len(strays), 'id')} of {path.name}: {listing(strays, 5)}."]
    found = [labels.get(given[row]) if row >= 0 else None for row in rows]
    return Known(found, classes.names, notes if strays else [])


def _majority(corners: Corners, look_up: Callable[[Any, Any], NDArray[Any]], crs: str) -> Any:
    """Return the value under more than half of a lattice of points in each patch, or NaN."""
    down, across = ((np.indices((_LATTICE, _LATTICE)) + 0.5) / _LATTICE).reshape(2, -1)
    weights = np.array(
        [(1 - across) * (1 - down), across * (1 - down), across * down, (1 - across) * down]
    )
    project, found = Transformer.from_crs(LON_LAT, crs, always_xy=True).transform, []
    for start in range(0, len(corners), _CHUNK):
        lons, lats = np.moveaxis(corners[start : start + _CHUNK], 2, 0) @ weights
        values = np.sort(look_up(*project(lons.ravel(), lats.ravel())).reshape(lons.shape), axis=1)
        middle = values[:, _LATTICE**2 // 2]  # a majority always covers the middle
        found.append(np.where((values == middle[:, None]).mean(axis=1) > 0.5, middle, np.nan))
    return np.concatenate(found)


def _agreed(places: NDArray[Any], values: NDArray[Any], count: int) -> NDArray[np.float64]:
    """Return the one value that each place was given; NaN for none, or for several."""
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(low, places, values)
    np.maximum.at(high, places, values)
    return np.where(low == high, low, np.nan)


def _under_shapes(labels: ShapeLabels, corners: Corners) -> Known:
    codes, distinct = pd.factorize(pd.Series(labels.labels))
    shapes, crs = labels.features.shapes, labels.features.crs
    if not crs:
        raise LabelError(f"{labels.path} does not say its CRS. Give longitudes and latitudes.")
    areal = shapely.get_dimensions(shapes) == 2
    polygons = shapely.make_valid(shapes[areal])

    def look_up(xs: Any, ys: Any) -> Any:
        hit, points = shapely.STRtree(shapely.points(xs, ys)).query(polygons, "intersects")
        return _agreed(points, codes[areal][hit], len(xs))

    found = _majority(corners, look_up, crs) if areal.any() else np.full(len(corners), np.nan)
    if not areal.all():
        rings = Transformer.from_crs(LON_LAT, crs, always_xy=True).transform(*corners.T)
        placed = np.flatnonzero(np.isfinite(rings).all(axis=(0, 1)))
        tree = shapely.STRtree(shapely.polygons(np.array(rings).T[placed]))
        hit, patches = tree.query(shapes[~areal], "intersects")
        pointed = _agreed(placed[patches], codes[~areal][hit], len(corners))
        found = np.where(np.isnan(found), pointed, found)
    values = distinct.tolist()
    return Known(
        [None if np.isnan(c) else values[int(c)] for c in found], labels.names, labels.notes
    )


def _under_raster(labels: RasterLabels, corners: Corners) -> Known:
    raster, grid = labels.raster, labels.raster.grid

    def look_up(xs: Any, ys: Any) -> Any:
        with np.errstate(invalid="ignore"):
            columns, rows = np.floor(~grid.transform @ (xs, ys))
        on = np.flatnonzero(
            (columns >= 0) & (columns < grid.width) & (rows >= 0) & (rows < grid.height)
        )
        columns, rows, values = (
            columns[on].astype(int),
            rows[on].astype(int),
            np.full(len(xs), np.nan),
        )
        for (top, left), own in (
            pd.Series(on).groupby([rows // _BLOCK, columns // _BLOCK]).indices.items()
        ):
            window = overlap(Window(left * _BLOCK, top * _BLOCK, _BLOCK, _BLOCK), grid.window)
            block, valid = read_pixels(dataset, raster, window)
            at = (rows[own] % _BLOCK, columns[own] % _BLOCK)
            values[on[own]] = np.where(valid[at], block[0][at], np.nan)
        return values

    with open_raster(raster.path) as dataset:
        found = _majority(corners, look_up, grid.crs)
    if (found % 1 > 0).any():
        raise LabelError(f"{raster.path} holds fractions, not the codes of classes.")
    legend = open_map(raster.path).known
    names = {entry.code: entry.name for entry in legend or ()}
    return Known([None if np.isnan(code) else int(code) for code in found], names)


def _has_ids(header: Collection[str]) -> bool:
    return find_column(header, _IDS) is not None


def from_file(
    source: StrPath, patches: PatchList, column: str | None = None, *, predicted: bool = False
) -> Known:
    """Read a table with patches' ids or, for patches with a place, anything `read_labels` reads.

    A patch takes the class that covers more than half of it, or that all points in it share.
    """
    path, table, corners = Path(source), None, patches.corners
    if path.suffix.lower() in TABLE_SUFFIXES:
        try:
            table = read_table(path, _has_ids, needs="a column 'id' and a column of classes")
        except TableError as error:
            if corners is None or "no header row" not in str(error):
                raise
    known = _by_id(table, patches, column, predicted, path) if table else None
    if not known and table and (corners is None or not place_columns(table.columns)[0]):
        raise LabelError(
            f"No id in {path} names exactly one patch. The patches' ids are like "
            f"{listing(patches.ids[:2])}, in the source {listing(dict.fromkeys(patches.sources))}. "
            "Where scenes share ids, a column 'source' says which is meant."
        )
    if not known:
        if corners is None:
            raise LabelError(
                f"These patches have no place, so {path} cannot label them. "
                "Give a table of ids and classes."
            )
        labels = read_labels(path, column=column)
        known = (
            _under_raster(labels, corners)
            if isinstance(labels, RasterLabels)
            else _under_shapes(labels, corners)
        )
    if all(label is None for label in known.labels):
        raise LabelError(
            f"{path} labels no patch. A class must cover most of one, or be a point in it."
        )
    return known
