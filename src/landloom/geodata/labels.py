"""Reading labelled places: shapes with a class each, or a raster of class codes."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import shapely

from landloom.errors import ImageryError, LabelError, counted, listing
from landloom.geodata.class_column import Label, read_class_column
from landloom.geodata.maps import read_records
from landloom.geodata.rasters import Raster, StrPath, open_raster
from landloom.geodata.tables import TABLE_SUFFIXES, find_column
from landloom.geodata.vectors import Features, read_features
from landloom.legend import MAX_CLASSES, Legend

_VECTOR_SUFFIXES = (".shp", ".zip", ".geojson", ".json", ".kml", ".kmz", ".gml", ".fgb")
_RASTER_SUFFIXES = (".tif", ".tiff", ".jp2", ".img", ".asc", ".png")


@dataclass(frozen=True)
class ShapeLabels:
    """Points and polygons, each with a class.

    Attributes:
        features: Only those that have a shape and a class.
        labels: One for each feature: all integers, or all text.
        names: The names of integer labels, where the source gives them.
        column: Where the labels came from.
        notes: What was left out or tidied, in sentences.
        path: The file, if there was one.
    """

    features: Features
    labels: list[Label]
    names: dict[int, str]
    column: str
    notes: list[str]
    path: str | None


@dataclass(frozen=True)
class RasterLabels:
    """A raster whose values are class codes, and the legend that it carries, if any."""

    raster: Raster
    legend: Legend | None

    @property
    def path(self) -> str:
        return self.raster.path


Labels = ShapeLabels | RasterLabels
LabelSource: TypeAlias = Labels | StrPath | pd.DataFrame


def read_labels(
    source: LabelSource, *, column: str | None = None, layer: str | None = None, crs: Any = None
) -> Labels:
    """Read training labels.

    Args:
        source: A vector file, a table with coordinates, a data frame, or a raster of class codes.
        column: The column of classes; by default, the only plausible one.
        layer: The layer, sheet or zipped file, where there are several.
        crs: The CRS of points and polygons, if the source says none or the wrong one.
    """
    if isinstance(source, Labels):
        return source
    path = None if isinstance(source, pd.DataFrame) else Path(source)
    if path and path.suffix.lower() not in (*_VECTOR_SUFFIXES, *TABLE_SUFFIXES):
        try:
            return _read_raster(path)
        except ImageryError:  # GeoPackage and some other formats hold either kind
            if path.suffix.lower() in _RASTER_SUFFIXES:
                raise
    return _classed(read_features(source, layer=layer, crs=crs), column, path)


def _read_raster(path: Path) -> RasterLabels:
    with open_raster(path) as dataset:
        if dataset.count > 1:
            raise LabelError(f"{path} has {dataset.count} bands. A label raster has one, of codes.")
        if not dataset.count:
            raise ImageryError(f"{path} holds no raster bands.")
        legend = read_records(dataset).get("legend")
        return RasterLabels(Raster.of(dataset), Legend.from_records(legend) if legend else None)


def _classed(features: Features, wanted: str | None, path: Path | None) -> ShapeLabels:
    column = read_class_column(features.attributes, wanted, features.name)
    if len(column.distinct) > MAX_CLASSES:
        raise LabelError(
            f"'{column.name}' in {features.name} has {len(column.distinct):,} different values, "
            f"more than the limit of {MAX_CLASSES:,} classes. Choose another with --column."
        )
    unplaced = shapely.is_missing(features.shapes) | shapely.is_empty(features.shapes)
    unlabelled = np.array([label is None for label in column.labels]) & ~unplaced
    notes = [
        f"Dropped {counted(int(lacks.sum()), 'label')} with no {what} ({features.which(lacks)})."
        for what, lacks in (("coordinates", unplaced), ("class", unlabelled))
        if lacks.any()
    ]
    if column.respelled:
        spellings = listing(f"'{text}'" for text in column.respelled)
        notes.append(f"Read {spellings} as the same class as its usual spelling.")
    usable = ~unplaced & ~unlabelled
    if not usable.any():
        raise LabelError(f"Nothing in {features.name} has both a place and a '{column.name}'.")
    labels = [
        label for label, ok in zip(column.labels, usable, strict=True) if ok and label is not None
    ]
    name = None if path is None else str(path)
    return ShapeLabels(features.keep(usable), labels, column.names, column.name, notes, name)


def of_period(labels: ShapeLabels, start: date, end: date) -> ShapeLabels:
    """Keep the labels that hold for most of a period, if they say from when to when they do."""
    table = labels.features.attributes
    names = [find_column(table, own) for own in (["from", "startdate"], ["to", "enddate"])]
    if not all(names):
        return labels
    first, last = (
        pd.to_datetime(table[n].astype(str).str[:10], "coerce", format="ISO8601") for n in names
    )
    shared = last.clip(upper=pd.Timestamp(end)) - first.clip(lower=pd.Timestamp(start))
    other = (2 * shared < (last - first).clip(upper=pd.Timedelta(end - start))).to_numpy()
    if other.all():
        raise LabelError(
            f"No label of {labels.features.name} is of {start} to {end}, "
            f"by '{names[0]}' and '{names[1]}'."
        )
    notes = [f"Left out {counted(int(other.sum()), 'label')} of other periods."] * int(other.any())
    kept = list(compress(labels.labels, ~other))
    return replace(
        labels, features=labels.features.keep(~other), labels=kept, notes=labels.notes + notes
    )
