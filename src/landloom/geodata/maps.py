"""The map file: a COG that carries its legend and origin, with the side files that QGIS reads."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from numpy.typing import NDArray

from landloom.errors import ImageryError, OutputError
from landloom.geodata.cog import write_cog
from landloom.geodata.grid import Grid
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath, open_raster
from landloom.legend import Legend
from landloom.legend.colours import to_rgb

FORMAT_VERSION = 1
DOMAIN = "LANDLOOM"
"""The GDAL metadata domain that holds a map's records, each as JSON."""
_STYLE_MARK = 'generator="landloom"'


def map_encoding(legend: Legend) -> tuple[np.dtype[Any], int]:
    """Return the smallest data type for a legend's codes, and a nodata value outside them."""
    low, high = min(legend.codes), max(legend.codes)
    for dtype in (np.uint8, np.uint16, np.int16):
        limits = np.iinfo(dtype)
        spare = [value for value in (limits.min, limits.max) if value not in legend]
        if spare and limits.min <= low and high <= limits.max:
            return np.dtype(dtype), spare[0]
    return np.dtype(np.int32), np.iinfo(np.int32).min


def claim_raster(outputs: Outputs, destination: StrPath) -> Path:
    """Claim a GeoTIFF, and the side files of an earlier one, which would describe it wrongly."""
    if Path(destination).suffix.lower() not in (".tif", ".tiff"):
        raise OutputError(f"{destination} will be a GeoTIFF. End its name with .tif.")
    staged = outputs.claim(destination)
    for ending in (".aux.xml", ".ovr", ".msk"):
        outputs.claim(f"{destination}{ending}", replace=True)
    return staged


def write_records(dataset: Any, kind: str, records: Mapping[str, Any]) -> None:
    """Store what a raster is, and where it came from, inside it."""
    items = {"format_version": FORMAT_VERSION, "kind": kind, **records}
    dataset.update_tags(ns=DOMAIN, **{key: json.dumps(value) for key, value in items.items()})


def read_records(dataset: Any) -> dict[str, Any]:
    """Return what `write_records` stored; nothing for a raster made elsewhere."""
    records = {key: json.loads(value) for key, value in dataset.tags(ns=DOMAIN).items()}
    if records.get("format_version", 0) > FORMAT_VERSION:
        raise ImageryError(f"{dataset.name} was made by a newer Landloom. Upgrade to open it.")
    return records


def read_reduced(path: StrPath, shape: tuple[int, ...]) -> NDArray[Any]:
    """Return a whole map at a smaller size, by nearest neighbour."""
    with open_raster(path) as dataset:
        return dataset.read(1, out_shape=shape)


class MapFile:
    """A claimed map, with its attribute table and style.

    Attributes:
        staged: Where the GeoTIFF lies until the job's files are published.
    """

    def __init__(self, outputs: Outputs, destination: StrPath) -> None:
        self.staged = claim_raster(outputs, destination)
        style = Path(destination).with_suffix(".qml")
        ours = style.is_file() and _STYLE_MARK.encode() in style.read_bytes()
        self._style = None if outputs.is_input(style) else outputs.claim(style, replace=ours)

    @contextmanager
    def write(
        self,
        grid: Grid,
        legend: Legend,
        codes: Sequence[int],
        records: Mapping[str, Any],
        workers: int,
    ) -> Iterator[Any]:
        """Yield the dataset to fill. `codes` are those of the legend that can occur."""
        dtype, nodata = map_encoding(legend)
        with write_cog(
            self.staged, grid, count=1, dtype=dtype, nodata=nodata, workers=workers
        ) as dataset:
            dataset.set_band_description(1, "class")
            if dtype.kind == "u":  # GeoTIFF has no colour table for the other types
                colours = {entry.code: (*to_rgb(entry.colour), 255) for entry in legend}
                dataset.write_colormap(1, {**colours, nodata: (0, 0, 0, 0)})
            dataset.update_tags(1, **{f"CLASS_{code}": legend.title(code) for code in codes})
            write_records(dataset, "map", {"legend": legend.to_records(), **records})
            yield dataset
        _write_xml(_attribute_table(legend, codes), Path(f"{self.staged}.aux.xml"))
        if self._style:
            _write_xml(_style(legend, codes), self._style)


def _write_xml(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, encoding="utf-8")


def _attribute_table(legend: Legend, codes: Sequence[int]) -> Element:
    root = Element("PAMDataset")
    band = SubElement(root, "PAMRasterBand", band="1")
    if min(codes) >= 0 and max(codes) <= 65_535:
        names = SubElement(band, "CategoryNames")  # indexed by pixel value
        for value in range(max(codes) + 1):
            SubElement(names, "Category").text = legend.title(value) if value in codes else ""
    table = SubElement(band, "GDALRasterAttributeTable", tableType="thematic")
    # Name, GDALRATFieldType and GDALRATFieldUsage, as gdal.h numbers them.
    fields = [("Value", 0, 5), ("Class", 2, 2), ("Red", 0, 6), ("Green", 0, 7), ("Blue", 0, 8)]
    for index, facts in enumerate(fields):
        field = SubElement(table, "FieldDefn", index=str(index))
        for tag, fact in zip(("Name", "Type", "Usage"), facts, strict=True):
            SubElement(field, tag).text = str(fact)
    for index, code in enumerate(codes):
        row = SubElement(table, "Row", index=str(index))
        for cell in (code, legend.title(code), *to_rgb(legend[code].colour)):
            SubElement(row, "F").text = str(cell)
    return root


def _style(legend: Legend, codes: Sequence[int]) -> Element:
    root = Element("qgis", version="3.22", styleCategories="Symbology", generator="landloom")
    settings = {"type": "paletted", "band": "1", "opacity": "1", "alphaBand": "-1"}
    renderer = SubElement(SubElement(root, "pipe"), "rasterrenderer", settings)
    palette = SubElement(renderer, "colorPalette")
    for code in codes:
        entry = {"value": str(code), "color": legend[code].colour, "label": legend.title(code)}
        SubElement(palette, "paletteEntry", entry, alpha="255")
    return root
