"""A project's legend, which can be edited without touching a label."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import update

from landloom.errors import LegendError, NotFoundError, counted, listing
from landloom.geodata.class_column import Label
from landloom.geodata.tables import cell_text
from landloom.legend import LandClass, Legend, name_key
from landloom.project import tables
from landloom.project.store import Store

ClassIds = NDArray[np.uint16]
"""0 is no class."""
MAX_NAME = 200


@dataclass(frozen=True)
class ProjectClass:
    """A class; `id` never changes."""

    id: int
    code: int
    name: str
    colour: str
    parent_id: int | None
    description: str
    code_given: bool = True
    removed: bool = False


def tidy_name(name: str, what: str) -> str:
    """Return a name on one line, or say why it is none."""
    if not 0 < len(name := cell_text(name)) <= MAX_NAME:
        raise LegendError(f"The name of a {what} has 1 to {MAX_NAME} characters.")
    return name


def free_name(name: str, taken: Sequence[str]) -> str:
    """Return a name, with a number after it if it is taken."""
    names = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _legend(entries: Sequence[ProjectClass]) -> Legend:
    codes = {entry.id: entry.code for entry in entries}
    if any(entry.parent_id not in (None, *codes) for entry in entries):
        raise NotFoundError("The project has no such parent class.")
    return Legend(
        LandClass(e.code, e.name, e.colour, codes.get(e.parent_id or 0), e.description)
        for e in entries
    )


class Classes:
    """Reads and edits the classes. Removed ones stay, for the history's sake."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def ever(self) -> list[ProjectClass]:
        return [ProjectClass(**row._mapping) for row in self._store.where(tables.classes)]

    def current(self) -> list[ProjectClass]:
        return [entry for entry in self.ever() if not entry.removed]

    def get(self, class_id: int) -> ProjectClass:
        return ProjectClass(
            **self._store.one(tables.classes, "class", id=class_id, removed=False)._mapping
        )

    def legend(self) -> Legend:
        return _legend(self.current())

    def _write(self, entry: ProjectClass) -> None:
        self._store.run(update(tables.classes).filter_by(id=entry.id).values(asdict(entry)))

    def save(
        self,
        name: str,
        *,
        class_id: int | None = None,
        code: int | None = None,
        colour: str = "",
        parent_id: int | None = None,
        description: str = "",
    ) -> ProjectClass:
        """Add a class, or change the one with `class_id`. A missing code or colour is chosen."""
        with self._store.writing():
            ever, old = self.ever(), self.get(class_id) if class_id else None
            given = bool(old and old.code_given) or code not in (None, old.code if old else None)
            if code is None:
                code = old.code if old else max((entry.code for entry in ever), default=0) + 1
            name = tidy_name(name, "class")
            entry = ProjectClass(class_id or -1, code, name, colour, parent_id, description, given)
            others = [other for other in ever if not other.removed and other.id != class_id]
            entry = replace(entry, colour=_legend([*others, entry])[code].colour)
            if old:
                self._write(entry)
                return entry
            if len(ever) >= np.iinfo(np.uint16).max:
                raise LegendError(f"A project can have had at most {len(ever):,} classes.")
            values = {key: value for key, value in asdict(entry).items() if key != "id"}
            return replace(entry, id=self._store.add(tables.classes, **values))

    def add_legend(self, legend: Legend) -> None:
        """Add every class of a legend to a project that has none."""
        with self._store.writing():
            ids = {}
            for entry in legend:
                facts = {key: value for key, value in asdict(entry).items() if key != "parent"}
                ids[entry.code] = self._store.add(
                    tables.classes, **facts, code_given=True, removed=False
                )
            for entry in (entry for entry in legend if entry.parent is not None):
                change = update(tables.classes).filter_by(id=ids[entry.code])
                self._store.run(change.values(parent_id=ids[entry.parent or 0]))

    def remove(self, class_id: int, uses: int) -> None:
        """Hide a class that no patch has."""
        entry = self.get(class_id)
        if uses:
            raise LegendError(
                f"'{entry.name}' still labels {counted(uses, 'patch')}. Relabel them first."
            )
        if children := [other.name for other in self.current() if other.parent_id == class_id]:
            raise LegendError(
                f"'{entry.name}' is the parent of {listing(children)}. Move those first."
            )
        self._write(replace(entry, removed=True))

    def restore(self, used: ClassIds) -> None:
        """Bring back removed classes that labels point to again, under a free name and code."""
        present = set(np.flatnonzero(np.bincount(used)).tolist())
        for entry in (entry for entry in self.ever() if entry.removed and entry.id in present):
            current = self.current()
            if name_key(entry.name) in {name_key(other.name) for other in current}:
                entry = replace(entry, name=f"{entry.name} ({entry.id})")
            if entry.code in {other.code for other in current}:
                entry = replace(entry, code=max(other.code for other in self.ever()) + 1)
            orphan = entry.parent_id not in {other.id for other in current}
            self._write(
                replace(entry, removed=False, parent_id=None if orphan else entry.parent_id)
            )

    def _by_code(self, entry: ProjectClass) -> int:
        if not entry.code_given:
            raise LegendError(
                f"The file has the code {entry.code} with no name, which need not mean "
                f"'{entry.name}' as it does here. Name the file's codes with --legend."
            )
        return entry.id

    def ids_for(
        self, labels: Sequence[Label | None], names: Mapping[int, str]
    ) -> tuple[ClassIds, list[str]]:
        """Return the class of each label, adding those that are new, and notes of what was done.

        A code that comes with a name is matched by the name, since codes mean little elsewhere.
        """
        before, added, coded = {entry.code: entry for entry in self.current()}, [], []
        legend = _legend([*before.values()]) if before else None
        known = {
            name_key(n) for e in legend or () if legend for n in (e.name, legend.title(e.code))
        }
        distinct = {label for label in labels if label is not None}
        found: dict[Label | None, int] = {None: 0}
        for given in Legend.from_labels(distinct, names) if distinct else ():
            label: Label = given.name if given.name in distinct else given.code
            if legend and name_key(given.name) in known:
                found[label] = before[legend.code_of(given.name)].id
            elif label in before and label not in names:
                found[label] = self._by_code(before[given.code])
                coded.append(f"{label} as {before[given.code].name}")
            else:
                free = isinstance(label, int) and label not in {e.code for e in self.current()}
                found[label] = self.save(given.name, code=given.code if free else None).id
                added.append(given.name)
        notes = [f"Added to the legend: {listing(added)}."] if added and before else []
        notes += [f"Read the codes {listing(coded)}."] if coded else []
        return np.array([found[label] for label in labels], np.uint16), notes
