import json

import numpy as np
import pandas as pd
import pytest
from crowds import table
from hypothesis import given
from hypothesis import strategies as st

from landloom import LandloomError, consensus
from landloom.crowd import Crowd, StoppingRule, game_points, plan_campaign, simulate_crowd

METHODS = ["skill", "majority", "dawid-skene"]


def scored(ratings, truth, gold=None, **options):
    labels = consensus(ratings, gold=gold, **options).labels.query("not gold")
    known = labels["task"].astype(int).map(truth.set_index("task")["label"])
    return labels.assign(right=labels["label"] == known)[known.notna()]


@pytest.fixture(scope="module")
def benchmarks(data):
    folder = data / "crowd/benchmarks"
    peers = pd.read_csv(folder / "peers.csv", index_col=0)
    return [
        (own, *(pd.read_csv(folder / name / f"{kind}.csv") for kind in ("ratings", "truth")))
        for name, own in peers.iterrows()
    ]


def test_the_default_beats_the_best_peer_and_never_falls_far_below_the_majority(benchmarks):
    ours = np.array([scored(ratings, truth)["right"].mean() for _, ratings, truth in benchmarks])
    assert ours.mean() > 0.851
    assert (ours > [peers["majority"] - 0.015 for peers, _, _ in benchmarks]).all()


def test_with_fifty_gold_tasks_confidence_means_what_it_says(benchmarks):
    labels = [
        scored(ratings, truth, truth.sample(50, random_state=0)) for _, ratings, truth in benchmarks
    ]
    assert (
        np.nanmean([own.query("confidence >= 0.9")["right"].astype(float).mean() for own in labels])
        > 0.88
    )
    assert np.mean(
        [own["confidence"].mean() - own["right"].mean() for own in labels]
    ) == pytest.approx(0, abs=0.04)


def test_the_stopping_rule_matches_the_majority_of_all_with_under_half_the_ratings(benchmarks):
    rule, results = StoppingRule(), []
    for peers, ratings, truth in (
        own for own in benchmarks if own[0]["ratings"] >= 10 * own[0]["tasks"]
    ):
        ratings = ratings.sample(frac=1, random_state=0)
        turn = ratings.groupby("task").cumcount()
        shown = turn < rule.least
        for _ in range(rule.most):
            labels = consensus(ratings[shown]).labels
            wanted = labels["task"][
                rule.wants_rating(labels["confidence"], labels["votes"])
            ].astype(int)
            shown |= ratings["task"].isin(wanted) & (
                turn == shown.groupby(ratings["task"]).transform("sum")
            )
        results.append(
            (scored(ratings[shown], truth)["right"].mean() - peers["majority"], shown.mean())
        )
    gain, used = np.mean(results, axis=0)
    assert gain >= 0
    assert used < 0.5


def test_gold_corrects_a_crowd_that_is_wrong_together():
    made = simulate_crowd(
        2_000, 12, Crowd(shared_error=0.5, keen=0.3, activity=0.5), gold=60, seed=3
    )
    gold = made.truth[:60]
    majority, ours = (
        scored(made.ratings, made.truth, gold, method=m)["right"] for m in ("majority", "skill")
    )
    assert scored(made.ratings, made.truth)["right"].mean() < majority.mean() + 0.02 < 0.8
    assert ours[~majority].mean() > 0.6
    assert ours.mean() > majority.mean() + 0.07


def test_a_few_gold_tasks_show_that_the_minority_of_a_small_group_is_right():
    kinds = ["yyyyy", "nnnnn", "yyyyn"]  # four of five take pasture for cropland
    ratings = table(**{f"t{n}": kinds[n % 3] for n in range(90)})
    labels = consensus(ratings, gold={f"t{n}": "no" if n % 3 else "yes" for n in range(15)}).labels
    assert labels["label"].tolist() == ["yes", "no", "no"] * 30


