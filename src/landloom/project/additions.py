"""What can be added to a project, and what came of it."""

from dataclasses import dataclass, field
from typing import Any

from landloom.errors import counted, listing
from landloom.manifold.patches.opening import Kind


@dataclass(frozen=True)
class Addition:
    """What to add, and how. Fields that `embed` has too mean the same.

    Attributes:
        dataset: The dataset to join, or to make. By default, the latest with the same bands and
            size of patch unless another encoder is asked for, and otherwise a new one.
        each: Every path is a source of its own, and not a part of one scene.
        labels: Earlier labels: a table of ids, or shapes or a map.
        folder_labels: Take each picture's class from the name of its folder.
        predictions: A model's classes, in the same forms as `labels`.
        column: Of the classes in those files.
        legend: The names of their codes.
    """

    dataset: str | None = None
    each: bool = False
    encoder: str | None = None
    vectors: str | None = None
    size: int | None = None
    kind: Kind | None = None
    bands: list[str] | None = None
    rgb: list[str] | None = None
    epochs: int = 30
    scaling: str = "unit"
    labels: str | None = None
    folder_labels: bool = False
    predictions: str | None = None
    column: str | None = None
    legend: str | None = None


@dataclass(frozen=True)
class Origin:
    """How a scene is read from its paths.

    Attributes:
        reading: Options of `open_image`.
        scene: Which one of a series, as `Recipe` has it.
        name: What to call it.
        title: What to call a dataset that it starts, which other dates may join.
    """

    reading: dict[str, Any] = field(default_factory=dict)
    scene: str | None = None
    name: str = ""
    title: str = ""


@dataclass
class Added:
    """The dataset that was added to, and the numbers of new patches, labels and predictions."""

    dataset: str
    dataset_id: int
    patches: int = 0
    labels: int = 0
    predictions: int = 0
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        counts = {"patch": self.patches, "label": self.labels, "prediction": self.predictions}
        parts = listing(counted(count, noun) for noun, count in counts.items() if count)
        return f"Added {parts or 'nothing new'} to '{self.dataset}'."
