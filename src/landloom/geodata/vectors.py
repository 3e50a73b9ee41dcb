"""Points and polygons from any vector file or table."""

import re
import warnings
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import geopandas
import numpy as np
import pandas as pd
import pyogrio
from numpy.typing import NDArray
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS
from pyproj.exceptions import ProjError

from landloom.errors import OptionError, TableError, listing
from landloom.geodata.coordinates import NEEDED, place_columns, table_geometry
from landloom.geodata.grid import LON_LAT
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import (
    MAX_BYTES,
    TABLE_SUFFIXES,
    Table,
    cell_text,
    column_key,
    read_bytes,
    read_table,
)

FOLDER = "folder"
"""The column that holds the name of a KML placemark's folder."""
_KML_OWN_FIELDS = "id timestamp begin end altitudeMode tessellate extrude visibility drawOrder icon"
_BOUNDARIES = ("roi", "aoi", "boundary", "studyarea")
_UNREADABLE = (
    DataSourceError,
    DataLayerError,
    zipfile.BadZipFile,
    ElementTree.ParseError,
    UnicodeError,
)
_ZIPPED_SUFFIXES = (".shp", ".gpkg", ".geojson", ".kml")

Shapes = NDArray[np.object_]


@dataclass(frozen=True)
class Features:
    """Shapes with their attributes.

    Attributes:
        name: What to call the source in messages.
        shapes: Shapely geometries; None where one is missing.
        attributes: A row for each shape, indexed by its line or position in the source.
        crs: None for a table with plain x and y, which cannot say what it is in.
        unit: What the index counts: 'line' or 'feature'.
    """

    name: str
    shapes: Shapes
    attributes: pd.DataFrame
    crs: str | None
    unit: str = "feature"

    def keep(self, chosen: NDArray[np.bool_]) -> "Features":
        return replace(self, shapes=self.shapes[chosen], attributes=self.attributes[chosen])

    def which(self, chosen: NDArray[np.bool_]) -> str:
        """Point to some of the features, as in 'lines 4, 17'."""
        numbers = self.attributes.index[chosen]
        return f"{self.unit}{'s' * (len(numbers) > 1)} {listing(numbers, 6)}"


def read_features(
    source: StrPath | pd.DataFrame, *, layer: str | None = None, crs: Any = None
) -> Features:
    """Read a vector file, a table with coordinates, or a data frame of either kind.

    Args:
        source: The file or frame.
        layer: The layer, sheet or zipped file, where there are several.
        crs: The CRS that the coordinates are in, if the source says none or the wrong one.
    """
    try:
        stated = None if crs is None else CRS.from_user_input(crs).to_wkt()
    except ProjError as error:
        raise OptionError(f"'{crs}' is not a CRS. Write it like EPSG:32610.") from error
    if isinstance(source, geopandas.GeoDataFrame):
        return _from_frame(source, "the data frame", stated)
    if isinstance(source, pd.DataFrame):
        cells = source.astype(object).where(source.notna(), None).map(cell_text)
        table = Table(
            list(map(str, source)), cells.to_numpy().tolist(), [*range(1, len(cells) + 1)]
        )
        return _from_table(table, "the data frame", stated)
    path = Path(source)
    if path.suffix.lower() in TABLE_SUFFIXES:
        table = read_table(path, lambda row: bool(place_columns(row)[0]), needs=NEEDED, sheet=layer)
        return _from_table(table, path.name, stated)
    if not path.exists():
        raise TableError(f"There is no file {path}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # GDAL's remarks on rings, ids and dates
            return _from_frame(_read_vector(path, layer), path.name, stated)
    except _UNREADABLE as error:
        cause = str(error).split(";")[0].split(" Set SHAPE_RESTORE_SHX")[0].rstrip(".")
        raise TableError(f"{path} cannot be read as points or polygons: {cause}.") from error


def _from_table(table: Table, name: str, crs: str | None) -> Features:
    columns, degrees = place_columns(table.columns)
    if not columns:
        raise TableError(f"There are no columns in {name} with {NEEDED}.")
    attributes = pd.DataFrame(table.rows, table.lines, table.columns).drop(columns=columns)
    shapes = table_geometry(table, columns, name)
    return Features(name, shapes, attributes, crs or (LON_LAT if degrees else None), "line")


def _from_frame(frame: geopandas.GeoDataFrame, name: str, crs: str | None) -> Features:
    if frame.empty:
        raise TableError(f"There are no features in {name}.")
    if not crs and not (frame.crs and (frame.crs.is_projected or frame.crs.is_geographic)):
        raise TableError(
            f"There is no coordinate reference system (CRS) in {name}; a shapefile keeps it in its "
            ".prj file. Assign it in a GIS or, for labels, add --labels-crs EPSG:code."
        )
    attributes = pd.DataFrame(frame.drop(columns=frame.geometry.name)).rename(columns=str)
    attributes.index = range(1, len(frame) + 1)
    return Features(name, frame.geometry.to_numpy(), attributes, crs or frame.crs.to_wkt())


def _only(path: Path, options: list[str], wanted: str | None) -> str:
    chosen = [option for option in options if wanted in (None, option, Path(option).stem)]
    if not options:
        raise TableError(f"{path} holds no points or polygons.")
    if len(chosen) != 1:
        raise TableError(f"{path} holds the layers {listing(options)}. Choose one with --layer.")
    return chosen[0]


def _read_vector(path: Path, layer: str | None) -> geopandas.GeoDataFrame:
    address = str(path)
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
        if members := [name for name in names if name.lower().endswith(_ZIPPED_SUFFIXES)]:
            address = f"/vsizip/{path.resolve().as_posix()}/{_only(path, members, layer)}"
            layer = layer if address.lower().endswith(".gpkg") and len(members) == 1 else None
    layers = [name for name, geometry in pyogrio.list_layers(address) if geometry]

    def read(name: str | int) -> geopandas.GeoDataFrame:
        return pyogrio.read_dataframe(address, layer=name, force_2d=True, on_invalid="fix")

    if not address.lower().endswith((".kml", ".kmz")) or not layers:
        return read(_only(path, layers, layer))
    classes = _class_folders(path)
    folders = [
        read(index).assign(**{FOLDER: classes.get(re.sub(r" \(#\d+\)$", "", name).strip())})
        for index, name in enumerate(layers)
    ]
    frame = pd.concat([folder for folder in folders if len(folder)] or folders, ignore_index=True)
    return frame.drop(columns=_KML_OWN_FIELDS.split(), errors="ignore")


def _class_folders(path: Path) -> dict[str, str]:
    """Return the folders that name a class, by GDAL's name for each, which hides their nesting.

    A folder that wraps all the others names the project, and what lies loose in it is no class.
    """
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            member = next(name for name in archive.namelist() if name.lower().endswith(".kml"))
            with archive.open(member) as stream:
                root = ElementTree.fromstring(stream.read(MAX_BYTES))
    else:
        root = ElementTree.fromstring(read_bytes(path))
    total = len(root.findall(".//{*}Placemark"))
    names = [
        folder.findtext("{*}name", "")
        for folder in root.iterfind(".//*[{*}Placemark]")
        if len(folder.findall(".//{*}Placemark")) < total
    ]
    return {name.strip(): name for name in names if name and column_key(name) not in _BOUNDARIES}
