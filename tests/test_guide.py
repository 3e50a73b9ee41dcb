import numpy as np
import pytest
from scipy.stats import binom, binomtest
from sklearn.datasets import load_digits, make_circles
from synthetic import blobs

from landloom.errors import LabelError, OptionError
from landloom.manifold import Guide
from landloom.manifold.clusters import diverse
from landloom.project.spot_checks import interval


def taught(vectors, truth, batches, seed=0):
    guide = Guide(vectors, seed)
    for size in batches:
        rows = guide.ask(size)
        guide.tell(rows, truth[rows])
    return guide


def test_on_handwritten_digits_its_questions_beat_random_ones():
    digits, truth = load_digits(return_X_y=True)
    asked = (taught(digits, truth, [30, 30, 40]).predict() == truth).mean()
    blind, rows = Guide(digits), np.random.default_rng(0).choice(len(truth), 100, replace=False)
    blind.tell(rows, truth[rows])
    assert asked > 0.96
    assert 1 - asked < (blind.predict() != truth).mean() / 2


def test_short_vectors_may_have_curved_borders():
    rings, truth = make_circles(1_000, noise=0.05, factor=0.5, random_state=0)
    assert (taught(rings, truth, [20, 20]).predict() == truth).mean() > 0.98


def test_it_never_asks_twice_keeps_answers_and_runs_out():
    vectors, kinds = blobs(50)
    guide, seen = Guide(vectors), []
    for _ in range(3):
        rows = guide.ask(20)
        guide.tell(rows, np.array(list("abcde"))[kinds[rows]])
        seen += rows.tolist()
    assert sorted(seen) == list(range(50))
    assert len(guide.ask(5)) == 0
    guide.tell([0], ["z"])
    assert guide.predict()[0] == "z"
    assert guide.confidence()[0] == 1


def test_one_class_so_far_and_cannot_tell():
    guide = Guide(blobs(100)[0])
    guide.tell([1, 2], [7, None])
    assert set(guide.predict()) == {7}
    assert not {1, 2} & set(guide.ask(98))


def test_it_finds_planted_mistakes_first():
    vectors, kinds = blobs(1_000)
    guide, labels, planted = Guide(vectors), kinds[:300].copy(), [3, 77, 210]
    labels[planted] = (labels[planted] + 1) % 5
    guide.tell(np.arange(300), labels)
    assert sorted(guide.mistakes()) == planted


def test_a_diverse_pick_includes_rare_groups_and_copes_with_copies():
    vectors, kinds = blobs(2_000)
    among = np.flatnonzero((kinds == 0) | (np.arange(2_000) < 50))
    assert set(kinds[diverse(vectors, among, 10, 0)]) == set(range(5))
    assert len(set(diverse(np.ones((30, 4), "f4"), np.arange(30), 10, 0))) == 10


def test_bad_answers_are_named_and_change_nothing():
    guide = Guide(blobs(20)[0])
    with pytest.raises(LabelError, match="no answers"):
        guide.predict()
    with pytest.raises(LabelError, match="2 rows but 1 labels"):
        guide.tell([0, 1], [1])
    with pytest.raises(OptionError, match="0 to 19"):
        guide.tell([20], [1])
    with pytest.raises(LabelError, match="one kind"):
        guide.tell([0, 1], [1, "a"])
    assert len(guide.ask(20)) == 20


@pytest.mark.parametrize("share", [0.5, 0.9, 0.99])
def test_the_spot_checks_interval_is_the_exact_one_and_covers(share):
    assert interval(93, 0, 100) == pytest.approx(tuple(binomtest(93, 100).proportion_ci()))
    covers = [low <= share <= high for low, high in (interval(n, 0, 60) for n in range(61))]
    assert binom.pmf(np.arange(61), 60, share)[covers].sum() >= 0.95
