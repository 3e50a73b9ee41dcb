"""Analyses that take too long for a request. The server asks, and the watcher makes them.

A digest is stored packed, as it is sent, so the server neither parses nor encodes one.
"""

import base64
import gzip
import operator
import time
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from sqlalchemy import insert, select, update

from landloom.errors import NotFoundError
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign

if TYPE_CHECKING:
    from landloom.project.campaigns.dashboard.pace import Clock
    from landloom.project.campaigns.ledger import Ledger
    from landloom.project.campaigns.settling import Aside

DigestKind = Literal["pace", "tasks", "crowd", "work-report", "test-report"]
"""What can be asked for. With 'tasks' come the map's 'places' and 'states'."""

_digests = tables.digests.c
_ASK_AGAIN, _LATELY = 15, 40  # seconds
_LEAST_REST = {"pace": 2, "tasks": 2, "crowd": 5, "work-report": 15, "test-report": 15}  # seconds
_REST = 12  # times as long as it took, so that all of them together leave the watcher mostly idle


@dataclass
class _Memory:
    """What the watcher keeps of a campaign from one digest to the next."""

    due: dict[str, float] = field(default_factory=dict)
    sums: dict[str, int] = field(default_factory=dict)
    clock: "Clock | None" = None
    tests: "Ledger | None" = None


_memories: dict[object, _Memory] = {}


def _memory(campaign: Campaign) -> _Memory:
    return _memories.setdefault(campaign.folder, _Memory())


def _times(campaign: Campaign) -> dict[str, tuple[float, float | None]]:
    query = select(_digests.kind, _digests.asked, _digests.made).filter_by(campaign_id=campaign.id)
    return {kind: (asked, made) for kind, asked, made in campaign.store.rows(query)}


def _put(campaign: Campaign, kind: str, **values: object) -> None:
    key = {"campaign_id": campaign.id, "kind": kind}
    with campaign.store.writing() as connection:
        if not connection.execute(update(tables.digests).filter_by(**key).values(values)).rowcount:
            connection.execute(insert(tables.digests).values({"asked": 0} | key | values))


def ask_for(campaign: Campaign, kinds: Collection[DigestKind]) -> dict[str, float]:
    """Have some digests kept fresh for a while, and return when each that exists last changed."""
    times, now = _times(campaign), time.time()
    if stale := [kind for kind in kinds if abs(now - times.get(kind, (0,))[0]) > _ASK_AGAIN]:
        with campaign.store.writing():
            for kind in stale:
                _put(campaign, kind, asked=now)
    return {kind: made for kind, (_, made) in times.items() if made}


def read_digest(campaign: Campaign, kind: str) -> bytes:
    """Return one, packed with gzip."""
    query = select(_digests.content).filter_by(campaign_id=campaign.id, kind=kind)
    if not (found := campaign.store.rows(query.where(_digests.made.is_not(None)))):
        raise NotFoundError("This has not been worked out yet. Open the dashboard, and wait.")
    return base64.b64decode(found[0].content)


def wanted_digests(campaign: Campaign) -> list[str]:
    """Return the kinds that someone has asked for lately, the quickest first."""
    times, due, now = _times(campaign), _memory(campaign).due, time.time()
    return [
        kind
        for kind in _LEAST_REST
        if now - times.get(kind, (0,))[0] < _LATELY and time.monotonic() >= due.get(kind, 0)
    ]


def _work_out(campaign: Campaign, kind: str, ledger: "Ledger") -> dict[str, bytes]:
    from landloom.project.campaigns.dashboard import pace, progress, quality
    from landloom.project.campaigns.dashboard.figures import as_json
    from landloom.project.campaigns.ledger import Ledger

    memory = _memory(campaign)
    if kind == "pace":
        memory.clock = memory.clock or pace.Clock()
        return {kind: as_json(memory.clock.read(campaign))}
    if kind == "test-report":
        ledger = memory.tests = memory.tests or Ledger(campaign, "test")
    ledger.campaign = campaign
    if kind == "tasks":
        figures, places, states = progress.task_figures(ledger)
        return {kind: as_json(figures), "places": places, "states": states}
    if kind == "crowd":
        return {kind: as_json(quality.crowd_figures(ledger))}
    return {kind: quality.study_report(ledger, tests=kind == "test-report").encode()}


def make_digest(
    campaign: Campaign, kind: str, ledger: "Ledger", aside: "Aside" = operator.call
) -> None:
    """Work one out and store what has changed. The rest is as for `settle`."""
    memory, began, now = _memory(campaign), time.monotonic(), time.time()
    parts, times = aside(_work_out, campaign, kind, ledger), _times(campaign)
    sums = {name: zlib.crc32(content) for name, content in parts.items()}
    changed = {
        name: base64.b64encode(gzip.compress(content, 3)).decode()
        for name, content in parts.items()
        if sums[name] != memory.sums.get(name) or not times.get(name, (0, None))[1]
    }
    if changed:
        with campaign.store.writing():
            for name, content in changed.items():
                _put(campaign, name, made=now, content=content)
    memory.sums |= sums
    # The first time includes loading the code, which says nothing of the next.
    rest = _REST * (time.monotonic() - began) * (kind in memory.due)
    memory.due[kind] = time.monotonic() + max(rest, _LEAST_REST[kind])
