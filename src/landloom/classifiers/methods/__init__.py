"""The classification methods, as scikit-learn estimators. Each loads when it is first used."""

from importlib import import_module
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier

from landloom.classifiers.methods.base import Method
from landloom.classifiers.methods.wrappers import Foreign, OnComponents
from landloom.errors import OptionError, listing

METHODS = {
    "forest": "forest.Forest",
    "max-likelihood": "likelihood.MaxLikelihood",
    "min-distance": "distances.MinDistance",
    "spectral-angle": "distances.SpectralAngle",
    "cart": "cart.Cart",
    "slice": "slicing.Slice",
    "svm": "svm.Svm",
    "nearest": "nearest.Nearest",
    "neural": "neural.Neural",
    "boosting": "boosting.Boosting",
}
_INTERNAL = {"random_state", "out_of_bag"}


def __getattr__(name: str) -> Any:
    for module, _, own in (home.partition(".") for home in METHODS.values()):
        if own == name:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def name_of(method: Any) -> str:
    """Return what to call a method that is given by name or as an estimator."""
    if isinstance(method, str):
        return method
    if isinstance(method, OnComponents):
        return name_of(method.method)
    names = {f"{__name__}.{home}": name for name, home in METHODS.items()}
    return names.get(f"{type(method).__module__}.{type(method).__name__}", type(method).__name__)


def with_settings(method: Method, **settings: Any) -> Method:
    """Give a method those of some settings that it has."""
    own = method
    while hasattr(own, "method"):  # one that is made of another
        own = own.method
    own.set_params(**{key: settings[key] for key in own.get_params().keys() & settings})
    return method


def settings_of(method: Method) -> dict[str, Any]:
    """Return the settings that a user chose or could have, as plain values."""
    if isinstance(method, OnComponents):
        return settings_of(method.method) | {"components": method.components}
    return {
        key: value if isinstance(value, str | int | float) else " ".join(str(value).split())
        for key, value in method.get_params(deep=False).items()
        if key not in _INTERNAL and value is not None
    }


def make_method(
    method: Any, *, seed: int = 0, components: int | None = None, **settings: Any
) -> Method:
    """Return a method that is given by its name, or as any scikit-learn classifier.

    Args:
        method: An estimator is copied, and keeps its own seed.
        seed: For a method given by name.
        components: Classify this many principal components.
        **settings: Its parameters.
    """
    if isinstance(method, str) and method in METHODS:
        made = with_settings(__getattr__(METHODS[method].partition(".")[2])(), random_state=seed)
    elif isinstance(method, BaseEstimator) and is_classifier(method):
        made = clone(method) if isinstance(method, Method) else Foreign(clone(method))
    else:
        raise OptionError(f"There is no method '{method}'. There are {listing(METHODS)}.")
    known = [] if isinstance(made, Foreign) else sorted(made.get_params(False).keys() - _INTERNAL)
    if unknown := sorted(settings.keys() - set(known)):
        raise OptionError(
            f"There is no option {listing(unknown)} for {name_of(method)}, whose settings are "
            f"{listing([*known, 'components'])}."
        )
    made.set_params(**settings)
    return made if components is None else OnComponents(made, components)
