"""What experts do to a case: answer it, settle it, reopen it, and teach with it."""

import time
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import delete, update

from landloom.crowd.rules import NEEDS_EXPERT, SETTLED, TIED
from landloom.errors import CampaignError, ForbiddenError, NotFoundError, StaleError
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Choice
from landloom.project.campaigns.experts.cases import How, case_record
from landloom.project.campaigns.experts.queue import EXPERTS, is_waiting
from landloom.project.campaigns.experts.tables import cases, claims, opinions
from landloom.project.campaigns.materials import Line, Settings
from landloom.project.campaigns.registry import Campaigns
from landloom.project.campaigns.turns import Answer
from landloom.project.people.persons import Person


class ExpertAnswer(Answer):
    """An independent answer. The task is named by its id, so there is no ticket."""

    ticket: Literal[0] = 0


class Ruling(Settings):
    """A choice for each season, where 'cannot-tell' is unclassifiable, and a note for the crowd."""

    choices: Annotated[list[int | Literal["cannot-tell"]], Field(min_length=1, max_length=12)]
    note: Line = ""


def one_code(campaign: Campaign, choices: list[Any]) -> int | None:
    """Return the class of the season that wins, as the consensus will."""
    codes = tuple(dict.fromkeys(choice for choice in choices if isinstance(choice, int)))
    if len(codes) < 2:
        return next(iter(codes), None)
    import pandas as pd

    from landloom.crowd.ratings import Ratings
    from landloom.crowd.seasons import ranks

    nothing = pd.DataFrame()
    classes = Ratings(nothing, nothing, nothing, campaign.legend, codes, by_name=False)
    return min(codes, key=ranks(classes, campaign.plan.priority).__getitem__)


