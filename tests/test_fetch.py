import json
import re
import shutil
import socket
from threading import Event

import geopandas
import numpy as np
import products
import pytest
import rasterio
import shapely
import stac_server
import synthetic
from affine import Affine
from products import LEVELS, assert_levels, changed, degrees, outline

import landloom
from landloom.errors import CancelledError, ImageryError, NetworkError, OptionError, OutputError
from landloom.imagery import catalogues
from landloom.imagery.products import stac
from landloom.workflows import fetched_folder

AREA = degrees(7, 7, 29, 23)
TWO = ["red", "nir"]


@pytest.fixture(scope="module")
def process():
    with stac_server.running() as server:
        yield server


@pytest.fixture
def server(process, tmp_path, monkeypatch):
    for name in catalogues.CATALOGUES:
        monkeypatch.setitem(catalogues.CATALOGUES, name, process.address)
    return process.reset(tmp_path / "served", monkeypatch)


@pytest.fixture
def signing(server, monkeypatch):
    monkeypatch.setattr(stac, "BLOB_HOST", re.compile(r"(127)\.0\.0\.1"))
    server.set(token_uses=10_000)


@pytest.fixture
def offer(data, server):
    """Write a real item's files on the server, and make it the only one there."""

    def make(kind="earth-search", shift=0, folder="a", **options):
        real = products.real_items(data, kind)[0]
        options = {"only": TWO} | options
        item = products.with_files(
            real, server.folder / folder, server.address_of, shift, **options
        )
        server.set(
            items=[item := changed(item, datetime="2025-07-01T10:00:00Z", eo__cloud_cover=5)]
        )
        return item

    return make


@pytest.fixture
def fetch(server, tmp_path):
    def run(area=AREA, dates="2025-07", output="out", **options):
        options = {"catalog": server.address, "bands": TWO} | options
        return landloom.fetch(area, dates, tmp_path / output, **options)

    return run


def on_day(item, day, **properties):
    return changed(item, f"S2_{day:02}", datetime=f"2025-07-{day:02}T10:00:00Z", **properties)


def moved(item, folder):
    """Return an item whose files are in another folder of the server."""
    return json.loads(json.dumps(item).replace("/files/a/", f"/files/{folder}/"))


def names(fetched):
    return [scene.name for scene in fetched.scenes]


