"""Adding features by name. What is fitted becomes plain features, for a model to keep."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import ImageryError, OptionError, check_range, listing
from landloom.geodata.grid import overlap
from landloom.imagery.assemble import MAX_BANDS
from landloom.imagery.features.derived import Derived
from landloom.imagery.features.formulas import INDICES, NEED_REFLECTANCE, Formula
from landloom.imagery.features.surfaces import Surface
from landloom.imagery.features.temporal import Summaries, Summary
from landloom.imagery.features.terrain import MEASURES
from landloom.imagery.image import Image
from landloom.imagery.layers import Joined
from landloom.imagery.periods import Period
from landloom.imagery.reading import Reading, each_source, is_summary
from landloom.imagery.sensors import common_name
from landloom.imagery.series import Series

_NAMED = re.compile(r"\s*([^\W\d]\w*)\s*=(?!=)(.*)", re.DOTALL)
_TERRAIN = ("elevation", "slope", "northness", "eastness")  # aspect jumps from 359 to 0
_VOID = -32_768  # SRTM's, which files often fail to declare
_MOST_CATEGORIES, _MOST_FOR_COMPONENTS = 30, 500


def is_objects(feature: str) -> bool:
    """Whether a feature cuts the image into objects."""
    return feature.partition(":")[0] == "objects"


def sample_pixels(image: Image, side: int = 6, size: int = 48) -> NDArray[np.float64]:
    """Return (bands, pixels) of valid values from a lattice of windows; all, of a small image."""
    grid, spots = image.grid, (np.arange(side) + 0.5) / side
    corners = (
        (int(x * grid.width) - size // 2, int(y * grid.height) - size // 2)
        for y, x in product(spots, repeat=2)
    )
    windows = [overlap(Window(x, y, size, size), grid.window) for x, y in corners]
    with image.open() as reader:
        parts = map(
            reader.read,
            [grid.window] if grid.width * grid.height <= (side * size) ** 2 else windows,
        )
        return np.hstack([values[:, valid] for values, valid in parts], dtype=float)


def _split(feature: str) -> tuple[str, str]:
    """Return a feature's name and its expression. 'std(nir, 5)' is called std_nir_5."""
    if named := _NAMED.fullmatch(feature):
        return named[1], named[2].strip()
    if re.fullmatch(r"\w+(\([\w, ]*\))?", feature):
        return "_".join(re.findall(r"\w+", feature)), feature
    return feature, feature


def _check_units(image: Image, formulas: Sequence[Formula]) -> None:
    needy = sorted({name for own in formulas for name in own.indices} & set(NEED_REFLECTANCE))
    if needy and not image.product.quantity:
        values = sample_pixels(image.select(["nir"]), 3)
        if values.size and np.median(values) > 2:
            raise ImageryError(
                f"{needy[0].upper()} needs reflectance from 0 to 1, but near infrared is about "
                f"{np.median(values):.0f}. Give --scale, such as 0.0001, and any --offset."
            )


def _coverage(image: Image, other: Image, name: object) -> list[str]:
    """Refuse a raster that lies elsewhere, and note one that leaves a part out."""
    grid = image.grid
    if not (part := overlap(grid.window_around(other.grid.bounds(grid.crs)), grid.window)):
        raise ImageryError(
            f"{name} lies at {other.grid.describe_place()}, "
            f"but the imagery at {grid.describe_place()}."
        )
    share = part.width * part.height / (grid.width * grid.height)
    return [f"{Path(str(name)).name} covers {share:.0%} of the image; the rest is nodata."] * (
        share < 0.99
    )


def _named_rasters(rasters: Any) -> Iterator[tuple[str | None, str]]:
    if isinstance(rasters, Mapping):
        yield from ((name, str(path)) for name, path in rasters.items())
        return
    for text in each_source(rasters or ()):
        named = None if Path(text).exists() else _NAMED.fullmatch(text)
        yield (named[1], named[2]) if named else (None, text)


def _categories(image: Image) -> list[int] | None:
    values = np.unique(sample_pixels(image, 8, 128))
    return (
        values.astype(int).tolist()
        if 0 < len(values) <= _MOST_CATEGORIES and not (values % 1).any()
        else None
    )


