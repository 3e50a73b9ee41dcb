"""The experts' queue, their rulings, and the feedback that volunteers get."""

import time

import pytest
from accounts import log_in
from campaigning import Player, make_campaign, truth_of
from expert_moves import Expert, rule, tasks_of
from fastapi.testclient import TestClient

from landloom.errors import CampaignError, ForbiddenError, NotFoundError, StaleError
from landloom.geodata.legends import read_legend
from landloom.project.campaigns.experts import sending
from landloom.project.campaigns.experts.cases import list_cases
from landloom.project.campaigns.experts.feedback import read_feedback
from landloom.project.campaigns.experts.ruling import Ruling
from landloom.project.campaigns.experts.tables import cases
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.members import skip_tickets
from landloom.project.campaigns.plan import Training
from landloom.project.campaigns.settling import settle
from landloom.server import create_app

CROP, FOREST, WATER = 1, 2, 3


def is_hard(task):
    return task.name.startswith(("work-0=", "work-1=", "work-2="))


@pytest.fixture
def trial(empty):
    """Three people cannot tell three of nine tasks, and agree on the rest."""
    campaign = make_campaign(empty, 9, uses={"gold": 6}, most=3, threshold=0.6, repeat_share=0)
    players = [Player(empty, campaign, name) for name in ("Ana", "Bo", "Cy")]
    for player in players:
        player.play(choose=lambda task: "cannot-tell" if is_hard(task) else truth_of(task))
    settle(campaign)
    return campaign, players, [Expert(empty, campaign, name) for name in ("Eva", "Fay", "Gil")]


def task_row(campaign, task):
    return tasks_of(campaign, id=task)[0]


def test_two_experts_are_steered_to_a_case_and_a_third_to_another(trial):
    campaign, _, (eva, fay, gil) = trial
    assert eva.queue() == (3, 0, 0, 0)
    first = eva.next()
    assert is_hard(task_row(campaign, first))
    assert (eva.next(), fay.next()) == (first, first)
    other = gil.next()
    assert other != first
    eva.answer(first, CROP)
    assert eva.queue() == (2, 1, 0, 0)
    assert (fay.queue(), eva.next()) == ((3, 0, 0, 0), other)
    # Once Fay has been away for long, the case that she held goes to Gil.
    gil.answer(other, CROP)
    assert gil.next() not in (first, other, None)
    gil.answer(gil.next(), CROP)
    assert gil.next() is None
    assert gil.next(time.time() + 3_600) == first
    gil.answer(first, FOREST)
    with pytest.raises(StaleError, match="Other experts"):
        fay.answer(first, CROP)


def test_nothing_of_a_case_is_shown_before_it_is_answered(trial):
    campaign, _, (eva, fay, _) = trial
    seen = eva.answer(task := eva.next(), CROP, comment="Rows")
    assert (seen.stage, seen.reason) == ("open", "undecided")
    assert [(vote.choices, vote.people) for vote in seen.votes] == [(["cannot-tell"], 3)]
    assert list_cases(campaign, fay.person, "open") == []
    for act in (lambda: fay.read(task), lambda: fay.propose(task, CROP)):
        with pytest.raises(NotFoundError, match="yet to answer"):
            act()
    assert len(eva.answer(task, WATER).opinions) == 1  # she cannot be her own second
    said = fay.answer(task, FOREST).opinions
    assert [(o.person, o.choices, o.comment) for o in said] == [
        ("Eva", [CROP], "Rows"),
        ("Fay", [FOREST], ""),
    ]


def test_agreement_settles_at_once_as_the_consensus_would_and_is_no_gold(trial):
    campaign, _, (eva, fay, _) = trial
    gold = Ledger(campaign).read().gold.tolist()
    eva.answer(task := eva.next(), WATER)
    assert fay.answer(task, WATER).how == "agreed"
    row = task_row(campaign, task)
    assert (row.ruling, row.state, row.code, row.confidence) == ([WATER], "settled", WATER, 1)
    assert eva.campaign.revision != campaign.revision
    settle(eva.campaign)
    assert task_row(campaign, task) == row
    assert Ledger(campaign).read().gold.tolist() == gold
    assert fay.queue() == (2, 0, 0, 1)


