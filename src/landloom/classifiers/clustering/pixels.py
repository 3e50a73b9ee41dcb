"""A random sample of an image's valid pixels, for which a large image is only partly read."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.compiling import kernel
from landloom.errors import ImageryError
from landloom.geodata.windows import Execution, Plan, map_windows, plan_windows
from landloom.imagery.image import Image, ImageReader

if TYPE_CHECKING:
    from landloom.geodata.boundary import Boundary

ENOUGH_PIXELS, ENOUGH_CELLS = 10_000_000, 36
"""Reading stops once this many valid pixels have been seen, in this many cells."""
_CELL_PIXELS = 1 << 16
_CELLS_FOR = Execution(workers=1, memory_mb=200)  # fixed, so that any machine reads the same cells
_GOLDEN = (5**0.5 - 1) / 2

Drawn = tuple[NDArray[np.uint64], NDArray[Any]]


@kernel
def _draw(valid: Any, first: Any, stride: Any, bar: Any, lots: Any, places: Any) -> int:
    """List the valid pixels whose lot, a hash of their place (SplitMix64), is within the bar."""
    count, (height, width) = 0, valid.shape
    for row in range(height):
        for column in range(width):
            lot = (first + np.uint64(row * stride + column)) * np.uint64(0x9E3779B97F4A7C15)
            lot = (lot ^ (lot >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            lot = (lot ^ (lot >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            if lot <= bar and valid[row, column]:
                lots[count], places[count] = lot, row * width + column
                count += 1
    return count


def _lowest(lots: NDArray[np.uint64], size: int) -> NDArray[np.intp]:
    return np.argpartition(lots, size)[:size] if len(lots) > size else np.arange(len(lots))


@dataclass
class _Lottery:
    """Draws from one cell. A `bar` that is out of date costs time, and changes nothing."""

    reader: ImageReader
    boundary: "Boundary | None"
    size: int
    seed: int
    bar: int = 2**64 - 1

    def __call__(self, cell: Window) -> tuple[int, Drawn]:
        (values, valid), width = self.reader.read(cell), self.reader.image.grid.width
        valid = np.ascontiguousarray(valid & self.boundary.inside(cell) if self.boundary else valid)
        lots, places = np.empty(valid.size, np.uint64), np.empty(valid.size, np.intp)
        first = np.uint64(((self.seed << 32) + cell.row_off * width + cell.col_off + 1) % 2**64)
        kept = _lowest(
            lots[: _draw(valid, first, width, np.uint64(self.bar), lots, places)], self.size
        )
        rows, columns = np.divmod(places[kept], cell.width)
        return int(np.count_nonzero(valid)), (lots[kept], values[:, rows, columns])

    def winners(self, parts: list[Drawn]) -> Drawn:
        lots, values = map(np.hstack, zip(*parts, strict=True))
        kept = _lowest(lots, self.size)
        if len(kept) == self.size:
            self.bar = int(lots[kept].max())
        return lots[kept], values[:, kept]


def spread_out(cells: list[Window], seed: int) -> list[Window]:
    """Order cells so that any first few cover the ground evenly: golden steps along a Z curve."""
    corners = np.array([(cell.row_off, cell.col_off) for cell in cells]).reshape(-1, 2)
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in corners.T)
    curve = sum((2 * (rows >> bit & 1) + (columns >> bit & 1)) << 2 * bit for bit in range(31))
    turns = (np.random.default_rng(seed).random() + _GOLDEN * np.arange(len(cells))) % 1
    return [cells[index] for index in np.argsort(curve)[np.argsort(turns)]]


def draw_pixels(
    image: Image, boundary: "Boundary | None", size: int, seed: int, execution: Execution
) -> NDArray[np.float32]:
    """Return (bands, pixels) of up to `size` valid pixels, in random order.

    Cells follow the files' blocks, since a block costs the same to decode for one pixel as for all.
    """
    extent, parts = boundary.extent if boundary else image.grid.window, list[Drawn]()
    seen = filled = 0
    with image.open() as reader:
        cut = extent, reader.block, reader.pixel_bytes + 24
        cells = plan_windows(*cut, _CELLS_FOR, _CELL_PIXELS)
        cells = cells.only(boundary.touches) if boundary else cells
        plan = Plan(spread_out([*cells.windows], seed), plan_windows(*cut, execution).workers)
        lottery = _Lottery(reader, boundary, size, seed)
        with map_windows(lottery, plan, execution, stage="Sampling pixels") as results:
            for _, (count, drawn) in results:
                seen, filled, parts = seen + count, filled + bool(count), [*parts, drawn]
                if sum(len(lots) for lots, _ in parts) >= 2 * size:
                    parts = [lottery.winners(parts)]
                if seen >= max(ENOUGH_PIXELS, size) and filled >= ENOUGH_CELLS:
                    break
    if not seen:
        where = "inside the area" if boundary else "of the image"
        raise ImageryError(f"No pixel {where} has data in all bands, so there is no map.")
    lots, values = lottery.winners(parts)
    return np.array(values[:, np.argsort(lots)], np.float32, order="C")
