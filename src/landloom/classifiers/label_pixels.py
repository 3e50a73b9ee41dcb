"""Which pixels of a window the labels name, for shapes and for label rasters."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import LabelError, LegendError, counted
from landloom.geodata.grid import Grid, overlap, relative
from landloom.geodata.labels import RasterLabels, ShapeLabels
from landloom.geodata.placing import burn, place, repair, simple_parts, touches_grid, window_box
from landloom.geodata.regrid import OpenFiles, Placement
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.legend import MAX_CLASSES, Legend

Integers = NDArray[np.int64]
NO_FEATURE = -1
_USUAL_BLANKS = (0, 255, 65535, -1, -9999, -32768)


def count_codes(codes: NDArray[Any]) -> Counter[int]:
    """Return how often each code occurs."""
    distinct, counts = np.unique(codes, return_counts=True)
    return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))


class LabelledPixels(NamedTuple):
    """The labelled pixels of one window.

    Attributes:
        places: Each one's `row * width + column` in the window.
        codes: Its class.
        features: The position of the shape that names it, or `NO_FEATURE`.
        rivals: Another shape that names it too, or else the same one.
        disputed: Whether the two give different classes.
    """

    places: Integers
    codes: Integers
    features: Integers
    rivals: Integers
    disputed: NDArray[np.bool_]


class ShapePixels:
    """Polygons label the pixels whose centres they hold, and points those that they lie in.

    Attributes:
        legend: The one given, or one made from the labels.
        notes: What was dropped or repaired.
        codes: The class of each feature.
        polygons: The polygonal parts that lie on the grid, in pixel coordinates.
        owners: The feature of each of those.
        placed: Which features lie on the grid.
    """

    def __init__(self, labels: ShapeLabels, grid: Grid, legend: Legend | None) -> None:
        self.features, self.notes = labels.features, list(labels.notes)
        self.legend = legend or Legend.from_labels(labels.labels, labels.names)
        known = {label: self._code(label, labels) for label in dict.fromkeys(labels.labels)}
        self.codes = np.array([known[label] for label in labels.labels])
        shapes, repaired = repair(place(self.features, grid))
        parts, owners = simple_parts(shapes)
        is_line = shapely.get_dimensions(parts) == 1
        self.placed = self.having(owners[~is_line & touches_grid(parts, grid)])
        shapeless = ~self.having(owners[~is_line])
        self.note("Repaired {} with a faulty outline", repaired & self.placed)
        self.note("Dropped {} drawn as a line, or with no area", shapeless)
        self.note("Dropped {} off the image", ~self.placed & ~shapeless)
        is_polygon = (shapely.get_dimensions(parts) == 2) & self.placed[owners]
        is_point = shapely.get_dimensions(parts) == 0
        is_tiny = is_polygon & ~self.having(owners[is_polygon & _holds_a_centre(parts)])[owners]
        self.note("Took {} smaller than a pixel as a point", self.having(owners[is_tiny]))
        points = shapely.point_on_surface(parts[is_point | is_tiny])
        self._cells = np.floor(shapely.get_coordinates(points)).astype(np.int64)
        self._cell_owners = owners[is_point | is_tiny]
        self.polygons, self.owners = parts[is_polygon & ~is_tiny], owners[is_polygon & ~is_tiny]
        self._tree = shapely.STRtree(self.polygons)
        # Burning in the order of classes, and in reverse, finds each pixel's extreme two.
        self._by_class = np.argsort(self.codes, kind="stable")
        self._rank = np.argsort(self._by_class).astype(np.int32) + 1

    def _code(self, label: int | str, labels: ShapeLabels) -> int:
        """Where codes come with names, the names decide: two sets of codes rarely agree."""
        if isinstance(label, int) and label in labels.names:
            with suppress(LegendError):
                return self.legend.code_of(labels.names[label])
        return self.legend.code_of(label)

    def having(self, features: Iterable[Any]) -> NDArray[np.bool_]:
        """Turn the positions of some features into a mask of all."""
        return np.bincount(np.fromiter(features, np.intp), minlength=len(self.codes)) > 0

    def note(self, what: str, chosen: NDArray[np.bool_]) -> None:
        """Record what happened to some of the features, if it happened to any."""
        if count := int(chosen.sum()):
            self.notes.append(
                f"{what.format(counted(count, 'label'))} ({self.features.which(chosen)})."
            )

    def _points_in(self, window: Window) -> tuple[Integers, NDArray[np.int32]]:
        columns, rows = (self._cells - (window.col_off, window.row_off)).T
        inside = (columns >= 0) & (columns < window.width) & (rows >= 0) & (rows < window.height)
        return (rows * window.width + columns)[inside], self._rank[self._cell_owners[inside]]

    def touches(self, window: Window) -> bool:
        return len(self._tree.query(window_box(window))) > 0 or len(self._points_in(window)[0]) > 0

    def within(self, window: Window) -> LabelledPixels:
        near = self._tree.query(window_box(window))
        near = near[np.argsort(self._rank[self.owners[near]])]
        polygons, ranks = self.polygons[near], self._rank[self.owners[near]]
        highest, lowest = (burn(polygons[::s], ranks[::s], window).ravel() for s in (1, -1))
        cells, ranks = self._points_in(window)
        np.maximum.at(highest, cells, ranks)
        lowest[cells] = np.where(lowest[cells] > 0, lowest[cells], highest[cells])
        np.minimum.at(lowest, cells, ranks)
        places = np.flatnonzero(highest)
        features, rivals = (self._by_class[ranked[places] - 1] for ranked in (lowest, highest))
        codes = self.codes[features]
        return LabelledPixels(places, codes, features, rivals, codes != self.codes[rivals])


def _holds_a_centre(parts: NDArray[np.object_]) -> NDArray[np.bool_]:
    """Return False for each small shape that holds no pixel's centre."""
    bounds = shapely.bounds(parts)
    small = (bounds[:, 2:] - bounds[:, :2]).max(axis=1, initial=0) < 4
    steps = np.indices((5, 5)).reshape(2, 1, -1) + 0.5
    x, y = np.floor(bounds[small, :2].T)[..., None] + steps
    holds = np.ones(len(parts), bool)
    holds[small] = shapely.contains_xy(parts[small, None], x, y).any(axis=1)
    return holds


