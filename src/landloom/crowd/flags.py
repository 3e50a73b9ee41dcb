"""Signs that someone is not looking: random, one-answer, too-fast and machine-like play."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from landloom.crowd.measures import Play
from landloom.crowd.ratings import CANNOT_TELL, Flags, Floats, Integers, tally
from landloom.crowd.votes import sole_best

FLAGS = ("random", "one-answer", "too-fast", "machine-like")
_LEAST, _LEAST_TIMED = 20, 10  # ratings
_BREAK, _LONGEST_SITTING = 600, 16 * 3_600  # seconds
BELIEVABLE_SECONDS = 1  # if the typical person is quicker, the times may be in another unit


def _others_say(play: Play) -> Integers:
    """Return each first vote's gold answer, or else the majority without it; −1 for none."""
    counts, task = play.votes.counts, play.ratings.task
    verdicts = np.full(counts.shape, -1, np.int16)
    for answer, own in enumerate(counts):
        rest = counts[:, own > 0]
        rest[answer] = (rest[answer] - 1).clip(0)
        verdicts[answer, own > 0] = sole_best(rest)
    gold = np.where(play.for_gold == play.gold, play.answer, play.gold)
    said = np.where(play.gold >= 0, gold, verdicts[play.answer.clip(0), task])
    return np.where(play.is_first & (play.answer >= 0), said, -1)


def _against_others(play: Play, said: Integers, theirs: Floats) -> tuple[Floats, Floats, Flags]:
    """Return each person's agreement and kappa with the others, and who is near chance."""
    own, count = play.by_class(said >= 0, play.answer), theirs.sum(axis=1)
    agreed = play.count((said >= 0) & (said == play.answer)) / np.where(count, count, np.nan)
    count = np.where(count >= _LEAST, count, np.nan)
    chance = ((own * theirs).sum(axis=1) / count**2).clip(None, 1 - 1e-9)
    error = np.sqrt(np.maximum(agreed * (1 - agreed), 1 / count) / count)
    kappa, good = (agreed - chance) / (1 - chance), _quantile(agreed[count > 0], 0.75)
    near_chance = (kappa < 0.1) | ((agreed - chance < 2 * error) & (kappa < 0.25))
    # Where good people are near chance too, it is the task that is at fault.
    behind = kappa + 2 * error / (1 - chance) < _quantile(kappa, 0.75)
    return agreed, kappa, near_chance & behind & (agreed + np.maximum(3 * error, 0.15) < good)


def _quantile(values: Any, share: float) -> float:
    return float(pd.Series(values).quantile(share))


def _one_answer(play: Play, given: Floats, theirs: Floats) -> Flags:
    """Nearly always one answer, on tasks where the others gave the rest eight times as often."""
    rated, usual, people = given.sum(axis=1), given.argmax(axis=1), np.arange(len(given))
    rest = rated - given.max(axis=1)
    everyone = given.sum(axis=0)
    expected = 1 - (everyone[usual] - given.max(axis=1)) / (everyone.sum() - rated).clip(1)
    judged, answer = theirs.sum(axis=1), usual + CANNOT_TELL
    beside = 1 - theirs[people, answer.clip(0)] / judged.clip(1)
    expected = np.where((judged >= _LEAST) & (answer >= 0), beside, expected * (len(given) > 1))
    unlikely = bdtr(rest, rated.astype(int), expected) < 0.001
    return (rated >= _LEAST) & (rest <= rated * np.minimum(0.05, expected / 8)) & unlikely


def _gaps(play: Play) -> Floats | None:
    """Return the seconds since the person's last rating, in the order of people."""
    if "time" not in play.ratings.rows:
        return None
    gaps = np.diff(play.ratings.rows["time"].to_numpy()[play.by_person], prepend=np.nan)
    gaps[play.count().cumsum()[:-1] % len(gaps)] = np.nan
    return gaps


