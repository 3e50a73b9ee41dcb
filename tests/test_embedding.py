import json
import shutil
import sys
import zipfile
from threading import Event

import numpy as np
import onnx
import pandas as pd
import pytest
from onnx import TensorProto, helper
from PIL import Image
from synthetic import (
    BANDS,
    imagery,
    neighbour_agreement,
    shifted,
    truth,
    write_pictures,
    write_raster,
)

import landloom
from landloom import Execution, embed, read_vectors
from landloom.errors import CancelledError, LandloomError, VectorError
from landloom.manifold import encoding
from landloom.manifold.encoders import resnet
from landloom.manifold.matching import match_ids


@pytest.fixture
def pictures(tmp_path):
    return write_pictures(tmp_path / "pictures")


def folders(vectors):
    return [name.split("/")[0] for name in vectors.ids]


@pytest.mark.parametrize("encoder", ["resnet", "filters"])
def test_textures_are_told_apart_however_they_are_turned(pictures, encoder):
    vectors = embed(pictures, encoder=encoder)
    assert vectors.values.shape == (36, 64)
    assert neighbour_agreement(vectors.values, folders(vectors), 11) > 0.9


@pytest.mark.parametrize("encoder", ["resnet", "filters"])
def test_a_difference_in_an_invisible_band_alone_is_seen(tmp_path, encoder):
    values = np.random.default_rng(0).normal(1_000, 50, (5, 96, 192))
    values[4, :, 96:] += 500 * np.sin(np.arange(96))
    scene = write_raster(tmp_path / "s.tif", values.astype("uint16"), names=(*BANDS, "B11"))
    vectors = embed(scene, size=16, encoder=encoder)
    assert neighbour_agreement(vectors.values, [name[-3:] >= "096" for name in vectors.ids]) > 0.9


def test_the_integer_network_responds_like_the_float_one():
    batch = np.random.default_rng(0).normal(size=(4, 3, 64, 64)).astype("f4")
    exact = resnet._Network(None)
    session = exact.session(3, exact.peaks + exact.means)
    outputs = session.run(None, {"x": batch})
    rounded = resnet._Network(np.array(outputs[: len(exact.peaks)]))
    means = rounded.session(3, rounded.means).run(None, {"x": batch})
    assert (
        np.corrcoef(np.hstack(means).ravel(), np.hstack(outputs[len(exact.peaks) :]).ravel())[0, 1]
        > 0.99
    )


def test_real_patches_find_their_own_kind(data, tmp_path):
    for path in sorted((data / "imagery/eurosat_rgb").glob("*.zip")):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(
                tmp_path, [n for n in sorted(archive.namelist()) if n.endswith(".jpg")][:150]
            )
    vectors = embed(tmp_path)
    assert neighbour_agreement(vectors.values, folders(vectors), 1) > 0.87


def test_real_geotiffs_with_13_bands_keep_their_places(data):
    vectors = embed(data / "imagery/eurosat_ms", encoder="filters")
    assert (len(vectors), vectors.settings["rgb"]) == (270, [3, 2, 1])
    assert (np.abs(vectors.corners - (5, 50)) < (35, 25)).all()
    assert np.ptp(vectors.corners[..., 1], axis=1) == pytest.approx(640 / 111_200, rel=0.1)


def test_a_scene_keeps_its_edges_and_skips_what_is_empty(tmp_path):
    values = imagery(truth(70, 100))
    values[:, :32, :32] = values[:, 32:64, :20] = 0
    vectors = embed(write_raster(tmp_path / "s.tif", values, nodata=0), size=32, encoder="mean")
    assert (len(vectors), vectors.ids[0], vectors.ids[-1]) == (11, "r000_c032", "r064_c096")
    np.testing.assert_allclose(vectors.values[-1], values[:, 64:, 96:].mean(axis=(1, 2)), rtol=1e-6)
    np.testing.assert_allclose(
        vectors.values[3], values[:, 32:64, 20:32].mean(axis=(1, 2)), rtol=1e-6
    )
    heights = np.ptp(vectors.corners[..., 1], axis=1)
    assert heights[-1] / heights[0] == pytest.approx(6 / 32, rel=0.01)


