import json

import geopandas
import numpy as np
import openpyxl
import pandas as pd
import pytest
from affine import Affine
from synthetic import CRS, NAMES, box, frame, imagery, point, polygons, truth, write_raster
from test_report import visit
from test_sampling import cells

import landloom
from landloom.errors import LandloomError

TRUE = truth(200, 300).copy()
TRUE[:40, 100:200], TRUE[150:, :30] = 1, 3
LEGEND = landloom.Legend.from_labels(NAMES)
HECTARES = np.bincount(TRUE.ravel())[1:] * 0.01 / 0.9996**2


@pytest.fixture
def chart(tmp_path):
    return landloom.open_map(write_raster(tmp_path / "map.tif", truth(200, 300)), legend=LEGEND)


def labelled(chart, size=300, **options):
    points = landloom.sample(chart, size=size, **options).points
    return points.assign(reference=np.array(NAMES)[TRUE[cells(points)] - 1])


def bare(points):
    return points[["reference", "geometry"]]


def assess(*arguments, **options):
    return json.loads(json.dumps(landloom.assess(*arguments, **options).to_dict(), allow_nan=False))


def areas(facts, part="estimate"):
    return np.array([entry["area_ha"][part] for entry in facts["classes"]])


def said(facts, text):
    return any(text in note for note in facts["notes"])


@pytest.mark.parametrize("design", ["stratified", "simple-random", "systematic"])
def test_each_design_finds_the_true_areas(chart, design):
    facts = assess(chart, labelled(chart, 3000, design=design))
    assert (facts["design"], facts["provisional"], facts["notes"]) == (design, False, [])
    assert (abs(areas(facts) - HECTARES) < 3 * areas(facts, "se")).all()
    assert areas(facts).sum() == pytest.approx(HECTARES.sum())
    assert facts["overall_accuracy"]["estimate"] == pytest.approx(1 - 5500 / 60000, abs=0.015)


def test_a_census_has_no_error(tmp_path):
    chart = landloom.open_map(write_raster(tmp_path / "m.tif", truth(6, 300)), legend=LEGEND)
    facts = assess(chart, labelled(chart, 1800))
    assert facts["overall_accuracy"] == pytest.approx(
        {"estimate": 2 / 3, "se": 0, "low": 2 / 3, "high": 2 / 3}
    )


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson", "a.csv", "a.xlsx"])
def test_the_design_survives_any_save(tmp_path, chart, name):
    points = labelled(chart)
    saved = points.sample(frac=1, random_state=0).to_crs(CRS)
    table = (
        pd.DataFrame(saved)
        .assign(X=saved.geometry.x, Y=saved.geometry.y, reference=saved["reference"].str.upper())
        .drop(columns="geometry")
    )
    writers = {
        "a.csv": lambda path: table.to_csv(path, sep=";", decimal=",", index=False),
        "a.xlsx": table.rename(columns=str.upper).to_excel,
    }
    writers.get(name, saved.to_file)(tmp_path / name)
    np.testing.assert_allclose(
        areas(assess(chart, tmp_path / name), "high"), areas(assess(chart, points), "high")
    )


def test_points_with_no_design_get_no_area_until_one_is_stated(tmp_path, chart):
    points = labelled(chart)
    plain, recorded = assess(chart, bare(points)), assess(chart, points)
    assert (plain["design"], plain["classes"][0]["area_ha"], plain["overall_accuracy"]["low"]) == (
        None,
        None,
        None,
    )
    assert plain["overall_accuracy"]["estimate"] == pytest.approx(
        (points["map_class"] == points["reference"]).mean()
    )
    (tmp_path / "strata.csv").write_text(
        "Stratum,Area (km2)\n" + "".join(f"{n},{2 / 0.9996**2}\n" for n in NAMES)
    )
    for columns, options in (
        ([], {"design": "stratified"}),
        ([], {"strata": tmp_path / "map.tif"}),
        (["stratum"], {"strata": tmp_path / "strata.csv"}),
        (["stratum", "weight_ha"], {"weight_column": "weight_ha"}),
    ):
        facts = assess(chart, points[["reference", "geometry", *columns]], **options)
        np.testing.assert_allclose(areas(facts), areas(recorded), rtol=1e-6)
        np.testing.assert_allclose(areas(facts, "se"), areas(recorded, "se"), rtol=0.01)


