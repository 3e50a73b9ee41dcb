"""Patches whose vectors can be compared: one or more sources, under one encoder."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from landloom.manifold.patches.base import Corners
from landloom.manifold.space import Floats, prepare
from landloom.project.display import TILE, SourceView, tints_of, to_picture
from landloom.project.sources import Source


class _Loaded(NamedTuple):
    ids: list[str]
    corners: Corners | None
    space: Floats
    tints: NDArray[np.uint8]


class Dataset:
    """Rows run through the sources in order, so a new source changes no earlier row.

    Attributes:
        starts: The first row of each source, and lastly the number of rows.
    """

    def __init__(self, dataset_id: int, name: str, sources: list[Source]) -> None:
        self.id, self.name, self.sources = dataset_id, name, sources
        self.starts = np.cumsum([0, *(source.count for source in sources)])
        self._lock, self._loaded = Lock(), list[_Loaded]()
        self._views: dict[int, SourceView] = {}

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def items(self) -> NDArray[np.int64]:
        return np.concatenate(
            [source.first_item + np.arange(source.count) for source in self.sources]
        )

    @cached_property
    def source_of(self) -> NDArray[np.uint16]:
        """The place in `sources` of each row's."""
        return np.repeat(np.arange(len(self.sources), dtype="<u2"), np.diff(self.starts))

    @property
    def is_placed(self) -> bool:
        return any(source.recipe.bounds for source in self.sources)

    def _load(self) -> _Loaded:
        with self._lock:
            if not self._loaded:
                parts = [source.vectors() for source in self.sources]
                places = [
                    np.full((len(p), 4, 2), np.nan) if p.corners is None else p.corners
                    for p in parts
                    if self.is_placed
                ]
                values = np.vstack([p.values for p in parts]) if parts[1:] else parts[0].values
                ids = [name for part in parts for name in part.ids]
                self._loaded.append(
                    _Loaded(
                        ids,
                        np.concatenate(places) if places else None,
                        prepare(values),
                        np.vstack([*map(tints_of, self.sources, parts)]),
                    )
                )
            return self._loaded[0]

    @property
    def ids(self) -> list[str]:
        return self._load().ids

    @property
    def corners(self) -> Corners | None:
        return self._load().corners if self.is_placed else None

    @property
    def space(self) -> Floats:
        return self._load().space

    @property
    def tints(self) -> NDArray[np.uint8]:
        return self._load().tints

    def view(self, place: int) -> SourceView:
        """Return what draws the source at a place in `sources`."""
        if place not in self._views:
            own, corners = slice(*self.starts[place : place + 2]), self.corners
            made = SourceView(
                self.sources[place], self.ids[own], None if corners is None else corners[own]
            )
            self._views.setdefault(place, made)
        return self._views[place]

    def tile(self, zoom: int, x: int, y: int, bands: Sequence[int]) -> Image.Image:
        """Draw a web map's tile; later sources lie on top."""
        canvas = np.zeros((3, TILE, TILE), np.uint8)
        for place, source in enumerate(self.sources):
            if source.recipe.bounds:
                self.view(place).paint(zoom, x, y, bands, canvas)
        return to_picture(canvas)

    def close(self) -> None:
        for view in self._views.values():
            view.close()
