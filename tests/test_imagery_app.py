import io
import shutil
import sqlite3
from contextlib import closing
from threading import Event
from unittest.mock import patch

import numpy as np
import products
import pytest
import stac_server
import synthetic
import test_app
from alembic.command import upgrade
from alembic.config import Config
from fastapi.testclient import TestClient
from PIL import Image
from playwright.sync_api import expect
from rasterio.warp import transform
from sqlalchemy import NullPool, create_engine
from synthetic import write_raster
from test_app import submit, title
from test_fetch import tile
from test_server import HERE, finished, picture, tile_at

import landloom
from landloom import Project
from landloom.server import create_app

DAYS = ["2018-05-01", "2019-06-01", "2021-05-01", "2021-07-01", "2021-08-01"]
CLOUDY = 3
TRUE = {"bands": ["B04", "B03", "B02"]}
visit = test_app.visit


def place(column, row):
    x, y = synthetic.TRANSFORM @ (column + 0.5, row + 0.5)
    (lon,), (lat,) = transform(synthetic.CRS, "EPSG:4326", [x], [y])
    return {"lon": lon, "lat": lat}


@pytest.fixture
def dates(tmp_path):
    """Five dates whose near infrared rises by 100 each; on one, the upper third is cloud."""
    for number, day in enumerate(DAYS):
        values, cloud = synthetic.imagery(synthetic.truth(), noise=0), np.zeros((90, 120), "uint8")
        values[3] += 100 * number
        if number == CLOUDY:
            values[:, :30], cloud[:30] = 9_000, 1
        write_raster(tmp_path / f"dates/scene_{day}.tif", values, names=synthetic.BANDS)
        write_raster(tmp_path / f"dates/cloud_mask_{day}.tif", cloud)
    return tmp_path / "dates"


@pytest.fixture
def rain(tmp_path):
    months = [f"2021-{month:02}-01" for month in range(1, 7)]
    values = np.arange(10, 70, 10, dtype="float32")[:, None, None] * np.ones((3, 3), "float32")
    return write_raster(
        tmp_path / "rain.tif", values, names=months, transform=synthetic.shifted(-30, -30, 60)
    )


@pytest.fixture
def listed(tmp_path, dates):
    with Project.create(tmp_path / "project") as project:
        project.imagery.add([dates])
        yield project


@pytest.fixture
def catalogue(data, tmp_path, monkeypatch):
    with stac_server.running() as server:
        server.reset(tmp_path / "served", monkeypatch)
        real = products.real_items(data, "earth-search")[0]
        item = products.with_files(real, server.folder / "a", server.address_of)
        server.set(
            items=[
                products.changed(item, day, datetime=f"{day}T10:00:00Z", eo__cloud_cover=5)
                for day in ("2025-07-01", "2025-07-11")
            ]
        )
        yield server


def client_of(folder):
    app = create_app(folder)
    return TestClient(app, HERE, headers={"Authorization": f"Bearer {app.state.key}"})


@pytest.fixture
def client(listed):
    with client_of(listed.folder) as client:
        yield client


def run(client, route, **form):
    job = finished(client, client.post(f"/api/imagery/{route}", json=form).json())
    assert job["state"] == "done", job
    return job["outcome"]


def profile(client, entry, column, row):
    return client.get(f"/api/imagery/{entry}/profile", params=place(column, row)).json()


