import io
import json
import math
import re
import shutil
import tarfile
import zipfile

import numpy as np
import products
import pytest
import stac_server
import synthetic
from products import LEVELS, OLI, SIDE, SIX, assert_levels, changed, landsat, safe, write_band

import landloom
from landloom.errors import ImageryError, LandloomError, NetworkError, OptionError
from landloom.imagery.product import SURFACE, TOP
from landloom.imagery.products import holders, products_at

TEN = ["blue", "green", "red", "rededge1", "rededge2", "rededge3", "nir", "nir08", *SIX[4:]]


@pytest.fixture(scope="module")
def pristine(data, tmp_path_factory):
    return safe(data, tmp_path_factory.mktemp("safe"), "0509", 1000)


@pytest.fixture
def sentinel(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / pristine.name)


@pytest.fixture(scope="module")
def process():
    with stac_server.running() as server:
        yield server


@pytest.fixture
def server(process, tmp_path, monkeypatch):
    return process.reset(tmp_path / "served", monkeypatch)


def band(root, pattern):
    (found,) = root.rglob(f"*{pattern}*")
    return found


def saved(item, folder, shift=0, **options):
    local = products.with_files(item, folder, lambda path: f"./{path.name}", shift, **options)
    (folder / "scene.json").write_text(json.dumps(local), "utf-8")
    return folder / "scene.json"


def cut(path, share=0.5):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    return path


@pytest.mark.parametrize(
    ("baseline", "shift", "day"),
    [
        ("0212", 0, "2019-02-12"),
        ("0214", 0, "2021-01-22"),
        ("0400", 1000, "2022-04-13"),
        ("0509", 1000, "2023-08-21"),
    ],
)
def test_every_baseline_gives_true_reflectance(data, tmp_path, baseline, shift, day):
    image = landloom.open_image(safe(data, tmp_path, baseline, shift))
    assert_levels(image, TEN)
    assert_levels(image.select(["B01", "B9", "B8A"]), ["coastal", "nir09", "nir08"])
    assert (image.grid.width, image.grid.transform) == (SIDE, synthetic.TRANSFORM)
    assert (image.dates, image.product.quantity) == ((day,), SURFACE)
    assert image.product.wavelength("nir08") == pytest.approx(864.4, abs=0.5)
    assert image.product.wavelength("swir16") == pytest.approx(1612, abs=2)


def test_the_offset_follows_the_metadata_and_the_band_not_the_date(sentinel):
    text = (xml := sentinel / "MTD_MSIL2A.xml").read_text("utf-8").replace("2023-08", "2018-08")
    xml.write_text(text.replace('band_id="8">-1000', 'band_id="8">-500'), "utf-8")
    values = landloom.open_image(sentinel, bands=["nir", "nir08"]).read().values
    assert values[:, 0, 0] == pytest.approx([LEVELS["nir"], LEVELS["nir08"] + 0.05])


@pytest.mark.parametrize("shift", [0, 1000])
def test_level_1c_is_top_of_atmosphere_and_unmasked(data, tmp_path, shift):
    root = safe(data, tmp_path, "0301", shift)
    if shift:  # as baseline 04.00 states it
        offsets = "".join(f'<RADIO_ADD_OFFSET band_id="{n}">-1000</RADIO_ADD_OFFSET>' for n in range(13))  # fmt: skip
        text = (xml := root / "MTD_MSIL1C.xml").read_text("utf-8")
        xml.write_text(
            text.replace("<Reflectance_Conversion>", f"{offsets}<Reflectance_Conversion>")
        )
    image = landloom.open_image(root)
    assert_levels(image, TEN)
    assert_levels(image.select(["B10"]), ["cirrus"])
    assert image.product.quantity == TOP
    assert "not masked" in " ".join(image.notes)


