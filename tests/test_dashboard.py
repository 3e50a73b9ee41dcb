import gzip
import io
import json
import time
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from accounts import log_in
from campaigning import Player, make_campaign, truth_of
from fastapi.testclient import TestClient
from sqlalchemy import select, update

from landloom import Legend
from landloom.crowd.rules import StoppingRule
from landloom.project.campaigns import digests, tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.dashboard import live
from landloom.project.campaigns.dashboard.marks import marks_table
from landloom.project.campaigns.dashboard.progress import NOWHERE, STANDINGS, ratings_to_come
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.members import change_member
from landloom.project.store import OWNER
from landloom.server import create_app

KINDS = ["pace", "tasks", "crowd", "work-report", "test-report"]
TREE = Legend.from_records(
    [
        {"code": 1, "name": "Wood"},
        {"code": 11, "name": "Pine", "parent": 1},
        {"code": 12, "name": "Oak", "parent": 1},
        {"code": 2, "name": "Water"},
    ]
)
CYCLES = [
    {"title": "Alone"},
    {"title": "Region", "unlocks": ["background"]},
    {"title": "Colour", "unlocks": ["false-colour"]},
]


def stored(campaign, kind):
    return gzip.decompress(digests.read_digest(campaign, kind))


def digest(campaign, kind):
    digests.make_digest(campaign, kind, Ledger(campaign))
    return (
        stored(campaign, kind).decode() if "report" in kind else json.loads(stored(campaign, kind))
    )


def test_the_figures_and_the_map_say_where_every_task_stands(empty):
    campaign = make_campaign(empty, 6, uses={"gold": 2, "exam": 3}, least=2, most=2, repeat_share=0)
    split = {"work-0": 2, "work-1": 3}

    def contrary(task):
        return split.get(task.name.partition("=")[0], truth_of(task))

    Player(empty, campaign, "A").play()
    Player(empty, campaign, "B").play(choose=contrary)
    ruled = update(tables.tasks).filter_by(name="work-1=2").values(ruling=["cannot-tell"])
    empty.store.run(ruled)
    empty.campaigns.add_tasks(campaign, [NewTask("photo"), NewTask("east", 190.5, -3.25)])
    figures = digest(campaign, "tasks")
    counts = {"unrated": 2, "expert": 1, "settled": 4, "ruled": 1, "gold": 2, "open": 0, "tied": 0}
    assert figures["standings"] == counts
    assert {own["code"]: own["settled"] for own in figures["classes"]} == {1: 1, 2: 1, 3: 2}
    assert sum(own["leading"] for own in figures["classes"]) == figures["unclassifiable"] == 1
    assert (figures["least"], figures["likely"], sum(figures["confidence"])) == (4, 4, 5)
    assert not figures["calibrated"]

    ids, lon, lat = np.frombuffer(stored(campaign, "places"), "<i4").reshape(3, -1)
    states = stored(campaign, "states")
    names = dict(map(tuple, empty.store.rows(select(tables.tasks.c.id, tables.tasks.c.name))))
    classes, standings = np.frombuffer(states, "<u2", 10), states[20:30]
    drawn = zip(lon, lat, classes, map(STANDINGS.__getitem__, standings), strict=True)
    drawn = dict(zip(map(names.get, ids), drawn, strict=True))
    assert drawn["photo"] == (NOWHERE, NOWHERE, 0, "unrated")
    assert drawn["east"] == (-1_695_000_000, -32_500_000, 0, "unrated")
    assert drawn["work-2=3"] == (100_020_000, 450_000_000, 3, "settled")
    assert drawn["work-1=2"][2:] == (0, "ruled")


def test_the_ratings_to_come_are_learnt_from_the_tasks_so_far():
    random, rule = np.random.default_rng(0), StoppingRule(least=3, most=8)
    needed = np.minimum(2 + random.geometric(0.4, 20_000), 8)
    answered = np.minimum(needed, random.integers(0, 9, len(needed)))
    estimate = ratings_to_come(answered, answered < needed, rule)
    assert estimate == pytest.approx((needed - answered).sum(), rel=0.02)