def test_facts_tiles_chips_and_profiles_show_what_the_files_hold(client):
    facts = client.get("/api/imagery/1").json()
    assert [(s["time"][:10], round(s["cloud"])) for s in facts["scenes"]] == [
        (day, 33 * (number == CLOUDY)) for number, day in enumerate(DAYS)
    ]
    assert (facts["sensor"], facts["bands"][3]) == (
        "Sentinel-2",
        {"name": "B08", "wavelength": 832.8},
    )

    forest = profile(client, 1, 40, 10)
    assert forest["bands"]["B08"] == [3400, 3500, 3600, 9000, 3800]
    assert forest["cloudy"] == [number == CLOUDY for number in forest["scenes"]]
    assert forest["indices"]["ndvi"][0] == pytest.approx(3050 / 3750)
    assert np.mean(forest["outline"], axis=0) == pytest.approx([*place(40, 10).values()], abs=1e-8)
    assert profile(client, 1, 39, 10)["bands"]["B08"][0] == 2600
    assert profile(client, 1, 120, 10)["scenes"] == []
    assert client.get("/api/imagery/1/profile?lon=-170&lat=-89").json()["scenes"] == []

    path, pixel = tile_at(**place(20, 10), zoom=16)
    tiles = [
        picture(client.get(path.replace("datasets/1", f"imagery/1/scenes/{n}"), params=TRUE))
        for n in range(5)
    ]
    chip = picture(client.get("/api/imagery/1/scenes/0/chip.png", params=TRUE | place(40, 10)))
    assert (tiles[0] == tiles[4]).all()  # one stretch for every date
    assert (chip[16, 15] == tiles[0][pixel]).all()
    assert (chip[16, 16] != chip[16, 15])[:3].all()
    assert chip[:, 16, 3].tolist() == [0] * 6 + [255] * 27


def test_one_band_is_drawn_in_the_colours_of_its_key(client, rain):
    entry = client.post("/api/imagery", json={"paths": [str(rain)]}).json()
    ((band, bands),) = client.get(f"/api/imagery/{entry}").json()["combinations"].items()
    ramp = client.get(f"/api/imagery/{entry}/ramp", params={"band": band}).json()
    chip = client.get(
        f"/api/imagery/{entry}/scenes/5/chip.png", params={"bands": bands} | place(5, 5)
    )
    assert (ramp["low"], ramp["high"]) == (10, 60)
    assert (
        f"#{bytes(Image.open(io.BytesIO(chip.content)).getpixel((16, 16))).hex()}"
        == f"{ramp['colours'][-1]}ff"
    )


def test_bad_requests_are_named_and_change_nothing(client, dates, tmp_path):
    before = client.get("/api/project").json()
    for method, route, form, words in [
        ("POST", "", {"paths": [""]}, "Give a file"),
        ("POST", "", {"paths": [str(tmp_path / "absent.tif")]}, "absent.tif"),
        ("POST", "", {"paths": [str(dates)]}, "already, as 'dates'"),
        ("PUT", "/1", {"name": "a", "reading": {"sensor": "spot"}}, "no sensor 'spot'"),
        ("PUT", "/1", {"name": " "}, "1 to 200 characters"),
        ("GET", "/2", None, "no such imagery"),
        ("GET", "/1/scenes/5/tiles/0/0/0.png?bands=B02&bands=B02&bands=B02", None, "no scene 5"),
        ("GET", "/1/scenes/0/tiles/0/0/0.png?bands=B02&bands=B02&bands=B11", None, "no band B11"),
        ("POST", "/1/composites", {"period": "2020"}, "no scene in 2020"),
        ("POST", "/1/composites", {"method": "mode"}, "method"),
        ("POST", "/1/scenes/9/patches", {}, "no scene 9"),
        ("POST", "/fetches", {"area": "1,2,3,4", "dates": "June"}, "'June' is no period"),
    ]:
        reply = client.request(method, f"/api/imagery{route}", json=form)
        assert 400 <= reply.status_code < 500
        assert words in reply.json()["detail"]
    assert client.get("/api/project").json() == before


def test_overrides_change_the_values_and_the_pictures_address(client):
    before = client.get("/api/imagery/1").json()
    client.put("/api/imagery/1", json={"name": "Mine", "reading": {"scale": 1e-4, "offset": -0.01}})
    assert profile(client, 1, 40, 50)["bands"]["B08"][0] == pytest.approx(0.33)
    assert client.get("/api/imagery/1").json()["revision"] != before["revision"]


