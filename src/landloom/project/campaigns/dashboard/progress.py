"""Where the tasks stand, in figures and for the map."""

from typing import get_args

import numpy as np
import pandas as pd

from landloom.crowd.ratings import Flags, Integers
from landloom.crowd.rules import NEEDS_EXPERT, SETTLED, TIED, StoppingRule
from landloom.project.campaigns.dashboard.figures import ClassFigures, Standing, TaskFigures
from landloom.project.campaigns.dealing import count_tasks
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.settling import find_verdicts, latest

STANDINGS: tuple[Standing, ...] = get_args(Standing)
NOWHERE = -(2**31)
_DEGREE, _BINS = 10_000_000, 20


def _standings(tasks: pd.DataFrame) -> pd.Series:
    state, asks = tasks["state"], tasks["wanted"] > tasks["answered"]
    met = {
        "ruled": tasks["ruling"].notna(),
        "gold": tasks["use"] == "gold",
        "settled": state == SETTLED,
        "expert": (state == NEEDS_EXPERT) | ~asks,
        "tied": state == TIED,
        "open": tasks["answered"] > 0,
    }
    codes = np.select([*met.values()], [STANDINGS.index(name) for name in met], 0)
    return pd.Series(pd.Categorical.from_codes(codes, STANDINGS), tasks.index)


def ratings_to_come(answered: Integers, is_open: Flags, rule: StoppingRule) -> float:
    """Estimate how many more ratings the open tasks will take.

    The chance that a task stops at its nth rating is the share that did, of those that got so far
    (Kaplan and Meier 1958). Where none has, it is a half.
    """
    size = max(int(answered.max(initial=0)), rule.most) + 2
    reached = np.bincount(answered, minlength=size)[::-1].cumsum()[::-1]
    stopped = np.bincount(answered[~is_open], minlength=size)
    goes_on = 1 - (stopped + 0.5) / (reached + 1)
    goes_on[: rule.least], goes_on[rule.most :] = 1, 0
    further = np.ones(size)
    for count in reversed(range(size - 1)):
        further[count] += goes_on[count + 1] * further[count + 1]
    return float(further[answered[is_open]].sum())


def _places(tasks: pd.DataFrame) -> bytes:
    """Return int32s: the ids, then longitudes and latitudes in 1e-7 degrees, or `NOWHERE`."""
    lon = (tasks["lon"] + 180) % 360 - 180
    degrees = [(own * _DEGREE).round().fillna(NOWHERE) for own in (lon, tasks["lat"])]
    return np.array([tasks.index, *degrees]).astype("<i4").tobytes()


def _states(tasks: pd.DataFrame, standings: pd.Series, codes: list[int]) -> bytes:
    """Return uint16 places in the legend, from 1; then bytes for standings, and for percents."""
    classes = pd.Index(codes).get_indexer(tasks["code"].astype(float)) + 1
    percents = (100 * tasks["confidence"]).round().fillna(0)
    parts = classes.astype("<u2"), standings.cat.codes.to_numpy("u1"), percents.to_numpy("u1")
    return b"".join(part.tobytes() for part in parts)


def task_figures(ledger: Ledger) -> tuple[TaskFigures, bytes, bytes]:
    """Return the figures, and for the map each task's place and its state."""
    campaign = ledger.campaign
    if not {"work", "gold"} & {*count_tasks(campaign)}:
        return TaskFigures(dict.fromkeys(STANDINGS, 0), [], 0, [0] * _BINS, False, 0, 0), b"", b""
    verdicts = latest.get(ledger) or find_verdicts(ledger)
    tasks, standings = verdicts.tasks, _standings(verdicts.tasks)
    is_done, is_open = standings.isin(["settled", "ruled"]), standings.isin(STANDINGS[:3])
    of_crowd = ~standings.isin(["ruled", "gold"])
    settled, leading = (
        tasks.loc[own, "code"].value_counts() for own in (is_done, of_crowd & ~is_done)
    )
    least = int((tasks["wanted"] - tasks["answered"])[is_open].sum())
    likely = ratings_to_come(
        tasks.loc[of_crowd, "answered"].to_numpy(int),
        is_open[of_crowd].to_numpy(),
        campaign.plan.stopping,
    )
    figures = TaskFigures(
        standings=standings.value_counts(sort=False).to_dict(),
        classes=[
            ClassFigures(code, int(settled.get(code, 0)), int(leading.get(code, 0)))
            for code in campaign.legend.codes
            if code in settled or code in leading
        ],
        unclassifiable=int(tasks.loc[is_done, "code"].isna().sum()),
        confidence=np.histogram(tasks.loc[of_crowd, "confidence"].dropna(), _BINS, (0, 1))[
            0
        ].tolist(),
        calibrated=verdicts.calibrated,
        least=least,
        likely=max(least, round(likely)),
    )
    return figures, _places(tasks), _states(tasks, standings, campaign.legend.codes)
