"""Results as a short table or as JSON, on standard output; notes go to standard error."""

import io
import json
import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from landloom.errors import counted, listing

if TYPE_CHECKING:
    from landloom.classifiers.model import Model
    from landloom.workflows.prediction import MapResult


_WORDS = (
    "Class",
    "Colour",
    "Stratum",
    "Person",
    "Flags",
    "Role",
    "Access",
    "Campaigns",
    "Band",
    "Also called",
    "Image",
    "Scene",
    "Method",
    "Labelled",
    "Looks like",
    "Date",
)


def print_table(columns: Mapping[str, Sequence[str]]) -> None:
    """Print columns under their headings: the class's name to the left, the rest to the right."""
    cells = [[heading, *column] for heading, column in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    sides = ["<" if heading in _WORDS else ">" for heading in columns]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe may lack a name's letters
    for row in zip(*cells, strict=True):
        print("  ".join(f"{c:{s}{w}}" for c, s, w in zip(row, sides, widths, strict=True)).rstrip())


def print_notes(notes: Sequence[str]) -> None:
    """Say what was dropped or assumed."""
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def percent(share: float | None) -> str:
    """Show a share, or a dash where there is none."""
    return "-" if share is None or math.isnan(share) else f"{share:.1%}"


def _facts(model: "Model", result: "MapResult | None", *, trained: bool) -> dict[str, Any]:
    classes = [{"code": code, "name": model.legend.title(code)} for code in model.codes]
    facts: dict[str, Any] = {"method": model.method, "bands": model.band_names, "classes": classes}
    for entry, count in zip(classes, model.training["pixels"], strict=True) if trained else ():
        entry["training_pixels"] = count
    for code in list(result.pixels)[len(classes) :] if result else ():  # of rejected pixels
        untrained = {"training_pixels": 0} if trained else {}
        classes.append({"code": code, "name": result and result.legend.title(code), **untrained})
    for entry, count in zip(classes, result.pixels.values(), strict=True) if result else ():
        entry["pixels"] = count
    if trained:
        facts |= {key: model.training[key] for key in ("column", "dates", "accuracy")}
    if result:
        facts["nodata_pixels"] = result.nodata_pixels
    return facts | {"notes": result.notes if result else model.training["notes"]}


def _print_classes(facts: Mapping[str, Any]) -> None:
    classes, accuracy = facts["classes"], facts.get("accuracy")
    columns = {"Code": [str(c["code"]) for c in classes], "Class": [c["name"] for c in classes]}
    if "training_pixels" in classes[0]:
        columns["Training pixels"] = [f"{c['training_pixels']:,}" for c in classes]
    if accuracy:
        tested = {own["code"]: own for own in accuracy["classes"]}
        for heading, key in (("User's", "users_accuracy"), ("Producer's", "producers_accuracy")):
            columns[heading] = [percent(tested.get(c["code"], {}).get(key)) for c in classes]
    if "pixels" in classes[0]:
        total = sum(c["pixels"] for c in classes)
        columns["Mapped pixels"] = [f"{c['pixels']:,}" for c in classes]
        columns["Share"] = [percent(c["pixels"] / total) for c in classes]
    print_table(columns)


def _accuracy_lines(accuracy: Mapping[str, Any]) -> list[str]:
    unit = accuracy["held_out_by"]
    untested = [entry["name"] for entry in accuracy["classes"] if not entry["tested"]]
    lines = [f"Not tested, having a single {unit}: {listing(untested)}."] if untested else []
    if accuracy["overall_accuracy"] is None:
        return lines
    kappa = "" if accuracy["kappa"] is None else f", kappa {accuracy['kappa']:.2f}"
    return [
        f"Cross-validated by {unit}: {percent(accuracy['overall_accuracy'])} overall{kappa}.",
        "That is accuracy on training data, not a design-based estimate of the map's.",
        *lines,
    ]


def show(
    model: "Model",
    result: "MapResult | None",
    files: Mapping[str, Path | None],
    *,
    trained: bool,
    as_json: bool,
) -> None:
    """Present a model that was just trained, a map, or both."""
    facts = _facts(model, result, trained=trained)
    written = {kind: str(path) for kind, path in files.items() if path}
    print_notes(facts["notes"])
    if as_json:
        print(json.dumps(written | facts))
        return
    _print_classes(facts)
    source = f", classes from '{facts['column']}'" if facts.get("column") else ""
    bands = f"{counted(len(model.bands), 'band')} ({listing(model.band_names)})"
    print(f"\nMethod {model.method} on {bands}{source}.")
    if facts.get("accuracy"):
        print(*_accuracy_lines(facts["accuracy"]), sep="\n")
    elif trained:
        print("For accuracy, signatures and band importance, add --report report.html.")
    for kind, path in written.items():
        print(f"{kind.capitalize()}: {path}")


def report(facts: dict[str, Any], lines: list[str], as_json: bool) -> None:
    """Print any notes, and then the lines or the facts."""
    print_notes(facts.get("notes", ()))
    print(json.dumps(facts, default=str) if as_json else "\n".join(lines))
