"""A project: a movable folder with patches, their labels and history, branches and layouts."""

from landloom.project.project import Project

__all__ = ["Project"]
