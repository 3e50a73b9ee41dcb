import json
import pickle
import warnings

import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st
from synthetic import BANDS, frame, read_raster, shifted, write_raster
from synthetic import box as pixel_box

import landloom
from landloom import Execution, LandloomError, composite, open_image, open_series
from landloom.imagery.reducing import interpolated, percentiles
from landloom.imagery.series import Stack

DAYS = ["2020-12-20", "2021-01-15", "2021-02-10", "2021-06-01", "2021-06-21", "2021-07-30"]


def nan_percentile(values, percent):
    with warnings.catch_warnings(action="ignore"):
        return np.nanpercentile(values, percent, axis=0)


@pytest.fixture
def dates(tmp_path):
    """Six dates with holes, as (dates, bands, rows, columns); one corner is never clear."""
    random = np.random.default_rng(0)
    values = random.integers(1, 9_000, (6, 4, 600, 40)).astype("u2")
    values *= random.random((6, 1, 600, 40)) < 0.7
    values[..., :3, :3] = 0
    for day, own in zip(DAYS, values, strict=True):
        write_raster(tmp_path / "dates" / f"s2_{day}.tif", own, names=BANDS, nodata=0)
    return np.where(values > 0, values, np.nan)


@given(st.integers(1, 70), st.floats(0, 100), st.integers(0, 9))
def test_the_sorting_kernel_agrees_with_numpy(count, percent, seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(count, 3, 101)).astype("f4")
    values[random.random(values.shape) < seed / 10] = np.nan
    found = percentiles(Stack.of(values), [percent, 50])[0]
    np.testing.assert_allclose(found, nan_percentile(values, [percent, 50]), atol=1e-5)


def test_gaps_are_filled_as_numpy_interpolates():
    random, days, wanted = np.random.default_rng(0), [0, 3, 3.5, 10, 24, 25], [-5, 0, 2, 10, 17, 40]
    values = np.where(random.random((6, 200)) < 0.5, random.random((6, 200)), np.nan).astype("f4")
    for own, found in zip(values.T, interpolated(values, days, wanted).T, strict=True):
        known = np.isfinite(own)
        expected = np.interp(wanted, np.array(days)[known], own[known]) if known.any() else np.nan
        np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(("method", "percent"), [("median", 50), ("p25", 25), ("max", 100)])
def test_percentiles_equal_numpys_and_what_is_never_clear_is_nodata(
    dates, tmp_path, method, percent
):
    made = composite(tmp_path / "dates", tmp_path / "c.tif", method=method)
    np.testing.assert_array_equal(read_raster(made.paths[0]), nan_percentile(dates, percent))
    np.testing.assert_array_equal(
        read_raster(tmp_path / "c.count.tif"), np.isfinite(dates[:, 0]).sum(axis=0)
    )
    again = open_image(made.paths[0])
    assert (again.bands, again.dates, again.product.sensor) == (BANDS, tuple(DAYS), "sentinel-2")
    assert not again.read().valid[:3, :3].any()


@pytest.mark.parametrize("method", ["greenest", "wettest", "medoid"])
def test_whole_dates_are_chosen_as_numpy_would(dates, tmp_path, method):
    _, green, red, nir = dates.swapaxes(0, 1)
    kept = dates[:, :2]  # the score's bands need not be among those that are kept
    gaps = np.nansum(np.linalg.norm(kept[:, None] - kept, axis=2), axis=0) + 0 * red
    scores = {
        "greenest": (nir - red) / (nir + red),
        "wettest": (green - nir) / (green + nir),
        "medoid": -gaps,
    }
    best = np.nan_to_num(scores[method], nan=-np.inf).argmax(axis=0)
    composite(tmp_path / "dates", tmp_path / "c.tif", method=method, bands=["blue", "green"])
    np.testing.assert_array_equal(
        read_raster(tmp_path / "c.tif"), np.take_along_axis(kept, best[None, None], 0)[0]
    )


