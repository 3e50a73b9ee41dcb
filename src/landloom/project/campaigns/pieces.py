"""Reading millions of a campaign's rows without holding them all."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Select, Table, func, select

from landloom.project.campaigns.campaign import Campaign

SPAN = 50_000


class Piece(NamedTuple):
    """The rows with ids up to `reached`, on the way to `end`."""

    rows: list[Any]
    reached: int
    end: int


def in_pieces(
    campaign: Campaign, table: Table, query: "Select[*tuple[Any, ...]]", after: int = 0
) -> Iterator[Piece]:
    """Run a query on the campaign's rows that are there now, a span of ids at a time.

    Writers take turns, so no row can appear later with a lower id. With both ends of the span, and
    "+ 0", no database is tempted away from the index of ids.
    """
    ids, store = table.c.id, campaign.store
    query = query.where(table.c.campaign_id + 0 == campaign.id)
    end = store.rows(select(func.max(ids)))[0][0] or 0
    for start in range(after, end, SPAN):
        reached = min(start + SPAN, end)
        yield Piece(store.rows(query.where(ids > start, ids <= reached)), reached, end)
