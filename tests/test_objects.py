import json
import pickle

import geopandas
import numpy as np
import pytest
import rasterio.features
from hypothesis import given
from hypothesis import strategies as st
from rasterio.windows import Window
from scipy import ndimage
from synthetic import BANDS, TRANSFORM, box, frame, imagery, polygons, read_raster, truth
from synthetic import write_raster as write

import landloom
from landloom.classifiers.objects import by_object
from landloom.classifiers.training import collect_training
from landloom.geodata.outputs import Outputs
from landloom.imagery.features import superpixels
from landloom.imagery.features.joining import join, least_pixels
from landloom.imagery.features.objects import Patch
from landloom.imagery.features.outlines import outlines
from landloom.imagery.features.traits import measure
from landloom.workflows.segmenting import ObjectWriter, segment

SMALL_WINDOWS = landloom.Execution(workers=2, memory_mb=0.5)


def blotches(height, width, seed=0):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(height, width)), 6)
    return np.digitize(smooth, np.quantile(smooth, [1 / 3, 2 / 3])) + 1


def plain_slic(values, valid, size, compactness):
    rows, columns = np.indices(valid.shape)
    points = np.vstack([values, np.stack([rows, columns]) * compactness / size])[:, valid].T
    cells = np.column_stack([rows[valid], columns[valid]]) // size
    lattice = np.argwhere(np.ones(np.array(valid.shape) // size))
    near = np.abs(cells[:, None] - lattice).max(axis=2) <= 1
    labels = cells @ (valid.shape[1] // size, 1)
    for _ in range(superpixels.ROUNDS + 1):
        members = labels == np.arange(len(lattice))[:, None]
        centres = members @ points / members.sum(axis=1, keepdims=True).clip(1)
        distances = ((points[:, None] - centres) ** 2).sum(axis=2)
        labels = np.where(near & members.any(axis=1), distances, np.inf).argmin(axis=1)
    return labels


@pytest.mark.parametrize(("size", "compactness"), [(3, 0.3), (6, 1), (10, 2)])
def test_clusters_are_those_of_slic_in_plain_numpy(size, compactness):
    random = np.random.default_rng(size)
    values, valid = random.normal(size=(3, 30, 60)).astype("f4"), random.random((30, 60)) > 0.1
    valid[:12, :20] = False
    found = superpixels.cluster(values, valid, np.ones(3, "f4"), size, compactness)
    assert (found[~valid] == -1).all()
    assert (found[valid] == plain_slic(values, valid, size, compactness)).all()


@given(st.integers(0, 10**6), st.sampled_from([3, 4, 6]), st.sampled_from([0, 0.1, 0.45]))
def test_objects_are_connected_and_their_polygons_valid_and_exact(seed, size, gaps):
    random = np.random.default_rng(seed)
    values, valid = random.normal(size=(2, 24, 36)).astype("f4"), random.random((24, 36)) >= gaps
    weights = np.ones(2, "f4")
    clusters = superpixels.cluster(values, valid, weights, size, 1)
    labels, firsts = join(values, clusters, weights, size)
    assert ((labels >= 0) == valid).all()
    assert [np.argmax(labels == own) for own in range(labels.max() + 1)] == sorted(firsts)
    assert all(ndimage.label(labels == own)[1] == 1 for own in range(len(firsts)))
    assert gaps or np.bincount(labels.ravel()).min() >= least_pixels(size)
    patch = Patch(Window(0, 0, 36, 24), labels, firsts, values)
    shapes = outlines(patch, np.ones(len(firsts), bool), TRANSFORM)
    assert all(shape.is_valid for shape in shapes)
    burnt = rasterio.features.rasterize(
        zip(shapes, range(len(shapes)), strict=True), valid.shape, -1, transform=TRANSFORM
    )
    assert (burnt == labels).all()


def test_traits_of_a_square_and_a_bar_are_as_worked_by_hand():
    labels = np.full((4, 12), -1, np.int32)
    labels[:, :4], labels[0, 4:] = 0, 1
    values = np.where(labels == 0, 1e6 + 2 * (np.arange(12) % 2), 1e6 + 12).astype("f4")[None]
    square, bar = measure(values, labels, np.array([0, 4], np.int32), np.array([0.5], "f4")).T
    # mean, sd, roughness, edge, pixels, compactness, elongation
    assert square == pytest.approx([1e6 + 1, 1, 0.5, 5, 16, 1, 1], rel=1e-7)
    assert bar == pytest.approx([1e6 + 12, 0, 0, 5, 8, 16 * 8 / 18**2, 8], rel=1e-7)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    values = imagery(blotches(250, 331), noise=250)
    values[:, 100:130, 50:200] = 0
    return write(tmp_path_factory.mktemp("wide") / "wide.tif", values, names=BANDS, nodata=0)


@pytest.mark.parametrize(("size", "compactness"), [(3, 0.05), (5, 1)])
def test_files_are_the_same_whatever_the_windows_and_workers(tmp_path, wide, size, compactness):
    made, steps = [], []
    small = landloom.Execution(workers=2, memory_mb=0.5, progress=lambda *s: steps.append(s[2]))
    for name, execution in {"one": landloom.Execution(workers=1), "many": small}.items():
        files = {"output": tmp_path / f"{name}.tif", "polygons": tmp_path / f"{name}.gpkg"}
        segment(wide, **files, size=size, compactness=compactness, execution=execution)
        made.append((read_raster(files["output"]), geopandas.read_file(files["polygons"]).to_wkb()))
    assert max(steps) > 8
    assert (made[0][0] == made[1][0]).all()
    assert made[0][1].equals(made[1][1])


def test_any_window_of_the_feature_is_a_part_of_the_whole(wide):
    image = landloom.open_image(wide, features="objects:3:0.1")
    whole, random = image.read(), np.random.default_rng(0)
    with pickle.loads(pickle.dumps(image.open())) as reader:
        for left, top in random.integers(0, 240, (30, 2)).tolist():
            part = reader.read(window := Window(left, top, 7, 5))
            assert (part.values == whole.values[(..., *window.toslices())]).all()
        assert reader.read(Window(-2, -2, 4, 4)).valid.sum() == 4
        assert not reader.read(Window(400, 0, 4, 4)).valid.any()


def test_the_command_writes_objects_that_follow_edges_with_their_true_traits(
    tmp_path, wide, command
):
    raster, shapes = tmp_path / "objects.tif", tmp_path / "objects.gpkg"
    done = command("segment", wide, "-o", raster, "--polygons", shapes, "--json")
    facts, numbers, values = json.loads(done.stdout), read_raster(raster), read_raster(wide)
    table, ids = geopandas.read_file(shapes), np.arange(1, facts["objects"] + 1)
    assert ((numbers == 0) == (values[0] == 0)).all()
    assert table["id"].tolist() == ids.tolist() == np.unique(numbers)[1:].tolist()
    assert 45 < facts["pixels"] / facts["objects"] < 80
    nir = values[3].astype(float)
    assert np.allclose(table["B08_mean"], ndimage.mean(nir, numbers, ids))
    assert np.allclose(table["B08_sd"], [nir[numbers == own].std() for own in ids])
    assert np.allclose(table["area_ha"], table.area / 1e4, rtol=2e-3)
    assert np.allclose(table["object_compactness"], 16 * table.area / table.length**2)
    tally = np.zeros((len(ids) + 1, 4))
    np.add.at(tally, (numbers, blotches(250, 331)), 1)
    assert tally[1:].max(axis=1).sum() / facts["pixels"] > 0.95  # plain squares reach 0.78


def test_units_do_not_matter_and_a_sliver_of_data_is_found(tmp_path):
    values = np.full((4, 700, 700), np.nan, "f4")
    values[:, :32, :32] = imagery(blotches(32, 32), noise=200)
    units = np.array([1, 2**-12, 2**10, 1], "f4")[:, None, None]
    made = [
        segment(write(tmp_path / f"{n}.tif", own), tmp_path / f"objects{n}.tif")
        for n, own in enumerate([values, values * units])
    ]
    assert made[0].pixels == 32 * 32
    assert (
        np.mean(read_raster(made[0].path)[:32, :32] == read_raster(made[1].path)[:32, :32]) > 0.99
    )


def test_objects_map_a_noisy_scene_better_and_predict_rebuilds_them(tmp_path):
    values = imagery(truth(), noise=700)
    scene = write(tmp_path / "noisy.tif", values, names=BANDS)
    landloom.classify(scene, polygons(), tmp_path / "pixels.tif", trees=20)
    options = {"features": "objects,ndvi", "trees": 20, "save_model": tmp_path / "model"}
    landloom.classify(scene, polygons(), tmp_path / "objects.tif", **options)
    by_pixel, by_object = (read_raster(tmp_path / f"{n}.tif") for n in ("pixels", "objects"))
    assert np.mean(by_object != truth()) < np.mean(by_pixel != truth()) / 3
    # Another order of bands, and one more, must not change the objects.
    other = write(tmp_path / "other.tif", values[[3, 2, 1, 0, 0]], names=(*BANDS[::-1], "B11"))
    again = landloom.predict(other, tmp_path / "model", tmp_path / "again.tif")
    assert "ndvi_sd" in again.model.band_names
    assert "The model does not use B11." in again.notes
    assert (read_raster(again.path) == by_object).all()
    with pytest.raises(landloom.LandloomError, match="need the band B02"):
        landloom.predict(write(tmp_path / "few.tif", values[1:], names=BANDS[1:]), again.model, tmp_path / "no.tif")  # fmt: skip


def test_polygons_carry_the_maps_classes_and_keep_to_an_area(tmp_path, scene):
    from landloom.workflows.prediction import read_boundary

    image = landloom.open_image(scene, features="objects:6")
    result = landloom.classify(image, polygons(), tmp_path / "map.tif", trees=10)
    area = frame([("a", box(30, 10, 90, 40))])
    with Outputs(overwrite=False) as outputs:
        for name, boundary in {"all": None, "part": read_boundary(area, image.grid)}.items():
            writer = ObjectWriter(outputs, image, None, tmp_path / f"{name}.gpkg")
            writer.write(SMALL_WINDOWS, result.model, boundary)
    every, part = (geopandas.read_file(tmp_path / f"{name}.gpkg") for name in ("all", "part"))
    shapes = zip(every.geometry, every["code"], strict=True)
    burnt = rasterio.features.rasterize(shapes, (90, 120), transform=TRANSFORM)
    assert (burnt == read_raster(result.path)).all()
    assert set(every["class"][every["code"] == 3]) == {"water"}
    meets = every.intersection(area.geometry[0]).area > 0
    assert part.geometry.to_wkb().tolist() == every.geometry[meets].to_wkb().tolist()


def test_each_labelled_object_is_one_example_of_its_commonest_class(tmp_path, scene):
    image = landloom.open_image(scene, features="objects")
    numbers = read_raster(segment(scene, tmp_path / "objects.tif").path)
    few = [box(10, 10, 14, 20) | box(15, 10, 21, 21), box(22, 10, 30, 20), box(14, 14, 15, 15)]
    places = frame(zip("abc", few, strict=True))
    pixels = collect_training(image, landloom.read_labels(places))
    data, under = by_object(pixels, image), numbers[tuple(pixels.cells.T[::-1])]
    chosen = numbers[tuple(data.cells.T[::-1])]
    assert sorted(chosen) == np.unique(under).tolist()
    for number, code in zip(chosen, data.codes, strict=True):
        votes = np.bincount(pixels.codes[under == number])
        assert votes[code] == votes.max()
    assert "No object is mainly c" in data.notes[-1]
    assert by_object(pixels, landloom.open_image(scene)) is pixels
    with pytest.raises(landloom.LandloomError, match="objects smaller"):
        by_object(collect_training(image, landloom.read_labels(places[::2])), image)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 2}, "from 3 to 40"),
        ({"compactness": float("nan")}, "compactness"),
        ({"features": "objects:large"}, "whole pixels"),
        ({"features": 'objects:8:1:({"B02": 0})'}, "is not objects"),
        ({"features": "objects:4,objects:9"}, "one set"),
        ({"features": "objects:4", "size": 5}, "already"),
        ({"features": "B02_sd=B02*2"}, "Rename"),
        ({"polygons": "objects.shp"}, ".gpkg"),
        ({"output": None}, "Name a file"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(tmp_path, scene, options, message):
    with pytest.raises(landloom.LandloomError, match=message):
        segment(scene, **{"output": tmp_path / "objects.tif"} | options)
    assert list(tmp_path.iterdir()) == [scene]


def test_an_empty_scene_is_refused_and_a_single_pixel_is_an_object(tmp_path):
    empty = write(tmp_path / "empty.tif", np.zeros((2, 20, 20), "u2"), nodata=0)
    with pytest.raises(landloom.LandloomError, match="no objects"):
        segment(empty, tmp_path / "objects.tif", polygons=tmp_path / "objects.gpkg")
    assert list(tmp_path.iterdir()) == [empty]
    dot = write(tmp_path / "dot.tif", np.ones((2, 1, 1), "u2"))
    assert segment(dot, polygons=tmp_path / "objects.gpkg").objects == 1


def test_a_real_scene_has_no_seams_and_hardly_a_fragment(tmp_path, data):
    bands = sorted((data / "imagery/landsat7_north_carolina").glob("lsat7*.tif"))
    whole = segment(bands, tmp_path / "whole.tif", size=6)
    small = landloom.Execution(memory_mb=2)
    cut = segment(bands, tmp_path / "cut.tif", size=6, execution=small)
    assert (read_raster(cut.path) == (numbers := read_raster(whole.path))).all()
    assert np.mean(np.bincount(numbers.ravel())[1:] < least_pixels(6)) < 0.001


def test_classify_takes_objects_and_writes_their_polygons(tmp_path, scene, labels, command):
    line = ["classify", scene, "--labels", labels, "-o", tmp_path / "map.tif", "--trees", "10"]
    line += ["--polygons", tmp_path / "map.gpkg", "--json"]
    assert "Add --objects" in command(*line).stderr
    facts = json.loads(command(*line, "--objects").stdout)
    table = geopandas.read_file(facts["polygons"])
    assert table.groupby("code")["object_pixels"].sum().tolist() == [3600] * 3
    touched = table.intersection(polygons().union_all()).area > 0
    assert sum(own["training_pixels"] for own in facts["classes"]) == touched.sum()