def test_composites_are_entries_and_only_the_projects_unused_files_are_deleted(
    client, listed, dates
):
    own, before = listed.folder / "sources", sorted(dates.rglob("*"))
    yearly = run(client, "1/composites", by="year")["imagery"]
    assert profile(client, yearly, 40, 10)["bands"]["B08"] == [3400, 3500, 3700]
    last = client.get(f"/api/imagery/{yearly}").json()["scenes"][-1]
    assert (last["time"], last["span"]) == ("2021-06-16", [DAYS[2], DAYS[4]])
    client.delete(f"/api/imagery/{yearly}")
    assert not any(own.iterdir())

    failed = client.post("/api/imagery/1/composites", json={"area": "1,1,2,2"}).json()
    assert finished(client, failed)["state"] == "failed"
    assert not any(own.iterdir())

    late = run(client, "1/composites", method="greenest", period="2021")["imagery"]
    run(client, f"{late}/scenes/0/patches", size=10, encoder="mean")
    for entry in (late, 1):
        client.delete(f"/api/imagery/{entry}")
    assert client.get("/api/project").json()["imagery"] == []
    assert sorted(dates.rglob("*")) == before
    assert listed.find_dataset(None).sources[0].open([]).image.read().values[3, 10, 40] == 3800


def test_dates_of_one_series_join_one_dataset_without_their_clouds(client, listed):
    for scene in (0, CLOUDY):
        run(client, f"1/scenes/{scene}/patches", size=10, encoder="mean")
    again = finished(client, client.post("/api/imagery/1/scenes/0/patches", json={}).json())
    assert "already" in again["outcome"]["message"]
    sources = listed.find_dataset("dates").sources
    assert [(s.name, s.count) for s in sources] == [
        ("dates 2018-05-01", 108),
        ("dates 2021-07-01", 72),
    ]
    assert sources[1].open([]).image.read().values[3, 50, 40] == 3700
    assert len(listed.imagery.all()) == 1


def test_scenes_without_dates_are_told_apart(client, listed, tmp_path):
    paths = [
        str(write_raster(tmp_path / f"pair/{name}.tif", np.full((3, 20, 20), value, "uint16")))
        for name, value in (("early", 7), ("late", 9))
    ]
    entry = client.post("/api/imagery", json={"paths": paths}).json()
    found = profile(client, entry, 1, 1)
    assert (found["scenes"], found["bands"]["band_1"]) == ([0, 1], [7, 9])
    run(client, f"{entry}/scenes/1/patches", size=5, encoder="mean")
    assert (listed.find_dataset(None).sources[0].open([]).image.read().values == 9).all()


def test_a_scene_that_was_added_with_its_mask_is_read_again_with_it(listed, dates, tmp_path):
    for path in dates.glob(f"*{DAYS[CLOUDY]}*"):
        (tmp_path / "one").mkdir(exist_ok=True)
        shutil.copy(path, tmp_path / "one")
    assert listed.add(tmp_path / "one", size=10, encoder="mean").patches == 72
    assert listed.find_dataset(None).sources[0].open([]).image.read().valid.sum() == 60 * 120


def test_entries_move_with_the_project_and_missing_files_are_named(listed, tmp_path):
    stack = write_raster(tmp_path / "stack.tif", np.ones((2, 4, 4), "float32"))
    (timeline := tmp_path / "when.txt").write_text("2020-01-05\n2020-02-05\n")
    listed.imagery.add([stack], timeline=timeline)
    with client_of(listed.folder) as client:
        run(client, "1/composites")
    listed.close()
    (there := tmp_path / "there").mkdir()
    for path in (listed.folder, stack, timeline):
        shutil.move(path, there)
    shutil.rmtree(tmp_path / "dates")
    with client_of(there / "project") as client:
        assert "Put it back" in client.get("/api/imagery/1").json()["detail"]
        assert [time[:10] for time in profile(client, 2, 1, 1)["times"]] == [
            "2020-01-05",
            "2020-02-05",
        ]
        assert profile(client, 3, 40, 50)["bands"]["B08"] == [3600]
        assert client.delete("/api/imagery/1").status_code == 200


