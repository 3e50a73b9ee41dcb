import pickle
import shutil
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from affine import Affine
from pyproj import Geod, Transformer
from rasterio.windows import Window
from scipy import ndimage
from synthetic import BANDS, CRS, TRANSFORM, read_raster, shifted, truth, write_raster

import landloom
from landloom import Execution, LandloomError, open_image

COLOURS = {
    "blue": 0.04,
    "green": 0.08,
    "red": 0.05,
    "rededge1": 0.15,
    "nir": 0.45,
    "swir16": 0.2,
    "swir22": 0.1,
}


def bands_of(image):
    values, valid = image.read()
    return dict(zip(image.bands, np.where(valid, values, np.nan), strict=True))


@pytest.fixture
def leaf(tmp_path):
    values = np.array(list(COLOURS.values()), "f4")[:, None, None] * np.ones((4, 4), "f4")
    return write_raster(tmp_path / "leaf.tif", values, names=list(COLOURS))


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("ndvi", 0.8),
        ("NDWI", -0.37 / 0.53),
        ("mndwi", -0.12 / 0.28),
        ("ndbi", -0.25 / 0.65),
        ("nbr", 0.35 / 0.55),
        ("ndre", 0.5),
        ("evi", 1 / 1.45),
        ("savi", 0.6),
        ("msavi", (1.9 - (1.9**2 - 3.2) ** 0.5) / 2),
        ("bsi", -0.24 / 0.74),
        (
            "x = where(ndvi > 0.5 and nir == 1 or red < 1, -log(nir / red) ** 2, 0)",
            -(np.log(9) ** 2),
        ),
        ("x='swir1' * 2", 0.4),
    ],
)
def test_indices_and_expressions_by_hand(leaf, feature, expected):
    assert open_image(leaf, features=feature).read().values[-1, 0, 0] == pytest.approx(
        expected, rel=1e-5
    )


def test_band_numbers_mean_what_their_sensor_says(tmp_path):
    values = np.arange(1, 8, dtype="u2")[:, None, None] * np.ones((4, 4), "u2")
    path = write_raster(tmp_path / "l.tif", values, names=[f"B{n}" for n in range(1, 8)])
    with pytest.raises(LandloomError, match=r"needs the band 'nir'.*--sensor"):
        open_image(path, features="ndvi")
    for sensor, expected in (("landsat-5", 1 / 7), ("landsat-9", 1 / 9)):
        assert bands_of(open_image(path, features="ndvi", sensor=sensor))["ndvi"][
            0, 0
        ] == pytest.approx(expected)


def test_evi_is_refused_on_stored_integers_and_an_offset_enters_ndvi(scene):
    with pytest.raises(LandloomError, match=r"EVI needs reflectance.*--scale"):
        open_image(scene, features="evi")
    found, stored = (
        bands_of(open_image(scene, features="ndvi,evi", scale=1e-4, offset=-0.01)),
        read_raster(scene) - 100.0,
    )
    np.testing.assert_allclose(
        found["ndvi"][:, :80],
        ((stored[3] - stored[2]) / (stored[3] + stored[2]))[:, :80],
        atol=1e-5,
    )
    assert np.abs(found["ndvi"]).max() <= 1  # water's reflectance may be below zero


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').system('x')",
        "red.__class__",
        "[red][0]",
        "(lambda: red)()",
        "open('f')",
        "red if nir else blue",
        "red; nir",
        "1 + 1",
        "std(nir, 4)",
        "std(nir, 99999)",
        "std(std(std(std(std(nir, 51), 51), 51), 51), 51)",
        "sqrt(red, nir)",
        "-" * 500 + "red",
        "(" * 5_000 + "red" + ")" * 5_000,
        "red=nir",
        "nonsense",
        ",".join(["a0=red", *(f"a{n + 1}=a{n}+a{n}" for n in range(60))]),
    ],
)
def test_an_expression_can_do_nothing_but_arithmetic(leaf, text):
    with pytest.raises(LandloomError):
        open_image(leaf, features=text)


def test_an_undefined_value_is_nodata(leaf):
    assert (
        not open_image(leaf, features=["x=log(red - nir)", "y=9 ** 9 ** 9 * red"])
        .read()
        .valid.any()
    )


