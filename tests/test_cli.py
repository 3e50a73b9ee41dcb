import json
import os
import select
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from synthetic import BANDS, imagery, polygons, read_raster, truth, write_raster

import landloom

CLASSIFY = [sys.executable, "-m", "landloom", "classify"]
POSIX = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX signals and limits.")


def assert_one_message(done, cause, folder, before):
    assert done.returncode != 0
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert cause in done.stderr
    assert set(folder.iterdir()) == before


def modules_loaded(folder, *arguments):
    line = [sys.executable, "-X", "importtime", "-m", "landloom", *arguments]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}


@pytest.mark.parametrize("arguments", [["--help"], ["classify", "--help"]])
def test_help_loads_no_heavy_library(tmp_path, arguments):
    loaded = modules_loaded(tmp_path, *arguments)
    assert "typer" in loaded
    assert not loaded & {"numpy", "rasterio", "pandas", "numba", "sklearn", "matplotlib"}


def test_train_and_predict_make_the_map_that_classify_makes(tmp_path, command, scene, labels):
    done = command("classify", scene, "--labels", labels, "-o", "a b é.tif", "--validate", "--json")
    facts = json.loads(done.stdout)
    assert facts["classes"][2] == {
        "code": 3,
        "name": "water",
        "training_pixels": 300,
        "pixels": 3600,
    }
    assert (facts["accuracy"]["overall_accuracy"], done.stderr) == (1, "")
    assert "water" in command("train", scene, "--labels", labels, "-o", "m").stdout
    loaded = modules_loaded(tmp_path, "predict", scene, "--model", "m", "-o", "b.tif")
    assert not loaded & {"sklearn", "pandas", "matplotlib"}
    np.testing.assert_array_equal(
        read_raster(tmp_path / "a b é.tif"), read_raster(tmp_path / "b.tif")
    )


@pytest.mark.parametrize("method", ["forest", "max-likelihood"])
def test_kernels_compiled_earlier_work_in_a_fresh_process(tmp_path, command, labels, method):
    scene = write_raster(tmp_path / "a.tif", imagery(truth(), noise=2000).astype("float32"))
    model = landloom.train(scene, labels, tmp_path / "m", method=method)
    expected = read_raster(landloom.predict(scene, model, tmp_path / "here.tif").path)
    assert command("predict", scene, "--model", "m", "-o", "there.tif").returncode == 0
    np.testing.assert_array_equal(read_raster(tmp_path / "there.tif"), expected)


def test_legend_shows_the_tree(command):
    assert " 141      Woody orchards" in command("legend", "chile").stdout


def truncate(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda scene, labels: scene.unlink(), "There is no file"),
        (lambda scene, labels: scene.write_text("hello"), "not a raster"),
        (lambda scene, labels: truncate(scene, 0.002), "scene.tif"),
        (lambda scene, labels: truncate(write_raster(scene, imagery(truth())), 0.9), "truncated"),
        (lambda scene, labels: truncate(labels, 0.5), "labels.gpkg cannot be read"),
        (
            lambda scene, labels: write_raster(scene, imagery(truth()), crs=None),
            "no coordinate reference",
        ),
        (
            lambda scene, labels: write_raster(scene, imagery(truth()), crs="EPSG:32610"),
            "does not overlap",
        ),
        (lambda scene, labels: polygons("aaa").to_file(labels), "only one class"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(
    tmp_path, command, scene, labels, spoil, cause
):
    spoil(scene, labels)
    before = set(tmp_path.iterdir())
    done = command("classify", scene, "--labels", labels, "-o", "out/map.tif", "--report", "r.html")
    assert_one_message(done, cause, tmp_path, before)


@POSIX
@pytest.mark.parametrize("limit", [2_000, 150_000, 262_500])
def test_a_disk_that_fills_up_gets_one_message_and_leaves_nothing(
    tmp_path, command, scene, labels, limit
):
    import resource

    assert (
        command(
            "classify", scene, "--labels", labels, "-o", "map.tif", "--save-model", "m"
        ).returncode
        == 0
    )
    before, old = set(tmp_path.iterdir()), (tmp_path / "map.tif").read_bytes()
    done = command(
        *("predict", scene, "--model", "m", "-o", "map.tif", "--overwrite"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert_one_message(done, "Cannot write", tmp_path, before)
    assert (tmp_path / "map.tif").read_bytes() == old


@POSIX
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_gets_one_message_and_leaves_nothing(tmp_path, labels, number):
    scene = write_raster(tmp_path / "a.tif", imagery(truth(1500, 1500), noise=900), names=BANDS)
    before = set(tmp_path.iterdir())
    line = [*CLASSIFY, scene, "--labels", labels, "--trees", "500"]
    with subprocess.Popen(
        [*line, "-o", tmp_path / "m.tif"], stdout=-1, stderr=-1, text=True
    ) as process:
        while process.poll() is None and not list(tmp_path.glob(".landloom-*/*")):
            time.sleep(0.005)
        process.send_signal(number)
        done = subprocess.CompletedProcess(line, process.wait(120), *process.communicate())
    assert_one_message(done, "Interrupted", tmp_path, before)


@POSIX
def test_a_terminal_shows_a_progress_bar(tmp_path, scene, labels):
    import pty

    ours, theirs = pty.openpty()
    line = [*CLASSIFY, scene, "--labels", labels, "-o", tmp_path / "m.tif"]
    environment, shown = {**os.environ, "TERM": "xterm"}, b""
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
        while b"Compressing" not in shown:
            assert select.select([ours], [], [], 120)[0], shown
            shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert "━".encode() in shown


def test_the_demo_maps_the_virginia_coast_and_spares_other_folders(tmp_path, command):
    facts = json.loads(command("demo", "--no-serve", "--json").stdout)
    assert facts["accuracy"]["overall_accuracy"] > 0.8
    codes = read_raster(tmp_path / "landloom-demo" / "map.tif")
    assert (codes[500:, 1300:] == 10).mean() > 0.95  # the Atlantic
    assert (codes[:, :500] == 10).mean() < 0.02
    assert sum(path.stat().st_size for path in tmp_path.glob("*/imagery/*")) < 10e6
    assert "model-labelled-sample.csv" in (tmp_path / facts["assessment"]).read_text("utf-8")
    assert "holds other things" in command("demo", ".").stderr