def with_rasters(
    image: Image, how: Reading, features: Sequence[str], opener: Callable[..., Image]
) -> Image:
    """Add other rasters as bands, and terrain as bands that features may ask for."""
    layers, bands, notes = list(image.layers), list(image.bands), list(image.notes)
    classed = {feature.split(":")[1] for feature in features if feature.startswith("categories:")}
    for name, path in _named_rasters(how.rasters):
        notes += _coverage(image, other := opener(path, nodata="none", mask="none"), path)
        name = name or Path(path).stem
        names = (
            (name,) if len(other.bands) == 1 else tuple(f"{name}_{band}" for band in other.bands)
        )
        if taken := [own for own in names if own in bands]:
            raise OptionError(
                f"The image has a band {listing(taken)} already. Write --raster NAME={path}."
            )
        is_classes = name in classed or (
            other.dtype.kind != "f"
            and _categories(other)
            and common_name(name, None) != "elevation"
        )
        layers.append(Joined(names, (other,), other.bands) if is_classes else Surface(names, other))
        bands += names
    image = replace(image, layers=tuple(layers), bands=tuple(bands), notes=tuple(notes))
    if how.dem:
        dem = opener(how.dem, nodata=_VOID)
        image = replace(image, notes=(*notes, *_coverage(image, dem, how.dem)))
        if len(dem.bands) > 1:
            raise ImageryError(f"{how.dem} has {len(dem.bands)} bands; an elevation model has one.")
    elif own := image.find("elevation"):
        part = image.select([own]).parts[0]
        dem = (
            part.source
            if isinstance(part, Surface)
            else Image(
                part.rasters[0].grid if len(part.rasters) == 1 else image.grid, (part,), (own,)
            )
        )
    else:
        return image
    names = tuple(name for name in MEASURES if not image.find(name))
    return replace(image, layers=(*image.layers, Surface(names, dem, is_terrain=True)))


def _components(image: Image, count: int, bands: Sequence[str]) -> list[str]:
    check_range("The number of bands for principal components", len(bands), 2, _MOST_FOR_COMPONENTS)
    check_range("The number of components", count, 1, len(bands))
    if (values := sample_pixels(image.select(bands))).shape[1] <= len(bands):
        raise ImageryError("Too few pixels are clear to find principal components.")
    axes = np.linalg.eigh(np.cov(values))[1].T[::-1][:count]
    axes *= np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])[:, None]
    terms = (
        [f"{w:.7g}*{band!r}" for w, band in zip(axis, bands, strict=True)]
        + [f"{-axis @ values.mean(axis=1):.7g}"]
        for axis in axes
    )
    return [f"pc{number}=sum({', '.join(own)})" for number, own in enumerate(terms, start=1)]


def _expanded(feature: str, image: Image, spectral: Sequence[str]) -> list[str]:
    """Return the plain features that one stands for."""
    word, *rest = feature.split(":")
    if feature == "terrain" or (feature in MEASURES and not image.find(feature)):
        if not image.find("slope"):
            raise OptionError(f"The feature '{feature}' needs an elevation model. Give --dem FILE.")
        return list(_TERRAIN)
    if word == "pca" and len(rest) < 2 and (rest or ["3"])[0].isdecimal():
        return _components(image, int(rest[0]) if rest else min(3, len(spectral)), spectral)
    if word == "texture" and len(rest) < 3:
        usual = (image.find("nir") or image.find("nir_median") or spectral[0], "5")
        band, size = (*rest, *usual[len(rest) :])
        name = re.sub(r"\W+", "_", common_name(band, image.product.sensor))
        return [f"{kind}_{name}_{size}={kind}({band!r}, {size})" for kind in ("mean", "std")]
    if word == "categories" and rest:
        if not image.find(rest[0]):
            raise OptionError(
                f"'{feature}' needs a raster of classes. Give --raster {rest[0]}=FILE."
            )
        part = image.select(rest[:1]).parts[0]
        seen = _categories(replace(image, layers=(part,), bands=part.names, clouds=None))
        values = rest[1:] or seen
        if seen and values and 2 * len(set(map(str, seen)) - set(map(str, values))) > len(seen):
            raise ImageryError(
                f"'{rest[0]}' has the classes {listing(seen)}, and not {listing(values)}."
            )
        if not values:
            raise OptionError(f"'{rest[0]}' does not hold up to {_MOST_CATEGORIES} whole numbers.")
        return [":".join(map(str, [word, rest[0], *values]))]
    return [feature]


