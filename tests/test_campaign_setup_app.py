"""An organiser sets campaigns up in Chromium."""

import pytest
import synthetic
from accounts import browser_for
from browsing import Server, assert_accessible, wait_for_layout
from playwright.sync_api import expect
from setting_up import tasks_of, write_photograph, write_photographs, write_points

import landloom
from landloom.project.campaigns.dealing import count_tasks
from landloom.project.store import OWNER

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A project with the scene's patches, and its server."""
    folder, values = tmp_path_factory.mktemp("setup"), synthetic.imagery(synthetic.truth())
    scene = synthetic.write_raster(folder / "scene.tif", values, names=synthetic.BANDS, nodata=0)
    legend = landloom.Legend.from_labels(synthetic.NAMES)
    with landloom.Project.create(folder / "project", legend) as project:
        project.add(scene, size=10, encoder="mean")
        yield (server := Server(project.folder)), project
        server.kill()


@pytest.fixture
def visit(browser, served):
    """Open the app as the owner. No page may raise an error."""
    errors, pages, project = [], [], served[1]

    def open_page(**options):
        options = {"viewport": {"width": 1440, "height": 900}} | options
        pages.append(browser_for(browser, *served, project.people.get(OWNER), **options))
        pages[-1].on("pageerror", lambda error: errors.append(error))
        return pages[-1], project

    yield open_page
    for page in pages:
        page.context.close()
    assert errors == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, name, files):
    with page.expect_file_chooser() as chooser:
        button(page, name).press("Enter")
    chooser.value.set_files(files)


def drop(page, path):
    """Drag a file or a folder from the desktop."""
    (zone := page.locator(".drop")).scroll_into_view_if_needed()
    box, device = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": box["x"] + 20, "y": box["y"] + 6, "data": data}
        device.send("Input.dispatchDragEvent", event)


def begin(page, name):
    button(page, "Campaigns").press("Enter")
    button(page, "New campaign").press("Enter")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.type(name)


def test_a_sample_becomes_a_campaign_with_training_by_keyboard(visit, tmp_path):
    synthetic.write_raster(tmp_path / "map.tif", synthetic.truth())
    landloom.sample(tmp_path / "map.tif", tmp_path / "sample.gpkg", size=30, seed=1)
    (tmp_path / "bad.csv").write_text("id,lon,lat\n1,15,45\n1,15.1,45")
    page, project = visit(timezone_id="America/Santiago")
    begin(page, "Check, <b>2021</b>")
    choose(page, "Choose files", tmp_path / "bad.csv")
    expect(page.get_by_role("alert")).to_contain_text("'1' on lines 2, 3")
    choose(page, "Choose files", tmp_path / "sample.gpkg")
    expect(page.get_by_text("A probability sample of 30 points")).to_be_visible()
    assert_accessible(page)
    button(page, "Make the draft").press("Enter")
    expect(page.get_by_label("These tasks validate a map")).to_be_checked()

    button(page, "Use the five cycles of the study").press("Enter")
    page.get_by_label("People must pass an exam").press("Space")
    page.get_by_label("At least").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("needs 1 test point")
    button(page, "Add known answers").press("Enter")
    page.get_by_label("Or a path on the server").fill(write_points(tmp_path / "known.csv", 48, 50))
    page.keyboard.press("Enter")
    for use, count in {"Test": 6, "Exam": 20, "Practice": 4}.items():
        page.get_by_role("spinbutton", name=use).first.fill(str(count))
    assert_accessible(page)
    button(page, "Add").press("Enter")
    expect(page.locator("[data-use=gold]")).to_have_text("18")
    button(page, "Try it").press("Enter")
    expect(page.get_by_text("Read through the classes")).to_be_visible()
    button(page, "Setup").press("Enter")
    button(page, "Open and invite").press("Enter")
    expect(button(page, "People")).to_have_attribute("aria-current", "page")

    campaign = project.campaigns.find("Check, <b>2021</b>")
    plan = campaign.plan
    assert (campaign.state, plan.least, plan.timezone) == ("open", 2, "America/Santiago")
    assert count_tasks(campaign) == {"work": 30, "gold": 18, "test": 6, "exam": 20, "practice": 4}
    assert [cycle.unlocks for cycle in plan.training.cycles_of(1)][2:4] == [
        ["false-colour"],
        ["high-resolution"],
    ]
    button(page, "Setup").press("Enter")
    page.get_by_label("Cycles released").select_option(label="The first 2")
    button(page, "Pause").press("Enter")
    expect(page.locator("[data-state]").first).to_have_text("Paused")
    for _ in range(2):
        button(page, "Close the campaign").press("Enter")
    expect(page.locator("[data-state]").first).to_have_text("Closed")
    assert project.campaigns.get(campaign.id).plan.training.released == 2


