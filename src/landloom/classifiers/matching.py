"""Checking that an image has the bands that a model was trained on, in the same units."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.model import Model
from landloom.errors import ModelError, counted, listing
from landloom.imagery import Image
from landloom.imagery.reading import is_summary
from landloom.imagery.sensors import SENSORS, common_name

_OTHER_SENSOR = 1.4  # times the pixel size
_OTHER_UNITS = 30  # times the typical value; bytes against reflectance × 10,000 are about 20 to 40


def magnitudes(values: NDArray[Any]) -> NDArray[np.float64]:
    """Return each band's typical absolute value, from (pixels, bands)."""
    return np.quantile(np.abs(values[:: len(values) // 5000 + 1].astype(np.float64)), 0.75, axis=0)


def match_bands(model: Model, image: Image, *, by_position: bool = False) -> Image:
    """Return the image with the model's bands in the model's order, or say what is wrong."""
    wanted, found = model.band_names, list(image.bands)
    both = f"The model needs {listing(wanted, 30)}; the image has {listing(found, 30)}."
    if by_position:
        if len(found) != len(wanted):
            raise ModelError(f"The numbers of bands differ. {both} Choose among them with --bands.")
        return image
    # A band that is known only by its position is not the band B1 of some sensor.
    own = [image.find(band.name, model.sensor) for band in model.bands]
    pairs = zip(model.bands, own, strict=True)
    missing = [
        band.name for band, name in pairs if not name or band.named == (name in image.unnamed)
    ]
    unnamed, loose = sum(not band.named for band in model.bands), image.unnamed & set(found)
    if unnamed and loose and unnamed != len(loose):
        raise ModelError(
            f"The model was trained on {counted(unnamed, 'unnamed band')}, but the image has "
            f"{len(loose)}. {both} Choose among them with --bands."
        )
    sensors = [SENSORS[key].title for key in (model.sensor, image.product.sensor) if key]
    if missing and len(set(sensors)) == 2:
        shared = [
            common_name(b.name, model.sensor)
            for b in model.bands
            if b.name not in missing and image.product.wavelength(common_name(b.name, model.sensor))
        ]
        raise ModelError(
            f"The model is of {sensors[0]}, and {sensors[1]} has no {listing(missing)}. "
            f"For a model of both, train with --bands {','.join(shared)}."
        )
    if missing:
        in_order = " If they are the same bands in the same order, add --by-position."
        remedy = (
            in_order if len(found) == len(wanted) else " A raster is added by --raster NAME=FILE."
        )
        raise ModelError(f"The image lacks {listing(missing)}. {both}{remedy}")
    matched, extra = image.select(list(map(str, own))), [name for name in found if name not in own]
    notes = [f"The model does not use {listing(extra)}."] if extra else []
    metres = image.grid.pixel_metres()
    if len(set(sensors)) == 2:
        is_scaled = matched.product.quantity or matched.rasters[0].bands[0].is_scaled
        if not (model.quantity or model.scaling) or not is_scaled:
            raise ModelError(
                f"The image is of another sensor, {sensors[1]}, than the model, {sensors[0]}, and "
                "plain files do not say that their values compare. Use products, or give --scale "
                "and --offset both in training and here."
            )
        notes.append(
            f"The model is of {sensors[0]}, whose bands differ a little from those of {sensors[1]}."
        )
    elif (
        extra
        and len(sensors) < 2
        and not 1 / _OTHER_SENSOR < metres / model.pixel_metres < _OTHER_SENSOR
    ):
        raise ModelError(
            f"The image seems to come from another sensor, whose bands of the same names are other "
            f"colours: it also has {listing(extra)}, and pixels of {metres:.3g} m instead of "
            f"{model.pixel_metres:.3g} m. If they are the same, add --bands {','.join(wanted)}."
        )
    return replace(matched, notes=(*image.notes, *notes))


def check_quantity(model: Model, image: Image) -> None:
    """Refuse an image that is known to hold something else than the training image did."""
    if model.quantity and image.product.quantity not in (None, model.quantity):
        raise ModelError(
            f"The model was trained on {model.quantity}, but the image holds "
            f"{image.product.quantity}. Train on the same kind, or add --any-units."
        )


def _days_of_year(dates: Sequence[str]) -> set[int]:
    """Return those from two weeks before the first date to two weeks after the last."""
    first, last = (int(np.datetime64(day, "D").astype(int)) for day in (min(dates), max(dates)))
    return {int(day % 365.25) for day in range(first - 14, last + 15)}


def check_season(model: Model, image: Image) -> None:
    """Refuse dates from another part of the year than those that the model's features sum up."""
    summaries, dates = set(filter(is_summary, model.features)), model.training.get("dates")
    if not (summaries and dates and image.dates):
        return
    trained, given = _days_of_year(dates), _days_of_year(image.dates)
    # One scene can stand for a median of its season, but has no range or course.
    if 2 * len(trained & given) < len(given if summaries == {"median"} else trained | given):
        raise ModelError(
            f"The model sums up {min(dates)} to {max(dates)}, but these dates run from "
            f"{image.dates[0]} to {image.dates[-1]}. Choose the same part of the year with "
            "--period, or add --any-units."
        )


def check_units(model: Model, sample: NDArray[Any]) -> None:
    """Refuse an image, from a (pixels, bands) sample of it, if most bands are on another scale."""
    if not len(sample):
        return
    found, trained = magnitudes(sample), np.array([band.magnitude for band in model.bands])
    comparable = (found > 0) & (trained > 0)
    ratios = np.log(found[comparable] / trained[comparable])
    if len(ratios) and abs(np.median(ratios)) > np.log(_OTHER_UNITS):
        band = np.flatnonzero(comparable)[np.abs(ratios).argmax()]
        raise ModelError(
            f"The image is in other units than the model's: {model.bands[band].name} is about "
            f"{found[band]:.4g} here, and was about {trained[band]:.4g} in training. Give --scale "
            "and --offset for the plain files, in training or here. "
            "If the scene really is that different, add --any-units."
        )
