"""Reading ratings as people and other tools save them."""

import numpy as np
import pandas as pd
import pytest
from crowds import table

import landloom
from landloom import LandloomError, read_ratings
from landloom.crowd.ratings import CANNOT_TELL, MAYBE

CLEAN = "task,person,label\n1,Ana,crop\n1,Ben,crop\n2,Ana,forest\n2,Ben,maybe\n3,Ana,crop\n3,Ben,cannot tell\n"


def triples(ratings):
    answers = [*ratings.names, "cannot tell", "maybe"]
    rows = zip(ratings.task, ratings.person, ratings.answer, strict=True)
    return sorted(
        (ratings.tasks["task"][t], ratings.people["person"][p].lower(), answers[a].lower())
        for t, p, a in rows
    )


@pytest.fixture
def saved(tmp_path):
    def save(text, name="ratings.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").upper(),
        CLEAN.replace(",Ana", ".0,Ana").replace(",Ben", ".0,Ben"),
        CLEAN.replace(",", ", ").replace("Ana", '"Ana"'),
        "Field day, 3 May\n\n"
        + CLEAN.replace("\n2,Ana", "\n,,\n\n# after lunch\ntask,person,label\n2,Ana")
        + "Total,6,\n",
        CLEAN.replace("task,person,label", "Image ID,Worker_Name,Answer").replace("\n", ",\n"),
        CLEAN.replace("2,Ana,forest", "2.0, ana ,Forest ")
        .replace("maybe", "Not sure")
        .replace("cannot", "can't"),
        "plot,lon,Ana,Ben,notes\n1,3.5,crop,crop,\n2,3.6,forest,maybe,hazy\n3,3.7,crop,?,\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved, text):
    assert triples(read_ratings(saved(text, "saved.csv", "utf-16"))) == triples(
        read_ratings(saved(CLEAN))
    )


def test_spreadsheets_frames_and_a_file_for_each_person_read_alike(saved, tmp_path):
    frame, expected = pd.read_csv(saved(CLEAN)), triples(read_ratings(saved(CLEAN)))
    frame.to_excel(tmp_path / "r.xlsx", index=False, startrow=2)
    for person, own in frame.groupby("person"):
        own.drop(columns="person").to_csv(tmp_path / f"{person}.csv", index=False)
    for source in (frame, tmp_path / "r.xlsx", [tmp_path / "Ana.csv", tmp_path / "Ben.csv"]):
        assert triples(read_ratings(source)) == expected


def test_ids_that_look_alike_stay_apart_where_one_person_rated_both():
    ratings = read_ratings(
        table(a="yy", A="nn", **{"01": "yy", "1": "nn"}).replace({"person": {"b": "NA"}})
    )
    assert ratings.tasks["task"].tolist() == ["a", "A", "01", "1"]
    assert ratings.people["person"].tolist() == ["a", "NA"]


def test_a_legends_class_is_never_taken_for_doubt():
    ratings = table(t=["crop", "unknown", "2"])
    assert read_ratings(ratings, maybe=[2]).answer.tolist() == [0, CANNOT_TELL, MAYBE]
    legend = landloom.Legend.from_labels(["crop", "unknown"])
    assert read_ratings(ratings, legend=legend).answer.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "4,Ana,crop,again\n", "Line 8 .* has 4 cells"),
        (CLEAN + "4,,crop\n", "no person on line 8"),
        (CLEAN + ",Ana,crop\n", "no task on line 8"),
        (CLEAN.replace("1,Ben,", '1,"Ben,'), "Line 3 .* opens a quote"),
        (CLEAN.replace("1,Ben,crop", '1,Ben,"crop'), "Line 3 .* opens a quote"),
        (CLEAN.replace("person", "whom"), "--person-column"),
        ("task,person,label\n", "no rows"),
        ("task,person,label\n1,a,maybe\n", "No rating names a class"),
        ("a,b\n1,2\n", "no header row"),
        ("task,person,label\n" + "".join(f"{n},a,{n}\n" for n in range(300)), "limit is 250"),
    ],
)
def test_what_cannot_be_read_is_named_and_nothing_is_written(saved, tmp_path, text, message):
    with pytest.raises(LandloomError, match=message):
        landloom.consensus(saved(text), tmp_path / "out" / "labels.csv")
    assert not (tmp_path / "out").exists()


