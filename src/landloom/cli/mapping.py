"""The commands that make models and maps."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import landloom
from landloom.cli import options as o
from landloom.cli.present import print_table, show
from landloom.cli.present_accuracy import show_assessment
from landloom.cli.segmenting import Polygons
from landloom.cli.serving import open_app
from landloom.cli.settings import trains

Blocks = Annotated[float | None, o.valued("METRES", "Hold out squares of this side, not polygons.")]
Tune = Annotated[
    bool, typer.Option("--tune", help="Search for the best of the settings that you do not give.")
]


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path(
        "landloom-demo"
    ),
    serve: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    as_json: o.Json = False,
) -> None:
    """Map a Sentinel-2 scene of the Virginia coast and open it in the app, with no download."""
    from landloom.project.demonstration import demo_project

    result, assessment = landloom.demo(folder)
    demo_project(folder)
    report, accuracy = folder / "report.html", folder / "accuracy.html"
    files = {"map": result.path, "report": report, "assessment": accuracy}
    show(result.model, result, files, trained=True, as_json=as_json)
    if as_json:
        return
    print()
    show_assessment(assessment.to_dict(), {})
    print(
        "\nThe training polygons and the sample are model-labelled; see CREDITS.md.\n"
        f"To do the same yourself, in {folder}:\n"
        "  landloom classify imagery --labels model-labelled.geojson -o my.tif\n"
        "  landloom assess my.tif --reference model-labelled-sample.csv\n"
        "And to review simulated volunteers who labelled that sample:\n"
        "  landloom volunteers simulated-ratings.csv --gold model-labelled-gold.csv\n"
        "The app has a game and an interpretation campaign, under way with simulated volunteers."
    )
    if serve:
        print()
        open_app(folder)


@trains
def classify(
    images: o.Images,
    labels: o.Labels,
    output: o.MapOutput,
    report: o.Report = None,
    column: o.Column = None,
    legend: o.LegendSource = None,
    method: o.Method = "forest",
    tune: Tune = False,
    blocks: Blocks = None,
    area: o.Area = None,
    confidence: o.Confidence = None,
    probabilities: o.Probabilities = None,
    polygons: Polygons = None,
    save_model: o.SaveModel = None,
    validate: o.Validate = False,
    seed: o.Seed = 0,
    max_pixels: o.MaxPixels = 100_000,
    layer: o.Layer = None,
    labels_crs: o.LabelsCrs = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Train on labelled places, and map the same imagery."""
    places = landloom.read_labels(labels, column=column, layer=layer, crs=labels_crs)
    result = landloom.classify(
        images,
        places,
        output,
        legend=legend,
        method=method,
        tune=tune,
        blocks=blocks,
        seed=seed,
        max_pixels=max_pixels,
        validate=validate,
        report=report,
        area=area,
        confidence=confidence,
        probabilities=probabilities,
        polygons=polygons,
        save_model=save_model,
        overwrite=overwrite,
        execution=o.execution(workers),
        **reading,
    )
    files = {"map": output, "confidence": confidence, "probabilities": probabilities}
    show(
        result.model,
        result,
        files | {"polygons": polygons, "model": save_model, "report": report},
        trained=True,
        as_json=as_json,
    )


@trains
def train(
    images: o.Images,
    labels: o.Labels,
    output: o.ModelOutput,
    report: o.Report = None,
    column: o.Column = None,
    legend: o.LegendSource = None,
    method: o.Method = "forest",
    tune: Tune = False,
    blocks: Blocks = None,
    validate: o.Validate = False,
    seed: o.Seed = 0,
    max_pixels: o.MaxPixels = 100_000,
    layer: o.Layer = None,
    labels_crs: o.LabelsCrs = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Train on labelled places, and save the model."""
    model = landloom.train(
        images,
        landloom.read_labels(labels, column=column, layer=layer, crs=labels_crs),
        output,
        legend=legend,
        method=method,
        tune=tune,
        blocks=blocks,
        seed=seed,
        max_pixels=max_pixels,
        validate=validate,
        report=report,
        overwrite=overwrite,
        execution=o.execution(workers),
        **reading,
    )
    show(model, None, {"model": output, "report": report}, trained=True, as_json=as_json)


@o.reads_for_model
def predict(
    images: o.Images,
    model: o.ModelInput,
    output: o.MapOutput,
    area: o.Area = None,
    confidence: o.Confidence = None,
    probabilities: o.Probabilities = None,
    by_position: Annotated[
        bool, typer.Option("--by-position", help="Take bands in order, whatever their names.")
    ] = False,
    any_units: Annotated[
        bool, typer.Option("--any-units", help="Accept values far from the training's scale.")
    ] = False,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Map imagery with a saved model."""
    result = landloom.predict(
        images,
        model,
        output,
        area=area,
        confidence=confidence,
        probabilities=probabilities,
        by_position=by_position,
        any_units=any_units,
        overwrite=overwrite,
        execution=o.execution(workers),
        **reading,
    )
    files = {"map": output, "confidence": confidence, "probabilities": probabilities}
    show(result.model, result, files, trained=False, as_json=as_json)


def legend(
    source: Annotated[
        str, typer.Argument(help="A legend's file, a map, or chile, cropland, ipcc or worldcover.")
    ],
    as_json: o.Json = False,
) -> None:
    """Show a legend as Landloom reads it."""
    tree = landloom.read_legend(source)
    if as_json:
        print(json.dumps({"classes": tree.to_records()}))
        return
    names = ["  " * (tree.level(entry.code) - 1) + entry.name for entry in tree]
    colours = [entry.colour for entry in tree]
    print_table({"Code": list(map(str, tree.codes)), "Class": names, "Colour": colours})
