"""Which bands to show as colours, and how to turn their values into bytes."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from landloom.errors import OptionError, listing
from landloom.imagery.names import band_key


class Colours(NamedTuple):
    """The positions of the visible bands, or of stand-ins, and of near infrared if it is known."""

    rgb: tuple[int, ...]
    nir: int | None


def find_colours(bands: Sequence[str], unnamed: Collection[str] = (), dtype: Any = None) -> Colours:
    """Tell colours from the bands' names or, failing that, from the usual orders."""
    places = {band_key(name): i for i, name in enumerate(bands) if name not in unnamed}
    # Landsat 4 to 7 count from blue and have no reflective band 6; later sensors begin one earlier.
    early_landsat = "b1" in places and not {"b6", "b8a"} & set(places)
    numbered = (("b3", "b2", "b1"), ["b4"]) if early_landsat else (("b4", "b3", "b2"), ["b8", "b5"])
    for keys, infrared in ((("red", "green", "blue"), ["nir", "nir08"]), numbered):
        if set(keys) <= set(places):
            nir = next((places[key] for key in infrared if key in places), None)
            return Colours(tuple(places[key] for key in keys), nir)
    if len(bands) in (12, 13) and not places:  # a whole Sentinel-2 scene
        return Colours((3, 2, 1), 7)
    if len(bands) <= 3:
        return Colours(tuple(index % len(bands) for index in range(3)), None)
    aerial = len(bands) == 4 and dtype == np.uint8
    return Colours((0, 1, 2) if aerial else (2, 1, 0), 3 if len(bands) == 4 else None)


def band_positions(wanted: Sequence[str | int], bands: Sequence[str]) -> list[int]:
    """Return the positions of bands given by name, or by number from 1."""
    places = {str(number): number - 1 for number in range(1, len(bands) + 1)}
    places |= {band_key(name): place for place, name in enumerate(bands)}
    if missing := [name for name in wanted if band_key(str(name)) not in places]:
        raise OptionError(f"There is no band {listing(missing)}. There are {listing(bands, 30)}.")
    return [places[band_key(str(name))] for name in wanted]


class Stretch(NamedTuple):
    """For each band, the values that become black and white, and a gamma that lifts the dark."""

    low: list[float]
    high: list[float]
    gamma: float = 0.75

    @classmethod
    def of(cls, values: NDArray[Any]) -> Self:
        """Fit valid values, (bands, pixels)."""
        low, high = np.percentile(values, (0.5, 99), axis=1).tolist()
        return cls(low, high)

    def apply(self, values: NDArray[Any], band: int) -> NDArray[np.uint8]:
        """Return bytes for some values of one band."""
        if values.dtype.kind == "u" and values.itemsize <= 2 and values.size > 1 << 16:
            return self.apply(np.arange(256**values.itemsize), band)[values]
        with np.errstate(over="ignore", invalid="ignore"):  # only nodata is that far out
            scaled = values.astype(np.float32) - self.low[band]
            scaled /= self.high[band] - self.low[band] or 1
            return (255 * scaled.clip(0, 1) ** np.float32(self.gamma) + 0.5).astype(np.uint8)
