"""Layouts as whole numbers, and the points inside an outline drawn on one.

The browser applies the same rule to the same numbers (web/src/lib/outline.ts), so both sides
agree on every point, and only the outline needs to travel.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from landloom.manifold.space import Floats

Frame = NDArray[np.uint16]
"""(points, 2), from 0 to `TOP`."""
TOP = 65_535


def to_frame(points: Floats) -> Frame:
    """Centre points in the square, as large as they fit."""
    xs, ys = points[:, 0], points[:, 1]
    middle = np.array([xs.min() + xs.max(), ys.min() + ys.max()]) / 2
    scale = (TOP - 2) / (max(np.ptp(xs), np.ptp(ys)) or 1)
    return ((points - middle) * scale + (TOP + 1) / 2).astype("<u2")


def inside(frame: Frame, outline: Sequence[tuple[int, int]]) -> NDArray[np.bool_]:
    """Return which points a ray to the right crosses the outline from an odd number of times."""
    order = np.argsort(frame[:, 1], kind="stable")
    xs, ys = frame[order].T.astype(np.int64)
    odd = np.zeros(len(frame), bool)
    for start, end in zip(outline, [*outline[1:], *outline[:1]], strict=True):
        (x0, y0), (x1, y1) = sorted((start, end), key=lambda corner: corner[1])
        beside = slice(*np.searchsorted(ys, (y0, y1)))
        odd[beside] ^= (xs[beside] - x0) * (y1 - y0) < (ys[beside] - y0) * (x1 - x0)
    found = np.empty_like(odd)
    found[order] = odd
    return found
