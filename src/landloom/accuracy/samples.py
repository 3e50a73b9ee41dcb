"""The sample's file, and the blind copies that interpreters get.

The design lies in ordinary columns with short names, so it survives any save or export.
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

import geopandas
import numpy as np
import pandas as pd
from pyogrio.errors import DataLayerError, DataSourceError

from landloom.accuracy.drawing import Drawn
from landloom.accuracy.strata import Strata
from landloom.errors import TableError
from landloom.geodata.grid import LON_LAT
from landloom.geodata.tables import column_key
from landloom.geodata.vectors import Features, read_features
from landloom.legend import Legend

FORMAT_VERSION = 1
DESIGN_COLUMNS = (
    *("stratum", "st_rank", "st_points", "st_pixels", "st_area_ha", "st_class"),
    *("weight_ha", "incl_prob", "design"),
)
EXPORT_SUFFIXES = (".csv", ".kml")


@dataclass(frozen=True)
class Recipe:
    """What every row of a sample says of the whole.

    Attributes:
        kind: 'stratified', 'simple-random' or 'systematic'.
        seed: Of the draw.
        frame: A fingerprint of the pixels that were drawn from.
        hectares: Their area.
        strata: How many there are.
        first_size: The size asked for before any extension.
        version: Of the format.
    """

    kind: str
    seed: int
    frame: str
    hectares: float
    strata: int
    first_size: int
    version: int = FORMAT_VERSION

    @classmethod
    def of(cls, table: pd.DataFrame, name: str) -> "Recipe | None":
        """Return the recipe in a table's rows, or None if it is not one of Landloom's samples."""
        if (
            "design" not in table
            or not table["design"].astype(str).str.contains("first_size").any()
        ):
            return None
        texts = table["design"].fillna("").astype(str).unique()
        if len(texts) > 1 or (missing := [c for c in ("id", *DESIGN_COLUMNS) if c not in table]):
            cause = (
                "points that were not drawn with the rest"
                if len(texts) > 1
                else f"no column {missing[0]}"
            )
            raise TableError(f"The sample {name} has {cause}. Go back to the file as it was drawn.")
        try:
            fields = dict(part.split("=") for part in texts[0].split())
            if int(fields["version"]) > FORMAT_VERSION:
                raise TableError(f"{name} was drawn by a newer Landloom. Upgrade to open it.")
            return cls(**{key: kind(fields[key]) for key, kind in cls.__annotations__.items()})
        except (ValueError, TypeError, KeyError) as error:
            raise TableError(f"The column 'design' of {name} is damaged.") from error


def read_sample(source: Any, **options: Any) -> tuple[Features, Recipe | None]:
    """Read points, and their recipe if they are one of Landloom's samples, however it was saved."""
    features = read_features(source, **options)
    own = {column_key(name): name for name in ("id", "reference", *DESIGN_COLUMNS)}
    table = features.attributes.rename(columns=lambda name: own.get(column_key(name), name))
    recipe = None if table.columns.has_duplicates else Recipe.of(table, features.name)
    return replace(features, attributes=table) if recipe else features, recipe


def sample_table(
    drawn: Drawn, strata: Strata, legend: Legend, recipe: Recipe
) -> geopandas.GeoDataFrame:
    """Return the points in a random order that keeps each stratum's own, numbered from 1."""
    sizes, random = np.bincount(drawn.stratum), np.random.default_rng([recipe.seed, 1 << 30])
    # Strata advance in step, so that the first part of the list is itself a balanced sample.
    order = np.argsort((drawn.rank - random.random(len(drawn.rank))) / sizes[drawn.stratum])
    drawn = Drawn._make(column[order] for column in drawn)
    classes = pd.array(strata.classes(), dtype="Int64")
    columns = {
        "id": np.arange(len(order)) + 1,
        "reference": pd.array([None] * len(order), dtype="string"),
        "map_class": [legend.title(code) for code in drawn.code.tolist()],
        "map_code": drawn.code,
        "stratum": np.array(strata.names)[drawn.stratum],
        "st_rank": drawn.rank,
        "st_points": sizes[drawn.stratum],
        "st_pixels": strata.pixels[drawn.stratum],
        "st_area_ha": strata.hectares[drawn.stratum],
        "st_class": classes[drawn.stratum],
        "weight_ha": drawn.weight,
        "incl_prob": drawn.chance,
        "design": " ".join(f"{key}={value}" for key, value in asdict(recipe).items()),
    }
    return geopandas.GeoDataFrame(
        columns, geometry=geopandas.points_from_xy(*drawn.lon_lat.T), crs=LON_LAT
    )


def extended(table: geopandas.GeoDataFrame, old: pd.DataFrame) -> geopandas.GeoDataFrame:
    """Give the points of an earlier sample their ids and answers back, and number the rest on."""
    keys = ["stratum", "st_rank"]
    kept = [c for c in old if c in keys or c not in (*DESIGN_COLUMNS, "map_class", "map_code")]
    old = old[kept].astype({"st_rank": int, "id": int})
    merged = table.drop(columns=["id", *({"reference"} & set(kept))]).merge(
        old, how="left", on=keys
    )
    new = merged["id"].isna()
    merged.loc[new, "id"] = old["id"].max() + 1 + np.arange(new.sum())
    columns = [*table.columns, *(name for name in kept if name not in table)]
    return merged[columns].astype({"id": int}).sort_values("id", ignore_index=True)


def write_sample(table: geopandas.GeoDataFrame, path: Path) -> None:
    """Write the GeoPackage."""
    try:
        table.to_file(path, driver="GPKG")
    except (DataSourceError, DataLayerError) as error:
        raise OSError(5, f"the disk is full or failing ({error})", str(path)) from error


def write_blind(table: geopandas.GeoDataFrame, path: Path) -> None:
    """Write only the places and ids: as Collect Earth Online's plot file, or as KML."""
    rows: list[Any] = list(zip(table.geometry.x, table.geometry.y, table["id"], strict=True))
    if path.suffix.lower() == ".csv":
        lines = [f"{lon:.8f},{lat:.8f},{number}" for lon, lat, number in rows]
        path.write_text("\n".join(["LON,LAT,PLOTID", *lines, ""]), encoding="utf-8")
        return
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    for lon, lat, number in rows:
        placemark = SubElement(document, "Placemark")
        SubElement(placemark, "name").text = str(number)
        SubElement(SubElement(placemark, "Point"), "coordinates").text = f"{lon:.8f},{lat:.8f}"
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
