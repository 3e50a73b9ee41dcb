import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import shapely
from synthetic import (
    NAMES,
    box,
    frame,
    imagery,
    point,
    points,
    polygon_list,
    polygons,
    shifted,
    truth,
    write_raster,
)

from landloom import Execution, LandloomError, open_image, read_labels, read_legend
from landloom.classifiers.training import collect_training
from landloom.errors import LabelError


def collect(scene, source, legend=None, **options):
    return collect_training(open_image(scene), read_labels(source, **options), legend)


def assert_same(found, expected):
    np.testing.assert_array_equal(found.cells, expected.cells)
    np.testing.assert_array_equal(found.codes, expected.codes)
    assert found.legend == expected.legend


def test_polygons_give_exactly_the_pixels_under_them(scene):
    data = collect(scene, polygons())
    columns, rows = data.cells.T
    assert (len(data.codes), data.notes) == (900, [])
    assert (set(columns), rows.min()) == ({c + s for c in range(10, 20) for s in (0, 40, 80)}, 5)
    np.testing.assert_array_equal(data.codes, truth()[rows, columns])
    np.testing.assert_array_equal(data.values, imagery(truth())[:, rows, columns].T)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:32634", "EPSG:3035"])
@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson", "año 1.fgb"])
def test_any_vector_format_in_any_crs(tmp_path, scene, name, crs):
    polygons().to_crs(crs).to_file(tmp_path / name)
    assert_same(collect(scene, tmp_path / name), collect(scene, polygons()))


def test_a_shapefile_zipped_in_a_folder_on_a_mac(tmp_path, scene):
    polygons().to_file(tmp_path / "a.shp")
    with zipfile.ZipFile(tmp_path / "labels.zip", "w") as archive:
        for part in tmp_path.glob("a.*"):
            archive.write(part, f"my labels/{part.name}")
            archive.writestr(f"__MACOSX/my labels/._{part.name}", "junk")
    assert_same(collect(scene, tmp_path / "labels.zip"), collect(scene, polygons()))


@pytest.mark.parametrize("name", ["a.kml", "a.kmz"])
def test_kml_with_a_folder_per_class(tmp_path, scene, name):
    def placemark(shape):
        ring = " ".join(f"{x},{y},0" for x, y in shape.exterior.coords)
        outline = f"<LinearRing><coordinates>{ring}</coordinates></LinearRing>"
        return f"<Placemark><name>Untitled</name><Polygon><outerBoundaryIs>{outline}</outerBoundaryIs></Polygon></Placemark>"

    rows = polygons().to_crs(4326)
    folders = [
        f"<Folder><name>{label}</name>{placemark(shape)}</Folder>"
        for label, shape in rows.to_numpy()
    ]
    around = placemark(shapely.box(*rows.total_bounds))
    text = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder><name>Site</name>{around}{"".join(folders)}</Folder></Document></kml>'
    (tmp_path / "a.kml").write_text(text)
    with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", text)
    assert_same(collect(scene, tmp_path / name), collect(scene, polygons()))


def test_a_real_google_earth_project(data):
    found = read_labels(data / "exports/google_earth_kmz/lcz_training_areas.kmz")
    assert (len(found.labels), found.column) == (101, "folder")
    assert {"1", "6", "A", "G"} <= set(found.labels)


def test_a_real_earth_engine_table(data):
    found = read_labels(data / "exports/gee/stratified_points.csv")
    assert (len(found.labels), found.column, found.labels[0]) == (341, "class", 1)
    assert found.features.shapes[0].x == pytest.approx(-78.77474948)


def rows_in_degrees():
    return [(label, shape.x, shape.y) for label, shape in points().to_crs(4326).to_numpy()]


def sexagesimal(angle, side):
    return f"{int(angle)}°{int(angle * 60 % 60)}′{angle * 3600 % 60:.3f}″{side}"


TABLES = {
    "clean": ("lon,lat,class\n", lambda c, x, y: f"{x},{y},{c}\n", "utf-8"),
    "european": ("Campaña 2021;;\r\n\r\nClass;Latitude;Longitude\r\n", lambda c, x, y: f"{c};{y};{x}\r\n;;\r\n".replace(".", ","), "cp1252"),
    "unicode text": ("LABEL\tLON (deg)\tLAT (deg)\n", lambda c, x, y: f" {c} \t{x}\t{y}\n", "utf-16"),
    "hinted": ('sep=,\n"id","X","Y","land cover"\n', lambda c, x, y: f'"{x + y}","{x}","{y}","{c}"\n\n', "utf-8-sig"),
    "gps": ("class,gps_lon,gps_lat,\n", lambda c, x, y: f"{c},{sexagesimal(x, 'E')},{sexagesimal(y, 'N')},\n", "utf-8"),
    "wkt": ("WKT|class\n", lambda c, x, y: f"POINT ({x} {y})|{c}\n", "utf-8"),
    "earth engine": ("class\t.geo\n", lambda c, x, y: f"{c}\t{json.dumps({'type': 'Point', 'coordinates': [x, y]})}\n", "utf-8"),
}  # fmt: skip


