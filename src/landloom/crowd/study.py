"""A training study: who is right how often, before and after each lesson, at each level."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.rates import crossed_gain, crossed_rate, rate, welch_test
from landloom.crowd.ratings import Ratings
from landloom.crowd.reading.columns import numbers
from landloom.crowd.votes import Votes

Record = dict[str, Any]

GRADES = ("insensitive", "sensitive", "very sensitive")
_VERY_SENSITIVE = 0.08


def _scored(ratings: Ratings, level: int) -> pd.DataFrame:
    """Return each person's first answer to each gold task in a cycle, and if it is right."""
    own = ratings.keep((ratings.gold[ratings.task] >= 0) & (ratings.answer >= 0)).at_level(level)
    rows = own.rows.assign(truth=own.gold[own.task])
    rows = rows.drop_duplicates(list(rows.columns.intersection(["person", "task", "cycle"])))
    return rows.assign(right=(rows["answer"] == rows["truth"]).astype(float))


def _accuracy(rows: pd.DataFrame) -> Record:
    figure = crossed_rate(*(rows[key].to_numpy() for key in ("right", "person", "task")))
    return {"people": rows["person"].nunique(), "ratings": len(rows), "accuracy": figure}


def _gain(pairs: pd.DataFrame) -> Record:
    change = (pairs["right"] - pairs["right_before"]).to_numpy()
    gain, p = crossed_gain(change, pairs["person"].to_numpy(), pairs["task"].to_numpy())
    return {"people": pairs["person"].nunique(), "ratings": len(pairs), "gain": gain, "p": p}


def _parts(rows: pd.DataFrame, facts: pd.DataFrame) -> Iterator[tuple[Record, pd.DataFrame]]:
    """Yield everyone, and then the people with each value of each fact."""
    yield {"by": None, "value": None}, rows
    for fact, values in facts.items():
        for value, own in rows.groupby(values.array.take(rows["person"].to_numpy()), observed=True):
            yield {"by": fact, "value": value}, own


def _paired(rows: pd.DataFrame, *, ends: bool) -> pd.DataFrame:
    """Put ratings beside those of the person's cycle before, or their last beside their first."""
    step = rows["cycle"].cat.codes.groupby(rows["person"]).rank(method="dense")
    last = step.groupby(rows["person"]).transform("max")
    before = rows.assign(step=last.where((step == 1) & (last > 1)) if ends else step + 1)
    keys = ["person", "task", "step"]
    return rows.assign(step=step).merge(before[[*keys, "right"]], on=keys, suffixes=("", "_before"))


def _differences(measures: dict[str, pd.Series], facts: pd.DataFrame) -> list[Record]:
    """Test whether a fact's groups differ, with one mean for each person."""
    return [
        {"by": fact, "of": name, "p": welch_test(means, values[means.index])}
        for fact, values in facts.items()
        for name, means in measures.items()
    ]


def _level(ratings: Ratings, level: int) -> Record:
    rows, facts = _scored(ratings, level), ratings.people.drop(columns="person")
    found: Record = {"level": level, "cycles": [], "training": []}
    found["accuracy"] = [key | _accuracy(own) for key, own in _parts(rows, facts)]
    measures = {"accuracy": rows.groupby("person")["right"].mean()}
    if "cycle" in rows:
        found["cycles"] = [
            {"cycle": cycle, **key, **_accuracy(part)}
            for key, own in _parts(rows, facts)
            for cycle, part in own.groupby("cycle", observed=True)
        ]
    if "cycle" in rows and len(pairs := _paired(rows, ends=True)):
        for key, own in _parts(pairs, facts):
            before = _accuracy(own.assign(right=own["right_before"]))["accuracy"]
            found["training"].append(
                key | {"before": before, "after": _accuracy(own)["accuracy"]} | _gain(own)
            )
        first, last = (pairs.groupby("person")[key].mean() for key in ("right_before", "right"))
        measures = {"before": first, "after": last, "gain": last - first}
    return found | {"differences": _differences(measures, facts)}


def _sensitivity(ratings: Ratings, level: int) -> list[Record]:
    """A class's gain in the cycle that added a material; with none named, in each cycle."""
    if "cycle" not in ratings.rows:
        return []
    pairs, rolled = _paired(_scored(ratings, level), ends=False), ratings.at_level(level)
    added = (
        pairs["material"]
        if "material" in pairs
        else pairs["cycle"].cat.rename_categories("cycle {}".format)
    )
    found = []
    for (truth, material), own in pairs.groupby(["truth", added], observed=True):
        gain = _gain(own)
        grade = 1 + sum(round(gain["gain"].estimate, 9) > edge for edge in (0, _VERY_SENSITIVE))
        names = {"code": rolled.codes[truth], "name": rolled.names[truth], "material": material}
        found.append(names | gain | {"grade": grade})
    return found


def _by_confidence(ratings: Ratings, level: int) -> list[Record]:
    """Accuracy by how sure people said they were; many values go into fifths."""
    if "confidence" not in ratings.rows:
        return []
    rows = _scored(ratings, level)
    said, values = rows["confidence"], pd.Series(numbers(rows["confidence"]), rows.index)
    if values.nunique() > 6:
        fifths = values.groupby(np.ceil(5 * values.rank(pct=True, method="max")))
        names = {key: f"{own.min():g} to {own.max():g}" for key, own in fifths}
        said = pd.Categorical(
            np.ceil(5 * values.rank(pct=True, method="max")).map(names), list(names.values())
        )
    return [
        {"confidence": key, **_accuracy(own)} for key, own in rows.groupby(said, observed=True)
    ][:30]


def _models(ratings: Ratings, models: pd.DataFrame, level: int) -> list[Record]:
    """Score each model as a person is, and rank it among the people on its tasks."""
    rolled, found = ratings.of_cycle().at_level(level), []
    people, group = _scored(ratings.of_cycle(), level), Votes(rolled).credit(rolled.gold)
    answers = {
        c: rolled.codes.index(up)
        for c in ratings.legend.codes
        if (up := ratings.legend.roll_up(c, level)) in rolled.codes
    }
    for (name, samples), own in models.groupby(["model", "samples"], dropna=False, sort=False):
        own = own[rolled.gold[own["task"]] >= 0].drop_duplicates("task")
        tasks = own["task"].to_numpy()
        accuracy = rate((own["code"].map(answers) == rolled.gold[tasks]).sum(), len(own))
        rivals = people[people["task"].isin(tasks)].groupby("person")["right"].mean()
        found.append(
            {
                "model": name,
                "level": level,
                "samples": samples,
                "training_seconds": own["training_seconds"].max(),
                "tasks": len(own),
                "accuracy": accuracy,
                "people": len(rivals),
                "people_accuracy": rivals.mean(),
                "rank": int((rivals > accuracy.estimate + 1e-9).sum()) + 1,
                "group_accuracy": rate(group[tasks].sum(), len(own)),
            }
        )
    return found


def analyse_study(ratings: Ratings, level: int, models: pd.DataFrame | None = None) -> Record:
    """Return accuracy against gold at every level, and each class's sensitivity at one."""
    levels = range(1, max(map(ratings.legend.level, ratings.codes)) + 1)
    return {
        "level": level,
        "cycles": list(ratings.rows["cycle"].cat.categories) if "cycle" in ratings.rows else [],
        "levels": [_level(ratings, own) for own in levels],
        "sensitivity": _sensitivity(ratings, level),
        "self_assessed": _by_confidence(ratings, level),
        "models": []
        if models is None
        else [m for own in levels for m in _models(ratings, models, own)],
    }
