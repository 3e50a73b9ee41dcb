"""How many ratings and gold tasks a campaign needs, by simulation."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.beliefs import believe
from landloom.crowd.ratings import NONE
from landloom.crowd.reading import read_ratings
from landloom.crowd.rules import StoppingRule
from landloom.crowd.simulation import Crowd, simulate_crowd
from landloom.crowd.votes import Votes
from landloom.errors import OptionError

_LEAST_TASKS, _MOST_TASKS, _SEEDS = 20, 3_000, 5


def _trial(tasks: int, each: int, gold: int, crowd: Crowd, classes: Any, seed: int) -> list[float]:
    made = simulate_crowd(tasks + gold, each, crowd, classes=classes, gold=gold, seed=seed)
    ratings = read_ratings(made.ratings[["task", "person", "label"]], gold=made.truth)
    votes, unseen = Votes(ratings), ratings.tasks["task"].astype(int).to_numpy() > gold
    found = believe(votes, np.where(unseen, NONE, ratings.gold)).probabilities
    right = found.argmax(axis=0) == ratings.gold
    settled = StoppingRule().is_settled(found.max(axis=0), votes.size)
    majority = votes.credit(ratings.gold)
    return [float(values[unseen].mean()) for values in (majority, right, settled, right & settled)]


def plan_campaign(
    tasks: int,
    crowd: Crowd | None = None,
    *,
    classes: int | Sequence[Any] = 2,
    ratings: Sequence[int] = (1, 2, 3, 5, 7, 10),
    gold: Sequence[int] = (0, 20, 50, 100),
    seed: int = 0,
) -> pd.DataFrame:
    """Return the accuracy to expect from each number of ratings a task, and of gold tasks.

    Everyone rates every gold task. `work` counts all ratings, `settled` is the share of tasks that
    would be, and `settled_accuracy` theirs.
    """
    if tasks < _LEAST_TASKS:
        raise OptionError(f"A plan needs at least {_LEAST_TASKS} tasks, not {tasks:,}.")
    crowd, rows = crowd or Crowd(), []
    for each, known in product([n for n in ratings if n <= crowd.people], gold):
        trials = [
            _trial(min(tasks, _MOST_TASKS), each, known, crowd, classes, seed + n)
            for n in range(_SEEDS)
        ]
        majority, accuracy, settled, both = np.mean(trials, axis=0)
        work = tasks * each + known * crowd.people
        rows.append(
            (each, known, work, majority, accuracy, settled, both / settled if settled else np.nan)
        )
    columns = "ratings gold work majority accuracy settled settled_accuracy".split()
    return pd.DataFrame(rows, columns=columns)
