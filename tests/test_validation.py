import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from synthetic import box, frame, imagery, point, polygon_list, truth, write_raster

import landloom
from landloom.accuracy import ErrorMatrix
from landloom.classifiers.folds import deal_folds, group_pixels
from landloom.classifiers.methods import Forest
from landloom.classifiers.training import collect_training
from landloom.classifiers.validation import cross_validate


def collect(scene, labels):
    return collect_training(landloom.open_image(scene), landloom.read_labels(labels))


def test_the_error_matrix_of_congalton_1991():
    # Table 1 of "A review of assessing the accuracy of classifications of remotely sensed data".
    cells = np.array([[65, 4, 22, 24], [6, 81, 5, 8], [0, 11, 85, 19], [4, 7, 3, 90]])
    codes = np.array([40, 0, 300, 7])
    mapped, reference = (codes[axis.ravel()].repeat(cells.ravel()) for axis in np.indices((4, 4)))
    matrix = ErrorMatrix.tally(codes.tolist(), mapped, reference)
    np.testing.assert_array_equal(matrix.cells, cells)
    assert matrix.overall_accuracy == 321 / 434
    assert (100 * matrix.users_accuracy).round().tolist() == [57, 81, 74, 87]
    assert (100 * matrix.producers_accuracy).round().tolist() == [87, 79, 74, 64]
    assert matrix.kappa == pytest.approx(cohen_kappa_score(mapped, reference))


def test_labels_that_mean_nothing_score_at_chance_though_the_other_figures_are_perfect(tmp_path):
    random = np.random.default_rng(0)
    fields = random.normal(1000, 200, (4, 9, 12)).repeat(10, 1).repeat(10, 2)
    scene = write_raster(
        tmp_path / "a.tif", (fields + random.normal(0, 3, fields.shape)).astype("f4")
    )
    labels = frame(
        (random.choice(["a", "b"]), box(x, y, x + 4, y + 4))
        for x in range(0, 120, 10)
        for y in range(0, 90, 10)
    )
    accuracy = landloom.train(scene, labels, trees=30, validate=True).training["accuracy"]
    assert accuracy["overall_accuracy"] < 0.65
    assert min(accuracy["out_of_bag_accuracy"], accuracy["resubstitution_accuracy"]) > 0.99


def test_no_polygon_is_split_and_overlapping_ones_stay_together(scene):
    data = collect(scene, frame([*polygon_list(), ("crop", box(15, 10, 25, 20))]))
    groups, unit = group_pixels(data)
    folds = deal_folds(data.codes, groups, seed=1)
    assert (unit, len(set(groups))) == ("polygon", 9)
    assert all(len(set(folds[data.polygon == index])) == 1 for index in range(10))
    assert len(set(folds[np.isin(data.polygon, [0, 9])])) == 1
    assert all(len(set(folds[data.codes == code])) == 3 for code in (1, 2, 3))


def test_adjacent_points_stay_together_and_a_full_raster_is_cut_into_blocks(tmp_path, scene):
    spots = [("a", point(1, 1)), ("a", point(2, 2)), ("b", point(3, 2)), ("a", point(30, 30))]
    assert group_pixels(collect(scene, frame(spots)))[0].tolist() == [0, 0, 1, 2]
    groups, unit = group_pixels(collect(scene, write_raster(tmp_path / "l.tif", truth())))
    assert (unit, set(np.bincount(groups))) == ("block", {108})


def test_a_class_with_one_polygon_is_named_as_untested(scene):
    accuracy = landloom.train(scene, frame(polygon_list()[:7]), trees=10, validate=True).training[
        "accuracy"
    ]
    assert [entry["tested"] for entry in accuracy["classes"]] == [True, True, False]
    assert accuracy["classes"][2]["producers_accuracy"] is None
    assert accuracy["overall_accuracy"] == 1


def test_only_the_band_that_tells_classes_apart_is_important(tmp_path):
    values = np.random.default_rng(0).integers(1, 1000, (4, 90, 120), "uint16")
    values[2] = imagery(truth())[3]
    data = collect(
        write_raster(tmp_path / "a.tif", values),
        frame(
            polygon_list()
            + [
                (n, box(40 * i + 25, t, 40 * i + 30, t + 5))
                for i, n in enumerate(("crop", "forest", "water"))
                for t in (5, 35)
            ]
        ),
    )
    importance = cross_validate(Forest(20), data, 0, landloom.Execution()).importance
    assert importance[2] > 0.5
    assert np.abs(importance[[0, 1, 3]]).max() < 0.03
