"""Putting methods through the same folds: their answers, their speed and their learning curves."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import median_low
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window
from sklearn.base import clone

from landloom.classifiers.folds import (
    deal_folds,
    group_by_block,
    group_pixels,
    rarest_class,
)
from landloom.classifiers.label_pixels import Integers, count_codes
from landloom.classifiers.methods.base import Method
from landloom.classifiers.methods.tuning import Settings, Tuned
from landloom.classifiers.training import TrainingData
from landloom.errors import CancelledError, LabelError, LandloomError, OptionError, counted, listing
from landloom.geodata.grid import overlap
from landloom.geodata.windows import Execution
from landloom.imagery import Image

SHARES = (1 / 8, 1 / 4, 1 / 2)
_BLOCKS_A_SIDE = 6
_RESUBSTITUTED = 5_000
_TIMED_SECONDS = 0.05  # several ticks of the coarsest processor clock
_TIMED_SIDE, _TIMED_VALUES, _FIRST_BATCH = 512, 1 << 23, 1 << 12


@dataclass(frozen=True)
class Split:
    """Training pixels, dealt into folds.

    Attributes:
        data: The pixels.
        groups: Each one's group, which is never divided.
        folds: Each one's fold, or -1 if its class cannot be tested.
        unit: What a group is, such as 'polygon'.
        block_metres: The side of a block, if the split was by blocks.
    """

    data: TrainingData
    groups: Integers
    folds: Integers
    unit: str
    block_metres: float | None

    @classmethod
    def of(cls, data: TrainingData, by: str, metres: float | None, count: int, seed: int) -> Self:
        """Split by 'polygon', 'block' or 'pixel'. Blocks have a usual size, if none is given."""
        if by == "block":
            pixel = data.grid.pixel_metres()
            across = (np.ptp(data.cells, axis=0).max() + 1) * pixel
            metres = metres or float(f"{across / _BLOCKS_A_SIDE:.2g}")
            groups, unit = group_by_block(data, metres / pixel), by
        else:
            groups, unit = (np.arange(len(data.codes)), by) if by == "pixel" else group_pixels(data)
        folds = deal_folds(data.codes, groups, seed, count)
        if len(np.unique(data.codes[folds >= 0])) < 2:
            raise LabelError(
                f"Nothing can be compared, as fewer than two classes lie in more than one {unit}. "
                "Label each class in more places"
                + ", or use smaller --blocks" * (by == unit == "block")
                + "."
            )
        return cls(data, groups, folds, unit, metres if by == "block" else None)

    @property
    def tested(self) -> NDArray[np.bool_]:
        return self.folds >= 0

    def held_out(self) -> Iterator[NDArray[np.bool_]]:
        """Yield the pixels of each fold."""
        return (self.folds == fold for fold in np.unique(self.folds[self.tested]))

    def fit(self, method: Method, chosen: NDArray[np.bool_], execution: Execution) -> Method:
        """Return a copy of a method that has learnt from some of the pixels."""
        data, least = self.data, method.least_pixels
        if few := [code for code, n in count_codes(data.codes[chosen]).items() if n < least]:
            raise LabelError(
                f"It needs {counted(least, 'pixel')} of each class, and a fold leaves fewer of "
                f"{listing(map(data.legend.title, few))}. Label more."
            )
        quiet = replace(execution, progress=None)
        return clone(method).fit(
            data.values[chosen], data.codes[chosen], quiet, self.groups[chosen]
        )


@dataclass(frozen=True)
class Trial:
    """How a method did.

    Attributes:
        right: For each tested pixel, whether it got its label while held out.
        beliefs: (tested pixels, classes): the probabilities that it got then.
        training_accuracy: On the pixels that were learnt from, as a mean over the folds.
        seconds: To train once, as a median over the folds.
        last: The method as it was fitted for the last fold.
        settled: For each fold, the method with any tuned settings, not fitted.
        chosen: For each fold, what tuning changed.
    """

    right: NDArray[np.bool_]
    beliefs: NDArray[np.float32]
    training_accuracy: float
    seconds: float
    last: Method
    settled: list[Method]
    chosen: list[Settings]


class CurvePoint(NamedTuple):
    """Held-out accuracy after learning from some groups, as means over the folds."""

    groups: float
    pixels: float
    accuracy: float


def _beliefs(fitted: Method, values: NDArray[Any], said: Integers) -> NDArray[Any]:
    try:
        return fitted.predict_proba(values)
    except OptionError:  # it gives no probabilities
        return said[:, None] == fitted.classes_


def scenery(image: Image, data: TrainingData) -> NDArray[np.float32]:
    """Return (pixels, bands) around a label, to time on: training pixels are unusually easy."""
    side = min(_TIMED_SIDE, math.isqrt(_TIMED_VALUES // len(image.bands)))
    corner = np.minimum(
        data.cells[len(data.cells) // 2] - side // 2,
        (data.grid.width - side, data.grid.height - side),
    ).clip(0)
    with image.open() as reader:
        values, valid = reader.read(overlap(Window(*corner.tolist(), side, side), data.grid.window))
    return values[:, valid].T.astype(np.float32)


def pixels_per_second(fitted: Method, values: NDArray[Any]) -> float:
    """Time ever larger batches, since the kernels do best on a window's worth."""
    count = _FIRST_BATCH
    while True:
        pixels, whole = np.array(values[:count].T, order="C"), count >= len(values)
        valid, start, done = np.ones(pixels.shape[1], bool), time.process_time(), 0
        while not done or (whole and time.process_time() - start < _TIMED_SECONDS):
            fitted.rule_.decide(pixels, valid)
            done += len(valid)
        if (spent := time.process_time() - start) >= _TIMED_SECONDS * 5 or whole:
            return done / spent
        count *= 4


