"""The desk's tools, on shapes whose sizes are known."""

import numpy as np
import pytest
import synthetic
import test_desk
from PIL import Image
from pyproj import Transformer
from synthetic import write_raster
from test_desk import FOREST, make

from landloom.project.campaigns.campaign import NewTask

dates, materials, looking = test_desk.dates, test_desk.materials, test_desk.looking
_TO_DEGREES = Transformer.from_crs(synthetic.CRS, "EPSG:4326", always_xy=True).transform
UTM_SCALE = 0.9996  # on the central meridian, where the synthetic scene lies
EAST, SOUTH = np.meshgrid(np.arange(400) + 0.5, np.arange(400) + 0.5)
SLOPE = 500 + 0.2 * EAST - 0.1 * SOUTH
CONE = (30 * (1 - np.hypot(EAST - 200, SOUTH - 200) / 100)).clip(0)
BLOCK = 12.0 * ((abs(EAST - 170) < 20) & (abs(SOUTH - 220) < 30))
AROUND = [(80, 70), (330, 90), (320, 330), (60, 310)]


def degrees(points):
    """Take metres east and south of the scene's corner."""
    return [_TO_DEGREES(500_000 + east, 5_000_000 - south) for east, south in points]


@pytest.fixture
def surveying(empty, tmp_path, looking):
    def start(heights):
        path = write_raster(
            tmp_path / "dem.tif", heights, transform=synthetic.shifted(0, 0, 0.1), nodata=-9
        )
        task = NewTask("a", *degrees([(200, 200)])[0])
        looker = looking(make(empty, task, materials={"elevation": empty.imagery.add([path]).id}))
        return lambda tool, points: looker.measure(tool, degrees(points))

    return start


@pytest.mark.parametrize(
    ("shape", "height", "volume"),
    [(CONE, 30, np.pi * 100**2 * 30 / 3), (BLOCK, 12, 40 * 60 * 12), (-BLOCK, -12, -40 * 60 * 12)],
    ids=["cone", "block", "pit"],
)
def test_height_and_volume_on_a_slope(surveying, shape, height, volume):
    measure = surveying(SLOPE + shape)
    assert measure("height", AROUND) == {"value": pytest.approx(height, rel=0.01), "unit": "m"}
    for outline in (AROUND, AROUND[::-1]):
        assert measure("volume", outline) == {
            "value": pytest.approx(volume, rel=0.01),
            "unit": "m³",
        }


def test_a_bare_slope_has_a_rise_but_no_volume(surveying):
    measure = surveying(np.where(EAST < 380, SLOPE, -9))
    assert measure("height", [(100, 100), (250.3, 120)])["value"] == pytest.approx(28.06, abs=1e-3)
    assert measure("volume", AROUND)["value"] == pytest.approx(0, abs=6)  # 0.1 mm deep
    for east in (390, 500):
        assert "no data" in measure("height", [(100, 100), (east, 100)])["detail"]


def test_lengths_and_areas_are_on_the_ellipsoid(surveying):
    measure = surveying(SLOPE)
    corner = [(0, 0), (300, 0), (300, 400)]
    assert measure("length", corner) == {"value": pytest.approx(700 / UTM_SCALE), "unit": "m"}
    area = pytest.approx(60_000 / UTM_SCALE**2)
    assert (
        measure("area", corner) == measure("outline", corner[::-1]) == {"value": area, "unit": "m²"}
    )
    assert measure("count", corner)["value"] == 3
    assert "crosses itself" in measure("area", [(0, 0), (9, 9), (9, 0), (0, 9)])["detail"]
    assert measure("area", corner[:2])["detail"] == "This tool needs at least 3 points."


def test_brightness_is_the_mean_of_the_bands_shown(empty, materials, looking):
    looker = looking(make(empty, NewTask("a", **FOREST), materials=materials))

    def brightness(points, view, scene=0):
        return looker.measure("brightness", degrees(points), view=view, scene=scene)

    crop, forest, _ = synthetic.SPECTRA
    assert brightness([(600, 450)], "true-colour") == {
        "value": pytest.approx(forest[:3].mean()),
        "unit": "DN",
    }
    assert brightness([(600, 450)], "false-colour", 2)["value"] == pytest.approx(
        (forest[1:].sum() + 200) / 3
    )
    halves = brightness([(300, 400), (500, 400), (500, 500), (300, 500)], "true-colour")
    assert halves["value"] == pytest.approx((crop + forest)[:3].mean() / 2, rel=0.005)
    assert "own imagery" in brightness([(600, 450)], "true-colour", 99)["detail"]


def test_a_photograph_is_measured_in_its_own_pixels(empty, looking):
    campaign = make(empty, NewTask("a", picture="a.png"))
    grey = np.full((100, 5_000), 40, "uint8")  # wider than the copy that is shown
    grey[:, 4_000:] = 200
    Image.fromarray(grey).save(campaign.folder / "a.png")
    looker = looking(campaign)

    def measure(tool, *points):
        return tuple(looker.measure(tool, points, view="photograph").values())

    assert measure("length", (0, 0), (30, 40)) == (50, "px")
    assert measure("area", (0, 0), (30, 0), (30, 40)) == (600, "px²")
    assert measure("brightness", (4_020, 50)) == (200, "/ 255")
    assert measure("brightness", (3_900, 0), (4_100, 0), (4_100, 100), (3_900, 100))[
        0
    ] == pytest.approx(120, abs=1)
    assert measure("count", (1, 101)) == ("Stay within the photograph.",)
    assert "not on a photograph" in measure("height", (0, 0), (9, 9))[0]