@pytest.mark.parametrize("database", [None])
def test_added_scenes_are_listed_also_in_a_project_of_the_first_version(project, scene):
    project.add(scene, dataset="again", size=20, encoder="mean")
    (entry,) = project.imagery.all()
    project.close()
    path, config = project.folder / "landloom.sqlite", Config()
    newest = path.rename(path.with_name("newest"))
    config.set_main_option("script_location", "landloom.project:migrations")
    with create_engine(f"sqlite:///{path}", poolclass=NullPool).begin() as config.attributes[
        "connection"
    ]:
        upgrade(config, "0001")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            f"ATTACH '{newest}' AS newest;"
            "INSERT INTO datasets SELECT * FROM newest.datasets;"
            "INSERT INTO sources SELECT * FROM newest.sources;"
            "UPDATE sources SET recipe = json_remove(recipe, '$.reading', '$.time')"
        )
    with Project(project.folder) as migrated:
        assert migrated.imagery.all() == [entry]
        assert migrated.imagery.view(entry.id).series.bands == synthetic.BANDS
        assert migrated.datasets()[0].sources[0].open([]).bands == synthetic.BANDS


@pytest.mark.parametrize("form", ["folder", "tar", "zip"])
def test_a_product_is_added_and_read_again_as_reflectance(data, tmp_path, form):
    root = (
        products.safe(data, tmp_path, "0400", 1000)
        if form == "zip"
        else products.landsat(data, tmp_path, "LC08_L2SP_008059")
    )
    path = {
        "folder": root,
        "tar": form == "tar" and products.tarred(root),
        "zip": form == "zip" and products.zipped(root),
    }[form]
    with Project.create(tmp_path / "project") as project:
        project.add(path, size=6, encoder="mean")
        (source,) = project.find_dataset(None).sources
        assert [names[-1] for names in source.recipe.paths] == [str(path.resolve())]
        products.assert_levels(source.open([]).image)
        assert project.imagery.view(1).facts.quantity == "surface reflectance"


def test_a_cancelled_fetch_resumes_and_elevation_is_an_entry(client, catalogue):
    area = ",".join(map(str, products.degrees(7, 7, 29, 23)))
    form = {"area": area, "dates": "2025", "catalog": catalogue.address}
    gate, fetch = Event(), landloom.fetch
    with patch("landloom.fetch", lambda **options: gate.wait() and fetch(**options)):
        job, twin = (client.post("/api/imagery/fetches", json=form).json() for _ in range(2))
        client.delete(f"/api/jobs/{job['id']}")
        gate.set()
        assert (twin["id"], finished(client, job)["state"]) == (job["id"], "cancelled")
    assert len(client.get("/api/project").json()["imagery"]) == 1
    first = run(client, "fetches", **form)
    catalogue.requests()
    assert run(client, "fetches", **form)["imagery"] == first["imagery"]
    assert catalogue.requests("/files") == []

    catalogue.set(items=[tile(catalogue, "heights", 15, 15.1)])
    form |= {"area": "15.02,45.14,15.04,45.15", "collection": "elevation", "dates": ""}
    entry = run(client, "fetches", **form)["imagery"]
    found = client.get(f"/api/imagery/{entry}/profile?lon=15.0301&lat=45.145").json()
    assert found["bands"] == {"elevation": [468]}


def at(page, text):
    expect(page.get_by_label("Timeline")).to_have_attribute("aria-valuetext", text)


def add_files(page, path):
    page.keyboard.press("i")
    page.get_by_label("Path on this computer").fill(str(path))
    submit(page, "Add")
    expect(page.get_by_role("button", name=path.stem)).to_have_attribute("aria-pressed", "true")


