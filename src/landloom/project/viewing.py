"""Looking at an entry: what was understood, its tiles and chips, and the values at a place."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
from PIL import Image
from rasterio.crs import CRS
from rasterio.warp import transform

from landloom.errors import NotFoundError
from landloom.geodata.grid import LON_LAT, Grid, overlap
from landloom.geodata.regrid import OpenFiles
from landloom.geodata.remote import is_remote
from landloom.imagery import Image as Scene
from landloom.imagery.chips import chip_grid, combinations, draw, stable_stretch
from landloom.imagery.clouds import CLOUDY, EMPTY, CloudReader
from landloom.imagery.display import Stretch
from landloom.imagery.features.formulas import usable_indices
from landloom.imagery.periods import Period
from landloom.imagery.sensors import SENSORS
from landloom.imagery.series import Series
from landloom.project.classes import MAX_NAME
from landloom.project.display import Bytes, tile_grid, to_picture
from landloom.project.entries import Entry

CHIP = 33
RAMP = ["#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725"]  # viridis
_MOST_MEASURED = 50_000_000


@dataclass
class BandFacts:
    """A band, and its central wavelength in nm."""

    name: str
    wavelength: float | None


@dataclass
class SceneFacts:
    """A pass or a composite.

    Attributes:
        time: In ISO 8601; the middle of its span, if it has one.
        span: Its first and last day, if it is of several.
        cloud: The cover, in percent.
    """

    time: str | None
    span: list[str] | None
    cloud: float | None


@dataclass
class Facts:
    """What was understood of an entry.

    Attributes:
        revision: Changes whenever the pictures may have.
        bounds: West, south, east and north, in degrees.
        masked: Whether clouds are known.
    """

    revision: str
    sensor: str | None
    quantity: str | None
    width: int
    height: int
    pixel_metres: float
    crs: str | None
    bounds: list[float]
    masked: bool
    bands: list[BandFacts]
    scenes: list[SceneFacts]
    combinations: dict[str, list[str]]
    indices: list[str]
    notes: list[str]


@dataclass
class Profile:
    """A pixel's outline in degrees and, for each scene with data there, its bands and indices."""

    outline: list[list[float]]
    scenes: list[int]
    times: list[str | None]
    cloudy: list[bool]
    bands: dict[str, list[float | None]]
    indices: dict[str, list[float | None]]


@dataclass
class Ramp:
    """The colours of a band that is shown alone, evenly from its low value to its high one."""

    low: float
    high: float
    colours: list[str]


def _when(scene: Scene) -> tuple[str | None, list[str] | None]:
    if len(scene.dates) < 2 and scene.product.time:
        return scene.product.time.isoformat(), None
    if not scene.dates:
        return None, None
    start, end = Period.parse((min(scene.dates), max(scene.dates)))
    return str(start + (end - start) / 2), [str(start), str(end)]


def _through_ramp(shown: Bytes) -> Bytes:
    stops = np.array([[*bytes.fromhex(colour[1:])] for colour in RAMP])
    table = [np.interp(range(256), np.linspace(0, 255, len(stops)), own) for own in stops.T]
    return np.array(table, np.uint8)[:, shown[0]] * (shown[0] > 0)


