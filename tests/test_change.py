import json

import numpy as np
import pandas as pd
import pytest
import rasterio
import synthetic
from class_maps import NAMED, in_strips, speckled, write_map
from rasterio.warp import reproject
from sklearn.metrics import confusion_matrix
from synthetic import read_raster, shifted, write_raster

import landloom
from landloom import LandClass, Legend
from landloom.errors import ImageryError, LegendError
from landloom.workflows.changes import change

OLD, NEW = speckled(1), speckled(2)


def legend_of(*entries):
    return Legend(LandClass(*entry) for entry in entries)


def pixels(result):
    return {(row["from"], row["to"]): row["pixels"] for row in result.transitions}


def expected(old_names, new_names, old=OLD, new=NEW):
    both = (old > 0) & (new > 0)
    was, became = np.array(old_names)[old[both] - 1], np.array(new_names)[new[both] - 1]
    names = sorted({*old_names, *new_names})
    counts = confusion_matrix(was, became, labels=names)
    return {(names[a], names[b]): counts[a, b] for a, b in np.argwhere(counts)}


NAMES = [entry.name for entry in NAMED]


def test_classes_are_matched_by_name_and_not_by_code(tmp_path):
    other = legend_of((1, "Water"), (2, "TOWN"), (3, "forest"), (4, "crop"))
    first, second = (
        write_map(tmp_path / "a.tif", OLD, NAMED),
        write_map(tmp_path / "b.tif", NEW, other),
    )
    result = change(
        first, second, tmp_path / "c.tif", csv=tmp_path / "c.csv", execution=in_strips(8)
    )
    assert pixels(result) == expected(NAMES, NAMES[::-1])
    both = (OLD > 0) & (NEW > 0)
    np.testing.assert_array_equal(read_raster(result.path), (OLD * 10 + 5 - NEW) * both)
    table, measured = pd.read_csv(tmp_path / "c.csv"), landloom.areas(result.path).classes
    assert table["name"].tolist() == [row["name"] for row in measured]
    np.testing.assert_allclose(table["area_ha"], [row["area_ha"] for row in measured], rtol=1e-6)
    stable, changed = landloom.areas(result.path, level=1).classes
    assert (stable["name"], changed["pixels"]) == ("Stable", (both & (OLD != 5 - NEW)).sum())
    assert sum("left out" in note for note in result.notes) == 2


def test_bare_codes_need_a_legend_or_a_crosswalk(tmp_path, command):
    paths = [write_raster(tmp_path / n, c, nodata=0) for n, c in (("a.tif", OLD), ("b.tif", NEW))]
    with pytest.raises(LegendError, match="has no name"):
        change(*paths, tmp_path / "c.tif")
    assert pixels(change(*paths, tmp_path / "c.tif", legend=NAMED)) == expected(NAMES, NAMES)
    (tmp_path / "x.csv").write_text(
        "first,second,class\n1,4,dry\n2,,dry\n3,1,wet\n4,2,wet\n,3,wet\n"
    )
    done = command("change", *paths, "--crosswalk", "x.csv", "-o", "d.tif", "--json")
    found = {(r["from"], r["to"]): r["pixels"] for r in json.loads(done.stdout)["transitions"]}
    assert found == expected(["dry", "dry", "wet", "wet"], ["wet", "wet", "wet", "dry"])
    (tmp_path / "l.csv").write_text("code,name\n1,wet\n2,dry\n3,icy\n4,hot\n")
    (tmp_path / "m.csv").write_text("code,name\n1,hot\n2,icy\n3,dry\n4,wet\n")
    legends = ["--legend", "l.csv", "--second-legend", "m.csv"]
    done = command("change", *paths, *legends, "-o", "e.tif", "--json")
    found = {(r["from"], r["to"]): r["pixels"] for r in json.loads(done.stdout)["transitions"]}
    assert found == expected(["wet", "dry", "icy", "hot"], ["hot", "icy", "dry", "wet"])


