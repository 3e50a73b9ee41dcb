"""The options for reading imagery, which every verb shares."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from landloom.errors import OptionError, listing
from landloom.geodata.rasters import StrPath


@dataclass(frozen=True)
class Reading:
    """How to read imagery.

    Attributes:
        bands: Keep only these, in this order.
        nodata: The value of empty pixels in files that declare none. By default, a pixel of such
            files is empty when it is zero in all of three or more bands; 'none' turns that off.
        date: When it was captured, such as '2021-07-08', if the files do not say.
        mosaic: Join files with the same bands however much they overlap; earlier ones lie on top.
        exclude: Files in a folder that are not part of the image.
        sensor: Whose band numbers loose files have, such as 'sentinel-2' or 'landsat-7'.
        band_names: New names for all the bands of loose files, in their order.
        scale: True values are `stored * scale + offset`, whatever the files say.
        offset: Likewise.
        mask: What a cloud mask hides: of cloud, shadow, cirrus, snow and dark; or 'none'.
        widen: Metres to add around it.
        features: Bands to add, such as 'ndvi', 'terrain', 'pca:3' or 'stats'.
        dem: An elevation model in metres, on any grid.
        rasters: Other rasters to add as bands: paths, 'name=path', or a mapping from names.
        period: Of several dates, use only these, such as '2021' or '2021-06/2021-08'.
        timeline: A file with the date of each band, for stacks that do not name them.
        named_as: The sensor whose band numbers the features use, if it is another.
        trained_scaling: The scale and offset that a model's loose files were given.
    """

    bands: Sequence[str] | None = None
    nodata: float | Literal["none"] | None = None
    date: str | None = None
    mosaic: bool = False
    exclude: Collection[StrPath] = ()
    sensor: str | None = None
    band_names: Sequence[str] | None = None
    scale: float | None = None
    offset: float | None = None
    mask: str | Sequence[str] | None = None
    widen: float = 0
    features: str | Sequence[str] | None = None
    dem: StrPath | None = None
    rasters: Any = None
    period: Any = None
    timeline: StrPath | None = None
    named_as: str | None = None
    trained_scaling: Sequence[float | None] | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Take a verb's keywords."""
        if unknown := set(options) - {field.name for field in fields(cls)}:
            raise OptionError(f"There is no option {listing(sorted(unknown))}.")
        if options.get("scale") is not None and not 0 < options["scale"] < 1e30:
            raise OptionError(f"A scale is above 0, unlike {options['scale']}.")
        lists = {
            key: options[key].split(",")
            for key in ("bands", "band_names")
            if isinstance(options.get(key), str)
        }
        return cls(**{**options, **lists})


def each_source(source: Any) -> list[str]:
    """Return one path or address, or several, as a list."""
    return list(map(str, [source] if isinstance(source, str | os.PathLike) else source))


def each_feature(features: str | Sequence[str] | None) -> list[str]:
    """Split features at the commas that are outside brackets."""
    found = []
    for text in [features] if isinstance(features, str) else features or ():
        depth, start = 0, 0
        for place, letter in enumerate(f"{text},"):
            depth += (letter == "(") - (letter == ")")
            if letter == "," and (depth <= 0 or place == len(text)):
                found.append(text[start:place].strip())
                start = place + 1
    return list(dict.fromkeys(filter(None, found)))


def is_summary(feature: str) -> bool:
    """Whether a feature sums up several dates."""
    return feature in ("median", "stats", "monthly") or feature.partition(":")[0] == "every"
