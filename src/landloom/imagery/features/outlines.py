"""Objects as polygons that follow the edges of their pixels."""

from typing import Any

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray

from landloom.compiling import kernel
from landloom.imagery.features.objects import Patch
from landloom.imagery.features.superpixels import NO_OBJECT


@kernel
def _walk(labels: Any, width: int, start: int, seen: Any, corners: Any, count: int) -> int:
    """Follow a ring from the top left of a pixel, with the object on the right; list its corners.

    Where two of its pixels touch only at a corner, the ring passes from one to the other. What is
    outside is then parted there, so that no ring touches itself.
    """
    own, pixel, side, begin = labels[start], start, 0, count
    ahead, corner = (1, width, -1, -width), (1, width + 1, width, 0)
    while True:
        if side == 0:
            seen[pixel] = True
        next_pixel = pixel + ahead[side]
        beyond = next_pixel + ahead[(side + 3) % 4]
        if labels[beyond] == own or labels[next_pixel] != own:
            corners[count] = pixel + corner[side]
            count += 1
        if labels[beyond] == own:
            pixel, side = beyond, (side + 3) % 4
        elif labels[next_pixel] == own:
            pixel = next_pixel
        else:
            side = (side + 1) % 4
        if pixel == start and side == 0:
            corners[count] = corners[begin]
            return count + 1


@kernel
def _trace(labels: Any, width: int, seen: Any, corners: Any, ends: Any, owners: Any) -> int:
    """Walk every ring. An object's outer one is met first, at its first pixel."""
    rings = 0
    for i in range(width, len(labels)):
        if labels[i] != NO_OBJECT and labels[i - width] != labels[i] and not seen[i]:
            ends[rings + 1] = _walk(labels, width, i, seen, corners, ends[rings])
            owners[rings] = labels[i]
            rings += 1
    return rings


def outlines(patch: Patch, chosen: NDArray[np.bool_], transform: Affine) -> NDArray[np.object_]:
    """Return a polygon for each chosen object; `transform` is that of the whole grid."""
    numbers = np.append(np.where(chosen, np.cumsum(chosen) - 1, NO_OBJECT), NO_OBJECT)
    labels = np.pad(numbers.astype(np.int32)[patch.labels], 1, constant_values=NO_OBJECT)
    width, most = labels.shape[1], labels.size
    corners, owners = np.empty(5 * most, np.int32), np.empty(most, np.int32)
    ends = np.zeros(most + 1, np.int64)
    count = _trace(labels.ravel(), width, np.zeros(most, bool), corners, ends, owners)
    if not count:
        return np.empty(0, object)
    rows, columns = np.divmod(corners[: ends[count]], width)
    places = transform @ (columns + patch.frame.col_off - 1, rows + patch.frame.row_off - 1)
    ring_of_corner = np.repeat(np.arange(count), np.diff(ends[: count + 1]))
    rings = shapely.linearrings(*places, indices=ring_of_corner)
    order = np.argsort(owners[:count], kind="stable")
    return shapely.polygons(rings[order], indices=owners[order])