@pytest.mark.parametrize("style", TABLES)
def test_tables_as_people_save_them(tmp_path, scene, style):
    header, line, encoding = TABLES[style]
    (tmp_path / "a.csv").write_bytes(
        (header + "".join(line(*row) for row in rows_in_degrees())).encode(encoding)
    )
    assert_same(collect(scene, tmp_path / "a.csv"), collect(scene, points()))


def test_a_workbook_with_a_cover_sheet_and_a_plain_data_frame(tmp_path, scene):
    book = openpyxl.Workbook()
    book.active.append(["Field notes", "2021"])
    sheet = book.create_sheet("Points")
    for row in [
        ["Survey"],
        [],
        [None, "Class", "Longitude", "Latitude"],
        *[(None, *r) for r in rows_in_degrees()],
    ]:
        sheet.append(row)
    sheet.merge_cells("B4:B15")
    book.save(tmp_path / "a.xlsx")
    assert_same(collect(scene, tmp_path / "a.xlsx"), collect(scene, points()))
    table = pd.DataFrame(
        [(c, p.x, p.y) for c, p in points().to_numpy()], columns=["class", "x", "y"]
    )
    assert_same(collect(scene, table), collect(scene, points()))


def test_spellings_of_one_class_are_joined_and_blanks_reported(scene):
    rows = polygons()
    rows.loc[0, "class"], rows.loc[3, "class"], rows.loc[8, "class"] = "Crop ", "FOREST", " "
    data = collect(scene, rows)
    assert [entry.name for entry in data.legend] == list(NAMES)
    assert data.notes[0] == "Dropped 1 label with no class (feature 9)."
    assert "'Crop', 'FOREST'" in data.notes[1]


CLASSES = [name for name in NAMES for _ in range(3)]
CODES = [code for code in (30, 10, 20) for _ in range(3)]


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"fid_": range(9), "area": np.linspace(1.123, 9.1, 9), "Klasse": CLASSES}, "Klasse"),
        ({"id": range(9), "day": ["2021-01-02"] * 4 + ["2021-01-03"] * 5, "what": CLASSES}, "what"),
        ({"observer": list("aabbaabba"), "landcover": CLASSES}, "landcover"),
        ({"name": [f"plot {i}" for i in range(9)], "what": CLASSES}, "what"),
        ({"id": CODES, "label": CLASSES}, "id"),
        ({"region": CODES, "class": CLASSES}, "class"),
        ({"value": np.array(CODES, float)}, "value"),
    ],
)
def test_the_only_plausible_column_is_found(columns, chosen):
    assert read_labels(polygons()[["geometry"]].assign(**columns)).column == chosen


def test_codes_take_their_names_from_the_column_beside_them(scene):
    rows = polygons().assign(code=CODES)
    assert {e.code: e.name for e in collect(scene, rows).legend} == {
        10: "forest",
        20: "water",
        30: "crop",
    }
    assert collect(scene, rows, column="CLASS").legend.codes == [1, 2, 3]


@pytest.mark.parametrize(
    ("columns", "wanted", "cause"),
    [
        ({"class_2019": CLASSES, "class_2020": [*CLASSES[1:], "crop"]}, None, r"'class_2019' \(crop, forest, water\), 'class_2020'.*--column"),
        ({"class": CLASSES, "code": [1] * 6 + [2] * 3}, None, "code 1 of 'code' stands for several classes.*crop, forest"),
        ({"class": CLASSES}, "cover", "no column 'cover'. It has class"),
        ({"ndvi": np.linspace(0.1, 0.93, 9)}, "ndvi", "measurements"),
        ({}, None, "no column of classes"),
    ],
)  # fmt: skip
def test_an_unclear_column_is_refused(columns, wanted, cause):
    with pytest.raises(LabelError, match=cause):
        read_labels(polygons()[["geometry"]].assign(**columns), column=wanted)


def test_a_legend_gives_codes_by_name_and_refuses_strangers(scene):
    legend = read_legend("worldcover")
    named = polygons(["cropland", "Tree Cover", "Permanent water bodies"])
    assert set(collect(scene, named, legend).codes) == {40, 10, 80}
    assert set(collect(scene, named.assign(code=CODES), legend).codes) == {40, 10, 80}
    with pytest.raises(LandloomError, match="'crop' is not in the legend"):
        collect(scene, polygons(), legend)


