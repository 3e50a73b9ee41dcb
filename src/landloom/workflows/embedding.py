"""`embed`: a vector for each patch of a scene, or each picture in a folder."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from landloom.errors import OptionError, OutputError, VectorError, counted, listing
from landloom.geodata.grid import overlap
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.imagery import ImageSource, open_image
from landloom.manifold.encoders import DEFAULT
from landloom.manifold.encoders.base import Request
from landloom.manifold.encoding import encode_all
from landloom.manifold.matching import match_ids
from landloom.manifold.patches import Patches, PicturePatches, ScenePatches, open_patches
from landloom.manifold.patches.opening import Kind
from landloom.manifold.vectors import SUFFIXES, Vectors, numbered, read_vectors
from landloom.workflows.progress import running


@dataclass(frozen=True)
class Embedding:
    """How patches get their vectors. `embed` describes the fields."""

    encoder: str | None = None
    vectors: StrPath | None = None
    like: Vectors | StrPath | None = None
    epochs: int = 30
    scaling: str = "unit"

    def __post_init__(self) -> None:
        if sum(choice is not None for choice in (self.encoder, self.vectors, self.like)) > 1:
            raise OptionError("Give only one of --encoder, --vectors and --like.")

    def run(self, patches: Patches, execution: Execution, resume_in: Path | None) -> Vectors:
        if self.vectors and Path(self.vectors).suffix.lower() in SUFFIXES:
            return _joined_to(patches, Path(self.vectors), execution)
        if self.vectors:
            with _on_grid_of(patches, self.vectors) as embedded:
                means = encode_all(embedded, Request("mean"), execution, resume_in)
                return replace(means, tints=None)
        if self.like is not None:
            earlier = self.like if isinstance(self.like, Vectors) else read_vectors(self.like)
            return encode_all(patches, earlier.encoder(), execution, resume_in)
        request = Request(str(self.encoder or DEFAULT), self.epochs, self.scaling)
        return encode_all(patches, request, execution, resume_in)


def _on_grid_of(patches: Patches, raster: StrPath) -> ScenePatches:
    if not isinstance(patches, ScenePatches):
        raise OptionError(f"A raster of embeddings goes with a scene; {patches.name} is pictures.")
    image, grid = open_image(raster), patches.image.grid
    if not overlap(grid.window_around(image.grid.bounds(grid.crs)), grid.window):
        raise VectorError(
            f"{raster} lies at {image.grid.describe_place()}, but {patches.name} at "
            f"{grid.describe_place()}."
        )
    return ScenePatches(replace(image, grid=grid), patches.side)


def _joined_to(patches: Patches, path: Path, execution: Execution) -> Vectors:
    """Give ready vectors to the patches that can be read: by id or, if there are none, in order."""
    given = read_vectors(path)
    found = encode_all(patches, Request("mean"), execution)
    if given.ids == numbered(len(given)):
        listed = list(patches.ids) if isinstance(patches, PicturePatches) else []
        fitting = (ids for ids in (listed, found.ids) if len(ids) == len(given))
        given = replace(given, ids=next(fitting, given.ids))
    rows = match_ids(found.ids, given.ids)
    if not (kept := [index for index, row in enumerate(rows) if row >= 0]):
        raise VectorError(
            f"The {len(given):,} vectors of {path} ({listing(given.ids, 2)}) match the "
            f"{len(found):,} patches ({listing(found.ids, 2)}) neither by id nor in number."
        )
    notes = list(found.notes)
    if lacking := [name for name, row in zip(found.ids, rows, strict=True) if row < 0]:
        notes.append(
            f"Left out {counted(len(lacking), 'patch')} with no vector: {listing(lacking)}."
        )
    values, settings, arrays = given.values[rows[kept]], given.settings, given.arrays
    return replace(found.take(kept), values=values, settings=settings, arrays=arrays, notes=notes)


def embed(
    source: ImageSource | Patches,
    output: StrPath | None = None,
    *,
    encoder: str | None = None,
    vectors: StrPath | None = None,
    like: Vectors | StrPath | None = None,
    size: int | None = None,
    kind: Kind | None = None,
    bands: Sequence[str] | None = None,
    rgb: Sequence[str | int] | None = None,
    epochs: int = 30,
    scaling: str = "unit",
    overwrite: bool = False,
    execution: Execution | None = None,
    **reading: Any,
) -> Vectors:
    """Give each patch a vector. Run again after an interruption, it goes on where it stopped.

    Args:
        source: A scene, as `open_image` takes it, or a folder of pictures or small GeoTIFFs.
        output: The Parquet file to write, if any.
        encoder: 'resnet' (the default), 'filters', 'autoencoder', 'mean', or an ONNX file.
        vectors: Take ready vectors instead: Parquet, NumPy, or a raster of embeddings.
        like: Earlier vectors. Their fitted encoder is used, so that the two can be compared.
        size: The width of a scene's patches in pixels; 64 by default.
        kind: 'scene' or 'pictures', if a folder is taken for the wrong one.
        bands: Use only these.
        rgb: The bands that are red, green and blue, if their names do not say.
        epochs: The most that the autoencoder trains for.
        scaling: What an ONNX model gets: 'unit' (0 to 1), 'imagenet' or 'raw'.
        overwrite: Replace an existing file.
        execution: Workers, progress and cancelling.
        **reading: The options of `open_image`, such as `features`. With `like`, the features are
            the earlier ones.
    """
    embedding, path = (
        Embedding(encoder, vectors, like, epochs, scaling),
        Path(output) if output else None,
    )
    if path and path.suffix.lower() not in (".parquet", ".pq"):
        raise OutputError(f"{output} will be a Parquet file. End its name with .parquet.")
    resume_in = path.with_name(f".{path.name}.unfinished") if path else None
    with (
        running(execution) as execution,
        Outputs(overwrite=overwrite, inputs=[vectors, like]) as outputs,
    ):
        staged = outputs.claim_optional(path)
        earlier = like if like is None or isinstance(like, Vectors) else read_vectors(like)
        reading |= earlier.settings.get("reading", {}) if earlier else {}
        if reading and not isinstance(source, Patches):
            source, bands = open_image(source, bands=bands, **reading), None
        with open_patches(source, size=size, kind=kind, bands=bands, rgb=rgb) as patches:
            result = replace(embedding, like=earlier).run(patches, execution, resume_in)
        if isinstance(patches, ScenePatches) and patches.image.features:
            result = replace(result, settings=result.settings | {"reading": patches.image.recipe})
        if staged:
            result.write(staged)
    if resume_in:
        shutil.rmtree(resume_in, ignore_errors=True)
    return result
