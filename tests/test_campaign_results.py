"""What comes out of a campaign, and that the other commands take it as it is."""

import json
import shlex
from zipfile import ZipFile

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
import synthetic
from campaigning import CLASSES, Player, make_campaign, truth_of
from expert_moves import Expert, rule, scene_tasks, tasks_of
from typer.testing import CliRunner

import landloom
from landloom import cli
from landloom.errors import CampaignError, LabelError, OptionError, OutputError
from landloom.geodata.windows import Execution
from landloom.legend import LandClass, Legend
from landloom.project import labelling
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.experts.sending import send_checks, send_unsettled
from landloom.project.campaigns.members import change_member
from landloom.project.campaigns.plan import Cycle, Plan, Training
from landloom.project.campaigns.results import exporting, ratings
from landloom.project.campaigns.results.exporting import export_campaign, prepare_results
from landloom.project.campaigns.results.labels import label_table
from landloom.project.campaigns.results.learning import label_explorer
from landloom.project.campaigns.results.summary import summarise
from landloom.project.campaigns.settling import settle
from landloom.project.downloads import find_download
from landloom.project.history import DRAWN, Labels

QUICK = {"least": 2, "threshold": 0.6, "repeat_share": 0}


def run(line):
    result = CliRunner().invoke(cli.app, [*shlex.split(line)[1:], "--json"])
    assert result.exit_code == 0, result.exception
    return json.loads(result.stdout)


def opened(project, tasks, legend=CLASSES, origin=None, **settings):
    plan = Plan(**{"name": "Trial"} | QUICK | settings)
    made = project.campaigns.create(plan, legend, tasks, origin=origin)
    return project.campaigns.move(made, "open")


def crowd(project, campaign, choose=None, names=("Ana", "Bo")):
    for name in names:
        Player(project, campaign, name).play(choose=choose)
    settle(campaign)


def experts(project, campaign):
    return Expert(project, campaign, "Eva"), Expert(project, campaign, "Fay")