def test_add_browse_look_into_a_pixel_composite_and_explore(visit, tmp_path, dates, rain):
    Project.create(tmp_path / "p", "ipcc").close()
    page = visit(tmp_path / "p")
    page.get_by_role("button", name="Add files").click()
    page.get_by_label("Path on this computer").fill(str(tmp_path / "absent.tif"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("absent.tif")
    page.keyboard.press("Escape")
    add_files(page, rain)
    add_files(page, dates)
    expect(page.get_by_role("region", name="What was understood")).to_contain_text("Sentinel-2")
    at(page, "Aug 1, 2021 · 0% cloud")
    page.keyboard.press("ArrowLeft")
    at(page, "Jul 1, 2021 · 33% cloud")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+ArrowLeft")
    at(page, "May 1, 2021 · 0% cloud")
    with page.expect_response("**/scenes/2/tiles/**/*bands=B08&bands=B04*") as reply:
        page.keyboard.press("b")
    assert reply.value.ok

    page.wait_for_url("**/*shown=*")
    before = page.url
    page.keyboard.press("f")
    page.wait_for_url(lambda url: url != before)
    box = page.get_by_role("region", name="Map").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 180)
    series, panel = page.get_by_role("img", name="Series"), page.get_by_role("region", name="Place")
    expect(series.locator("circle")).to_have_count(3)
    expect(page.get_by_role("img", name="rain").locator("circle")).to_have_count(6)
    expect(page.get_by_role("img", name="Spectral curve").locator("circle")).to_have_count(4)
    expect(panel).to_contain_text(f"NDVI {3250 / 3950:.3f}")
    page.keyboard.press("l")
    expect(series.locator("circle")).to_have_count(5)
    series.locator(".cloudy").click()
    at(page, "Jul 1, 2021 · 33% cloud")
    page.get_by_role("button", name="Jun 1, 2019").click()
    page.wait_for_url("**/*scene=1*")
    page.reload()
    at(page, "Jun 1, 2019 · 0% cloud")
    expect(series.locator("circle")).to_have_count(5)
    expect(page.get_by_label("Band combination")).to_have_value("1")

    page.keyboard.press("c")
    page.get_by_label("Period, if").fill("2021")
    submit(page, "Start")
    expect(page.get_by_role("button", name="dates, median 2021")).to_have_attribute(
        "aria-pressed", "true"
    )
    expect(panel).to_contain_text(f"NDVI {3350 / 4050:.3f}")
    page.keyboard.press("e")
    page.get_by_label("Patch size").fill("10")
    page.get_by_label("Encoder").select_option("mean")
    submit(page, "Send")
    expect(title(page)).to_have_text("108 patches")
    page.keyboard.press("a")
    expect(title(page)).to_have_text("108 selected")

    page.keyboard.press(",")
    expect(panel).to_contain_text("NDVI")
    for key in ("1", "Delete"):
        page.keyboard.press(key)
    submit(page, "Remove")
    expect(page.get_by_role("button", name="median")).to_have_count(0)
    page.keyboard.press(".")
    expect(title(page)).to_have_text("108 selected")
    page.go_back()
    expect(page.get_by_role("button", name="Imagery", exact=True)).to_have_attribute(
        "aria-current", "step"
    )
    with Project(tmp_path / "p") as project:
        assert not project.find_branch().history.state().classes.any()


def test_on_a_phone_an_area_is_fetched_after_a_failure_and_tapped(catalogue, visit, listed):
    page = visit(
        listed.folder, viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True
    )
    at(page, "Aug 1, 2021 · 0% cloud")
    page.wait_for_url("**/*view=*")
    page.get_by_role("button", name="Fetch an area").tap()
    page.get_by_role("button", name="Map's view").tap()
    page.get_by_label("Catalogue").select_option("other")
    page.get_by_label("Address of the STAC API").fill(catalogue.address)
    page.get_by_label("Dates").fill("2024")
    submit(page, "Fetch")
    expect(page.get_by_role("alert")).to_contain_text("2024")
    page.get_by_role("button", name="Close").tap()
    page.get_by_role("button", name="Fetch an area").tap()
    expect(page.get_by_label("Address of the STAC API")).to_have_value(catalogue.address)
    page.get_by_label("Dates").fill("2025-07")
    submit(page, "Fetch")
    at(page, "Jul 11, 2025 · 0% cloud")
    fetched = listed.imagery.all()[-1]
    assert (fetched.name, fetched.paths[0][0]) == ("Sentinel-2 2025-07", fetched.folder)
    products.assert_levels(listed.imagery.view(fetched.id).series.scenes[0].select(["red", "nir"]))
    page.get_by_role("button", name="Show the whole scene").tap()
    page.wait_for_url("**/*view=*%2C16*")
    page.touchscreen.tap(195, 400)
    expect(page.get_by_role("list", name="Chips by date").get_by_role("button")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
