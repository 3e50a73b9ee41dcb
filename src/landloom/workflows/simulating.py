"""Simulated crowds as files: for trying the commands, and for the demo."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from landloom.crowd import Crowd, plan_campaign, simulate_crowd
from landloom.errors import OptionError
from landloom.geodata.outputs import Outputs
from landloom.geodata.tables import write_table


def plan_or_write(
    crowd: Crowd,
    tasks: int,
    classes: int | Sequence[str],
    ratings: float | None,
    seed: int,
    output: Path | None,
    truth: Path | None,
    *,
    overwrite: bool,
) -> dict[str, Any]:
    """Write a simulated crowd's ratings or, with no file to write, plan a campaign for it."""
    if output is None:
        if truth:
            raise OptionError("--truth goes with the ratings. Give -o RATINGS.csv too.")
        plan = plan_campaign(tasks, crowd, classes=classes, seed=seed).astype(object)
        return {"plan": plan.where(plan.notna(), None).to_dict("records"), "notes": []}
    with Outputs(overwrite=overwrite) as outputs:
        paths = outputs.claim_table(output), outputs.claim_table(truth)
        each = min(5, crowd.people) if ratings is None else ratings
        made = simulate_crowd(tasks, each, crowd, classes=classes, seed=seed)
        for path, table in zip(paths, made, strict=False):
            if path:
                write_table(table, path)
    return {"simulated_ratings": len(made.ratings), "notes": []}


def write_demo_crowd(sample: Path, ratings: Path, gold: Path) -> None:
    """Have simulated volunteers rate the demo's sample, whose first 40 points are gold."""
    truth = pd.read_csv(sample, index_col="id")["reference"].dropna()
    made = simulate_crowd(truth, 6, Crowd(people=25, careless=0.08), gold=40, seed=1)
    with Outputs(overwrite=True) as outputs:
        write_table(made.ratings, outputs.claim(ratings))
        write_table(made.truth.head(40), outputs.claim(gold))
