"""A project's campaigns: making, finding, changing and removing them."""

import json
import secrets
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam, delete, func, select, update

from landloom.crowd.rules import NEEDS_RATINGS, SETTLED
from landloom.errors import CampaignError, NotFoundError, listing
from landloom.legend import Legend, name_key
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import FOLDER, Campaign, NewTask, State, chance
from landloom.project.campaigns.dealing import count_tasks
from landloom.project.campaigns.members import find_member
from landloom.project.campaigns.plan import NO, YES, Plan
from landloom.project.people.persons import Person
from landloom.project.store import Store

_tasks = tables.tasks.c
_REVISION = select(tables.campaigns.c.revision).filter_by(id=bindparam("id"))
_FILLED = [own.name for own in _tasks if own.name not in ("id", "ruling", "confidence")]
_MOVES = {"open": "draft paused closed", "paused": "open", "closed": "open paused", "draft": ""}


def _shuffled(tasks: Sequence[NewTask]) -> list[int]:
    """Return a random order in which the classes that are expected come equally often."""
    kinds = [task.gold[0] if task.gold else task.expected for task in tasks]
    clocks: dict[object, float] = defaultdict(float)
    arrivals = {}
    for place in chance.sample(range(len(tasks)), len(tasks)):
        key = tasks[place].use, kinds[place]
        arrivals[place] = clocks[key] = clocks[key] + chance.expovariate(1)
    return sorted(arrivals, key=arrivals.__getitem__)


def _rows(tasks: Sequence[NewTask], plan: Plan) -> list[tuple[Any, ...]]:
    """Return the columns `_FILLED` but the first, in the order of dealing."""

    def text(value: object) -> str | None:
        return json.dumps(value) if value else None

    def row(place: int) -> tuple[Any, ...]:
        task = tasks[place]
        wanted, state = (plan.least, NEEDS_RATINGS) if task.use == "work" else (0, SETTLED)
        return (
            *(place + 1, task.name, task.use, task.lon, task.lat, text(task.outline), task.picture),
            *(task.item_id, text(task.extra) or "{}", text(task.gold), task.note, task.suggestion),
            *(wanted, 0, "{}", state, task.gold[0] if task.gold else None),
        )

    return [*map(row, _shuffled(tasks))]


def _fixed(plan: Plan) -> dict[str, object]:
    """Return what the answers so far would be misread without."""
    training = plan.training
    return {
        "kind": plan.kind,
        "seasons": plan.seasons,
        "plot": plan.plot_metres,
        "suggestions": plan.suggestions,
        "validation": plan.validation,
        "time zone": plan.timezone,
        "cycles": [cycle.unlocks for cycle in training.cycles],
        "groups": training.orders,
    }


