"""A process beside the server that keeps consensus and analyses fresh, so that no answer waits.

It shares nothing with the server but the database, and ends when the server does.
"""

import gc
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Event, Thread

from sqlalchemy import select

from landloom.project.campaigns import tables
from landloom.project.store import Store

_TICK, _AGAIN = 0.5, 5  # seconds until the next look, and until a process that died is replaced
_OPENED = select(tables.campaigns.c.id).where(tables.campaigns.c.state != "draft").limit(1)


class Watcher:
    """Starts the process once a campaign has been opened, and again if it ends."""

    def __init__(self, store: Store) -> None:
        self._store, self._closing = store, Event()
        self._thread = Thread(target=self._keep, name="watcher", daemon=True)
        self._thread.start()

    def _keep(self) -> None:
        # With -P, no file in the project's folder can pass for a module.
        line = [sys.executable, "-P", "-m", __name__, str(self._store.folder)]
        process = None
        while not self._closing.wait(_AGAIN if process else _TICK):
            try:
                if (not process or process.poll() is not None) and self._store.rows(_OPENED):
                    process = subprocess.Popen(line, stdin=subprocess.PIPE)
            except Exception:
                logging.getLogger(__name__).exception("Consensus cannot be kept up to date")
        if process:
            process.kill()
            process.communicate()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()


def _watch(folder: Path) -> None:
    from landloom.project.campaigns.upkeep import Upkeep

    upkeep = Upkeep(store := Store(folder))
    era = store.era
    while store.era == era:  # after a restore, the server starts another
        upkeep.go_round()
        time.sleep(_TICK)


def _end_with_server() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    gc.set_threshold(500_000)  # or reading millions of rows takes twice as long
    Thread(target=_end_with_server, daemon=True).start()
    _watch(Path(sys.argv[1]))
