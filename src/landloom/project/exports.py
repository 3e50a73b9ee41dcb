"""A branch's labels as a table, a GeoPackage, class folders, a map or training data."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import geopandas
import numpy as np
import pandas as pd
import rasterio
import shapely
from affine import Affine
from rasterio.windows import Window
from sqlalchemy import select

from landloom import __version__
from landloom.errors import LabelError, OptionError, OutputError, ProjectError, counted, listing
from landloom.geodata.grid import LON_LAT, Grid
from landloom.geodata.maps import MapFile, map_encoding
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import write_table
from landloom.geodata.vectors import read_features
from landloom.geodata.windows import Execution, Plan, map_windows
from landloom.manifold.patches import PicturePatches, ScenePatches
from landloom.manifold.patches.scenes import origins_of
from landloom.manifold.space import Rows
from landloom.project import tables
from landloom.project.advice import advice_for
from landloom.project.branches import Branch
from landloom.project.classes import Classes
from landloom.project.downloads import Format
from landloom.project.history import NONE, ORIGINS
from landloom.project.store import Store

SUFFIXES: dict[Format, str] = {
    "csv": ".csv",
    "geopackage": ".gpkg",
    "folders": "",
    "map": ".tif",
    "training": ".gpkg",
}
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)


@dataclass
class Exported:
    """The files or the folder written, and the number of patches in them that have a class."""

    paths: list[Path]
    labelled: int
    notes: list[str] = field(default_factory=list)


def safe_name(name: str) -> str:
    """Return a name that every system takes for one file."""
    return _UNSAFE.sub("_", name.encode()[:120].decode(errors="ignore"))


def _codes_and_names(classes: Classes, ids: pd.Series) -> tuple[pd.Series, pd.Series]:
    codes = {entry.id: entry.code for entry in classes.current()}
    legend = classes.legend() if codes else None
    names = {class_id: legend.title(code) for class_id, code in codes.items() if legend}
    return ids.map(codes).astype("Int64"), ids.map(names).astype("str")


def _people_and_times(store: Store, act_ids: pd.Series) -> tuple[pd.Series, pd.Series]:
    acts = store.rows(select(tables.acts, tables.people.c.name).join(tables.people))
    people = {act.id: act.name for act in acts}
    times = {act.id: f"{np.datetime64(int(act.at), 's')}Z" for act in acts}
    return act_ids.map(people).astype("str"), act_ids.map(times).astype("str")


def label_table(branch: Branch, *, suggestions: bool = False) -> pd.DataFrame:
    """Return a row for each patch, indexed by its row in the dataset.

    With `suggestions`, patches with no answer get the guide's class, and the origin 'guide'.
    """
    dataset, members, version = branch.dataset, branch.members, branch.history.version
    state = branch.history.state(version)
    classes, origins = state.classes, np.array(["", *ORIGINS[1:]], object)[state.origins]
    if suggestions:
        advice = advice_for(branch, version)
        guided = (state.origins == NONE) & (advice.classes > 0)
        classes, origins = (
            np.where(guided, advice.classes, classes),
            np.where(guided, "guide", origins),
        )
    table = pd.DataFrame({"id": np.array(dataset.ids, object)[members]})
    table["source"] = np.array([s.name for s in dataset.sources], object)[
        dataset.source_of[members]
    ]
    table["code"], table["class"] = _codes_and_names(Classes(branch.store), pd.Series(classes))
    untold = (state.classes == 0) & (state.origins != NONE)
    table["origin"] = np.where(untold, "cannot tell", origins)
    given_in = pd.Series(np.where(state.origins == NONE, 0, state.given_in))
    table["person"], table["time"] = _people_and_times(branch.store, given_in)
    if suggestions:
        table["confidence"] = np.where(guided, advice.confidence / 100, np.nan)
    if dataset.corners is not None:
        lon, lat = dataset.corners[members].mean(axis=1).T
        table["lon"], table["lat"] = ((lon + 180) % 360 - 180).round(7), lat.round(7)
    return table.set_axis(members)


def _footprints(branch: Branch, table: pd.DataFrame) -> geopandas.GeoDataFrame:
    corners = branch.dataset.corners
    if corners is None:
        raise ProjectError(
            f"The patches of '{branch.dataset.name}' have no place. Export a CSV or folders."
        )
    table = table[table["lon"].notna()]
    return geopandas.GeoDataFrame(
        table, geometry=shapely.polygons(corners[table.index]), crs=LON_LAT
    )


def _without_reference(branch: Branch, table: pd.DataFrame, reference: StrPath) -> pd.DataFrame:
    places, footprints = read_features(reference), _footprints(branch, table)
    if not places.crs:
        raise LabelError(f"{reference} does not say its CRS. Give longitudes and latitudes.")
    shapes = geopandas.GeoSeries(places.shapes, crs=places.crs).to_crs(LON_LAT)
    return table.drop(footprints.index[np.unique(footprints.sindex.query(shapes, "intersects")[1])])


def _write_chips(scene: ScenePatches, targets: dict[str, Path], execution: Execution) -> None:
    grid, dtype = scene.image.grid, scene.image.dtype

    def write(part: Any) -> None:
        for chip in scene.read(part):
            top, left = origins_of([chip.id])[0].tolist()
            place = grid.part(Window(left, top, scene.side, scene.side))
            profile = {
                "crs": place.crs,
                "transform": place.transform,
                "width": scene.side,
                "height": scene.side,
            }
            with rasterio.open(
                targets[chip.id],
                "w",
                "GTiff",
                count=len(scene.bands),
                dtype=dtype,
                photometric="MINISBLACK",
                **profile,
            ) as file:
                file.write(
                    chip.values
                    if chip.valid is None
                    else np.where(chip.valid, chip.values, 0).astype(dtype)
                )
                file.descriptions = scene.bands
                if chip.valid is not None:
                    file.write_mask(chip.valid)

    with map_windows(
        write, Plan(scene.parts(list(targets)), execution.workers), execution, stage="Writing"
    ) as done:
        list(done)


def _write_folders(branch: Branch, table: pd.DataFrame, folder: Path, execution: Execution) -> None:
    dataset, taken = branch.dataset, set[str]()

    def free(path: Path) -> Path:
        names = (path.with_stem(f"{path.stem}_{n}") if n > 1 else path for n in range(1, 10**9))
        path = next(name for name in names if str(name).casefold() not in taken)
        taken.add(str(path).casefold())
        return path

    folders = {name: free(folder / safe_name(name)) for name in table["class"].unique()}
    for path in folders.values():
        path.mkdir(parents=True)
    for place, own in table.groupby(dataset.source_of[table.index]):
        source, lead = dataset.sources[place], f"{safe_name(own['source'].iloc[0])}_"
        with source.open(dataset.ids[slice(*dataset.starts[place : place + 2])]) as patches:
            pairs = list(zip(own["id"], own["class"], strict=True))
            if isinstance(patches, ScenePatches):
                _write_chips(
                    patches,
                    {name: free(folders[kind] / f"{lead}{name}.tif") for name, kind in pairs},
                    execution,
                )
            elif isinstance(patches, PicturePatches):
                for done, (name, kind) in enumerate(pairs):
                    execution.reach("Copying", done, len(pairs))
                    shutil.copyfile(patches.folder / name, free(folders[kind] / Path(name).name))


def _write_maps(branch: Branch, table: pd.DataFrame, path: Path, outputs: Outputs) -> list[Path]:
    """Write a map of each scene, with a pixel for each patch."""
    dataset, legend = branch.dataset, Classes(branch.store).legend()
    groups = [
        (dataset.sources[place], own)
        for place, own in table.groupby(dataset.source_of[table.index])
    ]
    if not (scenes := [(source, own) for source, own in groups if source.recipe.kind == "scene"]):
        raise ProjectError("Only the patches of a scene make a map. Export a GeoPackage or a CSV.")
    paths = (
        [path.with_stem(f"{path.stem}-{safe_name(s.name)}") for s, _ in scenes]
        if scenes[1:]
        else [path]
    )
    dtype, nodata = map_encoding(legend)
    for (source, own), target in zip(scenes, paths, strict=True):
        fine, side = source.grid(), source.recipe.side
        grid = Grid(
            fine.crs,
            fine.transform @ Affine.scale(side),
            -(-fine.width // side),
            -(-fine.height // side),
        )
        codes = np.full((grid.height, grid.width), nodata, dtype)
        codes[tuple(origins_of(own["id"].tolist()).T // side)] = own["code"]
        records = {"landloom": __version__, "method": "patch labels", "patch_size": side}
        with MapFile(outputs, target).write(grid, legend, legend.codes, records, workers=1) as file:
            file.write(codes, 1)
    return paths


def _imagery(store: Store) -> list[Path]:
    """Return the files that a project's patches come from, which no export may replace."""
    recipes = (record.recipe for record in store.where(tables.sources))
    return [
        store.folder / name for recipe in recipes for names in recipe["paths"] for name in names
    ]


