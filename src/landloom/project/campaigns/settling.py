"""A campaign's consensus, and from it which tasks need more people."""

import operator
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from sqlalchemy import bindparam, select, update

from landloom.crowd import seasons
from landloom.crowd.beliefs import believe
from landloom.crowd.ratings import Floats, Ratings
from landloom.crowd.rules import NEEDS_RATINGS, SETTLED, TIED
from landloom.crowd.verdicts import decide, refined_gold
from landloom.crowd.votes import Votes
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.ledger import Ledger

Aside = Callable[..., Any]
_tasks = tables.tasks.c
_STORED = ["state", "code", "confidence", "wanted"]
_SAVE = update(tables.tasks).where(_tasks.id == bindparam("task"), _tasks.ruling.is_(None))
_SAVE_RULED = update(tables.tasks).where(_tasks.id == bindparam("task"), _tasks.ruling.is_not(None))
_AT_ONCE, _DRIFT, _MOST_DRIFTED = 50, 0.05, 1_000


@dataclass(frozen=True)
class Verdicts:
    """What the crowd, gold and the experts make of the tasks.

    Attributes:
        tasks: `Ledger.tasks`, with the columns of `decide`, and `wanted`: how many people in all.
            A task that experts have ruled on is settled, with no code if it is unclassifiable.
        seasons: The columns of `decide` for each season of each of those, in turn.
        calibrated: Whether there is enough gold for the confidence to mean what it says.
    """

    tasks: pd.DataFrame
    seasons: pd.DataFrame
    calibrated: bool


latest = WeakKeyDictionary[Ledger, Verdicts]()
"""What `settle` last found with each ledger that is still in use."""


def _rule_in(found: pd.DataFrame, chances: Floats, ratings: Ratings, rulings: pd.Series) -> None:
    ruled = rulings.notna().to_numpy()
    choices = [choice for ruling in rulings[ruled] for choice in ruling]
    rows = np.flatnonzero(ruled.repeat(len(found) // max(len(ruled), 1)))
    codes = [choice if isinstance(choice, int) else None for choice in choices]
    found.loc[rows, "code"] = pd.array(codes, "Int64")
    found.loc[rows, "confidence"] = [np.nan if code is None else 1.0 for code in codes]
    found.loc[rows, "state"] = SETTLED
    chances[:, rows] = [[code == own for code in codes] for own in ratings.codes]


def find_verdicts(ledger: Ledger) -> Verdicts:
    """Work out the consensus on all that has been answered. A person's first answer counts."""
    ratings, plan = ledger.read(), ledger.campaign.plan
    votes, rule, tasks = Votes(ratings, "first"), plan.stopping, ledger.tasks
    if tasks.empty:  # a campaign that is only training
        return Verdicts(tasks.assign(**dict.fromkeys(_STORED)), pd.DataFrame(), False)
    if len(votes.rows):
        beliefs = believe(votes, refined_gold(ratings, votes))
        chances, calibrated = beliefs.probabilities, beliefs.calibrated
    else:
        chances, calibrated = np.full((votes.classes, votes.tasks), 1 / votes.classes), False
    each = decide(ratings, votes, chances, rule)
    unsure = each["maybe"] + each["cannot_tell"]
    asks = each["state"].isin([NEEDS_RATINGS, TIED]).to_numpy() & np.where(
        each["state"] == TIED, rule.wants_rating(0, each["votes"], unsure), True
    )
    more = (asks * (rule.least - each["votes"]).clip(lower=1)).to_numpy().reshape(-1, plan.labels)
    _rule_in(each, chances, ratings, tasks["ruling"])
    found = each
    if plan.seasons:
        found = seasons.combine(ratings, each, chances, seasons.ranks(ratings, plan.priority))
    found = tasks.join(found.drop(columns="gold").set_axis(tasks.index))
    is_open = (tasks["use"] == "work") & tasks["ruling"].isna()
    found["wanted"] = (tasks["answered"] + more.max(axis=1, initial=0)) * is_open
    return Verdicts(found, each, calibrated)


def _changes(campaign: Campaign, new: pd.DataFrame) -> pd.DataFrame:
    """Return the tasks to write, those that people are waiting for first.

    New gold answers move every confidence a little, so only those that moved most are written.
    """
    query = select(_tasks.id, *(_tasks[name] for name in _STORED))
    rows = campaign.store.rows(query.filter_by(campaign_id=campaign.id))
    old = pd.DataFrame(map(tuple, rows), columns=["id", *_STORED])
    old = old.set_index("id").reindex(new.index).astype({"code": float, "confidence": float})
    urgent = old["wanted"] != new["wanted"]
    differs = old["state"] != new["state"].astype(str)
    differs |= old["code"].fillna(0.5) != new["code"].astype(float).fillna(0.5)
    drift = (old["confidence"].fillna(-1) - new["confidence"].astype(float).fillna(-1)).abs()
    differs[drift[drift > _DRIFT].nlargest(_MOST_DRIFTED).index] = True
    return pd.concat([new[urgent], new[differs & ~urgent]])


def _store(campaign: Campaign, changed: pd.DataFrame, rest: float) -> None:
    """An expert may have ruled since a task was read, and that must stand."""
    ruled = changed["ruling"].notna()
    for statement, own in ((_SAVE, ~ruled), (_SAVE_RULED, ruled)):
        table = changed.loc[own, _STORED].astype(object).reset_index(names="task")
        rows: list[Any] = table.where(table.notna(), None).to_dict("records")
        for start in range(0, len(rows), _AT_ONCE):
            with campaign.store.writing() as connection:
                began = time.monotonic()
                connection.execute(statement, rows[start : start + _AT_ONCE])
            time.sleep(rest * (time.monotonic() - began))


def settle(
    campaign: Campaign,
    ledger: Ledger | None = None,
    *,
    rest: float = 0,
    aside: Aside = operator.call,
) -> Verdicts:
    """Store each task's state, and ask for more ratings where it is unsure.

    Args:
        campaign: A server settles each every few seconds.
        ledger: One that is kept reads only what is new.
        rest: How many times as long as it has held the database it leaves it to others.
        aside: Runs the long parts, which write nothing.
    """
    ledger = ledger or Ledger(campaign)
    ledger.campaign = campaign
    verdicts = latest[ledger] = aside(find_verdicts, ledger)
    _store(campaign, aside(_changes, campaign, verdicts.tasks), rest)
    return verdicts
