import json

import numpy as np
import pandas as pd
import pytest
import synthetic
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics
from sklearn.cluster import KMeans
from synthetic import read_raster, write_raster

import landloom
from landloom.classifiers.clustering import pixels
from landloom.classifiers.clustering.counts import compare_counts, measure
from landloom.classifiers.clustering.isodata import isodata
from landloom.classifiers.clustering.kmeans import kmeans, lloyd
from landloom.errors import LandloomError
from landloom.legend.colours import to_rgb
from landloom.workflows.clustering import cluster, count_clusters

ONE = landloom.Execution(workers=1)
RANKS = np.array([0, 3, 2, 1])  # of the synthetic classes, from dark to bright


def groups(count, bands, seed, size=6000):
    """Normal clouds of unequal size and width, whose centres are 7 or more deviations apart."""
    random = np.random.default_rng(seed)
    centres = max(
        (random.normal(size=(count, bands)) for _ in range(30)), key=lambda c: pdist(c).min()
    )
    widths = random.uniform(0.6, 1, count) * min(pdist(centres).min() / 7, 0.2)
    shares = random.uniform(1, 5, count)
    kinds = random.choice(count, size, p=shares / shares.sum())
    values = centres[kinds] + random.normal(size=(size, bands)) * widths[kinds, None]
    return np.array(values.T, "f4", order="C"), kinds


def refined(points, start, **given):
    return isodata(points, kmeans(points, start, 0), lambda *_: None, **given)


@pytest.mark.parametrize("seed", range(4))
def test_kmeans_agrees_with_scikit_learn_from_the_same_start(seed):
    points = np.random.default_rng(seed).gamma(2, size=(2 + seed, 2000)).astype("f4")
    start = points[:, : 4 + 2 * seed].T.astype(float)
    ours = lloyd(points, start)
    theirs = KMeans(len(start), init=start, n_init=1).fit(points.T.astype(float))
    assert ours.centres == pytest.approx(theirs.cluster_centers_, abs=1e-5)
    assert np.array_equal(ours.labels, theirs.labels_)
    assert ours.inertia == pytest.approx(theirs.inertia_, rel=1e-5)


def test_a_centre_with_no_points_moves_to_the_worst_served():
    points = np.array([[0, 1, 2, 10, 11, 30]], "f4")
    found = lloyd(points, np.array([[1.0], [11], [-500]]))
    assert found.centres.ravel().tolist() == [1, 10.5, 30]


def test_a_real_scene_is_clustered_as_tightly_as_by_scikit_learn(data, tmp_path):
    scene = data / "imagery/landsat7_olinda_coast/L7_ETMs.tif"
    result = cluster(scene, 8, tmp_path / "map.tif")
    values, valid = landloom.open_image(scene).read()
    rows = values[:, valid].T / values[:, valid].std(axis=1)
    codes = read_raster(result.path)[valid]
    ours = sum(np.square(rows[codes == c] - rows[codes == c].mean(0)).sum() for c in range(1, 9))
    assert ours < -1.02 * KMeans(8, n_init=5, random_state=0).fit(rows[::10]).score(rows)
    assert result.explained == pytest.approx(1 - ours / rows.size, abs=0.01)
    colours = [to_rgb(entry.colour) for entry in result.legend]
    assert pdist(colours).min() > 40


@pytest.mark.parametrize("start", [2, 20])
@pytest.mark.parametrize(("count", "bands"), [(3, 2), (5, 3), (6, 6), (9, 10)])
def test_isodata_finds_simulated_groups_from_too_few_and_too_many(count, bands, start):
    points, kinds = groups(count, bands, seed=count)
    found, _, steps = refined(points, start)
    assert len(found.centres) == count
    assert metrics.adjusted_rand_score(kinds, found.labels) > 0.99
    assert start + steps["split"] - steps["merged"] - steps["discarded"] == count


def test_isodata_obeys_thresholds_that_are_given():
    points = np.random.default_rng(0).uniform(0, 10, (2, 4000)).astype("f4")
    assert refined(points, 2, split=1.2).partition.deviations.max() <= 1.2
    assert len(refined(points, 2, split=0.1, max_clusters=7).partition.centres) == 7
    assert pdist(refined(points, 30, merge=4).partition.centres).min() >= 4
    points[:, :40] += 12
    assert kmeans(points, 5, 0).sizes.min() == 40
    found, _, steps = refined(points, 5, min_size=2)
    assert found.sizes.min() >= 80
    assert steps["discarded"] == 1


