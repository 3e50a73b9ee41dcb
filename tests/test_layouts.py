from threading import Event

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness
from synthetic import blobs, neighbour_agreement, neighbours

from landloom import Execution
from landloom.errors import CancelledError, OptionError, VectorError
from landloom.manifold import layout, tsne, umap
from landloom.manifold import neighbours as search
from landloom.manifold.outlines import inside, to_frame
from landloom.manifold.repulsion import Repulsion, curve_order
from landloom.manifold.space import least_typical_first, most_similar, prepare


def kept(space, points):
    before, after = neighbours(space, 10), neighbours(points, 10)
    return (before[:, :, None] == after[:, None]).sum() / before.size


@given(st.integers(2, 1300), st.integers(1, 40), st.integers(1, 70))
def test_neighbours_are_the_brute_force_ones(count, wanted, dimensions):
    space = np.random.default_rng(count).normal(size=(count, dimensions)).astype("f4")
    found = search.nearest(space, wanted, Execution())
    exact = np.sort(cdist(space, space, "sqeuclidean"), axis=1)[:, 1 : wanted + 1]
    np.testing.assert_allclose(found.squared, exact, atol=1e-3)
    np.testing.assert_allclose(((space[found.rows] - space[:, None]) ** 2).sum(2), exact, atol=1e-3)
    assert (found.rows != np.arange(count)[:, None]).all()


def test_the_search_among_many_finds_nearly_all_neighbours(monkeypatch):
    space = blobs(12_000, classes=30, dimensions=12, spread=0.6)[0]
    exact = search.nearest(space, 10, Execution()).rows
    monkeypatch.setattr(search, "EXACT_UP_TO", 1_000)
    monkeypatch.setattr(search, "_CANDIDATES", 3_000)
    rough = search.nearest(space, 10, Execution()).rows
    assert (exact[:, :, None] == rough[:, None]).sum() / exact.size > 0.9


@pytest.mark.parametrize("freedom", [1, 0.4, 5])
@pytest.mark.parametrize(("count", "scale"), [(3, 1), (33, 1e-3), (700, 3), (5_000, 25)])
def test_repulsion_agrees_with_all_pairs(count, scale, freedom):
    points = blobs(count, dimensions=2, spread=0.2)[0] * np.float32(scale)
    tree = Repulsion(count, freedom)
    tree.place(points)
    for part in range(3):
        tree.add(part, 3)
    near = 1 / (1 + cdist(points, points, "sqeuclidean") / freedom)
    np.fill_diagonal(near, 0)
    forces = near ** (freedom + 1)
    exact = forces.sum(axis=1, keepdims=True) * points - forces @ points
    assert np.linalg.norm(tree.sums[:, :2] - exact) < 0.05 * np.linalg.norm(exact)
    assert tree.sums[:, 2].sum() == pytest.approx((near**freedom).sum(), rel=0.03)


def test_the_curve_steps_from_each_cell_to_one_beside_it():
    cells = np.indices((16, 16)).reshape(2, -1).T.astype("f4")
    assert (np.abs(np.diff(cells[curve_order(cells)], axis=0)).sum(axis=1) == 1).all()


def test_affinities_have_the_perplexity_asked_for_and_pull_as_in_numpy():
    space = blobs(400)[0]
    found = search.nearest(space, 40, Execution())
    weights = np.empty_like(found.squared)
    tsne._calibrate(found.squared, np.log(12), weights)
    np.testing.assert_allclose(np.exp(-(weights * np.log(weights + 1e-30)).sum(1)), 12, rtol=0.01)
    graph, points, pulls = tsne.affinities(found, 12), space[:, :2].copy(), np.empty((400, 2), "f4")
    tsne._attract(
        points, (graph.indptr, graph.indices, graph.data), (0, 400), np.float32(0.5), pulls
    )
    forces = graph.toarray() / (1 + cdist(points, points, "sqeuclidean") / 0.5)
    np.testing.assert_allclose(
        pulls, forces.sum(1, keepdims=True) * points - forces @ points, atol=1e-4
    )
    assert graph.sum() == pytest.approx(400, rel=1e-4)


def test_umaps_curve_has_the_published_constants_and_its_graph_is_fuzzy():
    assert umap.curve(0.1) == pytest.approx((1.577, 0.895), abs=0.002)
    graph = umap.memberships(search.nearest(blobs(200)[0], 14, Execution())).toarray()
    np.testing.assert_allclose(graph, graph.T, atol=1e-6)
    np.testing.assert_allclose(graph.max(axis=1), 1, atol=1e-6)


