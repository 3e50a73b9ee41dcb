"""Areas and accuracy statements as short tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from landloom.cli.present import print_table

if TYPE_CHECKING:
    from landloom.workflows.measuring import Areas


def show_areas(found: "Areas") -> None:
    """Print the whole map's classes, and then each zone's."""
    for part in [{"name": None, "classes": found.classes}, *found.zones]:
        classes: Any = part["classes"]
        total = sum(entry["area_ha"] for entry in classes)
        if part["name"]:
            print(f"\n{part['name']}")
        print_table(
            {
                "Code": [str(entry["code"]) for entry in classes],
                "Class": [entry["name"] for entry in classes],
                "Pixels": [f"{entry['pixels']:,}" for entry in classes],
                "Hectares": [f"{entry['area_ha']:,.2f}" for entry in classes],
                "Share": [f"{entry['area_ha'] / total:.1%}" for entry in classes],
            }
        )
    print(
        "\nThese are mapped areas, biased by the map's errors. `sample` and `assess` correct them."
    )


def _spanned(figure: Mapping[str, Any] | None, form: str = ".1%") -> str:
    if not figure:
        return "-"
    span = "" if figure["low"] is None else f" ({figure['low']:{form}} to {figure['high']:{form}})"
    return f"{figure['estimate']:{form}}{span}".replace("% to", " to")


def _show_statement(facts: Mapping[str, Any]) -> None:
    classes = facts["classes"]
    columns = {"Class": [entry["name"] for entry in classes]}
    if classes[0]["area_ha"]:
        form = ",.0f" if sum(entry["area_ha"]["estimate"] for entry in classes) > 1000 else ".2f"
        if classes[0]["mapped_ha"] is not None:
            columns["Mapped ha"] = [f"{entry['mapped_ha']:{form}}" for entry in classes]
        columns["Estimated ha"] = [_spanned(entry["area_ha"], form) for entry in classes]
    columns["User's"] = [_spanned(entry["users_accuracy"], ".0%") for entry in classes]
    columns["Producer's"] = [_spanned(entry["producers_accuracy"], ".0%") for entry in classes]
    print_table(columns)
    print(
        f"Overall accuracy {_spanned(facts['overall_accuracy'])}, kappa "
        f"{_spanned(facts['kappa'], '.2f')}, from {facts['points']:,} points."
    )


def show_assessment(facts: Mapping[str, Any], files: Mapping[str, Path | None]) -> None:
    """Print the map's figures, and then each zone's and each other map's."""
    kind = f"{facts['design']} sample, 95% intervals" if facts["design"] else "plain counts"
    print(f"{'PROVISIONAL. ' * facts['provisional']}{facts['name']}: {kind}")
    _show_statement(facts)
    for part in (*facts["zones"], *facts["compared"]):
        print(f"\n{part['name']}")
        _show_statement(part)
        for key, gap in part.get("difference", {}).items():
            test = (
                f", z = {gap['z']:.2f}, p = {gap['p']:.3f}" if gap and gap["z"] is not None else ""
            )
            print(f"Difference in {key.replace('_', ' ')}: {_spanned(gap, '+.3f')}{test}.")
    for kind, path in files.items():
        if path:
            print(f"{kind}: {path}")
