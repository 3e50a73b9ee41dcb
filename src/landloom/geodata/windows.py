"""The one function that spreads raster work over windows, and the plan that bounds its memory."""

import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any, Self, TypeVar

from rasterio.windows import Window

from landloom.errors import CancelledError, OptionError
from landloom.geodata.grid import overlap, relative, with_halo

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""

# Larger windows sort better in the forest's kernel, but fall out of the processor's cache.
_BEST_PIXELS = 1 << 20
_LEAST_PIXELS = 1 << 16


def usable_cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Execution:
    """How long work runs.

    Attributes:
        workers: Windows in work at once.
        memory_mb: The bound on those windows' memory, all together.
        executor: Where windows run; by default, threads of this process.
        progress: Told of each finished step.
        cancel: Set it, from any thread, to stop with a `CancelledError`.
    """

    workers: int = field(default_factory=usable_cores)
    memory_mb: float = 400
    executor: Executor | None = None
    progress: Progress | None = None
    cancel: Event | None = None

    def __post_init__(self) -> None:
        if self.workers < 1:
            raise OptionError(f"At least one worker is needed, not {self.workers}.")

    def reach(self, stage: str, done: int, total: int) -> None:
        """Report progress, and stop here if the caller has cancelled."""
        if self.cancel and self.cancel.is_set():
            raise CancelledError("Cancelled. Nothing was written.")
        if self.progress:
            self.progress(stage, done, total)


@dataclass(frozen=True)
class Plan:
    """Windows, or what stands for them in a map of several grids, and how many fit in memory."""

    windows: Sequence[Any]
    workers: int

    def only(self, wanted: Callable[[Window], object]) -> Self:
        """Return the plan without the windows that need no work."""
        return replace(self, windows=[window for window in self.windows if wanted(window)])


def plan_windows(
    extent: Window,
    block: tuple[int, int],
    pixel_bytes: float,
    execution: Execution,
    pixels: int = _BEST_PIXELS,
) -> Plan:
    """Cut an extent along the blocks of its files, so that no block is decoded twice.

    Args:
        extent: The pixels to cover.
        block: Rows and columns of the units in which the source is stored.
        pixel_bytes: The memory that the work needs for each pixel of a window.
        execution: Gives the workers and the memory bound.
        pixels: The best size for a window, if memory allows.
    """
    affordable = max(1, int(execution.memory_mb * 2**20 / pixel_bytes))
    share = max(extent.width * extent.height // (2 * execution.workers), _LEAST_PIXELS)
    wanted = min(pixels, share, max(affordable // execution.workers, _LEAST_PIXELS))
    columns = min(block[1], affordable)
    rows = min(block[0], affordable // columns)
    wanted = min(wanted, affordable)
    if columns < extent.col_off + extent.width:
        columns *= max(1, min(math.isqrt(wanted), wanted // rows) // columns)
    rows *= max(1, wanted // (columns * rows))
    tops = range(extent.row_off // rows * rows, extent.row_off + extent.height, rows)
    lefts = range(extent.col_off // columns * columns, extent.col_off + extent.width, columns)
    windows = [overlap(Window(left, top, columns, rows), extent) for top in tops for left in lefts]
    return Plan(windows, max(1, min(execution.workers, affordable // (rows * columns))))


def plan_rows(count: int, size: int, execution: Execution) -> Plan:
    """Cut the rows of a table into slices."""
    starts = range(0, count, size)
    return Plan([slice(start, min(start + size, count)) for start in starts], execution.workers)


def _work_on(work: Callable[[Window], Any], window: Window, halo: int) -> Any:
    if not halo:
        return work(window)
    padded = with_halo(window, halo)
    return work(padded)[(..., *relative(window, padded).toslices())]


def map_windows(
    work: Callable[[Any], T], plan: Plan, execution: Execution, *, stage: str, halo: int = 0
) -> AbstractContextManager[Iterator[tuple[Any, T]]]:
    """Run work on each window of a plan.

    Use it as `with map_windows(...) as results: for window, result in results: ...`. Results come
    in the plan's order, and only a few are ever waiting. Leaving the block stops what is pending.

    Args:
        work: Must be picklable if the executor runs in other processes.
        plan: The windows.
        execution: Gives the executor, and takes progress.
        stage: What to call this work in the progress.
        halo: Pixels of context. `work` gets a window that much larger on every side, even beyond
            the grid, and returns an array (…, rows, columns), which is cut back to the window.
    """

    def results() -> Generator[tuple[Window, T], None, None]:
        pending: deque[Future[T]] = deque()
        given, windows = execution.executor, plan.windows
        with nullcontext(given) if given else ThreadPoolExecutor(plan.workers) as executor:
            try:
                for done, window in enumerate(windows):
                    execution.reach(stage, done, len(windows))
                    for ahead in windows[done + len(pending) : done + plan.workers + 2]:
                        pending.append(executor.submit(_work_on, work, ahead, halo))
                    yield window, pending.popleft().result()
                execution.reach(stage, len(windows), len(windows))
            finally:
                for future in pending:
                    future.cancel()

    return closing(results())
