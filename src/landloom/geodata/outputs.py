"""Writing a job's files so that all of them appear, whole, or none does."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType
from typing import Self

from landloom.errors import OutputError
from landloom.geodata.rasters import StrPath


class Outputs:
    """Stages files in hidden folders beside their destinations, and renames them on success.

    Claim every file before the work starts, so that a clash is reported at once.
    """

    def __init__(self, *, overwrite: bool, inputs: Iterable[object] = ()) -> None:
        self._overwrite = overwrite
        self._inputs = {Path(item).resolve() for item in inputs if isinstance(item, str | Path)}
        self._staged: dict[Path, Path] = {}
        self._folders: dict[Path, Path] = {}
        self._created: list[Path] = []

    def is_input(self, destination: Path) -> bool:
        return destination.resolve() in self._inputs

    def claim(self, destination: StrPath, *, replace: bool = False) -> Path:
        """Return the temporary path to write. If nothing is written, a stale file is removed.

        Args:
            destination: Where the file belongs in the end.
            replace: Take the place of an existing file even without `overwrite`.
        """
        path = Path(destination).resolve()
        if self.is_input(path):
            raise OutputError(f"{destination} is one of the inputs. Choose another name.")
        if path in self._staged:
            raise OutputError(f"{destination} is named for two outputs. Choose another name.")
        if path.exists() and not path.is_file():
            raise OutputError(f"{destination} is a folder or a device. Give the name of a file.")
        if path.exists() and not (self._overwrite or replace):
            raise OutputError(f"{destination} exists. Add --overwrite to replace it.")
        self._staged[path] = self._folder_beside(path) / path.name
        return self._staged[path]

    def claim_folder(self, destination: StrPath) -> Path:
        """Return the temporary folder to fill. One that holds anything is never replaced."""
        path = Path(destination).resolve()
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise OutputError(f"{destination} is not empty. Give a new or empty folder.")
        self._staged[path] = self._folder_beside(path) / path.name
        return self._staged[path]

    def claim_optional(self, destination: StrPath | None) -> Path | None:
        return None if destination is None else self.claim(destination)

    def claim_table(self, destination: StrPath | None) -> Path | None:
        """Claim a file that will hold CSV, if one is wanted."""
        if destination and Path(destination).suffix.lower() not in (".csv", ".txt", ""):
            raise OutputError(f"{destination} would hold CSV. Give it a name that ends in .csv.")
        return self.claim_optional(destination)

    def _folder_beside(self, path: Path) -> Path:
        if path.parent not in self._folders:
            self._created[:0] = [folder for folder in path.parents if not folder.exists()]
            path.parent.mkdir(parents=True, exist_ok=True)
            folder = tempfile.mkdtemp(prefix=".landloom-", dir=path.parent)
            self._folders[path.parent] = Path(folder)
        return self._folders[path.parent]

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self._publish()
        except OSError as failure:
            error = failure
        finally:
            for folder in self._folders.values():
                shutil.rmtree(folder, ignore_errors=True)
        for folder in self._created if error else []:
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
        if isinstance(error, OSError):
            raise OutputError(
                f"Cannot write {self._destination_of(error)}: {error.strerror or error}. "
                "Nothing was changed. Free some space, or choose another place."
            ) from error

    def _destination_of(self, error: OSError) -> object:
        name = Path(error.filename or "").name
        ours = [path for path in self._staged if not name or name.startswith(path.name)]
        return ours[0] if ours else Path(error.filename or ".").parent

    def _publish(self) -> None:
        """Rename everything; undo it all if one fails, as a file open in QGIS does on Windows."""
        moves: list[tuple[Path, Path]] = []
        for path, staged in self._staged.items():
            moves += [(path, staged.with_name(f"{staged.name}.old"))] if path.exists() else []
            moves += [(staged, path)] if staged.exists() else []
        done: list[tuple[Path, Path]] = []
        try:
            for source, target in moves:
                source.replace(target)
                done.append((source, target))
        except BaseException:
            for source, target in reversed(done):
                target.replace(source)
            raise
