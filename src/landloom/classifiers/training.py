"""Gathering the pixels under the labels, with an account of those that could not be used."""

from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.classifiers.label_pixels import (
    NO_FEATURE,
    Integers,
    RasterPixels,
    ShapePixels,
    count_codes,
)
from landloom.errors import LabelError, OptionError, counted, listing
from landloom.geodata.footprint import footprint_record
from landloom.geodata.grid import Grid
from landloom.geodata.labels import Labels, ShapeLabels
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery.image import Image, ImageReader
from landloom.legend import Legend

MAX_PIXELS = 100_000
_PROTECTED_SHARE = 50  # a class keeps up to 1/50 of the limit, however rare it is


@dataclass(frozen=True)
class TrainingData:
    """Labelled pixels, in the order of the grid.

    Attributes:
        values: (pixels, bands), float32.
        codes: Each pixel's class.
        cells: (pixels, 2): each one's column and row.
        polygon: The polygon that each came from, or `NO_FEATURE` for a point or a raster's pixel.
        overlaps: (pairs, 2): polygons of one class that share pixels.
        outlines: The polygons used, in pixel coordinates.
        available: The number of usable pixels, of which these may be a random part.
        legend: The classes.
        grid: The image's.
        notes: What was dropped, repaired or assumed, in sentences.
    """

    values: NDArray[np.float32]
    codes: Integers
    cells: Integers
    polygon: Integers
    overlaps: Integers
    outlines: NDArray[np.object_]
    available: int
    legend: Legend
    grid: Grid
    notes: list[str]

    @property
    def loose_cells(self) -> Integers:
        """The cells that came from no polygon."""
        return self.cells[self.polygon == NO_FEATURE]

    def footprint(self) -> dict[str, Any]:
        """Return the record of where the data lay."""
        centres = shapely.points(self.loose_cells + 0.5)
        return footprint_record(
            np.append(shapely.simplify(self.outlines, 0.05), centres), self.grid
        )


class _Pixels(NamedTuple):
    places: Integers  # row * width + column, in the whole grid
    codes: Integers
    features: Integers
    values: NDArray[Any]


@dataclass
class _Tally:
    """Pixels of one fate, by class, and the features that they came from."""

    pixels: Counter[int] = field(default_factory=Counter)
    features: set[int] = field(default_factory=set)


@dataclass
class _Account:
    """What became of the labelled pixels, and which features of one class share some."""

    usable: _Tally = field(default_factory=_Tally)
    on_nodata: _Tally = field(default_factory=_Tally)
    disputed: _Tally = field(default_factory=_Tally)
    overlaps: set[tuple[int, int]] = field(default_factory=set)

    @property
    def tallies(self) -> tuple[_Tally, _Tally, _Tally]:
        return self.usable, self.on_nodata, self.disputed

    @property
    def available(self) -> int:
        return self.usable.pixels.total()

    def add(self, other: "_Account") -> None:
        for ours, theirs in zip(self.tallies, other.tallies, strict=True):
            ours.pixels += theirs.pixels
            ours.features |= theirs.features
        self.overlaps |= other.overlaps