def test_texture_agrees_with_scipy_and_leaves_out_gaps(tmp_path):
    values = np.random.default_rng(0).integers(1, 5_000, (30, 40)).astype("u2")
    values[10:13, 5] = 0
    image = open_image(
        write_raster(tmp_path / "nir.tif", values, nodata=0),
        features="texture,range(nir, 3),contrast(nir,3)",
    )
    found, gappy = bands_of(image), np.where(values, values, np.nan)

    def around(function, own, size):
        return ndimage.generic_filter(own, function, size, mode="constant", cval=np.nan) + 0 * gappy

    steps = (np.diff(gappy, axis=axis, append=np.nan) ** 2 for axis in (0, 1))
    np.testing.assert_allclose(found["mean_nir_5"], around(np.nanmean, gappy, 5), rtol=1e-5)
    np.testing.assert_allclose(found["std_nir_5"], around(np.nanstd, gappy, 5), rtol=1e-5)
    np.testing.assert_allclose(
        found["range_nir_3"], around(lambda v: np.nanmax(v) - np.nanmin(v), gappy, 3)
    )
    np.testing.assert_allclose(
        found["contrast_nir_3"], sum(around(np.nanmean, s, 3) for s in steps) / 2, rtol=1e-5
    )


def test_principal_components_agree_with_scikit_learn(scene):
    from sklearn.decomposition import PCA

    found = open_image(scene, features="pca:2").read().values.reshape(6, -1)
    np.testing.assert_allclose(
        np.abs(found[4:]), np.abs(PCA(2).fit_transform(found[:4].T.astype(float)).T), atol=0.05
    )


@pytest.mark.parametrize(
    ("crs", "size"),
    [("EPSG:4326", 1 / 3600), ("EPSG:3857", 45), (CRS, 30), ("EPSG:32635", 30), ("EPSG:3035", 3)],
)
@pytest.mark.parametrize("south_up", [False, True])
def test_slope_and_aspect_are_true_in_any_crs(scene, tmp_path, crs, size, south_up):
    """A plane that falls at 20° towards 120° from true north."""
    centre, count = TRANSFORM @ (60, 45), 700 if size == 3 else 120
    x, y = Transformer.from_crs(CRS, crs, always_xy=True).transform(*centre)
    transform = (
        Affine.translation(x, y)
        @ Affine.scale(size, size if south_up else -size)
        @ Affine.translation(-count / 2, -count / 2)
    )
    degrees = Transformer.from_crs(crs, 4326, always_xy=True).transform
    lons, lats = degrees(*(transform @ tuple(np.indices((count, count))[::-1] + 0.5)))
    bearing, _, metres = Geod(ellps="WGS84").inv(
        *(np.full_like(lons, own) for own in degrees(x, y)), lons, lats
    )
    heights = 2_000 - np.tan(np.radians(20)) * metres * np.cos(np.radians(bearing - 120))
    dem = write_raster(tmp_path / "heights.tif", heights.astype("f4"), transform=transform, crs=crs)
    found = bands_of(open_image(scene, dem=dem, features="terrain,aspect"))
    np.testing.assert_allclose(found["slope"], 20, atol=0.35 if size == 3 else 0.03)
    np.testing.assert_allclose(found["aspect"], 120, atol=1 if size == 3 else 0.05)
    assert (found["northness"].mean(), found["eastness"].mean()) == pytest.approx(
        (-0.5, 0.866), abs=0.002
    )
    assert found["elevation"][44:46, 59:61].mean() == pytest.approx(2_000, abs=0.3)


def test_horns_method_and_no_holes_at_edges_or_beside_gaps(scene, tmp_path):
    heights = np.random.default_rng(0).normal(500, 3, (90, 120)).astype("f4")
    heights[40, 40] = np.nan
    slope = bands_of(
        open_image([scene, write_raster(tmp_path / "srtm.tif", heights)], features="slope")
    )["slope"]
    rise = (
        np.hypot(ndimage.sobel(heights.astype(float), 0), ndimage.sobel(heights.astype(float), 1))
        / 80
        * 0.9996
    )
    np.testing.assert_allclose(
        slope[1:39, 1:-1], np.degrees(np.arctan(rise))[1:39, 1:-1], atol=1e-3
    )
    assert np.argwhere(np.isnan(slope)).tolist() == [[40, 40]]


def test_other_rasters_are_interpolated_averaged_or_kept_as_classes(scene, tmp_path):
    rain = write_raster(
        tmp_path / "chirps.tif",
        np.tile(np.arange(14, dtype="f4") * 10 - 5, (11, 1)),
        transform=shifted(-10, -10, 10),
    )
    speckle = np.tile(np.array([[0, 2], [4, 6]], "f4"), (90, 120))
    radar = write_raster(tmp_path / "vv.tif", speckle, transform=shifted(0, 0, 0.5))
    soil = write_raster(
        tmp_path / "soil.tif",
        np.tile(np.array([7, 90, 7], "u1"), (3, 1)),
        transform=shifted(0, 0, 40),
    )
    found = bands_of(open_image(scene, rasters=[f"rain={rain}", radar, soil]))
    np.testing.assert_allclose(found["rain"][7], np.arange(120) + 0.5, atol=1e-4)
    assert (found["vv"] == 3).all()
    assert found["soil"][0, 38:42].tolist() == [7, 7, 90, 90]
    split = open_image(scene, rasters={"soil": soil}, features="categories:soil")
    assert (split.bands[4:], split.features) == (("soil_7", "soil_90"), ("categories:soil:7:90",))
    assert (bands_of(split)["soil_90"] == (truth() == 2)).all()
    far = write_raster(tmp_path / "far.tif", speckle, transform=shifted(9_000, 0))
    with pytest.raises(LandloomError, match=r"far\.tif lies at"):
        open_image(scene, dem=far)


