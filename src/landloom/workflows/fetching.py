"""Fetching an area's imagery and elevation from a STAC catalogue."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from threading import Event
from typing import Any

import shapely
from rasterio.warp import transform_bounds

from landloom.errors import CancelledError, ImageryError, OptionError, check_range, counted, listing
from landloom.geodata.grid import LON_LAT
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution, Plan, map_windows
from landloom.imagery.catalogues import Catalogue
from landloom.imagery.footprints import Area
from landloom.imagery.image import Image
from landloom.imagery.layers import Layer
from landloom.imagery.offers import OUTSIDE, Offer, choose, left_out
from landloom.imagery.periods import Period
from landloom.imagery.product import Product
from landloom.imagery.products.stac import UnknownOffsetError, item_product
from landloom.imagery.writing import write_image
from landloom.workflows.fetched_folder import Folder, OutsideError
from landloom.workflows.progress import running

_ELEVATION_MARGIN = 500  # metres: slope at the area's edge needs the heights beyond it
_MOST_CONNECTIONS, _MOST_FAILURES_IN_A_ROW = 8, 3
_RESUME = "Run the same command again to resume."

Task = tuple[Offer, str | None]
"""A scene and one of its files, or None for deciding its offset."""


@dataclass(frozen=True)
class Fetched:
    """What `fetch` found and wrote.

    Attributes:
        folder: Holds everything; `open_series` and `composite` take it.
        scenes: The folder of each scene of this search, oldest first.
        products: Their names, times and cloud covers, in the same order.
        reused: How many of them were there already.
        elevation: Its file, if it was asked for.
        notes: What was left out or decided.
    """

    folder: Path
    scenes: list[Path]
    products: list[Product]
    reused: int
    elevation: Path | None
    notes: list[str]

    def facts(self) -> dict[str, Any]:
        """Return it all, for JSON."""
        scenes = [
            {
                "name": product.name,
                "time": product.time and product.time.isoformat(),
                "cloud_cover": product.cloud_cover,
                "folder": str(scene),
            }
            for scene, product in zip(self.scenes, self.products, strict=True)
        ]
        return {
            "folder": str(self.folder),
            "scenes": scenes,
            "reused": self.reused,
            "elevation": self.elevation and str(self.elevation),
            "notes": self.notes,
        }


def _fetch_scenes(
    folder: Folder, offers: list[Offer], execution: Execution
) -> tuple[list[str], dict[str, ImageryError]]:
    """Fetch what is missing; return notes and failures. A broken scene holds up no other."""
    stop, failures, in_a_row = Event(), dict[str, ImageryError](), 0
    outside, decided = list[str](), dict[str, list[str]]()

    def work(task: Task) -> Product | ImageryError | None:
        offer, file = task
        try:
            if not file:
                return item_product(offer.item, offer.product.source)
            folder.fetch(offer, file, stop)
        except ImageryError as error:
            return error
        return None

    def conclude(offer: Offer, outcomes: list[Any]) -> None:
        name, (product, *files) = offer.product.name, outcomes
        unknown = isinstance(product, UnknownOffsetError)
        errors = [e for e in (files if unknown else outcomes) if isinstance(e, ImageryError)]
        if any(isinstance(error, OutsideError) for error in errors):
            folder.discard(offer)
            outside.append(name)
        elif errors:
            failures[name] = errors[0]
        else:
            folder.finish(
                offer if unknown else replace(offer, product=product), settled=not unknown
            )
            unsettled = "It states no baseline, so read it with --offset -0.1 or 0."
            for note in [unsettled] if unknown else product.notes:
                decided.setdefault(note, []).append(name)

    tasks = [(offer, file) for offer in offers for file in (None, *folder.missing(offer))]
    sizes = {name: len(list(own)) for name, own in groupby(o.product.name for o, _ in tasks)}
    # The threads mostly wait for the network, so there are more of them than cores.
    plan, outcomes = Plan(tasks, min(4 * execution.workers, _MOST_CONNECTIONS)), []
    with ThreadPoolExecutor(plan.workers) as pool:
        threads = replace(execution, executor=pool)
        try:
            with map_windows(work, plan, threads, stage="Fetching") as results:
                for (offer, _), outcome in results:
                    outcomes.append(outcome)
                    if len(outcomes) == sizes[offer.product.name]:
                        conclude(offer, outcomes)
                        outcomes, in_a_row = [], (in_a_row + 1) * (offer.product.name in failures)
                    if in_a_row == _MOST_FAILURES_IN_A_ROW:
                        break
        finally:
            stop.set()
    notes = [f"{listing(names, 3)}: {note}" for note, names in decided.items()]
    return [left_out(OUTSIDE, outside), *notes] if outside else notes, failures


def _unfinished(failures: dict[str, ImageryError], folder: Folder) -> ImageryError:
    first, finished = next(iter(failures.values())), len(list(folder.path.glob("[!.]*/")))
    return type(first)(
        f"{listing(failures, 3)} could not be fetched: {first} "
        f"{folder.path} has {counted(finished, 'finished scene')}. {_RESUME}"
    )


def _fetch_elevation(tiles: list[Offer], area: Area, path: Path, execution: Execution) -> list[str]:
    """Join the tiles on the pixels of the finest: they are coarser towards the poles."""
    rasters = []
    for done, tile in enumerate(tiles):
        execution.reach("Finding elevation", done, len(tiles))
        rasters.append(next(iter(tile.assets.values())).describe())
    rasters.sort(key=lambda raster: abs(raster.grid.transform.determinant))
    finest = rasters[0].grid
    window = finest.window_around(transform_bounds(LON_LAT, finest.crs, *area.shape.bounds))
    layer = Layer(("elevation",), tuple(rasters))
    with Outputs(overwrite=True) as outputs:
        image = Image(finest.part(window), (layer,), layer.names)
        write_image(image, outputs.claim(path), execution)
    bare = 1 - shapely.union_all([tile.covers for tile in tiles]).area / area.shape.area
    note = f"No tile of elevation covers {bare:.0%} of the area, as at sea. It is nodata there."
    return [note] if bare >= 0.01 else []


def fetch(
    area: Any,
    dates: Any,
    output: StrPath,
    *,
    collection: str = "sentinel-2",
    catalog: str | None = None,
    max_cloud: float = 60,
    bands: Sequence[str] | str | None = None,
    elevation: bool = False,
    execution: Execution | None = None,
) -> Fetched:
    """Fetch an area's part of each scene of a period. Calling it again resumes, or adds to it.

    Args:
        area: "WEST,SOUTH,EAST,NORTH" in degrees, a shape, or a vector file.
        dates: Such as "2021", "2021-06" or "2021-06-01/2021-08-31". Elevation needs none.
        output: A new folder, or one that was fetched for the same area.
        collection: "sentinel-2", "landsat", "elevation", or the id of any collection.
        catalog: "earth-search", "planetary-computer", or the address of a STAC API.
        max_cloud: The most cloud in a whole scene, in percent.
        bands: By default, the sensor's usual ones. The cloud mask is always fetched.
        elevation: Also fetch the Copernicus DEM.
        execution: Takes progress and cancels.
    """
    check_range("--max-cloud", max_cloud, 0, 100)
    only_heights = collection == "elevation" or collection.startswith("cop-dem-")
    if not dates and not only_heights:
        raise OptionError("Say which dates to fetch, such as --dates 2021-06-01/2021-08-31.")
    period, place = None if only_heights else Period.parse(dates), Area.read(area)
    names = [name.strip() for name in (bands.split(",") if isinstance(bands, str) else bands or ())]
    folder, catalogue = Folder(Path(output), place), Catalogue(collection, catalog)
    heights = folder.path / "elevation.tif" if elevation or only_heights else None
    offers, tiles, notes = list[Offer](), list[Offer](), list[str]()
    try:
        with running(execution) as execution:
            if not only_heights:
                items = catalogue.search(place, period, max_cloud, execution)
                offers, notes = choose(catalogue, items, place, period, max_cloud, names)
            if heights and not heights.exists():
                around = place.with_margin(_ELEVATION_MARGIN)
                source = catalogue if only_heights else Catalogue("elevation", catalog)
                tiles, _ = choose(source, source.search(around, None, 100, execution), around, None)
            folder.begin()
            wanted = [offer for offer in offers if not folder.has(offer)]
            more, failures = _fetch_scenes(folder, wanted, execution)
            there, notes = [offer for offer in offers if folder.has(offer)], notes + more
            # With no scene beside it, the elevation would be taken for the imagery.
            if heights and tiles and (there or only_heights):
                notes += _fetch_elevation(tiles, around, heights, execution)
    except CancelledError:
        raise CancelledError(f"Cancelled. Finished scenes are kept. {_RESUME}") from None
    finally:
        folder.tidy()
    if failures:
        raise _unfinished(failures, folder)
    if offers and not there:
        raise ImageryError(f"No scene of {catalogue} has pixels at {place}. {notes[-1]}")
    scenes, products = [folder.scene(o) for o in there], [o.product for o in there]
    return Fetched(folder.path, scenes, products, len(offers) - len(wanted), heights, notes)
