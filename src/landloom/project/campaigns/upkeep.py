"""What the watcher does: work out again whatever new answers have outdated."""

import logging
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Table, func, select

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.digests import make_digest, wanted_digests
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.registry import Campaigns
from landloom.project.campaigns.settling import settle
from landloom.project.campaigns.tray import any_overdue, expire_leases
from landloom.project.store import Store

_REST = 4  # times as long as some work took, before it is done again
_LARGE = 100_000  # ratings or tasks
_AFTER_FAILURE, _KEPT = 30, 1_800  # seconds; a ledger may take a gigabyte


def _give_way() -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))  # of this thread alone


class _Newest:
    """Each campaign's last row in a table, of those added since the start."""

    def __init__(self, store: Store, table: Table) -> None:
        self._store, self._columns, self.ids = store, table.c, dict[int, int]()
        self.last = store.rows(select(func.max(table.c.id)))[0][0] or 0

    def update(self) -> None:
        columns = self._columns
        added = select(columns.campaign_id, columns.id).where(columns.id > self.last)
        self.ids.update(map(tuple, self._store.rows(added.order_by(columns.id))))
        self.last = max([self.last, *self.ids.values()])


class Upkeep:
    """Repeats work only when its input has changed, and for at most a fifth of the time."""

    def __init__(self, store: Store) -> None:
        self._store, self._campaigns = store, Campaigns(store)
        self._newest = [_Newest(store, table) for table in (tables.ratings, tables.tasks)]
        self._idler = ThreadPoolExecutor(1, initializer=_give_way)
        self._done: dict[tuple[int, str], tuple[object, float]] = {}
        self._ledgers: dict[int, tuple[Ledger, float]] = {}

    def _aside(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """Long work takes only idle time. Writing must not, or answers would wait for it."""
        if max(newest.last for newest in self._newest) < _LARGE:
            return work(*arguments)
        return self._idler.submit(work, *arguments).result()

    def _mark(self, campaign: Campaign) -> object:
        """Return what differs whenever the consensus may."""
        ratings, members = tables.ratings.c, tables.members.c
        undone = select(func.count()).where(ratings.campaign_id == campaign.id, ratings.withdrawn)
        left_out = select(members.id).where(members.campaign_id == campaign.id, members.excluded)
        added = [newest.ids.get(campaign.id) for newest in self._newest]
        return campaign.revision, added, self._store.rows(undone), {*self._store.rows(left_out)}

    def _run(
        self, campaign: Campaign, kind: str, mark: object, work: Callable[..., object]
    ) -> object:
        """Return the mark that the work's last result rests on."""
        last, due = self._done.get(key := (campaign.id, kind), (None, 0))
        if mark == last or time.monotonic() < due:
            return last
        ledger = self._ledgers.get(campaign.id, (None,))[0] or Ledger(campaign)
        start = time.process_time()
        try:
            work(ledger, aside=self._aside)
            # The first time includes reading everything, and loading the code.
            rest = _REST * (time.process_time() - start) * (key in self._done)
        except Exception:
            logging.getLogger(__name__).exception("The %s of %s failed", kind, campaign.plan.name)
            mark, rest = None, _AFTER_FAILURE
        now = time.monotonic()
        self._done[key], self._ledgers[campaign.id] = (mark, now + rest), (ledger, now + _KEPT)
        return mark

    def go_round(self) -> None:
        """Settle every campaign that has been opened, and make the digests that are asked for."""
        if any_overdue(self._store, time.time()):
            with self._store.writing() as connection:
                expire_leases(connection, time.time())
        for newest in self._newest:
            newest.update()
        for campaign in (own for own in self._campaigns.all() if own.state != "draft"):
            mark = self._mark(campaign)
            settled = self._run(campaign, "consensus", mark, partial(settle, campaign, rest=_REST))
            for kind in wanted_digests(campaign):
                basis = settled if kind == "tasks" else mark
                self._run(campaign, kind, basis, partial(make_digest, campaign, kind))
        self._ledgers = {k: own for k, own in self._ledgers.items() if own[1] > time.monotonic()}
