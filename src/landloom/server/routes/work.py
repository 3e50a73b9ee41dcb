"""Jobs: adding to the project, exporting from it, and watching either."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import Field

from landloom.geodata.windows import Execution
from landloom.project.additions import Addition
from landloom.project.downloads import Format, complete_path, find_download, prepare_download
from landloom.project.jobs import Job, Outcome
from landloom.project.selections import Selection, resolve
from landloom.server.routes.context import Id, TheBranch, TheJobs, TheProject

router = APIRouter()


@dataclass
class AddForm:
    """Paths on the server's machine, and what `landloom add` takes."""

    paths: Annotated[list[str], Field(max_length=10_000)]
    options: Addition


@dataclass
class ExportForm:
    """What `landloom export` takes, and the patches if not all."""

    format: Format
    suggestions: bool = False
    keep_out: str | None = None
    selection: Selection | None = None


@router.get("/jobs")
def read_jobs(jobs: TheJobs) -> list[Job]:
    """The latest jobs."""
    return jobs.recent()


@router.delete("/jobs/{job_id}")
def cancel_job(job_id: Id, jobs: TheJobs) -> None:
    """Ask a job to stop."""
    jobs.cancel(job_id)


@router.get("/paths")
def read_paths(start: str) -> list[str]:
    """Files and folders on the server's machine that complete a path."""
    return complete_path(start)


@router.post("/additions")
def add(form: AddForm, project: TheProject, jobs: TheJobs) -> Job:
    """Start adding imagery, labels or predictions."""

    def work(execution: Execution) -> Outcome:
        added = project.add(form.paths, execution=execution, **asdict(form.options))
        return Outcome(added.summary(), added.notes, added.dataset_id)

    names = [*form.paths, form.options.labels or form.options.predictions or ""]
    return jobs.start("add", Path(names[0]).name, work)


@router.post("/branches/{branch_id}/exports")
def start_export(form: ExportForm, branch: TheBranch, jobs: TheJobs) -> Job:
    """Start an export. The job's outcome names the file to download."""
    rows = resolve(branch, form.selection) if form.selection else None
    options = {"rows": rows, "suggestions": form.suggestions, "keep_out": form.keep_out}
    return jobs.start(
        "export", branch.name, lambda run: prepare_download(branch, form.format, run, **options)
    )


@router.get("/exports/{token}/{name}", response_class=FileResponse)
def download(token: str, name: str, project: TheProject) -> FileResponse:
    """A finished export."""
    return FileResponse(find_download(project.folder, token, name), filename=name)