def test_people_are_measured_flagged_and_advised_on_in_the_apps_words(empty):
    campaign = make_campaign(empty, 40, uses={"gold": 24}, least=5, repeat_share=0.2)
    good = [Player(empty, campaign, f"Good {n}") for n in range(4)]
    lazy = Player(empty, campaign, "<b>Lazy</b>")
    for player in good:
        player.play()
    lazy.play(choose=lambda task: 1)
    figures = digest(campaign, "crowd")
    people = {own["member"]: own for own in figures["people"]}
    best, worst = people[good[0].member.id], people[lazy.member.id]
    assert (best["gold"], best["gold_tasks"], best["flags"]) == ([1, 0.862, 1], 24, [])
    assert (worst["gold"][0], worst["flags"]) == (0.3333, ["one-answer"])
    assert 2 < figures["seconds"] < 9
    assert "Look at the work of 1 person." in [step["step"] for step in figures["steps"]]
    assert digest(campaign, "tasks")["calibrated"]
    page = digest(campaign, "work-report")
    assert "&lt;b&gt;Lazy" in page
    assert "Simulated people: 5 of 5." in page
    assert "<code>" not in page

    change_member(campaign, lazy.member.id, excluded=True)
    figures = digest(campaign, "crowd")
    assert (figures["gold"][0], figures["steps"]) == (1, [])
    assert figures["people"][-1] == worst | dict.fromkeys(["majority", "itself", "seconds"]) | {
        "flags": []
    }


@pytest.mark.parametrize(
    ("work", "settings", "answers"),
    [
        (0, {}, []),
        (5, {"kind": "game"}, [1]),
        (5, {"kind": "game", "uses": {"gold": 2}}, ["maybe", "maybe"]),
        (1, {"uses": {"gold": 1}}, [1, "cannot-tell"]),
        (3, {"seasons": ["wet", "dry"], "uses": {"gold": 2}, "legend": TREE}, [11, 12, 2]),
        (0, {"uses": {"test": 1}, "training": {"cycles": CYCLES[:2]}}, [1]),
        (0, {"uses": {"test": 2}, "training": {"cycles": CYCLES[:1]}}, ["cannot-tell", 2]),
    ],
)
def test_every_digest_copes_with_next_to_nothing(empty, work, settings, answers):
    campaign = make_campaign(empty, work, repeat_share=0, **settings)
    given = sum(
        len(Player(empty, campaign, f"P{n}").play(choose=lambda task, own=answer: own))
        for n, answer in enumerate(answers)
    )
    pace, tasks, crowd, *pages = (digest(campaign, kind) for kind in KINDS)
    assert sum(work + training for _, work, training in pace["hours"]) == given
    assert sum(tasks["standings"].values()) == work + settings.get("uses", {}).get("gold", 0)
    assert not any("--" in step["why"] or "`" in step["why"] for step in crowd["steps"])
    named = any(isinstance(answer, int) for answer in answers)
    assert ["worked out" in page for page in pages] == [named and work > 0, named and not work]
    assert not any("<code>" in page or " nan" in page for page in pages)
    assert len(marks_table(campaign)) == len(answers)


def test_the_pace_counts_new_answers_once_and_training_apart(empty):
    campaign = make_campaign(empty, uses={"test": 2}, training={"cycles": CYCLES[:1]})
    other = make_campaign(empty, name="Other")
    player, hour = Player(empty, campaign, "A"), 3_600 * 400_000
    player.now = hour + 61
    player.play(5)
    Player(empty, other, "B").play(4)
    assert digest(campaign, "pace") == {"minutes": [[hour + 60, 3, 2]], "hours": [[hour, 3, 2]]}
    player.now = hour + 130
    player.play(1)
    assert digest(campaign, "pace") == {
        "minutes": [[hour + 60, 3, 2], [hour + 120, 1, 0]],
        "hours": [[hour, 4, 2]],
    }


def test_only_what_was_asked_for_lately_is_made_and_polling_seldom_writes(empty):
    campaign = make_campaign(empty)
    assert digests.wanted_digests(campaign) == []
    assert digests.ask_for(campaign, ["crowd", "tasks"]) == {}
    assert digests.wanted_digests(campaign) == ["tasks", "crowd"]
    digest(campaign, "tasks")
    with patch.object(empty.store, "writing", side_effect=AssertionError):
        before = digests.ask_for(campaign, ["crowd", "tasks"])
    Player(empty, campaign, "A").play(1)
    digest(campaign, "tasks")
    after = digests.ask_for(campaign, [])
    assert {kind for kind in after if after[kind] > before[kind]} == {"tasks", "states"}
    empty.store.run(update(tables.digests).values(asked=time.time() - 600))
    assert digests.wanted_digests(campaign) == []


