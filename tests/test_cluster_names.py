import geopandas
import numpy as np
import pandas as pd
import pytest
import synthetic
from synthetic import read_raster

import landloom
from landloom.classifiers.clustering.name_tables import read_names
from landloom.errors import LandloomError
from landloom.workflows.clustering import cluster
from landloom.workflows.naming import name_clusters


@pytest.fixture
def three(scene, tmp_path):
    """A map whose clusters are water, forest and crop."""
    return cluster(scene, 3, tmp_path / "three.tif").path


def table(tmp_path, text):
    (tmp_path / "names.csv").write_text(text, "utf-8")
    return tmp_path / "names.csv"


@pytest.mark.parametrize(
    "text",
    [
        "cluster,name\n1,Água\n2,Land\n3,Land\n4,\n",
        "\ufeffMy clusters\n\nCluster ID;Pixels;Class\n1,0;5;Água\n\n02;7; Land \n3;9;Land\n4;1;NA\n",
        "Value\tLabel\nCluster 1\tÁgua\nCluster 2\tLand\nCluster 3\tLand\nCluster 4\tCluster 4\n",
        'class,clusters\nÁgua,1\nLand,"2, 3"\n',
        "cluster,name,class\n1,,Água\n2 - 3,,Land\n",
        "code,name\n1,Água\n2 and 3,Land\n",
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, text):
    names = read_names(table(tmp_path, text))
    assert {n: (row.name, row.code) for n, row in names.items()} == {
        1: ("Água", None),
        2: ("Land", None),
        3: ("Land", None),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,Water\n", "columns 'cluster' and 'name'"),
        ("cluster,name\n1,\n2,\n", "names no cluster"),
        ("cluster,name\n1,Water\n1,Land\n", "Line 3 .* already 'Water'"),
        ("cluster,name\n1.5,Water\n", "Line 2 .* '1.5'"),
        ("cluster,name\n02-Mar,Water\n", "'02-Mar'"),
        ("cluster,name\n,Water\n", "Line 2"),
        ("cluster,name\n0,Water\n", "from 1 to 3"),
        ("cluster,name,class\n1,Lake,Water\n", "Several columns"),
        ("cluster,name,code\n1,Water,x\n", "not a whole number"),
        ("cluster,name,code\n1,Water,4\n2,water,5\n", "codes 4, 5"),
        ("cluster,name,code\n1,Water,4\n2,Land,4\n", "Code 4 is given to both"),
    ],
)
def test_a_faulty_table_is_refused(three, tmp_path, text, message):
    with pytest.raises(LandloomError, match=message):
        name_clusters(three, tmp_path / "named.tif", names=table(tmp_path, text))
    assert not (tmp_path / "named.tif").exists()


def test_a_table_gives_codes_and_colours_and_zero_is_a_code(three, tmp_path):
    text = "cluster,name,code,colour\n1,Water,0,#000080\n2,Land,300,\n3,land ,,\n"
    result = name_clusters(three, tmp_path / "named.tif", names=table(tmp_path, text))
    assert np.array_equal(read_raster(result.path), np.where(synthetic.truth() == 3, 0, 300))
    assert landloom.read_legend(result.path)[0].colour == "#000080"


def test_a_legend_gives_the_codes_and_an_unnamed_cluster_stays(three, tmp_path):
    names = {1: "permanent water bodies", 2: 10}
    result = name_clusters(three, tmp_path / "a.tif", names=names, legend="worldcover")
    assert result.pixels == {10: 3600, 80: 3600, 1003: 3600}
    assert result.notes == ["Cluster 3 has no name: kept unnamed, as code 1003."]
    with pytest.raises(LandloomError, match="'lava' is not in the legend"):
        name_clusters(three, tmp_path / "b.tif", names={1: "lava"}, legend="worldcover")


def test_naming_at_once_or_later_gives_one_ordinary_map(scene, labels, tmp_path):
    plain = cluster(scene, 8, tmp_path / "plain.tif", save_model=tmp_path / "model")
    extras = {"confidence": tmp_path / "c.tif", "table": tmp_path / "t.csv"}
    results = [
        cluster(scene, 8, tmp_path / "a.tif", labels=labels, **extras),
        cluster(scene, tmp_path / "model", tmp_path / "b.tif", labels=labels),
        name_clusters(plain.path, tmp_path / "d.tif", labels=labels),
        name_clusters(plain.path, tmp_path / "e.tif", names=tmp_path / "t.csv"),
    ]
    for result in results:
        assert np.array_equal(read_raster(result.path), synthetic.truth())
        assert [own.name for own in result.clusters] == [own.name for own in results[0].clusters]
    assert read_raster(tmp_path / "c.tif").min() == 100
    assert pd.read_csv(tmp_path / "t.csv")["labelled_pixels"].sum() == 900
    areas = landloom.areas(results[2].path).classes
    assert [(own["name"], own["pixels"]) for own in areas] == [(n, 3600) for n in synthetic.NAMES]
    landloom.sample(results[2].path, tmp_path / "sample.gpkg", size=30)
    assert len(geopandas.read_file(tmp_path / "sample.gpkg")) == 30
    assessed = landloom.assess(results[2].path, synthetic.points()).to_dict()
    assert assessed["overall_accuracy"]["estimate"] == 1


def test_mixed_and_unlabelled_clusters_are_told_and_a_table_overrules(three, tmp_path):
    places = [("crop", 5), ("crop", 6), ("crop", 7), ("hay", 8), ("hay", 9), ("forest", 50)]
    labels = synthetic.frame((label, synthetic.point(x, 5)) for label, x in places)
    result = name_clusters(three, tmp_path / "a.tif", labels=labels)
    assert [(own.code, own.agreement) for own in result.clusters] == [(101, None), (2, 1), (1, 0.6)]
    told = " ".join(result.notes)
    assert "Cluster 3 ('crop' 60%, 'hay' 40%) is mixed" in told
    assert "Cluster 1 has no label" in told
    assert "No cluster became hay" in told
    result = name_clusters(three, tmp_path / "b.tif", labels=labels, names={1: "sea", 3: "Hay"})
    assert [(own.code, own.name) for own in result.clusters] == [
        (4, "sea"),
        (2, "forest"),
        (3, "hay"),
    ]


def test_a_table_of_another_run_is_noticed(scene, labels, three, tmp_path):
    names = tmp_path / "t.csv"
    name_clusters(three, tmp_path / "a.tif", labels=labels, table=names)
    assert not cluster(scene, 3, tmp_path / "b.tif", names=names).notes
    (warning,) = name_clusters(
        cluster(scene, 2, tmp_path / "c.tif").path,
        tmp_path / "d.tif",
        names=table(tmp_path, "".join(names.read_text("utf-8").splitlines(True)[:3])),
    ).notes
    assert "other means than in the table" in warning


def test_only_clusters_can_be_named(scene, three, tmp_path):
    named = name_clusters(three, tmp_path / "named.tif", names={1: "a", 2: "b", 3: "c"})
    with pytest.raises(LandloomError, match="not a map of unnamed clusters"):
        name_clusters(named.path, tmp_path / "again.tif", names={1: "d"})
    cluster(scene, 3, tmp_path / "other.tif", save_model=tmp_path / "model")
    with pytest.raises(LandloomError, match="landloom cluster IMAGE --model"):
        name_clusters(tmp_path / "model", tmp_path / "again.tif", names={1: "d"})
    with pytest.raises(LandloomError, match="already fitted"):
        cluster(scene, tmp_path / "model", tmp_path / "again.tif", method="isodata")
