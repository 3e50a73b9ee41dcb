import json

import crowds
import numpy as np
import pandas as pd
import pytest
from crowds import table

import landloom
from landloom import volunteers
from landloom.crowd import Crowd, simulate_crowd


def test_every_measure_by_hand():
    first = table(t1="yyn", t2="nnn", t3="yny", t4="myn", t5="nyy", t6="?")
    review = volunteers(pd.concat([first, table(t1="y", t2="y", t5="y", t3="m")]), repeats="first")
    ana = review.people.iloc[0]
    assert (ana["ratings"], ana["maybe_rate"], ana["cannot_tell_rate"]) == (10, 0.2, 0.1)
    assert ana["self_agreement"] == 1 / 3
    assert ana["majority_agreement"] == 5 / 7
    assert (ana["identification_yes"], ana["identification_no"]) == (4 / 5, 1 / 2)
    assert ana["majority_agreement_low"] < 5 / 7 < ana["majority_agreement_high"]
    second = review.facts["learning"]["second_ratings"]
    assert (second["towards"], second["away"], second["p"]) == (1, 1, 1)


def test_expert_agreement_needs_over_15_tasks_and_counts_ties():
    ratings = table(**{f"t{n}": "yy"[: 1 + (n < 14)] for n in range(15)}, tied="ny")
    people = volunteers(ratings, gold=dict.fromkeys(ratings["task"], "yes")).people
    assert people.loc[0, ["expert_agreement", "expert_agreement_untied"]].tolist() == [15 / 16, 1]
    assert people["gold_tasks"][1] == 15
    assert np.isnan(people["expert_agreement"][1])


def test_digital_earth_africas_published_agreement(data):
    folder = data / "crowd/campaigns"
    controls, trial = (
        volunteers(folder / name / "ratings.csv", gold=folder / name / "truth.csv", maybe=["mixed"])
        for name in ("deafrica_controls", "deafrica_trial")
    )
    assert controls.facts["expert_agreement"]["estimate"] == 608 / 668
    assert trial.people.set_index("person")["expert_agreement"].dropna().round(3).to_dict() == {
        "analyst01": 0.959,
        "analyst02": 0.958,
        "analyst03": 0.984,
        "analyst05": 0.888,
    }


def test_the_game_studys_matrix():
    """Salk and others' ratings against the majority, in thousands."""
    against = {f"n{n}": "n" * 16 + "y" for n in range(122)} | {
        f"y{n}": "y" * 16 + "n" for n in range(124)
    }
    matrix = volunteers(table(**against, no="n" * 107, yes="y" * 111)).facts["majority_matrix"]
    assert matrix["cells"] == [[2_059, 124], [122, 2_095]]
    assert [round(c["users_accuracy"], 3) for c in matrix["classes"]] == [0.943, 0.945]
    assert round(matrix["overall"], 3) == 0.944


def test_the_training_studys_matrix():
    rows = [
        [46, 3, 5],
        [1, 39, 1, 1],
        [4, 1, 14, 3],
        [0, 5, 0, 14],
        [0, 0, 2, 0, 1, 1, 0, 1],
        [0] * 5 + [1],
        [0] * 6 + [2],
        [0, 0, 0, 1, 0, 0, 0, 4],
    ]
    pairs = [
        (100 * t + 100, 100 * g + 100)
        for t, row in enumerate(rows)
        for g, n in enumerate(row)
        for _ in range(n)
    ]
    ratings = table(
        **{str(n): [given] * 24 + [given % 800 + 100] * 8 for n, (_, given) in enumerate(pairs)}
    )
    group = volunteers(
        ratings, gold=dict(enumerate(true for true, _ in pairs)), legend="chile"
    ).facts["consistency"]
    assert group["accuracy"]["estimate"] == 121 / 150
    assert np.array(group["matrix"]["cells"]).T.tolist() == [
        row + [0] * (8 - len(row)) for row in rows
    ]
    assert [own["consistency"] for own in group["bins"]] == [0.7]
    assert [own["tasks"] for own in group["thresholds"]] == [150] * 6 + [0] * 3


def test_a_parent_is_right_only_down_to_its_own_level():
    levels = volunteers(table(t=[140]), gold={"t": 141}, legend="chile").facts["study"]["levels"]
    assert [level["accuracy"][0]["accuracy"]["estimate"] for level in levels] == [1, 1, 0]


