"""Imagery: named bands on one grid, assembled from files as people have them."""

from landloom.imagery.assemble import ImageSource, open_image
from landloom.imagery.image import Image

__all__ = ["Image", "ImageSource", "open_image"]
