"""Where a dataset's patches came from, and how to read them again after the project has moved."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from landloom.errors import ProjectError, listing
from landloom.geodata.grid import Grid, same_crs
from landloom.geodata.rasters import open_raster
from landloom.imagery import open_image
from landloom.manifold.patches import Patches, PicturePatches, ScenePatches
from landloom.manifold.vectors import Vectors, read_vectors

COPY = "display.tif"
"""A scene's 8-bit copy, in its source's folder."""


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


def spellings(path: str, project: Path) -> list[str]:
    """Return the paths under which a file is found after the project moves, with it or alone."""
    if Path(path).exists():
        with suppress(ValueError):  # on another drive
            whole = Path(path).resolve()
            return [Path(os.path.relpath(whole, project.resolve())).as_posix(), str(whole)]
    return [path]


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

    def _locate(self, names: list[str]) -> str:
        if len(names) == 1:
            return names[0]
        near, whole = self.project / names[0], Path(names[1])
        # Outside the project, a namesake beside its new place must not pass for the original.
        for path in (whole, near) if names[0].startswith("..") else (near, whole):
            if path.exists():
                return str(path)
        raise ProjectError(
            f"The imagery of '{self.name}' is missing. "
            f"Put it back at {whole}, or at {near.resolve()}."
        )

    def open(self, ids: list[str]) -> Patches:
        """Open the user's files again; `ids` are this source's."""
        if self.recipe.kind == "vectors":
            raise ProjectError(f"'{self.name}' has vectors only, and no imagery.")
        paths = [self._locate(names) for names in self.recipe.paths]
        if self.recipe.kind == "pictures":
            return PicturePatches(Path(paths[0]), ids, self.recipe.chosen)
        image, known = open_image(paths, bands=self.recipe.chosen), self.grid()
        same_place = (
            same_crs(image.grid.crs, known.crs) and replace(image.grid, crs=known.crs) == known
        )
        if not same_place or len(image.bands) != len(self.recipe.bands):
            raise ProjectError(
                f"{listing(paths)} is not the imagery that was added as '{self.name}'."
            )
        return ScenePatches(image, self.recipe.side)
