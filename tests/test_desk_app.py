"""The interpretation desk, in Chromium."""

import io
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
import test_desk
from accounts import browser_for
from browsing import Server, assert_accessible
from campaigning import Player
from desk_moves import answer_at_desk, wait_for_desk
from PIL import Image
from playwright.sync_api import expect
from test_desk import FOREST, PURPLE, WEB, make
from test_imagery_app import DAYS, place

from landloom.geodata.legends import read_legend
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask

dates, materials = test_desk.dates, test_desk.materials
WIDE = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def sit(browser, empty):
    """Open a campaign's tasks as a volunteer. A script error fails the test."""
    opened, problems = [], []

    def start(campaign, device=WIDE):
        person, server = Player(empty, campaign, "Ana").person, Server(empty.folder)
        opened.append(server.kill)
        page = browser_for(browser, server, empty, person, **device)
        opened.append(page.context.close)
        page.on("pageerror", problems.append)
        page.on("console", lambda m: "Failed to load" in m.text or problems.append(m.text))
        page.goto(f'http://127.0.0.1:{server.port}/?#campaign={campaign.id}&page="work"')
        wait_for_desk(page)
        return page

    expect.set_options(timeout=30_000)
    yield start
    expect.set_options(timeout=None)
    for close in reversed(opened):
        close()
    assert problems == []


def stored(page, project, count):
    """Wait for so many answers, and return the last."""
    for _ in range(600):
        if len(ratings := project.store.where(tables.ratings)) >= count:
            return ratings[count - 1]
        page.wait_for_timeout(50)
    raise AssertionError(f"{len(ratings)} answers were stored, not {count}.")