def _durations(play: Play, gaps: Floats | None) -> Floats | None:
    """Return each rating's seconds. Those stamped together share a gap; minutes give none."""
    if "seconds" in play.ratings.rows:
        seconds = play.ratings.rows["seconds"].to_numpy()[play.by_person]
        return np.where(seconds >= 0, seconds, np.nan)
    if gaps is None:
        return None
    starts = np.flatnonzero(gaps != 0)
    sizes, spans = np.diff(starts, append=len(gaps)), gaps[starts]
    spans = np.where(spans <= _BREAK, spans, np.nan)
    is_fine = (spans % 60 > 0).sum() > np.isfinite(spans).sum() / 3
    return np.repeat(spans / sizes, sizes) if is_fine else None


def _pace(play: Play, person: Integers, gaps: Floats | None) -> tuple[Floats, Flags, Flags]:
    """Return each person's median seconds, and who is too fast, and who keeps a machine's time."""
    people = play.votes.people
    if (seconds := _durations(play, gaps)) is None:
        return np.full(people, np.nan), np.zeros(people, bool), np.zeros(people, bool)
    ends = play.count().cumsum()[:-1]
    parts = (own[np.isfinite(own)] for own in np.split(seconds, ends))
    median = np.array([np.median(own) if len(own) else np.nan for own in parts])
    timed = np.isfinite(seconds)
    known = np.where(np.bincount(person[timed], minlength=people) >= _LEAST_TIMED, median, np.nan)
    typical = _quantile(known, 0.5)
    fast = known < min(3, typical / 4)
    if gaps is not None:  # ratings that share a time share one duration
        timed &= (gaps != 0) | (np.diff(seconds, prepend=np.nan) != 0)
    count = np.bincount(person[timed], minlength=people)
    close = timed & (np.abs(seconds - median[person]) <= 0.1 * median[person])
    steady = np.bincount(person[close], minlength=people) / np.where(count >= 30, count, np.nan)
    return median, fast, (steady >= 0.9) & (_quantile(steady, 0.25) < 0.7)


def _never_rests(person: Integers, gaps: Floats | None, people: int) -> Flags:
    found = np.zeros(people, bool)
    if gaps is not None:
        starts = np.flatnonzero(~(going := gaps <= _BREAK))
        lengths = np.add.reduceat(np.where(going, gaps, 0), starts)
        found[person[starts[lengths > _LONGEST_SITTING]]] = True
    return found & (found.mean() <= 0.5)  # where all do, the times are not a clock's


def _in_a_pattern(play: Play, person: Integers, given: Floats) -> Flags:
    answers, rated = play.answer[play.by_person], given.sum(axis=1)
    echoes = [
        np.bincount(person[lag:][answers[lag:] == answers[:-lag]], minlength=len(given)) + lag
        for lag in (2, 3, 4, 5)
    ]
    changes = np.bincount(person[1:][answers[1:] != answers[:-1]], minlength=len(given))
    return (rated >= 30) & (np.max(echoes, axis=0) >= 0.97 * rated) & (changes >= 0.3 * rated)


def flag_people(play: Play) -> pd.DataFrame:
    """Return `others_agreement`, `others_kappa`, `median_seconds` and `flags` for each person."""
    person, gaps, people = play.person[play.by_person], _gaps(play), play.votes.people
    said = _others_say(play)
    theirs = play.by_class(said >= 0, said)
    agreed, kappa, near_chance = _against_others(play, said, theirs)
    given = tally(
        play.person, play.answer - CANNOT_TELL, (people, play.votes.classes - CANNOT_TELL)
    )
    one_answer = _one_answer(play, given, theirs)
    random = near_chance & ~one_answer
    median, fast, steady = _pace(play, person, gaps)
    patterned = _in_a_pattern(play, person, given) & ~(kappa > 0.4)
    raised = np.column_stack(
        [random, one_answer, fast, steady | patterned | _never_rests(person, gaps, people)]
    )
    flags = [" ".join(np.array(FLAGS)[own]) for own in raised]
    return pd.DataFrame(
        {
            "others_agreement": agreed,
            "others_kappa": kappa,
            "median_seconds": median,
            "flags": flags,
        }
    )
