"""What is told of a map of clusters: their sizes, mean values and classes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from landloom.classifiers.clustering.looks import cluster_name
from landloom.classifiers.model import Model
from landloom.legend import Legend

if TYPE_CHECKING:
    from landloom.classifiers.clustering.naming import Naming


@dataclass(frozen=True)
class Cluster:
    """One cluster of a map.

    Attributes:
        cluster: Its number, from 1.
        code: Its value in the map: its number, or its class's code.
        name: Of that code.
        pixels: In the map; None if it was merged with others before they were counted.
        share: Of the mapped pixels; where `pixels` is None, of the sample.
        means: Its centre, by band.
        labelled_pixels: How many fell in it.
        agreement: The share of those that have its class.
    """

    cluster: int
    code: int
    name: str
    pixels: int | None
    share: float | None
    means: dict[str, float]
    labelled_pixels: int = 0
    agreement: float | None = None


@dataclass(frozen=True, repr=False)
class Clustering:
    """A map of clusters, or of the classes that they were given.

    Attributes:
        path: The GeoTIFF.
        clusters: From dark to bright.
        legend: The map's.
        pixels: The number mapped as each code.
        explained: The share of the sample's variance that lies between clusters.
        notes: What was dropped, assumed or left in doubt, in sentences.
        model: What `predict` takes to make the same map; None if a map was only named.
    """

    path: Path
    clusters: list[Cluster]
    legend: Legend
    pixels: dict[int, int]
    explained: float | None
    notes: list[str]
    model: Model | None = None

    def __repr__(self) -> str:
        total = sum(self.pixels.values())
        shares = [f"  {self.legend.title(c)}: {n / total:.1%}" for c, n in self.pixels.items()]
        return "\n".join([f"Map at {self.path}", *shares, *self.notes])

    def to_dict(self) -> dict[str, Any]:
        classes = [
            {"code": code, "name": self.legend.title(code), "pixels": count}
            for code, count in self.pixels.items()
        ]
        clusters = list(map(asdict, self.clusters))
        return {
            "classes": classes,
            "clusters": clusters,
            "explained": self.explained,
            "notes": self.notes,
        }

    def write_table(self, path: Path) -> None:
        """Write a row for each cluster, as CSV that can be filled in and read back as names."""
        import pandas as pd

        from landloom.geodata.tables import write_table

        labelled, rows = any(own.labelled_pixels for own in self.clusters), []
        for own in self.clusters:
            name = "" if own.name == cluster_name(own.cluster) else own.name
            row = {"cluster": own.cluster, "name": name, "pixels": own.pixels, "share": own.share}
            if labelled:
                row |= {"labelled_pixels": own.labelled_pixels, "agreement": own.agreement}
            rows.append(row | {f"mean_{band}": mean for band, mean in own.means.items()})
        write_table(pd.DataFrame(rows).round(5).astype({"pixels": "Int64"}), path)


def summarise(
    path: Path,
    clusters: Legend,
    training: Mapping[str, Any],
    pixels: Mapping[int, int],
    naming: "Naming | None",
    merged: Mapping[int, int] | None = None,
) -> Clustering:
    """Describe a map from the `pixels` of each cluster, or else those of each `merged` class."""
    legend, means = (
        naming.legend if naming else clusters,
        dict(enumerate(training.get("means", ()), 1)),
    )
    sampled = dict(enumerate(training.get("pixels", ()), 1))
    weights, totals, rows = pixels or sampled, Counter(merged), []
    for number in clusters.codes:
        code = naming.classes[number] if naming else number
        votes = naming.votes[number] if naming else Counter()
        totals[code] += pixels.get(number, 0)
        share = weights[number] / max(sum(weights.values()), 1) if weights else None
        agreement = votes[code] / votes.total() if votes else None
        facts = pixels.get(number), share, means.get(number, {}), votes.total(), agreement
        rows.append(Cluster(number, code, legend.title(code), *facts))
    notes = naming.notes if naming else []
    return Clustering(
        path, rows, legend, dict(sorted(totals.items())), training.get("explained"), notes
    )
