"""Earlier labels and a model's predictions, for patches of a project."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from landloom.geodata.legends import read_legend
from landloom.manifold.known_labels import Known, PatchList, from_file, from_folders
from landloom.project import tables
from landloom.project.additions import Added, Addition
from landloom.project.history import IMPORTED, NONE, SUGGESTED, Labels

if TYPE_CHECKING:
    from landloom.project.project import Project


def read_known(patches: PatchList, how: Addition) -> tuple[Known | None, Known | None]:
    """Return the labels and the predictions that are to be added."""
    labels = from_file(how.labels, patches, how.column) if how.labels else None
    labels = from_folders(patches.ids) if how.folder_labels else labels
    predictions = (
        from_file(how.predictions, patches, how.column, predicted=True) if how.predictions else None
    )
    legend = read_legend(how.legend) if how.legend else None
    for known in filter(None, (labels, predictions)):
        known.names.update({code: legend.title(code) for code in legend.codes} if legend else {})
    return labels, predictions


def store_known(
    project: "Project",
    added: Added,
    first: int,
    how: Addition,
    known: tuple[Known | None, Known | None],
) -> None:
    """Imported labels go to the dataset's root, and never replace one that a person gave."""
    labels, predictions = known
    if predictions:
        classes, notes = project.classes.ids_for(predictions.labels, predictions.names)
        whole, name = np.pad(classes, (first, 0)).astype("<u2"), Path(how.predictions or "").name
        project.store.add(
            tables.predictions, dataset_id=added.dataset_id, name=name, classes=whole.tobytes()
        )
        added.predictions, added.notes = (
            int(np.count_nonzero(classes)),
            [*added.notes, *predictions.notes, *notes],
        )
    if labels:
        classes, notes = project.classes.ids_for(labels.labels, labels.names)
        history = project.root(added.dataset_id).history
        now = history.state().take(first + np.arange(len(classes)))
        differs = (classes > 0) & (classes != now.classes)
        free = np.isin(now.origins, (NONE, SUGGESTED, IMPORTED))
        rows = np.flatnonzero(differs & free)
        added.labels = history.add(
            "import", first + rows, Labels.of(len(rows), classes[rows], IMPORTED)
        )
        if kept := np.count_nonzero(differs & ~free):
            notes.append(f"Kept {kept:,} of your own labels that the imported ones contradict.")
        added.notes += [*labels.notes, *notes]
