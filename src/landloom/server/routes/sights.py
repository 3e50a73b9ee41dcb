"""What is shown with a task. A *sight* is the caller's ticket or, for experts, a task's id."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response
from PIL import Image

from landloom.project.campaigns.sights import find_sight
from landloom.project.campaigns.turns import Measure
from landloom.project.campaigns.views.curves import Curves
from landloom.project.campaigns.views.desk import Desk, Measured, Spread
from landloom.project.campaigns.views.pictures import packed
from landloom.project.campaigns.views.shelf import Shelf, example_picture, shelf_of
from landloom.server.routes.access import IN_TURN, TheCampaign, ThePerson
from landloom.server.routes.context import Id, TheProject

router = APIRouter(prefix="/campaigns/{campaign_id}", dependencies=IN_TURN)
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
    return Response(desk.jpeg(), media_type="image/jpeg", headers=_KEEP)


@router.get("/sights/{sight}")
def read_spread(desk: TheDesk) -> Spread:
    """A task's plot, and the views of it that the caller has unlocked."""
    return desk.spread()


@router.get("/sights/{sight}/photograph.jpg", response_class=Response)
def read_photograph(desk: TheDesk) -> Response:
    """A task's photograph, large, with nothing drawn on it."""
    return _sent(desk.photograph())


@router.get("/sights/{sight}/views/{view}/{scene}/{z}/{x}/{y}.webp", response_class=Response)
def read_view_tile(
    view: str, scene: Id, z: Annotated[int, Path(ge=0, le=28)], x: Id, y: Id, desk: TheDesk
) -> Response:
    """A web map's tile near a task."""
    return _sent(desk.tile(view, scene, z, x, y), "webp")


@router.get("/sights/{sight}/curves")
def read_curves(desk: TheDesk) -> Curves:
    """The spectral curve, NDVI and rainfall in the middle of a task's plot."""
    return desk.curves()


@router.post("/sights/{sight}/measures")
def take_measure(
    asked: Measure, desk: TheDesk, view: str = "", scene: Annotated[int, Query(ge=0)] = 0
) -> Measured:
    """Work out a measurement. Nothing is stored until it comes with an answer."""
    return desk.measure(asked, view, scene)


@router.get("/shelf")
def read_shelf(campaign: TheCampaign, person: ThePerson) -> Shelf:
    """The background notes and examples that the caller has unlocked."""
    return shelf_of(campaign, person)


@router.get("/examples/{number}.jpg", response_class=Response)
def read_example(
    number: Id, campaign: TheCampaign, person: ThePerson, project: TheProject
) -> Response:
    """The picture of an example."""
    return _sent(example_picture(project.imagery, campaign, person, number))