def test_without_gold_the_output_says_that_it_is_uncalibrated(command, tmp_path):
    command("simulate", "-o", "r.csv", "--truth", "t.csv", "--tasks", 80, "--classes", "crop,other")
    plain = command("consensus", "r.csv", "-o", "plain.csv")
    assert "uncalibrated" in plain.stderr
    assert not pd.read_csv(tmp_path / "plain.csv")["calibrated"].any()
    assert list(pd.read_csv(tmp_path / "plain.csv"))[:4] == ["task", "label", "confidence", "state"]
    facts = json.loads(
        command("consensus", "r.csv", "--gold", "t.csv", "-o", "gold.csv", "--json").stdout
    )
    assert (facts["calibrated"], facts["states"]["settled"]) == (True, 80)
    assert "exists" in command("consensus", "r.csv", "-o", "plain.csv").stderr


def test_majority_consistency_and_states():
    ratings = table(clear="y" * 24 + "n" * 8, tie="ynm", lone="ym", doubt="mm?y", none="m?")
    labels = consensus(ratings, method="majority").labels.set_index("task")
    assert labels["consistency"].tolist() == pytest.approx([0.75, 0.5, 1, 1, np.nan], nan_ok=True)
    assert labels["state"].tolist() == [
        "settled",
        "tied",
        "needs more ratings",
        "needs an expert",
        "needs more ratings",
    ]
    assert labels.loc["doubt", ["votes", "maybe", "cannot_tell"]].tolist() == [1, 2, 1]
    assert labels["label"].isna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("repeats", "share"), [("shared", 2.25 / 3), ("each", 3 / 6), ("first", 2 / 3), ("last", 1)]
)
def test_repeating_an_answer_does_not_outvote_others(repeats, share):
    ratings = pd.concat([table(t="ynn"), table(t="y"), table(t="y"), table(t="n")])
    labels = consensus(ratings, method="majority", repeats=repeats).labels
    assert labels["consistency"][0] == pytest.approx(share, abs=1e-4)


@pytest.mark.parametrize("method", ["skill", "majority"])
def test_people_who_agree_only_on_the_parent_get_the_parent(method):
    easy = {f"t{n}": [code] * 6 for n, code in enumerate([141, 142, 110, 310, 610] * 6)}
    ratings = table(orchard=[141, 142] * 3, crop=[141, 142, 110, 110, 120, 130], **easy)
    labels = consensus(ratings, legend="chile", method=method).labels
    assert labels[["label", "level", "name", "state"]][:3].to_numpy().tolist() == [
        [140, 2, "Orchards", "settled"],
        [100, 1, "Croplands", "settled"],
        [141, 3, "Woody orchards", "settled"],
    ]
    assert (
        consensus(ratings, legend="chile", method=method, level=1).labels["consistency"].eq(1).all()
    )


def test_a_prior_helps_but_never_touches_validation_points():
    made = simulate_crowd(600, 2, classes=["a", "b"], seed=1)
    is_a = (made.truth["label"] == "a") ^ (np.random.default_rng(0).random(600) < 0.1)
    prior = pd.DataFrame(
        {"task": made.truth["task"], "p_a": 0.1 + 0.8 * is_a, "p_b": 0.9 - 0.8 * is_a}
    )
    with pytest.raises(LandloomError, match="--validation"):
        consensus(made.ratings, prior=prior)
    plain, helped = (
        scored(made.ratings, made.truth, made.truth[-30:], **options)
        for options in ({}, {"prior": prior, "validation": range(1, 201)})
    )
    held = plain["task"].astype(int) <= 200
    pd.testing.assert_frame_equal(plain[held], helped[held])
    assert helped["right"][~held].mean() > plain["right"][~held].mean() + 0.08
    short = pd.DataFrame(
        {"task": prior["task"], "label": np.where(is_a, "a", "b"), "confidence": 0.9}
    )
    same = scored(
        made.ratings.assign(validation=made.ratings["task"] <= 200),
        made.truth,
        made.truth[-30:],
        prior=short,
    )
    pd.testing.assert_frame_equal(same, helped, atol=2e-4)


@pytest.mark.parametrize(
    ("priority", "expected"),
    [
        ("greenest", ["Rice", "Forest"]),
        ("wettest", ["Open water", "Forest"]),
        ("bare soil, rice", ["Rice", "Bare soil"]),
    ],
)
def test_seasons_combine_by_priority(priority, expected):
    wet, dry = (
        table(p=["Open water"] * 3, q=["Forest"] * 3),
        table(p=["Rice"] * 3, q=["Bare soil"] * 2 + ["Forest"]),
    )
    ratings = pd.concat([wet.assign(season="wet"), dry.assign(season="dry")])
    assert len(consensus(ratings).labels) == 4
    assert (
        consensus(ratings, method="majority", priority=priority).labels["label"].tolist()
        == expected
    )


