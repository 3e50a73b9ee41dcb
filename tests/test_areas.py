import json

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Transformer
from synthetic import box, frame, shifted, truth, write_raster

import landloom
from landloom.accuracy.cells import combine, sweep
from landloom.errors import LandloomError


def hectares(found):
    return {entry["code"]: entry["area_ha"] for entry in found.classes}


def geodesic_hectares(crs, transform, left, top, right, bottom):
    outline = shapely.box(left, top, right, bottom).segmentize(
        min(right - left, bottom - top) / 300
    )
    places = Transformer.from_crs(crs, 4326, always_xy=True).transform(
        *transform @ tuple(np.array(outline.exterior.xy))
    )
    return abs(Geod(ellps="WGS84").polygon_area_perimeter(*places)[0]) / 1e4


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:4326", Affine(0.1, 0, 10, 0, -0.25, 80)),
        ("EPSG:4326", Affine(0.01, 0, 179, 0, 0.01, -45)),
        ("EPSG:3857", Affine(5000, 0, 0, 0, -20000, 12e6)),
        ("EPSG:32633", Affine(90, 0, 200_000, 0, -90, 7e6)),
        ("EPSG:3413", Affine(5000, 0, -700_000, 0, -5000, 600_000)),
        ("EPSG:2264", Affine(90, 30, 2e6, 30, -90, 7e5)),
    ],
)
def test_areas_are_those_on_the_ellipsoid_in_any_crs(tmp_path, crs, transform):
    codes = np.full((300, 290), 7, "uint8")
    codes[:100, :150] = 0
    found = hectares(
        landloom.areas(write_raster(tmp_path / "m.tif", codes, crs=crs, transform=transform))
    )
    part, everything = (
        geodesic_hectares(crs, transform, 0, 0, *size) for size in ((150, 100), (290, 300))
    )
    assert found == pytest.approx({0: part, 7: everything - part}, rel=2e-5)


@pytest.mark.parametrize(
    ("dtype", "offset"),
    [("uint8", 0), ("uint16", 1000), ("int16", -2), ("int32", 10**6), ("float32", 0)],
)
def test_pixels_are_counted_in_any_type_without_nodata(tmp_path, dtype, offset):
    codes = truth().astype(dtype) + offset
    codes[:10] = 99
    found = landloom.areas(write_raster(tmp_path / "m.tif", codes, nodata=99))
    assert [(e["code"] - offset, e["pixels"]) for e in found.classes] == [
        (1, 3200),
        (2, 3200),
        (3, 3200),
    ]


def test_ground_that_tiles_in_two_utm_zones_share_counts_once(tmp_path):
    x, y = Transformer.from_crs(32633, 32634, always_xy=True).transform(500_600, 4_999_550)
    large = write_raster(
        tmp_path / "b.tif",
        np.full((300, 300), 9, "uint8"),
        crs="EPSG:32634",
        transform=Affine(10, 0, x - 1500, 0, -10, y + 1500),
    )
    small = write_raster(tmp_path / "a.tif", truth())
    both = hectares(landloom.areas([small, large]))
    assert both[1] == hectares(landloom.areas(small))[1]
    assert sum(both.values()) == pytest.approx(hectares(landloom.areas(large))[9], rel=2e-4)


def test_a_boundary_zones_and_a_level(tmp_path):
    codes = np.array([141, 142, 610], "uint16")[truth() - 1]
    tiles = [
        write_raster(tmp_path / f"{x}.tif", codes[:, x : x + 60], transform=shifted(x, 0))
        for x in (0, 60)
    ]
    zones = frame(
        [
            ("north", box(0, 0, 50, 30)),
            ("south", box(0, 30, 120, 50)),
            ("north", box(50, 0, 120, 30)),
        ],
        "province",
    )
    found = landloom.areas(
        tiles,
        legend="chile",
        level=1,
        zones=zones.to_crs(4326),
        area=frame([(1, box(0, 0, 100, 60))]),
    )
    counts = {
        zone["name"]: {e["name"]: e["pixels"] for e in zone["classes"]} for zone in found.zones
    }
    assert counts == {
        name: {"Croplands": 80 * rows, "Water bodies": 20 * rows}
        for name, rows in (("(no zone)", 10), ("north", 30), ("south", 20))
    }


def test_a_class_that_is_also_nodata_stops_the_work(tmp_path):
    path = write_raster(tmp_path / "m.tif", (truth() > 1).astype("uint8"), nodata=0)
    with pytest.raises(LandloomError, match=r"Code 0 is 'Non-cropland'.*--nodata none"):
        landloom.areas(path, legend="cropland")
    assert (
        len(landloom.areas(landloom.open_map(path, legend="cropland", nodata="none")).classes) == 2
    )


def test_imagery_is_not_a_map(tmp_path, scene):
    with pytest.raises(LandloomError, match="not a map"):
        landloom.areas(scene)
    with pytest.raises(LandloomError, match="not a class code"):
        landloom.areas(write_raster(tmp_path / "a.tif", truth() / 2))


@given(st.integers(0, 1000), st.sampled_from([1, 7, 128]), st.sampled_from([1, 200]))
def test_the_counting_kernel_agrees_with_numpy(seed, run, patch):
    random = np.random.default_rng(seed)
    codes = random.choice([-5, 0, 3, 10**7], (9, 600 // patch)).repeat(patch, axis=1)
    keys, bound = combine([codes, codes % 2], codes != 0)
    areas = random.random((9, -(-600 // run))) + 0.5
    each = areas.repeat(run, axis=1)[:, :600].ravel()
    chosen = random.integers(0, keys.size, 20)
    offsets = [each[:i][keys.flat[:i] == keys.flat[i]].sum() + each[i] / 2 for i in chosen]
    counted, found = sweep(keys, bound, areas, run, keys.flat[chosen], np.array(offsets))
    assert len(counted.keys) == len(np.unique(codes))
    np.testing.assert_array_equal(found, chosen)
    np.testing.assert_array_equal(counted.pixels, np.bincount(keys.ravel())[counted.keys])
    np.testing.assert_allclose(counted.areas, np.bincount(keys.ravel(), each)[counted.keys])


def test_real_maps(data, command):
    folder = data / "imagery/landcover_maps"
    world = json.loads(command("areas", next(folder.glob("ESA*.tif")), "--json").stdout)["classes"]
    assert (world[0]["code"], world[0]["name"]) == (10, "Tree cover")
    per_pixel = (
        geodesic_hectares(
            "EPSG:4326", Affine(1 / 12000, 0, 6, 0, -1 / 12000, 3), 0, 0, 36000, 36000
        )
        / 36000**2
    )
    assert world[0]["area_ha"] / world[0]["pixels"] == pytest.approx(per_pixel, rel=1e-3)
    with rasterio.open(folder / "nlcd2011.tif") as dataset:
        expected = np.unique(dataset.read(1, masked=True).compressed(), return_counts=True)[1]
    assert [
        e["pixels"] for e in landloom.areas(folder / "nlcd2011.tif").classes
    ] == expected.tolist()
