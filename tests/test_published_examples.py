"""Known answers from the literature on accuracy assessment."""

import json

import numpy as np
import pandas as pd
import pytest
from synthetic import frame, point, write_raster

import landloom
from landloom.accuracy.allocation import sample_size
from landloom.accuracy.estimators import Corner, Design


def matrix_file(path, names, cells):
    pd.DataFrame(cells, names, names).to_csv(path)
    return path


def assess_counts(tmp_path, cells, areas=None, **options):
    names = [f"class {index}" for index in range(len(cells))]
    if areas is not None:
        pd.DataFrame({"class": names, "area": areas}).to_csv(tmp_path / "areas.csv", index=False)
        options["mapped_areas"] = tmp_path / "areas.csv"
    return landloom.assess(
        matrix=matrix_file(tmp_path / "m.csv", names, cells), **options
    ).to_dict()


def column(facts, name, part="estimate"):
    return np.array([entry[name][part] for entry in facts["classes"]])


OLOFSSON = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
OLOFSSON_PIXELS = np.array([200_000, 150_000, 3_200_000, 6_450_000])


def test_olofsson_2014(tmp_path):
    # Tables 8 and 9. Two half-widths of producer's accuracy are misprinted there: 0.23 and 0.01.
    facts = assess_counts(tmp_path, OLOFSSON, OLOFSSON_PIXELS * 0.09, textbook=True)
    for name, estimates, halves, digits in (
        ("area_ha", [21158, 11686, 285770, 581386], [6158, 3756, 15510, 16282], 0),
        ("users_accuracy", [0.88, 0.73, 0.93, 0.96], [0.07, 0.10, 0.04, 0.02], 2),
        ("producers_accuracy", [0.75, 0.85, 0.93, 0.96], [0.21, 0.25, 0.03, 0.02], 2),
    ):
        assert column(facts, name).round(digits).tolist() == estimates
        assert (column(facts, name, "high") - column(facts, name)).round(digits).tolist() == halves
    assert 1.96 * facts["overall_accuracy"]["se"] == pytest.approx(0.0184836, abs=1e-7)
    assert np.round(facts["matrix"]["area_shares"][0], 4).tolist() == [0.0176, 0, 0.0013, 0.0011]
    assert sample_size(OLOFSSON_PIXELS, [0.7, 0.6, 0.9, 0.95], 0.01) == 641


def test_stehman_2014_with_strata_that_are_not_the_maps_classes(tmp_path):
    mapped = "AAAAAAABBBABBBBBBBBBBBCCCCCCBBDDDDDDDDDD"
    true = "AAAAACBABCABBBBBAABBCCCCCDDBBADDDDDDDCCB"
    codes = np.ones((250, 400), "uint8")
    codes[0, :40] = [ord(letter) - 64 for letter in mapped]
    (tmp_path / "legend.csv").write_text("code,name\n1,A\n2,B\n3,C\n4,D\n")
    (tmp_path / "strata.csv").write_text("stratum,pixels\nA,40000\nB,30000\nC,20000\nD,10000\n")
    points = frame((label, point(index, 0)) for index, label in enumerate(true))
    facts = landloom.assess(
        write_raster(tmp_path / "map.tif", codes),
        points.assign(stratum=np.repeat(list("ABCD"), 10)),
        legend=tmp_path / "legend.csv",
        strata=tmp_path / "strata.csv",
    ).to_dict()
    a, b, c, _ = facts["classes"]
    found = [
        a["share"],
        c["share"],
        facts["overall_accuracy"],
        b["users_accuracy"],
        b["producers_accuracy"],
    ]
    # The paper prints the last standard error as 0.114, having dropped one stratum's variance.
    expected = [
        [0.35, 0.0822478],
        [0.2, 0.0642798],
        [0.63, 0.0846422],
        [0.5744681, 0.1247822],
        [0.7941176, 0.1165479],
    ]
    np.testing.assert_allclose([[e["estimate"], e["se"]] for e in found], expected, atol=1e-7)
    assert facts["matrix"]["area_shares"][1][2] == pytest.approx(0.08)


