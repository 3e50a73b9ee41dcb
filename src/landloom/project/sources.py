"""Where a dataset's patches came from, and how to read them again after the project has moved."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from landloom.errors import ProjectError, listing
from landloom.geodata.grid import Grid, same_crs
from landloom.geodata.rasters import open_raster
from landloom.imagery import Image, open_image, open_series
from landloom.imagery.series import Series
from landloom.manifold.patches import Patches, PicturePatches, ScenePatches
from landloom.manifold.vectors import Vectors, read_vectors

COPY = "display.tif"
"""A scene's 8-bit copy, in its source's folder."""
_FILE_OPTIONS = ("timeline", "dem")


@dataclass(frozen=True)
class Recipe:
    """What is stored about a source.

    Attributes:
        kind: 'vectors' has no imagery.
        folder: Its own files, inside the project.
        paths: Each of the user's files or folders, as a path from the project and as a whole one.
        chosen: The bands that were asked for, if not all.
        bands: Their names.
        rgb: The positions of red, green and blue.
        side: The width of a patch, in pixels.
        dtype: Of the values.
        stretch: The fields of a `Stretch`; None for pictures that are shown as they are.
        bounds: West, south, east and north, in degrees.
        encoder: Its name; empty for vectors made elsewhere.
        reading: Other options for opening the imagery, as `spell_reading` stores them.
        scene: If the paths are a series, which of its `scene_keys`.
    """

    kind: Literal["scene", "pictures", "vectors"]
    folder: str
    paths: list[list[str]]
    chosen: list[str] | None = None
    bands: tuple[str, ...] = ()
    rgb: tuple[int, ...] = ()
    side: int = 0
    dtype: str = ""
    stretch: tuple[list[float], list[float], float] | None = None
    bounds: list[float] | None = None
    encoder: str = ""
    reading: dict[str, Any] = field(default_factory=dict)
    scene: str | None = None


def spellings(path: str, project: Path) -> list[str]:
    """Return the paths under which a file is found after the project moves, with it or alone."""
    if Path(path).exists():
        with suppress(ValueError):  # on another drive
            whole = Path(path).resolve()
            return [Path(os.path.relpath(whole, project.resolve())).as_posix(), str(whole)]
    return [path]


def _places(names: list[str], project: Path) -> list[Path]:
    near, whole = project / names[0], Path(names[-1])
    # Outside the project, a namesake beside its new place must not pass for the original.
    return [whole, near] if names[0].startswith("..") else [near, whole]


def locate(names: list[str], project: Path, owner: str) -> str:
    """Return where a file with these `spellings` is now."""
    if len(names) == 1:
        return names[0]
    if found := next(filter(Path.exists, _places(names, project)), None):
        return str(found)
    places = ", or at ".join(dict.fromkeys([names[1], str((project / names[0]).resolve())]))
    raise ProjectError(f"The imagery of '{owner}' is missing. Put it back at {places}.")


def spell_reading(reading: Mapping[str, Any], project: Path) -> dict[str, Any]:
    """Return reading options as they are stored, with the `spellings` of the files among them."""
    return {
        key: {"file": spellings(os.fspath(value), project)}
        if key in _FILE_OPTIONS and isinstance(value, str | os.PathLike)
        else value
        for key, value in reading.items()
        if value is not None
    }


def locate_reading(stored: Mapping[str, Any], project: Path, owner: str) -> dict[str, Any]:
    """Undo `spell_reading`."""
    return {
        key: locate(value["file"], project, owner)
        if key in _FILE_OPTIONS and isinstance(value, dict)
        else value
        for key, value in stored.items()
    }


def shown_reading(stored: Mapping[str, Any], project: Path) -> dict[str, Any]:
    """Undo `spell_reading` for a form, which must open even if a file is missing."""
    try:
        return locate_reading(stored, project, "")
    except ProjectError:
        return {k: v["file"][-1] if isinstance(v, dict) else v for k, v in stored.items()}


def scene_keys(series: Series) -> list[str]:
    """Name each scene by its time, which holds when dates are added; failing that, by number."""
    counts = Counter(series.times)
    return [
        time.isoformat() if time and counts[time] == 1 else f"number {number}"
        for number, time in enumerate(series.times, start=1)
    ]


def open_scene(paths: Sequence[Any], reading: Mapping[str, Any], key: str | None) -> Image:
    """Open an image or, given one of its `scene_keys`, a scene of a series."""
    if key is None:
        return open_image(paths, **reading)
    series = open_series(paths, **reading)
    if key not in (keys := scene_keys(series)):
        raise ProjectError(f"{listing(paths)} does not hold the scene {key}.")
    return series.scenes[keys.index(key)]


@dataclass(frozen=True)
class Source:
    """A scene, a folder of pictures or a file of vectors, in a project."""

    id: int
    name: str
    first_item: int
    count: int
    recipe: Recipe
    project: Path

    @property
    def folder(self) -> Path:
        return self.project / self.recipe.folder

    def vectors(self) -> Vectors:
        return read_vectors(self.folder / "vectors.parquet")

    def grid(self) -> Grid:
        """Return the grid of a scene."""
        with open_raster(self.folder / COPY) as copy:
            return Grid.of(copy)

    def open(self, ids: list[str]) -> Patches:
        """Open the user's files again; `ids` are this source's."""
        if self.recipe.kind == "vectors":
            raise ProjectError(f"'{self.name}' has vectors only, and no imagery.")
        paths = [locate(names, self.project, self.name) for names in self.recipe.paths]
        if self.recipe.kind == "pictures":
            return PicturePatches(Path(paths[0]), ids, self.recipe.chosen)
        reading = {"bands": self.recipe.chosen}
        reading |= locate_reading(self.recipe.reading, self.project, self.name)
        image, known = open_scene(paths, reading, self.recipe.scene), self.grid()
        same_place = (
            same_crs(image.grid.crs, known.crs) and replace(image.grid, crs=known.crs) == known
        )
        if not same_place or len(image.bands) != len(self.recipe.bands):
            raise ProjectError(
                f"{listing(paths)} is not the imagery that was added as '{self.name}'."
            )
        return ScenePatches(image, self.recipe.side)
