"""Files behind a web address: signing just before each read, and trying again."""

import json
import re
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache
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
    """Return text without the queries of its addresses, which may hold a token."""
    return re.sub(r"(https?://[^\s?'\"]+)\?[^\s'\"]*", r"\1", text)


def retries() -> Any:
    """Return the rule for trying a request again. A search is a POST, but changes nothing."""
    from urllib3 import Retry

    statuses = (429, 500, 502, 503, 504)
    return Retry(
        len(PAUSES), backoff_factor=5 * PAUSES[0], status_forcelist=statuses, allowed_methods=None
    )


@cache
def _session() -> Any:
    import requests

    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retries()))
    return session


def download(address: str) -> bytes:
    """Return a small document."""
    try:
        with _session().get(address, timeout=TIMEOUT, stream=True) as reply:
            reply.raise_for_status()
            content = bytearray()
            for part in reply.iter_content(1 << 16):
                if len(content := content + part) > _MOST_BYTES:
                    raise NetworkError(
                        f"{without_secrets(address)} is over {_MOST_BYTES >> 20} MB."
                    )
            return bytes(content)
    except OSError as error:  # those of requests are
        raise NetworkError(without_secrets(f"{address} cannot be read: {error}")) from error


def _token(service: str) -> str:
    with _signing:
        if _tokens.get(service, ("", 0))[1] < time.time() + _RENEW_WITHIN:
            try:
                reply = json.loads(download(service))
                _tokens[service] = (
                    reply["token"],
                    datetime.fromisoformat(reply["msft:expiry"]).timestamp(),
                )
            except (ValueError, LookupError, TypeError) as error:
                raise NetworkError(f"{service} did not give a token.") from error
        return _tokens[service][0]


def gdal_path(path: str, tokens: str | None = None) -> str:
    """Return what GDAL opens; `tokens` is the address that gives a token for this file."""
    if not is_remote(path):
        return path
    query = urlsplit(path).query
    if tokens and not {"st", "se", "sp"} & set(parse_qs(query)):
        path += "?&"[bool(query)] + _token(tokens)
    return f"/vsicurl/{path}"


def retrying(work: Callable[[], T], path: str, tokens: str | None = None) -> T:
    """Run work on a file. If it is remote and fails, forget its token and cache, and try again."""
    for pause in PAUSES if is_remote(path) else ():
        try:
            return work()
        except NetworkError as error:
            if re.search(
                r"\b(404|410)\b" if tokens else r"\b4(0[0-7]|10)\b",
                str(error).replace(without_secrets(path), ""),
            ):
                raise
            with _signing:
                _tokens.pop(tokens or "", None)
            time.sleep(pause)
    return work()
