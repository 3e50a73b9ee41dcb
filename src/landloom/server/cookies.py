"""A project's cookies: for its key, a session, and a browser that has logged in before."""

import hashlib
import hmac
from typing import Literal

from starlette.responses import Response

from landloom.server.site import Arrival

Kind = Literal["key", "session", "seen"]


class Cookies:
    """Names and sets them. Browsers share cookies between ports, so each project has own names."""

    def __init__(self, key: str) -> None:
        self._key = key.encode()
        self._stem = f"landloom-{hashlib.sha256(self._key).hexdigest()[:8]}"

    def name(self, kind: Kind, way: str = "local") -> str:
        # The prefix stops a neighbouring subdomain from planting one.
        return f"{'__Host-' if way == 'tls' else ''}{self._stem}-{kind}"

    def set(
        self, response: Response, arrival: Arrival, kind: Kind, value: str, seconds: int | None
    ) -> None:
        """Set a cookie: for 0 seconds to delete it, or for None until the browser closes."""
        name, secure = self.name(kind, arrival.way), arrival.way == "tls"
        response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")

    @staticmethod
    def matches(given: str | None, secret: str) -> bool:
        return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())

    def is_key(self, given: str | None) -> bool:
        return self.matches(given, self._key.decode())

    def seal(self, nickname_key: str) -> str:
        """Return the proof that a browser has logged in under a nickname."""
        return hmac.new(self._key, f"seen {nickname_key}".encode(), "sha256").hexdigest()
