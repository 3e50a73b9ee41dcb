"""`look`: what an interpreter sees at some places, as a table, as chips and as a page."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from landloom.errors import LabelError, OptionError, check_range, counted, listing
from landloom.geodata.outputs import Outputs
from landloom.geodata.placing import in_degrees
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import cell_text, find_column, write_table
from landloom.geodata.vectors import read_features
from landloom.geodata.windows import Execution
from landloom.imagery import open_series
from landloom.imagery.albums import Views, cut_chips, usual_views
from landloom.imagery.chips import chip_window, pixels_at
from landloom.imagery.features.formulas import usable_indices
from landloom.imagery.places import on_grid, profiles
from landloom.imagery.series import Series
from landloom.workflows.other_series import IDS, read_other
from landloom.workflows.progress import running

if TYPE_CHECKING:
    from rasterio.windows import Window

_MOST_CHIPS, _MOST_ON_A_PAGE = 500_000, 20


@dataclass(frozen=True, eq=False)
class Looked:
    """Imagery at places.

    Attributes:
        table: A row for each place and date, as in the file.
        points: Each place's `point` (its name), `lon`, `lat`, and counts of `dates` and `clear`.
        chips: How many pictures were written.
        notes: What was left out or assumed.
    """

    table: pd.DataFrame
    points: pd.DataFrame
    chips: int
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that `--json` prints."""
        return {
            "points": len(self.points),
            "without_data": self.points["point"][self.points["dates"] == 0].tolist(),
            "observations": int(self.points["dates"].sum()),
            "clear": int(self.points["clear"].sum()),
            "columns": list(self.table),
            "chips": self.chips,
            "notes": self.notes,
        }


def _read_points(source: Any, series: Series, layer: str | None, crs: Any, notes: list[str]) -> Any:
    features = read_features(source, layer=layer, crs=crs)
    names = [str(number) for number in range(1, len(features.shapes) + 1)]
    if column := find_column(features.attributes, IDS):
        given = [cell_text(cell) for cell in features.attributes[column].astype(object).fillna("")]
        if all(given) and len(set(given)) == len(given):
            names = given
        else:
            notes.append(f"'{column}' has gaps or repeats, so the points are numbered from 1.")
    lons, lats = in_degrees(features, [series.grid]).T
    return pd.DataFrame({"point": names, "lon": lons, "lat": lats})


def _name_missed(points: pd.DataFrame, series: Series, notes: list[str]) -> None:
    inside = on_grid(series.grid, *pixels_at(series.grid, points["lon"], points["lat"]))
    if not points["dates"].any():
        raise LabelError("The imagery has no data at any of the points, on any date.")
    for missed, why in (
        (~inside, "Outside the imagery"),
        (inside & (points["dates"] == 0), "With no data on any date"),
        ((points["dates"] > 0) & (points["clear"] == 0), "Cloudy on every date"),
    ):
        if len(names := points["point"][missed]):
            notes.append(f"{why}: {counted(len(names), 'point')} ({listing(names)}).")


def _file_names(names: Sequence[str]) -> list[str]:
    """Return names that every file system takes, and keeps apart."""
    safe = [re.sub(r"[^\w-]+", "-", name)[:80] for name in names]
    uses = Counter(name.casefold() for name in safe)
    return [name + f".{n}" * (uses[name.casefold()] > 1) for n, name in enumerate(safe, start=1)]


def _write_chips(
    folder: Path,
    series: Series,
    views: Views,
    windows: Mapping[int, "Window"],
    names: Sequence[str],
    execution: Execution,
) -> int:
    from PIL import Image

    if (wanted := len(windows) * len(series.scenes) * len(views)) > _MOST_CHIPS:
        raise OptionError(
            f"That would be {wanted:,} chips, and the limit is {_MOST_CHIPS:,}. Give fewer points, "
            "or a shorter --period."
        )
    days = _file_names([f"{time:%Y-%m-%d}" if time else "undated" for time in series.times])
    places, count = _file_names(names), 0
    for chip in cut_chips(series, views, windows, range(len(days)), execution):
        (own := folder / places[chip.point]).mkdir(parents=True, exist_ok=True)
        for title, rgba in chip.pictures.items():
            path = own / f"{days[chip.date]}-{title.replace(' ', '-')}.png"
            Image.fromarray(rgba).save(path, compress_level=1)
            count += 1
    return count


