"""Bringing patches into a project."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import asdict, replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import func, select

from landloom.errors import LandloomError, OptionError, ProjectError, TableError, VectorError
from landloom.geodata.legends import read_legend
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.imagery.names import band_key
from landloom.manifold.encoders import encoder_type
from landloom.manifold.known_labels import PatchList
from landloom.manifold.patches import Patches, PicturePatches, ScenePatches, open_patches
from landloom.manifold.patches.base import MAX_PATCHES
from landloom.manifold.patches.opening import Kind
from landloom.manifold.vectors import SUFFIXES, Vectors, read_vectors
from landloom.project import tables
from landloom.project.additions import Added, Addition, Origin
from landloom.project.classes import free_name, tidy_name
from landloom.project.datasets import Dataset
from landloom.project.display import fit_stretch, write_copy
from landloom.project.importing import read_known, store_known
from landloom.project.sources import Recipe, open_scene, spell_reading, spellings
from landloom.workflows.embedding import Embedding

if TYPE_CHECKING:
    from landloom.project.project import Project

_DERIVED = ("features", "dem", "rasters")


def _suits(dataset: Dataset, patches: Patches, how: Addition) -> bool:
    known = dataset.sources[0].recipe
    if how.vectors or not known.encoder or how.encoder not in (None, known.encoder):
        return False
    cut_to_fit = isinstance(patches, ScenePatches) and how.size is None
    same_bands = [*map(band_key, known.bands)] == [*map(band_key, patches.bands)]
    return (
        same_bands
        and known.dtype == str(patches.dtype)
        and (cut_to_fit or known.side == patches.side)
    )


def _open(
    project: "Project", paths: Sequence[StrPath], how: Addition, origin: Origin
) -> tuple[Patches | None, Dataset | None]:
    """Return the patches, unless there are only vectors, and the dataset that they join."""
    datasets = project.datasets()
    dataset = next((d for d in datasets if d.name == how.dataset), None)
    if Path(paths[0]).suffix.lower() in SUFFIXES:
        if paths[1:] or how.encoder or how.vectors:
            raise OptionError("A file of vectors is added alone. With imagery, it is --vectors.")
        return None, dataset
    is_plain = not origin.reading and origin.scene is None
    source = (
        paths
        if is_plain
        else open_scene(paths, {"bands": how.bands} | origin.reading, origin.scene)
    )
    patches = open_patches(source, size=how.size, kind=how.kind, bands=how.bands, rgb=how.rgb)
    if not how.dataset:
        dataset = next((d for d in reversed(datasets) if _suits(d, patches, how)), None)
    if dataset and isinstance(patches, ScenePatches) and how.size is None:
        patches = ScenePatches(patches.image, dataset.sources[0].recipe.side or patches.side)
        patches.set_rgb(how.rgb)
    return patches, dataset


def _recipe(
    project: "Project",
    patches: Patches | None,
    paths: Sequence[StrPath],
    how: Addition,
    origin: Origin,
) -> Recipe:
    folder = f"sources/{secrets.token_hex(6)}"
    image = patches.image if isinstance(patches, ScenePatches) else None
    # Later files in a folder are no bands. But a product, a mask or a choice needs the rest.
    if image and not (image.product.source or image.clouds or how.bands or origin != Origin()):
        paths = list(dict.fromkeys(image.paths))
    stored = [spellings(os.fspath(path), project.folder) for path in paths]
    if not patches:
        return Recipe("vectors", folder, stored)
    kind: Kind = "pictures" if isinstance(patches, PicturePatches) else "scene"
    return Recipe(
        kind,
        folder,
        stored,
        how.bands,
        patches.bands,
        patches.colours.rgb,
        patches.side,
        str(patches.dtype),
        reading=spell_reading(origin.reading, project.folder),
        scene=origin.scene,
    )


def _check_fits(dataset: Dataset, recipe: Recipe, how: Addition) -> None:
    for source in dataset.sources:
        wholes = [[names[-1] for names in one.paths] for one in (source.recipe, recipe)]
        scenes = {source.recipe.scene, recipe.scene} - {None}
        if wholes[0] == wholes[1] and len(scenes) < 2:
            raise ProjectError(
                f"'{source.name}' is in the dataset '{dataset.name}' already. "
                "To add it again with other settings, name a new --dataset."
            )
    known = dataset.sources[0].recipe.encoder
    if how.encoder and encoder_type(str(how.encoder)).name != known:
        raise OptionError(
            f"'{dataset.name}' has the encoder {known or 'of another program'}. "
            f"Name a new --dataset for {how.encoder}."
        )


def _register(
    project: "Project",
    dataset: Dataset | None,
    name: str,
    title: str,
    how: Addition,
    recipe: Recipe,
    count: int,
) -> Added:
    store = project.store
    if dataset:
        added = Added(dataset.name, dataset.id, count)
    else:
        title = free_name(
            tidy_name(how.dataset or title or name, "dataset"), [d.name for d in project.datasets()]
        )
        added = Added(title, store.add(tables.datasets, name=title), count)
        if project.datasets()[1:] and not how.dataset:
            added.notes.append(
                "This is a new dataset: the others differ in bands, size or encoder."
            )
        store.add(tables.branches, dataset_id=added.dataset_id, name=title, base=0, removed=False)
    first = 1 + (store.rows(select(func.max(tables.items.c.id)))[0][0] or 0)
    name = free_name(
        name, [s.name for s in store.where(tables.sources, dataset_id=added.dataset_id)]
    )
    source = store.add(
        tables.sources,
        dataset_id=added.dataset_id,
        name=name,
        first_item=first,
        count=count,
        recipe=asdict(recipe),
    )
    store.add_many(
        tables.items, ["id", "source_id"], list(zip(range(first, first + count), repeat(source)))
    )
    return added


def _bounds(vectors: Vectors) -> list[float] | None:
    if vectors.corners is None:
        return None
    return [
        *np.nanmin(vectors.corners, axis=(0, 1)).tolist(),
        *np.nanmax(vectors.corners, axis=(0, 1)).tolist(),
    ]


def _vectors(
    patches: Patches | None,
    path: StrPath,
    dataset: Dataset | None,
    how: Addition,
    resume_in: Path,
    execution: Execution,
) -> Vectors:
    earlier = dataset.sources[0].vectors() if dataset else None
    if not patches:
        vectors = read_vectors(path)
    elif earlier and not how.vectors:
        model = earlier.settings.get("sha256") and earlier.settings["model"]
        if model and how.encoder and Path(how.encoder).resolve() != Path(model).resolve():
            raise OptionError(f"That dataset was encoded with {model}. Name a new --dataset.")
        vectors = Embedding(like=earlier).run(patches, execution, resume_in)
    else:
        vectors = Embedding(how.encoder, how.vectors, None, how.epochs, how.scaling).run(
            patches, execution, resume_in
        )
    if earlier and dataset:
        same = earlier.arrays.keys() == vectors.arrays.keys() and all(
            np.array_equal(array, vectors.arrays[key]) for key, array in earlier.arrays.items()
        )
        if earlier.values.shape[1] != vectors.values.shape[1] or not same:
            raise VectorError(
                f"These vectors come from another encoder than those of '{dataset.name}'. "
                "Make them with `embed --like`, or name a new --dataset."
            )
        if len(dataset) + len(vectors) > MAX_PATCHES:
            raise ProjectError(f"A dataset holds at most {MAX_PATCHES:,} patches.")
    return vectors


def _check_files(how: Addition) -> None:
    """Say now what would otherwise be found only after the encoding."""
    if how.labels and how.folder_labels:
        raise OptionError("Give --labels or --folder-labels, not both.")
    for name in (how.labels, how.predictions):
        if name and not Path(name).exists():
            raise TableError(f"There is no file {name}.")
    if how.legend:
        read_legend(how.legend)


def _write_files(
    folder: Path, recipe: Recipe, patches: Patches | None, vectors: Vectors, execution: Execution
) -> Recipe:
    vectors.write(folder / "vectors.parquet")
    stretch = fit_stretch(patches, execution) if patches else None
    if isinstance(patches, ScenePatches) and stretch:
        write_copy(patches, stretch, folder, execution)
    return replace(
        recipe, stretch=stretch, bounds=_bounds(vectors), encoder=vectors.settings.get("name", "")
    )


def _list(project: "Project", recipe: Recipe, name: str, reading: dict[str, Any]) -> None:
    """Put a scene in the list of imagery, unless it came from there."""
    paths = [names[-1] for names in recipe.paths]
    if recipe.kind == "scene" and recipe.scene is None and not project.imagery.find(paths):
        stored = {key: value for key, value in reading.items() if key not in _DERIVED}
        project.imagery.record(paths, name, {"bands": recipe.chosen} | stored)


def _add_source(
    project: "Project",
    paths: Sequence[StrPath],
    how: Addition,
    origin: Origin,
    execution: Execution,
) -> Added:
    """Add one scene, folder of pictures or file of vectors: all of it, or nothing."""
    patches, dataset = _open(project, paths, how, origin)
    recipe = _recipe(project, patches, paths, how, origin)
    name = origin.name or (patches.name if patches else Path(paths[0]).stem)
    digest = hashlib.sha256(repr((recipe.paths, recipe.scene)).encode()).hexdigest()[:12]
    folder, resume_in = (
        project.folder / recipe.folder,
        project.folder / f"sources/unfinished-{digest}",
    )
    if dataset:
        _check_fits(dataset, recipe, how)
    with patches or nullcontext(), ExitStack() as undo:
        vectors = _vectors(patches, paths[0], dataset, how, resume_in, execution)
        known = read_known(PatchList(vectors.ids, [name] * len(vectors), vectors.corners), how)
        folder.mkdir(parents=True)
        undo.callback(shutil.rmtree, folder, ignore_errors=True)
        recipe = _write_files(folder, recipe, patches, vectors, execution)
        execution.reach("Saving", 0, 1)
        with project.store.writing():
            added = _register(project, dataset, name, origin.title, how, recipe, len(vectors))
            added.notes[:0] = vectors.notes
            _list(project, recipe, name, origin.reading)
            first = len(project.dataset(added.dataset_id)) - len(vectors)
            store_known(project, added, first, how, known)
        undo.pop_all()
    shutil.rmtree(resume_in, ignore_errors=True)
    return added


def _add_known(project: "Project", how: Addition) -> Added:
    """Add labels or predictions to patches that the project has."""
    if not (how.labels or how.folder_labels or how.predictions):
        raise OptionError("There is nothing to add. Give imagery, --labels or --predictions.")
    dataset = project.find_dataset(how.dataset)
    names = [dataset.sources[place].name for place in dataset.source_of.tolist()]
    known, added = (
        read_known(PatchList(dataset.ids, names, dataset.corners), how),
        Added(dataset.name, dataset.id),
    )
    with project.store.writing():
        store_known(project, added, 0, how, known)
    return added


def add(
    project: "Project",
    paths: Sequence[StrPath],
    how: Addition,
    origin: Origin,
    execution: Execution,
) -> Added:
    """Add one source, several, or none."""
    _check_files(how)
    if not paths:
        return _add_known(project, how)
    apart = how.each or (origin.scene is None and all(Path(path).is_dir() for path in paths))
    if not paths[1:] or not apart:
        return _add_source(project, paths, how, origin, execution)
    if how.labels or how.predictions or how.vectors:
        raise OptionError(
            "With several sources, add labels or predictions afterwards, and vectors one by one."
        )
    total = _add_source(project, paths[:1], how, origin, execution)
    for path in paths[1:]:
        try:
            added = _add_source(
                project, [path], replace(how, dataset=total.dataset), origin, execution
            )
        except LandloomError as error:
            raise type(error)(f"{error} The sources before {path} were added.") from error
        total.patches, total.labels = total.patches + added.patches, total.labels + added.labels
        total.notes += added.notes
    return total
