"""Campaigns: tasks that people answer, and the labels that come of it."""
