"""Patches' vectors, and their file: Parquet with the fitted encoder in its metadata."""

import base64
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import safetensors.numpy
from numpy.typing import NDArray
from pyarrow import parquet

from landloom.errors import VectorError, listing
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import find_column
from landloom.manifold.encoders import encoder_type
from landloom.manifold.encoders.base import Encoder
from landloom.manifold.patches.base import MAX_PATCHES, Corners
from landloom.manifold.space import Floats, checked

FORMAT_VERSION = 1
SUFFIXES = (".parquet", ".pq", ".npy", ".npz")
_RECORD, _ARRAYS = b"landloom", b"landloom.arrays"
_IDS = ("id", "patchid", "path", "filename", "file", "name")
_VECTORS = ("vector", "embedding", "embeddings", "vectors", "features")


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """A vector for each patch. `numpy.asarray` gives them as one array.

    Attributes:
        ids: A picture's path inside its folder, or a scene patch's top row and left column.
        values: (patches, numbers).
        corners: Where the patches lie, if any is known to.
        settings: The encoder's name and settings; empty for vectors made elsewhere.
        arrays: What the encoder learned.
        notes: What was skipped or assumed, in sentences.
        skipped: The reason for each picture that could not be used.
        tints: Each patch's mean red, green and blue, in the values of its imagery.
    """

    ids: list[str]
    values: Floats
    corners: Corners | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    tints: Floats | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Vectors({len(self):,} patches × {self.values.shape[1]})"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def take(self, rows: Sequence[int]) -> Self:
        ids, at = [self.ids[row] for row in rows], np.array(rows, np.intp)
        corners = None if self.corners is None else self.corners[at]
        tints = None if self.tints is None else self.tints[at]
        return replace(self, ids=ids, values=self.values[at], corners=corners, tints=tints)

    def encoder(self) -> Encoder:
        """Return the encoder that made these, to give other patches comparable vectors."""
        if not self.settings:
            raise VectorError(
                "Those vectors were not made by Landloom, so more cannot be made like them. "
                "Give vectors for the new patches too, with --vectors."
            )
        return encoder_type(self.settings["name"])(self.settings, self.arrays)

    def write(self, path: Path) -> None:
        """Write the Parquet file."""
        columns = {"id": pa.array(self.ids, pa.string()), "vector": _lists(self.values)}
        if self.tints is not None:
            columns["tint"] = _lists(self.tints)
        if self.corners is not None:
            lon, lat = self.corners.mean(axis=1).T
            columns |= {"lon": (lon + 180) % 360 - 180, "lat": lat}
            columns["corners"] = _lists(self.corners.reshape(len(self), 8))
        record = {
            "format_version": FORMAT_VERSION,
            "encoder": self.settings,
            "skipped": self.skipped,
        }
        arrays = {
            name: np.ascontiguousarray(array).reshape(array.shape)
            for name, array in self.arrays.items()
        }
        metadata = {
            _RECORD: json.dumps(record),
            _ARRAYS: base64.b64encode(safetensors.numpy.save(arrays)),
        }
        table = pa.table(columns).replace_schema_metadata(metadata)
        with parquet.ParquetWriter(
            path, table.schema, use_dictionary=False, write_statistics=False, store_schema=False
        ) as writer:
            writer.write_table(table, row_group_size=65_536)
            writer.add_key_value_metadata(metadata)


def _lists(values: NDArray[Any]) -> Any:
    return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


def _matrix(file: Any, name: str, dtype: type[np.generic]) -> NDArray[Any]:
    """Read a column of lists batch by batch, which spares two copies of a large one."""
    matrix, done = None, 0
    for batch in file.iter_batches(columns=[name]):
        lengths = np.unique(batch[0].value_lengths().fill_null(0))
        matrix = np.empty((file.metadata.num_rows, lengths[0]), dtype) if matrix is None else matrix
        if lengths.tolist() != [matrix.shape[1]]:
            raise ValueError(f"the lists in '{name}' differ in length")
        values = batch[0].flatten().to_numpy(zero_copy_only=False)
        matrix[done : done + len(batch)] = values.reshape(len(batch), -1)
        done += len(batch)
    if matrix is None:
        raise ValueError("it has no rows")
    return matrix


