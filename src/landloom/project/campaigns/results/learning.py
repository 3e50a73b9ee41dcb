"""Settled labels for a model to learn from: as a file, or in the explorer."""

from dataclasses import dataclass

import geopandas
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from sqlalchemy import select

from landloom.crowd.rules import SETTLED
from landloom.errors import CampaignError, LabelError, check_range, counted
from landloom.geodata.grid import LON_LAT
from landloom.manifold.space import Rows
from landloom.project import Project
from landloom.project.branches import Branch
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.results.columns import class_names, read_tasks
from landloom.project.campaigns.results.labels import task_labels
from landloom.project.campaigns.results.places import footprints, holds_any, validation_places
from landloom.project.history import CROWD, EXPERT, NONE, SUGGESTED, Labels

_HELD = "for holding a point or part of a plot of a validation campaign"


@dataclass
class Transfer:
    """How many of the explorer's patches got a new label."""

    labelled: int
    notes: list[str]


def _without(table: pd.DataFrame, drop: object, why: str, notes: list[str]) -> pd.DataFrame:
    if count := int(np.sum(drop := np.asarray(drop, bool))):
        notes.append(f"Left out {counted(count, 'task')} {why}.")
    return table[~drop]


def _settled(campaign: Campaign, notes: list[str], *columns: str) -> pd.DataFrame:
    if campaign.plan.validation:
        raise CampaignError(
            f"'{campaign.plan.name}' validates a map, so its labels must not train one. "
            "Export its reference instead."
        )
    table = read_tasks(campaign, *columns).join(task_labels(campaign), how="inner")
    return _without(table, table["state"] != SETTLED, "as not settled", notes)


def training_labels(
    campaign: Campaign, notes: list[str], level: int | None = None
) -> geopandas.GeoDataFrame:
    """Return the ground of each settled task with its class, rolled up to any `level`."""
    legend, table = campaign.legend, _settled(campaign, notes, "outline")
    table = _without(table, table["label"].isna(), "as unclassifiable", notes)
    table = _without(table, table["lon"].isna(), "with no place", notes)
    table["geometry"] = footprints(campaign, table)
    held = holds_any(table["geometry"].to_numpy(), validation_places(campaign))
    table = _without(table, held, _HELD, notes)
    codes = table["label"].astype(int)
    if level is not None:
        check_range("The level", level, 1, legend.depth)
        codes = codes.map({code: legend.roll_up(code, level) for code in legend.codes})
    # A model cannot tell a class from its own parts.
    above = {entry.code for code in codes.unique() for entry in legend.lineage(code)[:-1]}
    why = "whose class holds finer ones in use; campaign export --level rolls all up alike"
    table = _without(table.assign(code=codes), codes.isin(above), why, notes)
    if table.empty:
        raise LabelError(" ".join([f"'{campaign.plan.name}' has no label to train on.", *notes]))
    if campaign.plan.kind == "game":
        notes.append("A yes may hold for only part of its box, and the whole box gets the class.")
    table["class"] = class_names(campaign, table["code"])
    return geopandas.GeoDataFrame(table[["code", "class", "geometry"]], crs=LON_LAT)


def _held_out(campaign: Campaign, branch: Branch, rows: Rows) -> NDArray[np.bool_]:
    held = np.zeros(len(rows), bool)
    if branch.dataset.corners is not None:
        corners = branch.dataset.corners[branch.members[rows]]
        placed = np.isfinite(corners).all(axis=(1, 2))
        held[placed] = holds_any(shapely.polygons(corners[placed]), validation_places(campaign))
    return held


def _unfounded(campaign: Campaign, branch: Branch, settled: Rows) -> Rows:
    """Return the campaign's other patches, but for those that another campaign has settled."""
    tasks, items = tables.tasks.c, branch.dataset.items[branch.members]
    ours = np.isin(items, read_tasks(campaign, "item_id")["item_id"].dropna().to_numpy(int))
    rows = np.setdiff1d(np.flatnonzero(ours), settled)
    others = select(tasks.item_id).where(tasks.campaign_id != campaign.id, tasks.state == SETTLED)
    found = campaign.store.rows(others.where(tasks.item_id.is_not(None)))
    theirs = np.isin(items[rows], [row.item_id for row in found])
    return rows[~theirs | _held_out(campaign, branch, rows)]


def label_explorer(project: Project, campaign: Campaign) -> Transfer:
    """Give the patches that the tasks came from their settled labels, as one act to undo.

    A label that a person gave or imported there stays. Gold counts as the experts'. An earlier
    label is taken back if its task is settled no more, or its ground now validates a map.
    """
    if "branch" not in campaign.origin:
        raise CampaignError(f"The tasks of '{campaign.plan.name}' are not the explorer's patches.")
    branch, notes = project.branch(campaign.origin["branch"]), list[str]()
    table = _settled(campaign, notes, "item_id")
    table["row"] = pd.Index(branch.dataset.items[branch.members]).get_indexer(table["item_id"])
    table = table[table["row"] >= 0]
    table = _without(table, _held_out(campaign, branch, table["row"].to_numpy()), _HELD, notes)
    codes = [None if pd.isna(code) else int(code) for code in table["label"]]
    names = {code: campaign.legend.title(code) for code in campaign.legend.codes}
    rows, origins = table["row"].to_numpy(), np.where(table["decided_by"] == "crowd", CROWD, EXPERT)
    stale = _unfounded(campaign, branch, rows)
    with project.store.writing():
        classes, more = project.classes.ids_for(codes, names)
        state = branch.history.state()
        now, wanted = state.take(rows), Labels.of(len(branch))
        wanted.put(rows, Labels.of(len(rows), classes, origins))
        free = np.isin(now.origins, (NONE, SUGGESTED, CROWD, EXPERT))
        new = rows[free & ((classes != now.classes) | (origins != now.origins))]
        stale = stale[np.isin(state.origins[stale], (CROWD, EXPERT))]
        changed = np.union1d(new, stale)
        branch.history.add("import", changed, wanted.take(changed))
    if kept := int((~free & (classes != now.classes)).sum()):
        notes.append(f"Kept {kept:,} of your own labels that the campaign contradicts.")
    if len(stale):
        notes.append(f"Took back {counted(len(stale), 'label')} that can no longer be trained on.")
    return Transfer(len(new), notes + more)
