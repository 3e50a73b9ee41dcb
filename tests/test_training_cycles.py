import time
from collections import Counter
from itertools import groupby

import pytest
from campaigning import CLASSES, Player, make_campaign, task_of, truth_of

import landloom
from landloom.errors import CampaignError, StaleError
from landloom.geodata.legends import read_legend
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.materials import MATERIALS
from landloom.project.campaigns.members import change_member, members_of
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.settling import settle
from landloom.project.campaigns.setup.checks import Checks, summary
from landloom.project.campaigns.sights import find_sight

CYCLES = [
    {"title": "Legend"},
    {"title": "Detail", "unlocks": ["high-resolution"], "practice": 2},
    {"title": "Infrared", "unlocks": ["false-colour"]},
]
POINTS = {"test": 6, "practice": 12, "exam": 8, "gold": 2}


def course(project, work=3, uses=POINTS, **training):
    return make_campaign(project, work, uses=uses, training=training, repeat_share=0)


def test_cycles_test_the_same_points_and_only_practice_tells_its_answers(empty):
    campaign = course(empty, cycles=CYCLES, pass_mark=0.75, exam_size=4, practice=3)
    done = (player := Player(empty, campaign, "Simulated")).play()
    phases = [(key, [*own]) for key, own in groupby(done, lambda d: (d[0], d[1].use == "test"))]
    assert [(stage, len(own)) for (stage, _), own in phases] == [
        *(("test", 6), ("practice", 2), ("test", 12), ("practice", 3), ("exam", 4), ("work", 5))
    ]
    tested = Counter(task.id for stage, task, _ in done if stage == "test")
    assert list(tested.values()) == [3] * 6
    for stage, task, receipt in done:
        assert task.use in ({"work", "gold"} if stage == "work" else {stage})
        assert (receipt.feedback and receipt.feedback.gold) == (
            task.gold if stage == "practice" else None
        )
    assert player.turn.marks == [1]
    assert settle(campaign).tasks["answered"].tolist() == [1] * 5


def test_random_groups_are_even_and_unlock_materials_in_their_own_order(empty):
    campaign = course(empty, cycles=CYCLES, orders=[[0, 1, 2], [0, 2, 1]])
    second = Counter()
    for number in range(6):
        player = Player(empty, campaign, f"Simulated {number}")
        assert player.play(6)[0][2].turn.materials == []
        assert (player.turn.stage, player.turn.materials) == ("lesson", [])
        turn = player.do("read_lesson", 1)
        assert player.do("read_lesson", 1) == turn
        sight = find_sight(campaign, player.person, turn.tickets[0].ticket)
        assert sight.materials == turn.materials == turn.lesson.unlocks
        second.update(turn.materials)
    assert second == {"high-resolution": 3, "false-colour": 3}
    player.play()
    assert player.turn.materials == list(MATERIALS)


def test_the_study_finds_the_material_that_helps_whenever_it_comes(empty):
    campaign = course(empty, 0, {"test": 9}, cycles=CYCLES, orders=[[0, 1, 2], [0, 2, 1]])
    for number in range(4):
        player = Player(empty, campaign, f"Simulated {number}")

        def choose(task, player=player):  # water is seen only in false colour
            blind = "false-colour" not in player.do("turn").materials
            return 2 if blind and truth_of(task) == 3 else truth_of(task)

        player.play(choose=choose)
    study = landloom.volunteers(Ledger(campaign, "test").read()).facts["study"]
    gains = {
        (own["name"], own["material"]): own["gain"]["estimate"] for own in study["sensitivity"]
    }
    assert gains.pop(("water", "false-colour")) == 1
    assert set(gains.values()) == {0}


def test_practice_goes_to_the_weak_class(empty):
    cycles = [{"title": "Test"}, {"title": "Practice", "practice": 9}]
    campaign, shown = course(empty, 0, {"test": 9, "practice": 60}, cycles=cycles), Counter()
    for number in range(3):
        done = Player(empty, campaign, f"Simulated {number}").play(
            18, lambda t: min(truth_of(t), 2)
        )
        shown.update(truth_of(task) for stage, task, _ in done if stage == "practice")
    assert shown[3] >= 20
    assert shown.total() == 27


