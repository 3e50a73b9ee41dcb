"""The report on a map's accuracy and areas."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from landloom.accuracy.statement import Assessment
from landloom.accuracy.strata import stratum_of_part
from landloom.geodata.class_maps import ClassMap
from landloom.geodata.grid import LON_LAT
from landloom.geodata.overview import map_overview
from landloom.geodata.placing import to_pixels
from landloom.reports.page import render
from landloom.reports.pictures import Frame, data_address, dots_path, paint

_PICTURE_SIDE = 1400
_MOST_ERRORS = 500


class Places(NamedTuple):
    """A map, the class that each of its codes was assessed as, and how it did at each point."""

    chart: ClassMap
    shown: dict[int, int]
    lon_lat: NDArray[np.float64]
    agreement: NDArray[np.float64]
    ids: NDArray[np.str_]


def _map(places: Places, result: Assessment) -> dict[str, Any]:
    grid, codes, valid = map_overview(places.chart, _PICTURE_SIDE)
    found, index = np.unique(np.where(valid, codes, 0), return_inverse=True)
    classes = np.array([places.shown.get(code, np.nan) for code in found.tolist()])[index]
    points = shapely.get_coordinates(to_pixels(shapely.points(places.lon_lat), LON_LAT, grid))
    wrong = places.agreement < 0.5
    errors = zip(places.ids[wrong].tolist(), places.lon_lat[wrong].tolist(), strict=True)
    return {
        "frame": Frame.of(grid),
        "picture": data_address(
            paint(np.where(valid, classes, np.nan), result.legend), photograph=False
        ),
        "right": dots_path(points[places.agreement >= 0.5]),
        "wrong": dots_path(points[wrong]),
        "errors": list(errors)[:_MOST_ERRORS],
        "error_count": int(wrong.sum()),
    }


def _whole_strata(parts: list[dict[str, Any]]) -> dict[str, Counter[str]]:
    strata: dict[str, Counter[str]] = {}
    for part in parts:
        sums = strata.setdefault(stratum_of_part(part["name"]), Counter())
        sums.update({key: value for key, value in part.items() if key != "name"}, parts=1)
    return strata


def assessment_report(result: Assessment, places: Places | None) -> str:
    """Return the page; without places, as for a matrix, it has no map."""
    facts = result.to_dict()
    areas = [entry for entry in facts["classes"] if entry["area_ha"]]
    widest = max((max(e["area_ha"]["high"] or 0, e["mapped_ha"] or 0) for e in areas), default=0)
    return render(
        "assessment.html",
        facts=facts,
        legend=result.legend,
        chart=places and _map(places, result),
        widest=widest,
        strata=_whole_strata(facts.get("strata", [])),
    )
