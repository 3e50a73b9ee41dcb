"""The folder that `fetch` fills. A scene appears in it whole, and a file is fetched only once."""

import hashlib
import json
import math
import re
import shutil
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import rasterio
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import CancelledError, ImageryError, OutputError
from landloom.geodata.cog import write_tiled
from landloom.geodata.grid import overlap, relative
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import Raster, inspect, shown_path
from landloom.geodata.regrid import OpenFiles, Placement
from landloom.geodata.remote import without_secrets
from landloom.geodata.windows import Execution, plan_windows
from landloom.imagery.footprints import Area
from landloom.imagery.offers import Offer
from landloom.imagery.product import Asset
from landloom.imagery.products import ITEM
from landloom.imagery.products.stac import SETTLED, Item

RECORD, UNFINISHED = ".area.json", ".unfinished"
_MASK_MARGIN = 2_000  # metres: a cloud beyond the area can be widened into it
_CHUNK = 1 << 22
_ONE_FILE = Execution(workers=1, memory_mb=48)


class OutsideError(ImageryError):
    """A file has no pixel in the area, whatever its item says."""


def _safe(name: str) -> str:
    """Return a name that a catalogue chose as one plain file name, and no other name's."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:100]
    if plain and plain == name:
        return name
    return f"{plain}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def files_of(offer: Offer) -> dict[str, dict[str, Asset]]:
    """Return the name of each file of a fetched scene, and the bands that it holds."""
    sources = defaultdict[str, dict[str, Asset]](dict)
    for name, asset in offer.assets.items():
        sources[asset.path][name] = asset
    return {f"{_safe('_'.join(bands))}.tif": bands for bands in sources.values()}


def _write_json(path: Path, document: object) -> None:
    with Outputs(overwrite=True) as outputs:
        outputs.claim(path).write_text(json.dumps(document, indent=1), "utf-8")


def _read_json(path: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _entry(file: str, bands: dict[str, Asset], offer: Offer, settled: bool) -> Item:
    names, values = [], []
    for name, asset in bands.items():
        length = offer.product.wavelengths.get(name)
        names.append({"name": name} | ({"center_wavelength": length / 1000} if length else {}))
        own: Item = (
            {"scale": asset.scale, "offset": asset.offset} if asset.scale and settled else {}
        )
        if asset.nodata is not None:
            own["nodata"] = asset.nodata if math.isfinite(asset.nodata) else str(asset.nodata)
        values.append(own)
    kind = {"type": "image/tiff; application=geotiff", "roles": ["data"]}
    return {"href": f"./{file}", **kind, "eo:bands": names, "raster:bands": values}


def _item(offer: Offer, settled: bool, earlier: Item) -> Item:
    """Return the item of the local files, with those of other bands that were fetched earlier."""
    properties = {
        key: without_secrets(value) if isinstance(value, str) else value
        for key, value in offer.item["properties"].items()
        if not key.startswith(("proj:", "storage:"))  # these described the whole files
    }
    entries = {
        Path(file).stem: _entry(file, bands, offer, settled)
        for file, bands in files_of(offer).items()
    }
    outline = offer.covers.envelope
    return {
        "type": "Feature",
        "stac_version": "1.0.0",
        "stac_extensions": [
            f"https://stac-extensions.github.io/{name}/v1.1.0/schema.json"
            for name in ("eo", "raster")
        ],
        "id": offer.product.name,
        "collection": offer.item.get("collection"),
        "bbox": outline.bounds,
        "geometry": shapely.geometry.mapping(outline),
        "properties": properties | ({SETTLED: " ".join(offer.product.notes)} if settled else {}),
        "links": [{"rel": "derived_from", "href": shown_path(offer.product.source)}],
        "assets": earlier.get("assets", {}) | entries,
    }


class _WholeTiles:
    """Holds each tile of a file until it is full. One written twice takes its room twice."""

    def __init__(self, dataset: Any) -> None:
        self._dataset, self._tiles = dataset, [tile for _, tile in dataset.block_windows(1)]
        self._open: dict[int, NDArray[Any]] = {}

    def write(self, values: NDArray[Any], window: Window) -> None:
        """Take windows row by row, so that a tile's last pixel comes last."""
        for number, tile in enumerate(self._tiles):
            if not (part := overlap(tile, window)):
                continue
            if number not in self._open:
                self._open[number] = np.empty((len(values), tile.height, tile.width), values.dtype)
            rows, columns = relative(part, tile).toslices()
            self._open[number][:, rows, columns] = values[(..., *relative(part, window).toslices())]
            if (rows.stop, columns.stop) == (tile.height, tile.width):
                self._dataset.write(self._open.pop(number), window=tile)


