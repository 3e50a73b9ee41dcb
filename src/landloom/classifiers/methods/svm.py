"""Support vector machines (Cortes and Vapnik 1995), trained by LIBSVM."""

import itertools
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC
from sklearn.utils import check_random_state

from landloom.classifiers.machines import KERNELS, MOST_DEGREE, TILE, Machines
from landloom.classifiers.methods.base import Method
from landloom.classifiers.methods.scaling import standardise
from landloom.classifiers.rule import Rule
from landloom.errors import OptionError, check_range, listing
from landloom.geodata.windows import Execution

SCHEMES = ("one-against-one", "one-against-rest")
MOST_PIXELS = 50_000
_RARE = 200  # pixels that a class keeps in a sample, whatever its share
_STEPS = 200_000  # of the solver, for one machine, or ten for each pixel


def thin(labels: NDArray[np.intp], most: int, random: Any, rare: int = _RARE) -> NDArray[np.intp]:
    """Return about `most` positions, with classes in proportion but rare ones kept."""
    sizes = np.bincount(labels)
    shares = np.maximum(
        np.rint(sizes / len(labels) * most).astype(int), min(rare, most // len(sizes) + 1)
    )
    picks = [random.permutation(np.flatnonzero(labels == n))[:k] for n, k in enumerate(shares)]
    return np.sort(np.concatenate(picks))


def _sharpness(margins: NDArray[np.float32], labels: NDArray[np.intp]) -> float:
    """Return the factor that makes margins likeliest, with Platt's (1999) softened labels."""
    doubt, own = 1 / (np.bincount(labels)[labels] + 2), margins[labels, np.arange(len(labels))]
    expected = np.mean((1 - doubt) * own + doubt * margins.mean(axis=0), dtype=float)
    tried = np.geomspace(0.02, 20, 40)
    return float(min(tried, key=lambda k: logsumexp(k * margins, axis=0).mean() - k * expected))


class Svm(Method):
    """Support vector machines on standardised bands.

    Args:
        kernel: 'linear', 'polynomial', 'rbf' or 'sigmoid'.
        cost: Of a pixel on the wrong side of the margin; by default 10 for 'rbf', otherwise 1.
        gamma: By default 1 / bands, and a tenth of that for 'sigmoid'.
        degree: Of the polynomial.
        bias: By default 1 for the polynomial, and 0 for the sigmoid.
        scheme: 'one-against-one' or 'one-against-rest'.
        svm_pixels: Beyond about this many, train on a sample, since time grows with the square.
        random_state: The seed of that sample.

    Attributes:
        vectors_: How many support vectors there are.
    """

    def __init__(
        self,
        kernel: str = "rbf",
        cost: float | None = None,
        gamma: float | None = None,
        degree: int = 3,
        bias: float | None = None,
        scheme: str = SCHEMES[0],
        svm_pixels: int = 10_000,
        random_state: Any = 0,
    ) -> None:
        self.kernel, self.cost, self.gamma, self.degree = kernel, cost, gamma, degree
        self.bias, self.scheme = bias, scheme
        self.svm_pixels, self.random_state = svm_pixels, random_state

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        grids: dict[str, dict[str, list[Any]]] = {
            "linear": {"cost": [0.1, 1, 10]},
            "polynomial": {"cost": [1, 10], "degree": [2, 3], "bias": [0.5, 1]},
            "rbf": {"cost": [1, 10, 100], "gamma": [k / bands for k in (0.25, 1, 4)]},
            "sigmoid": {"cost": [1, 10], "gamma": [0.1 / bands, 0.5 / bands], "bias": [-1, 0]},
        }
        return grids.get(self.kernel, {})

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        used, offered = self.pixels_
        sampled = (
            f"The machines learnt from a sample of {used:,} of the {offered:,} pixels, since their "
            "time grows with the square. --svm-pixels sets its size."
        )
        stopped = "The solver was stopped before it settled. A lower --cost settles sooner."
        return [sampled] * (used < offered) + [stopped] * self.stopped_

    @property
    def _in_pairs(self) -> bool:
        return self.scheme == SCHEMES[0] or len(self.classes_) < 3

    def _settings(self, bands: int) -> dict[str, Any]:
        """Return LIBSVM's settings, checked."""
        for what, known in (("kernel", KERNELS), ("scheme", SCHEMES)):
            if (given := getattr(self, what)) not in known:
                raise OptionError(f"There is no {what} '{given}'. There are {listing(known)}.")
        kind = self.kernel
        cost = (10 if kind == "rbf" else 1) if self.cost is None else self.cost
        gamma = (0.1 if kind == "sigmoid" else 1) / bands if self.gamma is None else self.gamma
        bias = float(kind == "polynomial") if self.bias is None else self.bias
        check_range("The cost", cost, 1e-6, 1_000_000)
        check_range("Gamma", gamma, 1e-9, 10_000)
        check_range("The degree", self.degree, 1, MOST_DEGREE)
        check_range("The bias", bias, -100, 100)
        check_range("The machines' sample, in pixels,", self.svm_pixels, 10, MOST_PIXELS)
        name = "poly" if kind == "polynomial" else kind
        return {"kernel": name, "C": cost, "gamma": gamma, "degree": self.degree, "coef0": bias}

    def _solve(
        self, standard: NDArray[Any], labels: NDArray[np.intp], execution: Execution
    ) -> tuple[Any, NDArray[np.float64]]:
        """Return the sparse weights (pixels, machines), and the machines' offsets."""
        classes = range(len(self.classes_))
        duels = list(itertools.combinations(classes, 1 + self._in_pairs))
        columns, offsets, self.stopped_ = [sparse.csc_array((len(labels), 0))], [], False
        for done, duel in enumerate(duels):
            execution.reach("Training", done, len(duels))
            some = np.flatnonzero(np.isin(labels, duel if len(duel) == 2 else classes))
            machine = SVC(**self._settings(standard.shape[1]), max_iter=max(_STEPS, 10 * len(some)))
            # Each is set up as scikit-learn would, so that the solver stops at the same place.
            sign = -1 if len(duel) == 2 else 1
            self._fit_one(machine, standard[some], labels[some] == duel[-1])
            places = some[machine.support_], np.zeros_like(machine.support_)
            weights = sign * machine.dual_coef_[0]
            columns.append(sparse.csc_array((weights, places), shape=(len(labels), 1)))
            offsets.append(sign * machine.intercept_[0])
        execution.reach("Training", 1, 1)
        return sparse.hstack(columns, format="csr"), np.array(offsets)

    def _fit_one(self, machine: Any, standard: NDArray[Any], sides: NDArray[np.bool_]) -> None:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            try:
                self.stopped_ |= bool(machine.fit(standard, sides).fit_status_)
            except ValueError as error:
                raise OptionError("The kernel overflows. Lower --gamma or --degree.") from error

    def _machines(
        self, scaling: NDArray[Any], values: NDArray[Any], labels: NDArray[Any], run: Execution
    ) -> Machines:
        classes, bands = len(self.classes_), values.shape[1]
        settings, standard = self._settings(bands), (values - scaling[0]) * scaling[1]
        weights, offsets = self._solve(standard, labels, run)
        used = np.flatnonzero(np.diff(weights.indptr))
        used = used[np.argsort(labels[used], kind="stable")]  # a tile then serves few pairs
        weights, vectors, self.vectors_ = weights[used], standard[used], len(used)
        if self.kernel == "linear":  # the vectors add up to one weight for each band
            weights, vectors = sparse.csr_array((weights.T @ vectors).T), np.eye(bands)
        vectors = np.pad(vectors, ((0, -len(vectors) % TILE), (0, 0)))
        weights.resize(len(vectors), max(len(offsets), 1))
        terms = weights.tobsr((TILE, 1))
        return Machines(
            scaling,
            np.array([KERNELS.index(self.kernel), self.degree, classes, self._in_pairs], np.int32),
            np.array([settings["gamma"], settings["coef0"], 1], np.float32),
            np.array(vectors.reshape(-1, TILE, bands), np.float32, order="C"),
            terms.indptr.astype(np.int32),
            terms.indices.astype(np.int32),
            terms.data.reshape(-1, TILE).astype(np.float32),
            offsets.astype(np.float32),
        )

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        self._settings(values.shape[1])
        scaling, random = standardise(values)[0], check_random_state(self.random_state)
        kept = thin(labels, self.svm_pixels, random)
        self.pixels_, values, labels = (len(kept), len(labels)), values[kept], labels[kept]
        # Margins flatter the pixels that made them, so a trial on half says what they are worth.
        half = thin(labels, len(labels) // 2, random, rare=1)
        trial = self._machines(scaling, values[half], labels[half], execution)
        rest = np.setdiff1d(np.arange(len(labels)), half) if len(half) < len(labels) else half
        _, margins = trial.scores(np.array(values[rest].T, order="C"), np.ones(len(rest), bool))
        sharpness = np.float32(_sharpness(margins, labels[rest]))
        rule = self._machines(scaling, values, labels, execution)
        return replace(rule, constants=np.append(rule.constants[:2], sharpness))
