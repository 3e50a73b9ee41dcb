"""A process beside the server that keeps consensus and analyses fresh, so that no answer waits.

It shares nothing with the server but the database, and ends when the server does.
"""

import gc
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread
from typing import Any

from sqlalchemy import func, select

from landloom.project.campaigns import tables
from landloom.project.store import Store

_TICK, _IDLE = 0.5, 4  # seconds; and how many times as long as some work took it is not redone


class Watcher:
    """Starts the process once a campaign has been opened, and again if it dies."""

    def __init__(self, store: Store) -> None:
        self._store, self._closing = store, Event()
        self._thread = Thread(target=self._keep, name="watcher", daemon=True)
        self._thread.start()

    def _keep(self) -> None:
        opened = select(tables.campaigns.c.id).where(tables.campaigns.c.state != "draft").limit(1)
        line = [sys.executable, "-m", __name__, str(self._store.folder)]
        process = None
        while not self._closing.wait(5 if process else _TICK):
            try:
                if (not process or process.poll() is not None) and self._store.rows(opened):
                    process = subprocess.Popen(line, stdin=subprocess.PIPE)
            except Exception:
                logging.getLogger(__name__).exception("Consensus cannot be kept up to date")
        if process:
            process.kill()
            process.communicate()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()


class _Pace:
    """Repeats work only when its input has changed, and for at most a fifth of the time."""

    def __init__(self) -> None:
        self._done: dict[object, tuple[object, float]] = {}

    def mark(self, key: object) -> object:
        """Return that of the input when some work was last done."""
        return self._done[key][0]

    def run(self, key: object, mark: object, work: Callable[[], object]) -> None:
        last, due = self._done.get(key, (None, 0))
        if mark == last or time.monotonic() < due:
            return
        start = time.process_time()
        try:
            work()
            # The first time includes reading everything, and loading the code.
            rest = _IDLE * (time.process_time() - start) * (key in self._done)
        except Exception:
            logging.getLogger(__name__).exception("Working out %s failed", key)
            mark, rest = None, 30
        self._done[key] = mark, time.monotonic() + rest


def _mark(campaign: Any) -> object:
    """Return what differs whenever the consensus may."""
    ratings, tasks, members = tables.ratings.c, tables.tasks.c, tables.members.c
    ours = select(func.count())
    parts = (
        select(func.max(ratings.id)),
        select(func.max(tasks.id)),
        ours.where(ratings.campaign_id == campaign.id, ratings.withdrawn),
        select(func.sum(members.id)).where(members.campaign_id == campaign.id, members.excluded),
    )
    query = select(*(part.scalar_subquery() for part in parts))
    return campaign.revision, tuple(campaign.store.rows(query)[0])


def watch(folder: Path) -> None:
    """Settle every campaign that has been opened, and make the digests that are asked for."""
    from functools import partial

    from landloom.project.campaigns.digests import make_digest, wanted_digests
    from landloom.project.campaigns.ledger import Ledger
    from landloom.project.campaigns.registry import Campaigns
    from landloom.project.campaigns.settling import settle

    store, pace, ledgers = Store(folder), _Pace(), dict[int, Ledger]()
    campaigns, era = Campaigns(store), store.era
    while store.era == era:  # after a restore, the server starts another
        for campaign in (own for own in campaigns.all() if own.state != "draft"):
            mark, ledger = _mark(campaign), ledgers.setdefault(campaign.id, Ledger(campaign))
            pace.run(
                (campaign.id, "consensus"), mark, partial(settle, campaign, ledger, rest=_IDLE)
            )
            for kind in wanted_digests(campaign):
                basis = pace.mark((campaign.id, "consensus")) if kind == "tasks" else mark
                pace.run((campaign.id, kind), basis, partial(make_digest, campaign, kind, ledger))
        time.sleep(_TICK)


def _end_with_server() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    gc.set_threshold(500_000)  # or reading millions of rows takes twice as long
    if sys.platform != "win32":
        os.nice(10)  # answers come first
    Thread(target=_end_with_server, daemon=True).start()
    watch(Path(sys.argv[1]))
