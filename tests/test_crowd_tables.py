"""Tables of ratings that could be read in more than one way."""

import pandas as pd
import pytest
from crowds import table
from test_ratings import triples

from landloom import LandloomError, consensus, read_ratings


@pytest.fixture
def saved(tmp_path):
    def save(text, name="r.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text.replace("|", "\n") + "\n", "utf-8")
        return tmp_path / name

    return save


def said(found, words):
    return any(words in note for note in found.notes)


@pytest.mark.parametrize(
    ("given", "order"),
    [
        (["cycle-2", "cycle-10", "cycle-1"], [2, 0, 1]),
        (["R-1", "R-2"], [0, 1]),
        (["28/02/2025", "03/03/2025"], [0, 1]),
        (["28 February", "3 March"], [0, 1]),
        (["post", "pre"], [1, 0]),
    ],
)
def test_cycles_go_by_their_one_number_or_else_by_the_file(given, order):
    ratings = read_ratings(pd.concat(table(t="y").assign(cycle=name) for name in given))
    assert list(ratings.rows["cycle"].cat.categories) == [given[n] for n in order]


def test_only_people_vote_in_a_wide_table(saved):
    others = "ann_confidence,ann_seconds,map_label,pl_class,Consensus label,finalLabel"
    path = saved(f"plot,ann,Expert 2,{others}|1,1,1,2,2,2,2,2,2|2,2,2,1,1,1,1,1,1|3,,,1,1,1,1,1,1")
    found = read_ratings(path)
    assert found.people["person"].tolist() == ["ann", "Expert 2"]
    assert said(found, "people are the columns ann, Expert 2; not ann_confidence")
    assert said(found, "1 task with no answer: line 4")


def test_a_wide_tables_people_can_be_listed(saved):
    path = saved("plot,class,ann,Final Ben|1,a,crop,crop|2,b,forest,crop")
    with pytest.raises(LandloomError, match="list a column for each person"):
        read_ratings(path)
    for people in ("ann, final ben", ["ann", "Final Ben"]):
        assert len(triples(read_ratings(path, person_column=people))) == 4


@pytest.mark.parametrize("keys", ["plot_id,sample_id", "image,point", "task,year"])
def test_a_second_key_is_part_of_the_task(saved, keys):
    long = saved(f"{keys},person,label|1,1,a,crop|1,2,a,forest|1,1,b,crop|1,2,b,forest")
    wide = saved(f"{keys},a,b|1,1,crop,crop|1,2,forest,forest", "wide.csv")
    gold = saved(f"{keys},label|1.0,02,forest", "gold.csv")
    for path in (long, wide):
        for options in ({}, {"task_column": keys}):
            found = consensus(path, gold=gold, **options)
            rows = found.labels[["task", "label", "gold"]].to_numpy().tolist()
            assert rows == [["1/1", "crop", False], ["1/2", "forest", True]]
            assert said(found, "named by them together") == (not options)
    assert len(read_ratings(long, task_column=keys.split(",")[0]).tasks) == 1


def test_one_id_at_two_places_is_refused_but_a_row_id_leaves_repeats_alone(saved):
    path = saved("id,lon,lat,person,label|1,5,5,a,crop|1,6,5,a,bare|1,5,5,b,crop|1,6,5,b,bare")
    with pytest.raises(LandloomError, match="task 1 at different places"):
        read_ratings(path)
    assert read_ratings(path, task_column="id,lon,lat").tasks["lon"].tolist() == [5, 6]
    repeats = saved("hit_id,task,person,label|1,t,a,crop|2,t,a,bare|3,t,b,crop")
    assert read_ratings(repeats).tasks["task"].tolist() == ["t"]


def test_of_two_usual_names_the_likelier_is_taken_and_named(saved):
    found = read_ratings(saved("task,person,land_cover,rating|1,a,crop,5"))
    assert found.names == ["crop"]
    assert said(found, "labels are in 'land_cover', not 'rating'")
    path = saved("id,image_url,user,answer|1,x.png,a,crop|2,x.png,b,crop|3,y.png,a,bare")
    found = read_ratings(path, gold=saved("id,image_url,label|1,y.png,bare", "gold.csv"))
    assert found.tasks[["task", "gold"]].to_numpy().tolist()[1] == ["y.png", 0]
    assert said(found, "tasks are in 'image_url', not 'id'")


def test_collect_earths_answers_may_hold_colons_and_its_notes_are_no_question(saved):
    header = "plotid,email,flagged,Notes,Cover:Forest: dense,Cover:Forest:open,Cover:Crop"
    found = read_ratings(saved(f"{header}|1,a,false,hazy,70,0,30|2,a,false,,0,60,40"))
    assert [label for _, _, label in triples(found)] == ["forest: dense", "forest:open"]


def test_exports_that_ask_different_questions_are_pooled_only_when_chosen(saved):
    paths = [
        saved(f"plotid,sampleid,email,flagged,Crop in {year}?|1,1,a{year},false,yes", f"{year}.csv")
        for year in (2020, 2021)
    ]
    with pytest.raises(LandloomError, match=r"different questions.*2020.*2021"):
        read_ratings(paths)
    assert said(read_ratings(paths, column="crop"), "'Crop in 2021?' in 2021.csv")


def test_files_of_one_name_in_two_folders_are_two_people(saved):
    found = read_ratings([saved("task,label|1,crop", f"{who}/labels.csv") for who in "AB"])
    assert found.people["person"].tolist() == ["A/labels.csv", "B/labels.csv"]


def test_a_task_may_be_called_total(saved):
    found = read_ratings(saved("task,person,label|1,a,2|Total,a,1|Total,2,"))
    assert found.tasks["task"].tolist() == ["1", "Total"]
    assert len(found) == 2


def test_spellings_of_a_class_are_one_and_skipping_is_no_class():
    ratings = table(
        t=["non-crop", "non-crop", "Non crop", "Noncrop", "NON_CROP", "skip", "Skipped"]
    )
    labels = consensus(ratings, gold={"t": "non crop"}).labels
    assert labels[["label", "votes", "cannot_tell"]].to_numpy().tolist() == [["non-crop", 5, 2]]
    assert len(read_ratings(table(t=["1-10", "110", "-1", "1", "A-", "A"])).codes) == 6
    assert len(read_ratings(table(t=["Snowice", "Built up", "builtup"])).codes) == 2


def test_a_label_for_doubt_is_given_in_any_form():
    ratings = table(t=["1", "2", "12"])
    assert read_ratings(ratings, maybe="12").names == ["1", "2"]
    assert read_ratings(ratings, maybe=2).names == ["1", "12"]
    assert said(read_ratings(ratings, cannot_tell="7"), "Nobody gave the --cannot-tell label 7")


def test_every_file_of_gold_counts(saved, command, tmp_path):
    ratings = saved("task,person,label,truth|1,a,x,x|2,a,y,y|3,a,y,y")
    first, second = saved("task,label|1,x", "a.csv"), saved("task,label|2,y", "b.csv")
    command("consensus", ratings, "--gold", first, "--gold", second, "-o", "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["gold"].tolist() == [True, True, False]
    with pytest.raises(LandloomError, match=r"different answers for 1 in a\.csv, c\.csv"):
        read_ratings(ratings, gold=[first, saved("task,label|1,y", "c.csv")])
    assert said(read_ratings(ratings), "'truth' is not used")
    assert not read_ratings(ratings, gold=ratings).notes


def test_gold_may_be_another_sheet_of_the_ratings_workbook(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "y.xlsx") as book:
        table(t="yy", u="nn").to_excel(book, sheet_name="ratings", index=False)
        pd.DataFrame({"task": ["u"], "label": ["yes"]}).to_excel(
            book, sheet_name="key", index=False
        )
    labels = consensus(path, gold=path, layer="ratings").labels
    assert labels[["label", "gold"]].to_numpy().tolist() == [["yes", False], ["yes", True]]
