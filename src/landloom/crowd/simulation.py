"""A simulated crowd, whose truth is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landloom.crowd.ratings import Floats, Integers
from landloom.crowd.reading.answers import Wording, class_key
from landloom.errors import OptionError, check_range, counted, listing

MAX_RATINGS = 20_000_000
_START = pd.Timestamp("2025-01-06 09:00")
_SITTING, _TO_LEARN = 200, 100  # ratings


@dataclass(frozen=True)
class Crowd:
    """How simulated people behave.

    Attributes:
        people: How many.
        skill: A typical person's accuracy on an ordinary task, once practised and while fresh.
        spread: The standard deviation of skill between people, in log-odds.
        bias: The mean share of a person's answers that go to a favourite class, whatever they see.
        shared_error: The share of the first class's tasks that look like the second class. All but
            the `keen` see the second class there.
        keen: The share of people who are not deceived.
        hard: The share of tasks on which everyone is near chance.
        learning: The log-odds that a newcomer lacks, which fade over some 100 ratings.
        fatigue: The log-odds lost by the end of a sitting of 200 ratings.
        activity: The standard deviation of the logarithm of a person's number of ratings.
        maybe: The share of 'maybe' on ordinary tasks; on hard ones it is four times that.
        repeats: The share of ratings that show a person one of their tasks again.
        careless: The share of people who answer at random, and in haste.
    """

    people: int = 50
    skill: float = 0.85
    spread: float = 0.6
    bias: float = 0.03
    shared_error: float = 0
    keen: float = 0.2
    hard: float = 0.1
    learning: float = 0.4
    fatigue: float = 0.2
    activity: float = 1
    maybe: float = 0.02
    repeats: float = 0.02
    careless: float = 0.04

    def __post_init__(self) -> None:
        check_range("The number of people", self.people, 1, 100_000)
        check_range("The skill", self.skill, 0.01, 0.999)
        check_range("The share of maybe", self.maybe, 0, 0.25)
        for name in ("bias", "shared_error", "keen", "hard", "repeats", "careless"):
            check_range(
                f"The share '{name}'", getattr(self, name), 0, 0.9 if name == "repeats" else 1
            )
        for name in ("spread", "learning", "fatigue", "activity"):
            check_range(f"The {name}", getattr(self, name), 0, 5)


class Simulated(NamedTuple):
    """`ratings` (task, person, label, time, seconds), `truth` (task, label), and `people`."""

    ratings: pd.DataFrame
    truth: pd.DataFrame
    people: pd.DataFrame


def _assign(
    activity: Floats, sizes: Integers, random: np.random.Generator
) -> tuple[Integers, Integers]:
    """Give each task different people, the active ones more often."""
    people, parts = len(activity), []
    step, most = max(1, 4_000_000 // people), int(sizes.max())
    for start in range(0, len(sizes), step):
        own = sizes[start : start + step]
        arrival = random.standard_exponential((len(own), people), "f") / activity.astype("f")
        first = np.argpartition(arrival, most - 1, axis=1)[:, :most]
        first = np.take_along_axis(first, np.take_along_axis(arrival, first, 1).argsort(1), 1)
        parts.append(first[np.arange(most) < own[:, None]])
    return np.repeat(np.arange(len(sizes)), sizes), np.concatenate(parts)


def _odds(crowd: Crowd, own: Floats, done: Integers) -> Floats:
    tired = crowd.fatigue * (done % _SITTING) / _SITTING
    return own - crowd.learning * np.exp(-done / _TO_LEARN) - tired


def _clock(person: Integers, done: Integers, seconds: Floats, random: np.random.Generator) -> Any:
    rests = np.where(done % _SITTING == 0, random.uniform(3_600, 86_400, len(done)), 0)
    elapsed = pd.Series(seconds + rests).groupby(person).cumsum().to_numpy()
    return _START + pd.to_timedelta(elapsed.round().astype(np.int64), "s")


def simulate_crowd(
    truth: int | Sequence[Any] | pd.Series = 1_000,
    ratings: float = 5,
    crowd: Crowd | None = None,
    *,
    classes: int | Sequence[Any] = 2,
    gold: int = 0,
    seed: int = 0,
) -> Simulated:
    """Have a simulated crowd rate some tasks.

    Args:
        truth: The number of tasks, whose classes are equally common; or each one's class.
        ratings: The mean number for a task, repeats included.
        crowd: The people.
        classes: With a number of tasks: how many classes, or their labels.
        gold: Everyone rates this many of the first tasks, as a campaign's gold tasks.
        seed: Equal seeds give equal crowds.
    """
    crowd, random = crowd or Crowd(), np.random.default_rng(abs(seed))
    if isinstance(truth, int):
        check_range("The number of tasks", truth, 1, MAX_RATINGS)
        labels = np.arange(1, classes + 1) if isinstance(classes, int) else np.array(classes)
        check_range("The number of classes", len(labels), 2, 250)
        if len(set(map(class_key, labels))) < len(labels):
            raise OptionError(f"Two of the classes are one: {listing(labels)}.")
        true, names = random.integers(len(labels), size=truth), np.arange(1, truth + 1)
    else:
        true, labels = pd.factorize(pd.Series(truth), sort=True)
        names = truth.index if isinstance(truth, pd.Series) else np.arange(1, len(true) + 1)
    # A given truth may have tasks that nobody can tell.
    doubts = [
        x for x in labels if x == "maybe" or (isinstance(truth, int) and Wording().kind(str(x)))
    ]
    if doubts:
        raise OptionError(f"'{doubts[0]}' is read as doubt, and not as a class. Use another name.")
    if not 1 <= ratings <= crowd.people:
        raise OptionError(
            f"A task cannot get {ratings:g} ratings from {counted(crowd.people, 'person')}. "
            "It needs at least one, each from another person."
        )
    check_range("The number of gold tasks", gold, 0, len(true))
    if (total := round(len(true) * ratings)) + gold * crowd.people > MAX_RATINGS:
        raise OptionError(f"At most {MAX_RATINGS:,} ratings can be simulated.")
    # The same seed gives the same people whatever they are asked, so that plans compare.
    people = _people(crowd, len(labels), np.random.default_rng([abs(seed), 1]))
    firsts = max(len(true), round(total * (1 - crowd.repeats)))
    sizes = random.permutation(np.diff(np.arange(len(true) + 1) * firsts // len(true)))
    task, person = _assign(
        people["activity"].to_numpy(), sizes[gold:] if gold < len(true) else sizes[:1] * 0, random
    )
    task = np.append(task + gold, np.repeat(np.arange(gold), crowd.people))
    person = np.append(person, np.tile(np.arange(crowd.people), gold))
    order = random.permutation(
        np.append(np.arange(len(task)), random.integers(len(task), size=total - firsts))
    )
    table = _play(crowd, people, true, len(labels), task[order], person[order], random)
    answers = [*np.asarray(labels).tolist(), "maybe"]
    table = table.assign(
        task=np.asarray(names)[table["task"]],
        person=pd.Categorical.from_codes(table["person"], people["person"]),
        label=pd.Categorical.from_codes(table["label"], answers),
    )
    return Simulated(
        table, pd.DataFrame({"task": names, "label": np.asarray(labels)[true]}), people
    )


def _people(crowd: Crowd, classes: int, random: np.random.Generator) -> pd.DataFrame:
    def some(share: float) -> Any:
        return random.permutation(crowd.people) < round(share * crowd.people)

    digits = len(str(crowd.people))
    return pd.DataFrame(
        {
            "person": [f"simulated-{n:0{digits}}" for n in range(1, crowd.people + 1)],
            "skill": expit(random.normal(logit(crowd.skill), crowd.spread, crowd.people)),
            "bias": random.exponential(crowd.bias, crowd.people).clip(0, 1),
            "favourite": random.integers(classes, size=crowd.people),
            "keen": some(crowd.keen),
            "careless": some(crowd.careless),
            "activity": random.lognormal(0, crowd.activity, crowd.people),
            "pace": random.lognormal(np.log(6), 0.3, crowd.people),
        }
    )


def _play(
    crowd: Crowd,
    people: pd.DataFrame,
    true: Integers,
    classes: int,
    task: Integers,
    person: Integers,
    random: np.random.Generator,
) -> pd.DataFrame:
    def chance(share: Any) -> Any:
        return random.random(len(task)) < share

    def own(trait: str) -> Any:
        return people[trait].to_numpy()[person]

    hard = (random.random(len(true)) < crowd.hard)[task]
    deceptive = (random.random(len(true)) < crowd.shared_error) & (true == 0)
    seen = np.where(deceptive[task] & ~own("keen"), 1, true[task])
    done = pd.Series(person).groupby(person).cumcount().to_numpy()
    right = expit(_odds(crowd, logit(own("skill")), done))
    right = np.where(hard, 1 / classes + (right - 1 / classes) / 4, right)
    right = np.where(own("careless"), 1 / classes, right)
    label = np.where(
        chance(right), seen, (seen + random.integers(1, max(classes, 2), len(task))) % classes
    )
    label = np.where(chance(own("bias")), own("favourite"), label)
    label = np.where(chance(crowd.maybe * (1 + 3 * hard)), classes, label)
    pace = own("pace") * (1 + hard) * np.where(own("careless"), 0.12, 1)
    seconds = (pace * random.lognormal(0, 0.5, len(task))).round(1)
    time = _clock(person, done, seconds, random)
    rows = {"task": task, "person": person, "label": label, "time": time, "seconds": seconds}
    return pd.DataFrame(rows).sort_values("time", kind="stable", ignore_index=True)
