"""What people drew, and all that experts said."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import geopandas
import pandas as pd
import shapely
from sqlalchemy import Select, select

from landloom.errors import LabelError, counted
from landloom.geodata.grid import LON_LAT
from landloom.geodata.windows import Execution
from landloom.project import tables as core
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.experts.ruling import one_code
from landloom.project.campaigns.experts.tables import cases, opinions
from landloom.project.campaigns.pieces import in_pieces
from landloom.project.campaigns.results.columns import class_names, iso_times, label_of
from landloom.project.campaigns.results.ratings import describe_notes
from landloom.project.campaigns.views.desk import PHOTOGRAPH
from landloom.project.campaigns.views.plots import are_degrees

_tasks, _ratings, _people = tables.tasks.c, tables.ratings.c, core.people.c
_WHO = (_people.name.label("person"), _people.role, _people.simulated)


def _noted(campaign: Campaign) -> Iterator[Any]:
    """Yield the answers that count and have notes: the crowd's, and then the experts'."""
    crowd = tables.ratings.join(tables.members).join(core.people).join(tables.tasks)
    counts = (_ratings.phase == "work", ~_ratings.withdrawn, ~tables.members.c.excluded)
    experts = opinions.join(core.people).join(tables.tasks)
    for own, source, kept in ((_ratings, crowd, counts), (opinions.c, experts, ())):
        query: Select[Any] = select(own.id, own.choices, own.notes, own.at, *_WHO)
        query = query.add_columns(_tasks.name, _tasks.picture, _tasks.lon)
        query = query.select_from(source).where(*kept)
        query = query.where(own.notes.is_not(None)).order_by(own.id)
        for piece in in_pieces(campaign, own.id.table, query):
            yield from piece.rows


def _ground(points: list[list[float]]) -> Any:
    """Return what an outline encloses, if anything. Answers are stored as they were sent."""
    if len(points) < 3 or not are_degrees(points):
        return None
    return shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)


def outlines(campaign: Campaign, notes: list[str], execution: Execution) -> geopandas.GeoDataFrame:
    """Return each polygon that someone drew on the ground, with the class of their answer."""
    rows, left_out = [], Counter[str]()
    for answer in _noted(campaign):
        execution.reach("Reading", 0, 0)
        for drawn in answer.notes.get("measures", []):
            if drawn["tool"] not in ("outline", "area"):
                continue
            if answer.picture and (answer.lon is None or drawn["view"] in (PHOTOGRAPH, "")):
                left_out["on photographs"] += 1
            elif not (ground := _ground(drawn["points"])):
                left_out["around no ground"] += 1
            else:
                rows.append(
                    {"task": answer.name, "code": one_code(campaign, answer.choices), "class": ""}
                    | {key: getattr(answer, key) for key in ("person", "role", "simulated")}
                    | {key: drawn[key] for key in ("tool", "value", "unit")}
                    | {"time": answer.at, "geometry": ground}
                )
    notes += [
        f"Left out {counted(count, 'outline')} {why}; see the ratings."
        for why, count in left_out.items()
    ]
    if not rows:
        problem = f"Nobody has drawn an outline on the ground in '{campaign.plan.name}'."
        raise LabelError(" ".join([problem, *notes]))
    table = geopandas.GeoDataFrame(rows, crs=LON_LAT).astype({"code": "Int64", "value": float})
    table["class"], table["time"] = class_names(campaign, table["code"]), iso_times(table["time"])
    return table


def opinion_table(campaign: Campaign) -> pd.DataFrame:
    """Return every answer, proposal, confirmation and reopening, in a row for each season."""
    query = select(opinions, *_WHO, _tasks.name, cases.c.reason).where(
        opinions.c.campaign_id == campaign.id
    )
    query = query.select_from(opinions.join(core.people).join(tables.tasks).join(cases))
    seasons, rows = campaign.plan.seasons or [""], []
    for said in campaign.store.rows(query.order_by(opinions.c.id)):
        words = dict(
            zip(("comment", "seen", "measures"), describe_notes(said.notes or {}), strict=True)
        )
        rows += [
            {"task": said.name, "reason": said.reason, "person": said.person}
            | {"simulated": said.simulated, "kind": said.kind, "season": season}
            | {"label": None if choice is None else label_of(choice), "class_name": choice}
            | {"time": said.at, "seconds": said.seconds, "confidence": said.confidence}
            | {"stands": said.stands, **words}
            for choice, season in zip(said.choices or [None], seasons, strict=False)
        ]
    if not rows:
        raise LabelError(f"No expert has answered a case of '{campaign.plan.name}' yet.")
    table = pd.DataFrame(rows).astype({"confidence": "Int64"})
    names = class_names(campaign, table["class_name"])
    return table.assign(class_name=names, time=iso_times(table["time"]))