@pytest.mark.parametrize("settings", [{"kind": "game"}, {"seasons": ["dry", "wet"]}])
def test_consensus_reads_the_ratings_back_to_the_same_labels(
    empty, tmp_path, monkeypatch, settings
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("landloom.project.campaigns.pieces.SPAN", 70)
    cycles = [Cycle(title="Start", practice=1), Cycle(title="More", unlocks=["ndvi"])]
    training = Training(cycles=cycles, orders=[[0, 1], [1, 0]])
    uses = {"gold": 8, "test": 3, "practice": 2}
    campaign = make_campaign(empty, 24, uses=uses, training=training, repeat_share=0.2, **settings)
    players = [Player(empty, campaign, f"Player {n}", 0.75) for n in range(5)]
    given = 0
    for player in players:
        given += len(player.play())
        settle(campaign)
    change_member(campaign, players[1].member.id, excluded=True)
    result = run(f"landloom campaign export {empty.folder} ratings -o all.csv")
    rows = pd.read_csv("all.csv")
    assert (result["count"], len(rows)) == (given, given * campaign.plan.labels)
    assert list(rows) == ratings.COLUMNS
    assert rows["answer"].notna().all()
    assert rows["label"].notna().equals((rows["phase"] == "work") & ~rows["excluded"])
    assert rows["repeat"].any()
    assert rows["time"].str.fullmatch(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z").all()
    ours = label_table(campaign).set_index("task").sort_index()
    brief = export_campaign(campaign, "ratings", "work.csv", phase="work")
    # Gold is split into folds in the order of the tasks, so this must be the campaign's.
    ids = {task.name: task.id for task in tasks_of(campaign)}
    for name in ("all.csv", "work.csv"):
        own = pd.read_csv(name, dtype=str)
        own.iloc[own["task"].map(ids).argsort(kind="stable")].to_csv(name, index=False)
    for line in (result["next"], brief.next):
        run(f"{line} --overwrite")
        theirs = pd.read_csv("consensus.csv").set_index("task").sort_index()
        for name in ("label", "state", "votes"):
            assert theirs[name].to_dict() == ours[name].to_dict()
        assert theirs["confidence"].tolist() == pytest.approx(ours["confidence"].tolist(), abs=2e-4)
    export_campaign(campaign, "ratings", "test.csv", phase="test")
    study = landloom.crowd.reading.read_ratings("test.csv", gold="test-gold.csv")
    assert len(study) == 4 * 2 * 3 * campaign.plan.labels
    assert (study.gold >= 0).all()
    assert set(study.rows["material"].dropna()) == {"ndvi"}
    assert set(study.people["group"]) == {"A", "B"}


def test_ratings_keep_notes_and_the_uploads_columns_and_run_nothing(empty, tmp_path):
    extra = {"zone": "=1+1", "date": "spring", "height": 3}
    tasks = [NewTask("=A1", 10, 45, extra=extra, suggestion=2)]
    origin = {"columns": ["height", "date", "zone"]}
    campaign = opened(empty, tasks, origin=origin, suggestions=True)
    with pytest.raises(LabelError, match="no ratings"):
        export_campaign(campaign, "ratings", tmp_path / "r.csv")
    assert list(tmp_path.glob("r*")) == []
    ana = Player(empty, campaign, "@Ana", education="school")
    ana.give(first := ana.do("turn").tickets[0].ticket, "cannot-tell")
    corners = [(10, 45), (10.001, 45), (10.001, 45.001)]
    ana.give(
        ana.do("undo", first).tickets[0].ticket,
        1,
        comment='-cmd, "x"\nmore',
        confidence=4,
        seen=[{"view": "Scene", "captured": "2024-05-01"}],
        measures=[{"tool": "outline", "points": corners}, {"tool": "count", "value": 2}],
    )
    done = prepare_results(campaign, "ratings", None, Execution())
    assert done.notes[-1].startswith("Next: landloom consensus ratings.csv --legend ratings-leg")
    ZipFile(find_download(empty.folder, *done.file.split("/"))).extractall(tmp_path)
    undone, row = pd.read_csv(tmp_path / "ratings.csv", keep_default_na=False).to_dict("records")
    assert (undone["answer"], undone["label"], undone["withdrawn"]) == ("cannot tell", "", True)
    assert list(row.items())[-3:] == [("height", 3), ("pl_date", "spring"), ("zone", "'=1+1")]
    wanted = {"task": "'=A1", "person": "'@Ana", "simulated": True, "education": "school"}
    wanted |= {"comment": '\'-cmd, "x"\nmore', "seen": "Scene (2024-05-01)", "suggestion": 2}
    wanted |= {"confidence": "4", "class_name": "crop"}
    assert {key: row[key] for key in wanted} == wanted
    assert json.loads(row["measures"])[1]["value"] == 2
    assert landloom.consensus(tmp_path / "ratings.csv").labels["task"].tolist() == ["=A1"]
    export_campaign(campaign, "outlines", tmp_path / "drawn.gpkg")
    (drawn,) = geopandas.read_file(tmp_path / "drawn.gpkg").to_dict("records")
    assert (drawn["person"], drawn["class"]) == ("@Ana", "crop")
    assert drawn["geometry"].bounds == (10, 45, 10.001, 45.001)


def test_labels_say_who_decided_and_a_disputed_task_is_not_settled(empty, tmp_path):
    campaign = make_campaign(empty, 6, uses={"gold": 3}, seasons=["dry", "wet"], **QUICK)
    eva, fay = experts(empty, campaign)
    assert set(label_table(campaign)["decided_by"]) == {"", "gold"}
    send_unsettled(campaign)
    ids = [task.id for task in tasks_of(campaign)]
    rule(eva, fay, ids[0], 3, 2)
    rule(eva, fay, ids[1], "cannot-tell", "cannot-tell")
    eva.answer(ids[2], 1, 1)
    fay.answer(ids[2], 2, 2, comment="=Trees")
    crowd(empty, campaign)
    for name in ("labels.csv", "labels.gpkg"):
        assert export_campaign(campaign, "labels", tmp_path / name).count == 9
    table = pd.read_csv(tmp_path / "labels.csv", keep_default_na=False)
    assert table["decided_by"].tolist() == ["expert", "expert", "", *["crowd"] * 3, *["gold"] * 3]
    assert table["class"].tolist()[:4] == ["forest", "unclassifiable", "water", "crop"]
    assert table.loc[0, ["class_dry", "class_wet", "ruling"]].tolist() == [
        "water",
        "forest",
        "agreed",
    ]
    assert table.loc[2, "state"] == "needs an expert"
    assert (
        geopandas.read_file(tmp_path / "labels.gpkg").geometry.x.tolist() == table["lon"].tolist()
    )
    wanted = {"crowd": 3, "gold": 3, "expert": 1, "unclassifiable": 1, "doubtful": 1}
    assert summarise(campaign).tasks == wanted
    export_campaign(campaign, "experts", tmp_path / "experts.csv")
    last = pd.read_csv(tmp_path / "experts.csv").iloc[-1]
    assert last[["person", "season", "class_name", "comment"]].tolist() == [
        "Fay",
        "wet",
        "forest",
        "'=Trees",
    ]


@pytest.mark.parametrize("metres", [1, 30])
def test_settled_labels_train_a_map_without_validation_places(empty, scene, tmp_path, metres):
    tasks, path = scene_tasks(30), tmp_path / "training.gpkg"
    campaign = opened(empty, tasks, plot_metres=metres)
    with pytest.raises(LabelError, match="30 tasks as not settled"):
        export_campaign(campaign, "training", path)
    crowd(empty, campaign, lambda task: "cannot-tell" if task.number == 1 else truth_of(task))
    # One point lies just inside a plot's edge, and another just outside.
    near = [
        NewTask(task.name, task.lon, task.lat + share * metres / 111_132)
        for task, share in zip(tasks[1:], (0.48, 0.52), strict=False)
    ]
    check = opened(empty, near, name="Check", validation=True)
    result = export_campaign(campaign, "training", path)
    assert (result.count, len(result.notes)) == (28, 2)
    landloom.classify(scene, path, tmp_path / "map.tif")
    assert (synthetic.read_raster(tmp_path / "map.tif")[0] == synthetic.truth()).mean() > 0.98
    with pytest.raises(CampaignError, match="must not train"):
        export_campaign(check, "training", tmp_path / "other.gpkg")
    with pytest.raises(CampaignError, match="not a validation campaign"):
        export_campaign(campaign, "reference", tmp_path / "other.gpkg")


def test_every_point_of_a_sample_reaches_assess(empty, scene, labels, tmp_path):
    chart = tmp_path / "map.tif"
    landloom.classify(scene, labels, chart)
    landloom.sample(chart, tmp_path / "sample.gpkg", size=30, seed=1)
    sample = geopandas.read_file(tmp_path / "sample.gpkg")
    # The campaign's codes are the map's turned round, so only names can match them.
    legend = Legend(LandClass(4 - entry.code, entry.name) for entry in CLASSES)
    rows = json.loads(
        sample.drop(columns="geometry").to_json(orient="records", double_precision=15)
    )
    tasks = []
    for row, point in zip(rows, sample.geometry, strict=True):
        code, use = 4 - row["map_code"], {1: "gold", 2: "test"}.get(row["id"], "work")
        gold = None if use == "work" else [code]
        tasks.append(NewTask(f"{row['id']}={code}", point.x, point.y, use, gold, extra=row))
    tasks.append(NewTask("elsewhere=1", 15, 45, "gold", [1]))
    campaign = opened(empty, tasks, legend, {"columns": list(rows[0])}, validation=True)
    crowd(empty, campaign, lambda task: "cannot-tell" if 26 < task.number < 31 else truth_of(task))
    campaign = empty.campaigns.move(campaign, "closed")
    eva, fay = experts(empty, campaign)
    assert eva.queue()[0] == 4
    hard = tasks_of(campaign)[26:30]
    rule(eva, fay, hard[0].id, truth_of(hard[0]))
    rule(eva, fay, hard[1].id, "cannot-tell")
    for name in ("reference.gpkg", "reference.csv"):
        result = export_campaign(campaign, "reference", tmp_path / name)
        assert result.summary == "30 points: 27 with a class, 1 unclassifiable and 2 not settled"
        found = run(result.next.replace("MAP.tif", str(chart)))
        assert found["overall_accuracy"]["estimate"] == 1
        assert found["design"] == "stratified"
        assert [
            sum(own[key] for own in found["strata"]) for key in ("points", "unlabelled", "used")
        ] == [30, 3, 27]
        assert "2 of 30 points are not labelled yet" in " ".join(found["notes"])
    export_campaign(campaign, "reference", tmp_path / "final.csv", final=True)
    found = run(f"landloom assess {chart} --reference {tmp_path / 'final.csv'}")
    assert (found["provisional"], found["points"]) == (False, 27)
    written = geopandas.read_file(tmp_path / "reference.gpkg")
    assert list(written) == [*rows[0], "decided_by", "lon", "lat", "geometry"]
    assert written["weight_ha"].tolist() == pytest.approx(sample["weight_ha"].tolist())
    assert written["decided_by"].value_counts().to_dict() == {
        "crowd": 24,
        "gold": 2,
        "expert": 2,
        "": 2,
    }


def test_settled_labels_enter_the_explorer_as_one_act_and_spare_a_persons_own(project):
    branch = project.find_branch()
    centres = branch.dataset.corners.mean(axis=1)
    legend = Legend([LandClass(7, "water"), LandClass(8, "marsh")])
    tasks = [
        NewTask(f"{row}={7 + row % 2}", *centres[row], item_id=int(branch.dataset.items[row]))
        for row in range(6)
    ]
    campaign = opened(project, tasks, legend, {"branch": branch.id})
    opened(project, [NewTask("1", *centres[5])], name="Check", validation=True)
    branch.history.add("label", np.array([0]), Labels.of(1, 1, DRAWN))
    crowd(project, campaign)
    eva, fay = experts(project, campaign)
    send_checks(campaign, 6)
    rule(eva, fay, tasks_of(campaign)[1].id, 7)
    rule(eva, fay, tasks_of(campaign)[2].id, "cannot-tell")
    done = run(f"landloom campaign label {project.folder} --campaign trial")
    assert (done["labelled"], len(done["notes"])) == (4, 3)
    assert project.labels()[["class", "origin"]].fillna("").head(6).to_numpy().tolist() == [
        ["crop", "drawn"],
        ["water", "expert"],
        ["", "cannot tell"],
        ["marsh", "crowd"],
        ["water", "crowd"],
        ["", ""],
    ]
    assert label_explorer(project, campaign).labelled == 0
    assert labelling.step(branch, "undo") == 4
    assert project.labels()["class"].count() == 1


def test_a_bad_export_is_refused_by_name(empty, tmp_path):
    campaign = opened(empty, [NewTask("a.jpg", picture="a.jpg")])
    for product, name, options, error, message in (
        ("votes", "a.csv", {}, OptionError, "no export 'votes'"),
        ("ratings", "a.gpkg", {}, OutputError, "with .csv"),
        ("ratings", "a.csv", {"phase": "game"}, OptionError, "no phase"),
        ("labels", "a.csv", {"level": 1}, OptionError, "only for"),
        ("labels", "a.gpkg", {}, CampaignError, "no place"),
        ("training", "a.gpkg", {}, LabelError, "no label to train on"),
        ("outlines", "a.gpkg", {}, LabelError, "Nobody has drawn"),
        ("experts", "a.csv", {}, LabelError, "No expert"),
    ):
        with pytest.raises(error, match=message):
            export_campaign(campaign, product, tmp_path / name, **options)
    assert list(tmp_path.glob("a*")) == []
    with pytest.raises(CampaignError, match="not the explorer's"):
        label_explorer(empty, campaign)


@pytest.mark.parametrize("suffix", ["gpkg", "csv"])
def test_a_sample_keeps_its_design_from_the_upload_to_assess(
    empty, scene, labels, tmp_path, suffix
):
    chart, path = tmp_path / "map.tif", tmp_path / f"upload.{suffix}"
    landloom.classify(scene, labels, chart)
    landloom.sample(chart, tmp_path / "sample.gpkg", size=12, seed=1)
    sample = geopandas.read_file(tmp_path / "sample.gpkg")
    table = sample.assign(lon=sample.geometry.x, lat=sample.geometry.y).drop(columns="geometry")
    table.to_csv(path, index=False) if suffix == "csv" else sample.to_file(path)
    settings = {"name": "Check", "legend": str(chart), "tasks": {"file": str(path)}, **QUICK}
    settings["materials"] = {"imagery": empty.imagery.add([scene]).id}
    campaign = empty.campaigns.move(landloom.create_campaign(empty, settings).campaign, "open")
    crowd(empty, campaign, lambda task: int(task.extra["map_code"]) if task.name != "1" else 2)
    export_campaign(campaign, "reference", tmp_path / "reference.gpkg")
    sample["reference"] = sample["map_class"].mask(sample["id"] == 1, "forest")
    ours, direct = (landloom.assess(chart, own) for own in (tmp_path / "reference.gpkg", sample))
    pd.testing.assert_frame_equal(ours.to_frame(), direct.to_frame())


def test_the_explorer_loses_labels_that_are_no_longer_settled_or_now_validate(project):
    branch = project.find_branch()
    centres, origin = branch.dataset.corners.mean(axis=1), {"branch": branch.id}
    tasks = [
        NewTask(f"{row}=1", *centres[row], item_id=int(branch.dataset.items[row]))
        for row in range(3)
    ]
    campaign = opened(project, tasks, origin=origin)
    eva, fay = experts(project, campaign)
    send_unsettled(campaign)
    rule(eva, fay, doubted := tasks_of(campaign)[0].id, 1)
    crowd(project, campaign)
    assert label_explorer(project, campaign).labelled == 3
    eva.at(doubted).reopen()
    opened(project, [NewTask("1", *centres[1])], name="Check", validation=True)
    assert "Took back 2 labels" in label_explorer(project, campaign).notes[-1]
    assert project.labels()["class"].head(3).notna().tolist() == [False, False, True]
    label_explorer(project, opened(project, tasks, origin=origin, name="Second opinion"))
    assert project.labels()["class"].count() == 1


def test_ground_that_overlaps_a_validation_plot_does_not_train(empty, tmp_path):
    def plot(name, left):
        box = shapely.box(left, 45, left + 0.004, 45.004)
        return NewTask(name, box.centroid.x, box.centroid.y, outline=shapely.geometry.mapping(box))

    campaign = opened(empty, [plot("overlaps=1", 10.003), plot("touches=2", 9.996)])
    crowd(empty, campaign)
    opened(empty, [plot("1", 10)], name="Check", validation=True)
    export_campaign(campaign, "training", tmp_path / "training.gpkg")
    assert geopandas.read_file(tmp_path / "training.gpkg")["class"].tolist() == ["forest"]


def test_outlines_on_the_ground_are_kept_and_those_that_are_nowhere_are_counted(empty, tmp_path):
    campaign = opened(empty, [NewTask("1", 10, 45, picture="placed.jpg")])
    drawn = [
        ("true-colour", [(10, 45), (10.001, 45), (10.001, 45.001)]),
        ("photograph", [(1, 1), (50, 1), (50, 50)]),
        ("true-colour", [(10, 45), (10.001, 45), (10.002, 45)]),
        ("true-colour", [(1e308, 0), (-1e308, 1e308), (0, -1e308)]),
    ]
    measures = [{"tool": "outline", "view": view, "points": points} for view, points in drawn]
    ana = Player(empty, campaign, "Ana")
    ana.give(ana.do("turn").tickets[0].ticket, 1, measures=measures)
    result = export_campaign(campaign, "outlines", tmp_path / "drawn.gpkg")
    assert [note[:18] for note in result.notes] == ["Left out 1 outline", "Left out 2 outline"]
    (shape,) = geopandas.read_file(tmp_path / "drawn.gpkg").geometry
    assert shape.bounds == (10, 45, 10.001, 45.001)


def test_no_comment_spoils_the_ratings_and_negative_numbers_come_back(empty, tmp_path):
    campaign = opened(empty, [NewTask("1", 10, 45, extra={"slope": "-3.5", "sum": "-3.5+A1"})])
    ana, comment = Player(empty, campaign, "Ana"), "Trees by row:\n" + "1," * 40
    ana.give(ana.do("turn").tickets[0].ticket, 1, comment=comment)
    export_campaign(campaign, "ratings", path := tmp_path / "ratings.csv")
    assert len(landloom.consensus(path).labels) == 1
    (row,) = pd.read_csv(path).to_dict("records")
    assert row["comment"].split() == comment.split()
    assert (row["slope"], row["sum"]) == (-3.5, "'-3.5+A1")


def test_ratings_too_large_to_read_come_with_the_work_in_brief(empty, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    crowd(empty, campaign := make_campaign(empty, 20, uses={"gold": 3}, **QUICK))
    whole = export_campaign(campaign, "ratings", "whole.csv")
    for module in (exporting, landloom.geodata.tables):
        monkeypatch.setattr(module, "MAX_BYTES", whole.paths[0].stat().st_size - 1)
    result = export_campaign(campaign, "ratings", "all.csv")
    assert result.paths[0].read_bytes() == whole.paths[0].read_bytes()
    assert run(result.next)["ratings"] == result.count == 46
    assert result.paths[-1].name == "all-work.csv"
    monkeypatch.setattr(exporting, "MAX_BYTES", 100)
    for phase in (None, "work"):
        result = export_campaign(campaign, "ratings", f"{phase}.csv", phase=phase)
        assert not result.next
        assert "'labels'" in result.notes[-1]
