"""The league table: methods ranked by their accuracy on the same held-out pixels."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from landloom.classifiers.margins import Figure, accuracy_figure, difference_figure
from landloom.classifiers.methods.base import Method
from landloom.classifiers.methods.tuning import Settings
from landloom.classifiers.trials import CurvePoint, Split, Trial, run_trial
from landloom.errors import CancelledError, LandloomError
from landloom.geodata.windows import Execution


@dataclass(frozen=True)
class Standing:
    """A row of the table. A method that could not run has only its name and the `reason`.

    Attributes:
        method: Its name.
        accuracy: The share of held-out pixels that it got right.
        difference: From the best method's, on the same pixels; None for the best.
        level_with_best: Whether that difference may be chance.
        producers_accuracy: For each tested class's code, the share of its pixels that were right.
        mean_class_accuracy: Their mean, in which a rare class counts as much as a common one.
        training_accuracy: On the pixels that it learnt from.
        gap: That, less the held-out accuracy.
        grouped_accuracy: After a split by pixel, the accuracy when polygons are kept whole.
        training_seconds: For one fold, with any tuning.
        pixels_per_second: Classified on one core, without reading or writing.
        tuned: The settings that tuning changed, in each fold.
        curve: Its learning curve, if one was asked for.
        reason: Why it could not run.
    """

    method: str
    accuracy: Figure | None = None
    difference: Figure | None = None
    level_with_best: bool | None = None
    producers_accuracy: dict[int, float] = field(default_factory=dict)
    mean_class_accuracy: float | None = None
    training_accuracy: float | None = None
    gap: float | None = None
    grouped_accuracy: float | None = None
    training_seconds: float | None = None
    pixels_per_second: float | None = None
    tuned: list[Settings] = field(default_factory=list)
    curve: list[CurvePoint] = field(default_factory=list)
    reason: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return plain values, for JSON."""
        return asdict(self) | {
            "accuracy": self.accuracy and self.accuracy._asdict(),
            "difference": self.difference and self.difference._asdict(),
            "curve": [point._asdict() for point in self.curve],
        }


def run_trials(
    methods: Mapping[str, Method], split: Split, execution: Execution
) -> tuple[dict[str, Trial], dict[str, str]]:
    """Return the trials, with the most accurate first, and why any other method could not run."""
    trials, reasons = {}, {}
    for name, method in methods.items():
        try:
            trials[name] = run_trial(method, split, f"Trying {name} by {split.unit}", execution)
        except CancelledError:
            raise
        except (LandloomError, ValueError) as error:  # scikit-learn refuses with the latter
            reasons[name] = " ".join(str(error).split())
    return dict(sorted(trials.items(), key=lambda item: -int(item[1].right.sum()))), reasons


def standing(name: str, trial: Trial, best: Trial, split: Split) -> Standing:
    """Return a method's row."""
    groups, codes = split.groups[split.tested], split.data.codes[split.tested]
    accuracy = accuracy_figure(trial.right, groups)
    by_class = {int(code): float(trial.right[codes == code].mean()) for code in np.unique(codes)}
    row = Standing(
        method=name,
        accuracy=accuracy,
        level_with_best=True,
        producers_accuracy=by_class,
        mean_class_accuracy=sum(by_class.values()) / len(by_class),
        training_accuracy=trial.training_accuracy,
        gap=trial.training_accuracy - accuracy.estimate,
        training_seconds=trial.seconds,
        tuned=trial.chosen,
    )
    if trial is best:
        return row
    difference = difference_figure(trial.right, best.right, groups)
    return replace(row, difference=difference, level_with_best=difference.high >= 0)