def test_a_random_sample_of_a_wider_region_is_one_of_the_map_too(tmp_path, chart):
    points = bare(labelled(chart, 2000, design="simple-random")).assign(id=7)
    north = landloom.open_map(write_raster(tmp_path / "n.tif", truth(100, 300)), legend=LEGEND)
    facts = assess(north, points, design="simple-random")
    assert areas(facts) == pytest.approx([140, 60, 100], rel=0.15)
    assert areas(facts).sum() == pytest.approx(300, rel=0.002)
    assert not said(facts, "(7, 7")
    with pytest.raises(LandloomError, match="cannot have been drawn from it"):
        assess(north, points, design="stratified")


def test_a_sample_spans_tiles_in_two_utm_zones(tmp_path, chart):
    east = write_raster(
        tmp_path / "e.tif",
        np.full((100, 100), 3, "uint8"),
        crs="EPSG:32634",
        transform=Affine(20, 0, 33_000, 0, -20, 5_017_000),
    )
    tiles = landloom.open_map([tmp_path / "map.tif", east], legend=LEGEND)
    points = landloom.sample(tiles, size=600).points
    facts = assess(tiles, points.assign(reference=points["map_class"]), report=tmp_path / "r.html")
    assert facts["overall_accuracy"]["estimate"] == pytest.approx(1)
    assert areas(facts) == pytest.approx([200, 200, 598], rel=0.003)
    water = points[points["map_code"] == 3].to_crs(CRS)
    assert (water.geometry.x > 503_000).mean() == pytest.approx(2 / 3, abs=0.08)


def test_interim_figures_use_each_stratums_finished_prefix(chart):
    points = labelled(chart)
    prefix = points.assign(reference=points["reference"].where(points["st_rank"] <= 40))
    easy = points.assign(
        reference=points["reference"].where(
            (points["st_rank"] <= 40)
            | ((points["st_rank"] > 41) & (points["map_class"] == points["reference"]))
        )
    )
    first, second = assess(chart, prefix), assess(chart, easy)
    assert (first["provisional"], first["points"], first["strata"][0]["unlabelled"]) == (
        True,
        120,
        60,
    )
    assert second["classes"] == first["classes"]
    assert said(second, "follow a gap")
    assert assess(chart, prefix.dropna(subset="reference"))["classes"] == first["classes"]
    final = assess(chart, points)
    for bound, area in zip(first["bounds"]["area_ha"], areas(final), strict=True):
        assert bound["low"] <= area <= bound["high"]


def test_cannot_tell_finishes_a_point_and_is_reported(chart):
    points = labelled(chart)
    points.loc[points["st_rank"] == 1, "reference"] = "Cannot tell"
    facts = assess(chart, points)
    assert (facts["provisional"], facts["points"]) == (False, 297)
    assert said(facts, "1 in crop, 1 in forest, 1 in water")
    assert np.ptp(list(facts["bounds"]["overall_accuracy"].values())) == pytest.approx(0.01)


def test_a_stratum_with_one_point_or_none(chart):
    points = labelled(chart)
    water = points["stratum"] == "water"
    lone = assess(
        chart, points.assign(reference=points["reference"].mask(water & (points["st_rank"] > 1)))
    )
    assert said(lone, "water has one point")
    assert areas(lone, "se")[2] > 0.45 * 200
    none = assess(chart, points.assign(reference=points["reference"].mask(water)))
    assert said(none, "No point is labelled in the stratum water")
    assert none["classes"][0]["area_ha"] is None
    with pytest.raises(LandloomError, match="drawn in 3 strata, but now has 2"):
        assess(chart, points[~water])
    with pytest.raises(LandloomError, match="Fill in its column 'reference'"):
        assess(chart, points.assign(reference=None))


def test_early_answers_in_a_sample_of_many_parts_still_give_an_estimate(tmp_path):
    scene = write_raster(tmp_path / "a.tif", imagery(truth(200, 300), noise=700))
    landloom.classify(
        scene,
        frame((n, box(100 * i + 40, 60, 100 * i + 50, 70)) for i, n in enumerate(NAMES)),
        tmp_path / "m.tif",
        trees=20,
        confidence=tmp_path / "c.tif",
    )
    points = labelled(tmp_path / "m.tif", 400)
    facts = assess(
        tmp_path / "m.tif", points.assign(reference=points["reference"].where(points["id"] <= 60))
    )
    assert (facts["provisional"], facts["points"], len(facts["strata"]) > 50) == (True, 60, True)
    assert ((areas(facts, "low") < HECTARES) & (areas(facts, "high") > HECTARES)).all()


