import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from campaigning import CLASSES, Player, make_campaign, task_of, truth_of
from pydantic import ValidationError
from sqlalchemy import update

from landloom.errors import CampaignError, NotFoundError, StaleError
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.clerk import Clerk
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.members import change_member
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.settling import settle
from landloom.project.campaigns.turns import Answer
from landloom.project.campaigns.upkeep import Upkeep
from landloom.project.campaigns.working import BONUS_EVERY


def players(project, campaign, count, skill=1.0):
    return [Player(project, campaign, f"Simulated {n}", skill) for n in range(count)]


def first(player):
    return player.do("turn").tickets[0].ticket


def assert_places_add_up(campaign):
    """A task's count is just its answers that stand, and its leases that hold."""
    store = campaign.store
    standing = [r for r in store.where(tables.ratings) if not (r.again or r.withdrawn)]
    used = Counter(r.task_id for r in standing)
    used += Counter(lease.task_id for lease in store.rows(tables.leases.select()) if lease.holds)
    work = store.where(tables.tasks, use="work")
    assert {task.id: task.taken for task in work} == {task.id: used[task.id] for task in work}
    assert max(Counter((r.task_id, r.member_id) for r in standing).values(), default=1) == 1


def test_people_at_once_give_each_task_just_its_ratings_and_then_are_done(empty):
    campaign = make_campaign(empty, 40, kind="game", least=3)
    crowd = players(empty, campaign, 7)
    with ThreadPoolExecutor(7) as pool:
        list(pool.map(Player.play, crowd))
    assert set(settle(campaign).tasks["answered"]) == {3}
    assert {player.do("turn").stage for player in crowd} == {"finished"}
    assert_places_add_up(campaign)


def test_everyone_gets_the_same_gold_from_the_start_and_all_of_it(empty):
    campaign = make_campaign(empty, 300, kind="game", uses={"gold": 12}, gold_share=0.25)
    crowd, seen = players(empty, campaign, 3), []
    for player in crowd:
        uses = [(task.use, task.id) for _, task, _ in player.play(150)]
        seen.append({number for use, number in uses if use == "gold"})
        assert [use for use, _ in uses[:40]].count("gold") > 3
    assert seen[0] == seen[1] == seen[2]
    assert len(seen[0]) == 12


def test_nothing_in_a_turn_tells_gold_from_work(empty):
    campaign = make_campaign(empty, 30, kind="game", uses={"gold": 30}, suggestions=True)
    (player,) = players(empty, campaign, 1)
    shapes = {"gold": set(), "work": set()}
    while tickets := player.do("turn").tickets:
        ticket, task = tickets[0], task_of(campaign, tickets[0].ticket)
        assert asdict(ticket) == {
            "ticket": player.member.ticket(ticket.number),
            "number": ticket.number,
            "suggestion": truth_of(task),
        }
        receipt = player.give(ticket.ticket, truth_of(task))
        shapes[task.use].add((receipt.points, receipt.feedback))
    assert shapes["gold"] == shapes["work"] == {(1, None)}
    assert {r.suggested for r in empty.store.where(tables.ratings)} == {0, 1}


def test_suggestions_that_are_off_are_neither_sent_nor_recorded(empty):
    (player,) = players(empty, make_campaign(empty, 4), 1)
    assert player.do("turn").tickets[0].suggestion is None
    player.play()
    assert {r.suggested for r in empty.store.where(tables.ratings)} == {None}


def test_repeats_come_now_and_then_and_count_for_nobody_twice(empty):
    campaign = make_campaign(empty, 200, kind="game", repeat_share=0.15)
    (player,) = players(empty, campaign, 1)
    tasks = Counter(task.id for _, task, _ in player.play())
    assert len(tasks) == 200
    assert 8 < tasks.total() - 200 < 70
    assert set(settle(campaign).tasks["votes"]) == {1}
    assert_places_add_up(campaign)


def test_the_order_is_random_and_balanced_where_the_answer_is_expected(empty):
    tasks = [NewTask(f"{n}={1 + (n < 100)}", 0, 0, expected=1 + (n < 100)) for n in range(1000)]
    campaign = empty.campaigns.move(empty.campaigns.create(Plan(name="a"), CLASSES, tasks), "open")
    orders = [[task for _, task, _ in p.play(80)] for p in players(empty, campaign, 2)]
    assert 0.3 < np.mean([truth_of(task) == 2 for task in orders[0]]) < 0.75
    assert np.mean([a.id == b.id for a, b in zip(*orders, strict=True)]) < 0.25


