import json
import re
import shutil
import tomllib
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import shapely
import synthetic
from campaigning import Player
from PIL import Image
from setting_up import (
    files_of,
    points,
    tasks_of,
    write_photograph,
    write_photographs,
    write_points,
)
from typer.testing import CliRunner

import landloom
from landloom.accuracy.samples import DESIGN_COLUMNS, read_sample
from landloom.cli import app
from landloom.errors import LandloomError
from landloom.project.campaigns.dealing import count_tasks
from landloom.project.campaigns.setup.answers import split
from landloom.project.campaigns.setup.describing import describe
from landloom.project.campaigns.setup.extending import clear_answers, extend_campaign
from landloom.project.campaigns.setup.making import change_campaign, move_campaign

XYZ = {"name": "Tiles", "kind": "xyz", "url": "https://t.example/{z}/{x}/{y}.png", "credit": "Us"}
CYCLES = [{"title": "One"}, {"title": "Two", "practice": 3}]


@pytest.fixture
def ready(empty, scene, tmp_path, monkeypatch):
    """A project with the scene and its classes, beside `points.csv` and `known.csv`."""
    monkeypatch.chdir(tmp_path)
    empty.classes.add_legend(landloom.Legend.from_labels(synthetic.NAMES))
    empty.imagery.add([scene])
    write_points(tmp_path / "points.csv")
    write_points(tmp_path / "known.csv", 24, 50, hint="Look at the stripe")
    synthetic.write_raster(tmp_path / "map.tif", synthetic.truth())
    return empty


def make(project, file="points.csv", **settings):
    return landloom.create_campaign(project, {"name": "Trial", "tasks": {"file": file}} | settings)


def test_a_name_and_a_file_make_a_campaign_that_can_be_worked_on(ready):
    made = make(ready)
    campaign, tasks = made.campaign, tasks_of(made.campaign)
    assert (campaign.state, campaign.plan.materials.imagery) == ("draft", 1)
    assert list(tasks.index) == [str(n) for n in range(1, 31)]
    assert tasks.loc["5", "extra"] == {"id": "5", "class": "forest"}
    assert campaign.origin["columns"] == ["id", "class"]
    assert any("0 gold tasks" in note for note in made.notes)
    player = Player(ready, move_campaign(ready, campaign, "open").campaign, "Ana")
    assert len({task.name for _, task, _ in player.play(30, lambda _: 1)}) >= 25


def test_a_sample_is_for_validation_and_keeps_its_design(ready):
    landloom.sample("map.tif", "sample.gpkg", size=30, seed=1)
    campaign = make(ready, "sample.gpkg").campaign
    tasks, (drawn, recipe) = tasks_of(campaign), read_sample("sample.gpkg")
    assert campaign.plan.validation
    assert campaign.plan.plot_metres == pytest.approx(10, abs=0.1)
    assert tasks["suggestion"].isna().all()
    again = pd.DataFrame(list(tasks["extra"]))[campaign.origin["columns"]]
    assert read_sample(again.assign(lon=tasks["lon"].array, lat=tasks["lat"].array))[1] == recipe
    for column in DESIGN_COLUMNS:
        assert again[column].tolist() == drawn.attributes[column].tolist()
    with pytest.raises(LandloomError, match="blind"):
        make(ready, "sample.gpkg", name="Seeing", model={"column": "map_code"})
    with pytest.raises(LandloomError, match="what the map says"):
        extend_campaign(ready, campaign, {"answers": [{"column": "map_code"}]})
    with pytest.raises(LandloomError, match="only from `landloom sample --extend`"):
        extend_campaign(ready, campaign, {"tasks": {"file": "points.csv"}})
    landloom.sample("map.tif", "more.gpkg", size=45, extend="sample.gpkg")
    extend_campaign(ready, campaign, {"tasks": {"file": "more.gpkg"}})
    weights = [extra["weight_ha"] for extra in tasks_of(campaign)["extra"]]
    assert weights == read_sample("more.gpkg")[0].attributes["weight_ha"].tolist()


