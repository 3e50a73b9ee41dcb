"""Support vector machines, neighbours, networks and boosting, against scikit-learn's own."""

import dataclasses
import functools

import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from synthetic import blobs, read_raster, truth

from landloom import load_model
from landloom.classifiers.methods import make_method, svm
from landloom.classifiers.methods.scaling import standardise
from landloom.errors import OptionError

QUICK = {"svm": {}, "nearest": {}, "neural": {"epochs": 15}, "boosting": {"rounds": 20}}


def problem(classes=4, count=600, bands=5, seed=0):
    """Classes that overlap, in bands of different units; and 3,001 pixels that are new."""
    values, labels = blobs(count + 3_001, classes, bands, spread=0.9, seed=seed)
    values = ((values + 9) * np.resize([100, 300, 900, 200, 50], bands)).astype("float32")
    return values[:count], labels[:count], values[count:], labels[count:]


@functools.cache
def fitted(name):
    return make_method(name, **QUICK[name]).fit(*problem()[:2])


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("scheme", svm.SCHEMES)
@pytest.mark.parametrize("kernel", ["linear", "polynomial", "rbf", "sigmoid"])
def test_machines_label_as_scikit_learns(kernel, scheme, classes):
    values, labels, new, _ = problem(classes, 200)
    (centre, scale), standard = standardise(values)
    peer = SVC(C=3, kernel=kernel.removesuffix("nomial"), gamma=0.15, degree=4, coef0=-0.3)
    peer = OneVsRestClassifier(peer) if scheme == "one-against-rest" else peer
    settings = {"cost": 3, "gamma": 0.15, "degree": 4, "bias": -0.3}
    ours = make_method("svm", kernel=kernel, scheme=scheme, **settings).fit(values, labels)
    found, wanted = ours.predict(new), peer.fit(standard, labels).predict((new - centre) * scale)
    assert np.sum(found != wanted) <= 1  # a near-tie in float32
    np.testing.assert_array_equal(ours.predict_proba(new).argmax(axis=1), found)


def test_machines_learn_from_a_sample_that_keeps_a_rare_class_and_say_so():
    values, labels, _, _ = problem(2, 4_000)
    labels[:30] = 2
    kept = np.bincount(labels[svm.thin(labels, 500, np.random.RandomState(0))])
    assert kept.tolist() == [248, 248, 30]
    (remark,) = make_method("svm", svm_pixels=500).fit(values, labels).remarks(str, "abcde")
    assert "a sample of 526 of the 4,000 pixels" in remark


def test_a_solver_that_does_not_settle_is_stopped_with_a_remark():
    method = make_method("svm", kernel="linear", cost=1e6).fit(*problem(2, 150, 1)[:2])
    assert "stopped before it settled" in method.remarks(str, "a")[0]


@pytest.mark.parametrize(
    ("classes", "count", "bands", "neighbours"),
    [(2, 9, 1, 9), (3, 17, 2, 1), (4, 5_000, 5, 5), (40, 999, 30, 4), (3, 2_000, 3, 50)],
)
def test_neighbours_vote_as_scikit_learns(classes, count, bands, neighbours):
    values, labels, new, _ = problem(classes, count, bands)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(neighbours)).fit(values, labels)
    ours = make_method("nearest", neighbours=neighbours).fit(values, labels)
    shares = ours.predict_proba(new)
    assert np.sum(abs(shares - peer.predict_proba(new)).max(axis=1) > 1e-6) <= 2  # near-ties
    assert np.sum(ours.predict(new) != peer.predict(new)) <= 1
    np.testing.assert_array_equal(shares.argmax(axis=1), ours.predict(new))


@pytest.mark.parametrize("neighbours", [1, 6, 40])
def test_cells_of_one_class_are_passed_over_only_where_they_change_no_vote(neighbours):
    random = np.random.default_rng(neighbours)
    values, new = random.random((4_000, 2)), random.uniform(-0.5, 1.5, (20_000, 2))
    labels = (values * 3).astype(int).sum(axis=1) % 2 ^ (random.random(4_000) < 0.01)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(neighbours)).fit(values, labels)
    ours = make_method("nearest", neighbours=neighbours).fit(values, labels)
    assert np.sum(abs(ours.predict_proba(new) - peer.predict_proba(new))[:, 0] > 1e-6) <= 2


def test_equally_near_neighbours_are_chosen_alike_in_any_company():
    random = np.random.default_rng(0)
    values, new = random.integers(6, size=(2, 3_000, 3))
    ours = make_method("nearest").fit(values, random.integers(4, size=3_000))
    apart = np.concatenate([ours.predict(part) for part in np.array_split(new, 77)])
    np.testing.assert_array_equal(ours.predict(new), apart)


def test_a_class_too_small_to_win_a_vote_is_named_or_allowed_for():
    values, labels = np.arange(22.0)[:, None] ** 2, np.repeat([7, 9], [20, 2])
    assert make_method("nearest").fit(values, labels).predict([[441]]) == [9]
    outvoted = make_method("nearest", neighbours=5).fit(values, labels)
    assert outvoted.remarks(str, "a")[0].startswith("Too few pixels of 9 for a majority of 5")


