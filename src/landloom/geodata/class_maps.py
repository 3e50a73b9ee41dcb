"""Opening a land-cover map, made here or elsewhere, in one file or in tiles."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

from landloom.errors import ImageryError, LegendError, listing
from landloom.geodata.legends import read_legend
from landloom.geodata.maps import read_records
from landloom.geodata.rasters import Raster, StrPath, open_raster, with_nodata
from landloom.legend import LandClass, Legend

_MEANS_EMPTY = re.compile(
    r"no[ _-]?data|unclassified|background|unlabell?ed|none|\d+", re.IGNORECASE
)


@dataclass(frozen=True)
class ClassMap:
    """A map of class codes. Its tiles keep their own grids; where they overlap, the first counts.

    Attributes:
        tiles: The files.
        records: Each one's Landloom records; empty for a map made elsewhere.
        known: The classes that the files or the user name, if any.
        colours: The colour table, for classes that have no name.
    """

    tiles: tuple[Raster, ...]
    records: tuple[dict[str, Any], ...]
    known: Legend | None
    colours: dict[int, str]

    @property
    def name(self) -> str:
        return listing((tile.name for tile in self.tiles), 3)

    @property
    def paths(self) -> list[str]:
        return [tile.path for tile in self.tiles]

    def legend(self, codes: Iterable[int]) -> Legend:
        """Return the known classes and, named by their numbers, any others among these codes."""
        others = sorted(set(codes) - set(self.known.codes if self.known else ()))
        unnamed = (LandClass(code, str(code), self.colours.get(code, "")) for code in others)
        return Legend([*(self.known or ()), *unnamed])

    def companions(self) -> list[str]:
        """Return each tile's probabilities, or else its confidence, if all still lie beside it."""
        for kind in ("probabilities", "confidence"):
            names = [record.get("companions", {}).get(kind) for record in self.records]
            paths = [Path(t.path).parent / str(n) for t, n in zip(self.tiles, names, strict=True)]
            if all(names) and all(path.is_file() for path in paths):
                return list(map(str, paths))
        return []


MapSource = ClassMap | StrPath | Iterable[StrPath]


def _names_in(dataset: Any) -> dict[int, str]:
    """Return class names from GDAL's side file, or from a 'legend' tag such as WorldCover's."""
    names = dict(
        re.findall(r"^(\d+)\s+(\S.*?)\s*$", dataset.tags().get("legend", ""), re.MULTILINE)
    )
    side = Path(f"{dataset.name}.aux.xml")
    root = ElementTree.parse(side).getroot() if side.is_file() else ElementTree.Element("none")
    names |= {code: entry.text for code, entry in enumerate(root.iter("Category")) if entry.text}
    fields = [(f.findtext("Usage"), f.findtext("Type")) for f in root.iter("FieldDefn")]
    values = [index for index, (usage, _) in enumerate(fields) if usage == "5"]
    texts = sorted(
        (i for i, f in enumerate(fields) if f[1] == "2"), key=lambda i: fields[i][0] != "2"
    )
    for row in root.iter("Row") if values and texts else ():
        names[row[values[0]].text] = row[texts[0]].text
    return {int(float(code)): name for code, name in names.items() if code is not None and name}


def _own_legend(dataset: Any, colours: dict[int, str]) -> Legend | None:
    if records := read_records(dataset).get("legend"):
        return Legend.from_records(records)
    try:
        if names := _names_in(dataset):
            return Legend(
                LandClass(code, name, colours.get(code, "")) for code, name in names.items()
            )
        style = Path(dataset.name).with_suffix(".qml")
        return read_legend(style) if style.is_file() else None
    except (LegendError, ElementTree.ParseError, ValueError, IndexError):
        return None  # side files may describe anything; the map then goes by its codes


def _colours(dataset: Any) -> dict[int, str]:
    if dataset.colorinterp[0].name != "palette":
        return {}
    return {code: "#" + bytes(rgba[:3]).hex() for code, rgba in dataset.colormap(1).items()}


def _tile_paths(source: StrPath | Iterable[StrPath]) -> list[Path]:
    paths: list[Path] = []
    for item in map(Path, [source] if isinstance(source, str | os.PathLike) else source):
        inside = sorted(item.glob("[!.]*")) if item.is_dir() else []
        paths += [p for p in inside if p.suffix.lower() in (".tif", ".tiff")] or [item]
    return list(dict.fromkeys(paths))


def _shared_legend(tiles: list[Raster], legends: list[Legend | None]) -> Legend | None:
    classes: dict[int, LandClass] = {}
    for tile, legend in zip(tiles, legends, strict=True):
        for entry in legend or ():
            if classes.setdefault(entry.code, entry).name != entry.name:
                raise LegendError(
                    f"Code {entry.code} is '{entry.name}' in {tile.name}, but "
                    f"'{classes[entry.code].name}' in an earlier tile. Tiles need one legend."
                )
    return Legend(classes.values()) if classes else None


def open_map(
    source: MapSource,
    *,
    legend: Legend | StrPath | None = None,
    nodata: float | Literal["none"] | None = None,
) -> ClassMap:
    """Open a map of class codes.

    Args:
        source: A raster, several tiles in any CRSs, or a folder of them.
        legend: Its classes, where the files do not name them.
        nodata: The value of empty pixels, in place of the declared one; 'none' if there is none.
    """
    if isinstance(source, ClassMap):
        return source
    paths, tiles, records, legends = _tile_paths(source), [], [], []
    colours: dict[int, str] = {}
    for path in paths:
        with open_raster(path) as dataset:
            kind = read_records(dataset).get("kind", "map")
            if kind != "map" and len(paths) > 1:
                continue
            if dataset.count != 1 or kind != "map":
                raise ImageryError(f"{path} is not a map: a map has one band, of class codes.")
            tiles.append(with_nodata(Raster.of(dataset), nodata, force=True))
            records.append(read_records(dataset))
            colours |= _colours(dataset)
            legends.append(None if legend else _own_legend(dataset, colours))
    if not tiles:
        raise ImageryError("None of these files is a map.")
    known = read_legend(legend) if legend else _shared_legend(tiles, legends)
    return ClassMap(tuple(tiles), tuple(records), known and _without_nodata(known, tiles), colours)


def _without_nodata(legend: Legend, tiles: list[Raster]) -> Legend | None:
    empty = {tile.bands[0].nodata: tile for tile in tiles}
    for entry in legend:
        if entry.code in empty and not _MEANS_EMPTY.fullmatch(entry.name):
            raise LegendError(
                f"Code {entry.code} is '{entry.name}' in the legend, but nodata in "
                f"{empty[entry.code].name}, so that class would vanish. If it is a class, add "
                "--nodata none, or give the real value of empty pixels."
            )
    kept = [entry for entry in legend if entry.code not in empty]
    return Legend(kept) if kept else None