def test_a_zipped_shapefile_of_plots_is_read_in_its_own_crs(ready, tmp_path):
    plots = synthetic.polygons().assign(
        PLOTID=range(11, 20), seen=pd.Timestamp("2021-06-01").date()
    )
    (tmp_path / "plots").mkdir()
    plots.to_file("plots/plots.shp")
    tasks = tasks_of(make(ready, shutil.make_archive("plots", "zip", "plots")).campaign)
    true = plots.to_crs(4326).geometry[0]
    assert (
        shapely.geometry.shape(tasks.loc["11", "outline"]).symmetric_difference(true).area < 1e-14
    )
    assert tasks.loc["11", "lon"] == pytest.approx(true.centroid.x, abs=1e-9)
    assert tasks.loc["11", "extra"]["seen"].startswith("2021-06-01")


def test_collect_earth_files_are_read_by_their_headers(ready, tmp_path):
    rows = ["SAMPLEID;Center_Y;PLOTID;Center_X", "1;45,150;7;15,001", "2;45,151;7;15,001"]
    (tmp_path / "ceo.csv").write_text("\n".join(rows), encoding="utf-8-sig")
    tasks = tasks_of(make(ready, "ceo.csv").campaign)
    assert tasks[["lon", "lat"]].to_dict("index") == {
        "7-1": {"lon": 15.001, "lat": 45.15},
        "7-2": {"lon": 15.001, "lat": 45.151},
    }


BAD_ROWS = [
    ("PLOTID,LON,LAT\n1,15.001,45.15\n2,15.002,45.15\n1,15.003,45.15", "'1' on lines 2, 4"),
    ("id,lon,lat\n1,15.001,45.15\n,15.002,45.15", "empty.* on line 3"),
    ("id,lon,lat\n1,15.001,45.15\n2,,45.15", "line 3: there is no place"),
    ("id,x,y\n1,500100,4999900", "line 2: .* give 'crs'"),
    ("id,lon,lat\n1,15.001,45.15\nfar,16,45.15", "No imagery shows 1 place: 'far'"),
    ('id,wkt\n1,"LINESTRING(15 45,15.1 45)"', "line 2: a task is one point or a polygon"),
]


def test_bad_rows_are_quoted_and_nothing_is_stored(ready, tmp_path):
    for text, message in BAD_ROWS:
        (tmp_path / "bad.csv").write_text(text)
        with pytest.raises(LandloomError, match=message):
            make(ready, "bad.csv")
    assert ready.campaigns.all() == []


def test_photographs_are_stored_upright_small_and_bare(ready, tmp_path):
    place = ("S", (33.0, 30.0, 0.0), "W", (70.0, 15.0, 36.0))
    write_photograph(tmp_path / "trip/crop/a.jpg", 1, (2400, 1800), place, orientation=6)
    write_photograph(tmp_path / "trip/water/a.png", 2)
    with zipfile.ZipFile("trip.zip", "w") as archive:
        for path in (tmp_path / "trip").rglob("*.*"):
            archive.write(path, path.relative_to(tmp_path))
    for name in ("trip", "trip.zip"):
        campaign = make(ready, name, name=name, kind="game").campaign
        tasks = tasks_of(campaign)
        assert list(tasks.index) == ["crop/a.jpg", "water/a.png"]
        first = tasks.iloc[0]
        assert (first.lon, first.lat, first.extra) == (-70.26, -33.5, {"folder": "crop"})
        assert re.fullmatch(r"[0-9a-f]{24}\.jpg", first.picture)
        with Image.open(path := campaign.folder / first.picture) as stored:
            assert (stored.format, stored.size, len(stored.getexif())) == ("JPEG", (1200, 1600), 0)
        assert b"secret" not in path.read_bytes()
    assert len({path.name for path in files_of(ready)}) == 4
    assert campaign.plan.question == "Is there cropland in the red box?"
    assert "fallow" in campaign.plan.rule


