"""The usual names of a crowd's columns, and their cells as codes and numbers."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.ratings import Floats, Integers
from landloom.errors import RatingsError, listing
from landloom.geodata.coordinates import parse_number
from landloom.geodata.long_tables import read_frame
from landloom.geodata.tables import cell_text, column_key, find_column, is_missing, whole_number

_GUARDED = ("'=", "'+", "'-", "'@")  # as `write_table` keeps them from a spreadsheet
_YES = "true|t|yes|y|1|x|wahr|vrai|verdadero|s[ií]|sim|ja|oui"
_VALIDATION = re.compile(rf"(?i){_YES}|val(id(at(e|ion))?)?|test(ing)?|h[eo]ld[ _-]?out")
_TRAINING = re.compile(r"(?i)false|f|no?|0|falsch|faux|falso|nein|non|não|train(ing)?")


def _with_ids(words: str, *endings: str) -> list[str]:
    return [word + ending for word in words.split() for ending in ("id", "", *endings)]


TASK = [
    *_with_ids(
        "task item image img point plot sample subject tile patch site object", "no", "name"
    ),
    *_with_ids("question unit photo picture hit", "no"),
    *"id filename file fid".split(),
    *(word + ending for word in ("image", "img", "photo", "") for ending in ("url", "path")),
]
PERSON = [
    *_with_ids(
        "person worker volunteer user rater interpreter annotator labeller labeler observer player "
        "participant analyst coder judge contributor performer student operator",
        "name",
    ),
    "email",
]
LABEL = (
    "label answer response class classification landcover classname classcode vote category choice "
    "rating code output value"
).split()
GOLD = "gold goldlabel truth groundtruth truelabel trueclass true expertlabel reference".split()
OPTIONAL = {
    "time": "time timestamp datetime createdat collectiontime submittedat ratedat date".split(),
    "seconds": "seconds duration analysisduration timespent timetaken worktimeinseconds".split(),
    "start": "start starttime startedat".split(),
    "end": "end endtime finishedat".split(),
    "confidence": "confidence certainty selfconfidence".split(),
    "cycle": "cycle round trainingcycle".split(),
    "material": "material materials lesson".split(),
    "season": ["season"],
    "session": "session sessionid".split(),
    "validation": "validation isvalidation".split(),
    "lon": "lon longitude long lng centerlon".split(),
    "lat": "lat latitude centerlat".split(),
}


@dataclass(frozen=True)
class Sheet:
    """A table that is indexed by line, and what to call it."""

    frame: pd.DataFrame
    name: str

    @classmethod
    def read(
        cls,
        source: Any,
        fits: Callable[[Collection[str]], bool],
        needs: str,
        layer: str | None = None,
    ) -> "Sheet":
        """Read a file, or take a data frame; its header must be one that `fits`."""
        if not isinstance(source, pd.DataFrame):
            path = Path(source)
            return cls(read_frame(path, fits, needs=needs, sheet=layer), path.name)
        frame = pd.DataFrame(source.reset_index() if any(source.index.names) else source)
        frame = frame.drop(columns="geometry", errors="ignore").rename(columns=str)
        if not fits(list(frame.columns)) or frame.empty or frame.columns.has_duplicates:
            raise RatingsError(f"The data frame needs rows and {needs}. It has {listing(frame)}.")
        return cls(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), "the data frame")

    def find(self, aliases: Iterable[str], wanted: str | None = None) -> str | None:
        """Return the column that the user named, or else the first with a usual name."""
        if wanted is None or wanted in self.frame:
            return wanted or find_column(self.frame, list(aliases))
        if found := [name for name in self.frame if column_key(name) == column_key(wanted)]:
            return found[0]
        raise RatingsError(
            f"{self.name} has no column '{wanted}'. It has {listing(self.frame, 30)}."
        )

    def find_all(self, aliases: Iterable[str]) -> list[str]:
        """Return every column with a usual name, the most usual first."""
        return [name for alias in aliases if (name := find_column(self.frame, [alias]))]

    def where(self, chosen: Any) -> str:
        """Name some rows for a message."""
        lines = self.frame.index[chosen].unique()
        return f"line{'s' * (len(lines) > 1)} {listing(lines, 8)} of {self.name}"


def distinct(cells: pd.Series) -> tuple[Integers, list[str]]:
    """Return each cell's place in a list of tidy texts, in which some may be equal or empty."""
    places, values = pd.factorize(cells, use_na_sentinel=False)
    if pd.api.types.is_integer_dtype(values) and not values.hasnans:
        return places, list(map(str, values.tolist()))
    texts = map(cell_text, pd.Series(values, dtype=object).fillna("").tolist())
    return places, [text[1:] if text.startswith(_GUARDED) else text for text in texts]


def tidy(cells: pd.Series) -> pd.Series:
    """Return cells as tidy text."""
    places, texts = distinct(cells)
    return pd.Series(pd.array(texts, "str").take(places), cells.index)


def is_blank(cells: pd.Series, test: Callable[[str], bool] = is_missing) -> Any:
    """Return which cells hold nothing."""
    places, texts = distinct(cells)
    return np.array([test(text) for text in texts], bool)[places]


def is_unanswered(cells: pd.Series) -> Any:
    """Return which cells hold no answer; '?' is one."""
    return is_blank(cells, lambda text: text != "?" and is_missing(text))


def as_names(given: Any) -> tuple[str, ...]:
    """Take one value, several with commas, a list, or None."""
    if given is None:
        return ()
    several = given.split(",") if isinstance(given, str) else given
    items = several if isinstance(several, Iterable) else [several]
    return tuple(text for item in items if (text := str(item).strip()))


def validation_marks(cells: pd.Series) -> Integers:
    """Return 0 for each cell that says training or nothing, 1 for validation, and else 2."""
    places, texts = distinct(cells)
    marks = [
        0 if is_missing(t) or _TRAINING.fullmatch(t) else 1 if _VALIDATION.fullmatch(t) else 2
        for t in texts
    ]
    return np.array(marks, np.int8)[places]


def is_validation(cells: pd.Series, name: str) -> Any:
    """Return which cells mark a validation point, and refuse any that may or may not."""
    if ((marks := validation_marks(cells)) > 1).any():
        odd = listing(map(repr, tidy(cells)[marks > 1].unique()), 5)
        raise RatingsError(
            f"The column 'validation' of {name} has {odd}. "
            "Write true or false, or validation or training."
        )
    return marks == 1


def is_true(cells: pd.Series) -> Any:
    """Return which cells say yes."""
    return tidy(cells).str.fullmatch(f"(?i){_YES}").to_numpy(bool)


def id_key(text: str) -> str:
    """Reduce an id to what survives a spreadsheet: not its case, leading zeros or '.0'."""
    if text.isdigit():
        return text.lstrip("0") or "0"
    if "/" in text:
        return "/".join(map(id_key, text.split("/")))
    number = whole_number(text) if text[-1:] == "0" else None
    return text.casefold() if number is None else str(number)


def _number(text: str) -> float:
    clock = re.fullmatch(r"(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)", text)
    try:
        if clock:
            return sum(float(part) * 60**i for i, part in enumerate(clock.groups("0")[::-1]))
        return parse_number(re.sub(r"(?i) ?(s|secs?|seconds?|%)$", "", text))
    except ValueError:
        return np.nan


def numbers(cells: pd.Series) -> Floats:
    """Return cells as numbers, with NaN for those that are none. '1:05' and '65 secs' are 65."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(float, na_value=np.nan)
    places, texts = distinct(cells)
    return np.array([_number(text) for text in texts])[places]
