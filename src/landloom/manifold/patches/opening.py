"""Telling a scene from a folder of pictures."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np

from landloom.errors import ImageryError, OptionError
from landloom.geodata.grid import LON_LAT, Grid
from landloom.geodata.rasters import grid_if_placed, open_raster
from landloom.imagery import ImageSource, open_image
from landloom.imagery.folders import has_rasters
from landloom.imagery.sources import holds_products
from landloom.manifold.patches.base import Patches
from landloom.manifold.patches.pictures import RASTERS, PicturePatches, list_pictures
from landloom.manifold.patches.scenes import DEFAULT_SIZE, ScenePatches
from landloom.manifold.space import spread_over

Kind = Literal["scene", "pictures"]
_LARGEST_CHIP = 512


def _grids(folder: Path, names: Sequence[str]) -> list[Grid]:
    grids = []
    for index in spread_over(len(names), 12):
        with suppress(ImageryError), open_raster(folder / names[index]) as dataset:
            grids.append(grid_if_placed(dataset))
    return [grid for grid in grids if grid]


def _is_scene(folder: Path, names: Sequence[str]) -> bool:
    """A scene's files are placed on the globe, and either large or all in one place."""
    rasters = [name for name in names if name.lower().endswith(RASTERS)]
    if not names:
        return has_rasters(folder)
    if len(names) - len(rasters) > max(10, len(rasters)):  # more than a scene's previews
        return False
    if not (grids := _grids(folder, [name for name in rasters if "/" not in name] or rasters)):
        return False
    boxes = np.array([grid.bounds(LON_LAT) for grid in grids])
    together = (boxes[:, :2].max(axis=0) < (boxes[:, :2] + boxes[:, 2:]).min(axis=0) / 2).all()
    return together or max(max(grid.width, grid.height) for grid in grids) > _LARGEST_CHIP


def open_patches(
    source: ImageSource | Patches,
    *,
    size: int | None = None,
    kind: Kind | None = None,
    bands: Sequence[str] | None = None,
    rgb: Sequence[str | int] | None = None,
) -> Patches:
    """Open a scene or a folder of pictures. Almost no pixels are read.

    Args:
        source: What `open_image` takes, or a folder of pictures or small GeoTIFFs.
        size: The width of a scene's patches in pixels; 64 by default.
        kind: 'scene' or 'pictures', if a folder is taken for the wrong one.
        bands: Keep only these.
        rgb: The bands that are red, green and blue, if their names do not say.
    """
    if isinstance(source, Patches):
        return source
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    folder = Path(source) if isinstance(source, str | os.PathLike) else None
    folder = folder if folder and folder.is_dir() else None
    if folder and not kind and holds_products(folder):
        folder = None
    if kind not in (None, "scene", "pictures") or (kind == "pictures" and not folder):
        raise OptionError("The kind is 'scene', or 'pictures' for one folder of them.")
    names = list_pictures(folder) if folder and kind != "scene" else []
    patches: Patches
    if folder and (kind == "pictures" or (not kind and not _is_scene(folder, names))):
        if size:
            raise OptionError(
                f"{folder} seems to hold pictures, which are not cut. Leave out --size or, "
                "if they are the tiles of a scene, add --kind scene."
            )
        patches = PicturePatches(folder.absolute(), names, bands)
    else:
        size = DEFAULT_SIZE if size is None else size
        patches = ScenePatches(open_image(source, bands=bands), size)
    patches.set_rgb(rgb)
    return patches
