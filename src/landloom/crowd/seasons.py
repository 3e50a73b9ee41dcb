"""One label from a label for each season, by the priority of the classes."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from landloom.crowd.ratings import Floats, Ratings
from landloom.crowd.reading.answers import code_in
from landloom.crowd.rules import NEEDS_EXPERT, NEEDS_RATINGS, SETTLED, STATES, TIED
from landloom.errors import OptionError, listing

_KINDS = {
    "forest": "forest|tree|wood|plantation|mangrove",
    "crop": "crop|agricult|orchard|vineyard|rice|farm|field|arable",
    "shrub": "shrub|scrub|bush|heath",
    "grass": "grass|pasture|meadow|herb|savann|veget|moss|tundra",
    "wetland": "wetland|marsh|swamp|bog|peat|flood|paddy",
    "built": "built|urban|settlement|imperv|artificial|road",
    "bare": "bare|barren|sand|rock|soil|desert|salt",
    "water": r"water(?!melon)|ocean|reservoir|(lake|river|sea|pond)s?\b|seawater",
    "snow": r"snow|ice(\b|cap|field|sheet)|glacier",
}
# 'Bare field' is bare, and 'herbaceous wetland' a wetland.
_SAYS_MOST = "wetland water snow built bare crop forest shrub grass".split()
RULES = {
    "greenest": list(_KINDS),
    "wettest": "water wetland snow forest crop shrub grass built bare".split(),
}


def _kind(names: list[str], rule: str) -> str | None:
    """Go by the broadest class whose name says what it is; 'non-crop' says nothing."""
    for name in names:
        text = re.sub(r"\b(non?|not)[ _-]?\w+", "", name.casefold().replace("_", " "))
        said = [kind for kind in _SAYS_MOST if re.search(rf"\b({_KINDS[kind]})", text)]
        if rule == "greenest" and "wetland" in said:  # 'Flooded forest' is as green as any
            said = [kind for kind in said if kind in ("forest", "crop", "shrub")] or said
        if said:
            return said[0]
    return None


def ranks(ratings: Ratings, priority: str | Sequence[object]) -> dict[int, int]:
    """Return each class's place by a rule or a list; a class that it omits comes last."""
    lines = {code: ratings.legend.lineage(code) for code in ratings.legend.codes}
    if isinstance(priority, str) and priority in RULES:
        order: list[object] = [*RULES[priority], None]
        found = {
            code: order.index(_kind([e.name for e in line], priority))
            for code, line in lines.items()
        }
        unknown = [ratings.legend.title(c) for c in ratings.codes if order[found[c]] is None]
        if len(unknown) > 1:
            raise OptionError(
                f"The rule '{priority}' cannot place {listing(unknown)} by name. Give --priority "
                "as a list of classes, the one that wins first."
            )
        return found
    names = priority.split(",") if isinstance(priority, str) else priority
    order = [code_in(ratings.legend, str(name).strip()) for name in names]
    if None in order:
        raise OptionError(
            "--priority is greenest, wettest or a list of classes, and "
            f"'{names[order.index(None)]}' is none of {listing(ratings.names)}."
        )
    return {
        code: next((order.index(e.code) for e in line[::-1] if e.code in order), len(order))
        for code, line in lines.items()
    }


def combine(
    ratings: Ratings, verdicts: pd.DataFrame, probabilities: Floats, rank: dict[int, int]
) -> pd.DataFrame:
    """Return the verdict of each place's winning season, with the state of its least settled.

    Its confidence is that of the season's label, times the chance that no other season outranks it.
    """
    place = pd.factorize(ratings.tasks["task"])[0]
    own = verdicts["code"].map(rank).astype(float).fillna(np.inf).to_numpy()
    order = np.lexsort((-verdicts["confidence"].fillna(0), own, place))
    winners = order[np.unique(place[order], return_index=True)[1]]
    above = np.array([rank[code] for code in ratings.codes])[:, None] < own[winners][place]
    beaten = np.where(
        verdicts["gold"] | verdicts["code"].isna(), 0, (probabilities * above).sum(axis=0)
    )
    beaten[winners] = 0
    combined = verdicts.iloc[winners].copy()
    combined["confidence"] *= pd.Series(1 - beaten).groupby(place).prod().to_numpy()
    worst = verdicts["state"].cat.reorder_categories(
        [SETTLED, NEEDS_RATINGS, TIED, NEEDS_EXPERT], True
    )
    combined["state"] = pd.Categorical(worst.groupby(place).max(), STATES, ordered=False)
    return combined
