"""The game's leaderboards, each finished week's top three, and the prize draw among those."""

import hashlib
import time
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, takewhile
from threading import Lock
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary
from zoneinfo import ZoneInfo

from sqlalchemy import select

from landloom.errors import CampaignError, check_range, counted
from landloom.project import tables as common
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.members import find_member
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.registry import Campaigns
from landloom.project.people.persons import Person

ROWS, PODIUM, MOST_DRAWS, LONGEST_SEED = 20, 3, 20, 200
FRESH = 5
"""The seconds for which other people's points are not read again."""
_OVERALL = "overall"


@dataclass(frozen=True)
class Standing:
    """A row of a leaderboard. Equal points share a rank. `own` marks the reader's."""

    rank: int
    name: str
    points: int
    simulated: bool
    own: bool


@dataclass(frozen=True)
class Ranking:
    """The first rows, followed by the reader's if it is not among them, and how many played."""

    rows: list[Standing]
    players: int


@dataclass(frozen=True)
class Podium:
    """A finished week's top three, with any who tie with them. `week` is its Saturday."""

    week: str
    rows: list[Standing]


@dataclass(frozen=True)
class Entry:
    """A place on a podium, as a draw numbered it."""

    number: int
    week: str
    name: str
    simulated: bool
    own: bool


@dataclass(frozen=True)
class Draw:
    """A prize draw. `winners` are numbers of entries, the first prize first."""

    seed: str
    at: float
    entries: list[Entry]
    winners: list[int]


@dataclass(frozen=True)
class Leaderboard:
    """All that is shown of a game's points.

    Attributes:
        ends: When this week does, in `timezone`; none once the campaign is closed.
        archive: The latest week first, as in `draws`.
    """

    week: Ranking
    overall: Ranking
    ends: float | None
    timezone: str
    archive: list[Podium]
    draws: list[Draw]


class _Score(NamedTuple):
    """Sorts with the most points first, and then by who was in the project first."""

    deficit: int
    person_id: int


def _scores(person_id: int, points: dict[str, int]) -> dict[str, _Score]:
    periods = points | {_OVERALL: sum(points.values())} if points else {}
    return {period: _Score(-earned, person_id) for period, earned in periods.items()}


def _ranked(scores: Sequence[_Score]) -> Iterator[tuple[int, _Score]]:
    rank, before = 0, None
    for place, score in enumerate(scores, start=1):
        rank, before = rank if score.deficit == before else place, score.deficit
        yield rank, score


class _Tally:
    """Everyone's points at one time, from one query of the members and none of the ratings."""

    def __init__(self, campaign: Campaign, now: float) -> None:
        if campaign.plan.kind != "game":
            raise CampaignError(f"'{campaign.plan.name}' is not a game, so it has no points.")
        members, people = tables.members.c, common.people.c
        query = select(people.id, people.name, people.simulated, people.role, members.excluded)
        query = query.add_columns(members.progress).join_from(tables.members, common.people)
        self.at, self.periods = now, defaultdict[str, list[_Score]](list)
        self.people: dict[int, tuple[str, bool]] = {}
        for row in campaign.store.rows(query.where(members.campaign_id == campaign.id)):
            self.people[row.id] = row.name, row.simulated
            if row.role == "volunteer" and not row.excluded:
                for period, score in _scores(row.id, row.progress.get("points", {})).items():
                    self.periods[period].append(score)
        for scores in self.periods.values():
            scores.sort()

    def standing(self, rank: int, score: _Score, reader: Person) -> Standing:
        own = score.person_id == reader.id
        name, simulated = (reader.name, reader.simulated) if own else self.people[score.person_id]
        return Standing(rank, name, -score.deficit, simulated, own)

    def ranking(self, period: str, reader: Person, own: dict[str, _Score]) -> Ranking:
        scores = [score for score in self.periods.get(period, []) if score.person_id != reader.id]
        if period in own:
            insort(scores, own[period])
        ranked = _ranked(scores)
        shown = [*islice(ranked, ROWS), *(row for row in ranked if row[1].person_id == reader.id)]
        return Ranking([self.standing(*row, reader) for row in shown], len(scores))

    def podiums(self, campaign: Campaign) -> dict[str, list[tuple[int, _Score]]]:
        """Closing a campaign finishes its last week. A place takes at least one point."""
        current, found = campaign.plan.week_of(self.at), {}
        for week in sorted(self.periods.keys() - {_OVERALL}):
            ranked = _ranked(self.periods[week])
            top = [*takewhile(lambda row: row[0] <= PODIUM and row[1].deficit < 0, ranked)]
            if top and (week < current or campaign.state == "closed"):
                found[week] = top
        return found

    def draw(self, stored: dict[str, Any], reader: Person) -> Draw:
        entries = [
            Entry(number, week, *self.people.get(who, ("", False)), who == reader.id)
            for number, (week, who) in enumerate(stored["entries"], start=1)
        ]
        return Draw(stored["seed"], stored["at"], entries, stored["winners"])


