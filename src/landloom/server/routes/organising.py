"""Setting campaigns up."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import File, create_form_parser
from starlette.requests import ClientDisconnect

from landloom.errors import CampaignError
from landloom.geodata.windows import Execution
from landloom.legend import LandClass
from landloom.project.campaigns.campaign import State
from landloom.project.campaigns.setup import extending, inspecting, making
from landloom.project.campaigns.setup.describing import SetupView, cover_task, describe
from landloom.project.campaigns.setup.forms import Additions, Contents, TasksForm
from landloom.project.campaigns.setup.inspecting import ColumnFacts, Inspection
from landloom.project.campaigns.setup.uploads import receiving
from landloom.project.jobs import Job, Outcome
from landloom.server.routes.access import TheCampaign
from landloom.server.routes.context import TheJobs, TheProject

router = APIRouter(prefix="/campaigns")


class Creation(Contents):
    """A new campaign. `settings` are the rest of what its file would hold."""

    settings: dict[str, Any]


@dataclass
class Uploaded:
    """What to give as the `file`, for a day, and what was left out."""

    file: str
    notes: list[str]


@router.post("/uploads")
async def upload_files(request: Request, project: TheProject) -> Uploaded:
    """Take the files of a multipart form. Zips are unpacked, and every file is vetted."""
    ended: list[bool] = []
    with receiving(project.folder) as upload:

        def take(file: File) -> None:
            with file.file_object as stream:
                upload.add((file.file_name or b"").decode(errors="replace"), stream)

        if not request.headers.get("content-type", "").startswith("multipart/form-data"):
            raise CampaignError("Send the files as multipart/form-data.")
        try:
            limits = {"UPLOAD_DIR": str(upload.folder), "MAX_FIELDS": 0}
            headers = {"Content-Type": request.headers["content-type"].encode("latin-1")}
            parser = create_form_parser(headers, None, take, limits)
            parser.on_end = lambda: ended.append(True)
            async for chunk in request.stream():
                await run_in_threadpool(parser.write, chunk)
        except ClientDisconnect:
            ended.clear()
        except FormParserError as error:
            raise CampaignError(f"The upload is not a form of files: {error}.") from error
        if not ended:
            raise CampaignError("The upload was cut short. Try again.")
        return Uploaded(*await run_in_threadpool(upload.finish))


@router.post("/inspections")
def inspect_tasks(form: TasksForm, project: TheProject) -> Inspection:
    """Say what a file, an upload or a selection holds."""
    return inspecting.inspect_tasks(project, form)


@router.get("/legend")
def inspect_legend(project: TheProject, source: str | None = None) -> list[LandClass]:
    """The classes of a built-in legend, a file, an upload or, by default, the project."""
    return inspecting.inspect_legend(project, source)


@router.post("")
def create_campaign(form: Creation, project: TheProject, jobs: TheJobs) -> Job:
    """Begin to make a draft."""

    def work(execution: Execution) -> Outcome:
        settings = form.settings | {key: getattr(form, key) for key in Contents.model_fields}
        made = making.create_campaign(project, settings, execution=execution)
        return Outcome(notes=made.notes, campaign=made.campaign.id)

    return jobs.start("campaign", str(form.settings.get("name", ""))[:200], work)


@router.post("/{campaign_id}/tasks")
def extend_campaign(
    form: Additions, campaign: TheCampaign, project: TheProject, jobs: TheJobs
) -> Job:
    """Begin to add tasks or known answers."""

    def work(execution: Execution) -> Outcome:
        made = extending.extend_campaign(project, campaign, dict(form), execution=execution)
        return Outcome(notes=made.notes, campaign=campaign.id)

    return jobs.start("campaign", campaign.plan.name, work)


@router.get("/{campaign_id}/setup")
def read_setup(campaign: TheCampaign, project: TheProject) -> SetupView:
    """A campaign's settings, and what its check finds."""
    return describe(project, campaign)


@router.get("/{campaign_id}/setup/columns")
def read_columns(campaign: TheCampaign) -> list[ColumnFacts]:
    """The columns that came with the tasks."""
    return inspecting.column_facts(extending.stored_batch(campaign)[0])


@router.patch("/{campaign_id}/setup")
def change_setup(settings: dict[str, Any], campaign: TheCampaign, project: TheProject) -> SetupView:
    """Change some settings, written as in a campaign's file."""
    return describe(project, making.change_campaign(project, campaign, settings).campaign)


@router.put("/{campaign_id}/state")
def move_campaign(
    state: Annotated[State, Body(embed=True)], campaign: TheCampaign, project: TheProject
) -> SetupView:
    """Open, pause or close a campaign."""
    return describe(project, making.move_campaign(project, campaign, state).campaign)


@router.delete("/{campaign_id}/setup/answers")
def clear_answers(campaign: TheCampaign, project: TheProject) -> SetupView:
    """Take back a draft's known answers."""
    return describe(project, extending.clear_answers(project, campaign))


@router.delete("/{campaign_id}/preview", status_code=204)
def restart_preview(campaign: TheCampaign, project: TheProject) -> None:
    """Forget what organisers answered in a draft."""
    project.campaigns.restart_preview(campaign)


@router.delete("/{campaign_id}", status_code=204)
def remove_campaign(campaign: TheCampaign, project: TheProject) -> None:
    """Delete a draft."""
    project.campaigns.remove(campaign)


@router.get("/{campaign_id}/cover.jpg", response_class=RedirectResponse)
def read_cover(campaign: TheCampaign) -> str:
    """The picture of one of its tasks."""
    return f"sights/{cover_task(campaign)}/picture.jpg?v={campaign.revision}"
