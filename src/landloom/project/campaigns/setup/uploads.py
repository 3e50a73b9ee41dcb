"""Files from a browser, kept for a day in a staging folder until a campaign is made of them."""

import re
import secrets
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from landloom.errors import CampaignError, NotFoundError, OutputError, counted, listing
from landloom.project.campaigns.campaign import FOLDER
from landloom.project.campaigns.setup.vetting import CHECKS, DATA, PHOTOGRAPHS, vet

PREFIX = "upload:"
MAX_BYTES, MAX_UNPACKED, MAX_FILES = 1 << 30, 2 << 30, 50_000
_KEPT_SECONDS, _MOST_FOLDERS = 86_400, 10
_UNSAFE = re.compile(
    r'[<>:"|?*!{}\x00-\x1f\ud800-\udfff]|[. ]$|^(?=(con|prn|aux|nul|com\d)\b)', re.I
)
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def _staging(project: Path) -> Path:
    return project / FOLDER / ".staging"


def new_stage(project: Path) -> Path:
    """Make an empty staging folder, and sweep old ones away."""
    for old in _staging(project).glob("*"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(old)
    (made := _staging(project) / secrets.token_hex(12)).mkdir(parents=True)
    return made


def find_upload(project: Path, name: str) -> Path:
    """Return the folder of an upload, by what `Upload.finish` called it."""
    token = name.removeprefix(PREFIX)
    if not re.fullmatch("[0-9a-f]{24}", token) or not (_staging(project) / token).is_dir():
        raise NotFoundError("This upload is no longer kept. Choose the file again.")
    return _staging(project) / token


class Upload:
    """Takes files and zips into a folder. Only those of known formats are ever written.

    Args:
        folder: An empty one.
        wanted: The endings to take.
        limits: On the bytes and the files, once unpacked.
    """

    def __init__(
        self,
        folder: Path,
        wanted: tuple[str, ...] = tuple(CHECKS),
        limits: tuple[float, int] | None = None,
    ) -> None:
        self.folder, self._wanted = folder, wanted
        self._most_bytes: float = limits[0] if limits else MAX_UNPACKED
        self._most_files = limits[1] if limits else MAX_FILES
        self._bytes = self._files = 0
        self._taken, self._skipped = dict[str, Path](), list[str]()

    def add(self, name: str, stream: IO[bytes]) -> None:
        """Take one file, which may be a zip."""
        if not name.lower().endswith((".zip", ".kmz")):
            size = stream.seek(0, 2)
            stream.seek(0)
            if path := self._place(name, size):
                self._write(stream, path)
            return
        try:
            with zipfile.ZipFile(stream) as archive:
                self._unpack(archive, only=".kml" if name.lower().endswith(".kmz") else "")
        except _DAMAGED_ZIP as error:
            raise CampaignError(f"{name} is damaged, or is not a zip file.") from error

    def _unpack(self, archive: zipfile.ZipFile, only: str) -> None:
        members = [m for m in archive.infolist() if m.filename.lower().endswith(only)]
        # No more is ever unpacked than a member declares, so all limits are known beforehand.
        places = [(m, self._place(m.filename, m.file_size)) for m in members if not m.is_dir()]
        for member, path in places:
            if member.flag_bits & 1:
                raise CampaignError("The zip has a password. Make one that has none.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise CampaignError("The zip is packed in an unusual way. Zip its files again.")
            if path:
                with archive.open(member) as stream:
                    self._write(stream, path)

    def _place(self, name: str, size: int) -> Path | None:
        parts = [part for part in re.split(r"[/\\]", name) if part != "."] or [""]
        if ".." in parts or not parts[0] or parts[0].endswith(":") or len(parts) > _MOST_FOLDERS:
            raise CampaignError(f"The name '{name[:200]}' leads out of the upload, or too deep.")
        if (files := self._files + 1) > self._most_files:
            raise CampaignError(f"An upload holds at most {self._most_files:,} files.")
        self._files = files
        if any(part.startswith((".", "__MACOSX")) for part in parts):
            return None
        parts = [_UNSAFE.sub("_", part) for part in parts]
        if Path(parts[-1]).suffix.lower() not in self._wanted:
            self._skipped.append(parts[-1])
            return None
        self._bytes += size
        if self._bytes > self._most_bytes:
            raise CampaignError(f"An upload unpacks to at most {self._most_bytes / 2**30:g} GB.")
        if (key := "/".join(parts).casefold()) in self._taken:
            raise CampaignError(f"The upload has two files named {'/'.join(parts)}.")
        self._taken[key] = self.folder.joinpath(*parts)
        return self._taken[key]

    @staticmethod
    def _write(stream: IO[bytes], path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                shutil.copyfileobj(stream, file)
        except OSError as error:
            raise OutputError(f"{path.name[:200]} cannot be stored: {error.strerror}.") from error

    def finish(self) -> tuple[str, list[str]]:
        """Vet every file, and return the upload's name and any notes."""
        paths = list(self._taken.values())
        if not any(path.suffix.lower() in DATA | PHOTOGRAPHS for path in paths):
            given = listing([*self._skipped, *(path.name for path in paths)], 3) or "Nothing"
            raise CampaignError(
                f"{given} cannot be used. Upload {listing(DATA)}, .kmz, photographs, or a zip."
            )
        for path in paths:
            vet(path, path.relative_to(self.folder).as_posix())
        left = (
            f"{counted(len(self._skipped), 'file')} of other formats: {listing(self._skipped, 3)}"
        )
        return PREFIX + self.folder.name, [f"Left out {left}."] if self._skipped else []


@contextmanager
def receiving(project: Path) -> Iterator[Upload]:
    """Begin an upload, of which nothing stays if it fails."""
    folder = new_stage(project)
    try:
        yield Upload(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
