"""The guide: it asks for the most useful few patches, and spreads the answers to the rest."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landloom.errors import LabelError, OptionError, check_range
from landloom.geodata.windows import Execution
from landloom.manifold.neighbours import NeighbourCache
from landloom.manifold.space import Floats, Rows, prepare
from landloom.manifold.spreading import Beliefs, Spreader


class Guide:
    """Labels all patches from a few answers.

    Args:
        vectors: An encoder's vectors, (n, any).
        seed: Equal seeds and answers give equal questions.
    """

    def __init__(self, vectors: ArrayLike, seed: int = 0) -> None:
        check_range("The seed", seed, 0, 2**32 - 1)
        self._spreader = Spreader(NeighbourCache(prepare(vectors)), Execution())
        self._seed = seed
        self._answers: dict[int, Any] = {}
        self._passed = np.zeros(len(self._spreader), bool)
        self._beliefs: Beliefs | None = None

    def ask(self, n: int) -> Rows:
        """Return the rows of `n` patches that are worth labelling next; fewer if fewer are left."""
        check_range("The number of questions", n, 0, np.inf)
        beliefs = self._learned() if self._answers else None
        among = np.flatnonzero(~self._passed)
        return self._spreader.questions(beliefs, among, n, self._seed, len(self._answers))

    def tell(self, indices: ArrayLike, labels: ArrayLike) -> None:
        """Give the labels, numbers or text, of any rows. A later answer replaces an earlier one.

        The label None or NaN means "cannot tell": that row is not asked for again.
        """
        rows, given = np.atleast_1d(indices), np.atleast_1d(np.asarray(labels, object))
        if rows.ndim != 1 or rows.shape != given.shape:
            raise LabelError(f"There are {rows.size:,} rows but {given.size:,} labels.")
        count = len(self._passed)
        if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= count):
            raise OptionError(f"Rows are whole numbers from 0 to {count - 1:,}.")
        answers = self._answers | dict(zip(rows.tolist(), given.tolist(), strict=True))
        answers = {row: v for row, v in answers.items() if v is not None and v == v}
        if len({isinstance(label, str) for label in answers.values()}) > 1:
            raise LabelError("Some labels are text and some are numbers. Use one kind.")
        self._answers, self._beliefs = answers, None
        self._passed[rows.astype(np.intp)] = True

    def _told(self) -> tuple[Rows, NDArray[Any]]:
        if not self._answers:
            raise LabelError("The guide has no answers yet. Call ask, and then tell.")
        return np.array(list(self._answers)), np.array(list(self._answers.values()))

    def _learned(self) -> Beliefs:
        if self._beliefs is None:
            self._beliefs = self._spreader.spread(*self._told())
        return self._beliefs

    def predict(self) -> NDArray[Any]:
        """Return a label for every row: the answer where there is one, else the likeliest."""
        return self._learned().best

    def confidence(self) -> Floats:
        """Return the probability that the guide gives to each row's label."""
        return self._learned().probabilities.max(axis=1)

    def mistakes(self) -> Rows:
        """Return the answered rows that the other answers contradict, most doubtful first."""
        return self._spreader.doubted(*self._told())[0]