def _joined(rows: pd.DataFrame, others: Sequence[pd.DataFrame], points: Any) -> pd.DataFrame:
    for other in others:
        if taken := {*rows, "lon", "lat"} & set(other) - {"point", "time"}:
            raise OptionError(f"'{listing(taken)}' is a column already. Give --other another name.")
        rows = rows.astype({"cloudy": "boolean"}).merge(other, "outer", ["point", "time"])
    places = points[["point", "lon", "lat"]].round(7).iloc[rows["point"]].reset_index(drop=True)
    return places.join(rows.drop(columns="point"))


def _write_rows(table: pd.DataFrame, path: Path) -> None:
    """Times are written as spreadsheets read them, and each place's numbers are spelled once."""
    codes, times = pd.factorize(table["time"])
    form = "%Y-%m-%d" if (times == times.normalize()).all() else "%Y-%m-%d %H:%M:%S"
    write_table(table.assign(time=np.array([*times.strftime(form), ""], object)[codes]), path)


def look(
    sources: Any,
    points: Any,
    output: StrPath | None = None,
    *,
    indices: str | Sequence[str] | None = None,
    other: Mapping[str, Any] | None = None,
    chips: StrPath | None = None,
    report: StrPath | None = None,
    size: int = 65,
    year: int | None = None,
    layer: str | None = None,
    points_crs: Any = None,
    overwrite: bool = False,
    execution: Execution | None = None,
    **reading: Any,
) -> Looked:
    """Read every date at some places.

    Args:
        sources: Scenes or stacks, or what `open_series` returned.
        points: A file or a data frame. A polygon stands for its centre.
        output: A CSV file to write.
        indices: Names of indices, or expressions; by default NDVI, if the bands allow.
        other: More series by name, each a stack or a table of dates and values.
        chips: A new folder for each place's true- and false-colour pictures.
        report: An HTML page to write, of the first 20 places.
        size: A chip's side, in pixels.
        year: The second of the two years that the page shows closely; by default the last.
        layer: The points' layer or sheet.
        points_crs: Their CRS, if they have none or a wrong one.
        overwrite: Replace existing files.
        execution: How to run.
        **reading: Options of `open_series`.
    """
    check_range("A chip's side, in pixels,", size, 1, 1_024)
    inputs = [points, reading.get("timeline"), *(other or {}).values()]
    with Outputs(overwrite=overwrite, inputs=inputs) as outputs, running(execution) as execution:
        staged, page = outputs.claim_table(output), outputs.claim_optional(report)
        folder = None if chips is None else outputs.claim_folder(chips)
        series = open_series(sources, **reading)
        notes = list(series.notes)
        places = _read_points(points, series, layer, points_crs, notes)
        if indices is None:
            indices = ["ndvi"] if series.find("ndvi") or "ndvi" in usable_indices(series) else []
        indices = [indices] if isinstance(indices, str) else list(indices)
        others = [read_other(*item, places, execution, notes) for item in (other or {}).items()]
        rows = profiles(series, places["lon"], places["lat"], indices, execution)
        places["dates"] = np.bincount(rows["point"], minlength=len(places))
        places["clear"] = np.bincount(rows["point"][~rows["cloudy"]], minlength=len(places))
        _name_missed(places, series, notes)
        table, written = _joined(rows, others, places), 0
        if staged:
            _write_rows(table, staged)
        if folder or page:
            seen, views = places[places["dates"] > 0], usual_views(series)
            pixels = pixels_at(series.grid, seen["lon"], seen["lat"]).T
            windows = {
                n: chip_window(x, y, size) for n, (x, y) in zip(seen.index, pixels, strict=True)
            }
        if folder:
            names = places["point"].tolist()
            written = _write_chips(folder, series, views, windows, names, execution)
        if page:
            from landloom.reports.places import Sheet, places_report

            if len(windows) > _MOST_ON_A_PAGE:
                notes.append(f"The page shows the first {_MOST_ON_A_PAGE} points that have data.")
            first = dict(list(windows.items())[:_MOST_ON_A_PAGE])
            sheet = Sheet(series, views, places, rows, indices, others, year)
            page.write_text(places_report(sheet, first, notes, execution), "utf-8")
    return Looked(table, places, written, notes)