@pytest.mark.parametrize(("classes", "layers"), [(2, 1), (5, 1), (4, 3)])
def test_the_network_computes_what_scikit_learn_trained(classes, layers):
    values, labels, new, _ = problem(classes)
    ours = make_method("neural", hidden_layers=layers, neurons=19, epochs=8).fit(values, labels)
    standard = StandardScaler().fit(values).transform(new)
    np.testing.assert_array_equal(ours.predict(new), ours.network_.predict(standard))
    wanted = ours.network_.predict_proba(standard)
    np.testing.assert_allclose(ours.predict_proba(new), wanted, atol=1e-4)


@pytest.mark.parametrize(("classes", "leaves"), [(2, 31), (3, 2), (7, 100)])
def test_boosted_trees_sum_as_scikit_learns(classes, leaves):
    values, labels, new, _ = problem(classes)
    ours = make_method("boosting", rounds=17, leaves=leaves, min_leaf=2).fit(values, labels)
    new = np.vstack([new, values, np.repeat(ours.rule_.trees.threshold[:, None], 5, axis=1)])
    np.testing.assert_array_equal(ours.predict(new), ours.booster_.predict(new))
    np.testing.assert_allclose(ours.predict_proba(new), ours.booster_.predict_proba(new), atol=1e-5)


@pytest.mark.parametrize("name", QUICK)
def test_confidence_is_near_the_share_that_is_right(name):
    _, _, new, labels = problem()
    shares = fitted(name).predict_proba(new)
    right = np.mean(shares.argmax(axis=1) == labels)
    assert right > 0.7
    assert shares.max(axis=1).mean() == pytest.approx(right, abs=0.07)


@pytest.mark.parametrize("name", QUICK)
def test_a_pixels_result_does_not_depend_on_its_window_type_or_invalid_neighbours(name):
    rule, pixels = fitted(name).rule_, np.array(problem()[2].T, "uint16", order="C")
    whole = rule.decide(pixels, np.ones(3_001, bool), probabilities=True)
    valid = (np.random.default_rng(0).random(2_000) < 0.6) & (np.arange(2_000) > 300)
    holed = np.where(valid, pixels[:, 7:2_007], np.resize([np.nan, -np.inf, 3e38], 2_000))
    part = rule.decide(holed.astype("float32"), valid, probabilities=True)
    for found, wanted in zip(part, whole, strict=True):
        np.testing.assert_array_equal(found[..., valid], wanted[..., 7:2_007][..., valid])
    assert np.isfinite(part.probabilities).all()
    assert len(rule.decide(pixels, np.zeros(3_001, bool)).winners) == 3_001


@pytest.mark.parametrize("name", QUICK)
def test_arrays_that_would_lead_a_kernel_astray_are_refused(name):
    rule = getattr(fitted(name).rule_, "inner", fitted(name).rule_)
    for key, array in vars(rule).items():
        if isinstance(array, np.ndarray):
            stray = array + 70_000 if array.dtype.kind == "i" else array * np.nan
            for damaged in (array[:-1], array.astype(float), stray):
                with pytest.raises(ValueError, match=r"do not describe|unpack"):
                    dataclasses.replace(rule, **{key: damaged})


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("svm", {"kernel": "radial"}, "no kernel 'radial'. There are linear, polynomial"),
        ("svm", {"scheme": "all"}, "no scheme 'all'"),
        ("svm", {"cost": 0}, "The cost must be from"),
        ("svm", {"svm_pixels": 10**6}, "must be from 10 to 50,000"),
        ("svm", {"kernel": "polynomial", "gamma": 1e4, "degree": 10}, "Lower --gamma or --degree"),
        ("nearest", {"neighbours": 0}, "neighbours must be from 1 to 200"),
        ("neural", {"neurons": 1_024, "hidden_layers": 8, "epochs": 9_000}, "would take too long"),
        ("boosting", {"rounds": 5_000}, "1 to 2,500 rounds for 4 classes"),
    ],
)
def test_bad_settings_are_refused_with_the_remedy(name, settings, message):
    with pytest.raises(OptionError, match=message):
        make_method(name, **settings).fit(*problem()[:2])


@pytest.mark.parametrize(
    "line",
    [
        "svm --kernel polynomial --cost 5 --gamma 0.5 --degree 2 --bias 2 --svm-pixels 900",
        "nearest --neighbours 3",
        "neural --neurons 12 --hidden-layers 2 --epochs 30 --decay 0.01",
        "boosting --rounds 9 --learning-rate 0.3 --leaves 5 --min-leaf 4",
    ],
    ids=lambda line: line.split()[0],
)
def test_options_reach_a_saved_model_that_maps_the_scene(line, tmp_path, scene, labels, command):
    name, *options = line.split()
    command("train", scene, "--labels", labels, "--method", name, *options, "-o", "m")
    kept = load_model(tmp_path / "m").training["settings"]
    for option, value in zip(options[::2], options[1::2], strict=True):
        assert str(kept[option[2:].replace("-", "_")]).removesuffix(".0") == value
    command("predict", scene, "--model", "m", "-o", "m.tif", "--confidence", "c.tif")
    np.testing.assert_array_equal(read_raster(tmp_path / "m.tif"), truth())