def test_each_persons_last_cycle_counts():
    ratings = pd.concat([table(t="yy").assign(cycle=10), table(t="nnn").assign(cycle=9)])
    assert consensus(ratings, method="majority").labels["consistency"][0] == pytest.approx(
        2 / 3, abs=1e-4
    )
    assert consensus(ratings, cycle=9).labels["label"][0] == "no"


@given(
    st.lists(st.text("ynxm? ", min_size=1, max_size=5), max_size=8),
    st.sampled_from(METHODS),
    st.integers(0, 8),
)
def test_any_crowd_gets_sound_labels_whatever_the_order_of_its_rows(answers, method, gold):
    ratings = table(first="y", **{f"t{n}": own for n, own in enumerate(answers)})
    known = dict.fromkeys(ratings["task"].unique()[:gold], "yes") or None
    labels, again = (
        consensus(own, gold=known, method=method).labels.set_index("task").sort_index()
        for own in (ratings, ratings[::-1])
    )
    assert labels["confidence"].dropna().between(0, 1).all()
    assert (labels["label"].isna() == ((labels["votes"] == 0) & ~labels["gold"])).all()
    np.testing.assert_allclose(
        labels["confidence"], again["confidence"], atol=2e-4 if gold < 5 else 0.2
    )


@pytest.mark.parametrize(
    ("answer", "yes", "no", "points"),
    [
        ("yes", 0, 0, 1),
        ("no", 0, 0, 1),
        ("yes", 4, 1, 1),
        ("no", 4, 1, -1),
        ("no", 3, 1, 1),
        ("yes", 1, 4, -1),
        ("yes", 21, 79, 1),
        (None, 9, 0, 0),
    ],
)
def test_the_games_points(answer, yes, no, points):
    assert game_points(answer, {"yes": yes, "no": no, None: 7}) == points


def test_the_stopping_rule():
    rule = StoppingRule(0.9, least=2, most=6)
    wanted = rule.wants_rating(
        [0.99, 0.95, 0.7, 0.7, 0.7, np.nan], [1, 2, 3, 6, 2, 0], [0, 0, 0, 0, 3, 0]
    )
    assert wanted.tolist() == [True, False, True, False, False, True]


def test_the_simulated_crowd_has_the_traits_that_it_was_given():
    plain = dict.fromkeys("spread bias hard learning fatigue maybe repeats careless".split(), 0)

    def play(**traits):
        made = simulate_crowd(4_000, 5, Crowd(**plain | traits), classes=3)
        rows = made.ratings.merge(made.truth, on="task", suffixes=("", "_true"))
        done = rows.groupby("person", observed=True).cumcount()
        return rows.assign(right=rows["label"].astype(object) == rows["label_true"], done=done)

    rows = play()
    assert len(rows) == 20_000 == len(rows.drop_duplicates(["task", "person"]))
    assert rows["right"].mean() == pytest.approx(0.85, abs=0.01)
    assert np.log(rows["person"].value_counts()).std() == pytest.approx(1, abs=0.25)
    assert play(hard=1)["right"].mean() == pytest.approx(1 / 3 + (0.85 - 1 / 3) / 4, abs=0.01)
    assert play(shared_error=1).query("label_true == 1")["label"].mode()[0] == 2
    assert play(learning=2).query("done < 30")["right"].mean() < 0.6
    assert play(fatigue=2).query("done % 200 > 170")["right"].mean() < 0.55
    assert play(bias=0.3)["right"].mean() < 0.75


def test_a_plan_shows_what_more_ratings_and_gold_buy():
    plan = plan_campaign(600, Crowd(shared_error=0.4), ratings=(1, 9), gold=(0, 60))
    assert plan["work"].tolist() == [600, 3_600, 5_400, 8_400]
    assert plan["accuracy"][0] + 0.1 < plan["accuracy"][2] + 0.03 < plan["accuracy"][3]


