"""Tasks as they were read, before they have answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from landloom.errors import CampaignError, listing
from landloom.geodata.tables import cell_text, column_key, find_column
from landloom.project.campaigns.campaign import NewTask


@dataclass
class Batch:
    """Rows of a file, photographs or patches.

    Attributes:
        name: What to call them in messages.
        kind: 'sample', 'points', 'photographs', 'selection' or, for rows with no place, 'table'.
        columns: The keys of the tasks' `extra`, in the file's order.
        id: The column that named the tasks, if one did.
        origin: What else to record of where they came from.
        imagery: The entries that patches were cut from.
        plot_metres: The size of a point's plot, where the file tells it.
    """

    name: str
    kind: str
    tasks: list[NewTask]
    columns: list[str]
    id: str | None = None
    origin: dict[str, Any] = field(default_factory=dict)
    imagery: list[int] = field(default_factory=list)
    plot_metres: float | None = None

    def cells(self, wanted: str) -> list[str]:
        """Return a column as text."""
        column = choose_column(self.columns, wanted, self.name)
        return [cell_text(task.extra.get(column)) for task in self.tasks]


def choose_column(columns: Sequence[str], wanted: str, owner: str) -> str:
    """Return the column that someone named, whatever its case."""
    found = wanted if wanted in columns else find_column(columns, [column_key(wanted)])
    if not found:
        known = listing(columns, 30) or "no columns"
        raise CampaignError(f"There is no column '{wanted}' in {owner}, which has {known}.")
    return found


def quoted(names: Iterable[object], most: int = 6) -> str:
    """List tasks or cells in a message."""
    return listing((f"'{str(name)[:80]}'" for name in names), most)
