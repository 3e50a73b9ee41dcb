import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from synthetic import CRS, TRANSFORM, box, frame, imagery, polygons, shifted, truth, write_raster

import landloom
from landloom.accuracy.allocation import allocate
from landloom.errors import LandloomError

CODES = np.ones((200, 300), "uint8")
CODES[:, 200:], CODES[50:60, 50:80], CODES[190:] = 2, 3, 0


@pytest.fixture
def chart(tmp_path):
    return write_raster(tmp_path / "map.tif", CODES, nodata=0)


def cells(points):
    places = points.to_crs(CRS).geometry
    return tuple(
        np.floor(~TRANSFORM @ (places.x.to_numpy(), places.y.to_numpy())).astype(int)[::-1]
    )


def sizes(drawn):
    return [stratum["points"] for stratum in drawn.strata]


def test_a_stratified_sample_carries_its_design(tmp_path, chart):
    landloom.sample(chart, tmp_path / "s.gpkg", size=300, seed=1)
    points = geopandas.read_file(tmp_path / "s.gpkg")
    assert points["id"].tolist() == list(range(1, 301))
    assert points["reference"].isna().all()
    np.testing.assert_array_equal(CODES[cells(points)], points["map_code"])
    assert len(set(zip(*cells(points), strict=True))) == 300
    assert points["weight_ha"].sum() == pytest.approx(
        sum(e["area_ha"] for e in landloom.areas(chart).classes)
    )
    rare = points[points["map_code"] == 3]
    assert rare["st_rank"].tolist() == list(range(1, 34))
    np.testing.assert_allclose(rare["incl_prob"], 33 / 300, rtol=1e-5)
    assert set(points["map_code"][:20]) == {1, 2, 3}


def test_a_seed_gives_one_sample_whatever_the_workers(chart):
    first, again, other = (
        landloom.sample(chart, size=50, seed=seed, execution=landloom.Execution(workers=n)).points
        for seed, n in ((1, 1), (1, 5), (2, 1))
    )
    assert first.equals(again)
    assert not first.geometry.equals(other.geometry)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"size": 300, "allocation": "equal"}, [100, 100, 100]),
        ({"size": 300, "allocation": "proportional", "minimum": 2}, [198, 100, 2]),
        ({"size": 300, "minimum": 60}, [160, 80, 60]),
        (
            {
                "size": 300,
                "allocation": "neyman",
                "expected_accuracy": {"1": 0.9, "*": 0.5},
                "minimum": 2,
            },
            [162, 136, 2],
        ),
        ({"size": 1500, "allocation": "equal"}, [600, 600, 300]),
        ({"target_error": 0.02, "expected_accuracy": 0.8, "allocation": "equal"}, [134, 133, 133]),
    ],
)
def test_allocations(chart, options, expected):
    assert sizes(landloom.sample(chart, **options)) == pytest.approx(expected, abs=1)


def test_the_users_own_allocation(tmp_path, chart):
    (tmp_path / "n.csv").write_text("Class;Points\n3;7\n1;20\n2;11\nTotal;38\n")
    assert sizes(landloom.sample(chart, allocation=tmp_path / "n.csv")) == [20, 11, 7]


@given(
    st.lists(st.tuples(st.floats(1e-6, 1e6), st.integers(1, 500)), min_size=1, max_size=12),
    st.floats(0, 1),
)
def test_an_allocation_adds_up_and_keeps_its_limits(strata, share):
    weights, most = map(np.array, zip(*strata, strict=True))
    least = np.minimum(5, most)
    size = int(least.sum() + share * (most.sum() - least.sum()))
    counts = allocate(size, weights, 5, most)
    assert counts.sum() == size
    assert ((least <= counts) & (counts <= most)).all()


@pytest.mark.parametrize("design", ["simple-random", "systematic"])
def test_points_follow_ground_area_and_not_pixels(tmp_path, design):
    path = write_raster(
        tmp_path / "m.tif",
        np.ones((1600, 700), "uint8"),
        crs="EPSG:4326",
        transform=Affine(0.05, 0, 0, 0, -0.05, 80),
    )
    points = landloom.sample(path, size=4000, design=design).points
    edges = np.linspace(0, 80, 9)
    counts, shares = np.histogram(points.geometry.y, edges)[0], np.diff(np.sin(np.radians(edges)))
    assert chisquare(counts, len(points) * shares / shares.sum()).pvalue > 0.01
    assert len(points) == pytest.approx(4000, rel=0.02)
    assert np.ptp(points["weight_ha"]) < 0.01 * points["weight_ha"].mean()


