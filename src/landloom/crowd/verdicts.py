"""From probabilities to each task's label, confidence and state."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from landloom.crowd.ratings import CANNOT_TELL, MAYBE, Flags, Floats, Integers, Ratings
from landloom.crowd.rules import NEEDS_EXPERT, NEEDS_RATINGS, SETTLED, STATES, TIED, StoppingRule
from landloom.crowd.votes import Votes
from landloom.errors import counted


class Tree(NamedTuple):
    """The classes in use and their ancestors: `codes`, `levels`, and which `holds` each class."""

    codes: Integers
    levels: Integers
    holds: Floats

    @classmethod
    def of(cls, ratings: Ratings) -> "Tree":
        lines = [{entry.code for entry in ratings.legend.lineage(code)} for code in ratings.codes]
        codes = list(dict.fromkeys([*ratings.codes, *sorted(set().union(*lines))]))
        holds = np.array([[code in line for line in lines] for code in codes], float)
        return cls(np.array(codes), np.array(list(map(ratings.legend.level, codes))), holds)

    def deepest(self, allowed: Flags, otherwise: Integers) -> Integers:
        """Return each task's finest class among those (classes, tasks) allowed."""
        return np.where(
            allowed.any(axis=0), (allowed * self.levels[:, None]).argmax(axis=0), otherwise
        )


def _backed_off(
    tree: Tree, chances: Floats, counts: Floats, finest: Integers, threshold: float
) -> Integers:
    """Take the finest class that is sure enough or, failing that, likelier than not.

    A parent stands only where it has more votes than its child, that is, where people differ.
    """
    chosen = tree.deepest(chances > 0.5 + 1e-6, finest)
    chosen = tree.deepest(chances >= max(threshold, 0.5 + 1e-6), chosen)
    own = counts[chosen, np.arange(len(chosen))]
    inside = (tree.holds @ (1 - tree.holds.T) == 0)[:, chosen]
    return tree.deepest(inside & (counts > own - 1e-6) & (own > 0), chosen)


def unsure_people(ratings: Ratings, kind: int) -> Integers:
    """Return how many people gave each task 'maybe', or 'cannot tell'."""
    own, people = ratings.answer == kind, len(ratings.people)
    pairs = pd.unique(ratings.task[own].astype(np.int64) * people + ratings.person[own])
    return np.bincount(pairs // people, minlength=len(ratings.tasks))


def refined_gold(ratings: Ratings, votes: Votes) -> Integers:
    """Return gold to learn from: a broad answer becomes the commonest of the votes within it."""
    gold, tasks = ratings.gold.copy(), np.flatnonzero(ratings.coarse_gold)
    overall = votes.counts.sum(axis=1, keepdims=True)
    support = votes.counts[:, tasks] + 1e-3 * overall / (overall.sum() + 1)
    gold[tasks] = np.where(ratings.within[:, gold[tasks]], support, -1).argmax(axis=0)
    return gold


def coarse_gold_notes(ratings: Ratings) -> list[str]:
    """Say where gold cannot check the finest answers."""
    if not (count := int(ratings.coarse_gold.sum())):
        return []
    return [
        f"Gold is broader than some ratings on {counted(count, 'task')}. An answer inside the gold "
        "class counts as agreeing, so finer classes are not checked; --level rolls all up alike."
    ]


def decide(
    ratings: Ratings,
    votes: Votes,
    probabilities: Floats,
    rule: StoppingRule,
    swayed: Flags | bool = False,
) -> pd.DataFrame:
    """Return a row for each task, with `code` where it has a label. Gold decides its own tasks.

    A task that a prior has `swayed` is not settled on a label that nobody gave.
    """
    tree, tasks, gold = Tree.of(ratings), np.arange(votes.tasks), ratings.gold
    chances, counts = tree.holds @ probabilities, tree.holds @ votes.counts
    commonness = 1e-9 * probabilities.mean(axis=1, keepdims=True)  # an exact tie's label
    chosen = (probabilities + commonness).argmax(axis=0)
    if tree.levels.max() > 1:
        chosen = _backed_off(tree, chances, counts, chosen, rule.threshold)
    chosen = np.where(gold >= 0, gold, chosen)
    labelled = (gold >= 0) | ((votes.size > 0) & (gold != CANNOT_TELL))
    confidence = np.where(
        gold >= 0, 1, np.where(labelled, chances[chosen, tasks].clip(0, 1), np.nan)
    )
    answers = ratings if votes.counted is None else ratings.keep(votes.counted)
    maybe, cannot_tell = (unsure_people(answers, kind) for kind in (MAYBE, CANNOT_TELL))
    backed = np.where(swayed & (counts[chosen, tasks] < 1e-6), 0, confidence)
    level = counts[chosen, tasks] < votes.counts.max(axis=0) + 1e-6
    conditions = [
        ((gold >= 0) | (gold == CANNOT_TELL), SETTLED),
        (gold == MAYBE, NEEDS_EXPERT),
        (maybe + cannot_tell > np.maximum(votes.size, 2), NEEDS_EXPERT),
        (rule.is_settled(backed, votes.size), SETTLED),
        ((votes.majority < 0) & labelled & level, TIED),
        (rule.wants_rating(backed, votes.size, maybe + cannot_tell), NEEDS_RATINGS),
    ]
    state = np.select(
        [met for met, _ in conditions],
        [STATES.index(s) for _, s in conditions],
        STATES.index(NEEDS_EXPERT),
    )
    consistency = counts[chosen, tasks] / votes.size.clip(1e-9)
    return pd.DataFrame(
        {
            "code": pd.arrays.IntegerArray(tree.codes[chosen], ~labelled),
            "confidence": confidence,
            "state": pd.Categorical.from_codes(state, STATES),
            "consistency": np.where(labelled & (votes.size > 0), consistency.clip(0, 1), np.nan),
            "votes": votes.size.round().astype(int),
            "maybe": maybe,
            "cannot_tell": cannot_tell,
            "gold": (gold >= 0) | (gold == CANNOT_TELL),
        }
    )
