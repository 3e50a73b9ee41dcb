"""The group's label and its consistency, and how accuracy rises with it."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.rates import rate
from landloom.crowd.ratings import Integers, Ratings, tally
from landloom.crowd.regression import least_squares
from landloom.crowd.votes import Votes


def matrix_facts(ratings: Ratings, rows: Integers, columns: Integers) -> dict[str, Any]:
    """Return the matrix of some answers (rows) against others, with its margins' shares."""
    cells = tally(rows, columns, (len(ratings.codes),) * 2)
    classes = [
        {
            "code": code,
            "name": ratings.legend.title(code),
            "users_accuracy": rate(cells[own, own], cells[own].sum()).estimate,
            "producers_accuracy": rate(cells[own, own], cells[:, own].sum()).estimate,
        }
        for own, code in enumerate(ratings.codes)
    ]
    overall = rate(cells.trace(), cells.sum()).estimate
    return {"cells": cells.astype(int).tolist(), "classes": classes, "overall": overall}


def _summary(tasks: pd.DataFrame) -> dict[str, Any]:
    checked = tasks[tasks["gold"] >= 0]
    accuracy = rate(checked["right"].sum(), len(checked))
    return {"tasks": len(tasks), "gold_tasks": len(checked), "accuracy": accuracy}


def group_consistency(ratings: Ratings, votes: Votes) -> dict[str, Any]:
    """Describe the commonest label of the tasks with two or more people."""
    columns = {
        "label": votes.majority,
        "share": votes.shares.max(axis=0).round(6),
        "gold": ratings.gold,
    }
    tasks = pd.DataFrame(columns).assign(right=votes.credit(ratings.gold))[votes.size > 1]
    tenth = np.floor(tasks["share"] * 10 + 1e-6) / 10
    bins = [{"consistency": low, **_summary(own)} for low, own in tasks.groupby(tenth)]
    cuts = {f"above {n}0%": tasks["share"] > n / 10 for n in range(3, 10)}
    cuts = {"any": tasks["share"] > 0, **cuts, "all agree": tasks["share"] == 1}
    checked = tasks[tasks["gold"] >= 0]
    right, decided = checked["right"], checked[checked["label"] >= 0]
    sloped = len(checked) > 3 and checked["share"].nunique() > 1 and right.nunique() > 1
    classes = [
        {
            "code": ratings.codes[answer],
            "name": ratings.names[answer],
            "consistency": own["share"].mean(),
            **_summary(own),
        }
        for answer, own in tasks[tasks["label"] >= 0].groupby("label")
    ]
    return {
        **_summary(tasks),
        "tied": int((tasks["label"] < 0).sum()),
        "bins": bins,
        "trend": asdict(least_squares(checked["share"], right)) if sloped else None,
        "thresholds": [
            {"consistency": name, **_summary(tasks[kept])} for name, kept in cuts.items()
        ],
        "classes": classes,
        "matrix": matrix_facts(ratings, decided["label"].to_numpy(), decided["gold"].to_numpy()),
    }
