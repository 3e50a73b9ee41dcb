"""`consensus` and `volunteers`: from a file of ratings to labels, and to a report on the people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from landloom.crowd import seasons
from landloom.crowd.beliefs import believe
from landloom.crowd.ratings import Floats, Ratings
from landloom.crowd.reading import read_ratings
from landloom.crowd.reading.about_tasks import open_sheet, read_listed, read_models, read_prior
from landloom.crowd.reading.assembly import listed
from landloom.crowd.reading.columns import is_validation
from landloom.crowd.rules import StoppingRule
from landloom.crowd.verdicts import coarse_gold_notes, decide, refined_gold
from landloom.crowd.votes import Votes
from landloom.errors import OptionError, counted
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import write_table

if TYPE_CHECKING:
    from landloom.crowd.review import Review


@dataclass(frozen=True, eq=False)
class Consensus:
    """A crowd's labels.

    Attributes:
        labels: A row for each task, as in the file.
        method: What made them.
        calibrated: Whether gold tasks made the confidence mean what it says.
        ratings: What was counted.
        notes: What was left out or assumed.
    """

    labels: pd.DataFrame
    method: str
    calibrated: bool
    ratings: Ratings
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that `--json` prints."""
        states = self.labels["state"]
        classes = [
            {"label": label, "tasks": len(own), "states": own.value_counts(sort=False).to_dict()}
            for label, own in states.groupby(self.labels["label"].astype(object))
        ]
        return {
            "method": self.method,
            "calibrated": self.calibrated,
            "ratings": len(self.ratings),
            "tasks": len(self.labels),
            "people": len(self.ratings.people),
            "states": states.value_counts(sort=False).to_dict(),
            "classes": classes,
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return "\n".join([repr(self.labels), *self.notes])


def _read(source: Any, gold: Any, reading: dict[str, Any]) -> Ratings:
    if not isinstance(source, Ratings):
        return read_ratings(source, gold=gold, **reading)
    if gold is not None or reading:
        raise OptionError("These ratings are read already. Give such options to read_ratings.")
    return replace(source, notes=list(source.notes))


def _outputs(overwrite: bool, reading: dict[str, Any], *sources: Any) -> Outputs:
    given = (*sources, reading.get("details"), reading.get("legend"))
    return Outputs(overwrite=overwrite, inputs=[item for own in given for item in listed(own)])


def _prior(source: Any, validation: Any, ratings: Ratings) -> Floats:
    """A map's own model must not sway the labels that the map is assessed with."""
    held = ratings.tasks.get("validation")
    if validation is None and held is None:
        raise OptionError(
            "A model's prior must not touch the points that validate its map. List them with "
            "--validation FILE, or say --validation none."
        )
    held = (
        np.zeros(len(ratings.tasks), bool) if held is None else is_validation(held, "the ratings")
    )
    if validation is not None and not (
        isinstance(validation, str) and validation.lower() == "none"
    ):
        held = held | read_listed(validation, ratings)
    prior = read_prior(
        open_sheet(source, ratings.task_columns, "a probability of each class"), ratings
    )
    prior[held] = np.nan
    used = counted(int(np.isfinite(prior[:, 0]).sum()), "task")
    ratings.notes.append(
        f"The prior counts for {used}, and not for {counted(int(held.sum()), 'validation point')}."
    )
    return prior.T


def _table(ratings: Ratings, verdicts: pd.DataFrame, calibrated: bool) -> pd.DataFrame:
    tasks, legend, codes = ratings.tasks.loc[verdicts.index], ratings.legend, verdicts["code"]
    used = codes.dropna().unique().tolist()
    names = codes.map({code: legend.title(code) for code in used}).astype("str")
    table = verdicts.drop(columns="code").round(4).assign(calibrated=calibrated)
    table.insert(0, "label", names if ratings.by_name else codes)
    table.insert(0, "task", tasks["task"])
    if not ratings.by_name and any(legend.title(code) != str(code) for code in used):
        table["name"] = names
    if legend.depth > 1:
        table["level"] = codes.map({code: legend.level(code) for code in used}).astype("Int64")
    return table.join(tasks.filter(["season", "lon", "lat"])).reset_index(drop=True)


def consensus(
    ratings: Any,
    output: StrPath | None = None,
    *,
    gold: Any = None,
    method: str = "skill",
    level: int | None = None,
    cycle: object = None,
    repeats: str = "shared",
    rule: StoppingRule | None = None,
    prior: Any = None,
    validation: Any = None,
    priority: str | Sequence[object] | None = None,
    rounds: int | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> Consensus:
    """Give each task a label, a confidence and a state.

    Args:
        ratings: Files or data frames, or what `read_ratings` returned.
        output: A CSV file to write.
        gold: Known answers to some tasks.
        method: skill, majority or dawid-skene.
        level: Roll every answer up to this level of the legend first.
        cycle: Use only this cycle; by default, each person's last.
        repeats: A person's answers to one task count as one `shared` vote, `each` in full, or only
            the `first` or the `last`.
        rule: What settles a task: by default a confidence of 0.85, or for majority over half.
        prior: A model's probabilities for the tasks.
        validation: The tasks that the prior must not touch, or 'none'.
        priority: Combine seasons: 'greenest', 'wettest', or classes with the winner first.
        rounds: Of Dawid–Skene; by default until it settles.
        overwrite: Replace an existing file.
        **reading: Options of `read_ratings`.
    """
    if validation is not None and prior is None:
        raise OptionError(
            "--validation keeps a model's prior from some tasks, but there is no --prior."
        )
    with _outputs(overwrite, reading, ratings, gold, prior, validation) as outputs:
        staged = outputs.claim_table(output)
        read = _read(ratings, gold, reading).of_cycle(cycle).at_level(level)
        if priority and "season" not in read.tasks:
            raise OptionError("--priority combines seasons, but no task is rated for several.")
        rank = seasons.ranks(read, priority) if priority else None
        model = None if prior is None else _prior(prior, validation, read)
        votes = Votes(read, repeats)
        beliefs = believe(votes, refined_gold(read, votes), method, model, rounds)
        swayed = False if model is None else np.isfinite(model[0])
        verdicts = decide(
            read, votes, beliefs.probabilities, rule or StoppingRule.of(method), swayed
        )
        if rank:
            verdicts = seasons.combine(read, verdicts, beliefs.probabilities, rank)
        table = _table(read, verdicts, beliefs.calibrated)
        if staged:
            write_table(table, staged)
    notes = [*read.notes, *coarse_gold_notes(read), beliefs.note]
    return Consensus(table, method, beliefs.calibrated, read, notes)


def volunteers(
    ratings: Any,
    output: StrPath | None = None,
    *,
    gold: Any = None,
    report: StrPath | None = None,
    checks: StrPath | None = None,
    check_count: int = 100,
    models: Any = None,
    level: int | None = None,
    repeats: str = "shared",
    overwrite: bool = False,
    **reading: Any,
) -> "Review":
    """Measure each volunteer and the crowd and, with gold, analyse accuracy and training.

    Args:
        ratings: Files or data frames, or what `read_ratings` returned.
        output: A CSV file to write each person's measures to.
        gold: Known answers to some tasks.
        report: An HTML file to write.
        checks: A CSV file to write the tasks for experts to.
        check_count: How many of those.
        models: Tables of models' labels, each scored as one more interpreter.
        level: The level of the legend to measure at.
        repeats: How a person's repeats count for the majority, as in `consensus`.
        overwrite: Replace existing files.
        **reading: Options of `read_ratings`.
    """
    from landloom.crowd.review import review_crowd

    with _outputs(overwrite, reading, ratings, gold, models) as outputs:
        tables, page = (
            [outputs.claim_table(output), outputs.claim_table(checks)],
            outputs.claim_optional(report),
        )
        read = _read(ratings, gold, reading)
        labels = read_models(listed(models), read) if listed(models) else None
        found = review_crowd(read, level=level, repeats=repeats, models=labels, checks=check_count)
        for path, table in zip(tables, (found.people.round(4), found.checks), strict=True):
            if path:
                write_table(table, path)
        if page:
            from landloom.reports.volunteers import volunteers_report

            page.write_text(volunteers_report(found), "utf-8")
    return found
