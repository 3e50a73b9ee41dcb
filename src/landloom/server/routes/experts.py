"""Doubtful tasks, and the feedback on them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from landloom.errors import counted
from landloom.geodata.windows import Execution
from landloom.project.campaigns.experts import cases, feedback
from landloom.project.campaigns.experts.cases import Case, CaseHead, Stage
from landloom.project.campaigns.experts.queue import Queue, count_queue, next_case
from landloom.project.campaigns.experts.ruling import ExpertAnswer, Hearing, Ruling
from landloom.project.campaigns.materials import Line, Settings
from landloom.project.jobs import Job, Outcome
from landloom.server.routes.access import IN_TURN, TheCampaign, TheExpert, ThePerson, organiser
from landloom.server.routes.context import Id, TheJobs

router = APIRouter(prefix="/campaigns/{campaign_id}")
Start = Annotated[int, Query(ge=0, lt=2**31)]


@dataclass
class NextCase:
    """The id of the task to answer, if one waits. It comes with nothing else."""

    task: int | None


class Explanation(Settings):
    """What volunteers are told of a ruling."""

    note: Line


class Sending(Settings):
    """Which tasks to send. `consistency` bounds the inconsistent ones, and `count` the checks."""

    kind: Literal["unsettled", "broad", "inconsistent", "checks"]
    consistency: Annotated[float, Field(ge=0.05, le=0.99)] = 0.5
    count: Annotated[int, Field(ge=1, le=100_000)] = 50


@router.get("/feedback", dependencies=IN_TURN)
def read_feedback(person: ThePerson, campaign: TheCampaign, start: Start = 0) -> feedback.Reviews:
    """For everyone: the experts' rulings on tasks that the caller rated."""
    return feedback.read_feedback(campaign, person, start)


@router.get("/queue")
def read_queue(expert: TheExpert, campaign: TheCampaign) -> Queue:
    """For experts: how many cases are at each stage."""
    return count_queue(campaign, expert)


@router.post("/queue", dependencies=[Depends(organiser)])
def send_to_experts(form: Sending, campaign: TheCampaign, jobs: TheJobs) -> Job:
    """For organisers: start adding tasks to the queue."""

    def work(execution: Execution) -> Outcome:
        from landloom.project.campaigns.experts import sending

        if form.kind == "checks":
            sent = sending.send_checks(campaign, form.count, execution)
        elif form.kind == "inconsistent":
            sent = sending.send_inconsistent(campaign, form.consistency, execution)
        elif form.kind == "broad":
            sent = sending.send_broad(campaign, execution)
        else:
            sent = sending.send_unsettled(campaign, execution)
        return Outcome(f"Sent {counted(sent, 'task')} to the experts.")

    return jobs.start("cases", campaign.plan.name, work)


@router.post("/queue/next")
def take_case(expert: TheExpert, campaign: TheCampaign) -> NextCase:
    """For experts: keep a task for the caller to answer."""
    return NextCase(next_case(campaign, expert))


@router.get("/cases")
def list_cases(
    expert: TheExpert, campaign: TheCampaign, stage: Stage = "disputed", start: Start = 0
) -> list[CaseHead]:
    """For experts: a page of cases; of open ones, only those that the caller has answered."""
    return cases.list_cases(campaign, expert, stage, start)


@router.get("/cases/{task_id}")
def read_case(task_id: Id, expert: TheExpert, campaign: TheCampaign) -> Case:
    """For experts: all answers to a case, unless it still wants the caller's."""
    return cases.read_case(campaign, expert, task_id)


@router.post("/cases/{task_id}/answer")
def answer_case(
    task_id: Id, answer: ExpertAnswer, expert: TheExpert, campaign: TheCampaign
) -> Case:
    """For experts: answer independently."""
    Hearing(campaign, expert, task_id).answer(answer)
    return cases.read_case(campaign, expert, task_id)


@router.post("/cases/{task_id}/proposals")
def propose_ruling(task_id: Id, ruling: Ruling, expert: TheExpert, campaign: TheCampaign) -> Case:
    """For experts: put a ruling forward."""
    Hearing(campaign, expert, task_id).propose(ruling)
    return cases.read_case(campaign, expert, task_id)


@router.post("/cases/{task_id}/proposals/{proposal_id}")
def confirm_ruling(task_id: Id, proposal_id: Id, expert: TheExpert, campaign: TheCampaign) -> Case:
    """For experts: settle a case as another proposed."""
    Hearing(campaign, expert, task_id).confirm(proposal_id)
    return cases.read_case(campaign, expert, task_id)


@router.put("/cases/{task_id}/ruling", dependencies=[Depends(organiser)])
def settle_alone(task_id: Id, ruling: Ruling, expert: TheExpert, campaign: TheCampaign) -> Case:
    """For organisers: settle a case with no second expert."""
    Hearing(campaign, expert, task_id).settle_alone(ruling)
    return cases.read_case(campaign, expert, task_id)


@router.delete("/cases/{task_id}/ruling")
def reopen_case(task_id: Id, expert: TheExpert, campaign: TheCampaign) -> Case:
    """For experts: take a ruling back."""
    Hearing(campaign, expert, task_id).reopen()
    return cases.read_case(campaign, expert, task_id)


@router.put("/cases/{task_id}/note")
def explain_case(task_id: Id, form: Explanation, expert: TheExpert, campaign: TheCampaign) -> Case:
    """For experts: change what volunteers are told."""
    Hearing(campaign, expert, task_id).explain(form.note)
    return cases.read_case(campaign, expert, task_id)


@router.post("/cases/{task_id}/teaching")
def teach_with_case(task_id: Id, expert: TheExpert, campaign: TheCampaign) -> Case:
    """For experts: make a settled case a practice point."""
    Hearing(campaign, expert, task_id).teach()
    return cases.read_case(campaign, expert, task_id)
