"""The report on a crowd."""

from collections import defaultdict
from typing import Any

import pandas as pd

from landloom.crowd.review import Review, plain
from landloom.crowd.study import GRADES
from landloom.reports import crowd_plots as plots
from landloom.reports.page import render

Record = dict[str, Any]

_MOST_PEOPLE, _MOST_FACTS, _LEAST_PER_BLOCK = 200, 4, 3


def _title(measure: str) -> str:
    if measure.startswith("identification_"):
        return f"Identification of '{measure.partition('_')[2]}'"
    return {"ratings": "Images rated", "self_agreement": "Self-agreement"}.get(
        measure, measure.replace("_", " ").capitalize()
    )


def _scatters(review: Review) -> dict[tuple[str, str], str]:
    return {
        (own["x"], own["y"]): plots.people_plot(
            review.people, own, (_title(own["x"]), _title(own["y"]))
        )
        for own in review.facts["regressions"]
        if not own["ratings_over"] and review.people[own["y"]].nunique() > 1
    }


def _by_fact(level: Record, fact: str) -> str:
    if trained := [own for own in level["training"] if own["by"] == fact]:
        series = {
            f"{key} training": {o["value"]: o[key] for o in trained} for key in ("before", "after")
        }
    else:
        series = {
            "": {own["value"]: own["accuracy"] for own in level["accuracy"] if own["by"] == fact}
        }
    return plots.series_plot(list(next(iter(series.values()))), series, fact, bars=True)


def _by_cycle(level: Record, cycles: list[str]) -> str:
    by = "group" if any(own["by"] == "group" for own in level["cycles"]) else None
    series: dict[str, Record] = defaultdict(dict)
    for own in level["cycles"]:
        if own["by"] == by:
            series[f"group {own['value']}" if len(str(own["value"])) < 3 else own["value"]][
                own["cycle"]
            ] = own["accuracy"]
    return plots.series_plot(cycles, series, "Cycle", bars=False)


def _by_sample_size(models: list[Record]) -> list[tuple[str, str]]:
    table = pd.DataFrame(
        [m | {"share": m["accuracy"]["estimate"]} for m in models if m["samples"] and m["accuracy"]]
    )
    if table.empty:
        return []
    found = [
        (f"Accuracy at level {level}", plots.models_plot(own, "share"))
        for level, own in table.groupby("level")
    ]
    timed = table.query("level == 1").dropna(subset="training_seconds")
    return found + (
        [("Training time", plots.models_plot(timed, "training_seconds"))] if len(timed) else []
    )


def _study(study: Record) -> Record:
    level = study["levels"][min(study["level"], len(study["levels"])) - 1]
    facts = list(dict.fromkeys(own["by"] for own in level["accuracy"] if own["by"]))
    cycled = study["levels"] if len(study["cycles"]) > 1 else []
    grid: dict[int, Record] = defaultdict(dict)
    for own in study["sensitivity"]:
        grid[own["code"]][own["material"]] = own
    return {
        "by_fact": {fact: _by_fact(level, fact) for fact in facts[:_MOST_FACTS]},
        "by_cycle": {own["level"]: _by_cycle(own, study["cycles"]) for own in cycled},
        "by_size": _by_sample_size(study["models"]),
        "materials": list(dict.fromkeys(own["material"] for own in study["sensitivity"])),
        "grid": grid,
    }


def volunteers_report(review: Review, *, campaign: str = "", made: str = "") -> str:
    """Return the page. That of a `campaign` has its name and when it was `made`, and no options."""
    facts, people = (
        review.facts,
        review.people.sort_values("ratings", ascending=False, kind="stable"),
    )
    flagged, group = people["flags"] != "", facts["consistency"]
    bins = [own for own in group["bins"] if own["accuracy"]]
    least = min(_LEAST_PER_BLOCK, facts["people"])
    blocks = [own for own in facts["learning"]["blocks"] if own["people"] >= least]
    return render(
        "volunteers.html",
        campaign=campaign,
        made=made,
        facts=facts,
        legend=review.legend,
        title=_title,
        grades=GRADES,
        flagged=plain(people[flagged].head(_MOST_PEOPLE).to_dict("records")),
        flagged_count=int(flagged.sum()),
        others=plain(people[~flagged].head(_MOST_PEOPLE).to_dict("records")),
        reasons=review.checks["reason"].value_counts().to_dict(),
        scatters=_scatters(review),
        learning_plot=plots.learning_plot(blocks) if len(blocks) > 1 else None,
        consistency_plot=plots.consistency_plot(bins, group["trend"]) if bins else None,
        pictures=facts["study"] and _study(facts["study"]),
    )
