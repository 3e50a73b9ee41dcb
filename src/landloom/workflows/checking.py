"""Judging a model on its own training data, and gathering what its report shows."""

from pathlib import Path

import numpy as np
from sklearn.base import clone

from landloom.accuracy import ErrorMatrix
from landloom.classifiers.methods import with_settings
from landloom.classifiers.methods.base import Method
from landloom.classifiers.model import Model
from landloom.classifiers.training import TrainingData
from landloom.classifiers.validation import cross_validate
from landloom.geodata.maps import read_reduced
from landloom.geodata.windows import Execution
from landloom.imagery import Image
from landloom.imagery.quicklook import quicklook
from landloom.reports.training_check import TrainingCheck
from landloom.workflows.prediction import MapResult

_PICTURE_SIDE = 1500


def check_training(
    method: Method, data: TrainingData, seed: int, execution: Execution
) -> TrainingCheck:
    """Cross-validate a fitted method, and set that beside the figures that flatter it."""
    fresh = with_settings(clone(method), out_of_bag=False)
    held_out = cross_validate(fresh, data, seed, execution)
    codes, truth = method.classes_.tolist(), data.codes[held_out.tested]
    return TrainingCheck(
        data=data,
        held_out=held_out,
        matrix=ErrorMatrix.tally(codes, held_out.predicted, truth),
        out_of_bag=getattr(method, "out_of_bag_accuracy_", None),
        resubstitution=float(np.mean(method.predict(data.values) == data.codes)),
    )


def write_report(
    path: Path,
    model: Model,
    check: TrainingCheck,
    image: Image,
    execution: Execution,
    mapped: tuple[MapResult, Path] | None = None,
) -> None:
    """Write the report on a model and, if there is one, on its map and the file that holds it."""
    from landloom.reports.classification import MapView, classification_report  # Matplotlib is slow

    extent, view = image.grid.window_of(mapped[0].grid if mapped else image.grid), None
    picture = quicklook(image, extent, _PICTURE_SIDE, execution)
    execution.reach("Drawing the report", 0, 1)
    if mapped:
        result, staged = mapped
        view = MapView(
            result.path.name, read_reduced(staged, picture.rgba.shape[:2]), result.pixels
        )
    path.write_text(classification_report(model, check, picture, view), encoding="utf-8")