def _format_of(path: Path, wanted: str | None) -> Format:
    suffix = path.suffix.lower().replace(".tiff", ".tif")
    for kind, own in SUFFIXES.items():
        if wanted in (None, kind) and (suffix == own or wanted == "folders"):
            return kind
    if wanted not in (None, *SUFFIXES):
        raise OptionError(f"There is no format '{wanted}'. Choose {listing(get_args(Format))}.")
    ending = next(
        (own for kind, own in SUFFIXES.items() if kind == wanted),
        ".csv, .gpkg or .tif, or with nothing for folders",
    )
    raise OutputError(f"End the name {path} with {ending}.")


def export(
    branch: Branch,
    output: StrPath,
    execution: Execution,
    *,
    format: str | None = None,
    rows: Rows | None = None,
    source: str | None = None,
    suggestions: bool = False,
    keep_out: StrPath | None = None,
    overwrite: bool = False,
) -> Exported:
    """Write a branch's labels, or those of some of its rows. `Project.export` has the options."""
    path, notes = Path(output), []
    kind = _format_of(path, format)
    if suggestions:
        branch.spreader(execution)
    table = label_table(branch, suggestions=suggestions)
    table = table if rows is None else table.iloc[rows]
    if source not in (None, *(names := table["source"].unique())):
        raise OptionError(f"There is no source '{source}'. There are {listing(names)}.")
    table = table[table["source"] == source] if source else table
    table = table if kind in ("csv", "geopackage") else table[table["code"].notna()]
    if keep_out and len(table):
        count, table = len(table), _without_reference(branch, table, keep_out)
        notes.append(
            f"Left out {counted(count - len(table), 'patch')} that hold a reference place."
        )
        if table.empty:
            raise LabelError(
                f"Every patch with a class holds a place of {keep_out}, so none is left."
            )
    if table.empty:
        raise LabelError(f"No patch of '{branch.name}' has a class, so there is nothing to export.")
    with Outputs(overwrite=overwrite, inputs=[keep_out, *_imagery(branch.store)]) as outputs:
        paths = [path]
        if kind == "csv":
            write_table(table, outputs.claim(path))
        elif kind == "map":
            paths = _write_maps(branch, table, path, outputs)
        elif kind == "folders":
            _write_folders(branch, table, outputs.claim_folder(path), execution)
        else:
            count, table = len(table), _footprints(branch, table)
            notes += [f"Left out {counted(count - len(table), 'patch')} with no place."] * (
                count > len(table)
            )
            columns = ["code", "class", "geometry"] if kind == "training" else list(table.columns)
            table[columns].to_file(outputs.claim(path), layer="patches", index=False)
    return Exported(paths, int(table["code"].notna().sum()), notes)
