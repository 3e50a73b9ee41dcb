"""The commands that find classes in imagery without labels."""

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.present import percent, print_notes, print_table
from landloom.errors import OptionError

if TYPE_CHECKING:
    from landloom.classifiers.clustering.counts import CountAdvice
    from landloom.classifiers.clustering.summary import Clustering

_MOST_BANDS_SHOWN = 10

Names = Annotated[
    Path | None, o.valued("FILE", "A table of cluster and name. Clusters of one name are merged.")
]
Labels = Annotated[
    Path | None, o.valued("FILE", "Labelled places. Each cluster takes its commonest label.")
]
Table = Annotated[
    Path | None, o.valued("FILE.csv", "Also write sizes and mean values, with room for names.")
]
_ISODATA: dict[str, Any] = {
    key: Annotated[kind | None, o.valued(unit, f"isodata: {text} [default: automatic]")]
    for key, kind, unit, text in (
        ("split", float, "X", "split above this standard deviation."),
        ("merge", float, "X", "merge centres nearer than this."),
        ("min_size", float, "PERCENT", "discard smaller clusters."),
        ("max_clusters", int, "N", "split no further."),
    )
}


def _counts(text: str) -> list[int]:
    """Parse '8', '2-15' or '5,10,20'."""
    spans = [re.fullmatch(r"(\d{1,4})(?: ?- ?(\d{1,4}))?", part) for part in o.names(text) or [""]]
    counts = [n for s in spans if s for n in range(int(s[1]), int(s[2] or s[1]) + 1)]
    if not (counts and all(spans)):
        raise OptionError(
            f"--clusters takes a number, or several to compare like 2-15; not '{text}'."
        )
    return counts


def _show_counts(advice: "CountAdvice", as_json: bool) -> None:
    print_notes(advice.notes)
    if as_json:
        print(json.dumps(advice.to_dict()))
        return
    trials = advice.trials
    columns = {
        "Clusters": [str(t.clusters) for t in trials],
        "Explained": [percent(t.explained) for t in trials],
        "Silhouette": [f"{t.silhouette:.3f}" for t in trials],
        "Calinski-Harabasz": [f"{t.calinski_harabasz:,.0f}" for t in trials],
        "Davies-Bouldin": [f"{t.davies_bouldin:.3f}" for t in trials],
        "Smallest": [percent(t.smallest) for t in trials],
    }
    print_table(columns)
    print(
        "\nHigher is better, but for Davies-Bouldin.\n"
        f"Recommended: --clusters {advice.recommended}. {advice.reason}\n"
        "To name them as classes, take at least twice as many clusters as you have classes."
    )


def _mean_columns(result: "Clustering") -> dict[str, list[str]]:
    columns = {}
    for band in [*result.clusters[0].means][:_MOST_BANDS_SHOWN]:
        means = [own.means[band] for own in result.clusters]
        digits = sum(max(map(abs, means)) < limit for limit in (100, 10, 10))
        columns[band] = [f"{mean:.{digits}f}" for mean in means]
    return columns


def _print_clusters(result: "Clustering") -> None:
    clusters = result.clusters
    named = any(own.name != f"Cluster {own.cluster}" for own in clusters)
    columns = {"Cluster": [str(own.cluster) for own in clusters]}
    if named:
        columns["Class"] = [own.name for own in clusters]
    if clusters[0].pixels is not None:
        columns["Pixels"] = [f"{own.pixels:,}" for own in clusters]
    columns["Share"] = [percent(own.share) for own in clusters]
    if any(own.labelled_pixels for own in clusters):
        columns["Labelled pixels"] = [f"{own.labelled_pixels:,}" for own in clusters]
        columns["Agreeing"] = [percent(own.agreement) for own in clusters]
    print_table(columns if named else columns | _mean_columns(result))
    print()
    if named:
        pixels = result.pixels
        classes = {"Code": [*map(str, pixels)], "Class": [*map(result.legend.title, pixels)]}
        classes["Mapped pixels"] = [f"{count:,}" for count in pixels.values()]
        classes["Share"] = [percent(n / sum(pixels.values())) for n in pixels.values()]
        print_table(classes)
        print()
        return
    cut = " --table has all the bands." * (len(clusters[0].means) > _MOST_BANDS_SHOWN)
    print(
        f"Mean values, from dark to bright. The clusters explain {percent(result.explained)} of "
        f"the variance.{cut}\nTo name them: landloom name {result.path} --names FILE -o NAMED.tif"
        " (or --labels FILE)"
    )