def test_a_failure_leaves_no_picture_and_no_imagery(ready, tmp_path):
    write_photographs(tmp_path / "photos")
    (tmp_path / "photos/no/cut.jpg").write_bytes(
        (tmp_path / "photos/no/IMG_1.jpg").read_bytes()[:-80]
    )
    with pytest.raises(LandloomError, match=r"'cut\.jpg' \(damaged\)"):
        make(ready, "photos", kind="game", materials={"elevation": "map.tif"})
    assert (files_of(ready), len(ready.imagery.all())) == ([], 1)


def test_photographs_get_answers_by_name_or_from_further_pictures(ready, tmp_path):
    write_photographs(tmp_path / "photos")
    write_photograph(tmp_path / "more/No/x.jpg", 50)
    shutil.copy(tmp_path / "photos/yes/IMG_4.jpg", write_photograph(tmp_path / "more/Yes/y.jpg", 0))
    (tmp_path / "key.csv").write_text("file,answer\nimg_0,Cropland\nIMG_1.jpg,0\nIMG_2.jpg,maybe")
    answers = [{"file": "key.csv"}, {"file": "more", "use": "practice"}]
    tasks = tasks_of(make(ready, "photos", kind="game", answers=answers).campaign)
    known = tasks[tasks["use"] != "work"]
    assert {name: (task.use, task.gold) for name, task in known.iterrows()} == {
        "yes/IMG_0.jpg": ("gold", [1]),
        "no/IMG_1.jpg": ("gold", [0]),
        "yes/IMG_4.jpg": ("practice", [1]),  # the same picture, so not a second task
        "No/x.jpg": ("practice", [0]),
    }
    clear_answers(ready, ready.campaigns.find())
    assert len(files_of(ready)) == 6


def test_patches_of_a_scene_become_outlines_in_its_imagery(project):
    branch = project.find_branch()
    form = {"branch": branch.id, "selection": {"rows": [0, 13]}}
    campaign = landloom.create_campaign(project, {"name": "Patches", "tasks": form}).campaign
    tasks = tasks_of(campaign)
    assert campaign.origin["branch"] == branch.id
    assert campaign.plan.materials.imagery == project.imagery.all()[0].id
    assert tasks["item_id"].tolist() == branch.dataset.items[[0, 13]].tolist()
    true = synthetic.frame([("", synthetic.box(10, 10, 20, 20))]).to_crs(4326).geometry[0]
    assert shapely.geometry.shape(tasks["outline"].iloc[1]).hausdorff_distance(true) < 1e-7


def test_patches_that_are_pictures_are_copied_with_their_labels(empty, tmp_path):
    empty.add(write_photographs(tmp_path / "photos", 8), encoder="mean", folder_labels=True)
    answers = [{"column": "class", "use": {"gold": 1, "work": 1}}]
    settings = {"name": "Pictures", "kind": "game", "tasks": {"dataset": "photos"}}
    campaign = landloom.create_campaign(empty, settings | {"answers": answers}).campaign
    tasks = tasks_of(campaign)
    assert all((campaign.folder / name).is_file() for name in tasks["picture"])
    gold = tasks[tasks["use"] == "gold"]["gold"]
    assert sorted((name.split("/")[0], own) for name, own in gold.items()) == (
        [("no", [0])] * 2 + [("yes", [1])] * 2
    )


def test_a_split_is_exact_and_gives_every_use_each_class():
    classes, shares = [1] * 50 + [2] * 30 + [3] * 20, {"gold": 5, "test": 3, "exam": 2}
    uses = split(classes, shares, 0)
    assert Counter(uses) == {"gold": 50, "test": 30, "exam": 20}
    for (code, use), count in Counter(zip(classes, uses, strict=True)).items():
        assert abs(count - classes.count(code) * shares[use] / 10) <= 1
    assert uses == split(classes, shares, 0) != split(classes, shares, 1)
    assert len(split([1] * 7, shares, None)) == 7


