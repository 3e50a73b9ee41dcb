"""Tuning and comparing methods, on simulated truth."""

import json

import geopandas
import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from synthetic import (
    BANDS,
    CRS,
    NAMES,
    SPECTRA,
    blobs,
    box,
    frame,
    imagery,
    point,
    polygon_list,
    polygons,
    truth,
    write_raster,
)
from test_report import AWKWARD, visit

import landloom
from landloom.classifiers.margins import accuracy_figure, difference_figure
from landloom.classifiers.methods import METHODS, make_method
from landloom.classifiers.methods.cart import Cart
from landloom.classifiers.methods.tuning import ROUNDS, Tuned
from landloom.errors import LabelError, OptionError, OutputError
from landloom.workflows.comparing import compare

QUICK = ["max-likelihood", "min-distance", "cart"]


def fields(folder, *, signal=1, tint=0, noise=30, side=10, seed=0):
    """Square fields of 4 × 4 pixels, each with a class and a tint of its own."""
    random = np.random.default_rng(seed)
    kinds = random.permutation(side * side).reshape(side, side) % 3
    means = 5000 + signal * SPECTRA[kinds] + random.normal(0, tint, (side, side, 4))
    values = means.transpose(2, 0, 1).repeat(4, axis=1).repeat(4, axis=2)
    values = (values + random.normal(0, noise, values.shape)).astype("float32")
    labelled = [
        (NAMES[kind], box(4 * column, 4 * row, 4 * column + 4, 4 * row + 4))
        for (row, column), kind in np.ndenumerate(kinds)
    ]
    return write_raster(folder / f"fields{seed}.tif", values, names=BANDS), frame(labelled)


class Watched(Cart):
    """Tells of every fit."""

    seen = []  # noqa: RUF012

    def _learn(self, values, labels, execution):
        self.seen.append((self.min_leaf, set(self.groups_.tolist()), len(values)))
        return super()._learn(values, labels, execution)


class Guessing(Cart):
    """Has many settings that differ only by luck."""

    def candidates(self, bands):
        return {"random_state": list(range(500))}

    def _learn(self, values, labels, execution):
        shuffled = np.random.default_rng(self.random_state).permutation(labels)
        return super()._learn(values, shuffled, execution)


def test_tuning_finds_the_leaf_that_noisy_labels_need():
    values, labels = blobs(4_000, 2, 3, spread=0.02)
    noisy = np.where(np.random.default_rng(0).random(4_000) < 0.3, 1 - labels, labels)
    plain = make_method("cart", min_leaf=1)
    tuned = Tuned(clone(plain)).fit(values[:2_000], noisy[:2_000])
    assert tuned.chosen_["min_leaf"] >= 20
    assert tuned.score(values[2_000:], labels[2_000:]) > 0.9
    assert plain.fit(values[:2_000], noisy[:2_000]).score(values[2_000:], labels[2_000:]) < 0.8


def test_tuning_on_pure_noise_reports_chance(tmp_path):
    scenes = [fields(tmp_path, signal=0, tint=300, side=6, seed=seed) for seed in range(6)]
    rows = [compare(*own, methods=Guessing(), tune=True, folds=3).standings[0] for own in scenes]
    assert any(any(row.tuned) for row in rows)
    assert np.mean([row.accuracy.estimate for row in rows]) == pytest.approx(1 / 3, abs=0.06)


def test_the_search_never_sees_the_fold_that_tests_it(tmp_path):
    Watched.seen.clear()
    split = compare(*fields(tmp_path, tint=900), methods=Watched(), tune=True, folds=3).split
    fits = np.array_split([groups for _, groups, _ in Watched.seen], 3)
    for out, own in zip(split.held_out(), fits, strict=True):
        assert len(own) > 20
        assert set.union(*own) == set(split.groups[~out].tolist())
    assert all(pixels == 16 * len(groups) for _, groups, pixels in Watched.seen)


