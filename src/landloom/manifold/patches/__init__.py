"""Small pictures to label: squares cut from a scene, or the files in a folder."""

from landloom.manifold.patches.base import Chip, Patches
from landloom.manifold.patches.opening import open_patches
from landloom.manifold.patches.pictures import PicturePatches
from landloom.manifold.patches.scenes import ScenePatches

__all__ = ["Chip", "Patches", "PicturePatches", "ScenePatches", "open_patches"]
