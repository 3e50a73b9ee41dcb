"""Each kind of campaign in Chromium, from setting it up to its exports."""

from collections import Counter
from dataclasses import dataclass
from itertools import product
from zipfile import ZipFile

import pandas as pd
import pytest
import synthetic
from browsing import Server, assert_accessible
from campaigning import task_of
from desk_moves import answer_at_desk, wait_for_desk
from expert_moves import answer_case, confirm, download_result, open_case, propose
from play_moves import PHONE, go_on, key, ready_ticket, saved, swipe, ticket_shown
from playwright.sync_api import Page, expect
from setting_up import write_photographs, write_points

pytestmark = pytest.mark.both_databases
DESK = {"viewport": {"width": 1440, "height": 900}}
VOLUNTEERS = {"Ana": "touch", "Bo": "keys", "Cy": "mouse"}
USES = {"Gold": 1, "Test": 1, "Exam": 1, "Practice": 2}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def look(page):
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def visit(browser, project):
    """Open a link, by default the owner's, in a new browser. No script may fail in any."""
    server, pages, failures = Server(project.folder), [], []

    def go(url=server.url, **options):
        pages.append(browser.new_page(**DESK | options))
        pages[-1].on("pageerror", failures.append)
        pages[-1].goto(url)
        return pages[-1]

    expect.set_options(timeout=30_000)
    yield go
    for page in pages:
        page.close()
    server.kill()
    assert failures == []


def upload(page, name, path):
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files(path)


def set_up(page, kind, chooser, tasks, known):
    """Make a campaign with a cycle and an exam, open it, and return its two links."""
    button(page, "Campaigns").click()
    button(page, "New campaign").click()
    page.get_by_label("Name", exact=True).fill(kind)
    page.get_by_role("radio", name=kind).check()
    upload(page, chooser, tasks)
    expect(button(page, "Make the draft")).to_be_enabled()
    look(page)
    button(page, "Make the draft").click()
    button(page, "Add known answers").click()
    upload(page, chooser, known)
    for use, count in USES.items():
        page.get_by_role("spinbutton", name=use).first.fill(str(count))
    button(page, "Add").click()
    expect(page.locator("[data-use=practice]")).to_have_text("2")
    button(page, "Add a cycle").click()
    page.get_by_label("Lesson", exact=True).fill("Look <b>closely</b>.")
    page.get_by_label("Practice points before the test").fill("1")
    page.get_by_label("People must pass an exam").check()
    page.get_by_label("Points in an attempt").fill("1")
    page.get_by_label("Practice points before each attempt").fill("0")
    page.get_by_label("At most").fill("3")
    look(page)
    button(page, "Open and invite").click()
    links = page.get_by_role("textbox", name="Link")
    expect(links).to_have_count(1)
    button(page, "New link").click()
    page.get_by_label("How many people may use it").fill("2")
    page.keyboard.press("Enter")
    expect(links).to_have_count(2)
    look(page)
    return [link.input_value() for link in links.all()]


def join(visit, link, name, **options):
    page = visit(link, **options)
    expect(page.get_by_label("Nickname")).to_be_focused()
    page.keyboard.type(name)
    page.keyboard.press("Tab")
    page.keyboard.type("blue heron wading\n")
    return page


@dataclass
class Volunteer:
    name: str
    way: str
    page: Page

    def go_on(self):
        if self.way == "keys":
            return go_on(self.page)
        control = self.page.wait_for_selector(".work button.primary.large")
        control.tap() if self.way == "touch" else control.click()
        control.wait_for_element_state("hidden")

    def call(self, answer):
        if self.way == "mouse":
            ready_ticket(self.page)
            self.page.locator(".calls").get_by_role("button", name=answer).click()
        else:
            (swipe if self.way == "touch" else key)(self.page, answer)

    def label(self, answer):
        if self.way == "keys":
            wait_for_desk(self.page)
            self.page.keyboard.type(f"{synthetic.NAMES.index(answer) + 1}\n")
        else:
            answer_at_desk(self.page, answer, touch=self.way == "touch")

    def take_part(self, campaign, choose):
        """Go from the lesson to the last task. Returns each (person, phase, task, answer)."""
        page, given, seen = self.page, [], set()
        expect(page.get_by_text("Look <b>closely</b>.")).to_be_visible()
        screens = "[data-ticket], [data-stage=lesson], [data-stage=news], [data-stage=finished]"
        while True:
            stage = page.wait_for_selector(f".work:is({screens})").get_attribute("data-stage")
            if self.way == "touch" and stage not in seen:
                look(page)
            seen.add(stage)
            if stage == "finished":
                return given
            if stage in ("lesson", "news"):
                self.go_on()
                continue
            task = task_of(campaign, ticket := ticket_shown(page))
            answer = choose(self.name, task)
            with page.expect_response("**/answers"):
                (self.call if campaign.plan.kind == "game" else self.label)(answer)
            given.append((self.name, stage, task.name, answer))
            if stage == "practice":
                expect(page.locator("[data-right=true]")).to_be_visible()
                self.go_on()
            expect(page.locator(f".work[data-ticket='{ticket}']")).to_have_count(0)
            saved(page)