def test_alphaearth_is_unpacked_and_tesseras_holes_are_nodata(tmp_path):
    packed = np.tile(np.array([[-127, 64], [0, -128]], "i1"), (64, 1, 1))
    values, valid = open_image(
        write_raster(tmp_path / "aef.tif", packed, transform=TRANSFORM @ Affine.scale(1, -1))
    ).read()
    np.testing.assert_allclose(
        values[5][valid], [-((127 / 127.5) ** 2), (64 / 127.5) ** 2, 0], rtol=1e-6
    )
    floats = np.tile(np.array([[1, 0], [np.nan, 2]], "f4"), (128, 1, 1))
    tessera = open_image(write_raster(tmp_path / "grid_0.15_52.05.tif", floats, nodata=np.nan))
    assert (tessera.product.quantity, tessera.read().valid.tolist()) == (
        "TESSERA",
        [[True, False], [False, True]],
    )


@pytest.fixture
def hills(tmp_path):
    heights = ndimage.gaussian_filter(np.random.default_rng(0).normal(500, 300, (90, 110)), 3)
    place = Affine(1 / 3600, 0, 14.995, 0, -1 / 3600, 45.16)
    return write_raster(
        tmp_path / "hills.tif", heights.astype("f4"), transform=place, crs="EPSG:4326"
    )


EVERYTHING = "ndvi,terrain,aspect,texture,pca:2,rough=std(slope, 7),contrast(ndvi, 3)"


def test_features_do_not_depend_on_windows_and_can_be_sent_to_another_process(scene, hills):
    image = open_image(scene, features=EVERYTHING, dem=hills)
    whole, reader = image.read(), pickle.loads(pickle.dumps(image.open()))
    assert whole.valid.all()
    for window in (Window(0, 0, 7, 5), Window(33, 31, 64, 1), Window(101, 64, 19, 26)):
        np.testing.assert_array_equal(
            reader.read(window).values, whole.values[(..., *window.toslices())]
        )


def test_a_model_rebuilds_its_features_from_its_file(scene, labels, hills, tmp_path, command):
    done = command(
        "classify",
        scene,
        "--labels",
        labels,
        "--features",
        EVERYTHING,
        "--dem",
        hills,
        "-o",
        "a.tif",
        "--save-model",
        "m",
        "--report",
        "r.html",
    )
    assert done.returncode == 0, done.stderr
    other = write_raster(
        tmp_path / "other.tif",
        read_raster(scene)[::-1, :, :70],
        names=["nir", "red", "green", "blue"],
        nodata=0,
    )
    landloom.predict(
        other, tmp_path / "m", tmp_path / "b.tif", dem=hills, execution=Execution(3, memory_mb=0.2)
    )
    np.testing.assert_array_equal(
        read_raster(tmp_path / "b.tif")[:, :65], read_raster(tmp_path / "a.tif")[:, :65]
    )
    assert "--dem" in command("predict", scene, "--model", "m", "-o", "c.tif").stderr


def test_embed_takes_features_and_like_uses_the_same_components(scene, tmp_path):
    first = landloom.embed(
        scene, tmp_path / "v.parquet", size=10, encoder="mean", features="ndvi,pca:1"
    )
    part = write_raster(
        tmp_path / "part.tif", read_raster(scene)[:, :10, :10], names=BANDS, nodata=0
    )
    assert first.values.shape == (108, 6)
    np.testing.assert_allclose(
        landloom.embed(part, size=10, like=tmp_path / "v.parquet").values[0], first.values[0]
    )


