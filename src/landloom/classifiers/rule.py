"""What a trained classifier is: arrays, and a way to decide pixels with them."""

from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Decision(NamedTuple):
    """Each pixel's class, by position, and if asked the probabilities (classes, pixels).

    Entries for pixels that were not valid mean nothing.
    """

    winners: NDArray[np.uint16]
    probabilities: NDArray[np.float32] | None


class Rule(Protocol):
    """A dataclass of NumPy arrays, and perhaps of other rules.

    It checks them when it is made, since they may come from a file.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of classes and of bands."""

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        """Classify the valid columns of (bands, pixels): float32, or integers of up to 16 bits."""


def rejects(rule: Rule) -> bool:
    """Whether a rule has `strays(pixels, winners)`, the pixels to leave unclassified."""
    return getattr(rule, "rejects", False)


def softmax(scores: NDArray[np.float32], valid: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Turn log-weights (classes, pixels) into probabilities, in place."""
    scores[:, ~valid] = 0
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    return np.divide(scores, scores.sum(axis=0), out=scores)
