"""Choosing the scenes to fetch from those that a search found."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import shapely

from landloom.errors import ImageryError, counted, listing
from landloom.imagery.catalogues import Catalogue
from landloom.imagery.footprints import Area, footprint
from landloom.imagery.periods import Period
from landloom.imagery.product import Asset, Product
from landloom.imagery.products.stac import Item, item_product
from landloom.imagery.sensors import SENSORS, common_name

OUTSIDE = "outside the area"
_TILE = (
    *("grid:code", "s2:mgrs_tile", "mgrs:utm_zone", "mgrs:latitude_band", "mgrs:grid_square"),
    *("landsat:wrs_path", "landsat:wrs_row"),
)
# Two processings of one capture differ by a few seconds, and their outlines by a few pixels.
_SAME_TIME, _SAME_EDGE = timedelta(minutes=5), 0.001


@dataclass(frozen=True)
class Offer:
    """A scene of a catalogue.

    Attributes:
        item: Its JSON.
        product: What it is, as far as can be told without its pixels.
        covers: The part of the area where it has data.
        bands: The names of those to fetch.
    """

    item: Item
    product: Product
    covers: Any
    bands: tuple[str, ...] = ()

    @property
    def time(self) -> datetime:
        assert self.product.time  # an item must state it
        return self.product.time

    @property
    def mask(self) -> str | None:
        """The name of its cloud mask, if it has one."""
        kind, asset = self.product.mask or ("", None)
        return kind.lower() if asset else None

    @property
    def assets(self) -> dict[str, Asset]:
        """The bands to fetch, and the mask."""
        kind, mask = self.product.mask or ("", None)
        bands = {name: self.product.assets[name] for name in self.bands}
        return bands | ({kind.lower(): mask} if mask else {})

    def is_in(self, period: Period) -> bool:
        stated = self.item["properties"]
        first, last = (stated.get(f"{end}_datetime") or self.time for end in ("start", "end"))
        return str(first)[:10] <= str(period.end) and str(period.start) <= str(last)[:10]


def left_out(why: str, names: list[str]) -> str:
    """Return the note on some scenes that are not fetched."""
    return f"Left out {counted(len(names), 'scene')} {why}: {listing(names, 6)}."


def _without_duplicates(offers: list[Offer]) -> list[Offer]:
    """One tile and time may also be two parts of a pass, so only what is covered again goes."""
    tiles = defaultdict[object, list[Offer]](list)
    for offer in sorted(offers, key=lambda o: (o.product.version, o.product.name), reverse=True):
        tile = [str(offer.item["properties"].get(key, "")) for key in _TILE]
        kept = tiles[(offer.product.platform, *tile) if any(tile) else offer.product.name]
        newer = [other.covers for other in kept if abs(other.time - offer.time) < _SAME_TIME]
        if not newer or not shapely.union_all(newer).buffer(_SAME_EDGE).covers(offer.covers):
            kept.append(offer)
    return [offer for kept in tiles.values() for offer in kept]


def _with_bands(offers: list[Offer], asked: list[str] | None) -> dict[str, list[Offer]]:
    """Choose each scene's bands, and group the scenes by those that they lack."""
    counts = Counter(tuple(offer.product.assets) for offer in offers)
    commonest = max(counts, key=lambda names: (bool(names), counts[names], len(names)))
    masks, groups = {offer.mask for offer in offers if offer.mask}, defaultdict(list)
    for offer in offers:
        sensor = offer.product.sensor
        usual = SENSORS[sensor].usual if sensor else commonest or ("imagery",)
        names = dict.fromkeys([common_name(name, sensor) for name in asked] if asked else usual)
        bands = tuple(name for name in names if name not in masks)
        lacking = [name for name in bands if name not in offer.product.assets]
        lacking += [] if offer.mask else sorted(masks)
        groups[listing(lacking)].append(replace(offer, bands=bands))
    return groups


def _read(catalogue: Catalogue, items: list[Item], area: Area) -> tuple[list[Offer], list[str]]:
    offers, failures = [], []
    for item in items:
        try:
            product = item_product(item, catalogue.base_of(item), look=False)
            offers.append(Offer(item, product, footprint(item) & area.shape))
        except ImageryError as error:
            failures.append((item["id"], error))
    if failures and not offers:
        raise failures[0][1]
    names = [name for name, _ in failures]
    return offers, [f"{left_out('that cannot be used', names)} {failures[0][1]}"] if names else []


def choose(
    catalogue: Catalogue,
    items: list[Item],
    area: Area,
    period: Period | None,
    max_cloud: float = 100,
    bands: list[str] | None = None,
) -> tuple[list[Offer], list[str]]:
    """Return the scenes to fetch, oldest first, and notes on the rest. There must be one."""
    offers, notes = _read(catalogue, items, area)
    offers = [offer for offer in offers if not period or offer.is_in(period)]
    none = f"There is no scene of {catalogue} for {area}" + (f" in {period}" if period else "")
    if not offers:
        raise ImageryError(f"{none}. Check the dates, and that longitude comes before latitude.")

    def keep(kept: list[Offer], why: str) -> list[Offer]:
        names = {offer.product.name for offer in kept}
        if rest := [offer.product.name for offer in offers if offer.product.name not in names]:
            notes.append(left_out(why, rest))
        return kept

    if not (offers := keep([offer for offer in offers if offer.covers.area], OUTSIDE)):
        raise ImageryError(f"{none}. {notes[-1]}")
    clear = [offer for offer in offers if (offer.product.cloud_cover or 0) <= max_cloud]
    if not clear:
        least = min(offer.product.cloud_cover or 0 for offer in offers)
        raise ImageryError(
            f"{none} with at most {max_cloud:g}% cloud. The clearest of {len(offers):,} has "
            f"{least:.1f}%. Raise --max-cloud, or widen the dates."
        )
    offers = keep(clear, f"with over {max_cloud:g}% cloud")
    groups = _with_bands(offers, bands)
    if not (offers := groups.pop("", [])):
        lacking, (first, *_) = next(iter(groups.items()))
        raise ImageryError(
            f"No scene that was found has every band. {first.product.name} lacks {lacking}; "
            f"it has {listing(first.product.assets, 30) or 'none'}. Choose with --bands."
        )
    if not offers[0].bands:
        raise ImageryError("--bands names only the cloud mask, which is always fetched.")
    notes += [left_out(f"without {k}", [o.product.name for o in v]) for k, v in groups.items()]
    offers = keep(_without_duplicates(offers), "replaced by a newer processing")
    return sorted(offers, key=lambda offer: (offer.time, offer.product.name)), notes
