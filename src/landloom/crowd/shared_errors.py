"""Learning from gold tasks where a crowd is wrong together, and who is not taken in.

A *state* is a true class and the class that the crowd takes it for. Gold says which states exist
and how common they are; each person's answers in each state are then learned from all the tasks.
"""

import numpy as np

from landloom.crowd.ratings import Flags, Floats, Integers
from landloom.crowd.skill import Fit
from landloom.crowd.votes import Votes, normalised

_ROUNDS, _STRENGTH, _MOST_ERRORS, _GOLD_WEIGHT = 10, 5, 12, 3


def _state_shares(fit: Fit, tasks: Integers, truth: Integers, rated: Flags) -> Floats:
    """Return (true class, crowd's class).

    Gold is weighted by the crowd's class and sureness, since experts are often sent hard tasks.
    """
    classes, sureness = len(fit.probabilities), fit.probabilities.max(axis=0)
    edges = np.quantile(sureness[rated], [0.1, 0.4])
    stratum = 3 * fit.probabilities.argmax(axis=0) + np.searchsorted(edges, sureness)
    found = np.eye(classes).repeat(3, axis=1)
    np.add.at(found, (truth, stratum[tasks]), 1)
    found *= np.bincount(stratum[rated], minlength=3 * classes) / found.sum(axis=0)
    return found.reshape(classes, classes, 3).sum(axis=2) / rated.sum()


def _rates(votes: Votes, counts: Floats, usual: Floats) -> Floats:
    """Draw a person's answers towards their usual ones, tilted as the whole crowd's are."""
    totals = votes.by_person(counts)[:, votes.person]
    tilt = (votes.by_answer(counts) + 1) / (votes.by_answer(usual * totals) + 1)
    prior = usual * tilt[:, votes.answer]
    prior *= (votes.by_person(usual) / votes.by_person(prior).clip(1e-300))[:, votes.person]
    return (counts + _STRENGTH * prior) / (totals + _STRENGTH)


def fit_shared_errors(votes: Votes, fit: Fit, tasks: Integers, truth: Integers) -> Floats:
    """Return (classes, tasks) of probabilities, given the true classes of some tasks."""
    classes, rated, taken_for = votes.classes, votes.size > 0, fit.probabilities.argmax(axis=0)
    shares = _state_shares(fit, tasks, truth, rated)
    errors = shares * (1 - np.eye(classes))
    commonest = errors.ravel().argsort()[::-1][: min(_MOST_ERRORS, np.count_nonzero(errors))]
    true, looks = np.divmod(np.append(np.arange(classes) * (classes + 1), commonest), classes)
    log_shares = np.log(shares[true, looks] + 1e-9)[:, None]
    possible = true[:, None] == truth
    states = np.zeros((len(true), votes.tasks))
    states[:classes] = taken_for == np.arange(classes)[:, None]
    states[:, tasks] = possible & (looks[:, None] == taken_for[tasks])
    states[:classes] *= np.isin(np.arange(votes.tasks), tasks) | ~np.isin(
        taken_for, looks[classes:]
    )
    for _ in range(_ROUNDS):
        states[:, tasks] *= _GOLD_WEIGHT
        rates = _rates(votes, votes.scatter(states), fit.rates[looks])
        logs = votes.gather(np.log(rates)) + log_shares
        logs[:, tasks] -= 1e6 * ~possible
        states = normalised(logs)
    return (true == np.arange(classes)[:, None]) @ states