def test_a_class_missing_on_either_side(chart):
    points = labelled(chart)
    facts = assess(chart, points.assign(reference=points["reference"].replace("water", "swamp")))
    water, swamp = facts["classes"][2:]
    assert (
        water["area_ha"]["estimate"],
        water["users_accuracy"]["estimate"],
        water["producers_accuracy"],
    ) == (0, 0, None)
    assert (swamp["name"], swamp["users_accuracy"], swamp["producers_accuracy"]["high"]) == (
        "swamp",
        None,
        0,
    )
    assert said(facts, "lacks swamp")


def test_classes_match_by_legend_or_crosswalk_and_not_by_bare_code(tmp_path, chart):
    points = labelled(chart)
    expected = assess(chart, points)
    theirs = landloom.Legend.from_labels([1, 2, 3], {1: "Water", 2: "Crop", 3: "Forest"})
    coded = points.assign(reference=points["reference"].map({"water": 1, "crop": 2, "forest": 3}))
    assert said(assess(chart, coded), "Kappa is negative")
    assert assess(chart, coded, reference_legend=theirs)["classes"] == expected["classes"]
    coarse = points.assign(
        reference=points["reference"].map({"water": "wet", "crop": "land", "forest": "land"})
    )
    with pytest.raises(LandloomError, match="--crosswalk"):
        assess(chart, coarse)
    (tmp_path / "x.csv").write_text("Map,Reference\ncrop,land\nforest,land\n3,wet\n")
    joined = assess(chart, coarse, crosswalk=tmp_path / "x.csv")
    assert [entry["name"] for entry in joined["classes"]] == ["land", "water"]
    assert areas(joined) == pytest.approx([areas(expected)[:2].sum(), areas(expected)[2]])


def test_any_level_of_the_legend(tmp_path):
    codes = np.array([0, 141, 142, 610], "uint16")
    chart = landloom.open_map(
        write_raster(tmp_path / "m.tif", codes[truth(200, 300)]), legend="chile"
    )
    points = landloom.sample(chart, size=300).points
    points["reference"] = codes[TRUE[cells(points)]]
    fine, broad = assess(chart, points), assess(chart, points, level=1)
    assert [entry["code"] for entry in broad["classes"]] == [100, 600]
    assert areas(broad) == pytest.approx([areas(fine)[:2].sum(), areas(fine)[2]])
    with pytest.raises(LandloomError, match="--level 2"):
        assess(chart, points.assign(reference=points["reference"].replace(141, 140)))


def test_zones_and_areas_smaller_than_the_map(chart):
    zones = frame([("north", box(0, 0, 300, 100)), ("south", box(0, 100, 300, 200))], "name")
    points = labelled(chart, 3000)
    north, south = assess(chart, points, zones=zones)["zones"]
    assert areas(north) == pytest.approx([140, 60, 100], rel=0.12)
    assert areas(south).sum() == pytest.approx(300, rel=0.002)
    assert areas(assess(chart, points, area=zones[:1])) == pytest.approx(areas(north))
    partial = assess(chart, labelled(chart, 3000, area=zones[:1]))
    assert areas(partial) == pytest.approx([140, 60, 100], rel=0.05)
    assert said(partial, "stands for 300 ha")


def test_one_sample_compares_two_maps_with_different_codes(tmp_path, chart):
    legend = landloom.Legend.from_labels([1, 2, 3], {3: "crop", 2: "forest", 1: "water"})
    perfect = landloom.open_map(write_raster(tmp_path / "p.tif", 4 - TRUE), legend=legend)
    facts = assess(chart, labelled(chart), compare=[perfect, chart])
    better, same = facts["compared"]
    gain = better["difference"]["overall_accuracy"]
    assert better["overall_accuracy"]["estimate"] == pytest.approx(1)
    assert (gain["estimate"], gain["se"]) == pytest.approx(
        (1 - facts["overall_accuracy"]["estimate"], facts["overall_accuracy"]["se"])
    )
    assert better["difference"]["kappa"]["p"] < 0.001
    assert same["difference"]["kappa"]["estimate"] == 0


def test_answers_from_several_interpreters_come_back_by_id(tmp_path, chart):
    points = labelled(chart)
    points.assign(reference=None).to_file(tmp_path / "s.gpkg")
    random, errors, claimed = np.random.default_rng(0), [], []
    for _ in range(40):
        answers = pd.DataFrame(
            {
                "plotid": np.tile(points["id"], 2),
                "email": np.repeat(["a", "b"], 300),
                "flagged": "false",
            }
        )
        answers["What is here?"] = np.where(
            random.random(600) < 0.2, random.choice(NAMES, 600), np.tile(points["reference"], 2)
        )
        answers.to_csv(tmp_path / "ceo.csv", index=False, encoding="utf-8-sig")
        facts = assess(chart, tmp_path / "ceo.csv", sample=tmp_path / "s.gpkg", textbook=True)
        errors.append(facts["overall_accuracy"]["estimate"])
        claimed.append(facts["interpreters"]["overall_accuracy_se"])
    assert facts["points"] == facts["interpreters"]["points"] == 300
    assert np.mean(claimed) == pytest.approx(np.std(errors), rel=0.3)
    assert claimed[-1] < facts["overall_accuracy"]["se"]


