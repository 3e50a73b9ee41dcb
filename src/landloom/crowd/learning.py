"""Whether people come closer to the majority with practice."""

from typing import Any

import numpy as np

from landloom.crowd.measures import Play
from landloom.crowd.rates import crossed_gain, rate, sign_test
from landloom.crowd.ratings import tally

BLOCK, _MOST_BLOCKS = 100, 100


def _second_thoughts(play: Play) -> dict[str, Any]:
    second = play.repeats.query("number == 1")
    rows, first = second["row"].to_numpy(), second["first"].to_numpy()
    changed = play.compared[rows] & (play.answer[rows] != first)
    towards = int((changed & play.agrees[rows]).sum())
    away = int((changed & (first == play.majority[rows])).sum())
    p = sign_test(towards, away) if towards + away else np.nan
    return {
        "towards": towards,
        "away": away,
        "share_towards": rate(towards, towards + away),
        "p": p,
    }


def learning(play: Play) -> dict[str, Any]:
    """Return majority agreement per 100 ratings, people's own gain, and changed second ratings.

    Later blocks hold only those who stayed, so `gain` compares each person with themselves: their
    ratings after the first hundred, less the first hundred.
    """
    order, rated = play.by_person, play.count()
    done = np.arange(len(order)) - np.repeat(rated.cumsum() - rated, rated)
    block, person = np.minimum(done // BLOCK, _MOST_BLOCKS).astype(np.int16), play.person[order]
    compared, agreed = (
        tally(person[chosen], block[chosen], (len(rated), _MOST_BLOCKS + 1))
        for chosen in (play.compared[order], play.agrees[order])
    )
    blocks = [
        {
            "from": BLOCK * index + 1,
            "people": int((count > 0).sum()),
            "majority_agreement": rate(hits.sum(), count.sum()),
        }
        for index, (hits, count) in enumerate(zip(agreed.T[:-1], compared.T[:-1], strict=True))
        if count.any()
    ]
    later = compared[:, 1:].sum(axis=1)
    both = np.flatnonzero((compared[:, 0] >= 20) & (later >= 20))
    changes = agreed[both, 1:].sum(axis=1) / later[both] - agreed[both, 0] / compared[both, 0]
    gain, p = crossed_gain(changes, both, both * 0)
    return {
        "blocks": blocks,
        "people": len(both),
        "gain": gain,
        "p": p,
        "second_ratings": _second_thoughts(play),
    }
