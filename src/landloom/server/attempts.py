"""Limits on how often people may ask for what is costly, and on how much is worked on at once."""

import math
import time
from collections import OrderedDict, defaultdict
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple, TypeVar

from anyio import CapacityLimiter, Semaphore, to_thread

from landloom.errors import AccountError, TooOftenError

T = TypeVar("T")


class Limit(NamedTuple):
    """So many at once, and then one more in so many seconds."""

    name: str
    burst: int
    seconds: float


# The tightest is for a nickname at one address, so nobody can shut another out from elsewhere.
# Within a classroom, a browser that has logged in before counts only against `OWN_BROWSER`.
NICKNAME_AT_ADDRESS = Limit("nickname at address", 5, 30)
NICKNAME = Limit("nickname", 30, 10)
ADDRESS = Limit("address", 300, 1)
OWN_BROWSER = Limit("own browser", 10, 30)
JOINING = Limit("joining", 300, 10)
EXPORTING = Limit("exporting", 5, 60)
DESCRIBING = Limit("describing", 30, 10)
# A desk of four views opens with about 60 tiles, and a quick player sees 3 pictures a second.
READING = Limit("reading", 3_000, 0.01)
READ_AT_ONCE = 4
HASHED_AT_ONCE, MOST_WAITING, MOST_REMEMBERED = 2, 500, 100_000
Counter = tuple[Limit, Hashable]


class Attempts:
    """Leaky buckets, in memory. Only the event loop touches them."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock, self._empty_at = clock, OrderedDict[Counter, float]()
        # Threads of their own, so that a crowd at the door does not hold up those inside.
        self._hashing = CapacityLimiter(HASHED_AT_ONCE)
        self._reading = Semaphore(READ_AT_ONCE)
        self._readers = defaultdict[int, Semaphore](lambda: Semaphore(READ_AT_ONCE))

    def _add(self, counters: Sequence[Counter], count: int) -> None:
        now = self.clock()
        for counter in counters:
            before = max(self._empty_at.pop(counter, now), now)
            if (after := before + count * counter[0].seconds) > now:
                self._empty_at[counter] = after
        while len(self._empty_at) > MOST_REMEMBERED:
            self._empty_at.popitem(last=False)

    def take(self, counters: Sequence[Counter]) -> None:
        """Count one attempt, or say how long to wait."""
        now = self.clock()
        wait = max(
            self._empty_at.get((limit, who), now) - now - (limit.burst - 1) * limit.seconds
            for limit, who in counters
        )
        if wait > 0:
            raise TooOftenError(f"Too many tries. Wait {math.ceil(wait)} s.", "too-often")
        self._add(counters, 1)

    @asynccontextmanager
    async def reading(self, person_id: int) -> AsyncIterator[None]:
        """Wait for one of a few places. Nobody has more than a few requests in the common line."""
        self.take([(READING, person_id)])
        async with self._readers[person_id], self._reading:
            yield

    def _take_hashing(self, counters: Sequence[Counter]) -> None:
        if self._hashing.statistics().tasks_waiting >= MOST_WAITING:
            raise TooOftenError("Many people are logging in. Try again in a moment.", "busy")
        self.take(counters)

    async def guess(self, counters: Sequence[Counter], work: Callable[[], T]) -> T:
        """Check a password. It counts from the start, and is forgiven unless it was wrong."""
        self._take_hashing(counters)
        try:
            result = await to_thread.run_sync(work, limiter=self._hashing)
        except AccountError as error:
            if error.reason in ("short-password", "weak-password"):
                self._add(counters, -1)
            raise
        self._add(counters, -1)
        return result

    async def enter(self, address: str, work: Callable[[], T]) -> T:
        """Set a password by a link. A refusal comes before the hashing, and does not count."""
        self._take_hashing(counters := [(JOINING, address)])
        try:
            return await to_thread.run_sync(work, limiter=self._hashing)
        except AccountError:
            self._add(counters, -1)
            raise
