"""Bands that are computed: indices, expressions, texture, terrain, and summaries through time."""
