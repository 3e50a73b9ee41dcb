"""The imagery that a project lists: the user's files, fetched areas and composites."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal

from sqlalchemy import delete, update

from landloom.errors import OptionError, ProjectError
from landloom.geodata.rasters import StrPath
from landloom.imagery import open_series
from landloom.project import tables
from landloom.project.classes import MAX_NAME, free_name, tidy_name
from landloom.project.sources import locate, locate_reading, spell_reading, spellings
from landloom.project.store import Store

if TYPE_CHECKING:
    from landloom.project.viewing import SeriesView

EntryKind = Literal["files", "fetched", "composite"]


@dataclass(frozen=True)
class Entry:
    """A scene or a series in a project.

    Attributes:
        paths: The `spellings` of each file, folder or address.
        reading: Options for `open_series`, as `spell_reading` stores them.
        folder: Holds the files if the project made them; from the project's folder.
    """

    id: int
    name: str
    kind: EntryKind
    paths: list[list[str]]
    reading: dict[str, Any]
    folder: str | None
    project: Path

    def files(self) -> list[str]:
        return [locate(names, self.project, self.name) for names in self.paths]

    def options(self) -> dict[str, Any]:
        return locate_reading(self.reading, self.project, self.name)


def _usual_name(paths: Sequence[str]) -> str:
    first = Path(paths[0].partition("?")[0])
    shared = first.parent if paths[1:] or first.name == "item.json" else first
    return (shared.name if shared.is_dir() else shared.stem)[: MAX_NAME - 4] or "imagery"


class Entries:
    """Keeps the list, and a view of each entry that has been looked at."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder
        self._views: dict[int, SeriesView] = {}
        self._locks: dict[int, Lock] = {}

    def _entry(self, record: Any) -> Entry:
        return Entry(**record._mapping, project=self._folder)

    def all(self) -> list[Entry]:
        return [self._entry(record) for record in self._store.where(tables.imagery)]

    def get(self, entry_id: int) -> Entry:
        return self._entry(self._store.one(tables.imagery, "imagery", id=entry_id))

    def view(self, entry_id: int, *, afresh: bool = False) -> "SeriesView":
        """Open an entry once, however many tiles ask for it together."""
        from landloom.project.viewing import SeriesView

        entry = self.get(entry_id)
        with self._locks.setdefault(entry_id, Lock()):
            known = self._views.get(entry_id)
            if afresh or not known or known.entry != entry:
                self._views[entry_id] = SeriesView(
                    entry, open_series(entry.files(), **entry.options())
                )
            return self._views[entry_id]

    def find(self, paths: Sequence[StrPath]) -> list[Entry]:
        """Return the entries that are made of just these files."""
        wanted = [spellings(os.fspath(path), self._folder) for path in paths]
        return [
            entry
            for entry in self.all()
            if len(entry.paths) == len(wanted)
            and all({*old} & {*new} for old, new in zip(entry.paths, wanted, strict=True))
        ]

    def record(
        self,
        paths: Sequence[StrPath],
        name: str,
        reading: Mapping[str, Any],
        kind: EntryKind = "files",
        folder: str | None = None,
    ) -> Entry:
        """List files that are known to open."""
        with self._store.writing():
            made = self._store.add(
                tables.imagery,
                name=free_name(name, [entry.name for entry in self.all()]),
                kind=kind,
                paths=[spellings(os.fspath(path), self._folder) for path in paths],
                reading=spell_reading(reading, self._folder),
                folder=folder,
            )
        return self.get(made)

    def add(self, paths: Sequence[StrPath], name: str = "", **reading: Any) -> Entry:
        """List what `open_series` takes, or say why it cannot be read. Nothing is copied."""
        if not (typed := [os.path.expanduser(path) for path in paths if path]):  # noqa: PTH111
            raise OptionError("Give a file, a folder or a web address.")
        name = tidy_name(name, "scene") if name else _usual_name(typed)
        stored = spell_reading(reading, self._folder)
        if twins := [entry for entry in self.find(typed) if entry.reading == stored]:
            raise ProjectError(f"The project lists these files already, as '{twins[0].name}'.")
        open_series(typed, **reading)
        return self.record(typed, name, reading)

    def change(self, entry_id: int, name: str, **reading: Any) -> Entry:
        """Rename an entry, and read it in another way. Patches cut from it stay as they are."""
        entry, name = self.get(entry_id), tidy_name(name, "scene")
        open_series(entry.files(), **reading)
        with self._store.writing():
            taken = [other.name for other in self.all() if other.id != entry_id]
            values = {
                "name": free_name(name, taken),
                "reading": spell_reading(reading, self._folder),
            }
            self._store.run(update(tables.imagery).filter_by(id=entry_id).values(values))
        return self.get(entry_id)

    def _needs(self, folder: str) -> bool:
        lists = [entry.paths for entry in self.all()]
        lists += [source.recipe["paths"] for source in self._store.where(tables.sources)]
        return any(Path(names[0]).is_relative_to(folder) for paths in lists for names in paths)

    def remove(self, entry_id: int) -> None:
        """Unlist an entry. Files that the project made go too, unless something else reads them."""
        with self._store.writing():
            folder = self.get(entry_id).folder
            self._store.run(delete(tables.imagery).filter_by(id=entry_id))
            unused = folder and not self._needs(folder)
        self._views.pop(entry_id, None)
        # A project may come from anyone, so what its database names is not trusted.
        own = (self._folder / (folder or "")).resolve()
        if unused and own.parent == (self._folder / "sources").resolve():
            shutil.rmtree(own, ignore_errors=True)
