"""The commands that make vectors, and that keep and serve a project."""

import json
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.present import print_notes
from landloom.errors import counted

_SOURCE = "A scene, as for classify, or a folder of pictures or small GeoTIFFs."
Folder = Annotated[Path, Argument(metavar="DIR", help="The project's folder.")]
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


def _report(facts: dict[str, Any], lines: list[str], as_json: bool) -> None:
    print_notes(facts.get("notes", ()))
    print(json.dumps(facts, default=str) if as_json else "\n".join(lines))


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
    _report(facts | {"skipped": result.skipped, "notes": result.notes}, lines, as_json)


def init(folder: Folder, legend: o.LegendSource = None, as_json: o.Json = False) -> None:
    """Make a project."""
    landloom.Project.create(folder, legend).close()
    lines = [
        f"Project: {folder}",
        f"Next: landloom add {folder} IMAGERY, or add it in the app: landloom serve {folder}",
    ]
    _report({"project": folder}, lines, as_json)


@o.reads_imagery
def add(
    folder: Folder,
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
    _report(asdict(added), [added.summary(), f"Next: landloom serve {folder}"], as_json)


def open_app(
    folder: Path,
    port: int | None = None,
    basemap: Any = None,
    *,
    browser: bool = True,
    as_json: bool = False,
) -> None:
    """Serve a project, and open it in a browser if someone is at the terminal."""
    import webbrowser
    from threading import Thread

    from landloom.server.serving import serve

    def ready(link: str) -> None:
        lines = [
            f"The app is at {link}",
            "Whoever has this link can change the project. Ctrl-C stops it.",
        ]
        _report({"project": folder, "url": link}, lines, as_json)
        sys.stdout.flush()
        if browser and sys.stdout.isatty():
            Thread(target=webbrowser.open, args=[link], daemon=True).start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())  # stopping is how a server ends well
    serve(folder, port, basemap, ready)


def serve(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
    port: Annotated[int | None, o.valued("N", "[default: 8642, or a free one]")] = None,
    browser: Annotated[bool, Option(help="Open it in a browser.")] = True,
    basemap: Annotated[
        str | None, o.valued("URL", "Tiles from another host: osm, or an XYZ address.")
    ] = None,
    basemap_credit: Annotated[
        str | None, o.valued("TEXT", "The credit that those tiles need.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Open a project in the app, for this machine only."""
    from landloom.server.basemaps import choose_basemap

    open_app(
        folder, port, choose_basemap(basemap, basemap_credit), browser=browser, as_json=as_json
    )


def export(
    folder: Folder,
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
    _report(
        asdict(result),
        [f"Exported {counted(result.labelled, 'label')}.", *map(str, result.paths)],
        as_json,
    )
