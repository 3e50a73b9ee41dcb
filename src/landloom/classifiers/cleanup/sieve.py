"""The minimum mapping unit: small patches join their largest neighbours until none is left.

In a round, a small patch follows its largest neighbour if that is larger than itself; of equals,
the one that starts first counts as larger. So every chain ends, at a patch that keeps its class.
"""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.cleanup.patches import Integers, Pieces, Sizes, Survey, survey
from landloom.classifiers.cleanup.strips import NEARLY, Draft, Numbers, Rows, Strips, translated
from landloom.compiling import kernel

IsSmall = Callable[[Sizes], NDArray[np.bool_]]


def smaller_than(hectares: float | None, pixels: int | None, strips: Strips) -> IsSmall:
    """Return the test for patches under a unit."""
    least = (hectares or 0) / strips.unit / NEARLY
    return lambda some: (some.area < least) | (some.pixels < (pixels or 0))


@kernel
def _follow(labels: Any, reach: int, small: Any, area: Any, start: Any, leaders: Any) -> None:
    height, width = labels.shape
    for y in range(height):
        for x in range(width):
            own = np.uint32(labels[y, x])
            if not small[own]:
                continue
            for row in range(max(y - 1, 0), min(y + 2, height)):
                side = 1 if row == y else reach
                for other in labels[row, max(x - side, 0) : x + side + 1]:
                    best = leaders[own]
                    if other and (area[other], start[best]) > (area[best], start[other]):
                        leaders[own] = other


def _ends(leaders: Integers) -> Integers:
    while not np.array_equal(further := leaders[leaders], leaders):
        leaders = further
    return leaders


def _leaders(found: Survey, span: slice, is_small: IsSmall) -> tuple[Pieces, Integers, Integers]:
    """Return each piece's leader, and where its chain ends or first meets a seam."""
    pieces = found.pieces(span)
    sizes, leaders = pieces.sizes, np.arange(len(pieces.sizes.number))
    small = is_small(sizes) & (sizes.number > 0)
    if small.any():
        _follow(pieces.labels, int(found.diagonal), small, sizes.area, sizes.start, leaders)
    within = leaders.copy()
    within[pieces.open] = pieces.open
    return pieces, leaders, _ends(within)


def _fates(found: Survey, is_small: IsSmall) -> Numbers | None:
    """Return the new class of each patch on a seam; or None, if no patch anywhere will change."""

    def work(span: slice) -> tuple[Integers, bool]:
        pieces, leaders, ends = _leaders(found, span, is_small)
        owners, sizes = np.full(len(leaders), -1), pieces.sizes
        owners[pieces.open] = found.owners[span.start]
        moving = leaders != np.arange(len(leaders))
        own = pieces.open[moving[pieces.open]]
        leader, end = leaders[own], ends[leaders[own]]
        offer = [owners[own], sizes.area[leader], -sizes.start[leader], owners[end]]
        return np.array([*offer, sizes.number[end]]), bool(moving.any())

    with found.strips.each(work, "Merging patches") as results:
        offers, moves = zip(*(result for _, result in results), strict=True)
    if not any(moves):
        return None
    table = np.hstack(offers)
    table = table[:, np.lexsort(table[2::-1])]
    patch, _, _, leader, number = table[:, np.diff(table[0], append=-1) != 0]  # each one's best
    leaders, numbers = np.arange(len(found.crossing.number)), found.crossing.number.copy()
    leaders[patch], numbers[patch] = np.where(leader < 0, patch, leader), number
    return numbers[_ends(leaders)]


def _merged(found: Survey, is_small: IsSmall, fates: Numbers, span: slice) -> Numbers:
    pieces, _, ends = _leaders(found, span, is_small)
    numbers = pieces.sizes.number
    numbers[pieces.open] = fates[found.owners[span.start]]
    return translated(pieces.labels[: span.stop - span.start], numbers[ends])


def sieved(
    rows: Rows, strips: Strips, is_small: IsSmall, classes: int, beside: Path, *, diagonal: bool
) -> tuple[Rows, int]:
    """Return a map with no small patch that touches another, and how many lone ones remain.

    Args:
        rows: The map.
        strips: Its grid.
        is_small: Tells which patches are under the unit.
        classes: The highest class number.
        beside: A path in a temporary folder, which gets two drafts of the map.
        diagonal: Whether pixels that meet at a corner touch.
    """
    drafts = cycle(Draft(Path(f"{beside}.{n}.draft"), strips.grid.width, classes) for n in (1, 2))
    rows = next(drafts).fill(strips, lambda span: rows(span.start, span.stop), "Reading the map")
    counts: list[int] = []
    while True:
        counts.clear()
        found = survey(
            rows, strips, diagonal=diagonal, tell=lambda some: counts.append(is_small(some).sum())
        )
        if not any(counts) or (fates := _fates(found, is_small)) is None:
            return rows, int(sum(counts))
        rows = next(drafts).fill(strips, partial(_merged, found, is_small, fates), "Merging")
