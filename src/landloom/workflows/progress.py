"""The progress bar of a terminal or notebook."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from landloom.geodata.rasters import gdal_settings
from landloom.geodata.windows import Execution


@contextmanager
def running(execution: Execution | None) -> Iterator[Execution]:
    """Set up a verb's run, with a bar if someone is watching and nothing else takes progress."""
    execution = execution or Execution()
    with gdal_settings():
        if execution.progress or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
            yield execution
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=5) as bar:
            task = bar.add_task("Starting", total=None)

            def show(stage: str, done: int, total: int) -> None:
                bar.update(task, description=stage, completed=done, total=total)

            yield replace(execution, progress=show)