@pytest.mark.parametrize("answers", [(CROP, FOREST), ("cannot-tell", "cannot-tell")])
def test_a_dispute_is_settled_by_one_proposing_and_the_other_confirming(trial, answers):
    campaign, _, (eva, fay, _) = trial
    eva.answer(task := eva.next(), answers[0])
    assert fay.answer(task, answers[1]).stage == "disputed"
    old = eva.propose(task, CROP)
    with pytest.raises(CampaignError, match="Another expert"):
        eva.at(task).confirm(old)
    new = eva.propose(task, "cannot-tell", note="Cloud")
    with pytest.raises(StaleError, match="newer proposal"):
        fay.at(task).confirm(old)
    assert task_row(campaign, task).ruling is None
    for _ in range(2):
        fay.at(task).confirm(new)
    case, row = eva.read(task), task_row(campaign, task)
    assert (case.how, case.note, case.may_teach) == ("together", "Cloud", False)
    assert (row.ruling, row.state, row.code, row.wanted) == (["cannot-tell"], "settled", None, 0)
    with pytest.raises(CampaignError, match="unclassifiable"):
        eva.at(task).teach()
    fay.at(task).reopen()
    assert (eva.read(task).stage, task_row(campaign, task).ruling) == ("disputed", None)
    with pytest.raises(StaleError):
        fay.at(task).confirm(new)
    kinds = "answer answer proposal proposal confirmation reopening"
    assert [own.kind for own in eva.read(task).opinions] == kinds.split()


def test_only_an_organiser_settles_alone_and_only_after_answering(empty, trial):
    campaign, _, (eva, _, _) = trial
    olga, ruling = Expert(empty, campaign, "Olga", "organiser"), Ruling(choices=[FOREST])
    eva.answer(task := eva.next(), CROP)
    with pytest.raises(ForbiddenError):
        eva.at(task).settle_alone(ruling)
    with pytest.raises(NotFoundError):
        olga.at(task).settle_alone(ruling)
    olga.answer(own := eva.next(), FOREST)
    olga.at(own).settle_alone(ruling)
    assert (eva.read(own).how, task_row(campaign, own).code) == ("alone", FOREST)


def test_bad_answers_and_tasks_outside_the_queue_are_refused(empty, trial):
    campaign, _, (eva, _, _) = trial
    for choices, message in (([99], "legend"), ([CROP, CROP], "1 choice")):
        with pytest.raises(CampaignError, match=message):
            eva.answer(eva.next(), *choices)
    other = empty.campaigns.move(make_campaign(empty, 1, name="Other"), "closed")
    easy = next(task for task in tasks_of(campaign, use="work") if not is_hard(task))
    for task in (easy, tasks_of(campaign, use="gold")[0], tasks_of(other)[0]):
        with pytest.raises(NotFoundError):
            eva.answer(task.id, CROP)
    assert campaign.store.where(cases) == []


def test_seasons_are_ruled_one_by_one_and_combined_by_priority(empty):
    campaign = make_campaign(empty, 2, seasons=["dry", "wet"], priority="wettest")
    campaign = empty.campaigns.move(campaign, "closed")
    eva, fay = Expert(empty, campaign, "Eva"), Expert(empty, campaign, "Fay")
    rule(eva, fay, first := eva.next(), CROP, WATER)
    rule(eva, fay, eva.next(), FOREST, "cannot-tell")
    assert eva.read(first).how == "agreed"
    codes = {task.id: task.code for task in tasks_of(campaign)}
    assert sorted(codes.values()) == [FOREST, WATER]
    assert settle(eva.campaign).tasks["code"].to_dict() == codes


