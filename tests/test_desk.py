"""What the server shows of a task, and to whom."""

import io
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from threading import Event

import numpy as np
import pytest
import shapely
import synthetic
import test_imagery_app
from accounts import log_in
from affine import Affine
from campaigning import CLASSES, Player
from fastapi.testclient import TestClient
from PIL import Image
from pyproj import Geod, Transformer
from synthetic import write_raster
from test_imagery_app import CLOUDY, DAYS, place
from test_server import HERE

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.materials import MATERIALS
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.views.desk import Desk
from landloom.project.campaigns.views.plots import Plot
from landloom.project.campaigns.views.reuse import Reused
from landloom.server import attempts, create_app

dates = test_imagery_app.dates
EARTH = Geod(ellps="WGS84")
FOREST, UNDER_CLOUD = place(60, 45), place(60, 10)
GAUGE = [(date(2018, 5, 1) + timedelta(days), 2.0) for days in range(1_200)]
WEB = {"name": "Wayback", "kind": "xyz", "url": "https://tiles.example/{z}/{x}/{y}.png"}
PURPLE = (120, 40, 200)


@pytest.fixture
def materials(empty, dates, tmp_path):
    """Five dates at 10 m; a purple 1 m photograph of the middle; a ramp of 1 m in 10 eastward."""
    aerial = np.random.default_rng(0).integers(1, 255, (3, 200, 200), "uint8")
    aerial[:, 50:160, 50:160] = np.reshape(PURPLE, (3, 1, 1))
    sharp = synthetic.shifted(50, 35, 0.1)
    files = {
        "secret-scenes": dates,
        "secret-aerial": write_raster(tmp_path / "air_2015-03-04.tif", aerial, transform=sharp),
        "secret-dem": write_raster(tmp_path / "dem.tif", np.tile(np.arange(120.0) + 1, (90, 1))),
    }
    scenes, air, dem = (empty.imagery.add([path], name).id for name, path in files.items())
    return {
        "imagery": scenes,
        "elevation": dem,
        "layers": [{"name": "Aerial", "imagery": air}],
        "rain": GAUGE,
        "background": "Dry summers. <b>Wet</b> winters.",
        "examples": [{"code": 2, "caption": "Dense", **FOREST}],
    }


def make(project, *tasks, legend=CLASSES, **settings):
    campaign = project.campaigns.create(Plan(name="Desk", **settings), legend, tasks)
    campaign.folder.mkdir(parents=True, exist_ok=True)
    return project.campaigns.move(campaign, "open")


class Looker:
    """Someone's requests about one sight: a volunteer's first ticket, or an expert's first task."""

    def __init__(self, project, campaign, role="expert"):
        self.player = Player(project, campaign, role, role=role)
        cookies = log_in(project, self.player.person)
        self.client = TestClient(create_app(project.folder), base_url=HERE, cookies=cookies)
        self.base = f"/api/campaigns/{campaign.id}"
        rows = project.store.where(tables.tasks, campaign_id=campaign.id)
        self.ids = {row.name: row.id for row in rows}
        self.sight = rows[0].id

    def get(self, path=""):
        return self.client.get(f"{self.base}/sights/{self.sight}{path}")

    def picture(self, path="/picture.jpg"):
        return np.asarray(Image.open(io.BytesIO(self.get(path).content))).astype(int)

    def measure(self, tool, points, **query):
        url, asked = f"{self.base}/sights/{self.sight}/measures", {"tool": tool, "points": points}
        return self.client.post(url, json=asked, params=query).json()


@pytest.fixture
def looking(empty):
    opened = []

    def start(campaign, role="expert"):
        opened.append(Looker(empty, campaign, role))
        return opened[-1]

    yield start
    for looker in opened:
        looker.client.app.state.clerk.close()
        looker.client.app.state.project.close()


def tile(view, scene, lon, lat, zoom=16):
    x, y = (lon + 180) / 360, (1 - np.arcsinh(np.tan(np.radians(lat))) / np.pi) / 2
    return f"/views/{view}/{scene}/{zoom}/{int(x * 2**zoom)}/{int(y * 2**zoom)}.webp"


def is_red(picture):
    return (picture[..., 0] > 200) & (picture[..., 1:3].max(axis=-1) < 100)


