"""The default model: each person's skill at each class, on tasks that are clear or doubtful."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from landloom.crowd.ratings import Floats
from landloom.crowd.votes import Votes, normalised

_ROUNDS = 20
_USUAL_ACCURACY, _CROWD_STRENGTH, _ABILITY_STRENGTH = 0.75, 4, 4  # strengths are in ratings


@dataclass(frozen=True)
class Settings:
    """The model's constants.

    Attributes:
        doubtful: The share of tasks that are.
        seen: The chance that a person sees such a task's true class, and not any other.
        strength: How many ratings of a class the expectation of a person is worth.
        vote: The weight of the plain vote, which hedges against people who err together.
    """

    doubtful: float = 0.6
    seen: float = 0.7
    strength: float = 5
    vote: float = 0.4


_DEFAULT = Settings()


class Fit(NamedTuple):
    """`probabilities` (classes, tasks), and `rates` of answers (class seen, cells)."""

    probabilities: Floats
    rates: Floats


def _mostly(share: float, classes: int) -> Floats:
    """Return a matrix with a share on its diagonal, and the rest of each row spread evenly."""
    return np.where(np.eye(classes), share, (1 - share) / max(classes - 1, 1))


def _rates(votes: Votes, counts: Floats, strength: float) -> Floats:
    """Draw each person's error matrix towards the crowd's, made as good or bad as the person."""
    crowd = votes.by_answer(counts) + _CROWD_STRENGTH * _mostly(_USUAL_ACCURACY, votes.classes)
    crowd /= crowd.sum(axis=1, keepdims=True)
    usual, totals = crowd.diagonal()[:, None], votes.by_person(counts)
    done = totals.sum(axis=0)
    expected = (usual * (totals + 1e-9)).sum(axis=0) / (totals + 1e-9).sum(axis=0)
    hits = votes.by_person(counts * votes.diagonal).sum(axis=0)
    own = (hits + _ABILITY_STRENGTH * expected) / (done + _ABILITY_STRENGTH)
    odds = own / (1 - own) * (1 - expected) / expected
    tilted = crowd[:, votes.answer] * np.where(votes.diagonal, odds[votes.person], 1)
    prior = tilted / (usual * odds + 1 - usual)[:, votes.person]
    return (counts + strength * prior) / (totals + strength)[:, votes.person]


def fit_skill(votes: Votes, settings: Settings = _DEFAULT) -> Fit:
    """Estimate every task's class from the ratings alone."""
    if (classes := votes.classes) == 1:
        return Fit(np.ones((1, votes.tasks)), votes.diagonal)
    # A state is a class, clear or doubtful; this gives its chances of being seen as each class.
    seen = np.vstack([np.eye(classes), _mostly(settings.seen, classes)])
    kinds = np.array([1 - settings.doubtful, settings.doubtful])
    telling = votes.size > 1  # a lone rating says nothing about its author
    probabilities, rated = votes.shares, votes.size > 0
    counts = votes.scatter(probabilities * telling)
    for _ in range(_ROUNDS):
        rates = _rates(votes, counts, settings.strength)
        chances, prevalence = seen @ rates, probabilities @ rated + 1
        logs = votes.gather(np.log(chances))
        logs += np.log(np.outer(kinds, prevalence)).reshape(-1, 1)
        states = normalised(logs)
        probabilities = states[:classes] + states[classes:]
        states *= telling
        counts = rates * (seen.T @ (votes.scatter(states) / chances))
    vote = (votes.counts + 1 / classes) / (votes.size + 1)
    return Fit((1 - settings.vote) * probabilities + settings.vote * vote, rates)
