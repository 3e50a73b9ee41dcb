"""Known answers: giving them to tasks, or adding the places that have them."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import cast, get_args

from landloom.crowd.reading.columns import GOLD, LABEL
from landloom.errors import CampaignError, counted, listing
from landloom.geodata.tables import column_key, find_column, label_key
from landloom.project.campaigns.campaign import NewTask, Use
from landloom.project.campaigns.setup.batches import Batch, quoted
from landloom.project.campaigns.setup.bench import Bench
from landloom.project.campaigns.setup.classes import Coding, with_likely_classes
from landloom.project.campaigns.setup.forms import AnswersForm, FileForm, ModelForm
from landloom.project.campaigns.setup.photographs import find_photographs, read_photographs
from landloom.project.campaigns.setup.places import read_places, read_sheet
from landloom.project.campaigns.setup.vetting import LEGENDS

_USES: tuple[Use, ...] = get_args(Use)
_OF_THE_MAP = ("mapclass", "mapcode", "stratum", "stclass")
_MAX_NOTE, _METRE = 2_000, 1e-5


def read_batch(bench: Bench, form: FileForm, *, sheets: bool = False) -> Batch:
    """Read photographs or places or, with `sheets`, a table that only names tasks."""
    if found := find_photographs(bench, given := form.file or ""):
        return read_photographs(bench, given, found)
    path, layer = bench.file(given, form.layer or None)
    if path.is_dir() and not any(path.glob("*.[sS][hH][pP]")) and path.suffix != ".gdb":
        raise CampaignError(f"{path} holds no photographs. For places, name the file itself.")
    if path.suffix.lower() in LEGENDS:  # GDAL would go by their content, which is not vetted for it
        raise CampaignError(f"{path.name} is a legend's kind of file, and holds no places.")
    sheet = read_sheet(path, layer, form) if sheets else None
    return sheet or read_places(path, layer, form, bench.notes)


def nearest(tasks: Sequence[NewTask], others: Sequence[NewTask]) -> list[int | None]:
    """Return the position of the task within a metre of each other one; a table may be rounded."""
    from scipy.spatial import KDTree

    ground = [place for place, task in enumerate(tasks) if not task.picture]
    if not (ground and others):
        return [None] * len(others)
    tree = KDTree([(tasks[place].lon, tasks[place].lat) for place in ground])
    found = tree.query([(own.lon, own.lat) for own in others], distance_upper_bound=_METRE)[1]
    return [ground[n] if n < len(ground) else None for n in found.tolist()]


def usual_column(columns: Sequence[str]) -> str | None:
    """Return the column that most likely holds known answers."""
    return find_column(columns, [*GOLD, *LABEL, "folder"])


def _columns(form: AnswersForm, batch: Batch, seasons: Sequence[str]) -> list[str]:
    given = [form.column] if isinstance(form.column, str) else form.column
    keyed = [find_column(batch.columns, [column_key(season)]) for season in seasons]
    columns = [name for name in given or keyed or [usual_column(batch.columns)] if name]
    if len(columns) != (len(seasons) or 1):
        wanted = f"a 'column' for each of {listing(seasons)}" if seasons else "one 'column'"
        known = listing(batch.columns, 30) or "no columns"
        raise CampaignError(f"Give {wanted} of known answers in {batch.name}, which has {known}.")
    if batch.kind == "sample" and (own := [c for c in columns if column_key(c) in _OF_THE_MAP]):
        raise CampaignError(f"'{own[0]}' is what the map says, which is no known answer.")
    return columns


def split(classes: Sequence[int], shares: Mapping[Use, float], seed: int | None) -> list[Use]:
    """Deal points out among uses at random, so that each use gets its share of every class."""
    exact = {use: len(classes) * share / sum(shares.values()) for use, share in shares.items()}
    counts = {use: int(count + 1e-9) for use, count in exact.items()}
    by_remainder = sorted(exact, key=lambda use: counts[use] - exact[use])
    for use in by_remainder[: len(classes) - sum(counts.values())]:
        counts[use] += 1
    turns = sorted(((n + 0.5) / count, use) for use, count in counts.items() for n in range(count))
    order = random.Random(seed).sample(range(len(classes)), len(classes))
    uses = dict(zip(sorted(order, key=classes.__getitem__), turns, strict=True))
    return [uses[place][1] for place in range(len(classes))]


def _uses(form: AnswersForm, batch: Batch, golds: dict[int, list[int]]) -> list[Use]:
    if not form.use_column:
        shares: dict[Use, float] = form.use if isinstance(form.use, dict) else {form.use: 1}
        return split([gold[0] for gold in golds.values()], shares, form.seed)
    cells = batch.cells(form.use_column)
    uses = [cells[row].casefold() or "work" for row in golds]
    if unknown := sorted(set(uses) - set(_USES)):
        raise CampaignError(
            f"In {batch.name}, '{form.use_column}' has {quoted(unknown)}. "
            f"A use is one of {listing(_USES)}."
        )
    return cast(list[Use], uses)


class Answering:
    """Gives known answers to the tasks of a batch, and appends further ones to it.

    Attributes:
        further: The positions of the tasks that were appended.
        first: The position from which answers in the tasks' own columns are taken.
    """

    def __init__(
        self,
        bench: Bench,
        batch: Batch,
        coding: Coding,
        seasons: Sequence[str],
        model: ModelForm | None,
    ) -> None:
        self._bench, self._batch, self._coding = bench, batch, coding
        self._seasons, self._model, self.further = seasons, model, list[int]()
        self.first = 0

    def _known(self, form: AnswersForm, source: Batch) -> dict[int, NewTask]:
        """Return the rows that have an answer and a use, with those."""
        columns = _columns(form, source, self._seasons)
        codes = (self._coding.codes(source, column, form.classes or {}) for column in columns)
        rows = list(zip(*codes, strict=True))
        golds = {n: cast(list[int], list(own)) for n, own in enumerate(rows) if None not in own}
        if not form.file:  # what an earlier split left as work may be split again
            golds = {
                row: gold
                for row, gold in golds.items()
                if row >= self.first and source.tasks[row].use == "work"
            }
        if not golds:
            raise CampaignError(f"{source.name} has no unused answer under {quoted(columns)}.")
        if form.file and len(golds) < len(rows):
            lacking = counted(len(rows) - len(golds), "row")
            self._bench.notes.append(f"Left out {lacking} of {source.name} with no class.")
        notes = source.cells(form.note) if form.note else [""] * len(rows)
        return {
            row: replace(source.tasks[row], use=use, gold=gold, note=notes[row][:_MAX_NOTE])
            for (row, gold), use in zip(golds.items(), _uses(form, source, golds), strict=True)
            if use != "work"
        }

    def _by_name(self, source: Batch, known: dict[int, NewTask]) -> list[int | None]:
        """A photograph may be named without its folder, or its ending too."""
        exact, loose = dict[str, int](), defaultdict[str, set[int]](set)
        for place, task in enumerate(self._batch.tasks):
            exact[task.name], path = place, PurePosixPath(task.name)
            for name in (task.name, path.name, path.stem) if task.picture else (task.name,):
                loose[label_key(name)].add(place)
        found, names = [], [task.name.replace("\\", "/") for task in known.values()]
        for name in names:
            alike = loose.get(label_key(name), ())
            found.append(exact.get(name, next(iter(alike)) if len(alike) == 1 else None))
        if lost := [name for name, place in zip(names, found, strict=True) if place is None]:
            raise CampaignError(
                f"{source.name} has answers for {quoted(lost)}, but no one task is named so. "
                f"The tasks have names like {quoted(list(exact)[:3])}."
            )
        return found

    def _matches(self, source: Batch, known: dict[int, NewTask]) -> list[int | None]:
        tasks = self._batch.tasks
        if source is self._batch:
            return list(known)
        # A table's coordinates are where photographs were taken, and no tasks of their own.
        if source.kind == "table" or (source.id and all(task.picture for task in tasks)):
            return self._by_name(source, known)
        if source.kind == "photographs":
            places = {task.picture: place for place, task in enumerate(tasks)}
            return [places.get(task.picture) for task in known.values()]
        return nearest(tasks, list(known.values()))

    def _append(self, source: Batch, new: list[NewTask]) -> None:
        tasks, model = self._batch.tasks, self._model
        if model and (model.map or find_column(source.columns, [column_key(model.column)])):
            new = with_likely_classes(self._bench, model, replace(source, tasks=new), self._coding)
        taken, prefix, attempt = {task.name for task in tasks}, "", 0
        while any(prefix + task.name in taken for task in new):
            attempt += 1
            prefix = f"known{attempt if attempt > 1 else ''}/"
        self.further += range(len(tasks), len(tasks) + len(new))
        # Their own columns would pass for those of the tasks, such as a sample's design.
        tasks += [replace(task, name=prefix + task.name, extra={}) for task in new]

    def take(self, form: AnswersForm) -> None:
        source = read_batch(self._bench, form, sheets=True) if form.file else self._batch
        known, tasks = self._known(form, source), self._batch.tasks
        new, twice = [], []
        for given, place in zip(known.values(), self._matches(source, known), strict=True):
            if place is None:
                new.append(given)
            elif tasks[place].use != "work":
                twice.append(f"'{given.name}' ({tasks[place].use} already)")
            else:
                tasks[place] = replace(
                    tasks[place], use=given.use, gold=given.gold, note=given.note
                )
        if twice:
            raise CampaignError(
                f"{source.name} gives answers for {listing(twice, 4)}. A point has one use only, "
                "or its answer would be given away."
            )
        if new:
            self._append(source, new)