def test_photographs_become_a_game_on_a_phone(visit, tmp_path):
    write_photographs(tmp_path / "photos", 12)
    page, project = visit(**PHONE)
    begin(page, "Fields")
    page.get_by_role("radio", name="Game").check()
    choose(page, "Choose a folder", tmp_path / "photos")
    expect(page.get_by_text("12 photographs.")).to_be_visible()
    assert_accessible(page)
    button(page, "Make the draft").tap()
    expect(page.get_by_label("Question")).to_have_value("Is there cropland in the red box?")
    button(page, "Add known answers").tap()
    page.get_by_role("radio", name="From a column").check()
    button(page, "Add").tap()
    expect(page.locator("[data-use=gold]")).to_have_text("3")
    choose(page, "Add pictures", write_photograph(tmp_path / "field.jpg", 99))
    page.get_by_label("Caption").fill("Rows")
    button(page, "Save").tap()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    campaign = project.campaigns.find("Fields")
    (example,) = campaign.plan.materials.examples
    assert (example.code, example.caption) == (1, "Rows")
    assert (campaign.folder / example.picture).is_file()
    for _ in range(2):
        button(page, "Delete").tap()
    expect(button(page, "New campaign")).to_be_visible()
    assert not campaign.folder.exists()


def test_dropped_folders_give_tasks_and_are_matched_to_answers(visit, tmp_path):
    folders = {"Wheat": "Yes", "Lake": "No", "Road": "No known answer"}
    for number, folder in enumerate([*folders] * 2):
        write_photograph(tmp_path / "sorted" / folder / f"{number}.jpg", number)
    page, project = visit()
    begin(page, "Dropped")
    page.get_by_role("radio", name="Game").check()
    drop(page, tmp_path / "sorted")
    button(page, "Make the draft").click()
    button(page, "Add known answers").click()
    page.get_by_role("radio", name="From a column").check()
    page.get_by_role("spinbutton", name="Gold").first.fill("6")
    button(page, "Add").click()
    expect(page.get_by_role("alert")).to_contain_text("Say what each value means")
    for folder, meaning in folders.items():
        page.get_by_label(folder, exact=True).select_option(label=meaning)
    assert_accessible(page)
    button(page, "Add").click()
    expect(page.locator("[data-use=gold]")).to_have_text("4")
    button(page, "Add tasks").click()
    drop(page, write_photograph(tmp_path / "late.jpg", 9))
    button(page, "Add").click()
    expect(page.locator("[data-use=work]")).to_have_text("3")
    gold = tasks_of(project.campaigns.find("Dropped")).query("use == 'gold'")["gold"]
    assert {(name.split("/")[0], *own) for name, own in gold.items()} == {("Wheat", 1), ("Lake", 0)}


def test_a_selection_in_the_explorer_becomes_a_campaign_with_a_layer(visit, tmp_path):
    page, project = visit()
    wait_for_layout(page)
    page.locator("[aria-label=Gallery] canvas").first.click(position={"x": 20, "y": 20})
    page.keyboard.press("d")
    page.get_by_role("spinbutton").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="5")).to_be_visible()
    page.keyboard.press("Shift+C")
    expect(page.get_by_text("5 patches of")).to_be_visible()
    page.keyboard.type("Patches")
    (tmp_path / "legend.csv").write_text("code,name\n1,Maize\n2,Pine\n3,Lake")
    choose(page, "From a file", tmp_path / "legend.csv")
    expect(page.get_by_role("list", name="Classes")).to_contain_text("Maize")
    button(page, "Make the draft").click()
    (tmp_path / "gauge.csv").write_text("date,mm\n2021-01-01,3\n2021-02-01,7")
    choose(page, "Rain gauge", tmp_path / "gauge.csv")
    expect(page.get_by_text("2 readings")).to_be_visible()
    synthetic.write_raster(tmp_path / "map.tif", synthetic.truth())
    page.get_by_label("The map's path").fill(str(tmp_path / "map.tif"))
    button(page, "Read").click()
    page.get_by_label("Show the class from").check()
    button(page, "Add a layer").click()
    page.get_by_label("Name of the layer").fill("Own tiles")
    page.get_by_label("From", exact=True).select_option(label="XYZ tiles")
    page.get_by_label("Address").fill(page.url.split("#")[0] + "tiles/{z}/{x}/{y}.png")
    page.get_by_label("Credit").fill("Ours")
    page.get_by_label("Seasons").first.fill("wet, dry")
    page.get_by_label("Question").focus()
    page.get_by_label("Of the seasons' labels").select_option(label="The first in my own order")
    button(page, "Move Lake up").click()
    button(page, "People").click()
    button(page, "Setup").click()
    with page.expect_event("load"):
        button(page, "Save").click()
    expect(page.get_by_label("Credit")).to_have_value("Ours")
    campaign = project.campaigns.find("Patches")
    assert (campaign.plan.seasons, tasks_of(campaign)["outline"].notna().sum()) == (
        ["wet", "dry"],
        5,
    )
    assert (campaign.plan.priority, campaign.plan.suggestions) == ([1, 3, 2], True)
    assert tasks_of(campaign)["suggestion"].notna().all()
    button(page, "All campaigns").click()
    expect(page.locator(".card img").first).not_to_have_js_property("naturalWidth", 0)
    assert_accessible(page)