def take_part(visit, link, campaign, choose):
    given = []
    for name, way in VOLUNTEERS.items():
        page = join(visit, link, name, **PHONE if way == "touch" else {})
        given += Volunteer(name, way, page).take_part(campaign, choose)
        page.close()
    phases = {own[:2] for own in given}
    assert phases == set(product(VOLUNTEERS, ("practice", "test", "exam", "work")))
    return given


def settle(visit, link, first, second):
    """Two experts differ over the one case, and then agree on the second's answer."""
    eva = join(visit, link, "Eva")
    task = answer_case(eva, first)
    fay = join(visit, link, "Fay")
    assert answer_case(fay, second) == task
    propose(fay, second, note="See the edge")
    open_case(eva, task)
    look(eva)
    confirm(eva)


def acts(task, first, second):
    """The record that `settle` should leave."""
    return [
        [task, "Eva", "answer", first],
        [task, "Fay", "answer", second],
        [task, "Fay", "proposal", second],
        [task, "Eva", "confirmation", second],
    ]


def export(page, given):
    """Check that the ratings are those given, and return the labels and the experts' record."""
    button(page, "Dashboard").click()
    expect(page.get_by_text("4 of 4 tasks are settled")).to_be_visible()
    look(page)
    button(page.get_by_role("navigation", name="Pages"), "Results").click()
    with ZipFile(download_result(page, "Ratings", "CSV")) as archive:
        ratings = pd.read_csv(archive.open("ratings.csv"), dtype=str)
    look(page)
    ratings["said"] = ratings["class_name"].fillna(ratings["answer"])
    labels = pd.read_csv(download_result(page, "A label for each task", "CSV"), dtype=str)
    record = pd.read_csv(download_result(page, "The experts’ answers", "CSV"), dtype=str)
    assert Counter(map(tuple, ratings[["person", "phase", "task", "said"]].to_numpy())) == Counter(
        given
    )
    labels = labels[labels["decided_by"] != "gold"].set_index("task")
    record = record[["task", "person", "kind", "class_name"]].to_numpy().tolist()
    return labels["class"].to_dict(), labels["decided_by"].to_dict(), record


def test_an_interpretation_campaign(project, visit, tmp_path):
    organiser = visit()
    files = write_points(tmp_path / "plots.csv", 4), write_points(tmp_path / "known.csv", 12, 50)
    volunteers, experts = set_up(organiser, "Interpretation", "Choose files", *files)
    campaign = project.campaigns.find("Interpretation")
    votes = dict(zip(VOLUNTEERS, synthetic.NAMES, strict=True))
    truth = {"1": "water", "2": "crop", "3": "crop", "4": "forest"}

    def choose(name, task):
        if task.gold:
            return campaign.legend[task.gold[0]].name
        return votes[name] if task.name == "1" else truth[task.name]

    given = take_part(visit, volunteers, campaign, choose)
    settle(visit, experts, "crop", "water")
    labels, deciders, record = export(organiser, given)
    assert labels == truth
    assert deciders == dict.fromkeys(truth, "crowd") | {"1": "expert"}
    assert record == acts("1", "crop", "water")


def test_a_game(project, visit, tmp_path):
    organiser = visit()
    folders = write_photographs(tmp_path / "new", 4), write_photographs(tmp_path / "known", 6, 10)
    volunteers, experts = set_up(organiser, "Game", "Choose a folder", *folders)
    campaign = project.campaigns.find("Game")
    votes = dict(zip(VOLUNTEERS, ("yes", "no", "maybe"), strict=True))
    names = {"yes": campaign.legend[1].name, "no": campaign.legend[0].name, "maybe": "maybe"}

    def choose(name, task):
        return votes[name] if task.name.endswith("IMG_0.jpg") else task.name.split("/")[-2]

    given = take_part(visit, volunteers, campaign, choose)
    settle(visit, experts, names["yes"], names["no"])
    labels, deciders, record = export(organiser, [(*own[:3], names[own[3]]) for own in given])
    disputed = "yes/IMG_0.jpg"
    truth = {"no/IMG_1.jpg": "no", "yes/IMG_2.jpg": "yes", "no/IMG_3.jpg": "no", disputed: "no"}
    assert labels == {task: names[call] for task, call in truth.items()}
    assert deciders == dict.fromkeys(truth, "crowd") | {disputed: "expert"}
    assert record == acts(disputed, names["yes"], names["no"])
