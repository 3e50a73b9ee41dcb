"""Simulated people who answer the demo's campaigns, through the same engine as real ones."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from sqlalchemy import bindparam, select, update

from landloom.crowd import Crowd, simulate_crowd
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Choice
from landloom.project.campaigns.members import enrol
from landloom.project.campaigns.settling import settle
from landloom.project.campaigns.tray import expire_leases
from landloom.project.campaigns.turns import Answer, Turn
from landloom.project.campaigns.working import visiting
from landloom.project.people.persons import Person
from landloom.project.project import Project

_CROWD = Crowd(people=12, skill=0.9, hard=0.15, learning=0, fatigue=0, repeats=0, careless=0.08)
_UNTRAINED, _WEEKS, _DAY = 0.62, 4, 86_400
_SITTING = 17  # answers, for a typical person
_EDUCATION, _EXPERIENCE = ("school", "undergraduate"), ("none", "none", "some")
_NAME = (
    select(tables.tasks.c.name)
    .join(tables.leases)
    .where(tables.leases.c.ticket == bindparam("ticket"))
)


def add_volunteers(project: Project) -> list[Person]:
    """Add people who are marked as simulated, and cannot log in."""
    return [
        project.people.add(
            f"Simulated {n + 1:02}",
            facts={"education": _EDUCATION[n % 2], "experience": _EXPERIENCE[n % 3]},
            simulated=True,
        )
        for n in range(_CROWD.people)
    ]


class _Minds:
    """What each person would answer to each task, after each cycle of training."""

    def __init__(self, campaign: Campaign, truth: pd.Series) -> None:
        self._campaign, self._answers = campaign, []
        self._answered = set[tuple[int, int, str]]()
        self._doubt: Choice = "maybe" if campaign.plan.kind == "game" else "cannot-tell"
        cycles = max(len(campaign.plan.training.cycles), 1)
        for skill in np.linspace(_CROWD.skill, _UNTRAINED, cycles)[::-1]:
            made = simulate_crowd(truth, _CROWD.people, replace(_CROWD, skill=skill), seed=2)
            table = made.ratings
            keys = zip(table["person"].cat.codes, table["task"], strict=True)
            said = zip(table["label"], table["seconds"], strict=True)
            self._answers.append(dict(zip(keys, said, strict=True)))
        self.activity = made.people["activity"].clip(0.7, 1.8).to_numpy()

    def answer(self, person: int, turn: Turn) -> Answer:
        ticket = turn.tickets[0].ticket
        name = self._campaign.store.rows(_NAME, {"ticket": ticket})[0].name
        if (person, turn.step, name) in self._answered and ticket % 2:
            person = (person + 1) % _CROWD.people  # a second look may see what a neighbour did
        else:
            self._answered.add((person, turn.step, name))
        label, seconds = self._answers[min(turn.step, len(self._answers) - 1)][person, name]
        choice = self._doubt if label == "maybe" else label
        return Answer(ticket=ticket, choices=[choice], seconds=seconds)


def _sit(campaign: Campaign, person: Person, place: int, minds: _Minds, now: float) -> None:
    with visiting(campaign, person, now) as visit:
        turn = visit.turn()
    for _ in range(round(_SITTING * minds.activity[place])):
        if turn.stage != "lesson" and not turn.tickets:
            return
        answer = minds.answer(place, turn) if turn.tickets else None
        now += answer.seconds or 0 if answer else 60
        with visiting(campaign, person, now) as visit:
            turn = visit.answer(answer).turn if answer else visit.read_lesson(turn.step)


def play(campaign: Campaign, people: list[Person], truth: pd.Series) -> None:
    """Have people sit down once in each of the last weeks. `truth` is each task's code, by name."""
    minds, now, random = _Minds(campaign, truth), time.time(), np.random.default_rng(1)
    for person in people:
        enrol(campaign, person.id)
    joined = update(tables.members).filter_by(campaign_id=campaign.id)
    campaign.store.run(joined.values(joined=now - 7 * _WEEKS * _DAY))
    for week in reversed(range(_WEEKS)):
        days = np.sort(random.uniform(0.02, 6 if week else 1.5, len(people)))[::-1] + 7 * week
        for turn, place in enumerate(random.permutation(len(people)), start=1):
            _sit(campaign, people[place], place, minds, now - days[turn - 1] * _DAY)
            if turn % (len(people) // 2) == 0:
                settle(campaign)
    with campaign.store.writing() as connection:
        expire_leases(connection, now)
