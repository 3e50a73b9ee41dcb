"""The links that people are given. A token follows '#', so no log or referrer ever holds it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from landloom.project.people.persons import Role

_FILE = ".addresses"


@dataclass(frozen=True)
class Addresses:
    """Where people reach the server. That of `organisers` never crosses a network in clear."""

    others: str
    organisers: str

    def link(self, kind: Literal["join", "reset"], token: str, role: Role) -> str:
        return f"{self.organisers if role == 'organiser' else self.others}/#{kind}={token}"

    @property
    def is_local(self) -> bool:
        """Whether links work on the server's own machine only."""
        return self.others.startswith(("http://127.0.0.1:", "http://localhost:"))

    def save(self, project: Path) -> None:
        """Leave them for commands that make links."""
        (project / _FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def last(cls, project: Path) -> Self | None:
        """Return where a project was last served."""
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((project / _FILE).read_text()))
        return None