def test_a_safe_is_read_from_its_zip_its_metadata_or_its_bands(sentinel):
    assert_levels(landloom.open_image(products.zipped(sentinel)), TEN)
    assert_levels(landloom.open_image(sentinel / "MTD_MSIL2A.xml"), TEN)
    files = [band(sentinel, "B04_10m"), band(sentinel, "B11_20m")]
    values = landloom.open_image(files).read().values
    assert values[:, 0, 0] == pytest.approx([LEVELS["red"], LEVELS["swir16"]])


def test_zero_and_saturation_are_no_data_and_reflectance_may_be_negative(sentinel):
    values = np.full((SIDE, SIDE), 1500, "uint16")
    values[0, :4] = 0, 65_535, 1000, 900
    write_band(band(sentinel, "B04_10m"), values, 10)
    found, valid = landloom.open_image(sentinel, bands=["red"]).read()
    assert valid[0, :4].tolist() == [False, False, True, True]
    assert found[0, 0, 2:4] == pytest.approx([0, -0.01], abs=1e-6)


@pytest.mark.parametrize(
    ("mask", "hidden"),
    [(None, [3, 8, 9, 10]), ("cloud,snow", [8, 9, 11]), (["dark"], [2]), ("none", [])],
)
def test_scl_masks_what_is_asked(sentinel, mask, hidden):
    scl = np.tile(np.arange(18, dtype="uint8").clip(max=11), (18, 1))
    write_band(band(sentinel, "SCL_20m"), scl, 20)
    valid = landloom.open_image(sentinel, bands=["red"], mask=mask).read().valid
    expected = ~np.isin(scl, hidden).repeat(2, 0).repeat(2, 1)
    np.testing.assert_array_equal(valid[:, 4:], expected[:, 4:])
    assert mask == "none" or not valid[:, :4].any()  # no data, and defective


def test_widening_grows_clouds_but_not_the_scenes_edge(sentinel):
    scl = np.full((18, 18), products.CLEAR_SCL, "uint8")
    scl[8, 8], scl[:, 0] = 9, 0
    write_band(band(sentinel, "SCL_20m"), scl, 20)
    expected = np.ones((SIDE, SIDE), bool)
    expected[13:21, 13:21] = expected[:, :2] = False
    np.testing.assert_array_equal(landloom.open_image(sentinel, widen=30).read().valid, expected)
    with pytest.raises(OptionError, match="not fog"):
        landloom.open_image(sentinel, mask="fog")


@pytest.mark.parametrize(
    ("options", "red"),
    [({"offset": 0}, 0.19), ({"scale": 2e-4}, 0.28), ({"scale": 1, "offset": 0}, 1900)],
)
def test_the_user_overrules_scale_and_offset(sentinel, options, red):
    values = landloom.open_image(sentinel, bands=["red"], **options).read().values
    assert values[0, 0, 0] == pytest.approx(red)


@pytest.mark.parametrize(
    ("platform", "form", "day"),
    [
        ("LT05", "xml", "2011-03-12"),
        ("LE07", "xml", "2010-01-09"),
        ("LC08", "xml", "2019-12-01"),
        ("LC08", "json", "2019-12-01"),
        ("LC08", "txt", "2019-12-01"),
        ("LC09", "xml", "2022-01-29"),
        ("LC09", "txt", "2022-01-29"),
    ],
)
def test_every_mtl_gives_true_reflectance(data, tmp_path, platform, form, day):
    root = landsat(data, tmp_path, platform, form)
    image = landloom.open_image(root)
    assert_levels(image, SIX)
    assert (image.dates, image.product.quantity) == ((day,), SURFACE)
    assert image.select(["thermal"]).read().values == pytest.approx(products.KELVIN, abs=0.01)
    assert image.find("B4") == ("red" if platform.startswith("LC") else "nir")
    assert_levels(landloom.open_image(band(root, "_MTL")), SIX)


@pytest.mark.parametrize(("suffix", "prefix"), [(".tar", ""), (".tar", "./"), (".tgz", "scene/")])
def test_landsat_is_read_inside_its_tar(data, tmp_path, suffix, prefix):
    archive = products.tarred(root := landsat(data, tmp_path, "LC09"), suffix, prefix)
    shutil.rmtree(root)
    assert_levels(landloom.open_image(archive), SIX)
    assert list(tmp_path.iterdir()) == [archive]


