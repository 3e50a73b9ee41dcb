"""A label for each task, and a validation sample's reference."""

import numpy as np
import pandas as pd
from sqlalchemy import select

from landloom.crowd.rules import NEEDS_EXPERT, SETTLED
from landloom.errors import CampaignError
from landloom.geodata.tables import column_key
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.experts.ruling import one_code
from landloom.project.campaigns.experts.tables import cases
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.results.columns import class_names, extra_columns, read_tasks
from landloom.project.campaigns.settling import find_verdicts

UNCLASSIFIABLE = "unclassifiable"


def task_labels(campaign: Campaign) -> pd.DataFrame:
    """Work out the consensus now, and return it for each work and gold task, by the task's id.

    `decided_by` is 'crowd', 'expert' or 'gold' where a task is settled, and empty elsewhere. While
    experts dispute a task, it is not settled, however sure the crowd is.
    """
    verdicts, seasons = find_verdicts(Ledger(campaign)), campaign.plan.seasons
    found, names = verdicts.tasks, ["task_id", "state", "how"]
    query = select(*(cases.c[name] for name in names)).filter_by(campaign_id=campaign.id)
    heard = pd.DataFrame(campaign.store.rows(query), columns=names).set_index("task_id")
    heard, ruled = heard.reindex(found.index), found["ruling"].notna()
    state = found["state"].astype("str").mask(~ruled & (heard["state"] == "disputed"), NEEDS_EXPERT)
    who = np.select([ruled, found["use"] == "gold"], ["expert", "gold"], "crowd")
    table = pd.DataFrame({"task": found["name"], "label": found["code"].astype("Int64")})
    table["class"] = class_names(campaign, table["label"])
    table.loc[ruled & table["label"].isna(), "class"] = UNCLASSIFIABLE
    table["confidence"], table["state"] = found["confidence"].round(4), state
    table["decided_by"] = np.where(state == SETTLED, who, "")
    table["ruling"] = heard["how"].astype("str")
    table["consistency"] = found["consistency"].round(4).mask(ruled)
    table = table.join(found[["votes", "maybe", "cannot_tell"]])
    table["calibrated"] = verdicts.calibrated
    for place, season in enumerate(seasons):
        own = verdicts.seasons.iloc[place :: len(seasons)].set_axis(found.index)
        table[f"label_{season}"] = own["code"]
        table[f"class_{season}"] = class_names(campaign, own["code"])
        table[f"confidence_{season}"] = own["confidence"].round(4)
    return table.join(found[["lon", "lat"]])


def label_table(campaign: Campaign) -> pd.DataFrame:
    """Return `task_labels` in the order of the upload, with its other columns."""
    table, extras = task_labels(campaign), read_tasks(campaign, "extra")["extra"]
    extras = extras[extras.index.isin(table.index)]
    more = extra_columns(campaign, extras, map(column_key, table))
    return table.loc[extras.index].join(more)


def reference_table(campaign: Campaign) -> pd.DataFrame:
    """Return every point of a validation sample, with its design, and `reference` where settled.

    Classes are given by name, since a map's codes need not be the campaign's.
    """
    if not campaign.plan.validation:
        raise CampaignError(
            f"'{campaign.plan.name}' is not a validation campaign, so its labels may have been "
            "seen by a model or swayed by one. Export its labels instead."
        )
    tasks = read_tasks(campaign, "name", "use", "lon", "lat", "gold", "extra")
    # Gold and training points may have been added from elsewhere, and those were not drawn.
    drawn = tasks["extra"].map(lambda extra: "design" in (extra or {})).astype(bool)
    tasks = tasks[drawn if drawn.any() else (tasks["use"] == "work") | tasks["extra"].map(bool)]
    labels = task_labels(campaign).reindex(tasks.index)
    reference = labels["class"].where(labels["state"] == SETTLED)
    reference = reference.mask(
        (labels["decided_by"] == "expert") & labels["label"].isna(), "cannot tell"
    )
    who = labels["decided_by"].astype("str")
    if (training := labels["task"].isna()).any():  # points of the sample that people trained on
        codes = tasks.loc[training, "gold"].map(lambda gold: one_code(campaign, gold))
        reference[training], who[training] = class_names(campaign, codes), "gold"
    taken = ["lon", "lat", "decidedby", *(f"reference{number}" for number in ("", *range(100)))]
    table = extra_columns(campaign, tasks["extra"], taken)
    if not any(column_key(name) == "id" for name in table):
        table.insert(0, "id", tasks["name"])
    if "pl_reference" in table and table["pl_reference"].fillna("").eq("").all():
        table = table.rename(columns={"pl_reference": "reference"})  # the sample's own, still empty
    return table.assign(reference=reference, decided_by=who).join(tasks[["lon", "lat"]])