@pytest.fixture
def classroom(empty):
    """Ann mistakes oak for pine until her last cycle, Bo can never tell, and Cy only joined."""
    training = {"cycles": CYCLES, "orders": [[0, 2, 1]], "pass_mark": 0.7, "exam_size": 4}
    uses = {"test": 4, "exam": 8, "gold": 4}
    campaign = make_campaign(empty, 5, legend=TREE, uses=uses, training=training, repeat_share=0)
    ann = Player(empty, campaign, "=Ann", education="school")
    ann.play(8, choose=lambda task: {12: 11}.get(truth_of(task), truth_of(task)))
    ann.play()
    Player(empty, campaign, "Bo").play(choose=lambda task: "cannot-tell")
    Player(empty, campaign, "Cy")
    return campaign


@pytest.fixture
def client(empty):
    with TestClient(create_app(empty.folder), "http://127.0.0.1") as client:
        client.cookies.update(log_in(empty, empty.people.get(OWNER)))
        yield client


def test_a_teacher_gets_every_mark(classroom, client):
    reply = client.get(f"/api/campaigns/{classroom.id}/dashboard/marks.csv")
    table = pd.read_csv(io.BytesIO(reply.content), index_col="person", dtype=str).fillna("")
    ann, bo, cy = table.to_dict("index").values()
    assert list(table.index) == ["'=Ann", "Bo", "Cy"]
    assert [ann[f"cycle_{n}"] for n in "123"] == ["Alone", "Colour", "Region"]
    assert [ann[f"cycle_{n}_level_1"] for n in "123"] == ["1.0", "1.0", "1.0"]
    assert [ann[f"cycle_{n}_level_2"] for n in "123"] == ["0.75", "0.75", "1.0"]
    columns = "education stage cycle_3_answered exam_1 exam_2 passed tasks gold_accuracy".split()
    assert [ann[c] for c in columns] == ["school", "work", "4", "1.0", "", "True", "9", "1.0"]
    assert [bo[c] for c in columns] == ["", "failed", "4", "0.0", "0.0", "False", "0", ""]
    assert [cy[c] for c in columns] == ["", "joined", "0", "", "", "", "0", ""]
    assert (bo["cycle_1_level_1"], cy["cycle_1_level_1"]) == ("0.0", "")


def test_the_organiser_sees_stages_and_votes_and_decides_on_people(classroom, client, empty):
    base = f"/api/campaigns/{classroom.id}/dashboard"
    pulse = client.get(f"{base}/pulse").json()
    assert [pulse[key] for key in ("people", "simulated", "active", "answers")] == [3, 3, 2, 9]
    assert pulse["stages"] == {"work": 1, "failed": 1, "joined": 1}
    ann, bo, _ = client.get(f"{base}/members").json()
    task = empty.store.one(tables.tasks, "task", name="gold-1=11").id
    assert client.get(f"{base}/tasks/{task}").json()["votes"] == [{"choices": [11], "people": 1}]

    client.patch(f"{base}/members/{bo['member']}", json={"admit": True})
    client.patch(f"{base}/members/{ann['member']}", json={"excluded": True})
    assert client.get(f"{base}/pulse").json()["stages"] == {"work": 1, "joined": 1}
    shown = client.get(f"{base}/tasks/{task}").json()
    assert (shown["known"], shown["votes"], shown["latest"][0]["excluded"]) == ([11], [], True)

    other = f"/api/campaigns/{make_campaign(empty, name='Other').id}/dashboard"
    assert client.get(f"{other}/tasks/{task}").status_code == 404
    assert client.patch(f"{other}/members/{bo['member']}", json={}).status_code == 404
    assert "not been worked out" in client.get(f"{other}/crowd").json()["detail"]
    assert client.get(f"{base}/pulse", params={"want": "everything"}).status_code == 422


def test_the_trainings_report_is_sent_packed_or_plain_and_runs_no_script(classroom, client):
    page = digest(classroom, "test-report")
    assert page.index("Accuracy by cycle, at level 2") < page.index("Agreeing is not")
    assert "Sensitivity of each class" in page
    address = f"/api/campaigns/{classroom.id}/dashboard/reports/test.html"
    for encoding in ("gzip", "identity"):
        reply = client.get(address, headers={"Accept-Encoding": encoding})
        assert (reply.text, reply.headers.get("Content-Encoding", "identity")) == (page, encoding)
        assert reply.headers["Content-Security-Policy"].startswith("sandbox")


def test_someone_who_waits_for_a_cycle_is_held(empty):
    campaign = make_campaign(empty, uses={"test": 1}, training={"cycles": CYCLES, "released": 1})
    Player(empty, campaign, "A").play()
    Player(empty, campaign, "B").do("turn")
    assert live.pulse_of(campaign).stages == {"held": 1, "lesson": 1}
