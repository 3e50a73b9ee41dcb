"""Analyses that take too long for a request. The server asks, and the watcher makes them."""

from typing import TYPE_CHECKING

from landloom.project.campaigns.campaign import Campaign

if TYPE_CHECKING:
    from landloom.project.campaigns.ledger import Ledger


def wanted_digests(campaign: Campaign) -> list[str]:
    """Return the kinds that someone has asked for lately."""
    return []


def make_digest(campaign: Campaign, kind: str, ledger: "Ledger") -> None:
    """Work one out and store it. `ledger` is the watcher's, of the phase 'work'."""
