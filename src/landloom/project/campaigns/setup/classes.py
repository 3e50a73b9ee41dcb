"""A campaign's classes, and the codes that labels and maps have among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from landloom.crowd.reading.answers import MAX_CLASSES, Wording, code_in
from landloom.errors import CampaignError, counted, listing
from landloom.geodata.class_maps import open_map
from landloom.geodata.legends import BUILT_IN, read_legend
from landloom.imagery import open_series
from landloom.imagery.places import profiles
from landloom.legend import LandClass, Legend, name_key
from landloom.project.campaigns.campaign import Campaign, NewTask
from landloom.project.campaigns.plan import NO, YES
from landloom.project.campaigns.setup.batches import Batch, quoted
from landloom.project.campaigns.setup.bench import Bench
from landloom.project.campaigns.setup.forms import Contents, ModelForm

_WORDS = {
    **dict.fromkeys("yes y true sí si oui".split(), YES),
    **dict.fromkeys("no n false non".split(), NO),
}
_CROPLAND_RULE = (
    "Any cropland at all means yes. Arable land, permanent crops, hay, and land that has lain "
    "fallow for under five years are cropland. Pasture and forest plantations are not."
)


@dataclass(frozen=True)
class Coding:
    """Turns labels into a campaign's codes.

    Attributes:
        legend: The campaign's.
        source: The whole legend that it was cut from, which labels may use.
        target: The class in `source` that is yes, in a game.
    """

    legend: Legend
    source: Legend
    is_game: bool
    target: int | None = None

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        records, is_game = campaign.origin.get("legend"), campaign.plan.kind == "game"
        source = Legend.from_records(records) if records else campaign.legend
        return cls(campaign.legend, source, is_game, campaign.origin.get("target"))

    def origin(self) -> dict[str, Any]:
        """Return what `of` needs."""
        whole = {"legend": self.source.to_records(), "target": self.target}
        return {} if self.source == self.legend else whole

    def wording(self) -> dict[str, str]:
        """Return the usual question and rule."""
        if not self.is_game:
            return {"question": "What covers most of the plot?"}
        yes = self.legend[YES]
        if self.legend == read_legend("cropland"):
            return {"question": "Is there cropland in the red box?", "rule": _CROPLAND_RULE}
        name = yes.name if yes.name[1:2].isupper() else yes.name[0].lower() + yes.name[1:]
        return {
            "question": f"Do you see any {name} in the red box?",
            "rule": f"Any at all means yes. {yes.description}".strip(),
        }

    def from_source(self, code: int) -> int | None:
        """A class that holds the target, and more, says neither yes nor no."""
        line = [entry.code for entry in self.source.lineage(code)]
        if self.target is None:
            return next(own for own in reversed(line) if own in self.legend)
        if self.target in line:
            return YES
        return None if self.source[code] in self.source.lineage(self.target) else NO

    def code(self, label: str) -> int | None:
        if self.is_game and name_key(label) in _WORDS:
            return _WORDS[name_key(label)]
        if (code := code_in(self.source, label)) is not None:
            return self.from_source(code)
        return None if label.isdigit() else code_in(self.legend, label)

    def codes(
        self, batch: Batch, column: str, meanings: Mapping[str, str | int] | None = None
    ) -> list[int | None]:
        """Return a column's codes; None where it is empty, 'maybe' or 'cannot tell'."""
        cells = [str((meanings or {}).get(cell, cell)) for cell in batch.cells(column)]
        wording = Wording(self.source)
        found = {cell: self.code(cell) if cell else None for cell in set(cells)}
        unknown = {cell for cell, code in found.items() if code is None and not wording.kind(cell)}
        if unknown:
            pairs = zip(cells, batch.tasks, strict=True)
            where = {cell: task.name for cell, task in pairs if cell in unknown}
            told = listing((f"{quoted([c])} (task '{name}')" for c, name in where.items()), 4)
            known = listing(f"{entry.code} {entry.name}" for entry in self.source)
            remedy = " Say what each value means ('classes')." * (meanings is not None)
            raise CampaignError(
                f"In {batch.name}, '{column}' has {told}, which cannot be placed among {known}."
                + remedy
            )
        return [found[cell] for cell in cells]