def test_the_criteria_agree_with_scikit_learn():
    points = np.random.default_rng(0).gamma(2, size=(3, 900)).astype("f4")
    found = lloyd(points, points[:, :5].T.astype(float), tolerance=0)
    ours, same = measure(points, found, cdist(points.T, points.T)), (points.T, found.labels)
    assert ours.silhouette == pytest.approx(metrics.silhouette_score(*same), rel=1e-4)
    assert ours.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(*same), rel=1e-4)
    assert ours.davies_bouldin == pytest.approx(metrics.davies_bouldin_score(*same), rel=1e-4)


@pytest.mark.parametrize("count", [2, 4, 7])
def test_the_true_count_is_recommended(count):
    advice = compare_counts(groups(count, 4, count, 2000)[0], range(2, 10), 0, ONE)
    assert advice.recommended == count
    assert "fall into" in advice.reason


def test_a_cloud_with_no_groups_is_said_to_have_none():
    points = np.random.default_rng(0).normal(size=(3, 2000)).astype("f4")
    assert "no sharply separate" in compare_counts(points, range(2, 10), 0, ONE).reason


@pytest.mark.parametrize(("method", "count"), [("kmeans", 3), ("isodata", 2), ("isodata", 12)])
def test_the_map_is_the_truth_numbered_from_dark_to_bright(scene, tmp_path, method, count):
    result = cluster(scene, count, tmp_path / "map.tif", method=method, seed=count)
    assert np.array_equal(read_raster(result.path), RANKS[synthetic.truth()])
    means = np.array([list(own.means.values()) for own in result.clusters])
    assert means == pytest.approx(synthetic.SPECTRA[::-1], abs=3)
    assert [own.pixels for own in result.clusters] == [3600] * 3


def test_units_constant_bands_and_nodata_change_nothing(tmp_path):
    values = synthetic.imagery(synthetic.truth(), noise=300).astype("f4")
    values[:, :10, :50] = np.nan
    other = np.concatenate([values * [[[1e-4]], [[1]], [[64]], [[1]]], 0 * values[:1] + 0.1])
    first, second = (
        read_raster(cluster(write_raster(tmp_path / f"{i}.tif", v), 3, tmp_path / f"m{i}.tif").path)
        for i, v in enumerate((values, other.astype("f4")))
    )
    assert np.array_equal(first == 0, np.isnan(values[0]))
    assert np.mean(first == second) > 0.999


def test_workers_windows_and_storage_change_nothing(tmp_path):
    values = synthetic.imagery(synthetic.truth(400, 600), noise=400)
    striped = write_raster(tmp_path / "striped.tif", values)
    tiled = write_raster(tmp_path / "tiled.tif", values, tiled=True)
    first = cluster(striped, 5, tmp_path / "a.tif", max_pixels=2000, execution=ONE)
    small = landloom.Execution(workers=3, memory_mb=1)
    second = cluster(tiled, 5, tmp_path / "b.tif", max_pixels=2000, execution=small)
    assert first.clusters == second.clusters
    assert np.array_equal(read_raster(first.path), read_raster(second.path))


