"""The commands that make vectors, and that fill a project and export from it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.present import report
from landloom.errors import counted

_SOURCE = "A scene, as for classify, or a folder of pictures or small GeoTIFFs."
Encoder = Annotated[
    str | None,
    o.valued(
        "NAME",
        "resnet, filters (no download), autoencoder, mean, or an .onnx file. [default: resnet]",
    ),
]
Ready = Annotated[
    str | None, o.valued("FILE", "Ready vectors instead: Parquet, NumPy or a raster.")
]
Size = Annotated[
    int | None, o.valued("N", "The width of a scene's patches, in pixels. [default: 64]")
]
Kind = Annotated[str | None, o.valued("KIND", "scene or pictures, if a folder is mistaken.")]
Rgb = Annotated[
    str | None, o.valued("NAMES", "The red, green and blue bands, if they are not named.")
]
Epochs = Annotated[int, Option(metavar="N", help="The most that the autoencoder trains for.")]
Scaling = Annotated[
    str, Option(metavar="NAME", help="What an ONNX model gets: unit, imagenet or raw.")
]
Dataset = Annotated[
    str | None, o.valued("NAME", "The dataset, where there are or will be several.")
]


@o.reads_imagery
def embed(
    source: Annotated[list[str], Argument(metavar="SOURCE...", help=_SOURCE)],
    output: Annotated[Path, o.valued("VECTORS.parquet", "The file to write.", "--output", "-o")],
    encoder: Encoder = None,
    vectors: Ready = None,
    like: Annotated[
        Path | None, o.valued("FILE", "Earlier vectors, to be comparable with.")
    ] = None,
    size: Size = None,
    kind: Kind = None,
    rgb: Rgb = None,
    epochs: Epochs = 30,
    scaling: Scaling = "unit",
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Give each patch a vector. After an interruption, the same command goes on."""
    options: dict[str, Any] = {"encoder": encoder, "vectors": vectors, "like": like, "size": size}
    options |= {"kind": kind, "rgb": o.names(rgb), "epochs": epochs} | reading
    result = landloom.embed(
        source,
        output,
        scaling=scaling,
        overwrite=overwrite,
        execution=o.execution(workers),
        **options,
    )
    name, length = result.settings.get("name"), result.values.shape[1]
    facts = {"vectors": output, "patches": len(result), "dimensions": length, "encoder": name}
    lines = [
        f"{counted(len(result), 'patch')}, with {length:,} numbers each, from {name or vectors}.",
        f"Vectors: {output}",
    ]
    report(facts | {"skipped": result.skipped, "notes": result.notes}, lines, as_json)


@o.reads_imagery
def add(
    folder: o.Folder,
    source: Annotated[
        list[str] | None, Argument(metavar="[SOURCE...]", help=f"{_SOURCE} Or a file of vectors.")
    ] = None,
    each: Annotated[
        bool, Option("--each", help="Every SOURCE is a scene or folder of its own.")
    ] = False,
    dataset: Dataset = None,
    encoder: Encoder = None,
    vectors: Ready = None,
    size: Size = None,
    kind: Kind = None,
    rgb: Rgb = None,
    labels: Annotated[
        str | None, o.valued("FILE", "Earlier labels: a table of ids, shapes or a map.")
    ] = None,
    folder_labels: Annotated[
        bool, Option("--folder-labels", help="Label pictures by their folders.")
    ] = False,
    predictions: Annotated[
        str | None, o.valued("FILE", "A model's classes, to see where it errs.")
    ] = None,
    column: o.Column = None,
    legend: Annotated[str | None, o.valued("FILE", "The names of the codes in those.")] = None,
    epochs: Epochs = 30,
    scaling: Scaling = "unit",
    workers: o.Workers = None,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Add imagery, earlier labels or a model's predictions to a project."""
    options: dict[str, Any] = {"dataset": dataset, "encoder": encoder, "vectors": vectors}
    options |= {
        "size": size,
        "kind": kind,
        "bands": reading.pop("bands", None),
        "rgb": o.names(rgb),
    }
    options |= {"reading": reading}
    options |= {"labels": labels, "folder_labels": folder_labels, "predictions": predictions}
    options |= {
        "column": column,
        "epochs": epochs,
        "scaling": scaling,
        "each": each,
        "legend": legend,
    }
    with landloom.Project(folder) as project:
        added = project.add(source or (), execution=o.execution(workers), **options)
    report(asdict(added), [added.summary(), f"Next: landloom serve {folder}"], as_json)


def export(
    folder: o.Folder,
    output: Annotated[
        Path, o.valued("PATH", "A .csv, .gpkg or .tif file, or a new folder.", "--output", "-o")
    ],
    format: Annotated[
        str | None,
        o.valued("NAME", "csv, geopackage, folders, map or training. [default: as PATH ends]"),
    ] = None,
    dataset: Dataset = None,
    branch: Annotated[
        str | None, o.valued("NAME", "Only this branch, with its own labels.")
    ] = None,
    source: Annotated[str | None, o.valued("NAME", "Only this scene or folder.")] = None,
    suggestions: Annotated[
        bool, Option("--suggestions", help="Give the rest the guide's classes.")
    ] = False,
    keep_out: Annotated[
        Path | None, o.valued("FILE", "Leave out patches that hold these reference places.")
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Write a project's labels as a table, class folders, a map or training data."""
    options: dict[str, Any] = {"format": format, "suggestions": suggestions, "keep_out": keep_out}
    with landloom.Project(folder) as project:
        result = project.export(
            output, dataset=dataset, branch=branch, source=source, overwrite=overwrite, **options
        )
    report(
        asdict(result),
        [f"Exported {counted(result.labelled, 'label')}.", *map(str, result.paths)],
        as_json,
    )
