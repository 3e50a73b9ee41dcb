"""Layouts that are kept, each as a file of frames that grows while it runs."""

from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import delete

from landloom.errors import LabelError, NotFoundError
from landloom.geodata.windows import Execution
from landloom.manifold.layouts import check_size, choose_method, iterate
from landloom.manifold.neighbours import NeighbourCache
from landloom.manifold.outlines import Frame, to_frame
from landloom.project import tables
from landloom.project.advice import advice_for
from landloom.project.branches import Branch
from landloom.project.store import Store

_MOST_FRAMES, _MOST_BYTES = 101, 160 << 20


@dataclass(frozen=True)
class Layout:
    """A layout of a branch.

    Attributes:
        settings: The method's, the `seed`, and `labels`: the version that pulls classes apart.
        count: Its points; patches that were added later have none.
        iterations: The iteration in each frame, those still to come included.
        frames: How many exist.
    """

    id: int
    method: str
    settings: dict[str, Any]
    count: int
    iterations: list[int]
    frames: int


def _path(store: Store, layout_id: int) -> Path:
    return store.folder / "layouts" / f"{layout_id}.frames"


def _layout(store: Store, record: Any) -> Layout:
    path, count = _path(store, record.id), record._mapping["count"]
    frames = path.stat().st_size // (4 * count) if path.exists() else 0
    return Layout(record.id, record.method, record.settings, count, record.iterations, frames)


def layouts_of(branch: Branch) -> list[Layout]:
    """Return a branch's layouts, oldest first."""
    return [
        _layout(branch.store, record)
        for record in branch.store.where(tables.layouts, branch_id=branch.id)
    ]


def find_layout(branch: Branch, layout_id: int) -> Layout:
    """Return one of a branch's layouts."""
    return _layout(
        branch.store, branch.store.one(tables.layouts, "layout", id=layout_id, branch_id=branch.id)
    )


def read_frame(branch: Branch, layout_id: int, frame: int) -> Frame:
    """Return the points of one frame."""
    layout = find_layout(branch, layout_id)
    if not 0 <= frame < layout.frames:
        raise NotFoundError(f"The layout has {layout.frames} frames, and no frame {frame}.")
    size = 2 * layout.count
    return np.fromfile(
        _path(branch.store, layout_id), "<u2", size, offset=2 * size * frame
    ).reshape(-1, 2)


def plan_layout(
    branch: Branch, method: str, *, seed: int = 0, by_labels: bool = False, **settings: Any
) -> Layout:
    """Record a layout that `run_layout` is to fill."""
    chosen, version = choose_method(method, **settings), branch.history.version
    check_size(len(branch), chosen, seed)
    if by_labels and len(set(branch.history.state(version).classes.tolist()) - {0}) < 2:
        raise LabelError("Label patches of at least two classes first.")
    frames = max(2, min(_MOST_FRAMES, _MOST_BYTES // (4 * len(branch))))
    iterations = np.unique(np.linspace(0, chosen.iterations, frames).round().astype(int)).tolist()
    stored = asdict(chosen) | {"seed": seed} | ({"labels": version} if by_labels else {})
    facts = {"method": method, "settings": stored, "count": len(branch), "iterations": iterations}
    return find_layout(branch, branch.store.add(tables.layouts, branch_id=branch.id, **facts))


def _pulled_apart(branch: Branch, version: int, execution: Execution) -> NeighbourCache:
    """Give each class a direction, along which patches move as far as the guide believes in it."""
    branch.spreader(execution)
    advice, state = advice_for(branch, version), branch.history.state(version)
    classes, places = np.unique(
        np.where(state.classes > 0, state.classes, advice.classes), return_inverse=True
    )
    directions = np.linalg.qr(np.random.default_rng(0).normal(size=(len(classes), 32))).Q
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    reach = np.where(state.classes > 0, 1, (advice.confidence / 100) ** 2)[:, None]
    return NeighbourCache(np.hstack([branch.patches.space, directions[places] * reach], dtype="f4"))


def run_layout(branch: Branch, layout: Layout, execution: Execution) -> None:
    """Compute a layout. One that is stopped keeps the frames that it has."""
    settings, path = dict(layout.settings), _path(branch.store, layout.id)
    seed, version = settings.pop("seed"), settings.pop("labels", None)
    patches = branch.patches if version is None else _pulled_apart(branch, version, execution)
    path.parent.mkdir(exist_ok=True)
    steps = iterate(patches, choose_method(layout.method, **settings), seed, execution)
    with closing(steps), path.open("wb") as file:
        for iteration, points in enumerate(steps):
            if iteration in layout.iterations:
                file.write(to_frame(points).tobytes())
                file.flush()


def remove_layout(branch: Branch, layout_id: int) -> None:
    """Delete a layout. Labels belong to patches, so none goes with it."""
    find_layout(branch, layout_id)
    branch.store.run(delete(tables.layouts).filter_by(id=layout_id))
    _path(branch.store, layout_id).unlink(missing_ok=True)
