"""The result of comparing methods, as Python, a summary and a report give it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from landloom.classifiers.league import Standing
from landloom.classifiers.suspects import Suspect
from landloom.classifiers.trials import Split


@dataclass(frozen=True, repr=False)
class Comparison:
    """None of these figures is a design-based estimate of a map's accuracy.

    Attributes:
        standings: The league table, from the best down to the methods that could not run.
        suspects: The labels that look wrong, the surest first.
        judges: The methods that found them.
        split: The pixels and their folds.
        grouped_by: What was kept whole for the suspects, and for each `grouped_accuracy`.
        feature_unit: What a suspect's `feature` counts: 'feature' or 'line'.
        labels: The name of their file.
        bands: Those that were classified.
        notes: What was dropped or assumed.
    """

    standings: list[Standing]
    suspects: list[Suspect]
    judges: list[str]
    split: Split
    grouped_by: str
    feature_unit: str | None
    labels: str | None
    bands: list[str]
    notes: list[str]

    @property
    def best(self) -> str:
        """The name of the most accurate method."""
        return self.standings[0].method

    def __getitem__(self, method: str) -> Standing:
        return {row.method: row for row in self.standings}[method]

    def __repr__(self) -> str:
        return self.table().to_string(float_format="{:.3f}".format)

    def table(self) -> pd.DataFrame:
        """Return the main figures, with a row for each method."""
        plain = ("gap", "training_seconds", "pixels_per_second", "level_with_best", "reason")
        rows = {
            row.method: (row.accuracy._asdict() if row.accuracy else {})
            | {key: getattr(row, key) for key in plain}
            for row in self.standings
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename(columns={"estimate": "accuracy"})

    def to_dict(self) -> dict[str, Any]:
        """Return plain values, for JSON."""
        split, codes = self.split, self.split.data.codes
        classes = [
            {
                "code": code,
                "name": split.data.legend.title(code),
                "pixels": int(np.sum(codes == code)),
                "groups": len(np.unique(split.groups[codes == code])),
                "tested": bool(split.tested[codes == code].any()),
            }
            for code in np.unique(codes).tolist()
        ]
        return {
            "design_based": False,
            "held_out_by": split.unit,
            "block_metres": split.block_metres,
            "grouped_by": self.grouped_by,
            "folds": len(np.unique(split.folds[split.tested])),
            "groups": len(np.unique(split.groups[split.tested])),
            "pixels": int(split.tested.sum()),
            "bands": self.bands,
            "classes": classes,
            "best": self.best,
            "methods": [row.to_dict() for row in self.standings],
            "judges": self.judges,
            "feature_unit": self.feature_unit,
            "suspects": [suspect._asdict() for suspect in self.suspects],
            "notes": self.notes,
        }
