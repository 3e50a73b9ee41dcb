"""A crowd's results on the terminal."""

import json
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from landloom.cli.present import percent, print_notes, print_table
from landloom.errors import counted

Facts = Mapping[str, Any]

_MOST_PEOPLE = 12


def show(
    facts: Facts, files: Mapping[str, Path | None], table: Callable[[Facts], None], *, as_json: bool
) -> None:
    """Print the notes, and then the facts and the files that were written."""
    written = {kind: str(path) for kind, path in files.items() if path}
    print_notes(facts["notes"])
    if as_json:
        print(json.dumps({"files": written, **facts}))
        return
    table(facts)
    for kind, path in written.items():
        print(f"{kind.capitalize()}: {path}")


def _size(facts: Facts) -> str:
    ratings, tasks = counted(facts["ratings"], "rating"), counted(facts["tasks"], "task")
    return f"{ratings} of {tasks} by {counted(facts['people'], 'person')}"


def _figure(figure: Facts | None, form: Callable[[Any], str] = percent) -> str:
    if not figure:
        return "-"
    span = "" if figure["low"] is None else f" ({form(figure['low'])} to {form(figure['high'])})"
    return form(figure["estimate"]) + span


def show_consensus(facts: Facts) -> None:
    """Print the states of each class's tasks."""
    rows = [*facts["classes"], {"label": "All", "tasks": facts["tasks"], "states": facts["states"]}]
    columns = {
        "Class": [str(row["label"]) for row in rows],
        "Tasks": [f"{row['tasks']:,}" for row in rows],
    }
    print_table(
        columns
        | {s.capitalize(): [f"{row['states'][s]:,}" for row in rows] for s in facts["states"]}
    )
    print(f"\nMethod {facts['method']} on {_size(facts)}.")


def _show_people(facts: Facts) -> None:
    people = sorted(facts["volunteers"], key=lambda person: -person["ratings"])[:_MOST_PEOPLE]
    columns = {
        "Person": [p["person"][:32] for p in people],
        "Ratings": [f"{p['ratings']:,}" for p in people],
    }
    rates = {
        "Maybe": "maybe_rate",
        "With self": "self_agreement",
        "With majority": "majority_agreement",
        "With others": "others_agreement",
        "With experts": "expert_agreement",
    }
    columns |= {heading: [percent(p[key]) for p in people] for heading, key in rates.items()}
    print_table(columns | {"Flags": [p["flags"] for p in people]})
    if (rest := facts["people"] - len(people)) > 0:
        print(f"and {rest:,} more; -o PEOPLE.csv writes them all.")


def _show_training(study: Facts) -> None:
    for level in study["levels"]:
        for own in level["training"][:1]:
            print(
                f"Accuracy at level {level['level']}: {percent(own['before']['estimate'])} before "
                f"training, {percent(own['after']['estimate'])} after; gain {_figure(own['gain'])}."
            )
    for model in study["models"]:
        size = f" on {model['samples']:,g} samples" if model["samples"] else ""
        print(
            f"Model {model['model']}{size} at level {model['level']}: {_figure(model['accuracy'])}."
        )


def show_review(facts: Facts) -> None:
    """Print what to do next, the busiest people, and the crowd's agreement."""
    print(f"{_size(facts)}.\n")
    for number, step in enumerate(facts["next_steps"], start=1):
        print(
            textwrap.fill(
                f"{number}. {step['step']} {step['why']}",
                100,
                subsequent_indent="   ",
                break_on_hyphens=False,
            )
        )
    print()
    _show_people(facts)
    agreement = facts["agreement"]
    experts = _figure(facts["expert_agreement"]) if facts["study"] else "unknown without --gold"
    kappa, alpha = (
        _figure(agreement[key], "{:.3f}".format) for key in ("fleiss_kappa", "krippendorff_alpha")
    )
    print(
        f"\nAgreement with the experts: {experts}.\n"
        "Agreement with the majority, which is not accuracy: "
        f"{_figure(facts['majority_agreement'])}.\nAll agree on {agreement['unanimous']:,} of "
        f"{counted(agreement['tasks'], 'task')} rated more than once.\n"
        f"Fleiss' kappa {kappa}; Krippendorff's alpha {alpha}."
    )
    if facts["study"]:
        _show_training(facts["study"])


def show_plan(facts: Facts) -> None:
    """Print what each number of ratings and of gold tasks would give."""
    if not (plan := facts.get("plan")):
        print(f"Simulated {counted(facts['simulated_ratings'], 'rating')}.")
        return
    counts = {"Ratings a task": "ratings", "Gold tasks": "gold", "All ratings": "work"}
    shares = {
        "Majority right": "majority",
        "Consensus right": "accuracy",
        "Settled": "settled",
        "Of those, right": "settled_accuracy",
    }
    print_table(
        {heading: [f"{row[key]:,}" for row in plan] for heading, key in counts.items()}
        | {heading: [percent(row[key]) for row in plan] for heading, key in shares.items()}
    )
    print("\nFrom simulated volunteers, who all rate every gold task. Real crowds differ.")