def test_level_2_needs_no_mtl(data, tmp_path):
    band(root := landsat(data, tmp_path, "LE07"), "_MTL").unlink()
    assert_levels(image := landloom.open_image(root), SIX)
    assert image.dates == ("2010-01-09",)


def test_level_1_is_corrected_for_the_suns_height(data, tmp_path):
    text = products.metadata(data, "landsat/LC09*.txt").read_text()
    sun = math.sin(math.radians(float(re.search(r"SUN_ELEVATION = (\S+)", text)[1])))
    name = "LC09_L1TP_010065_20220129_20220129_02_T1"
    for colour, number in OLI.items():
        values = np.round((products.level(colour, 12) * sun + 0.1) / 2e-5).astype("uint16")
        write_band(tmp_path / f"{name}_B{number}.TIF", values, 30)
    write_band(tmp_path / f"{name}_QA_PIXEL.TIF", np.full((12, 12), 21824, "uint16"), 30)
    with pytest.raises(ImageryError, match=f"lacks {name}_MTL"):
        landloom.open_image(tmp_path)
    (tmp_path / f"{name}_MTL.txt").write_text(text)
    assert_levels(image := landloom.open_image(tmp_path), SIX)
    assert image.product.quantity == TOP


@pytest.mark.parametrize(("mask", "hidden"), [(None, [0, 1, 2, 3, 4]), ("snow", [0, 5])])
def test_qa_pixel_masks_by_bit(data, tmp_path, mask, hidden):
    qa = np.tile(1 << np.arange(12, dtype="uint16"), (12, 1))
    valid = landloom.open_image(landsat(data, tmp_path, "LC09", qa=qa), mask=mask).read().valid
    assert np.flatnonzero(~valid[0]).tolist() == hidden


def test_a_real_landsat_folder_matches_the_published_formula(data):
    root = data / "imagery/landsat8_c2l2_product"
    stored = np.stack([synthetic.read_raster(band(root, f"SR_B{OLI[name]}")) for name in SIX])
    clear = (synthetic.read_raster(band(root, "QA_PIXEL")) & 0b11111 == 0) & stored.all(axis=0)
    values, valid = landloom.open_image(root).read()
    np.testing.assert_array_equal(valid, clear)
    np.testing.assert_allclose(values[:, valid], stored[:, valid] * 2.75e-5 - 0.2, atol=1e-6)
    assert valid.sum() > 20_000


@pytest.mark.parametrize("kind", products.ITEMS)
def test_every_real_item_gives_true_reflectance(data, tmp_path, kind):
    shift = 1000 if kind in ("earth-search-c1", "planetary") else 0
    for item in products.real_items(data, kind):
        image = landloom.open_image(saved(item, tmp_path / item["id"], shift))
        assert_levels(image, SIX if "landsat" in kind else TEN)
        assert image.dates == (item["properties"]["datetime"][:10],)
        assert image.clouds.kind == ("QA_PIXEL" if "landsat" in kind else "SCL")
        assert ("removed the offset" in " ".join(image.notes)) == (kind == "earth-search")
        if "lwir11" in item["assets"]:
            assert image.select(["lwir11"]).read().values == pytest.approx(290, abs=0.01)


def test_no_real_item_is_left_untested(data):
    folder = data / "imagery/metadata/stac"
    found = {path.relative_to(folder).as_posix() for path in folder.rglob("*.json")}
    assert found == set(products.ITEMS.values())


def test_a_list_of_items_is_signed_only_for_planetary_computer(data, monkeypatch):
    monkeypatch.delenv("PC_SDK_SAS_URL", raising=False)
    found = {
        kind: products_at(str(products.metadata(data, f"stac/{products.ITEMS[kind]}")), look=False)
        for kind in ("planetary", "earth-search")
    }
    assert len(found["planetary"]) == 4
    tokens = found["planetary"][0].assets["red"].access.tokens
    assert tokens.endswith(".microsoft.com/api/sas/v1/token/sentinel2l2a01/sentinel2-l2")
    assert found["earth-search"][0].assets["red"].access.tokens is None


