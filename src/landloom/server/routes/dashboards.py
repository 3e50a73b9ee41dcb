"""How a campaign is going. The page polls the pulse, and reads a digest when it has changed."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.dashboard import live
from landloom.project.campaigns.dashboard.figures import CrowdFigures, PaceFigures, TaskFigures
from landloom.project.campaigns.digests import DigestKind, read_digest
from landloom.project.campaigns.members import change_member
from landloom.server.routes.access import TheCampaign
from landloom.server.routes.context import BYTES, Id

router = APIRouter(prefix="/campaigns/{campaign_id}/dashboard")

_FRAMED = (
    "sandbox allow-same-origin; default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)


@dataclass
class MemberDecision:
    """Whether someone's ratings are left out, if that changes, and whether they skip training."""

    excluded: bool | None = None
    admit: bool = False


def _digest(
    request: Request, campaign: Campaign, kind: str, media_type: str = "application/json"
) -> Response:
    packed, headers = read_digest(campaign, kind), {"Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(packed, 200, headers | {"Content-Encoding": "gzip"}, media_type)
    return Response(gzip.decompress(packed), 200, headers, media_type)


@router.get("/outline")
def read_dashboard_outline(campaign: TheCampaign) -> live.DashboardOutline:
    """What the dashboard needs of the settings."""
    return live.outline_of(campaign)


@router.get("/pulse")
def read_pulse(
    campaign: TheCampaign, want: Annotated[list[DigestKind] | None, Query()] = None
) -> live.DashboardPulse:
    """Who is at work now, and when each digest changed. Those that it `want`s are kept fresh."""
    return live.pulse_of(campaign, {*(want or ())})


@router.get("/pace", response_model=PaceFigures)
def read_pace(campaign: TheCampaign, request: Request) -> Response:
    """The digest of answers over time."""
    return _digest(request, campaign, "pace")


@router.get("/tasks", response_model=TaskFigures)
def read_task_figures(campaign: TheCampaign, request: Request) -> Response:
    """The digest of the consensus."""
    return _digest(request, campaign, "tasks")


@router.get("/crowd", response_model=CrowdFigures)
def read_crowd_figures(campaign: TheCampaign, request: Request) -> Response:
    """The digest of people's measures."""
    return _digest(request, campaign, "crowd")


@router.get("/map/{part}", **BYTES)
def read_task_map(
    part: Literal["places", "states"], campaign: TheCampaign, request: Request
) -> Response:
    """Every task's place or state, in columns. They are made with the digest 'tasks'."""
    return _digest(request, campaign, part, "application/octet-stream")


@router.get("/reports/{phase}.html", response_class=Response)
def read_study_report(
    phase: Literal["work", "test"], campaign: TheCampaign, request: Request
) -> Response:
    """The analyses of the tasks or of the cycles' tests, as a page that runs no script."""
    response = _digest(request, campaign, f"{phase}-report", "text/html")
    response.headers["Content-Security-Policy"] = _FRAMED
    return response


@router.get("/tasks/{task_id}")
def read_task_votes(task_id: Id, campaign: TheCampaign) -> live.DashboardTask:
    """What people said of a task."""
    return live.task_of(campaign, task_id)


@router.get("/members")
def read_dashboard_members(campaign: TheCampaign) -> list[live.DashboardMember]:
    """How far everyone has come."""
    return live.roster_of(campaign)


@router.patch("/members/{member_id}")
def decide_on_member(member_id: Id, decision: MemberDecision, campaign: TheCampaign) -> None:
    """Leave someone's ratings out or take them back in, or let them skip the training."""
    change_member(campaign, member_id, excluded=decision.excluded, admit=decision.admit)


@router.get("/marks.csv", response_class=Response)
def read_marks(campaign: TheCampaign) -> Response:
    """Everyone's marks."""
    from landloom.project.campaigns.dashboard.marks import write_marks

    with TemporaryDirectory() as folder:
        write_marks(campaign, path := Path(folder) / "marks.csv")
        named = {"Content-Disposition": 'attachment; filename="marks.csv"'}
        return Response(path.read_bytes(), 200, named, "text/csv")
