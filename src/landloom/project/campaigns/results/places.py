"""The ground that tasks cover, and keeping validation points out of it."""

from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from shapely.geometry import shape
from sqlalchemy import select

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.registry import Campaigns
from landloom.project.campaigns.views.plots import degree_metres

Shapes = NDArray[np.object_]
_tasks = tables.tasks.c
_HAIR = 1e-7  # degrees, so that a plot's neighbours do not meet it


def footprints(campaign: Campaign, tasks: pd.DataFrame) -> Shapes:
    """Return each placed task's `outline`, or else the square on the ground around its point."""
    places = tasks[["lon", "lat"]].to_numpy(float)
    metres = np.array([degree_metres(lat) for lat in places[:, 1]]).reshape(-1, 2)
    half = campaign.plan.plot_metres / 2 / metres
    shapes = shapely.box(*(places - half).T, *(places + half).T)
    for row in np.flatnonzero(tasks["outline"].notna()):
        shapes[row] = shape(tasks["outline"].iat[row])
    return shapes


def validation_places(campaign: Campaign) -> Shapes:
    """Return the points and plots of every validation campaign in the project, drafts too."""
    ids = [own.id for own in Campaigns(campaign.store).all() if own.plan.validation]
    query = select(_tasks.lon, _tasks.lat, _tasks.outline).where(_tasks.campaign_id.in_(ids))
    found = campaign.store.rows(query.where(_tasks.lon.is_not(None)))
    points = shapely.points(np.array([row[:2] for row in found], float).reshape(-1, 2))
    plots = np.array([shape(row.outline) for row in found if row.outline], object)
    return np.concatenate([points, shapely.buffer(plots, -_HAIR)])


def holds_any(shapes: Any, places: Any) -> NDArray[np.bool_]:
    """Return which shapes meet one of some places."""
    held = np.zeros(len(shapes), bool)
    held[shapely.STRtree(places).query(shapes, "intersects")[0]] = True
    return held


def is_held_out(campaign: Campaign, task_id: int) -> bool:
    """Whether a task's ground meets a validation point or plot."""
    query = select(_tasks.lon, _tasks.lat, _tasks.outline).filter_by(id=task_id)
    task = pd.DataFrame(campaign.store.rows(query)).dropna(subset="lon")
    return bool(holds_any(footprints(campaign, task), validation_places(campaign)).any())