@pytest.mark.parametrize(
    ("baseline", "shift", "words"),
    [("05.11", 0, "removed already"), ("04.00", 1000, "--offset 0"), ("03.01", 0, "")],
)
def test_a_false_flag_is_checked_against_the_pixels(data, tmp_path, baseline, shift, words):
    (item,) = products.real_items(data, "earth-search")
    item = changed(item, earthsearch__boa_offset_applied=False, s2__processing_baseline=baseline)
    assert_levels(image := landloom.open_image(saved(item, tmp_path, shift)), TEN)
    assert words in " ".join(image.notes)


def test_a_bright_scene_proves_nothing_and_can_be_overruled(data, tmp_path):
    item = changed(
        *products.real_items(data, "earth-search"), earthsearch__boa_offset_applied=False
    )
    path = saved(item, tmp_path, reflectance=lambda _, side: np.full((side, side), 0.8))
    assert landloom.open_image(path).read().values == pytest.approx(0.7)
    assert landloom.open_image(path, offset=0).read().values == pytest.approx(0.8)


def test_an_item_without_a_baseline_needs_its_name_or_the_user(data, tmp_path):
    item = changed(products.real_items(data, "planetary")[0], s2__processing_baseline=None)
    assert_levels(landloom.open_image(saved(item, tmp_path, 1000)), TEN)
    path = saved(changed(item, s2__product_uri=None), tmp_path, 1000)
    with pytest.raises(ImageryError, match=f"{item['id']} does not state its baseline"):
        landloom.open_image(path)
    assert_levels(landloom.open_image(path, offset=-0.1), TEN)


def test_other_landsat_than_collection_2_keeps_its_own_scale(data, tmp_path):
    (item,) = products.real_items(data, "planetary-landsat-sr")
    assets = {key: entry | {"raster:bands": []} for key, entry in item["assets"].items()}
    assert_levels(landloom.open_image(saved(item | {"assets": assets}, tmp_path)), SIX)
    other = item | {"id": "L30.T57JVE", "collection": "harmonised", "assets": assets}
    assert landloom.open_image(saved(other, tmp_path)).read().values.min() > 7000


def test_a_cog_and_an_item_are_read_by_address(data, server):
    (item,) = products.real_items(data, "earth-search-c1")
    path = saved(item, server.folder, 1000)
    assert_levels(landloom.open_image(server.address_of(path)), TEN)
    server.set(items=[products.with_files(item, server.folder, server.address_of, 1000)])
    address = f"{server.address}/collections/{item['collection']}/items/{item['id']}"
    assert_levels(landloom.open_image(address), TEN)
    values = synthetic.imagery(synthetic.truth())
    cog = synthetic.write_raster(
        server.folder / "x.tif", values, names=synthetic.BANDS, driver="COG"
    )
    image = landloom.open_image(f"{server.address_of(cog)}?key=SECRET")
    np.testing.assert_array_equal(image.read().values, values)
    assert image.bands == synthetic.BANDS


@pytest.mark.parametrize("name", ["gone.tif", "gone.json"])
def test_a_missing_address_is_named_without_its_key(server, name):
    with pytest.raises(NetworkError, match=f"files/{name} cannot be read.*404") as failure:
        landloom.open_image(f"{server.address}/files/{name}?key=SECRET")
    assert "SECRET" not in str(failure.value)


def test_a_missing_band_is_named(data, sentinel, tmp_path):
    band(sentinel, "B04_10m").unlink()  # its copies at 20 and 60 m do not stand in
    band(root := landsat(data, tmp_path, "LC09"), "SR_B4").unlink()
    item = saved(*products.real_items(data, "earth-search"), tmp_path / "item")
    (item.parent / "red.tif").unlink()
    for source in (sentinel, root, item):
        with pytest.raises(ImageryError, match=r"\bred\b"):
            landloom.open_image(source, bands=["red", "nir"])
        assert_levels(landloom.open_image(source, bands=["green", "nir"]), ["green", "nir"])


