"""A product's files, in a folder or an archive. Nothing is unpacked, so nothing lands elsewhere."""

import gzip
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self
from xml.etree import ElementTree

from landloom.errors import ImageryError
from landloom.geodata.rasters import Access
from landloom.imagery.product import Asset

MAX_MEMBERS, MAX_METADATA = 20_000, 20 << 20
_DRIVERS = {".jp2": "JP2OpenJPEG"}


def is_archive(path: Path) -> bool:
    """Whether a file is named like an archive."""
    return path.name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz"))


def access_for(path: str, tokens: str | None = None) -> Access:
    """Return the one format that a product's band may have."""
    return Access(
        _DRIVERS.get(PurePosixPath(path.partition("?")[0]).suffix.lower(), "GTiff"), tokens
    )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with (
            zipfile.ZipFile(path)
            if path.suffix.lower() == ".zip"
            else tarfile.open(path) as archive
        ):
            yield archive
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        EOFError,
        zlib.error,
        gzip.BadGzipFile,
        RuntimeError,
    ) as error:
        raise ImageryError(f"{path} is damaged or truncated. Download it again.") from error


def _has_end(archive: Any) -> bool:
    archive.fileobj.seek(archive.offset)
    return bool(archive.fileobj.read(tarfile.BLOCKSIZE) == bytes(tarfile.BLOCKSIZE))


@dataclass(frozen=True)
class Holder:
    """A folder or an archive, and the names of its plain files with forward slashes."""

    path: Path
    members: tuple[str, ...]

    @classmethod
    def folder(cls, path: Path) -> Self:
        """List a folder's own files and, of a SAFE, its images."""
        found = (*path.iterdir(), *path.glob("GRANULE/*/IMG_DATA/**/*"))
        return cls(path, tuple(p.relative_to(path).as_posix() for p in found if p.is_file()))

    @classmethod
    def archive(cls, path: Path) -> Self:
        """List an archive; one with a link, or a path that leaves it, is refused."""
        # Or GDAL would leave a file beside a compressed tar.
        os.environ.setdefault("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO")
        names: list[str] = []
        with _opened(path) as archive:
            is_zip = isinstance(archive, zipfile.ZipFile)
            for member in archive.infolist() if is_zip else archive:
                name = (member.filename if is_zip else member.name).replace("\\", "/")
                is_link = (
                    stat.S_ISLNK(member.external_attr >> 16)
                    if is_zip
                    else not (member.isfile() or member.isdir())
                )
                if (
                    is_link
                    or name.startswith("/")
                    or ".." in name.split("/")
                    or set("{}") & set(name)
                ):
                    raise ImageryError(f"{path} holds '{name}', which leads outside it.")
                if len(names) == MAX_MEMBERS:
                    raise ImageryError(f"{path} holds more than {MAX_MEMBERS:,} files.")
                names += [] if (member.is_dir() if is_zip else member.isdir()) else [name]
            # A tar that is cut at a header looks whole, but lacks the zeros that end it.
            if not is_zip and not _has_end(archive):
                raise tarfile.ReadError
        return cls(path, tuple(name for name in names if "__MACOSX" not in name))

    def read(self, member: str) -> bytes:
        """Return a file of metadata."""
        if self.path.is_dir():
            with (self.path / member).open("rb") as stream:
                content = stream.read(MAX_METADATA + 1)
        else:
            with _opened(self.path) as archive:
                opener = (
                    archive.open if isinstance(archive, zipfile.ZipFile) else archive.extractfile
                )
                content = opener(member).read(MAX_METADATA + 1)
        if len(content) > MAX_METADATA:
            raise ImageryError(f"{member} of {self.path} is over {MAX_METADATA >> 20} MB.")
        return content

    @contextmanager
    def parsing(self, member: str) -> Iterator[None]:
        """Turn any failure to understand a file of metadata into a message that names it."""
        try:
            yield
        except (
            ElementTree.ParseError,
            LookupError,
            ValueError,
            TypeError,
            AttributeError,
            ArithmeticError,
        ) as error:
            raise ImageryError(
                f"{self.path / member} is damaged or truncated ({error}). Download it again."
            ) from error

    def asset(self, member: str, **facts: Any) -> Asset:
        """Return a member as a band."""
        kind = "zip" if self.path.suffix.lower() == ".zip" else "tar"
        inside = f"/vsi{kind}/{{{self.path}}}/{member.removeprefix('./')}"
        return Asset(
            str(self.path / member) if self.path.is_dir() else inside, access_for(member), **facts
        )