def test_plots_with_class_fractions(chart):
    points = labelled(chart)
    shares = {f"Cover:{name}": 70 * (points["reference"] == name) + 10 for name in NAMES}
    facts = assess(chart, points.drop(columns="reference").assign(**shares), fractions="Cover")
    np.testing.assert_allclose(
        areas(facts), 0.7 * areas(assess(chart, points)) + 0.1 * HECTARES.sum()
    )


def test_real_collect_earth_online_exports(data):
    folder = data / "exports/ceo"
    sample = landloom.read_reference(folder / "sample-data_2024_set1.csv")
    assert (len(sample.ids), sample.answers[0]) == (544, {"Non-crop": 1})
    question = next(c for c in pd.read_csv(folder / "plot-data_2019_a.csv") if ":" in c).split(":")[
        0
    ]
    plots = landloom.read_reference(folder / "plot-data_2019_a.csv", fractions=question)
    assert [sum(answer.values()) for answer in plots.answers if answer] == pytest.approx(
        [1] * plots.seen.sum()
    )
    assert max(map(len, plots.answers)) > 1


def test_training_points_and_distant_dates_are_named(tmp_path):
    scene = write_raster(tmp_path / "s_20210708.tif", imagery(truth()))
    chart = landloom.classify(scene, polygons(), tmp_path / "m.tif", trees=5).path
    points = frame(
        [("crop", point(10, 5)), ("crop", point(9, 5)), ("water", point(110, 80))]
    ).assign(id=["a", "b", "c"], date=["3/4/2021", "2022", "2015-01-01"])
    facts = assess(chart, points)
    assert (facts["trained_on"], facts["far_in_time"]) == (["a"], ["c"])
    cheating = assess(chart, polygons(), design="simple-random")
    assert (cheating["design"], cheating["classes"][0]["area_ha"]) == (None, None)
    assert said(cheating, "training data")


CLEAN = ",a,b\na,1200,30\nb,0,45\n", "class,area\na,1500.5\nb,20\n"


@pytest.mark.parametrize(
    "texts",
    [
        ("Error matrix;;;\n\nMap/Reference;B;A;Total\nA;30;1.200;1.230\n;;;\nb ;45;;45\nTotal;75;1.200;1.275\n", "Class;Area (ha)\nB;20\nA;1.500,5\nTotal;1.520,5\n"),
        ('\ufeff"",a,b,User\'s accuracy\r\na,"1,200",30.0,0.98\r\nb,-,45,1\r\n', 'code,name,hectares\n1,a,"1,500.5"\n2,b,20\n3,c,0\n'),
        ("\ta\tb\nb\t0\t45\na\t1200\t30\n", "class\tarea_m2\na\t1.5005E+07\nb\t200000\n"),
    ],
)  # fmt: skip
def test_matrices_as_people_save_them(tmp_path, texts):
    def run(matrix, hectares):
        (tmp_path / "m.csv").write_text(matrix, encoding="utf-8")
        (tmp_path / "a.csv").write_text(hectares)
        facts = assess(matrix=tmp_path / "m.csv", mapped_areas=tmp_path / "a.csv")
        return {
            entry["name"].lower(): pytest.approx(entry["area_ha"]) for entry in facts["classes"]
        }

    assert run(*texts) == {name: value.expected for name, value in run(*CLEAN).items()}


def test_a_matrix_in_the_middle_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], [None, "Table 3"], [None, None, 10, 20], [None, 10, 8, 2], [None, 20, 1, 9]):
        book.active.append(row)
    book.save(tmp_path / "m.xlsx")
    facts = assess(matrix=tmp_path / "m.xlsx")
    assert (facts["matrix"]["counts"], facts["classes"][1]["code"]) == ([[8, 2], [1, 9]], 20)


