import json

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
import synthetic
from affine import Affine
from class_maps import (
    EQUAL_AREA,
    NAMED,
    in_strips,
    patch_labels,
    plain_sieve,
    speckled,
    touching,
    write_map,
)
from pyproj import Geod
from rasterio.features import rasterize, shapes, sieve
from scipy import ndimage
from synthetic import read_raster, shifted, write_raster

import landloom
from landloom.errors import ImageryError, LegendError, OptionError, OutputError
from landloom.workflows import patchwork
from landloom.workflows.cleaning import clean, reclassify
from landloom.workflows.patchwork import patches, polygons

TREE = landloom.Legend(
    landloom.LandClass(*entry)
    for entry in [
        (9, "plants"),
        (1, "crop", "", 9),
        (2, "forest", "", 9),
        (3, "town"),
        (4, "water"),
    ]
)


@pytest.mark.parametrize(("size", "rows"), [(3, 2), (3, 512), (5, 8), (9, 4)])
def test_the_majority_is_scipys_and_a_tie_changes_nothing(tmp_path, size, rows):
    codes = speckled(size, noise=0.7)
    chart = write_map(tmp_path / "a.tif", codes)
    result = clean(chart, tmp_path / "b.tif", majority=size, execution=in_strips(rows))
    square = np.ones((size, size), int)
    votes = np.array(
        [ndimage.convolve(1 * (codes == c), square, mode="constant") for c in range(1, 5)]
    )
    alone = (votes == votes.max(axis=0)).sum(axis=0) == 1
    expected = np.where(alone & (codes > 0), votes.argmax(axis=0) + 1, codes)
    np.testing.assert_array_equal(read_raster(result.path), expected)
    assert result.changed_pixels == (expected != codes).sum() > 0
    assert [row["pixels"] for row in result.classes] == np.bincount(expected.ravel())[1:].tolist()


