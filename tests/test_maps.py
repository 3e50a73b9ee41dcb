import json
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
import shapely
from rasterio.features import geometry_mask
from synthetic import (
    BANDS,
    TRANSFORM,
    box,
    frame,
    imagery,
    polygons,
    read_raster,
    shifted,
    truth,
    write_raster,
)

import landloom
from landloom.classifiers.methods import METHODS
from landloom.errors import CancelledError, LandloomError, OutputError
from landloom.geodata.footprint import footprint_shapes
from landloom.geodata.maps import read_records


@pytest.mark.parametrize("method", METHODS)
def test_a_map_recovers_the_truth_and_keeps_nodata(tmp_path, labels, method):
    values = imagery(truth()).astype("float32")
    values[1, 20:30] = np.nan
    files = {kind: tmp_path / f"{kind}.tif" for kind in ("confidence", "probabilities")}
    scene = write_raster(tmp_path / "a.tif", values)
    result = landloom.classify(scene, labels, tmp_path / "map.tif", method=method, **files)
    valid = ~np.isnan(values[1])
    np.testing.assert_array_equal(read_raster(result.path), truth() * valid)
    assert (result.pixels, result.nodata_pixels) == ({1: 3200, 2: 3200, 3: 3200}, 1200)
    confidence, probabilities = map(read_raster, files.values())
    assert (probabilities[:, ~valid] == 255).all()
    np.testing.assert_array_equal(confidence, probabilities.max(axis=0))
    np.testing.assert_array_equal(probabilities.argmax(axis=0)[valid] + 1, truth()[valid])
    np.testing.assert_allclose(probabilities.sum(axis=0)[valid], 100, atol=1)
    with rasterio.open(files["probabilities"]) as dataset:
        assert dataset.descriptions == ("crop", "forest", "water")
        assert dataset.colorinterp[0].name == "gray"


@pytest.mark.parametrize("method", METHODS)
def test_the_map_does_not_depend_on_windows_or_workers(tmp_path, labels, method):
    values = imagery(truth(301, 277), noise=900)
    values[:, 100:200] = 0
    scene = write_raster(
        tmp_path / "a.tif", values, nodata=0, tiled=True, blockxsize=32, blockysize=32
    )
    maps = []
    for execution in (landloom.Execution(workers=1), landloom.Execution(workers=3, memory_mb=0.3)):
        result = landloom.classify(
            scene,
            labels,
            tmp_path / "m.tif",
            method=method,
            overwrite=True,
            execution=execution,
        )
        maps.append(read_raster(result.path))
    np.testing.assert_array_equal(*maps)
    valid = values[0] > 0
    np.testing.assert_array_equal(maps[0][valid], result.model.predict(values[:, valid].T))
    assert not maps[0][~valid].any()


@pytest.mark.parametrize(
    ("codes", "dtype", "nodata"),
    [
        ((1, 2, 255), "uint8", 0),
        ((0, 1, 2), "uint8", 255),
        ((0, 7, 255), "uint16", 65535),
        ((1, 256, 584), "uint16", 0),
        ((-1, 0, 1), "int16", -32768),
        ((0, 5, 110_000), "int32", -(2**31)),
    ],
)
def test_integer_labels_keep_their_codes_and_nodata_lies_outside_them(
    tmp_path, scene, codes, dtype, nodata
):
    landloom.classify(scene, polygons(codes), tmp_path / "map.tif", trees=10)
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert (dataset.dtypes[0], dataset.nodata) == (dtype, nodata)
        np.testing.assert_array_equal(dataset.read(1), np.array(codes)[truth() - 1])
    assert landloom.read_legend(tmp_path / "map.qml").codes == list(codes)


def test_the_map_is_a_cog_with_names_colours_dates_and_training_places(tmp_path):
    scene = write_raster(
        tmp_path / "s2_20210708.tif",
        np.pad(imagery(truth()), ((0, 0), (0, 500), (0, 1000)), "edge"),
    )
    named = polygons(["Cropland", "Tree cover", "Mangroves"])
    landloom.classify(scene, named, tmp_path / "new" / "map.tif", legend="worldcover", trees=10)
    with rasterio.open(tmp_path / "new" / "map.tif") as dataset:
        assert dataset.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert dataset.overviews(1) == [2, 4]
        assert set(np.unique(dataset.read(1, out_shape=(100, 200)))) == {10, 40, 95}
        assert (dataset.transform, dataset.crs) == (TRANSFORM, named.crs)
        assert dataset.colormap(1)[40] == (240, 150, 255, 255)
        records = read_records(dataset)
    assert records["dates"] == records["training"]["dates"] == ["2021-07-08"]
    places = shapely.union_all(footprint_shapes(records["training"]["footprint"]))
    assert places.symmetric_difference(named.union_all()).area < 1e-3
    assert str(tmp_path) not in json.dumps(records)
    table = ElementTree.parse(tmp_path / "new" / "map.tif.aux.xml")
    assert table.findall(".//Category")[95].text == "Mangroves"
    assert [cell.text for cell in table.find(".//Row")] == ["10", "Tree cover", "0", "100", "0"]
    moved = (tmp_path / "new" / "map.tif").rename(tmp_path / "alone.tif")
    assert landloom.read_legend(moved) == landloom.read_legend("worldcover")


