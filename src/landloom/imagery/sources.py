"""Sorting what a user names into products, folders of loose files, and single files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from landloom.errors import ImageryError, OptionError, listing
from landloom.imagery.clouds import kind_by_name
from landloom.imagery.folders import has_rasters, imagery_in
from landloom.imagery.image import Image
from landloom.imagery.names import first_day, numbered_band
from landloom.imagery.product import Product
from landloom.imagery.products import ITEM, products_around, products_at
from landloom.imagery.products.holders import is_archive
from landloom.imagery.reading import Reading, each_source
from landloom.imagery.scenes import product_image
from landloom.imagery.sensors import SENTINEL_2, common_name

_EXTRA = re.compile(r"(^|_)(SCL|QA_PIXEL|TCI|AOT|WVP)(_|$)")
_HEIGHTS = re.compile(r"(?<![a-z])(elevation|dem|dtm|srtm)(?![a-z])", re.IGNORECASE)


@dataclass
class Sources:
    """What was found.

    Attributes:
        products: Each with the bands that were named by file, if not all.
        groups: The loose rasters of each folder, and last those named one by one.
        masks: Files in those folders that are named like cloud masks.
        dem: The elevation model that lies beside products.
        notes: What was left out.
    """

    products: list[tuple[Product, list[str] | None]] = field(default_factory=list)
    groups: list[list[str]] = field(default_factory=list)
    masks: list[str] = field(default_factory=list)
    dem: Path | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(path for group in self.groups for path in group))

    def scenes(self, how: Reading) -> list[Image]:
        """Return the products as images. Whoever names bands but not the mask may not have it."""
        images = []
        for product, bands in self.products:
            if bands and product.mask and not product.mask[1]:
                note = f"Its {product.mask[0]} is not there, so clouds are not masked."
                product = replace(product, mask=None, notes=(*product.notes, note))
            images.append(product_image(product, replace(how, bands=how.bands or bands)))
        return images


def _is_scene(path: Path) -> bool:
    return not path.name.startswith(".") and (path.is_dir() or is_archive(path))


def holds_products(folder: Path) -> bool:
    """Whether a folder is a product, or holds fetched ones."""
    return any(folder.glob(f"*/{ITEM}")) or bool(products_at(str(folder), look=False))


def _products_below(folder: Path, look: bool, depth: int) -> list[Product]:
    """Return the products in subfolders and archives. An archive of something else is no fault."""
    found: list[Product] = []
    for path in sorted(filter(_is_scene, folder.iterdir())):
        try:
            own = products_at(str(path), look=look)
        except ImageryError:
            if path.is_dir() or re.match("S2|L[CEOT]0", path.name):
                raise
            continue
        found += own or (_products_below(path, look, depth - 1) if depth and path.is_dir() else [])
    return found


def _rasters_in(folder: Path) -> list[Path]:
    return [p for p in sorted(folder.iterdir()) if p.suffix.lower() in (".tif", ".tiff", ".jp2")]


def _masks_beside(paths: list[str]) -> Iterator[str]:
    """Yield the masks of the same day as files that were named, or of their folder's only day."""
    days = {
        (Path(path).parent, first_day(Path(path).name)) for path in paths if Path(path).is_file()
    }
    for folder in sorted({folder for folder, _ in days}):
        beside = _rasters_in(folder)
        is_one = len({first_day(path.name) for path in beside} - {None}) < 2
        for path in (path for path in beside if kind_by_name(path.name) and str(path) not in paths):
            if (folder, day := first_day(path.name)) in days or (is_one and not day):
                yield str(path)


def _add_loose(found: Sources, folder: Path, how: Reading, *, beside: bool) -> list[str]:
    files, notes = imagery_in(folder, {Path(path).resolve() for path in how.exclude}, beside=beside)
    found.masks += [str(path) for path in _rasters_in(folder) if kind_by_name(path.name)]
    found.notes += notes
    return [str(path) for path in files]


def _add_folder(found: Sources, folder: Path, how: Reading, *, deep: bool) -> None:
    has_own = any(folder.glob("*.[tTjJ][iIpP][fF2]*"))
    products = _products_below(folder, how.offset is None, 0 if has_own else 2)
    taken = [Path(product.source) for product in products]
    plain = [
        path
        for path in (sorted(filter(_is_scene, folder.iterdir())) if deep else ())
        if path.is_dir()
        and has_rasters(path)
        and not any(own.is_relative_to(path) for own in taken)
    ]
    dated = [path for path in plain if first_day(path.name)]
    own = _add_loose(found, folder, how, beside=bool(products or dated or (plain and not has_own)))
    if products and (heights := [path for path in own if _HEIGHTS.search(Path(path).stem)]):
        found.dem, own = Path(heights[0]), [path for path in own if path != heights[0]]
    if products and own and not deep:
        found.notes.append(
            f"Left out {listing(p.name for p in products)}, beside the folder's own files."
        )
        products = []
    scenes = dated if own or dated or products else plain
    if others := [path.name for path in plain if path not in scenes]:
        found.notes.append(f"Left out the folders {listing(others)}, whose names have no date.")
    found.products += [(product, None) for product in products]
    found.groups += [own, *(_add_loose(found, path, how, beside=False) for path in scenes)]


def _as_band(path: str, product: Product) -> str | None:
    """Return the band that a file is of a product, also as a SAFE's copy at another resolution."""
    if (
        product.sensor == SENTINEL_2
        and "IMG_DATA" in path
        and Path(path).is_relative_to(product.source)
    ):
        name = common_name(numbered_band(path) or "", SENTINEL_2)
        return name if name in product.assets else None
    return next(
        (name for name, a in product.assets.items() if os.path.normpath(a.path) == path), None
    )


def _claim_bands(found: Sources) -> None:
    """A product's band keeps its scale, offset and mask when it is named by its file."""
    around = {Path(path).parent: path for path in found.files if Path(path).is_file()}
    for product in {p.name: p for path in around.values() for p in products_around(path)}.values():
        if bands := {path: name for path in found.files if (name := _as_band(path, product))}:
            finest = {name: path for path, name in sorted(bands.items(), reverse=True)}
            assets = {n: replace(a, path=finest.get(n, a.path)) for n, a in product.assets.items()}
            found.products.append(
                (replace(product, assets=assets), list(dict.fromkeys(bands.values())))
            )
            folders = {Path(path).parent for path in bands}
            extras = [
                p for p in found.files if Path(p).parent in folders and _EXTRA.search(Path(p).stem)
            ]
            found.groups = [
                [p for p in group if p not in (*bands, *extras)] for group in found.groups
            ]


def gather(source: Any, how: Reading, *, deep: bool = False) -> Sources:
    """Look at each path or address; `deep` takes a folder's subfolders of loose files as scenes."""
    found, alone = Sources(), []
    for name in dict.fromkeys(each_source(source)):
        # Absolute, so that the image still reads after a change of directory.
        name = os.path.abspath(name) if os.path.exists(name) else name  # noqa: PTH100, PTH110
        if products := products_at(name, look=how.offset is None):
            found.products += [(product, None) for product in products]
        elif Path(name).is_dir():
            _add_folder(found, Path(name), how, deep=deep)
        else:
            alone.append(name)
            found.groups += [] if deep else [[name]]
    found.groups += [alone] * deep
    found.masks += _masks_beside(alone)
    _claim_bands(found)
    if not found.products and not found.files:
        raise OptionError("An image is made of 1 or more files, not 0.")
    return found