@pytest.mark.parametrize(("deviation", "rows", "dtype"), [(1, 4, "uint8"), (2, 512, "float32")])
def test_smoothing_is_scipys_gaussian_over_the_mapped_pixels(tmp_path, deviation, rows, dtype):
    shares = np.random.default_rng(0).integers(0, 100, (3, 61, 83)).astype(dtype)
    order, valid = np.array([4, 1, 2], "uint8"), speckled() > 0
    codes = order[shares.argmax(axis=0)] * valid
    codes[:5, :5] = 3  # a class with no band
    given = write_raster(tmp_path / "p.tif", shares, names=["water", "Crop", "2"])
    chart, run = write_map(tmp_path / "a.tif", codes, NAMED), in_strips(rows)
    result = clean(chart, tmp_path / "b.tif", smooth=deviation, probabilities=given, execution=run)
    assert not any("favours another" in note for note in result.notes)
    other = write_raster(tmp_path / "q.tif", shares[::-1], names=["water", "Crop", "2"])
    stale = clean(chart, tmp_path / "c.tif", smooth=deviation, probabilities=other)
    assert "q.tif favours another class" in stale.notes[0]
    voting = np.isin(codes, order)
    blurred = ndimage.gaussian_filter(
        shares * voting * 1.0, deviation, mode="constant", truncate=3, axes=(1, 2)
    )
    expected = np.where(voting, order[blurred.argmax(axis=0)], codes)
    np.testing.assert_array_equal(read_raster(result.path), expected)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_the_minimum_unit_is_the_whole_arrays_whatever_the_strips(tmp_path, seed, diagonal):
    codes = speckled(seed, noise=(0.2, 1)[seed % 2], empty=(0, 0.1, 0.45)[seed % 3])
    chart, least = write_map(tmp_path / "a.tif", codes, crs=EQUAL_AREA), (4, 40, 400)[seed // 2]
    expected = plain_sieve(codes, least, diagonal)
    for rows, unit in [(2, {"min_pixels": least}), (16, {"min_hectares": least / 100})]:
        path = tmp_path / f"{rows}.tif"
        result = clean(chart, path, **unit, diagonal=diagonal, execution=in_strips(rows))
        np.testing.assert_array_equal(read_raster(path), expected)
    labels, before = patch_labels(expected, diagonal), patch_labels(codes, diagonal)
    small = set(np.flatnonzero(np.bincount(labels.ravel())[1:] < least) + 1)
    assert not small & {own for own, _ in touching(labels, diagonal)}
    assert bool(small) == any(f"around: {len(small)} patch" in note for note in result.notes)
    kept = (np.bincount(before.ravel())[before] >= least) | (codes == 0)
    np.testing.assert_array_equal(expected[kept], codes[kept])
    assert not list(tmp_path.glob(".landloom*"))


def test_the_minimum_unit_nearly_always_agrees_with_gdal(tmp_path):
    codes = speckled(noise=0.1, empty=0)
    result = clean(write_map(tmp_path / "a.tif", codes), tmp_path / "b.tif", min_pixels=5)
    theirs = sieve(codes, 5)
    assert (read_raster(result.path) == theirs)[theirs != codes].mean() > 0.98


def test_hectares_are_true_ground_so_a_pixel_counts_for_less_near_the_pole(tmp_path):
    codes = np.ones((80, 9), "uint8")
    codes[[5, 75], 4] = 2
    place = {"crs": "EPSG:4326", "transform": Affine(1, 0, 0, 0, -1, 80)}
    chart = write_map(tmp_path / "a.tif", codes, **place)
    result = clean(chart, tmp_path / "b.tif", min_hectares=600_000)
    assert np.argwhere(read_raster(result.path) == 2).tolist() == [[75, 4]]
    area = Geod(ellps="WGS84").geometry_area_perimeter(shapely.box(4, 4, 5, 5).segmentize(0.01))[0]
    polygons(result.path, tmp_path / "b.gpkg", classes=[2])
    (hectares,) = geopandas.read_file(tmp_path / "b.gpkg")["area_ha"]
    assert hectares == pytest.approx(area / 1e4, rel=1e-4)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("rows", [8, 512])
def test_patches_and_polygons_are_whole_across_strips(tmp_path, rows, diagonal):
    codes = speckled(rows)
    chart = write_map(tmp_path / "a.tif", codes, NAMED, crs=EQUAL_AREA)
    options = {"diagonal": diagonal, "execution": in_strips(rows)}
    labels = patch_labels(codes, diagonal)
    for row in patches(chart, breaks=[0.03, 1], **options).classes:
        sizes = np.unique(labels[codes == row["code"]], return_counts=True)[1]
        assert (row["patches"], row["single_pixels"]) == (len(sizes), (sizes == 1).sum())
        assert row["by_size"] == np.histogram(sizes, [0, 3, 100, 1e9])[0].tolist()
        assert row["largest_ha"] == pytest.approx(sizes.max() / 100)
        assert row["mean_ha"] == pytest.approx(sizes.mean() / 100)
    polygons(chart, tmp_path / "a.gpkg", **options)
    frame = geopandas.read_file(tmp_path / "a.gpkg")
    assert (len(frame), frame.crs) == (labels.max(), EQUAL_AREA)
    assert frame.is_valid.all()
    assert frame["class"].tolist() == [NAMED[code].name for code in frame["code"]]
    np.testing.assert_allclose(frame["area_ha"], frame.area / 1e4, rtol=1e-5)
    np.testing.assert_allclose(frame["pixels"], frame.area / 100)
    drawn = zip(frame.geometry, frame["code"], strict=True)
    np.testing.assert_array_equal(
        rasterize(drawn, codes.shape, transform=synthetic.TRANSFORM), codes
    )
    if not diagonal:
        whole = shapes(codes, codes > 0, transform=synthetic.TRANSFORM)
        lengths = [shapely.geometry.shape(shape).length for shape, _ in whole]
        np.testing.assert_allclose(sorted(frame.length), sorted(lengths))


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_mazes_of_holes_and_islands_give_valid_polygons(tmp_path, seed, diagonal):
    codes = (1 + (np.random.default_rng(seed).random((61, 83)) < 0.25 + 0.05 * seed)).astype("u1")
    chart, run = write_map(tmp_path / "a.tif", codes), in_strips(32 << seed % 2)
    polygons(chart, tmp_path / "a.gpkg", diagonal=diagonal, execution=run)
    frame = geopandas.read_file(tmp_path / "a.gpkg")
    assert frame.is_valid.all()
    assert sorted(frame.area / 100) == sorted(np.bincount(patch_labels(codes, diagonal).flat)[1:])


def test_an_island_that_meets_its_own_patch_at_a_corner_stays_in_its_hole(tmp_path):
    codes = np.ones((61, 83), "uint8")
    codes[3:10, 3:10], codes[4:9, 4:9], codes[6, 6], codes[3, 3] = 2, 1, 2, 1
    chart = write_map(tmp_path / "a.tif", codes)
    polygons(chart, tmp_path / "a.gpkg", classes=[1], diagonal=True, execution=in_strips(16))
    (shape,) = geopandas.read_file(tmp_path / "a.gpkg").geometry
    assert shape.is_valid
    assert (len(shape.geoms), shape.area) == (2, 100 * (codes == 1).sum())


def test_polygons_of_a_broader_class_and_too_many(tmp_path, monkeypatch):
    chart = write_map(tmp_path / "a.tif", speckled(), TREE)
    polygons(chart, tmp_path / "a.gpkg", classes=["plants"])
    assert set(geopandas.read_file(tmp_path / "a.gpkg")["class"]) == {"crop", "forest"}
    monkeypatch.setattr(patchwork, "MOST_POLYGONS", 10)
    with pytest.raises(OptionError, match="--min-hectares"):
        polygons(chart, tmp_path / "b.gpkg")
    with pytest.raises(OutputError, match="GeoPackage"):
        polygons(chart, tmp_path / "b.shp")


@pytest.mark.parametrize(
    ("dtype", "nodata", "step"), [("uint8", 255, 1), ("float32", np.nan, -7000)]
)
def test_tiles_with_code_zero_are_one_map(tmp_path, dtype, nodata, step):
    numbers = speckled()
    values = np.where(numbers > 0, (numbers - 1.0) * step, nodata).astype(dtype)
    write_raster(tmp_path / "t/a.tif", values[:, 40:], nodata=nodata, transform=shifted(40, 0))
    write_raster(tmp_path / "t/b.tif", values[:, :50], nodata=nodata)
    result = clean(tmp_path / "t", tmp_path / "b.tif", min_pixels=2)
    with rasterio.open(result.path) as dataset:
        found = dataset.read(1, masked=True)
        assert dataset.transform == synthetic.TRANSFORM
    np.testing.assert_array_equal(found.mask, numbers == 0)
    assert 0 in found.compressed()
    assert patches(tmp_path / "t").count == patch_labels(numbers).max()
    write_raster(tmp_path / "t/c.tif", values, nodata=nodata, transform=shifted(0.5, 0))
    with pytest.raises(ImageryError, match="one at a time"):
        patches(tmp_path / "t")


def test_a_cleaned_map_keeps_its_legend_and_footprint_but_not_the_probabilities(
    tmp_path, labels, command
):
    noisy = write_raster(tmp_path / "s.tif", synthetic.imagery(synthetic.truth(), noise=700))
    first = landloom.classify(
        noisy, labels, tmp_path / "m.tif", probabilities=tmp_path / "p.tif", method="max-likelihood"
    )
    done = command("clean", "m.tif", "-o", "c.tif", "--smooth", 1, "--min-hectares", 0.5, "--json")
    assert json.loads(done.stdout)["changed_pixels"] > 500
    right = [(read_raster(tmp_path / f"{n}.tif") == synthetic.truth()).mean() for n in "mc"]
    assert right[0] < 0.95 < 0.99 < right[1]
    chart = landloom.open_map(reclassify(tmp_path / "c.tif", tmp_path / "r.tif", level=1).path)
    assert chart.known == first.model.legend
    assert [step["step"] for step in chart.records[0]["history"]] == ["clean", "reclassify"]
    assert not landloom.sample(tmp_path / "c.tif", size=90).notes
    trained = [
        landloom.assess(path, synthetic.points()).details["trained_on"]
        for path in (first.path, chart)
    ]
    assert trained[0] == trained[1] != []
    with pytest.raises(OptionError, match="--majority"):
        clean(chart, tmp_path / "x.tif", smooth=1)
    with pytest.raises(OutputError, match="one of the inputs"):
        clean(first.path, tmp_path / "p.tif", majority=3, overwrite=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to do"),
        ({"majority": 4}, "odd"),
        ({"smooth": 0}, "from 0.3"),
        ({"min_hectares": float("nan")}, "above 0"),
        ({"min_hectares": 1, "min_pixels": 5}, "not both"),
        ({"majority": 3, "probabilities": "bare.tif"}, "Add --smooth"),
        ({"smooth": 1, "probabilities": "bare.tif"}, "have no names"),
        ({"smooth": 1, "probabilities": "other.tif"}, "not about the classes"),
        ({"smooth": 1, "probabilities": "moved.tif"}, "same pixels"),
        ({"smooth": 1, "probabilities": "a.tif"}, "a band of probabilities"),
    ],
)
def test_bad_settings_are_refused_and_nothing_is_written(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    chart, shares = write_map(tmp_path / "a.tif", speckled(), NAMED), np.ones((2, 61, 83), "uint8")
    write_raster(tmp_path / "bare.tif", shares)
    write_raster(tmp_path / "other.tif", shares, names=["red", "nir"])
    write_raster(tmp_path / "moved.tif", shares, names=["crop", "town"], transform=shifted(3, 0))
    with pytest.raises(landloom.LandloomError, match=message):
        clean(chart, "out/b.tif", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"level": 1}, ["9 plants", "9 plants", "3 town", "4 water"]),
        ({"table": {"crop": "forest", 4: None}}, ["2 forest", "2 forest", "3 town", None]),
        ({"table": {"plants": "green", 1: "town"}}, ["3 town", "10 green", "3 town", "4 water"]),
        ({"table": {1: 1, 2: 1, 3: 2, 4: 3, 77: 1}}, ["1 crop", "1 crop", "2 2", "3 3"]),
        ({"table": {3: "water", 4: "town"}}, ["1 crop", "2 forest", "4 water", "3 town"]),
        (
            {
                "table": {"town": "nodata"},
                "to_legend": landloom.Legend.from_labels(synthetic.NAMES),
            },
            ["1 crop", "2 forest", None, "3 water"],
        ),
    ],
)
def test_reclassifying(tmp_path, options, expected):
    codes = speckled()
    result = reclassify(write_map(tmp_path / "a.tif", codes, TREE), tmp_path / "b.tif", **options)
    legend, found = landloom.read_legend(result.path), read_raster(result.path)
    assert not found[codes == 0].any()
    for old, wanted in enumerate(expected, start=1):
        (new,) = np.unique(found[codes == old]).tolist()
        assert (f"{new} {legend[new].name}" if new else None) == wanted


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": {1: 3, "crop": 4}}, "to both"),
        ({"table": {1: "town", 3: 5, 2: 3}}, "code 3 to both"),
        ({"table": {"moor": 3}}, "not in the legend"),
        ({"table": {77: 3}}, "names no class"),
        ({"table": dict.fromkeys([9, 3, 4])}, "every class"),
        ({"to_legend": "ipcc"}, "no class named"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, options, message):
    with pytest.raises(LegendError, match=message):
        reclassify(write_map(tmp_path / "a.tif", speckled(), TREE), tmp_path / "b.tif", **options)


def test_a_table_names_and_colours_new_codes(tmp_path, command):
    write_map(tmp_path / "a.tif", speckled())
    (tmp_path / "t.csv").write_text(
        "From;To;Name;Color\n1;0;Land;#aa5500\n2;0;;\n3;0;;\n4;1;Sea;\n"
    )
    done = command("reclassify", "a.tif", "--table", "t.csv", "-o", "b.tif", "--json")
    classes = json.loads(done.stdout)["classes"]
    assert [(row["code"], row["name"]) for row in classes] == [(0, "Land"), (1, "Sea")]
    assert landloom.read_legend(tmp_path / "b.tif")[0].colour == "#aa5500"
    assert (read_raster(tmp_path / "b.tif") == 255).sum() == (speckled() == 0).sum()