def test_summaries_through_time_agree_with_numpy(data):
    folder = data / "imagery/ts_s2_slovenia"
    image = open_image(folder / "ndvi.tif", features="stats,monthly,every:30", period="2016/2017")
    found, series = bands_of(image), landloom.open_series(folder)
    times = pd.DatetimeIndex(series.times)
    values = np.where(
        read_raster(folder / "cloud_mask.tif"), np.nan, read_raster(folder / "ndvi.tif")
    )[times.year > 2015]
    times = times[times.year > 2015]
    with warnings.catch_warnings(action="ignore"):
        expected = {
            "p10": np.nanpercentile(values, 10, axis=0),
            "std": np.nanstd(values, axis=0),
            "m07": np.nanmedian(values[times.month == 7], axis=0),
        }
    for name, own in expected.items():
        np.testing.assert_allclose(found[f"ndvi_{name}"], own, atol=1e-5)
    days, own = (
        (times - pd.Timestamp("2016-01-01 12:00Z")) / pd.Timedelta(days=1),
        values[:, 50, 50],
    )
    steps = np.interp(np.arange(25) * 30, days[np.isfinite(own)], own[np.isfinite(own)])
    np.testing.assert_allclose(
        [found[f"ndvi_t{n:02}"][50, 50] for n in range(1, 26)], steps, atol=1e-5
    )
    assert image.features[2] == "every:30:01-01:25"
    np.testing.assert_array_equal(
        replace(image, bands=("ndvi_m07",)).read(Window(3, 9, 5, 5)).values[0],
        found["ndvi_m07"][9:14, 3:8],
    )


def accuracy(result):
    return result.model.training["accuracy"]["overall_accuracy"]


def test_slovenias_68_dates_classify_better_than_their_median(data, tmp_path):
    folder = data / "imagery/ts_s2_slovenia"
    plain, timed = (
        landloom.classify(
            folder,
            folder / "LULC.gpkg",
            tmp_path / f"{n}.tif",
            column="LULC_ID",
            features=own,
            validate=True,
            trees=30,
        )
        for n, own in enumerate(["median", "stats,monthly,terrain"])
    )
    assert timed.nodata_pixels == 0
    assert accuracy(timed) > accuracy(plain) + 0.1


def test_mato_grosso_trains_on_one_crop_year_and_predicts_another(data, tmp_path):
    folder = data / "imagery/ts_modis_mato_grosso"
    made = landloom.classify(
        folder,
        folder / "samples.csv",
        tmp_path / "a.tif",
        features="stats,every:16",
        period="2011-09/2012-08",
        validate=True,
        trees=30,
    )
    assert "Left out 358 labels of other periods." in made.notes
    assert accuracy(made) > 0.9
    earlier = landloom.predict(folder, made.model, tmp_path / "b.tif", period="2010-09/2011-08")
    points = pd.read_csv(folder / "samples.csv").query(
        "`from` == '2010-09-01' and label != 'Soybean-maize'"
    )
    assert (
        landloom.assess(earlier.path, points[["longitude", "latitude", "label"]]).to_dict()[
            "overall_accuracy"
        ]["estimate"]
        > 0.8
    )
    with pytest.raises(LandloomError, match="needs dates from"):
        landloom.predict(folder, made.model, tmp_path / "c.tif", period="2011-03/2011-10")


def test_a_model_keeps_the_offset_that_it_was_trained_with(scene, labels, tmp_path):
    model = landloom.train(scene, labels, tmp_path / "m", offset=-1_000, features="ndvi", trees=10)
    made = landloom.predict(scene, tmp_path / "m", tmp_path / "map.tif")
    assert model.scaling == (None, -1_000)
    assert (read_raster(made.path) == truth()).all()
    assert "given in training" in made.notes[0]


@pytest.mark.parametrize(
    ("features", "trained", "given"),
    [
        ("median", "2016-06/2016-08", None),
        ("stats", "2016", "2017-07"),
        ("monthly", "2016-04/2016-07", "2017-09/2017-12"),
    ],
)
def test_a_model_of_a_series_refuses_another_part_of_the_year(
    data, tmp_path, features, trained, given
):
    folder = data / "imagery/ts_s2_slovenia"
    model = landloom.train(folder, folder / "lulc.tif", features=features, period=trained, trees=3)
    landloom.predict(folder, model, tmp_path / "a.tif", period=trained.replace("2016", "2017"))
    with pytest.raises(LandloomError, match="same part of the year"):
        landloom.predict(folder, model, tmp_path / "b.tif", period=given)


def test_sea_level_is_data_and_srtms_voids_are_not(scene, tmp_path):
    heights = np.zeros((90, 120), "i2")
    heights[4, 4] = -32_768
    image = open_image(scene, dem=write_raster(tmp_path / "h.tif", heights), nodata=0)
    assert np.argwhere(~image.read().valid).tolist() == [[4, 4]]


def test_an_elevation_model_beside_a_product_is_its_terrain(data, tmp_path):
    shutil.copytree(data / "imagery/landsat8_c2l2_product", tmp_path / "scene")
    grid = open_image(tmp_path / "scene").grid
    write_raster(
        tmp_path / "srtm.tif",
        np.arange(512**2, dtype="f4").reshape(512, 512),
        transform=grid.transform,
        crs=grid.crs,
    )
    assert open_image(tmp_path, features="slope").bands[-2:] == ("swir22", "slope")
