"""Thumbnails and map tiles."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from landloom.server.routes.context import Id, TheBranch, TheProject, png

router = APIRouter(default_response_class=Response)
Bands = Annotated[list[int] | None, Query(min_length=3, max_length=3)]


@router.get("/branches/{branch_id}/thumbnails")
def read_thumbnails(
    branch: TheBranch,
    rows: Annotated[list[int], Query(min_length=1, max_length=100)],
    side: Annotated[int, Query(ge=1, le=512)],
    bands: Bands = None,
) -> Response:
    """The pictures of some rows, one below the other."""
    return png(branch.thumbnails(rows, bands or (), side))


@router.get("/datasets/{dataset_id}/tiles/{z}/{x}/{y}.png")
def read_tile(
    dataset_id: Id,
    z: Annotated[int, Path(ge=0, le=28)],
    x: Id,
    y: Id,
    project: TheProject,
    bands: Bands = None,
) -> Response:
    """A web map's tile of the dataset's own imagery."""
    return png(project.dataset(dataset_id).tile(z, x, y, bands or ()))