def test_an_edge_patch_looks_like_its_whole_neighbours(scene):
    vectors = embed(scene, size=20, encoder="filters")
    assert (
        neighbour_agreement(vectors.values, [int(name[-3:]) // 40 for name in vectors.ids], 9) == 1
    )


def test_damaged_and_odd_pictures_are_named_or_read_and_the_rest_go_on(pictures, command, tmp_path):
    first = pictures / "flat/flat00.png"
    (pictures / "flat/cut.png").write_bytes(first.read_bytes()[:200])
    (pictures / "flat/empty.jpg").touch()
    (pictures / "flat/text.tif").write_text("no raster")
    (pictures / "flat/._hidden.png").write_text("a Mac's")
    write_raster(pictures / "flat/five.tif", np.ones((5, 8, 8), "u1"))
    for name, mode in {
        "grey.JPG": "L",
        "palette.gif": "P",
        "alpha.webp": "RGBA",
        "ink é.jpeg": "CMYK",
    }.items():
        Image.open(first).convert(mode).resize((50, 20)).save(pictures / name)
    done = command("embed", pictures, "--encoder", "filters", "-o", "v.parquet", "--json")
    facts, table = json.loads(done.stdout), pd.read_parquet(tmp_path / "v.parquet")
    assert set(facts["skipped"]) == {
        f"flat/{name}" for name in ("cut.png", "empty.jpg", "text.tif", "five.tif")
    }
    assert "flat/cut.png (it is damaged)" in done.stderr
    assert (len(table), table["id"][0], len(table["vector"][0])) == (40, "alpha.webp", 64)
    assert [path.name for path in tmp_path.glob(".*")] == []


def test_an_interrupted_run_goes_on_and_gives_the_same(tmp_path, monkeypatch):
    scene = write_raster(tmp_path / "s.tif", imagery(truth(300, 300)))
    options, cancel, totals = {"size": 4, "encoder": "filters"}, Event(), []
    whole = embed(scene, **options)
    monkeypatch.setattr(encoding, "SAVE_SECONDS", 0)
    stopping = Execution(
        cancel=cancel, progress=lambda s, done, _: (s, done) == ("Encoding", 3) and cancel.set()
    )
    with pytest.raises(CancelledError):
        embed(scene, tmp_path / "new/v.parquet", execution=stopping, **options)
    assert not (tmp_path / "new/v.parquet").exists()
    watching = Execution(progress=lambda stage, _, total: totals.append((stage, total)))
    embed(scene, tmp_path / "new/v.parquet", execution=watching, **options)
    assert set(totals) == {("Encoding", 2)}  # of five parts
    assert (read_vectors(tmp_path / "new/v.parquet").values == whole.values).all()
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["v.parquet"]


def test_like_gives_new_patches_comparable_vectors(pictures, tmp_path, scene):
    first = embed(pictures, tmp_path / "v.parquet")
    shutil.copytree(pictures / "stripes", tmp_path / "more")
    np.testing.assert_allclose(
        embed(tmp_path / "more", like=tmp_path / "v.parquet"), first.values[-12:], atol=1e-4
    )
    with pytest.raises(VectorError, match="4 bands"):
        embed(scene, like=first)


def own_model(path, shape, axes):
    graph = helper.make_graph(
        [helper.make_node("ReduceMax", ["in"], ["out"], axes=axes, keepdims=0)],
        "brightest",
        [helper.make_tensor_value_info("in", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), path
    )
    return str(path)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [(["n", 3, "h", "w"], [2, 3]), ([1, 32, 32, 3], [1, 2]), ([5, 3, 32, 32], [2, 3])],
)
def test_an_own_model_gets_its_layout_batch_and_scaling(pictures, tmp_path, shape, axes):
    model = own_model(tmp_path / "m.onnx", shape, axes)
    peaks = np.array(
        [np.asarray(Image.open(p)).max(axis=(0, 1)) for p in sorted(pictures.rglob("*.png"))]
    )
    np.testing.assert_allclose(embed(pictures, encoder=model), peaks / 255, rtol=1e-5)
    np.testing.assert_allclose(embed(pictures, encoder=model, scaling="raw"), peaks)
    assert embed(pictures, encoder=model, scaling="imagenet").values[0, 0] == pytest.approx(
        (peaks[0, 0] / 255 - 0.485) / 0.229, abs=1e-5
    )


def test_ready_vectors_are_matched_by_id_or_order(pictures, tmp_path):
    ids, values = embed(pictures, encoder="mean").ids, np.arange(72, dtype="f4").reshape(36, 2)
    np.save(tmp_path / "v.npy", values)
    np.savez(tmp_path / "v.npz", ids=ids[::-1], vectors=values[::-1])
    windows = ["C:\\data\\" + name.replace("/", "\\") for name in ids]
    pd.DataFrame({"Path": windows, "embedding": list(values)})[::-1].to_parquet(
        tmp_path / "lists.parquet"
    )
    pd.DataFrame({"id": ids, "a": values[:, 0], "b": values[:, 1], "lon": 1.5}).to_parquet(
        tmp_path / "wide.parquet"
    )
    for name in ("v.npy", "v.npz", "lists.parquet", "wide.parquet"):
        assert (embed(pictures, vectors=tmp_path / name).values == values).all()


def test_ids_that_could_mean_two_patches_or_another_folder_match_none():
    wanted = ["a/1.jpg", "b/1.jpg", "a/2.jpg", "a/3.jpg"]
    assert match_ids(wanted, ["1", "2", "c/3.jpg"]).tolist() == [-1, -1, 1, -1]


def test_alphaearths_bytes_are_unpacked_before_averaging(scene, tmp_path):
    packed = np.zeros((64, 90, 120), "int8")
    packed[0, ::2], packed[1], packed[:, :10, :10] = 127, -64, -128
    upside_down = shifted(0, 90) @ shifted(0, 0).scale(1, -1)
    raster = write_raster(
        tmp_path / "aef.tiff", packed[:, ::-1], nodata=-128, transform=upside_down
    )
    vectors, mean = embed(scene, size=10, vectors=raster), np.array([127**2 / 2, -(64**2)])
    assert (len(vectors), vectors.ids[0]) == (107, "r000_c010")
    np.testing.assert_allclose(vectors.values[5, :2], mean / np.linalg.norm(mean), rtol=1e-5)


def test_tesseras_floats_are_averaged_without_their_gaps(tmp_path):
    values = np.ones((128, 8, 8), "f4") * np.arange(8, dtype="f4")
    values[:, :, 0] = np.nan
    vectors = embed(write_raster(tmp_path / "t.tif", values, nodata=np.nan), size=4, encoder="mean")
    assert vectors.values[:, 0].tolist() == [2, 5.5, 2, 5.5]


def test_bad_input_is_named_and_leaves_nothing(pictures, scene, tmp_path):
    (tmp_path / "nothing").mkdir()
    (tmp_path / "junk.onnx").write_text("junk")
    (tmp_path / "junk.parquet").write_text("junk")
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.save(tmp_path / "short.npy", np.ones((3, 2)))
    blank = write_raster(tmp_path / "blank.tif", np.zeros((3, 9, 9), "u2"))
    before = set(tmp_path.iterdir())
    for source, options, message in [
        (tmp_path / "nothing", {}, "no picture"),
        (tmp_path / "absent", {}, "no file"),
        (blank, {"encoder": "mean"}, "no patch with any data"),
        (pictures, {"size": 8}, "not cut"),
        (scene, {"size": 0}, "from 1 to"),
        (scene, {"rgb": ["B04", "x", "1"]}, "no band x"),
        (scene, {"encoder": "clip"}, "resnet, filters"),
        (scene, {"encoder": str(tmp_path / "junk.onnx")}, "not an ONNX model"),
        (scene, {"vectors": tmp_path / "junk.parquet"}, "cannot be read as vectors"),
        (scene, {"vectors": tmp_path / "objects.npy"}, "holds objects"),
        (scene, {"vectors": tmp_path / "short.npy"}, "neither by id nor in number"),
        (scene, {"vectors": tmp_path / "short.npy", "encoder": "mean"}, "only one"),
    ]:
        with pytest.raises(LandloomError, match=message):
            embed(source, tmp_path / "v.parquet", **options)
    assert set(tmp_path.iterdir()) == before


def test_without_the_hub_or_pytorch_the_remedy_is_named(pictures, command, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    assert "--encoder filters" in command("embed", pictures, "-o", "v.parquet").stderr
    monkeypatch.setitem(sys.modules, "landloom.manifold.encoders.networks", None)
    monkeypatch.delattr(landloom.manifold.encoders, "networks", raising=False)
    with pytest.raises(VectorError, match=r"\[deep\]"):
        embed(pictures, encoder="autoencoder")
