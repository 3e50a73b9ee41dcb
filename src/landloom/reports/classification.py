"""The report on a trained model and its map."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.gaussians import fit_signatures
from landloom.classifiers.leaves import Leaves
from landloom.classifiers.mapping import map_classes
from landloom.classifiers.model import Model
from landloom.classifiers.projection import Projected
from landloom.classifiers.training import TrainingData
from landloom.imagery.quicklook import Quicklook
from landloom.reports.page import render
from landloom.reports.pictures import Frame, data_address, dots_path, outline_path, paint
from landloom.reports.plots import signature_plot
from landloom.reports.training_check import TrainingCheck
from landloom.reports.tree_diagram import Node, lay_out

_MOST_BARS = 20
_MOST_PAIRS = 10


class MapView(NamedTuple):
    """A map's file name, its codes at a reduced size, and its pixels of each class."""

    name: str
    codes: NDArray[Any]
    pixels: dict[int, int]


def _signatures(model: Model, data: TrainingData) -> str:
    values, unit = data.values, "Pixel value"
    spread = values.std(axis=0)
    if spread.max() > 50 * np.min(spread[spread > 0], initial=np.inf):  # bands in different units
        values = (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
        unit = "Standard deviations from the mean"
    classes = [(model.legend[code].colour, values[data.codes == code]) for code in model.codes]
    return signature_plot(model.band_names, classes, unit)


def _closest_pairs(model: Model, data: TrainingData) -> list[tuple[int, int, float]]:
    distances = fit_signatures(data.values, np.searchsorted(model.codes, data.codes)).separability()
    pairs = zip(*np.triu_indices(len(model.codes), 1), strict=True)
    named = [(model.codes[a], model.codes[b], float(distances[a, b])) for a, b in pairs]
    return sorted(named, key=lambda pair: pair[2])


def _tree(model: Model) -> list[Node]:
    rule, bands = model.rule, model.band_names
    if isinstance(rule, Projected):
        rule = rule.inner
        bands = [f"PC{number + 1}" for number in range(rule.shape[1])]
    return lay_out(rule, bands) if isinstance(rule, Leaves) else []


def classification_report(
    model: Model, check: TrainingCheck, picture: Quicklook, view: MapView | None
) -> str:
    """Return the page; without a view of the map, it is about the model alone."""
    data, grid = check.data, picture.grid
    importance = sorted(
        zip(model.band_names, check.held_out.importance.tolist(), strict=True),
        key=lambda band: -band[1],
    )
    pairs = _closest_pairs(model, data)
    return render(
        "classification.html",
        model=model,
        legend=(legend := map_classes(model)[0]),
        tree=_tree(model),
        training=model.training,
        accuracy=model.training["accuracy"],
        view=view,
        frame=Frame.of(grid),
        pixel_metres=grid.pixel_metres(),
        place=grid.describe_place(),
        map_picture=view and data_address(paint(view.codes, legend), photograph=False),
        imagery_picture=data_address(picture.rgba, photograph=True),
        imagery_bands=picture.bands,
        window=data.grid.window_of(grid),
        outlines=outline_path(data.outlines, max(grid.width, grid.height) / 3000),
        dots=dots_path(data.loose_cells + 0.5),
        signatures=_signatures(model, data),
        pairs=pairs[:_MOST_PAIRS],
        other_pairs=pairs[_MOST_PAIRS:2000],
        importance=importance[:_MOST_BARS],
    )
