"""What every source of patches offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from landloom.errors import ImageryError, OptionError, listing
from landloom.geodata.grid import LON_LAT, Grid
from landloom.geodata.windows import Execution, Plan, map_windows
from landloom.imagery.display import Colours, band_positions

T = TypeVar("T")
Corners = NDArray[np.float64]
"""(…, 4, 2): longitude and latitude of corners, clockwise from the top left; NaN if unknown."""

MAX_PATCHES = 5_000_000


class Chip(NamedTuple):
    """One patch's values (bands, rows, columns), which are valid (None: all), and its grid."""

    id: str
    values: NDArray[Any]
    valid: NDArray[np.bool_] | None = None
    grid: Grid | None = None


class Fault(NamedTuple):
    """A patch that cannot be used, and why."""

    id: str
    reason: str


@lru_cache(maxsize=256)
def _to_degrees(crs: str) -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(crs, LON_LAT, always_xy=True)


def corners_of(grid: Grid, boxes: NDArray[Any]) -> Corners:
    """Place boxes of pixels, (n, 4) as left, top, right, bottom, on the globe."""
    pixels: Any = (boxes[:, [0, 2, 2, 0]], boxes[:, [1, 1, 3, 3]])
    xs, ys = grid.transform @ pixels
    lons, lats = _to_degrees(grid.crs).transform(xs, ys)
    with np.errstate(invalid="ignore"):  # a place outside its projection is infinite
        lons += 360 * np.round((lons[:, :1] - lons) / 360)  # keep a patch whole at the antimeridian
    return np.stack([lons, lats + 0 * lons], axis=-1)


class Patches(ABC):
    """Patches that are read in parts, from any number of threads.

    Attributes:
        name: What to call the source.
        bands: The names of the bands.
        colours: Which bands are which colour.
        side: The usual width of a patch, in pixels.
        dtype: The usual type of the values.
    """

    name: str
    bands: tuple[str, ...]
    colours: Colours
    side: int
    dtype: np.dtype[Any]
    notes: tuple[str, ...] = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:  # noqa: B027 (pictures keep nothing open)
        """Close any open files."""

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of patches, empty and damaged ones included."""

    @abstractmethod
    def files(self) -> list[str]:
        """Return every file that is read."""

    @abstractmethod
    def parts(self, ids: Sequence[str] | None = None) -> list[Any]:
        """Return groups, of all patches or of some, that are quick to read together."""

    @abstractmethod
    def sample_parts(self, count: int) -> list[Any]:
        """Return groups in an order such that the first `count` patches are a fair sample."""

    @abstractmethod
    def read(self, part: Any) -> Iterator[Chip | Fault]:
        """Yield a part's patches, without the empty ones."""

    @abstractmethod
    def corners(self, chips: Sequence[Chip]) -> Corners:
        """Return where patches lie."""

    def set_rgb(self, rgb: Sequence[str | int] | None) -> None:
        """Say which bands are red, green and blue."""
        if rgb and len(rgb) != 3:
            raise OptionError(f"Red, green and blue are three bands, not '{listing(rgb)}'.")
        if rgb:
            self.colours = self.colours._replace(rgb=tuple(band_positions(rgb, self.bands)))

    def sample(self, count: int, shape: Callable[[Chip], T], execution: Execution) -> list[T]:
        """Return up to `count` patches from all over, always the same, each through `shape`."""
        taken: list[T] = []
        plan = Plan(self.sample_parts(count), execution.workers)
        work, quiet = partial(_shaped, self, shape), Execution(execution.workers)
        with map_windows(work, plan, quiet, stage="") as results:
            for _, shaped in results:
                taken += shaped
                execution.reach("Reading a sample", min(len(taken), count), min(count, len(self)))
                if len(taken) >= count:
                    break
        if not taken:
            raise ImageryError(f"{self.name} has no patch with any data.")
        return taken[:count]


def _shaped(patches: Patches, shape: Callable[[Chip], T], part: Any) -> list[T]:
    return [shape(chip) for chip in patches.read(part) if isinstance(chip, Chip)]
