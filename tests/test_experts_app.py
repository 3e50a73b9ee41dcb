"""Experts, a volunteer and an organiser at their screens, in Chromium."""

from zipfile import ZipFile

import pandas as pd
import pytest
from accounts import browser_for
from browsing import Server, assert_accessible
from campaigning import CLASSES, Player, truth_of
from desk_moves import wait_for_desk
from expert_moves import (
    Expert,
    answer_case,
    confirm,
    download_result,
    open_case,
    open_shelf,
    propose,
    scene_tasks,
    tasks_of,
)
from playwright.sync_api import expect

import landloom
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.settling import settle
from landloom.project.store import OWNER

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
NOTE = "<b>Dark</b> in the infrared"


@pytest.fixture
def stage(tmp_path, scene, browser):
    """Three volunteers could not tell two of six tasks. Gives a way to open anyone's page."""
    with landloom.Project.create(tmp_path / "project") as project:
        materials = {"imagery": project.imagery.add([scene]).id}
        plan = Plan(name="Trial", materials=materials, threshold=0.6, repeat_share=0)
        campaign = project.campaigns.create(plan, CLASSES, scene_tasks(6))
        campaign = project.campaigns.move(campaign, "open")
        for name in ("Ana", "Bo", "Cy"):
            player = Player(project, campaign, name)
            player.play(choose=lambda task: "cannot-tell" if task.number < 3 else truth_of(task))
        settle(campaign)
        server, pages, errors = Server(project.folder), [], []

        def visit(person, page, **options):
            pages.append(own := browser_for(browser, server, project, person, **options))
            own.on("pageerror", lambda error: errors.append(str(error)))
            own.goto(f'{own.url.split("#")[0]}#step="campaigns"&campaign=1&page="{page}"')
            own.reload()
            return own

        try:
            yield project, campaign, player.person, visit
        finally:
            for page in pages:
                page.context.close()
            server.kill()
    assert errors == []


def test_two_experts_disagree_and_settle_and_a_volunteer_learns_of_it(stage):
    project, campaign, volunteer, visit = stage
    eva, fay = (visit(Expert(project, campaign, name).person, "review") for name in ("Eva", "Fay"))
    wait_for_desk(eva)
    assert_accessible(eva)
    task = answer_case(eva, "crop", comment="I see rows", confidence=2)
    wait_for_desk(fay)
    for secret in ("I see rows", "The crowd", tasks_of(campaign, id=task)[0].name):
        expect(fay.get_by_text(secret)).to_have_count(0)
    assert answer_case(fay, "water") == task
    answers = fay.get_by_role("list", name="The experts’ answers").get_by_role("listitem")
    expect(answers).to_contain_text(["I see rows", "water"])
    expect(fay.get_by_role("region", name="votes")).to_contain_text("3 people")
    open_case(eva, task)
    propose(fay, "water", note=NOTE)
    expect(fay.get_by_role("button", name="Confirm")).to_have_count(0)
    expect(eva.get_by_role("region", name="Proposal")).to_contain_text(NOTE)
    assert_accessible(eva)
    confirm(eva)
    fay.get_by_role("button", name="Make a teaching point").press("Enter")
    expect(eva.get_by_role("region", name="Ruling")).to_contain_text("Teaching point")
    (row,) = tasks_of(campaign, id=task)
    assert (row.use, row.ruling, row.gold, row.note) == ("practice", [3], [3], NOTE)
    open_shelf(eva, "Settled")
    expect(eva.get_by_role("listitem").filter(has_text="water")).to_contain_text("Settled together")
    assert_accessible(eva)

    phone = visit(volunteer, "feedback", locale="es", **PHONE)
    card = phone.get_by_role("listitem")
    expect(card.get_by_role("definition")).to_have_text(["No se puede saber", "water"])
    expect(card).to_contain_text(NOTE)
    phone.wait_for_function("() => document.querySelector('li img').naturalWidth > 0")
    assert_accessible(phone)
    loaded = phone.evaluate("performance.getEntriesByType('resource').map(own => own.name)")
    assert [name for name in loaded if "/Desk-" in name or "/App-" in name] == []


def test_a_lone_organiser_settles_sends_checks_and_downloads(stage):
    project, campaign, _, visit = stage
    page = visit(project.people.get(OWNER), "review")
    first = answer_case(page, "forest")
    page.get_by_label("settle alone with my answer").check()
    second = answer_case(page, "Cannot tell")
    expect(page.get_by_text("Nothing waits for your answer")).to_be_visible()
    open_case(page, first, "Answered")
    expect(page.get_by_role("button", name="Settle alone")).to_be_disabled()
    page.get_by_label("record this as mine alone").check()
    page.get_by_role("button", name="Settle alone").click()
    expect(page.get_by_text("Settled by an organiser alone")).to_be_visible()
    open_shelf(page, "Add cases")
    page.get_by_role("spinbutton", name="Tasks").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="To answer 2")).to_be_visible(timeout=60_000)
    assert_accessible(page)

    page.get_by_role("button", name="Results").click()
    expect(page.get_by_role("heading", name="6 of 6 tasks are settled")).to_be_visible()
    assert_accessible(page)
    labels = pd.read_csv(download_result(page, "A label for each task", "CSV"), index_col="task")
    ruled = labels.loc[[tasks_of(campaign, id=task)[0].name for task in (first, second)]]
    assert ruled[["class", "decided_by", "ruling"]].to_numpy().tolist() == [
        ["forest", "expert", "alone"],
        ["unclassifiable", "expert", "alone"],
    ]
    with ZipFile(download_result(page, "Ratings", "CSV")) as archive:
        assert len(pd.read_csv(archive.open("ratings.csv"))) == 18
