"""Many visits at once: one thread makes all that are waiting, and commits them together.

A commit waits for the disk, so sharing one lets hundreds of people be told each second that their
answer is safe.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, TypeVar

from landloom.project.campaigns.registry import Campaigns
from landloom.project.campaigns.tray import Call, tray_for
from landloom.project.campaigns.working import Visit, visiting_with
from landloom.project.people.persons import Person
from landloom.project.store import Store

T = TypeVar("T")
_BATCH = 64


class _Errand(NamedTuple):
    call: Call
    person: Person
    act: Callable[[Visit], Any]
    future: Future[Any]


class Clerk:
    """Visits change nothing but the database, so those that are rolled back are simply redone."""

    def __init__(self, store: Store, campaigns: Campaigns) -> None:
        self._store, self._campaigns = store, campaigns
        self._waiting = SimpleQueue[_Errand | None]()
        self._thread = Thread(target=self._serve, name="clerk", daemon=True)
        self._thread.start()

    def submit(
        self, campaign_id: int, person: Person, act: Callable[[Visit], T], ticket: int | None = None
    ) -> Future[T]:
        """Queue a visit, which may answer a ticket. Its future is done once it is committed."""
        errand = _Errand(Call(campaign_id, person.id, ticket), person, act, Future())
        self._waiting.put(errand)
        return errand.future

    def _serve(self) -> None:
        while True:
            taken = [self._waiting.get()]
            while len(taken) < _BATCH and not self._waiting.empty():
                taken.append(self._waiting.get())
            batch = [own for own in taken if own and own.future.set_running_or_notify_cancel()]
            while batch:
                batch = self._commit(batch)
            if None in taken:
                return

    def _commit(self, batch: list[_Errand]) -> list[_Errand]:
        """Return the errands to run again, because another one failed and all was rolled back."""
        results, failed, campaign = [], batch, cache(self._campaigns.get)
        try:
            with tray_for(self._store, [errand.call for errand in batch], time.time()) as tray:
                for errand in batch:
                    failed = [errand]
                    with visiting_with(tray, campaign(errand.call[0]), errand.person) as visit:
                        results.append(errand.act(visit))
                failed = batch
        except Exception as error:
            for errand in failed:
                errand.future.set_exception(error)
            return [errand for errand in batch if errand not in failed]
        for errand, result in zip(batch, results, strict=True):
            errand.future.set_result(result)
        return []

    def close(self) -> None:
        """Finish what is waiting."""
        self._waiting.put(None)
        self._thread.join()
