"""The commands of `landloom campaign` that take results out."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import landloom
from landloom.cli import options as o
from landloom.cli.present import report
from landloom.errors import counted

Name = Annotated[str | None, o.valued("NAME", "Which campaign, if there are several.")]


def export(
    folder: o.Folder,
    what: Annotated[
        str,
        Argument(metavar="WHAT", help="ratings, labels, training, reference, outlines or experts."),
    ],
    output: Annotated[Path, o.valued("FILE", "A .csv or .gpkg file.", "--output", "-o")],
    campaign: Name = None,
    phase: Annotated[
        str | None,
        o.valued("NAME", "Only the ratings of the work, practice, test or exam, in brief."),
    ] = None,
    level: Annotated[int | None, o.valued("N", "Roll training labels up to this level.")] = None,
    final: Annotated[
        bool, Option("--final", help="Write a reference's unsettled points as 'cannot tell'.")
    ] = False,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Write a campaign's ratings, its labels, or a validation sample's reference."""
    from landloom.project.campaigns.results.exporting import export_campaign

    options: dict[str, Any] = {"phase": phase, "level": level, "final": final}
    options |= {"overwrite": overwrite, "execution": o.execution(None)}
    with landloom.Project(folder) as project:
        chosen = project.campaigns.find(campaign)
        result = export_campaign(chosen, what, output, **options)
    lines = [f"Exported {result.summary}.", *map(str, result.paths)]
    report(asdict(result), lines + [f"Next: {result.next}"] * bool(result.next), as_json)


def label(folder: o.Folder, campaign: Name = None, as_json: o.Json = False) -> None:
    """Give the explorer's patches the labels that a campaign settled."""
    from landloom.project.campaigns.results.learning import label_explorer

    with landloom.Project(folder) as project:
        done = label_explorer(project, project.campaigns.find(campaign))
    report(asdict(done), [f"Labelled {counted(done.labelled, 'patch')} in the explorer."], as_json)


def marks(
    folder: o.Folder,
    output: Annotated[Path, o.valued("MARKS.csv", "The file to write.", "--output", "-o")],
    campaign: Name = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Write each person's marks in the tests, the exam and the tasks."""
    from landloom.project.campaigns.dashboard.marks import write_marks

    with landloom.Project(folder) as project:
        count = write_marks(project.campaigns.find(campaign), output, overwrite=overwrite)
    lines = [f"Exported the marks of {counted(count, 'person')}.", str(output)]
    report({"marks": output, "people": count}, lines, as_json)


COMMANDS = (export, marks, label)
