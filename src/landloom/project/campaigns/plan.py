"""A campaign's settings."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from landloom.crowd.rules import StoppingRule
from landloom.project.campaigns.materials import Line, Material, Materials, Name, Prose, Settings

Kind = Literal["game", "interpretation"]
YES, NO = 1, 0
"""The codes of a game's two classes."""
_SATURDAY = 5


class Cycle(Settings):
    """A lesson, some practice with feedback, and then the test points with the new materials."""

    title: Name
    lesson: Prose = ""
    unlocks: list[Material] = []
    practice: Annotated[int, Field(ge=0, le=200)] = 0


class Training(Settings):
    """What people go through before the tasks.

    Attributes:
        cycles: In the usual order.
        orders: For each random group, the cycles' positions from 0 in its order. With none, there
            is one group.
        released: How many cycles may be begun so far, to keep a class in step; by default all.
        pass_mark: The share of the exam that must be right. With none, there is no exam.
        exam_size: The points of one attempt, which the person has never seen.
        practice: The points with feedback before each attempt.
        level: Of the legend, at which answers are marked; by default the finest.
    """

    cycles: Annotated[list[Cycle], Field(max_length=20)] = []
    orders: Annotated[list[list[int]], Field(max_length=20)] = []
    released: Annotated[int, Field(ge=0, le=20)] | None = None
    pass_mark: Annotated[float, Field(gt=0, le=1)] | None = None
    exam_size: Annotated[int, Field(ge=1, le=200)] = 10
    practice: Annotated[int, Field(ge=0, le=200)] = 5
    level: Annotated[int, Field(ge=1, le=20)] | None = None

    @model_validator(mode="after")
    def _check_orders(self) -> Self:
        if any(sorted(order) != list(range(len(self.cycles))) for order in self.orders):
            raise ValueError(f"each order must list the cycles 0 to {len(self.cycles) - 1} once")
        return self

    def cycles_of(self, group: int) -> list[Cycle]:
        """Return the cycles in a group's order."""
        return [self.cycles[place] for place in self.orders[group]] if self.orders else self.cycles


class Plan(Settings):
    """All that an organiser decides, but for the legend and the tasks.

    Attributes:
        question: Shown with every task.
        rule: What counts as yes, or how to choose a class.
        seasons: A label is asked for each. With none, one label is.
        priority: How seasons' labels become one: 'greenest', 'wettest', or codes, the winner first.
        plot_metres: The side of the square on the ground around a task that is a point.
        validation: Whether the tasks are a map's reference sample, and so never train one.
        suggestions: Whether a model's class is shown with each task.
        least: The people who rate every task.
        most: After so many, an unsettled task goes to experts.
        threshold: The confidence that settles a task.
        gold_share: The least share of a person's tasks that is gold, until they have had it all.
        repeat_share: The share that they have answered before.
        lease_minutes: How long a task is kept for someone who does not answer.
        rest_minutes: The length of a sitting after which a rest is suggested.
        timezone: In which a game's week ends, on Friday at midnight.
    """

    name: Name
    kind: Kind = "interpretation"
    question: Line = ""
    rule: Prose = ""
    seasons: Annotated[list[Name], Field(max_length=12)] = []
    priority: Literal["greenest", "wettest"] | list[int] = "greenest"
    plot_metres: Annotated[float, Field(ge=0.1, le=100_000)] = 30
    validation: bool = False
    suggestions: bool = False
    least: Annotated[int, Field(ge=1, le=1_000)] = 3
    most: Annotated[int, Field(ge=1, le=1_000)] = 10
    threshold: Annotated[float, Field(ge=0.5, le=1)] = StoppingRule.threshold
    gold_share: Annotated[float, Field(ge=0.01, le=0.5)] = 0.15
    repeat_share: Annotated[float, Field(ge=0, le=0.3)] = 0.03
    lease_minutes: Annotated[float, Field(gt=0, le=10_080)] = 20
    rest_minutes: Annotated[float, Field(gt=0, le=1_440)] = 40
    timezone: Name = "UTC"
    materials: Materials = Materials()
    training: Training = Training()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.validation and self.suggestions:
            raise ValueError("a validation sample is labelled blind, so suggestions must be off")
        if self.kind == "game" and self.seasons:
            raise ValueError("a game asks one question of a picture, so it has no seasons")
        if len(set(self.seasons)) < len(self.seasons):
            raise ValueError("a season is named twice")
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f"there is no time zone '{self.timezone}'; write one like America/Santiago"
            ) from None
        return self

    @property
    def stopping(self) -> StoppingRule:
        return StoppingRule(self.threshold, self.least, max(self.most, self.least))

    @property
    def labels(self) -> int:
        """How many an answer has."""
        return len(self.seasons) or 1

    def week_of(self, at: float) -> str:
        """Return the Saturday that began the week of a time, as an ISO date."""
        day = datetime.fromtimestamp(at, ZoneInfo(self.timezone)).date()
        return str(day - timedelta((day.weekday() - _SATURDAY) % 7))