def test_finer_classes_meet_broader_ones_and_strangers_are_named(tmp_path):
    fine = legend_of(
        (9, "forest"), (1, "pine", "", 9), (2, "oak", "", 9), (3, "wheat"), (4, "rice")
    )
    first, second = (
        write_map(tmp_path / "a.tif", OLD, fine),
        write_map(tmp_path / "b.tif", NEW, NAMED),
    )
    result = change(first, second, tmp_path / "c.tif")
    assert pixels(result) == expected(["forest", "forest", "wheat", "rice"], NAMES)
    assert "pine, oak count as one class, forest" in result.notes[0]
    assert "Only a.tif has wheat, rice" in result.notes[1]
    with pytest.raises(LegendError, match="tell pine from the rest of 'forest'"):
        change(first, second, tmp_path / "g.tif", focus="pine")
    (tmp_path / "x.csv").write_text("first,second\nwheat,crop\nrice,crop\n")
    result = change(first, second, tmp_path / "d.tif", crosswalk=tmp_path / "x.csv")
    assert pixels(result) == expected(["forest", "forest", "crop", "crop"], NAMES)
    second, broad = write_map(tmp_path / "b.tif", NEW, fine), ["forest", "forest", "wheat", "rice"]
    assert pixels(change(first, second, tmp_path / "e.tif", level=1)) == expected(broad, broad)
    two = ["forest", "forest", "Other", "Other"]
    assert pixels(change(first, second, tmp_path / "f.tif", focus="Forest")) == expected(two, two)
    with pytest.raises(LegendError, match="no class 'moor'"):
        change(first, second, tmp_path / "g.tif", focus="moor")
    second = write_map(tmp_path / "b.tif", NEW, Legend.from_labels("abcd"))
    with pytest.raises(LegendError, match="share no class"):
        change(first, second, tmp_path / "g.tif")


def test_another_grid_is_brought_to_the_firsts(tmp_path):
    first = write_map(tmp_path / "a.tif", OLD, NAMED)
    second = write_map(tmp_path / "b.tif", NEW, NAMED, transform=shifted(10.2, -7.1, 3))
    warped = np.zeros_like(OLD)
    with rasterio.open(tmp_path / "b.tif") as dataset:
        place = {"dst_transform": synthetic.TRANSFORM, "dst_crs": synthetic.CRS}
        reproject(rasterio.band(dataset, 1), warped, **place)
    result = change(first, second, tmp_path / "c.tif", execution=in_strips(8))
    assert pixels(result) == expected(NAMES, NAMES, new=warped)
    assert "(30 m) was brought to the grid of a.tif (10 m)" in result.notes[0]
    far = write_map(tmp_path / "far.tif", NEW, NAMED, transform=shifted(900, 0))
    with pytest.raises(ImageryError, match="do not overlap"):
        change(first, far, tmp_path / "d.tif")
    apart = write_map(tmp_path / "apart.tif", NEW * (OLD == 0), NAMED)
    with pytest.raises(ImageryError, match="No place has data in both"):
        change(first, apart, tmp_path / "d.tif")
    assert not (tmp_path / "d.tif").exists()


def test_a_sample_recovers_the_true_loss_that_the_maps_overstate(tmp_path):
    random, names = np.random.default_rng(0), np.array(["", "forest", "Other"])
    before = np.ones((200, 200), "uint8")
    before[:, 150:] = 2
    after = before.copy()
    after[20:60, 50:100] = 2
    maps = [
        write_map(
            tmp_path / f"{n}.tif", np.where(random.random(c.shape) < 0.05, c % 2 + 1, c), legend
        )
        for n, c in enumerate((before, after))
        for legend in [legend_of((1, "forest"), (2, "crop"))]
    ]
    result = change(*maps, tmp_path / "c.tif", focus="forest")
    points = landloom.sample(result.path, size=1000).points
    place = points.to_crs(synthetic.CRS).geometry
    at = rasterio.transform.rowcol(synthetic.TRANSFORM, place.x, place.y)
    points["reference"] = [
        f"{a} to {b}" for a, b in zip(names[before[at]], names[after[at]], strict=True)
    ]
    classes = {
        row["name"]: row for row in landloom.assess(result.path, points).to_dict()["classes"]
    }
    loss = classes["forest to Other"]
    assert loss["area_ha"]["low"] < 20 < loss["area_ha"]["high"] < 30 < loss["mapped_ha"]


@pytest.mark.parametrize("scale", [1, 3])
def test_the_training_places_of_both_maps_are_remembered(tmp_path, scale):
    paths = []
    for year, size, row in ((2024, 1, 12), (2020, scale, 60)):
        values = synthetic.imagery(synthetic.truth(90 // size, 120 // size))
        scene = write_raster(tmp_path / f"s{year}.tif", values, transform=shifted(0, 0, size))
        places = [(synthetic.NAMES[x // 40], synthetic.point(x, row)) for x in range(6, 120, 12)]
        path = tmp_path / f"m{year}.tif"
        landloom.classify(
            scene, synthetic.frame(places), path, method="min-distance", date=str(year)
        )
        paths.append(path)
    result = change(*paths, tmp_path / "c.tif")
    assert any("backwards in time" in note for note in result.notes)
    probes = [(6, 12), (6, 60), (8, 62), (7, 12), (9, 60), (6, 30)]
    reference = synthetic.frame(("crop to crop", synthetic.point(*place)) for place in probes)
    trained = landloom.assess(result.path, reference).details["trained_on"]
    assert len(trained) == (2 if scale == 1 else 3)
