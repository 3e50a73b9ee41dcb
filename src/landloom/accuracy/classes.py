"""Matching the classes of a map and its reference, through their legends or a crosswalk."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from landloom.errors import LegendError, listing
from landloom.geodata.class_column import Label
from landloom.geodata.tables import label_key
from landloom.legend import LandClass, Legend


@dataclass
class Classes:
    """The classes of an assessment, and the way from either side's labels to them.

    Attributes:
        legend: The map's, and any classes that only the reference or another map has.
        mapped: The codes that occur in the map.
        level: The level of the legend to work at, if not the map's own.
        notes: What was assumed.
    """

    legend: Legend
    mapped: Collection[int]
    level: int | None = None
    notes: list[str] = field(default_factory=list)
    _joined: dict[int, int] = field(default_factory=dict)
    _crossed: dict[str, int] = field(default_factory=dict)

    def cross(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Apply a crosswalk. Map classes that share a reference class become one class."""
        for own, other in pairs:
            code = self.of_map(self.legend.code_of(own), roll=False)
            first = self.of_map(self._crossed.setdefault(label_key(other), code), roll=False)
            if first != code:
                self._joined[code] = first
                renamed = LandClass(
                    first, other, self.legend[first].colour, self.legend[first].parent
                )
                with suppress(LegendError):  # the name may be taken, and the old one will do
                    self.legend = Legend(renamed if e.code == first else e for e in self.legend)

    def of_map(self, code: int, *, roll: bool = True) -> int:
        """Return the class that one of the map's codes is assessed as."""
        while code in self._joined:
            code = self._joined[code]
        return self.legend.roll_up(code, self.level) if roll and self.level else code

    def _find(self, label: Label, name: str | None) -> int | None:
        for key in (label_key(label), label_key(name or label)):
            if key in self._crossed:
                return self._crossed[key]
        is_named = any(entry.name != str(entry.code) for entry in self.legend)
        try:
            code = self.legend.code_of(name if name and is_named else label)
        except LegendError as error:
            if "ambiguous" in str(error):
                raise
            return None
        # A reference finer than the map counts as the mapped class that it belongs to.
        line = [entry.code for entry in self.legend.lineage(code) if entry.code in self.mapped]
        return line[-1] if line else code

    def of_others(
        self, labels: Iterable[Label], names: Mapping[int, str], side: str
    ) -> dict[Label, int]:
        """Return the class of each label of the reference, or of another map; add unknown ones."""
        named = {label: names.get(label) if isinstance(label, int) else None for label in labels}
        found = {label: self._find(label, name) for label, name in named.items()}
        strangers = [label for label, code in found.items() if code is None]
        if found and len(strangers) == len(found):
            raise LegendError(
                f"No class of {side} ({listing(named[s] or s for s in strangers)}) is among the "
                f"map's ({listing(self.legend.title(code) for code in self.mapped)}). Name "
                "the map's classes with --legend, or pair them in a --crosswalk table."
            )
        added = {label: self._add(label, named[label]) for label in strangers}
        if added:
            extra = listing(dict.fromkeys(map(self.legend.title, added.values())))
            self.notes.append(
                f"The map's legend lacks {extra}, from {side}, so the map never matches there. "
                "If that is a spelling or another name, correct it or use --crosswalk."
            )
        codes = {
            label: self.of_map(added[label] if code is None else code)
            for label, code in found.items()
        }
        self._refuse_coarser(set(codes.values()), side)
        return codes

    def _add(self, label: Label, name: str | None) -> int:
        if (known := self._find(label, name)) is not None:  # another spelling came first
            return known
        free = isinstance(label, int) and label not in self.legend
        code = int(label) if free else max(self.legend.codes) + 1
        self.legend = Legend([*self.legend, LandClass(code, name or str(label))])
        return code

    def _refuse_coarser(self, codes: set[int], side: str) -> None:
        mapped = {self.of_map(code) for code in self.mapped}
        parents = {entry.code for code in mapped for entry in self.legend.lineage(code)[:-1]}
        if coarse := sorted(codes & parents - mapped):
            raise LegendError(
                f"{listing(map(self.legend.title, coarse))} in {side} is broader than the map's "
                f"classes. Label more finely, or add --level {min(map(self.legend.level, coarse))}."
            )
