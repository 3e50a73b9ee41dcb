"""A campaign's ratings and labels."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from landloom.errors import counted
from landloom.geodata.windows import Execution
from landloom.project.campaigns.campaign import Phase
from landloom.project.campaigns.materials import Settings
from landloom.project.campaigns.results.summary import Product, ResultSummary, summarise
from landloom.project.jobs import Job, Outcome
from landloom.server.routes.access import TheCampaign
from landloom.server.routes.context import TheJobs, TheProject

router = APIRouter(prefix="/campaigns/{campaign_id}/results")


class ResultForm(Settings):
    """What `landloom campaign export` takes."""

    product: Product
    format: Literal["csv", "gpkg"] | None = None
    phase: Phase | None = None
    level: Annotated[int, Field(ge=1, le=20)] | None = None
    final: bool = False


@router.get("")
def read_results(campaign: TheCampaign) -> ResultSummary:
    """What is settled, and by whom."""
    return summarise(campaign)


@router.post("/exports")
def export_campaign(form: ResultForm, campaign: TheCampaign, jobs: TheJobs) -> Job:
    """Start an export. The job's outcome names the file to download."""

    def work(execution: Execution) -> Outcome:
        from landloom.project.campaigns.results.exporting import prepare_results

        options = form.model_dump(include={"phase", "level", "final"})
        return prepare_results(campaign, form.product, form.format, execution, **options)

    return jobs.start("export", campaign.plan.name, work)


@router.post("/explorer")
def label_patches(campaign: TheCampaign, project: TheProject, jobs: TheJobs) -> Job:
    """Start giving the explorer's patches their settled labels."""

    def work(_: Execution) -> Outcome:
        from landloom.project.campaigns.results.learning import label_explorer

        done = label_explorer(project, campaign)
        return Outcome(f"Labelled {counted(done.labelled, 'patch')} in the explorer.", done.notes)

    return jobs.start("export", campaign.plan.name, work)
