"""The links that people are given. A token follows '#', so no log or referrer ever holds it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from landloom.errors import OptionError
from landloom.project.people.persons import Role

LOOPBACK, USUAL_PORT = "127.0.0.1", 8642
LOCAL_NAMES = (LOOPBACK, "localhost", "::1")
_FILE = ".addresses"


def origin(scheme: str, host: str, port: int | None) -> str:
    """Return an address as a browser states it."""
    ending = "" if port in (None, {"http": 80, "https": 443}[scheme]) else f":{port}"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{ending}"


def parse_origin(url: str, *schemes: str) -> str:
    """Return the origin of an address, or refuse one that names more than a server."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        is_bare = not (parts.path.strip("/") or parts.query or parts.fragment or parts.username)
        if parts.scheme in schemes and parts.hostname and is_bare:
            return origin(parts.scheme, parts.hostname.encode("idna").decode(), parts.port)
    raise OptionError(f"An address is like https://labels.example.org, with no path; not {url}.")


@dataclass(frozen=True)
class Addresses:
    """Where people reach the server. That of `organisers` never crosses a network in clear."""

    others: str = origin("http", LOOPBACK, USUAL_PORT)
    organisers: str = others

    def link(self, kind: Literal["join", "reset"], token: str, role: Role) -> str:
        return f"{self.organisers if role == 'organiser' else self.others}/#{kind}={token}"

    @property
    def is_local(self) -> bool:
        """Whether links work on the server's own machine only."""
        return urlsplit(self.others).hostname in LOCAL_NAMES

    def moved_to(self, url: str) -> Self:
        moved = replace(self, others=parse_origin(url, "http", "https"))
        is_safe = moved.is_local or moved.others.startswith("https:")
        return replace(moved, organisers=moved.others) if is_safe else moved

    def save(self, project: Path) -> None:
        """Leave them for commands that make links."""
        (project / _FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def last(cls, project: Path) -> Self:
        """Return where a project was last served, or else where it usually would be."""
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((project / _FILE).read_text()))
        return cls()