@pytest.mark.parametrize(
    ("matrix", "hectares", "cause"),
    [
        (",a,b\na,0.5,0.1\nb,0,0.4\n", CLEAN[1], "counts of points"),
        ("5,1,3\n2,7,4\n", CLEAN[1], "share no name"),
        (CLEAN[0], "class,area\na,10\n", "nothing for b"),
        (CLEAN[0], "class,area\na,10\nb,5\nc,3\n", "lists c"),
        (CLEAN[0], 'class,area\na,"1,500"\nb,20\n', "thousands mark"),
        (CLEAN[0], "class,area\na,-1\nb,20\n", "zero or more"),
    ],
)
def test_a_bad_matrix_names_the_cause(tmp_path, matrix, hectares, cause):
    (tmp_path / "m.csv").write_text(matrix)
    (tmp_path / "a.csv").write_text(hectares)
    with pytest.raises(LandloomError, match=cause):
        assess(matrix=tmp_path / "m.csv", mapped_areas=tmp_path / "a.csv")


def test_the_commands_from_sample_to_statement(tmp_path, command, chart):
    (tmp_path / "legend.csv").write_text("code,name\n1,crop\n2,forest\n3,=water\n")
    assert "Hectares" in command("areas", "map.tif").stdout
    assert (
        json.loads(command("sample", "map.tif", "--size", 90, "-o", "s.gpkg", "--json").stdout)[
            "size"
        ]
        == 90
    )
    points = geopandas.read_file(tmp_path / "s.gpkg")
    points.assign(reference=TRUE[cells(points)].astype(str)).to_file(tmp_path / "s.gpkg")
    line = ["assess", "map.tif", "--reference", "s.gpkg", "--legend", "legend.csv"]
    facts = json.loads(command(*line, "--json", "--csv", "f.csv").stdout)
    assert (
        set(facts["classes"][0]["area_ha"])
        == set(facts["kappa"])
        == {"estimate", "se", "low", "high"}
    )
    table = pd.read_csv(tmp_path / "f.csv")
    assert table.query("figure == 'area_ha'")["estimate"].tolist() == pytest.approx(areas(facts))
    assert "'=water" in set(table["class"])
    assert "Overall accuracy" in command(*line).stdout
    assert "Give a map and --reference" in command("assess", "map.tif").stderr


@pytest.mark.parametrize("width", [1200, 360])
def test_the_report(tmp_path, browser, chart, width):
    points = labelled(chart)
    points.loc[0, "reference"], points.loc[299, "reference"] = (
        "<script>document.title=1</script>",
        None,
    )
    zones = frame([("<b>north</b>", box(0, 0, 300, 100))], "name")
    facts = assess(chart, points, zones=zones, compare=[chart], report=tmp_path / "r.html")
    page = visit(browser, tmp_path / "r.html", width)
    assert page.inner_text("#headline") == f"{facts['overall_accuracy']['estimate']:.1%}"
    assert "stratified random sample with 3 strata" in page.inner_text("#methods")
    assert page.locator("script").count() == 0
    assert "<b>north</b>" in page.inner_text("main")
    wrong = (points["map_class"] != points["reference"])[:299].sum()
    assert page.locator(".differ").first.get_attribute("d").count("M") == wrong


def test_the_options_of_sample_and_assess_reach_their_verbs(tmp_path, command, chart):
    def run(line):
        done = command(*line.split(), "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    frame([("n", box(0, 0, 300, 100)), ("s", box(0, 100, 300, 200))], "part").to_file(
        tmp_path / "z.gpkg"
    )
    options = "map.tif --zones z.gpkg --buffer 3 --allocation neyman --expected-accuracy 1=0.5,0.9"
    drawn = run(f"sample {options} --target-error 0.03 -o a.gpkg --export a.kml")
    assert drawn["size"] == 150  # ((0.5 + 0.3 + 0.3) / 3 / 0.03)²
    assert "s: near 3" in [stratum["name"] for stratum in drawn["strata"]]
    assert run(f"sample {options} --extend a.gpkg --size 400 -o b.gpkg")["size"] == 400
    points = geopandas.read_file(tmp_path / "b.gpkg")
    pd.DataFrame({"PLOTID": points["id"], "class": TRUE[cells(points)]}).to_csv(tmp_path / "c.csv")
    facts = run(
        "assess map.tif --reference c.csv --sample b.gpkg --zones z.gpkg --compare map.tif --textbook"
    )
    assert ([zone["name"] for zone in facts["zones"]], facts["intervals"]) == (
        ["n", "s"],
        "textbook",
    )
    assert (facts["points"], len(facts["compared"])) == (400, 1)


def test_the_report_on_a_plain_matrix_claims_no_area(tmp_path, browser):
    (tmp_path / "m.csv").write_text(CLEAN[0])
    assess(matrix=tmp_path / "m.csv", report=tmp_path / "r.html")
    text = visit(browser, tmp_path / "r.html").inner_text("main")
    assert "not design-based" in text
    assert "Estimated, ha" not in text
