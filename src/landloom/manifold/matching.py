"""Finding patches by the ids that other programs wrote for them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from landloom.manifold.space import Rows


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").strip("' ").casefold()


def _tail(name: str, parts: int) -> str:
    return re.sub(r"\.[a-z][a-z\d]{1,3}$", "", "/".join(_tidy(name).split("/")[-parts:]))


_KEYS: list[Callable[[str], str]] = [
    str,
    _tidy,
    lambda name: _tail(name, 2),
    lambda name: _tail(name, 1),
]


def match_ids(wanted: Sequence[str], given: Sequence[str]) -> Rows:
    """Return the row in `given` of each wanted id, or -1.

    Ids match exactly or, failing that, without case, outer folders and suffix, where that leaves
    exactly one on each side.
    """
    rows = np.full(len(wanted), -1)
    for key in _KEYS:
        lacking = np.flatnonzero(rows < 0).tolist()
        free = np.delete(np.arange(len(given)), rows[rows >= 0]).tolist()
        if not lacking or not free:
            break
        asked, offered = [key(name) for name in wanted], [key(name) for name in given]
        once = Counter(asked) + Counter(offered)
        places = {offered[row]: row for row in free}
        for index in lacking:
            if once[asked[index]] == 2 and asked[index] in places:
                if key in _KEYS[2:] and _other_folder(wanted[index], given[places[asked[index]]]):
                    continue
                rows[index] = places[asked[index]]
    return rows


def _other_folder(first: str, second: str) -> bool:
    """Whether two paths name different folders, as far as both name any."""
    folders = (_tidy(name).removeprefix("./").split("/")[-2::-1] for name in (first, second))
    return any(a != b for a, b in zip(*folders, strict=False))
