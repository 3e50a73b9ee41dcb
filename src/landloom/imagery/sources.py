"""Sorting what a user names into products, folders of loose files, and single files."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from landloom.errors import OptionError
from landloom.imagery.clouds import kind_by_name
from landloom.imagery.folders import has_rasters, imagery_in
from landloom.imagery.image import Image
from landloom.imagery.names import first_day, numbered_band
from landloom.imagery.product import Product
from landloom.imagery.products import ITEM, products_around, products_at
from landloom.imagery.products.holders import is_archive
from landloom.imagery.reading import Reading, each_source
from landloom.imagery.scenes import product_image

ELEVATION = "elevation.tif"
"""The elevation model in a fetched folder."""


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


def _inner_scenes(folder: Path, deep: bool) -> list[Path]:
    """Return the subfolders and archives that are scenes, unless the folder has bands itself."""
    inner, own = (
        sorted(filter(_is_scene, folder.iterdir())),
        list(folder.glob("*.[tTjJ][iIpP][fF2]*")),
    )
    if any(numbered_band(path.name) for path in own):
        return []
    dated = [path for path in inner if first_day(path.name) or (path / ITEM).is_file()]
    if own and not deep:
        return [
            path for path in dated if path.name.startswith(("S2", "L")) or (path / ITEM).is_file()
        ]
    return dated if own or dated else [path for path in inner if path.is_dir()]


def _add_folder(found: Sources, folder: Path, how: Reading, *, deep: bool) -> None:
    inner, look = _inner_scenes(folder, deep), how.offset is None
    products = {path: products_at(str(path), look=look) for path in inner}
    found.products += [(product, None) for own in products.values() for product in own]
    plain = [path for path in inner if not products[path] and path.is_dir() and has_rasters(path)]
    if any(products.values()):
        found.dem = folder / ELEVATION if (folder / ELEVATION).is_file() else found.dem
    for own in plain if deep and plain else [] if any(products.values()) else [folder]:
        files, notes = imagery_in(own, {Path(path).resolve() for path in how.exclude})
        found.groups.append([str(path) for path in files])
        found.masks += [
            str(p)
            for p in sorted(own.iterdir())
            if kind_by_name(p.name) and p.suffix.lower() in (".tif", ".tiff", ".jp2")
        ]
        found.notes += notes


def _claim_bands(found: Sources) -> None:
    """A product's band keeps its scale, offset and mask when it is named by its file."""
    around = {Path(path).parent: path for path in found.files}
    products = {
        p.name: p for path in around.values() if Path(path).is_file() for p in products_around(path)
    }
    for product in products.values():
        names = {os.path.normpath(asset.path): name for name, asset in product.assets.items()}
        if bands := [names[path] for path in found.files if path in names]:
            found.products.append((product, bands))
            mask = product.mask and product.mask[1] and product.mask[1].path
            found.groups = [
                [p for p in group if p not in names and p != mask] for group in found.groups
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
    _claim_bands(found)
    if not found.products and not found.files:
        raise OptionError("An image is made of 1 or more files, not 0.")
    return found
