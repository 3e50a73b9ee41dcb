"""Joining, logging in and managing people, in Chromium."""

import json
import re

import pytest
from browsing import Server, assert_accessible
from campaigning import make_campaign
from playwright.sync_api import expect

from landloom.project.campaigns.members import enrol
from landloom.project.people.accounts import Accounts
from landloom.project.people.invitations import Invitations

SECRET = "blue heron wading"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
DESK = {"viewport": {"width": 1440, "height": 900}}


@pytest.fixture
def campaign(empty):
    return make_campaign(empty, name="Fields <b>of</b> Maule")


@pytest.fixture
def server(empty, campaign):
    yield (running := Server(empty.folder))
    running.kill()


@pytest.fixture
def visit(browser):
    """Open an address in a new browser. No script may fail in any."""
    contexts, failures = [], []

    def go(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", failures.append)
        page.goto(url)
        return page

    expect.set_options(timeout=30_000)
    yield go
    for context in contexts:
        context.close()
    assert failures == []


def look(page):
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_in(page, *texts):
    """Fill a form from the field that has the focus, and send it, by keyboard alone."""
    expect(page.locator("input:focus")).to_be_visible()
    for place, text in enumerate(texts):
        if place:
            page.keyboard.press("Tab")
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def test_an_organiser_invites_a_room_and_looks_after_its_accounts(empty, campaign, server, visit):
    desk = visit(server.url, **DESK)
    desk.goto(
        f'http://127.0.0.1:{server.port}/index.html#step="campaigns"&campaign=1&page="people"'
    )
    expect(desk.get_by_text("Nobody has joined yet")).to_be_visible()
    look(desk)
    button(desk, "Make the link").press("Enter")
    link = desk.get_by_role("textbox", name="Link").input_value()
    button(desk, "Show to the room").press("Enter")

    phone = visit(link, locale="es-CL", **PHONE)
    expect(phone.get_by_role("heading")).to_have_text(campaign.plan.name)
    expect(phone.get_by_text("la hizo un modelo")).to_be_visible()
    type_in(phone, "OWNER", SECRET)
    expect(phone.get_by_role("alert")).to_have_text("Este apodo ya está en uso. Elige otro.")
    look(phone)
    phone.get_by_label("Apodo").fill("<i>Ana</i>")
    phone.get_by_label("Estudios").select_option("school")
    button(phone, "Unirme").tap()
    button(phone, "Cuenta e idioma").tap()
    assert "join" not in phone.url
    look(phone)
    expect(desk.get_by_text("1 has joined")).to_be_visible()
    look(desk)
    desk.keyboard.press("Escape")

    roster = {"name": "4b.csv", "mimeType": "text/csv", "buffer": b"name\nBo Li\nCy\nbo li\n"}
    desk.locator("[type=file]").set_input_files(roster)
    expect(desk.get_by_role("alert")).to_contain_text("Line 4")
    desk.locator("[type=file]").set_input_files(roster | {"buffer": b"name\nBo Li\nCy\n"})
    with desk.expect_download() as saved:
        button(desk, "Save as CSV").click()
    assert saved.value.path().read_text("utf-8").count("#reset=") == 2
    look(desk)
    desk.emulate_media(media="print")
    expect(desk.locator(".slip:visible")).to_have_count(2)
    expect(desk.get_by_role("dialog")).to_be_hidden()
    desk.emulate_media(media="screen")
    desk.keyboard.press("Escape")
    button(desk, "New link").press("Enter")
    look(desk)
    desk.keyboard.press("Enter")
    expect(desk.get_by_text("Copy it now")).to_be_visible()
    expect(desk.get_by_role("row", name="<i>Ana</i>")).to_contain_text("school")
    look(desk)

    button(desk, "<i>Ana</i>").press("Enter")
    look(desk)
    button(desk, "Reset password").press("Enter")
    expect(desk.get_by_text("will be logged out")).to_be_visible()
    desk.keyboard.press("Enter")
    phone.goto(desk.get_by_role("dialog").get_by_role("textbox", name="Link").input_value())
    look(desk)
    expect(phone.get_by_label("Apodo")).to_have_value("<i>Ana</i>")
    look(phone)
    type_in(phone, "otra clave larga")
    expect(button(phone, "Cuenta e idioma")).to_be_visible()
    assert Accounts(empty.store).log_in("<i>Ana</i>", "otra clave larga")[0].facts["education"]

    desk.keyboard.press("Escape")
    desk.set_viewport_size(PHONE["viewport"])
    look(desk)
    button(desk, "Cy").click()
    desk.get_by_label("Nickname", exact=True).fill("Cyra")
    desk.get_by_role("radio", name="Expert").check()
    look(desk)
    button(desk, "Save").click()
    expect(desk.get_by_role("row", name="Cyra")).to_contain_text("Expert")
    look(desk)


def test_a_volunteer_comes_back_where_they_were_and_can_leave(empty, campaign, server, visit):
    accounts, home = Accounts(empty.store), f"http://127.0.0.1:{server.port}/"
    invitations, other = Invitations(accounts, empty.campaigns), make_campaign(empty, name="Other")
    ana, _ = invitations.join(invitations.create().token, "Ana", SECRET)
    enrol(campaign, ana.id)

    page = visit(f"{home}#join={invitations.create('volunteer', other).token}", **DESK)
    button(page, "I already have an account").wait_for()
    look(page)
    button(page, "I already have an account").press("Enter")
    type_in(page, "ana", SECRET)
    expect(page.locator("body > header h1")).to_have_text("Other")
    page.goto(f"{home}#join=withdrawn")
    expect(page.get_by_role("alert")).to_contain_text("has expired")
    look(page)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Maule").wait_for()

    page.context.clear_cookies()
    page.get_by_role("button", name="Maule").click()
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    page.wait_for_selector("input:focus")
    look(page)
    button(page, "Français").click()
    expect(page.get_by_role("heading", name="Connexion")).to_be_visible()
    type_in(page, "Ana", "not the one")
    expect(page.get_by_role("alert")).to_have_text("Le pseudo ou le mot de passe est incorrect.")
    type_in(page, SECRET)
    expect(page.locator("body > header h1")).to_have_text(campaign.plan.name)
    assert f"campaign={campaign.id}" in page.url

    def choose(item):
        button(page, "Compte et langue").press("Enter")
        button(page, item).press("Enter")

    page.set_viewport_size(PHONE["viewport"])
    choose("Votre parcours")
    page.get_by_label("Expérience").select_option("some")
    look(page)
    button(page, "Enregistrer").press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    with page.expect_download() as saved:
        choose("Télécharger mes données")
    assert json.loads(saved.value.path().read_text())["account"]["facts"] == {"experience": "some"}
    page.keyboard.press("Escape")
    choose("Changer de mot de passe")
    page.get_by_label("Nouveau mot de passe").fill("un autre secret")
    page.get_by_label("Mot de passe actuel").fill(SECRET)
    look(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("est changé")).to_be_visible()
    choose("Anonymiser mon compte")
    look(page)
    type_in(page, "un autre secret")
    expect(page.get_by_role("heading", name="Connexion")).to_be_visible()
    assert empty.people.get(ana.id).anonymised


def test_an_organiser_whose_session_ends_keeps_the_screen(empty, server, visit):
    token = Accounts(empty.store).reset(empty.people.add("Olga", "organiser"))
    page = visit(f"http://127.0.0.1:{server.port}/#reset={token}", **DESK)
    type_in(page, SECRET)
    page.get_by_role("button", name="Maule").click()
    button(page, "People").click()
    page.get_by_role("searchbox").fill("half-written")
    page.context.clear_cookies()
    expect(page.get_by_text("Your session has ended. Log in").first).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="Nickname", exact=True).focus()
    type_in(page, "Olga", SECRET)
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("searchbox")).to_have_value("half-written")
    button(page, "Account and language").click()
    look(page)
    button(page, "Log out").click()
    expect(page).to_have_url(re.compile(r"/$"))
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
