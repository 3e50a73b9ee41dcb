"""Labelling, and looking for patches to label."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from landloom.manifold.clusters import diverse
from landloom.manifold.space import least_typical_first, most_similar
from landloom.project.labelling import Given, accept, history_of, label, step
from landloom.project.selections import Number, Selection, resolve
from landloom.server.routes.context import BYTES, Id, TheBranch, arrays

router = APIRouter(prefix="/branches/{branch_id}")


@dataclass
class Stroke:
    """An answer for a selection: a class's id, or 'accept' for each patch's own suggestion."""

    selection: Selection
    answer: Number | Literal["cannot-tell", "clear", "accept"]


@dataclass
class Step:
    """An undo or a redo, and the version that the caller sees."""

    kind: Literal["undo", "redo"]
    version: Number | None = None


@dataclass
class Saved:
    """The number of labels that are now on disk, and the branch's new version."""

    count: int
    version: int


@dataclass
class Picking:
    """A number of patches to pick from a selection."""

    selection: Selection
    count: Annotated[int, Field(ge=1, le=5_000)]


@dataclass
class Likeness(Picking):
    """Patches to pick for being like the selection `examples`."""

    examples: Selection


@dataclass
class PatchView:
    """One patch, and every label that it was given."""

    id: str
    source: str
    history: list[Given]


@router.get("/labels", **BYTES)
def read_labels(branch: TheBranch, version: int) -> Response:
    """Each row's class (uint16), and then each row's origin (uint8)."""
    state = branch.history.state(version)
    return arrays((state.classes, "u2"), (state.origins, "u1"))


@router.post("/labels")
def give_labels(stroke: Stroke, branch: TheBranch) -> Saved:
    """Label the visible patches of a selection, as one act."""
    selection, answer = stroke.selection, stroke.answer
    count = accept(branch, selection) if answer == "accept" else label(branch, selection, answer)
    return Saved(count, branch.history.version)


@router.post("/steps")
def take_step(wanted: Step, branch: TheBranch) -> Saved:
    """Undo or redo one act."""
    return Saved(step(branch, wanted.kind, wanted.version), branch.history.version)


@router.get("/patches/{row}")
def read_patch(row: Id, branch: TheBranch) -> PatchView:
    """A patch's name and history."""
    history, dataset, member = history_of(branch, row), branch.dataset, branch.members[row]
    return PatchView(dataset.ids[member], dataset.sources[dataset.source_of[member]].name, history)


@router.post("/ranking", **BYTES)
def rank(selection: Selection, branch: TheBranch) -> Response:
    """A selection's rows, least typical first: uint32."""
    return arrays((least_typical_first(branch.patches.space, resolve(branch, selection)), "u4"))


@router.post("/similar")
def find_similar(wanted: Likeness, branch: TheBranch) -> list[int]:
    """The rows most like some examples, nearest first."""
    examples, among = resolve(branch, wanted.examples), resolve(branch, wanted.selection)
    return most_similar(branch.patches.space, examples, among, wanted.count).tolist()


@router.post("/diverse")
def pick_diverse(wanted: Picking, branch: TheBranch) -> list[int]:
    """Rows that differ from each other, and stand for a whole selection."""
    return diverse(
        branch.patches.space, resolve(branch, wanted.selection), wanted.count, 0
    ).tolist()
