"""The guide in a project. It learns from people's labels, never from accepted suggestions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.manifold.space import Rows
from landloom.manifold.spreading import Beliefs
from landloom.project.branches import Branch
from landloom.project.classes import ClassIds
from landloom.project.history import BULK, IMPORTED, NONE, SUGGESTED, Labels


class Advice(NamedTuple):
    """The likeliest class of each row, 0 until two classes are known, and its probability in %."""

    classes: ClassIds
    confidence: NDArray[np.uint8]
    beliefs: Beliefs | None


def _taught(state: Labels) -> Rows:
    return np.flatnonzero((state.classes > 0) & (state.origins != SUGGESTED))


def advice_for(branch: Branch, version: int) -> Advice:
    """Return the suggestions that follow from the labels of a version; always the same ones."""
    if known := branch.advice.get(version):
        return known
    state = branch.history.state(version)
    rows = _taught(state)
    if len(np.unique(state.classes[rows])) < 2:
        return Advice(np.zeros(len(branch), "<u2"), np.zeros(len(branch), "u1"), None)
    singly = ~np.isin(state.origins[rows], (BULK, IMPORTED))
    beliefs = branch.spreader().spread(rows, state.classes[rows], singly)
    confidence = (100 * beliefs.probabilities.max(axis=1) + 1e-3).astype(np.uint8)
    advice = Advice(beliefs.best.astype("<u2"), confidence, beliefs)
    branch.advice = dict([*branch.advice.items()][-2:]) | {version: advice}
    return advice


def questions(branch: Branch, among: Rows, count: int) -> Rows:
    """Return the rows, of some, that are most worth an answer."""
    version = branch.history.version
    state = branch.history.state(version)
    among = among[np.isin(state.origins[among], (NONE, SUGGESTED))]
    beliefs = advice_for(branch, version).beliefs
    return branch.spreader().questions(beliefs, among, count, seed=0, answered=len(_taught(state)))


def mistakes(branch: Branch) -> tuple[Rows, ClassIds]:
    """Return the labelled rows that look wrong, worst first, and what they look like."""
    version = branch.history.version
    state, advice = branch.history.state(version), advice_for(branch, version)
    rows = _taught(state)
    doubted, likely = branch.spreader().doubted(rows, state.classes[rows])
    unchecked = ~state.confirmed[doubted]
    # An accepted suggestion that later answers have overturned is a likely mistake too.
    overturned = np.flatnonzero(
        (state.origins == SUGGESTED) & (advice.classes != state.classes) & (advice.confidence >= 60)
    )
    overturned = overturned[np.argsort(100 - advice.confidence[overturned], kind="stable")]
    return np.concatenate([doubted[unchecked], overturned]), np.concatenate(
        [likely[unchecked], advice.classes[overturned]]
    )
