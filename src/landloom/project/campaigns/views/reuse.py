"""Drawing a picture once for the few people who get its task at about the same time."""

from collections.abc import Callable, Hashable
from threading import Lock

_MOST = 1_000  # pictures, of some 100 kB


class Reused:
    """Hands each picture out a set number of times, and then draws it afresh.

    Everyone sees the gold tasks. If their pictures were always ready, a quick reply would tell.
    """

    def __init__(self) -> None:
        self._kept, self._lock = dict[Hashable, tuple[bytes, int]](), Lock()

    def get(self, key: Hashable, uses: int, draw: Callable[[], bytes]) -> bytes:
        with self._lock:
            content, left = self._kept.pop(key, (b"", 0))
            if left > 1:
                self._kept[key] = content, left - 1
        if left:
            return content
        content = draw()
        with self._lock:
            if uses > 1:
                self._kept[key] = content, uses - 1
            if len(self._kept) > _MOST:
                del self._kept[next(iter(self._kept))]
        return content
