"""Uploads: what they may hold, and that none makes the server read anything else."""

import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
import synthetic
from accounts import log_in
from fastapi.testclient import TestClient
from PIL import Image
from setting_up import files_of, points, tasks_of, write_photographs, write_points
from test_server import HERE, finished

from landloom import Legend
from landloom.geodata.vectors import read_features
from landloom.project.campaigns.setup import photographs, uploads
from landloom.project.store import OWNER
from landloom.server import create_app

API = "/api/campaigns"
PLACEMARK = (
    "<Placemark><name>a</name><ExtendedData><Data name='class'><value>crop</value></Data>"
    "</ExtendedData><Point><coordinates>15.001,45.15</coordinates></Point></Placemark>"
)


@pytest.fixture
def client(empty, scene):
    empty.classes.add_legend(Legend.from_labels(synthetic.NAMES))
    empty.imagery.add([scene])
    cookies = log_in(empty, empty.people.get(OWNER))
    with TestClient(create_app(empty.folder), base_url=HERE, cookies=cookies) as made:
        yield made


def upload(client, files):
    return client.post(f"{API}/uploads", files=[("files", pair) for pair in files.items()])


def inspect(client, files, **form):
    sent = upload(client, files)
    assert sent.status_code == 200, sent.text
    return client.post(f"{API}/inspections", json={"file": sent.json()["file"], **form}).json()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def kml(inside, before=""):
    return (
        f'{before}<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{inside}</Document></kml>'
    )


def workbook(cell="C2"):
    def row(*cells):
        own = "".join(f'<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>' for at, text in cells)
        return f"<row>{own}</row>"

    rows = row(("A1", "class"), ("B1", "lon"), ("C1", "lat"))
    rows += row(("A2", "crop"), ("B2", 15.001), (cell, 45.15))
    sheets = '<sheets><sheet name="a" sheetId="1" r:id="s"/></sheets>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="{}" Type="{}/{}" Target="{}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": link.format("b", kind, "officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{kind}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": link.format("s", kind, "worksheet", "worksheets/a.xml"),
            "xl/worksheets/a.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def test_each_format_is_read_as_its_file_would_be(client, tmp_path):
    (tmp_path / "made").mkdir()
    for name in ("made/p.shp", "p.gpkg", "p.geojson"):
        points(12).to_file(tmp_path / name)
    parts = {path.name: path.read_bytes() for path in (tmp_path / "made").iterdir()}
    wrapped = {f"Niño/{name}": own for name, own in parts.items()} | {"README.txt": "Hello"}
    single = [{name: (tmp_path / name).read_bytes()} for name in ("p.gpkg", "p.geojson")]
    true = points(12).to_crs(4326).get_coordinates().to_numpy()
    for files in (parts, {"p.zip": zipped(wrapped)}, *single):
        found = inspect(client, files)
        assert (found["kind"], found["id"], found["answers"]) == ("points", "id", "class")
        assert found["places"] == pytest.approx(true)
        assert found["imagery"] == [{"id": 1, "share": 1}]
    kmz = zipped({"doc.kml": kml(PLACEMARK), "files/icon.png": "x"})
    for files in ({"p.kml": kml(PLACEMARK)}, {"p.kmz": kmz}, {"p.xlsx": workbook()}):
        found = inspect(client, files)
        assert found["places"] == [[15.001, 45.15]]
        assert {"name": "class", "filled": 1, "values": ["crop"]} in found["columns"]
    assert "Choose one file with 'layer'" in inspect(client, single[0] | parts)["detail"]
    assert inspect(client, single[0] | parts, layer="p.gpkg")["count"] == 12
    assert inspect(client, {"x.csv": "id,lon,lat\n"})["detail"] == "x.csv has a header but no rows."


def geopackage(tmp_path, sql):
    points(3).to_file(path := tmp_path / "own.gpkg")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)
    content = path.read_bytes()
    path.unlink()
    return content


def test_no_upload_can_point_to_another_file(client, empty, tmp_path):
    points(5).to_file(private := tmp_path / "private.gpkg")
    layer = f'<OGRVRTLayer name="private"><SrcDataSource>{private}</SrcDataSource></OGRVRTLayer>'
    pointer = f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"
    (tmp_path / "unvetted.gpkg").write_text(pointer)
    assert len(read_features(tmp_path / "unvetted.gpkg").shapes) == 5  # what vetting prevents
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [15.001, 45.15]}}
    linked = {"type": "link", "properties": {"href": private.as_uri()}}
    entity = f'<!DOCTYPE kml [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    link = f"<NetworkLink><Link><href>{private}</href></Link></NetworkLink>"
    virtual = (
        "PRAGMA writable_schema=ON; INSERT INTO sqlite_master VALUES ('table', 'v', 'v', 0, "
        f"'CREATE VIRTUAL TABLE v USING VirtualOGR(''{private}'')')"
    )
    grids = f'GEOGCS["a",EXTENSION["PROJ4","+proj=longlat +nadgrids={private}"]]'
    disguises = ("gpkg", "shp", "geojson", "json", "kml", "xlsx", "jpg", "tif")
    refused = [
        *(({f"a.{ending}": pointer}, f"is not a .{ending} file") for ending in disguises),
        ({"a.vrt": pointer}, "a.vrt cannot be used"),
        ({"a.zip": zipped({"a.gpkg": pointer})}, "is not a .gpkg file"),
        ({"a.zip": pointer}, "is not a zip"),
        ({"a.json": json.dumps({"type": "gdal_streamed_alg"})}, "is not a .json file"),
        ({"a.geojson": json.dumps(feature | {"crs": linked})}, "links to its CRS"),
        ({"a.kml": kml(link)}, "network link"),
        ({"a.kml": kml("&e;", entity)}, "XML entities"),
        ({"a.kml": kml("&e;", entity).encode("utf-16")}, "XML entities"),
        ({"a.gpkg": geopackage(tmp_path, "CREATE VIEW v AS SELECT 1")}, "views or virtual"),
        ({"a.gpkg": geopackage(tmp_path, virtual)}, "views or virtual"),
        ({"a.csv": "id", "a.prj": grids}, "CRS that refers to other files"),
        *(
            ({"a.zip": zipped({name: "id"})}, "leads out of the upload")
            for name in ("../a.csv", "b/../../a.csv", "..\\a.csv", f"{tmp_path}/a.csv", "C:/a.csv")
        ),
        ({"../a.csv": "id"}, "leads out of the upload"),
        ({"a.zip": zipped({"a.csv": "id", "A.csv": "id"})}, "two files named"),
    ]
    for files, message in refused:
        reply = upload(client, files)
        assert (reply.status_code, message in reply.json()["detail"]) == (400, True), reply.text
    assert files_of(empty) == list(tmp_path.glob("a.csv")) == []

    inside = json.dumps(feature | {"properties": {"note": pointer}}).replace('\\"', "'")
    for files in ({"a.geojson": inside}, {"a.kml": kml(pointer + PLACEMARK, f"<!--{pointer}-->")}):
        assert inspect(client, files)["places"] == [[15.001, 45.15]]
    for name in ("a.toml", "a.qml", "a.csv", "a.txt"):
        assert inspect(client, {name: pointer}).keys() == {"detail"}
    for name in ("upload:..", "upload:../..", f"upload:{tmp_path}"):
        assert client.post(f"{API}/inspections", json={"file": name}).status_code == 404


