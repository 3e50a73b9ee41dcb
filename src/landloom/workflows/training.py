"""`train`: an image and labels in, a model out."""

import inspect
from dataclasses import fields
from pathlib import Path
from typing import Any

from landloom import __version__
from landloom.classifiers.folds import InBlocks, check_blocks, group_pixels
from landloom.classifiers.label_pixels import count_codes
from landloom.classifiers.matching import magnitudes
from landloom.classifiers.methods import make_method, name_of, settings_of, with_settings
from landloom.classifiers.methods.base import Method
from landloom.classifiers.methods.likelihood import priors_by_code
from landloom.classifiers.methods.tuning import Tuned
from landloom.classifiers.methods.wrappers import OnComponents
from landloom.classifiers.model import Model, ModelBand
from landloom.classifiers.objects import by_object
from landloom.classifiers.training import MAX_PIXELS, TrainingData, collect_training
from landloom.errors import LabelError, OptionError, counted, listing
from landloom.geodata.labels import Labels, LabelSource, ShapeLabels, of_period, read_labels
from landloom.geodata.legends import read_legend
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.imagery import ImageSource, open_image
from landloom.imagery.periods import Period
from landloom.imagery.reading import Reading, each_feature
from landloom.legend import Legend
from landloom.reports.training_check import TrainingCheck
from landloom.workflows.checking import check_training, write_report
from landloom.workflows.progress import running

_READING = {field.name for field in fields(Reading)}