def test_each_exam_is_on_unseen_points_until_none_are_left(empty):
    campaign = course(empty, pass_mark=0.7, exam_size=4, practice=1)
    done = (player := Player(empty, campaign, "Simulated", skill=0)).play()
    assert len({task.id for stage, task, _ in done if stage == "exam"}) == 8
    assert (len(done), player.turn.stage, player.turn.marks) == (10, "failed", [0, 0])
    change_member(campaign, player.member.id, admit=True)
    assert player.do("turn").stage == "work"


def test_a_finished_exam_and_practice_cannot_be_undone(empty):
    campaign = course(empty, pass_mark=1, exam_size=1, practice=1)
    player = Player(empty, campaign, "Simulated")
    for stage in ("practice", "exam"):
        turn = player.do("turn")
        assert turn.stage == stage
        player.give(turn.tickets[0].ticket, "cannot-tell")
        with pytest.raises(StaleError):
            player.do("undo", turn.tickets[0].ticket)


def test_undoing_and_letting_tickets_lapse_neither_changes_nor_blocks_an_exam(empty):
    campaign = course(empty, uses={"exam": 30}, pass_mark=1, exam_size=3)
    player, shown = Player(empty, campaign, "Simulated"), set()
    for hour in range(6):
        player.now = time.time() + 3_600 * hour
        tickets = [own.ticket for own in player.do("turn").tickets]
        shown |= {task_of(campaign, ticket).id for ticket in tickets}
        player.give(tickets[0], 1)
        player.do("undo", tickets[0])
    player.now += 3_600
    assert len(shown | {task.id for _, task, _ in player.play(3)}) == 3
    assert player.turn.marks == [1]


def test_a_class_waits_for_the_next_cycle_to_be_released(empty):
    campaign = course(empty, cycles=CYCLES, released=1)
    player = Player(empty, campaign, "Simulated")
    assert (len(player.play()), player.turn.stage, player.turn.lesson) == (6, "held", None)
    assert player.do("read_lesson", 1).materials == []
    empty.campaigns.move(campaign, "paused")
    assert player.do("turn").lesson is None
    empty.campaigns.move(campaign, "open")
    training = campaign.plan.training.model_copy(update={"released": 2})
    empty.campaigns.change(campaign, campaign.plan.model_copy(update={"training": training}))
    assert (len(player.play()), player.turn.stage) == (8, "held")


def test_admitting_someone_takes_back_their_test_points(empty):
    campaign = course(empty, cycles=CYCLES)
    (player := Player(empty, campaign, "Simulated")).play(2)
    change_member(campaign, members_of(campaign)[0].id, admit=True)
    uses = {task_of(campaign, own.ticket).use for own in player.do("turn").tickets}
    assert uses <= {"work", "gold"}


@pytest.mark.parametrize(("level", "right"), [(1, True), (2, True), (3, False), (None, False)])
def test_answers_are_marked_at_a_level_as_in_the_study(empty, level, right):
    campaign = make_campaign(empty, 1, legend=read_legend("chile"), training={"level": level})
    assert campaign.is_right([140], [141]) is right
    assert campaign.is_right([141], [140])
    assert not campaign.is_right(["cannot-tell"], [141])


def test_a_course_needs_no_work_but_nothing_taught_may_lie_in_a_tested_plot(project):
    west, south, east, north = project.imagery.view(1).facts.bounds
    lon, lat = (west + east) / 2, (south + north) / 2
    plan = Plan(name="Course", materials={"imagery": 1}, training={"cycles": [{"title": "a"}]})

    def notes(degrees):
        tasks = [
            NewTask("a", lon, lat, "test", [1]),
            NewTask("b", lon, lat + degrees, "practice", [1]),
        ]
        return Checks(project.imagery, plan, CLASSES, summary(tasks)).run()

    assert notes(20 / 111_000) == []
    with pytest.raises(CampaignError, match="'b' lies in the plot of 'a'"):
        notes(10 / 111_000)
