"""The outline of each patch, whole however many strips it crosses."""

from collections import defaultdict
from collections.abc import Generator
from itertools import chain
from typing import Any

import numpy as np
import shapely
from affine import Affine
from rasterio.features import shapes

from landloom.classifiers.cleanup.patches import Sizes, Survey
from landloom.geodata.vectors import Shapes


def _traced(labels: Any, top: int) -> tuple[Shapes, Any]:
    """Return polygons in pixels, in the order of their labels, and those."""
    # GDAL's rings cross themselves if they go through corners, so such parts are joined later.
    points, rings, polygons, owners = [], [0], [0], []
    for shape, label in shapes(labels, labels > 0, 4, Affine.translation(0, top)):
        for ring in shape["coordinates"]:
            points.append(np.fromiter(chain.from_iterable(ring), float))
            rings.append(rings[-1] + len(ring))
        polygons.append(len(rings) - 1)
        owners.append(int(label))
    if not owners:
        return np.empty(0, object), np.empty(0, int)
    traced = shapely.from_ragged_array(
        shapely.GeometryType.POLYGON,
        np.concatenate(points).reshape(-1, 2),
        (np.array(rings), np.array(polygons)),
    )
    order = np.argsort(owners, kind="stable")
    return traced[order], np.array(owners)[order]


def _united(parts: list[Any]) -> Any:
    """Join parts along seams. Holes never reach a seam, and would be most of the union's work."""
    if len(parts) == 1:
        return parts[0]
    rings, owners = shapely.get_rings(parts, return_index=True)
    outer = np.diff(owners, prepend=-1) > 0
    shells = shapely.polygons(rings[outer])
    spots = shapely.STRtree(shapely.point_on_surface(parts))
    # A part in another's hole meets the patch only at corners, so it is a polygon of its own.
    nested = np.bincount(spots.query(shells, "contains")[1], minlength=len(parts)) > 1
    wholes = shapely.get_parts(shapely.union_all(shells[~nested]))
    holes, starts = defaultdict(list), np.append(np.flatnonzero(outer), len(rings))
    for whole, part in spots.query(wholes, "contains").T.tolist():
        if not nested[part]:
            holes[whole].extend(rings[starts[part] + 1 : starts[part + 1]])
    joined = [shapely.Polygon(w.exterior, [*w.interiors, *holes[n]]) for n, w in enumerate(wholes)]
    joined += [parts[n] for n in np.flatnonzero(nested)]
    return joined[0] if len(joined) == 1 else shapely.multipolygons(joined)


def outlines(found: Survey) -> Generator[tuple[Shapes, Sizes], None, None]:
    """Yield batches of patches, as shapes in pixel coordinates and their sizes."""

    def work(span: slice) -> tuple[Any, ...]:
        pieces = found.pieces(span)
        parts, labels = _traced(pieces.labels[: span.stop - span.start], span.start)
        closed = pieces.closed[labels]
        kept, index = np.unique(labels[closed], return_inverse=True)
        whole = parts[closed]
        if found.diagonal and len(whole):
            whole = shapely.multipolygons(whole, indices=index)
        owners = found.owners[span.start][np.searchsorted(pieces.open, labels[~closed])]
        return whole, pieces.sizes.only(kept), parts[~closed], owners

    last = np.zeros(len(found.crossing.number), np.int64)
    for top, owners in found.owners.items():
        last[owners] = top
    waiting: dict[int, list[Any]] = defaultdict(list)
    with found.strips.each(work, "Tracing outlines") as results:
        for span, (whole, sizes, parts, owners) in results:
            yield whole, sizes
            for owner, part in zip(owners.tolist(), parts, strict=True):
                waiting[owner].append(part)
            done = np.flatnonzero(last == span.start)
            yield (
                np.array([_united(waiting.pop(p)) for p in done.tolist()]),
                found.crossing.only(done),
            )