class Campaigns:
    """Keeps the list. Whole uploads are checked before they come here."""

    def __init__(self, store: Store) -> None:
        self._store, self._read = store, dict[int, Campaign]()

    def get(self, campaign_id: int) -> Campaign:
        known = self._read.get(campaign_id)
        if known and self._store.rows(_REVISION, {"id": campaign_id}) == [(known.revision,)]:
            return known
        found = self._store.one(tables.campaigns, "campaign", id=campaign_id)
        campaign = self._read[campaign_id] = Campaign(
            found.id,
            found.state,
            Plan.model_validate(found.plan),
            Legend.from_records(found.legend),
            found.origin,
            self._store.folder / FOLDER / Path(found.folder).name,
            found.revision,
            self._store,
        )
        return campaign

    def all(self) -> list[Campaign]:
        ids = tables.campaigns.c.id
        return [self.get(row.id) for row in self._store.rows(select(ids).order_by(ids))]

    def find(self, name: str | None = None) -> Campaign:
        """Return the campaign with a name, or the only one."""
        campaigns = self.all()
        found = [c for c in campaigns if name is None or name_key(c.plan.name) == name_key(name)]
        if len(found) != 1:
            names = listing(f"'{campaign.plan.name}'" for campaign in campaigns) or "none"
            problem = f"There is no campaign '{name}'" if name else "Name a campaign"
            raise NotFoundError(f"{problem}. The project has {names}.")
        return found[0]

    def is_open_to(self, campaign: Campaign, person: Person) -> bool:
        """Organisers see every campaign, and others those that they are in, once opened."""
        return person.role == "organiser" or bool(
            campaign.state != "draft" and find_member(campaign, person.id)
        )

    def new_folder(self) -> Path:
        """Return a free place for the pictures of a campaign that is yet to be made."""
        return self._store.folder / FOLDER / secrets.token_hex(8)

    def _check(self, plan: Plan, legend: Legend, campaign_id: int | None) -> None:
        if name_key(plan.name) in (
            name_key(c.plan.name) for c in self.all() if c.id != campaign_id
        ):
            raise CampaignError(f"There is a campaign '{plan.name}' already. Choose another name.")
        if plan.kind == "game" and sorted(legend.codes) != [NO, YES]:
            raise CampaignError(f"A game has two classes: {YES} for yes, and {NO} for no.")

    def create(
        self,
        plan: Plan,
        legend: Legend,
        tasks: Sequence[NewTask],
        *,
        origin: dict[str, Any] | None = None,
        folder: Path | None = None,
    ) -> Campaign:
        """Store a draft with its tasks, or nothing. `folder` comes from `new_folder`."""
        rows = _rows(tasks, plan)  # while others can still write
        with self._store.writing():
            self._check(plan, legend, None)
            made = self._store.add(
                tables.campaigns,
                state="draft",
                plan=plan.model_dump(mode="json"),
                legend=legend.to_records(),
                origin=origin or {},
                folder=(folder or self.new_folder()).name,
                revision=secrets.token_hex(4),
                created=time.time(),
            )
            self._insert(made, rows)
        return self.get(made)

    def add_tasks(self, campaign: Campaign, tasks: Sequence[NewTask]) -> None:
        """Store more tasks, which are dealt after those that are there."""
        self._insert(campaign.id, _rows(tasks, campaign.plan))

    def _insert(self, campaign_id: int, rows: list[tuple[Any, ...]]) -> None:
        with self._store.writing() as connection:
            last = select(func.max(_tasks.number)).filter_by(campaign_id=campaign_id)
            before = connection.scalar(last) or 0
            if rows := [(campaign_id, before + row[0], *row[1:]) for row in rows]:
                self._store.add_many(tables.tasks, _FILLED, rows)

    def touch(self, campaign: Campaign, **values: Any) -> Campaign:
        """Give a campaign a new revision, which also has its consensus worked out again."""
        change = update(tables.campaigns).filter_by(id=campaign.id)
        self._store.run(change.values(revision=secrets.token_hex(4), **values))
        return self.get(campaign.id)

    def change(self, campaign: Campaign, plan: Plan, **origin: Any) -> Campaign:
        """Take other settings, and note more of the origin. In a draft, the preview starts over."""
        with self._store.writing():
            campaign = self.get(campaign.id)
            self._check(plan, campaign.legend, campaign.id)
            old, new = _fixed(campaign.plan), _fixed(plan)
            fixed = ("kind",) if campaign.state == "draft" else old
            if changed := [key for key in fixed if old[key] != new[key]]:
                raise CampaignError(
                    f"The {listing(changed)} cannot change now. Make another campaign instead."
                )
            if plan.labels != campaign.plan.labels and set(count_tasks(campaign)) - {"work"}:
                raise CampaignError("Clear the known answers before changing how many seasons.")
            plain = plan.model_dump(mode="json")
            campaign = self.touch(campaign, plan=plain, origin=campaign.origin | origin)
            if campaign.state == "draft":
                self.restart_preview(campaign)
            return campaign

    def move(self, campaign: Campaign, state: State) -> Campaign:
        """Open, pause or close a campaign. Opening a draft forgets the answers of its preview."""
        with self._store.writing():
            campaign = self.get(campaign.id)
            if campaign.state not in (state, *_MOVES[state].split()):
                raise CampaignError(f"A campaign that is {campaign.state} cannot become {state}.")
            if campaign.state == "draft":
                self.restart_preview(campaign)
            return self.touch(campaign, state=state)

    def _forget_answers(self, campaign: Campaign) -> None:
        own = select(_tasks.id).filter_by(campaign_id=campaign.id)
        self._store.run(delete(tables.leases).where(tables.leases.c.task_id.in_(own)))
        self._store.run(delete(tables.ratings).where(tables.ratings.c.task_id.in_(own)))
        self._store.run(delete(tables.digests).filter_by(campaign_id=campaign.id))

    def restart_preview(self, campaign: Campaign) -> None:
        """Forget what organisers answered while they tried a draft."""
        with self._store.writing():
            if (campaign := self.get(campaign.id)).state != "draft":
                raise CampaignError("Only a draft's answers can be forgotten.")
            self._forget_answers(campaign)
            work = update(tables.tasks).filter_by(campaign_id=campaign.id)
            least = campaign.plan.least
            self._store.run(
                work.where(_tasks.use == "work", _tasks.wanted != least).values(wanted=least)
            )
            self._store.run(work.where(_tasks.taken > 0).values(taken=0, tally={}))
            self._store.run(work.where(_tasks.use == "gold").values(tally={}))
            for record in self._store.where(tables.members, campaign_id=campaign.id):
                # A browser may still hold the old tickets, so their numbers are not used again.
                fresh = dict.fromkeys(("dealt", "skipped"), record.progress.get("dealt", 0))
                self._store.run(
                    update(tables.members).filter_by(id=record.id).values(progress=fresh)
                )

    def remove(self, campaign: Campaign) -> None:
        """Delete a draft. A campaign that has been open holds people's work, and is only closed."""
        with self._store.writing():
            if self.get(campaign.id).state != "draft":
                raise CampaignError("Only a draft can be deleted. Close the campaign instead.")
            self._forget_answers(campaign)
            for table in reversed(tables.campaigns.metadata.sorted_tables):
                if "campaign_id" in table.c and table is not tables.ratings:
                    self._store.run(delete(table).filter_by(campaign_id=campaign.id))
            self._store.run(delete(tables.campaigns).filter_by(id=campaign.id))
        shutil.rmtree(campaign.folder, ignore_errors=True)
