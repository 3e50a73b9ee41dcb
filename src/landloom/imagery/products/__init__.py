"""Products as they are downloaded: Sentinel-2, Landsat Collection 2, and STAC items."""

from pathlib import Path

from landloom.errors import ImageryError
from landloom.geodata.remote import is_remote
from landloom.imagery.product import Product
from landloom.imagery.products import landsat, sentinel2
from landloom.imagery.products.holders import Holder, is_archive

ITEM = "item.json"
"""The file that describes a fetched scene."""


def _in_holder(holder: Holder) -> list[Product]:
    return [*sentinel2.products_in(holder), *landsat.products_in(holder)]


def _items(path: str, look: bool) -> list[Product]:
    from landloom.imagery.products.stac import read_items

    return read_items(path, look=look)


def products_at(source: str, *, look: bool = True) -> list[Product]:
    """Return the products that a path or an address is; none for plain rasters.

    Unless told not to `look`, it reads some pixels where only they can tell the offset.
    """
    if is_remote(source):
        address = source.partition("?")[0].lower()
        return (
            _items(source, look)
            if address.endswith((".json", ".geojson")) or "/items/" in address
            else []
        )
    if not (path := Path(source).absolute()).exists():
        return []
    if path.suffix.lower() in (".json", ".geojson") and "_MTL" not in path.name.upper():
        return _items(str(path), look)
    if (path / ITEM).is_file():
        return _items(str(path / ITEM), look)
    if path.is_dir():
        return _in_holder(Holder.folder(path))
    if is_archive(path):
        found = _in_holder(holder := Holder.archive(path))
        if not found and len(holder.members) != 1:
            raise ImageryError(
                f"{source} holds no Sentinel-2 or Landsat Collection 2 product. Unpack it."
            )
        return found
    if path.name == "manifest.safe" or path.name.startswith("MTD_MSIL"):
        return _in_holder(Holder.folder(path.parent))
    if "_MTL." in path.name.upper():
        found = _in_holder(Holder.folder(path.parent))
        return [product for product in found if path.name.startswith(product.name)] or found
    return []


def products_around(path: str) -> list[Product]:
    """Return the products that a band's file may be a part of."""
    folder = Path(path).parent
    if landsat.BAND_FILE.match(Path(path).name) or (folder / ITEM).is_file():
        return products_at(str(folder))
    safes = (
        [above for above in Path(path).parents[2:5] if any(above.glob("MTD_MSIL*.xml"))]
        if "IMG_DATA" in path
        else []
    )
    return products_at(str(safes[0])) if safes else []
