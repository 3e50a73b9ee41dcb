"""How many answers came when."""

from collections import Counter

from sqlalchemy import BigInteger, cast, func, select

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.dashboard.figures import PaceFigures

_ratings = tables.ratings.c
_MINUTES = 60


def _spans(counts: Counter[tuple[int, bool]], starts: list[int]) -> list[list[int]]:
    return [[start, counts[start, True], counts[start, False]] for start in starts]


class Clock:
    """Counts answers, undone ones too; after the first time, it reads only new ones."""

    def __init__(self) -> None:
        self._last = 0
        self._minutes, self._hours = Counter[tuple[int, bool]](), Counter[tuple[int, bool]]()

    def read(self, campaign: Campaign) -> PaceFigures:
        newest = campaign.store.rows(select(func.max(_ratings.id)))[0][0] or 0
        new = (
            select((cast(_ratings.at, BigInteger) // 60).label("minute"), _ratings.phase)
            .where(_ratings.id > self._last, _ratings.id <= newest)
            .where(_ratings.campaign_id + 0 == campaign.id)  # as in `Ledger`
            .subquery()
        )
        for minute, phase, count in campaign.store.rows(select(new, func.count()).group_by(*new.c)):
            self._minutes[60 * minute, phase == "work"] += count
            self._hours[3_600 * (minute // 60), phase == "work"] += count
        minutes = sorted({start for start, _ in self._minutes})[-_MINUTES:]
        self._minutes = Counter({k: n for k, n in self._minutes.items() if k[0] >= minutes[0]})
        self._last, hours = newest, sorted({start for start, _ in self._hours})
        return PaceFigures(_spans(self._minutes, minutes), _spans(self._hours, hours))
