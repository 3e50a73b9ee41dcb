"""Opening a project, and finding what it holds."""

import os
import secrets
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sqlalchemy import update

from landloom.errors import NotFoundError, OutputError, ProjectError, listing
from landloom.geodata.legends import read_legend
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.legend import Legend
from landloom.manifold.space import Rows
from landloom.project import tables
from landloom.project.additions import Added, Addition, Origin
from landloom.project.branches import Branch
from landloom.project.campaigns.registry import Campaigns
from landloom.project.classes import Classes, ClassIds, tidy_name
from landloom.project.databases import ADDRESS, DATABASE, is_project
from landloom.project.datasets import Dataset
from landloom.project.entries import Entries
from landloom.project.people.persons import People
from landloom.project.sources import Recipe, Source, scene_keys
from landloom.project.store import Store, write_secret
from landloom.workflows.progress import running

if TYPE_CHECKING:
    import pandas as pd

    from landloom.project.exports import Exported

MAX_DEPTH = 50
FOLDERS = ("sources", "layouts", "campaigns")
"""Those that a project makes for itself."""


class Project:
    """A project's folder. Several threads and processes may have it open at once."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder).absolute()
        if not is_project(self.folder):
            raise ProjectError(
                f"{folder} is not a Landloom project. Make one with: landloom init {folder}"
            )
        self.store = Store(self.folder)
        self.classes, self.imagery = Classes(self.store), Entries(self.store)
        self.people, self.campaigns = People(self.store), Campaigns(self.store)
        self._datasets: dict[int, Dataset] = {}
        self._branches: dict[int, Branch] = {}
        self._lock, self._era = RLock(), self.store.era

    @classmethod
    def create(
        cls, folder: StrPath, legend: Legend | StrPath | None = None, *, database: str | None = None
    ) -> Self:
        """Make a project in a folder, which may hold other files.

        Args:
            folder: Where.
            legend: Its classes.
            database: The URL of an empty PostgreSQL database, to use in place of SQLite.
        """
        classes, path = read_legend(legend) if legend else None, Path(folder)
        if is_project(path) or path.is_file():
            raise OutputError(f"{folder} is {'a file' if path.is_file() else 'a project already'}.")
        if taken := [name for name in FOLDERS if (path / name).exists()]:
            raise OutputError(f"{folder} holds '{taken[0]}', which a project needs for itself.")
        with Outputs(overwrite=False) as outputs:
            staged = outputs.claim(path / (ADDRESS if database else DATABASE))
            if database:
                write_secret(staged, database)
            with closing(Store(staged.parent, new=True)) as store:
                if classes:
                    Classes(store).add_legend(classes)
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for dataset in self._datasets.values():
            dataset.close()
        self.store.close()

    def key(self) -> str:
        """Return the secret that the app asks for. Deleting its file makes a new one."""
        path = self.folder / "landloom.key"
        with self.store.writing():
            if not path.exists() or not path.read_text().strip():
                write_secret(path, secrets.token_urlsafe(24))
            return path.read_text().strip()

    def _forget_if_restored(self) -> None:
        if (era := self.store.era) != self._era:
            self._datasets, self._branches, self._era = {}, {}, era

    def dataset(self, dataset_id: int) -> Dataset:
        self._forget_if_restored()
        record = self.store.one(tables.datasets, "dataset", id=dataset_id)
        sources = [
            Source(r.id, r.name, r.first_item, r._mapping["count"], Recipe(**r.recipe), self.folder)
            for r in self.store.where(tables.sources, dataset_id=dataset_id)
        ]
        with self._lock:
            if dataset_id not in self._datasets or self._datasets[dataset_id].sources != sources:
                self._datasets[dataset_id] = Dataset(dataset_id, record.name, sources)
            return self._datasets[dataset_id]

    def datasets(self) -> list[Dataset]:
        return [self.dataset(record.id) for record in self.store.where(tables.datasets)]

    def find_dataset(self, name: str | None) -> Dataset:
        """Return the dataset with a name, or the only one."""
        datasets = self.datasets()
        if not datasets:
            raise ProjectError(f"{self.folder} has no patches yet. Add some with: landloom add")
        if len(found := [d for d in datasets if name in (None, d.name)]) != 1:
            raise ProjectError(
                f"The project has the datasets {listing(d.name for d in datasets)}. "
                "Choose one with --dataset."
            )
        return found[0]

    def branch_records(self, dataset_id: int) -> list[Any]:
        return self.store.where(tables.branches, dataset_id=dataset_id, removed=False)

    def branch(self, branch_id: int) -> Branch:
        record = self.store.one(tables.branches, "branch", id=branch_id, removed=False)
        with self._lock:
            parent = self.branch(record.parent_id) if record.parent_id else None
            dataset = parent.dataset if parent else self.dataset(record.dataset_id)
            if branch_id not in self._branches or self._branches[branch_id].dataset is not dataset:
                self._branches[branch_id] = Branch(self.store, record, dataset, parent)
            return self._branches[branch_id]

    def root(self, dataset_id: int) -> Branch:
        return self.branch(self.store.one(tables.branches, "dataset", dataset_id=dataset_id).id)

    def find_branch(self, dataset: str | None = None, branch: str | None = None) -> Branch:
        """Return a branch by its name and its dataset's; by default the only dataset's root."""
        records = self.branch_records(self.find_dataset(dataset).id)
        for record in records:
            if branch in (None, record.name):
                return self.branch(record.id)
        raise NotFoundError(
            f"There is no branch '{branch}'. There are {listing(r.name for r in records)}."
        )

    def make_branch(self, parent: Branch, rows: Rows, name: str) -> Branch:
        """Copy some rows of a branch, in ascending order, with their labels."""
        name, depth, above = tidy_name(name, "branch"), 1, parent
        while above.parent:
            depth, above = depth + 1, above.parent
        if not len(rows) or depth > MAX_DEPTH:
            raise ProjectError(f"A branch needs some patches, and lies at most {MAX_DEPTH} deep.")
        with self.store.writing():
            if name in (record.name for record in self.branch_records(parent.dataset.id)):
                raise ProjectError(f"There is a branch '{name}' already. Choose another name.")
            facts = {
                "name": name,
                "members": rows.astype("<i4").tobytes(),
                "base": parent.history.version,
            }
            made = self.store.add(
                tables.branches,
                dataset_id=parent.dataset.id,
                parent_id=parent.id,
                removed=False,
                **facts,
            )
        return self.branch(made)

    def remove_branch(self, branch: Branch) -> None:
        """Hide a branch. Its history stays, since merged labels point to it."""
        with self.store.writing():
            children = [
                r.name for r in self.branch_records(branch.dataset.id) if r.parent_id == branch.id
            ]
            if not branch.parent:
                raise ProjectError(f"'{branch.name}' is a whole dataset, not a branch.")
            if children:
                raise ProjectError(f"Remove the branches inside it first: {listing(children)}.")
            self.store.run(update(tables.branches).filter_by(id=branch.id).values(removed=True))
        self._branches.pop(branch.id, None)

    def remove_class(self, class_id: int) -> None:
        """Remove a class that no branch uses."""
        with self.store.writing():
            branches = [self.branch(r.id) for r in self.store.where(tables.branches, removed=False)]
            uses = (np.count_nonzero(b.history.state().classes == class_id) for b in branches)
            self.classes.remove(class_id, int(max(uses, default=0)))

    def predictions(self, branch: Branch, predictions_id: int) -> ClassIds:
        """Return an imported model's class for each row of a branch."""
        record = self.store.one(
            tables.predictions, "model", id=predictions_id, dataset_id=branch.dataset.id
        )
        classes = np.frombuffer(record.classes, "<u2")
        return np.pad(classes, (0, len(branch.dataset) - len(classes)))[branch.members]

    def add(
        self,
        source: StrPath | Sequence[StrPath] = (),
        *,
        reading: dict[str, Any] | None = None,
        execution: Execution | None = None,
        **options: Any,
    ) -> Added:
        """Add a scene, a folder of pictures or a file of vectors; or, with none, only labels.

        Args:
            source: As for `embed`, or a Parquet or NumPy file of vectors that have no imagery.
            reading: Options of `open_image`, for a scene.
            execution: Workers, progress and cancelling.
            **options: The fields of `landloom.project.additions.Addition`.
        """
        from landloom.project.adding import add

        paths = [source] if isinstance(source, str | os.PathLike) else list(source)
        origin = Origin({key: value for key, value in (reading or {}).items() if value is not None})
        with running(execution) as execution:
            return add(self, paths, Addition(**options), origin, execution)

    def add_scene(
        self, entry_id: int, scene: int = 0, *, execution: Execution | None = None, **options: Any
    ) -> Added:
        """Cut one scene of an entry of `imagery` into patches; the options are those of `add`."""
        from landloom.project.adding import add

        view = self.imagery.view(entry_id)
        entry, name = view.entry, view.name_of(scene)
        origin = Origin(entry.options(), scene_keys(view.series)[scene], name, entry.name)
        with running(execution) as execution:
            return add(self, entry.files(), Addition(**options), origin, execution)

    def labels(
        self, dataset: str | None = None, branch: str | None = None, *, suggestions: bool = False
    ) -> "pd.DataFrame":
        """Return the table that a CSV export holds."""
        from landloom.project.exports import label_table

        return label_table(self.find_branch(dataset, branch), suggestions=suggestions).reset_index(
            drop=True
        )

    def export(
        self,
        output: StrPath,
        *,
        dataset: str | None = None,
        branch: str | None = None,
        execution: Execution | None = None,
        **options: Any,
    ) -> "Exported":
        """Write the labels of a dataset, or of one of its branches.

        Args:
            output: A .csv, .gpkg or .tif file, or a new folder.
            dataset: Which, if there are several.
            branch: By default, the whole dataset.
            execution: Workers, progress and cancelling.
            **options: `format` ('csv', 'geopackage', 'folders', 'map' or 'training'; by default as
                the name ends); `source`, to take only one scene or folder;
                `suggestions`, to give unanswered patches the guide's class;
                `keep_out`, a file of reference places whose patches are left out; `overwrite`.
        """
        from landloom.project.exports import export

        with running(execution) as execution:
            return export(self.find_branch(dataset, branch), output, execution, **options)