@pytest.mark.parametrize(("lon", "lat"), [(0, 0), (-70, -33), (20, 70), (179.9999, 60)])
def test_a_plot_is_square_in_ground_metres_at_any_latitude(lon, lat):
    plot = Plot.at(lon, lat, 100)
    assert EARTH.line_lengths(*plot.rings[0].T) == pytest.approx([100] * 4, rel=1e-4)
    assert plot.side == pytest.approx(100)


def test_the_picture_is_of_the_sharpest_imagery_there_and_tells_nothing(empty, materials, looking):
    tasks = NewTask("near", **FOREST, use="gold", gold=[2]), NewTask("far", **place(100, 70))
    looker = looking(make(empty, *tasks, materials=materials))
    replies = []
    for name in ("near", "far"):
        looker.sight = looker.ids[name]
        replies.append(looker.get("/picture.jpg"))
    near, far = (np.asarray(Image.open(io.BytesIO(reply.content))) for reply in replies)
    assert near[384, 384].tolist() == pytest.approx(PURPLE, abs=8)
    assert far[384, 384, 2] > far[384, 384, 0]  # water
    # The box is 30 m of 54 across the aerial photograph, and of 48 pixels of 10 m elsewhere.
    for picture, metres in ((near, 54), (far, 480)):
        assert np.ptp(np.flatnonzero(is_red(picture[384]))) == pytest.approx(
            768 * 30 / metres, abs=5
        )
    first, second = ({**reply.headers, "content-length": ""} for reply in replies)
    assert first == second
    assert first["cache-control"].startswith("private")
    assert not {"etag", "last-modified", "content-disposition"} & set(first)
    assert max(len(reply.content) for reply in replies) < 100_000


def test_the_first_date_is_the_latest_clear_one(empty, dates, looking):
    for path in dates.glob(f"*{DAYS[-1]}.tif"):
        path.unlink()
    tasks = NewTask("clear", **FOREST), NewTask("cloudy", **UNDER_CLOUD)
    looker = looking(make(empty, *tasks, materials={"imagery": empty.imagery.add([dates]).id}))
    for name, first in (("clear", CLOUDY), ("cloudy", CLOUDY - 1)):
        looker.sight = looker.ids[name]
        view = looker.get().json()["views"][0]
        assert [capture["captured"] for capture in view["captures"]] == DAYS[:-1]
        assert view["first"] == first


def test_an_outline_takes_the_place_of_the_square(empty, looking):
    field = shapely.box(9.999, 44.999, 10.003, 45.001)
    task = NewTask("a", 10.001, 45, outline=field.__geo_interface__)
    looker = looking(make(empty, task))
    assert shapely.Polygon(looker.get().json()["ground"]["rings"][0]).equals(field)
    rows, columns = np.nonzero(is_red(looker.picture()))
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(2 * np.cos(np.radians(45)), rel=0.02)


def test_a_photograph_comes_upright_and_without_what_its_file_said(empty, looking):
    campaign = make(
        empty, NewTask("a", picture="gold-forest.jpg"), NewTask("b", picture="../x.jpg")
    )
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "forest"})  # lying on its side; a description
    for path in (campaign.folder / "gold-forest.jpg", campaign.folder.parent / "x.jpg"):
        Image.new("RGB", (2_000, 1_000), "green").save(path, exif=exif, comment="forest")
    looker = looking(campaign)
    looker.sight = looker.ids["a"]
    assert looker.get().json()["photograph"] == [1_000, 2_000]
    assert looker.picture("/photograph.jpg").shape == (2_000, 1_000, 3)
    framed = is_red(looker.picture())
    assert (framed.shape, framed[500, [2, 256, -3]].tolist()) == ((1_024, 512), [1, 0, 1])
    for path in ("", "/picture.jpg", "/photograph.jpg"):
        assert b"forest" not in looker.get(path).content
    assert looker.get("/curves").status_code == 404
    looker.sight = looker.ids["b"]
    assert looker.get("/picture.jpg").status_code == 400


