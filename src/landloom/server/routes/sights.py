"""What is shown with a task. A *sight* is the caller's ticket or, for experts, a task's id."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Response
from PIL import Image

from landloom.project.campaigns.sights import find_sight
from landloom.project.campaigns.views.desk import Desk
from landloom.project.campaigns.views.pictures import packed
from landloom.server.routes.access import TheCampaign, ThePerson
from landloom.server.routes.context import TheProject

router = APIRouter(prefix="/campaigns/{campaign_id}")
_KEEP = {"Cache-Control": "private, max-age=3600"}  # the page puts the revision in the address


def _desk(
    sight: Annotated[int, Path(ge=0, lt=2**53)],
    campaign: TheCampaign,
    person: ThePerson,
    project: TheProject,
) -> Desk:
    return Desk(project.imagery, find_sight(campaign, person, sight))


TheDesk = Annotated[Desk, Depends(_desk)]


def _sent(picture: Image.Image, kind: str = "jpeg") -> Response:
    return Response(packed(picture, kind), media_type=f"image/{kind}", headers=_KEEP)


@router.get("/sights/{sight}/picture.jpg", response_class=Response)
def read_picture(desk: TheDesk) -> Response:
    """One picture of a task, with the red box."""
    return _sent(desk.picture())
