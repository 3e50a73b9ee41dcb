"""Values and pictures at places."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import synthetic
from PIL import Image
from synthetic import point, write_raster

import landloom
from landloom import Execution, LandloomError
from landloom.geodata.grid import Grid
from landloom.geodata.regrid import OpenFiles
from landloom.imagery import chips
from landloom.imagery.places import profiles
from landloom.imagery.product import SURFACE
from landloom.imagery.scenes import joined

DAYS = ("2019-06-01", "2021-06-01", "2021-07-01")
BANDS = ["blue", "green", "red", "nir"]
TILES = {"tiled": True, "blockxsize": 256, "blockysize": 256}


def places(*pixels, **columns):
    shapes = [point(*pixel) for pixel in pixels]
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=synthetic.CRS)


def degrees(*pixels):
    return places(*pixels).to_crs(4326).get_coordinates().to_numpy().T


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    """Three dates. The second has cloud in the first 50 columns, and the third no first 20 rows."""
    folder = tmp_path_factory.mktemp("scenes")
    values = np.random.default_rng(0).integers(100, 3_000, (3, 4, 300, 530), "uint16")
    values[1, :, :, :50], values[2, :, :20] = 9_000, 0
    for day, own in zip(DAYS, values, strict=True):
        write_raster(folder / f"s_{day}.tif", own, names=BANDS, nodata=0, **TILES)
        write_raster(folder / f"cloud_mask_{day}.tif", (own[0] == 9_000).astype("uint8"), **TILES)
    return folder, values


@pytest.mark.parametrize("execution", [Execution(workers=1, memory_mb=0.5), Execution(workers=3)])
def test_every_place_gets_its_own_pixel_on_every_date_with_data(scenes, execution):
    folder, values = scenes
    random = np.random.default_rng(1)
    pixels = [(0, 0), (529, 299), (256, 255), (256, 255), *random.integers(0, (530, 300), (200, 2))]
    lons, lats = degrees(*pixels, (-1, 5), (530, 5))
    found = profiles(landloom.open_series(folder), [*lons, np.nan], [*lats, 0], execution=execution)
    rows = [
        (n, day, date == 1 and x < 50, *values[date, :, y, x])
        for n, (x, y) in enumerate(pixels)
        for date, day in enumerate(DAYS)
        if date < 2 or y >= 20
    ]
    assert list(found) == ["point", "time", "cloudy", *BANDS, "ndvi"]
    found["time"] = found["time"].dt.strftime("%Y-%m-%d")
    assert list(found.drop(columns="ndvi").itertuples(index=False, name=None)) == rows
    np.testing.assert_allclose(found["ndvi"], found.eval("(nir - red) / (nir + red)"), atol=1e-6)


def test_many_places_need_one_read_of_each_block(scenes, monkeypatch):
    reads, read = [], OpenFiles.read
    monkeypatch.setattr(OpenFiles, "read", lambda *given: reads.append(given) or read(*given))
    lons, lats = degrees(*np.random.default_rng(0).integers(0, (530, 300), (2_000, 2)))
    profiles(landloom.open_series(scenes[0]), lons, lats)
    assert len(reads) <= len(DAYS) * 2 * 6  # each has two files of six blocks


def test_an_index_may_use_bands_that_are_not_read_and_names_one_that_is_missing(scenes):
    series, place = landloom.open_series(scenes[0], bands=["blue"]), degrees((60, 60))
    with ThreadPoolExecutor(2) as pool:
        found = profiles(series, *place, ["nir / red"], Execution(executor=pool))
    assert list(found)[3:] == ["blue", "nir / red"]
    np.testing.assert_allclose(found["nir / red"], np.divide(*scenes[1][:, [3, 2], 60, 60].T), 1e-6)
    with pytest.raises(LandloomError, match="swir"):
        profiles(series, *place, ["nbr"])
    assert profiles(series, [0], [0]).empty


def test_a_real_stack_gives_its_files_values_and_clouds(data):
    folder = data / "imagery/ts_s2_slovenia"
    series = landloom.open_series(folder)
    with (
        rasterio.open(folder / "ndvi.tif") as ndvi,
        rasterio.open(folder / "cloud_mask.tif") as mask,
    ):
        spot = geopandas.GeoSeries.from_xy(*np.array([ndvi.xy(40, 70)]).T, crs=ndvi.crs).to_crs(
            4326
        )
        values, cloudy = ndvi.read()[:, 40, 70] * ndvi.scales[0], mask.read()[:, 40, 70] > 0
    found = profiles(series, spot.x, spot.y)
    np.testing.assert_allclose(found["ndvi"], values, atol=1e-6)
    assert found["cloudy"].tolist() == cloudy.tolist()
    assert chips.combinations(series) == {"grey": ("ndvi",) * 3}


def test_a_chip_is_centred_shows_clouds_and_is_black_only_where_empty(scenes):
    series = landloom.open_series(scenes[0])
    views = chips.combinations(series)
    assert views == {
        "true colour": ("red", "green", "blue"),
        "false colour": ("nir", "red", "green"),
    }
    bands = views["false colour"]
    stretch, grid = (
        chips.stable_stretch(series, bands),
        chips.chip_grid(series, *degrees((48, 3))[:, 0], 9),
    )
    assert max(stretch.high) < 3_000  # clouds play no part
    first, cloudy, empty = (chips.draw(scene, bands, stretch, grid) for scene in series.scenes)
    expected = [
        stretch.apply(scenes[1][0, band, 3:4, 48], n)[0] for n, band in enumerate((3, 2, 1))
    ]
    assert first[:, 4, 4].tolist() == expected
    assert (first[:, 0].max(), first[:, 1:].min() > 0) == (0, True)
    assert (cloudy[:, 1:, :6].min(), empty.max()) == (255, 0)
    coarse = Grid(synthetic.CRS, synthetic.shifted(0, 0, 10), 60, 30)
    assert chips.draw(series.scenes[0], bands, stretch, coarse).any(axis=(0, 1)).sum() == 53


def test_reflectance_has_one_stretch_whatever_the_scene(scenes):
    series = landloom.open_series(scenes[0])
    series = replace(series, product=replace(series.product, quantity=SURFACE))
    assert chips.stable_stretch(series, ("nir", "red", "green"))[:2] == (
        [0] * 3,
        [0.55, 0.25, 0.25],
    )


def test_the_command_writes_the_table_the_chips_and_the_page(scenes, command, tmp_path):
    names = ["<b>a", "../up", "far"]
    places((10, 10), (300, 200), (900, 0), name=names).to_file(tmp_path / "p.gpkg")
    (tmp_path / "rain.csv").write_text("Date;mm\n2021-06-01;3,5\n2021-06-15;7\n")
    for day, value in (("2021-06-01", 20), ("2021-08-01", 25)):
        heat = np.full((4, 6), value, "f4")
        write_raster(tmp_path / "heat" / f"{day}.tif", heat, transform=synthetic.shifted(0, 0, 100))
    done = command(
        *("look", scenes[0], "--points", "p.gpkg", "-o", "s.csv", "--index", "ndvi,ndwi", "--json"),
        *("--other", "rain=rain.csv", "--other", "heat=heat", "--chips", "c", "--report", "r.html"),
    )
    assert "Outside the imagery: 1 point (far)" in done.stderr
    facts = json.loads(done.stdout)
    assert (facts["observations"], facts["clear"], facts["without_data"]) == (5, 4, ["far"])
    table = pd.read_csv(tmp_path / "s.csv").set_index(["point", "time"])
    assert list(table) == ["lon", "lat", "cloudy", *BANDS, "ndvi", "ndwi", "rain", "heat"]
    both = table.loc[("<b>a", "2021-06-01"), ["cloudy", "red", "rain", "heat"]]
    assert both.tolist() == [True, 9_000, 3.5, 20]
    assert table.loc["../up", "rain"].dropna().to_dict() == {"2021-06-01": 3.5, "2021-06-15": 7}
    assert len(list((tmp_path / "c").glob("*/*.png"))) == facts["chips"] == 12
    with Image.open(tmp_path / "c/-b-a/2021-06-01-true-colour.png") as chip:
        assert (chip.getpixel((32, 32)), chip.getpixel((0, 0))) == ((255,) * 4, (0,) * 4)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert ("<b>a" in page, "Point &lt;b&gt;a" in page) == (False, True)
    # The first point was not clear in the last two years, and so has no spectrum.
    assert (page.count("image/svg"), page.count(">cloudy<")) == (5, 1)


@pytest.mark.parametrize(
    ("pixel", "rain", "options", "message"),
    [
        ((-9, 0), "", {}, "does not overlap"),
        ((5, 5), "", {"year": 2015}, "no scene of 2014 or 2015"),
        ((5, 5), "", {"size": 0}, "chip's side"),
        ((5, 5), "date,rain\n01/02/2021,4", {}, "Line 2 .* like 2021-06-30"),
        ((5, 5), "date,rain\n2021-01-02,4\n2021-01-02,5", {}, "Line 3 .* repeats a date"),
        ((5, 5), "point,date,rain\nx,2021-01-02,4", {}, "No point of"),
    ],
)
def test_what_cannot_be_shown_is_named(scenes, tmp_path, pixel, rain, options, message):
    (tmp_path / "rain.csv").write_text(rain)
    other, out = {"rain": tmp_path / "rain.csv"} if rain else None, tmp_path / "out"
    with pytest.raises(LandloomError, match=message):
        landloom.look(
            scenes[0], places(pixel), out / "s.csv", report=out / "r.html", other=other, **options
        )
    assert not out.exists()


def test_of_two_tiles_of_one_pass_the_clear_one_counts(tmp_path):
    tiles = []
    for name, value, cloud in (("a", 10, [1, 1, 0]), ("b", 20, [1, 0, 0])):
        values = np.full((4, 1, 3), value, "uint16")
        write_raster(tmp_path / name / "s_2021-06-01.tif", values, names=BANDS)
        write_raster(tmp_path / name / "cloud_mask_2021-06-01.tif", np.array([cloud], "uint8"))
        tiles += landloom.open_series(tmp_path / name).scenes
    found = profiles(landloom.open_series(joined(tiles)), *degrees((0, 0), (1, 0), (2, 0)))
    assert found[["cloudy", "red"]].to_numpy().tolist() == [[True, 10], [False, 20], [False, 10]]
