"""The app in Chromium, with synthetic vectors. Arguments: the numbers of patches to try."""

import re
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from measure import HERE, LANDLOOM, WORK, heading, row, run
from playwright.sync_api import sync_playwright

import landloom
from landloom.project.layouts import layouts_of, read_frame

sys.path.append(str(HERE.parent / "tests"))
from browsing import Server, drag, on_screen, press, wait_for_layout

PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def make_project(count):
    """Forty overlapping clusters, each spread along twelve of 64 dimensions."""
    random, folder = np.random.default_rng(0), WORK / "project"
    parts = [
        random.normal(size=64)
        + random.normal(size=(count // 40, 12)) @ random.normal(0, 0.25, (12, 64))
        for _ in range(40)
    ]
    np.save(WORK / "vectors.npy", random.permutation(np.vstack(parts, dtype="f4")))
    shutil.rmtree(folder, ignore_errors=True)
    landloom.Project.create(folder, "ipcc").close()
    cost = run(*LANDLOOM, "add", folder, WORK / "vectors.npy")
    return folder, {"`add`": f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB"}


def peak(process):
    kilobytes = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return f"{int(kilobytes) / 1024:.0f} MB"


def measure(page, count):
    folder, figures = make_project(count)

    @contextmanager
    def timed(name, times=1):
        start = time.perf_counter()
        yield
        page.evaluate(PAINTED)
        figures[name] = f"{(time.perf_counter() - start) / times:.2f} s"

    server = Server(folder)
    try:
        with timed("The whole t-SNE"):
            with timed("From the link to the first picture"):
                page.goto(server.url)
                page.wait_for_selector("canvas[data-points]")
            wait_for_layout(page)
        with landloom.Project(folder) as project:
            layout = layouts_of(root := project.find_branch())[0]
            places = on_screen(page, read_frame(root, layout.id, layout.frames - 1))
        low, high, edge = (
            places.min(axis=0) - 2,
            places.max(axis=0) + 2,
            np.quantile(places[:, 0], 0.105),
        )
        drag(page, low, (edge - 20, high[1]), release=False)
        with timed("A step of dragging a box, drawn", 20):
            for step in range(-19, 1):
                page.mouse.move(float(edge + step), float(high[1]))
                page.evaluate(PAINTED)
        with timed("The gallery, least typical first"):
            page.mouse.up()
            page.get_by_text("Least typical first").wait_for()
        with timed("Labelling them, until saved"):
            press(page, "1")
        figures["Patches in that stroke"] = (
            page.get_by_label("Select").get_by_text(re.compile("[1-9]")).first.inner_text()
        )
        with timed("Undo"):
            press(page, "z")
            page.get_by_text("0% labelled", exact=True).wait_for()
        press(page, "y")
        with timed("Reload"):
            page.reload()
            page.wait_for_selector("canvas[data-points]")
        figures["The server's peak memory so far"] = peak(server.process)
        figures["The page's heap"] = (
            f"{page.evaluate('performance.memory.usedJSHeapSize') / 2**20:.0f} MB"
        )
        drag(page, ((low[0] + high[0]) / 2, low[1]), (high[0], (low[1] + high[1]) / 2))
        press(page, "2")
        with timed("The guide's first suggestions"):
            press(page, "g")
            page.get_by_text("suggestions, drawn faint").wait_for()
        press(page, "ArrowRight")
        with timed("Its update after an answer"), page.expect_response("**/advice?*"):
            press(page, "3")
        figures["The server's peak memory with the guide"] = peak(server.process)
        page.screenshot(path=WORK / f"app-{count}.png")
    finally:
        server.kill()
    return figures


if __name__ == "__main__":
    counts = [int(text) for text in sys.argv[1:]] or [27_000, 100_000, 1_000_000]
    WORK.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.set_default_timeout(900_000)
        columns = [measure(tab, count) for count in counts]
    heading("The app", "Patches", *(f"{count:,}" for count in counts))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
