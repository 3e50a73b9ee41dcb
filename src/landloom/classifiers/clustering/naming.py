"""Turning clusters into classes, by a table of names and by the labels that fall in them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.clustering.merged import Merged
from landloom.classifiers.clustering.name_tables import Name
from landloom.classifiers.model import Model
from landloom.errors import LegendError, TableError, listing
from landloom.geodata.tables import label_key
from landloom.legend import LandClass, Legend

MIXED = 0.75
"""A cluster is mixed if its commonest label has less than this share of its labelled pixels."""


class Labelled(NamedTuple):
    """Labelled pixels: each one's cluster and class, and the classes."""

    clusters: NDArray[Any]
    codes: NDArray[Any]
    legend: Legend


@dataclass(frozen=True)
class Naming:
    """The class of each cluster.

    Attributes:
        legend: The classes, and after them any clusters that got no name.
        classes: The code in it for each cluster.
        votes: For each cluster, its labelled pixels by code.
        notes: Which clusters got no name or are mixed, in sentences.
    """

    legend: Legend
    classes: dict[int, int]
    votes: dict[int, Counter[int]]
    notes: list[str]

    @property
    def codes(self) -> list[int]:
        """Those that the map can hold."""
        return sorted(set(self.classes.values()))

    def applied_to(self, model: Model) -> Model:
        """Return the model that maps the classes in place of the clusters."""
        owners = np.searchsorted(self.codes, [self.classes[code] for code in model.codes])
        sizes = np.bincount(owners, model.training["pixels"]).astype(int).tolist()
        return replace(
            model,
            rule=Merged(model.rule, owners.astype(np.uint16)),
            legend=self.legend,
            codes=tuple(self.codes),
            training=model.training | {"pixels": sizes},
        )


def _new_classes(rows: Iterable[Name], taken: Iterable[int]) -> dict[str, LandClass]:
    """Make a class of each name. Those with no code get the next ones, alphabetically."""
    groups = defaultdict(list)
    for row in rows:
        groups[label_key(row.name)].append(row)
    classes, top = {}, max([0, *taken, *(row.code or 0 for g in groups.values() for row in g)])
    for key in sorted(groups, key=lambda key: unicodedata.normalize("NFD", key)):
        name, codes = groups[key][0].name, {row.code for row in groups[key] if row.code is not None}
        if len(codes) > 1:
            raise TableError(f"'{name}' has the codes {listing(sorted(codes))}. Give it one.")
        top += not codes
        colour = next((row.colour for row in groups[key] if row.colour), "")
        classes[key] = LandClass(codes.pop() if codes else top, name, colour)
    return classes


def _by_table(
    names: Mapping[int, Name], known: Legend | None, *, closed: bool
) -> tuple[list[LandClass], dict[int, int]]:
    """Return the classes, and the named clusters' codes. A `closed` legend takes no new class."""
    codes = {}
    if known:
        for cluster, row in names.items():
            try:
                codes[cluster] = known.code_of(row.name)
            except LegendError as error:
                if closed:
                    raise LegendError(f"{row.place}: {error}") from error
    rest = [row for cluster, row in names.items() if cluster not in codes]
    new = _new_classes(rest, known.codes if known else ())
    codes |= {row.cluster: new[label_key(row.name)].code for row in rest}
    return [*(known or ()), *sorted(new.values(), key=lambda entry: entry.code)], codes


def _these(clusters: list[Any], one: str, several: str) -> str:
    if len(clusters) == 1:
        return f"Cluster {clusters[0]} {one}"
    return f"Clusters {listing(clusters, 30)} {several}"


def _doubts(votes: Mapping[int, Counter[int]], legend: Legend) -> list[str]:
    mixed = []
    for cluster, counts in votes.items():
        if max(counts.values()) < MIXED * counts.total():
            shares = (
                f"'{legend.title(c)}' {n / counts.total():.0%}" for c, n in counts.most_common(2)
            )
            mixed.append(f"{cluster} ({listing(shares)})")
    remedy = "More clusters, or more features, may part their classes."
    return [f"{_these(mixed, 'is', 'are')} mixed. {remedy}"] if mixed else []


def other_run(names: Mapping[int, Name], means: Sequence[Mapping[str, float]]) -> list[str]:
    """Return a warning if the means in a table are not those of the clusters that it names."""
    spans = {band: np.ptp([own[band] for own in means]) for band in (means[0] if means else ())}
    unlike = []
    for cluster, row in sorted(names.items()):
        shared = row.means.keys() & spans
        off = sum(abs(row.means[b] - means[cluster - 1][b]) > spans[b] / 50 for b in shared)
        unlike += [cluster] * bool(2 * off > len(shared))
    if not unlike:
        return []
    return [
        f"{_these(unlike, 'has', 'have')} other means than in the table, so the names may be "
        "wrong. If the table is of another run, name that run's map."
    ]


def name_each(
    clusters: Legend, names: Mapping[int, Name], labelled: Labelled | None, legend: Legend | None
) -> Naming:
    """Give each cluster its name in the table, or else its commonest label, or else its number."""
    if stray := next((row for row in names.values() if row.cluster not in clusters), None):
        raise TableError(
            f"{stray.place} names cluster {stray.cluster}, but they run from 1 to {len(clusters)}. "
            "Is the table of another run?"
        )
    votes = {cluster: Counter[int]() for cluster in clusters.codes}
    if labelled:
        for cluster, own in votes.items():  # sorted, so that a tie goes to the lowest code
            own.update(np.sort(labelled.codes[labelled.clusters == cluster]).tolist())
    entries, codes = _by_table(names, labelled.legend if labelled else legend, closed=bool(legend))
    voted = {cluster: own for cluster, own in votes.items() if own and cluster not in codes}
    codes |= {cluster: own.most_common(1)[0][0] for cluster, own in voted.items()}
    # So that the number still shows in the code: cluster 7 becomes 107.
    base = 10 ** len(str(max([99, *(entry.code for entry in entries)])))
    left = [entry for entry in clusters if entry.code not in codes]
    named = Legend([*entries, *(replace(entry, code=base + entry.code) for entry in left)])
    notes = _doubts(voted, named)
    if left:
        lacks = _these([entry.code for entry in left], "has", "have")
        kept = listing((base + entry.code for entry in left), 30)
        notes.append(f"{lacks} no {'label' if labelled else 'name'}: kept unnamed, as code {kept}.")
    if lost := sorted({code for own in votes.values() for code in own} - set(codes.values())):
        notes.append(f"No cluster became {listing(map(named.title, lost))}, so the map lacks that.")
    return Naming(named, {c: codes.get(c, base + c) for c in clusters.codes}, votes, notes)
