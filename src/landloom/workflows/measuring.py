"""`areas`: the true ground area of each class of a map."""

from dataclasses import dataclass
from typing import Any

from landloom.accuracy.frame import Frame
from landloom.geodata.class_maps import MapSource, open_map
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.legend import Legend
from landloom.workflows.progress import running


@dataclass(frozen=True)
class Areas:
    """What a map shows. Its errors bias these figures; `assess` corrects for them.

    Attributes:
        classes: For each: `code`, `name`, `pixels` and `area_ha`.
        zones: For each: `name`, and its own `classes`.
    """

    classes: list[dict[str, Any]]
    zones: list[dict[str, Any]]


def areas(
    source: MapSource,
    *,
    legend: Legend | StrPath | None = None,
    level: int | None = None,
    area: Any = None,
    zones: Any = None,
    zone_column: str | None = None,
    execution: Execution | None = None,
) -> Areas:
    """Measure each class of a map on the ellipsoid, whatever its CRS.

    Args:
        source: A map, its tiles, or the result of `open_map`.
        legend: Its classes, where the files do not name them.
        level: Roll the classes up to this level of the legend.
        area: Measure only this: a vector file, a GeoDataFrame, or (west, south, east, north).
        zones: Polygons, such as provinces, to measure one by one.
        zone_column: Their names.
        execution: Workers, memory, progress and cancelling.
    """
    with running(execution) as execution:
        chart = open_map(source, legend=legend)
        with Frame(chart, execution, area=area, zones=zones, zone_column=zone_column) as frame:
            totals = frame.census().totals("zone", "code")
    tree = chart.legend(code for _, code in totals)

    def classes(wanted: int | None) -> list[dict[str, Any]]:
        found: dict[int, dict[str, Any]] = {}
        for (zone, own), (pixels, hectares) in totals.items():
            if wanted in (None, zone):
                code = own if level is None else tree.roll_up(own, level)
                empty = {"code": code, "name": tree.title(code), "pixels": 0, "area_ha": 0.0}
                entry = found.setdefault(code, empty)
                entry["pixels"] += pixels
                entry["area_ha"] += hectares
        return [found[code] for code in sorted(found)]

    present = sorted({zone for zone, _ in totals}) if frame.zone_names else []
    return Areas(
        classes(None), [{"name": frame.zone_names[z], "classes": classes(z)} for z in present]
    )
