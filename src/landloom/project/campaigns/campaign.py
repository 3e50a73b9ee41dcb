"""A campaign, and the things that its modules pass to one another."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from landloom.errors import CampaignError, counted
from landloom.legend import Legend
from landloom.project.campaigns.plan import Plan
from landloom.project.store import Store

State = Literal["draft", "open", "paused", "closed"]
Use = Literal["work", "gold", "test", "exam", "practice"]
"""Gold is mixed into the work unseen. The last three are points for training."""
Phase = Literal["practice", "test", "exam", "work"]
Choice = int | Literal["maybe", "cannot-tell"]
FOLDER = "campaigns"
chance = random.Random()
"""Behind every order, group and mix, so that a simulation can seed it."""


@dataclass(frozen=True, eq=False)
class Campaign:
    """A campaign as it stood when it was read.

    Attributes:
        legend: Its own copy, which edits of the project's classes leave alone.
        origin: Where the tasks came from.
        folder: Of its pictures.
        revision: Changes whenever any of this does.
    """

    id: int
    state: State
    plan: Plan
    legend: Legend
    origin: dict[str, Any]
    folder: Path
    revision: str
    store: Store

    def check_choices(self, choices: Sequence[Choice]) -> None:
        """Refuse an answer that does not fit the seasons or the legend."""
        if len(choices) != self.plan.labels:
            raise CampaignError(f"An answer has {counted(self.plan.labels, 'choice')}.")
        if any(isinstance(choice, int) and choice not in self.legend for choice in choices):
            raise CampaignError("This class is not in the campaign's legend.")

    def is_right(self, choices: Sequence[Choice], gold: Sequence[int]) -> bool:
        """Whether every choice lies within the right class, at the level that is marked."""
        legend, level = self.legend, self.plan.training.level or self.legend.depth
        return all(
            isinstance(choice, int)
            and legend[legend.roll_up(right, level)] in legend.lineage(choice)
            for choice, right in zip(choices, gold, strict=True)
        )


@dataclass(frozen=True)
class NewTask:
    """A task to store: a place, a picture or both. The table `tasks` describes the fields.

    Attributes:
        expected: Its likely class, if known. It only balances the order, and is not stored.
    """

    name: str
    lon: float | None = None
    lat: float | None = None
    use: Use = "work"
    gold: list[int] | None = None
    note: str = ""
    outline: dict[str, Any] | None = None
    picture: str | None = None
    item_id: int | None = None
    suggestion: int | None = None
    expected: int | None = None
    extra: dict[str, Any] = field(default_factory=dict)
