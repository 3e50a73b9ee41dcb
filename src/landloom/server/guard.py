"""Letting in only those who have a session or the key, and only from the app's own pages."""

import html
from collections.abc import Callable, Iterable

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams, State
from starlette.requests import cookie_parser
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from landloom.errors import ForbiddenError
from landloom.project.people.persons import Person
from landloom.server.site import Arrival

PUBLIC = frozenset(
    {("GET", "/api/account")}
    | {
        ("POST", f"/api/account/{name}")
        for name in ("may-log-in", "log-in", "log-out", "invitation", "join", "reset-link", "reset")
    }
)
"""All other routes under /api need someone who is known. The app's own files need nobody."""
MAX_BODY = {None: 16 << 10, "volunteer": 256 << 10, "expert": 256 << 10, "organiser": 8 << 20}
UPLOADS, MAX_UPLOAD = "/api/campaigns/uploads", 1 << 30
_PAGES = ("/", "/index.html")
_PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Landloom</title><body style="background:#101215;color:#e8eaed;font:16px/1.5 system-ui;
max-width:30em;margin:20vh auto;padding:1em"><h1>Landloom</h1><p>{}</p></body></html>"""
Headers = dict[bytes, bytes]


def _security(picture_origins: Iterable[str] = ()) -> Headers:
    pictures = " ".join(["'self'", "data:", "blob:", *picture_origins])
    return {
        b"content-security-policy": (
            f"default-src 'self'; img-src {pictures}; style-src 'self' 'unsafe-inline'; "
            "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
        ).encode(),
        b"x-content-type-options": b"nosniff",
        b"cross-origin-resource-policy": b"same-origin",
        b"referrer-policy": b"strict-origin",  # OpenStreetMap's terms require a referrer
        b"cache-control": b"no-cache",
    }


_USUAL = _security()


def _refusal(scope: Scope, status: int, message: str) -> Response:
    if scope["path"].startswith("/api"):
        return JSONResponse({"detail": message}, status)
    return HTMLResponse(_PAGE.format(html.escape(message)), status)


def _headers(scope: Scope) -> dict[str, str]:
    found: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        between = "; " if name == "cookie" else ", "
        found[name] = f"{found[name]}{between}{value}" if name in found else value
    return found


def _check_length(scope: Scope, headers: dict[str, str], person: Person | None) -> Response | None:
    role, length = person.role if person else None, headers.get("content-length", "0")
    most = (
        MAX_UPLOAD if role == "organiser" and scope["path"].startswith(UPLOADS) else MAX_BODY[role]
    )
    if "transfer-encoding" not in headers and length.isdecimal() and int(length[:20]) <= most:
        return None
    size = f"{most >> 20:,} MB" if most >> 20 else f"{most >> 10} kB"
    return _refusal(scope, 413, f"A request must state its length, of at most {size}.")


class Guard:
    """Checks every request, and gives a response the security headers that it does not set itself.

    It leaves `person` (or None), `token` and `arrival` in the request's state.

    Args:
        app: What it guards.
        state: The app's, with its `site`, `cookies`, `accounts` and `owner`.
        picture_origins: Returns the other hosts that a page's pictures may come from.
    """

    def __init__(
        self, app: ASGIApp, state: State, picture_origins: Callable[[], Iterable[str]]
    ) -> None:
        self._app, self._picture_origins = app, picture_origins
        self._site, self._cookies = state.site, state.cookies
        self._sessions, self._owner = state.accounts.sessions, state.owner

    async def _recognise(self, headers: dict[str, str], way: str) -> tuple[Person | None, str]:
        cookies, given = self._cookies, cookie_parser(headers.get("cookie", ""))
        if token := given.get(cookies.name("session", way), ""):
            sessions = self._sessions
            person = sessions.recall(token) or await run_in_threadpool(sessions.find, token)
            # An organiser can make the server read its files, so must not be overheard.
            if person and not (person.role == "organiser" and way == "clear"):
                return person, token
        keys = (
            given.get(cookies.name("key")),
            headers.get("authorization", "").removeprefix("Bearer "),
        )
        return (self._owner if way == "local" and any(map(cookies.is_key, keys)) else None), token

    def _trade_key(self, scope: Scope, arrival: Arrival) -> Response | None:
        """The secret link becomes a cookie, and leaves the address bar."""
        if (key := QueryParams(scope["query_string"]).get("key")) is None:
            return None
        if arrival.way != "local":
            return _refusal(scope, 403, "The project's key works only on the server's own machine.")
        if not self._cookies.is_key(key):
            return _refusal(
                scope, 401, "This is not the key. Open the link that the server printed."
            )
        response = RedirectResponse("/", 303)
        self._cookies.set(response, arrival, "key", key, None)
        self._cookies.set(response, arrival, "session", "", 0)
        return response

    async def _intercept(self, scope: Scope) -> Response | None:
        headers, is_api = _headers(scope), scope["path"].startswith("/api")
        try:
            arrival = self._site.arrival((scope.get("client") or [""])[0], scope["scheme"], headers)
        except ForbiddenError as error:
            return _refusal(scope, 403, str(error))
        foreign = is_api and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if foreign or headers.get("origin", arrival.origin) != arrival.origin:
            return _refusal(scope, 403, "Requests from other sites are refused.")
        if not is_api:
            return self._trade_key(scope, arrival) or _check_length(scope, headers, None)
        person, token = await self._recognise(headers, arrival.way)
        if not person and (scope["method"], scope["path"]) not in PUBLIC:
            return _refusal(scope, 401, "Log in, or open the link that the server printed.")
        scope.setdefault("state", {}).update(person=person, token=token, arrival=arrival)
        return _check_length(scope, headers, person)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        refusal, added = await self._intercept(scope), _USUAL
        if not refusal and scope["path"] in _PAGES:
            added = _security(await run_in_threadpool(self._picture_origins))

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = message.get("headers", [])
                names = {name for name, _ in own}
                message["headers"] = [*own, *(h for h in added.items() if h[0] not in names)]
            await send(message)

        return await (refusal or self._app)(scope, receive, secured)
