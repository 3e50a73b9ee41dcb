import json
import shutil

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import synthetic
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from synthetic import blobs, read_raster, write_pictures, write_raster

import landloom
from landloom import Project
from landloom.errors import LandloomError, OutputError, ProjectError
from landloom.project import tables
from landloom.project.labelling import label, step
from landloom.project.selections import Selection

TRUTH = np.array(synthetic.NAMES)[np.arange(108) % 12 // 4]


@pytest.fixture
def labelled(project, labels):
    project.add(labels=str(write_raster(labels.with_name("truth.tif"), synthetic.truth())))
    return project


def test_the_migrations_make_the_tables_that_the_code_uses(project):
    with project.store.writing() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_newer_damaged_and_absent_projects_are_named(project, tmp_path):
    project.store.run(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ProjectError, match="newer Landloom"):
        Project(project.folder)
    with pytest.raises(OutputError, match="a project already"):
        Project.create(project.folder)
    (tmp_path / "landloom.sqlite").write_text("no database, but long enough to have a header" * 9)
    with pytest.raises(ProjectError, match="damaged"):
        Project(tmp_path)
    with pytest.raises(ProjectError, match="landloom init"):
        Project(tmp_path / "absent")


def test_the_commands_go_from_pictures_to_class_folders(tmp_path, command):
    pictures = write_pictures(tmp_path / "my pictures")
    (pictures / "flat/broken.png").write_text("?")
    assert command("init", "prøject").returncode == 0
    done = command("add", "prøject", pictures, "--encoder", "filters", "--folder-labels", "--json")
    assert (json.loads(done.stdout)["patches"], json.loads(done.stdout)["labels"]) == (36, 36)
    assert "flat/broken.png" in done.stderr
    assert "already" in command("add", "prøject", pictures).stderr
    assert "Exported 36 labels" in command("export", "prøject", "-o", "out").stdout
    assert (tmp_path / "out/stripes/stripes03.png").read_bytes() == (
        pictures / "stripes/stripes03.png"
    ).read_bytes()
    assert "not empty" in command("export", "prøject", "-o", "out", "--overwrite").stderr
    assert "no place" in command("export", "prøject", "-o", "out.gpkg").stderr


@pytest.mark.parametrize("with_imagery", [True, False])
def test_a_project_moves_alone_or_with_its_imagery(labelled, scene, tmp_path, with_imagery):
    before = np.asarray(labelled.find_branch().thumbnails([0, 50], (), 10))
    labelled.close()
    shutil.move(labelled.folder, tmp_path / "far/away/project")
    if with_imagery:
        shutil.move(scene, tmp_path / "far/away")
    with Project(tmp_path / "far/away/project") as moved:
        assert (np.asarray(moved.find_branch().thumbnails([0, 50], (), 10)) == before).all()
        assert moved.export(tmp_path / "chips").labelled == 108
        next(tmp_path.rglob("scene.tif")).unlink()
        assert moved.export(tmp_path / "map.tif").labelled == 108
        with pytest.raises(ProjectError, match="Put it back"):
            moved.export(tmp_path / "more chips")
    assert not (tmp_path / "more chips").exists()


def test_a_like_scene_joins_the_dataset_and_another_makes_its_own(labelled, tmp_path):
    branch = labelled.make_branch(labelled.find_branch(), np.arange(5), "early")
    values = synthetic.imagery(synthetic.truth(), seed=1)
    east = write_raster(
        tmp_path / "east.tif", values, names=synthetic.BANDS, transform=synthetic.shifted(120, 0)
    )
    assert labelled.add(east).dataset == "scene"
    table = labelled.labels()
    assert table.groupby("source")["code"].count().to_dict() == {"east": 0, "scene": 108}
    assert labelled.branch(branch.id).history.state().classes.tolist() == [1, 1, 1, 1, 2]
    assert [path.name for path in labelled.export(tmp_path / "m.tif", suggestions=True).paths] == [
        "m-scene.tif",
        "m-east.tif",
    ]
    assert (read_raster(tmp_path / "m-east.tif") == synthetic.truth(9, 12)).all()
    labelled.export(tmp_path / "all.csv", suggestions=True)
    assert labelled.add(labels=str(tmp_path / "all.csv")).labels == 108
    assert labelled.add(east, size=30, encoder="mean").dataset == "east"
    with pytest.raises(ProjectError, match="--dataset"):
        labelled.export(tmp_path / "which.csv")


def test_vectors_alone_make_a_dataset(project, tmp_path):
    np.save(tmp_path / "v.npy", blobs(50)[0])
    (tmp_path / "l.csv").write_text("Labels of March\n\nID;Class\n7;Water\n8;NEW\n99;water\n")
    added = project.add(tmp_path / "v.npy", labels=str(tmp_path / "l.csv"))
    assert project.labels("v").loc[7:8, "class"].tolist() == ["water", "NEW"]
    assert added.notes[1:] == ["No patch has 1 id of l.csv: 99.", "Added to the legend: NEW."]


def test_a_patch_takes_the_class_of_most_of_it_or_of_its_points(project, tmp_path):
    shapes = [
        ("crop", synthetic.box(0, 0, 13, 10)),
        ("water", synthetic.point(45, 5)),
        ("water", synthetic.point(55, 5)),
        ("forest", synthetic.point(56, 5)),
    ]
    synthetic.frame(shapes).to_crs(4326).to_file(tmp_path / "l.geojson")
    project.add(labels=str(tmp_path / "l.geojson"))
    assert project.labels()["class"].dropna().to_dict() == {0: "crop", 4: "water"}


def test_an_import_spares_a_persons_labels_and_can_be_undone(project, tmp_path):
    root = project.find_branch()
    label(root, Selection(rows=[0]), 3)
    added = project.add(
        labels=str(write_raster(tmp_path / "t.tif", synthetic.truth())),
        predictions=str(tmp_path / "t.tif"),
    )
    assert (added.labels, added.predictions) == (107, 108)
    assert "Kept 1 of your own" in added.notes[-1]
    assert project.predictions(root, 1)[:5].tolist() == [1, 1, 1, 1, 2]
    step(root, "undo")
    assert project.labels()["class"].dropna().to_dict() == {0: "water"}


def test_a_failed_addition_leaves_the_project_as_it_was(project, scene, tmp_path):
    (tmp_path / "strangers.csv").write_text("id,class\nx,bog\n")
    (tmp_path / "twice.csv").write_text("id,class\nr000_c000,bog\nr000_c000,fen\n")
    for source, options, message in [
        (
            scene,
            {"size": 30, "encoder": "mean", "labels": str(tmp_path / "strangers.csv")},
            "No id in",
        ),
        ((), {"labels": str(tmp_path / "twice.csv")}, "Line 3 .* a second class"),
        (scene, {"size": 30, "labels": "absent.csv"}, "no file"),
        (scene, {"size": 30, "encoder": "mean", "folder_labels": True}, "not in a folder"),
        ((), {}, "nothing to add"),
    ]:
        with pytest.raises(LandloomError, match=message):
            project.add(source, **options)
    assert (len(project.datasets()), len(project.classes.ever())) == (1, 3)
    assert len(list(project.folder.glob("sources/*/vectors.parquet"))) == 1


def test_every_export_says_the_same(labelled, scene, tmp_path):
    for name in ("l.csv", "l.gpkg", "l.tif", "chips"):
        assert labelled.export(tmp_path / name).labelled == 108
    table, frame = pd.read_csv(tmp_path / "l.csv"), geopandas.read_file(tmp_path / "l.gpkg")
    assert (table["class"] == TRUTH).all()
    assert (frame["class"] == TRUTH).all()
    assert (
        frame.to_crs(synthetic.CRS)
        .geometry[13]
        .equals_exact(synthetic.box(10, 10, 20, 20), 1e-3, normalize=True)
    )
    areas = landloom.areas(tmp_path / "l.tif").classes
    assert [(entry["name"], round(entry["area_ha"])) for entry in areas] == [
        (name, 36) for name in synthetic.NAMES
    ]
    with rasterio.open(tmp_path / "chips/water/scene_r010_c110.tif") as chip:
        assert (chip.read() == read_raster(scene)[:, 10:20, 110:120]).all()
        assert (chip.descriptions, chip.transform) == (synthetic.BANDS, synthetic.shifted(110, 10))


def test_training_data_feeds_classify_and_keeps_reference_places_out(labelled, scene, tmp_path):
    synthetic.frame([("crop", synthetic.point(5, 5))]).to_file(tmp_path / "sample.gpkg")
    done = labelled.export(
        tmp_path / "t.gpkg", format="training", keep_out=tmp_path / "sample.gpkg"
    )
    result = landloom.classify(scene, tmp_path / "t.gpkg", tmp_path / "map.tif", trees=10)
    assert (done.labelled, result.model.training["pixels"]) == (107, [3500, 3600, 3600])
    assert result.model.legend.title(3) == "water"
    assert (read_raster(tmp_path / "map.tif") == synthetic.truth()).all()


def test_names_stay_text_in_tables_and_inside_their_folder(labelled, tmp_path):
    for class_id, name in enumerate(["=1+1", "../../up", ".._.._up"], start=1):
        labelled.classes.save(name, class_id=class_id)
    labelled.export(tmp_path / "l.csv")
    labelled.export(tmp_path / "chips")
    assert pd.read_csv(tmp_path / "l.csv")["class"][0] == "'=1+1"
    assert [len(list(path.iterdir())) for path in (tmp_path / "chips").iterdir()] == [36, 36, 36]


def test_labels_and_predictions_side_by_side_are_not_mistaken_for_each_other(project, tmp_path):
    (table := tmp_path / "t.csv").write_text("image,label,pred\nr000_c000,crop,water\n")
    project.add(labels=str(table), predictions=str(table))
    assert (project.labels()["class"][0], project.predictions(project.find_branch(), 1)[0]) == (
        "crop",
        3,
    )


def test_a_table_of_other_patches_goes_by_its_places_and_not_its_ids(labelled, scene, tmp_path):
    labelled.export(table := tmp_path / "l.csv")
    labelled.add(scene, size=30, encoder="mean", dataset="coarse", labels=str(table))
    assert labelled.labels("coarse")["class"][:4].fillna("").tolist() == ["crop", "", "", "water"]
    east = write_raster(
        tmp_path / "east.tif",
        read_raster(scene),
        names=synthetic.BANDS,
        transform=synthetic.shifted(500, 0),
    )
    with pytest.raises(LandloomError, match="labels no patch"):
        labelled.add(east, labels=str(table))


def test_bare_codes_never_match_codes_that_were_made_up(scene, labels, tmp_path):
    codes = str(write_raster(tmp_path / "map.tif", 4 - synthetic.truth()))
    (tmp_path / "legend.csv").write_text("code,name\n1,Water\n2,Forest\n3,Crop\n")
    with Project.create(tmp_path / "p") as project:
        project.add(scene, size=5, encoder="mean", labels=str(labels))
        with pytest.raises(LandloomError, match="--legend"):
            project.add(predictions=codes)
        project.add(predictions=codes, legend=str(tmp_path / "legend.csv"))
        assert (
            project.classes.get(int(project.predictions(project.find_branch(), 1)[0])).name
            == "crop"
        )


def test_an_export_spares_the_imagery_and_notices_if_it_was_swapped(labelled, scene, tmp_path):
    with pytest.raises(OutputError, match="one of the inputs"):
        labelled.export(scene, overwrite=True)
    write_raster(scene, read_raster(scene), transform=synthetic.shifted(500, 0))
    with pytest.raises(ProjectError, match="not the imagery"):
        labelled.export(tmp_path / "chips")
