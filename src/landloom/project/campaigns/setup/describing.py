"""A campaign as its organiser sees it."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from sqlalchemy import select

from landloom.errors import LandloomError, NotFoundError
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, State, Use
from landloom.project.campaigns.dealing import count_tasks
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.setup.making import check_campaign
from landloom.project.project import Project


@dataclass
class SetupView:
    """A campaign's settings, and what its check found.

    Attributes:
        counts: Its tasks, by their use.
        source: What they were read from.
        columns: Those that came with them.
        points: Whether some are points, which get a square plot.
        places: Whether some are shown in imagery, and not as pictures.
        model: The column or map of their likely classes.
        problem: What keeps it from opening.
    """

    id: int
    state: State
    plan: Plan
    counts: dict[Use, int]
    source: str
    columns: list[str]
    points: bool
    places: bool
    model: str | None
    notes: list[str]
    problem: str | None


def describe(project: Project, campaign: Campaign) -> SetupView:
    """Check a campaign, and return its settings."""
    try:
        notes, problem = check_campaign(project, campaign), None
    except LandloomError as error:
        notes, problem = [], str(error)
    counts, model = count_tasks(campaign), campaign.origin.get("model", {})
    own = tables.tasks.c
    places = select(own.id).filter_by(campaign_id=campaign.id, picture=None).limit(1)
    return SetupView(
        campaign.id,
        campaign.state,
        campaign.plan,
        {use: counts.get(use, 0) for use in get_args(Use)},
        campaign.origin.get("source", ""),
        campaign.origin.get("columns", []),
        bool(campaign.store.rows(places.where(own.outline.is_(None)))),
        bool(campaign.store.rows(places)),
        model["map"][0] if "map" in model else model.get("column"),
        notes,
        problem,
    )


def cover_task(campaign: Campaign) -> int:
    """Return the id of a task to stand for a campaign: an early one, far from the edges."""
    own = tables.tasks.c
    query = select(own.id, own.lon, own.lat).filter_by(campaign_id=campaign.id, use="work")
    if not (rows := campaign.store.rows(query.order_by(own.id).limit(20))):
        raise NotFoundError("The campaign has no tasks.")
    places = np.nan_to_num(np.array([row[1:] for row in rows], float))
    return int(rows[np.abs(places - places.mean(axis=0)).sum(axis=1).argmin()].id)
