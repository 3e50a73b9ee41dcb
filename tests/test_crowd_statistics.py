"""Published answers for the statistics that crowds are judged by."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import landloom
from landloom.crowd import fleiss_kappa, krippendorff_alpha, rates, regression
from landloom.crowd.dawid_skene import dawid_skene
from landloom.crowd.trends import Scale
from landloom.crowd.votes import Votes


@pytest.fixture
def example(data):
    return lambda name: json.loads((data / "worked-examples" / name / "example.json").read_text())


@pytest.mark.parametrize("name", ["ex1", "ex2", "ex3", "ex4", "ex5"])
@pytest.mark.parametrize("method", ["OLS", "MA", "SMA"])
def test_lmodel2(example, name, method):
    known = example("lmodel2")
    fit = {
        "OLS": regression.least_squares,
        "MA": regression.major_axis,
        "SMA": regression.standard_major_axis,
    }
    line, expected = fit[method](**known["inputs"][name]), known["expected"]
    assert [line.intercept, line.slope] == pytest.approx(
        expected[f"{name}_{method}_intercept_slope"], abs=1e-5
    )
    if (name, method) == ("ex5", "MA"):
        assert line.slope_interval is None
        return
    assert line.slope_interval == pytest.approx(
        sorted(expected[f"{name}_{method}_slope_ci"]), abs=1e-5
    )
    assert line.intercept_interval == pytest.approx(
        sorted(expected[f"{name}_{method}_intercept_ci"]), abs=1e-5
    )
    assert line.p == pytest.approx(stats.pearsonr(*known["inputs"][name].values()).pvalue)


def test_engel(example):
    known = example("engel_quantreg")
    x, y, quantiles = (np.array(known["inputs"][key]) for key in ("income", "foodexp", "taus"))
    lines = [regression.quantile_line(x, y, own) for own in quantiles]
    assert [line.slope for line in lines] == pytest.approx(known["expected"]["slopes"], abs=5e-4)
    at_mean = [line.intercept + line.slope * x.mean() for line in lines]
    assert at_mean == pytest.approx(known["expected"]["intercepts_at_mean_income"], abs=5e-4)
    intercept, slope = known["expected"]["median_intercept_slope"]
    assert lines[2].r2 == pytest.approx(
        1 - abs(y - intercept - slope * x).sum() / abs(y - np.median(y)).sum()
    )


@pytest.mark.parametrize("name", ["fleiss1971", "wikipedia"])
def test_fleiss(example, name):
    known = example("fleiss_kappa")
    kappa = fleiss_kappa(known["inputs"][f"{name}_counts"])
    assert kappa.estimate == pytest.approx(known["recomputed"][name])
    assert kappa.low < kappa.estimate < kappa.high


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval", "ratio"])
def test_krippendorff(example, scale):
    known = example("krippendorff_alpha")
    units = known["inputs"]["units_by_observers"]
    counts = [[unit.count(value) for value in range(1, 6)] for unit in units]
    assert krippendorff_alpha(counts, scale).estimate == pytest.approx(known["recomputed"][scale])
    nominal = landloom.volunteers(
        pd.DataFrame(units, columns=list("abcd")).rename_axis("task")
    ).facts["agreement"]
    assert nominal["krippendorff_alpha"]["estimate"] == pytest.approx(
        known["recomputed"]["nominal"]
    )


def test_dawid_and_skenes_anaesthetists(example, data):
    known, path = example("dawid_skene1979"), data / "worked-examples/dawid_skene1979/ratings.csv"
    votes = Votes(landloom.read_ratings(path), "each")
    fit, found = dawid_skene(votes), np.zeros((5, 4, 4))
    found[votes.person, :, votes.answer] = fit.rates.T
    assert fit.prevalence == pytest.approx(known["expected"]["class_marginals"], abs=0.005)
    np.testing.assert_allclose(
        found[:4], known["recomputed"]["error_rates_observers_1_to_4"], atol=1e-3
    )
    labels = landloom.consensus(path, method="dawid-skene", repeats="each").labels
    posterior = np.array(known["recomputed"]["posterior"])
    assert labels["label"].tolist() == (posterior.argmax(axis=1) + 1).tolist()
    np.testing.assert_allclose(labels["confidence"], posterior.max(axis=1), atol=1e-3)


@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.integers(0, 3), st.sampled_from(["a", "b", "c", "maybe"])),
        max_size=40,
    )
)
def test_the_kernels_agree_with_numpy(rows):
    ratings = landloom.read_ratings(
        pd.DataFrame([(0, 0, "a"), *rows], columns=["task", "person", "label"])
    )
    votes, named = Votes(ratings), ratings.rows.query("answer >= 0")
    weights = 1 / named.groupby(["task", "person"])["answer"].transform("size")
    matrix = np.zeros((votes.tasks, votes.people, votes.classes))
    np.add.at(matrix, tuple(named[["task", "person", "answer"]].to_numpy().T), weights)
    matrix, random = matrix[:, votes.person, votes.answer], np.random.default_rng(0)
    table, shares = random.random((3, len(votes.person))), random.random((3, votes.tasks))
    np.testing.assert_allclose(votes.gather(table), table @ matrix.T, rtol=1e-6)
    np.testing.assert_allclose(votes.scatter(shares), shares @ matrix, rtol=1e-6)


def test_intervals_and_tests_agree_with_scipy():
    assert rates.rate(7, 20)[1:] == pytest.approx(
        stats.binomtest(7, 20).proportion_ci(method="wilson")
    )
    assert rates.sign_test(30, 18) == pytest.approx(stats.binomtest(30, 48).pvalue)
    assert rates.sign_test(20_974, 17_370) < 1e-50  # the study's 54.7% of 38,344 changes
    groups = [np.random.default_rng(n).normal(n / 9, n, 4 * n) for n in (1, 2, 3)]
    names = pd.Series(np.repeat(list("abc"), [4, 8, 12]))
    assert rates.welch_test(pd.Series(np.concatenate(groups)), names) == pytest.approx(
        stats.f_oneway(*groups, equal_var=False).pvalue
    )


def test_crossed_intervals_cover_where_people_and_tasks_both_vary():
    random, (people, tasks), covered = (
        np.random.default_rng(0),
        np.indices((15, 40)).reshape(2, -1),
        [],
    )
    for _ in range(600):
        chance = 0.7 + random.uniform(-0.1, 0.1, 15)[people] + random.uniform(-0.2, 0.2, 40)[tasks]
        figure = rates.crossed_rate(random.random(600) < chance, people, tasks)
        covered.append(figure.low <= 0.7 <= figure.high)
    assert 0.93 < np.mean(covered) < 0.99


def test_half_the_smallest_value_makes_room_for_zeros():
    assert Scale.fit("log", np.array([0, 0.02, 0.5])).offset == 0.01
    assert Scale.fit("log", np.array([0.02, 0.5])).offset == 0
    scale = Scale.fit("logit", shares := np.array([0.5, 0.9, 1]))
    assert scale.offset == pytest.approx(0.05)
    np.testing.assert_allclose(scale.back(scale.forward(shares)), shares)
