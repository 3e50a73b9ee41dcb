"""How many points a sample gets, and in which strata."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.accuracy.allocation import allocate, sample_size
from landloom.accuracy.sheets import POINTS, Amounts
from landloom.accuracy.strata import Strata, refine, share_among_parts, spreads
from landloom.errors import OptionError, listing
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import TABLE_SUFFIXES
from landloom.legend import Legend

MAX_POINTS = 200_000
ALLOCATIONS = ("proportional", "equal", "neyman")
_MINIMUM = 50
NOT_THE_SAME = "To extend a sample, give the same map and options as when it was drawn."


@dataclass(frozen=True)
class Sizing:
    """How many points there are to be, and where."""

    allocation: str | StrPath | None
    minimum: int | None
    expected: float | Mapping[str, float] | None
    legend: Legend

    def _accuracy(self, strata: Strata) -> NDArray[np.float64]:
        if self.expected is None:
            raise OptionError(
                "Say with --expected-accuracy what user's accuracy you expect: one share such as "
                "0.8, or one for each class, as in forest=0.9,water=0.95."
            )
        given = self.expected if isinstance(self.expected, Mapping) else {"*": self.expected}
        known = {self.legend.code_of(key): value for key, value in given.items() if key != "*"}
        codes, index = np.unique(strata.census.facts["code"], return_inverse=True)
        if lacking := [
            self.legend.title(c) for c in codes.tolist() if c not in known and "*" not in given
        ]:
            raise OptionError(f"--expected-accuracy gives nothing for {listing(lacking)}.")
        if not all(0 < value < 1 for value in given.values()):
            raise OptionError("An expected accuracy is a share between 0 and 1, such as 0.85.")
        each = np.array([known.get(code) or given["*"] for code in codes.tolist()])[index]
        return strata.add_up(each * strata.census.hectares) / strata.hectares

    def total(self, strata: Strata, size: int | None, target_error: float | None) -> int:
        is_own = self.allocation not in (None, *ALLOCATIONS)
        if (size is not None and target_error is not None) or (
            size is None and target_error is None and not is_own
        ):
            raise OptionError("Give either --size or --target-error.")
        if target_error is not None:
            size = sample_size(strata.hectares, self._accuracy(strata), target_error)
        size = round(self._weights(strata, informed=False).sum()) if size is None else size
        if not 2 <= size <= MAX_POINTS:
            raise OptionError(f"A sample has 2 to {MAX_POINTS:,} points, not {size:,}.")
        return size

    def _weights(self, strata: Strata, *, informed: bool) -> NDArray[np.float64]:
        if self.allocation == "equal":
            return np.ones(len(strata.names))
        if informed and self.allocation in (None, "neyman") and self.expected is None:
            return strata.hectares * spreads(strata)
        if self.allocation == "neyman":
            accuracy = self._accuracy(strata)
            return strata.hectares * np.sqrt(accuracy * (1 - accuracy))
        if self.allocation in (None, "proportional"):
            return strata.hectares
        if Path(self.allocation).suffix.lower() not in TABLE_SUFFIXES:
            raise OptionError(
                f"The allocation is {listing(ALLOCATIONS)} or a table, not '{self.allocation}'."
            )
        return Amounts(self.allocation, POINTS).of(strata.names, strata.classes())

    def sizes(self, strata: Strata, size: int, *, informed: bool) -> NDArray[np.int64]:
        least = self.minimum
        if least is None:
            is_own = self.allocation not in (None, *ALLOCATIONS)
            each = size // len(strata.names)
            least = 1 if is_own else max(2, min(_MINIMUM, each // 3), min(20, each // 2))
        if least < 1:
            raise OptionError("Every stratum needs a point, so --minimum is at least 1.")
        return allocate(size, self._weights(strata, informed=informed), least, strata.pixels)


def parts_and_sizes(
    sizing: Sizing, base: Strata, first_size: int, size: int, old: Any, *, informed: bool
) -> tuple[Strata, NDArray[np.intp], NDArray[np.int64]]:
    """Parts follow the first size, so an extension finds the same ones, and only adds to each."""
    parts, parents = base, np.arange(len(base.names))
    if informed:
        parts, parents = refine(base, sizing.sizes(base, first_size, informed=True))
    sizes = share_among_parts(parts, parents, sizing.sizes(base, size, informed=informed))
    if old is not None:
        had = old.groupby("stratum")["st_points"].first().astype(int)
        if set(had.index) != set(parts.names):
            raise OptionError(NOT_THE_SAME)
        if size <= had.sum():
            raise OptionError(
                f"The sample has {had.sum():,} points. Give the new total with --size."
            )
        sizes = allocate(size, sizes, had[parts.names].to_numpy(), parts.pixels)
    return parts, parents, sizes
