"""Each volunteer's measures, as the Cropland Capture study defines them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.rates import wilson
from landloom.crowd.ratings import CANNOT_TELL, MAYBE, Flags, Floats, Integers, Ratings, tally
from landloom.crowd.votes import Votes

LEAST_CHECKED = 16  # expert agreement is shown above 15 tasks


class Play:
    """Ratings, beside each one's majority and gold answer."""

    def __init__(self, ratings: Ratings, repeats: str = "shared") -> None:
        self.ratings, self.votes = ratings, Votes(ratings, repeats)
        self.person, self.answer = ratings.person, ratings.answer
        self.is_first = np.ones(len(ratings), bool)
        self.is_first[self.votes.rows[self.votes.before > 0]] = False
        named = self.answer >= 0
        voters = np.bincount(ratings.task[named & self.is_first], minlength=self.votes.tasks)
        # Someone who rated a task alone would always agree with its majority.
        self.majority = np.where(voters > 1, self.votes.majority, -1).astype(np.int16)[ratings.task]
        self.tied = (self.votes.majority < 0)[ratings.task]
        self.gold = ratings.gold[ratings.task]
        self.compared, self.checked = named & (self.majority >= 0), named & (self.gold >= 0)
        self.agrees = self.compared & (self.answer == self.majority)

    @cached_property
    def for_gold(self) -> Integers:
        """The answers as broad as gold has them: their task's class if inside it, or else any."""
        ratings = self.ratings
        if not ratings.coarse_gold.any():
            return self.answer
        classes, levels = np.arange(len(ratings.codes)), ratings.within.sum(axis=1)
        above = ratings.within & np.isin(classes, ratings.gold)
        nearest = np.where(above.any(axis=1), (above * levels).argmax(axis=1), classes)
        own = self.answer.clip(0)
        rolled = np.where(ratings.within[own, self.gold.clip(0)], self.gold, nearest[own])
        return np.where(self.checked, rolled, self.answer)

    def count(self, chosen: Flags | slice = slice(None)) -> Integers:
        """Return how many of some ratings each person gave."""
        return np.bincount(self.person[chosen], minlength=self.votes.people)

    def by_class(self, chosen: Flags, classes: Integers) -> Floats:
        """Return (people, classes) of counts of some ratings."""
        return tally(self.person[chosen], classes[chosen], (self.votes.people, self.votes.classes))

    @cached_property
    def by_person(self) -> Integers:
        """The rows in the order of people, and then of time."""
        small = self.person.astype(np.min_scalar_type(self.votes.people))  # these sort by radix
        return np.argsort(small, kind="stable").astype(np.int32)

    @cached_property
    def repeats(self) -> pd.DataFrame:
        """Each repeat on an untied task: its `row`, `number` from 1, and `first` answer."""
        rows = self.votes.rows[self.votes.repeated]
        first = pd.Series(self.answer[rows]).groupby([self.ratings.task[rows], self.person[rows]])
        number = self.votes.before[self.votes.repeated]
        found = pd.DataFrame({"row": rows, "number": number, "first": first.transform("first")})
        return found[(number > 0) & ~self.tied[rows]]


def _rate(name: str, hits: Any, count: Any, independent: Any = None) -> dict[str, Any]:
    """A repeat counts for the rate, but does not narrow its interval."""
    share = hits / np.where(count > 0, count, np.nan)
    low, high = wilson(share, count if independent is None else np.clip(independent, 1, None))
    return {name: share, f"{name}_low": low, f"{name}_high": high}


def volunteer_measures(play: Play) -> pd.DataFrame:
    """Return a row for each person; every rate has the ends of its 95% interval beside it."""
    ratings, answer, count = play.ratings, play.answer, play.count
    rated, again = count(), play.repeats
    rows = again["row"].to_numpy()
    repeats, same = count(rows), count(rows[answer[rows] == again["first"]])
    compared, tasks = (
        play.by_class(play.compared, play.majority),
        play.by_class(play.compared & play.is_first, play.majority),
    )
    agreed = play.by_class(play.agrees, play.majority)
    right, checked = (
        play.checked & (play.for_gold == play.gold),
        count(play.checked & play.is_first),
    )
    shown = checked >= LEAST_CHECKED
    columns = {
        "ratings": rated,
        **_rate("maybe_rate", count(answer == MAYBE), rated),
        **_rate("cannot_tell_rate", count(answer == CANNOT_TELL), rated),
        "repeats": repeats,
        **_rate("self_agreement", same, repeats, count(rows[again["number"] == 1])),
        "compared": compared.sum(axis=1).astype(int),
        **_rate("majority_agreement", agreed.sum(axis=1), compared.sum(axis=1), tasks.sum(axis=1)),
        "gold_tasks": checked,
        **_rate("expert_agreement", count(right), count(play.checked) * shown, checked),
        **_rate(
            "expert_agreement_untied",
            count(right & ~play.tied),
            count(play.checked & ~play.tied) * shown,
            count(play.checked & ~play.tied & play.is_first),
        ),
    }
    for index, name in enumerate(ratings.names):
        columns |= _rate(
            f"identification_{name}", agreed[:, index], compared[:, index], tasks[:, index]
        )
    facts = ratings.people.rename(columns=lambda name: f"{name}_given" if name in columns else name)
    return pd.concat([facts, pd.DataFrame(columns)], axis=1)