def test_an_area_crops_and_masks_the_map(tmp_path, scene, labels):
    ring = box(30.2, 20.2, 100, 70).difference(box(50, 30, 60, 40).centroid.buffer(73))
    frame([(1, ring)]).to_crs(4326).to_file(tmp_path / "area.geojson")
    execution = landloom.Execution(memory_mb=0.05)
    result = landloom.classify(
        scene,
        labels,
        tmp_path / "m.tif",
        area=tmp_path / "area.geojson",
        trees=10,
        execution=execution,
    )
    inside = geometry_mask([ring], (90, 120), TRANSFORM, invert=True)
    assert result.grid.transform == shifted(30, 20)
    np.testing.assert_array_equal(read_raster(result.path), (truth() * inside)[20:70, 30:100])


def test_an_area_as_a_box_in_degrees_and_areas_that_bound_nothing(tmp_path, scene, labels):
    model = landloom.train(scene, labels, trees=10)
    west, south, east, north = frame([(1, box(45, 10, 75, 50))]).to_crs(4326).total_bounds
    assert landloom.predict(
        scene, model, tmp_path / "a.tif", area=f"{west},{south},{east},{north}"
    ).pixels == {1: 0, 2: 1200, 3: 0}
    with pytest.raises(LandloomError, match="does not overlap"):
        landloom.predict(scene, model, tmp_path / "b.tif", area=(1, 2, 3, 4))
    with pytest.raises(LandloomError, match="no polygons"):
        landloom.predict(scene, model, tmp_path / "b.tif", area=shapely.Point(west, south))


def test_earlier_outputs_in_the_folder_are_not_taken_for_bands(tmp_path, scene, labels):
    for _ in range(2):
        extras = {"confidence": tmp_path / "c.tif", "probabilities": tmp_path / "p.tif"}
        result = landloom.classify(
            tmp_path, labels, tmp_path / "map.tif", trees=10, overwrite=True, **extras
        )
        assert result.model.band_names == list(BANDS)


def test_files_are_replaced_only_when_asked_and_inputs_never(tmp_path, scene, labels):
    (tmp_path / "map.tif").write_text("precious")
    (tmp_path / "map.tif.ovr").write_text("stale")
    with pytest.raises(OutputError, match="--overwrite"):
        landloom.classify(scene, labels, tmp_path / "map.tif")
    assert (tmp_path / "map.tif").read_text() == "precious"
    for output, extra in ((scene, {}), (tmp_path / "a.tif", {"report": labels})):
        with pytest.raises(OutputError, match="one of the inputs"):
            landloom.classify(scene, labels, output, overwrite=True, **extra)
    with pytest.raises(OutputError, match="two outputs"):
        landloom.classify(scene, labels, tmp_path / "a.tif", confidence=tmp_path / "a.tif")
    landloom.classify(scene, labels, tmp_path / "map.tif", trees=10, overwrite=True)
    assert {p.name for p in tmp_path.glob("[m.]*")} == {"map.tif", "map.tif.aux.xml", "map.qml"}


def test_a_file_that_cannot_be_renamed_leaves_all_the_old_ones(
    tmp_path, scene, labels, monkeypatch
):
    landloom.classify(scene, labels, tmp_path / "map.tif", trees=10)
    before, replace = {p: p.read_bytes() for p in tmp_path.iterdir()}, type(tmp_path).replace

    def locked(self, target):
        if self == tmp_path / "map.qml":
            raise PermissionError(13, "In use", str(self))
        return replace(self, target)

    monkeypatch.setattr(type(tmp_path), "replace", locked)
    with pytest.raises(OutputError, match="In use"):
        landloom.classify(
            scene, polygons((7, 8, 9)), tmp_path / "map.tif", trees=10, overwrite=True
        )
    assert {p: p.read_bytes() for p in tmp_path.iterdir()} == before


def test_cancelling_leaves_nothing(tmp_path, scene, labels):
    cancel = threading.Event()
    execution = landloom.Execution(
        cancel=cancel, progress=lambda stage, *_: stage == "Mapping" and cancel.set()
    )
    with pytest.raises(CancelledError):
        landloom.classify(
            scene, labels, tmp_path / "new" / "map.tif", trees=10, execution=execution
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.gpkg", "scene.tif"]
