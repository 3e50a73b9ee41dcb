import re
import shutil

import numpy as np
import pandas as pd
import pytest
from browsing import Server, box_around, drag, on_screen, press, wait_for_layout
from playwright.sync_api import expect
from synthetic import write_pictures

from landloom import Project
from landloom.project.layouts import layouts_of, read_frame

TRUTH = np.arange(108) % 12 // 4 + 1
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """Open a project in Chromium. A script error or a request to another host fails the test."""
    opened, problems = [], []

    def start(folder, **device):
        server = Server(folder)
        page = browser.new_page(**(device or {"viewport": {"width": 1400, "height": 900}}))
        opened.append((server, page))
        page.set_default_timeout(60_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda m: "Failed to load" in m.text or problems.append(m.text))
        page.on("request", lambda r: f"127.0.0.1:{server.port}" in r.url or problems.append(r.url))
        page.goto(server.url)
        page.server = server
        return page

    yield start
    for server, page in opened:
        page.close()
        server.kill()
    assert problems == []


@pytest.fixture
def page(visit, project):
    page = visit(project.folder)
    wait_for_layout(page)
    return page


def points(branch, layout=-1, frame=None):
    chosen = layouts_of(branch)[layout]
    return read_frame(branch, chosen.id, chosen.frames - 1 if frame is None else frame)


def stored(branch):
    return branch.history.state().classes


def title(page):
    return page.get_by_role("region", name="Gallery").get_by_role("heading")


def marked(page):
    return int(page.locator(".cells [aria-pressed=true]").get_attribute("data-row"))


def submit(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name).click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_select_label_fix_replay_switch_branch_merge_undo_reload_export(page, project):
    root = project.find_branch()
    box_around(page, points(root)[TRUTH == 3])
    expect(title(page)).to_have_text("36 selected")
    press(page, "3")
    assert (stored(root) == np.where(TRUTH == 3, 3, 0)).all()

    expect(page.get_by_text("Least typical first")).to_be_visible()
    page.locator(".cells button").first.click()
    odd = marked(page)
    water = root.patches.space[TRUTH == 3]
    assert (
        odd == np.flatnonzero(TRUTH == 3)[((water - water.mean(axis=0)) ** 2).sum(axis=1).argmax()]
    )
    press(page, "2")
    assert (np.bincount(stored(root)).tolist(), stored(root)[odd]) == ([72, 0, 1, 35], 2)

    press(page, "Escape", "Escape")
    slider = page.get_by_label("Iteration").bounding_box()
    page.mouse.click(slider["x"] + 2, slider["y"] + slider["height"] / 2)
    expect(page.locator("output")).to_have_text("0 / 500")
    box_around(page, points(root, frame=0)[TRUTH == 1])
    press(page, "1", "p")
    wait_for_layout(page)
    assert (stored(root)[TRUTH == 1] == 1).all()

    press(page, "n")
    page.get_by_role("radio", name="UMAP").click()
    submit(page, "Start")
    expect(page.locator("output")).to_have_text("300 / 300")
    expect(title(page)).to_have_text("36 selected")
    page.get_by_label("Layout", exact=True).select_option(index=0)
    expect(page.locator("output")).to_have_text("500 / 500")

    box_around(page, points(root, layout=0)[TRUTH == 2])
    press(page, "r")
    page.keyboard.type("Trees <b>1</b>")
    submit(page, "Branch off 36 patches")
    expect(page.get_by_role("button", name="Trees <b>1</b>")).to_have_attribute(
        "aria-pressed", "true"
    )
    wait_for_layout(page)
    press(page, "a", "2")
    assert not stored(root)[TRUTH == 2].any()
    press(page, "m")
    submit(page, "Merge 36 labels")
    expect(page.get_by_label("Select forest")).to_have_text("37")
    press(page, "Control+z")
    expect(page.get_by_label("Select forest")).to_have_text("1")
    press(page, "y")

    page.get_by_label("Hide crop").click()
    page.get_by_label("Select water").click()
    page.wait_for_url("**/*pick=*")
    page.reload()
    expect(title(page)).to_have_text("35 selected")
    expect(page.get_by_label("Show crop")).to_be_visible()

    press(page, "e")
    with page.expect_download() as download:
        submit(page, "Export")
    assert np.flatnonzero(pd.read_csv(download.value.path())["code"] != TRUTH).tolist() == [odd]


def test_a_dragged_box_is_followed_live_and_a_lasso_spares_what_is_hidden(page, project):
    root = project.find_branch()
    places, sent = on_screen(page, points(root)), []
    box_around(page, points(root)[TRUTH == 1])
    press(page, "1")
    before = page.locator(".markers").evaluate("canvas => canvas.toDataURL()")
    drag(page, places[TRUTH == 1].mean(axis=0), places[TRUTH == 3].mean(axis=0), release=False)
    expect(page.locator(".cells .given")).to_have_count(0)
    assert TRUTH[int(page.locator(".cells button").first.get_attribute("data-row"))] == 3
    page.wait_for_function(
        "old => document.querySelector('.markers').toDataURL() !== old", arg=before
    )
    page.mouse.up()

    page.get_by_label("Hide crop").click()
    press(page, "Escape", "l")
    low, high = places.min(axis=0) - 5, places.max(axis=0) + 5
    drag(page, low, (high[0], low[1]), high, (low[0], high[1]))
    expect(title(page)).to_have_text("72 selected")
    page.on(
        "request", lambda request: request.method == "POST" and sent.append(request.post_data_json)
    )
    press(page, "2")
    assert (stored(root) == np.minimum(TRUTH, 2)).all()
    assert set(sent[-1]["selection"]) == {"outline", "filter", "expected"}


