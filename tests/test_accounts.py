"""Joining, logging in, and what organisers can do about accounts, through the routes."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from accounts import log_in
from campaigning import make_campaign, task_of
from fastapi.testclient import TestClient
from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher
from sqlalchemy import event, select, update

from landloom.errors import AccountError
from landloom.project.campaigns import tables as campaign_tables
from landloom.project.campaigns.experts.tables import opinions
from landloom.project.campaigns.members import members_of
from landloom.project.people import credentials, sessions, tables
from landloom.project.people.accounts import Accounts
from landloom.project.tables import metadata
from landloom.server import attempts, create_app
from landloom.server.site import Site

HERE, LAN, SECRET = "http://127.0.0.1:8642", "http://192.168.1.5:8642", "blue heron wading"
REAL_ARGON2 = credentials._argon2


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    quick = cache(lambda: PasswordHash([Argon2Hasher(time_cost=1, memory_cost=64, parallelism=1)]))
    monkeypatch.setattr(credentials, "_argon2", quick)


@pytest.fixture
def app(empty):
    return create_app(empty.folder, site=Site("192.168.1.5"))


@pytest.fixture
def owner(app):
    with TestClient(app, HERE, headers={"Authorization": f"Bearer {app.state.key}"}) as client:
        yield client


@pytest.fixture
def campaign(empty):
    return make_campaign(empty, 6, uses={"gold": 3})


@pytest.fixture
def clock(app):
    app.state.attempts.clock = lambda: now[0]
    return (now := [0.0])


def phone(app, address="192.168.1.20"):
    return TestClient(app, LAN, client=(address, 50_000))


def token_in(link):
    return link["url"].rpartition("=")[2]


def invite(owner, **wish):
    return token_in(owner.post("/api/people/invitations", json=wish).json()["link"])


def join(client, token, name, password=SECRET, **more):
    body = {"token": token, "name": name, "password": password, **more}
    return client.post("/api/account/join", json=body)


def enter(client, name, password=SECRET):
    return client.post("/api/account/log-in", json={"name": name, "password": password})


def who(client):
    return client.get("/api/account").json()["person"]


def everything_stored(project):
    return str([project.store.rows(select(table)) for table in metadata.sorted_tables])


@pytest.fixture
def ana(app, owner, campaign):
    client = phone(app)
    join(client, invite(owner, campaign_id=campaign.id), "Ana", background={"education": "school"})
    client.id = who(client)["id"]
    return client


def test_an_invitation_makes_a_volunteer_of_one_campaign(empty, app, owner, campaign, ana):
    other = make_campaign(empty, name="Other")
    assert (who(ana)["role"], who(ana)["facts"]) == ("volunteer", {"education": "school"})
    assert [own["id"] for own in ana.get("/api/campaigns").json()] == [campaign.id]
    assert ana.get("/api/people").status_code == 403

    token = invite(owner, campaign_id=other.id)
    for _ in range(2):
        assert ana.post("/api/account/accept", json={"token": token}).json()["name"] == "Ana"
    assert len(ana.get("/api/campaigns").json()) == 2
    shown = owner.get("/api/people").json()["invitations"][-1]
    assert (shown["invitation"]["used"], shown["link"]["url"]) == (1, f"{LAN}/#join={token}")


def test_the_database_holds_no_password_and_no_token_that_logs_in(empty, app, owner, monkeypatch):
    monkeypatch.setattr(credentials, "_argon2", REAL_ARGON2)
    client, experts = phone(app), invite(owner, role="expert", places=2)
    cookie = join(client, experts, "Eva").headers["set-cookie"]
    assert all(flag in cookie for flag in ("HttpOnly", "SameSite=lax"))
    join(phone(app), invite(owner), "Bo")
    reset = token_in(owner.post("/api/people/3/reset").json()["slips"][0]["link"])
    stored = everything_stored(empty)
    assert "$argon2id$v=19$m=65536" in stored
    assert not [own for own in (SECRET, experts, reset, *client.cookies.values()) if own in stored]
    assert owner.get("/api/people").json()["invitations"][0]["link"] is None


@pytest.mark.parametrize(
    ("name", "password", "reason"),
    [
        ("  JOSE\u0301  m ", SECRET, "name-taken"),
        ("\uff2aosé_M\u200d", SECRET, "name-taken"),
        ("Owner", SECRET, "name-taken"),
        ("anonymous 7", SECRET, "name-taken"),
        ("\u3164", SECRET, "bad-name"),
        ("a\u202eb", SECRET, "bad-name"),
        ("a\0b", SECRET, "bad-name"),
        ("n" * 61, SECRET, "bad-name"),
        ("Bo", "1234567", "short-password"),
        ("Bo", "Password", "weak-password"),
        ("Bo Lindqvist", "bo lindqvist", "weak-password"),
    ],
)
@pytest.mark.parametrize("database", [None])
def test_a_refused_joining_says_why_and_leaves_nothing(empty, app, owner, name, password, reason):
    token = invite(owner)
    join(phone(app), token, "José M")
    before, reply = everything_stored(empty), join(phone(app), token, name, password)
    assert (reply.status_code, reply.json()["reason"]) == (400, reason)
    assert everything_stored(empty) == before


def test_logging_in_forgives_case_and_the_way_that_an_accent_was_typed(app, owner):
    join(phone(app), invite(owner), "José", "contraseña larga")
    assert enter(phone(app), "jose\u0301 ", "contrasen\u0303a larga").json()["name"] == "José"
    wrong, unknown = enter(phone(app), "José", "Contraseña larga"), enter(phone(app), "Nobody")
    assert (wrong.status_code, wrong.json()) == (400, unknown.json())
    assert enter(TestClient(app, HERE), "owner", "").status_code == 400


def test_a_link_ends_when_it_is_full_old_withdrawn_or_its_campaign_closed(
    empty, app, owner, campaign
):
    full, old, withdrawn = invite(owner, role="expert"), invite(owner), invite(owner)
    closed = invite(owner, campaign_id=campaign.id)
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda name: join(owner, full, name).status_code, "abcd")
    assert sorted(replies) == [200, 400, 400, 400]
    owner.cookies.clear()
    empty.store.run(update(tables.invitations).filter_by(id=2).values(expires=time.time() - 1))
    owner.delete("/api/people/invitations/3")
    empty.campaigns.move(campaign, "closed")
    reasons = [join(phone(app), own, "e").json()["reason"] for own in (old, withdrawn, "", closed)]
    assert reasons == ["link-gone"] * 3 + ["campaign-over"]
    assert "1 to 365" in owner.post("/api/people/invitations", json={"days": 0}).json()["detail"]


def test_an_invitation_raises_a_role_but_never_lowers_one(owner, campaign, ana):
    experts = {"token": invite(owner, role="expert", campaign_id=campaign.id)}
    assert owner.post("/api/account/accept", json=experts).json()["role"] == "organiser"
    assert ana.post("/api/account/accept", json=experts).json()["role"] == "expert"
    ana.post("/api/account/accept", json={"token": invite(owner)})
    assert who(ana)["role"] == "expert"


def test_a_class_behind_one_address_joins_at_once_with_two_hashes_at_a_time(
    app, owner, campaign, monkeypatch
):
    token, running, most = invite(owner, campaign_id=campaign.id), set(), []
    real = PasswordHash.hash

    def watched(self, password):
        running.add(threading.get_ident())
        time.sleep(0.01)
        most.append(len(running))
        running.remove(threading.get_ident())
        return real(self, password)

    monkeypatch.setattr(PasswordHash, "hash", watched)
    with ThreadPoolExecutor(40) as pool:
        joined = [*pool.map(lambda n: join(owner, token, f"p{n}").status_code, range(40))]
        entered = [*pool.map(lambda n: enter(owner, f"p{n}").status_code, range(40))]
    assert joined == entered == [200] * 40
    assert len(members_of(campaign)) == len(most) == 40
    assert max(most) <= attempts.HASHED_AT_ONCE


def test_guessing_is_slowed_but_shuts_nobody_out_of_their_own_browser(app, ana, clock):
    ana.post("/api/account/log-out")
    guesser = phone(app)
    assert [enter(guesser, "ana", "x").status_code for _ in range(6)] == [400] * 5 + [429]
    assert enter(guesser, "Ana").json() == {
        "detail": "Too many tries. Wait 30 s.",
        "reason": "too-often",
    }
    assert enter(ana, "Ana").status_code == 200
    assert enter(phone(app, "192.168.1.21"), "Ana").status_code == 200
    clock[0] += 30
    assert enter(guesser, "Ana").status_code == 200


def test_guesses_at_one_nickname_and_from_one_address_are_limited(app, ana, clock, monkeypatch):
    monkeypatch.setattr(attempts, "ADDRESS", attempts.ADDRESS._replace(burst=8))
    spread = [enter(phone(app, f"10.0.0.{n}"), "Ana", "x").status_code for n in range(31)]
    assert spread == [400] * 30 + [429]
    one_home = [enter(phone(app, f"2001:db8::{n}"), f"p{n}", "x").status_code for n in range(9)]
    assert one_home == [400] * 8 + [429]


def test_joining_is_limited_by_address_and_mistakes_are_free(app, owner, clock, monkeypatch):
    monkeypatch.setattr(attempts, "JOINING", attempts.JOINING._replace(burst=2))
    token = invite(owner)
    statuses = [join(phone(app), token, name).status_code for name in "aaabc"]
    assert statuses == [200, 400, 400, 200, 429]
    assert join(phone(app, "192.168.1.21"), token, "c").status_code == 200


def test_sessions_end_by_logging_out_by_a_new_password_and_by_age(app, ana, monkeypatch):
    second, third, copy = phone(app), phone(app), phone(app)
    enter(second, "Ana"), enter(third, "Ana")
    copy.cookies.update(second.cookies)
    assert who(copy)
    second.post("/api/account/log-out")
    assert (who(copy), who(third)["name"]) == (None, "Ana")

    change = {"password": "not this", "new": "another secret"}
    assert ana.put("/api/account/password", json=change).json()["reason"] == "not-your-password"
    ana.put("/api/account/password", json=change | {"password": SECRET})
    assert (who(third), who(ana)["name"]) == (None, "Ana")
    assert [enter(third, "Ana", own).status_code for own in (SECRET, change["new"])] == [400, 200]

    cookie = {"Cookie": "; ".join(map("=".join, ana.cookies.items()))}
    assert phone(app).get("/api/campaigns", headers=cookie).status_code == 200
    later = time.time() + 30 * credentials.DAY
    monkeypatch.setattr(time, "time", lambda: later)
    assert phone(app).get("/api/campaigns", headers=cookie).status_code == 401


def test_a_known_session_costs_no_query_and_another_process_can_end_it(empty, monkeypatch):
    person, serving = empty.people.add("Ana"), sessions.Sessions(empty.store)
    first, second, queries = serving.start(person), serving.start(person), []
    monkeypatch.setattr(time, "monotonic", lambda: now)
    now = 100
    assert serving.find(first) == serving.find(second) == person
    now += sessions.FRESH_SECONDS
    assert (serving.recall(first), serving.find(first)) == (None, person)
    event.listen(empty.store._engine, "before_cursor_execute", lambda *own: queries.append(own))
    assert (serving.recall(second), queries) == (person, [])

    Accounts(empty.store).reset(person)
    now += sessions.FRESH_SECONDS
    assert (serving.find(first), serving.recall(second)) == (None, None)


def test_a_person_keeps_only_so_many_sessions(empty):
    person, own = empty.people.add("Ana"), sessions.Sessions(empty.store)
    tokens = [own.start(person) for _ in range(sessions.MOST_EACH + 1)]
    assert [own.find(token) for token in tokens] == [None] + [person] * sessions.MOST_EACH


def test_a_reset_locks_the_account_and_its_newest_link_works_once(app, owner, ana):
    stale, token = (
        token_in(owner.post(f"/api/people/{ana.id}/reset").json()["slips"][0]["link"]) for _ in "12"
    )
    assert (who(ana), enter(ana, "Ana").status_code) == (None, 400)
    assert ana.post("/api/account/reset-link", json={"token": token}).json() == {"name": "Ana"}
    tries = [(stale, "a new secret"), (token, "short"), (token, "a new secret"), (token, SECRET)]
    replies = [ana.post("/api/account/reset", json={"token": t, "password": p}) for t, p in tries]
    assert [reply.status_code for reply in replies] == [400, 400, 200, 400]
    assert who(ana) == enter(phone(app), "Ana", "a new secret").json()


def test_a_reset_during_the_check_of_a_password_wins(empty, app, ana, monkeypatch):
    accounts, real = Accounts(empty.store), PasswordHash.verify
    person = empty.people.find("Ana")
    monkeypatch.setattr(PasswordHash, "verify", lambda *own: accounts.reset(person) and real(*own))
    with pytest.raises(AccountError, match="wrong"):
        accounts.log_in("Ana", SECRET)


def test_roles_and_nicknames_change_but_the_owner_stays_an_organiser(app, owner, ana):
    owner.put(f"/api/people/{ana.id}/role", json={"role": "expert"})
    assert (who(ana), enter(ana, "Ana").json()["role"]) == (None, "expert")
    assert owner.put(f"/api/people/{ana.id}/name", json={"name": "OWNER"}).status_code == 400
    for name in ("ANA", "Ana B"):
        owner.put(f"/api/people/{ana.id}/name", json={"name": name})
        assert who(ana)["name"] == name
    assert enter(phone(app), "ana b").status_code == 200
    assert owner.put("/api/people/1/role", json={"role": "expert"}).status_code == 400
    assert owner.post("/api/people/1/anonymise").status_code == 400
    assert who(owner)["role"] == "organiser"


def test_organisers_are_kept_off_a_network_in_clear(empty, app, owner, ana):
    link = owner.post("/api/people/invitations", json={"role": "organiser"}).json()["link"]
    assert link["url"].startswith(f"{HERE}/#")
    token, here = {"token": token_in(link)}, TestClient(app, HERE)
    refused = [ana.post(f"/api/account/{own}", json=token) for own in ("invitation", "accept")]
    refused.append(join(phone(app), token["token"], "Olga"))
    assert join(here, token["token"], "Olga").json()["role"] == "organiser"
    assert here.get("/api/people").status_code == 200
    refused.append(phone(app).post("/api/account/may-log-in", json={"name": "olga"}))
    refused.append(enter(phone(app), "Olga"))
    assert [reply.json()["reason"] for reply in refused] == ["in-clear"] * 5
    carried = phone(app)
    carried.cookies.update(log_in(empty, empty.people.find("Olga")))
    assert carried.get("/api/people").status_code == 401


@pytest.fixture
def worked(empty, campaign, ana):
    """Ana has answered everything with a comment, and has given an opinion as an expert would."""
    path, uses = f"/api/campaigns/{campaign.id}", []
    turn = ana.post(f"{path}/turn").json()
    while turn["tickets"]:
        task = task_of(campaign, ticket := turn["tickets"][0]["ticket"])
        answer = {"ticket": ticket, "choices": [1], "comment": "by my house"}
        answer["measures"] = [{"tool": "count", "value": 3}]
        turn = ana.post(f"{path}/answers", json=answer).json()["turn"]
        uses.append(task.use)
    said = {"kind": "answer", "choices": [2], "stands": True, "notes": {"comment": "my farm"}}
    empty.store.add(
        opinions, campaign_id=campaign.id, task_id=task.id, person_id=ana.id, at=0, **said
    )
    return uses


def test_a_persons_own_export_is_complete_but_tells_no_task_from_another(owner, ana, worked):
    data = ana.get("/api/account/data").json()
    ratings = data["campaigns"][0]["ratings"]
    assert data["account"]["facts"] == {"education": "school"}
    assert [own["comment"] for own in ratings] == ["by my house"] * len(worked)
    assert data["expert_answers"][0]["comment"] == "my farm"
    assert "gold" in worked
    assert len({json.dumps(own | {"at": 0}) for own in ratings}) == 1
    assert not [word for word in ("gold", "work-", "task", "again", "argon") if word in str(data)]
    assert owner.get(f"/api/people/{ana.id}/data").json() == data
    whole = owner.get(f"/api/people/{ana.id}/data?whole=true").json()["campaigns"][0]["ratings"]
    assert [own["use"] for own in whole] == worked
    assert [ana.get("/api/account/data").status_code for _ in range(5)] == [200] * 4 + [429]


def test_anonymising_leaves_the_answers_and_no_trace_of_the_person(
    empty, app, owner, campaign, ana, worked
):
    digest = {"campaign_id": campaign.id, "kind": "old", "asked": 0, "content": ["Ana"]}
    empty.store.run(campaign_tables.digests.insert().values(digest))
    assert ana.post("/api/account/anonymise", json={"password": "x"}).status_code == 400
    assert ana.post("/api/account/anonymise", json={"password": SECRET}).status_code == 204
    stored = everything_stored(empty)
    traces = ("'Ana'", "'ana'", "school", "my house", "my farm", "argon2")
    assert not [word for word in traces if word in stored]
    data = owner.get(f"/api/people/{ana.id}/data").json()
    assert data["account"]["name"] == f"Anonymous {ana.id}"
    kept = [own["measures"][0]["value"] for own in data["campaigns"][0]["ratings"]]
    assert kept == [3] * len(worked)
    assert who(ana) is None
    assert owner.post(f"/api/people/{ana.id}/reset").status_code == 400
    assert join(phone(app), invite(owner), "Ana").json()["id"] != ana.id


def test_changing_a_background_is_limited_since_every_session_is_then_read_again(ana, clock):
    replies = [ana.put("/api/account/background", json={}).status_code for _ in range(31)]
    assert replies == [200] * 30 + [429]


def test_half_a_character_is_refused_as_such(owner, campaign):
    headers = {"Content-Type": "application/json"}
    replies = (
        owner.post("/api/campaigns", content=r'{"settings": {"name": "\ud800"}}', headers=headers),
        owner.patch("/api/campaigns/1/setup", content=r'{"rule_file": "\ud800"}', headers=headers),
    )
    assert [reply.status_code for reply in replies] == [400, 400]
    assert all("not valid Unicode" in reply.json()["detail"] for reply in replies)


def test_a_phones_curly_apostrophe_and_a_keyboards_straight_one_are_the_same_nickname(app, owner):
    assert join(phone(app), invite(owner), "O’Neil").status_code == 200
    assert enter(phone(app), "O'Neil").json().get("name") == "O’Neil"
