"""Many small changes at once: one thread makes them, and commits all that are waiting together.

A commit waits for the disk, so sharing one lets hundreds of people be told each second that their
answer is safe.
"""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, TypeVar

from landloom.project.store import Store

T = TypeVar("T")
_BATCH = 32


class _Errand(NamedTuple):
    work: Callable[[], Any]
    future: Future[Any]


class Clerk:
    """Runs work that changes nothing but the database, and so can be run again."""

    def __init__(self, store: Store) -> None:
        self._store, self._waiting = store, SimpleQueue[_Errand | None]()
        self._thread = Thread(target=self._serve, name="clerk", daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Queue some work. Its future is done once it has been committed."""
        self._waiting.put(errand := _Errand(work, Future()))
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
        results: list[Any] = []
        try:
            with self._store.writing():
                results.extend(errand.work() for errand in batch)
        except Exception as error:
            failed = batch[len(results) :][:1] or batch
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
