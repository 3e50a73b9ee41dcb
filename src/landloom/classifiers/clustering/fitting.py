"""From an image to the model of its clusters."""

import math
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from landloom import __version__
from landloom.classifiers.clustering.isodata import MAX_CLUSTERS, Outcome, isodata
from landloom.classifiers.clustering.kmeans import Floats, Partition, Points, kmeans
from landloom.classifiers.clustering.looks import cluster_legend, dark_to_bright
from landloom.classifiers.linear import Linear
from landloom.classifiers.matching import magnitudes
from landloom.classifiers.model import Model, ModelBand
from landloom.errors import ImageryError, OptionError, check_range, listing
from landloom.geodata.windows import Execution
from landloom.imagery.image import Image
from landloom.imagery.reading import Reading

METHODS = ("kmeans", "isodata")
SAMPLE_PIXELS = 50_000
_MOST_VALUES = 30_000_000  # pixels × bands, of which a few copies are held
_MOST_WORK = 10**10  # pixels × bands × clusters: about a second an iteration


@dataclass(frozen=True)
class Settings:
    """How clusters are found; `cluster` describes each."""

    clusters: int
    method: str = "kmeans"
    seed: int = 0
    max_pixels: int = SAMPLE_PIXELS
    unscaled: bool = False
    thresholds: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise OptionError(f"There is no method '{self.method}'. Use kmeans or isodata.")
        if not isinstance(self.clusters, int | np.integer):
            raise OptionError(f"Give a whole number of clusters, not {self.clusters!r}.")
        check_range("The number of clusters", self.clusters, 2, MAX_CLUSTERS)
        check_range("The seed", self.seed, 0, 2**32 - 1)
        check_range("--max-pixels", self.max_pixels, 10 * self.clusters, _MOST_VALUES)
        ranges = {"min_size": (0, 50), "max_clusters": (self.clusters, MAX_CLUSTERS)}
        for name, value in self.thresholds.items():
            option = f"--{name.replace('_', '-')}"
            if self.method != "isodata":
                raise OptionError(f"{option} is a setting of ISODATA. Add --method isodata.")
            if name in ranges:
                check_range(option, value, *ranges[name])
            elif not 0 <= value < math.inf:
                raise OptionError(f"{option} is a length of 0 or more, unlike {value}.")

    def check_cost(self, bands: int, clusters: int) -> None:
        """Refuse a sample that would take too long, or too much memory, for so many clusters."""
        most = min(_MOST_VALUES, _MOST_WORK // clusters) // bands
        if self.max_pixels > most:
            raise OptionError(
                f"A sample of {self.max_pixels:,} pixels is too large for {bands:,} bands and "
                f"{clusters:,} clusters in all. Give --max-pixels {most} or less, or fewer --bands."
            )


def scaled(sample: Points, *, unscaled: bool) -> tuple[Points, Floats, Floats]:
    """Return the sample in standard deviations from its mean, and each band's mean and unit."""
    varies = sample.max(axis=1) > sample.min(axis=1)
    if not varies.any():
        raise ImageryError("All the sampled pixels are alike, so there is nothing to cluster.")
    middle = sample.mean(axis=1, dtype=float)
    units = np.where(varies & (not unscaled), sample.std(axis=1, dtype=float), 1)
    return ((sample - middle[:, None]) / units[:, None]).astype(np.float32), middle, units


def _story(start: int, outcome: Outcome) -> str:
    limits, count = outcome.thresholds, len(outcome.partition.centres)
    steps = listing(f"{times} {step}" for step, times in outcome.steps.items())
    full = " That is the limit; raise --max-clusters for more." * (count == limits.max_clusters)
    return (
        f"ISODATA went from {start} clusters to {count} ({steps}), with --split "
        f"{limits.split:.3g} --merge {limits.merge:.3g} --min-size {limits.min_size:.3g}.{full}"
    )


def _partition(
    points: Points, settings: Settings, execution: Execution
) -> tuple[Partition, dict[str, Any], list[str]]:
    """Return the clusters, the thresholds used, and notes."""
    tell = partial(execution.reach, "Finding clusters")
    tell(0, 1)
    found = kmeans(points, settings.clusters, settings.seed)
    count = len(found.centres)
    notes = [
        f"The sampled pixels have only {count} different values, so there are no more clusters."
    ]
    notes *= count < settings.clusters
    if settings.method == "kmeans":
        return found, {}, notes
    outcome = isodata(points, found, tell, **settings.thresholds)
    return outcome.partition, asdict(outcome.thresholds), [*notes, _story(count, outcome)]


def fit_clusters(
    image: Image, how: Reading, sample: Points, settings: Settings, execution: Execution
) -> Model:
    """Cluster a sample of an image, (bands, pixels) in random order."""
    points, middle, units = scaled(sample, unscaled=settings.unscaled)
    found, thresholds, notes = _partition(points, settings, execution)
    order = dark_to_bright(image, found.centres)
    means, sizes = found.centres[order] * units + middle, found.sizes[order]
    total = float(points.var(axis=1, dtype=float).sum()) * points.shape[1]
    legend = cluster_legend(image, sample, means, sizes)
    bands = zip(image.bands, magnitudes(sample.T).tolist(), strict=True)
    chosen = {key: int(getattr(settings, key)) for key in ("clusters", "seed", "max_pixels")}
    record = {
        "software": f"landloom {__version__}",
        "settings": chosen | {"unscaled": settings.unscaled} | thresholds,
        "imagery": [raster.name for raster in image.rasters],
        "dates": list(image.dates),
        **dict.fromkeys(("labels", "column", "footprint", "accuracy")),
        "pixels": sizes.tolist(),
        "means": [dict(zip(image.bands, row, strict=True)) for row in means.tolist()],
        "explained": 1 - found.inertia / total,
        "notes": [*image.notes, *notes],
    }
    scaling = how.scale, how.offset
    return Model(
        method=settings.method,
        rule=Linear.nearest(means, units, max(found.inertia, 1e-4 * total) / points.size),
        legend=legend,
        codes=tuple(legend.codes),
        bands=tuple(ModelBand(name, name not in image.unnamed, size) for name, size in bands),
        pixel_metres=image.grid.pixel_metres(),
        training=record,
        features=image.features,
        sensor=image.product.sensor,
        quantity=image.product.quantity,
        masking=(how.mask if isinstance(how.mask, str | None) else ",".join(how.mask), how.widen),
        scaling=None if image.product.quantity or scaling == (None, None) else scaling,
    )