def wait_for_colour(view, colour):
    """Wait until the middle of a view has a colour."""
    for _ in range(100):
        shot = np.asarray(Image.open(io.BytesIO(view.screenshot())).convert("RGB")).astype(int)
        if np.abs((found := shot[len(shot) // 2, shot.shape[1] // 2]) - colour).max() < 12:
            return
    raise AssertionError(f"The view is {found}, not {colour}.")


def test_an_answer_by_keyboard_alone(empty, materials, sit):
    tasks = [NewTask(str(number), **FOREST, suggestion=142) for number in range(3)]
    settings = {"seasons": ["Summer", "Winter"], "suggestions": True, "materials": materials}
    page = sit(make(empty, *tasks, legend=read_legend("chile"), **settings))
    keys, views = page.keyboard, page.get_by_role("application")
    expect(page.get_by_text("A model suggests Vineyards")).to_be_visible()
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    expect(views).to_have_count(3)
    wait_for_colour(views.first, PURPLE)
    expect(page.get_by_role("region", name="View 1")).to_contain_text("Mar 4, 2015")
    for name in ("Spectral curve", "NDVI, two years", "NDVI, all years"):
        expect(page.get_by_role("img", name=name)).to_be_visible()
    expect(page.get_by_role("img", name="Rainfall")).to_have_count(2)
    assert_accessible(page)

    scales = page.locator(".ol-scale-line")
    before = scales.first.inner_text()
    views.nth(1).focus()
    keys.type(",,-")
    expect(page.get_by_label("Date of view 2")).to_have_value("2")
    expect(scales.filter(has_text=re.compile(f"^{before}$"))).to_have_count(0)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)

    page.get_by_role("button", name="Height").press("Enter")
    for key in ("Space", *["ArrowRight"] * 6, "Space", "Enter"):
        keys.press(key)
    expect(page.get_by_role("list", name="Measurements")).to_contain_text("Height")
    keys.type("251")
    keys.press("Enter")
    expect(page.get_by_text("Choose a class for Winter.")).to_be_visible()
    keys.type("/viney")
    keys.press("Enter")
    expect(page.get_by_role("radio", name="Vineyards")).to_be_focused()
    keys.type("c4mRows 1 and 2")
    keys.press("Enter")

    rating = stored(page, empty, 1)
    assert (rating.choices, rating.confidence, rating.suggested) == ([251, 142], 4, 142)
    assert rating.seconds > 0
    assert rating.notes["comment"] == "Rows 1 and 2"
    (height,) = rating.notes["measures"]
    run = test_desk.EARTH.line_length(*zip(*height["points"], strict=True))
    assert height["value"] == pytest.approx(run / 10, rel=0.01) != 0
    seen = {(own["view"], own["captured"]) for own in rating.notes["seen"]}
    assert {("Aerial", "2015-03-04"), ("true-colour", DAYS[2]), ("false-colour", DAYS[4])} < seen

    expect(page.get_by_role("application", name="Task 2: Aerial")).to_be_visible()
    expect(page.get_by_label("Date of view 2")).to_have_value("2")
    keys.type("xx")
    keys.press("Enter")
    rating = stored(page, empty, 2)
    assert (rating.choices, rating.confidence) == (["cannot-tell"] * 2, None)
    assert (rating.notes["comment"], rating.notes["measures"]) == ("", [])


@pytest.fixture
def host():
    """Another host on the loopback, whose every tile is teal. Yields it, and what it was asked."""
    Image.new("RGB", (256, 256), "teal").save(teal := io.BytesIO(), "PNG")
    asked = []

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["User-Agent"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(teal.getvalue())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_web_layers_notes_and_missing_imagery(empty, materials, host, sit):
    url, asked = host
    xyz = {"url": url + "/{z}/{x}/{y}.png", "credit": "© <i>Maker</i>", "captured": "Spring 2019"}
    wms = {"name": "Survey", "kind": "wms", "url": f"{url}/wms", "layers": "ortho"}
    materials["layers"] += [WEB | xyz, wms]
    page = sit(make(empty, NewTask("a", **place(100, 70)), materials=materials))
    first = page.get_by_role("region", name="View 1")
    shown = page.get_by_label("Imagery of view 1")
    for name, words in (("Wayback", "Spring 2019.*© <i>Maker</i>"), ("Survey", "Date unknown")):
        shown.select_option(label=name)
        wait_for_colour(first.get_by_role("application"), (0, 128, 128))
        expect(first).to_contain_text(re.compile(words, re.S))
    assert any("LAYERS=ortho" in path for path, _ in asked)
    assert all("Chrome" in agent for _, agent in asked)
    shown.select_option(label="Aerial")
    expect(first).to_contain_text("There is no imagery here")
    page.get_by_role("button", name="Background").click()
    expect(page.get_by_text("<b>Wet</b> winters")).to_be_visible()
    page.get_by_role("button", name="Examples").click()
    expect(page.get_by_role("img", name="An example of forest")).to_have_js_property(
        "naturalWidth", 768
    )
    assert_accessible(page)
    answer_at_desk(page, "water")
    seen = {own["view"]: own["captured"] for own in stored(page, empty, 1).notes["seen"]}
    assert {"Wayback": "Spring 2019", "background": "", "examples": ""}.items() < seen.items()
    assert "Aerial" not in seen


def test_photographs_by_touch_with_the_next_loaded_ahead(empty, sit):
    campaign = make(empty, *(NewTask(name, picture=name) for name in ("a.png", "b.png")))
    for name in ("a.png", "b.png"):
        Image.new("RGB", (400, 400), PURPLE).save(campaign.folder / name)
    page = sit(campaign, PHONE)
    view = page.get_by_role("application")
    wait_for_colour(view, PURPLE)
    page.wait_for_function(
        "() => performance.getEntries().filter(({name}) => /photograph.jpg/.test(name)).length > 1"
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)
    page.get_by_role("button", name="Count", exact=True).tap()
    box = view.bounding_box()
    middle, side = np.array([box["width"], box["height"]]) / 2, min(box["width"], box["height"])
    for x, y in (middle, middle + side / 4):
        view.tap(position={"x": x, "y": y})
    expect(page.get_by_text("2 points")).to_be_visible()
    answer_at_desk(page, "crop", confidence=2, touch=True)  # which finishes the count
    rating = stored(page, empty, 1)
    (count,) = rating.notes["measures"]
    assert (rating.choices, rating.confidence, count["value"]) == ([1], 2, 2)
    assert np.ravel(count["points"]) == pytest.approx([200, 200, 300, 300], abs=3)