def test_more_ratings_go_only_where_the_consensus_is_unsure(empty):
    campaign = make_campaign(empty, 45, least=2, most=5, repeat_share=0)
    crowd, turns = players(empty, campaign, 7), Counter()

    def choose(task):  # the first three tasks split people three ways
        turns[task.id] += 1
        return 1 + turns[task.id] % 3 if task.number <= 3 else truth_of(task)

    for _ in range(5):
        for player in crowd:
            player.play(13, choose)
        found = settle(campaign).tasks
    hard = found["name"].str.match(r"work-[012]=")
    assert set(found["answered"][~hard]) == {2}
    assert set(found["state"][~hard]) == {"settled"}
    assert set(found["answered"][hard]) == set(found["wanted"][hard]) == {5}
    assert set(found["state"][hard]) <= {"tied", "needs an expert"}
    assert (found["code"][~hard] == found["name"][~hard].str[-1].astype(int)).all()


def test_someone_far_ahead_still_gets_the_tasks_that_open_again(empty):
    campaign = make_campaign(empty, 150, kind="game", least=2, repeat_share=0)
    early, slow, late = players(empty, campaign, 3)
    assert len(early.play()) == 150
    assert early.turn.stage == "finished"
    slow.play(20, lambda task: 1 - truth_of(task))
    late.play()
    assert late.turn.stage == "waiting"
    settle(campaign)
    assert len(late.play()) == 20


def test_an_answer_sent_twice_counts_once(empty):
    (player,) = players(empty, make_campaign(empty, 20, kind="game"), 1)
    ticket = first(player)
    assert player.give(ticket, 1) == player.give(ticket, 1) == player.give(ticket, 0)
    assert [r.choices for r in empty.store.where(tables.ratings)] == [[1]]


def test_a_lease_runs_out_but_its_late_answer_is_kept(empty):
    campaign = make_campaign(empty, 1, least=1, lease_minutes=10)
    away, other = players(empty, campaign, 2)
    ticket = first(away)
    assert other.do("turn").stage == "waiting"
    away.now = other.now = time.time() + 601
    assert len(other.play()) == 1
    assert away.do("turn").tickets == []
    away.give(ticket, 2)
    assert len(empty.store.where(tables.ratings)) == 2
    assert_places_add_up(campaign)


def test_an_old_and_a_new_ticket_for_one_task_make_one_vote(empty):
    campaign = make_campaign(empty, 1, lease_minutes=1)
    (player,) = players(empty, campaign, 1)
    old, player.now = first(player), time.time() + 61
    new = first(player)
    assert new != old
    player.give(old, 1), player.give(new, 2)
    assert settle(campaign).tasks[["code", "votes"]].to_numpy().tolist() == [[1, 1]]
    assert_places_add_up(campaign)


def test_only_what_was_given_can_be_answered_and_only_in_the_legend(empty):
    campaign = make_campaign(empty, 9)
    one, other = players(empty, campaign, 2)
    ticket = first(one)
    for foreign in (ticket, other.member.ticket(1), 1):
        with pytest.raises(NotFoundError, match="not given to you"):
            other.give(foreign, 1)
    for choices, message in (((9,), "not in the campaign's legend"), ((1, 1), "has 1 choice")):
        with pytest.raises(CampaignError, match=message):
            one.give(ticket, *choices)
    assert empty.store.where(tables.ratings) == []


def test_a_pause_keeps_answers_that_are_under_way_and_closing_ends_all(empty):
    campaign = make_campaign(empty, 9)
    (player,) = players(empty, campaign, 1)
    one, two = (own.ticket for own in player.do("turn").tickets)
    empty.campaigns.move(campaign, "paused")
    assert player.give(one, 1).turn.stage == "paused"
    empty.campaigns.move(campaign, "closed")
    assert player.give(one, 1).turn.stage == "closed"
    with pytest.raises(StaleError, match="closed"):
        player.give(two, 1)
    with pytest.raises(CampaignError, match="Only a draft"):
        empty.campaigns.remove(campaign)


def test_a_preview_leaves_nothing_behind(empty):
    campaign = make_campaign(empty, 9, kind="game", uses={"gold": 3}, open=False)
    with pytest.raises(NotFoundError):
        Player(empty, campaign, "Simulated early").do("turn")
    organiser = Player(empty, campaign, "Simulated organiser", role="organiser")
    organiser.play(8)
    stale = first(organiser)
    empty.campaigns.move(campaign, "open")
    assert {(t.taken, str(t.tally)) for t in empty.store.where(tables.tasks)} == {(0, "{}")}
    turn = organiser.do("turn")
    assert (turn.points, turn.done, turn.tickets[0].number) == (0, 0, 1)
    with pytest.raises(NotFoundError):
        organiser.give(stale, 1)


