"""What a map made from other maps records of them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from affine import Affine

from landloom import __version__
from landloom.geodata.class_maps import ClassMap
from landloom.geodata.grid import Grid


def _one_footprint(footprints: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Bring training footprints onto the grid of the first."""
    import shapely

    from landloom.classifiers.cleanup.strips import is_aligned
    from landloom.geodata.footprint import footprint_record, footprint_shapes
    from landloom.geodata.placing import to_pixels, transform_shapes

    grids = [Grid(each["crs"], Affine(*each["transform"]), 1000, 1000) for each in footprints]
    parts = []
    for footprint, grid in zip(footprints, grids, strict=True):
        shapes = footprint_shapes(footprint)
        moved = to_pixels(shapes, grid.crs, grids[0])
        points = shapely.get_dimensions(shapes) == 0
        centres = np.floor(shapely.get_coordinates(moved[points])) + 0.5
        parts += [moved[~points], shapely.points(centres)]
        if not is_aligned(grids[0], grid):  # one of its pixels may cover several
            x, y = shapely.get_coordinates(transform_shapes(shapes[points], ~grid.transform)).T
            cells = transform_shapes(
                shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5), grid.transform
            )
            parts.append(to_pixels(cells, grid.crs, grids[0]))
    return footprint_record(np.concatenate(parts), grids[0])


def inherited(charts: Sequence[ClassMap], step: Mapping[str, Any]) -> dict[str, Any]:
    """Return a new map's records: its sources' dates, training places and history, and this step.

    Their probabilities and cross-validated accuracy describe other maps, and are left behind.
    """
    records = [record for chart in charts for record in chart.records]
    found = (record.get("training", {}).get("footprint") for record in records)
    footprints = list({str(each): each for each in found if each}.values())
    if len(footprints) > 1:
        footprints = [_one_footprint(footprints)]
    sources = [
        {"name": tile.name} | {key: own[key] for key in ("method", "bands") if key in own}
        for chart in charts
        for tile, own in zip(chart.tiles, chart.records, strict=True)
    ]
    earlier = [entry for record in records for entry in record.get("history", ())]
    return {
        "software": f"landloom {__version__}",
        "dates": sorted({date for record in records for date in record.get("dates", ())}),
        "training": {"footprint": footprints[0]} if footprints else {},
        "history": [*earlier, {**step, "from": sources}],
    }