def with_features(
    image: Image, features: Sequence[str], how: Reading, spectral: Sequence[str]
) -> Image:
    """Add features that are worked out on one image; `spectral` are the bands before any other."""
    if any(map(is_objects, image.features)):
        raise OptionError("The image is made of objects already. Give all its features at once.")
    cuts = [feature for feature in features if is_objects(feature)]
    image = _with_formulas(image, [own for own in features if own not in cuts], how, spectral)
    if not cuts:
        return image
    from landloom.imagery.features.objects import with_objects

    if len(exact := [own for own in cuts if own != "objects"]) > 1:
        raise OptionError(f"An image has one set of objects. Choose among {listing(exact)}.")
    return with_objects(image, (exact or cuts)[0], how.named_as)  # last, to describe the others


def _with_formulas(
    image: Image, features: Sequence[str], how: Reading, spectral: Sequence[str]
) -> Image:
    kept, formulas, bands = list(image.features), dict[str, Formula](), list(image.bands)
    for feature in (own for given in features for own in _expanded(given, image, spectral)):
        if feature in kept:
            continue
        kept.append(feature)
        each = [_split(feature)]
        if feature.startswith("categories:"):
            _, band, *values = feature.split(":")
            each = [(f"{band}_{value}", f"{band!r} == {value}") for value in values]
            bands = [name for name in bands if name != image.find(band)]
        for name, text in each:
            formula = Formula.parse(text, image, formulas, how.named_as)
            if name == text and formula.tree[0] == "band":
                bands.append(formula.inputs[0])
            elif name in formulas or name in image.available:
                raise OptionError(
                    f"There is a band '{name}' already. Give the feature another name."
                )
            else:
                bands.append(name := name.casefold() if name == text else name)
                formulas[name] = formula
    if len(bands := list(dict.fromkeys(bands))) > MAX_BANDS:
        raise OptionError(f"That makes {len(bands):,} bands; the limit is {MAX_BANDS:,}.")
    _check_units(image, list(formulas.values()))
    if formulas:
        every = {
            name: formulas.get(name) or Formula.band(name) for name in (*bands, *image.available)
        }
        layer = Derived(tuple(every), tuple(every.values()), image)
        image = replace(
            image,
            layers=(layer,),
            clouds=None,
            zeros_empty=False,
            product=replace(image.product, assets={}),
        )
    return replace(image.select(bands), features=tuple(kept))


def summed_up(series: Series, features: Sequence[str], how: Reading) -> tuple[Image, list[str]]:
    """Return a series' summaries as an image, and the features that are not worked out by date."""
    period = Period.parse(how.period) if how.period else None
    summaries = [Summary.parse(own, series, period) for own in filter(is_summary, features)]
    summaries = summaries or [Summary.parse("median", series, period)]
    sensor = series.product.sensor
    variables = {
        common_name(name, sensor) if sensor else name: Formula.band(name) for name in series.bands
    }
    kept, rest = [summary.text for summary in summaries], []
    for feature in (own for own in features if not is_summary(own)):
        name, text = _split(feature)
        try:
            formula = Formula.parse(text, series, variables, how.named_as)
        except (OptionError, ImageryError):
            words, formula = re.findall(r"\w+", text), None
            is_later = ":" in text or how.rasters or "median" in kept
            if not is_later and any(series.find(word) or word in INDICES for word in words):
                raise  # it names a band of each date, so it cannot be one for the summaries
        if formula and not formula.reach:
            variables[name.casefold() if name == text else name] = formula
            kept.append(feature)
        else:
            rest.append(feature)
    _check_units(series.scenes[0], list(variables.values()))
    part = Summaries.of(series, variables, summaries)
    about: dict[str, Any] = {
        "dates": series.dates,
        "notes": series.notes,
        "product": series.product,
    }
    unnamed = series.scenes[0].unnamed & set(part.names)
    return Image(series.grid, (part,), part.names, unnamed, features=tuple(kept), **about), rest