def test_a_missing_mask_is_named(sentinel):
    band(sentinel, "SCL_20m").unlink()
    with pytest.raises(ImageryError, match="lacks its cloud mask, SCL"):
        landloom.open_image(sentinel)
    assert_levels(landloom.open_image(sentinel, mask="none"), TEN)


def test_missing_metadata_is_named(sentinel):
    (sentinel / "MTD_MSIL2A.xml").unlink()
    with pytest.raises(ImageryError, match=r"lacks MTD_MSIL2A\.xml"):
        landloom.open_image(sentinel)


@pytest.mark.parametrize("part", ["zip", "MTD_MSIL2A", "B04_10m", "SCL_20m"])
def test_a_truncated_sentinel_download_is_named(sentinel, part):
    path = cut(products.zipped(sentinel) if part == "zip" else band(sentinel, part))
    with pytest.raises(ImageryError, match=f"{path.name}.*truncated"):
        landloom.open_image(path if part == "zip" else sentinel).read()


@pytest.mark.parametrize("part", [".tar", ".tgz", "MTL.xml", "MTL.json", "MTL.txt", "SR_B4"])
@pytest.mark.parametrize("share", [0.001, 0.3, 0.7])
def test_a_truncated_landsat_download_is_named(data, tmp_path, part, share):
    root = landsat(data, tmp_path, "LC08", part[4:] if "MTL" in part else "xml")
    is_archive = part.startswith(".")
    path = cut(products.tarred(root, part) if is_archive else band(root, part), share)
    with pytest.raises(ImageryError, match=f"{path.name}.*(truncated|not a raster)"):
        landloom.open_image(path if is_archive else root).read()


def test_a_tar_that_ends_between_two_files_is_truncated(data, tmp_path):
    path = products.tarred(landsat(data, tmp_path, "LC09"))
    with tarfile.open(path) as archive:
        end = archive.getmembers()[-2].offset
    path.write_bytes(path.read_bytes()[:end])
    with pytest.raises(ImageryError, match=f"{path.name}.*truncated"):
        landloom.open_image(path)


@pytest.mark.parametrize(
    "text", ['{"assets": {"red"', "[]", '{"type": "Feature"}', '{"assets": {}}', "[" * 100_000]
)
def test_json_that_is_no_item_is_named(tmp_path, text):
    (tmp_path / "scene.json").write_text(text)
    with pytest.raises(ImageryError, match=r"scene\.json .*STAC"):
        landloom.open_image(tmp_path / "scene.json")


@pytest.mark.parametrize("name", ["../up.txt", "/root.txt", "a/../../up.txt", "..\\up.txt", "}/x"])
def test_an_archive_with_a_path_that_leaves_it_is_refused(data, tmp_path, name):
    root = landsat(data, tmp_path, "LC09")
    with zipfile.ZipFile(first := products.zipped(root), "a") as archive:
        archive.writestr(name, "x")
    with tarfile.open(second := products.tarred(root), "a") as archive:
        archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    for path in (first, second):
        with pytest.raises(ImageryError, match="leads outside it"):
            landloom.open_image(path)


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, "zip"])
def test_an_archive_with_a_link_is_refused(data, tmp_path, scene, kind):
    red = band(root := landsat(data, tmp_path, "LC09"), "SR_B4")
    red.unlink()
    if kind == "zip":
        with zipfile.ZipFile(path := products.zipped(root), "a") as archive:
            link = zipfile.ZipInfo(f"{root.name}/{red.name}")
            link.external_attr = 0o120777 << 16
            archive.writestr(link, str(scene))
    else:
        with tarfile.open(path := products.tarred(root), "a") as archive:
            link = tarfile.TarInfo(red.name)
            link.type, link.linkname = kind, str(scene)
            archive.addfile(link)
    with pytest.raises(ImageryError, match=f"{red.name}', which leads outside"):
        landloom.open_image(path)