def test_the_limits_of_an_upload_hold(client, empty, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UNPACKED", 1 << 20)
    monkeypatch.setattr(uploads, "MAX_FILES", 3)
    Image.new("1", (20_000, 20_000)).save(huge := io.BytesIO(), "PNG")
    for files, message in (
        ({"a.zip": zipped({"a.csv": "0" * (2 << 20)})}, "unpacks to at most"),
        ({f"{n}.csv": "id" for n in range(4)}, "at most 3 files"),
        ({"a.xlsx": workbook("XFD1048576")}, "more than 30,000,000 cells"),
        ({"a.png": huge.getvalue()}, "too many pixels"),
    ):
        assert message in upload(client, files).json()["detail"]
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    cut = '--b\r\nContent-Disposition: form-data; name="f"; filename="a.csv"\r\n\r\nid,lon'
    for content, headers in ((cut, form), ("nonsense", form), ("{}", {})):
        assert client.post(f"{API}/uploads", content=content, headers=headers).status_code == 400
    assert files_of(empty) == []


def create(client, **form):
    job = finished(client, client.post(API, json=form).json())
    return job["outcome"]


def test_uploaded_photographs_become_a_game(client, empty, tmp_path, monkeypatch):
    write_photographs(tmp_path / "photos")
    content = (
        tmp_path / shutil.make_archive(tmp_path / "p", "zip", tmp_path, "photos")
    ).read_bytes()
    sent = upload(client, {"p.zip": content, "notes.docx": "x"}).json()
    assert sent["notes"] == ["Left out 1 file of other formats: notes.docx."]
    form = {"tasks": {"file": sent["file"]}, "answers": [{"use": {"gold": 1, "work": 2}}]}
    made = create(client, settings={"name": "Game", "kind": "game"}, **form)
    tasks, own = tasks_of(empty.campaigns.get(made["campaign"])), f"{API}/{made['campaign']}"
    assert (tasks.index[0], (tasks["use"] == "gold").sum()) == ("no/IMG_1.jpg", 2)
    assert client.get(f"{own}/cover.jpg").headers["content-type"] == "image/jpeg"
    monkeypatch.setattr(photographs, "MAX_PIXELS", 1_000)
    refusal = create(client, settings={"name": "Other", "kind": "game"}, **form)["message"]
    assert refusal.startswith("6 photographs cannot be read")
    assert client.delete(own).status_code == 204
    assert all(".staging" in path.parts for path in files_of(empty))


def test_the_routes_take_a_campaign_from_draft_to_closed(client, tmp_path):
    tasks = {"file": write_points(tmp_path / "points.csv")}
    own = f"{API}/{create(client, settings={'name': 'Trial'}, tasks=tasks)['campaign']}"
    assert client.get(f"{own}/setup/columns").json()[1]["values"] == list(synthetic.NAMES)
    answers = {"answers": [{"use": {"gold": 1, "work": 2}}]}
    finished(client, client.post(f"{own}/tasks", json=answers).json())
    view = client.patch(f"{own}/setup", json={"question": "Which?"}).json()
    assert (view["plan"]["question"], view["counts"]["gold"]) == ("Which?", 10)
    assert (
        "Did you mean 'least'" in client.patch(f"{own}/setup", json={"leest": 1}).json()["detail"]
    )
    ticket = client.post(f"{own}/turn").json()["tickets"][0]["ticket"]
    given = client.post(f"{own}/answers", json={"ticket": ticket, "choices": [1]}).json()
    assert given["turn"]["done"] == 1
    client.delete(f"{own}/preview")
    assert client.post(f"{own}/turn").json()["done"] == 0
    assert client.delete(f"{own}/setup/answers").json()["counts"]["work"] == 30
    for state in ("open", "paused", "closed"):
        assert client.put(f"{own}/state", json={"state": state}).json()["state"] == state
    for path in ("", "/preview", "/setup/answers"):
        assert client.delete(own + path).status_code == 400