def _drawn(places: Integers, codes: Integers, total: int, most: int, seed: int) -> NDArray[Any]:
    """Choose about `most` of `total` pixels, sparing small classes.

    A pixel's lot is a hash of its place (SplitMix64), so drawing from parts, and again from what
    they leave, ends in the same sample whatever the windows were.
    """
    if total <= most:
        return np.ones(len(places), bool)
    lots = (places.astype(np.uint64) + np.uint64(seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        lots = (lots ^ (lots >> np.uint64(shift))) * np.uint64(factor)
    drawn, protected = lots < np.uint64(2**64 * most // total), max(most // _PROTECTED_SHARE, 1)
    for code in np.unique(codes):
        members = np.flatnonzero(codes == code)
        if np.count_nonzero(drawn[members]) < protected:
            drawn[members[np.argsort(lots[members])[:protected]]] = True
    return drawn


def _gather(
    reader: ImageReader, source: ShapePixels | RasterPixels, most: int, seed: int, window: Window
) -> tuple[_Pixels, _Account] | None:
    places, codes, features, rivals, disputed = source.within(window)
    if not len(places):
        return None
    rows, columns = np.divmod(places, window.width)
    rows, columns = rows + window.row_off, columns + window.col_off
    top, left = int(rows.min()), int(columns.min())
    pixels = reader.read(Window(left, top, int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1))
    empty = ~pixels.valid[rows - top, columns - left] & ~disputed
    usable = ~empty & ~disputed
    shared = usable & (features != rivals)
    account = _Account(
        overlaps=set(zip(features[shared].tolist(), rivals[shared].tolist(), strict=True))
    )
    for tally, fate in zip(account.tallies, (usable, empty, disputed), strict=True):
        tally.pixels += count_codes(codes[fate])
        tally.features.update(np.union1d(features[fate], rivals[fate]).tolist())
    places, kept = rows * reader.image.grid.width + columns, np.flatnonzero(usable)
    kept = kept[_drawn(places[kept], codes[kept], len(kept), most, seed)]
    values = pixels.values[:, rows[kept] - top, columns[kept] - left].T
    return _Pixels(places[kept], codes[kept], features[kept], values), account


def _merge(parts: list[_Pixels], total: int, most: int, seed: int) -> _Pixels:
    merged = _Pixels(*map(np.concatenate, zip(*parts, strict=True)))
    kept = np.flatnonzero(_drawn(merged.places, merged.codes, total, most, seed))
    kept = kept[np.argsort(merged.places[kept])]
    return _Pixels(*(column[kept] for column in merged))


def collect_training(
    image: Image,
    labels: Labels,
    legend: Legend | None = None,
    *,
    max_pixels: int = MAX_PIXELS,
    seed: int = 0,
    execution: Execution | None = None,
) -> TrainingData:
    """Read the image under the labels, leaving out pixels on nodata or claimed by two classes.

    Args:
        image: The bands.
        labels: The places and their classes.
        legend: Gives the classes their codes; by default one is made from the labels.
        max_pixels: Beyond about this many, a random sample is kept, which spares small classes.
        seed: For that sample.
        execution: How the work runs.
    """
    if max_pixels < 100:
        raise OptionError(f"At least 100 training pixels must be allowed, not {max_pixels}.")
    execution, parts = execution or Execution(), []
    account = _Account()
    with ExitStack() as stack:
        source: ShapePixels | RasterPixels
        if isinstance(labels, ShapeLabels):
            source = ShapePixels(labels, image.grid, legend)
        else:
            source = stack.enter_context(
                closing(RasterPixels(labels, image.grid, legend, execution))
            )
        reader = stack.enter_context(image.open())
        plan = plan_windows(image.grid.window, reader.block, reader.pixel_bytes + 120, execution)
        work, plan = partial(_gather, reader, source, max_pixels, seed), plan.only(source.touches)
        for _, found in stack.enter_context(
            map_windows(work, plan, execution, stage="Reading training pixels")
        ):
            if found:
                parts.append(found[0])
                account.add(found[1])
            if sum(len(part.places) for part in parts[1:]) > max_pixels:
                parts = [_merge(parts, account.available, max_pixels, seed)]
    notes = _explain(source, account)
    pixels = _merge(parts, account.available, max_pixels, seed)
    return _finish(pixels, source, account, image.grid, notes)


def _explain(source: ShapePixels | RasterPixels, account: _Account) -> list[str]:
    """Put the losses into words, and stop if they leave fewer than two classes."""
    legend, notes, kept = source.legend, source.notes, account.usable.pixels
    labelled = {code for tally in account.tallies for code in tally.pixels}
    for tally, why in (
        (account.on_nodata, "on nodata"),
        (account.disputed, "in conflict between classes"),
    ):
        if count := tally.pixels.total():
            where = ""
            if isinstance(source, ShapePixels):
                where = f" ({source.features.which(source.having(tally.features))})"
            notes.append(f"Dropped {counted(count, 'pixel')} {why}{where}.")
    if isinstance(source, ShapePixels):
        seen = source.having(index for tally in account.tallies for index in tally.features)
        unseen = source.having(source.owners) & ~seen
        source.note("Got no pixel from {} too thin, or covered by others", unseen)
        labelled |= set(source.codes.tolist())
    if unmapped := sorted(labelled - set(kept)):
        names = listing(legend.title(code) for code in unmapped)
        notes.append(f"No usable pixels are left of {names}, so the map cannot show that.")
    if len(kept) < 2:
        have = [f"only one class, '{legend.title(code)}'" for code in kept]
        problem = f"The labels give {have[0] if have else 'no usable pixel'}"
        raise LabelError(" ".join([f"{problem}; a map needs at least two classes.", *notes]))
    return notes


def _finish(
    pixels: _Pixels,
    source: ShapePixels | RasterPixels,
    account: _Account,
    grid: Grid,
    notes: list[str],
) -> TrainingData:
    outlines, owners = np.empty(0, object), np.empty(0, np.intp)
    if isinstance(source, ShapePixels):
        used = source.having(account.usable.features)[source.owners]
        outlines, owners = source.polygons[used], source.owners[used]
    available = account.available
    if len(pixels.codes) < available:
        notes.append(f"Trained on a random {len(pixels.codes):,} of {available:,} labelled pixels.")
    return TrainingData(
        values=pixels.values.astype(np.float32, order="C"),
        codes=pixels.codes,
        cells=np.column_stack(np.divmod(pixels.places, grid.width)[::-1]),
        polygon=np.where(np.isin(pixels.features, owners), pixels.features, NO_FEATURE),
        overlaps=np.array(sorted(account.overlaps), np.int64).reshape(-1, 2),
        outlines=outlines,
        available=available,
        legend=source.legend,
        grid=grid,
        notes=notes,
    )
