"""What the digests hold. A figure that the answers do not give is None."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import TypeAdapter

Standing = Literal["unrated", "open", "tied", "expert", "settled", "ruled", "gold"]
"""Where a task stands. A tie that more people will not break waits for an 'expert'."""
Share = list[float]
"""An estimate, and the ends of its 95% interval."""


def as_json(figures: Any) -> bytes:
    """Return any of these as it is sent."""
    return TypeAdapter(type(figures)).dump_json(figures)


@dataclass
class PaceFigures:
    """Answers over time, as the start of a span, those to tasks, and those in training.

    Attributes:
        minutes: The last 60 in which there were any.
        hours: Every one in which there were any.
    """

    minutes: list[list[int]]
    hours: list[list[int]]


@dataclass
class ClassFigures:
    """The tasks that have a class: `settled` by the crowd or experts, or only `leading`."""

    code: int
    settled: int
    leading: int


@dataclass
class TaskFigures:
    """The consensus.

    Attributes:
        standings: How many tasks there are of each.
        confidence: How many of the crowd's labels lie in each twentieth, from 0 to 1.
        least: The ratings that open tasks ask for now.
        likely: Those that they will probably take, going by the tasks so far.
    """

    standings: dict[Standing, int]
    classes: list[ClassFigures]
    unclassifiable: int
    confidence: list[int]
    calibrated: bool
    least: int
    likely: int


@dataclass
class PersonFigures:
    """A member's measures. Of someone who is left out, only `gold` is known.

    Attributes:
        gold: How often their first answer to a gold task was right, of `gold_tasks`.
        majority: How often they agree with it.
        itself: How often they repeat their own first answer.
        seconds: The median for a task.
    """

    member: int
    gold: Share | None
    gold_tasks: int
    majority: Share | None
    itself: Share | None
    seconds: float | None
    flags: list[str]


@dataclass
class CrowdStep:
    """Something to do, why, and what it is `about`."""

    about: Literal["gold", "people", "training"]
    step: str
    why: str


@dataclass
class CrowdFigures:
    """The measures of everyone together, as in `PersonFigures`, with Fleiss' kappa."""

    gold: Share | None
    majority: Share | None
    itself: Share | None
    kappa: Share | None
    seconds: float | None
    steps: list[CrowdStep]
    people: list[PersonFigures]
