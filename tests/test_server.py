import io
import math
import socket
import time
import zipfile

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from landloom.errors import OptionError
from landloom.server import create_app
from landloom.server.basemaps import choose_basemap
from landloom.server.guard import PUBLIC

HERE = "http://127.0.0.1:8642"


@pytest.fixture
def app(project):
    return create_app(project.folder)


@pytest.fixture
def client(app):
    with TestClient(app, HERE) as client:
        assert client.get("/", params={"key": app.state.key}).url == f"{HERE}/"
        yield client


def finished(client, job):
    while job["state"] == "running":
        time.sleep(0.02)
        job = next(other for other in client.get("/api/jobs").json() if other["id"] == job["id"])
    return job


def picture(response):
    return np.asarray(Image.open(io.BytesIO(response.content)))


def tile_at(lon, lat, zoom):
    x, y = (
        (lon / 360 + 0.5) * 2**zoom,
        (0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau) * 2**zoom,
    )
    return f"/api/datasets/1/tiles/{zoom}/{int(x)}/{int(y)}.png", (
        int(y % 1 * 256),
        int(x % 1 * 256),
    )


def test_every_route_refuses_callers_without_the_key_and_other_sites(app, client):
    stranger, routes = TestClient(app, HERE), app.openapi()["paths"]
    assert len(routes) > 25
    for path, methods in {**routes, "/api/openapi.json": ["get"]}.items():
        for method in methods:
            status = stranger.request(method, path, params={"key": app.state.key}).status_code
            assert (status == 401) == ((method.upper(), path) not in PUBLIC)
            for headers in (
                {"Origin": "http://127.0.0.1:9"},
                {"Origin": "null"},
                {"Sec-Fetch-Site": "same-site"},
                {"Host": "example.org"},
            ):
                assert client.request(method, path, headers=headers).status_code == 403
    assert stranger.get("/", params={"key": "wrong é"}).status_code == 401
    assert (
        stranger.get(
            "/api/project", headers={"Authorization": f"Bearer {app.state.key}"}
        ).status_code
        == 200
    )


def test_nothing_loads_from_elsewhere_unless_a_basemap_is_asked_for(project, client):
    assert "http" not in client.get("/").headers["content-security-policy"]
    app = create_app(project.folder, basemap=choose_basemap("osm", None))
    headers = TestClient(app, HERE).get("/").headers
    assert "blob: https://tile.openstreetmap.org;" in headers["content-security-policy"]
    assert headers["referrer-policy"] == "strict-origin"
    with pytest.raises(OptionError, match="credit"):
        choose_basemap("https://example.org/{z}/{x}/{y}.png", None)
    with pytest.raises(OptionError, match="like https"):
        choose_basemap("https://a;script-src */{z}/{x}/{y}", "x")


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/branches/9", None, 404),
        ("GET", "/branches/99999999999999999999", None, 422),
        ("GET", "/branches/1/labels?version=5", None, 404),
        ("GET", "/branches/1/patches/108", None, 404),
        ("GET", "/branches/1/thumbnails?rows=-1&side=8", None, 404),
        ("GET", "/branches/1/merge", None, 400),
        ("GET", "/exports/%2e%2e/landloom.key", None, 404),
        ("DELETE", "/branches/1", None, 400),
        ("POST", "/branches/1/labels", {"selection": {}, "answer": 9}, 404),
        ("POST", "/branches/1/labels", {"selection": {"expected": [1, 1]}, "answer": 1}, 409),
        (
            "POST",
            "/branches/1/labels",
            {"selection": {"outline": {"layout": 1, "frame": 0, "corners": []}}, "answer": 1},
            404,
        ),
        ("POST", "/branches/1/layouts", {"perplexity": 0}, 400),
        ("POST", "/branches/1/spot-checks", {"selection": {}, "of": "open", "count": 5}, 400),
        ("POST", "/classes", {"name": " "}, 400),
        ("POST", "/classes", {"name": "a", "colour": "url(x)"}, 400),
        ("POST", "/classes", {"name": "a", "parent_id": 0}, 404),
        ("POST", "/classes", {"name": "a" * (9 << 20)}, 413),
    ],
)
def test_a_bad_request_gets_one_message(client, method, path, body, status):
    response = client.request(method, f"/api{path}", json=body)
    assert response.status_code == status
    assert response.json()["detail"].endswith(".")


def test_thumbnails_and_tiles_show_the_right_ground_in_the_chosen_bands(project, client):
    crop, water = (
        picture(client.get("/api/branches/1/thumbnails?rows=0&rows=11&side=10"))
        .reshape(2, -1, 4)
        .mean(axis=1)
    )
    infrared = picture(
        client.get("/api/branches/1/thumbnails?rows=11&side=10&bands=3&bands=3&bands=3")
    )
    assert crop[0] > 200 > 100 > water[0]
    assert infrared[..., :3].mean() < 30
    for zoom in (12, 19):
        for row, colour in ((13, crop), (22, water)):
            path, pixel = tile_at(*project.labels().loc[row, ["lon", "lat"]], zoom)
            np.testing.assert_allclose(picture(client.get(path))[pixel], colour, atol=60)
    assert not picture(client.get(tile_at(0, 0, 12)[0])).any()


def test_small_geotiffs_are_drawn_on_the_map_too(data, tmp_path):
    from landloom import Project

    with Project.create(tmp_path / "p") as project:
        project.add(data / "imagery/eurosat_ms/Forest", encoder="mean")
        path, pixel = tile_at(*project.labels().loc[3, ["lon", "lat"]], 13)
        tile = np.asarray(project.dataset(1).tile(*map(int, path[:-4].split("/")[-3:]), ()))
    assert tile[pixel][3] == 255
    assert 0 < (tile[..., 3] > 0).mean() < 0.2


def test_adding_and_exporting_are_jobs(client, scene, labels):
    job = client.post("/api/additions", json={"paths": ["absent.tif"], "options": {}}).json()
    assert finished(client, job)["outcome"]["message"] == "There is no file absent.tif."
    options = {"size": 5, "encoder": "mean", "labels": str(labels)}
    added = finished(
        client,
        client.post("/api/additions", json={"paths": [str(scene)], "options": options}).json(),
    )
    assert added["outcome"]["message"] == "Added 432 patches, 36 labels to 'scene 2'."
    job = finished(
        client,
        client.post(
            "/api/branches/2/exports", json={"format": "folders", "selection": {"classes": [3]}}
        ).json(),
    )
    names = zipfile.ZipFile(
        io.BytesIO(client.get(f"/api/exports/{job['outcome']['file']}").content)
    ).namelist()
    assert sum("/water/" in name and name.endswith(".tif") for name in names) == 12
    assert client.get("/api/paths", params={"start": str(scene)[:-3]}).json() == [str(scene)]


def test_a_taken_port_is_named(project, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "is taken" in command("serve", project.folder, "--port", taken.getsockname()[1]).stderr
        )
