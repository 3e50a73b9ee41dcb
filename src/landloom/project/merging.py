"""Taking a branch's labels back to its parent, by comparing both with what they last shared."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from landloom.errors import ProjectError, StaleError
from landloom.manifold.space import Rows
from landloom.project.branches import Branch
from landloom.project.classes import Classes
from landloom.project.history import NONE, SUGGESTED, Labels

CANNOT_TELL = -1


@dataclass(frozen=True)
class Change:
    """Patches that a merge would change alike.

    Attributes:
        before: Their class in the parent; 0 for none and -1 for "cannot tell".
        after: Their class in the branch. If the same, a person has confirmed a suggestion.
        conflict: Whether the parent has changed them too.
        count: How many.
        examples: Some of their rows in the branch.
    """

    before: int
    after: int
    conflict: bool
    count: int
    examples: list[int]


@dataclass(frozen=True)
class MergePlan:
    """What a merge would change, at these versions of the branch and its parent."""

    branch_version: int
    parent_version: int
    changes: list[Change]


def _answers(labels: Labels) -> NDArray[np.int64]:
    untold = (labels.classes == 0) & (labels.origins != NONE)
    return np.where(untold, CANNOT_TELL, labels.classes.astype(np.int64))


def _parent(branch: Branch) -> Branch:
    if not branch.parent:
        raise ProjectError(f"'{branch.name}' is a whole dataset, and has no parent to merge into.")
    return branch.parent


def _compare(branch: Branch) -> tuple[MergePlan, Sequence[Rows]]:
    parent = _parent(branch)
    versions = (branch.history.version, parent.history.version)
    ours, theirs = (
        branch.history.state(versions[0]),
        parent.history.state(versions[1]).take(branch.in_parent),
    )
    shared = branch.history.state(0).take(slice(None))
    for act in parent.history.chain(versions[1]):
        if act.merged_id == branch.id:
            rows, merged = parent.history.change(act.id)
            shared.put(np.searchsorted(branch.in_parent, rows), merged)
    after, before, base = _answers(ours), _answers(theirs), _answers(shared)
    vouched = (after > 0) & (ours.origins != SUGGESTED)
    edited = (after != base) | (vouched & (shared.origins == SUGGESTED))
    rows = np.flatnonzero(edited & ((after != before) | (vouched & (theirs.origins == SUGGESTED))))
    conflict = (before != base) & (before != after)
    keys = (~conflict[rows]).astype(np.int64) << 40 | (after[rows] + 1) << 20 | (before[rows] + 1)
    order = np.argsort(keys, kind="stable")
    groups = np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(rows) else []
    changes = [
        Change(
            int(before[g[0]]),
            int(after[g[0]]),
            bool(conflict[g[0]]),
            len(g),
            g[:: -(-len(g) // 6)].tolist(),
        )
        for g in groups
    ]
    return MergePlan(*versions, changes), groups


def plan_merge(branch: Branch) -> MergePlan:
    """Return what merging would change, conflicts first."""
    return _compare(branch)[0]


def merge(branch: Branch, versions: tuple[int, int], chosen: Collection[int]) -> int:
    """Apply some changes of a plan, by their places in it, as one act of the parent."""
    with branch.store.writing():
        plan, groups = _compare(branch)
        if (plan.branch_version, plan.parent_version) != versions:
            raise StaleError("The labels have changed since this merge was shown. Look again.")
        taken = [group for place, group in enumerate(groups) if place in chosen]
        rows = np.sort(np.concatenate([np.empty(0, np.int64), *taken]))
        labels = branch.history.state(versions[0]).take(rows)
        Classes(branch.store).restore(labels.classes)
        return _parent(branch).history.add("merge", branch.in_parent[rows], labels, branch.id)
