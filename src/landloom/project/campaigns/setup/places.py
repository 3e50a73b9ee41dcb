"""Tasks from a file of points or plots."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from landloom.accuracy.samples import read_sample
from landloom.errors import CampaignError, listing
from landloom.geodata.coordinates import parse_number, place_columns
from landloom.geodata.grid import LON_LAT
from landloom.geodata.placing import repair
from landloom.geodata.tables import TABLE_SUFFIXES, cell_text, column_key, find_column, read_table
from landloom.geodata.vectors import Features, Shapes
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.setup.batches import Batch, choose_column
from landloom.project.campaigns.setup.forms import MAX_TASKS, FileForm

MAX_CORNERS, MAX_DEGREES, MAX_NAME = 10_000, 2, 200
_IDS = "plotid id pointid taskid task siteid sampleid plot point".split()
_NAMES = "filename file photo picture image photograph name".split()


def _plain(value: Any) -> Any:
    """Return a cell as JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    columns = list(table.columns)
    return [dict(zip(columns, map(_plain, row), strict=True)) for row in rows]


def _id_columns(table: pd.DataFrame, wanted: str | None, owner: str) -> list[str]:
    if wanted:
        return [choose_column(list(table), wanted, owner)]
    if column := find_column(table, _IDS):
        within = find_column(table, ["sampleid"])  # Collect Earth Online's samples of a plot
        several = within and within != column and table[column].duplicated().any()
        return [column, within] if within and several else [column]
    column = find_column(table, _NAMES)
    return [column] if column and table[column].map(cell_text).is_unique else []


def _names(
    records: list[dict[str, Any]], columns: list[str], lines: Sequence[int], owner: str, unit: str
) -> list[str]:
    if not columns:
        return [str(number) for number in range(1, len(records) + 1)]
    names = ["-".join(cell_text(record[column]) for column in columns) for record in records]
    pairs, title = list(zip(names, lines, strict=True)), "' and '".join(columns)
    if bad := [line for name, line in pairs if not 0 < len(name) <= MAX_NAME]:
        raise CampaignError(
            f"In {owner}, '{title}' is empty, or longer than {MAX_NAME} characters, on {unit} "
            f"{listing(bad, 6)}. Every row needs a name."
        )
    if len(counts := Counter(names)) < len(names):
        twins = defaultdict(list)
        for name, line in pairs:
            if counts[name] > 1:
                twins[name].append(line)
        told = listing((f"'{name}' on {unit}s {listing(on, 4)}" for name, on in twins.items()), 3)
        raise CampaignError(
            f"In {owner}, '{title}' repeats: {told}. Give each row a name of its own, or "
            "choose another column as 'id'."
        )
    return names


def _refuse(features: Features, bad: NDArray[np.bool_], problem: str) -> None:
    if bad.any():
        raise CampaignError(f"In {features.name}, {features.which(bad)}: {problem}.")


def _in_degrees(features: Features, notes: list[str]) -> Shapes:
    shapes = features.shapes
    _refuse(features, shapely.is_missing(shapes) | shapely.is_empty(shapes), "there is no place")
    if features.crs:
        shapes = geopandas.GeoSeries(shapes, crs=features.crs).to_crs(LON_LAT).to_numpy()
    else:
        notes.append(f"The x and y of {features.name} were taken as longitude and latitude.")
    _refuse(
        features,
        ~(np.abs(shapely.bounds(shapes)) <= (180, 90, 180, 90)).all(axis=1),
        "this is no longitude and latitude. Are they swapped? If they are not in degrees, give "
        "'crs', such as EPSG:32719",
    )
    return repair(shapely.force_2d(shapes))[0]


def _places(features: Features, notes: list[str]) -> tuple[list[list[float]], list[Any]]:
    """Return each row's longitude and latitude, and its outline if it is a plot."""
    shapes = _in_degrees(features, notes)
    corners, kinds = shapely.get_num_coordinates(shapes), shapely.get_type_id(shapes)
    is_plot = np.isin(kinds, (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON))
    is_plot &= corners > 0
    _refuse(features, ~is_plot & (corners != 1), "a task is one point or a polygon with an area")
    _refuse(features, corners > MAX_CORNERS, f"a plot has at most {MAX_CORNERS:,} corners")
    bounds = shapely.bounds(shapes)
    wide = (bounds[:, 2:] - bounds[:, :2]).max(axis=1) > MAX_DEGREES
    _refuse(features, wide, f"a plot is at most {MAX_DEGREES} degrees across")
    middles = shapely.centroid(shapes)
    astray = is_plot & ~shapely.intersects(shapes, middles)
    middles[astray] = shapely.point_on_surface(shapes[astray])
    outlines = [
        shapely.geometry.mapping(shape) if plot else None
        for shape, plot in zip(shapes, is_plot, strict=True)
    ]
    return shapely.get_coordinates(middles).tolist(), outlines


def _plot_metres(first: dict[str, Any], is_sample: bool) -> float | None:
    """A sample's points stand for pixels, and Collect Earth Online's exports give a size."""

    def number(column: str | None) -> float:
        return parse_number(cell_text(first[column or ""]))

    try:
        if is_sample:
            return round(math.sqrt(1e4 * number("st_area_ha") / number("st_pixels")), 1) or None
        return size if 0.1 <= (size := number(find_column(first, ["sizem"]))) <= 1e5 else None
    except (KeyError, ValueError, ZeroDivisionError):
        return None


def read_places(path: Path, layer: str | None, form: FileForm, notes: list[str]) -> Batch:
    """Read points, plots or a probability sample, with all their columns."""
    features, recipe = read_sample(path, layer=layer, crs=form.crs or None)
    table, name = features.attributes, features.name
    if len(table) > MAX_TASKS:
        raise CampaignError(f"{name} has {len(table):,} rows, and the limit is {MAX_TASKS:,}.")
    ids, records = _id_columns(table, form.id or ("id" if recipe else None), name), _records(table)
    names = _names(records, ids, list(table.index), name, features.unit)
    tasks = [
        NewTask(own, lon, lat, outline=outline, extra=extra)
        for own, (lon, lat), outline, extra in zip(
            names, *_places(features, notes), records, strict=True
        )
    ]
    batch = Batch(
        name, "sample" if recipe else "points", tasks, list(table), ids[0] if ids else None
    )
    batch.plot_metres = _plot_metres(records[0], bool(recipe))
    return batch


def read_sheet(path: Path, layer: str | None, form: FileForm) -> Batch | None:
    """Read a table that names tasks; None if the file gives places instead."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return None
    keys = [column_key(form.id)] if form.id else [*_IDS, *_NAMES]
    table = read_table(
        path,
        lambda row: bool(place_columns(row)[0] or find_column(row, keys)),
        needs=f"the column '{form.id or 'id'}' for the tasks' names, or 'longitude' and 'latitude'",
        sheet=layer,
    )
    if place_columns(table.columns)[0]:
        return None
    records = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    column = find_column(table.columns, keys) or ""
    ids = _id_columns(pd.DataFrame(records), form.id, path.name) or [column]
    names = _names(records, ids, table.lines, path.name, "line")
    tasks = [NewTask(name, extra=record) for name, record in zip(names, records, strict=True)]
    return Batch(path.name, "table", tasks, table.columns, ids[0])
