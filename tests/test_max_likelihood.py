import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from landloom.classifiers.gaussians import fit_signatures
from landloom.classifiers.methods import MaxLikelihood


def gaussian_classes(counts, bands=5, gap=1.0, seed=0):
    random = np.random.default_rng(seed)
    parts = [
        random.normal(size=(count, bands)) @ random.normal(size=(bands, bands))
        + gap * random.normal(size=bands)
        for count in counts
    ]
    return (1000 + 100 * np.vstack(parts)).round().astype("float32"), np.repeat(
        range(len(counts)), counts
    )


@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_it_is_the_textbook_rule_with_equal_priors(dtype):
    values, labels = gaussian_classes([60, 400, 1003])
    members = [values[labels == label].astype(float) for label in range(3)]
    logs = np.array([multivariate_normal(m.mean(0), np.cov(m.T)).logpdf(values) for m in members])
    rule = MaxLikelihood().fit(values, labels).rule_
    pixels = np.ascontiguousarray(values.T, dtype)
    winners, probabilities = rule.decide(pixels, np.ones(len(values), bool), probabilities=True)
    np.testing.assert_array_equal(winners, logs.argmax(axis=0))
    np.testing.assert_allclose(probabilities, softmax(logs, axis=0), atol=1e-5)


def test_collinear_constant_and_rescaled_bands_change_nothing():
    values, labels = gaussian_classes([100, 100, 100])
    more = np.column_stack(
        [
            values * [1, 2.0**-20, 1, 1024, 1],
            values[:, 0] + values[:, 2],
            values[:, 4],
            np.full(300, 0.1),
        ]
    )
    expected = MaxLikelihood().fit(values, labels).predict(values)
    np.testing.assert_array_equal(MaxLikelihood().fit(more, labels).predict(more), expected)


@pytest.mark.parametrize("few", [1, 2, 4])
def test_classes_with_fewer_pixels_than_bands_are_named_and_still_found(few):
    values, labels = gaussian_classes([200, 200, 200], bands=9, gap=15)
    kept = (labels < 2) | (np.arange(600) >= 600 - few)
    method = MaxLikelihood().fit(values[kept], labels[kept])
    assert method.weak_classes_.tolist() == [2]
    assert method.score(values, labels) > 0.97


def test_one_pixel_a_class_and_identical_pixels_work():
    values = np.array([[1, 2, 3], [9, 8, 7]], "float32")
    assert MaxLikelihood().fit(values, ["a", "b"]).predict(values + 1).tolist() == ["a", "b"]
    flat = MaxLikelihood().fit(np.ones((4, 3)), [0, 0, 1, 1])
    np.testing.assert_allclose(flat.predict_proba(values), 0.5)


def test_separability_of_two_unit_normals_two_apart():
    spread = np.random.default_rng(0).normal(size=500)
    spread = (spread - spread.mean()) / spread.std(ddof=1)
    signatures = fit_signatures(np.append(spread, spread + 2)[:, None], np.repeat([0, 1], 500))
    # The Bhattacharyya distance is 2² / 8.
    np.testing.assert_allclose(signatures.separability(), 2 * (1 - np.exp(-0.5)) * (1 - np.eye(2)))
