"""A campaign's stored answers as the `Ratings` that the crowd's methods take."""

import json
from typing import Any, Literal

import numpy as np
import pandas as pd
from sqlalchemy import Text, cast, select

from landloom.crowd.ratings import CANNOT_TELL, MAYBE, NONE, Integers, Ratings
from landloom.project import tables as core
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.members import Member, members_of
from landloom.project.campaigns.pieces import in_pieces

_tasks, _ratings = tables.tasks.c, tables.ratings.c
_KINDS = {"id": "i4", "task": "i4", "member": "i4", "step": "i1", "again": "?"}
_KINDS |= {"time": "f8", "seconds": "f4", "confidence": "f4"}


def group_name(group: int | None) -> str | None:
    """Return 'A' for the first random group."""
    return None if group is None else chr(ord("A") + group)


class Ledger:
    """Reads the answers of the work, or of the cycles' tests; after the first time, only new ones.

    Attributes:
        tasks: After `read`, those that the phase uses, by id: `name`, `use`, `lon`, `lat`, `gold`
            and `ruling`, and `answered`, the people who did, whether they count or not.
        members: After `read`, the person at each position.
    """

    def __init__(self, campaign: Campaign, phase: Literal["work", "test"] = "work") -> None:
        self.campaign, self._phase, self._last = campaign, phase, 0
        self._places: dict[object, int] = {"maybe": MAYBE, "cannot-tell": CANNOT_TELL}
        self._places |= {code: place for place, code in enumerate(campaign.legend.codes)}
        self._columns = {name: np.empty(0, kind) for name, kind in _KINDS.items()}
        self._columns["answers"] = np.empty((0, campaign.plan.labels), np.int16)
        self.tasks, self.members = pd.DataFrame(), list[Member]()

    def _chunk(self, rows: list[Any]) -> dict[str, Any]:
        *numbers, texts = zip(*rows, strict=True)
        chunk = {
            n: np.array(own, kind) for (n, kind), own in zip(_KINDS.items(), numbers, strict=True)
        }
        which, distinct = pd.factorize(np.array(texts, object))
        places = [[self._places[choice] for choice in json.loads(text)] for text in distinct]
        return chunk | {"answers": np.array(places, np.int16)[which]}

    def _catch_up(self) -> None:
        names = "id task_id member_id step again at seconds confidence".split()
        query = select(*(_ratings[name] for name in names), cast(_ratings.choices, Text))
        query, chunks = query.filter_by(phase=self._phase).order_by(_ratings.id), [self._columns]
        for rows, reached, _ in in_pieces(self.campaign, tables.ratings, query, last := self._last):
            chunks += [self._chunk(rows)] if rows else []
            last = reached
        self._last = last
        if chunks[1:]:
            self._columns = {n: np.concatenate([own[n] for own in chunks]) for n in self._columns}

    def _read_tasks(self) -> pd.DataFrame:
        names = ["id", "name", "use", "lon", "lat", "gold", "ruling"]
        query = select(*(_tasks[name] for name in names)).filter_by(campaign_id=self.campaign.id)
        # A settled case that now teaches keeps the ratings that it had.
        works = _tasks.use.in_(["work", "gold"]) | _tasks.ruling.is_not(None)
        query = query.where(works if self._phase == "work" else _tasks.use == "test")
        rows = self.campaign.store.rows(query.order_by(_tasks.id))
        table = pd.DataFrame(map(tuple, rows), columns=names).astype(
            {"id": int, "lon": float, "lat": float}
        )
        return table.set_index("id")

    def _people(self) -> pd.DataFrame:
        known = {record.id: record for record in self.campaign.store.where(core.people)}
        people = pd.DataFrame(
            [
                {"person": known[member.person_id].name, **known[member.person_id].facts}
                | {"group": group_name(member.progress.group)}
                for member in self.members
            ],
            columns=["person", "group", "education", "experience"],
        )
        facts = people.drop(columns="person").replace("", None).astype("category")
        return people[["person"]].join(facts.loc[:, facts.nunique() > 1])

    def _task_table(self) -> pd.DataFrame:
        """A place is a task for each season."""
        plan, tasks = self.campaign.plan, self.tasks
        gold = np.full((len(tasks), plan.labels), NONE, np.int16)
        for row in np.flatnonzero(tasks["use"].isin(["gold", "test"])):
            gold[row] = [self._places[code] for code in tasks["gold"].iat[row]]
        table = tasks[["name", "lon", "lat"]].rename(columns={"name": "task"})
        table = table.iloc[np.arange(len(tasks)).repeat(plan.labels)].assign(gold=gold.ravel())
        if plan.seasons:
            table["season"] = plan.seasons * len(tasks)
        return table.dropna(axis=1, how="all").reset_index(drop=True) if len(table) else table

    def _cycles(self, person: Integers, step: Integers) -> dict[str, Any]:
        training = self.campaign.plan.training
        added = [
            [
                " and ".join(cycle.unlocks) or None
                for cycle in training.cycles_of(m.progress.group or 0)
            ]
            for m in self.members
        ]
        return {
            "cycle": pd.Categorical(step.astype(str), [str(n) for n in np.unique(step)]),
            "material": pd.Categorical([added[p][s] for p, s in zip(person, step, strict=True)]),
        }

    def read(self) -> Ratings:
        """Return the ratings that count, of every task, and of the people who gave any.

        Experts' rulings are not gold here: they are of hard cases, and no fair measure of skill.
        """
        campaign, labels = self.campaign, self.campaign.plan.labels
        self._catch_up()
        self.tasks, members = self._read_tasks(), members_of(campaign)
        undone = select(_ratings.id).filter_by(campaign_id=campaign.id).where(_ratings.withdrawn)
        own = self._columns
        stands = ~np.isin(own["id"], [row.id for row in campaign.store.rows(undone)])
        task = _positions(self.tasks.index.to_numpy(), own["task"])
        firsts = task[stands & ~own["again"]]
        self.tasks["answered"] = np.bincount(firsts, minlength=len(self.tasks))
        counts = stands & ~np.isin(own["member"], [m.id for m in members if m.excluded])
        active = set(np.flatnonzero(np.bincount(own["member"][counts])).tolist())
        self.members = [member for member in members if member.id in active]
        person = _positions(np.array([m.id for m in self.members], int), own["member"][counts])
        rows = {"person": person} | {n: own[n][counts] for n in ("time", "seconds", "confidence")}
        rows = {name: column.repeat(labels) for name, column in rows.items()}
        rows["task"] = (task[counts, None] * labels + np.arange(labels, dtype="i4")).ravel()
        tasks, answers = self._task_table(), own["answers"][counts].ravel()
        codes, moved = _in_use(campaign, answers, tasks["gold"].to_numpy())
        table = pd.DataFrame(rows | {"answer": moved[answers]}, copy=False).dropna(
            axis=1, how="all"
        )
        if "confidence" in table:
            said = table["confidence"].fillna(0).to_numpy(int) - 1
            table["confidence"] = pd.Categorical.from_codes(said, list("12345"))
        if self._phase == "test" and len(table):
            table = table.assign(**self._cycles(rows["person"], own["step"][counts].repeat(labels)))
        table = table.assign(
            **{n: np.empty(0, "i4") for n in ("task", "person", "answer") if n not in table}
        )
        tasks["gold"] = moved[tasks["gold"]]
        return Ratings(table, tasks, self._people(), campaign.legend, codes, by_name=False)


def _positions(ids: Integers, wanted: Integers) -> Integers:
    table = np.zeros(ids.max(initial=0) + 1, np.int32)
    table[ids] = np.arange(len(ids))
    return table[wanted]


def _in_use(
    campaign: Campaign, answers: Integers, gold: Integers
) -> tuple[tuple[int, ...], Integers]:
    """Return the codes to count in, and what turns a place in the legend into one among them.

    While all have given one class, the others are counted too, or any answer would seem certain.
    """
    legend = campaign.legend
    used = np.zeros(len(legend) - NONE, bool)
    used[answers] = used[gold] = True
    if (used := used[:NONE]).sum() < 2:
        used |= [entry.parent is None for entry in legend]
    moved = np.array([*(used.cumsum() - 1), NONE, CANNOT_TELL, MAYBE], np.int16)
    return tuple(np.array(legend.codes)[used].tolist()), moved