# A campaign that has changed is another object, and so is read again.
_tallies = WeakKeyDictionary[Campaign, _Tally]()
_tallying = Lock()  # or all who ask at the same moment would each make one


def week_end(plan: Plan, at: float) -> float:
    """Return when the week of a time ends. With a change of clocks, it is not 168 hours long."""
    began = datetime.fromisoformat(plan.week_of(at)).replace(tzinfo=ZoneInfo(plan.timezone))
    return (began + timedelta(weeks=1)).timestamp()


def read_leaderboard(campaign: Campaign, reader: Person, now: float | None = None) -> Leaderboard:
    """Return a game's boards. The reader's own points are always up to date."""
    now, plan = time.time() if now is None else now, campaign.plan
    with _tallying:
        tally = _tallies.get(campaign)
        if not tally or abs(now - tally.at) >= FRESH or plan.week_of(now) != plan.week_of(tally.at):
            tally = _tallies[campaign] = _Tally(campaign, now)
    member = find_member(campaign, reader.id) if reader.role == "volunteer" else None
    own = _scores(reader.id, member.progress.points) if member and not member.excluded else {}
    return Leaderboard(
        week=tally.ranking(plan.week_of(now), reader, own),
        overall=tally.ranking(_OVERALL, reader, own),
        ends=None if campaign.state == "closed" else week_end(plan, now),
        timezone=plan.timezone,
        archive=[
            Podium(week, [tally.standing(*row, reader) for row in top])
            for week, top in reversed(tally.podiums(campaign).items())
        ],
        draws=[tally.draw(draw, reader) for draw in reversed(campaign.origin.get("draws", []))],
    )


def drawing_order(seed: str, owners: Sequence[object]) -> list[int]:
    """Return the entries' numbers, from 1, in the order in which they win; one for each owner.

    An entry's lot is the SHA-256 of 'seed:number' in UTF-8, and the lowest comes first. Anyone can
    repeat that, whatever their language or its version.
    """
    numbers, first = range(1, len(owners) + 1), dict[object, int]()
    for number in sorted(numbers, key=lambda n: hashlib.sha256(f"{seed}:{n}".encode()).digest()):
        first.setdefault(owners[number - 1], number)
    return list(first.values())


def draw_prizes(
    campaigns: Campaigns, campaign: Campaign, seed: str, prizes: int = 1, now: float | None = None
) -> Campaign:
    """Draw among the podiums so far. Every draw stays on show, so none can be repeated unseen."""
    now, seed = time.time() if now is None else now, seed.strip()
    if not (0 < len(seed) <= LONGEST_SEED and seed.isprintable()):
        raise CampaignError(f"A seed is one line of 1 to {LONGEST_SEED} characters.")
    check_range("The number of prizes", prizes, 1, 1_000)
    podiums = _Tally(campaign, now).podiums(campaign)
    entries = [(week, score.person_id) for week, top in podiums.items() for _, score in top]
    order = drawing_order(seed, [who for _, who in entries])
    if not order:
        raise CampaignError("No finished week has a top three yet. Wait, or close the campaign.")
    if prizes > len(order):
        raise CampaignError(
            f"Nobody wins twice, so the draw can give at most {counted(len(order), 'prize')}."
        )
    drawn = {"seed": seed, "entries": [*map(list, entries)], "winners": order[:prizes]}
    with campaign.store.writing():
        campaign = campaigns.get(campaign.id)
        draws = campaign.origin.get("draws", [])
        if any(drawn.items() <= earlier.items() for earlier in draws):
            return campaign
        if len(draws) >= MOST_DRAWS:
            raise CampaignError(f"A campaign has at most {MOST_DRAWS} draws.")
        return campaigns.change(campaign, campaign.plan, draws=[*draws, drawn | {"at": now}])