def test_points_follow_the_crowd_as_in_the_study_also_on_gold(empty):
    campaign = make_campaign(empty, 0, kind="game", uses={"gold": 1})  # whose answer is no
    answers = [1, 1, 1, 1, "maybe", 0, 0, 0]
    crowd = players(empty, campaign, len(answers))
    points = [p.give(first(p), answer).points for p, answer in zip(crowd, answers, strict=True)]
    assert points == [1, 1, 1, 1, 0, -1, -1, 1]  # 4 of 5 is still 80%, and 4 of 6 is not


@pytest.mark.parametrize(("gold", "skill", "bonus"), [(20, 1, 40), (20, 0, 0), (4, 1, 0)])
def test_the_bonus_comes_at_set_counts_and_never_for_few_tasks(empty, gold, skill, bonus):
    settings = {"kind": "game", "uses": {"gold": gold}, "repeat_share": 0}
    (player,) = players(empty, make_campaign(empty, BONUS_EVERY - gold, **settings), 1, skill)
    receipts = [receipt for *_, receipt in player.play()]
    assert [r.bonus for r in receipts] == [0] * (BONUS_EVERY - 1) + [bonus]
    assert player.turn.points == player.turn.week_points == BONUS_EVERY + bonus
    last = empty.store.where(tables.ratings)[-1].ticket
    assert player.give(last, 1).bonus == bonus
    with pytest.raises(StaleError):
        player.do("undo", last)


def test_a_week_ends_on_friday_at_midnight_where_the_campaign_is():
    plan, zone = Plan(name="a", timezone="America/Santiago"), ZoneInfo("America/Santiago")
    midnight = datetime(2026, 5, 9, tzinfo=zone).timestamp()
    assert [plan.week_of(midnight - 1), plan.week_of(midnight)] == ["2026-05-02", "2026-05-09"]
    with pytest.raises(ValidationError, match="no time zone"):
        Plan(name="a", timezone="../Chile")


def test_undo_brings_a_task_back_at_the_desk(empty):
    campaign = make_campaign(empty, 9, least=1)
    (player,) = players(empty, campaign, 1)
    player.give(older := first(player), 1)
    task = task_of(campaign, ticket := first(player))
    player.give(ticket, 1)
    with pytest.raises(StaleError):
        player.do("undo", older)
    turn = player.do("undo", ticket)
    assert (task_of(campaign, turn.tickets[0].ticket).id, turn.done) == (task.id, 1)
    player.give(turn.tickets[0].ticket, 3)
    assert settle(campaign).tasks.loc[task.id, ["code", "votes"]].tolist() == [3, 1]
    assert_places_add_up(campaign)


def test_undoing_has_a_limit(empty, monkeypatch):
    monkeypatch.setattr("landloom.project.campaigns.working.MOST_UNDONE", 2)
    (player,) = players(empty, make_campaign(empty), 1)
    for _ in range(3):
        player.give(ticket := first(player), 1)
        player.do("undo", ticket)
    player.give(ticket := first(player), 1)
    with pytest.raises(StaleError, match="as many"):
        player.do("undo", ticket)


def test_undo_in_the_game_wins_nothing_and_passes_the_task_on(empty):
    campaign = make_campaign(empty, 1, kind="game", least=2)
    one, two, three = players(empty, campaign, 3)
    one.give(first(one), 1)
    lost = first(two)
    assert two.give(lost, 0).points == -1
    turn = two.do("undo", lost)
    assert (turn.points, turn.tickets) == (-1, [])
    three.give(won := first(three), 1)
    assert three.do("undo", won).points == 0
    assert_places_add_up(campaign)


def test_haste_is_kept_and_told_and_a_long_sitting_brings_a_nudge(empty):
    (player,) = players(empty, make_campaign(empty, 30, rest_minutes=10), 1)
    turns, player.now = [], time.time()
    for pause, seconds in [(100, 0.5)] * 5 + [(100, 9)] * 3 + [(400, 9)]:
        player.now += pause
        turns.append(player.give(first(player), 1, seconds=seconds).turn)
    assert [turn.hasty for turn in turns] == [False] * 4 + [True] + [False] * 4
    assert [turn.rest for turn in turns] == [False] * 7 + [True, False]
    assert len(empty.store.where(tables.ratings)) == 9


def test_someone_who_is_left_out_is_replaced(empty):
    campaign = make_campaign(empty, 12, least=2, repeat_share=0)
    good, bad, next_one = players(empty, campaign, 3)
    good.play(), bad.play(choose=lambda _: 1)
    change_member(campaign, bad.member.id, excluded=True)
    settle(campaign)
    assert bad.do("turn").stage == "excluded"
    assert len(next_one.play()) == 12
    assert set(settle(campaign).tasks["votes"]) == {2}


