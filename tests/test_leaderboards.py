import hashlib
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from accounts import log_in
from campaigning import Player, make_campaign
from fastapi.testclient import TestClient
from sqlalchemy import event, update
from sqlalchemy.engine import Engine

from landloom.errors import LandloomError
from landloom.project.campaigns import leaderboards, tables
from landloom.project.campaigns.leaderboards import (
    draw_prizes,
    drawing_order,
    read_leaderboard,
    week_end,
)
from landloom.project.campaigns.lessons import lessons_read
from landloom.project.campaigns.members import change_member, enrol
from landloom.project.campaigns.plan import Plan
from landloom.project.store import OWNER
from landloom.server import create_app

FIRST, SECOND, THIRD = "2026-03-07", "2026-03-14", "2026-03-21"
NOW = datetime.fromisoformat("2026-03-23T12:00Z").timestamp()


@pytest.fixture
def game(empty):
    return make_campaign(empty, kind="game")


def scorer(project, campaign, name, points, role="volunteer", simulated=False):
    person = project.people.add(name, role, simulated=simulated)
    change = update(tables.members).filter_by(id=enrol(campaign, person.id).id)
    project.store.run(change.values(progress={"points": points}))
    return person


@pytest.fixture
def players(empty, game):
    points = {
        "Ana": {FIRST: 9, SECOND: 4, THIRD: 1},
        "Ben": {FIRST: 7, SECOND: 0},
        "Cy": {FIRST: 5, SECOND: -2, THIRD: 6},
        "Di": {FIRST: 5, THIRD: 6},
        "Ed": {FIRST: 4},
        "Flo": {},
    }
    return [scorer(empty, game, name, own, simulated=name == "Di") for name, own in points.items()]


def listed(rows):
    return [(row.rank, row.name, row.points) for row in rows]


def test_ties_share_a_rank_and_only_volunteers_who_count_are_ranked(empty, game, players):
    expert = scorer(empty, game, "Expert", {THIRD: 99}, "expert")
    cheat = scorer(empty, game, "Cheat", {FIRST: 99, THIRD: 99})
    change_member(game, enrol(game, cheat.id).id, excluded=True)
    board = read_leaderboard(game, players[0], NOW)
    assert listed(board.week.rows) == [(1, "Cy", 6), (1, "Di", 6), (3, "Ana", 1)]
    assert [(row.own, row.simulated) for row in board.week.rows] == [(0, 0), (0, 1), (1, 0)]
    assert [row.points for row in board.overall.rows] == [14, 11, 9, 7, 4]
    for reader in (expert, cheat):
        assert listed(read_leaderboard(game, reader, NOW).week.rows) == listed(board.week.rows)


def test_the_archive_has_finished_weeks_with_ties_and_no_place_without_points(empty, game, players):
    archive = read_leaderboard(game, players[0], NOW).archive
    assert [(podium.week, listed(podium.rows)) for podium in archive] == [
        (SECOND, [(1, "Ana", 4)]),
        (FIRST, [(1, "Ana", 9), (2, "Ben", 7), (3, "Cy", 5), (3, "Di", 5)]),
    ]
    closed = read_leaderboard(empty.campaigns.move(game, "closed"), players[0], NOW)
    assert (closed.archive[0].week, closed.ends) == (THIRD, None)


