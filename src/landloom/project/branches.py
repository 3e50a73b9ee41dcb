"""Some or all of a dataset's patches, with labels and layouts of their own."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from landloom.errors import NotFoundError
from landloom.geodata.windows import Execution
from landloom.manifold.neighbours import NeighbourCache
from landloom.manifold.space import Rows, prepare
from landloom.manifold.spreading import Spreader
from landloom.project.datasets import Dataset
from landloom.project.history import History, Labels
from landloom.project.store import Store


class Branch:
    """A dataset's root holds all its patches; any other starts as a copy of part of its parent.

    Attributes:
        in_parent: The parent's row for each row.
        members: The dataset's row for each row.
        base: The parent's version when the branch was made.
        advice: Recent suggestions, by version.
    """

    def __init__(
        self, store: Store, record: Any, dataset: Dataset, parent: "Branch | None"
    ) -> None:
        self.store, self.dataset, self.parent = store, dataset, parent
        self.id: int = record.id
        self.name: str = record.name
        self.base: int = record.base
        self.in_parent: Rows = np.frombuffer(record.members or b"", "<i4")
        self.members: Rows = parent.members[self.in_parent] if parent else np.arange(len(dataset))
        start = (
            parent.history.state(self.base).take(self.in_parent)
            if parent
            else Labels.of(len(dataset))
        )
        self.history: History = History(store, self.id, dataset.items[self.members], start)
        self.advice: dict[int, Any] = {}
        self._spreader: Spreader | None = None
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def patches(self) -> NeighbourCache:
        space = self.dataset.space
        return NeighbourCache(prepare(space[self.members]) if self.parent else space)

    @property
    def has_spreader(self) -> bool:
        return self._spreader is not None

    def spreader(self, execution: Execution | None = None) -> Spreader:
        with self._lock:
            if self._spreader is None:
                self._spreader = Spreader(self.patches, execution or Execution())
            return self._spreader

    def checked(self, rows: Sequence[int]) -> Rows:
        """Return rows as an array, or refuse one that the branch does not have."""
        if len(rows) and not 0 <= min(rows) <= max(rows) < len(self):
            raise NotFoundError(f"This branch has the rows 0 to {len(self) - 1:,}.")
        return np.array(rows, np.int64)

    def thumbnails(self, rows: Sequence[int], bands: Sequence[int], side: int) -> Image.Image:
        """Return the pictures of some rows, one below the other."""
        members, dataset = self.members[self.checked(rows)], self.dataset
        strip, places = Image.new("RGBA", (side, side * len(rows))), dataset.source_of[members]
        for place in np.unique(places).tolist():
            own = np.flatnonzero(places == place)
            pictures = dataset.view(place).thumbnails(
                members[own] - dataset.starts[place], bands, side
            )
            for index, picture in zip(own.tolist(), pictures, strict=True):
                strip.paste(picture, (0, side * index))
        return strip
