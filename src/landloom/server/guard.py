"""Letting in only the browser that opened the secret link, and only from the app's own pages."""

import hashlib
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 8 << 20
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LOCKED = (
    "Open the link that `landloom serve` printed in the terminal. It holds this project's key."
)
_PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Landloom</title><body style="background:#101215;color:#e8eaed;font:16px/1.5 system-ui;
max-width:30em;margin:20vh auto;padding:1em"><h1>Landloom</h1><p>{}</p></body></html>"""


class Guard:
    """Checks every request, and adds the security headers to every response.

    Args:
        app: What it guards.
        key: The project's secret. The link trades it for a cookie; a script sends it as a bearer.
        picture_hosts: Other origins that pictures may come from.
    """

    def __init__(self, app: ASGIApp, key: str, picture_hosts: list[str]) -> None:
        self._app, self._key = app, key
        # Browsers share cookies between ports, so each project has its own name.
        self._cookie = f"landloom-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
        self._headers = {
            "Content-Security-Policy": (
                f"default-src 'self'; img-src 'self' data: blob: {' '.join(picture_hosts)}; "
                "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'"
            ),
            "X-Content-Type-Options": "nosniff",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "strict-origin",  # OpenStreetMap's terms require a referrer
        }

    def _is_key(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self._key.encode())

    def _intercept(self, request: Request) -> Response | None:
        headers, is_api = request.headers, request.scope["path"].startswith("/api")

        def refuse(status: int, message: str) -> Response:
            page = HTMLResponse(_PAGE.format(message.replace("`", "")), status)
            return JSONResponse({"detail": message}, status) if is_api else page

        if request.url.hostname not in _LOOPBACK:
            return refuse(403, "This server answers only at 127.0.0.1 and localhost.")
        own = f"{request.url.scheme}://{headers.get('host')}"
        foreign = is_api and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if foreign or headers.get("origin", own) != own:
            return refuse(403, "Requests from other sites are refused.")
        if not is_api and self._is_key(request.query_params.get("key")):
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, self._key, httponly=True, samesite="lax")
            return response
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if not (self._is_key(request.cookies.get(self._cookie)) or self._is_key(bearer)):
            return refuse(401, _LOCKED)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY:
            return refuse(413, f"A request must state its length, of at most {MAX_BODY >> 20} MB.")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        return await (self._intercept(Request(scope)) or self._app)(scope, receive, secured)
