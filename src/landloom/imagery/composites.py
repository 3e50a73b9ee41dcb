"""The ways to make one image of several dates."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import OptionError
from landloom.geodata.regrid import OpenFiles
from landloom.imagery.features.formulas import Formula
from landloom.imagery.layers import Layer
from landloom.imagery.reducing import best_date, centrality, clear_counts, percentiles
from landloom.imagery.series import Floats, Series, SeriesReader


@dataclass(frozen=True)
class Method:
    """A `percent` of each band, or the whole date with the best `score`, or else the medoid."""

    percent: float | None = None
    score: Formula | None = None

    @classmethod
    def parse(cls, name: str, series: Series) -> "Method":
        name = {"median": "p50", "min": "p0", "max": "p100"}.get(name.lower(), name.lower())
        if (found := re.fullmatch(r"p(\d+(\.\d+)?)", name)) and float(found[1]) <= 100:
            return cls(percent=float(found[1]))
        if name == "greenest":
            return cls(score=Formula.parse("ndvi", series))
        if name == "wettest":
            has_own = series.find("mndwi") or (series.find("swir16") and not series.find("ndwi"))
            return cls(score=Formula.parse("mndwi" if has_own else "ndwi", series))
        if name == "medoid":
            return cls()
        raise OptionError(
            f"There is no method '{name}'. There are median, a percentile such as p25, min, max, "
            "medoid, greenest and wettest."
        )

    def reads(self, series: Series) -> Series:
        """Return the series with any further bands that the score needs, last."""
        return series.select([*series.bands, *self.score.inputs]) if self.score else series


@dataclass(frozen=True)
class Compositor:
    """The work done for each window. It can be pickled.

    Attributes:
        reader: Of the series that the method `reads`.
        method: How dates are combined.
        bands: How many of its first bands are wanted.
        inside: Gives a window's pixels that are wanted, if not all are.
    """

    reader: SeriesReader
    method: Method
    bands: int
    inside: Callable[[Window], NDArray[np.bool_]] | None = None

    @property
    def pixel_bytes(self) -> int:
        """The memory that a window takes for each pixel, results in waiting included."""
        scores = 0 if self.method.percent is not None else 24 if self.method.score else 6
        return self.reader.pixel_bytes + scores * len(self.reader.series.scenes) + 12 * self.bands

    def __call__(self, window: Window) -> tuple[Floats, Any]:
        """Return the values, NaN where no date is clear, and the number of clear dates."""
        stack, names, (percent, score) = (
            self.reader.read(window),
            self.reader.series.bands,
            vars(self.method).values(),
        )
        if self.inside:
            np.logical_and(stack.clear, self.inside(window), out=stack.clear)
        if percent is not None:
            values = percentiles(stack, [percent])[:, 0]
        elif score:
            bands = {name: stack.band(names.index(name)) for name in score.inputs}
            values = best_date(stack, score.evaluate(bands), self.bands)
        else:
            values = best_date(stack, centrality(stack, self.bands), self.bands)
        return values, clear_counts(stack.clear)


class BandByBand:
    """Percentiles of scenes with a file for each band, holding one band of every date at a time.

    That lets a window be as large as a product's blocks, which are then decoded once. It gives
    what `Compositor` gives.
    """

    def __init__(self, whole: Compositor, files: OpenFiles) -> None:
        series, self._whole = whole.reader.series, whole
        rest = replace(series, masked=False)  # the first band brings the clouds
        singles = (rest.select([name]) for name in series.bands[1:])
        self._readers = [own.open(files) for own in (series.select(series.bands[:1]), *singles)]
        self.pixel_bytes = self._readers[0].pixel_bytes + 2 * len(series.scenes) + 12 * whole.bands

    @staticmethod
    def suits(series: Series, method: Method) -> bool:
        parts = [part for scene in series.scenes for part in scene.parts]
        apart = all(isinstance(part, Layer) and len(part.names) == 1 for part in parts)
        is_stack = series.scenes[0].paths == series.scenes[-1].paths
        # Whether all bands are zero cannot be told from one.
        alone = not any(scene.zeros_empty for scene in series.scenes)
        return method.percent is not None and apart and alone and not is_stack

    def __call__(self, window: Window) -> tuple[Floats, Any]:
        inside, percent = self._whole.inside, self._whole.method.percent or 0
        clear, totals = inside(window) if inside else np.True_, [-1] * len(self._readers)
        values = np.empty((len(totals), window.height, window.width), "f4")
        # A band that was reduced before a later one showed a gap of its own is read again.
        while stale := [band for band, own in enumerate(totals) if own != totals[-1] or own < 0]:
            for band in stale:
                stack = self._readers[band].read(window)
                clear = np.logical_and(stack.clear, clear, out=stack.clear)
                values[band], totals[band] = (
                    percentiles(stack, [percent])[0, 0],
                    int(np.count_nonzero(clear)),
                )
                del stack
        return values, clear_counts(np.asarray(clear))