def test_the_search_is_bounded():
    values, labels = blobs(20_000, 2, 2)
    assert (
        Tuned(Guessing(min_leaf=500)).fit(values[:2_000], labels[:2_000]).trials_
        <= ROUNDS[0][0] + 1
    )
    Watched.seen.clear()
    Tuned(Watched()).fit(values, labels, groups=np.arange(20_000) // 50)
    *search, last = (pixels for *_, pixels in Watched.seen)
    assert (max(search) < ROUNDS[-1][1], last) == (True, 20_000)


def test_the_model_records_what_was_chosen_and_given_settings_stay(tmp_path):
    image, labels = fields(tmp_path, signal=0.05, noise=120)
    landloom.train(image, labels, tmp_path / "m", method="cart", tune=True, validate=True, seed=1)
    training = landloom.load_model(tmp_path / "m").training
    assert training["tuning"]["searched"] == ["min_leaf"]
    assert training["tuning"]["chosen"].items() <= training["settings"].items()
    assert training["accuracy"]["held_out_by"] == "polygon"
    assert "Tuning tried 8 sets" in " ".join(training["notes"])
    for given in ({"method": "cart", "min_leaf": 1}, {"method": Cart(min_leaf=1)}):
        training = landloom.train(image, labels, tune=True, components=2, **given).training
        assert (training["settings"]["min_leaf"], training["tuning"]["trials"]) == (1, 0)


def test_a_tuned_map_is_that_of_the_chosen_settings(tmp_path):
    image, labels = fields(tmp_path, signal=0.02, noise=120)
    options = {"method": "cart", "components": 3}
    tuned = landloom.classify(image, labels, tmp_path / "a.tif", tune=True, **options)
    chosen = tuned.model.training["tuning"]["chosen"]
    assert chosen["min_leaf"] > 20
    assert (
        landloom.classify(image, labels, tmp_path / "b.tif", **options, **chosen).pixels
        == tuned.pixels
    )


def test_one_polygon_a_class_cannot_be_tuned_on_or_compared(scene):
    labels = frame(polygon_list()[::3])
    notes = landloom.train(scene, labels, method="cart", tune=True).training["notes"]
    assert "too few places" in notes[0]
    with pytest.raises(LabelError, match="more places"):
        compare(scene, labels)


def test_held_out_accuracy_is_scikit_learns_on_the_same_folds(tmp_path):
    rivals = {"near": KNeighborsClassifier(3), "ridge": RidgeClassifier()}
    result = compare(*fields(tmp_path, signal=0.3, tint=300), methods=rivals)
    data, folds = result.split.data, PredefinedSplit(result.split.folds)
    for name, rival in rivals.items():
        right = cross_val_predict(rival, data.values, data.codes, cv=folds) == data.codes
        assert result[name].accuracy.estimate == pytest.approx(right.mean())
        assert result[name].producers_accuracy[2] == pytest.approx(right[data.codes == 2].mean())
    first, second = result.table()["accuracy"]
    assert result.standings[1].difference.estimate == pytest.approx(second - first)
    assert second < first


def test_a_split_by_pixel_flatters_where_polygons_have_their_own_tint(tmp_path):
    result = compare(
        *fields(tmp_path, signal=0, tint=300), methods="forest", trees=10, split="pixel"
    )
    assert result["forest"].accuracy.estimate > 0.95
    assert result["forest"].grouped_accuracy < 0.45
    assert "flatters" in result.notes[-1]


def test_blocks_keep_neighbours_and_polygons_together(tmp_path):
    labels = fields(tmp_path, side=12)[1]
    # A class is a district of 3 × 3 fields, and nothing but its place tells it.
    rows, columns = np.divmod(np.arange(144), 12)
    kinds = np.random.default_rng(0).permutation(16) % 2
    labels["class"] = np.array(NAMES)[kinds[rows // 3 * 4 + columns // 3]]
    image = write_raster(tmp_path / "places.tif", np.indices((48, 48), "float32") + 1)
    by_polygon = compare(image, labels, methods=KNeighborsClassifier(1))
    by_block = compare(image, labels, methods=KNeighborsClassifier(1), blocks=120)
    assert (by_block.to_dict()["groups"], by_block.split.block_metres) == (16, 120)
    assert (
        by_block.standings[0].accuracy.estimate
        < 0.6
        < 0.75
        < by_polygon.standings[0].accuracy.estimate
    )
    model = landloom.train(image, labels, method=KNeighborsClassifier(1), blocks=120, validate=True)
    validated = model.training["accuracy"]
    assert validated["held_out_by"] == "block"
    assert validated["overall_accuracy"] == pytest.approx(by_block.standings[0].accuracy.estimate)
    askew = compare(image, labels, methods="min-distance", blocks=70).split
    assert len(set(zip(askew.data.polygon, askew.folds, strict=True))) == 144


@pytest.mark.parametrize("count", [10, 30, 100])
@pytest.mark.parametrize("share", [0.6, 0.9])
def test_intervals_cover_the_truth_though_pixels_are_not_independent(count, share):
    random, figures = np.random.default_rng(0), []
    for _ in range(400):
        groups = np.repeat(np.arange(count), random.lognormal(3, 1, count).astype(int) + 1)
        right = random.random(len(groups)) < random.beta(share, 1 - share, count)[groups]
        figures.append(accuracy_figure(right, groups))
    estimates, errors, lows, highs = np.transpose(figures)
    assert np.mean((lows <= share) & (share <= highs)) >= 0.93
    assert np.mean(errors**2) ** 0.5 == pytest.approx(estimates.std(), rel=0.25)
    assert np.mean(highs - lows) < 2 * 3.92 * estimates.std()


def test_with_equal_groups_the_difference_is_a_paired_t_test():
    first, second = np.random.default_rng(0).random((2, 12, 30)) < [[[0.7]], [[0.8]]]
    figure = difference_figure(first.ravel(), second.ravel(), np.arange(360) // 30)
    expected = ttest_rel(first.mean(axis=1), second.mean(axis=1)).confidence_interval()
    assert (figure.low, figure.high) == pytest.approx(expected)


def test_planted_wrong_labels_are_found_and_written(tmp_path):
    image, labels = fields(tmp_path, tint=100)
    assert compare(image, labels, methods=QUICK).suspects == []
    true = labels["class"][[7, 40, 66, 93]].to_dict()
    for row, name in true.items():
        labels.loc[row, "class"] = NAMES[NAMES.index(name) - 1]
    result = compare(image, labels, methods=QUICK, suspects=tmp_path / "s.gpkg")
    found = geopandas.read_file(tmp_path / "s.gpkg").to_crs(CRS).sjoin(labels)
    assert dict(zip(found["index_right"], found["likelier"], strict=True)) == true
    assert found["label"].tolist() == found["class"].tolist()
    assert [own.feature - 1 for own in result.suspects] == found["index_right"].tolist()


def test_a_wrong_point_is_named_by_its_line_and_a_wrong_patch_by_its_place(tmp_path, scene):
    spots = [(column, row) for column in range(5, 120, 10) for row in (10, 40, 70)]
    labels = frame((NAMES[column // 40], point(column, row)) for column, row in spots).to_crs(4326)
    labels.loc[4, "class"] = "water"
    table = labels.assign(lon=labels.geometry.x, lat=labels.geometry.y).drop(columns="geometry")
    table.to_csv(tmp_path / "l.csv", index=False)
    (found,) = compare(scene, tmp_path / "l.csv", methods="min-distance").suspects
    assert (found.feature, found.label, found.likelier) == (6, "water", "crop")
    assert (found.longitude, found.latitude) == pytest.approx(
        (table.lon[4], table.lat[4]), abs=1e-6
    )
    codes = np.zeros_like(truth())
    for column, row in spots:
        codes[row - 1 : row + 2, column - 1 : column + 2] = column // 40 + 1
    codes[39:42, 14:17] = 3
    raster = write_raster(tmp_path / "l.tif", codes, nodata=0)
    (patch,) = compare(scene, raster, methods="min-distance").suspects
    assert (patch.feature, patch.pixels, patch[1:3]) == (None, 9, found[1:3])


def test_learning_curves_rise_with_the_polygons_to_the_tables_figure(tmp_path):
    image, labels = fields(tmp_path, signal=0.4, tint=200)
    row = compare(image, labels, methods="max-likelihood", curves=True).standings[0]
    groups, pixels, accuracy = np.transpose(row.curve)
    np.testing.assert_allclose(groups, [10, 20, 40, 80], atol=2.5)
    np.testing.assert_allclose(pixels, 16 * groups)
    assert accuracy[0] + 0.1 < accuracy[-1] == row.accuracy.estimate


def test_every_method_is_a_row_and_one_that_cannot_run_gives_its_reason(scene):
    result = compare(scene, polygons(), trees=5, min_leaf=10_000, folds=2, max_pixels=200)
    assert sorted(row.method for row in result.standings) == sorted(METHODS)
    assert "least leaf" in result["cart"].reason
    assert result["forest"].accuracy.low < 0.7 < result["forest"].accuracy.estimate
    assert result["forest"].pixels_per_second > 0 < result["forest"].training_seconds


def test_figures_do_not_depend_on_workers(tmp_path):
    image, labels = fields(tmp_path, signal=0.2, tint=200, side=6)
    options = {"methods": ["forest", "cart"], "trees": 5, "tune": True, "folds": 2}
    one, two = (compare(image, labels, execution=landloom.Execution(n), **options) for n in (1, 2))
    assert [(row.accuracy, row.tuned) for row in one.standings] == [
        (row.accuracy, row.tuned) for row in two.standings
    ]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"methods": "forest,magic"}, OptionError, "no method 'magic'"),
        ({"methods": "cart,cart"}, OptionError, "twice"),
        ({"methods": []}, OptionError, "at least one"),
        ({"methods": "cart", "trees": 5}, OptionError, "no option trees"),
        ({"methods": "cart", "min_leaf": 0}, OptionError, "No method could run"),
        ({"split": "field"}, OptionError, "no split 'field'"),
        ({"split": "pixel", "blocks": 100}, OptionError, "does not go"),
        ({"blocks": 0}, OptionError, "side of a block"),
        ({"blocks": 50_000}, LabelError, "smaller --blocks"),
        ({"folds": 1}, OptionError, "folds"),
        ({"suspects": "s.shp"}, OutputError, r"\.gpkg"),
    ],
)
def test_bad_input_gets_a_remedy_and_leaves_no_file(tmp_path, scene, options, error, message):
    with pytest.raises(error, match=message):
        compare(scene, polygons(), report=tmp_path / "r.html", **options)
    assert list(tmp_path.iterdir()) == [scene]


def test_the_command_prints_a_table_or_json(command, scene, labels):
    given = ("compare", scene, "--labels", labels, "--methods", "min-distance,spectral-angle")
    text = command(*given, "--curves", "--suspects", "s.geojson").stdout
    assert "These labels cannot tell min-distance from spectral-angle" in text
    assert "No label looks wrong" in text
    facts = json.loads(command(*given, "--tune", "--split", "block", "--json").stdout)
    assert (facts["held_out_by"], facts["methods"][0]["accuracy"]["estimate"]) == ("block", 1)
    assert facts["methods"][0]["tuned"] == [{}] * facts["folds"]


def test_the_report_fits_a_desk_and_a_phone_and_users_text_stays_text(tmp_path, browser):
    image = write_raster(tmp_path / "s.tif", imagery(truth()), names=BANDS)
    labels = frame([*polygon_list(AWKWARD), (AWKWARD[0], box(100, 80, 103, 83))])
    methods = {"<b>near</b>": "min-distance", "slice": "slice", "odd": KNeighborsClassifier(9_999)}
    compare(image, labels, methods=methods, split="pixel", tune=True, report=tmp_path / "r.html")
    for width in (1200, 360):
        page = visit(browser, tmp_path / "r.html", width)
        text = page.inner_text("main")
        assert (page.locator("script").count(), page.locator(".suspects td").count()) == (0, 7)
        for expected in (*AWKWARD, "<b>near</b>", "odd could not run", "flatters", "tuning chose"):
            assert expected in text
