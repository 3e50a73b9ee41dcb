"""Dawid and Skene's (1979) model: an error matrix for each person, by plain maximum likelihood."""

from typing import NamedTuple

import numpy as np

from landloom.crowd.ratings import Floats
from landloom.crowd.votes import Votes, normalised

_LEAST, _SETTLED = 1e-10, 1e-6


class Fit(NamedTuple):
    """`probabilities` (classes, tasks), `prevalence` (classes), and `rates` (true class, cells)."""

    probabilities: Floats
    prevalence: Floats
    rates: Floats


def dawid_skene(votes: Votes, rounds: int | None = None) -> Fit:
    """Start from the shares of votes; run some rounds, or by default until little changes."""
    probabilities, rated = votes.shares, votes.size > 0
    for _ in range(rounds or 100):
        counts = votes.scatter(probabilities)
        rates = counts / votes.by_person(counts).clip(_LEAST)[:, votes.person]
        prevalence = probabilities @ rated / rated.sum()
        logs = votes.gather(np.log(rates.clip(_LEAST)))
        logs += np.log(prevalence.clip(_LEAST))[:, None]
        before, probabilities = probabilities, normalised(logs)
        if not rounds and np.abs(probabilities - before).mean() < _SETTLED:
            break
    return Fit(probabilities, prevalence, rates)
