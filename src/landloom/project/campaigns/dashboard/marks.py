"""Each person's marks, for a teacher."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import Any, Literal

import pandas as pd
from sqlalchemy import Text, cast, func, select

from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import write_table
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.dashboard.live import stage_of
from landloom.project.campaigns.ledger import group_name
from landloom.project.campaigns.members import Member, members_of
from landloom.project.people.persons import People, Person

Scores = dict[tuple[int, int], tuple[int, int]]
"""By member and step: how many answers were right, and how many there were."""

_tasks, _ratings = tables.tasks.c, tables.ratings.c


def _first_answers(campaign: Campaign, use: Literal["gold", "test"]) -> list[Any]:
    """Return member, step, choices and gold, with how often those came together."""
    keys = _ratings.member_id, _ratings.step, cast(_ratings.choices, Text), cast(_tasks.gold, Text)
    query = (
        select(*keys, func.count())
        .join_from(tables.tasks, tables.ratings)
        .where(_tasks.campaign_id == campaign.id, _tasks.use == use)
        .where(_ratings.phase == ("work" if use == "gold" else use))
        .where(~_ratings.withdrawn, ~_ratings.again)
    )
    return campaign.store.rows(query.group_by(*keys))


def _scores(campaign: Campaign, answers: list[Any], *, doubt_is_wrong: bool) -> Scores:
    @cache
    def mark(choices: str, gold: str) -> tuple[bool, bool]:
        given = json.loads(choices)
        counts = doubt_is_wrong or all(isinstance(choice, int) for choice in given)
        return campaign.is_right(given, json.loads(gold)), counts

    scores: Scores = defaultdict(lambda: (0, 0))
    for member, step, choices, gold, count in answers:
        (is_right, counts), (right, given) = mark(choices, gold), scores[member, step]
        scores[member, step] = right + count * is_right, given + count * counts
    return scores


def gold_scores(campaign: Campaign) -> dict[int, tuple[int, int]]:
    """Return each member's right answers to gold tasks, and those in which they named a class."""
    scores = _scores(campaign, _first_answers(campaign, "gold"), doubt_is_wrong=False)
    return {member: score for (member, _), score in scores.items()}


def _marked_at(campaign: Campaign, level: int) -> Campaign:
    training = campaign.plan.training.model_copy(update={"level": level})
    return replace(campaign, plan=campaign.plan.model_copy(update={"training": training}))


def _share(right: int, given: int) -> float | None:
    return round(right / given, 4) if given else None


def _cycle_marks(campaign: Campaign, member: Member, levels: list[Scores]) -> dict[str, Any]:
    marks, group = dict[str, Any](), member.progress.group
    for step, cycle in enumerate(campaign.plan.training.cycles_of(group or 0)):
        name = f"cycle_{step + 1}"
        marks[name] = None if group is None else cycle.title
        marks[f"{name}_answered"] = levels[0][member.id, step][1]
        for level, scores in enumerate(levels, start=1):
            marks[f"{name}_level_{level}"] = _share(*scores[member.id, step])
    return marks


def _exam_marks(campaign: Campaign, member: Member, attempts: int) -> dict[str, Any]:
    marks, pass_mark = member.progress.marks, campaign.plan.training.pass_mark
    found = {f"exam_{n + 1}": round(marks[n], 4) if marks[n:] else None for n in range(attempts)}
    passed = max(marks) >= pass_mark - 1e-9 if marks and pass_mark else None
    return found | ({"passed": passed} if pass_mark else {})


def _about(campaign: Campaign, member: Member, person: Person) -> dict[str, Any]:
    return {
        "person": person.name,
        "role": person.role,
        "simulated": person.simulated,
        "group": group_name(member.progress.group),
        "education": person.facts.get("education"),
        "experience": person.facts.get("experience"),
        "stage": stage_of(campaign, member),
        "skipped_training": member.progress.admitted,
        "left_out": member.excluded,
    }


def marks_table(campaign: Campaign) -> pd.DataFrame:
    """Return a row for each person in the campaign. docs/dashboard.md describes the columns."""
    members, answers = members_of(campaign), _first_answers(campaign, "test")
    people, gold = {p.id: p for p in People(campaign.store).all()}, gold_scores(campaign)
    levels = [
        _scores(_marked_at(campaign, level), answers, doubt_is_wrong=True)
        for level in range(1, campaign.legend.depth + 1)
    ]
    attempts = max((len(member.progress.marks) for member in members), default=0)

    def row(member: Member, person: Person) -> dict[str, Any]:
        right, seen = gold.get(member.id, (0, 0))
        work = {"tasks": member.progress.answered, "gold_tasks": seen}
        points = {"points": sum(member.progress.points.values())}
        return (
            _about(campaign, member, person)
            | _cycle_marks(campaign, member, levels)
            | _exam_marks(campaign, member, max(attempts, bool(campaign.plan.training.pass_mark)))
            | work
            | {"gold_accuracy": _share(right, seen)}
            | (points if campaign.plan.kind == "game" else {})
        )

    rows = [row(member, people[member.person_id]) for member in members]
    rows.sort(key=lambda own: own["person"].casefold())
    return pd.DataFrame(rows, columns=None if rows else ["person"])


def write_marks(campaign: Campaign, path: StrPath, *, overwrite: bool = False) -> int:
    """Write `marks_table` as CSV, and return how many people it has."""
    with Outputs(overwrite=overwrite) as outputs:
        table = marks_table(campaign)
        if target := outputs.claim_table(path):
            write_table(table, target)
    return len(table)
