"""What every export says of a task and of a choice."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import select

from landloom.geodata.tables import find_column
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign

_WORDS = {"maybe": "maybe", "cannot-tell": "cannot tell"}
_OF_GEOPACKAGE = ("fid", "geom", "geometry")


def read_tasks(campaign: Campaign, *names: str) -> pd.DataFrame:
    """Return some columns of every task by its id, in the order in which they were given."""
    tasks = tables.tasks.c
    query = select(tasks.id, *(tasks[name] for name in names)).filter_by(campaign_id=campaign.id)
    found = pd.DataFrame(campaign.store.rows(query.order_by(tasks.number)), columns=["id", *names])
    return found.astype({name: float for name in ("lon", "lat") if name in names}).set_index("id")


def extra_columns(campaign: Campaign, extras: pd.Series, taken: Iterable[str]) -> pd.DataFrame:
    """Return the upload's other columns, in its order, and then any that were added later.

    One whose key is `taken` is led by 'pl_', as all are in Collect Earth Online.
    """
    records: list[dict[str, Any]] = [extra or {} for extra in extras]
    held = dict.fromkeys(name for record in records for name in record)
    names = dict.fromkeys([*(n for n in campaign.origin.get("columns", []) if n in held), *held])
    keys, columns = [*taken, *_OF_GEOPACKAGE], dict[str, pd.Series]()
    for name in names:
        free = f"pl_{name}" if find_column([name], keys) else name
        while free.casefold() in map(str.casefold, columns):
            free = f"pl_{free}"
        cells = pd.Series([record.get(name) for record in records], extras.index, object)
        typed = cells.convert_dtypes()
        columns[free] = cells.map(str, "ignore").astype("str") if typed.dtype == object else typed
    return pd.DataFrame(columns, extras.index)


def label_of(choice: object) -> str:
    """Return a choice as `consensus` reads it: a code, 'maybe' or 'cannot tell'."""
    return _WORDS.get(str(choice), str(choice))


def class_names(campaign: Campaign, codes: pd.Series) -> pd.Series:
    """Return the name of each code, with its parents' where it needs them."""
    return codes.map({code: campaign.legend.title(code) for code in campaign.legend.codes}).astype(
        "str"
    )


def iso_times(seconds: Any) -> Any:
    """Return times since 1970 as ISO 8601, in UTC, to the millisecond."""
    stamps = (np.asarray(seconds, float) * 1000).round().astype("datetime64[ms]")
    return np.datetime_as_string(stamps, timezone="UTC")