def split_options(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Tell the options for reading imagery from a method's settings."""
    reading = {key: value for key, value in options.items() if key in _READING}
    settings = {key: value for key, value in options.items() if key not in reading}
    if settings.pop("objects", False):
        usual = ["terrain"] if reading.get("dem") else []
        reading["features"] = [*each_feature(reading.get("features") or usual), "objects"]
    return reading, settings


def check_seed(seed: int) -> None:
    """Refuse a seed that NumPy and scikit-learn cannot both take."""
    if not 0 <= seed < 2**32:
        raise OptionError(f"A seed lies between 0 and {2**32 - 1}, unlike {seed}.")


def tuned(method: Method, settings: dict[str, Any], seed: int) -> Tuned:
    """Wrap a method in a search that leaves alone what was given, or set on an estimator."""
    own = method.method if isinstance(method, OnComponents) else method
    usual, now = inspect.signature(type(own)).parameters, own.get_params(deep=False)
    changed = {key for key in now if repr(now[key]) != repr(usual[key].default)}
    return Tuned(method, sorted(changed | settings.keys()), seed)


def find_classes(method: Method, settings: dict[str, Any], legend: Legend) -> None:
    """Give a method the codes of classes that its settings name."""
    if priors := settings.get("priors"):
        with_settings(method, priors=priors_by_code(priors, legend))


class LabelledImage:
    """Reads and checks an image and its labels at once, and later gathers their pixels.

    Attributes:
        image: The bands.
        labels: Those of the image's period.
        inputs: The files that must not be written over.
    """

    def __init__(
        self,
        image: ImageSource,
        labels: LabelSource,
        column: str | None,
        legend: Legend | StrPath | None,
        reading: dict[str, Any],
        *,
        seed: int,
        max_pixels: int,
    ) -> None:
        self.seed, self._max_pixels = seed, max_pixels
        self.labels: Labels = read_labels(labels, column=column)
        self._legend = None if legend is None else read_legend(legend)
        if reading.get("period") and isinstance(self.labels, ShapeLabels):
            self.labels = of_period(self.labels, *Period.parse(reading["period"]))
        self._reading = Reading.of(reading)
        exclude = [*reading.get("exclude", ()), *filter(None, [self.labels.path])]
        self.image = open_image(image, **reading | {"exclude": exclude})
        self.inputs = [self.labels.path, legend, *self.image.paths]
        if self.labels.path and any(_same_file(self.labels.path, p) for p in self.image.paths):
            raise OptionError(f"{self.labels.path} is given both as the labels and as a band.")

    def find_band(self, method: Method, settings: dict[str, Any]) -> None:
        """Give a method the position of a band that was set by its name."""
        if isinstance(band := settings.get("band"), str):
            with_settings(method, band=self.image.bands.index(self.image.select([band]).bands[0]))

    def collect(self, execution: Execution) -> TrainingData:
        """Read the pixels under the labels."""
        sampling = {"max_pixels": self._max_pixels, "seed": self.seed}
        pixels = collect_training(
            self.image, self.labels, self._legend, **sampling, execution=execution
        )
        return by_object(pixels, self.image)


class Trainer(LabelledImage):
    """Reads and checks the inputs of training at once, and later fits the model.

    Attributes:
        method: Not yet fitted.
    """

    def __init__(
        self,
        image: ImageSource,
        labels: LabelSource,
        column: str | None,
        legend: Legend | StrPath | None,
        method: Any,
        options: dict[str, Any],
        *,
        seed: int,
        max_pixels: int,
        tune: bool = False,
        blocks: float | None = None,
    ) -> None:
        """Take `train`'s arguments; `options` are its settings and its options for reading."""
        check_seed(seed)
        check_blocks(blocks)
        self._blocks = blocks
        reading, settings = split_options(options)
        self.method, self._name = make_method(method, seed=seed, **settings), name_of(method)
        super().__init__(image, labels, column, legend, reading, seed=seed, max_pixels=max_pixels)
        self.find_band(self.method, settings)
        self._settings = settings
        if tune:
            self.method = tuned(self.method, settings, seed)

    def _check_enough(self, data: TrainingData) -> None:
        least = self.method.least_pixels
        if few := [code for code, count in count_codes(data.codes).items() if count < least]:
            raise LabelError(
                f"The method {self._name} needs {counted(least, 'pixel')} of each class, and there "
                f"are fewer of {listing(map(data.legend.title, few))}. Label more, or use forest."
            )

    def fit(self, execution: Execution, *, validate: bool) -> tuple[Model, TrainingCheck | None]:
        self._check_enough(data := self.collect(execution))
        if self._blocks:
            data = InBlocks(**vars(data), metres=self._blocks)
        method = self.method
        with_settings(method, out_of_bag=validate and not isinstance(method, Tuned))
        find_classes(method, self._settings, data.legend)
        method.fit(
            data.values,
            data.codes,
            execution,
            group_pixels(data)[0] if method.tests_itself else None,
        )
        check = check_training(method, data, self.seed, execution) if validate else None
        return self.model_of(method, data, check), check

    def model_of(self, method: Method, data: TrainingData, check: TrainingCheck | None) -> Model:
        """Put a fitted method's rule together with all that is needed to apply it."""
        image = self.image
        typical = magnitudes(data.values).tolist()
        bands = zip(image.bands, typical, strict=True)
        how, scaling = self._reading, (self._reading.scale, self._reading.offset)
        return Model(
            method=self._name,
            rule=method.rule_,
            legend=data.legend,
            codes=tuple(method.classes_.tolist()),
            bands=tuple(ModelBand(name, name not in image.unnamed, size) for name, size in bands),
            pixel_metres=image.grid.pixel_metres(),
            training=self._record(method, data, check),
            features=image.features,
            sensor=image.product.sensor,
            quantity=image.product.quantity,
            masking=(
                how.mask if isinstance(how.mask, str | None) else ",".join(how.mask),
                how.widen,
            ),
            scaling=None if image.product.quantity or scaling == (None, None) else scaling,
        )

    def _record(
        self, method: Method, data: TrainingData, check: TrainingCheck | None
    ) -> dict[str, Any]:
        """Say where the model came from. Maps are shared, so files go by name and not by path."""
        labels = self.labels
        notes = [
            *self.image.notes,
            *data.notes,
            *method.remarks(data.legend.title, self.image.bands),
        ]
        settings = settings_of(method.method_ if isinstance(method, Tuned) else method)
        settings |= {"seed": self.seed, "max_pixels": self._max_pixels}
        return {
            "software": f"landloom {__version__}",
            "settings": settings,
            "block_metres": self._blocks,
            "tuning": method.record() if isinstance(method, Tuned) else None,
            "imagery": [raster.name for raster in self.image.rasters],
            "dates": list(self.image.dates),
            "labels": Path(labels.path).name if labels.path else None,
            "column": labels.column if isinstance(labels, ShapeLabels) else None,
            "pixels": [count for _, count in sorted(count_codes(data.codes).items())],
            "footprint": data.footprint(),
            "accuracy": check.summary() if check else None,
            "notes": notes,
        }


def _same_file(first: str, second: str) -> bool:
    return Path(first).resolve() == Path(second).resolve()


def train(
    image: ImageSource,
    labels: LabelSource,
    output: StrPath | None = None,
    *,
    column: str | None = None,
    legend: Legend | StrPath | None = None,
    method: Any = "forest",
    tune: bool = False,
    blocks: float | None = None,
    seed: int = 0,
    max_pixels: int = MAX_PIXELS,
    validate: bool = False,
    report: StrPath | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
    **options: Any,
) -> Model:
    """Train a classifier on the pixels under the labels.

    Args:
        image: Rasters, folders of them, or the result of `open_image`.
        labels: A file or data frame of labelled places, or the result of `read_labels`.
        output: The model file to write, if any.
        column: The labels' column of classes; by default, the only plausible one.
        legend: A legend, its file or a built-in name; by default one is made from the labels.
        method: A name, such as 'forest' or 'svm', or any scikit-learn classifier.
        tune: Search for the best of those of the method's settings that were not given.
        blocks: Tune and validate on squares of this side, in metres, and not on polygons.
        seed: Equal seeds give equal models.
        max_pixels: Beyond about this many labelled pixels, train on a random sample.
        validate: Cross-validate, and put the figures in `model.training["accuracy"]`.
        report: The HTML report to write, if any. It implies `validate`.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
        **options: The method's settings, such as `trees` or `components`, and the options of
            `open_image`, such as `features`.
    """
    with running(execution) as execution:
        how: dict[str, Any] = {
            "seed": seed,
            "max_pixels": max_pixels,
            "tune": tune,
            "blocks": blocks,
        }
        trainer = Trainer(image, labels, column, legend, method, options, **how)
        with Outputs(overwrite=overwrite, inputs=trainer.inputs) as outputs:
            model_path, report_path = outputs.claim_optional(output), outputs.claim_optional(report)
            model, check = trainer.fit(execution, validate=validate or bool(report))
            if model_path:
                model.write(model_path)
            if report_path and check:
                write_report(report_path, model, check, trainer.image, execution)
            return model