class SeriesView:
    """Draws one entry, from any number of threads. It keeps no file open."""

    def __init__(self, entry: Entry, series: Series) -> None:
        self.entry, self.series = entry, series
        self._stretches: dict[tuple[str, ...], Stretch] = {}
        self._fitting = Lock()

    def scene(self, number: int) -> Scene:
        if not 0 <= number < len(scenes := self.series.scenes):
            raise NotFoundError(f"'{self.entry.name}' has no scene {number}.")
        return scenes[number]

    def captured(self, number: int) -> str:
        """Return a scene's day, its first and last as 'a/b', or nothing if that is unknown."""
        time, span = _when(self.scene(number))
        return "/".join(span) if span else (time or "")[:10]

    def name_of(self, number: int) -> str:
        """Return what to call a scene."""
        when = self.captured(number).replace("/", " to ") or number + 1
        name = self.entry.name
        return f"{name[: MAX_NAME - 30]} {when}" if self.series.scenes[1:] else name

    def _cloud_cover(self, scene: Scene) -> float | None:
        """Measure it where that is quick, since a maker's figure is for a whole tile."""
        grid, clouds = self.series.grid, scene.clouds
        pixels = grid.width * grid.height * len(self.series.scenes)
        if not clouds or pixels > _MOST_MEASURED or is_remote(clouds.raster.path):
            return scene.product.cloud_cover
        files = OpenFiles()
        try:
            states = CloudReader(clouds, grid, files).read(grid.window)
        finally:
            files.close()
        seen = np.count_nonzero(states != EMPTY)
        return float(100 * np.count_nonzero(states == CLOUDY) / seen) if seen else None

    @cached_property
    def pixel_metres(self) -> float:
        return self.series.grid.pixel_metres()

    @cached_property
    def facts(self) -> Facts:
        series, grid, product = self.series, self.series.grid, self.series.product
        authority = CRS.from_user_input(grid.crs).to_authority()
        return Facts(
            secrets.token_hex(4),
            SENSORS[product.sensor].title if product.sensor else None,
            product.quantity,
            grid.width,
            grid.height,
            self.pixel_metres,
            authority and ":".join(authority),
            list(grid.bounds(LON_LAT)),
            any(scene.clouds for scene in series.scenes),
            [BandFacts(band, product.wavelength(band)) for band in series.bands],
            [SceneFacts(*_when(scene), self._cloud_cover(scene)) for scene in series.scenes],
            {
                name if len(set(own)) > 1 else own[0]: list(own)
                for name, own in combinations(series).items()
            },
            usable_indices(series),
            list(series.notes),
        )

    def _stretch(self, bands: Sequence[str]) -> Stretch:
        with self._fitting:
            if (key := tuple(bands)) not in self._stretches:
                fitted = stable_stretch(self.series, key)
                self._stretches[key] = fitted if len(set(key)) > 1 else fitted._replace(gamma=1)
            return self._stretches[key]

    def ramp(self, band: str) -> Ramp:
        """Return the key of a band that is red, green and blue at once."""
        stretch = self._stretch([band] * 3)
        return Ramp(stretch.low[0], stretch.high[0], RAMP)

    def draw(
        self, number: int, bands: Sequence[str], grid: Grid, stretch: Stretch | None = None
    ) -> Image.Image:
        """Draw one scene on any grid, by default with the stretch that all dates share."""
        shown = draw(self.scene(number), bands, stretch or self._stretch(bands), grid)
        return to_picture(shown if len(set(bands)) > 1 else _through_ramp(shown))

    def tile(self, number: int, bands: Sequence[str], zoom: int, x: int, y: int) -> Image.Image:
        """Draw a web map's tile of one scene, with the stretch that all dates share."""
        return self.draw(number, bands, tile_grid(zoom, x, y))

    def chip(self, number: int, bands: Sequence[str], lon: float, lat: float) -> Image.Image:
        """Draw the pixels around a place."""
        return self.draw(number, bands, chip_grid(self.series, lon, lat, CHIP))

    def profile(self, lon: float, lat: float) -> Profile:
        """Return what every scene holds at a place; nothing, outside the imagery."""
        import pandas as pd

        from landloom.imagery.places import profiles

        pixel = chip_grid(self.series, lon, lat, 1)
        if not overlap(self.series.grid.window_of(pixel), self.series.grid.window):
            return Profile([], [], [], [], {}, {})
        corners = [pixel.transform @ corner for corner in ((0, 0), (1, 0), (1, 1), (0, 1))]
        outline = np.transpose(transform(pixel.crs, LON_LAT, *zip(*corners, strict=True)))
        indices = [name for name in self.facts.indices if name not in self.series.bands]
        series = self.series
        numbers = {time: number for number, time in enumerate(series.times) if time}
        if len(numbers) == len(series.scenes):
            table = profiles(series, [lon], [lat], indices)
            scenes = [numbers[time] for time in table["time"]]
        else:  # times do not tell these scenes apart
            each = [series.take([number]) for number in range(len(series.scenes))]
            parts = [profiles(own, [lon], [lat], indices) for own in each]
            table, scenes = pd.concat(parts), [n for n, part in enumerate(parts) if len(part)]

        def columns(names: Sequence[str]) -> dict[str, list[float | None]]:
            return {
                name: [value if np.isfinite(value) else None for value in table[name].tolist()]
                for name in names
            }

        return Profile(
            outline.tolist(),
            scenes,
            [self.facts.scenes[number].time for number in scenes],
            table["cloudy"].tolist(),
            columns(self.series.bands),
            columns(indices),
        )