def test_each_cycle_unlocks_its_materials_and_no_more(empty, materials, looking):
    materials["layers"].append(WEB)
    cycles = [{"title": "Legend"}, *({"title": name, "unlocks": [name]} for name in MATERIALS)]
    tasks = NewTask("test", **FOREST, use="test", gold=[2]), NewTask("work", **FOREST)
    campaign = make(empty, *tasks, materials=materials, training={"cycles": cycles})
    looker = looking(campaign, "volunteer")
    assert looker.get().status_code == looker.get("/picture.jpg").status_code == 404  # by its id
    here, east = (list(place(column, 45).values()) for column in (60, 70))
    for step in range(len(cycles)):
        looker.player.do("turn")
        looker.sight = looker.player.do("read_lesson", step).tickets[0].ticket
        spread, curves = looker.get(), looker.get("/curves").json()
        shelf = looker.client.get(f"{looker.base}/shelf").json()

        def served(view):
            return looker.get(tile(view, 0, **FOREST)).is_success

        signs = {
            "background": [shelf["background"]],
            "examples": [
                shelf["examples"],
                looker.client.get(f"{looker.base}/examples/0.jpg").is_success,
            ],
            "high-resolution": [
                served("layer-0"),
                "tiles.example" in spread.text,
                looker.picture()[384, 384, 2] > 150,
                "value" in looker.measure("brightness", [here], view="layer-0"),
            ],
            "false-colour": [
                served("false-colour"),
                curves["spectra"],
                '"key":"false-colour"' in spread.text,
            ],
            "ndvi": [curves["ndvi"], curves["rain"]],
            "elevation": [served("elevation"), "value" in looker.measure("height", [here, east])],
        }
        shown = {name: set(map(bool, own)) for name, own in signs.items()}
        assert shown == {name: {name in MATERIALS[:step]} for name in MATERIALS}
        assert served("true-colour")
        assert not served("layer-1")  # the browser fetches that one
        assert "secret" not in spread.text
        looker.player.give(looker.sight, 2)


def test_tiles_and_values_end_at_the_reach(empty, tmp_path, looking):
    wide = np.random.default_rng(0).integers(1, 255, (3, 300, 300), "uint8")
    path = write_raster(tmp_path / "wide.tif", wide, transform=synthetic.shifted(-1500, -1500, 10))
    centre, far = place(0, 0), place(1_000, 0)
    looker = looking(
        make(empty, NewTask("a", **centre), materials={"imagery": empty.imagery.add([path]).id})
    )
    assert looker.get(tile("true-colour", 0, **far)).status_code == 404
    assert looker.get(tile("true-colour", 1, **centre)).status_code == 404
    opaque = looker.picture(tile("true-colour", 0, **centre, zoom=7))[..., 3] > 0
    metres = 40_075_017 * np.cos(np.radians(centre["lat"])) / 2**7 / 256
    assert np.sqrt(opaque.sum()) * metres == pytest.approx(10_000, abs=2 * metres)
    refusal = looker.measure("brightness", [list(far.values())], view="true-colour")
    assert refusal == {"detail": "Stay within 5 km of the task."}


def test_curves_hold_the_pixel_and_the_months_of_a_gauge(empty, materials, looking):
    curves = (
        looking(make(empty, NewTask("a", **UNDER_CLOUD), materials=materials)).get("/curves").json()
    )
    assert curves["spectra"][1]["values"] == [300, 500, 350, 3_500]
    assert [reading["day"] for reading in curves["ndvi"]] == DAYS
    assert curves["ndvi"][0]["value"] == pytest.approx(3_050 / 3_750)
    assert [reading["cloudy"] for reading in curves["ndvi"]] == [n == CLOUDY for n in range(5)]
    assert curves["monthly"]
    assert [reading["value"] for reading in curves["rain"][:2]] == [62, 60]


def test_ndvi_and_rain_can_be_series_of_their_own(empty, tmp_path, looking):
    ids = {}
    for name, scale in (("series", 0.1), ("rainfall", 10)):
        values = np.ones((5, 90, 120), "float32") * np.arange(1, 6).reshape(5, 1, 1) * scale
        path = write_raster(tmp_path / name / "stack.tif", values, names=DAYS)
        ids[name] = empty.imagery.add([path], name).id
    curves = looking(make(empty, NewTask("a", **FOREST), materials=ids)).get("/curves").json()
    assert [own["value"] for own in curves["ndvi"]] == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5])
    assert [own["value"] for own in curves["rain"]] == [10, 20, 30, 40, 50]
    assert (curves["spectra"], curves["monthly"]) == (None, False)


