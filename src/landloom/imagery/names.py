"""What bands are called and when they were captured, from files' names and metadata."""

import datetime
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from landloom.errors import OptionError
from landloom.geodata.rasters import Raster, shown_path

# Not after a letter or digit, so that the tile T33UB04 or the platform S2B1 is no band.
_NUMBERED = re.compile(r"(?<![a-z\d])(?:b|band[ _-]?)(\d{1,3}a?)(?![a-z\d])", re.IGNORECASE)
_COMMON = re.compile(
    r"(?<![a-z\d])(coastal|blue|green|red[ _-]?edge\d?|red|nir\d*|swir\d*|mir|lwir\d*|thermal|pan"
    r"|ndvi|evi|ndwi|ndbi|nbr|vv|vh|hh|hv|dem|elevation|slope)(?![a-z\d])",
    re.IGNORECASE,
)
_GENERIC = re.compile(r"|gr[ae]y|(band|layer|lyr)[ _.]?\d+( ?\(.*\))?", re.IGNORECASE)
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.:]?)(\d\d)\2(\d\d)(?!\d)")
_DATE_TAGS = re.compile(r"acqui|sensing|capture|start_?time|time_?(start|end)|^date(time)?$", re.I)


def band_key(name: str) -> str:
    """Reduce a band's name to what identifies it: 'B02', 'b2' and 'band 2' are one."""
    return re.sub(r"(?<![a-z])(?:b|band[ _-]?)0*(?=\d)", "b", name.strip().casefold())


def numbered_band(path: str) -> str | None:
    """Return the band that a file's name gives by number, such as 'B02' or 'B8A'."""
    numbers = _NUMBERED.findall(Path(path).stem)
    return f"B{numbers[-1].upper()}" if numbers else None


def band_in_name(path: str) -> str | None:
    """Return the band that a file's name gives, by number or as a word such as 'red'."""
    words = _COMMON.findall(Path(path).stem)
    return numbered_band(path) or (words[-1].lower() if words else None)


def natural_order(path: Path) -> list[tuple[int, str]]:
    """Return a sort key that puts B2 before B8A before B11."""
    parts = re.findall(r"(\d+)|(\D)", path.stem.casefold())
    return [(int(digits), "") if digits else (2**62, letter) for digits, letter in parts]


def described(raster: Raster) -> list[str] | None:
    """Return the names that a file gives its bands, if they are real names."""
    names = [" ".join(band.description.split()) for band in raster.bands]
    if len(set(map(band_key, names))) < len(names) or any(map(_GENERIC.fullmatch, names)):
        return None
    return names


def _own_names(raster: Raster) -> list[str] | None:
    if len(raster.bands) > 1:
        return described(raster)
    given = (described(raster) or [""])[0]
    name = numbered_band(raster.path) or given or band_in_name(raster.path)
    return [name] if name else None


def _distinguishing(paths: Sequence[str]) -> list[str]:
    """Return the part of each path that sets it apart: '10' and '20' of 'l7_10', 'l7_20'."""
    stems = [Path(path).stem if Path(path).exists() else path for path in paths]
    if len(set(stems)) < len(stems):
        stems = [f"{Path(p).resolve().parent.name}_{s}" for p, s in zip(paths, stems, strict=True)]
    words = [re.findall(r"[^\W_]+", stem) for stem in stems]
    for end in (0, -1):
        while len(words) > 1 and min(map(len, words)) > 1 and len({w[end] for w in words}) == 1:
            for parts in words:
                parts.pop(end)
    return [re.sub(r"^(\d{1,3})$", r"band_\1", "_".join(parts)) for parts in words]


def name_bands(rasters: Sequence[Raster]) -> list[list[str] | None]:
    """Name the bands of files that share a footprint; None for a lone file that names none."""
    own = [_own_names(raster) for raster in rasters]
    if len(rasters) == 1:
        return own
    uses = Counter(band_key(name) for names in own for name in names or ())
    unclear = [i for i, n in enumerate(own) if not n or any(uses[band_key(x)] > 1 for x in n)]
    labels = _distinguishing([rasters[index].path for index in unclear])
    for index, label in zip(unclear, labels, strict=True):
        count, names = len(rasters[index].bands), own[index]
        if count == 1:
            known = names and band_key(names[0]) in band_key(label)
            own[index] = [f"{label}_{names[0]}" if names and not known else label]
        elif names or len(unclear) > 1:
            own[index] = [f"{label}_{name}" for name in names or range(1, count + 1)]
    return own


def first_day(text: str) -> str | None:
    """Return the first ISO date in a name."""
    for year, _, month, day in _DAY.findall(text):
        try:
            return datetime.date(int(year), int(month), int(day)).isoformat()
        except ValueError:
            continue
    return None


def time_in(text: str) -> datetime.datetime | None:
    """Return the first date in a name, with the time of day if that follows it."""
    if not (day := first_day(text)):
        return None
    clock = re.search(r"\d[T ]([01]\d|2[0-3]):?([0-5]\d):?([0-5]\d)", text)
    return datetime.datetime.fromisoformat(f"{day}T{':'.join(clock.groups()) if clock else '00'}Z")


def capture_dates(raster: Raster, tags: Mapping[str, str]) -> list[str]:
    """Return ISO dates from a file's band names, else its metadata, its name or its folder's."""
    places = [
        [band.description for band in raster.bands],
        [value for key, value in tags.items() if _DATE_TAGS.search(key)],
        [raster.name],
        [Path(shown_path(raster.path)).resolve().parent.name],
    ]
    found = ({day for text in texts if (day := first_day(text))} for texts in places)
    return sorted(next(filter(None, found), ()))


def parse_dates(text: str) -> list[str]:
    """Return the ISO dates, months or years in a user's comma-separated list."""
    dates = [part.strip() for part in re.split(r"[,/]", text)]
    for date in dates:
        if not re.fullmatch(r"\d{4}(-\d\d){0,2}", date) or not first_day(f"{date}-01-01"):
            raise OptionError(f"'{text}' is not a date. Write 2021-07-08, 2021-07 or 2021.")
    return sorted(dates)
