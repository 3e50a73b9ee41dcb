"""Class lists, and `landloom user`."""

import csv
import io
import json

import pandas as pd
import pytest
from campaigning import make_campaign
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from landloom.cli import app
from landloom.errors import LandloomError
from landloom.project.campaigns.members import members_of
from landloom.project.people.accounts import Accounts
from landloom.project.people.roster import read_roster
from landloom.server import create_app


@pytest.mark.parametrize(
    "text",
    [
        "name\nAna Pérez\nBo Li\n",
        "Student name\r\nAna Pérez\r\n\r\nBo Li\r\n",
        "Class 4b\n\nName (full);E-mail\nAna Pérez;a@example.org\nBo Li;\n",
        "Name;\nAna Pérez;\nBo Li;\n",
        "Last name,First name,Username\nPérez,Ana,ap1\nLi,Bo,bl2\n",
        "Nom;Prénom\nPérez;Ana\nLi;Bo\n",
        "Nombre\tApellidos\nAna\tPérez\nBo\tLi\n",
        "Name,Nickname\nAna María Pérez,Ana Pérez\nBo,Bo Li\n",
    ],
)
def test_class_lists_are_read_as_schools_write_them(tmp_path, text):
    (path := tmp_path / "class.csv").write_bytes(text.encode())
    assert [pupil.name for pupil in read_roster(path).pupils] == ["Ana Pérez", "Bo Li"]


@pytest.fixture
def upload(empty):
    served, campaign = create_app(empty.folder), make_campaign(empty)
    bearer = {"Authorization": f"Bearer {served.state.key}"}
    client = TestClient(served, "http://127.0.0.1:8642", headers=bearer)
    return lambda name, content: client.post(
        "/api/people/roster", params={"name": name, "campaign_id": campaign.id}, content=content
    ).json()


def test_a_roster_gives_everyone_a_place_and_a_link_of_their_own(empty, upload):
    sheet = {"Name": ["Ana", "@Bo"], "Education": ["School.", None], "Mark": [1, 2]}
    pd.DataFrame(sheet).to_excel(book := io.BytesIO(), index=False)
    handout = upload("../4b.XLSX", book.getvalue())
    links = [slip["link"]["url"] for slip in handout["slips"]]
    people = [Accounts(empty.store).whose_reset(link.split("#reset=")[1]) for link in links]
    assert [(own.name, own.role, own.facts) for own in people] == [
        ("Ana", "volunteer", {"education": "school"}),
        ("@Bo", "volunteer", {}),
    ]
    assert [own.person_id for own in members_of(empty.campaigns.find())] == [p.id for p in people]
    assert [*csv.reader(handout["csv"].splitlines())][1:] == [
        ["Ana", links[0]],
        ["'@Bo", links[1]],
    ]
    assert handout["notes"] == ["These columns were not stored: Mark."]


def test_a_list_that_is_sent_again_gives_links_to_those_without_a_password(empty, upload):
    def tokens(handout):
        return {own["name"]: own["link"]["url"].split("=")[1] for own in handout["slips"]}

    accounts, first = Accounts(empty.store), tokens(upload("a.csv", b"name\nAna\nBo\n"))
    accounts.finish_reset(first["Ana"], "a long secret")
    assert "has a password" in upload("a.csv", b"name\nAna\n")["detail"]
    again = upload("a.csv", b"name\nAna\nBo\nCy\n")
    assert list(tokens(again)) == ["Bo", "Cy"]
    assert again["notes"][0].endswith("keep their passwords: Ana.")
    assert accounts.whose_reset(first["Bo"]) == accounts.whose_reset(tokens(again)["Bo"])
    assert len(members_of(empty.campaigns.find())) == 3
    empty.people.add("Di")
    assert "'Di' is taken" in upload("a.csv", b"name\nDi\n")["detail"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nAna\nBo\nANA\n", "Line 4: 'ANA' is on line 2 too."),
        ("name\nAna\nOwner\n", "Line 3: The nickname 'Owner' is taken."),
        ("name,education\nAna,PhD\n,school\n", "postgraduate. Line 3: There is no name."),
        ("name\nPérez, Ana\n", "Put quotes around"),
        ("Ana\nBo\n", "no header row with a column 'nickname' or 'name'"),
        ("name\n" + "\n".join(map(str, range(1_001))), "at most 1,000"),
    ],
    ids=["twice", "taken", "cells", "comma", "header", "long"],
)
@pytest.mark.parametrize("database", [None])
def test_a_bad_roster_adds_nobody(empty, upload, text, message):
    detail = upload("4b.csv", text.encode())["detail"]
    assert message in detail
    assert "4b.csv" in detail
    assert len(empty.people.all()) == 1


@pytest.fixture
def user(empty):
    def run(name, *arguments, as_json=True):
        line = ["user", name, str(empty.folder), *map(str, arguments), *["--json"] * as_json]
        printed = CliRunner().invoke(app, line, catch_exceptions=False).stdout
        return json.loads(printed) if as_json else printed

    return run


def test_the_commands_take_a_person_from_the_first_link_to_the_last(empty, user, tmp_path):
    make_campaign(empty)
    accounts, room = Accounts(empty.store), "--url=http://10.0.0.1:8642"
    with pytest.raises(LandloomError, match="no campaign 'Other'"):
        user("add", "Eva", "--campaign=Other")
    link = user("add", "Eva", "--role=expert", "--campaign=trial", room)["link"]
    accounts.finish_reset(link.removeprefix("http://10.0.0.1:8642/#reset="), "a long secret")
    listed = user("list")["people"][1]
    assert (listed["role"], listed["access"], listed["campaigns"]) == (
        "expert",
        "password",
        ["Trial"],
    )

    assert user("role", "eva", "organiser")["role"] == "organiser"
    assert user("reset", "Eva", room)["link"].startswith("http://127.0.0.1:8642/#reset=")
    assert "Eva     organiser  link    Trial" in user("list", as_json=False)
    user("export", "Eva", "-o", path := tmp_path / "eva.json")
    assert json.loads(path.read_text())["campaigns"][0]["name"] == "Trial"
    with pytest.raises(LandloomError, match="Add --yes"):
        user("anonymise", "Eva")
    assert user("anonymise", "Eva", "--yes")["name"] == f"Anonymous {listed['id']}"


def test_the_commands_invite_and_import(empty, user, tmp_path):
    make_campaign(empty)
    made = user("invite", "--campaign=Trial", "--places=30")
    assert "this machine only" in made["notes"][0]
    assert "to 'Trial', for 30 volunteers" in (text := user("list", as_json=False))
    assert made["link"] in text
    user("revoke", made["id"])
    assert user("list")["invitations"] == []

    (roster := tmp_path / "class.csv").write_text("name\nAna\nBo\n")
    (links := tmp_path / "links.csv").touch()
    with pytest.raises(LandloomError, match="exists"):
        user("roster", roster, "-o", links)
    added = user("roster", roster, "-o", links, "--overwrite")["people"]
    assert pd.read_csv(links).to_numpy().tolist() == [[own["name"], own["link"]] for own in added]
