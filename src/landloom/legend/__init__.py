"""The tree of land-cover classes that labels, maps and estimates share."""

from landloom.legend.tree import MAX_CLASSES, LandClass, Legend, name_key

__all__ = ["MAX_CLASSES", "LandClass", "Legend", "name_key"]
