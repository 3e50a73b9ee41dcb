"""Jobs that make imagery in the project's folder: fetching an area, and compositing."""

import hashlib
import secrets
import shutil
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

import landloom
from landloom.errors import OptionError, counted
from landloom.geodata.windows import Execution
from landloom.imagery.periods import Period
from landloom.project.classes import MAX_NAME
from landloom.project.entries import Entry
from landloom.project.jobs import Outcome
from landloom.project.project import Project

_COLLECTIONS = {"sentinel-2": "Sentinel-2", "landsat": "Landsat", "elevation": "Elevation"}


@dataclass(frozen=True)
class Fetching:
    """What `fetch` takes."""

    area: str
    dates: str = ""
    collection: str = "sentinel-2"
    catalog: str | None = None
    max_cloud: Annotated[float, Field(ge=0, le=100)] = 60
    elevation: bool = False

    @property
    def name(self) -> str:
        dates = self.dates.replace("/", " to ")
        return f"{_COLLECTIONS.get(self.collection, self.collection)} {dates}".strip()[:MAX_NAME]

    @property
    def key(self) -> int:
        """The same for the same request, which then resumes in the same folder."""
        return int(hashlib.sha256(repr(self).encode()).hexdigest()[:12], 16)

    def check(self) -> None:
        """Say at once what is wrong with the area or the dates."""
        from landloom.geodata.boundary import Regions

        Regions.read(self.area)
        if self.collection != "elevation":
            Period.parse(self.dates)


def fetch_entry(project: Project, how: Fetching, execution: Execution) -> Outcome:
    """Fetch an area and list it. What a stopped fetch has got stays, for the next try."""
    folder = f"sources/fetched-{how.key:012x}"
    options: dict[str, Any] = asdict(how) | {"dates": how.dates or None}
    fetched = landloom.fetch(output=project.folder / folder, execution=execution, **options)
    entries = project.imagery
    path = Path(fetched.folder) / ("" if fetched.scenes else "elevation.tif")
    known = next((entry for entry in entries.all() if entry.folder == folder), None)
    entry = known or entries.record([path], how.name, {}, "fetched", folder)
    dates = len(entries.view(entry.id, afresh=True).series.scenes)
    what = counted(dates, "date") if fetched.scenes else "the elevation"
    return Outcome(f"Fetched {what} as '{entry.name}'.", list(fetched.notes), imagery=entry.id)


@dataclass(frozen=True)
class Compositing:
    """What `composite` takes."""

    method: Annotated[str, Field(pattern=r"^(median|medoid|greenest|wettest|p\d\d?|p100)$")] = (
        "median"
    )
    period: str | None = None
    by: Literal["year", "season", "month"] | None = None
    area: str | None = None

    def check(self, project: Project, entry: Entry) -> None:
        """Say at once if no scene lies in the period."""
        if self.period:
            period, times = Period.parse(self.period), project.imagery.view(entry.id).series.times
            if not any(time and period.holds(time) for time in times):
                raise OptionError(f"'{entry.name}' has no scene in {self.period}.")


def composite_entry(
    project: Project, entry: Entry, how: Compositing, execution: Execution
) -> Outcome:
    """Make composites of an entry, and list them as one."""
    folder = f"sources/composite-{secrets.token_hex(6)}"
    reading: dict[str, Any] = entry.options() | ({"period": how.period} if how.period else {})
    words = [how.method, how.by and f"by {how.by}", (how.period or "").replace("/", " to ")]
    name = f"{entry.name[: MAX_NAME - 50]}, {' '.join(filter(None, words))}"
    known = project.imagery.view(entry.id).series.notes
    with ExitStack() as undo:
        undo.callback(shutil.rmtree, project.folder / folder, ignore_errors=True)
        made = landloom.composite(
            entry.files(),
            project.folder / folder / "composite.tif",
            method=how.method,
            by=how.by,
            area=how.area,
            execution=execution,
            **reading,
        )
        listed = project.imagery.record(made.paths, name, {}, "composite", folder)
        undo.pop_all()
    return Outcome(
        f"Made {counted(len(made.paths), 'composite')}: '{listed.name}'.",
        [note for note in made.notes if note not in known],
        imagery=listed.id,
    )