def test_a_tie_waits_until_the_crowd_is_done_with_it(empty):
    campaign = make_campaign(empty, 1, least=2, most=4)
    eva = Expert(empty, campaign, "Eva")
    for number, code in enumerate((CROP, FOREST, CROP, FOREST)):
        player = Player(empty, campaign, f"Player {number}")
        ticket = player.do("turn").tickets[0].ticket
        assert eva.next() is None
        player.give(ticket, code)
        settle(campaign)
    assert eva.answer(eva.next(), CROP).reason == "tied"


def test_a_stopped_campaign_leaves_all_that_is_unsettled_to_experts(empty):
    campaign = make_campaign(empty, 5, uses={"gold": 2}, validation=True, least=1, threshold=0.5)
    eva, fay = Expert(empty, campaign, "Eva"), Expert(empty, campaign, "Fay")
    for state, waiting in (("paused", 5), ("open", 0), ("closed", 5)):
        empty.campaigns.move(campaign, state)
        assert eva.queue()[0] == waiting
    rule(eva, fay, task := eva.next(), CROP)
    assert not eva.read(task).may_teach
    with pytest.raises(CampaignError, match="validation point"):
        eva.at(task).teach()
    # Another campaign at the same places must not teach their classes either.
    other = empty.campaigns.move(make_campaign(empty, 5, name="Other"), "paused")
    eva, fay = Expert(empty, other, "Gil"), Expert(empty, other, "Hal")
    rule(eva, fay, task := eva.next(), CROP)
    with pytest.raises(CampaignError, match="validation point"):
        eva.at(task).teach()


def test_an_organiser_sends_unsettled_broad_inconsistent_tasks_and_checks(empty):
    legend = read_legend("chile")
    with pytest.raises(CampaignError, match="draft"):
        sending.send_unsettled(make_campaign(empty, name="Draft", open=False))
    campaign = make_campaign(empty, 12, legend=legend, least=4, threshold=0.6, repeat_share=0)
    eva = Expert(empty, campaign, "Eva")
    with pytest.raises(CampaignError, match="none yet"):
        sending.send_checks(campaign)
    split = {"work-0": (100, 200, 300, 400), "work-1": (141, 142, 110, 120)}
    for number in range(4):
        Player(empty, campaign, f"Player {number}").play(
            choose=lambda task, n=number: split.get(task.name.split("=")[0], [141] * 4)[n]
        )
    settle(campaign)

    def sent():
        names = {task.id: task.name.split("=")[0] for task in tasks_of(campaign)}
        return {names[case.task_id]: case.reason for case in campaign.store.where(cases)}

    assert (sending.send_inconsistent(campaign), sending.send_broad(campaign)) == (1, 1)
    assert sent() == {"work-0": "low consistency", "work-1": "broad"}
    assert [sending.send_checks(campaign, 4) for _ in range(3)] == [4, 4, 2]
    assert (list(sent().values()).count("easy"), eva.queue()[0]) == (10, 12)
    assert sending.send_unsettled(campaign) == 0


def test_a_task_sent_as_unsettled_leaves_the_queue_if_the_crowd_settles_it(empty):
    campaign = make_campaign(empty, 6, threshold=0.6)
    eva = Expert(empty, campaign, "Eva")
    assert (sending.send_unsettled(campaign), eva.queue()[0]) == (6, 6)
    for name in "ABC":
        Player(empty, campaign, name).play()
    settle(campaign)
    assert (eva.queue()[0], eva.next()) == (0, None)


