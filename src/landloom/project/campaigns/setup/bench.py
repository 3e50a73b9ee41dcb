"""Where a campaign is put together: it finds files, and takes back all that a failure leaves."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from landloom.errors import CampaignError, LandloomError, listing
from landloom.geodata.windows import Execution
from landloom.project.campaigns.setup.uploads import PREFIX, find_upload, new_stage
from landloom.project.campaigns.setup.vetting import DATA
from landloom.project.project import Project

# Readers that other commands share name those commands' options.
_REWORDED = {
    r"or, for labels, add --labels-crs EPSG:code": "or give 'crs', such as EPSG:32719",
    r"--layer": "'layer'",
}


@dataclass
class Bench:
    """One piece of setting up.

    Attributes:
        base: What paths are relative to.
        folder: The campaign's own.
        scratch: Holds new pictures until all has been checked.
        entries: The imagery that was listed for this.
    """

    project: Project
    base: Path
    folder: Path
    scratch: Path
    execution: Execution
    notes: list[str] = field(default_factory=list)
    entries: list[int] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)

    def path(self, given: str) -> Path:
        """Return the file or folder that a setting names; an upload is a folder."""
        if given.startswith(PREFIX):
            return find_upload(self.project.folder, given)
        path = self.base / os.path.expanduser(given)  # noqa: PTH111 (it takes '~nobody' calmly)
        if not os.path.exists(path):  # noqa: PTH110 (and this, a name that is too long)
            raise CampaignError(f"There is no file {path}.")
        return path

    def file(self, given: str, layer: str | None = None) -> tuple[Path, str | None]:
        """Return one file, and its layer. Among an upload's several, `layer` names the file."""
        if not given.startswith(PREFIX):
            return self.path(given), layer
        found = sorted(path for path in self.path(given).rglob("*") if path.is_file())
        files = [path for path in found if path.suffix.lower() in DATA]
        # A README or a style often comes with the places.
        files = [path for path in files if path.suffix.lower() not in (".txt", ".qml")] or files
        if len(files) == 1:
            return files[0], layer
        if len(named := [path for path in files if layer in (path.name, path.stem)]) != 1:
            names = listing(path.name for path in files) or "only pictures"
            raise CampaignError(f"The upload holds {names}. Choose one file with 'layer'.")
        return named[0], None

    def spare_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def keep(self, pictures: Iterable[str | None]) -> None:
        """Move new pictures to the campaign's folder."""
        for name in filter(None, pictures):
            if (self.scratch / name).exists() and not (self.folder / name).exists():
                self.folder.mkdir(exist_ok=True)
                self.kept.append((self.scratch / name).replace(self.folder / name))

    def take_back(self) -> None:
        for path in self.kept:
            path.unlink(missing_ok=True)
        if self.folder.is_dir() and not any(self.folder.iterdir()):
            self.folder.rmdir()
        for entry_id in self.entries:
            self.project.imagery.remove(entry_id)


@contextmanager
def working_on(
    project: Project, folder: Path, base: Path | None = None, execution: Execution | None = None
) -> Iterator[Bench]:
    """Set up the campaign whose pictures lie in `folder`; a failure leaves nothing behind."""
    scratch = new_stage(project.folder)
    bench = Bench(project, base or Path(), folder, scratch, execution or Execution())
    try:
        yield bench
    except BaseException as error:
        bench.take_back()
        if isinstance(error, LandloomError):
            staged = re.escape(str(scratch.parent)) + r".\w+."
            for old, new in {staged: "", **_REWORDED}.items():
                error.args = (re.sub(old, new, str(error)),)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
