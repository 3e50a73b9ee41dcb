"""How many answers came when."""

from collections import Counter

from sqlalchemy import BigInteger, cast, func, select, text

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.dashboard.figures import PaceFigures
from landloom.project.campaigns.pieces import in_pieces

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
        began = (cast(_ratings.at, BigInteger) // 60).label("minute")
        query = select(began, _ratings.phase, func.count()).group_by(text("1"), _ratings.phase)
        for piece in in_pieces(campaign, tables.ratings, query, self._last):
            self._last = piece.reached
            for minute, phase, count in piece.rows:
                self._minutes[60 * minute, phase == "work"] += count
                self._hours[3_600 * (minute // 60), phase == "work"] += count
        minutes = sorted({start for start, _ in self._minutes})[-_MINUTES:]
        self._minutes = Counter({k: n for k, n in self._minutes.items() if k[0] >= minutes[0]})
        hours = sorted({start for start, _ in self._hours})
        return PaceFigures(_spans(self._minutes, minutes), _spans(self._hours, hours))
