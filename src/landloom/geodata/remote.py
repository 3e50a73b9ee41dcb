"""Files behind a web address: signing just before each read, and trying again."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from threading import Lock
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

from landloom.errors import NetworkError

T = TypeVar("T")

TIMEOUT = 60
PAUSES = (0.2, 1, 4, 10)
"""Seconds before each further try."""
GDAL_OPTIONS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "CPL_VSIL_CURL_NON_CACHED": "/vsicurl/",  # or a failure would be remembered
    "GDAL_HTTP_CONNECTTIMEOUT": 20,
    "GDAL_HTTP_LOW_SPEED_TIME": TIMEOUT,
    "GDAL_HTTP_LOW_SPEED_LIMIT": 1,
    "GDAL_HTTP_MERGE_CONSECUTIVE_RANGES": "YES",
}
_RENEW_WITHIN, _MOST_BYTES = 60, 20 << 20
_tokens: dict[str, tuple[str, float]] = {}
_signing = Lock()


def is_remote(path: object) -> bool:
    """Whether a path is a web address."""
    return isinstance(path, str) and path.lower().startswith(("http://", "https://"))


def without_secrets(text: str) -> str:
    """Return text without the passwords and queries of its addresses, which may hold a token."""
    text = re.sub(r"(https?://)[^\s/@]+@", r"\1", text)
    text = re.sub(r"(https?://[^\s?'\"]+)\?[^\s'\"]*", r"\1", text)
    return re.sub(r"\?[\w.%-]+=[^\s'\"]*", "", text)  # GDAL also quotes a name with no host


def retries() -> Any:
    """Return the rule for trying a request again. A search is a POST, but changes nothing."""
    from urllib3 import Retry

    class Bounded(Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            return min(super().parse_retry_after(retry_after), TIMEOUT)

    return Bounded(
        len(PAUSES),
        backoff_factor=5 * PAUSES[0],
        status_forcelist=(429, 500, 502, 503, 504),
        allowed_methods=None,
        raise_on_status=False,
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def why_failed(error: BaseException) -> str:
    """Return the first cause of a failed request, such as 'Connection refused'."""
    *_, first = _causes(error)
    return without_secrets(getattr(first, "strerror", None) or str(first))


def whole(request: Callable[[], T]) -> T:
    """Repeat a request whose reply is cut short; `retries` covers it only up to its headers."""
    from requests.exceptions import ChunkedEncodingError

    for pause in PAUSES:
        try:
            return request()
        except Exception as error:
            if not any(isinstance(cause, ChunkedEncodingError) for cause in _causes(error)):
                raise
            time.sleep(pause)
    return request()


def download(address: str) -> bytes:
    """Return a small document."""
    import requests

    def attempt() -> bytes:
        with session.get(address, timeout=TIMEOUT, stream=True) as reply:
            if not reply.ok:
                raise NetworkError(f"{name} cannot be read (HTTP {reply.status_code}).")
            content = bytearray()
            for part in reply.iter_content(1 << 16):
                content += part
                if len(content) > _MOST_BYTES:
                    raise NetworkError(f"{name} is over {_MOST_BYTES >> 20} MB.")
            return bytes(content)

    name = without_secrets(address)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retries()))
        try:
            return whole(attempt)
        except OSError as error:  # those of requests are
            raise NetworkError(f"{name} cannot be read ({why_failed(error)}).") from None


class _NoTokenError(NetworkError):
    """Asking for it has been repeated already."""


def _token(service: str) -> str:
    with _signing:
        if _tokens.get(service, ("", 0))[1] < time.time() + _RENEW_WITHIN:
            try:
                reply = json.loads(download(service))
                expiry = datetime.fromisoformat(reply["msft:expiry"]).timestamp()
                _tokens[service] = str(reply["token"]), expiry
            except NetworkError as error:
                raise _NoTokenError(f"There is no token to sign with: {error}") from None
            except (ValueError, LookupError, TypeError):
                raise _NoTokenError(f"{without_secrets(service)} did not give a token.") from None
        return _tokens[service][0]


def gdal_path(path: str, tokens: str | None = None) -> str:
    """Return what GDAL opens; `tokens` is the address that gives a token for this file."""
    if not is_remote(path):
        return path
    query = urlsplit(path).query
    if tokens and not {"st", "se", "sp"} & set(parse_qs(query)):
        path += "?&"[bool(query)] + _token(tokens)
    return f"/vsicurl/{path}"


def _is_final(error: NetworkError, signed: bool) -> bool:
    """Whether trying again is of no use. A refusal may only mean that a token has expired."""
    status = "404|410" if signed else "40[0-7]|410"
    refused = re.search(rf"code\W+({status})\b", str(error))
    return bool(refused) or isinstance(error, _NoTokenError)


def _check_ranges(path: str, tokens: str | None) -> None:
    """GDAL calls a file of a server that ignores ranges no raster."""
    import requests

    address, part = gdal_path(path, tokens).removeprefix("/vsicurl/"), {"Range": "bytes=0-0"}
    with suppress(OSError), requests.get(address, headers=part, timeout=TIMEOUT, stream=True) as r:
        if r.status_code == 200 and r.headers.get("Content-Length") != "0":
            raise NetworkError(
                f"{without_secrets(path)} cannot be read: its server answers no range requests."
            )


def retrying(work: Callable[[], T], path: str, tokens: str | None = None) -> T:
    """Run work on a file. If it is remote and fails, forget its token, and try again."""
    for pause in PAUSES if is_remote(path) else ():
        try:
            return work()
        except NetworkError as error:
            if _is_final(error, bool(tokens)):
                raise
            if "not recognized as" in str(error):
                _check_ranges(path, tokens)
            with _signing:
                _tokens.pop(tokens or "", None)
            time.sleep(pause)
    return work()
