"""What the imagery and the rain gauge hold at a place, through the spectrum and through time."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median

from landloom.imagery.features.formulas import usable_indices
from landloom.project.campaigns.views.plots import Plot
from landloom.project.campaigns.views.sources import Sources, discreetly
from landloom.project.viewing import Profile, SeriesView

_THERMAL = 3_000  # nm; heat is in other units
_SUMMED_DAYS = 5  # longer steps fit a month too unevenly


@dataclass
class Spectrum:
    """A scene's value in each band."""

    scene: int
    cloudy: bool
    values: list[float | None]


@dataclass
class Reading:
    """A value on a day."""

    day: date
    value: float
    cloudy: bool = False


@dataclass
class Curves:
    """The pixel in the middle of a plot. What is locked, or was never set up, is None.

    Attributes:
        wavelengths: Of each value of a spectrum, in nm; none if they are not known.
        rain: In mm.
        monthly: Whether the rain was summed by month.
    """

    wavelengths: list[float]
    spectra: list[Spectrum] | None = None
    ndvi: list[Reading] | None = None
    rain: list[Reading] | None = None
    monthly: bool = False


def _spectra(view: SeriesView, profile: Profile) -> tuple[list[float], list[Spectrum]]:
    known = ((view.series.product.wavelength(band), band) for band in view.series.bands)
    light = sorted((nm, band) for nm, band in known if nm and nm < _THERMAL)
    light = light if len(light) > 1 else []
    bands = [band for _, band in light] or [
        b for b in view.series.bands if b not in view.facts.indices
    ]
    return [nm for nm, _ in light], [
        Spectrum(scene, profile.cloudy[row], [profile.bands[band][row] for band in bands])
        for row, scene in enumerate(profile.scenes)
    ]


def _readings(profile: Profile, name: str) -> list[Reading]:
    values = (profile.indices | profile.bands).get(name, [])
    return [
        Reading(date.fromisoformat(time[:10]), value, cloudy)
        for time, value, cloudy in zip(profile.times, values, profile.cloudy, strict=True)
        if time and value is not None
    ]


def _by_month(rain: list[Reading]) -> list[Reading] | None:
    steps = [(later.day - earlier.day).days for earlier, later in pairwise(rain)]
    if not steps or median(steps) > _SUMMED_DAYS:
        return None
    sums: dict[date, float] = defaultdict(float)
    for reading in rain:
        sums[reading.day.replace(day=15)] += reading.value
    return [Reading(*pair) for pair in sums.items()]


class CurveReader:
    """Knows which curves someone has unlocked, without reading them."""

    def __init__(self, sources: Sources) -> None:
        materials, unlocked = sources.materials, sources.unlocked

        def view(entry_id: int | None, material: str) -> SeriesView | None:
            return sources.view(entry_id) if entry_id and material in unlocked else None

        spectral = view(materials.imagery, "false-colour")
        self._spectral = spectral if spectral and len(spectral.series.bands) > 1 else None
        self._green, self._index = view(materials.series or materials.imagery, "ndvi"), "ndvi"
        if self._green:
            series = self._green.series
            alone = series.bands[0] if materials.series and not series.bands[1:] else None
            self._index = series.find("ndvi") or alone or "ndvi"
            if self._index not in (*series.bands, *usable_indices(series)) or not any(series.times):
                self._green = None
        self._wet = view(materials.rainfall, "ndvi")
        self._gauge = materials.rain if "ndvi" in unlocked else []

    def __bool__(self) -> bool:
        return any((self._spectral, self._green, self._wet, self._gauge))

    def read(self, plot: Plot) -> Curves:
        with discreetly():
            views = {self._spectral, self._green, self._wet}
            profiles = {view: view.profile(plot.lon, plot.lat) for view in views if view}
        curves = Curves([])
        if self._spectral:
            curves.wavelengths, curves.spectra = _spectra(self._spectral, profiles[self._spectral])
        if self._green:
            curves.ndvi = _readings(profiles[self._green], self._index)
        if self._wet:
            curves.rain = _readings(profiles[self._wet], self._wet.series.bands[0])
        elif self._gauge:
            curves.rain = [Reading(*pair) for pair in sorted(self._gauge)]
        if curves.rain and (months := _by_month(curves.rain)):
            curves.rain, curves.monthly = months, True
        return curves
