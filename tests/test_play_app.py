"""Taking part, in Chromium. The tests share a server, and each has its own campaign."""

import re
import time

import pytest
from accounts import browser_for, log_in
from browsing import Server, assert_accessible
from campaigning import Player, make_campaign, task_of, truth_of
from play_moves import (
    PHONE,
    TOP_CARD,
    go_on,
    key,
    reach,
    read_lesson,
    ready_ticket,
    right_call,
    saved,
    swipe,
    ticket_shown,
    touch,
)
from playwright.sync_api import expect

import landloom
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.members import change_member, enrol
from landloom.project.people.sessions import Sessions
from landloom.project.store import OWNER

QUESTION = "Is there cropland in the red box?"
OTHER = {"yes": "no", "no": "yes"}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with landloom.Project.create(tmp_path_factory.mktemp("play") / "project") as project:
        server = Server(project.folder)
        yield project, server
        server.kill()


@pytest.fixture
def home(served):
    return served[0]


@pytest.fixture
def game(home, request):
    def make(work=30, **settings):
        usual = {"name": request.node.name, "kind": "game", "question": QUESTION, "repeat_share": 0}
        return make_campaign(home, work, **usual | settings)

    return make


@pytest.fixture
def join(browser, served):
    """Open the app as a new volunteer of some campaigns. A script error fails the test."""
    (project, server), pages, errors = served, [], []

    def start(*campaigns, person=None, **device):
        person = person or project.people.add(f"Volunteer {len(project.people.all())}")
        for campaign in campaigns:
            enrol(campaign, person.id)
        pages.append(page := browser_for(browser, server, project, person, **device))
        page.on("pageerror", errors.append)
        page.person = person
        return page

    yield start
    for page in pages:
        page.context.close()
    assert errors == []


def ratings(campaign):
    return campaign.store.where(tables.ratings, campaign_id=campaign.id)


def become(page, project, person):
    """Log in as someone, as another tab would."""
    cookies = log_in(project, person).items()
    page.context.add_cookies([{"name": n, "value": v, "url": page.url} for n, v in cookies])