def test_missing_imagery_is_said_without_naming_files(empty, materials, dates, looking):
    tasks = NewTask("away", -70, -33), NewTask("here", **FOREST)
    looker = looking(make(empty, *tasks, materials=materials))
    looker.sight = looker.ids["away"]
    assert {(len(view["captures"]), view["first"]) for view in looker.get().json()["views"]} == {
        (0, None)
    }
    assert looker.get("/curves").json()["ndvi"] == []
    assert is_red(looker.picture()).any()
    looker.sight = looker.ids["here"]
    shutil.rmtree(dates)
    for path in ("", "/curves", tile("true-colour", 0, **FOREST)):
        assert looker.get(path).json() == {
            "detail": "This material cannot be read. Tell the organiser."
        }


@pytest.mark.parametrize("lon", [179.9995, -179.9995])
def test_a_plot_on_the_antimeridian_is_whole(empty, tmp_path, looking, lon):
    x, y = Transformer.from_crs("EPSG:4326", "EPSG:32760", always_xy=True).transform(180, -17)
    corner = Affine(10, 0, x - 1_000, 0, -10, y + 1_000)
    purple = np.tile(np.array(PURPLE, "uint8").reshape(3, 1, 1), (1, 200, 200))
    path = write_raster(tmp_path / "fiji.tif", purple, transform=corner, crs="EPSG:32760")
    materials = {"imagery": empty.imagery.add([path]).id}
    looker = looking(make(empty, NewTask("a", lon, -17), materials=materials))
    assert looker.picture()[200, [50, -50]].ravel() == pytest.approx(PURPLE * 2, abs=8)
    for side in (lon, -lon):
        assert looker.picture(tile("true-colour", 0, side, -17))[128, 128, :3] == pytest.approx(
            PURPLE, abs=8
        )
    assert looker.measure("length", [(lon, -17), (-lon, -17)])["value"] == pytest.approx(
        106.5, abs=0.1
    )


def test_few_pictures_are_drawn_at_once_and_a_flood_holds_up_nobody_else(empty, monkeypatch):
    campaign = make(empty, NewTask("1", **FOREST))
    flooder, other = (Player(empty, campaign, name, role="expert") for name in ("Ana", "Bo"))
    cookies = ["=".join(*log_in(empty, player.person).items()) for player in (flooder, other)]
    drawing, most, go = [], [], Event()

    def picture(_):
        drawing.append(1)
        most.append(len(drawing))
        go.wait(30)
        time.sleep(0.02)
        drawing.pop()
        return Image.new("RGB", (1, 1))

    def look(cookie):
        reply = client.get("/api/campaigns/1/sights/1/picture.jpg", headers={"Cookie": cookie})
        return reply.status_code, len(most)

    monkeypatch.setattr(Desk, "picture", picture)
    with TestClient(create_app(empty.folder), HERE) as client, ThreadPoolExecutor(61) as pool:
        flood = pool.map(look, cookies[:1] * 60)
        time.sleep(0.5)
        assert client.get("/api/campaigns", headers={"Cookie": cookies[1]}).status_code == 200
        late = pool.submit(look, cookies[1])
        time.sleep(0.2)
        go.set()
        assert {status for status, _ in flood} == {200}
    assert max(most) == attempts.READ_AT_ONCE
    assert late.result() < (200, 50)


def test_looking_faster_than_anyone_can_is_refused_for_a_while(empty, looking, monkeypatch):
    monkeypatch.setattr(attempts, "READING", attempts.READING._replace(burst=3))
    looker = looking(make(empty, NewTask("1", **FOREST)))
    looker.client.app.state.attempts.clock = lambda: now
    now = 0.0
    assert [looker.get().status_code for _ in range(4)] == [200, 200, 200, 429]
    assert looker.client.get(f"{looker.base}/feedback").status_code == 429
    assert looker.client.post(f"{looker.base}/turn").status_code == 200
    now = 1.0
    assert "Stay within" in looker.measure("length", [[1e308, -1e308]] * 2)["detail"]


def test_a_picture_is_drawn_afresh_as_often_however_many_ask_for_it():
    reused, drawn = Reused(), []
    for key in ["gold"] * 9 + [f"work {number}" for number in range(3)] * 3:
        assert reused.get(key, 3, lambda key=key: drawn.append(key) or key.encode()) == key.encode()
    assert drawn == ["gold"] * 3 + ["work 0", "work 1", "work 2"]