def _show(result: "Clustering", files: Mapping[str, Path | None], as_json: bool) -> None:
    written = {kind: str(path) for kind, path in files.items() if path}
    print_notes(result.notes)
    if as_json:
        print(json.dumps(written | result.to_dict()))
        return
    _print_clusters(result)
    for kind, path in written.items():
        print(f"{kind.capitalize()}: {path}")


def _places(labels: Path | None, column: str | None, layer: str | None, crs: str | None) -> Any:
    return labels and landloom.read_labels(labels, column=column, layer=layer, crs=crs)


@partial(o.with_options, _ISODATA | o.IMAGERY)
def cluster(
    images: o.Images,
    clusters: Annotated[
        str | None, o.valued("N", "How many. Several, such as 2-15, are compared, with no map.")
    ] = None,
    output: Annotated[
        Path | None, o.valued("MAP.tif", "The map to write.", "--output", "-o")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help="kmeans or isodata.")] = "kmeans",
    table: Table = None,
    names: Names = None,
    labels: Labels = None,
    column: o.Column = None,
    legend: o.LegendSource = None,
    area: o.Area = None,
    confidence: o.Confidence = None,
    save_model: o.SaveModel = None,
    model: Annotated[
        Path | None, o.valued("MODEL", "Saved clusters, in place of --clusters.", "--model")
    ] = None,
    unscaled: Annotated[bool, Option("--unscaled", help="Keep the bands' own units.")] = False,
    seed: o.Seed = 0,
    max_pixels: Annotated[int, Option(metavar="N", help="Fit on a sample of this many.")] = 50_000,
    layer: o.Layer = None,
    labels_crs: o.LabelsCrs = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **options: Any,
) -> None:
    """Map groups of similar pixels, with no training data."""
    from landloom.workflows import clustering

    if (clusters is None) == (model is None):
        raise OptionError("Give either --clusters N (2-15 compares those counts), or a --model.")
    counts = [] if clusters is None else _counts(clusters)
    files = {"map": output, "confidence": confidence, "table": table, "model": save_model}
    options |= {"seed": seed, "max_pixels": max_pixels, "unscaled": unscaled, "area": area}
    options["execution"] = o.execution(workers)
    if len(counts) > 1:
        if any([*files.values(), names, labels, method != "kmeans", *options.keys() & _ISODATA]):
            raise OptionError(
                f"--clusters {clusters} compares counts by k-means, and writes nothing. Leave out "
                "the outputs, names and method, or give one number."
            )
        _show_counts(clustering.count_clusters(images, counts, **options), as_json)
        return
    if output is None:
        raise OptionError("Give the map to write, with -o MAP.tif.")
    options |= {"names": names, "labels": _places(labels, column, layer, labels_crs)}
    options |= {"confidence": confidence, "table": table, "save_model": save_model}
    options |= {"method": method, "column": column, "legend": legend, "overwrite": overwrite}
    _show(clustering.cluster(images, model or counts[0], output, **options), files, as_json)


def name(
    clusters: Annotated[Path, Argument(metavar="CLUSTERS.tif", help="A map from `cluster`.")],
    output: o.MapOutput,
    names: Names = None,
    labels: Labels = None,
    column: o.Column = None,
    legend: o.LegendSource = None,
    table: Table = None,
    layer: o.Layer = None,
    labels_crs: o.LabelsCrs = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Name and merge a map's clusters, from a table or from a few labels."""
    from landloom.workflows.naming import name_clusters

    result = name_clusters(
        clusters,
        output,
        names=names,
        labels=_places(labels, column, layer, labels_crs),
        legend=legend,
        table=table,
        overwrite=overwrite,
        execution=o.execution(workers),
    )
    _show(result, {"map": output, "table": table}, as_json)


COMMANDS = (cluster, name)
