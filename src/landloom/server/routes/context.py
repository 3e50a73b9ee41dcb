"""What routes are given, and the two kinds of reply that are not JSON."""

import io
from typing import Annotated, Any

from fastapi import Depends, Path, Request, Response
from numpy.typing import NDArray
from PIL import Image

from landloom.project import Project
from landloom.project.branches import Branch
from landloom.project.jobs import Jobs

Id = Annotated[int, Path(ge=0, lt=2**31)]
BYTES: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"application/octet-stream": {}}}},
}


async def _project(request: Request) -> Project:
    return request.app.state.project


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


TheProject = Annotated[Project, Depends(_project)]
TheJobs = Annotated[Jobs, Depends(_jobs)]


def _branch(branch_id: Id, project: TheProject) -> Branch:
    return project.branch(branch_id)


TheBranch = Annotated[Branch, Depends(_branch)]


def arrays(*parts: tuple[NDArray[Any], str]) -> Response:
    """Reply with arrays, one after the other, each as the given little-endian type."""
    content = b"".join(array.astype(f"<{dtype}", copy=False).tobytes() for array, dtype in parts)
    return Response(content, media_type="application/octet-stream")


def png(picture: Image.Image, headers: dict[str, str] | None = None) -> Response:
    """Reply with a picture; on one machine, packing it would take longer than sending it."""
    picture.save(content := io.BytesIO(), "PNG", compress_level=0)
    return Response(content.getvalue(), media_type="image/png", headers=headers)