def test_known_points_are_split_and_suggested_like_the_work(ready):
    shares = {"gold": 2, "test": 1, "exam": 2, "practice": 1}
    campaign = make(
        ready,
        answers=[{"file": "known.csv", "use": shares, "note": "hint"}],
        model={"map": "map.tif"},
        suggestions=True,
        training={"cycles": CYCLES, "pass_mark": 0.5, "exam_size": 4},
    ).campaign
    tasks = tasks_of(campaign)
    assert count_tasks(campaign) == {"work": 30, "gold": 8, "test": 4, "exam": 8, "practice": 4}
    known = tasks[tasks["use"] != "work"]
    assert known.index[0] == "known/1"
    assert (
        known["gold"].str[0].tolist()
        == known["suggestion"].tolist()
        == ([1] * 4 + [2] * 4 + [3] * 4) * 2
    )
    assert set(known["note"]) == {"Look at the stripe"}
    player = Player(ready, move_campaign(ready, campaign, "open").campaign, "Ana")
    stages = [stage for stage, _, _ in player.play(25, lambda task: task.suggestion)]
    assert list(dict.fromkeys(stages)) == ["test", "practice", "exam", "work"]


def test_a_rounded_copy_of_some_tasks_gives_those_their_answers(ready):
    pd.read_csv("points.csv").round(5).iloc[[2, 7]].to_csv("copy.csv", index=False)
    tasks = tasks_of(make(ready, answers=[{"file": "copy.csv"}]).campaign)
    assert (len(tasks), tasks["gold"].dropna().to_dict()) == (30, {"3": [1], "8": [2]})


def test_answers_are_rolled_up_to_the_level_or_to_the_target(ready, tmp_path):
    write_points("fine.csv", 4, wet=[141, 210, "", 141], dry=[210, 210, 210, "cannot tell"])
    seasons = {"seasons": ["Wet", "Dry"], "legend": "chile", "level": 1, "answers": [{}]}
    tasks = tasks_of(make(ready, "fine.csv", **seasons).campaign)
    assert tasks["gold"].tolist() == [[100, 200], [200, 200], None, None]
    game = {"kind": "game", "legend": "chile", "target": 200, "answers": [{"column": "wet"}]}
    campaign = make(ready, "fine.csv", name="Game", **game).campaign
    assert tasks_of(campaign)["gold"].tolist() == [[0], [1], None, [0]]
    write_points("later.csv", 2, 60, wet=[210, 141])
    extend_campaign(ready, campaign, {"answers": [{"file": "later.csv", "column": "wet"}]})
    assert tasks_of(campaign)["gold"].tolist()[4:] == [[1], [0]]


REFUSED = [
    ({"traning": {}}, "no setting 'traning'. Did you mean 'training'"),
    ({"legnd": "ipcc"}, "Did you mean 'legend'"),
    ({"training": {"cycles": [{"titel": "A"}]}}, r"'training.cycles\[1\].titel'.*'title'"),
    ({"answers": [{"colum": "class"}]}, r"'answers\[1\].colum'. Did you mean 'column'"),
    ({"least": 0}, "'least' cannot be '0'"),
    ({"least": 5, "most": 4}, r"'most' \(4\) is less"),
    ({"timezone": "Mars/Olympus"}, "no time zone"),
    ({"level": 2}, "has 1 level, not 2"),
    ({"kind": "game", "legend": "ipcc"}, "'target'"),
    ({"answers": [{"column": "id"}]}, r"'4' \(task '4'\)"),
    ({"answers": [{}]}, "no work left"),
    ({"answers": [{"file": "known.csv"}, {"file": "known.csv", "use": "test"}]}, "one use only"),
    ({"answers": [{"file": "labels.gpkg"}]}, "it is an outlined plot, and the work a point"),
    ({"suggestions": True}, "no task has one"),
    (
        {"suggestions": True, "model": {"column": "id2"}, "answers": [{"file": "known.csv"}]},
        "is a point and no suggestion",
    ),
    ({"training": {"cycles": CYCLES}}, "'Two' needs 3 practice points, and there are 0"),
    ({"training": {"cycles": [{"title": "A"}] * 2}}, "needs 1 test point"),
    ({"training": {"pass_mark": 0.8}}, "needs 10 exam points"),
    ({"seasons": ["a", "b"], "legend": "odd.csv"}, "cannot place Alpha, Beta by name"),
    ({"seasons": ["a", "b"], "priority": ["desert"]}, "'desert' is none of"),
    ({"materials": {"imagery": 9}}, "no longer lists the imagery"),
    ({"materials": {"imagery": "Sentinel"}}, "the project has 'scene'"),
    ({"materials": {"elevation": "far.tif"}}, "'far' covers none"),
    ({"materials": {"series": "scene"}}, "dates are known"),
    ({"kind": "game", "materials": {"imagery": False, "layers": [XYZ]}}, "other hosts' tiles"),
    ({"materials": {"layers": [XYZ | {"url": "file:///{z}/{x}/{y}"}]}}, "plain address"),
    ({"materials": {"layers": [XYZ | {"url": "https://a;b/{z}/{x}/{y}"}]}}, "plain address"),
    ({"materials": {"layers": [XYZ | {"url": "https://t.example/{z}"}]}}, r"needs \{z\}"),
    ({"materials": {"layers": [XYZ | {"credit": ""}]}}, "'credit'"),
    ({"materials": {"layers": [XYZ | {"kind": "wms"}]}}, "'layers' to ask"),
    ({"materials": {"examples": [{"class": "crop", "picture": "known.csv"}]}}, "one photograph"),
    ({"materials": {"examples": [{"class": "crop"}]}}, "Example 1 needs"),
    ({"rule_file": "known.csv"}, r"\.txt or \.md"),
]