def test_congaltons_kappa_its_variance_and_the_test_between_two(tmp_path):
    first = [[65, 4, 22, 24], [6, 81, 5, 8], [0, 11, 85, 19], [4, 7, 3, 90]]
    second = [[45, 4, 12, 24], [6, 91, 5, 8], [0, 8, 55, 9], [4, 7, 3, 55]]
    other = matrix_file(tmp_path / "b.csv", [f"class {index}" for index in range(4)], second)
    facts = assess_counts(tmp_path, first, compare=[other])
    assert facts["kappa"]["estimate"] == pytest.approx(0.6535163)
    # The delta method's values. The book's 0.0007778 and 0.3087 swap two indices in θ4.
    assert facts["kappa"]["se"] ** 2 == pytest.approx(0.00076995084)
    assert facts["compared"][0]["difference"]["kappa"]["z"] == pytest.approx(-0.3101553)


def test_pontius_and_millones(tmp_path):
    facts = assess_counts(
        tmp_path, np.add.outer([10, 20, 30, 40], [1, 2, 3, 4]), [100, 200, 300, 400]
    )
    assert facts["quantity_disagreement"]["estimate"] == pytest.approx(0.182234, abs=1e-6)
    assert facts["allocation_disagreement"]["estimate"] == pytest.approx(0.567193, abs=1e-6)


def test_the_cropland_capture_games_ratings_against_the_majority(tmp_path):
    facts = assess_counts(tmp_path, [[2_059_002, 123_841], [121_677, 2_094_747]])
    assert round(facts["overall_accuracy"]["estimate"], 3) == 0.944
    assert column(facts, "users_accuracy").round(3).tolist() == [0.943, 0.945]


def test_the_chilean_volunteers_last_cycle_whose_rows_are_the_truth(tmp_path):
    rows = "46 3 5 0 0 0 0 0;1 39 1 1 0 0 0 0;4 1 14 3 0 0 0 0;0 5 0 14 0 0 0 0;0 0 2 0 1 1 0 1;0 0 0 0 0 1 0 0;0 0 0 0 0 0 2 0;0 0 0 1 0 0 0 4"
    facts = assess_counts(tmp_path, np.array([row.split() for row in rows.split(";")], int).T)
    assert facts["overall_accuracy"]["estimate"] == pytest.approx(121 / 150)
    assert (
        column(facts, "producers_accuracy")[4],
        column(facts, "users_accuracy")[4],
    ) == pytest.approx((0.2, 1))


@pytest.mark.parametrize("case", ["A.1.1", "A.1.2", "C"])
def test_tyukavina_2025_with_unequal_pixels_and_fractions(data, case):
    folder = data / "worked-examples/tyukavina2025"
    expected = json.loads((folder / "example.json").read_text())["recomputed"]
    points, strata = (
        pd.read_csv(folder / f"{case}.{name}.txt", sep="\t")
        for name in ("Sample_data", "Strata_info")
    )
    stratum, amounts = (
        points["Stratum"].to_numpy() - 1,
        strata.sort_values("Stratum").iloc[:, 1].to_numpy(),
    )
    sizes, ones = np.bincount(stratum), np.ones((len(points), 1))
    weights = (amounts / sizes)[stratum] * (points["Pixarea"].to_numpy() if case == "A.1.1" else 1)
    design = Design(stratum, weights, ones[:, 0], sizes / amounts * (case == "A.1.1"))
    true = points[["Reference"]].to_numpy()
    np.testing.assert_allclose(np.ravel(design.total(true)[:2]), expected[f"{case}_area"])
    if case != "C":
        mapped = points[["Map"]].to_numpy()
        pairs = {
            "oa": (points[["Correct"]].to_numpy(), ones),
            "ua": (np.minimum(mapped, true), mapped),
            "pa": (np.minimum(mapped, true), true),
        }
        for name, (y, x) in pairs.items():
            found = design.ratio(y, 1.0 * x, [Corner(0, 1)], textbook=True)
            np.testing.assert_allclose(100 * np.ravel(found[:2]), expected[f"{case}_{name}_pct"])