def visible(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def noise(name, side):
    return np.random.default_rng(len(name)).uniform(0.01, 0.9, (side, side))


def assert_copied(scene, served):
    for name in TWO:
        with rasterio.open(scene / f"{name}.tif") as copy, rasterio.open(served / f"{name}.tif") as whole:  # fmt: skip
            window = whole.window(*copy.bounds).round_offsets().round_lengths()
            np.testing.assert_array_equal(copy.read(), whole.read(window=window), strict=True)


def tile(server, name, west, east, step=1):
    """A tile of heights that rise by 1 m with each arc-second east, like the Copernicus DEM's."""
    second, south, north = 1 / 3600, 45.1, 45.2
    columns = (west - 14.9) * 3600 + step * np.arange(round((east - west) * 3600 / step))
    place = Affine(step * second, 0, west, 0, -second, north)
    heights = np.tile(columns.round().astype("float32"), (360, 1))
    path = synthetic.write_raster(server.folder / f"{name}.tif", heights, transform=place, crs="EPSG:4326", driver="COG")  # fmt: skip
    return outline((west, south, east, north)) | {
        "id": name,
        "collection": "cop-dem-glo-30",
        "properties": {"datetime": "2021-04-22T00:00:00Z", "platform": "TanDEM-X"},
        "assets": {"data": {"href": server.address_of(path), "roles": ["data"]}},
    }


@pytest.mark.parametrize(
    ("kind", "shift", "collection"),
    [
        ("earth-search", 0, "sentinel-2"),
        ("earth-search-c1", 1000, "sentinel-2-c1-l2a"),
        ("planetary-2019", 0, "sentinel-2"),
        ("planetary", 1000, "sentinel-2"),
        ("planetary-landsat", 0, "landsat"),
    ],
)
def test_a_fetched_scene_has_true_reflectance(offer, fetch, kind, shift, collection):
    item = offer(kind, shift, only=None)
    (scene,) = fetch(collection=collection, catalog=None, bands=None).scenes
    image = landloom.open_image(scene)
    assert scene.name == image.product.name == item["id"]
    assert len(image.bands) == (6 if collection == "landsat" else 10)
    assert image.dates == ("2025-07-01",)
    assert_levels(image)


@pytest.mark.parametrize(("shift", "words"), [(0, "removed already"), (1000, "no pixels dark")])
def test_the_offset_is_decided_once_on_the_whole_scene(offer, server, fetch, shift, words):
    def dark_outside_the_area(name, side):
        values = products.level(name, side)
        values[: side // 9] = 0.01
        return values

    item = offer(shift=shift, reflectance=dark_outside_the_area, only=None)
    server.set(items=[changed(item, earthsearch__boa_offset_applied=False)])
    fetched = fetch()
    assert words in fetched.notes[0]
    image = landloom.open_image(fetched.scenes[0], bands=TWO)
    assert words in " ".join(image.notes)
    assert_levels(image, TWO)


def test_a_scene_with_no_baseline_is_fetched_and_asks_for_its_offset(offer, server, fetch):
    item = offer("planetary", 1000)
    server.set(items=[changed(item, s2__processing_baseline=None, s2__product_uri=None)])
    fetched = fetch()
    assert "--offset" in fetched.notes[0]
    with pytest.raises(ImageryError, match="does not state its baseline"):
        landloom.open_image(fetched.folder, bands=TWO)
    assert_levels(landloom.open_image(fetched.folder, bands=TWO, offset=-0.1), TWO)


def test_only_the_areas_blocks_are_read(offer, server, fetch):
    offer(reflectance=noise, side=1536)
    (scene,) = fetch(degrees(650, 650, 750, 750)).scenes
    read = sum(entry["bytes"] for entry in server.requests("/files/a/red"))
    assert 0 < read < 0.03 * (server.folder / "a/red.tif").stat().st_size
    assert_copied(scene, server.folder / "a")
    assert np.abs(np.subtract(synthetic.read_raster(scene / "red.tif").shape, 101)).max() <= 1


def test_a_window_of_many_chunks_is_cut_at_the_scenes_edge(offer, server, fetch, monkeypatch):
    monkeypatch.setattr(fetched_folder, "_CHUNK", 128 * 128)
    offer(reflectance=noise, side=720)
    (scene,) = fetch(degrees(100.5, -300, 900, 900)).scenes
    assert synthetic.read_raster(scene / "red.tif").shape == (720, 620)
    assert_copied(scene, server.folder / "a")


def test_a_cloud_beyond_the_area_is_widened_into_it(offer, fetch):
    scl = np.full((18, 18), products.CLEAR_SCL, "uint8")
    scl[:, 0] = 9
    offer(mask=scl)
    (scene,) = fetch().scenes
    assert landloom.open_image(scene, bands=TWO).read().valid.all()
    valid = landloom.open_image(scene, bands=TWO, widen=100).read().valid
    assert not valid[:, 0].any()
    assert valid[:, -1].all()


def test_an_area_may_be_a_projected_file(offer, fetch, tmp_path):
    offer()
    shape = synthetic.box(6.5, 6.5, 17.5, 11.5)
    geopandas.GeoDataFrame(geometry=[shape], crs=synthetic.CRS).to_file(tmp_path / "area.gpkg")
    with rasterio.open(fetch(tmp_path / "area.gpkg").scenes[0] / "red.tif") as dataset:
        assert (dataset.shape, dataset.transform) == ((6, 12), synthetic.shifted(6, 6))


@pytest.mark.parametrize(
    "manner",
    [{}, {"merge": True}, {"methods": ["GET"]}, {"conforms": ["item-search"], "careless": True}],
    ids=["post", "merged post", "get", "no filters"],
)
def test_every_page_is_followed_and_filtered(offer, server, fetch, manner):
    item = offer()
    items = [on_day(item, day, eo__cloud_cover=10 * day) for day in (5, 1, 9, 4, 2, 3)]
    items += [changed(item, "S2_june", datetime="2025-06-30T23:59:00Z"), on_day(item, 31), items[0]]
    server.set(items=items, **manner)
    fetched = fetch(max_cloud=50, bands="B04")
    assert names(fetched) == ["S2_01", "S2_02", "S2_03", "S2_04", "S2_05", "S2_31"]
    searches = server.requests("/search")
    assert len(searches) >= 4
    assert {entry["method"] for entry in searches} == {manner.get("methods", ["POST"])[0]}
    assert ("query" in searches[0]["request"]) == ("conforms" not in manner)
    assert len(landloom.open_series(fetched.folder, bands=["red"]).scenes) == 6


def test_a_search_without_end_is_stopped(offer, server, fetch, monkeypatch):
    monkeypatch.setattr(catalogues, "MOST_ITEMS", 5)
    offer()
    server.set(next=f"{server.address}/search?collections=sentinel-2-l2a&bbox=0,0,90,90&limit=1")
    with pytest.raises(NetworkError, match="more than 5 scenes"):
        fetch()


def test_an_older_processing_goes_only_where_a_newer_covers_it(offer, server, fetch):
    item = offer()
    left, right = outline(degrees(-99, 0, 9, 36)), outline(degrees(9, 0, 99, 36))

    def version(name, day, baseline, **more):
        return changed(on_day(item, day, s2__processing_baseline=baseline), name, **more)

    server.set(
        items=[
            version("old", 1, "02.14", datetime="2025-07-01T10:00:04Z"),
            version("new", 1, "05.00"),
            version("beside", 1, "02.14", grid__code="MGRS-20EPU"),
            version("whole", 2, "02.14"),
            version("newer_part", 2, "05.00") | left,
            version("left", 3, "05.00", created="2025-07-05") | left,
            version("right", 3, "05.00", created="2025-07-04") | right,
            version("both", 3, "02.14"),
        ]
    )
    fetched = fetch()
    assert names(fetched) == ["beside", "new", "newer_part", "whole", "left", "right"]
    assert fetched.notes[0] == "Left out 2 scenes replaced by a newer processing: old, both."


def test_unusable_items_are_left_out_by_name(offer, server, fetch):
    item = offer()

    def without(day, key):
        return on_day(item, day) | {"assets": {k: v for k, v in item["assets"].items() if key not in k}}  # fmt: skip

    corner = shapely.Polygon(shapely.box(*degrees(0, 0, 9, 9)).exterior.coords[1:4])
    far = degrees(40, 0, 60, 36)
    server.set(
        items=[
            on_day(item, 1),
            without(2, "nir"),
            without(3, "scl"),
            on_day(item, 4) | {"geometry": shapely.geometry.mapping(corner)},
            on_day(item, 5) | {"assets": {"red": {"no href": 1}}},
            on_day(item, 6) | outline(far),
        ]
    )
    fetched = fetch()
    assert names(fetched) == visible(fetched.folder) == ["S2_01"]
    for words in ("without nir: S2_02", "without scl: S2_03", "area: S2_04", "used: S2_05"):
        assert words in " ".join(fetched.notes)
    with pytest.raises(ImageryError, match=r"has pixels at .* outside the area: S2_06"):
        fetch(far, output="far")


def test_any_collection_keeps_its_bands_scale_and_mask(server, fetch):
    values = np.arange(3 * 36 * 36, dtype="int16").reshape(3, 36, 36)
    path = synthetic.write_raster(server.folder / "aerial.tif", values)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK="YES"), rasterio.open(path, "r+") as dataset:
        dataset.write_mask(values[0] >= 10 * 36)
    bands = [{"name": name, "raster:scale": 0.5} for name in ("red", "green", "nir")]
    item = outline(degrees(0, 0, 36, 36)) | {
        "id": "flight",
        "collection": "aerial",
        "properties": {"datetime": "2025-07-01T00:00:00Z"},
        "links": [{"rel": "self", "href": "/files/flight.json"}],
        "assets": {"image": {"href": "./aerial.tif", "bands": bands}},
    }
    server.set(items=[item])
    (scene,) = fetch(degrees(-5, -5, 50, 50), collection="aerial", bands=["nir", "red"]).scenes
    image = landloom.open_image(scene)
    found, valid = image.read()
    assert image.bands == ("nir", "red")
    np.testing.assert_array_equal(valid, values[0] >= 10 * 36)
    np.testing.assert_array_equal(found[:, valid], values[[2, 0]][:, valid] / 2)


@pytest.mark.parametrize("fault", [429, 500, 503, "drop", "cut"])
def test_passing_failures_change_nothing(offer, server, fetch, signing, fault):
    item = offer("planetary", 1000, reflectance=noise, side=360)
    for band, name in (("B04", "red"), ("B08", "nir")):
        shutil.copyfile(server.folder / f"a/{band}.tif", server.folder / f"a/{name}.tif")
    paths = ["^/$", "/search", "/token", "B04", "SCL"]
    rules = [{"path": path, "do": fault, "times": 2} for path in paths]
    rules += [{"path": "B08", "do": fault, "times": 2, "skip": 4}]  # among its pixels
    server.set(items=[item], faults=rules)
    (scene,) = fetch(degrees(0, 0, 360, 360)).scenes
    assert sum(entry["status"] == fault for entry in server.requests()) == 12
    assert_copied(scene, server.folder / "a")


@pytest.mark.parametrize("fault", [503, "drop", "cut"])
def test_a_failure_at_any_request_never_becomes_wrong_pixels(offer, server, fetch, fault):
    offer(reflectance=noise, side=360)
    area = degrees(100, 100, 300, 300)
    fetch(area)
    for skip in range(len(server.requests("/files/a/red"))):
        server.set(faults=[{"path": "red", "do": fault, "skip": skip, "times": 2}])
        assert_copied(fetch(area, output=f"out{skip}").scenes[0], server.folder / "a")


def test_tokens_are_shared_and_never_stored(offer, server, fetch, signing):
    offer("planetary", 1000)
    folder = fetch().folder
    assert [entry["path"] for entry in server.requests("/token")] == ["/token/127/files"]
    assert not any(b"SECRET" in p.read_bytes() for p in folder.rglob("*") if p.is_file())


def test_a_token_that_expires_within_a_file_is_renewed(offer, server, fetch, signing, monkeypatch):
    monkeypatch.setattr(fetched_folder, "_CHUNK", 128 * 128)
    monkeypatch.setattr("landloom.workflows.fetching._MOST_CONNECTIONS", 1)
    offer("planetary", 1000, side=1080)
    server.set(token_uses=7)
    (scene,) = fetch(degrees(0, 0, 1080, 500)).scenes
    assert any(entry["status"] == 403 for entry in server.requests())
    assert_levels(landloom.open_image(scene, bands=TWO), TWO)


def test_a_token_near_its_end_is_not_used_again(offer, server, fetch, signing):
    offer("planetary", 1000)
    server.set(token_minutes=0.5)
    fetch()
    assert len(server.requests("/token")) >= 3


@pytest.mark.parametrize("keep", [0, 0.001, 0.6])
def test_a_truncated_file_is_named_without_its_token(offer, server, fetch, signing, tmp_path, keep):
    offer("planetary", 1000, side=360)
    path = server.folder / "a/B08.tif"
    path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    with pytest.raises(ImageryError, match=r"B08\.tif.*truncated.*resume") as failure:
        fetch(degrees(0, 0, 360, 360))
    assert "SECRET" not in str(failure.value)
    assert visible(tmp_path / "out") == []


def test_a_broken_scene_does_not_hold_up_the_rest(offer, server, fetch, tmp_path):
    item = offer()
    shutil.copytree(server.folder / "a", server.folder / "b")
    items = [moved(on_day(item, 1), "b"), on_day(item, 2)]
    server.set(items=items, faults=[{"path": "b/nir", "do": 404}])
    with pytest.raises(NetworkError, match=r"S2_01 could not .*b/nir\.tif.*404.* 1 finished scene"):
        fetch()
    assert len(server.requests("/files/b/nir")) <= 2  # GDAL's own; a missing file is not retried
    assert visible(tmp_path / "out") == ["S2_02"]
    assert len(landloom.open_series(tmp_path / "out", bands=TWO).scenes) == 1

    server.set(faults=[])
    fetched = fetch()
    assert {entry["path"] for entry in server.requests("/files")} == {"/files/b/nir.tif"}
    assert (names(fetched), fetched.reused) == (["S2_01", "S2_02"], 1)
    assert not (fetched.folder / fetched_folder.UNFINISHED).exists()
    assert_levels(landloom.open_image(fetched.scenes[0], bands=TWO), TWO)


def test_a_failing_store_is_given_up_early(offer, server, fetch):
    item = offer()
    items = [moved(on_day(item, day), day) for day in range(1, 21)]
    server.set(items=items, page=50, faults=[{"path": "/files", "do": 500}])
    with pytest.raises(NetworkError, match=r"S2_01, S2_02, S2_03 could not be fetched.*500"):
        fetch()
    assert server.requests("/files/10/") == []


def test_a_cancelled_fetch_resumes(offer, server, fetch, tmp_path):
    item, cancel = offer(), Event()
    server.set(items=[on_day(item, day) for day in (1, 2, 3)])

    def progress(stage, done, total):
        if stage == "Fetching" and done == total // 2:
            cancel.set()

    with pytest.raises(CancelledError, match="resume"):
        fetch(execution=landloom.Execution(workers=1, progress=progress, cancel=cancel))
    assert visible(tmp_path / "out") == ["S2_01"]
    (tmp_path / "out" / fetched_folder.UNFINISHED / "S2_03/.landloom-killed").mkdir(parents=True)
    fetched = fetch()
    assert (len(fetched.scenes), fetched.reused) == (3, 1)
    for scene in fetched.scenes:
        assert {path.name for path in scene.iterdir()} == {"item.json", "nir.tif", "red.tif", "scl.tif"}  # fmt: skip
        assert_levels(landloom.open_image(scene, bands=TWO), TWO)
    server.requests()
    assert fetch().reused == 3
    assert server.requests("/files") == []


def test_bands_can_be_added_and_lost_files_return(offer, server, fetch):
    offer("planetary", 1000, only=[*TWO, "swir16"])
    (scene,) = fetch().scenes
    (scene / "red.tif").unlink()
    server.requests()
    fetch(bands=["B11", "red"])
    assert {entry["path"][-7:-4] for entry in server.requests("/files")} == {"B04", "B11"}
    assert_levels(landloom.open_image(scene, bands=[*TWO, "B11"]), [*TWO, "swir16"])


def test_a_folder_of_another_area_or_of_other_files_is_refused(offer, fetch, tmp_path):
    offer()
    fetch()
    assert fetch(",".join(map(str, AREA))).reused == 1
    with pytest.raises(OutputError, match=r"another area, at longitude 15\.001"):
        fetch(degrees(7, 7, 29, 30))
    with pytest.raises(OutputError, match="not from fetch"):
        fetch(output="served")


def test_an_items_name_stays_inside_the_folder(offer, server, fetch, tmp_path):
    item, odd = offer(), ["../up", "..", ".unfinished", "elevation.tif", "a/b", "a_b", "x" * 300]
    server.set(items=[changed(on_day(item, day), name) for day, name in enumerate(odd, start=1)])
    fetched = fetch(bands="red")
    assert visible(tmp_path) == ["out", "served"]
    assert visible(fetched.folder) == sorted(names(fetched))
    assert [landloom.open_image(scene, bands="red").product.name for scene in fetched.scenes] == odd


def test_a_catalogue_cannot_name_files_of_this_machine(offer, server, fetch):
    item, local = offer(), server.folder / "a/red.tif"
    for href in (local.as_uri(), f"vrt://{local}"):
        server.set(items=[item | {"assets": item["assets"] | {"red": {"href": href}}}])
        with pytest.raises(ImageryError, match="no web address"):
            fetch()
    own = {"links": [{"rel": "self", "href": local.as_uri()}]}
    server.set(items=[item | own | {"assets": item["assets"] | {"red": {"href": str(local)}}}])
    with pytest.raises(NetworkError, match="404"):
        fetch()
    server.set(next=str(local))
    with pytest.raises(NetworkError, match="it links to"):
        fetch()


def test_files_that_the_requester_pays_for_are_refused(data, server, fetch):
    (item,) = products.real_items(data, "earth-search-landsat")
    server.set(items=[item])
    with pytest.raises(ImageryError, match=r"requester pays.*planetary-computer"):
        fetch((-104.3, 40.3, -104.2, 40.4), "2023", collection="landsat", catalog="earth-search")


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"dates": "2024"}, ImageryError, "no scene of sentinel-2-l2a .* 2024-01-01/2024-12-31"),
        ({"area": "45,15,45.1,15.1"}, ImageryError, "no scene .*longitude 45.000 to 45.100"),
        ({"max_cloud": 2}, ImageryError, "at most 2% cloud. The clearest of 1 has 5.0%"),
        ({"bands": ["red", "thermal"]}, ImageryError, "lacks thermal; it has coastal, blue"),
        ({"bands": ["SCL"]}, ImageryError, "only the cloud mask"),
        ({"collection": "modis"}, NetworkError, "no collection 'modis'. It has sentinel-2-l2a"),
        ({"elevation": True}, NetworkError, "no collection 'cop-dem-glo-30'"),
        ({"area": "179,-17,-179,-16"}, OptionError, "antimeridian"),
        ({"area": "-179,-17,179,-16"}, OptionError, "antimeridian"),
        ({"area": "15,46,16,45"}, OptionError, "south, 46, lies north"),
        ({"area": "500000,4999000,501000,5000000"}, OptionError, "not longitudes"),
        ({"dates": None}, OptionError, "which dates"),
        ({"dates": "July"}, OptionError, "no period"),
        ({"max_cloud": 101}, OptionError, "from 0 to 100"),
        ({"catalog": "earth"}, OptionError, "earth-search, planetary-computer or the address"),
    ],
)
def test_a_fetch_that_cannot_start_says_why(offer, fetch, tmp_path, options, kind, words):
    offer()
    with pytest.raises(kind, match=words):
        fetch(**options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("manner", "words"),
    [
        ({"faults": [{"path": "/search", "do": 503}]}, r"cannot be searched \(HTTP 503"),
        ({"faults": [{"path": "/search", "do": "cut"}]}, r"cannot be searched \(IncompleteRead"),
        ({"faults": [{"path": "^/$", "do": 200}]}, "does not answer as a STAC API"),
        ({"conforms": []}, "a STAC catalogue that cannot be searched"),
        ({"faults": [{"path": "/token", "do": 429}]}, r"no token .*HTTP 429"),
        ({"faults": [{"path": "/token", "do": 200}]}, "did not give a token"),
        ({"token_uses": 0}, r"B04\.tif.*403"),
        ({"ranges": False}, r"B04\.tif.*answers no range requests"),
    ],
)
def test_a_failing_server_is_named(offer, server, fetch, signing, manner, words):
    offer("planetary", side=360)
    server.set(**manner)
    with pytest.raises(NetworkError, match=words) as failure:
        fetch()
    assert server.address in str(failure.value)
    assert "SECRET" not in str(failure.value)


