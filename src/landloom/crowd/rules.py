"""The game's points, and when to stop asking. Both are pure functions."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landloom.errors import check_range

SETTLED, TIED, NEEDS_RATINGS, NEEDS_EXPERT = STATES = (
    "settled",
    "tied",
    "needs more ratings",
    "needs an expert",
)


def game_points(answer: Hashable | None, earlier: Mapping[Any, int]) -> int:
    """Score a rating as the Cropland Capture game does: 1, −1, or 0 for maybe.

    Args:
        answer: The class given, or None for maybe.
        earlier: How many of the task's earlier ratings gave each class. One with at least 80% of
            them is the only right answer; otherwise any is.
    """
    if answer is None:
        return 0
    counts = {label: count for label, count in earlier.items() if label is not None}
    total = sum(counts.values())
    right = [label for label, count in counts.items() if total and 5 * count >= 4 * total]
    return 1 if not right or answer in right else -1


@dataclass(frozen=True)
class StoppingRule:
    """When a task has had enough ratings.

    Attributes:
        threshold: The confidence that settles it.
        least: The fewest people who must have named a class.
        most: After so many, an unsettled task goes to an expert.
    """

    threshold: float = 0.85
    least: int = 2
    most: int = 20

    def __post_init__(self) -> None:
        check_range("The threshold", self.threshold, 0.5, 1)
        check_range("The least number of ratings", self.least, 1, 10_000)
        check_range("The most ratings", self.most, self.least, 1_000_000)

    @classmethod
    def of(cls, method: str, **given: Any) -> Self:
        """Return a method's rule, with any settings that are not None. A majority is over half."""
        given = {key: value for key, value in given.items() if value is not None}
        usual: dict[str, Any] = {"most": max(cls.most, given.get("least", 0))}
        if method == "majority":
            usual["threshold"] = 0.5
        return cls(**usual | given)

    def is_settled(self, confidence: ArrayLike, votes: ArrayLike) -> NDArray[np.bool_]:
        """Whether a label is sure enough. An even split never is."""
        sure = np.greater_equal(confidence, max(self.threshold - 1e-9, 0.5 + 1e-6))
        return sure & np.greater_equal(votes, self.least)

    def wants_rating(self, confidence: ArrayLike, votes: ArrayLike, unsure: ArrayLike = 0) -> Any:
        """Whether another rating is worth asking for.

        Args:
            confidence: In the task's label now.
            votes: The people who named a class.
            unsure: Those who said maybe or cannot tell. Three, if no fewer than the votes, mean
                that more people will not help.
        """
        hopeless = np.greater_equal(unsure, np.maximum(votes, 3))
        return ~self.is_settled(confidence, votes) & (np.add(votes, unsure) < self.most) & ~hopeless
