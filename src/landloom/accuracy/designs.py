"""Working out how reference points were drawn, and which of them an estimate may use."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landloom.accuracy.estimators import Design, Floats
from landloom.accuracy.reference import Reference, numbers
from landloom.accuracy.strata import stratum_of_part
from landloom.errors import TableError, counted, listing


@dataclass(frozen=True)
class Scheme:
    """A probability sample as it was planned.

    Attributes:
        kind: 'stratified', 'simple-random', 'systematic' or 'weighted'.
        names: Of the strata.
        stratum: Each point's.
        hectares: Each stratum's area.
        pixels: Each stratum's pixels, or infinity where they are not known.
        planned: Each stratum's points, even those whose rows are gone.
        weights: Each point's weight against the others of its stratum.
        rank: Each point's place in its stratum's order, where that was random.
        classes: Each stratum's one class in the map that it was drawn from, or NaN.
    """

    kind: str
    names: list[str]
    stratum: NDArray[np.intp]
    hectares: Floats
    pixels: Floats
    planned: Floats
    weights: Floats
    rank: Floats | None = None
    classes: Floats | None = None

    @classmethod
    def stated(
        cls,
        kind: str,
        names: list[str],
        stratum: Any,
        hectares: Any,
        pixels: Any = np.inf,
        weights: Any = 1.0,
        classes: Any = None,
    ) -> "Scheme":
        """Return a design that the user vouches for."""
        planned = np.bincount(stratum, minlength=len(names)).astype(float)
        each = np.zeros(len(names))
        return cls(
            kind,
            names,
            stratum,
            hectares + each,
            pixels + each,
            planned,
            weights + np.zeros(len(stratum)),
            None,
            classes,
        )

    @classmethod
    def recorded(cls, reference: Reference) -> "Scheme":
        """Return the design that one of Landloom's samples carries."""
        table = reference.features.attributes
        name = reference.features.name
        recipe = reference.recipe
        assert recipe is not None
        stratum, names = pd.factorize(table["stratum"].astype(str), sort=True)
        first = np.unique(stratum, return_index=True)[1]
        if len(names) != recipe.strata:
            raise TableError(
                f"The sample {name} was drawn in {recipe.strata} strata, but now has {len(names)}. "
                "Keep every row, and leave the reference empty where there is none yet."
            )
        columns = ("st_area_ha", "st_pixels", "st_points", "weight_ha", "st_rank", "st_class")
        hectares, pixels, planned, weights, rank, classes = (
            numbers(table, c, name) for c in columns
        )
        if (
            not np.isclose(hectares[first].sum(), recipe.hectares, rtol=1e-3)
            or not (weights * rank * planned * pixels > 0).all()
        ):
            raise TableError(f"The design's columns in {name} have been changed. Restore them.")
        return cls(
            recipe.kind,
            list(names),
            stratum,
            hectares[first],
            pixels[first],
            planned[first],
            weights,
            rank,
            classes[first],
        )


@dataclass
class Usable:
    """The part of a sample that can be estimated from.

    Attributes:
        rows: The points used.
        design: Theirs; None if a stratum has none.
        group: Each planned stratum's stratum in that design.
        provisional: Whether labelling is unfinished.
        notes: What was left out or assumed.
    """

    rows: NDArray[np.bool_]
    design: Design | None = None
    group: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    provisional: bool = False
    notes: list[str] = field(default_factory=list)


def _finished_prefix(scheme: Scheme, seen: NDArray[np.bool_], labelled: NDArray[np.bool_]) -> Any:
    """Someone who skips points skips the hard ones, so answers after a gap are not a sample."""
    assert scheme.rank is not None
    rows = np.zeros(len(seen), bool)
    for index in range(len(scheme.names)):
        own = np.flatnonzero((scheme.stratum == index) & seen)
        own = own[np.argsort(scheme.rank[own])]
        rows[own[scheme.rank[own] == np.arange(len(own)) + 1]] = True
    return rows & labelled


def _groups(scheme: Scheme, counts: NDArray[Any]) -> NDArray[np.intp]:
    """Join parts of a stratum to their neighbours until each group has two points."""
    group = np.arange(len(counts))
    parents = np.array([stratum_of_part(name) for name in scheme.names])
    for parent in np.unique(parents) if scheme.rank is not None else ():
        parts = sorted(
            np.flatnonzero(parents == parent), key=lambda i: (len(scheme.names[i]), scheme.names[i])
        )
        held, leader, previous = 0, parts[0], parts[0]
        for part in parts:
            if held >= 2:
                held, leader, previous = 0, part, leader
            group[part], held = leader, held + counts[part]
        if held < 2:
            group[group == leader] = previous
    return np.unique(group, return_inverse=True)[1]


def usable_points(scheme: Scheme, seen: NDArray[np.bool_], labelled: NDArray[np.bool_]) -> Usable:
    """Choose the points to estimate from, and weight them up to their strata."""
    strata, waiting = len(scheme.names), int(scheme.planned.sum() - seen.sum())
    result = Usable(labelled, provisional=scheme.rank is not None and waiting > 0)
    if result.provisional:
        prefix = _finished_prefix(scheme, seen, labelled)
        parents = pd.factorize(np.array([stratum_of_part(name) for name in scheme.names]))[0]
        stalled = np.bincount(parents[scheme.stratum], prefix)[parents[scheme.stratum]] < 2
        result.rows = prefix | (labelled & stalled)
        result.notes.append(
            f"Provisional: {waiting:,} of {scheme.planned.sum():,.0f} points are not labelled yet. "
            "Finish them all, since stopping when an interval looks narrow biases it."
        )
        if skipped := int((labelled & ~result.rows).sum()):
            result.notes.append(
                f"Left out {counted(skipped, 'labelled point')} that follow a gap in their "
                "stratum. Label in the order of the ids, and write 'cannot tell' where that is so."
            )
        if (result.rows & ~prefix).any():
            result.notes.append("Some strata have only answers that follow a gap; those were used.")
    stratum = scheme.stratum[result.rows]
    result.group = _groups(scheme, np.bincount(stratum, minlength=strata))
    sizes = np.bincount(result.group[stratum], minlength=result.group.max() + 1)
    if (empty := sizes[result.group] == 0).any():
        names = dict.fromkeys(stratum_of_part(name) for name in np.array(scheme.names)[empty])
        result.notes.append(
            f"No point is labelled in the stratum {listing(names)}, so there are only plain "
            "counts, with no area or interval. Label some there, or merge it with another stratum."
        )
        return result
    weights = scheme.weights[result.rows]
    weights = weights * scheme.hectares[stratum] / np.bincount(stratum, weights)[stratum]
    group = result.group[stratum]
    weights *= (np.bincount(result.group, scheme.hectares) / np.bincount(group, weights))[group]
    sampled = (sizes / np.bincount(result.group, scheme.pixels)).clip(max=1)
    result.design = Design(group, weights, np.ones(len(group)), sampled)
    if (lone := ((sizes == 1) & (sampled < 1))[result.group]).any():
        result.notes.append(lone_note(np.array(scheme.names)[lone]))
    return result


def lone_note(names: Any) -> str:
    """Say what is done about strata with a single point."""
    return (
        f"The stratum {listing(names)} has one point, so its variance cannot be estimated and is "
        "taken at its largest. Add points there, or merge it with another stratum."
    )
