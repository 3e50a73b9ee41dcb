"""Patches: connected pixels of one class, found strip by strip and joined across the seams.

Each strip is labelled together with the first row of the next, so any two neighbours share a
strip, and a patch's pieces share pixels. Only patches that reach a seam are remembered.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.cleanup.strips import Numbers, Rows, Strips
from landloom.compiling import kernel

Integers = NDArray[np.int64]


@kernel
def _root(parents: Any, label: Any) -> int:
    while parents[label] != label:
        parents[label] = parents[parents[label]]
        label = parents[label]
    return label


@kernel
def _label(numbers: Any, reach: int, labels: Any, parents: Any, starts: Any) -> int:
    """Number pieces from 1 in the order of their first pixels, which go to `starts`."""
    (height, width), count = numbers.shape, 0
    parents[0] = starts[0] = 0
    for y in range(height):
        row, left = numbers[y], 0
        while left < width:
            own, right, label = row[left], left + 1, 0
            while right < width and row[right] == own:
                right += 1
            if own and y:
                above, marks, seen = numbers[y - 1], labels[y - 1], 0
                for x in range(max(left - reach, 0), min(right + reach, width)):
                    if marks[x] != seen and above[x] == own:
                        seen = marks[x]
                        other = _root(parents, np.int64(seen))
                        label = label or other
                        parents[max(label, other)] = min(label, other)
                        label = min(label, other)
            if own and not label:
                label = count = count + 1
                parents[label], starts[label] = label, y * width + left
            labels[y, left:right] = label
            left = right
    kept = 0
    for label in range(1, count + 1):
        if parents[label] == label:
            kept += 1
            parents[label], starts[kept] = kept, starts[label]
        else:
            parents[label] = parents[parents[label]]
    for y in range(height):
        marks = labels[y]
        for x in range(width):
            marks[x] = parents[np.uint32(marks[x])]
    return kept


class Sizes(NamedTuple):
    """Some patches: class number, pixels, units of area, and the place of the first pixel."""

    number: Numbers
    pixels: Integers
    area: Integers
    start: Integers

    def only(self, chosen: Any) -> "Sizes":
        return Sizes(*(column[chosen] for column in self))


class Pieces(NamedTuple):
    """A strip's parts of patches.

    Attributes:
        labels: Each pixel's piece, with the next strip's first row; 0 for nodata.
        sizes: By label.
        open: The labels that reach a seam, in order.
    """

    labels: NDArray[np.int32]
    sizes: Sizes
    open: NDArray[np.int32]

    @property
    def closed(self) -> NDArray[np.bool_]:
        """Which labels are whole patches."""
        whole = self.sizes.number > 0
        whole[self.open] = False
        return whole


def find_pieces(rows: Rows, strips: Strips, span: slice, *, diagonal: bool) -> Pieces:
    """Label one strip."""
    numbers = rows(span.start, min(span.stop + 1, strips.grid.height))
    labels = np.empty(numbers.shape, np.int32)
    parents, starts = np.empty((2, numbers.size + 1), np.int32)
    starts = starts[: _label(numbers, int(diagonal), labels, parents, starts) + 1].astype(np.int64)
    of_label = numbers.ravel()[starts]
    of_label[0] = 0
    pixels, area = strips.tally(labels, span, len(starts))
    seams = labels[[0] * (span.start > 0) + [-1] * (span.stop < strips.grid.height)]
    sizes = Sizes(of_label, pixels, area, starts + span.start * strips.grid.width)
    return Pieces(labels, sizes, np.unique(seams[seams > 0]))


@dataclass(frozen=True)
class Survey:
    """A map's patches that cross or touch a seam.

    Attributes:
        crossing: Their whole sizes.
        owners: By a strip's first row: the patch that each of its open pieces belongs to.
    """

    rows: Rows
    strips: Strips
    diagonal: bool
    crossing: Sizes
    owners: dict[int, Integers]

    def pieces(self, span: slice) -> Pieces:
        """Label a strip again, giving each piece the size of its whole patch."""
        found = find_pieces(self.rows, self.strips, span, diagonal=self.diagonal)
        columns: list[Any] = list(zip(found.sizes, self.crossing, strict=True))
        for column, whole in columns:
            column[found.open] = whole[self.owners[span.start]]
        return found


def _joined(parts: Sizes, links: Integers) -> tuple[Sizes, Integers]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(links.shape[1], bool), tuple(links)), (len(parts.number),) * 2)
    count, owners = connected_components(graph, directed=False)
    whole = Sizes(np.zeros(count, np.uint16), *np.zeros((3, count), np.int64))
    whole.number[owners], whole.start[owners] = parts.number, parts.start
    np.add.at(whole.pixels, owners, parts.pixels)
    np.add.at(whole.area, owners, parts.area)
    np.minimum.at(whole.start, owners, parts.start)
    return whole, owners.astype(np.int64)


def survey(
    rows: Rows, strips: Strips, *, diagonal: bool, tell: Callable[[Sizes], object] | None = None
) -> Survey:
    """Find a map's patches. `tell` is given each of them once, in batches."""

    def work(span: slice) -> tuple[Any, ...]:
        found = find_pieces(rows, strips, span, diagonal=diagonal)
        first, last = (np.searchsorted(found.open, row[row > 0]) for row in found.labels[[0, -1]])
        return found.sizes.only(found.open), first, last, tell and found.sizes.only(found.closed)

    parts, links, counts, above = [], [np.zeros((2, 0), np.int64)], [0], None
    with strips.each(work, "Finding patches") as results:
        for _, (part, first, last, closed) in results:
            if above is not None:
                pairs = np.array([above, first + counts[-1]])
                links.append(pairs[:, np.diff(pairs, prepend=-1).any(axis=0)])
            above = last + counts[-1]
            parts.append(part)
            counts.append(counts[-1] + len(part.number))
            if tell:
                tell(closed)
    crossing, owners = _joined(
        Sizes(*map(np.concatenate, zip(*parts, strict=True))), np.hstack(links)
    )
    if tell:
        tell(crossing)
    tops = (span.start for span in strips.spans)
    by_strip = dict(zip(tops, np.split(owners, counts[1:-1]), strict=True))
    return Survey(rows, strips, diagonal, crossing, by_strip)
