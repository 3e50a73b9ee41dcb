"""How hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first loads its whole compiler, which is half the time of a small map."""
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs the next run some seconds, and this one nothing
            super().save_overload(signature, compiled)


def _compiled(function: F, **options: Any) -> F:
    # Without the runtime, arrays are not reference-counted, which dominates short calls.
    compiled = numba.njit(nogil=True, error_model="numpy", _nrt=False, **options)(function)
    with suppress(RuntimeError):  # no folder is writable, so compile in every process
        compiled._cache = _QuickCache(function)
    return compiled


def kernel(function: F) -> F:
    """Compile a hot loop once per machine. It runs without the GIL, and must not allocate."""
    return _compiled(function)


def loose_kernel(function: F) -> F:
    """Compile a `kernel` whose sums may be reordered, which lets them use vector instructions."""
    return _compiled(function, fastmath=True)