def _copy(bands: dict[str, Asset], area: Area, margin: float, path: Path, stop: Event) -> None:
    """Write the area's window of a file as it is stored, reading each of its blocks once."""
    first = next(iter(bands.values()))
    whole = inspect(first.path, Raster.of, first.access)
    stored = {band.index: band for band in whole.bands}
    if lacking := [name for name, asset in bands.items() if asset.index not in stored]:
        raise ImageryError(f"{shown_path(first.path)} lacks the band {lacking[0]}.")
    own = tuple(stored[asset.index] for asset in bands.values())
    raster = replace(whole, path=first.path, access=first.access, bands=own)
    if not (extent := area.window_on(raster.grid, margin)):
        raise OutsideError(shown_path(first.path))
    placement, grid = Placement(raster, raster.grid), raster.grid.part(extent)
    form: dict[str, Any] = {"count": len(own), "dtype": own[0].dtype, "nodata": own[0].nodata}
    with (
        Outputs(overwrite=True) as outputs,
        closing(OpenFiles()) as files,
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK="YES"),
        write_tiled(outputs.claim(path), grid, workers=1, **form) as out,
    ):
        tiles, out.descriptions = _WholeTiles(out), tuple(bands)
        out.scales, out.offsets = zip(*((band.scale, band.offset) for band in own), strict=True)
        for window in plan_windows(extent, raster.block, 8 * len(own), _ONE_FILE, _CHUNK).windows:
            if stop.is_set():
                raise CancelledError
            values, valid = files.read(placement, window)
            tiles.write(values, relative(window, extent))
            if raster.alpha or raster.masked:
                out.write_mask(valid, window=relative(window, extent))


class Folder:
    """A subfolder for each scene of one area. Scenes in work lie in a hidden one."""

    def __init__(self, path: Path, area: Area) -> None:
        self.path, self._area = path, area
        if record := _read_json(path / RECORD):
            if record.get("key") != area.key:
                raise OutputError(
                    f"{path} was fetched for another area, at {record.get('place')}. "
                    "Give a new folder."
                )
        elif path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
            raise OutputError(f"{path} is not empty, and not from fetch. Give a new folder.")

    def begin(self) -> None:
        """Make the folder, and tie it to the area."""
        _write_json(self.path / RECORD, {"key": self._area.key, "place": str(self._area)})

    def scene(self, offer: Offer) -> Path:
        return self.path / _safe(offer.product.name)

    def _stage(self, offer: Offer) -> Path:
        return self.path / UNFINISHED / _safe(offer.product.name)

    def has(self, offer: Offer) -> bool:
        """Whether a scene is finished, with every band that is wanted now."""
        scene = self.scene(offer)
        listed = _read_json(scene / ITEM).get("assets", {})
        return all(Path(f).stem in listed and (scene / f).is_file() for f in files_of(offer))

    def missing(self, offer: Offer) -> list[str]:
        """Return the files of a scene that are still to be fetched."""
        places = self.scene(offer), self._stage(offer)
        return [f for f in files_of(offer) if not any((own / f).is_file() for own in places)]

    def fetch(self, offer: Offer, file: str, stop: Event) -> None:
        """Fetch one file of a scene; several threads may."""
        bands = files_of(offer)[file]
        margin = _MASK_MARGIN if offer.mask in bands else 0
        self._stage(offer).mkdir(parents=True, exist_ok=True)
        _copy(bands, self._area, margin, self._stage(offer) / file, stop)

    def finish(self, offer: Offer, *, settled: bool) -> None:
        """Describe a scene whose files are all there, and move it into view."""
        stage, scene = self._stage(offer), self.scene(offer)
        item = _item(offer, settled, _read_json(scene / ITEM))
        if scene.exists():
            for file in files_of(offer):
                with suppress(FileNotFoundError):
                    (stage / file).replace(scene / file)
            _write_json(scene / ITEM, item)
            self.discard(offer)
            return
        for left in stage.glob(".landloom-*"):  # by a process that was killed
            shutil.rmtree(left)
        _write_json(stage / ITEM, item)
        stage.replace(scene)

    def discard(self, offer: Offer) -> None:
        shutil.rmtree(self._stage(offer), ignore_errors=True)

    def tidy(self) -> None:
        """Remove the hidden folders that hold nothing to resume."""
        for folder in (*(self.path / UNFINISHED).glob("*"), self.path / UNFINISHED):
            with suppress(OSError):
                folder.rmdir()
