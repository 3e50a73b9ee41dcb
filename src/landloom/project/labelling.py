"""Giving labels, and reading how a patch came by its own."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select

from landloom.errors import StaleError
from landloom.project import tables
from landloom.project.branches import Branch
from landloom.project.classes import Classes
from landloom.project.history import BULK, DRAWN, NONE, SUGGESTED, Labels
from landloom.project.selections import Selection, resolve, suggestions

Answer = int | Literal["cannot-tell", "clear"]
"""A class's id, or one of the two answers that are none."""


def label(branch: Branch, selection: Selection, answer: Answer) -> int:
    """Give the selected patches an answer, as one act. Return how many it changed.

    Repeating one patch's class confirms it. In bulk, patches that a person gave this class keep
    their label as it is.
    """
    with branch.store.writing():
        class_id = Classes(branch.store).get(answer).id if isinstance(answer, int) else 0
        rows, state = resolve(branch, selection), branch.history.state()
        origin = NONE if answer == "clear" else DRAWN if len(rows) == 1 else BULK
        same = (state.classes[rows] == class_id) & (
            (state.origins[rows] == NONE) == (origin == NONE)
        )
        if origin != DRAWN:
            rows = rows[~same | (state.origins[rows] == SUGGESTED)]
        return branch.history.add("label", rows, Labels.of(len(rows), class_id, origin))


def accept(branch: Branch, selection: Selection) -> int:
    """Turn the suggestions that are shown for the selected patches into labels."""
    suggestions(branch, branch.history.state(), selection.filter.advice)  # before others must wait
    with branch.store.writing():
        rows = resolve(branch, selection)
        suggested = suggestions(branch, branch.history.state(), selection.filter.advice)[rows]
        rows, suggested = rows[suggested > 0], suggested[suggested > 0]
        Classes(branch.store).restore(suggested)
        return branch.history.add("accept", rows, Labels.of(len(rows), suggested, SUGGESTED))


def step(branch: Branch, kind: Literal["undo", "redo"], version: int | None = None) -> int:
    """Undo or redo one act. `version` is the one that the caller sees."""
    with branch.store.writing():
        if version not in (None, branch.history.version):
            raise StaleError(
                f"The labels were changed elsewhere, so there was no {kind}. Look again."
            )
        count = branch.history.step(kind)
        Classes(branch.store).restore(branch.history.state().classes)
        return count


@dataclass(frozen=True)
class Given:
    """One label in a patch's history; `undone` if it does not count now."""

    answer: str
    class_id: int | None
    how: str
    person: str
    at: float
    branch: str
    undone: bool


def history_of(branch: Branch, row: int) -> list[Given]:
    """Return every label that a patch was given in a branch, or before it in its parents."""
    item = int(branch.dataset.items[branch.members[branch.checked([row])[0]]])
    labels, acts, people = tables.labels, tables.acts, tables.people
    found: list[Given] = []
    current: Branch | None = branch
    version, inherited = branch.history.version, False
    while current:
        counted = {act.id for act in current.history.chain(version)}
        own = select(acts.c.id).filter_by(branch_id=current.id)
        query = (
            select(labels, acts.c.at, people.c.name)
            .join_from(labels, acts, labels.c.act_id == acts.c.id)
            .join(people)
        )
        query = query.where(labels.c.act_id.in_(own), labels.c.item_id == item).order_by(acts.c.id)
        found[:0] = [
            Given(r.answer, r.class_id, r.how, r.name, r.at, current.name, r.act_id not in counted)
            for r in branch.store.rows(query)
            if r.act_id in counted or not inherited
        ]
        version, inherited, current = current.base, True, current.parent
    return found
