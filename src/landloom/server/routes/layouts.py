"""Layouts and their frames."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal

from fastapi import APIRouter, Response

from landloom.project.jobs import Job
from landloom.project.layouts import (
    Layout,
    layouts_of,
    plan_layout,
    read_frame,
    remove_layout,
    run_layout,
)
from landloom.server.routes.context import BYTES, Id, TheBranch, TheJobs, arrays

router = APIRouter(prefix="/branches/{branch_id}/layouts")


@dataclass
class LayoutForm:
    """A layout to start. Settings that are left out have their defaults."""

    method: Literal["tsne", "umap"] = "tsne"
    seed: int = 0
    by_labels: bool = False
    iterations: int | None = None
    perplexity: float | None = None
    tail: float | None = None
    neighbours: int | None = None
    min_distance: float | None = None


@dataclass
class LayoutView:
    """A layout, and the job that is computing it."""

    layout: Layout
    job: Job | None


@router.get("")
def read_layouts(branch: TheBranch, jobs: TheJobs) -> list[LayoutView]:
    """The layouts that have a frame, or soon will."""
    # Jobs are read first, so that a layout with no job has all the frames that it will get.
    running = {layout.id: jobs.running("layout", layout.id) for layout in layouts_of(branch)}
    return [
        LayoutView(x, running.get(x.id))
        for x in layouts_of(branch)
        if x.frames or running.get(x.id)
    ]


@router.post("")
def start_layout(form: LayoutForm, branch: TheBranch, jobs: TheJobs) -> int:
    """Start a layout, and return its id."""
    layout = plan_layout(branch, **{key: v for key, v in asdict(form).items() if v is not None})
    jobs.start("layout", branch.name, partial(run_layout, branch, layout), layout.id)
    return layout.id


@router.delete("/{layout_id}")
def delete_layout(layout_id: Id, branch: TheBranch, jobs: TheJobs) -> None:
    """Stop and delete a layout."""
    jobs.stop("layout", layout_id)
    remove_layout(branch, layout_id)


@router.get("/{layout_id}/frames/{frame}", **BYTES)
def get_frame(layout_id: Id, frame: Id, branch: TheBranch) -> Response:
    """Each point's x and y: uint16."""
    return arrays((read_frame(branch, layout_id, frame), "u2"))
