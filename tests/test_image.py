import pickle

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from affine import Affine
from rasterio.enums import ColorInterp
from rasterio.warp import calculate_default_transform, reproject
from rasterio.windows import Window
from synthetic import BANDS, CRS, TRANSFORM, imagery, shifted, truth, write_raster

from landloom import LandloomError, open_image
from landloom.errors import ImageryError

VALUES = imagery(truth())


def assert_reads(image, expected=VALUES):
    values, valid = image.read()
    assert valid.all()
    np.testing.assert_array_equal(values, expected)


def test_a_file_per_band_in_a_folder_with_side_files(tmp_path):
    for name, band in zip(BANDS, VALUES, strict=True):
        write_raster(tmp_path / f"T33TWL_20210708T101031_{name}_10m.TIF", band)
    write_raster(tmp_path / "T33TWL_20210708T101031_SCL_20m.tif", VALUES[0])
    write_raster(tmp_path / "landcover.tif", truth())
    for junk in ("notes.txt", "._B02.tif", "LICENSE", "figure.png"):
        (tmp_path / junk).write_text("not imagery")
    image = open_image(tmp_path)
    assert (image.bands, image.dates) == (BANDS, ("2021-07-08",))
    assert "landcover.tif" in image.notes[0]
    assert_reads(image)


@pytest.mark.parametrize(
    ("files", "bands"),
    [
        (["B11", "B8A", "B2", "B8"], ("B2", "B8", "B8A", "B11")),
        (["LC08_SR_B4", "LC08_SR_B5"], ("B4", "B5")),
        (["x_red", "x_nir", "x_dem"], ("dem", "nir", "red")),
        (["l7_2000_10", "l7_2000_20"], ("band_10", "band_20")),
        (["s_june", "s_may"], ("june", "may")),
        (["ndvi_2020", "ndvi_2021"], ("2020_ndvi", "2021_ndvi")),
    ],
)
def test_bands_are_named_after_their_files(tmp_path, files, bands):
    for name in files:
        write_raster(tmp_path / f"{name}.tif", VALUES[0])
    assert open_image(tmp_path).bands == bands


@pytest.mark.parametrize("per_band", [False, True])
@pytest.mark.parametrize("names", [BANDS, None])
def test_overlapping_tiles_mosaic(tmp_path, per_band, names):
    for tile, (left, top) in enumerate([(55, 40), (0, 0), (55, 0), (0, 40)]):
        part, place = VALUES[:, top : top + 50, left : left + 65], shifted(left, top)
        if per_band:
            for index, band in enumerate(part):
                write_raster(
                    tmp_path / f"tile{tile}_{names[index] if names else index}.tif",
                    band,
                    transform=place,
                )
        else:
            write_raster(tmp_path / f"tile{tile}.tif", part, names=names, transform=place)
    image = open_image(tmp_path)
    assert image.grid.transform == TRANSFORM
    assert_reads(image)


def test_tiles_match_bands_by_name_and_an_empty_border_hides_nothing(tmp_path):
    west = VALUES[:, :, :70].copy()
    west[:, :, 60:] = 0
    write_raster(tmp_path / "a.tif", west, names=BANDS)
    write_raster(
        tmp_path / "b.tif", VALUES[::-1, :, 60:], names=BANDS[::-1], transform=shifted(60, 0)
    )
    assert_reads(open_image(tmp_path))


def test_tiles_in_two_utm_zones_mosaic(tmp_path):
    write_raster(tmp_path / "a.tif", VALUES[:, :, :60], names=BANDS)
    bounds = rasterio.transform.array_bounds(90, 65, shifted(55, 0))
    place, width, height = calculate_default_transform(CRS, "EPSG:32634", 65, 90, *bounds)
    warped = np.zeros((4, height, width), "uint16")
    flat = imagery(truth(), noise=0)
    reproject(
        flat[:, :, 55:],
        warped,
        src_transform=shifted(55, 0),
        src_crs=CRS,
        dst_transform=place,
        dst_crs="EPSG:32634",
    )
    write_raster(tmp_path / "b.tif", warped, names=BANDS, transform=place, crs="EPSG:32634")
    image = open_image(tmp_path)
    values, valid = image.read(
        image.grid.window_around(rasterio.transform.array_bounds(90, 120, TRANSFORM))
    )
    assert valid[2:-2, :-2].all()
    assert (values == flat)[:, 2:-2, 60:-2].mean() > 0.98