class Hearing:
    """One expert at one task. Each act is one transaction."""

    def __init__(self, campaign: Campaign, person: Person, task_id: int) -> None:
        if person.role == "volunteer":
            raise ForbiddenError("This is for experts.")
        self._campaign, self._person, self._task_id = campaign, person, task_id
        self._store, self._keys = campaign.store, {"campaign_id": campaign.id, "task_id": task_id}

    def _case(self, *stages: str) -> Any:
        case = case_record(self._campaign, self._person, self._task_id)
        if case.state not in stages:
            now = {"open": "waits for a second answer", "disputed": "is not settled yet"}
            raise StaleError(f"This case {now.get(case.state, 'has been settled')}. Look again.")
        return case

    def _said(self, **values: Any) -> list[Any]:
        return self._store.where(opinions, **self._keys, **values)

    def _say(self, kind: str, choices: list[Any] | None, **more: Any) -> None:
        facts = {"person_id": self._person.id, "stands": True, "at": time.time()}
        self._store.add(opinions, kind=kind, choices=choices, **self._keys, **facts, **more)

    def _change_case(self, **values: Any) -> None:
        self._store.run(update(cases).filter_by(**self._keys).values(values))

    def _change_task(self, **values: Any) -> None:
        self._store.run(update(tables.tasks).filter_by(id=self._task_id).values(values))
        Campaigns(self._store).touch(self._campaign)

    def _set_aside(self) -> None:
        earlier = update(opinions).filter_by(**self._keys).where(opinions.c.kind != "answer")
        self._store.run(earlier.values(stands=False))

    def _rule(self, choices: list[Choice], how: How, note: str) -> None:
        code = one_code(self._campaign, choices)
        sure = None if code is None else 1.0
        self._change_case(state="settled", how=how, note=note, settled=time.time())
        self._change_task(ruling=choices, state=SETTLED, code=code, confidence=sure, wanted=0)

    def _take_up(self) -> None:
        """A task that was kept for them may be answered even if the crowd has just settled it."""
        store, task_id = self._store, self._task_id
        task = store.one(tables.tasks, "case", id=task_id, campaign_id=self._campaign.id)
        known = store.where(cases, **self._keys)
        if known and known[0].state != "open":
            raise StaleError("Other experts have dealt with this case meanwhile.")
        kept = task.use == "work" and store.where(claims, person_id=self._person.id, **self._keys)
        if not kept and not is_waiting(self._campaign, self._person, task_id):
            raise NotFoundError("The project has no such case. It may have been removed.")
        if not known:
            reason = {NEEDS_EXPERT: "undecided", TIED: "tied"}.get(task.state, "stopped")
            store.add(cases, reason=reason, state="open", answers=0, note="", **self._keys)

    def answer(self, answer: ExpertAnswer) -> None:
        """Store an independent answer, once. Two that name the same classes settle the case."""
        self._campaign.check_choices(answer.choices)
        with self._store.writing():
            if self._said(kind="answer", person_id=self._person.id):
                return
            self._take_up()
            notes = answer.model_dump(include={"comment", "measures", "seen"})
            more = answer.model_dump(include={"confidence", "seconds"})
            self._say("answer", answer.choices, notes=notes, **more)
            self._store.run(delete(claims).filter_by(person_id=self._person.id, **self._keys))
            given = [opinion.choices for opinion in self._said(kind="answer")]
            stage = "open" if len(given) < EXPERTS else "disputed"
            self._change_case(answers=len(given), state=stage)
            sure = all(isinstance(choice, int) for choice in answer.choices)
            if sure and given.count(answer.choices) == EXPERTS:
                self._rule(answer.choices, "agreed", "")

    def propose(self, ruling: Ruling) -> None:
        """Put a ruling forward, in place of any earlier one, for another expert to confirm."""
        self._campaign.check_choices(ruling.choices)
        with self._store.writing():
            self._case("disputed")
            self._set_aside()
            self._say("proposal", ruling.choices, notes={"comment": ruling.note})

    def confirm(self, proposal_id: int) -> None:
        """Settle the case as another expert proposed. The id is of the proposal that they saw."""
        with self._store.writing():
            if self._said(kind="confirmation", person_id=self._person.id, stands=True):
                return
            self._case("disputed")
            if not (found := self._said(id=proposal_id, kind="proposal", stands=True)):
                raise StaleError("There is a newer proposal. Look again.")
            if found[0].person_id == self._person.id:
                raise CampaignError("Another expert must confirm your proposal.")
            self._say("confirmation", found[0].choices)
            self._rule(found[0].choices, "together", (found[0].notes or {}).get("comment", ""))

    def settle_alone(self, ruling: Ruling) -> None:
        """Let an organiser who has no second expert decide. The record says so."""
        if self._person.role != "organiser":
            raise ForbiddenError("Only an organiser may settle a case alone.")
        self._campaign.check_choices(ruling.choices)
        with self._store.writing():
            self._case("open", "disputed")
            self._set_aside()
            self._say("alone", ruling.choices, notes={"comment": ruling.note})
            self._rule(list(ruling.choices), "alone", ruling.note)

    def reopen(self) -> None:
        """Take a ruling back. Everyone has seen it by now, so the case is settled together."""
        with self._store.writing():
            if self._case("settled", "disputed").state == "disputed":
                return
            self._set_aside()
            self._say("reopening", None)
            self._change_case(state="disputed", how=None, settled=None)
            # A teaching point keeps its `gold`, by which earlier practice was marked.
            self._change_task(
                ruling=None, use="work", state=NEEDS_EXPERT, code=None, confidence=None
            )

    def explain(self, note: str) -> None:
        """Change what volunteers are told of a settled case."""
        with self._store.writing():
            if self._case("settled").use == "practice":
                self._change_task(note=note)
            self._change_case(note=note)

    def teach(self) -> None:
        """Make a settled case a practice point, with its note. It never becomes gold."""
        from landloom.project.campaigns.results.places import is_held_out

        self._case("settled")
        if self._campaign.plan.validation or is_held_out(self._campaign, self._task_id):
            raise CampaignError("A validation point is labelled blind, so it cannot teach.")
        with self._store.writing():
            case = self._case("settled")
            if "cannot-tell" in case.ruling:
                raise CampaignError("An unclassifiable case has no right answer to teach.")
            self._change_task(use="practice", gold=case.ruling, note=case.note)
