"""Choosing a method's settings by cross-validation within its training pixels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from landloom.classifiers.folds import deal_folds, thinned
from landloom.classifiers.methods.base import Method
from landloom.classifiers.rule import Rule
from landloom.errors import CancelledError, LandloomError, counted
from landloom.geodata.windows import Execution

FOLDS = 3
# Work is bounded by counts and not by the clock, so that equal seeds give equal models.
ROUNDS = ((16, 3_000), (3, 12_000))
"""The most trials in each round, beside the usual settings, and the pixels that they get."""

Settings = dict[str, Any]


def _plain(key: str) -> str:
    return key.rpartition("__")[2]


def in_words(settings: Settings) -> str:
    """Return, for example, 'min leaf 5, unscaled yes'."""
    return ", ".join(
        f"{key.replace('_', ' ')} "
        + (("no", "yes")[v] if isinstance(v, bool) else f"{v:.3g}" if type(v) is float else str(v))
        for key, v in settings.items()
    )


class Tuned(Method):
    """A method with those of its `candidates` that do best on held-out groups.

    The search is part of fitting, so cross-validating this estimator tests it on pixels that the
    search never saw. The search's own scores flatter the winner, and are not kept.

    Args:
        method: Its settings stay unless others beat them.
        fixed: The names of settings to leave alone.
        random_state: The seed of the folds, and of the draw from a large grid.

    Attributes:
        method_: With the chosen settings, fitted on all the pixels.
        chosen_: The settings that were changed.
        searched_: The names of those that could have been.
        trials_: How many sets of settings were scored.
    """

    def __init__(self, method: Method, fixed: Sequence[str] = (), random_state: int = 0) -> None:
        self.method, self.fixed, self.random_state = method, fixed, random_state

    @property
    def least_pixels(self) -> int:
        return self.method.least_pixels

    @property
    def tests_itself(self) -> bool:
        return True

    def record(self) -> dict[str, Any]:
        """Return what the search did, as plain values."""
        return {"searched": self.searched_, "trials": self.trials_, "chosen": self.chosen_}

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        if not self.searched_:
            outcome = "Nothing was tuned, as the method has no setting left to search."
        elif not self.trials_:
            outcome = "Nothing was tuned, as too few places are labelled to hold any out."
        else:
            kept = f"chose {in_words(self.chosen_)}" if self.chosen_ else "kept the usual ones"
            outcome = f"Tuning tried {counted(self.trials_, 'set')} of settings, and {kept}."
        return [outcome, *self.method_.remarks(title, bands)]

    def _trials(self, bands: int) -> list[Settings]:
        """Return the changes to try. The first is none, and so wins a tie."""
        offered, now = self.method.candidates(bands), self.method.get_params()
        free = {key: own for key, own in offered.items() if _plain(key) not in self.fixed}
        self.searched_, grid = sorted(map(_plain, free)), ParameterGrid(free)
        order = np.random.default_rng(self.random_state).permutation(len(grid))
        drawn = (grid[index] for index in sorted(order[: ROUNDS[0][0]].tolist()))
        changes = ({key: v for key, v in trial.items() if v != now[key]} for trial in drawn)
        return [{}, *filter(None, changes)]

    def _with(self, settings: Settings) -> Method:
        return clone(self.method).set_params(**settings)

    def _score(self, trial: Settings, parts: Sequence[NDArray[Any]], run: Execution) -> int:
        """Count the held-out pixels that are right; settings that cannot be used score -1."""
        (values, codes, groups, folds), right = parts, 0
        for fold in np.unique(folds[folds >= 0]):
            out = folds == fold
            try:
                fitted = self._with(trial).fit(values[~out], codes[~out], run, groups[~out])
            except CancelledError:
                raise
            except LandloomError:
                return -1
            right += int(np.sum(fitted.predict(values[out]) == codes[out]))
        return right

    def _search(self, values: NDArray[Any], codes: NDArray[Any], execution: Execution) -> Settings:
        trials, self.trials_ = self._trials(values.shape[1]), 0
        groups = np.arange(len(codes)) if self.groups_ is None else self.groups_
        folds = deal_folds(codes, groups, self.random_state, FOLDS)
        if len(trials) == 1 or len(np.unique(codes[folds >= 0])) < 2:
            return {}
        self.trials_, quiet, ranked = len(trials), replace(execution, progress=None), trials
        for most, pixels in ROUNDS:
            trials = [{}, *[trial for trial in ranked if trial][:most]]
            some, scores = thinned(codes, pixels, self.random_state), list[int]()
            parts = [whole[some] for whole in (values, codes, groups, folds)]
            for trial in trials:
                execution.reach("Tuning", len(scores), len(trials))
                scores.append(self._score(trial, parts, quiet))
            ranked = [trials[index] for index in np.argsort(np.negative(scores), kind="stable")]
            if len(some) == len(codes):
                break
        return ranked[0]

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        codes = self.classes_[labels]
        best = self._search(values, codes, execution)
        self.chosen_ = {_plain(key): value for key, value in best.items()}
        self.method_ = self._with(best).fit(values, codes, execution, self.groups_)
        return self.method_.rule_
