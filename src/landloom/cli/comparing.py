"""The commands that judge methods and training labels."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import landloom
from landloom.cli import options as o
from landloom.cli.mapping import Blocks, Tune
from landloom.cli.present import percent, print_notes, print_table
from landloom.cli.settings import trains
from landloom.errors import counted, listing

_SHOWN = 10


def _against_best(difference: Mapping[str, float] | None) -> str:
    if not difference:
        return "best"
    points, high = 100 * difference["estimate"], 100 * difference["high"]
    return f"{points:+.1f} ± {high - points:.1f}"


def _print_league(facts: Mapping[str, Any]) -> None:
    rows = [row for row in facts["methods"] if row["accuracy"]]
    figures = [row["accuracy"] for row in rows]
    columns = {"Method": [row["method"] for row in rows]} | {
        "Held out": [percent(own["estimate"]) for own in figures],
        "95% interval": [f"{100 * own['low']:.1f} to {100 * own['high']:.1f}" for own in figures],
        "Against best": [_against_best(row["difference"]) for row in rows],
        "Gap": [f"{100 * row['gap']:+.1f}" for row in rows],
        "Train, s": [f"{row['training_seconds']:.2f}" for row in rows],
        "Mpixels/s": [f"{row['pixels_per_second'] / 1e6:.2f}" for row in rows],
    }
    if any(row["grouped_accuracy"] is not None for row in rows):
        columns[f"By {facts['grouped_by']}"] = [percent(row["grouped_accuracy"]) for row in rows]
    print_table(columns)
    for row in facts["methods"][len(rows) :]:
        print(f"{row['method']} could not run. {row['reason']}")
    size = f" of {facts['block_metres']:g} m" if facts["block_metres"] else ""
    print(
        f"\n{counted(facts['groups'], facts['held_out_by'])}{size}, in {facts['folds']} folds. "
        "Gap is accuracy on the pixels trained on, less held out."
    )
    if level := [row["method"] for row in rows[1:] if row["level_with_best"]]:
        print(f"These labels cannot tell {facts['best']} from {listing(level)}.")
    print("This is accuracy on training data, not a design-based estimate of a map's.")


def _print_curves(facts: Mapping[str, Any]) -> None:
    curves = {
        row["method"]: {point["groups"]: point["accuracy"] for point in row["curve"]}
        for row in facts["methods"]
        if row["curve"]
    }
    print(f"\nHeld-out accuracy by the {counted(2, facts['held_out_by'])[2:]} trained on:")
    sizes = sorted({size for curve in curves.values() for size in curve})
    columns = {f"{n:,.1f}": [percent(curve.get(n)) for curve in curves.values()] for n in sizes}
    print_table({"Method": list(curves)} | columns)


def _print_suspects(facts: Mapping[str, Any]) -> None:
    count, shown, unit = len(facts["suspects"]), facts["suspects"][:_SHOWN], facts["feature_unit"]
    if not count:
        print("\nNo label looks wrong.")
        return
    rest = f"; here are the surest {_SHOWN}, and --suspects FILE.gpkg writes all" * (count > _SHOWN)
    print(f"\n{counted(count, 'label')} may be wrong{rest}:")
    print_table(
        ({unit.capitalize(): [str(own["feature"]) for own in shown]} if unit else {})
        | {"Labelled": [own["label"] for own in shown]}
        | {"Looks like": [own["likelier"] for own in shown]}
        | {"Probability": [f"{own['probability']:.0%}" for own in shown]}
        | {key.title(): [f"{own[key]:.5f}" for own in shown] for key in ("longitude", "latitude")}
    )


def _show(facts: dict[str, Any], files: Mapping[str, Path | None], *, as_json: bool) -> None:
    written = {kind: str(path) for kind, path in files.items() if path}
    print_notes(facts["notes"])
    if as_json:
        print(json.dumps(written | facts))
        return
    _print_league(facts)
    if facts["methods"][0]["curve"]:
        _print_curves(facts)
    if facts["judges"]:
        _print_suspects(facts)
    for kind, path in written.items():
        print(f"{kind.replace('_', ' ').capitalize()}: {path}")


@trains
def compare(
    images: o.Images,
    labels: o.Labels,
    methods: Annotated[str | None, o.valued("NAMES", "Such as forest,svm. [default: all]")] = None,
    report: Annotated[Path | None, o.valued("REPORT.html", "Write a report, with curves.")] = None,
    suspects: Annotated[
        Path | None, o.valued("FILE.gpkg", "Write the labels that look wrong; or .geojson, .csv.")
    ] = None,
    split: Annotated[
        str | None, o.valued("UNIT", "polygon, block, or pixel, which flatters. [default: polygon]")
    ] = None,
    blocks: Blocks = None,
    folds: Annotated[int, Option(metavar="N", help="How many parts to hold out in turn.")] = 5,
    tune: Tune = False,
    curves: Annotated[bool, Option("--curves", help="Work out learning curves.")] = False,
    column: o.Column = None,
    legend: o.LegendSource = None,
    seed: o.Seed = 0,
    max_pixels: o.MaxPixels = 20_000,
    layer: o.Layer = None,
    labels_crs: o.LabelsCrs = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **options: Any,
) -> None:
    """Rank the methods on held-out labels, and list labels that look wrong."""
    from landloom.workflows import comparing

    result = comparing.compare(
        images,
        landloom.read_labels(labels, column=column, layer=layer, crs=labels_crs),
        legend=legend,
        methods=methods,
        split=split,
        blocks=blocks,
        folds=folds,
        tune=tune,
        curves=curves,
        seed=seed,
        max_pixels=max_pixels,
        report=report,
        suspects=suspects,
        overwrite=overwrite,
        execution=o.execution(workers),
        **options,
    )
    _show(result.to_dict(), {"report": report, "suspects_file": suspects}, as_json=as_json)


COMMANDS = (compare,)