def test_planted_players_are_flagged_and_honest_ones_are_not():
    made, random = (
        simulate_crowd(1_500, 6, Crowd(skill=0.9, spread=0.4, careless=0)),
        np.random.default_rng(0),
    )
    truth, pace = made.truth["label"][:120], random.lognormal(1.8, 0.5, 120)
    players = {
        "random": (random.integers(1, 3, 120), pace),
        "one-answer": (1, pace),
        "too-fast": (truth, pace / 10),
        "machine-like": (truth, random.uniform(4.9, 5.1, 120)),
        "random machine-like": ([1, 1, 2] * 40, pace),
    }
    planted = [
        pd.DataFrame(
            {"task": range(1, 121), "person": name, "label": labels, "seconds": seconds}
        ).assign(time=pd.Timestamp("2025-02-01") + pd.to_timedelta(seconds.cumsum(), "s"))
        for name, (labels, seconds) in players.items()
    ]
    ratings = pd.concat([made.ratings, *planted])
    for own in (ratings, ratings.drop(columns="seconds")):
        flagged = volunteers(own).people.query("flags != ''")
        assert dict(zip(flagged["person"], flagged["flags"], strict=True)) == {
            name: name for name in players
        }


def test_learning_and_regressions_find_what_was_simulated():
    made = simulate_crowd(
        6_000, 7, Crowd(people=40, learning=1.5, repeats=0.1, careless=0), gold=40
    )
    facts = volunteers(made.ratings, gold=made.truth[:40]).facts
    blocks = [own["majority_agreement"]["estimate"] for own in facts["learning"]["blocks"]]
    assert blocks[0] + 0.05 < blocks[1] < blocks[4]
    assert facts["learning"]["gain"]["low"] > 0.05
    assert facts["learning"]["second_ratings"]["p"] < 0.05
    fits = {(own["x"], own["y"], own["ratings_over"]): own["fits"] for own in facts["regressions"]}
    assert len(fits) == 12
    assert fits["majority_agreement", "self_agreement", 0]["major_axis"]["slope_interval"][0] > 0
    assert list(fits["ratings", "self_agreement", 1_000]) == [
        "least_squares",
        "quantile_0.1",
        "quantile_0.5",
        "quantile_0.9",
    ]


def test_expert_checks_have_each_kind_and_come_back_as_gold(tmp_path):
    made = simulate_crowd(2_000, 8, Crowd(maybe=0.05))
    checks = volunteers(
        made.ratings, gold=made.truth[:100], checks=tmp_path / "c.csv", check_count=50
    ).checks
    assert checks["reason"].value_counts().tolist() == [10] * 5
    assert checks["task"].is_unique
    assert checks["task"].astype(int).min() > 100
    labels = landloom.consensus(made.ratings, method="majority").labels.set_index("task")
    kinds = {reason: labels.loc[own] for reason, own in checks.groupby("reason")["task"]}
    assert kinds["easy"]["label"].value_counts().tolist() == [5, 5]
    assert kinds["easy"]["consistency"].min() == 1
    assert kinds["split vote"]["consistency"].max() == 0.5
    assert kinds["many maybes"]["maybe"].min() >= 3
    filled = pd.concat(
        pd.read_csv(tmp_path / "c.csv").assign(expert=name, label=1) for name in "pq"
    )
    assert landloom.consensus(made.ratings, gold=filled).labels["gold"].sum() == 50


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    (ratings, truth), report = crowds.study(), tmp_path_factory.mktemp("study") / "study.html"
    return volunteers(
        ratings, gold=truth, legend="chile", models=crowds.models(truth), report=report
    ).facts, report


def test_a_simulated_training_study_is_recovered(study):
    facts = study[0]["study"]
    top = facts["levels"][0]
    training = {own["value"]: own for own in top["training"]}
    assert training["school"]["gain"]["low"] < 0.05 < training["school"]["gain"]["high"]
    assert training["university"]["p"] < 0.001
    p = {(own["by"], own["of"]): own["p"] for own in top["differences"]}
    assert p["education", "before"] < 0.001 < 0.05 < p["group", "before"]
    assert [own["people"] for own in top["cycles"] if not own["by"]] == [50, 50, 32, 32, 32]
    assert [
        (own["name"], own["material"]) for own in facts["sensitivity"] if own["grade"] == 3
    ] == [("Forests", "high resolution")]
    assert [own["accuracy"]["estimate"] for own in facts["self_assessed"]][::4] == [0, 1]
    assert [own["accuracy"]["estimate"] * 150 for own in facts["models"][:6]] == pytest.approx(
        [30, 39, 45, 36, 60, 75]
    )
    assert facts["models"][0]["rank"] == 51
    assert study[0]["consistency"]["trend"]["slope"] > 0
    assert study[0]["self_agreement"] is None  # a later cycle is no repeat


def look(browser, path, width):
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    return page


@pytest.mark.parametrize("width", [390, 1280])
def test_the_studys_report_has_its_plots(browser, study, width):
    captions = " ".join(look(browser, study[1], width).locator("figcaption").all_inner_texts())
    for words in (
        "by education",
        "by cycle, at level 3",
        "by consistency",
        "Training time",
        "1:1",
        "images rated",
    ):
        assert words in captions


