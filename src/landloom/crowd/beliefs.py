"""Each task's probabilities of the classes, by any method, with gold and a model's prior."""

from typing import Any, NamedTuple

import numpy as np

from landloom.crowd.calibration import FOLDS, Calibration, held_out
from landloom.crowd.dawid_skene import dawid_skene
from landloom.crowd.ratings import Floats, Integers
from landloom.crowd.shared_errors import fit_shared_errors
from landloom.crowd.skill import fit_skill
from landloom.crowd.votes import Votes, normalised
from landloom.errors import OptionError, check_range, counted, listing

METHODS = ("skill", "majority", "dawid-skene")
_GOLD_TO_CALIBRATE = 20
_PRIOR_DOUBT = 0.1  # so that people can overrule a model that is certain
_SAFE_LEAD = 3  # votes


class Beliefs(NamedTuple):
    """`probabilities` (classes, tasks), whether gold `calibrated` them, and a `note` on that."""

    probabilities: Floats
    calibrated: bool
    note: str


def _with_prior(probabilities: Floats, prior: Floats, votes: Votes) -> Floats:
    """A model's probabilities take the place of the classes' overall shares.

    Where one class is well ahead in votes, they take away at most half of its log-odds.
    """
    pull = np.log(
        (1 - _PRIOR_DOUBT) * prior / probabilities.mean(axis=1)[:, None].clip(1e-6) + _PRIOR_DOUBT
    )
    logs, pull = np.log(probabilities + 1e-300), np.nan_to_num(pull)
    leader = votes.counts.argmax(axis=0), np.arange(votes.tasks)
    safe = (votes.counts > votes.counts[leader] - _SAFE_LEAD + 1e-6).sum(axis=0) == 1
    most = pull[leader] + (logs[leader] - logs).clip(0) / 2
    return normalised(logs + np.where(safe, np.minimum(pull, most), pull))


def _by_skill(votes: Votes, gold: Integers, prior: Floats | None) -> Beliefs:
    fit, tasks = fit_skill(votes), np.flatnonzero((gold >= 0) & (votes.size > 0))
    truth, learns = gold[tasks], len(tasks) >= FOLDS and votes.classes > 1

    def from_gold(chosen: Any) -> Floats:
        return fit_shared_errors(votes, fit, tasks[chosen], truth[chosen])

    first = fit.probabilities
    second = from_gold(slice(None)) if learns else first
    if learns:
        second[:, tasks] = held_out(from_gold, tasks, truth)

    def finished(first: Floats, second: Floats) -> Floats:
        own = Calibration.fit(first[:, tasks], second[:, tasks], truth) if learns else Calibration()
        return own(first, second)

    probabilities = finished(first, second)
    if prior is not None:  # tasks with none stay exactly as they would be without it
        helped = finished(_with_prior(first, prior, votes), _with_prior(second, prior, votes))
        probabilities = np.where(np.isnan(prior), probabilities, helped)
    if len(tasks) >= _GOLD_TO_CALIBRATE:
        return Beliefs(
            probabilities, True, f"Confidence is calibrated on {len(tasks):,} gold tasks."
        )
    have = f"gold covers only {counted(len(tasks), 'task')}" if len(tasks) else "there is no gold"
    return Beliefs(
        probabilities,
        False,
        f"Confidence is uncalibrated: {have}, and a crowd can be wrong together. "
        f"Give {_GOLD_TO_CALIBRATE} or more known answers with --gold; 50 is better.",
    )


def believe(
    votes: Votes,
    gold: Integers,
    method: str = "skill",
    prior: Floats | None = None,
    rounds: int | None = None,
) -> Beliefs:
    """Estimate every task's class. What is said of a gold task does not use its own answer.

    Args:
        votes: The ratings.
        gold: Each task's gold answer.
        method: One of `METHODS`.
        prior: (classes, tasks) from a model; NaN for the tasks that it must not touch.
        rounds: For Dawid–Skene.
    """
    if method not in METHODS:
        raise OptionError(f"There is no method '{method}'. There are {listing(METHODS)}.")
    if rounds is not None:
        check_range("The number of rounds", rounds, 1, 10_000)
    if (rounds and method != "dawid-skene") or (prior is not None and method == "majority"):
        raise OptionError(f"The method {method} takes no {'--rounds' if rounds else '--prior'}.")
    if method == "skill":
        return _by_skill(votes, gold, prior)
    if method == "majority":
        return Beliefs(votes.shares, False, "Confidence is uncalibrated: it is the share of votes.")
    found = dawid_skene(votes, rounds).probabilities
    return Beliefs(
        found if prior is None else _with_prior(found, prior, votes),
        False,
        "Confidence is uncalibrated: Dawid–Skene's is usually far too high.",
    )
