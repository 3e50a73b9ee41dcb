"""Tasks from photographs, which are stored anew with nothing but their pixels."""

import hashlib
import io
import math
import posixpath
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import ExifTags, Image, ImageOps

from landloom.errors import CampaignError, counted, listing
from landloom.geodata.windows import Plan, map_windows
from landloom.manifold.patches.pictures import list_pictures
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.setup.batches import Batch
from landloom.project.campaigns.setup.bench import Bench
from landloom.project.campaigns.setup.forms import MAX_TASKS
from landloom.project.campaigns.setup.uploads import PREFIX, Upload
from landloom.project.campaigns.setup.vetting import PHOTOGRAPH_FORMATS, PHOTOGRAPHS

T = TypeVar("T")
SIDE, MAX_PIXELS = 1_600, 80_000_000
FOLDER = "folder"
"""The column that holds the name of a photograph's folder, which may be its class."""
_GPS, _ENDINGS = ExifTags.GPS, tuple(PHOTOGRAPHS)
_PLACES = (".shp", ".gpkg", ".geojson", ".kml")

Place = tuple[float, float] | tuple[None, None]


def _gps(picture: Image.Image) -> Place:
    def degrees(parts: Any, side: Any) -> float:
        size = sum(float(part) / 60**place for place, part in enumerate(parts))
        return -size if str(side).upper().startswith(("S", "W")) else size

    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        tags = picture.getexif().get_ifd(ExifTags.IFD.GPSInfo)
        lon = degrees(tags[_GPS.GPSLongitude], tags[_GPS.GPSLongitudeRef])
        lat = degrees(tags[_GPS.GPSLatitude], tags[_GPS.GPSLatitudeRef])
        if abs(lon) <= 180 and abs(lat) <= 90 and (lon or lat):  # a camera with no fix writes 0
            return round(lon, 7), round(lat, 7)
    return None, None


def store(bench: Bench, picture: Image.Image) -> str:
    """Write a picture as JPEG, and return its name.

    The name is a hash, keyed by the folder's random name: it tells nothing, yet twins share it.
    """
    if picture.mode.startswith("I"):
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    shown = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    shown.thumbnail((SIDE, SIDE))
    bare = Image.new("RGB", shown.size, "white")
    bare.paste(shown, mask=shown if shown.mode == "RGBA" else None)
    bare.save(packed := io.BytesIO(), "JPEG", quality=88 if max(bare.size) > 512 else 97)
    digest = hashlib.blake2b(packed.getvalue(), key=bench.folder.name.encode(), digest_size=12)
    (bench.scratch / (name := f"{digest.hexdigest()}.jpg")).write_bytes(packed.getvalue())
    return name


def _read(path: Path) -> tuple[Image.Image, Place] | str:
    """Return a photograph, upright, and where it was taken; or else what is wrong with it."""
    try:
        path.name.encode()
        with Image.open(path, formats=PHOTOGRAPH_FORMATS) as picture:
            if math.prod(picture.size) > MAX_PIXELS:
                raise Image.DecompressionBombError
            place = _gps(picture)
            picture.draft(None, (SIDE, SIDE))
            return ImageOps.exif_transpose(picture), place
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        return f"more than {MAX_PIXELS // 10**6} million pixels"
    except UnicodeEncodeError:
        return "its name is not valid text"
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # Pillow raises any of these
        return getattr(error, "strerror", None) or "damaged"


def in_turn(bench: Bench, work: Callable[[Any], T], things: Sequence[Any]) -> list[T]:
    """Work on pictures side by side, with progress."""
    plan = Plan(things, min(bench.execution.workers, 4))
    with map_windows(work, plan, bench.execution, stage="Copying pictures") as results:
        return [result for _, result in results]


def copy_photographs(bench: Bench, paths: Sequence[Path]) -> list[tuple[str, Place]]:
    """Store photographs, and return their new names and their places."""

    def copy(path: Path) -> tuple[str, Place] | str:
        return read if isinstance(read := _read(path), str) else (store(bench, read[0]), read[1])

    copies = in_turn(bench, copy, paths)
    pairs = zip(paths, copies, strict=True)
    if bad := [f"{path.name!a} ({own})" for path, own in pairs if isinstance(own, str)]:
        raise CampaignError(
            f"{counted(len(bad), 'photograph')} cannot be read: {listing(bad, 6)}. "
            "Remove or replace them."
        )
    return [own for own in copies if not isinstance(own, str)]


def _unzipped(bench: Bench, path: Path) -> Path | None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if not any(name.lower().endswith(_PLACES) for name in archive.namelist()):
            upload = Upload(bench.spare_folder(), _ENDINGS, (math.inf, MAX_TASKS))
            with path.open("rb") as stream:
                upload.add(path.name, stream)
            return upload.folder
    return None


def find_photographs(bench: Bench, given: str) -> dict[str, Path]:
    """Return the photographs that a setting names, by their paths inside it; none, for places."""
    folder: Path | None = bench.path(given)
    if folder and folder.is_file():
        if folder.suffix.lower() in PHOTOGRAPHS:
            return {folder.name: folder}
        folder = _unzipped(bench, folder) if folder.suffix.lower() == ".zip" else None
    if not folder or any(path.suffix.lower() in _PLACES for path in folder.glob("*")):
        return {}
    names = [name for name in list_pictures(folder) if name.lower().endswith(_ENDINGS)]
    if len(names) > MAX_TASKS:
        raise CampaignError(f"There are {len(names):,} pictures, and the limit is {MAX_TASKS:,}.")
    # A folder that was zipped or uploaded whole wraps them all, and is no part of their names.
    shared = posixpath.commonpath([posixpath.dirname(name) for name in names] or [""])
    return {name.removeprefix(f"{shared}/"): folder / name for name in names}


def list_photographs(given: str, found: dict[str, Path]) -> Batch:
    """Return tasks that have their names and folders, but no pictures yet."""
    columns = [FOLDER] if any("/" in name for name in found) else []
    tasks = [NewTask(n, extra=dict.fromkeys(columns, Path(n).parent.name)) for n in found]
    name = "the photographs" if given.startswith(PREFIX) else Path(given).name
    return Batch(name, "photographs", tasks, columns)


def read_photographs(bench: Bench, given: str, found: dict[str, Path]) -> Batch:
    """Make a task of each photograph."""
    batch, copies = list_photographs(given, found), copy_photographs(bench, list(found.values()))
    batch.tasks = [
        NewTask(task.name, lon, lat, picture=picture, extra=task.extra)
        for task, (picture, (lon, lat)) in zip(batch.tasks, copies, strict=True)
    ]
    return batch
