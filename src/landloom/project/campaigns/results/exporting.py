"""Writing a campaign's results to files, and saying what to run on them."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args
from zipfile import ZIP_DEFLATED, ZipFile

import geopandas
import pandas as pd
import shapely

from landloom.accuracy.samples import write_sample
from landloom.crowd.rules import SETTLED
from landloom.errors import CampaignError, LabelError, OptionError, OutputError, counted, listing
from landloom.geodata.grid import LON_LAT
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import MAX_BYTES, write_table
from landloom.geodata.windows import Execution
from landloom.project.campaigns.campaign import Campaign, Phase
from landloom.project.campaigns.results.drawings import opinion_table, outlines
from landloom.project.campaigns.results.labels import label_table, reference_table
from landloom.project.campaigns.results.learning import training_labels
from landloom.project.campaigns.results.ratings import gold_table, write_ratings
from landloom.project.campaigns.results.summary import Product
from landloom.project.downloads import new_download_folder
from landloom.project.exports import safe_name
from landloom.project.jobs import Outcome
from landloom.workflows.progress import running

SUFFIXES: dict[Product, tuple[str, ...]] = {
    "ratings": (".csv",),
    "labels": (".csv", ".gpkg"),
    "training": (".gpkg",),
    "reference": (".gpkg", ".csv"),
    "outlines": (".gpkg",),
    "experts": (".csv",),
}


@dataclass
class Results:
    """The files written, the ratings, tasks or shapes in the first, and the command to run next."""

    paths: list[Path]
    count: int = 0
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    next: str = ""


def _reading_command(campaign: Campaign, paths: list[Path], phase: Phase | None, gold: bool) -> str:
    """With these options, `consensus` counts as the campaign does."""
    plan, rule = campaign.plan, campaign.plan.stopping
    line: list[object] = [paths[0], *["--gold", paths[1]] * gold, "--legend", paths[2]]
    line += ["--repeats", "first"]
    if phase not in (None, "work"):
        return shlex.join(map(str, ["landloom", "volunteers", *line, "--report", "report.html"]))
    line += ["--least", rule.least, "--most", rule.most, "--threshold", rule.threshold]
    if plan.seasons:
        order = plan.priority
        line += ["--priority", order if isinstance(order, str) else ",".join(map(str, order))]
    return shlex.join(map(str, ["landloom", "consensus", *line, "-o", "consensus.csv"]))


def _ratings(
    campaign: Campaign, path: Path, phase: Phase | None, outputs: Outputs, execution: Execution
) -> Results:
    paths = [path, *(path.with_stem(f"{path.stem}-{part}") for part in ("gold", "legend"))]
    staged, gold, legend = map(outputs.claim, paths)
    written = write_ratings(campaign, staged, phase, execution)
    if not written.ratings:
        raise LabelError(f"'{campaign.plan.name}' has no {f'{phase} ' * bool(phase)}ratings yet.")
    write_table(gold_table(campaign, phase), gold)
    write_table(pd.DataFrame(campaign.legend.to_records()).astype({"parent": "Int64"}), legend)
    result = Results(paths, written.ratings, counted(written.ratings, "rating"))
    if rest := written.ratings - written.counted:
        result.notes.append(
            f"'label' is empty for {counted(rest, 'rating')} from training, withdrawn, or by "
            "people who are excluded, so that they do not count. 'answer' has them all."
        )
    inputs, too_large = list(paths), f"is over the {MAX_BYTES >> 20} MB that Landloom reads"
    if staged.stat().st_size > MAX_BYTES and written.counted and not phase:
        inputs[0] = path.with_stem(f"{path.stem}-work")
        write_ratings(campaign, staged := outputs.claim(inputs[0]), "work", execution)
        result.paths.append(inputs[0])
        result.notes.append(f"{path.name} {too_large}, so {inputs[0].name} has the work in brief.")
    if staged.stat().st_size > MAX_BYTES:
        result.notes.append(f"{inputs[0].name} {too_large}. Export 'labels' for the consensus.")
    elif written.counted:
        result.next = _reading_command(campaign, inputs, phase, written.gold)
    return result


def _reference(campaign: Campaign, result: Results, final: bool) -> pd.DataFrame:
    table, legend = reference_table(campaign), campaign.legend
    answers = table["reference"]
    lacking, untold = int(answers.isna().sum()), int((answers == "cannot tell").sum())
    result.summary = (
        f"{counted(len(table), 'point')}: {len(table) - lacking - untold:,} with a class, "
        f"{untold:,} unclassifiable and {lacking:,} not settled"
    )
    if lacking and final:
        table["reference"] = answers.fillna("cannot tell")
        result.notes.append(
            "Unsettled points are written as 'cannot tell'. They may be the hard ones, where the "
            "map errs most, so report the bounds that assess gives."
        )
    elif lacking:
        result.notes.append(
            "Unsettled points are empty, so assess will be provisional and use a stratum only up "
            "to its first gap. Have experts settle them, or export as final (--final)."
        )
    parents = {legend.title(entry.parent) for entry in legend if entry.parent is not None}
    if broad := int(answers.isin(parents).sum()):
        result.notes.append(
            f"The class of {counted(broad, 'point')} has finer ones. If the map has those, send "
            "these points to the experts, or assess at a broader level."
        )
    result.next = f"landloom assess MAP.tif --reference {shlex.quote(str(result.paths[0]))}"
    return table


def _table(
    campaign: Campaign, product: str, result: Results, level: int | None, execution: Execution
) -> Any:
    if product == "labels":
        table = label_table(campaign)
        settled = int((table["state"] == SETTLED).sum())
        result.summary = f"{counted(len(table), 'task')}, {settled:,} of them settled"
    elif product == "training":
        table = training_labels(campaign, result.notes, level)
        result.summary = counted(len(table), "label")
        labels = shlex.quote(str(result.paths[0]))
        result.next = f"landloom classify IMAGE --labels {labels} -o map.tif"
    elif product == "outlines":
        table = outlines(campaign, result.notes, execution)
        result.summary = counted(len(table), "outline")
    else:
        table = opinion_table(campaign)
        result.summary = (
            f"{counted(len(table), 'row')} on {counted(table['task'].nunique(), 'case')}"
        )
    return table


def _write(table: Any, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        return write_table(table, path)
    if not isinstance(table, geopandas.GeoDataFrame):
        if not (placed := table["lon"].notna()).any():
            raise CampaignError("These tasks have no place. Export a CSV.")
        points = shapely.points(table[["lon", "lat"]].to_numpy(float))
        points[~placed] = None
        table = geopandas.GeoDataFrame(table, geometry=points, crs=LON_LAT)
    return write_sample(table.reset_index(drop=True), path)


def _check(product: str, path: Path, phase: str | None, level: int | None, final: bool) -> None:
    endings = next((own for name, own in SUFFIXES.items() if name == product), None)
    if not endings:
        raise OptionError(f"There is no export '{product}'. Choose {listing(SUFFIXES)}.")
    if path.suffix.lower() not in endings:
        raise OutputError(f"End the name {path} with {' or '.join(endings)}.")
    if phase not in (None, *get_args(Phase)):
        raise OptionError(f"There is no phase '{phase}'. Choose {listing(get_args(Phase))}.")
    given = {"phase": bool(phase), "level": level is not None, "final": final}
    for option, owner in {"phase": "ratings", "level": "training", "final": "reference"}.items():
        if given[option] and product != owner:
            raise OptionError(f"--{option} is only for the export '{owner}'.")


def export_campaign(
    campaign: Campaign,
    product: str,
    output: StrPath,
    *,
    phase: Phase | None = None,
    level: int | None = None,
    final: bool = False,
    overwrite: bool = False,
    execution: Execution | None = None,
) -> Results:
    """Write one of a campaign's results, whole or not at all.

    Args:
        campaign: In any state.
        product: 'ratings' (with their gold answers and legend beside them), 'labels', 'training',
            'reference', 'outlines' or 'experts'.
        output: A .csv or .gpkg file; see `SUFFIXES`.
        phase: Only the ratings of the 'work', 'practice', 'test' or 'exam' that count, in brief.
        level: Roll training labels up to this level of the legend.
        final: Give up on a reference's unsettled points, and write them as 'cannot tell'.
        overwrite: Replace existing files.
        execution: Progress and cancelling.
    """
    _check(product, path := Path(output), phase, level, final)
    with running(execution) as execution, Outputs(overwrite=overwrite) as outputs:
        if product == "ratings":
            return _ratings(campaign, path, phase, outputs, execution)
        staged, result = outputs.claim(path), Results([path])
        execution.reach("Reading", 0, 0)
        if product == "reference":
            table = _reference(campaign, result, final)
        else:
            table = _table(campaign, product, result, level, execution)
        execution.reach("Writing", 0, 0)
        _write(table, staged)
    result.count = len(table)
    return result


def prepare_results(
    campaign: Campaign, product: Product, suffix: str | None, execution: Execution, **options: Any
) -> Outcome:
    """Export for a browser to fetch, zipped if that makes several files."""
    folder = new_download_folder(campaign.store.folder)
    name = "-".join(filter(None, (options.get("phase"), product)))
    name += f".{suffix}" if suffix else SUFFIXES[product][0]
    result = export_campaign(campaign, product, folder / name, execution=execution, **options)
    path = result.paths[0]
    if result.paths[1:]:
        path = folder / f"{safe_name(campaign.plan.name)}-{path.stem}.zip"
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for file in result.paths:
                archive.write(file, file.name)
                file.unlink()
    words = (word.removeprefix(str(folder)).lstrip("/\\") for word in shlex.split(result.next))
    notes = result.notes + [f"Next: {shlex.join(words)}"] * bool(result.next)
    return Outcome(f"Exported {result.summary}.", notes, file=f"{folder.name}/{path.name}")
