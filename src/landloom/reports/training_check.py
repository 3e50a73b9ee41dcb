"""How well a model does on its own training data, as a report and a summary give it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from landloom.accuracy import ErrorMatrix
from landloom.classifiers.training import TrainingData
from landloom.classifiers.validation import HeldOut


def _number(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else float(value)


@dataclass(frozen=True)
class TrainingCheck:
    """None of these figures is a design-based estimate of a map's accuracy.

    Attributes:
        data: The training pixels.
        held_out: Their cross-validation.
        matrix: Its counts.
        out_of_bag: A forest's accuracy on the pixels that each tree did not draw.
        resubstitution: The accuracy on the very pixels that were trained on.
    """

    data: TrainingData
    held_out: HeldOut
    matrix: ErrorMatrix
    out_of_bag: float | None
    resubstitution: float

    def summary(self) -> dict[str, Any]:
        """Return the figures for JSON; those that cannot be worked out are None."""
        matrix, groups = self.matrix, self.held_out.groups
        tested = matrix.cells.sum(axis=0) > 0
        classes = [
            {
                "code": code,
                "name": self.data.legend.title(code),
                "groups": len(np.unique(groups[self.data.codes == code])),
                "tested": bool(tested[index]),
                "users_accuracy": _number(matrix.users_accuracy[index]) if tested[index] else None,
                "producers_accuracy": _number(matrix.producers_accuracy[index]),
            }
            for index, code in enumerate(matrix.codes)
        ]
        return {
            "design_based": False,
            "held_out_by": self.held_out.unit,
            "folds": self.held_out.folds,
            "overall_accuracy": _number(matrix.overall_accuracy),
            "kappa": _number(matrix.kappa) if tested.sum() > 1 else None,
            "classes": classes,
            "matrix": matrix.cells.tolist(),
            "out_of_bag_accuracy": self.out_of_bag,
            "resubstitution_accuracy": self.resubstitution,
        }
