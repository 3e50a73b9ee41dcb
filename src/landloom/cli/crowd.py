"""The commands that work on a crowd's ratings."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.accuracy import Level
from landloom.cli.options import valued
from landloom.cli.present_crowd import show, show_consensus, show_plan, show_review

Files = Annotated[
    list[Path],
    Argument(metavar="RATINGS...", help="Tables, or Collect Earth Online or Zooniverse exports."),
]
Gold = Annotated[list[Path] | None, valued("FILE", "Known answers: the columns task and label.")]
Details = Annotated[
    list[Path] | None, valued("FILE", "More columns about people, tasks, sessions or cycles.")
]
Column = Annotated[str | None, valued("NAME", "The column of labels, or words of a question.")]
TaskColumn = Annotated[
    str | None, valued("NAMES", "The column of tasks, or several that name one.")
]
PersonColumn = Annotated[str | None, valued("NAMES", "The column of people, or a column for each.")]
Maybe = Annotated[str | None, valued("LABELS", "Labels that mean maybe, beside the usual words.")]
CannotTell = Annotated[str | None, valued("LABELS", "Labels that mean cannot tell.")]
Repeats = Annotated[
    str | None, valued("HOW", "A person's repeats: shared, each, first or last. [default: shared]")
]
_reads_ratings = partial(
    o.with_options,
    {
        "gold": Gold,
        "legend": o.LegendSource,
        "level": Level,
        "maybe": Maybe,
        "cannot_tell": CannotTell,
        "repeats": Repeats,
        "details": Details,
        "column": Column,
        "task_column": TaskColumn,
        "person_column": PersonColumn,
        "layer": o.Layer,
    },
)


@_reads_ratings
def consensus(
    ratings: Files,
    output: Annotated[Path, valued("LABELS.csv", "The labels to write.", "--output", "-o")],
    method: Annotated[
        str, Option(metavar="NAME", help="skill, majority or dawid-skene.")
    ] = "skill",
    threshold: Annotated[
        float | None, valued("SHARE", "The confidence that settles a task. [default: 0.85]")
    ] = None,
    least: Annotated[int | None, valued("N", "The fewest votes that can. [default: 2]")] = None,
    most: Annotated[int | None, valued("N", "After so many, ask an expert. [default: 20]")] = None,
    prior: Annotated[Path | None, valued("FILE", "A model's probabilities for the tasks.")] = None,
    validation: Annotated[
        str | None, valued("FILE", "The tasks that the prior must not touch, or none.")
    ] = None,
    priority: Annotated[
        str | None, valued("RULE", "Combine seasons: greenest, wettest, or a list of classes.")
    ] = None,
    cycle: Annotated[
        str | None, valued("NAME", "Use this cycle. [default: each one's last]")
    ] = None,
    rounds: Annotated[int | None, valued("N", "Of Dawid-Skene. [default: until settled]")] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Give each task of a crowd a label, a confidence and a state."""
    found = landloom.consensus(
        ratings,
        output,
        **reading,
        overwrite=overwrite,
        method=method,
        cycle=cycle,
        rule=landloom.crowd.StoppingRule.of(method, threshold=threshold, least=least, most=most),
        prior=prior,
        validation=validation,
        priority=priority,
        rounds=rounds,
    )
    show(found.to_dict(), {"labels": output}, show_consensus, as_json=as_json)


@_reads_ratings
def volunteers(
    ratings: Files,
    report: Annotated[Path | None, valued("REPORT.html", "Write a report.")] = None,
    output: Annotated[
        Path | None, valued("PEOPLE.csv", "Write each person's measures.", "--output", "-o")
    ] = None,
    checks: Annotated[
        Path | None, valued("CHECKS.csv", "Write tasks for experts to check.")
    ] = None,
    check_count: Annotated[int, Option(metavar="N", help="How many.")] = 100,
    model: Annotated[
        list[Path] | None, valued("FILE", "A model's labels, scored as one more interpreter.")
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
    **reading: Any,
) -> None:
    """Measure each volunteer and the crowd and, with gold, their accuracy and training."""
    found = landloom.volunteers(
        ratings,
        output,
        **reading,
        overwrite=overwrite,
        report=report,
        checks=checks,
        check_count=check_count,
        models=model,
    )
    files = {"report": report, "measures": output, "checks": checks}
    show(found.to_dict(), files, show_review, as_json=as_json)


def _trait(text: str) -> Any:
    return valued("X", text)


def simulate(
    output: Annotated[
        Path | None,
        valued("RATINGS.csv", "Write one crowd's ratings, and plan nothing.", "--output", "-o"),
    ] = None,
    truth: Annotated[Path | None, valued("TRUTH.csv", "Write the true labels too.")] = None,
    tasks: Annotated[int, Option(metavar="N", help="The number of tasks.")] = 1_000,
    classes: Annotated[str, Option(metavar="N", help="How many, or their names.")] = "2",
    people: Annotated[int, Option(metavar="N", help="The number of people.")] = 50,
    ratings: Annotated[float | None, valued("N", "With -o: for each task. [default: 5]")] = None,
    skill: Annotated[float | None, _trait("A typical person's accuracy. [default: 0.85]")] = None,
    spread: Annotated[float | None, _trait("Of skill, in log-odds. [default: 0.6]")] = None,
    bias: Annotated[float | None, _trait("Answers given from habit. [default: 0.03]")] = None,
    shared_error: Annotated[
        float | None, _trait("The share of the first class that most take for the second.")
    ] = None,
    hard: Annotated[float | None, _trait("The share of hard tasks. [default: 0.1]")] = None,
    learning: Annotated[float | None, _trait("A newcomer's deficit. [default: 0.4]")] = None,
    fatigue: Annotated[float | None, _trait("The loss in a sitting. [default: 0.2]")] = None,
    activity: Annotated[float | None, _trait("How unequal the work is. [default: 1]")] = None,
    careless: Annotated[float | None, _trait("Who plays at random. [default: 0.04]")] = None,
    seed: o.Seed = 0,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Simulate a crowd, to plan how many ratings and gold tasks a campaign needs."""
    given = locals()
    from landloom.workflows.simulating import plan_or_write

    fields = landloom.crowd.Crowd.__dataclass_fields__
    crowd = landloom.crowd.Crowd(
        **{k: v for k, v in given.items() if k in fields and v is not None}
    )
    labels = int(classes) if classes.isdigit() else o.names(classes) or 0
    facts = plan_or_write(crowd, tasks, labels, ratings, seed, output, truth, overwrite=overwrite)
    show(facts, {"ratings": output, "truth": truth}, show_plan, as_json=as_json)
