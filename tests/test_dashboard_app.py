import csv
import re

import pytest
import test_app
from browsing import assert_accessible
from campaigning import Player, make_campaign
from PIL import Image
from playwright.sync_api import expect

from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.members import find_member

visit = test_app.visit
SOON = {"timeout": 60_000}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


@pytest.fixture
def dashboard(visit, empty):
    def open_for(campaign, **device):
        page = visit(empty.folder, **device)
        page.goto(f"{page.url}#step=%22campaigns%22&campaign={campaign.id}&page=%22dashboard%22")
        return page

    return open_for


def button(page, name):
    return page.get_by_role("button", name=name)


def test_an_organiser_follows_a_class_by_keyboard_as_it_answers(dashboard, empty):
    training = {"cycles": [{"title": "Alone"}, {"title": "Again"}]}
    campaign = make_campaign(empty, 6, uses={"test": 3, "gold": 2}, training=training, least=2)
    page = dashboard(campaign)
    expect(page.get_by_text("0 of 6 tasks are settled.")).to_be_visible(**SOON)
    expect(page.get_by_role("region", name="Next steps")).to_contain_text("Invite people.")

    ann, bo, cy = (Player(empty, campaign, name) for name in ("<i>Ann</i>", "Bo", "Cy"))
    ann.play()
    bo.play()
    cy.do("turn")
    expect(page.get_by_text("6 of 6 tasks are settled.")).to_be_visible(**SOON)
    expect(page.get_by_role("region", name="Now")).to_contain_text("Lesson: 1 · On tasks: 2")
    expect(page.get_by_text("3 of 3 people are simulated")).to_be_visible()
    expect(page.get_by_role("region", name="Pace")).to_contain_text("12 in training", **SOON)

    page.get_by_role("checkbox", name="Gold 2").press("Space")
    page.get_by_role("application").press("Enter")
    task = page.get_by_role("region", name="Task", exact=True)
    expect(task.get_by_role("list", name="Votes")).to_have_text(re.compile(r"^\w+ 2$"))
    shown = task.get_by_role("heading").inner_text()
    assert shown.startswith("Task work-")
    page.reload()
    expect(task.get_by_role("heading")).to_have_text(shown, **SOON)
    button(page, "Next task").press("Enter")
    expect(task.get_by_role("heading")).not_to_have_text(shown)
    assert_accessible(page)

    button(page, "Volunteers").press("Enter")
    button(page, "Name").press("Enter")
    names = page.get_by_role("rowheader").locator(".clip")
    expect(names).to_have_text(["<i>Ann</i>", "Bo", "Cy"])
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Skip training: Cy").press("Enter")
    expect(page.get_by_role("row").last).to_contain_text("On tasks")
    button(page, "Leave out: Bo").press("Enter")
    expect(button(page, "Take back: Bo")).to_be_visible()
    assert find_member(campaign, bo.person.id).excluded
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export marks").press("Enter")
    marks = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(own["cycle_2_level_1"], own["left_out"]) for own in marks] == [
        ("1.0", "False"),
        ("1.0", "True"),
        ("", "False"),
    ]

    button(page, "Training study").press("Enter")
    report = page.frame_locator("iframe")
    expect(report.get_by_text("6 ratings of 3 tasks by 1 person")).to_be_visible(**SOON)
    assert report.get_by_role("img").first.evaluate("picture => picture.naturalWidth") > 0
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this report").press("Enter")
    assert "Accuracy by cycle" in download.value.path().read_text("utf-8")


def test_on_a_phone_a_draft_says_what_to_do_and_photographs_fill_a_grid(dashboard, empty):
    campaign = make_campaign(empty, 0, kind="game", open=False)
    campaign.folder.mkdir(parents=True)
    Image.new("RGB", (60, 40), "green").save(campaign.folder / "field.jpg")
    empty.campaigns.add_tasks(campaign, [NewTask("field.jpg", picture="field.jpg")])
    page = dashboard(campaign, **PHONE)
    expect(page.get_by_role("listitem").filter(has_text="Add gold tasks.")).to_be_visible(**SOON)
    assert_accessible(page)

    empty.campaigns.move(campaign, "open")
    page.reload()
    expect(page.get_by_role("checkbox", name="Not rated 1")).to_be_visible(**SOON)
    box = page.get_by_role("application").bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 20)
    expect(page.get_by_role("heading", name="Task field.jpg")).to_be_visible()
    page.wait_for_function("() => document.querySelector('section img').naturalWidth > 0")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)
