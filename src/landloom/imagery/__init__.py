"""Imagery: named bands on one grid, assembled from files as people have them."""

from landloom.imagery.dating import open_series
from landloom.imagery.image import Image
from landloom.imagery.opening import ImageSource, open_image
from landloom.imagery.series import Series

__all__ = ["Image", "ImageSource", "Series", "open_image", "open_series"]
