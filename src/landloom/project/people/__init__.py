"""The people of a project: their accounts, invitations and data."""

from landloom.project.people import tables

__all__ = ["tables"]  # whoever has the project's metadata has these too