def come_back(page):
    """As when a tab is looked at again, which need not wait for the next poll."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_the_game_by_touch_on_a_phone(home, game, join):
    campaign = game(8, least=2, rule="Any at all.\n\n<b>Pasture</b> is not.")
    Player(home, campaign, "Earlier").play()
    page = join(campaign, **PHONE)
    expect(page.get_by_role("heading", name=QUESTION)).to_be_visible()
    expect(page.locator("[data-picture=ready]")).to_have_count(8)
    assert_accessible(page)

    def follows():
        expect(page.locator(f"{TOP_CARD} b")).to_have_text("Yes")
        assert page.locator(TOP_CARD).bounding_box()["x"] > 15

    touch(page, 30, 0, before_lifting=follows)
    touch(page, 0, -150)
    given = {}
    for choose, points in ((str, "+1"), (OTHER.get, "−1"), (lambda _: "maybe", "0")):
        call = choose(right_call(page, campaign))
        given[swipe(page, call)] = {"yes": 1, "no": 0}.get(call, call)
        expect(page.locator(".award")).to_have_text(points)
    given[ready_ticket(page)] = 1
    page.get_by_role("button", name="Yes").tap()
    expect(page.get_by_label("Undo the last answer")).to_be_enabled()
    saved(page)
    assert {own.ticket: own.choices[0] for own in ratings(campaign)[8:]} == given

    for size in (PHONE["viewport"], {"width": 844, "height": 390}, {"width": 320, "height": 568}):
        page.set_viewport_size(size)
        for part in (TOP_CARD, ".calls", ".tools", ".question h2"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    scripts = page.evaluate("performance.getEntriesByType('resource').map((own) => own.name)")
    code = "".join(page.request.get(url).text() for url in scripts if url.endswith(".js"))
    assert "ol-viewport" not in code
    page.get_by_label("Rule, examples and points").tap()
    expect(page.locator("dialog .prose").nth(1)).to_have_text("<b>Pasture</b> is not.")
    assert_accessible(page)


def test_the_game_by_keyboard_to_its_bonus_and_its_end(game, join):
    campaign = game(42, uses={"gold": 10}, least=1, gold_share=0.5)
    page = join(campaign, reduced_motion="reduce")
    ready_ticket(page)
    page.keyboard.press("?")
    page.wait_for_selector("dialog[open]")
    page.keyboard.press("ArrowRight")  # the picture is covered
    page.keyboard.press("Escape")
    tickets = [key(page, right_call(page, campaign)) for _ in range(52)]
    expect(page.locator(".bonus")).to_have_text(re.compile(r"Bonus: \+(16|18|20) for agreeing"))
    reach(page, "finished")
    assert [own.ticket for own in ratings(campaign)] == tickets
    score = int(page.locator(".score").inner_text())
    page.keyboard.press("Control+z")
    expect(page.locator(".score")).to_have_text(str(score - 1))
    assert [own.ticket for own in ratings(campaign) if own.withdrawn] == tickets[-1:]
    page.get_by_role("button", name="See the leaderboard").press("Enter")
    expect(page.locator("tr.own td")).to_have_text(["1", re.compile("you"), str(score - 1)])
    assert_accessible(page)


def test_time_counts_from_when_the_picture_shows_and_haste_and_long_sittings_are_noted(game, join):
    campaign = game(rest_minutes=0.001)
    page = join(campaign)
    ready_ticket(page)
    held = []
    page.route("**/picture.jpg*", lambda route: held.append(route))
    page.add_init_script("window.clock = 0; performance.now = () => clock")
    page.reload()
    page.wait_for_selector(f"{TOP_CARD}[data-picture=loading] img", state="attached")
    page.keyboard.press("ArrowRight")
    touch(page, 150, 0)
    page.evaluate("clock = 60_000")
    held.pop().abort()
    page.get_by_role("button", name="Try again").wait_for()
    page.keyboard.press("ArrowLeft")
    page.unroute("**/picture.jpg*")
    page.get_by_role("button", name="Try again").click()
    ready_ticket(page)
    page.evaluate("clock = 62_500")
    for _ in range(6):
        key(page, "no")
    expect(page.locator("[data-alert]")).to_have_text([re.compile("break"), re.compile("quick")])
    assert [own.seconds for own in ratings(campaign)] == [2.5, 0, 0, 0, 0, 0]
    assert_accessible(page)


def test_a_picture_that_cannot_be_read_is_passed_as_maybe(home, game, join):
    campaign = game(0)
    home.campaigns.add_tasks(campaign, [NewTask("lost", picture="lost.jpg")])
    page = join(campaign)
    expect(page.get_by_text("This picture did not load")).to_be_visible()
    expect(page.get_by_role("button", name="Yes")).to_be_disabled()
    page.get_by_role("button", name="Maybe").click()
    reach(page, "finished")
    (rating,) = ratings(campaign)
    assert (rating.choices, rating.seconds) == (["maybe"], None)
    assert rating.notes["comment"] == "The picture did not load."


def test_nothing_is_lost_or_doubled_offline_or_over_a_restart_and_a_log_in(served, game, join):
    (project, server), campaign = served, game()
    page = join(campaign, **PHONE)
    expect(page.locator("[data-picture=ready]")).to_have_count(8)
    page.context.set_offline(True)
    tickets = [swipe(page, "yes") for _ in range(8)]
    expect(page.locator("[data-status=offline]")).to_contain_text("8 to send")
    expect(page.get_by_text("8 answers are kept on this device")).to_be_visible()
    assert ratings(campaign) == []
    page.context.set_offline(False)
    saved(page)

    page.route("**/answers", lambda route: (route.fetch(), route.abort()))  # the reply is lost
    tickets += [swipe(page, "no") for _ in range(2)]
    page.wait_for_selector("[data-status=offline]")
    assert len(ratings(campaign)) == 9
    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    ready_ticket(page)
    saved(page)

    expect(page.locator("[data-picture=ready]")).to_have_count(page.locator(".card").count())
    server.kill()
    tickets += [swipe(page, "maybe") for _ in range(2)]
    Sessions(project.store).end_all(page.person)
    server.start()
    page.evaluate("dispatchEvent(new Event('online'))")
    page.wait_for_selector("input[type=password]")
    become(page, project, page.person)
    page.reload()
    tickets.append(swipe(page, "yes"))
    saved(page)
    assert [own.ticket for own in ratings(campaign)] == tickets == sorted(set(tickets))
    assert [own.choices[0] for own in ratings(campaign)] == [1] * 8 + [0, 0, "maybe", "maybe", 1]


def test_two_tabs_move_together_and_answers_wait_for_their_own_person(home, game, join):
    campaign = game()
    one = join(campaign)
    other = one.context.new_page()
    other.goto(one.url)
    tickets = []
    for page, beside in [(one, other), (other, one)] * 2:
        tickets.append(key(page, "yes"))
        expect(beside.locator(f"[data-ticket='{tickets[-1]}']")).to_have_count(0)
    saved(one)
    other.close()

    ready_ticket(one)
    become(one, home, Player(home, campaign, "Sibling").person)
    tickets.append(key(one, "no"))
    one.wait_for_selector("[data-status=logged-out]")
    become(one, home, one.person)
    one.get_by_role("button", name="Log in").click()
    saved(one)
    assert [own.ticket for own in ratings(campaign)] == tickets


def test_the_whole_training_of_a_game(home, game, join):
    cycles = [
        {"title": "Fields", "lesson": "One.\n\n<i>Two</i>.", "practice": 2},
        {"title": "Colour", "unlocks": ["high-resolution"]},
    ]
    training = {"cycles": cycles, "released": 1, "pass_mark": 1, "exam_size": 2, "practice": 0}
    campaign = game(uses={"test": 2, "exam": 4}, training=training)
    notes = [NewTask(f"p{n}=1", 10, 45, "practice", [1], "Straight edges.") for n in range(2)]
    home.campaigns.add_tasks(campaign, notes)
    page = join(campaign, **PHONE)

    def sit(phase, *moves):
        reach(page, "news")
        go_on(page)
        for done, choose in enumerate(moves):
            expect(page.locator(".work .bar")).to_contain_text(f"{phase} {done} / 2")
            swipe(page, choose(right_call(page, campaign)))

    expect(page.locator("article .prose")).to_have_text(["One.", "<i>Two</i>."])
    assert_accessible(page)
    assert read_lesson(page) == "Fields"
    for call, words in (("no", r"Not quite.*is Yes.*you said: No.*edges"), ("yes", "Right")):
        ticket = swipe(page, call)
        expect(page.locator("[data-right]")).to_contain_text(re.compile(words, re.S))
        assert ticket_shown(page) == ticket
        assert_accessible(page)
        go_on(page)
    sit("Test", str, str)
    reach(page, "held")
    plan = campaign.plan.model_dump() | {"training": training | {"released": 2}}
    home.campaigns.change(campaign, type(campaign.plan)(**plan))
    page.get_by_role("button", name="Check now").tap()
    expect(page.locator("article li")).to_have_text("High-resolution pictures")
    assert read_lesson(page) == "Colour"
    sit("Test", str, str)
    sit("Exam", str, OTHER.get)
    expect(page.get_by_text("You got 50% right, and the pass mark is 100%")).to_be_visible()
    sit("Exam", str, str)
    expect(page.get_by_role("heading", name="You passed!")).to_be_visible()
    assert_accessible(page)
    go_on(page)
    swipe(page, "yes")
    expect(page.locator(".score")).to_have_text("1")
    page.get_by_label("Rule, examples and points").tap()
    expect(page.locator("dialog summary")).to_have_text(["Fields", "Colour"])
    expect(page.locator("dialog")).to_contain_text("Your marks: 50% · 100%")


def test_answers_left_from_a_visit_are_sent_while_only_the_board_is_open(game, join):
    page = join(campaign := game(), **PHONE)
    page.route("**/answers", lambda route: route.abort())
    ticket = swipe(page, "yes")
    page.get_by_label("Leaderboard").first.tap()
    board = page.url
    page.goto("about:blank")
    page.unroute_all()
    assert ratings(campaign) == []
    with page.expect_response("**/answers"):
        page.goto(board)
    assert [own.ticket for own in ratings(campaign)] == [ticket]


def test_training_at_the_desk_with_undo_a_failed_exam_and_every_halt(home, game, join):
    training = {"pass_mark": 1, "exam_size": 2, "practice": 1}
    campaign = game(kind="interpretation", uses={"practice": 1, "exam": 2}, training=training)
    page = join(campaign)

    def label(name):
        ticket = ticket_shown(page)
        page.wait_for_selector(".desk[aria-busy=false]")
        task = task_of(campaign, ticket)
        page.get_by_role("radio", name=name or campaign.legend[truth_of(task)].name).check()
        page.get_by_role("button", name="Submit").click()
        expect(page.locator(f"[data-ticket='{ticket}'] form")).to_have_count(0)
        return task.id

    label("water")
    expect(page.locator(".desk [data-right=false]")).to_contain_text("is crop (you said: water)")
    go_on(page)
    reach(page, "news")
    go_on(page)
    first = label("water")
    page.get_by_label("Undo the last answer").click()
    page.wait_for_selector("[data-alert=undone]")
    assert label(None) == first
    label("water")
    reach(page, "news")
    go_on(page)
    expect(page.get_by_text("Your marks: 50%. Needed: 100%.")).to_be_visible()

    member = enrol(campaign, page.person.id)
    for change, stage in [
        (lambda: change_member(campaign, member.id, excluded=True, admit=True), "excluded"),
        (lambda: home.campaigns.move(campaign, "paused"), "paused"),
        (lambda: change_member(campaign, member.id, excluded=False), "paused"),
        (lambda: home.campaigns.move(campaign, "open"), "work"),
    ]:
        change()
        come_back(page)
        reach(page, stage)
    home.campaigns.move(campaign, "closed")
    label("crop")
    reach(page, "closed")
    expect(page.locator("[data-alert=lost]")).to_contain_text("1 answer was not saved. The camp")
    assert [own.phase for own in ratings(campaign)] == ["practice", "exam", "exam", "exam"]


def test_spanish_and_a_choice_of_campaigns(game, join):
    page = join(game(name="Otra"), game(name="Cultivos"), locale="es-CL", **PHONE)
    expect(page.get_by_role("heading", name="Tus campañas")).to_be_visible()
    assert page.locator("html").get_attribute("lang") == "es"
    assert_accessible(page)
    page.get_by_role("button", name="Cultivos").tap()
    expect(page.locator(".calls button")).to_have_text(["No", "Quizás", "Sí"])
    swipe(page, "yes")
    expect(page.locator("[data-status=saved]")).to_have_text("Guardado")
    page.get_by_label("Clasificación").tap()
    expect(page.get_by_text("el viernes a medianoche (UTC)")).to_be_visible()
    page.go_back()
    expect(page.locator(".work .bar")).to_contain_text("1 esta semana")


def test_an_organiser_previews_takes_part_and_draws_a_prize(home, game, join):
    campaign = game(open=False)
    page = join(person=home.people.get(OWNER))
    address = f"{page.url.partition('#')[0]}#step=%22campaigns%22&campaign={campaign.id}&page="
    page.goto(f"{address}%22work%22")
    expect(page.locator(".work .banner")).to_contain_text("Preview")
    key(page, "yes")
    expect(page.locator(".score")).to_have_text("1")
    page.get_by_role("button", name="Start over").click()
    expect(page.locator(".score")).to_have_text("0")
    assert ratings(campaign) == []
    key(page, "no")
    saved(page)
    assert [own.choices for own in ratings(campaign)] == [[0]]
    campaign = home.campaigns.move(campaign, "open")
    page.reload()
    expect(page.locator(".work .banner")).to_contain_text("for real")
    winner = Player(home, campaign, "<b>Ana</b>")
    winner.now = time.time() - 8 * 86_400
    winner.play(3)
    page.goto(f"{address}%22board%22")
    page.get_by_role("button", name="Past weeks").click()
    page.get_by_text("Hold a prize draw").click()
    page.get_by_label("Seed").fill("4 8 15")
    page.get_by_label("Prizes").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("at most 1 prize")
    page.get_by_label("Prizes").fill("1")
    page.keyboard.press("Enter")
    page.wait_for_selector(".winners")
    assert_accessible(page)
    other = join(campaign, **PHONE)
    other.get_by_label("Leaderboard").tap()
    other.get_by_role("button", name="Past weeks").tap()
    expect(other.locator(".winners li")).to_have_text("1.<b>Ana</b> simulated")
    expect(other.get_by_text("Hold a prize draw")).to_have_count(0)