class RasterPixels:
    """A label raster, brought to the image's grid by nearest neighbour.

    Attributes:
        legend: The one given, else the raster's own, else one made from its codes.
        notes: What was assumed.
    """

    def __init__(
        self, labels: RasterLabels, grid: Grid, legend: Legend | None, execution: Execution
    ) -> None:
        self._placement, self._files = Placement(labels.raster, grid), OpenFiles()
        self._name, self._blank = labels.raster.name, None
        self.notes: list[str] = []
        if not self._placement.extent:
            raise LabelError(
                f"{self._name} does not overlap the image, which covers {grid.describe_place()}. "
                f"It lies at {labels.raster.grid.describe_place()}."
            )
        counts, legend = self._count(execution), legend or labels.legend
        if not counts:
            raise LabelError(f"{self._name} is nodata everywhere on the image.")
        commonest = max(counts, key=counts.__getitem__)
        background = counts[commonest] > counts.total() / 2 and len(counts) > 2
        undeclared = commonest in _USUAL_BLANKS and not labels.raster.marks_nodata
        if legend and not labels.raster.marks_nodata:
            self._blank = next((c for c in _USUAL_BLANKS if c in counts and c not in legend), None)
        elif undeclared and background:
            self._blank = commonest
        if self._blank is not None:
            del counts[self._blank]
            self.notes.append(
                f"Took {self._blank} in {self._name} to mean unlabelled. If it is a class, "
                "list it in a --legend."
            )
        self.legend = legend or Legend.from_labels(counts)
        for code in counts:
            self.legend.code_of(code)

    def _count(self, execution: Execution) -> Counter[int]:
        def count(window: Window) -> Counter[int]:
            return count_codes(self.within(window).codes)

        counts: Counter[int] = Counter()
        plan = plan_windows(self._placement.extent, self._placement.block, 64, execution)
        with closing(self), map_windows(count, plan, execution, stage="Reading labels") as results:
            for _, found in results:
                counts.update(found)
                if len(counts) > MAX_CLASSES:
                    raise LabelError(
                        f"{self._name} has over {MAX_CLASSES:,} different values, "
                        "so it holds measurements and not class codes."
                    )
        return counts

    def close(self) -> None:
        self._files.close()

    def touches(self, window: Window) -> bool:
        return overlap(self._placement.extent, window) is not None

    def within(self, window: Window) -> LabelledPixels:
        part = overlap(self._placement.extent, window)
        (values,), valid = self._files.read(self._placement, part)
        rows, columns = np.nonzero(
            valid if self._blank is None else valid & (values != self._blank)
        )
        found = values[rows, columns]
        if (fractional := found != np.round(found)).any():
            raise LabelError(
                f"{self._name} holds {found[fractional][0]:g}, which is not a class code."
            )
        inner = relative(part, window)
        places = (rows + inner.row_off) * window.width + columns + inner.col_off
        nothing = np.broadcast_to(np.int64(NO_FEATURE), places.shape)
        return LabelledPixels(places, found.astype(np.int64), nothing, nothing, nothing > 0)