def _values(file: Any, id_column: str | None) -> NDArray[Any]:
    schema = file.schema_arrow
    lists = [f.name for f in schema if "list" in str(f.type) and f.name not in ("corners", "tint")]
    if name := find_column(lists, _VECTORS) or (lists[0] if len(lists) == 1 else None):
        return _matrix(file, name, np.float32)
    places = {
        id_column,
        *(
            find_column(schema.names, [key])
            for key in ("lon", "lat", "x", "y", "longitude", "latitude")
        ),
    }
    numbers = [f.name for f in schema if pa.types.is_floating(f.type) and f.name not in places]
    if lists or not numbers:
        raise ValueError(f"it needs a column 'vector', and has {listing(schema.names)}")
    return np.column_stack([column.to_numpy() for column in file.read(numbers).columns])


def _from_parquet(path: Path) -> Vectors:
    with parquet.ParquetFile(path) as file:
        metadata, names = file.metadata.metadata or {}, file.schema_arrow.names
        record = json.loads(metadata.get(_RECORD, "{}"))
        if record.get("format_version", 0) > FORMAT_VERSION:
            raise VectorError(f"{path} was made by a newer Landloom. Upgrade to open it.")
        _check_count(path, file.metadata.num_rows)
        id_column = find_column(names, _IDS)
        values = checked(_values(file, id_column))
        ids = (
            file.read([id_column])[0].cast(pa.string()).fill_null("").to_pylist()
            if id_column
            else []
        )
        placed = record and "corners" in names
        corners = _matrix(file, "corners", np.float64).reshape(-1, 4, 2) if placed else None
        tints = _matrix(file, "tint", np.float32) if record and "tint" in names else None
    if len(set(ids)) < len(ids):
        raise ValueError(f"the id '{Counter(ids).most_common(1)[0][0]}' is given more than once")
    arrays = safetensors.numpy.load(base64.b64decode(metadata[_ARRAYS])) if record else {}
    settings, skipped = record.get("encoder", {}), record.get("skipped", {})
    return Vectors(
        ids or numbered(len(values)), values, corners, settings, arrays, [], skipped, tints
    )


def _from_numpy(path: Path) -> Vectors:
    with path.open("rb") as file:
        loaded, ids = np.load(file, allow_pickle=False), []
        if not isinstance(loaded, np.ndarray):
            name = find_column(loaded.files, _VECTORS) or (loaded.files or [""])[0]
            if id_name := find_column(loaded.files, ("ids", *_IDS)):
                ids = loaded[id_name].astype(str).tolist()
            loaded = loaded[name]
    _check_count(path, len(values := checked(loaded)))
    if ids and not len(set(ids)) == len(ids) == len(values):
        raise ValueError(f"it has {len(values):,} vectors but {len(set(ids)):,} different ids")
    return Vectors(ids or numbered(len(values)), values)


def _check_count(path: Path, count: int) -> None:
    if count > MAX_PATCHES:
        raise VectorError(f"{path} holds {count:,} vectors; the limit is {MAX_PATCHES:,}.")


def numbered(count: int) -> list[str]:
    """Return the ids of vectors that have none: their rows, from 0."""
    return list(map(str, range(count)))


def read_vectors(source: StrPath) -> Vectors:
    """Read a file from `embed`, another Parquet file of vectors, or a NumPy file."""
    from zipfile import BadZipFile

    if not (path := Path(source)).is_file():
        raise VectorError(f"There is no file {path}.")
    try:
        return _from_numpy(path) if path.suffix.lower() in (".npy", ".npz") else _from_parquet(path)
    except (ValueError, KeyError, EOFError, OSError, BadZipFile, pa.ArrowException) as error:
        cause = "it holds objects, or is no NumPy file" if "pickle" in str(error) else str(error)
        raise VectorError(f"{path} cannot be read as vectors: {cause.rstrip('.')}.") from error