def test_a_dead_server_is_named_without_its_key(fetch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(NetworkError, match=f"http://{host}/v1 cannot .*refused") as failure:
            fetch(catalog=f"http://me:SECRET@{host}/v1?key=SECRET")
    assert "SECRET" not in str(failure.value)


def test_polygons_on_both_sides_of_the_antimeridian_are_fetched(offer, server, fetch):
    item, sides = offer(), [(179.99, -17.01, 180, -17), (-180, -17.01, -179.99, -17)]
    place = {"crs": "EPSG:32701", "transform": Affine(100, 0, 170_000, 0, -100, 8_130_000)}
    for name in ("red", "nir", "scl"):
        values = np.full((250, 250), 4, "uint16")
        synthetic.write_raster(server.folder / f"a/{name}.tif", values, **place)
    area = shapely.MultiPolygon([shapely.box(*side) for side in sides])
    server.set(items=[item | {"geometry": shapely.geometry.mapping(area)}], careless=True)
    (scene,) = fetch(area).scenes
    assert sorted(tuple(entry["request"]["bbox"]) for entry in server.requests("/search")) == sorted(sides)  # fmt: skip
    assert synthetic.read_raster(scene / "red.tif").shape[1] in (22, 23)  # 2.1 km


def test_elevation_is_one_file_with_a_margin(offer, server, fetch):
    tiles = [tile(server, "west", 14.9, 15), tile(server, "east", 15, 15.1)]
    server.set(items=[offer(), *tiles])
    fetched = fetch(elevation=True)
    with rasterio.open(fetched.folder / "elevation.tif") as dataset:
        heights, (left, bottom, right, top) = dataset.read(1), dataset.bounds
    assert min(AREA[0] - left, AREA[1] - bottom, right - AREA[2], top - AREA[3]) > 0.004
    assert left < 15 < right
    expected = round((left - 14.9) * 3600) + np.arange(heights.shape[1])
    np.testing.assert_array_equal(heights, np.broadcast_to(expected, heights.shape))
    image = landloom.open_image(fetched.folder, bands=TWO, features=["elevation"])
    values, valid = image.read()
    assert valid.all()
    assert values[0].mean() == pytest.approx(LEVELS["red"])
    assert values[2].mean() == pytest.approx(((AREA[0] + AREA[2]) / 2 - 14.9) * 3600, abs=1.5)
    server.requests()
    assert fetch(elevation=True).elevation == fetched.elevation
    assert server.requests("/files") == []


def test_elevation_alone_takes_the_finest_tile_and_notes_the_sea(server, fetch):
    server.set(items=[tile(server, "coarse", 14.9, 15, step=2), tile(server, "fine", 15, 15.1)])
    fetched = fetch((14.95, 45.14, 15.15, 45.15), None, collection="elevation")
    with rasterio.open(fetched.elevation) as dataset:
        row = dataset.read(1, masked=True)[0]
        assert dataset.res == pytest.approx((1 / 3600, 1 / 3600))
    assert row.mask.mean() == pytest.approx(0.26, abs=0.02)
    assert not row.mask[0]
    assert (fetched.scenes, len(fetched.notes)) == ([], 1)
    assert "No tile of elevation covers 27%" in fetched.notes[0]


def test_the_command_prints_a_table_json_or_one_line(offer, server, command, tmp_path):
    item = offer()
    line = ["fetch", "--area", ",".join(map(str, AREA)), "--catalog", server.address, "-o", "s2"]
    line += ["--bands", "red,nir", "--dates"]
    table = command(*line, "2025-07")
    assert re.search(rf"2025-07-01 +5% +{item['id']}\n\n1 scene in s2\.", table.stdout), (
        table.stderr
    )
    assert table.stderr.startswith("Note: ")
    facts = json.loads(command(*line, "2025-07", "--json").stdout)
    assert (facts["reused"], facts["scenes"][0]["cloud_cover"]) == (1, 5)
    assert (tmp_path / facts["scenes"][0]["folder"] / "item.json").is_file()
    empty = command(*line, "2019")
    assert (empty.returncode, empty.stderr.count("\n")) == (1, 1)
    assert empty.stderr.startswith("Error: There is no scene")