def sure_of(label, tasks):
    return pd.DataFrame({"task": list(tasks), "label": label, "confidence": 0.99})


def test_validation_points_are_marked_in_any_usual_words_or_refused():
    ratings, prior = table(t="yn", u="yn", v="ny"), sure_of("no", "tuv")

    def held(given, **options):
        return next(n for n in consensus(given, prior=prior, **options).notes if "prior" in n)

    for yes, no in (("validation", "training"), ("sí", "no"), ("Test", "")):
        assert "2 tasks, and not for 1" in held(ratings.assign(validation=[no, yes] + [no] * 4))
    listed = pd.DataFrame({"task": ["t", "u"], "validation": [True, False]})
    assert "2 tasks, and not for 1" in held(ratings, validation=listed)
    with pytest.raises(LandloomError, match="has 'later'"):
        held(ratings.assign(validation=["yes", "later"] * 3))
    with pytest.raises(LandloomError, match="no --prior"):
        consensus(ratings, validation=listed)


def test_a_prior_neither_overturns_three_people_nor_settles_what_nobody_said():
    common = {f"t{n}": "yyn" if n % 4 else "yyy" for n in range(40)}
    ratings = table(three="yyy", two="yy", other="nnn", **common)
    prior = sure_of("no", ["three", "two"])
    labels = consensus(ratings, prior=prior, validation="none", rule=StoppingRule(0.55)).labels
    assert labels["label"][:2].tolist() == ["yes", "no"]
    assert (labels["confidence"][1] > 0.55, labels["state"][1]) == (True, "needs more ratings")
    with pytest.raises(LandloomError, match="different probabilities on lines 2, 3"):
        consensus(ratings, prior=pd.concat([prior, sure_of("yes", ["two"])]), validation="none")


def test_mostly_maybe_needs_an_expert():
    ratings = table(few="yy" + "m" * 8, level="yn" + "m" * 25, split="yn" * 20, half="yyymmm")
    states = consensus(ratings, method="majority").labels["state"]
    assert states.tolist() == ["needs an expert", "needs an expert", "tied", "settled"]


@pytest.mark.parametrize("repeats", ["first", "last"])
def test_a_first_or_last_answer_may_be_maybe(repeats):
    labels = consensus(pd.concat([table(t="ymn"), table(t="my")]), repeats=repeats).labels
    assert labels.loc[0, ["votes", "maybe"]].tolist() == [2, 1]


def test_broad_gold_does_not_teach_that_finer_answers_are_wrong():
    ratings = table(**{f"t{n}": [141 if n % 2 else 310] * 4 for n in range(60)})
    gold = {f"t{n}": 140 if n % 2 else 310 for n in range(30)}
    found = consensus(ratings, gold=gold, legend="chile")
    assert found.labels["label"].tolist() == [310, 140] * 15 + [310, 141] * 15
    assert any("Gold is broader" in note for note in found.notes)


@pytest.mark.parametrize(
    ("wet", "dry", "greenest", "wettest"),
    [
        ("Seasonal crops", "Grass", "Seasonal crops", "Seasonal crops"),
        ("Flooded forest", "Grass", "Flooded forest", "Flooded forest"),
        ("Sea", "Riverine forest", "Riverine forest", "Sea"),
    ],
)
def test_the_rules_read_whole_names(wet, dry, greenest, wettest):
    ratings = pd.concat([table(t=[wet]).assign(season="wet"), table(t=[dry]).assign(season="dry")])
    found = [
        consensus(ratings, priority=rule).labels["label"][0] for rule in ("greenest", "wettest")
    ]
    assert found == [greenest, wettest]


def test_what_cannot_be_simulated_is_said_plainly(command):
    for classes, message in ((["maybe", "no"], "read as doubt"), (["a", "A"], "are one")):
        with pytest.raises(LandloomError, match=message):
            simulate_crowd(10, classes=classes)
    with pytest.raises(LandloomError, match="at least 20 tasks"):
        plan_campaign(1, Crowd(people=1))
    with pytest.raises(LandloomError, match="5 ratings from 1 person"):
        simulate_crowd(10, 5, Crowd(people=1))
    assert "Simulated 1,000" in command("simulate", "--people", 1, "-o", "s.csv").stdout
