"""The ways to reach the server: this machine, a network in clear, and a proxy with TLS."""

import json
import subprocess
import sys

import pytest
from accounts import log_in
from campaigning import make_campaign
from fastapi import Response
from fastapi.testclient import TestClient

from landloom.errors import OptionError
from landloom.project.people.accounts import Accounts
from landloom.server import create_app, site
from landloom.server.site import Site

HERE, PUBLIC = "http://127.0.0.1:8642", "https://labels.example.org"
PROXIED = {
    "Host": "labels.example.org",
    "X-Forwarded-Proto": "https",
    "X-Forwarded-For": "192.0.2.9",
}
ALONE, ROOM, PROXY = Site(), Site("0.0.0.0"), Site(public_url=PUBLIC)


@pytest.fixture
def database():
    """SQLite alone: none of this depends on the database."""


@pytest.mark.parametrize(
    ("served", "peer", "headers", "status"),
    [
        (ALONE, "127.0.0.1", {"Host": "localhost:9000"}, 200),
        (ALONE, "10.0.0.7", {}, 403),
        (ALONE, "127.0.0.1", {"X-Forwarded-For": "192.0.2.9"}, 403),
        (ALONE, "127.0.0.1", {"Host": "[bad"}, 403),
        (ROOM, "::ffff:127.0.0.1", {}, 200),
        (ROOM, "10.0.0.7", {"Host": "10.0.0.1:8642"}, 401),
        (ROOM, "10.0.0.7", {"X-Forwarded-For": "127.0.0.1"}, 401),
        (ROOM, "10.0.0.7", {"Host": "rebound.example.org:8642"}, 403),
        (ROOM, "10.0.0.7", {"Host": "10.0.0.1:8642", "Origin": "http://10.0.0.9"}, 403),
        (PROXY, "127.0.0.1", {}, 200),
        (PROXY, "127.0.0.1", PROXIED | {"Origin": PUBLIC}, 401),
        (PROXY, "127.0.0.1", PROXIED | {"Origin": "http://labels.example.org"}, 403),
        (PROXY, "127.0.0.1", PROXIED | {"Host": "127.0.0.1:8642"}, 403),
        (PROXY, "127.0.0.1", PROXIED | {"X-Forwarded-Proto": "http"}, 403),
        (PROXY, "127.0.0.1", {"Host": "labels.example.org"}, 403),
        (PROXY, "10.0.0.7", PROXIED, 403),
    ],
)
def test_the_key_works_only_from_this_machine(empty, served, peer, headers, status):
    """With 401 the way is open, but not to the key. With 403 it is shut."""
    app = create_app(empty.folder, site=served)
    client = TestClient(app, HERE, client=(peer, 1), headers=headers, follow_redirects=False)
    bearer = {"Authorization": f"Bearer {app.state.key}"}
    assert client.get("/api/project", headers=bearer).status_code == status
    assert client.get("/").status_code == (403 if status == 403 else 200)
    assert ("set-cookie" in client.get(f"/?key={app.state.key}").headers) == (status == 200)


def test_through_the_proxy_organisers_get_in_with_secure_cookies(empty):
    app = create_app(empty.folder, site=PROXY)
    token = Accounts(empty.store).reset(empty.people.add("Olga", "organiser"))
    client = TestClient(app, PUBLIC, client=("127.0.0.1", 1), headers=PROXIED)
    reply = client.post("/api/account/reset", json={"token": token, "password": "a long secret"})
    cookies = reply.headers.get_list("set-cookie")
    assert [own.startswith("__Host-") and "Secure" in own for own in cookies] == [True] * 3
    made = client.post("/api/people/invitations", json={"role": "organiser"}).json()
    assert made["link"]["url"].startswith(f"{PUBLIC}/#join=")


def test_only_the_proxys_own_word_on_an_address_counts():
    headers = {name.lower(): value for name, value in PROXIED.items()}
    headers["x-forwarded-for"] = "127.0.0.1, 192.0.2.9"
    assert PROXY.arrival("127.0.0.1", "http", headers) == ("tls", PUBLIC, "192.0.2.9")
    both, direct = Site("0.0.0.0", PUBLIC), headers | {"host": "10.0.0.1"}
    assert both.arrival("10.0.0.7", "http", direct) == ("clear", "http://10.0.0.1", "10.0.0.7")


