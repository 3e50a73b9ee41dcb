import numpy as np
import pytest
from scipy.stats import beta, binom

from landloom.accuracy.estimators import Corner, Design
from landloom.accuracy.figures import Observations, class_figures, overall_figures

EITHER = [Corner(1, 1), Corner(0, 1)]


def proportions(size):
    """The interval for every possible count among some points."""
    hits = 1.0 * (np.arange(size)[:, None] < np.arange(size + 1))
    design = Design(np.zeros(size, int), np.ones(size), np.ones(size), np.zeros(1))
    return design.ratio(hits, np.ones((size, 1)), EITHER, textbook=False)


@pytest.mark.parametrize("size", [2, 10, 30, 50, 300])
def test_a_proportions_interval_covers_whatever_the_truth(size):
    _, _, low, high = proportions(size)
    truths = np.linspace(0.001, 0.999, 999)[:, None]
    covered = (
        binom.pmf(np.arange(size + 1), size, truths) * ((low <= truths) & (truths <= high))
    ).sum(axis=1)
    assert covered.min() > 0.93
    assert (low[0], high[-1]) == (0, 1)


def test_it_is_close_to_clopper_and_pearsons():
    _, _, low, high = proportions(100)
    hits = np.arange(5, 96)
    np.testing.assert_allclose(low[hits], beta.ppf(0.025, hits, 101 - hits), atol=0.006)
    np.testing.assert_allclose(high[hits], beta.ppf(0.975, hits + 1, 100 - hits), atol=0.006)


def test_a_sample_with_no_errors_claims_no_certainty():
    marks = np.eye(2)
    design = Design(np.arange(2), np.ones(2), np.full(2, 30.0), np.zeros(2))
    found = overall_figures(Observations((1, 2), marks, marks, design, marks > 0))
    doubt = 1 - found["overall_accuracy"].low[0]
    assert doubt == pytest.approx(3 / 60, rel=0.15)
    assert found["kappa"].low[0] == pytest.approx(1 - 2 * doubt)
    assert found["allocation_disagreement"].high[0] == pytest.approx(doubt)


def test_a_rare_class_hidden_in_a_large_stratum_is_covered_where_the_textbook_fails():
    areas, sizes, marks = np.array([0.8, 0.19, 0.01]), np.array([300, 100, 40]), np.eye(3)
    confusion = np.array([[0.955, 0.04, 0.005], [0.1, 0.9, 0], [0.15, 0.05, 0.8]])
    cells = areas[:, None] * confusion
    truths = {
        "share": cells.sum(0),
        "users_accuracy": np.diag(confusion),
        "producers_accuracy": np.diag(cells) / cells.sum(0),
    }
    random, held, textbook, totals = np.random.default_rng(0), [], [], []
    for _ in range(600):
        counts = random.multinomial(sizes, confusion)
        rows, columns = np.nonzero(counts)
        design = Design(rows, (areas / sizes)[rows], 1.0 * counts[rows, columns], np.zeros(3))
        sample = Observations((1, 2, 3), marks[rows], marks[columns], design, marks > 0)
        found, overall = class_figures(sample), overall_figures(sample, textbook=True)
        held.append(
            [(found[k].low <= truth) & (truth <= found[k].high) for k, truth in truths.items()]
        )
        textbook.append(abs(found["share"].estimate - truths["share"]) <= 1.96 * found["share"].se)
        totals.append(
            [np.ravel(overall[k][:2]) for k in ("kappa", "allocation_disagreement")]
            + [(found["f1"].estimate[0], found["f1"].se[0])]
        )
    assert np.mean(held, axis=0).min() > 0.93
    assert np.mean(textbook, axis=0)[2] < 0.88
    estimates, errors = np.transpose(totals)
    np.testing.assert_allclose(
        np.sqrt(np.mean(errors**2, axis=1))[[0, 2]], estimates.std(axis=1)[[0, 2]], rtol=0.1
    )