def test_a_long_board_ends_with_the_readers_row_and_is_read_once_for_all(empty, game):
    with empty.store.writing():
        people = [scorer(empty, game, f"P{n}", {THIRD: 100 - n // 2}) for n in range(60)]
    board, queries = read_leaderboard(game, people[45], NOW), []
    assert (len(board.week.rows), board.week.players) == (21, 60)
    assert listed(board.week.rows[-2:]) == [(19, "P19", 91), (45, "P45", 78)]

    def note(*arguments):
        queries.append(arguments[2])

    event.listen(Engine, "before_cursor_execute", note)
    try:
        assert len(read_leaderboard(game, people[3], NOW + 1).week.rows) == 20
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert len(queries) == 1
    assert "members.person_id =" in queries[0]


def test_own_points_show_at_once_and_others_within_seconds(empty, game, players):
    assert read_leaderboard(game, players[0], NOW).week.players == 3
    late = scorer(empty, game, "Late", {THIRD: 50})
    assert listed(read_leaderboard(game, late, NOW + 1).week.rows)[0] == (1, "Late", 50)
    assert read_leaderboard(game, players[0], NOW + 1).week.players == 3
    assert read_leaderboard(game, players[0], NOW + leaderboards.FRESH).week.players == 4


@pytest.mark.parametrize(
    ("zone", "saturday", "hours"),
    [
        ("UTC", "2026-03-07", 168),
        ("America/New_York", "2026-03-07", 167),
        ("Europe/Paris", "2026-10-24", 169),
        ("America/Santiago", "2025-09-06", 167),
        ("Australia/Lord_Howe", "2025-10-04", 167.5),
        ("Asia/Gaza", "2020-03-21", 168),  # the clocks skip the very midnight that ends it
    ],
)
def test_a_week_ends_on_friday_at_local_midnight(zone, saturday, hours):
    plan = Plan(name="Game", kind="game", timezone=zone)
    began = datetime.fromisoformat(saturday).replace(tzinfo=ZoneInfo(zone)).timestamp()
    ends = week_end(plan, began)
    assert (ends - began) / 3600 == hours
    assert plan.week_of(ends - 1) == saturday != plan.week_of(ends)
    assert week_end(plan, ends - 1) == ends


def test_points_that_are_played_fall_either_side_of_midnight_after_the_clocks_change(empty):
    game = make_campaign(empty, kind="game", timezone="America/New_York")
    player = Player(empty, game, "Ana")
    midnight = datetime.fromisoformat("2026-03-14T04:00Z").timestamp()  # a week before, 05:00
    player.now = midnight - 1
    player.play(3)
    assert read_leaderboard(game, player.person, midnight - 1).ends == midnight
    player.now = midnight
    player.play(2)
    board = read_leaderboard(game, player.person, midnight)
    assert [listed(own.rows) for own in (board.week, board.overall, *board.archive)] == [
        [(1, "Ana", 2)],
        [(1, "Ana", 5)],
        [(1, "Ana", 3)],
    ]


def test_a_draw_follows_the_stated_method_and_is_kept_as_it_was(empty, game, players):
    game = draw_prizes(empty.campaigns, game, " lotería 7 ", 4, NOW)
    change_member(game, enrol(game, players[1].id).id, excluded=True)
    (draw,) = read_leaderboard(game, players[0], NOW).draws
    assert [entry.name for entry in draw.entries] == ["Ana", "Ben", "Cy", "Di", "Ana"]
    lots = {n: hashlib.sha256(f"lotería 7:{n}".encode()).hexdigest() for n in range(1, 6)}
    del lots[max(1, 5, key=lots.get)]  # Ana's worse one
    assert (draw.seed, draw.winners) == ("lotería 7", sorted(lots, key=lots.get))
    assert "Ana" not in str(game.origin)  # or anonymising her would miss it


def test_chances_go_by_entries():
    winners = Counter(drawing_order(str(seed), "aaabbc")[0] for seed in range(6_000))
    assert all(900 < count < 1_100 for count in winners.values())
    assert len(winners) == 6


def test_every_other_draw_stays_on_show(empty, game, players, monkeypatch):
    monkeypatch.setattr(leaderboards, "MOST_DRAWS", 2)
    for seed in ("a", "a", "b"):
        drawn = draw_prizes(empty.campaigns, game, seed, 1, NOW)
    assert [draw.seed for draw in read_leaderboard(drawn, players[0], NOW).draws] == ["b", "a"]
    with pytest.raises(LandloomError, match="at most 2 draws"):
        draw_prizes(empty.campaigns, game, "c", 1, NOW)


def test_a_draw_that_cannot_be_made_says_why_and_stores_nothing(empty, game, players):
    for seed, prizes, now, message in [
        (" ", 1, NOW, "one line of 1 to 200"),
        ("a\ud800", 1, NOW, "one line of 1 to 200"),
        ("a", 0, NOW, "prizes must be from 1"),
        ("a", 5, NOW, "at most 4 prizes"),
        ("a", 1, NOW - 14 * 86_400, "No finished week"),
    ]:
        with pytest.raises(LandloomError, match=message):
            draw_prizes(empty.campaigns, game, seed, prizes, now)
    assert empty.campaigns.get(game.id).revision == game.revision


def test_members_read_the_board_and_only_organisers_draw(empty, game, players):
    desk, path = make_campaign(empty, name="Desk"), f"/api/campaigns/{game.id}"
    with TestClient(create_app(empty.folder), "http://127.0.0.1") as client:
        client.cookies = log_in(empty, empty.people.add("Stranger"))
        assert client.get(f"{path}/board").status_code == 404
        client.cookies = log_in(empty, players[0])
        assert client.post(f"{path}/draws", json={"seed": "mine"}).status_code == 403
        client.cookies = log_in(empty, empty.people.get(OWNER))
        assert "not a game" in client.get(f"/api/campaigns/{desk.id}/board").json()["detail"]
        assert client.post(f"{path}/draws", json={"seed": "7", "prizes": 2}).is_success
        client.cookies = log_in(empty, players[0])
        (draw,) = client.get(f"{path}/board").json()["draws"]
        assert (draw["seed"], len(draw["winners"])) == ("7", 2)


def test_lessons_can_be_read_again_but_not_ahead(empty):
    cycles = [{"title": title} for title in "abc"]
    training = {"cycles": cycles, "orders": [[2, 0, 1]]}
    campaign = make_campaign(empty, uses={"test": 2}, training=training)
    player, read = Player(empty, campaign, "Ana"), []
    for answers in (0, 1, 1, 1, 9):
        player.play(answers)
        read.append("".join(own.title for own in lessons_read(campaign, player.person)))
    assert read == ["", "c", "c", "ca", "cab"]
    assert lessons_read(campaign, empty.people.get(OWNER)) == []
