"""A trained classifier with all that is needed to apply it, and its file."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from landloom.classifiers.rule import Rule
from landloom.errors import LegendError, ModelError, listing
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.imagery.sensors import sensor_named
from landloom.legend import Legend

FORMAT_VERSION = 1
MAX_BYTES = 2 << 30
_RULES = {
    "boosted": "boosted.Boosted",
    "gaussians": "gaussians.Gaussians",
    "leaves": "leaves.Leaves",
    "linear": "linear.Linear",
    "machines": "machines.Machines",
    "merged": "clustering.merged.Merged",
    "neighbours": "neighbours.Neighbours",
    "perceptron": "perceptron.Perceptron",
    "projected": "projection.Projected",
    "trees": "trees.Trees",
}
"""Where each kind of rule lives. Only the one that a model has is imported."""
_HEADER = "model.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
    *(LegendError, LookupError, ValueError, TypeError, AttributeError),
)


@dataclass(frozen=True)
class ModelBand:
    """A band that a model needs.

    Attributes:
        name: As the training image called it.
        named: False where that image gave only its position.
        magnitude: Its typical absolute value in the training pixels.
    """

    name: str
    named: bool
    magnitude: float


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A trained classifier.

    Attributes:
        method: Its name, such as 'forest'.
        rule: What it learnt.
        legend: All the classes, whether trained on or not.
        codes: The classes that it can give, in the rule's order.
        bands: What it reads, in the rule's order.
        pixel_metres: The training image's pixel size.
        training: Where it came from: settings, labels, `dates`, `footprint`, `pixels`, `notes`.
        features: How the computed bands are made.
        sensor: The training image's, if it is known.
        quantity: What its values were, if that is known.
        masking: The `mask` and `widen` that were given.
        scaling: The scale and offset that its loose files were given.
    """

    method: str
    rule: Rule
    legend: Legend
    codes: tuple[int, ...]
    bands: tuple[ModelBand, ...]
    pixel_metres: float
    training: dict[str, Any]
    features: tuple[str, ...] = ()
    sensor: str | None = None
    quantity: str | None = None
    masking: tuple[str | None, float] = (None, 0)
    scaling: tuple[float | None, ...] | None = None

    def __post_init__(self) -> None:
        if self.rule.shape != (len(self.codes), len(self.bands)):
            raise ValueError("its classes or bands do not match its arrays")
        if len({self.legend[code].code for code in self.codes}) < len(self.codes):
            raise ValueError("it lists a class twice")

    def __repr__(self) -> str:
        classes = listing(map(self.legend.title, self.codes))
        return f"Model({self.method}; bands {listing(self.band_names)}; classes {classes})"

    @property
    def band_names(self) -> list[str]:
        return [band.name for band in self.bands]

    @property
    def reading(self) -> dict[str, Any]:
        """The options that read other imagery as the training imagery was read."""
        named = {
            "features": self.features,
            "named_as": self.sensor,
            "trained_scaling": self.scaling,
        }
        return named | {"mask": self.masking[0], "widen": self.masking[1]}

    def predict(self, values: ArrayLike) -> NDArray[np.int64]:
        """Return the code for each row of (pixels, bands), with bands in the model's order."""
        pixels = np.array(np.transpose(values), np.float32, order="C")
        if pixels.ndim != 2 or len(pixels) != len(self.bands) or not np.isfinite(pixels).all():
            raise ModelError(
                f"Give finite values, a column for each of {listing(self.band_names)}."
            )
        winners = self.rule.decide(pixels, np.ones(pixels.shape[1], bool)).winners
        return np.array(self.codes)[winners]

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the model's file."""
        with Outputs(overwrite=overwrite) as outputs:
            self.write(outputs.claim(path))

    def write(self, path: Path) -> None:
        """Write a zip archive of JSON and NumPy arrays, at a path that has been claimed."""
        header = {
            "format": "landloom-model",
            "version": FORMAT_VERSION,
            "method": self.method,
            "legend": self.legend.to_records(),
            "codes": self.codes,
            "bands": [vars(band) for band in self.bands],
            "pixel_metres": self.pixel_metres,
            "training": self.training,
            "features": self.features,
            "sensor": self.sensor,
            "quantity": self.quantity,
            "masking": self.masking,
            "scaling": self.scaling,
        }
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            header["rules"] = dict(_write_rule(archive, self.rule, ""))
            archive.writestr(_HEADER, json.dumps(header, indent=1))


def _write_rule(archive: zipfile.ZipFile, rule: Rule, folder: str) -> Iterator[tuple[str, str]]:
    """Store a rule's arrays, with each inner rule in a folder. Yield each folder and its kind."""
    home = f"{type(rule).__module__}.{type(rule).__name__}".removeprefix(f"{__package__}.")
    if home not in _RULES.values():
        raise ModelError("Only Landloom's own methods can be saved, since a model holds no code.")
    yield folder, next(kind for kind in _RULES if _RULES[kind] == home)
    for field in fields(rule):
        if isinstance(part := getattr(rule, field.name), np.ndarray):
            with archive.open(f"{folder}{field.name}.npy", "w") as stream:
                npy.write_array(stream, part, allow_pickle=False)
        else:
            yield from _write_rule(archive, part, f"{folder}{field.name}/")


def _read_rule(archive: zipfile.ZipFile, kinds: dict[str, str], folder: str) -> Rule:
    module, _, name = _RULES[kinds[folder]].rpartition(".")
    kind, parts = getattr(import_module(f"{__package__}.{module}"), name), dict[str, Any]()
    for field in fields(kind):
        if (inner := f"{folder}{field.name}/") in kinds:
            parts[field.name] = _read_rule(archive, kinds, inner)
        else:
            with archive.open(f"{folder}{field.name}.npy") as stream:
                parts[field.name] = np.ascontiguousarray(npy.read_array(stream, allow_pickle=False))
    return kind(**parts)


def load_model(source: Model | StrPath) -> Model:
    """Read a model's file. It holds only numbers and text, so opening it runs no code."""
    if isinstance(source, Model):
        return source
    try:
        with zipfile.ZipFile(source) as archive:
            return _read(archive, source)
    except FileNotFoundError as error:
        raise ModelError(f"There is no file {source}.") from error
    except OSError as error:
        raise ModelError(f"{source} cannot be read: {error.strerror}.") from error
    except _DAMAGE as error:
        raise ModelError(
            f"{source} is not a Landloom model, or is damaged ({error}). "
            "Make one with `landloom train`."
        ) from error


def _read(archive: zipfile.ZipFile, source: StrPath) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ModelError(f"{source} unpacks to more than the limit of {MAX_BYTES >> 30} GB.")
    header = json.loads(archive.read(_HEADER))
    if header["version"] > FORMAT_VERSION:
        raise ModelError(f"{source} was made by a newer Landloom. Upgrade to open it.")
    return Model(
        method=str(header["method"]),
        rule=_read_rule(archive, header["rules"], ""),
        legend=Legend.from_records(header["legend"]),
        codes=tuple(header["codes"]),
        bands=tuple(
            ModelBand(str(b["name"]), b["named"], float(b["magnitude"])) for b in header["bands"]
        ),
        pixel_metres=float(header["pixel_metres"]),
        training=dict(header["training"]),
        features=tuple(map(str, header["features"])),
        sensor=header["sensor"] and sensor_named(header["sensor"]),
        quantity=header["quantity"] and str(header["quantity"]),
        masking=(header["masking"][0] and str(header["masking"][0]), float(header["masking"][1])),
        scaling=header["scaling"]
        and tuple(n if n is None else float(n) for n in header["scaling"]),
    )
