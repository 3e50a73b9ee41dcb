"""`open_image`: whatever a user has, as one image with the features that they ask for."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from landloom.errors import ImageryError, listing
from landloom.geodata.rasters import StrPath
from landloom.imagery.assemble import describe
from landloom.imagery.clouds import Masking, kind_by_name
from landloom.imagery.dating import open_series
from landloom.imagery.image import Image
from landloom.imagery.reading import Reading, each_feature, is_summary
from landloom.imagery.scenes import joined, loose_image, name_of, passes
from landloom.imagery.series import Series
from landloom.imagery.sources import gather

ImageSource = Image | Series | StrPath | Iterable[StrPath]


class SeveralDatesError(ImageryError):
    """The source is a series."""


def _one_scene(source: Any, how: Reading) -> tuple[Image, Reading]:
    """Return the image, and the options with any rasters that came beside a product."""
    found = gather(source, how)
    if not found.products:
        named = [
            path for path in found.files if kind_by_name(path) and Masking.of(how.mask, 0).hide
        ]
        files = [path for path in found.files if path not in named]
        masks = describe([*found.masks, *named]) if files else []
        image = loose_image(describe(files or named), how, masks)
        notes = [
            n
            for n in found.notes
            if not any(n.startswith(f"Left out {m.raster.name}:") for m in masks)
        ]
        return replace(image, notes=(*notes, *image.notes)), how
    groups = passes(scenes := found.scenes(how))
    if len(groups) > 1 and not how.mosaic:
        raise SeveralDatesError(
            f"{listing(map(name_of, scenes), 3)} are of several dates. Make one image with "
            "`landloom composite`, or use them all with --features stats, or add --mosaic."
        )
    image = joined(scenes if how.mosaic else groups[0])
    image = replace(image, notes=(*found.notes, *image.notes))
    if found.files and how.rasters:
        raise ImageryError(
            f"Give {listing(Path(path).name for path in found.files)} with --raster too."
        )
    return image, replace(how, rasters=how.rasters or found.files, dem=how.dem or found.dem)


def open_image(source: ImageSource, **reading: Any) -> Image:
    """Assemble an image on the finest grid among its files. Almost no pixels are read.

    Args:
        source: A product, a raster, an address, a folder, or several of them. Several dates
            become one image through features such as 'stats', or through a `period`.
        **reading: The fields of `Reading`.
    """
    how = Reading.of(reading)
    features = each_feature(how.features)
    if isinstance(source, Image):
        image = source.select(how.bands) if how.bands else source
        features = [own for own in features if own not in source.features]
        if wanted := [*filter(is_summary, features)]:
            raise ImageryError(f"'{wanted[0]}' needs several dates. Give the files, or a series.")
    elif isinstance(source, Series) or how.period or any(map(is_summary, features)):
        from landloom.imagery.features.recipes import summed_up

        series = open_series(source, **reading)
        (image, features), how = (
            summed_up(series, features, how),
            replace(how, dem=how.dem or series.dem),
        )
    else:
        image, how = _one_scene(source, how)
    if not (features or how.rasters or reading.get("dem")):
        return image
    from landloom.imagery.features.recipes import with_features, with_rasters

    if reading.get("dem") and how.features is None:
        features = ["terrain"]
    elif reading.get("dem") and not re.search("terrain|elevation|slope|aspect|ness", str(features)):
        image = replace(image, notes=(*image.notes, "No feature uses --dem; terrain would."))
    return with_features(with_rasters(image, how, features, open_image), features, how, image.bands)