def test_mixed_resolutions_types_and_nodata_land_on_the_finest_grid(tmp_path):
    coarse = np.arange(45 * 60, dtype="float32").reshape(45, 60) + 0.5
    coarse[3, 4] = np.nan
    fine = VALUES[0].astype("int16")
    fine[50, 50] = -9999
    write_raster(tmp_path / "B01.tif", coarse, transform=shifted(1, 0, scale=2))
    write_raster(tmp_path / "B02.tif", fine, nodata=-9999)
    image = open_image(tmp_path)
    values, valid = image.read()
    assert (image.grid.transform, values.dtype) == (TRANSFORM, np.float32)
    assert (values[0, :, 1:] == coarse.repeat(2, 0).repeat(2, 1)[:, :-1])[valid[:, 1:]].all()
    expected = np.ones((90, 120), bool)
    expected[:, 0] = expected[50, 50] = expected[6:8, 9:11] = False
    np.testing.assert_array_equal(valid, expected)
    for window in (Window(7, 3, 31, 17), Window(8, 4, 1, 1)):
        part = image.read(window)
        assert (part.values == values[(..., *window.toslices())])[:, part.valid].all()


def test_a_wider_finer_elevation_model_does_not_set_the_grid(tmp_path, scene):
    heights = np.indices((400, 500))[1].astype("float32")
    dem = write_raster(tmp_path / "dem.tif", heights, transform=shifted(-50, -50, scale=0.5))
    image = open_image([dem, scene])
    assert (image.bands, image.grid.width) == (("dem", *BANDS), 120)
    np.testing.assert_allclose(image.read().values[0, 0], 101 + 2 * np.arange(120), atol=1)


def test_a_south_up_band_is_turned_over(tmp_path):
    write_raster(tmp_path / "B02.tif", VALUES[0])
    write_raster(
        tmp_path / "B03.tif", VALUES[1, ::-1], transform=shifted(0, 90) @ Affine.scale(1, -1)
    )
    assert_reads(open_image(tmp_path), VALUES[:2])


@pytest.mark.parametrize(
    ("dtype", "stored", "declared"),
    [
        ("float32", np.nan, np.nan),
        ("float32", np.nan, None),
        ("float32", -np.inf, None),
        ("float32", -9.223372036854776e18, -9.223372036854776e18),
        ("float32", np.finfo("float32").min, -3.4e38),
        ("float32", -99.9, -99.9),
        ("float64", -1.7e308, -1.7e308),
        ("int32", -(2**31), -(2**31)),
        ("uint16", 65535, 65535),
    ],
)
def test_any_nodata_in_any_one_band_empties_the_pixel(tmp_path, dtype, stored, declared):
    values = VALUES.astype(dtype)
    values[2, 10, 20] = stored
    valid = open_image(write_raster(tmp_path / "a.tif", values, nodata=declared)).read().valid
    assert np.argwhere(~valid).tolist() == [[10, 20]]


@pytest.mark.parametrize(
    ("nodata", "empty"), [(None, [[0, 0]]), ("none", []), (0, [[0, 0], [1, 1]])]
)
def test_undeclared_nodata(tmp_path, nodata, empty):
    values = VALUES.copy()
    values[:, 0, 0] = values[0, 1, 1] = 0
    image = open_image(write_raster(tmp_path / "a.tif", values), nodata=nodata)
    assert np.argwhere(~image.read().valid).tolist() == empty


