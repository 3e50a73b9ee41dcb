"""Which patches are meant. A page sends what was drawn and hidden, not the ids of the patches.

web/src/lib/selection.ts applies the same rules; `Selection.expected` proves that they agreed.
"""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from landloom.errors import StaleError
from landloom.manifold.outlines import inside
from landloom.manifold.space import Rows
from landloom.project.advice import advice_for
from landloom.project.branches import Branch
from landloom.project.history import NONE, Labels
from landloom.project.layouts import read_frame

Number = Annotated[int, Field(ge=0, le=2**31 - 1)]
Coordinate = Annotated[int, Field(ge=-(10**7), le=10**7)]
Numbers = Annotated[list[Number], Field(max_length=200_000)]


@dataclass(frozen=True)
class Filter:
    """What is hidden.

    Attributes:
        classes: Ids, of a label or else of a suggestion; 0 hides all that has no label.
        sources: Places in the dataset's sources.
        origins: Places in `ORIGINS`.
        confidence: The least and the most that is shown, in percent.
        advice: The version whose suggestions are shown, if any are.
    """

    classes: Numbers = field(default_factory=list)
    sources: Numbers = field(default_factory=list)
    origins: Numbers = field(default_factory=list)
    confidence: tuple[Number, Number] = (0, 100)
    advice: Number | None = None


@dataclass(frozen=True)
class Outline:
    """A polygon on one frame of a layout."""

    layout: Number
    frame: Number
    corners: Annotated[list[tuple[Coordinate, Coordinate]], Field(max_length=5_000)]


@dataclass(frozen=True)
class Selection:
    """The visible patches that meet every condition given.

    Attributes:
        outline: Inside it.
        rows: Among these.
        classes: Labelled as one of these; 0 is no label.
        suggested: With no answer yet, and suggested to be one of these.
        least: And suggested with at least this confidence, in percent.
        filter: What is hidden.
        expected: The number of patches that the caller saw, and the sum of their rows.
    """

    outline: Outline | None = None
    rows: Numbers | None = None
    classes: Numbers | None = None
    suggested: Numbers | None = None
    least: Annotated[int, Field(ge=0, le=100)] = 0
    filter: Filter = field(default_factory=Filter)
    expected: tuple[int, int] | None = None


def suggestions(branch: Branch, state: Labels, version: int | None) -> NDArray[np.uint16]:
    """Return the suggested class of each row that has no answer, and otherwise 0."""
    if version is None:
        return np.zeros(len(branch), np.uint16)
    return np.where(state.origins == NONE, advice_for(branch, version).classes, 0)


def _visible(branch: Branch, state: Labels, hidden: Filter) -> NDArray[np.bool_]:
    shown = ~np.isin(state.classes, hidden.classes) & ~np.isin(state.origins, hidden.origins)
    if hidden.sources:
        shown &= ~np.isin(branch.dataset.source_of[branch.members], hidden.sources)
    if hidden.advice is not None:
        shown &= ~np.isin(
            suggestions(branch, state, hidden.advice), [c for c in hidden.classes if c]
        )
        confidence, (least, most) = advice_for(branch, hidden.advice).confidence, hidden.confidence
        shown &= (confidence >= min(least, 255)) & (confidence <= min(most, 255))
    return shown


def resolve(branch: Branch, selection: Selection) -> Rows:
    """Return the rows of a selection, ascending."""
    state = branch.history.state()
    chosen = _visible(branch, state, selection.filter)
    if outline := selection.outline:
        within = inside(read_frame(branch, outline.layout, outline.frame), outline.corners)
        chosen &= np.pad(within, (0, len(branch) - len(within)))
    if selection.rows is not None:
        chosen &= np.bincount(branch.checked(selection.rows), minlength=len(branch)) > 0
    if selection.classes is not None:
        chosen &= np.isin(state.classes, selection.classes)
    if selection.suggested is not None:
        suggested = suggestions(branch, state, selection.filter.advice)
        chosen &= (suggested > 0) & np.isin(suggested, selection.suggested)
        if selection.filter.advice is not None:
            chosen &= advice_for(branch, selection.filter.advice).confidence >= selection.least
    rows = np.flatnonzero(chosen)
    if selection.expected and tuple(selection.expected) != (len(rows), rows.sum()):
        raise StaleError(
            "The labels have changed since this view was drawn, so nothing was done. Look again."
        )
    return rows
