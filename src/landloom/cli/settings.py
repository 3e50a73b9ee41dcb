"""The options that set a classification method. Each has the name of an estimator's parameter."""

from functools import partial
from typing import Annotated, Any

from typer import Option

from landloom.cli import options as o


def setting(kind: Any, metavar: str, text: str) -> Any:
    """Return an option that is passed on only if it is given."""
    return Annotated[kind | None, o.valued(metavar, text)]


def flag(name: str, text: str) -> Any:
    """Return an option that turns a setting on."""
    return Annotated[bool, Option(name, help=text)]


_SETTINGS: dict[str, Any] = {
    "objects": flag("--objects", "Classify objects; --features objects:12 sets their size."),
    "components": setting(int, "N", "Classify the first principal components."),
    "trees": setting(int, "N", "forest: its size. [default: 100]"),
    "split_bands": setting(int, "N", "forest: bands to choose among. [default: the root of all]"),
    "priors": setting(str, "WHAT", "max-likelihood: equal, training, or forest=7,water=3."),
    "reject": setting(float, "X", "max-likelihood: leave out pixels this unusual, such as 0.01."),
    "unscaled": flag("--unscaled", "min-distance: in the bands' own units."),
    "min_leaf": setting(int, "N", "cart, boosting: the fewest pixels in a leaf. [default: 20]"),
    "prune": flag("--prune", "cart: prune by tenfold cross-validation."),
    "band": setting(str, "NAME", "slice: the band to cut. [default: the best]"),
    "breaks": setting(str, "X,Y", "slice: where to cut. [default: the best]"),
    "kernel": setting(str, "NAME", "svm: linear, polynomial, rbf or sigmoid. [default: rbf]"),
    "cost": setting(float, "C", "svm: of a pixel past the margin. [default: 10 for rbf, else 1]"),
    "gamma": setting(float, "X", "svm: how local the kernel is. [default: 1 / bands]"),
    "degree": setting(int, "N", "svm: of the polynomial. [default: 3]"),
    "bias": setting(float, "X", "svm: of the polynomial or sigmoid. [default: 1 or 0]"),
    "scheme": setting(str, "NAME", "svm: one-against-one (default) or one-against-rest."),
    "svm_pixels": setting(int, "N", "svm: train on a sample of this size. [default: 10000]"),
    "neighbours": setting(int, "N", "nearest: how many vote. [default: 5]"),
    "neurons": setting(int, "N", "neural: in each hidden layer. [default: 64]"),
    "hidden_layers": setting(int, "N", "neural: how many. [default: 1]"),
    "epochs": setting(int, "N", "neural: the most passes over the pixels. [default: up to 200]"),
    "decay": setting(float, "X", "neural: the penalty on large weights. [default: 0.001]"),
    "rounds": setting(int, "N", "boosting: trees for each class. [default: 100]"),
    "learning_rate": setting(float, "X", "boosting: how much a tree counts. [default: 0.1]"),
    "leaves": setting(int, "N", "boosting: the most in a tree. [default: 31]"),
}
trains = partial(o.with_options, _SETTINGS | o.IMAGERY)