def find_legend(bench: Bench, given: str | None) -> Legend | None:
    """Return a built-in legend, a file's or, by default, the project's if it has one."""
    if given and given != "project":
        return read_legend(given if given.lower() in BUILT_IN else bench.file(given)[0])
    return bench.project.classes.legend() if bench.project.classes.current() else None


def _yes_or_no(yes: LandClass) -> Legend:
    no = LandClass(NO, f"Not {yes.name}", "#d9d2c3", description="Everything else.")
    return Legend([no, replace(yes, code=YES, parent=None)])


def _game_coding(bench: Bench, form: Contents) -> Coding:
    source = find_legend(bench, form.legend or (None if form.target is not None else "cropland"))
    if form.target is None:
        if not source or sorted(source.codes) != [NO, YES]:
            raise CampaignError("A game asks about one class. Name it as the 'target'.")
        return Coding(source, source, True)
    if source and (form.legend or code_in(source, str(form.target)) is not None):
        target = source.code_of(form.target)
        if target == YES and sorted(source.codes) == [NO, YES]:
            return Coding(source, source, True)
        return Coding(_yes_or_no(source[target]), source, True, target)
    if source:
        bench.notes.append(f"'{form.target}' is not one of the project's classes.")
    own = _yes_or_no(LandClass(YES, str(form.target)))
    return Coding(own, own, True)


def choose_coding(bench: Bench, form: Contents, *, is_game: bool) -> Coding:
    """Return the classes of a new campaign."""
    if is_game:
        return _game_coding(bench, form)
    if form.target is not None:
        raise CampaignError("Only a game has a 'target'. Set kind = \"game\", or leave it out.")
    if not (source := find_legend(bench, form.legend)):
        raise CampaignError(
            f"The project has no classes yet. Give a 'legend': a file, or {listing(BUILT_IN)}."
        )
    if (form.level or 1) > source.depth:
        raise CampaignError(f"The legend has {counted(source.depth, 'level')}, not {form.level}.")
    legend = source.at_level(form.level or source.depth)
    if not 2 <= len(legend) <= MAX_CLASSES:
        raise CampaignError(
            f"A campaign has 2 to {MAX_CLASSES} classes, and this legend has {len(legend):,}. "
            "Choose another 'legend' or 'level'."
        )
    return Coding(legend, source, False)


def _on_map(bench: Bench, given: str, tasks: Sequence[NewTask], coding: Coding) -> list[int | None]:
    classes = open_map(bench.path(given))
    places = np.array([(task.lon, task.lat) for task in tasks], float).reshape(-1, 2)
    values = np.full(len(tasks), np.nan)
    for tile in classes.tiles:
        if len(left := np.flatnonzero(np.isnan(values) & ~np.isnan(places[:, 0]))):
            series = open_series([tile.path])
            found = profiles(series, places[left, 0], places[left, 1], (), bench.execution)
            values[left[found["point"]]] = found[series.bands[0]]
    codes = [None if np.isnan(value) else int(value) for value in values.tolist()]
    names = classes.legend(code for code in codes if code is not None)
    # A map that names its classes may number them in another way.
    titles = {code: names.title(code) for code in set(codes) if code is not None}
    own = {code: coding.code(title) for code, title in titles.items()}
    if unknown := [titles[code] for code in own if own[code] is None]:
        bench.notes.append(f"The classes {quoted(unknown)} of {classes.name} suggest nothing here.")
    return [None if code is None else own[code] for code in codes]


def with_likely_classes(
    bench: Bench, form: ModelForm | None, batch: Batch, coding: Coding
) -> list[NewTask]:
    """Return tasks with the class that a column or a map expects, which is their suggestion too."""
    if form and form.map:
        codes = _on_map(bench, form.map, batch.tasks, coding)
    elif form and form.column:
        codes = coding.codes(batch, form.column)
    else:
        return batch.tasks
    pairs = zip(batch.tasks, codes, strict=True)
    return [replace(task, suggestion=code, expected=code) for task, code in pairs]
