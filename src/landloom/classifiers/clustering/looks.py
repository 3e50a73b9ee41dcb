"""The clusters' order and colours."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.clustering.kmeans import Floats, Points
from landloom.imagery.display import Stretch, find_colours
from landloom.imagery.image import Image
from landloom.imagery.layers import Joined, Layer
from landloom.legend import LandClass, Legend

_CHOICES = np.array([*product(range(15, 256, 20), repeat=3)])
# Light, blue against yellow, and red against green, which counts little since many cannot see it.
_SEEN = np.array([[0.3, 0.6, 0.1], [0.3, 0.3, -0.6], [0.3, -0.3, 0]]).T
_GAP = 42  # between the colours of ten clusters


def cluster_name(number: int) -> str:
    """Return what a cluster is called until it is named."""
    return f"Cluster {number}"


def is_of_clusters(legend: Legend) -> bool:
    """Whether the classes of a map or a model are clusters that have no names yet."""
    return all(entry.name == cluster_name(entry.code) for entry in legend)


def dark_to_bright(image: Image, centres: Floats) -> NDArray[np.intp]:
    """Order scaled centres by their mean over the stored bands, so that features change little."""
    stored = {n for part in image.parts if isinstance(part, Layer | Joined) for n in part.names}
    chosen = [name in stored or not stored for name in image.bands]
    return np.argsort(centres[:, chosen].mean(axis=1), kind="stable")


def _as_seen(image: Image, sample: Points, means: Floats) -> NDArray[Any]:
    """Return the means in false colour, in which plants are green, soil is pale and water dark."""
    (red, green, blue), infrared = find_colours(image.bands, image.unnamed, image.dtype)
    if (shortwave := image.find("swir16")) in image.bands:
        red = image.bands.index(shortwave)
    shown = [red, green if infrared is None else infrared, blue]
    stretch = Stretch.of(sample[shown, :5000])
    return np.column_stack([stretch.apply(means[:, b], i) for i, b in enumerate(shown)])


def cluster_legend(image: Image, sample: Points, means: Floats, sizes: NDArray[Any]) -> Legend:
    """Colour each cluster as near to how it looks as stands apart from the larger clusters."""
    wanted, choices = _as_seen(image, sample, means) @ _SEEN, _CHOICES @ _SEEN
    gap, room = _GAP * min(10 / len(means), 2) ** (1 / 3), np.full(len(choices), np.inf)
    colours = {}
    for index in np.argsort(-sizes, kind="stable"):
        misses = np.linalg.norm(choices - wanted[index], axis=1)
        best = np.where(room >= min(gap, room.max()), misses, np.inf).argmin()
        room = np.minimum(room, np.linalg.norm(choices - choices[best], axis=1))
        colours[int(index) + 1] = "#" + bytes(_CHOICES[best].tolist()).hex()
    return Legend(LandClass(n, cluster_name(n), colours[n]) for n in sorted(colours))