def test_feedback_reaches_those_who_rated_once_nobody_holds_the_task(empty):
    campaign = make_campaign(empty, 1, repeat_share=0)
    ana, bo, cy = (Player(empty, campaign, name) for name in ("Ana", "Bo", "Cy"))
    eva, fay = Expert(empty, campaign, "Eva"), Expert(empty, campaign, "Fay")
    ana.give(own := ana.do("turn").tickets[0].ticket, FOREST)
    held = bo.do("turn").tickets[0].ticket
    sending.send_unsettled(campaign)
    rule(eva, fay, task := eva.next(), CROP, note="Look at the rows.")
    assert read_feedback(campaign, ana.person).total == 0
    assert cy.do("turn").tickets == []
    bo.give(held, CROP)
    (shown,) = read_feedback(campaign, ana.person).shown
    assert tuple(vars(shown).values()) == (own, 1, [FOREST], [CROP], False, "Look at the rows.")
    assert [one.agrees for one in read_feedback(campaign, bo.person).shown] == [True]
    assert read_feedback(campaign, cy.person).total == 0
    eva.at(task).reopen()
    assert read_feedback(campaign, ana.person).total == 0


def test_feedback_calls_a_task_what_the_desk_did_after_a_restore(empty):
    campaign = make_campaign(empty, 1)
    ana = Player(empty, campaign, "Ana")
    skip_tickets(empty.store, 1_000)
    (given,) = ana.do("turn").tickets
    ana.give(given.ticket, FOREST)
    sending.send_unsettled(campaign)
    eva, fay = Expert(empty, campaign, "Eva"), Expert(empty, campaign, "Fay")
    rule(eva, fay, eva.next(), CROP)
    assert read_feedback(campaign, ana.person).shown[0].number == given.number == 1


def test_a_settled_case_teaches_newcomers_and_can_still_be_reopened(empty):
    training = Training(pass_mark=0.5, exam_size=2, practice=3)
    campaign = make_campaign(empty, 4, uses={"exam": 4}, training=training)
    eva, fay = Expert(empty, campaign, "Eva"), Expert(empty, campaign, "Fay")
    sending.send_unsettled(campaign)
    rule(eva, fay, task := eva.next(), WATER, note="Dark")
    eva.at(task).teach()
    eva.at(task).explain("Dark in the infrared")
    assert eva.read(task).teaches
    ((stage, given, receipt),) = (ana := Player(empty, campaign, "Ana")).play(1)
    assert (stage, given.id) == ("practice", task)
    assert (receipt.feedback.gold, receipt.feedback.note) == ([WATER], "Dark in the infrared")
    eva.at(task).reopen()
    assert [stage for stage, *_ in ana.play()].count("exam") == 2
    assert (Ledger(campaign).read().gold < 0).all()


def test_the_routes_keep_volunteers_out_and_experts_blind(empty, trial):
    campaign, (ana, *_), (eva, fay, _) = trial
    app, base = create_app(empty.folder), f"/api/campaigns/{campaign.id}"
    with TestClient(app, base_url="http://127.0.0.1") as client:

        def call(who, method, path, **body):
            client.cookies = log_in(empty, who.person)
            return client.request(method, base + path, json=body or None)

        taken = call(eva, "POST", "/queue/next").json()
        assert list(taken) == ["task"]
        case = f"/cases/{taken['task']}"
        assert call(eva, "GET", case).status_code == 404
        assert call(eva, "POST", f"{case}/answer", choices=[CROP]).json()["stage"] == "open"
        assert call(fay, "GET", case).status_code == 404
        assert call(fay, "POST", f"{case}/answer", choices=[CROP]).json()["how"] == "agreed"
        assert call(eva, "PUT", f"{case}/note", note="<b>Rows</b>").status_code == 200
        for method, path in (("GET", "/queue"), ("GET", case), ("DELETE", f"{case}/ruling")):
            assert call(ana, method, path).status_code == 403
        assert call(eva, "POST", "/queue", kind="checks").status_code == 403
        assert call(eva, "GET", "/results").status_code == 403
        (shown,) = call(ana, "GET", "/feedback").json()["shown"]
    assert set(shown) == {"ticket", "number", "choices", "ruling", "agrees", "note"}
    assert (shown["ruling"], shown["agrees"], shown["note"]) == ([CROP], None, "<b>Rows</b>")
