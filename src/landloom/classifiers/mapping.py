"""Applying a model to one window of an image."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.classifiers.model import Model
from landloom.classifiers.rule import rejects
from landloom.compiling import kernel
from landloom.geodata.maps import map_encoding
from landloom.imagery.image import ImageReader
from landloom.legend import LandClass, Legend, name_key

NO_PERCENT = 255


def map_classes(model: Model) -> tuple[Legend, tuple[int, ...]]:
    """Return the legend of a model's maps and the codes in them, with one for what it rejects."""
    if not rejects(model.rule):
        return model.legend, model.codes
    code, names = max(model.legend.codes) + 1, {name_key(entry.name) for entry in model.legend}
    name = "Unclassified" if "unclassified" not in names else "Rejected by the classifier"
    return Legend([*model.legend, LandClass(code, name, "#000000")]), (*model.codes, code)


class Mapped(NamedTuple):
    """A window's results. Rasters are (bands, rows, columns), with their nodata in place.

    Attributes:
        codes: The map.
        counts: Pixels of each of the `map_classes`.
        sample: (pixels, bands): a few of the valid values.
        confidence: The probability of the mapped class, in percent, if asked for.
        probabilities: That of each class, in percent, if asked for.
    """

    codes: NDArray[Any]
    counts: NDArray[np.int64]
    sample: NDArray[Any]
    confidence: NDArray[np.uint8] | None
    probabilities: NDArray[np.uint8] | None


@kernel
def _encode(winners: Any, valid: Any, table: Any, codes: Any, counts: Any) -> None:
    for i in range(len(winners)):
        label = np.uint64(winners[i] + 1) * np.uint64(valid[i])
        codes[i] = table[label]
        counts[i & 3, label] += 1  # four tallies, so that a run of one class need not queue


@dataclass(frozen=True)
class WindowMapper:
    """The work done for each window of a map. It can be pickled.

    Attributes:
        model: The classifier.
        reader: The image, with the model's bands in its order.
        inside: Gives a window's pixels that are to be mapped, if not all are.
        confidence: Whether to work that out.
        probabilities: Likewise.
    """

    model: Model
    reader: ImageReader
    inside: Callable[[Window], NDArray[np.bool_]] | None = None
    confidence: bool = False
    probabilities: bool = False

    @property
    def pixel_bytes(self) -> int:
        """The memory that a window takes for each pixel, results in waiting included."""
        classes, bands = self.model.rule.shape
        shares = 7 * classes * (self.confidence or self.probabilities)
        return self.reader.pixel_bytes + 2 * bands + 16 + shares

    def __call__(self, window: Window) -> Mapped:
        values, valid = self.reader.read(window)
        if self.inside:
            valid &= self.inside(window)
        flat, shape = valid.ravel(), (-1, window.height, window.width)
        pixels = np.ascontiguousarray(values).reshape(len(values), -1)
        wanted = self.confidence or self.probabilities
        winners, shares = self.model.rule.decide(pixels, flat, probabilities=wanted)
        rule: Any = self.model.rule
        strays = rule.strays(pixels, winners) & flat if rejects(rule) else slice(0)
        winners[strays] = len(self.model.codes)
        legend, classes = map_classes(self.model)
        dtype, nodata = map_encoding(legend)
        table = np.array([nodata, *classes], dtype)
        codes, counts = np.empty(len(flat), dtype), np.zeros((4, len(table)), np.int64)
        _encode(winners, flat, table, codes, counts)
        confidence = probabilities = None
        if shares is not None:
            shares *= 100
            percent = np.rint(shares, out=shares).astype(np.uint8)
            np.copyto(percent, NO_PERCENT, where=~flat)
            if self.confidence:
                (confidence := percent.max(axis=0))[strays] = 0
                confidence = confidence.reshape(shape)
            probabilities = percent.reshape(shape) if self.probabilities else None
        spread = np.arange(0, len(flat), len(flat) // 64 | 1)
        spread = np.append(spread, flat.argmax())
        sample, mapped = pixels[:, spread[flat[spread]]].T, counts.sum(axis=0)[1:]
        return Mapped(codes.reshape(shape), mapped, sample, confidence, probabilities)
