"""Dividing a frame into strata, and giving each its points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.accuracy.allocation import allocate
from landloom.accuracy.frame import Census
from landloom.accuracy.tiles import BLOCKS_A_SIDE, SURE_STEPS, UNKNOWN
from landloom.legend import Legend

_POINTS_A_PART = 4
_MOST_PARTS = 400
_DISTRUST = 0.2  # the weight given to "the map knows nothing", so that no part is starved
_PLACE = 0.7  # the width of the map counts as much as this difference in probability


@dataclass(frozen=True)
class Strata:
    """A division of a census.

    Attributes:
        census: The cells.
        of_cell: Each cell's stratum.
        names: Each stratum's.
    """

    census: Census
    of_cell: NDArray[np.intp]
    names: list[str]

    def add_up(self, amounts: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(self.of_cell, amounts, len(self.names))

    @property
    def hectares(self) -> NDArray[np.float64]:
        return self.add_up(self.census.hectares)

    @property
    def pixels(self) -> NDArray[np.int64]:
        return self.add_up(self.census.pixels).astype(np.int64)

    def classes(self) -> list[int | None]:
        """Return each stratum's one map class, or None if it holds several."""
        codes = self.census.facts["code"]
        found = (np.unique(codes[self.of_cell == index]) for index in range(len(self.names)))
        return [int(own[0]) if len(own) == 1 else None for own in found]


def stratum_of_part(name: str) -> str:
    """Return 'Forest' for the part 'Forest #3', and a whole stratum's name as it is."""
    return re.sub(r" #\d+$", "", name)


def whole(census: Census) -> Strata:
    """Return the frame as one stratum."""
    return Strata(census, np.zeros(len(census.key), np.intp), ["all"])


def stratify(
    census: Census, fact: str, legend: Legend, zone_names: Sequence[str], rare: str | None
) -> Strata:
    """Divide by class, within each zone if there are any, setting a rare class's buffer apart.

    Args:
        census: The cells.
        fact: 'code' for the map's classes, or 'other' for those of a raster of strata.
        legend: Names them.
        zone_names: By the fact 'zone'.
        rare: The name of the class that the fact 'near' refers to.
    """
    near = census.facts["near"]
    kinds = np.array([census.facts["zone"], near, census.facts[fact] * (1 - near)])
    kinds, of_cell = np.unique(kinds, axis=1, return_inverse=True)
    names = []
    for zone, is_near, code in kinds.T.tolist():
        name = f"near {rare}" if is_near else "(no data)" if code == UNKNOWN else legend.title(code)
        names.append(f"{zone_names[zone]}: {name}" if zone_names else name)
    return Strata(census, of_cell.ravel(), names)


def _doubt(census: Census) -> NDArray[np.float64]:
    """Each cell's variance of the class indicators, by the map's own word, shrunk in distrust."""
    sure = census.facts["sure"] / SURE_STEPS
    return (1 - _DISTRUST) * 2 * sure * (1 - sure) + _DISTRUST * 0.5


def spreads(strata: Strata) -> NDArray[np.float64]:
    """Return the standard deviation that the map's probabilities expect in each stratum."""
    return np.sqrt(strata.add_up(strata.census.hectares * _doubt(strata.census)) / strata.hectares)


def _traits(kinds: NDArray[Any]) -> NDArray[np.float64]:
    """Describe (sure, rival, block) so that close kinds probably hold the same true classes."""
    sure, rival, (row, column) = kinds[0] / SURE_STEPS, kinds[1], np.divmod(kinds[2], BLOCKS_A_SIDE)
    places = _PLACE / BLOCKS_A_SIDE * np.column_stack([row, column])
    return np.column_stack(
        [sure, (rival[:, None] == np.unique(rival)) * (1 - sure)[:, None], places]
    )


def _best_cut(traits: NDArray[Any], points: NDArray[Any], least: float) -> NDArray[np.bool_] | None:
    """Return the cut along one trait that best separates cells, leaving enough on each side."""
    centred = (traits - np.average(traits, axis=0, weights=points)) * points[:, None]
    best, chosen = 0.0, None
    for trait in traits.T:
        order = np.argsort(trait, kind="stable")
        before, sums = np.cumsum(points[order])[:-1], np.cumsum(centred[order], axis=0)[:-1]
        after = points.sum() - before
        allowed = np.flatnonzero((np.diff(trait[order]) > 0) & (np.minimum(before, after) >= least))
        gains = (sums[allowed] ** 2).sum(axis=1) * (1 / before[allowed] + 1 / after[allowed])
        if gains.max(initial=0) > best:
            best, chosen = gains.max(), trait <= trait[order[allowed[gains.argmax()]]]
    return chosen


def _cut_up(traits: NDArray[Any], points: NDArray[Any], least: float) -> NDArray[np.intp]:
    """Return the part of each row, after cutting again and again while enough points remain."""
    pending, part_of, parts = [np.arange(len(points))], np.zeros(len(points), np.intp), 0
    while pending:
        rows = pending.pop()
        if (
            points[rows].sum() < 2 * least
            or (cut := _best_cut(traits[rows], points[rows], least)) is None
        ):
            part_of[rows], parts = parts, parts + 1
        else:
            pending += [rows[cut], rows[~cut]]
    return part_of


def refine(strata: Strata, sizes: NDArray[Any]) -> tuple[Strata, NDArray[np.intp]]:
    """Cut each stratum into parts of a few points, by confidence, runner-up class and place.

    The sample stays a plain stratified one, so poor probabilities cost nothing in validity.

    Returns:
        The parts, and the stratum of each.
    """
    census, least = strata.census, max(_POINTS_A_PART, sizes.sum() / _MOST_PARTS)
    effort, of_cell = census.hectares * np.sqrt(_doubt(census)), np.zeros_like(strata.of_cell)
    facts = np.array([census.facts[name] for name in ("sure", "rival", "block")])
    names: list[str] = []
    parents: list[int] = []
    for index, name in enumerate(strata.names):
        cells = strata.of_cell == index
        kinds, kind_of = np.unique(facts[:, cells], axis=1, return_inverse=True)
        points = np.bincount(kind_of.ravel(), effort[cells]) * sizes[index] / effort[cells].sum()
        part_of = _cut_up(_traits(kinds), points, least)
        of_cell[cells], count = len(names) + part_of[kind_of.ravel()], part_of.max() + 1
        names += [f"{name} #{number + 1}" for number in range(count)] if count > 1 else [name]
        parents += [index] * count
    return Strata(census, of_cell, names), np.array(parents)


def share_among_parts(
    parts: Strata, parents: NDArray[np.intp], sizes: NDArray[Any]
) -> NDArray[np.int64]:
    """Share each stratum's points among its parts, more where the map is less sure."""
    effort = parts.add_up(parts.census.hectares * np.sqrt(_doubt(parts.census)))
    counts = np.zeros(len(parents), np.int64)
    for index, size in enumerate(sizes):
        own = parents == index
        counts[own] = allocate(size, effort[own], min(2, size), parts.pixels[own])
    return counts