def test_a_row_with_no_answer_is_named(saved):
    assert read_ratings(saved(CLEAN + "\n4,Ana,\n5,Ana\n")).notes == [
        "Left out 2 rows with no answer: lines 9, 10 of ratings.csv."
    ]


@pytest.mark.parametrize(
    "times",
    [
        ("2025-03-14 09:00:05", "2025-03-02 10:00:00"),
        ("2025-03-14T10:00:05+01:00", "2025-03-02T10:00:00Z"),
        ("14/03/2025 09:00:05", "02/03/2025 10:00"),
        ("3/14/2025 9:00:05 AM", "3/2/2025 10:00:00 AM"),
        ("14.03.2025 09:00:05", "2.3.2025 10:00:00"),
        ("14 March 2025 09:00:05", "2 Mar 2025 10:00"),
        ("1741942805000", "1740909600000"),
        ("45730.37505787", "45718.41666667"),
    ],
)
def test_times_order_the_ratings_however_they_are_spelled(saved, times):
    ratings = read_ratings(saved("task,person,label,time\n1,a,x,{}\n2,a,y,{}\n".format(*times)))
    assert ratings.rows["time"].tolist() == pytest.approx([1_740_909_600, 1_741_942_805], abs=0.01)


def test_times_that_are_ambiguous_or_unreadable_are_named(saved):
    text = "task,person,label,time\n1,a,x,01/02/2025\n2,a,y,{}\n"
    assert "day or the month" in read_ratings(saved(text.format("02/01/2025"))).notes[0]
    assert "line 3" in read_ratings(saved(text.format("soon"))).notes[0]


def test_kenyas_487_agreements_come_from_its_two_raw_exports(data):
    found = landloom.volunteers(sorted((data / "exports/ceo").glob("sample-data_2024_set*.csv")))
    assert found.facts["tasks"] == 544
    assert (found.facts["agreement"]["unanimous"], found.facts["agreement"]["tasks"]) == (487, 542)
    assert found.facts["cannot_tell_rate"] == 2 / 1088


@pytest.mark.parametrize(
    ("names", "column", "tasks", "people", "first"),
    [
        (["sample-data_2020_uppercase"], None, 291, 1, ("0", "analyst01@example.org", "non-crop")),
        (["sample-data_2020_lowercase"], None, 50, 1, ("0", "analyst09@example.org", "non-crop")),
        (["sample-data_2020_lowercase", "sample-data_2020_uppercase"], None, 341, 2, None),
        (
            ["sample-data_2023_two_questions"],
            "2021",
            200,
            1,
            ("1", "labeller13@example.org", "crop"),
        ),
        (
            ["plot-data_2019_a", "plot-data_2019_b"],
            None,
            55,
            2,
            ("15", "interpreter02@example.org", "settlement vegetation"),
        ),
        (
            ["plot-data_2019_two_dates"],
            "2016",
            53,
            1,
            ("1", "interpreter01@example.org", "mangrove"),
        ),
    ],
)
def test_every_generation_of_collect_earth_online(data, names, column, tasks, people, first):
    ratings = read_ratings([data / "exports/ceo" / f"{name}.csv" for name in names], column=column)
    assert (len(ratings.tasks), len(ratings.people)) == (tasks, people)
    assert first is None or first in triples(ratings)
    assert ratings.tasks[["lon", "lat"]].notna().all(axis=None)
    assert ratings.rows["time"].notna().any()


def test_one_place_is_one_task_whatever_each_project_calls_it(saved):
    header = "plotid,center_lon,center_lat,shape,email,flagged,flagged_reason,pl_x,Cover:Crop,Cover:Other\n"
    one = saved(
        header + "1,10,5,square,a,false,,7,80,20\n2,11,5,square,a,false,,7,50,50\n", "one.csv"
    )
    two = saved(
        header + "1,11,5.000001,square,b,false,,7,0,100\n2,10,5,square,b,true,cloud,7,0,0\n",
        "two.csv",
    )
    assert triples(read_ratings([one, two])) == [
        ("1", "a", "crop"),
        ("1", "b", "cannot tell"),
        ("2", "a", "maybe"),
        ("2", "b", "other"),
    ]


