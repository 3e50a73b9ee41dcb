"""What is known of a scene beyond its pixels, and where its bands are."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from landloom.errors import ImageryError
from landloom.geodata.rasters import ANY, Access, Raster, inspect, shown_path
from landloom.imagery.sensors import SENSORS, common_name

SURFACE, TOP = "surface reflectance", "top-of-atmosphere reflectance"


@dataclass(frozen=True)
class Asset:
    """One band of a product. Where scale or nodata is None, the file's own stands."""

    path: str
    access: Access = ANY
    scale: float | None = None
    offset: float = 0
    nodata: float | None = None
    saturated: int | None = None
    index: int = 1

    def describe(self) -> Raster:
        """Open the file, to find its grid."""
        raster = inspect(self.path, Raster.of, self.access)
        if not (found := [band for band in raster.bands if band.index == self.index]):
            raise ImageryError(f"{shown_path(self.path)} has no band {self.index}.")
        changes: dict[str, Any] = {} if self.nodata is None else {"nodata": self.nodata}
        changes |= {} if self.scale is None else {"scale": self.scale, "offset": self.offset}
        band = replace(found[0], saturated=self.saturated, **changes)
        return replace(raster, path=self.path, access=self.access, bands=(band,))


@dataclass(frozen=True)
class Product:
    """A scene's facts; for loose files, few are known.

    Attributes:
        name: What to call it.
        sensor: A key of `SENSORS`.
        quantity: What its values are, such as `SURFACE`.
        platform: The satellite.
        time: Of capture, in UTC.
        version: Orders the processings of one capture.
        cloud_cover: In percent, as its maker states.
        assets: The bands that are there, by common name, read or not.
        wavelengths: Those that it states, in nm.
        mask: The kind of its cloud mask, and the mask. One that should be there but is not is None.
        source: The file or folder that holds it.
        notes: What was decided about it.
    """

    name: str = ""
    sensor: str | None = None
    quantity: str | None = None
    platform: str = ""
    time: datetime | None = None
    version: str = ""
    cloud_cover: float | None = None
    assets: dict[str, Asset] = field(default_factory=dict)
    wavelengths: dict[str, float] = field(default_factory=dict)
    mask: tuple[str, Asset | None] | None = None
    source: str = ""
    notes: tuple[str, ...] = ()

    def wavelength(self, band: str) -> float | None:
        """Return a band's central wavelength in nm, where it is known."""
        name = common_name(band, self.sensor)
        usual = SENSORS[self.sensor].bands.get(name) if self.sensor else None
        return self.wavelengths.get(name, usual[1] if usual else None)
