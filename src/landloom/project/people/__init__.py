"""The people of a project: their accounts, invitations and data."""
