"""`compare`: an image and labels in; a league table of methods, and doubtful labels, out."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
from pyogrio.errors import DataLayerError, DataSourceError

from landloom.classifiers.folds import FOLDS, check_blocks
from landloom.classifiers.league import Standing, run_trials, standing
from landloom.classifiers.methods import METHODS, make_method, name_of
from landloom.classifiers.methods.base import Method
from landloom.classifiers.suspects import Suspect, find_suspects
from landloom.classifiers.trials import Split, Trial, learning_curve, pixels_per_second, scenery
from landloom.errors import LabelError, OptionError, OutputError, check_range, counted, listing
from landloom.geodata.grid import LON_LAT
from landloom.geodata.labels import LabelSource, ShapeLabels
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import write_table
from landloom.geodata.windows import Execution
from landloom.imagery import Image, ImageSource
from landloom.imagery.quicklook import quicklook
from landloom.legend import Legend
from landloom.reports.comparison import Comparison
from landloom.workflows.progress import running
from landloom.workflows.training import (
    LabelledImage,
    check_seed,
    find_classes,
    split_options,
    tuned,
)

MAX_PIXELS = 20_000
SPLITS = ("polygon", "block", "pixel")
_JUDGES, _FEW_GROUPS = 3, 20
_PICTURE_SIDE = 1500
_SUFFIXES = (".gpkg", ".geojson", ".csv")


def _entrants(methods: Any, settings: dict[str, Any], seed: int) -> dict[str, Method]:
    """Make the methods, giving each the settings that it has."""
    if isinstance(methods, str):
        methods = [name.strip() for name in methods.split(",") if name.strip()]
    if not isinstance(methods, Mapping):
        alone = hasattr(methods, "fit") or not isinstance(methods, Iterable)
        given = [*METHODS] if methods is None else [methods] if alone else [*methods]
        if len(methods := {name_of(method): method for method in given}) < len(given):
            raise OptionError("A method is listed twice. In Python, a dict can name each variant.")
    if not methods:
        raise OptionError(f"Name at least one method. There are {listing(METHODS)}.")
    made, unused = {}, settings.keys() - {"components"}
    for name, method in methods.items():
        known = {"components", *make_method(method).get_params(deep=False)}
        own = {key: value for key, value in settings.items() if key in known}
        made[str(name)], unused = make_method(method, seed=seed, **own), unused - known
    if unused:
        raise OptionError(f"There is no option {listing(sorted(unused))} for {listing(made)}.")
    return made


def _split_by(split: str | None, blocks: float | None, folds: int) -> str:
    split = split or ("polygon" if blocks is None else "block")
    if split not in SPLITS:
        raise OptionError(f"There is no split '{split}'. There are {listing(SPLITS)}.")
    if blocks is not None and split != "block":
        raise OptionError(f"--blocks does not go with a split by {split}. Give one of them.")
    check_blocks(blocks)
    check_range("The number of folds", folds, 2, 20)
    return split


def _notes(split: Split) -> list[str]:
    data, unit, notes = split.data, split.unit, []
    if untested := np.unique(data.codes[~split.tested]).tolist():
        names = listing(map(data.legend.title, untested))
        notes.append(f"Not tested, having too few {counted(2, unit)[2:]} to hold any out: {names}.")
    if (count := len(np.unique(split.groups[split.tested]))) < _FEW_GROUPS:
        notes.append(f"With only {counted(count, unit)} tested, the ranking is rough. Label more.")
    if unit == "pixel":
        notes.append(
            "A split by pixel flatters: each tested pixel's neighbours were trained on. "
            "Do not quote these figures."
        )
    return notes


def _grouped(
    split: Split, methods: dict[str, Method], folds: int, seed: int, execution: Execution
) -> tuple[Split, dict[str, Trial]]:
    """Repeat trials by pixel with polygons kept whole, if there are enough of them."""
    try:
        whole = Split.of(split.data, "polygon", None, folds, seed)
    except LabelError:
        return split, {}
    return whole, run_trials(methods, whole, execution)[0]


def _league(
    source: LabelledImage,
    methods: dict[str, Method],
    split: Split,
    folds: int,
    curves: bool,
    execution: Execution,
) -> Comparison:
    trials, reasons = run_trials(methods, split, execution)
    if not trials:
        raise OptionError(" ".join(["No method could run.", *map(": ".join, reasons.items())]))
    whole, honest, rows = split, trials, []
    if split.unit == "pixel":
        whole, honest = _grouped(split, methods, folds, source.seed, execution)
    timed = scenery(source.image, split.data)
    for name, trial in trials.items():
        row = standing(name, trial, next(iter(trials.values())), split)
        row = replace(row, pixels_per_second=pixels_per_second(trial.last, timed))
        if split.unit == "pixel" and name in honest:
            row = replace(row, grouped_accuracy=float(honest[name].right.mean()))
        if curves:
            row = replace(row, curve=learning_curve(trial, split, source.seed, execution))
        rows.append(row)
    judges, suspects, labels = [*honest][:_JUDGES], [], source.labels
    if judges:
        beliefs = np.mean([honest[name].beliefs for name in judges], axis=0)
        suspects = find_suspects(split.data, labels, whole.tested, beliefs)
    return Comparison(
        standings=rows + [Standing(name, reason=reason) for name, reason in reasons.items()],
        suspects=suspects,
        judges=judges,
        split=split,
        grouped_by=whole.unit,
        feature_unit=labels.features.unit if isinstance(labels, ShapeLabels) else None,
        labels=Path(labels.path).name if labels.path else None,
        bands=list(source.image.bands),
        notes=[*source.image.notes, *split.data.notes, *_notes(split)],
    )


def _write_suspects(suspects: list[Suspect], path: Path) -> None:
    table = pd.DataFrame(suspects, columns=Suspect._fields)
    if path.suffix.lower() == ".csv":
        write_table(table, path)
        return
    points = geopandas.points_from_xy(table["longitude"], table["latitude"], crs=LON_LAT)
    try:
        geopandas.GeoDataFrame(table, geometry=points).to_file(path, geometry_type="Point")
    except (DataSourceError, DataLayerError) as error:
        raise OSError(5, f"the disk is full or failing ({error})", str(path)) from error


def _write_report(result: Comparison, image: Image, path: Path, execution: Execution) -> None:
    from landloom.reports.league import league_report  # Matplotlib is slow

    picture = quicklook(image, image.grid.window, _PICTURE_SIDE, execution)
    path.write_text(league_report(result, picture), encoding="utf-8")


def compare(
    image: ImageSource,
    labels: LabelSource,
    *,
    column: str | None = None,
    legend: Legend | StrPath | None = None,
    methods: Any = None,
    split: str | None = None,
    blocks: float | None = None,
    folds: int = FOLDS,
    tune: bool = False,
    curves: bool = False,
    seed: int = 0,
    max_pixels: int = MAX_PIXELS,
    report: StrPath | None = None,
    suspects: StrPath | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
    **options: Any,
) -> Comparison:
    """Rank methods by their accuracy on the same held-out labels, and find labels that look wrong.

    Args:
        image: As for `train`.
        labels: As for `train`.
        column: As for `train`.
        legend: As for `train`.
        methods: Names or scikit-learn classifiers, or a dict that names them; by default, all.
        split: What stays whole in a fold: 'polygon' (the default), 'block', or 'pixel', which
            flatters.
        blocks: The side of a block in metres. It implies a split by block.
        folds: How many.
        tune: Search each method's settings anew within each fold's training pixels.
        curves: Work out learning curves.
        seed: Equal seeds give equal figures, but for the times.
        max_pixels: Beyond about this many labelled pixels, use a random sample.
        report: The HTML report to write, if any. It implies `curves`.
        suspects: The .gpkg, .geojson or .csv file of labels that look wrong to write, if any.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
        **options: Settings, each for the methods that have it, and the options of `open_image`.
    """
    check_seed(seed)
    by, (reading, settings) = _split_by(split, blocks, folds), split_options(options)
    entrants = _entrants(methods, settings, seed)
    if suspects is not None and Path(suspects).suffix.lower() not in _SUFFIXES:
        raise OutputError(f"Give {suspects} a name that ends in one of {listing(_SUFFIXES)}.")
    with running(execution) as execution:
        source = LabelledImage(
            image, labels, column, legend, reading, seed=seed, max_pixels=max_pixels
        )
        for name, method in entrants.items():
            source.find_band(method, settings)
            entrants[name] = tuned(method, settings, seed) if tune else method
        with Outputs(overwrite=overwrite, inputs=source.inputs) as outputs:
            report_path, suspects_path = map(outputs.claim_optional, (report, suspects))
            data = source.collect(execution)
            for method in entrants.values():
                find_classes(method, settings, data.legend)
            dealt = Split.of(data, by, blocks, folds, seed)
            result = _league(source, entrants, dealt, folds, curves or bool(report), execution)
            if suspects_path:
                _write_suspects(result.suspects, suspects_path)
            if report_path:
                _write_report(result, source.image, report_path, execution)
            return result
