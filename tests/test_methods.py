"""What every method does, and the simple ones against scikit-learn or plain NumPy."""

import itertools
import json

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator
from synthetic import blobs, imagery, read_raster, truth, write_raster

import landloom
from landloom.classifiers.methods import METHODS, make_method
from landloom.classifiers.methods.cart import pruned_errors
from landloom.classifiers.methods.slicing import best_breaks
from landloom.errors import ModelError, OptionError
from landloom.reports.tree_diagram import MOST_ROWS, lay_out


def problem(count=3_000, seed=0):
    """Classes that overlap, in bands of different units; and as many pixels that are new."""
    values, labels = blobs(2 * count, 4, 5, spread=0.9, seed=seed)
    values = ((values + 6) * [100, 300, 900, 200, 50]).astype("float32")
    return values[:count], labels[:count], values[count:]


@pytest.mark.parametrize("name", METHODS)
def test_methods_are_scikit_learn_estimators(name):
    quick = {"forest": {"trees": 10}, "neural": {"epochs": 12}, "boosting": {"rounds": 10}}
    method = make_method(name, **quick.get(name, {}))
    results = check_estimator(method, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("unscaled", [False, True])
def test_minimum_distance_is_the_nearest_centroid(unscaled):
    values, labels, new = problem()
    peer = make_pipeline(StandardScaler(with_std=not unscaled), NearestCentroid())
    ours = make_method("min-distance", unscaled=unscaled).fit(values, labels)
    np.testing.assert_array_equal(ours.predict(new), peer.fit(values, labels).predict(new))


def test_the_spectral_angle_is_the_smallest_and_ignores_brightness():
    values, labels, new = problem()
    means = np.array([values[labels == n].mean(axis=0, dtype=float) for n in range(4)])
    cosines = new @ means.T / np.outer(*(np.linalg.norm(own, axis=1) for own in (new, means)))
    ours = make_method("spectral-angle").fit(values, labels)
    np.testing.assert_array_equal(ours.predict(new), np.arccos(cosines).argmin(axis=1))
    np.testing.assert_allclose(ours.predict_proba(new / 4), ours.predict_proba(new), atol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_breaks_are_the_best_of_all_that_there_are(seed):
    random = np.random.default_rng(seed)
    ranks = np.append(range(4), random.integers(4, size=30))
    values = (ranks * seed / 4 + random.normal(size=34)).round().astype("float32")

    def score(breaks):
        right = np.searchsorted(breaks, values) == ranks
        return np.mean([right[ranks == rank].mean() for rank in range(4)])

    breaks, found = best_breaks(values, ranks)
    every = itertools.combinations_with_replacement([-99, *np.unique(values)], 3)
    assert found == pytest.approx(score(breaks)) == pytest.approx(max(map(score, every)))


def test_slicing_takes_a_named_band_and_given_breaks(tmp_path, scene, labels, command):
    line = ["classify", scene, "--labels", labels, "--method", "slice", "-o", "m.tif", "--json"]
    done = command(*line, "--band", "b08", "--breaks", "1000,3000")
    assert "Sliced B08: water up to 1000, crop up to 3000, forest above." in done.stderr
    assert json.loads(done.stdout)["method"] == "slice"
    np.testing.assert_array_equal(read_raster(tmp_path / "m.tif"), truth())
    assert "Give 2 breaks" in command(*line, "--overwrite", "--breaks", "5").stderr


def test_cart_is_scikit_learns_tree_with_its_probabilities():
    values, labels, new = problem()
    peer = DecisionTreeClassifier(min_samples_leaf=20, random_state=0).fit(values, labels)
    ours = make_method("cart").fit(values, labels)
    np.testing.assert_array_equal(ours.predict(new), peer.predict(new))
    np.testing.assert_allclose(ours.predict_proba(new), peer.predict_proba(new), atol=1e-6)


def test_pruning_in_one_pass_errs_as_trees_that_are_grown_for_each_alpha():
    values, labels, _ = problem(1_200)
    alphas, seen, unseen = np.geomspace(3e-4, 0.1, 9), slice(800), slice(800, None)

    def grown(alpha):
        tree = DecisionTreeClassifier(ccp_alpha=alpha, random_state=0)
        return tree.fit(values[seen], labels[seen])

    wanted = [np.sum(grown(alpha).predict(values[unseen]) != labels[unseen]) for alpha in alphas]
    assert pruned_errors(grown(0), values[unseen], labels[unseen], alphas).tolist() == wanted


def test_pruning_finds_the_one_true_split_among_noise():
    random = np.random.default_rng(0)
    values = random.normal(size=(2_000, 4))
    labels = (values[:, 2] > 0) ^ (random.random(2_000) < 0.15)
    assert make_method("cart", min_leaf=1).fit(values, labels).leaves_ > 200
    assert make_method("cart", prune=True).fit(values, labels).leaves_ == 2


def test_components_are_those_of_the_standardised_bands_and_are_saved(tmp_path, scene, labels):
    values, codes, new = problem()
    peer = make_pipeline(StandardScaler(), PCA(2), NearestCentroid()).fit(values, codes)
    ours = make_method("min-distance", unscaled=True, components=2).fit(values, codes)
    np.testing.assert_array_equal(ours.predict(new), peer.predict(new))
    model = landloom.train(scene, labels, tmp_path / "m", method="cart", components=2)
    assert model.training["settings"]["components"] == 2
    mapped = landloom.predict(scene, tmp_path / "m", tmp_path / "m.tif")
    np.testing.assert_array_equal(read_raster(mapped.path), truth())


def test_any_scikit_learn_classifier_maps_and_reports_but_is_not_saved(tmp_path, scene, labels):
    files = {"confidence": tmp_path / "c.tif", "report": tmp_path / "r.html"}
    result = landloom.classify(scene, labels, tmp_path / "m.tif", method=GaussianNB(), **files)
    np.testing.assert_array_equal(read_raster(result.path), truth())
    assert result.model.method == "GaussianNB"
    with pytest.raises(ModelError, match="holds no code"):
        result.model.save(tmp_path / "m")
    assert not (tmp_path / "m").exists()


def test_a_setting_of_another_method_is_refused(scene, labels):
    with pytest.raises(OptionError, match="no option trees for cart, whose settings are min_leaf"):
        landloom.train(scene, labels, method="cart", trees=5)


@pytest.mark.parametrize("priors", ["training", {0: 1, 1: 8, 2: 0.5, 3: 0.5}])
def test_priors_weigh_the_densities(priors):
    values, labels, new = problem()
    values, labels = (
        values[(labels > 0) | (np.arange(3_000) < 600)],
        labels[(labels > 0) | (np.arange(3_000) < 600)],
    )
    weights = np.bincount(labels) if priors == "training" else list(priors.values())
    members = [values[labels == n].astype(float) for n in range(4)]
    densities = np.array([multivariate_normal(m.mean(0), np.cov(m.T)).pdf(new) for m in members]).T
    ours = make_method("max-likelihood", priors=priors).fit(values, labels).predict_proba(new)
    np.testing.assert_allclose(
        ours, densities * weights / (densities @ weights)[:, None], atol=1e-5
    )


@pytest.mark.parametrize("components", [None, 4])
def test_rejection_takes_its_share_of_true_pixels_and_all_of_a_stranger(
    tmp_path, labels, components
):
    values = imagery(truth())
    values[:, 85:] = 9_000
    files = {"confidence": tmp_path / "c.tif", "report": tmp_path / "r.html"}
    settings = {"method": "max-likelihood", "reject": 0.05, "components": components}
    scene = write_raster(tmp_path / "a.tif", values)
    result = landloom.classify(scene, labels, tmp_path / "m.tif", **settings, **files)
    rejected = read_raster(result.path) == 4
    assert rejected[85:].all()
    assert rejected[:85].mean() == pytest.approx(0.05, abs=0.012)
    assert (read_raster(files["confidence"])[rejected] == 0).all()
    assert landloom.open_map(result.path).known[4].name == "Unclassified"
    assert result.pixels[4] == rejected.sum()
    assert "Unclassified" in files["report"].read_text("utf-8")


def test_a_large_tree_is_drawn_with_every_leaf_and_pixel_accounted_for():
    values, labels, _ = problem()
    tree = make_method("cart", min_leaf=2).fit(values, labels)
    nodes = lay_out(tree.rule_, list("abcde"))
    ends = [node for node in nodes if not node.children]
    assert [node.row for node in ends] == list(range(MOST_ROWS))
    assert sum(node.hidden or 1 for node in ends) == tree.leaves_ > MOST_ROWS
    assert sum(node.pixels for node in ends) == nodes[-1].pixels == len(labels)


@pytest.mark.parametrize("more", [[], ["--tune", "--components", "3"]])
def test_priors_are_given_by_name_and_a_map_with_rejects_can_be_sampled(
    scene, labels, command, more
):
    line = [
        "classify",
        scene,
        "--labels",
        labels,
        "--method",
        "max-likelihood",
        *more,
        "-o",
        "m.tif",
    ]
    assert "a weight above 0 for every class" in command(*line, "--priors", "crop=1").stderr
    settings = ["--priors", "Crop=1, forest=2,water=3", "--reject", "0.1", "--validate"]
    done = command(*line, *settings, "--probabilities", "p.tif")
    assert "Unclassified" in done.stdout, done.stderr
    done = command("sample", "m.tif", "--size", "200", "-o", "s.gpkg")
    assert done.returncode == 0, done.stderr
