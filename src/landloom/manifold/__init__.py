"""Patches, their vectors, layouts of those, and the guide that spreads a few labels to all."""

from landloom.manifold.guide import Guide
from landloom.manifold.layouts import layout

__all__ = ["Guide", "layout"]
