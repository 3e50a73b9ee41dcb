import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import synthetic
from hypothesis import given
from hypothesis import strategies as st
from rasterio.windows import Window
from scipy.ndimage import uniform_filter

import landloom
from landloom.errors import CancelledError
from landloom.geodata.windows import Execution, Plan, map_windows, plan_windows

sizes, offsets = st.integers(1, 1500), st.integers(0, 700)


@given(
    offsets,
    offsets,
    sizes,
    sizes,
    st.tuples(sizes, sizes),
    st.integers(1, 64),
    st.integers(1, 4000),
)
def test_windows_cover_each_pixel_once_within_the_memory_bound(
    left, top, width, height, block, workers, cost
):
    execution = Execution(workers=workers, memory_mb=50)
    plan = plan_windows(Window(left, top, width, height), block, cost, execution)
    covered = np.zeros((top + height, left + width), int)
    for window in plan.windows:
        covered[window.toslices()] += 1
    assert (covered[top:, left:] == 1).all()
    assert covered.sum() == width * height
    assert max(w.width * w.height for w in plan.windows) * cost * plan.workers <= 50 * 2**20


@pytest.mark.parametrize("block", [(512, 512), (1, 10980), (1024, 1024)])
def test_windows_follow_the_blocks_of_the_file(block):
    plan = plan_windows(Window(0, 0, 10980, 10980), block, 100, Execution(workers=2))
    assert plan.workers == 2
    assert all(w.row_off % block[0] == 0 and w.col_off % block[1] == 0 for w in plan.windows)


def test_a_halo_hides_the_seams(scene):
    image, execution = landloom.open_image(scene), Execution(memory_mb=0.001)
    plan = plan_windows(image.grid.window, (16, 16), 1, execution)
    result = np.zeros((90, 120))

    def smooth(window):
        return uniform_filter(image.read(window).values[0].astype(float), 5, mode="constant")

    with map_windows(smooth, plan, execution, stage="", halo=2) as parts:
        for window, part in parts:
            result[window.toslices()] = part
    assert len(plan.windows) > 4
    np.testing.assert_allclose(result, smooth(image.grid.window))


def test_progress_is_reported_and_cancelling_stops_the_rest():
    started, steps, cancel = [], [], threading.Event()

    def progress(stage, done, total):
        steps.append((stage, done, total))
        if done == 3:
            cancel.set()

    plan, execution = (
        Plan([Window(i, 0, 1, 1) for i in range(100)], 2),
        Execution(progress=progress, cancel=cancel),
    )
    with (
        pytest.raises(CancelledError),
        map_windows(started.append, plan, execution, stage="x") as results,
    ):
        list(results)
    assert steps == [("x", done, 100) for done in range(4)]
    assert len(started) < 10


def test_a_map_is_the_same_from_other_processes(tmp_path, scene, labels):
    model = landloom.train(scene, labels, trees=10)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        execution = Execution(executor=pool, memory_mb=0.2)
        landloom.predict(
            scene,
            model,
            tmp_path / "map.tif",
            area=synthetic.frame([(1, synthetic.box(0, 0, 120, 90))]),
            execution=execution,
        )
    assert (synthetic.read_raster(tmp_path / "map.tif") == synthetic.truth()).all()