def test_a_umap_epoch_pulls_and_pushes_as_the_paper_says():
    before, after = np.float32([[0, 0], [3, 4]]), np.empty((2, 2), "f4")
    edges, (a, b, rate) = (
        (np.int32([0, 1, 2]), np.int32([1, 0]), np.float32([1, 1])),
        (1.5, 0.9, 0.1),
    )
    umap._epoch(
        before,
        edges,
        (0, 1),
        tuple(np.float32([a, b, rate])),
        (0, 0),
        drawn := np.empty((2, 5), "f4"),
        after,
    )
    point = before[1] * 2 * rate * 2 * a * b * 25 ** (b - 1) / (1 + a * 25**b)
    away = point - drawn.T
    squared = (away**2).sum(axis=1, keepdims=True)
    pushes = (2 * b * away / ((0.001 + squared) * (1 + a * squared**b))).clip(-4, 4)
    np.testing.assert_allclose(after[0], point + rate * pushes.sum(axis=0), rtol=2e-3)


def test_on_handwritten_digits_tsne_keeps_as_many_neighbours_as_scikit_learns():
    digits = load_digits().data[:900]
    assert kept(digits, layout(digits)) > 0.97 * kept(
        digits, TSNE(random_state=0).fit_transform(digits)
    )
    assert trustworthiness(digits, layout(digits, "umap")) > 0.98


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_a_seed_gives_one_layout_on_any_number_of_cores(method):
    vectors, kinds = blobs(3_000, dimensions=100)
    first = layout(vectors, method, iterations=80, execution=Execution(workers=1))
    assert neighbour_agreement(first, kinds) > 0.99
    assert (first == layout(vectors, method, iterations=80, execution=Execution(workers=3))).all()
    assert (first != layout(vectors, method, seed=1, iterations=80)).any()


def test_a_heavier_tail_and_a_smaller_distance_pack_clusters_tighter():
    vectors, kinds = blobs(600)

    def tightness(**settings):
        points = layout(vectors, **settings)
        return np.mean([points[kinds == kind].std(axis=0) for kind in range(5)]) / points.std()

    assert tightness(tail=2) < tightness(tail=0.3)
    assert tightness(method="umap", min_distance=0) < tightness(method="umap", min_distance=1)


@pytest.mark.parametrize("method", ["tsne", "umap"])
@pytest.mark.parametrize(
    "vectors",
    [
        np.ones((1, 5)),
        np.eye(2),
        np.eye(3),
        np.zeros((50, 200)),
        np.arange(40.0)[:, None],
        np.eye(4).repeat(60, axis=0) * 1e12,
    ],
)
def test_few_equal_and_huge_vectors_get_finite_places(method, vectors):
    points = layout(vectors, method, iterations=60)
    assert points.shape == (len(vectors), 2)
    assert np.isfinite(points).all()


@pytest.mark.parametrize(
    ("vectors", "options", "error", "message"),
    [
        ([[1, np.nan]], {}, VectorError, "NaN"),
        ([1, 2], {}, VectorError, "shape"),
        ([[1], [1, 2]], {}, VectorError, "equally many"),
        (np.eye(4), {"method": "pca"}, OptionError, "tsne, umap"),
        (np.eye(4), {"neighbours": 3}, OptionError, "has no neighbours"),
        (np.eye(4), {"perplexity": 0}, OptionError, "from 2 to 200"),
    ],
)
def test_bad_input_is_named(vectors, options, error, message):
    with pytest.raises(error, match=message):
        layout(vectors, **options)


def test_a_layout_can_be_cancelled():
    cancel = Event()
    execution = Execution(cancel=cancel, progress=lambda stage, done, _: done == 5 and cancel.set())
    with pytest.raises(CancelledError):
        layout(blobs(300)[0], execution=execution)


def test_long_vectors_are_compared_whatever_the_units_of_their_numbers():
    vectors = blobs(300, dimensions=90)[0]
    scaled = vectors * np.geomspace(1e-3, 1e3, 90) + 5
    np.testing.assert_allclose(
        cdist(*[prepare(vectors)] * 2), cdist(*[prepare(scaled)] * 2), atol=0.02
    )


def test_the_odd_one_out_is_least_typical_and_the_nearest_most_similar():
    space = np.float32([[0], [1], [9], [2], [50]])
    assert least_typical_first(space, np.arange(4))[0] == 2
    assert most_similar(space, np.array([2]), np.array([0, 1, 3, 4]), 2).tolist() == [3, 1]


@given(
    st.lists(
        st.tuples(st.integers(-9_000, 74_000), st.integers(-9_000, 74_000)), min_size=3, max_size=12
    )
)
def test_an_outline_holds_the_points_that_shapely_finds(corners):
    frame = to_frame(np.random.default_rng(0).random((500, 2), "f4"))
    polygon = shapely.Polygon(corners)
    clear = shapely.distance(polygon.exterior, shapely.points(frame)) > 1e-6
    assert (inside(frame, corners) == shapely.contains_xy(polygon, *frame.T))[clear].all()
