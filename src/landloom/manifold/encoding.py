"""Running an encoder over all patches, so that an interrupted run goes on where it stopped."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from landloom import __version__
from landloom.errors import CancelledError, LandloomError, VectorError, counted, listing
from landloom.geodata.windows import Execution, Plan, map_windows
from landloom.manifold.encoders import encoder_type
from landloom.manifold.encoders.base import Encoder, Request
from landloom.manifold.patches import Chip, Patches
from landloom.manifold.threads import one_blas_thread
from landloom.manifold.vectors import Vectors, read_vectors

SAVE_SECONDS = 5.0


def _tint(chip: Chip, rgb: Sequence[int]) -> Any:
    step = max(1, chip.values.shape[1] // 8)
    values = chip.values[:, ::step, ::step] if chip.valid is None else chip.values[:, chip.valid]
    pixels = values.take(rgb, axis=0).reshape(3, -1)
    return pixels.sum(axis=1, dtype=np.float64) / pixels.shape[1]


def _encode_part(patches: Patches, encoder: Encoder, part: Any) -> Vectors:
    found = list(patches.read(part))
    chips = [chip for chip in found if isinstance(chip, Chip)]
    skipped = {fault[0]: str(fault[1]) for fault in found if not isinstance(fault, Chip)}
    batches = (
        chips[start : start + encoder.batch] for start in range(0, len(chips), encoder.batch)
    )
    values = [
        encoder.encode(np.stack([encoder.shape(chip) for chip in batch])) for batch in batches
    ]
    vectors = np.vstack(values) if values else np.empty((0, 0), np.float32)
    tints = np.array([_tint(chip, patches.colours.rgb) for chip in chips], np.float32)
    done = Vectors(
        [chip.id for chip in chips], vectors, patches.corners(chips), skipped=skipped, tints=tints
    )
    finite = np.isfinite(vectors).all(axis=1)
    skipped |= {chips[row].id: "its vector is not finite" for row in np.flatnonzero(~finite)}
    return done if finite.all() else done.take(np.flatnonzero(finite).tolist())


def _joined(parts: Sequence[Vectors]) -> Vectors:
    filled = [part for part in parts if len(part)]
    corners = [part.corners for part in filled if part.corners is not None]
    tints = [part.tints for part in filled if part.tints is not None]
    return Vectors(
        [name for part in filled for name in part.ids],
        np.vstack([part.values for part in filled] or [np.empty((0, 1), np.float32)]),
        np.concatenate(corners) if corners else None,
        tints=np.vstack(tints) if tints else None,
        skipped={name: reason for part in parts for name, reason in part.skipped.items()},
    )


def _fingerprint(patches: Patches, how: Request | Encoder) -> str:
    """Identify a run by its files and settings, so that a changed one starts afresh."""
    settings = asdict(how) if isinstance(how, Request) else how.settings
    facts = [__version__, settings, patches.bands, patches.colours, patches.side]
    digest = hashlib.sha256(json.dumps(facts).encode())
    for array in how.arrays.values() if isinstance(how, Encoder) else ():
        digest.update(array.tobytes())
    for name in [*patches.files(), settings["name"]]:
        digest.update(os.fsencode(name))
        with suppress(OSError):
            status = os.stat(name)  # noqa: PTH116 (a Path for each of a million files is slow)
            digest.update(b"%d %d" % (status.st_size, status.st_mtime_ns))
    return digest.hexdigest()[:16]


class Checkpoints:
    """Finished work, in a folder: the fitted encoder, and the vectors up to some part."""

    def __init__(self, folder: Path | None, fingerprint: str) -> None:
        self._folder, self._stem = folder, fingerprint
        self._saved_at = time.monotonic()

    def load(self) -> tuple[Encoder | None, list[Vectors], int]:
        """Return the encoder, the vectors and the number of parts that they cover."""
        paths = sorted(self._folder.glob(f"{self._stem}-*.parquet")) if self._folder else []
        with suppress(VectorError):  # a damaged checkpoint only costs time
            if saved := [read_vectors(path) for path in paths]:
                return saved[0].encoder(), saved[1:], int(paths[-1].stem.split("-")[1])
        self.clear()
        return None, [], 0

    def save(self, vectors: Vectors, parts: int) -> None:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            vectors.write(draft := self._folder / "draft")
            draft.replace(self._folder / f"{self._stem}-{parts:09}.parquet")
            self._saved_at = time.monotonic()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at >= SAVE_SECONDS

    def clear(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def _finished(whole: Vectors, patches: Patches, encoder: Encoder, notes: list[str]) -> Vectors:
    faults = listing((f"{name} ({reason})" for name, reason in whole.skipped.items()), 20)
    if not len(whole):
        raise VectorError(f"{patches.name} has no patch with any data. {faults}".strip())
    if whole.skipped:
        notes.append(f"Skipped {counted(len(whole.skipped), 'picture')}: {faults}.")
    whole = whole.take(sorted(range(len(whole)), key=whole.ids.__getitem__))
    placed = whole.corners is not None and not np.isnan(whole.corners).all()
    corners, settings = whole.corners if placed else None, encoder.settings
    return replace(whole, corners=corners, settings=settings, arrays=encoder.arrays, notes=notes)


def encode_all(
    patches: Patches, how: Request | Encoder, execution: Execution, resume_in: Path | None = None
) -> Vectors:
    """Return a vector for each patch that has data, in the order of their ids.

    Args:
        patches: The source.
        how: The encoder to fit, or one that is fitted.
        execution: Workers, progress and cancelling.
        resume_in: A folder for checkpoints. The caller removes it once the result is stored.
    """
    if isinstance(how, Encoder):
        how.check(patches)
    checkpoints = Checkpoints(resume_in, _fingerprint(patches, how) if resume_in else "")
    encoder, saved, start = checkpoints.load()
    notes = [*patches.notes, *(["Went on from an interrupted run."] if encoder else [])]
    if not encoder:
        encoder = (
            how if isinstance(how, Encoder) else encoder_type(how.name).fit(patches, how, execution)
        )
        checkpoints.save(
            Vectors([""], np.zeros((1, 1), "f4"), None, encoder.settings, encoder.arrays), 0
        )
    plan, fresh = Plan(patches.parts()[start:], execution.workers), []
    work = partial(_encode_part, patches, encoder)
    try:
        with one_blas_thread(), map_windows(work, plan, execution, stage="Encoding") as results:
            for done, (_, vectors) in enumerate(results, start=start + 1):
                fresh.append(vectors)
                if checkpoints.due and any(map(len, fresh)):
                    saved.append(_joined(fresh))
                    checkpoints.save(saved[-1], done)
                    fresh.clear()
        return _finished(_joined([*saved, *fresh]), patches, encoder, notes)
    except LandloomError as error:
        if not isinstance(error, CancelledError):
            checkpoints.clear()  # mending the input changes the fingerprint anyway
        raise