def test_the_result_does_not_depend_on_windows_or_workers(dates, tmp_path):
    for name, execution in (
        ("a", Execution(workers=1)),
        ("b", Execution(workers=3, memory_mb=0.05)),
    ):
        composite(
            tmp_path / "dates", tmp_path / f"{name}.tif", method="medoid", execution=execution
        )
    np.testing.assert_array_equal(read_raster(tmp_path / "a.tif"), read_raster(tmp_path / "b.tif"))
    assert pickle.loads(pickle.dumps(open_series(tmp_path / "dates").open())).series.bands == BANDS


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("year", {"2020": [0], "2021": [1, 2, 3, 4, 5]}),
        ("season", {"2021-DJF": [0, 1, 2], "2021-JJA": [3, 4, 5]}),
        (
            "month",
            {"2020-12": [0], "2021-01": [1], "2021-02": [2], "2021-06": [3, 4], "2021-07": [5]},
        ),
    ],
)
def test_by_year_season_or_month(dates, tmp_path, command, by, groups):
    made = json.loads(command("composite", "dates", "-o", "c.tif", "--by", by, "--json").stdout)
    assert [own["path"] for own in made["images"]] == [f"c_{name}.tif" for name in groups]
    for name, rows in groups.items():
        np.testing.assert_array_equal(
            read_raster(tmp_path / f"c_{name}.tif"), nan_percentile(dates[rows], 50)
        )


def test_every_way_of_keeping_dates_gives_the_same_series(dates, tmp_path):
    stored, expected = np.nan_to_num(dates).astype("u2"), nan_percentile(dates[1:], 50)
    for number, (day, own) in enumerate(zip(DAYS, stored, strict=True)):
        write_raster(tmp_path / "undated" / f"{'abcdef'[number]}.tif", own, names=BANDS, nodata=0)
        for band, values in zip(BANDS, own, strict=True):
            write_raster(tmp_path / "folders" / f"crop{day}" / f"{band}.tif", values, nodata=0)
            write_raster(
                tmp_path / "flat" / f"T33_{day.replace('-', '')}_{band}.tif", values, nodata=0
            )
    for band, values in zip(BANDS, stored.swapaxes(0, 1), strict=True):
        write_raster(tmp_path / "stacks" / f"{band}.tif", values, names=DAYS, nodata=0)
        write_raster(tmp_path / "bare" / f"{band}.tif", values, nodata=0)
    (tmp_path / "bare" / "timeline").write_text("\n".join(DAYS))
    for name in ("folders", "flat", "stacks", "bare", "undated"):
        timeline = tmp_path / "bare" / "timeline" if name == "undated" else None
        composite(tmp_path / name, tmp_path / f"{name}.tif", period="2021", timeline=timeline)
        np.testing.assert_array_equal(read_raster(tmp_path / f"{name}.tif"), expected)


def test_undated_files_in_a_dated_folder_are_still_separate_scenes(tmp_path):
    paths = [
        write_raster(tmp_path / "run_2024-05-01" / f"{n}.tif", np.full((3, 4, 4), n, "u2"))
        for n in (1, 2, 9)
    ]
    assert read_raster(composite(paths, tmp_path / "c.tif").paths[0]).max() == 2
    assert open_image(tmp_path / "c.tif").unnamed


def test_a_mask_beside_loose_bands_is_used_and_can_be_widened(tmp_path):
    scl = np.full((10, 10), 4, "u1")
    scl[5, 5], scl[0, 0] = 9, 11
    for day, value in (("20210601", 100), ("20210611", 300)):
        for band in BANDS:
            write_raster(tmp_path / "s" / day / f"{band}.tif", np.full((20, 20), value, "u2"))
    write_raster(tmp_path / "s" / "20210601" / "SCL.tif", scl, transform=shifted(0, 0, 2))
    for options, hidden in (
        ({}, 4),
        ({"widen": 20}, 36),
        ({"mask": "cloud,snow"}, 8),
        ({"mask": "none"}, 0),
    ):
        composite(tmp_path / "s", tmp_path / "c.tif", overwrite=True, **options)
        assert (read_raster(tmp_path / "c.tif")[0] == 300).sum() == hidden
        assert (~open_image(tmp_path / "s" / "20210601", **options).read().valid).sum() == hidden


