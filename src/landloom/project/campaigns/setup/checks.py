"""Whether a campaign can run as it is set up. What is merely unwise gets a note."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree
from sqlalchemy import select

from landloom.crowd.ratings import Ratings
from landloom.crowd.seasons import ranks
from landloom.errors import CampaignError, NotFoundError, OptionError, counted, listing
from landloom.geodata.grid import EQUATOR_RADIUS
from landloom.imagery.chips import pixels_at
from landloom.imagery.places import on_grid
from landloom.legend import Legend
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, NewTask
from landloom.project.campaigns.materials import Layer, Materials
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.setup.batches import quoted
from landloom.project.campaigns.setup.forms import MAX_TASKS
from landloom.project.campaigns.setup.settings import ENTRIES
from landloom.project.entries import Entries

ENOUGH_GOLD = 16
"""The game's study gives someone's agreement with experts only above 15 checked images."""
_FIELDS = ["name", "use", "lon", "lat", "picture", "gold", "suggestion", "outlined"]
_ADDRESS = re.compile(
    r"https?://(\{\w-\w\}\.)?[a-zA-Z\d][a-zA-Z\d.-]*(:\d{1,5})?/[^\s\"'<>\\#]*", re.ASCII
)


def identity(picture: str | None, lon: float | None, lat: float | None) -> Hashable:
    """Return what two tasks share if they show the same: a picture, or a place to 10 cm."""
    return picture or (round(lon or 0, 6), round(lat or 0, 6))


def _frame(rows: Sequence[Sequence[object]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=_FIELDS, dtype=object).astype({"lon": float, "lat": float})


def summary(tasks: Sequence[NewTask]) -> pd.DataFrame:
    """Return what the checks need of some tasks."""
    return _frame(
        [
            (t.name, t.use, t.lon, t.lat, t.picture, t.gold, t.suggestion, bool(t.outline))
            for t in tasks
        ]
    )


def stored_summary(campaign: Campaign) -> pd.DataFrame:
    """Return the `summary` of a campaign's tasks."""
    own = tables.tasks.c
    query = select(*(own[name] for name in _FIELDS[:-1]), own.outline.is_not(None))
    return _frame(
        campaign.store.rows(query.filter_by(campaign_id=campaign.id).order_by(own.number))
    )