def test_page_and_server_agree_on_tangled_lassos_and_the_gallery_stays_small(visit, tmp_path):
    np.save(tmp_path / "v.npy", np.random.default_rng(0).normal(size=(6_000, 3)))
    with Project.create(tmp_path / "p", "ipcc") as project:
        project.add(tmp_path / "v.npy")
        page = visit(project.folder)
        wait_for_layout(page)
        assert page.locator(".cells button").count() < 100
        for key in "1234":
            press(page, "Escape", "l")
            drag(
                page, *on_screen(page, np.random.default_rng(int(key)).integers(0, 65_536, (7, 2)))
            )
            press(page, key)
            count = np.count_nonzero(
                stored(project.find_branch()) == project.classes.current()[int(key) - 1].id
            )
            expect(title(page)).to_have_text(f"{count:,} selected")
            assert count > 100


def test_killing_the_server_loses_nothing_shown_as_saved(page, project):
    press(page, "ArrowRight")
    given = {}
    for key in "123123":
        given[marked(page)] = int(key)
        press(page, key, "ArrowRight")
    project.close()
    page.server.kill()
    page.keyboard.press("1")
    expect(page.get_by_role("status").first).to_have_text("Last change not saved")
    expect(page.get_by_label("Select crop")).to_have_text("2")
    page.server.start()
    given[marked(page)] = 3
    page.keyboard.press("3")
    expect(page.get_by_role("status").first).to_have_text("Saved")
    with Project(project.folder) as again:
        assert {
            row: int(code) for row, code in enumerate(stored(again.find_branch())) if code
        } == given


def test_the_guide_asks_suggests_is_checked_and_shows_a_models_errors(visit, project, tmp_path):
    table = project.labels().assign(
        prediction=np.where(
            np.arange(108) < 4, "water", np.array(["", "crop", "forest", "water"])[TRUTH]
        )
    )
    table[["id", "prediction"]].to_csv(tmp_path / "model.csv", index=False)
    project.add(predictions=str(tmp_path / "model.csv"))
    page, root = visit(project.folder), project.find_branch()
    page.get_by_role("button", name="Ask me").click()
    for _ in range(30):
        press(page, str(TRUTH[marked(page)]))
    expect(page.get_by_text("78 suggestions")).to_be_visible()
    assert np.count_nonzero(stored(root)) == 30
    press(page, "Escape")
    page.get_by_label("sure").fill("50")
    page.get_by_role("button", name="Accept 78").click()
    press(page, "k")
    page.get_by_label("How many").fill("10")
    submit(page, "Start")
    expect(page.locator(".cells button")).to_have_count(10)
    expect(page.locator(".cells b")).to_have_count(0)
    for _ in range(10):
        press(page, str(TRUTH[marked(page)]))
    expect(page.get_by_text("95% interval: 69.2% to 100%")).to_be_visible()
    assert (stored(root) == TRUTH).all()

    page.get_by_label("Colour by").select_option("model")
    page.get_by_role("button", name="Select the wrong").click()
    expect(title(page)).to_have_text("4 where the model is wrong")
    page.locator("[data-row='0']").click()
    press(page, "3", "w")
    # The spot check was random, and the slip may overturn a suggestion that it did not cover.
    expect(title(page)).to_have_text(re.compile(r"^[1-3] likely mistake"))
    expect(page.locator("[data-row]").first).to_have_attribute("data-row", "0")


def test_the_map_picks_a_patch_and_similar_ones_are_labelled_together(page, project):
    box = page.locator("section.map").bounding_box()
    page.wait_for_load_state("networkidle")
    page.mouse.click(box["x"] + box["width"] * 0.78, box["y"] + box["height"] / 2)
    expect(title(page)).to_have_text("1 selected")
    press(page, "s")
    page.get_by_label("How many").fill("30")
    expect(title(page)).to_have_text("30 most similar")
    press(page, "3")
    assert TRUTH[stored(project.find_branch()) == 3].tolist() == [3] * 30


def test_a_newcomer_on_a_phone_adds_pictures_and_a_class_and_labels_by_touch(visit, tmp_path):
    Project.create(tmp_path / "p").close()
    page = visit(
        tmp_path / "p", viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True
    )
    page.get_by_role("button", name="folder of pictures").tap()
    page.get_by_label("Path").fill(str(write_pictures(tmp_path / "pictures")))
    page.get_by_label("Encoder").select_option("filters")
    submit(page, "Add")
    page.get_by_role("button", name="Classes and guide").tap()
    page.get_by_role("button", name="Add a class").last.tap()
    page.get_by_label("Name").fill("<img src=x>")
    submit(page, "Add")
    page.locator(".cells button").first.tap()
    page.locator(".keys").get_by_role("button", name="<img src=x>").tap()
    expect(page.locator(".cells .given")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_slips_of_the_hand_label_only_the_patch_that_was_meant(page, project, tmp_path, scene):
    root = project.find_branch()
    press(page, "q")
    first = marked(page)
    press(page, "1", "z", "2")
    assert np.flatnonzero(stored(root)).tolist() == [first]
    assert stored(root)[first] == 2

    press(page, "Escape", "a")
    expect(page.get_by_text("Least typical first")).to_be_visible()
    page.get_by_label("Layout", exact=True).focus()
    press(page, "1")
    page.locator(".cells button").nth(3).dblclick()
    press(page, "3", "Escape")
    assert np.count_nonzero(stored(root) == 3) == 1
    assert not (stored(root) == 1).any()

    project.add(shutil.copy(scene, tmp_path / "more.tif"))
    page.keyboard.press("1")
    expect(title(page)).to_have_text("216 patches")
    expect(page.get_by_role("alert")).to_contain_text("Your last change was not saved")
    assert not (stored(project.find_branch()) == 1).any()
