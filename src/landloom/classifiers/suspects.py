"""Finding training labels that look wrong to models that never saw them."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.warp import transform

from landloom.classifiers.folds import group_pixels
from landloom.classifiers.label_pixels import NO_FEATURE, Integers
from landloom.classifiers.training import TrainingData
from landloom.geodata.grid import LON_LAT
from landloom.geodata.labels import Labels, ShapeLabels
from landloom.geodata.placing import place, repair

LEAST_LEAD = 0.4
"""How much likelier another class must be than the label."""
_HAIR = 1e-9


class Suspect(NamedTuple):
    """A label that looks wrong.

    Attributes:
        feature: Its number or line in the labels' file; None for a raster.
        longitude: Of one of its pixels, near the middle.
        latitude: Likewise.
        code: The class that it was given.
        label: That class's name.
        likelier_code: The class that it looks like.
        likelier: That class's name.
        probability: Of the likelier class, as a mean over its pixels.
        label_probability: Likewise, of the class that it was given.
        pixels: How many were judged.
    """

    feature: Any
    longitude: float
    latitude: float
    code: int
    label: str
    likelier_code: int
    likelier: str
    probability: float
    label_probability: float
    pixels: int


def _features(data: TrainingData, labels: ShapeLabels) -> Integers:
    """Return each pixel's feature. One from no polygon has the smallest shape that touches it."""
    features, loose = data.polygon.copy(), np.flatnonzero(data.polygon == NO_FEATURE)
    if len(loose):
        shapes, corners = repair(place(labels.features, data.grid))[0], data.cells[loose].T
        cells = shapely.box(*corners, *(corners + 1 - _HAIR))
        pixels, found = shapely.STRtree(shapes).query(cells, predicate="intersects")
        order = np.argsort(shapely.area(shapes[found]), kind="stable")
        pixels, first = np.unique(pixels[order], return_index=True)
        features[loose[pixels]] = found[order][first]
    return features


def find_suspects(
    data: TrainingData, labels: Labels, tested: NDArray[np.bool_], beliefs: NDArray[Any]
) -> list[Suspect]:
    """Return the polygons, points or patches that look like another class, the surest first.

    Args:
        data: The training pixels.
        labels: Where they came from.
        tested: Those that were held out.
        beliefs: (tested pixels, classes): the probabilities that they got while they were.
    """
    classes, kinds = np.unique(data.codes, return_inverse=True)
    names = labels.features.attributes.index.tolist() if isinstance(labels, ShapeLabels) else None
    owners = _features(data, labels) if isinstance(labels, ShapeLabels) else group_pixels(data)[0]
    keys, places = np.unique((owners * len(classes) + kinds)[tested], return_inverse=True)
    (owners, kinds), sizes = np.divmod(keys, len(classes)), np.bincount(places)
    means = np.column_stack([np.bincount(places, own) for own in beliefs.T]) / sizes[:, None]
    own, rivals, top = means[np.arange(len(keys)), kinds], means.argmax(axis=1), means.max(axis=1)
    doubted = np.flatnonzero(top - own >= LEAST_LEAD)
    doubted = doubted[np.argsort((own - top)[doubted], kind="stable")]
    longitudes, latitudes = _middles(data, data.cells[tested], places, doubted)
    codes: list[int] = classes.tolist()
    return [
        Suspect(
            names[owners[n]] if names else None,
            round(longitude, 6),
            round(latitude, 6),
            codes[kinds[n]],
            data.legend.title(codes[kinds[n]]),
            codes[rivals[n]],
            data.legend.title(codes[rivals[n]]),
            round(float(top[n]), 3),
            round(float(own[n]), 3),
            int(sizes[n]),
        )
        for n, longitude, latitude in zip(doubted, longitudes, latitudes, strict=True)
    ]


def _middles(data: TrainingData, cells: Integers, places: Integers, wanted: Integers) -> Any:
    """Return the longitudes and latitudes of the pixel nearest the middle of some places."""
    sizes = np.bincount(places)
    middles = np.column_stack([np.bincount(places, axis) / sizes for axis in cells.T])
    order = np.lexsort((np.square(cells - middles[places]).sum(axis=1), places))
    columns, rows = cells[order[(sizes.cumsum() - sizes)[wanted]]].T + 0.5
    return transform(data.grid.crs, LON_LAT, *(data.grid.transform @ (columns, rows)))