def test_an_area_cuts_the_composite_and_names_scenes_outside_it(dates, tmp_path):
    write_raster(
        tmp_path / "dates" / "far_2021-08-01.tif",
        np.ones((4, 600, 40), "u2"),
        names=BANDS,
        transform=shifted(60, 0),
    )
    made = composite(
        tmp_path / "dates", tmp_path / "c.tif", area=frame([("a", pixel_box(10, 20, 30, 50))])
    )
    np.testing.assert_array_equal(
        read_raster(tmp_path / "c.tif"), nan_percentile(dates, 50)[:, 20:50, 10:30]
    )
    assert "far_2021-08-01.tif, outside the area" in made.notes[-1]


def test_what_cannot_be_composited_is_named_and_nothing_is_written(dates, tmp_path):
    folder, output = tmp_path / "dates", tmp_path / "out" / "c.tif"
    write_raster(tmp_path / "short_2021-09-01.tif", np.ones((3, 600, 40), "u2"), names=BANDS[:3])
    write_raster(tmp_path / "nameless.tif", np.ones((4, 600, 40), "u2"), names=BANDS)
    whole = (folder / f"s2_{DAYS[0]}.tif").read_bytes()
    write_raster(
        tmp_path / "cut_2021-10-01.tif",
        np.ones((4, 600, 40), "u2"),
        names=BANDS,
        driver="COG",
        compress="none",
    )
    (tmp_path / "cut_2021-10-01.tif").write_bytes(
        (tmp_path / "cut_2021-10-01.tif").read_bytes()[: len(whole) // 2]
    )
    for extra, options, message in [
        (["short_2021-09-01.tif"], {}, "short_2021-09-01.tif lacks B08"),
        (["nameless.tif"], {"by": "year"}, "none was found for nameless.tif"),
        (["cut_2021-10-01.tif"], {}, "cut_2021-10-01.tif cannot be read"),
        ([], {"period": "2019"}, "No scene is of 2019.*2020-12-20 to 2021-07-30"),
        ([], {"period": "June"}, "no period"),
        ([], {"method": "mean"}, "no method"),
        ([], {"area": "1,1,2,2"}, "the area"),
    ]:
        with pytest.raises(LandloomError, match=message):
            composite([folder, *(tmp_path / name for name in extra)], output, **options)
    assert not output.parent.exists()


def test_both_red_clover_dates_composite_on_one_grid(data, tmp_path):
    folder = data / "imagery/s2_red_clover_valley"
    made = composite(folder, tmp_path / "c.tif")
    series, (values, valid) = open_series(folder), open_image(made.paths[0]).read()
    assert {scene.rasters[0].grid.crs[-8:-3] for scene in series.scenes} == {"32610", "32611"}
    one, other = (scene.read() for scene in series.scenes)
    both = one.valid & other.valid
    assert both.sum() > 350_000
    assert np.corrcoef(one.values[6, both], other.values[6, both])[0, 1] > 0.8
    np.testing.assert_array_equal(
        values[:, both], (one.values[:, both] + other.values[:, both].astype("f4")) / 2
    )
    assert (valid == (one.valid | other.valid)).all()
    with rasterio.open(made.images[0].count) as counts:
        assert (counts.read(1) == 2).sum() == both.sum()


def test_info_says_what_was_understood(data, command):
    def facts(name):
        return json.loads(
            command("info", data / "imagery" / name, "--json").stdout, parse_constant=pytest.fail
        )

    landsat, slovenia = facts("landsat8_c2l2_product"), facts("ts_s2_slovenia")
    assert (landsat["sensor"], landsat["dates"], landsat["mask"]["kind"]) == (
        "landsat-oli",
        ["2019-12-01"],
        "QA_PIXEL",
    )
    assert [landsat["bands"][3][key] for key in ("name", "band", "wavelength_nm", "offset")] == [
        "nir",
        "B5",
        865,
        -0.2,
    ]
    assert (len(slovenia["scenes"]), [band["name"] for band in slovenia["bands"]]) == (68, ["ndvi"])
    assert (
        "offset is probably still"
        in landloom.info(data / "imagery/s2_amazon_village/sen2.tif")["notes"][0]
    )
    assert "surface reflectance" in command("info", data / "imagery/landsat8_c2l2_product").stdout


def scene_files(folder, stem, value, cloudy=False, transform=None):
    place = {"transform": transform} if transform else {}
    for band in BANDS:
        write_raster(folder / f"{stem}{band}.tif", np.full((10, 10), value, "u2"), **place)
    return write_raster(
        folder / f"{stem}SCL.tif", np.full((10, 10), 9 if cloudy else 4, "u1"), **place
    )


def test_a_composite_in_its_scenes_folder_is_no_scene(tmp_path):
    for day, value in zip(DAYS, (100, 400, 900), strict=False):
        write_raster(tmp_path / f"{day}.tif", np.full((4, 5, 5), value, "u2"), names=BANDS)
    composite(tmp_path, tmp_path / "most.tif", method="max", by="year")
    for _ in range(2):
        made = composite(tmp_path, tmp_path / "middle.tif", overwrite=True)
        assert (read_raster(made.paths[0]).max(), made.images[0].clear_dates) == (400, 3)
    assert len(open_series(made.paths[0].parent.glob("most_????.tif")).dated("A test")) == 2


@pytest.mark.parametrize("layout", ["{tile}_{day}/T_{day}_", "{tile}_{day}/", "{tile}_{day}_"])
def test_overlapping_tiles_keep_their_masks_and_count_once_a_day(tmp_path, layout):
    for tile, column in (("a", 0), ("b", 7)):
        for day, value in (("20210601", 100), ("20210701", 9_000)):
            folder, _, stem = layout.format(tile=tile, day=day).rpartition("/")
            mask = scene_files(
                tmp_path / "s" / folder,
                stem,
                value,
                value > 100 and tile == "a",
                shifted(column, 0),
            )
            mask.rename(mask.with_name("SCL.tif") if folder else mask)
    made = composite(tmp_path / "s", tmp_path / "c.tif")
    assert read_raster(made.paths[0])[0, 0].tolist() == [100] * 7 + [4_550] * 10
    assert read_raster(made.images[0].count)[0].tolist() == [1] * 7 + [2] * 10


def test_a_mask_that_is_named_or_is_a_band_masks_too(tmp_path):
    scene_files(tmp_path, "x_", 500, cloudy=True)
    values = np.stack([np.full((4, 4), 500), np.full((4, 4), 700), np.eye(4) * 5 + 4]).astype("u2")
    inside = open_image(write_raster(tmp_path / "in" / "s.tif", values, names=["B4", "B8", "SCL"]))
    named = open_image(sorted(tmp_path.glob("x_*")))
    assert (named.bands, named.read().valid.any()) == (BANDS, False)
    assert not open_image(sorted(tmp_path.glob("x_B*"))).read().valid.any()
    assert (inside.bands, inside.read().valid.sum()) == (("B4", "B8"), 12)


def test_units_are_neither_mixed_nor_applied_twice(tmp_path):
    whole = write_raster(tmp_path / "20210601.tif", np.full((4, 5, 5), 2_000, "u2"), names=BANDS)
    small = write_raster(tmp_path / "20210701.tif", np.full((4, 5, 5), 0.2, "f4"), names=BANDS)
    with pytest.raises(LandloomError, match="different units"):
        composite([whole, small], tmp_path / "c.tif")
    composite([whole], tmp_path / "c.tif", scale=1e-4, offset=-0.1)
    with pytest.raises(LandloomError, match="true values already"):
        open_image(tmp_path / "c.tif", scale=1e-4)


def test_bands_in_their_own_files_and_resolutions_give_the_same_median(dates, tmp_path):
    stored = np.nan_to_num(dates).astype("u2")
    stored[:, 3] = stored[:, 3, ::2, ::2].repeat(2, 1).repeat(2, 2)
    stored[2, 2, 50:90] = 0  # a gap in one band spoils its date for all
    for day, own in zip(DAYS, stored, strict=True):
        for band, values, step in zip(BANDS, own, (1, 1, 1, 2), strict=True):
            write_raster(
                tmp_path / "s" / day / f"{band}.tif",
                values[::step, ::step],
                transform=shifted(0, 0, step),
                nodata=0,
            )
    expected = nan_percentile(np.where(stored.all(axis=1, keepdims=True), stored, np.nan), 50)
    made = composite(
        tmp_path / "s", tmp_path / "c.tif", area=frame([("a", pixel_box(3, 1, 38, 590))])
    )
    np.testing.assert_array_equal(read_raster(made.paths[0]), expected[:, 1:590, 3:38])
