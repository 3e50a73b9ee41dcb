"""Long work, in threads of the server: with progress, cancelling, and its outcome on record."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from threading import Event
from typing import Literal

from sqlalchemy import select, update

from landloom.errors import CancelledError, LandloomError, ProjectError
from landloom.geodata.windows import Execution
from landloom.project import tables
from landloom.project.store import Store

State = Literal["running", "done", "failed", "cancelled"]
MAX_WAITING = 50


@dataclass(frozen=True)
class Outcome:
    """What a job has to say, the dataset that it added to, and what else it made."""

    message: str = ""
    notes: list[str] = field(default_factory=list)
    dataset: int | None = None
    file: str | None = None
    imagery: int | None = None
    campaign: int | None = None


@dataclass
class Job:
    """A piece of work. `subject` identifies the layout, branch or imagery that it is for."""

    id: int
    kind: str
    title: str
    subject: int | None = None
    state: State = "running"
    stage: str = "Waiting"
    done: int = 0
    total: int = 0
    outcome: Outcome = field(default_factory=Outcome)


class Jobs:
    """Runs a few jobs at once. Those that a stopped server left running are marked as failed."""

    def __init__(self, store: Store) -> None:
        self._store, self._pool = store, ThreadPoolExecutor(3, "job")
        self._running: dict[int, tuple[Job, Event]] = {}
        stopped = asdict(Outcome("The server stopped before this was finished."))
        store.run(
            update(tables.jobs).filter_by(state="running").values(state="failed", outcome=stopped)
        )

    def start(
        self,
        kind: str,
        title: str,
        work: Callable[[Execution], Outcome | None],
        subject: int | None = None,
    ) -> Job:
        if len(self._running) >= MAX_WAITING:
            raise ProjectError(f"{MAX_WAITING} jobs are waiting already. Let some finish first.")
        job_id = self._store.add(tables.jobs, kind=kind, title=title, state="running", outcome={})
        job, cancel = self._running[job_id] = Job(job_id, kind, title, subject), Event()
        self._pool.submit(self._run, job, cancel, work)
        return job

    def _run(self, job: Job, cancel: Event, work: Callable[[Execution], Outcome | None]) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            job.stage, job.done, job.total = stage, done, total

        execution = Execution(progress=progress, cancel=cancel)
        try:
            execution.reach("Starting", 0, 0)
            state, outcome = "done", work(execution) or Outcome()
        except CancelledError:
            state, outcome = "cancelled", Outcome()
        except (LandloomError, OSError) as error:
            state, outcome = "failed", Outcome(str(error))
        except Exception:
            logging.getLogger(__name__).exception("%s failed", job.title)
            state, outcome = (
                "failed",
                Outcome("Something went wrong. The terminal has the details."),
            )
        try:
            self._store.run(
                update(tables.jobs)
                .filter_by(id=job.id)
                .values(state=state, outcome=asdict(outcome))
            )
        finally:
            del self._running[job.id]

    def running(self, kind: str, subject: int) -> Job | None:
        jobs = [job for job, _ in list(self._running.values())]
        return next((job for job in jobs if (job.kind, job.subject) == (kind, subject)), None)

    def recent(self) -> list[Job]:
        """Return the last hundred jobs, oldest first."""
        live = dict(self._running)
        records = self._store.rows(select(tables.jobs).order_by(tables.jobs.c.id.desc()).limit(100))
        return [
            live[r.id][0]
            if r.id in live
            else Job(r.id, r.kind, r.title, None, r.state, outcome=Outcome(**r.outcome))
            for r in reversed(records)
        ]

    def cancel(self, job_id: int) -> None:
        """Ask a job to stop. One that has ended stays as it is."""
        if running := self._running.get(job_id):
            running[1].set()

    def stop(self, kind: str, subject: int) -> None:
        """Cancel the job for something, and wait until it has let go of its files."""
        while job := self.running(kind, subject):
            self.cancel(job.id)
            time.sleep(0.02)

    def close(self) -> None:
        for job_id in list(self._running):
            self.cancel(job_id)
        self._pool.shutdown()