def test_alpha_masks_but_an_infrared_band_marked_as_alpha_is_a_band(tmp_path):
    values = (VALUES // 16 + 1).astype("uint8")
    with rasterio.open(write_raster(tmp_path / "rgbn.tif", values)) as dataset:
        assert dataset.colorinterp[3] == ColorInterp.alpha
    assert_reads(open_image(tmp_path / "rgbn.tif"), values)
    values[3] = 255 * (truth() > 1)
    pixels = open_image(write_raster(tmp_path / "rgba.tif", values)).read()
    assert len(pixels.values) == 3
    np.testing.assert_array_equal(pixels.valid, truth() > 1)


def test_a_mask_and_a_declared_scale_are_honoured(tmp_path):
    with rasterio.open(write_raster(tmp_path / "a.tif", VALUES), "r+") as dataset:
        dataset.write_mask(truth() > 1)
        dataset.scales, dataset.offsets = [1e-4] * 4, [-0.1] * 4
    values, valid = open_image(tmp_path / "a.tif").read()
    np.testing.assert_array_equal(valid, truth() > 1)
    np.testing.assert_allclose(values, VALUES * 1e-4 - 0.1, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "driver", "options"),
    [
        ("a.img", "HFA", {}),
        ("a.dat", "ENVI", {}),
        ("a.jp2", "JP2OpenJPEG", {"reversible": "YES", "quality": 100}),
        ("a.nc", "netCDF", {}),
        ("a.vrt", "VRT", {}),
    ],
)
def test_other_formats_by_file_and_by_folder(tmp_path, scene, name, driver, options):
    (tmp_path / "in").mkdir()
    rasterio.shutil.copy(scene, tmp_path / "in" / name, driver=driver, **options)
    assert_reads(open_image(tmp_path / "in" / name))
    assert_reads(open_image(tmp_path / "in"))


def test_an_image_is_a_recipe_that_can_be_sent_and_cut(scene):
    image = pickle.loads(pickle.dumps(open_image(scene, bands=["b8", "B02"], date="2020-06")))
    assert (image.bands, image.dates) == (("B08", "B02"), ("2020-06",))
    assert_reads(image, VALUES[[3, 0]])
    assert image.read(Window(-5, -5, 10, 10)).valid.sum() == 25


def test_half_overlapping_scenes_are_refused_unless_told_to_mosaic(tmp_path):
    write_raster(tmp_path / "a.tif", VALUES[:, :, :80], names=BANDS)
    write_raster(tmp_path / "b.tif", VALUES[:, :, 40:], names=BANDS, transform=shifted(40, 0))
    with pytest.raises(ImageryError, match=r"a.tif and b.tif overlap by 50%.*--mosaic"):
        open_image(tmp_path)
    assert_reads(open_image(tmp_path, mosaic=True))


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"values": VALUES[:2], "transform": shifted(120, 0)}, "do not form one image"),
        ({"values": VALUES, "names": BANDS, "transform": shifted(20_000, 0)}, "too far apart"),
        ({"values": VALUES, "crs": None}, "b.tif has no coordinate reference system"),
        ({"values": VALUES.astype("complex64")}, "complex"),
    ],
)
def test_files_that_are_not_one_image(tmp_path, scene, second, cause):
    with pytest.raises(ImageryError, match=cause):
        open_image([scene, write_raster(tmp_path / "b.tif", **second)])


def test_a_tile_that_lacks_a_band_is_refused(tmp_path):
    for name, left in (("w_B02", 0), ("w_B03", 0), ("e_B02", 120)):
        write_raster(tmp_path / f"{name}.tif", VALUES[0], transform=shifted(left, 0))
    with pytest.raises(ImageryError, match=r"e_B02.tif and w_B03.tif do not form one image"):
        open_image(tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bands": ["B05"]}, "no band B05. It has B02"),
        ({"date": "8/7/21"}, "not a date"),
        ({"date": "2021-13"}, "not a date"),
    ],
)
def test_bad_options(scene, options, cause):
    with pytest.raises(LandloomError, match=cause):
        open_image(scene, **options)


def test_a_folder_of_folders_points_to_them(tmp_path):
    write_raster(tmp_path / "june" / "B02.tif", VALUES[0])
    with pytest.raises(ImageryError, match="folders inside it: june"):
        open_image(tmp_path)
