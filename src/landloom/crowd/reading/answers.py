"""Labels as classes of a legend, or as 'maybe' and 'cannot tell'."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from landloom.crowd.ratings import CANNOT_TELL, MAYBE, NONE, Integers
from landloom.errors import LegendError, RatingsError, listing
from landloom.geodata.class_column import CANNOT_TELL_WORDS, MAYBE_WORDS
from landloom.geodata.tables import is_missing, label_key, whole_number
from landloom.legend import Legend

MAX_CLASSES = 250
_SKIPPED = re.compile("skip(ped)?")
# Gaps that carry no meaning; those of '1-10', '-1' and 'A-' do.
_GAPS = re.compile(r"(?<=[^\W\d])(?:[ ‐–-]+(?=[^\W\d])|[ -](?=\d))|(?<=\d)[ -](?=[^\W\d])")


def class_key(label: object) -> str:
    """Reduce a label to what identifies it: 'non-crop', 'Non crop' and 'Noncrop' are one."""
    return _GAPS.sub("", label_key(label))


@dataclass(frozen=True)
class Wording:
    """What labels mean.

    Attributes:
        legend: The classes. A label that it has is that class, even 'unknown'.
        maybe: Labels for 'maybe', beside the usual words.
        cannot_tell: Likewise.
    """

    legend: Legend | None = None
    maybe: Collection[object] = ()
    cannot_tell: Collection[object] = ()

    def kind(self, text: str) -> int:
        """Return MAYBE, CANNOT_TELL, NONE for an empty cell, or 0 for a class."""
        key = label_key(text)
        for kind, own in ((MAYBE, self.maybe), (CANNOT_TELL, self.cannot_tell)):
            if class_key(text) in map(class_key, own):
                return kind
        if self.legend and code_in(self.legend, text) is not None:
            return 0
        for kind, words in (
            (MAYBE, MAYBE_WORDS),
            (CANNOT_TELL, CANNOT_TELL_WORDS),
            (CANNOT_TELL, _SKIPPED),
        ):
            if words.fullmatch(key):
                return kind
        return NONE if is_missing(text) else 0


def _label(text: str) -> int | str:
    return text if (number := whole_number(text)) is None else number


def code_in(legend: Legend, text: str) -> int | None:
    """Return a label's code, if the legend has it."""
    try:
        return legend.code_of(_label(text))
    except LegendError:
        alike = [entry.code for entry in legend if class_key(entry.name) == class_key(text)]
        return alike[0] if len(alike) == 1 else None


class Vocabulary:
    """The classes that some labels use. Those that differ in case, spaces or hyphens are one."""

    def __init__(self, wording: Wording, uses: Iterable[tuple[str, int]]) -> None:
        self._wording, counts = wording, Counter[str]()
        self._key = label_key if wording.legend else class_key  # a legend may keep them apart
        for text, count in uses:
            counts[text] += count
        if len(counts) > 20 * MAX_CLASSES:
            self._refuse(list(counts))
        usual: dict[str, str] = {}
        for text in sorted(counts, key=lambda text: (-counts[text], text)):
            if wording.kind(text) == 0:
                usual.setdefault(self._key(text), text)
        if not usual:
            raise RatingsError("No rating names a class: all are empty, maybe or cannot tell.")
        if len(usual) > MAX_CLASSES:
            self._refuse(list(usual.values()))
        labels = {key: _label(text) for key, text in usual.items()}
        self.by_name = any(isinstance(label, str) for label in labels.values())
        self.legend = wording.legend or Legend.from_labels(labels.values())
        if self.by_name and not wording.legend:
            labels = {key: str(label) for key, label in labels.items()}
        known = {key: code_in(self.legend, usual[key]) for key in labels} if wording.legend else {}
        found = {
            key: self.legend.code_of(label) if (code := known.get(key)) is None else code
            for key, label in labels.items()
        }
        self.codes = tuple(code for code in self.legend.codes if code in found.values())
        self._answers = {key: self.codes.index(code) for key, code in found.items()}

    @staticmethod
    def _refuse(labels: list[str]) -> None:
        raise RatingsError(
            f"There are {len(labels):,} different labels, such as {listing(labels[:3])}, and the "
            f"limit is {MAX_CLASSES} classes. Is --column the column of labels?"
        )

    def answers(self, texts: Sequence[str]) -> Integers:
        """Return the answer that each label is."""
        found = {t: self._wording.kind(t) or self._answers[self._key(t)] for t in set(texts)}
        return np.array([found[text] for text in texts], np.int16)