def test_a_census_of_unequal_pixels_weighs_each_by_its_own_area(tmp_path):
    path = write_raster(
        tmp_path / "m.tif",
        np.ones((8, 3), "uint8"),
        crs="EPSG:4326",
        transform=Affine(10, 0, 0, 0, -10, 80),
    )
    points = landloom.sample(path, size=24).points
    relative = points["weight_ha"] / np.cos(np.radians(points.geometry.y))
    assert relative.to_numpy() == pytest.approx(relative.mean(), rel=0.01)


def test_strata_from_zones_a_buffer_or_another_raster(tmp_path, chart):
    zones = frame([("north", box(0, 0, 300, 100)), ("south", box(0, 100, 300, 200))], "name")
    assert [s["name"] for s in landloom.sample(chart, size=99, zones=zones).strata] == [
        "north: 1",
        "north: 2",
        "north: 3",
        "south: 1",
        "south: 2",
    ]
    points = landloom.sample(chart, size=200, buffer=3, buffer_pixels=1).points
    assert set(points["st_pixels"][points["stratum"] == "near 3"]) == {80}
    other = write_raster(
        tmp_path / "o.tif", np.array([[5, 6]], "uint8"), transform=shifted(0, 0, 100)
    )
    drawn = landloom.sample(chart, size=90, strata=other)
    assert [s["name"] for s in drawn.strata] == ["(no data)", "5", "6"]
    assert sorted(set(drawn.points["st_pixels"])) == [10_000, 37_000]


def test_probabilities_written_with_a_map_cut_its_strata_into_parts(tmp_path):
    scene = write_raster(tmp_path / "a.tif", imagery(truth(), noise=900))
    landloom.classify(
        scene, polygons(), tmp_path / "m.tif", trees=20, probabilities=tmp_path / "p.tif"
    )
    drawn = landloom.sample(tmp_path / "m.tif", size=200)
    parts = drawn.points.groupby("stratum").first()
    assert 20 < len(parts) <= 50
    assert (parts["st_points"].min() >= 2, parts["st_pixels"].sum()) == (True, 90 * 120)
    with rasterio.open(tmp_path / "m.tif") as dataset:
        np.testing.assert_array_equal(
            dataset.read(1)[cells(drawn.points)], drawn.points["st_class"]
        )
    assert landloom.sample(tmp_path / "m.tif", size=200, probabilities=False).recipe.strata == 3


@pytest.mark.parametrize(
    ("design", "size"), [("stratified", 700), ("simple-random", 130), ("systematic", 400)]
)
def test_an_extension_keeps_every_point_and_answer(tmp_path, chart, design, size):
    old = landloom.sample(chart, size=100, design=design, seed=4).points.assign(
        reference="1", remark="kept"
    )
    old.to_crs(CRS).to_file(tmp_path / "s.gpkg")
    new = landloom.sample(
        chart,
        tmp_path / "s.gpkg",
        size=size,
        design=design,
        extend=tmp_path / "s.gpkg",
        overwrite=True,
    ).points
    assert len(new) == pytest.approx(size, rel=0.1)
    assert new.geometry[: len(old)].geom_equals_exact(old.geometry, 1e-9).all()
    assert new["remark"].notna().sum() == new["reference"].notna().sum() == len(old)
    assert new["weight_ha"].sum() == pytest.approx(old["weight_ha"].sum())
    with pytest.raises(LandloomError, match="same map and options"):
        landloom.sample(
            chart,
            size=2000,
            design=design,
            extend=tmp_path / "s.gpkg",
            area=frame([(1, box(0, 0, 250, 150))]),
        )


def test_exports_hide_the_class_and_the_stratum(tmp_path, chart):
    points = landloom.sample(
        chart, size=30, exports=[tmp_path / "a.csv", tmp_path / "a.kml"]
    ).points
    plots = pd.read_csv(tmp_path / "a.csv")
    assert list(plots) == ["LON", "LAT", "PLOTID"]
    np.testing.assert_allclose(plots["LAT"], points.geometry.y, atol=1e-8)
    assert geopandas.read_file(tmp_path / "a.kml")["Name"].tolist() == list(map(str, points["id"]))
    assert "Data" not in (tmp_path / "a.kml").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either --size or --target-error"),
        ({"size": 4}, "at least 6 points"),
        ({"size": 60_000}, "only 57,000 pixels"),
        ({"target_error": 0.01}, "--expected-accuracy"),
        ({"size": 50, "design": "systematic", "allocation": "equal"}, "no strata"),
        ({"size": 50, "allocation": "best"}, "proportional, equal, neyman"),
        ({"size": 50, "buffer": 77}, "77"),
    ],
)
def test_bad_requests(tmp_path, chart, options, cause):
    with pytest.raises(LandloomError, match=cause):
        landloom.sample(chart, tmp_path / "s.gpkg", **options)
    assert list(tmp_path.iterdir()) == [chart]