def test_a_large_image_is_sampled_evenly_from_part_of_its_blocks(tmp_path, monkeypatch):
    places = np.indices((2048, 2048), "u2") + 1
    places[:, :, 1536:] = 0
    image = landloom.open_image(write_raster(tmp_path / "big.tif", places, tiled=True, nodata=0))
    monkeypatch.setattr(pixels, "ENOUGH_PIXELS", 1)
    monkeypatch.setattr(pixels, "ENOUGH_CELLS", 18)
    sample = pixels.draw_pixels(image, None, 9000, 1, ONE)
    assert np.array_equal(sample, pixels.draw_pixels(image, None, 9000, 1, landloom.Execution(4)))
    assert np.unique(sample, axis=1).shape == (2, 9000)
    assert sample.min() > 0
    _, counts = np.unique((sample - 1) // 256, axis=1, return_counts=True)
    assert counts == pytest.approx([500] * 18, rel=0.2)
    quarters = np.unique((sample - 1) // 1024, axis=1, return_counts=True)[1]
    assert quarters == pytest.approx([3000, 1500, 3000, 1500], abs=600)
    assert not np.array_equal(sample, pixels.draw_pixels(image, None, 9000, 2, ONE))


def test_an_area_is_all_that_is_sampled_and_mapped(scene, tmp_path):
    area = synthetic.frame([("", synthetic.box(20, 10, 60, 50))])
    result = cluster(scene, 2, tmp_path / "map.tif", area=area, confidence=tmp_path / "c.tif")
    assert np.array_equal(read_raster(result.path), RANKS[synthetic.truth()][10:50, 20:60] - 1)
    assert read_raster(tmp_path / "c.tif").min() == 100


def test_too_few_different_values_give_fewer_clusters(tmp_path):
    scene = write_raster(tmp_path / "flat.tif", synthetic.imagery(synthetic.truth(), noise=0))
    for method in ("kmeans", "isodata"):
        result = cluster(scene, 6, tmp_path / f"{method}.tif", method=method)
        assert result.pixels == {1: 3600, 2: 3600, 3: 3600}
        assert any("only 3 different" in note for note in result.notes)
    assert count_clusters(scene, range(2, 7)).recommended == 3


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (1, {}, "from 2 to 250"),
        (2.5, {}, "whole number"),
        (3, {"method": "dbscan"}, "kmeans or isodata"),
        (3, {"split": 1}, "Add --method isodata"),
        (3, {"method": "isodata", "merge": -1}, "0 or more"),
        (9, {"method": "isodata", "max_clusters": 4}, "from 9 to"),
        (3, {"max_pixels": 20_000_000}, "Give --max-pixels"),
        (3, {"legend": "ipcc"}, "Give --names"),
        (3, {"names": {4: "sand"}}, "from 1 to 3"),
        (3, {"trees": 4}, "no option trees"),
    ],
)
def test_bad_settings_are_refused_and_nothing_is_written(scene, tmp_path, count, options, message):
    with pytest.raises(LandloomError, match=message):
        cluster(scene, count, tmp_path / "map.tif", **options)
    assert [*tmp_path.iterdir()] == [scene]


@pytest.mark.parametrize(("value", "message"), [(0, "No pixel"), (7, "are alike")])
def test_an_empty_or_flat_image_is_refused(tmp_path, value, message):
    scene = write_raster(tmp_path / "flat.tif", np.full((3, 20, 20), value, "u1"), nodata=0)
    with pytest.raises(LandloomError, match=message):
        cluster(scene, 3, tmp_path / "map.tif")


def test_the_saved_model_predicts_the_same_map_with_its_features(scene, tmp_path):
    first = cluster(scene, 7, tmp_path / "a.tif", features="ndvi", save_model=tmp_path / "m")
    second = landloom.predict(scene, tmp_path / "m", tmp_path / "b.tif")
    assert np.array_equal(read_raster(first.path), read_raster(second.path))
    assert second.model.legend == first.legend


def test_the_commands_count_cluster_and_name(command, scene, tmp_path):
    advice = json.loads(command("cluster", scene, "--clusters", "2-6", "--json").stdout)
    assert advice["recommended"] == 3
    assert "writes nothing" in command("cluster", scene, "--clusters", "2-6", "-o", "m.tif").stderr
    done = command("cluster", scene, "--clusters", 3, "-o", "map.tif", "--table", "table.csv")
    assert done.stdout.splitlines()[1].split()[:3] == ["1", "3,600", "33.3%"]
    table = pd.read_csv(tmp_path / "table.csv")
    assert table["mean_B08"].tolist() == pytest.approx([150, 3400, 2600], abs=3)
    table.assign(name=["Water", "Land", "Land"]).to_csv(tmp_path / "table.csv", index=False)
    done = command("name", "map.tif", "--names", "table.csv", "-o", "named.tif", "--json")
    assert json.loads(done.stdout)["classes"] == [
        {"code": 1, "name": "Land", "pixels": 7200},
        {"code": 2, "name": "Water", "pixels": 3600},
    ]
