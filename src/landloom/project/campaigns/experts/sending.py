"""More tasks for experts, at an organiser's wish."""

from dataclasses import replace

import numpy as np
import pandas as pd

from landloom.crowd.checks import best_people, expert_checks
from landloom.crowd.flags import flag_people
from landloom.crowd.measures import Play, volunteer_measures
from landloom.crowd.ratings import CANNOT_TELL
from landloom.crowd.rules import SETTLED
from landloom.crowd.votes import Votes
from landloom.errors import CampaignError, check_range
from landloom.geodata.windows import Execution
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.experts.queue import without_case
from landloom.project.campaigns.experts.tables import cases
from landloom.project.campaigns.ledger import Ledger

_AT_ONCE = 500


def _send(campaign: Campaign, reasons: dict[int, str], execution: Execution | None) -> int:
    """Open a case for each task that has none, a few at a time so that answers are not held up."""
    if campaign.state == "draft":
        raise CampaignError("Open the campaign first. A draft has nothing for experts.")
    ids, sent, store = list(reasons), 0, campaign.store
    for start in range(0, len(ids), _AT_ONCE):
        (execution or Execution()).reach("Sending", start, len(ids))
        free = without_case(campaign).where(tables.tasks.c.id.in_(ids[start : start + _AT_ONCE]))
        fresh = {"campaign_id": campaign.id, "state": "open", "answers": 0, "note": ""}
        with store.writing() as connection:
            if rows := [fresh | {"task_id": t, "reason": reasons[t]} for (t,) in store.rows(free)]:
                connection.execute(cases.insert(), rows)
        sent += len(rows)
    return sent


def send_unsettled(campaign: Campaign, execution: Execution | None = None) -> int:
    """Send every task that is not settled yet. Return how many were not sent before."""
    found = campaign.store.rows(without_case(campaign).where(tables.tasks.c.state != SETTLED))
    return _send(campaign, {row.id: "sent" for row in found}, execution)


def send_broad(campaign: Campaign, execution: Execution | None = None) -> int:
    """Send the tasks on which the crowd agrees only as far as a class that has finer ones."""
    tasks, parents = tables.tasks.c, {entry.parent for entry in campaign.legend} - {None}
    query = without_case(campaign).where(tasks.state == SETTLED, tasks.code.in_(parents))
    return _send(campaign, {row.id: "broad" for row in campaign.store.rows(query)}, execution)


def send_inconsistent(
    campaign: Campaign, share: float = 0.5, execution: Execution | None = None
) -> int:
    """Send the tasks whose commonest broad class has at most this share of the votes.

    That holds in any season, and even where the consensus is sure, once enough people have voted.
    """
    check_range("The consistency", share, 0.05, 0.99)
    ledger = Ledger(campaign)
    low = np.zeros(0, int)
    if len(ratings := ledger.read()):
        votes = Votes(ratings.at_level(1), "first")
        enough = votes.size >= campaign.plan.least
        low = np.flatnonzero(enough & (votes.shares.max(axis=0) <= share + 1e-9))
    ids = ledger.tasks.index[low // campaign.plan.labels].tolist()
    return _send(campaign, dict.fromkeys(ids, "low consistency"), execution)


def send_checks(campaign: Campaign, count: int = 50, execution: Execution | None = None) -> int:
    """Send up to so many new tasks for the five reasons of `expert_checks`."""
    ledger = Ledger(campaign)
    if not ((ratings := ledger.read()).answer >= 0).any():
        raise CampaignError("Checks are chosen by the crowd's answers, and there are none yet.")
    play, tasks = Play(ratings, "first"), ledger.tasks
    best = best_people(pd.concat([volunteer_measures(play), flag_people(play)], axis=1))
    free = tasks.index.isin([row.id for row in campaign.store.rows(without_case(campaign))])
    # `expert_checks` passes over tasks whose answer is known, and so over those marked here.
    known = np.where(free.repeat(campaign.plan.labels), ratings.gold, CANNOT_TELL)
    others = replace(ratings, tasks=ratings.tasks.assign(gold=known))
    chosen = expert_checks(others, play.votes, best, count)
    ids = tasks.index[pd.Index(tasks["name"]).get_indexer(chosen["task"])].tolist()
    return _send(campaign, dict(zip(ids, chosen["reason"], strict=True)), execution)