def test_the_report_leads_with_advice_and_names_stay_text(browser, tmp_path):
    evil = "<img src=x onerror=alert(1)> $a$ 森"
    made = simulate_crowd(
        500, 6, Crowd(people=12, careless=0.2, shared_error=0.4), classes=[evil, "b"], gold=40
    )
    ratings = made.ratings.assign(
        person=evil + made.ratings["person"].astype(str),
        **{evil: made.ratings["person"].cat.codes % 2},
    )
    volunteers(ratings, gold=made.truth[:40], report=tmp_path / "r.html")
    page = look(browser, tmp_path / "r.html", 390)
    assert page.locator("h2").first.inner_text() == "What to do next"
    assert evil in page.locator(".steps").inner_text()
    assert page.locator("img[src=x]").count() == 0
    assert "Agreement with the majority is not accuracy" in page.inner_text("main")


def test_mapswipe_through_the_command(command, data, browser, tmp_path):
    folder = data / "crowd/campaigns/mapswipe_malawi_footprints"
    options = [
        "--details",
        folder / "sessions.csv",
        "--maybe",
        2,
        "--cannot-tell",
        3,
        "--report",
        "r.html",
    ]
    facts = json.loads(
        command("volunteers", folder / "ratings.csv", *options, "--json").stdout,
        parse_constant=pytest.fail,
    )
    assert (facts["ratings"], facts["tasks"], len(facts["volunteers"])) == (210_361, 67_436, 477)
    assert facts["maybe_rate"] == 5_580 / 210_361
    assert facts["next_steps"][0]["step"] == "Get known answers."
    assert "accuracy is unknown" in look(browser, tmp_path / "r.html", 1280).inner_text("main")


@pytest.mark.parametrize(
    "tasks", [{"t": "y"}, {"t": "yn"}, {"t": "yyy", "u": "mmm"}, {"t": "y", "u": " n"}]
)
@pytest.mark.parametrize("gold", [None, {"t": "yes"}, {"t": "unclassifiable"}])
def test_the_smallest_crowds_get_a_report(tmp_path, tasks, gold):
    review = volunteers(table(**tasks), gold=gold, report=tmp_path / "r.html")
    assert json.loads(json.dumps(review.to_dict(), allow_nan=False))["next_steps"]


def steps(review):
    return [step["step"] for step in review.facts["next_steps"]]


@pytest.mark.parametrize("clock", ["durations", "pages", "minutes"])
def test_an_odd_clock_does_not_make_everyone_too_fast(clock):
    rows = simulate_crowd(200, 4, Crowd(people=8, careless=0)).ratings
    if clock == "durations":
        rows = rows.assign(time=rows.pop("seconds"))
    elif clock == "pages":
        page = rows.groupby("person", observed=True).cumcount() // 2
        stamps = rows.groupby([rows["person"], page], observed=True)["time"].transform("last")
        rows = rows.drop(columns="seconds").assign(time=stamps)
    else:
        rows["seconds"] /= 60
    review = volunteers(rows)
    assert review.facts["flags"]["too-fast"] == 0
    assert any("may not be seconds" in note for note in review.notes) == (clock == "minutes")
    assert clock == "minutes" or 4 < review.people["median_seconds"].median() < 10


def test_a_tie_that_more_ratings_will_not_break_goes_to_the_expert():
    review = volunteers(table(stuck="yn" * 20, turned="ny" * 20, young="yn", doubt="ymmm"))
    assert review.facts["states"]["tied"] == 3
    assert steps(review)[-2:] == ["Get more ratings for 1 task.", "Send 3 tasks to an expert."]


def test_pairs_are_not_told_to_distrust_a_majority_that_they_do_not_have():
    ratings = table(**{f"t{n}": "yy" if n % 2 else "yn" for n in range(40)})
    gold = {f"t{n}": "yes" for n in range(0, 40, 2)} | {"t1": "no"}
    assert "Do not trust the plain majority." not in steps(volunteers(ratings, gold=gold))


def test_an_answer_inside_the_gold_class_agrees_with_it():
    ratings = table(**{f"t{n}": [141, 142, 141] if n % 2 else [310, 310, 141] for n in range(40)})
    gold = {f"t{n}": 140 if n % 2 else 310 for n in range(40)}
    review = volunteers(ratings, gold=gold, legend="chile")
    assert review.people["expert_agreement"].tolist() == [1, 1, 0.5]
    assert not any(step.startswith("Decide what") for step in steps(review))
    levels = review.facts["study"]["levels"]
    assert levels[2]["accuracy"][0]["accuracy"]["estimate"] == pytest.approx(1 / 3)
