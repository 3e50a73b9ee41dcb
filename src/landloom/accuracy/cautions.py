"""What a reader of an accuracy statement must be told about its points."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray

from landloom.accuracy.designs import Scheme
from landloom.accuracy.estimators import Floats
from landloom.geodata.footprint import footprint_shapes
from landloom.geodata.grid import LON_LAT, Grid
from landloom.geodata.placing import to_pixels, transform_shapes


def trained_on(records: Iterable[dict[str, Any]], lon_lat: Floats) -> NDArray[np.bool_]:
    """Return which places lie in a pixel that a map's model was trained on."""
    found = np.zeros(len(lon_lat), bool)
    footprints = (record.get("training", {}).get("footprint") for record in records)
    for footprint in {each["shapes"]: each for each in footprints if each}.values():
        grid = Grid(footprint["crs"], Affine(*footprint["transform"]), 1, 1)
        cells = np.floor(shapely.get_coordinates(to_pixels(shapely.points(lon_lat), LON_LAT, grid)))
        tree = shapely.STRtree(transform_shapes(footprint_shapes(footprint), ~grid.transform))
        found[tree.query(shapely.points(cells + 0.5), "dwithin", distance=1e-3)[0]] = True
    return found


def far_in_time(records: Iterable[dict[str, Any]], years: Floats) -> NDArray[np.bool_]:
    """Return which references are two or more calendar years from all of a map's imagery."""
    captured = [int(date[:4]) for record in records for date in record.get("dates", ())]
    if not captured:
        return np.zeros(len(years), bool)
    return (years < min(captured) - 1) | (years > max(captured) + 1)


def strata_table(
    scheme: Scheme, labelled: NDArray[np.bool_], used: NDArray[np.bool_]
) -> list[dict[str, Any]]:
    """Return each stratum's area, and how many of its points are labelled and used."""
    done, kept = (
        np.bincount(scheme.stratum[rows], minlength=len(scheme.names)) for rows in (labelled, used)
    )
    rows = zip(
        scheme.names,
        scheme.hectares.tolist(),
        scheme.planned.astype(int).tolist(),
        done.tolist(),
        kept.tolist(),
        strict=True,
    )
    return [
        {"name": name, "area_ha": area, "points": size, "unlabelled": size - count, "used": use}
        for name, area, size, count, use in rows
    ]


def worst_cases(scheme: Scheme, labelled: NDArray[np.bool_], values: Floats) -> Floats:
    """Return the least and most (2, variables) that totals of values from 0 to 1 could come to.

    That is whatever the unlabelled points turn out to be, and before any sampling error.
    """
    present = np.bincount(scheme.stratum, minlength=len(scheme.names))
    scale = scheme.hectares * present / scheme.planned.clip(1)
    weights = (
        scheme.weights
        * scale[scheme.stratum]
        / np.bincount(scheme.stratum, scheme.weights)[scheme.stratum]
    )
    least = weights[labelled] @ values[labelled]
    return np.array([least, least + scheme.hectares.sum() - weights[labelled].sum()])
