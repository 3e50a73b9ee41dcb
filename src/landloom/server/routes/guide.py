"""The guide: suggestions, questions, likely mistakes and spot checks."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from landloom.geodata.windows import Execution
from landloom.project.advice import advice_for, mistakes, questions
from landloom.project.jobs import Job
from landloom.project.selections import resolve
from landloom.project.spot_checks import Population, draw_spot_check
from landloom.server.routes.context import BYTES, TheBranch, TheJobs, arrays
from landloom.server.routes.labels import Picking

router = APIRouter(prefix="/branches/{branch_id}")


@dataclass
class Mistakes:
    """Rows that look wrongly labelled, worst first, and the class that each looks like."""

    rows: list[int]
    likely: list[int]


@dataclass
class Checking(Picking):
    """A spot check to draw."""

    of: Population


@router.post("/guide")
def prepare_guide(branch: TheBranch, jobs: TheJobs) -> Job | None:
    """Start finding the neighbours that the guide needs; null if it has them."""

    def work(execution: Execution) -> None:
        branch.spreader(execution)

    if branch.has_spreader:
        return None
    return jobs.running("guide", branch.id) or jobs.start("guide", branch.name, work, branch.id)


@router.get("/advice", **BYTES)
def read_advice(branch: TheBranch, version: int) -> Response:
    """Each row's likeliest class (uint16), and then its probability in percent (uint8)."""
    advice = advice_for(branch, version)
    return arrays((advice.classes, "u2"), (advice.confidence, "u1"))


@router.post("/questions")
def ask(wanted: Picking, branch: TheBranch) -> list[int]:
    """The rows that are most worth an answer."""
    return questions(branch, resolve(branch, wanted.selection), wanted.count).tolist()


@router.get("/mistakes")
def read_mistakes(branch: TheBranch) -> Mistakes:
    """Up to 5,000 labels that the others contradict."""
    return Mistakes(*(part[:5_000].tolist() for part in mistakes(branch)))


@router.post("/spot-checks")
def start_spot_check(wanted: Checking, branch: TheBranch) -> None:
    """Draw a random sample of suggestions. The branch then shows it, and its result."""
    draw_spot_check(branch, wanted.selection, wanted.of, wanted.count)