def test_what_cannot_work_is_refused_by_name(ready, labels, tmp_path):
    write_points("points.csv", id2=1)
    (tmp_path / "odd.csv").write_text("code,name\n1,Alpha\n2,Beta")
    synthetic.write_raster(
        tmp_path / "far.tif", synthetic.truth(), transform=synthetic.shifted(900, 0)
    )
    for settings, message in REFUSED:
        with pytest.raises(LandloomError, match=message):
            make(ready, **settings)
        assert (ready.campaigns.all(), len(ready.imagery.all())) == ([], 1)


def test_an_example_may_not_give_a_hidden_answer_away(ready):
    place = points(1, 50).to_crs(4326).geometry[0]
    examples = {"examples": [{"class": "crop", "lon": place.x, "lat": place.y}]}
    with pytest.raises(LandloomError, match="would give away the answer of 'known/1'"):
        make(ready, answers=[{"file": "known.csv"}], materials=examples)


def test_a_change_keeps_the_rest_and_opening_checks_again(ready):
    answers = [{"file": "known.csv", "use": "exam"}]
    campaign = make(ready, answers=answers, least=4, training={"pass_mark": 0.6}).campaign
    changed = change_campaign(
        ready, campaign, {"training": {"exam_size": 12}, "least": 12}
    ).campaign
    assert (changed.plan.training.pass_mark, changed.plan.most) == (0.6, 12)
    with pytest.raises(LandloomError, match="Clear the known answers"):
        change_campaign(ready, changed, {"seasons": ["wet", "dry"]})
    cleared = clear_answers(ready, changed)
    assert count_tasks(cleared) == {"work": 30}
    assert "needs 12 exam points" in describe(ready, cleared).problem
    with pytest.raises(LandloomError, match="needs 12 exam points"):
        move_campaign(ready, cleared, "open")
    settings = {"training": {"pass_mark": False}, "seasons": ["wet", "dry"]}
    opened = move_campaign(ready, change_campaign(ready, cleared, settings).campaign, "open")
    assert (opened.campaign.state, opened.campaign.plan.labels) == ("open", 2)
    with pytest.raises(LandloomError, match="seasons cannot change now"):
        change_campaign(ready, opened.campaign, {"seasons": ["a", "b"]})


