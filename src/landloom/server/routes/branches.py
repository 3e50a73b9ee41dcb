"""Branches, and merging them."""

from dataclasses import dataclass

import numpy as np
from fastapi import APIRouter, Response

from landloom.project.display import to_mercator
from landloom.project.history import Act
from landloom.project.merging import MergePlan, merge, plan_merge
from landloom.project.selections import Number, Numbers, Selection, resolve
from landloom.project.spot_checks import SpotCheck, latest_spot_check
from landloom.server.routes.context import BYTES, Id, TheBranch, TheProject, arrays

router = APIRouter(prefix="/branches/{branch_id}")


@dataclass
class BranchView:
    """The state of a branch. `paced` patches were labelled in `seconds` of work."""

    id: int
    count: int
    version: int
    undo: Act | None
    redo: Act | None
    paced: int
    seconds: float
    check: SpotCheck | None


@dataclass
class NewBranch:
    """A branch to make."""

    name: str
    selection: Selection


@dataclass
class MergeChoice:
    """The plan's versions, and the places of the changes to apply."""

    branch_version: Number
    parent_version: Number
    changes: Numbers


@router.get("")
def read_branch(branch: TheBranch) -> BranchView:
    """What can be undone, how fast labelling goes, and the last spot check."""
    history = branch.history
    return BranchView(
        branch.id,
        len(branch),
        history.version,
        *history.steps(),
        *history.pace(),
        latest_spot_check(branch),
    )


@router.delete("")
def remove_branch(branch: TheBranch, project: TheProject) -> None:
    """Remove a branch."""
    project.remove_branch(branch)


@router.post("/branches")
def make_branch(new: NewBranch, branch: TheBranch, project: TheProject) -> int:
    """Branch a selection off, and return the new id."""
    return project.make_branch(branch, resolve(branch, new.selection), new.name).id


@router.get("/merge")
def read_merge(branch: TheBranch) -> MergePlan:
    """What a merge into the parent would change."""
    return plan_merge(branch)


@router.post("/merge")
def apply_merge(choice: MergeChoice, branch: TheBranch) -> int:
    """Merge, and return the number of labels."""
    return merge(branch, (choice.branch_version, choice.parent_version), set(choice.changes))


@router.get("/patches", **BYTES)
def read_patches(branch: TheBranch) -> Response:
    """The place of each row's source (uint16), and then each row's red, green and blue (uint8)."""
    dataset = branch.dataset
    return arrays((dataset.source_of[branch.members], "u2"), (dataset.tints[branch.members], "u1"))


@router.get("/places", **BYTES)
def read_places(branch: TheBranch) -> Response:
    """Each row's x, y and width on a web map, in metres: float64, NaN if unknown."""
    corners = branch.dataset.corners
    places = (
        np.full((len(branch), 4, 2), np.nan)
        if corners is None
        else to_mercator(corners[branch.members])
    )
    return arrays((np.column_stack([places.mean(axis=1), np.ptp(places[..., 0], axis=1)]), "f8"))


@router.get("/predictions/{predictions_id}", **BYTES)
def read_predictions(predictions_id: Id, branch: TheBranch, project: TheProject) -> Response:
    """An imported model's class for each row: uint16."""
    return arrays((project.predictions(branch, predictions_id), "u2"))