def vrt_of(path):
    return (
        f'<VRTDataset rasterXSize="12" rasterYSize="12"><SRS>{synthetic.CRS}</SRS>'
        "<GeoTransform>500000,30,0,5000000,0,-30</GeoTransform>"
        '<VRTRasterBand dataType="UInt16" band="1"><SimpleSource>'
        f"<SourceFilename>{path}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )


def test_a_vrt_in_a_bands_place_is_not_followed(data, tmp_path, scene, sentinel):
    (red := band(root := landsat(data, tmp_path, "LC09"), "SR_B4")).write_text(vrt_of(scene))
    assert synthetic.read_raster(red).any()  # GDAL alone would follow it
    band(sentinel, "B04_10m").write_text(vrt_of(scene))
    item = saved(*products.real_items(data, "earth-search"), tmp_path / "item")
    (item.parent / "red.tif").write_text(vrt_of(scene))
    for source in (root, products.tarred(root), products.zipped(sentinel), item):
        with pytest.raises(ImageryError, match=r"(B4\.TIF|B04_10m\.jp2|red\.tif) is not a raster"):
            landloom.open_image(source).read()


def test_a_vrt_alone_in_an_archive_is_not_followed(tmp_path, scene):
    with zipfile.ZipFile(tmp_path / "one.zip", "w") as archive:
        archive.writestr("band.tif", vrt_of(scene))
    with pytest.raises(ImageryError, match=r"one\.zip"):
        landloom.open_image(tmp_path / "one.zip").read()


def test_an_archive_has_limits(sentinel, monkeypatch):
    path = products.zipped(sentinel)
    monkeypatch.setattr(holders, "MAX_METADATA", 1000)
    with pytest.raises(ImageryError, match=r"MTD_MSIL2A\.xml of .* is over"):
        landloom.open_image(path)
    monkeypatch.setattr(holders, "MAX_MEMBERS", 5)
    with pytest.raises(ImageryError, match="more than 5 files"):
        landloom.open_image(path)


def stripes(name, side):
    """Three classes a step of 0.1 apart, so that a lost offset would turn one into the next."""
    spread = np.random.default_rng(len(name)).normal(0, 0.005, (side, side))
    return LEVELS[name] + 0.1 * (synthetic.truth(side, side) - 1) + spread


@pytest.fixture(scope="module")
def trainer(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    source = safe(data, folder, "0212", 0, reflectance=stripes)
    labels = synthetic.write_raster(folder / "labels.tif", synthetic.truth(SIDE, SIDE))
    return lambda bands: landloom.train(landloom.open_image(source, bands=bands), labels, trees=10)


@pytest.mark.parametrize("target", ["0509", "LT05", "LC09", "earth-search"])
def test_a_model_predicts_on_another_date_or_sensor(data, tmp_path, trainer, target):
    if target == "earth-search":
        source = saved(*products.real_items(data, target), tmp_path / "item", reflectance=stripes)
    elif target.startswith("L"):
        source = landsat(data, tmp_path, target, reflectance=stripes)
    else:
        source = products.zipped(safe(data, tmp_path, target, 1000, reflectance=stripes))
    landloom.predict(source, trainer(SIX), tmp_path / "map.tif")
    codes = synthetic.read_raster(tmp_path / "map.tif")
    np.testing.assert_array_equal(codes, synthetic.truth(*codes.shape))


def test_a_model_says_why_it_cannot_predict(data, tmp_path, trainer):
    with pytest.raises(LandloomError, match="rededge1"):
        landloom.predict(landsat(data, tmp_path, "LC09"), trainer(None), tmp_path / "map.tif")
    with pytest.raises(LandloomError, match="top-of-atmosphere"):
        landloom.predict(safe(data, tmp_path, "0301", 0), trainer(SIX), tmp_path / "map.tif")
    assert not (tmp_path / "map.tif").exists()
