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
    "components": setting(int, "N", "Classify the first principal components."),
    "trees": setting(int, "N", "forest: its size. [default: 100]"),
    "split_bands": setting(int, "N", "forest: bands to choose among. [default: the root of all]"),
    "unscaled": flag("--unscaled", "min-distance: in the bands' own units."),
    "min_leaf": setting(int, "N", "cart: the fewest pixels in a leaf. [default: 20]"),
    "prune": flag("--prune", "cart: prune by tenfold cross-validation."),
    "band": setting(str, "NAME", "slice: the band to cut. [default: the best]"),
    "breaks": setting(str, "X,Y", "slice: where to cut. [default: the best]"),
}
trains = partial(o.with_options, _SETTINGS | o.IMAGERY)
