"""Every route, with every role. A new route is for organisers until it is listed here."""

import re

import pytest
from accounts import log_in
from campaigning import CLASSES, Player, task_of
from fastapi.testclient import TestClient
from sqlalchemy import update

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.settling import settle
from landloom.server import create_app

OF_ANYONE = """GET account; POST account/may-log-in; POST account/log-in; POST account/log-out;
POST account/invitation; POST account/join; POST account/reset-link; POST account/reset"""
OF_ACCOUNTS = """POST account/accept; PUT account/password; PUT account/background;
GET account/data; POST account/anonymise; GET campaigns"""
OF_MEMBERS = """POST answers; POST turn; POST lessons/*; DELETE answers/*; GET briefing;
GET sights/*; GET sights/*/picture.jpg; GET sights/*/photograph.jpg; GET sights/*/curves;
GET sights/*/views/*/*/*/*/*.webp; POST sights/*/measures; GET shelf; GET examples/*.jpg;
GET board; GET lessons; GET feedback"""
OF_EXPERTS = """GET queue; POST queue/next; GET cases; GET cases/*; POST cases/*/answer;
POST cases/*/proposals; POST cases/*/proposals/*; DELETE cases/*/ruling; PUT cases/*/note;
POST cases/*/teaching"""


def listed(text, prefix=""):
    return {(m, f"/api/{prefix}{path}") for m, path in map(str.split, text.split(";"))}


ALLOWED = {"stranger": listed(OF_ANYONE)}
ALLOWED["volunteer elsewhere"] = ALLOWED["stranger"] | listed(OF_ACCOUNTS)
ALLOWED["expert elsewhere"] = ALLOWED["volunteer elsewhere"]
ALLOWED["volunteer"] = ALLOWED["volunteer elsewhere"] | listed(OF_MEMBERS, "campaigns/*/")
ALLOWED["expert"] = ALLOWED["volunteer"] | listed(OF_EXPERTS, "campaigns/*/")


@pytest.fixture
def campaign(project):
    """On the synthetic scene, with a secret in every field that a volunteer must not see."""
    west, south, east, north = project.imagery.view(1).facts.bounds
    tasks = [
        NewTask(
            f"secret {use} {n}={1 + n % 3}",
            west + (east - west) * (0.2 + n / 20),
            south + (north - south) * (0.3 + row / 10),
            use,
            None if use == "work" else [1 + n % 3],
            note="secret",
            suggestion=2,
            extra={"map_class": "secret"},
        )
        for row, use in enumerate(("work", "gold", "test"))
        for n in range(3 if use == "test" else 12)
    ]
    materials = {"imagery": 1, "examples": [{"code": 1, "lon": tasks[0].lon, "lat": tasks[0].lat}]}
    training = {"cycles": [{"title": "Only"}]}
    plan = Plan(name="Walk", materials=materials, training=training, gold_share=0.5)
    made = project.campaigns.move(project.campaigns.create(plan, CLASSES, tasks), "open")
    other = Player(project, made, "Simulated other")
    other.play(12)
    other.give(other.turn.tickets[0].ticket, 1, comment="secret")
    return made


class Walker:
    def __init__(self, project, client):
        self.project, self.client, self.sessions = project, client, {}
        paths = client.app.openapi()["paths"]
        self.routes = [(method.upper(), path) for path in paths for method in paths[path]]
        self.spare = project.people.add("Simulated spare").id

    def call(self, person, method, path, ticket=1):
        values = {"ticket": ticket, "sight": ticket, "person_id": self.spare, "phase": "work"}
        values |= {"part": "places", "view": "true", "scene": 0, "number": 0, "step": 0}
        url = re.sub(r"\{(\w+)\}", lambda name: str(values.get(name[1], 1)), path)
        bodies = {"answers": {"ticket": ticket, "choices": [1]}, "measures": {"tool": "count"}}
        body = None if method == "GET" else bodies.get(path.rpartition("/")[2], {})
        if person and person.id not in self.sessions:
            self.sessions[person.id] = log_in(self.project, person)
        self.client.cookies = self.sessions[person.id] if person else {}
        if path.endswith("log-out"):
            self.sessions.clear()
        return self.client.request(method, url, json=body)


@pytest.fixture
def walker(project):
    with TestClient(create_app(project.folder), "http://127.0.0.1:8642") as client:
        yield Walker(project, client)


@pytest.mark.parametrize("who", [*ALLOWED, "organiser"])
def test_each_role_reaches_its_own_routes_and_no_other(project, campaign, walker, who):
    person, ticket, role = None, 1, who.split()[0]
    if who.endswith("elsewhere"):
        person = project.people.add("Simulated elsewhere", role)
    elif who != "stranger":
        (player := Player(project, campaign, "Simulated walker", role=role)).play(4)
        person, ticket = player.person, player.turn.tickets[0].ticket
    reached = set()
    for method, path in walker.routes:
        reply = walker.call(person, method, path, ticket)
        assert reply.status_code < 500, (method, path)
        assert role in ("organiser", "expert") or b"secret" not in reply.content, path
        if reply.status_code not in (401, 403) and b"no such campaign" not in reply.content:
            reached.add((method, re.sub(r"\{\w+\}", "*", path)))
    assert len(walker.routes) > 110
    assert reached == ALLOWED.get(who, {(m, re.sub(r"\{\w+\}", "*", p)) for m, p in walker.routes})


def test_all_that_a_volunteer_can_read_is_the_same_whatever_the_secrets(project, campaign, walker):
    done = (player := Player(project, campaign, "Simulated reader")).play(11)
    assert {task.use for _, task, _ in done} == {"test", "gold", "work"}
    tickets = [player.member.ticket(n) for n in range(1, player.turn.tickets[-1].number + 1)]
    routes = [("POST", "/api/campaigns/{campaign_id}/turn")]
    routes += [(method, path) for method, path in walker.routes if method == "GET"]

    def everything():
        replies = {
            (path, ticket): walker.call(player.person, method, path, ticket)
            for method, path in routes
            for ticket in (tickets if "{sight}" in path else [1])
        }
        assert sum(reply.status_code == 200 for reply in replies.values()) > 3 * len(tickets)
        return {key: (r.status_code, dict(r.headers), r.content) for key, r in replies.items()}

    before, tasks, ratings = everything(), tables.tasks.c, tables.ratings.c
    with project.store.writing():
        for task in project.store.where(tables.tasks):
            use = {"gold": "work", "work": "gold"}.get(task.use, task.use)
            gold = None if use == "work" else [1 + (task.gold or [0])[0] % 3]
            changes = {"use": use, "gold": gold, "name": f"{task.id}=1", "suggestion": 3}
            project.store.run(update(tables.tasks).where(tasks.id == task.id).values(changes))
        others = ratings.member_id != player.member.id
        project.store.run(update(tables.ratings).where(others).values(choices=[3]))
    settle(campaign)
    assert everything() == before


def test_a_volunteer_reaches_no_task_by_its_id_or_anothers_ticket(project, campaign, walker):
    one, other = (Player(project, campaign, f"Simulated {name}") for name in ("one", "two"))
    one.play(1), other.play(1)
    theirs = other.turn.tickets[0].ticket
    for method, path in walker.routes:
        if "{sight}" in path or path.endswith(("}/answers", "{ticket}")):
            for number in (theirs, task_of(campaign, theirs).id, one.member.ticket(99)):
                assert walker.call(one.person, method, path, number).status_code in (404, 409)
    assert task_of(campaign, theirs)
