"""Making confidence mean what it says, on gold tasks that the prediction had not seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from landloom.crowd.ratings import Floats, Integers
from landloom.crowd.votes import normalised

FOLDS, _MOST_GOLD = 5, 2_000

_WEIGHTS = np.linspace(0, 1, 11)
_POWERS = 2 ** np.linspace(-3, 3, 19)
_FLOORS = np.array([0.002, 0.01, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.45, 0.6])


@dataclass(frozen=True)
class Calibration:
    """How two opinions become one probability.

    Attributes:
        weight: Of the second opinion in their mean.
        power: That mean is raised to it; under 1 softens.
        floor: The share that is then spread evenly, for tasks that fool everyone.
    """

    weight: float = 0
    power: float = 1.25
    floor: float = 0.02

    def __call__(self, first: Floats, second: Floats) -> Floats:
        mean = (1 - self.weight) * first + self.weight * second
        sharpened = normalised(self.power * np.log(mean + 1e-12))
        return (1 - self.floor) * sharpened + self.floor / len(first)

    @classmethod
    def fit(cls, first: Floats, second: Floats, truth: Integers) -> Self:
        """Return the posterior means, so that a few gold tasks move them only a little."""
        step = len(truth) // _MOST_GOLD + 1
        first, second, truth = first[:, ::step], second[:, ::step], truth[::step]
        own = truth, np.arange(len(truth))
        right = np.array([[cls(w, p)(first, second)[own] for p in _POWERS] for w in _WEIGHTS])
        floors = _FLOORS[:, None]
        logs = np.log((1 - floors) * right[:, :, None] + floors / len(first)).sum(axis=3)
        weight, power, floor = np.meshgrid(_WEIGHTS, np.log(_POWERS), _FLOORS, indexing="ij")
        logs -= 2 * weight + 2 * (power - np.log(cls.power)) ** 2 + 8 * floor
        chances = normalised(logs.ravel())
        means = (float(chances @ values.ravel()) for values in (weight, power, floor))
        return cls(next(means), float(np.exp(next(means))), next(means))


def held_out(predict: Callable[[Any], Floats], tasks: Integers, truth: Integers) -> Floats:
    """Return (classes, gold tasks), each predicted from gold of the other folds."""
    fold = np.empty(len(tasks), int)
    fold[np.argsort(truth, kind="stable")] = np.arange(len(tasks)) % FOLDS
    parts = [predict(fold != own)[:, tasks[fold == own]] for own in range(FOLDS)]
    return np.hstack(parts)[:, np.argsort(np.argsort(fold, kind="stable"))]
