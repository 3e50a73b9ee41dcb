"""`name_clusters`: a map of clusters, and names or labels, in; a map of classes out."""

import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.classifiers.clustering.looks import is_of_clusters
from landloom.classifiers.clustering.name_tables import NameSource, read_names
from landloom.classifiers.clustering.naming import Labelled, Naming, name_each, other_run
from landloom.classifiers.clustering.summary import Clustering, summarise
from landloom.errors import ImageryError, OptionError
from landloom.geodata.class_maps import open_map
from landloom.geodata.legends import read_legend
from landloom.geodata.maps import MapFile, map_encoding
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery import Image, open_image
from landloom.imagery.image import ImageReader
from landloom.imagery.periods import Period
from landloom.legend import Legend
from landloom.workflows.progress import running

if TYPE_CHECKING:
    from landloom.geodata.labels import Labels, LabelSource


class Namer:
    """Reads the names and labels at once, and later gives them to clusters.

    Attributes:
        inputs: The files that must not be written over.
    """

    def __init__(
        self,
        names: NameSource | None,
        labels: "LabelSource | None",
        column: str | None,
        legend: Legend | StrPath | None,
        period: Any = None,
    ) -> None:
        if names is None and labels is None:
            raise OptionError("Give --names, a table of them, or --labels, some labelled places.")
        self._names = {} if names is None else read_names(names)
        self._legend = None if legend is None else read_legend(legend)
        self._labels: Labels | None = None
        if labels is not None:
            # The vector libraries take longer to load than a small map takes to make.
            from landloom.geodata.labels import ShapeLabels, of_period, read_labels

            self._labels = read_labels(labels, column=column)
            if period and isinstance(self._labels, ShapeLabels):
                self._labels = of_period(self._labels, *Period.parse(period))
        self.labels_path = self._labels.path if self._labels else None
        self.inputs = [names, legend, self.labels_path]

    def name(
        self,
        clusters: Legend,
        training: Mapping[str, Any],
        image: Image,
        cluster_of: Callable[[Any], Any],
        execution: Execution,
    ) -> tuple[Naming, dict[str, Any]]:
        """Return the naming, and the `training` record with it added.

        `cluster_of` takes the values (pixels, bands) of the image.
        """
        labelled, record, notes = None, dict[str, Any](), list[str]()
        if self._labels:
            from landloom.classifiers.training import collect_training

            data = collect_training(image, self._labels, self._legend, execution=execution)
            labelled, notes = Labelled(cluster_of(data.values), data.codes, data.legend), data.notes
            record = {
                "labels": self.labels_path and Path(self.labels_path).name,
                "column": getattr(self._labels, "column", None),
                "footprint": data.footprint(),
            }
        naming = name_each(clusters, self._names, labelled, self._legend)
        record["cluster_classes"] = list(naming.classes.values())
        notes = [*other_run(self._names, training.get("means", ())), *notes, *naming.notes]
        return replace(naming, notes=notes), {**training, **record}


def _recode(reader: ImageReader, table: NDArray[Any], window: Window) -> tuple[Any, Any]:
    values, valid = reader.read(window)
    clusters = values * valid
    return table.take(clusters, mode="clip"), np.bincount(clusters.ravel(), minlength=len(table))


def _write(
    file: MapFile, image: Image, naming: Naming, records: Mapping[str, Any], execution: Execution
) -> dict[int, int]:
    """Write the classes, and return the pixels of each cluster."""
    dtype, nodata = map_encoding(naming.legend)
    table = np.full(max(naming.classes) + 1, nodata, dtype)
    table[list(naming.classes)] = list(naming.classes.values())
    counts = np.zeros(len(table), np.int64)
    writing = file.write(image.grid, naming.legend, naming.codes, records, execution.workers)
    with image.open() as reader, writing as dataset:
        plan = plan_windows(image.grid.window, reader.block, reader.pixel_bytes + 24, execution)
        with map_windows(partial(_recode, reader, table), plan, execution, stage="Naming") as done:
            for window, (codes, found) in done:
                if len(found) > len(counts):
                    raise ImageryError(f"The map holds {len(found) - 1}, which is not a cluster.")
                counts += found
                dataset.write(codes, window=window)
    return {cluster: int(counts[cluster]) for cluster in naming.classes}


def name_clusters(
    clusters: StrPath,
    output: StrPath,
    *,
    names: NameSource | None = None,
    labels: "LabelSource | None" = None,
    column: str | None = None,
    legend: Legend | StrPath | None = None,
    table: StrPath | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
) -> Clustering:
    """Turn a map of clusters into a map of classes. The imagery is not needed.

    Args:
        clusters: A map from `cluster`, or from `predict` with its model.
        output: The GeoTIFF to write.
        names: A table with the columns 'cluster' and 'name', or a mapping from one to the other.
            Clusters of one name are merged.
        labels: Labelled places. A cluster that `names` leaves out takes its commonest label.
        column: The labels' column of classes; by default, the only plausible one.
        legend: Gives the classes their codes and colours.
        table: A CSV file to write, with a row for each cluster.
        overwrite: Replace existing files.
        execution: Workers, memory, progress and cancelling.
    """
    with running(execution) as execution:
        if zipfile.is_zipfile(clusters):
            raise OptionError(
                f"{clusters} is not a map. To name a model's clusters, give it its imagery: "
                f"landloom cluster IMAGE --model {clusters} --names ..."
            )
        chart = open_map(clusters)
        if len(chart.tiles) > 1 or not (chart.known and is_of_clusters(chart.known)):
            raise ImageryError(
                f"{clusters} is not a map of unnamed clusters. Give one from `landloom cluster`."
            )
        namer, image = Namer(names, labels, column, legend), open_image(chart.paths)
        with Outputs(overwrite=overwrite, inputs=[*chart.paths, *namer.inputs]) as outputs:
            file, table_path = MapFile(outputs, output), outputs.claim_table(table)
            own = chart.records[0]
            naming, training = namer.name(
                chart.known, own.get("training", {}), image, np.ravel, execution
            )
            kept = {key: own[key] for key in ("software", "method", "bands", "dates") if key in own}
            pixels = _write(file, image, naming, kept | {"training": training}, execution)
            result = summarise(Path(output), chart.known, training, pixels, naming)
            if table_path:
                result.write_table(table_path)
            return result