def run_trial(method: Method, split: Split, stage: str, execution: Execution) -> Trial:
    """Train a method without each fold in turn, and classify that fold."""
    values, codes, classes = split.data.values, split.data.codes, np.unique(split.data.codes)
    right, beliefs = np.zeros(len(codes), bool), np.zeros((len(codes), len(classes)), np.float32)
    folds, seconds, known, settled, chosen = list(split.held_out()), [], [], [], []
    for done, out in enumerate(folds):
        execution.reach(stage, done, len(folds))
        start = time.perf_counter()
        fitted = split.fit(method, ~out, execution)
        seconds.append(time.perf_counter() - start)
        right[out] = (said := fitted.predict(values[out])) == codes[out]
        beliefs[out] = _beliefs(fitted, values[out], said)
        seen = np.flatnonzero(~out & split.tested)
        seen = np.random.default_rng(0).permutation(seen)[:_RESUBSTITUTED]
        known.append(np.mean(fitted.predict(values[seen]) == codes[seen]))
        settled.append(clone(fitted.method_) if isinstance(fitted, Tuned) else method)
        chosen += [fitted.chosen_] if isinstance(fitted, Tuned) else []
    figures = float(np.mean(known)), median_low(seconds), fitted
    return Trial(right[split.tested], beliefs[split.tested], *figures, settled, chosen)


def _first_groups(split: Split, among: NDArray[np.bool_], share: float, seed: int) -> NDArray[Any]:
    """Choose a share of each class's groups. A larger share holds a smaller one."""
    kinds, present = rarest_class(split.data.codes, split.groups), np.unique(split.groups[among])
    present = np.random.default_rng(seed).permutation(present)
    by_class = (present[kinds[present] == kind] for kind in np.unique(kinds[present]))
    taken = np.concatenate([own[: math.ceil(share * len(own))] for own in by_class])
    return among & np.isin(split.groups, taken)


def learning_curve(trial: Trial, split: Split, seed: int, execution: Execution) -> list[CurvePoint]:
    """Retrain on growing shares of the groups, and test on the same folds.

    A tuned method keeps each fold's settings. A share that is too small to learn from is left out.
    """
    values, codes, points = split.data.values, split.data.codes, {}
    folds = list(split.held_out())
    for done, share in enumerate((*SHARES, 1)):
        execution.reach("Learning curves", done, len(SHARES) + 1)
        parts = [_first_groups(split, ~out, share, seed + n) for n, out in enumerate(folds)]
        right = int(trial.right.sum()) * (share == 1)
        try:
            for method, part, out in (
                zip(trial.settled, parts, folds, strict=True) if share < 1 else ()
            ):
                right += np.sum(
                    split.fit(method, part, execution).predict(values[out]) == codes[out]
                )
        except CancelledError:
            raise
        except (LandloomError, ValueError):
            continue
        groups = float(np.mean([len(np.unique(split.groups[part])) for part in parts]))
        pixels = float(np.sum(parts) / len(parts))
        points[groups] = CurvePoint(groups, pixels, float(right / len(trial.right)))
    return list(points.values())
