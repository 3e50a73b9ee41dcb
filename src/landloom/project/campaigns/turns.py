"""What passes between a campaign and someone who answers it. Nothing here tells gold apart."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from landloom.project.campaigns.campaign import Choice, Phase
from landloom.project.campaigns.materials import Line, Material, Name, Settings

Stage = Literal[
    Phase, "lesson", "held", "failed", "waiting", "finished", "paused", "closed", "excluded"
]
"""'held' until the organiser releases a cycle; 'waiting' while more tasks may yet come."""
Point = tuple[float, float]


class Measure(Settings):
    """What a tool gave, and the points clicked: in degrees, or in a photograph's pixels."""

    tool: Literal["count", "outline", "length", "area", "brightness", "height", "volume"]
    value: float | None = None
    unit: Annotated[str, Field(max_length=20)] = ""
    points: Annotated[list[Point], Field(max_length=2_000)] = []
    view: Line = ""
    captured: Line = ""


class Seen(Settings):
    """A view that was on the screen, and when its picture was taken."""

    view: Name
    captured: Line = ""


class Answer(Settings):
    """A person's answer. Sending it again changes nothing.

    Attributes:
        choices: One for each season.
        confidence: From 1, a guess, to 5, certain.
        seconds: For which the task was on the screen.
    """

    ticket: Annotated[int, Field(ge=0, lt=2**53)]
    choices: Annotated[list[Choice], Field(min_length=1, max_length=12)]
    confidence: Annotated[int, Field(ge=1, le=5)] | None = None
    seconds: Annotated[float, Field(ge=0, le=1e8)] | None = None
    comment: Line = ""
    measures: Annotated[list[Measure], Field(max_length=20)] = []
    seen: Annotated[list[Seen], Field(max_length=100)] = []


@dataclass(frozen=True)
class Ticket:
    """A task, as one person knows it. `number` counts their own tasks."""

    ticket: int
    number: int
    suggestion: int | None


@dataclass(frozen=True)
class Lesson:
    """What a cycle begins with."""

    title: str
    text: str
    unlocks: list[Material]


@dataclass(frozen=True)
class Turn:
    """What a person is to do now.

    Attributes:
        tickets: All that they hold, in the order to show them.
        materials: Those that they have unlocked.
        lesson: Of the cycle that they are in.
        step: That cycle's place from 0, of `steps`.
        done: The answers so far, of `total` in a phase of training.
        marks: The share that was right in each exam, which needs `pass_mark`.
        points: In the game, overall and this week, with the bonus.
        rest: Whether the sitting has been long.
        hasty: Whether the last answers were too quick for a look. They are kept.
    """

    stage: Stage
    tickets: list[Ticket]
    materials: list[Material]
    lesson: Lesson | None
    step: int
    steps: int
    done: int
    total: int | None
    marks: list[float]
    pass_mark: float | None
    points: int
    week_points: int
    rest: bool
    hasty: bool


@dataclass(frozen=True)
class Feedback:
    """The right codes of a practice point, and why."""

    right: bool
    gold: list[int]
    note: str


@dataclass(frozen=True)
class Receipt:
    """Says that an answer is on the disk. `bonus` is for earlier answers, and comes in batches."""

    turn: Turn
    points: int = 0
    bonus: int = 0
    feedback: Feedback | None = None
