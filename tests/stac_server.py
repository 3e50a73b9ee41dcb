"""A STAC API on loopback, with range requests, tokens and failures to order.

It runs in its own process, because GDAL makes some requests without releasing the GIL.
"""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from urllib.parse import parse_qsl, urlencode, urlsplit

API = "https://api.stacspec.org/v1.0.0"
USUAL = {
    "folder": "",  # served under /files
    "items": [],
    "page": 2,
    "methods": ["GET", "POST"],
    "merge": False,  # whether a POST's next link holds only the token
    "conforms": ["core", "item-search", "item-search#query"],
    "careless": False,  # whether it ignores place and time
    "next": None,  # an address to give as the next page
    "token_uses": None,  # requests that a token is good for; None needs no token
    "token_minutes": 45,
    "ranges": True,
    # {"path": pattern, "do": status, "drop" or "cut", "skip": requests to let by, "times": n}
    "faults": [],
}
state, log, tokens, lock = dict(USUAL), [], {}, Lock()


def matches(item, request):
    if item["collection"] not in request["collections"]:
        return False
    if state["careless"]:
        return True
    (west, south, east, north), box = request["bbox"], item["bbox"]
    start, end = request.get("datetime", "0/9").split("/")
    most = request.get("query", {}).get("eo:cloud_cover", {}).get("lte", 1000)
    return (
        west <= box[2] and box[0] <= east and south <= box[3] and box[1] <= north
        and start <= item["properties"]["datetime"] <= end
        and item["properties"].get("eo:cloud_cover", 1000) <= most
    )  # fmt: skip


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def answer(self):
        parts = urlsplit(self.path)
        path, query = parts.path, dict(parse_qsl(parts.query))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.root, fault = f"http://{self.headers['Host']}", None
        if path == "/control":
            with lock:
                state.update(body)
                earlier, log[:] = list(log), []
            return self.send(200, earlier)
        with lock:
            for rule in (rule for rule in state["faults"] if re.search(rule["path"], path)):
                rule["seen"] = rule.get("seen", 0) + 1
                if 0 < rule["seen"] - rule.get("skip", 0) <= rule.get("times", 1e9):
                    fault = fault or rule["do"]
            if fault in (None, "drop", "cut"):
                status, content, headers = self.route(path, query, body)
            else:
                status, content, headers = fault, {"code": "injected"}, {"Retry-After": "0"}
            size = len(content) if self.command == "GET" and isinstance(content, bytes) else 0
            entry = {"method": self.command, "path": path, "request": body or query}
            log.append(entry | {"status": fault or status, "bytes": size})
        self.close_connection = fault in ("drop", "cut")
        return None if fault == "drop" else self.send(status, content, headers, fault == "cut")

    do_GET = do_HEAD = do_POST = answer

    def send(self, status, content, headers=None, cut=False):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for key, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if cut else content)

    def route(self, path, query, body):
        collections = sorted({item["collection"] for item in state["items"]})
        if path.startswith("/files/"):
            return self.file(Path(state["folder"], path.removeprefix("/files/")), query)
        if path.startswith("/token/"):
            tokens[secret := f"SECRET{len(tokens)}"] = state["token_uses"]
            expiry = datetime.now(UTC) + timedelta(minutes=state["token_minutes"])
            return 200, {"token": f"se=1&sig={secret}", "msft:expiry": f"{expiry:%FT%TZ}"}, {}
        documents = {
            "/": self.landing,
            "/search": lambda: self.search(query, body),
            "/collections": lambda: {"collections": [{"id": name} for name in collections]},
            **{f"/collections/{name}": dict for name in collections},
            **{f"/collections/{i['collection']}/items/{i['id']}": i.copy for i in state["items"]},
        }
        return (200, documents[path](), {}) if path in documents else (404, {"code": "none"}, {})

    def landing(self):
        search = {"rel": "search", "type": "application/geo+json", "href": f"{self.root}/search"}
        return {
            "type": "Catalog",
            "stac_version": "1.0.0",
            "id": "loopback",
            "description": "For tests",
            "conformsTo": [f"{API}/{name}" for name in state["conforms"]],
            "links": [search | {"method": method} for method in state["methods"]],
        }

    def search(self, query, body):
        request = body or {
            **query,
            "collections": query["collections"].split(","),
            "bbox": list(map(float, query["bbox"].split(","))),
            "query": json.loads(query.get("query", "{}")),
        }
        found = [item for item in state["items"] if matches(item, request)]
        start = int(request.get("cursor", "at0")[2:])
        end = start + min(state["page"], int(request["limit"]))
        link, cursor = {"rel": "next", "href": f"{self.root}/search"}, {"cursor": f"at{end}"}
        if body:
            following = cursor if state["merge"] else body | cursor
            link |= {"method": "POST", "merge": state["merge"], "body": following}
        else:
            link["href"] += f"?{urlencode(query | cursor)}"
        links = [{"rel": "next", "href": state["next"]}] if state["next"] else [link]
        more = state["next"] or end < len(found)
        return {
            "type": "FeatureCollection",
            "features": found[start:end],
            "links": links * bool(more),
        }

    def file(self, path, query):
        if state["token_uses"] is not None:
            if not tokens.get(query.get("sig")):
                return 403, {"code": "expired"}, {}
            tokens[query["sig"]] -= 1
        if not path.is_file():
            return 404, {"code": "none"}, {}
        content = path.read_bytes()
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not asked or not state["ranges"]:
            return 200, content, {"Accept-Ranges": "bytes"} if state["ranges"] else {}
        start, end = int(asked[1]), min(int(asked[2] or len(content)), len(content) - 1)
        if start > end:
            return 416, b"", {"Content-Range": f"bytes */{len(content)}"}
        return (
            206,
            content[start : end + 1],
            {"Content-Range": f"bytes {start}-{end}/{len(content)}"},
        )


class Server:
    """The tests' end of it."""

    def __init__(self, port):
        self.port, self.address, self.folder = port, f"http://127.0.0.1:{port}", None

    def set(self, **changes):
        """Change its behaviour, and return the requests since the last call."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request("POST", "/control", json.dumps(changes))
            return json.load(connection.getresponse())
        finally:
            connection.close()

    def requests(self, under=""):
        return [entry for entry in self.set() if entry["path"].startswith(under)]

    def reset(self, folder, monkeypatch):
        """Serve a new folder to a client that does not pause, and can reach no other host."""
        monkeypatch.setattr("landloom.geodata.remote.PAUSES", (0, 0, 0, 0))
        monkeypatch.setattr("landloom.geodata.remote._tokens", {})
        monkeypatch.setenv("PC_SDK_SAS_URL", f"{self.address}/token")
        monkeypatch.setenv("http_proxy", self.address)
        monkeypatch.setenv("https_proxy", self.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        self.folder = folder
        folder.mkdir()
        self.set(**USUAL | {"folder": str(folder)})
        return self

    def address_of(self, path):
        return f"{self.address}/files/{Path(path).relative_to(self.folder).as_posix()}"


@contextmanager
def running():
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE) as process:
        try:
            yield Server(int(process.stdout.readline()))
        finally:
            process.kill()


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer.handle_error = lambda *_: None  # clients hang up on purpose
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