def test_seasons_combine_and_a_ruling_decides_without_becoming_gold(empty):
    campaign = make_campaign(empty, 9, seasons=["wet", "dry"], priority="wettest", repeat_share=0)
    for player in players(empty, campaign, 3):
        while tickets := player.do("turn").tickets:
            player.give(tickets[0].ticket, truth_of(task_of(campaign, tickets[0].ticket)), 1)
    for number, ruling in ((1, [1, 3]), (2, ["cannot-tell", "cannot-tell"])):
        empty.store.run(update(tables.tasks).filter_by(number=number).values(ruling=ruling))
    assert settle(campaign).seasons["votes"].tolist() == [3] * 18
    stored = sorted(empty.store.where(tables.tasks), key=lambda task: task.number)
    assert [task.code for task in stored] == [3, None, 3, 1, 2, 3, 1, 2, 3]
    assert {task.state for task in stored} == {"settled"}
    assert (Ledger(campaign).read().gold < 0).all()


def test_a_ledger_that_is_kept_reads_as_a_new_one_does(empty):
    campaign, other = make_campaign(empty, 20, uses={"gold": 4}), make_campaign(empty, name="b")
    kept, crowd = Ledger(campaign), players(empty, campaign, 3, 0.7)
    assert len(kept.read()) == 0
    for player in [*crowd, Player(empty, other, "Simulated elsewhere")]:
        player.play(9)
        player.give(ticket := first(player), "cannot-tell", confidence=2)
        kept.read()
        player.do("undo", ticket)
    assert len(kept.read()) == 27
    assert kept.read().rows.equals(Ledger(campaign).read().rows)


def test_upkeep_redoes_only_the_campaign_that_changed_and_frees_leases(empty, monkeypatch):
    busy, _ = make_campaign(empty, 2, least=1), make_campaign(empty, name="Idle")
    (player,), settled = players(empty, busy, 1), []

    def noting(campaign, ledger, **_):
        settled.append(campaign.id)
        return settle(campaign, ledger)

    monkeypatch.setattr("landloom.project.campaigns.upkeep.settle", noting)
    (upkeep := Upkeep(empty.store)).go_round()
    player.now = time.time() - 3_600
    player.play(1)
    upkeep.go_round(), upkeep.go_round()
    assert settled == [1, 2, 1]
    assert sorted(t.taken for t in empty.store.where(tables.tasks, campaign_id=1)) == [0, 1]


def test_what_answers_depend_on_cannot_change_once_open(empty):
    campaign = make_campaign(empty)
    with pytest.raises(CampaignError, match="suggestions cannot change"):
        empty.campaigns.change(campaign, campaign.plan.model_copy(update={"suggestions": True}))
    with pytest.raises(ValidationError, match="blind"):
        Plan(name="a", validation=True, suggestions=True)
    with pytest.raises(CampaignError, match="already"):
        make_campaign(empty, name="TRIAL")


def test_visits_in_one_batch_come_out_as_they_would_one_by_one(empty):
    campaign = make_campaign(empty, 1, kind="game", least=4, uses={"gold": 1})
    crowd, clerk = players(empty, campaign, 4), Clerk(empty.store, empty.campaigns)
    tickets = [
        {task_of(campaign, own.ticket).use: own.ticket for own in player.do("turn").tickets}
        for player in crowd
    ]
    plays = [(0, "work", 1), (1, "work", 0), (1, "work", 1), (2, "work", 7), (1, "gold", 0)]
    plays += [(3, "work", 0), (2, "work", 1)]

    def send(who, use, choice):
        answer = Answer(ticket=tickets[who][use], choices=[choice])
        return clerk.submit(1, crowd[who].person, lambda visit: visit.answer(answer), answer.ticket)

    with empty.store.writing():  # so that they wait together, behind a first one
        waiting = clerk.submit(1, crowd[0].person, lambda visit: visit.turn())
        while not waiting.running():
            time.sleep(0.001)
        futures = [send(*play) for play in plays]
    clerk.close()
    assert isinstance(futures.pop(3).exception(), CampaignError)
    assert [future.result().points for future in futures] == [1, -1, -1, 1, 1, 1]
    assert [len(future.result().turn.tickets) for future in futures] == [1, 1, 1, 0, 1, 1]
    assert empty.store.where(tables.tasks, use="work")[0].tally == {"0": 2, "1": 2}
    assert crowd[1].do("turn").done == 2
    assert_places_add_up(campaign)