def test_links_use_the_networks_address_or_the_public_one(monkeypatch):
    monkeypatch.setattr(site, "_own_addresses", lambda: ["127.0.0.1", "169.254.0.2", "10.0.0.1"])
    assert vars(ROOM.addresses(8642)) == {"others": "http://10.0.0.1:8642", "organisers": HERE}
    assert Site("fd00::5").addresses(80).others == "http://[fd00::5]"
    assert Site(public_url="https://Labels.Example.org:443/").addresses(1).others == PUBLIC
    for url in ("http://labels.example.org", "labels.example.org", f"{PUBLIC}/app", f"{PUBLIC}:x"):
        with pytest.raises(OptionError, match="like https"):
            Site(public_url=url)


@pytest.mark.parametrize(
    ("role", "path", "most"),
    [
        (None, "/api/account/log-in", 16 << 10),
        ("volunteer", "/api/campaigns/uploads", 256 << 10),
        ("organiser", "/api/classes", 8 << 20),
        ("organiser", "/api/campaigns/uploads/no/such/thing", 1 << 30),
    ],
)
def test_the_size_of_a_request_is_limited_by_role(empty, role, path, most):
    cookies = log_in(empty, empty.people.add("Ana", role)) if role else {}
    client = TestClient(create_app(empty.folder), HERE, cookies=cookies)
    replies = [client.post(path, headers={"Content-Length": str(n)}) for n in (most, most + 1)]
    replies.append(client.post(path, content=iter([b"{}"])))
    assert [reply.status_code == 413 for reply in replies] == [False, True, True]


def test_a_page_may_show_pictures_from_its_campaigns_layers_alone(empty):
    app = create_app(empty.folder)
    client = TestClient(app, HERE, headers={"Authorization": f"Bearer {app.state.key}"})
    assert "blob:;" in client.get("/").headers["content-security-policy"]
    layers = [
        {"name": "a", "kind": "xyz", "url": "https://{a-b}.tiles.example/{z}/{x}/{y}.png"},
        {"name": "b", "kind": "wms", "url": "https://wms.example:8443?map=1"},
        {"name": "c", "kind": "xyz", "url": "https://x;script-src */{z}/{x}/{y}"},
        {"name": "d", "kind": "imagery", "imagery": 1, "url": "https://unused.example/"},
    ]
    make_campaign(empty, open=False, materials={"layers": layers})
    allowed = "blob: https://a.tiles.example https://b.tiles.example https://wms.example:8443;"
    assert allowed in client.get("/").headers["content-security-policy"]

    app.get("/api/own")(lambda: Response(headers={"Content-Security-Policy": "sandbox"}))
    app.router.routes.insert(0, app.router.routes.pop())
    headers = client.get("/api/own").headers
    assert headers["content-security-policy"] == "sandbox"
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one loopback address")
def test_with_a_host_volunteers_join_there_and_no_organisers_password_is_sent(
    empty, command, browser
):
    """127.0.0.2 stands for the machine's address on a network."""
    line = [sys.executable, "-m", "landloom", "serve", empty.folder, "--json", "--port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    sent = []

    def send(name, password):
        page.get_by_label("Nickname").fill(name)
        page.get_by_label("Password", exact=True).fill(password)
        page.keyboard.press("Enter")

    with subprocess.Popen([*line, "--host=127.0.0.2"], **pipes) as server:
        try:
            told, page = json.loads(server.stdout.readline()), browser.new_page()
            page.on("request", lambda request: sent.append(request.post_data))
            assert page.goto(told["url"]).status == 200
            assert page.goto(f"{told['address']}/?key={empty.key()}").status == 403
            page.goto(told["address"])
            send("owner", "never to be sent")
            assert "Organisers use" in page.get_by_role("alert").inner_text()
            link = json.loads(command("user", "invite", empty.folder, "--json").stdout)["link"]
            assert link.startswith("http://127.0.0.2:")
            page.goto(link)
            page.get_by_text("You are invited").wait_for()
            assert page.get_by_text("not encrypted").is_visible()
            send("Ana", "a long secret")
            page.get_by_role("button", name="Account and language").wait_for()
            page.close()
        finally:
            server.terminate()
        assert "not encrypted" in server.stderr.read()
    assert ("never to be sent" in str(sent), "a long secret" in str(sent)) == (False, True)
