import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from landloom import LandClass, LandloomError, Legend, read_legend
from landloom.errors import LegendError

EXPECTED = [
    (0, "Água", "#0000ff", None),
    (300, "Forest", "#007700", None),
    (301, "Pine, old", "#114411", 300),
]


def facts(legend):
    return [(entry.code, entry.name, entry.colour, entry.parent) for entry in legend]


def test_text_labels_get_codes_in_alphabetical_order_whatever_their_case():
    legend = Legend.from_labels(["water", "Urban", "água", "crop", "water"])
    assert [(e.code, e.name) for e in legend] == [
        (1, "água"),
        (2, "crop"),
        (3, "Urban"),
        (4, "water"),
    ]


def test_integer_labels_keep_their_codes():
    assert Legend.from_labels([584, 0, 7], {7: "seven"}).codes == [0, 7, 584]


def test_chile_rolls_up_through_three_levels():
    chile = read_legend("chile")
    assert chile.depth == 3
    assert [chile.roll_up(141, level) for level in (1, 2, 3, 4)] == [100, 140, 141, 141]
    assert chile.roll_up(700, 3) == 700
    assert chile.at_level(1).codes == list(range(100, 900, 100))


def test_chile_is_the_published_table(data):
    with (data / "legend-chile.csv").open() as stream:
        table = [(int(r["code"]), r["name"], int(r["parent"] or 0)) for r in csv.DictReader(stream)]
    for legend in (read_legend("chile"), read_legend(data / "legend-chile.csv")):
        assert [(e.code, e.name, e.parent or 0) for e in legend] == table


def test_a_repeated_name_needs_its_parent():
    chile = read_legend("chile")
    with pytest.raises(LegendError, match=r"ambiguous.*Broadleaf plantations / Old plantation"):
        chile.code_of("Old plantation")
    assert chile.code_of("needle leaf plantations/old plantation") == 251
    assert chile.code_of("Shrublands") == 400
    assert all(chile.code_of(chile.title(code)) == code for code in chile.codes if code != 400)


@pytest.mark.parametrize(
    ("name", "size"), [("worldcover", 11), ("IPCC", 6), ("cropland", 2), ("chile", 47)]
)
def test_built_in_legends_have_distinct_colours(name, size):
    assert len({entry.colour for entry in read_legend(name)}) == size


def test_worldcover_has_the_products_names_and_colours(data):
    import rasterio

    with rasterio.open(next((data / "imagery/landcover_maps").glob("ESA*.tif"))) as product:
        names = dict(line.split(maxsplit=1) for line in product.tags()["legend"].splitlines())
        colours = product.colormap(1)
    expected = [(int(c), n, "#" + bytes(colours[int(c)][:3]).hex(), None) for c, n in names.items()]
    assert facts(read_legend("worldcover")) == expected


@pytest.mark.parametrize(
    ("classes", "cause"),
    [
        ([LandClass(1, "a"), LandClass(1, "b")], "Code 1 is given to both 'a' and 'b'"),
        ([LandClass(1, "a"), LandClass(2, "A")], "names both class 1 and class 2"),
        ([LandClass(1, "a", parent=9)], "parent 9"),
        ([LandClass(1, "a", parent=2), LandClass(2, "b", parent=1)], "circle"),
        ([LandClass(1, "a", "url(x)")], "not a colour"),
        ([LandClass(2**40, "a")], "limit"),
        ([], "no classes"),
    ],
)
def test_an_inconsistent_legend_is_refused(classes, cause):
    with pytest.raises(LegendError, match=cause):
        Legend(classes)


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=19))
def test_rolling_up_is_consistent_in_any_tree(choices):
    parents = [None if c % 3 == 0 or not i else c % i for i, c in enumerate(choices)]
    legend = Legend(LandClass(i, f"class {i}", parent=parent) for i, parent in enumerate(parents))
    assert Legend.from_records(legend.to_records()) == legend
    assert len({entry.colour for entry in legend}) == len(legend)
    for code in legend.codes:
        for level in range(1, legend.depth + 1):
            ancestor = legend.roll_up(code, level)
            assert ancestor in legend.at_level(level)
            assert legend.roll_up(ancestor, 1) == legend.roll_up(code, 1)


def test_familiar_classes_get_familiar_colours():
    water, forest = (
        entry.colour for entry in Legend([LandClass(1, "Open water"), LandClass(2, "FOREST")])
    )
    assert (water, forest) == ("#2166ac", "#14602e")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'code,name,colour,parent\n0,Água,#0000ff,\n300,Forest,#007700,\n301,"Pine, old",#114411,300\n'.encode()),
        ("a.CSV", "My legend\r\n\r\nValue;Class Name;Color;Parent\r\n0;Água;blue;NA\r\n;;;\r\n300,0;Forest;007700;\r\n301;Pine, old;#141;forest\r\n".encode("cp1252")),
        ("a.txt", "ID\tLabel\tR\tG\tB\tparent_id\n0\tÁgua\t0\t0\t255\n300\tForest\t0\t119\t0\n301\tPine, old\t17\t68\t17\t300\n".encode("utf-16")),
        ("a.toml", '[[classes]]\ncode=0\nname="Água"\ncolor="#0000FF"\n[[classes]]\ncode=300\nname="Forest"\ncolour="#007700"\n[[classes]]\ncode=301\nname="Pine, old"\ncolour="#114411"\nparent=300'.encode("utf-8-sig")),
    ],
)  # fmt: skip
def test_legend_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert facts(read_legend(tmp_path / name)) == EXPECTED


def test_a_legend_in_a_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Legend"], [], ["Code", "Name", "Colour", "Parent"], *EXPECTED]:
        book.active.append(row)
    book.save(tmp_path / "legend.xlsx")
    assert facts(read_legend(tmp_path / "legend.xlsx")) == EXPECTED


def test_real_qgis_styles(data):
    folder = data / "imagery/landcover_maps"
    assert facts(read_legend(folder / "umep_landcoverstyle.qml"))[6] == (
        7,
        "Water",
        "#3b81d6",
        None,
    )
    assert facts(read_legend(folder / "tokyo/legend_style.qml"))[0] == (0, "Water", "#7fbcfc", None)


def test_a_categorised_vector_style(tmp_path):
    (tmp_path / "a.qml").write_text(
        '<qgis><renderer-v2><categories><category value="sea" symbol="0" label="Sea"/>'
        '<category value="" symbol="1"/></categories><symbols><symbol name="0"><layer><Option>'
        '<Option name="color" value="1,2,255,255,rgb:0,0,1,1"/></Option></layer></symbol>'
        "</symbols></renderer-v2></qgis>"
    )
    assert facts(read_legend(tmp_path / "a.qml")) == [(1, "sea", "#0102ff", None)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "code,name\n1.5,x\n", "'1.5', not a whole number"),
        ("a.csv", "code,name\n1,x\n1,y\n", "a.csv: Code 1 is given to both"),
        ("a.csv", "foo,bar\n1,2\n", "no header row"),
        ("a.toml", "classes = 3", r"\[\[classes\]\]"),
        ("a.toml", "[[classes", "a.toml"),
        ("a.qml", "<qgis>", "a.qml"),
        ("a.qml", "<qgis/>", "no classes"),
        ("a.doc", "", "chile, cropland, ipcc, worldcover"),
    ],
)
def test_a_bad_legend_file_names_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(LandloomError, match=cause):
        read_legend(tmp_path / name)
