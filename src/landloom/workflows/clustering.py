"""`cluster`: an image in, a map of its clusters out; and `count_clusters`, to choose how many."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from landloom.classifiers.clustering.counts import CountAdvice, compare_counts
from landloom.classifiers.clustering.fitting import SAMPLE_PIXELS, Settings, fit_clusters, scaled
from landloom.classifiers.clustering.looks import is_of_clusters
from landloom.classifiers.clustering.pixels import draw_pixels
from landloom.classifiers.clustering.summary import Clustering, summarise
from landloom.classifiers.matching import check_quantity, check_season, match_bands
from landloom.classifiers.model import Model, load_model
from landloom.errors import ModelError, OptionError
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.imagery import Image, ImageSource, open_image
from landloom.imagery.reading import Reading
from landloom.legend import Legend
from landloom.workflows.prediction import MapWriter, read_boundary
from landloom.workflows.progress import running

if TYPE_CHECKING:
    from landloom.classifiers.clustering.name_tables import NameSource
    from landloom.geodata.boundary import Boundary
    from landloom.geodata.labels import LabelSource
    from landloom.workflows.naming import Namer

_MOST_COUNTS = 40
_THRESHOLDS = ("split", "merge", "min_size", "max_clusters")


def _namer(names: Any, labels: Any, column: Any, legend: Any, period: Any) -> "Namer | None":
    if all(given is None for given in (names, labels, column, legend)):
        return None
    from landloom.workflows.naming import Namer

    return Namer(names, labels, column, legend, period)


def _open(
    image: ImageSource, saved: Model | None, namer: "Namer | None", reading: dict[str, Any]
) -> Image:
    """Open the image; for saved clusters, as theirs was read."""
    if namer and namer.labels_path:
        reading = reading | {"exclude": [*reading.get("exclude", ()), namer.labels_path]}
    if not saved:
        return open_image(image, **reading)
    if not is_of_clusters(saved.legend):
        raise ModelError("That model is not of clusters. Map with it by `landloom predict`.")
    if "features" in reading:
        raise OptionError("A model builds its own features. Leave them out.")
    opened = open_image(image, **saved.reading | reading)
    check_quantity(saved, opened)
    check_season(saved, opened)
    return match_bands(saved, opened)


def _map(
    writer: MapWriter,
    found: Model,
    namer: "Namer | None",
    image: Image,
    boundary: "Boundary | None",
    execution: Execution,
    *,
    fitted: bool,
) -> Clustering:
    """Name the clusters if that is asked for, and write the map."""
    model, naming = found, None
    if namer:
        naming, record = namer.name(found.legend, found.training, image, found.predict, execution)
        model = naming.applied_to(replace(found, training=record))
    done = writer.write(model, image, boundary, execution, any_units=fitted)
    training = found.training if fitted else found.training | {"pixels": ()}
    apart, merged = ({}, done.pixels) if naming else (done.pixels, None)
    result = summarise(done.path, found.legend, training, apart, naming, merged)
    notes = found.training["notes"] if fitted else done.notes
    return replace(result, model=model, notes=[*notes, *result.notes])


def cluster(
    image: ImageSource,
    clusters: int | Model | StrPath,
    output: StrPath,
    *,
    method: str = "kmeans",
    seed: int = 0,
    max_pixels: int = SAMPLE_PIXELS,
    unscaled: bool = False,
    names: "NameSource | None" = None,
    labels: "LabelSource | None" = None,
    column: str | None = None,
    legend: Legend | StrPath | None = None,
    area: Any = None,
    confidence: StrPath | None = None,
    table: StrPath | None = None,
    save_model: StrPath | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
    **options: Any,
) -> Clustering:
    """Group an image's pixels by their values, with no training data, and map the groups.

    Args:
        image: Rasters, folders of them, or the result of `open_image`.
        clusters: How many; for ISODATA, to start from. Or saved clusters: a model, or its file.
        output: The GeoTIFF to write.
        method: 'kmeans' or 'isodata'.
        seed: Equal seeds give equal clusters.
        max_pixels: The size of the sample that the clusters are fitted on.
        unscaled: Measure in the bands' own units, and not in their standard deviations.
        names: As in `name_clusters`. With these or `labels`, the map is of classes.
        labels: Likewise.
        column: Likewise.
        legend: Likewise.
        area: Sample and map only this: a vector file, a GeoDataFrame, or four bounds in degrees.
        confidence: Also write the probability of the mapped cluster or class here, in percent.
        table: A CSV file to write, with each cluster's size and mean values, and room for a name.
        save_model: Also write the clusters' model, without any names.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
        **options: ISODATA's `split`, `merge`, `min_size` and `max_clusters` (see `Thresholds`),
            and the options of `open_image`, such as `features`.
    """
    given = {key: value for key in _THRESHOLDS if (value := options.pop(key, None)) is not None}
    with running(execution) as execution:
        how = method, seed, max_pixels, unscaled, given
        plan = _plan(clusters, how)
        namer = _namer(names, labels, column, legend, options.get("period"))
        opened = _open(image, plan if isinstance(plan, Model) else None, namer, options)
        boundary = read_boundary(area, opened.grid)
        inputs = [clusters, area, *opened.paths, *(namer.inputs if namer else ())]
        with Outputs(overwrite=overwrite, inputs=inputs) as outputs:
            writer = MapWriter(outputs, output, confidence, None)
            table_path, model_path = outputs.claim_table(table), outputs.claim_optional(save_model)
            if isinstance(found := plan, Settings):
                found.check_cost(len(opened.bands), found.clusters)
                sample = draw_pixels(opened, boundary, max_pixels, seed, execution)
                found = fit_clusters(opened, Reading.of(options), sample, found, execution)
            result = _map(
                writer, found, namer, opened, boundary, execution, fitted=found is not plan
            )
            if table_path:
                result.write_table(table_path)
            if model_path:
                found.write(model_path)
            if model_path and namer:
                result.notes.append(f"{save_model} keeps the clusters unnamed, to be named again.")
            return result


def _plan(clusters: Any, how: tuple[str, int, int, bool, dict[str, Any]]) -> Model | Settings:
    """Return the saved clusters, or how to find new ones."""
    if not isinstance(clusters, Model | str | Path):
        return Settings(clusters, *how)
    if Settings(2, *how) != Settings(2):
        raise OptionError("A model's clusters are already fitted. Leave out the method's settings.")
    return load_model(clusters)


def count_clusters(
    image: ImageSource,
    counts: Iterable[int] = range(2, 16),
    *,
    seed: int = 0,
    max_pixels: int = SAMPLE_PIXELS,
    unscaled: bool = False,
    area: Any = None,
    execution: Execution | None = None,
    **reading: Any,
) -> CountAdvice:
    """Try k-means with several numbers of clusters, and recommend one. Nothing is written.

    The other arguments are those of `cluster`, which finds the same clusters when given the same.
    """
    tried = sorted(set(counts))
    if not 3 <= len(tried) <= _MOST_COUNTS:
        raise OptionError(
            f"Compare from 3 to {_MOST_COUNTS} counts, such as 2-15; not {len(tried):,}."
        )
    settings = [Settings(count, seed=seed, max_pixels=max_pixels) for count in tried]
    with running(execution) as execution:
        opened = open_image(image, **reading)
        settings[-1].check_cost(len(opened.bands), sum(tried))
        sample = draw_pixels(opened, read_boundary(area, opened.grid), max_pixels, seed, execution)
        points = scaled(sample, unscaled=unscaled)[0]
        advice = compare_counts(points, tried, seed, execution)
    return replace(advice, notes=[*opened.notes, *advice.notes])
