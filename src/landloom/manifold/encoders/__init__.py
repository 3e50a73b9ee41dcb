"""Turning patches into vectors. An encoder is fitted to a sample, and is then plain arrays."""

from importlib import import_module
from pathlib import Path

from landloom.errors import OptionError, listing
from landloom.manifold.encoders.base import Encoder

DEFAULT = "resnet"
_HOMES = {
    "resnet": ("resnet", "Resnet"),
    "filters": ("filters", "Filters"),
    "autoencoder": ("autoencoder", "Autoencoder"),
    "mean": ("mean", "Mean"),
    "onnx": ("own_model", "OwnModel"),
}


def encoder_type(name: str) -> type[Encoder]:
    """Return the encoder with this name, or the one for an ONNX file."""
    key = "onnx" if Path(name).suffix.lower() == ".onnx" else name.lower()
    if key not in _HOMES:
        choices = listing(choice for choice in _HOMES if choice != "onnx")
        raise OptionError(f"There is no encoder '{name}'. Choose {choices} or an .onnx file.")
    module, kind = _HOMES[key]
    return getattr(import_module(f"{__name__}.{module}"), kind)