def test_everything_dropped_or_repaired_is_counted(tmp_path):
    values = imagery(truth())
    values[:, 5:7, 10:20] = 0
    bow = shapely.Polygon([box(0, 80, 8, 88).exterior.coords[i] for i in (0, 2, 1, 3)])
    odd = [
        ("water", box(15, 35, 25, 45)),
        ("water", box(500, 0, 510, 10)),
        ("crop", bow),
        ("crop", box(0, 0, 5, 5).exterior),
        ("crop", None),
        ("crop", box(30.1, 30.1, 30.3, 30.3)),
        (
            "forest",
            shapely.GeometryCollection(
                [point(45, 1), shapely.MultiPolygon([box(70, 0, 72, 2), box(74, 0, 76, 2)])]
            ),
        ),
        ("ice", point(120, 5)),
    ]
    data = collect(write_raster(tmp_path / "a.tif", values, nodata=0), frame(polygon_list() + odd))
    assert data.notes == [
        "Dropped 1 label with no coordinates (feature 14).",
        "Repaired 1 label with a faulty outline (feature 12).",
        "Dropped 1 label drawn as a line, or with no area (feature 13).",
        "Dropped 2 labels off the image (features 11, 17).",
        "Took 1 label smaller than a pixel as a point (feature 15).",
        "Dropped 20 pixels on nodata (feature 1).",
        "Dropped 50 pixels in conflict between classes (features 2, 10).",
        "No usable pixels are left of ice, so the map cannot show that.",
    ]
    assert (data.codes == 2).sum() == 300 + 1 + 8
    assert (data.codes == 4).sum() == 300 + 50
    assert (data.codes == 1).sum() == pytest.approx(300 - 20 - 50 + 1 + 32, abs=8)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lat,lon,class\n{x},{y},a\n", "swapped"),
        ("x,y,class\n4999900,500100,a\n", "swapped"),
        ("lon,lat,class\n500100,4999900,a\n", "not degrees.*--labels-crs EPSG:32633"),
        ("x,y,class\n300100,2999900,a\n", "no stated CRS"),
        ("lon,lat,class\n-70,-30,a\n", "does not overlap the image.*longitude -70.000"),
        ("lon,lat,class\n{x},{y},a\n{x},north,b\n", "Line 3 of a.csv has 'north' under 'lat'"),
        ("lon,lat,class\n{x},{y},a\n{x},{y},b,c\n", "Line 3 .* has 4 cells"),
        ("lon,lat,class\n{x},{y},a\n", "only one class, 'a'"),
        ("lon,lat,class\n", "no rows"),
        ("a,b,class\n1,2,3\n", "no header row with coordinates"),
        ("", "no header row"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, scene, text, cause):
    _, x, y = rows_in_degrees()[0]
    (tmp_path / "a.csv").write_text(text.format(x=x, y=y))
    with pytest.raises(LandloomError, match=cause):
        collect(scene, tmp_path / "a.csv")


def test_a_shapefile_needs_its_crs(tmp_path, scene):
    polygons().to_file(tmp_path / "a.shp")
    (tmp_path / "a.prj").unlink()
    with pytest.raises(LandloomError, match=r"no coordinate reference system.*--labels-crs"):
        read_labels(tmp_path / "a.shp")
    assert len(collect(scene, tmp_path / "a.shp", crs="EPSG:32633").codes) == 900


def test_several_layers_need_a_choice(scene, labels):
    points().to_file(labels, layer="spots")
    with pytest.raises(LandloomError, match=r"labels, spots.*--layer"):
        read_labels(labels)
    assert len(collect(scene, labels, layer="spots").codes) == 36


@pytest.mark.parametrize(
    "name", ["a.gpkg", "a.shp", "a.zip", "a.kmz", "a.xlsx", "a.geojson", "a.tif"]
)
def test_a_damaged_or_missing_file_is_named(tmp_path, name):
    with pytest.raises(LandloomError, match=f"no file .*{name}"):
        read_labels(tmp_path / name)
    (tmp_path / name).write_bytes(b"PK\x03\x04 not really")
    with pytest.raises(LandloomError, match=name):
        read_labels(tmp_path / name)


@pytest.mark.parametrize(
    ("blank", "nodata", "first"), [(255, 255, 0), (0, None, 1), (np.nan, None, 0)]
)
def test_a_coarser_label_raster(tmp_path, scene, blank, nodata, first):
    codes = np.full((45, 60), blank, "float32")
    codes[10:15] = truth(5, 60) - 1 + first
    data = collect(
        scene, write_raster(tmp_path / "l.tif", codes, nodata=nodata, transform=shifted(0, 0, 2))
    )
    assert len(data.codes) == 1200
    np.testing.assert_array_equal(data.codes, data.cells[:, 0] // 40 + first)


def test_a_raster_of_measurements_is_not_labels(tmp_path, scene):
    with pytest.raises(LabelError, match=r"0\.5, which is not a class code"):
        collect(scene, write_raster(tmp_path / "l.tif", truth() / 2))


def test_a_sample_of_many_pixels_is_fair_and_independent_of_the_windows(tmp_path, scene):
    codes = truth().copy()
    codes[0, :7] = 9
    image, raster = open_image(scene), read_labels(write_raster(tmp_path / "l.tif", codes))
    whole, pieces = (
        collect_training(image, raster, max_pixels=1500, execution=Execution(memory_mb=size))
        for size in (400, 0.1)
    )
    assert_same(whole, pieces)
    assert np.bincount(whole.codes)[[1, 2, 3]] == pytest.approx(500, abs=70)
    assert (whole.codes == 9).sum() == 7
    assert np.mean(whole.cells[:, 1]) == pytest.approx(44.5, abs=2.5)