def covered(entries: Entries, entry_id: int, places: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return which of some longitudes and latitudes, (n, 2), lie within an entry's extent."""
    grid = entries.view(entry_id).series.grid
    return on_grid(grid, *pixels_at(grid, places[:, 0], places[:, 1]))


def _check_layer(layer: Layer) -> None:
    problem = ""
    if layer.kind == "imagery":
        problem = "needs its 'imagery'" if layer.imagery is None else ""
    elif not _ADDRESS.fullmatch(layer.url):
        problem = "needs a plain address that begins like https://host/"
    elif layer.kind == "xyz" and not all(
        re.search(rf"\{{{p}\}}", layer.url) for p in ("x", "-?y", "z")
    ):
        problem = "needs {z}, {x} and {y} in its address"
    elif layer.kind == "wms" and not layer.layers:
        problem = "needs the 'layers' to ask the WMS for"
    elif not layer.credit:
        problem = "needs the 'credit' that its owner asks for"
    if problem:
        raise CampaignError(f"The layer '{layer.name}' {problem}.")


class Checks:
    """Raises at the first thing that cannot work, and gathers `notes`.

    Args:
        tasks: Their `summary`.
    """

    def __init__(self, entries: Entries, plan: Plan, legend: Legend, tasks: pd.DataFrame) -> None:
        self._entries, self._plan, self._legend, self._tasks = entries, plan, legend, tasks
        self._counts, self.notes = Counter(tasks["use"]), list[str]()
        shown = zip(tasks["picture"], tasks["lon"], tasks["lat"], strict=True)
        self._shown = pd.Series([identity(*own) for own in shown], dtype=object)

    def run(self, *, training: bool = True) -> list[str]:
        """Without `training`, the points that it needs may be still to come."""
        for layer in self._plan.materials.layers:
            _check_layer(layer)
        for check in (self._names, self._views, self._gold, self._examples, self._apart):
            check()
        if training:
            self._training()
        if self._plan.seasons:
            self._priority()
        return self.notes

    def _priority(self) -> None:
        nothing, codes = pd.DataFrame(), tuple(self._legend.codes)
        try:
            ranks(
                Ratings(nothing, nothing, nothing, self._legend, codes, True), self._plan.priority
            )
        except OptionError as error:
            raise CampaignError(str(error).replace("--priority", "'priority'")) from error

    def _names(self) -> None:
        tasks = self._tasks
        if len(tasks) > MAX_TASKS:
            raise CampaignError(f"A campaign has at most {MAX_TASKS:,} tasks, not {len(tasks):,}.")
        if not self._counts["work"] and (self._counts["gold"] or not self._counts["test"]):
            raise CampaignError("Every task has a known answer, so there is no work left to do.")
        if len(names := tasks["name"][tasks["name"].duplicated()]):
            raise CampaignError(f"There are tasks named {quoted(names)} already. Rename them.")
        again = tasks.assign(same=pd.factorize(self._shown)[0])
        again = again[again["same"].duplicated(keep=False)].sort_values("same", kind="stable")
        if len(known := again[again["use"] != "work"]):
            twins = again[again["same"] == known["same"].iloc[0]]
            told = listing((f"'{task.name}' ({task.use})" for task in twins.itertuples()), 4)
            raise CampaignError(f"{told} show the same. A known point has one use only, once.")
        if len(again):
            pair = quoted(again["name"][:2])
            self.notes.append(f"{len(again):,} tasks show the same as another, such as {pair}.")

    def _covered(self, entry_id: int, places: NDArray[np.float64], what: str) -> NDArray[np.bool_]:
        try:
            name = self._entries.get(entry_id).name
        except NotFoundError:
            raise CampaignError(f"The project no longer lists the {what}. Choose other.") from None
        found = covered(self._entries, entry_id, places)
        if len(places) and not found.any():
            swapped = covered(self._entries, entry_id, places[:, ::-1]).any()
            raise CampaignError(
                f"The {what} '{name}' covers none of the places. "
                + ("Their longitude and latitude are swapped." if swapped else "Choose other.")
            )
        if not found.all() and not what.startswith("layer"):
            self.notes.append(f"The {what} '{name}' misses {counted((~found).sum(), 'place')}.")
        return found

    def _views(self) -> None:
        materials, placed = self._plan.materials, self._tasks.dropna(subset="lon")
        places, seen = placed[["lon", "lat"]].to_numpy(), placed["picture"].notna().to_numpy()
        for key in ENTRIES:
            if (entry_id := getattr(materials, key)) is not None:
                found = self._covered(entry_id, places, key)
                seen = seen | (found & (key == "imagery"))
                if (
                    key in ("series", "rainfall")
                    and None in self._entries.view(entry_id).series.times
                ):
                    raise CampaignError(f"The {key} needs rasters whose dates are known.")
        for layer in materials.layers:
            if layer.kind == "imagery" and layer.imagery is not None:
                seen = seen | self._covered(layer.imagery, places, "layer")
        foreign = any(layer.kind != "imagery" for layer in materials.layers)
        if not seen.all() and not (foreign and self._plan.kind != "game"):
            remedy = "A game cannot use other hosts' tiles. " * foreign
            raise CampaignError(
                f"No imagery shows {counted((~seen).sum(), 'place')}: "
                f"{quoted(placed['name'][~seen])}. {remedy}Choose 'imagery' that covers them."
            )
        locked = [
            c.title for c in self._plan.training.cycles[:1] if "high-resolution" not in c.unlocks
        ]
        if locked and materials.imagery is None and placed["picture"].isna().any():
            raise CampaignError(
                f"The cycle '{locked[0]}' would show nothing. Choose 'imagery', or let it unlock "
                "high-resolution."
            )

    def _gold(self) -> None:
        """Whatever a gold task has or lacks, some of the work must have or lack too."""
        tasks, suggests = self._tasks, self._plan.suggestions
        if suggests and tasks["suggestion"].isna().all():
            raise CampaignError("Suggestions are on, but no task has one. Give a 'model'.")
        photo = np.where(tasks["lon"].isna(), "a picture with no place", "a picture with a place")
        ground = np.where(tasks["outlined"].astype(bool), "an outlined plot", "a point")
        forms = pd.Series(np.where(tasks["picture"].isna(), ground, photo))
        if suggests:
            forms += np.where(tasks["suggestion"].isna(), " and no suggestion", " and a suggestion")
        usual = forms[tasks["use"] == "work"].unique()
        if (odd := (tasks["use"] == "gold") & ~forms.isin(usual)).any():
            raise CampaignError(
                f"People could tell the gold {quoted(tasks['name'][odd], 3)} from the work: it is "
                f"{forms[odd].iloc[0]}, and the work {usual[0]}."
            )
        if not self._counts["work"]:  # a course, with nothing after it
            return
        if (gold := self._counts["gold"]) < ENOUGH_GOLD:
            self.notes.append(
                f"With {counted(gold, 'gold task')}, a crowd that is wrong together goes unseen. "
                f"Give at least {ENOUGH_GOLD}."
            )
        elif len({own[0] for own in tasks["gold"][tasks["use"] == "gold"]}) == 1:
            self.notes.append("All gold has the same answer, so always giving that would pass.")

    def _need(self, use: str, count: int, what: str) -> None:
        if self._counts[use] < count:
            raise CampaignError(
                f"{what} needs {counted(count, f'{use} point')}, and there are "
                f"{self._counts[use]:,}. Add known answers for '{use}', or ask for less."
            )

    def _training(self) -> None:
        training, counts = self._plan.training, self._counts
        if (training.level or 1) > self._legend.depth:
            levels = counted(self._legend.depth, "level")
            raise CampaignError(f"Training cannot mark at level {training.level} of {levels}.")
        for cycle in training.cycles:
            self._need("practice", cycle.practice, f"The cycle '{cycle.title}'")
        self._need("test", len(training.cycles) > 1, "Training in cycles")
        if training.pass_mark:
            self._need("exam", training.exam_size, "The exam")
            if counts["exam"] < 2 * training.exam_size:
                self.notes.append("The exam points allow one attempt only.")
        lacking = _lacking(self._plan.materials)
        for cycle in training.cycles:
            if empty := [name for name in cycle.unlocks if name in lacking]:
                self.notes.append(f"'{cycle.title}' unlocks {quoted(empty)}, which is not set.")
        if counts["test"] and not training.cycles:
            self.notes.append("The test points are unused, since training has no cycles.")
        if counts["exam"] and not training.pass_mark:
            self.notes.append("The exam points are unused, since there is no pass mark.")

    def _examples(self) -> None:
        examples = self._plan.materials.examples
        hidden = self._tasks["use"].isin(["gold", "test", "exam"])
        secrets = dict(zip(self._shown[hidden], self._tasks["name"][hidden], strict=True))
        for number, example in enumerate(examples, start=1):
            if not example.picture and None in (example.lon, example.lat):
                raise CampaignError(f"Example {number} needs a 'picture', or 'lon' and 'lat'.")
            if name := secrets.get(identity(example.picture, example.lon, example.lat)):
                raise CampaignError(f"Example {number} would give away the answer of '{name}'.")

    def _apart(self) -> None:
        """No place whose class people are told may lie in a plot whose class is hidden."""
        points = self._tasks[self._tasks["picture"].isna() & ~self._tasks["outlined"].astype(bool)]
        hidden = points[points["use"].isin(["gold", "test", "exam"])]
        told = [
            (f"Example {number}", own.lon, own.lat)
            for number, own in enumerate(self._plan.materials.examples, start=1)
            if not own.picture
        ]
        practice = points[points["use"] == "practice"].itertuples()
        told += [(f"The practice point '{own.name}'", own.lon, own.lat) for own in practice]
        if not (told and len(hidden)):
            return
        names, lons, lats = zip(*told, strict=True)
        plots = KDTree(_in_space(hidden["lon"], hidden["lat"]))
        metres, nearest = plots.query(_in_space(lons, lats))
        if (metres < self._plan.plot_metres / 2).any():
            raise CampaignError(
                f"{names[metres.argmin()]} lies in the plot of "
                f"'{hidden['name'].iloc[nearest[metres.argmin()]]}', and gives its answer away. "
                "Leave one out, or make the plots smaller."
            )


def _in_space(lons: ArrayLike, lats: ArrayLike) -> NDArray[np.float64]:
    """Return places on a round Earth, in metres from its centre."""
    lon, lat = np.radians(lons), np.radians(lats)
    return EQUATOR_RADIUS * np.c_[np.cos(lon) * np.cos(lat), np.sin(lon) * np.cos(lat), np.sin(lat)]


def _lacking(materials: Materials) -> list[str]:
    has = {
        "background": materials.background,
        "examples": materials.examples,
        "high-resolution": materials.layers,
        "false-colour": materials.imagery,
        "ndvi": materials.series or materials.imagery,
        "elevation": materials.elevation,
    }
    return [name for name, value in has.items() if not value]