def test_several_questions_are_listed(data):
    with pytest.raises(LandloomError, match=r"several questions.*2020.*2021.*--column"):
        read_ratings(data / "exports/ceo/sample-data_2023_two_questions.csv")


def test_zooniverse(data):
    path = data / "exports/zooniverse_question/classifications.csv"
    first, second = read_ratings(path), read_ratings(path, column="galaxy")
    assert len(first) == 7 > len(second)
    assert ("96588126", "not-logged-in-iphash01", "yes") in triples(first)
    assert (
        ("96588126", "not-logged-in-iphash01", "no")
        in triples(second)
        == triples(read_ratings(path, column="t1"))
    )
    assert first.rows["seconds"].iloc[0] == pytest.approx(67.249, abs=0.01)


def test_details_give_facts_places_and_the_pace_of_sessions(saved):
    ratings = table(t1="yyn", t2="nnn").assign(session=[1, 2, 3] * 2)
    people = saved("Name;Education\nA;school\nb;School\nc;university\n", "people.csv")
    sessions = saved(
        "session,start,end\n"
        + "".join(f"{n},2025-01-01 10:00:00,2025-01-01 10:00:{n}0\n" for n in (1, 2, 3))
    )
    found = read_ratings(
        ratings,
        details=[
            people,
            sessions,
            pd.DataFrame({"task": ["t1", "t2"], "lon": [1, 2], "lat": [3, 4]}),
        ],
    )
    assert found.people["Education"].tolist() == ["school", "school", "university"]
    assert found.rows.groupby("person")["seconds"].mean().tolist() == [5, 10, 15]
    assert found.tasks["lat"].tolist() == [3, 4]


def test_two_experts_make_gold_where_they_agree_or_decide_together():
    rows = [
        "t1 p yes",
        "t1 q yes",
        "t2 p yes",
        "t2 q maybe",
        "t3 p yes",
        "t3 q no",
        "t4 p yes",
        "t4 q no",
        "t4 both no",
        "t5 p maybe",
        "t5 q maybe",
        "t6 both unclassifiable",
    ]
    gold = pd.DataFrame(map(str.split, rows), columns=["task", "expert", "label"])
    labels = landloom.consensus(table(**{f"t{n}": "yyy" for n in range(1, 7)}), gold=gold).labels
    assert labels["gold"].tolist() == [True, True, False, True, False, True]
    assert labels["state"][[2, 4]].tolist() == ["needs an expert"] * 2
    assert labels["label"][3] == "no"
    assert pd.isna(labels["label"][5])


def test_gold_that_does_not_fit_is_refused():
    twice = pd.DataFrame({"task": ["t", "t"], "label": ["yes", "no"]})
    for gold, message in (
        ({"t": 1}, "not among"),
        ({"x": "yes"}, "No task"),
        (twice, "different answers"),
    ):
        with pytest.raises(LandloomError, match=message):
            read_ratings(table(t="yn"), gold=gold)


def test_names_stay_text_in_a_spreadsheet_and_come_back_as_they_were(tmp_path):
    ratings = table(**{"=1+1": ["@x", "@x", "@x"], "-5": ["+y", "+y", "+y"]}).replace(
        {"person": {"a": "=cmd|a"}}
    )
    landloom.consensus(ratings, tmp_path / "labels.csv")
    landloom.volunteers(
        ratings.assign(**{"=fact": ["u", "v", "v"] * 2}),
        tmp_path / "people.csv",
        checks=tmp_path / "checks.csv",
    )
    for name in ("labels", "people", "checks"):
        cells = pd.read_csv(tmp_path / f"{name}.csv", header=None, dtype=str).stack().dropna()
        assert not cells.str.match(r"[=+@]").any()
    assert pd.read_csv(tmp_path / "labels.csv")["task"].tolist() == ["'=1+1", "-5"]
    again = read_ratings(ratings, gold=tmp_path / "labels.csv")
    assert np.array(again.names)[again.gold].tolist() == ["@x", "+y"]
