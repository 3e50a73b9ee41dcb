import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.ensemble import RandomForestClassifier

from landloom.classifiers import trees
from landloom.classifiers.methods import Forest
from landloom.classifiers.ranks import Ranker
from landloom.classifiers.similarity import similar_together


def plain_votes(forest, values):
    """The NumPy twin of the kernel: (classes, pixels)."""
    ballots = np.array([tree.predict(values) for tree in forest])
    return np.array([(ballots == label).sum(axis=0) for label in range(forest.n_classes_)])


def noisy_problem(dtype, bands, classes, count=1500, seed=0):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        values = random.standard_cauchy((count + 3001, bands)).astype(dtype)
    else:
        limits = np.iinfo(dtype)
        values = random.integers(limits.min, limits.max, (count + 3001, bands), dtype, True)
    order = np.argsort(np.argsort(values[:count, 0]))
    labels = (
        order * classes // count + (random.random(count) < 0.3) * random.integers(0, classes, count)
    ) % classes
    return values[:count], labels, values


@pytest.mark.parametrize(
    ("dtype", "bands", "classes", "size", "count"),
    [
        ("uint8", 1, 3, 100, 1500),
        ("int8", 2, 2, 2, 1500),
        ("int16", 6, 7, 100, 1500),
        ("uint16", 10, 40, 31, 1500),
        ("float32", 4, 3, 100, 1500),
        ("float32", 64, 300, 15, 1500),
        ("float32", 200, 2, 1, 1500),
        ("float32", 3, 2, 300, 40),
    ],
)
def test_every_label_is_the_plain_vote_of_scikit_learns_trees(dtype, bands, classes, size, count):
    training, labels, values = noisy_problem(dtype, bands, classes, count)
    votes = plain_votes(RandomForestClassifier(size, random_state=3).fit(training, labels), values)
    rule = Forest(size, random_state=3).fit(training, labels).rule_
    pixels, valid = np.ascontiguousarray(values.T), np.arange(len(values)) % 7 > 0
    np.testing.assert_array_equal(rule.decide(pixels, valid).winners[valid], votes.argmax(0)[valid])
    winners, shares = rule.decide(pixels, valid, probabilities=True)
    np.testing.assert_array_equal(winners[valid], votes.argmax(0)[valid])
    np.testing.assert_allclose(shares[:, valid], votes[:, valid] / size, rtol=1e-6)


def test_values_a_hair_from_a_threshold_go_the_same_way():
    training, labels, _ = noisy_problem("float32", 1, 2, 300)
    forest = RandomForestClassifier(9, random_state=0).fit(training, labels)
    cuts = np.concatenate([tree.tree_.threshold for tree in forest]).astype("float32")
    values = np.concatenate([cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)])[
        :, None
    ]
    ours = Forest(9).fit(training, labels).predict(values)
    np.testing.assert_array_equal(ours, plain_votes(forest, values).argmax(0))


def test_batches_of_trees_and_bands_with_very_many_thresholds_change_nothing(monkeypatch):
    training, labels, values = noisy_problem("float32", 2, 3)
    expected = Forest(20).fit(training, labels).predict_proba(values)
    monkeypatch.setattr("landloom.classifiers.methods.forest._BATCH_BYTES", 400_000)
    monkeypatch.setattr(trees, "MOST_THRESHOLDS", 255)
    np.testing.assert_array_equal(Forest(20).fit(training, labels).predict_proba(values), expected)


def test_trees_that_are_a_single_leaf_still_vote():
    values, labels = np.array([[0.0], [1.0]]), [0, 1]
    votes = plain_votes(RandomForestClassifier(50, random_state=0).fit(values, labels), values)
    np.testing.assert_allclose(Forest(50).fit(values, labels).predict_proba(values), votes.T / 50)


@pytest.mark.parametrize("count", [0, 1, 511, 513])
def test_windows_with_few_or_no_valid_pixels(count):
    training, labels, values = noisy_problem("float32", 3, 3)
    forest = Forest(10).fit(training, labels)
    pixels, valid = np.ascontiguousarray(values.T), np.arange(len(values)) >= len(values) - count
    pixels[:, ~valid] = np.nan
    assert (forest.rule_.decide(pixels, valid).winners == forest.predict(values))[valid].all()


def test_out_of_bag_accuracy_is_scikit_learns():
    training, labels, _ = noisy_problem("float32", 4, 3)
    theirs = RandomForestClassifier(60, oob_score=True, random_state=0).fit(training, labels)
    ours = Forest(60, out_of_bag=True).fit(training, labels)
    assert ours.out_of_bag_accuracy_ == pytest.approx(theirs.oob_score_)


floats = st.floats(width=32, allow_nan=False, allow_infinity=False)


@given(
    arrays("float32", st.integers(1, 300), elements=floats), arrays("float32", 50, elements=floats)
)
def test_ranks_are_those_of_a_binary_search(thresholds, others):
    thresholds = np.unique(thresholds)
    for values in (
        np.concatenate([thresholds, others]),
        np.arange(-(2**15), 2**15, 97, dtype="int16"),
    ):
        ranks = np.empty(len(values), np.uint16)
        Ranker(thresholds).rank(values, ranks)
        np.testing.assert_array_equal(ranks, np.searchsorted(thresholds, values))


def test_sorting_keeps_each_valid_pixel_once_and_brings_like_together():
    random = np.random.default_rng(0)
    ranks, valid = random.integers(0, 1000, (2, 50_000), "uint16"), random.random(50_000) < 0.8
    order = np.argsort(similar_together(ranks, np.ones(2), valid, 512))[: valid.sum()]
    np.testing.assert_array_equal(np.sort(order), np.flatnonzero(valid))
    assert np.abs(np.diff(ranks[:, order].astype(int))).mean() < 333 / 5


@pytest.mark.parametrize(
    "damage",
    [
        lambda rule: {"band": rule.band + 3},
        lambda rule: {"children": np.where(rule.children < 0, -9, rule.children)},
        lambda rule: {"children": np.where(rule.children > 0, 0, rule.children)},
        lambda rule: {"children": rule.children + 10**6},
        lambda rule: {"roots": rule.roots[1:]},
        lambda rule: {"threshold": rule.threshold * np.float32("nan")},
    ],
)
def test_arrays_that_are_not_trees_never_reach_the_kernel(damage):
    rule = Forest(3).fit(*noisy_problem("float32", 3, 3)[:2]).rule_
    with pytest.raises(ValueError, match="do not describe trees"):
        dataclasses.replace(rule, **damage(rule))
