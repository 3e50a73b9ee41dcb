"""Classes, their hierarchy, and matching labels to them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from landloom.errors import LegendError, listing
from landloom.legend.colours import customary_colour, free_colour, parse_colour

MAX_CLASSES = 2_000
MAX_DEPTH = 20
MAX_CODE = 2**31 - 2


def name_key(name: str) -> str:
    """Reduce a name to what identifies it: not its case, spacing or final stop."""
    return " ".join(
        unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split()
    ).rstrip(".")


@dataclass(frozen=True)
class LandClass:
    """One class of a legend.

    Attributes:
        code: The class's value in a map. Zero and values above 255 are ordinary.
        name: Unique among the classes that share its parent.
        colour: '#rrggbb'. A legend fills it in where it is empty.
        parent: The code of the broader class, or None at the top level.
        description: A definition for interpreters.
    """

    code: int
    name: str
    colour: str = ""
    parent: int | None = None
    description: str = ""


class Legend:
    """An immutable tree of classes, in the order given. Level 1 is the broadest."""

    def __init__(self, classes: Iterable[LandClass]) -> None:
        self._classes: dict[int, LandClass] = {}
        self._codes_by_name: dict[str, list[int]] = defaultdict(list)
        for entry in classes:
            self._add(entry)
        if not self._classes:
            raise LegendError("The legend has no classes.")
        self._fill_colours()

    def _add(self, entry: LandClass) -> None:
        if len(self) == MAX_CLASSES:
            raise LegendError(f"A legend holds at most {MAX_CLASSES:,} classes.")
        if abs(entry.code) > MAX_CODE:
            raise LegendError(f"Class code {entry.code} is beyond the limit of ±{MAX_CODE:,}.")
        if entry.code in self:
            raise LegendError(
                f"Code {entry.code} is given to both '{self[entry.code].name}' and "
                f"'{entry.name}'. Give each class its own code."
            )
        namesakes = self._codes_by_name[name_key(entry.name)]
        if twins := [code for code in namesakes if self[code].parent == entry.parent]:
            raise LegendError(
                f"'{entry.name}' names both class {twins[0]} and class {entry.code}. "
                "Rename one, or give them different parents."
            )
        namesakes.append(entry.code)
        colour = parse_colour(entry.colour) if entry.colour else ""
        self._classes[entry.code] = replace(entry, colour=colour)

    def _fill_colours(self) -> None:
        taken = dict.fromkeys(entry.colour for entry in self if entry.colour)
        # Parents choose before their children, and customary colours before arbitrary ones.
        for entry in sorted(self, key=lambda e: (self.level(e.code), not customary_colour(e.name))):
            if not entry.colour:
                inherited = None if entry.parent is None else self[entry.parent].colour
                colour = free_colour(taken, like=inherited or customary_colour(entry.name))
                self._classes[entry.code] = replace(entry, colour=colour)
                taken[colour] = None

    @classmethod
    def from_labels(
        cls, labels: Iterable[int | str], names: Mapping[int, str] | None = None
    ) -> Self:
        """Make a flat legend: integers keep their codes, and text gets 1, 2, … alphabetically."""
        distinct = set(labels)
        if all(isinstance(label, int) for label in distinct):
            codes = sorted(map(int, distinct))
            return cls(LandClass(code, (names or {}).get(code, str(code))) for code in codes)
        texts = sorted(map(str, distinct), key=lambda t: unicodedata.normalize("NFD", t.casefold()))
        return cls(LandClass(code, text) for code, text in enumerate(texts, start=1))

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        """Rebuild a legend from `to_records`."""
        return cls(LandClass(**record) for record in records)

    def to_records(self) -> list[dict[str, Any]]:
        """Return the classes as plain dictionaries, fit for JSON or a data frame."""
        return [asdict(entry) for entry in self]

    def __iter__(self) -> Iterator[LandClass]:
        return iter(self._classes.values())

    def __len__(self) -> int:
        return len(self._classes)

    def __contains__(self, code: object) -> bool:
        return code in self._classes

    def __getitem__(self, code: int) -> LandClass:
        if code not in self:
            raise LegendError(f"The legend has no code {code}. It has {listing(self.codes)}.")
        return self._classes[code]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Legend) and self._classes == other._classes

    def __repr__(self) -> str:
        return f"Legend({listing(f'{entry.code} {entry.name}' for entry in self)})"

    @property
    def codes(self) -> list[int]:
        return list(self._classes)

    @property
    def depth(self) -> int:
        """The number of levels."""
        return max(map(self.level, self.codes))

    def lineage(self, code: int) -> list[LandClass]:
        """Return a class's ancestors, broadest first, and then the class itself."""
        line = [self[code]]
        while (parent := line[0].parent) is not None:
            if parent not in self:
                raise LegendError(f"The parent {parent} of '{line[0].name}' is not in the legend.")
            if len(line) == MAX_DEPTH:
                raise LegendError(
                    f"The parents of '{self[code].name}' run in a circle, "
                    f"or go deeper than {MAX_DEPTH} levels."
                )
            line.insert(0, self[parent])
        return line

    def level(self, code: int) -> int:
        return len(self.lineage(code))

    def roll_up(self, code: int, level: int) -> int:
        """Return the code of a class's ancestor at a level; a broader class stays as it is."""
        if level < 1:
            raise LegendError(f"There is no level {level}: the broadest is 1.")
        return self.lineage(code)[:level][-1].code

    def at_level(self, level: int) -> "Legend":
        """Return the legend cut off below a level."""
        return Legend(entry for entry in self if self.roll_up(entry.code, level) == entry.code)

    def title(self, code: int) -> str:
        """Return a class's name, led by its parents' where the name alone is ambiguous."""
        if len(self._codes_by_name[name_key(self[code].name)]) == 1:
            return self[code].name
        return " / ".join(entry.name for entry in self.lineage(code))

    def code_of(self, label: int | str) -> int:
        """Return the code for a label: a code, a name, or a path such as 'Forests / Mixed'."""
        if isinstance(label, int) and label in self:
            return label
        found = self._codes_by_name.get(name_key(str(label))) or self._codes_by_path(str(label))
        if not found and re.fullmatch(r"-?\d+", str(label)) and int(label) in self:
            return int(label)
        if not found:
            known = listing(f"{entry.code} {entry.name}" for entry in self)
            raise LegendError(f"The label '{label}' is not in the legend, which has {known}.")
        # A name that a class shares only with its own descendants is true of the broadest.
        broadest = min(found, key=self.level)
        if any(self.roll_up(code, self.level(broadest)) != broadest for code in found):
            options = " or ".join(f"'{self.title(code)}'" for code in found)
            raise LegendError(f"The label '{label}' is ambiguous. Write {options}, or the code.")
        return broadest

    def _codes_by_path(self, path: str) -> list[int]:
        def squeeze(text: str) -> str:
            return "/" + re.sub(r" ?[/>] ?", "/", name_key(text))

        if not re.search("[/>]", path):
            return []
        paths = {code: "/".join(entry.name for entry in self.lineage(code)) for code in self.codes}
        return [code for code, full in paths.items() if squeeze(full).endswith(squeeze(path))]