def test_tasks_and_answers_can_be_added_later(ready, tmp_path):
    campaign = make(ready).campaign
    split_own = {"answers": [{"use": {"gold": 1, "work": 4}}]}
    campaign = extend_campaign(ready, campaign, split_own).campaign
    gold = tasks_of(campaign).query("use == 'gold'")
    assert (len(gold), set(gold["wanted"])) == (6, {0})
    assert [synthetic.NAMES[own[0] - 1] for own in gold["gold"]] == gold["extra"].str[
        "class"
    ].tolist()
    assert set(tasks_of(clear_answers(ready, campaign))["wanted"]) == {3}
    campaign = move_campaign(ready, campaign, "open").campaign
    for settings, message in (
        (split_own, "may have seen"),
        ({"answers": [{"file": "known.csv", "use": "test"}]}, "tested on the same points"),
        ({"tasks": {"file": "known.csv"}}, "tasks named '1', '2'"),
    ):
        with pytest.raises(LandloomError, match=message):
            extend_campaign(ready, campaign, settings)
    write_points("more.csv", 5, 70, id=np.arange(31, 36), source="later")
    more = {"tasks": {"file": "more.csv"}, "answers": [{"file": "known.csv"}]}
    campaign = extend_campaign(ready, campaign, more).campaign
    assert count_tasks(campaign) == {"work": 35, "gold": 24}
    assert campaign.origin["columns"] == ["id", "class", "source"]
    player = Player(ready, campaign, "Ana")
    assert "35" in {task.name for _, task, _ in player.play(choose=lambda _: 1)}


def run(*arguments):
    result = CliRunner().invoke(app, ["campaign", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_every_setting_of_the_starter_file_works(ready, tmp_path, scene):
    starter = run("starter")
    assert tomllib.loads(starter).keys() == {"name", "kind", "tasks"}
    text = re.sub(
        r"(?m)^# (?=\[|\w+ = )(?!target|dataset|crs|id|seasons|series|rainfall)", "", starter
    )
    folder = tmp_path / "elsewhere"
    write_photograph(folder / "forest.jpg", 1)
    write_points(folder / "known.csv", 60, 50, hint="Look")
    for name, original in {"scene.tif": scene, "aerial.tif": scene, "dem.tif": "map.tif"}.items():
        shutil.copy(original, folder / name)
    for name in ("map.tif", "points.csv"):
        shutil.move(name, folder)
    (folder / "legend.csv").write_text("code,name\n1,Crop\n2,Forest\n3,Water")
    (folder / "region.txt").write_bytes("Niño\r\nrains".encode())
    (folder / "gauge.csv").write_text("date,mm\n2021-02-01,7.5\n2021-01-01,3")
    (folder / "c.toml").write_text(text.replace("[materials]", '[materials]\nrain = "gauge.csv"'))
    assert (
        json.loads(run("create", ready.folder, folder / "c.toml", "--json"))["tasks"]["gold"] == 24
    )
    campaign = ready.campaigns.find()
    materials = campaign.plan.materials
    assert (materials.background, materials.examples[0].code) == ("Niño\nrains", 2)
    assert [(str(day), mm) for day, mm in materials.rain] == [
        ("2021-01-01", 3),
        ("2021-02-01", 7.5),
    ]
    assert [path.name for path in files_of(ready)] == [materials.examples[0].picture]
    assert [entry.name for entry in ready.imagery.all()] == ["scene", "scene 2", "dem", "aerial"]
    run("change", ready.folder, folder / "c.toml")
    assert ready.campaigns.find().plan == campaign.plan


def test_the_commands_take_a_campaign_through_its_life(ready, tmp_path):
    (tmp_path / "a.toml").write_text('name = "A"\n[tasks]\nfile = "points.csv"')
    (tmp_path / "b.toml").write_text('name = "B"\n[tasks]\nfile = "points.csv"')
    (tmp_path / "gold.toml").write_text('[[answers]]\nfile = "known.csv"')
    folder = ready.folder
    for name in "ab":
        run("create", folder, f"{name}.toml")
    assert "30 tasks, 24 gold" in run("add", folder, "gold.toml", "--campaign", "a")
    assert run("remove", folder, "--campaign", "B") == "Deleted 'B'.\n"
    for verb, state in {"open": "open", "pause": "paused", "close": "closed"}.items():
        assert json.loads(run(verb, folder, "--json"))["state"] == state
    assert run("list", folder) == "A (interpretation, closed): 30 tasks, 24 gold.\n"
    assert "  least = 3\n" in run("show", folder)
    with pytest.raises(LandloomError, match="Only a draft"):
        run("remove", folder)
