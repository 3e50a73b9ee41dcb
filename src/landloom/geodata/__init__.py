"""Grids, windows, and reading and writing rasters, vectors and tables."""
