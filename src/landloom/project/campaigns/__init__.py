"""Campaigns: tasks that people answer, and the labels that come of it."""

from landloom.project.campaigns import tables as tables
from landloom.project.campaigns.experts import tables as _expert_tables  # noqa: F401 (registers them)
