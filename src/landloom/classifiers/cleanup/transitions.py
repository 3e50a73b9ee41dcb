"""The classes that two maps share, and the legend of changes between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from landloom.classifiers.cleanup.recoding import code_in
from landloom.errors import LegendError, listing
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import find_column, read_table, whole_number
from landloom.legend import LandClass, Legend, name_key
from landloom.legend.colours import to_rgb

STABLE, CHANGED = 1, 2
_MOST_CLASSES = 44  # their pairs must fit in a legend
_COLUMNS = (("first", "before", "earlier"), ("second", "after", "later"), ("class", "name"))

Member = tuple[int, int]
"""A map, 0 or 1, and one of its codes."""


class Side(NamedTuple):
    """One of the two maps: what to call it, its legend, and the codes that occur in it."""

    name: str
    legend: Legend
    codes: Sequence[int]


@dataclass
class Shared:
    """One class of the comparison, and those of either map that count as it."""

    members: set[Member] = field(default_factory=set)
    name: str = ""


def read_pairs(source: StrPath) -> list[tuple[str, ...]]:
    """Read a crosswalk: a class of the first map, one of the second, and perhaps their name."""
    table = read_table(
        source,
        lambda row: all(find_column(row, names) for names in _COLUMNS[:2]),
        needs="the columns 'first' and 'second'",
    )
    return list(zip(*(table.column(find_column(table.columns, n)) for n in _COLUMNS), strict=True))


def _join(groups: list[Shared], members: set[Member], name: str = "") -> None:
    joined = Shared(set(members), name)
    for group in list(groups):
        same_name = bool(name) and name_key(group.name) == name_key(name)
        if group.members & members or same_name:
            if group.name and joined.name and name_key(group.name) != name_key(joined.name):
                raise LegendError(
                    f"The crosswalk puts one class in both '{group.name}' and '{joined.name}'."
                )
            joined = Shared(joined.members | group.members, group.name or joined.name)
            groups.remove(group)
    groups.append(joined)


def _crossed(sides: Sequence[Side], pairs: Sequence[Sequence[str]]) -> list[Shared]:
    groups: list[Shared] = []
    for *labels, name in pairs:
        members: set[Member] = set()
        for which, (side, label) in enumerate(zip(sides, labels, strict=True)):
            code = code_in(side.legend, label) if label else None
            if code is not None:
                members.add((which, code))
            elif label:  # a code that this map lacks may still link two rows
                members.add((which, whole_number(label) or 0))
        _join(groups, members, name)
    return groups


def _match(sides: Sequence[Side], groups: list[Shared]) -> None:
    """Put each class with its nearest ancestor in the crosswalk, or else in the other map."""
    crossed = {member for group in groups for member in group.members}
    for which, side in enumerate(sides):
        other = sides[1 - which]
        theirs = {name_key(other.legend.title(code)): code for code in other.codes}
        for code in side.codes:
            line = [entry.code for entry in reversed(side.legend.lineage(code))]
            links = [(which, own) for own in line if (which, own) in crossed]
            if not links and whole_number(side.legend[code].name) is not None:
                raise LegendError(
                    f"Code {code} of {side.name} has no name, and equal codes need not mean the "
                    f"same. Name its classes with --{_COLUMNS[which][0]}-legend, or both maps' "
                    "with --legend; or give a --crosswalk."
                )
            keys = (name_key(side.legend.title(own)) for own in line)
            links += [(1 - which, theirs[key]) for key in keys if key in theirs]
            _join(groups, {(which, code), *links[:1]})


def _class_of(group: Shared, sides: Sequence[Side]) -> LandClass:
    """Name a group after the map that has fewer classes in it, unless that has only numbers."""
    options = []
    for which, (_, legend, _) in enumerate(sides):
        codes = sorted(code for side, code in group.members if side == which and code in legend)
        if codes := [code for code in codes if legend[code].parent not in codes]:
            name = group.name or " + ".join(map(legend.title, codes))
            entry = LandClass(codes[0], name, legend[codes[0]].colour)
            options.append((legend[codes[0]].name == str(codes[0]), len(codes), which, entry))
    return min(options)[-1]


def _notes(sides: Sequence[Side], named: Sequence[Shared]) -> list[str]:
    notes = []
    for which, side in enumerate(sides):
        for group in named:
            own = [code for code in side.codes if (which, code) in group.members]
            if len(own) > 1:
                merged = listing(map(side.legend.title, own))
                notes.append(f"In {side.name}, {merged} count as one class, {group.name}.")
        known = {name_key(entry.name) for entry in sides[1 - which].legend}
        alone = [g.name for g in named if {w for w, _ in g.members} == {which}]
        if alone := [name for name in alone if name_key(name) not in known]:
            notes.append(
                f"Only {side.name} has {listing(alone)}, so all of that counts as change. "
                "If the other map has another name for it, use --crosswalk."
            )
    return notes


def shared_classes(
    sides: Sequence[Side], pairs: Sequence[Sequence[str]]
) -> tuple[list[LandClass], dict[Member, int], list[str]]:
    """Match two maps' classes by a crosswalk, and the rest by name.

    Returns:
        The shared classes, the position among them of each class of either map, and notes.
    """
    groups = _crossed(sides, pairs)
    _match(sides, groups)
    present = {(which, code) for which, side in enumerate(sides) for code in side.codes}
    named: list[Shared] = []
    for group in (group for group in groups if group.members & present):
        _join(named, group.members, _class_of(group, sides).name)
    named.sort(key=lambda group: (_class_of(group, sides).code, group.name))
    if not any(len({which for which, _ in group.members}) == 2 for group in named):
        first, second = (f"{s.name} ({listing(map(s.legend.title, s.codes), 6)})" for s in sides)
        raise LegendError(f"{first} and {second} share no class. Pair them in a --crosswalk.")
    places = {m: place for place, group in enumerate(named) for m in group.members & present}
    return [_class_of(group, sides) for group in named], places, _notes(sides, named)


def focused(
    focus: str, classes: Sequence[LandClass], places: dict[Member, int], sides: Sequence[Side]
) -> tuple[list[LandClass], dict[Member, int]]:
    """Reduce shared classes to one, with all that lies below it, and the rest."""
    chosen = {
        p: entry for p, entry in enumerate(classes) if name_key(entry.name) == name_key(focus)
    }
    lines = {m: sides[m[0]].legend.lineage(m[1]) for m in places}
    under = {m: e for m, line in lines.items() for e in line if name_key(e.name) == name_key(focus)}
    for member, entry in under.items():
        if name_key(classes[place := places[member]].name) == name_key(focus):
            continue
        broader = {name_key(e.name) for e in sides[member[0]].legend.lineage(entry.code)[:-1]}
        fellows = {m for m in places if places[m] == place and m[0] == member[0]}
        if fellows - under.keys() or name_key(classes[place].name) in broader:
            raise LegendError(
                f"The maps do not both tell {entry.name} from the rest of "
                f"'{classes[place].name}'. Focus on that."
            )
        chosen[place] = entry
    if not chosen:
        names = listing(entry.name for entry in classes)
        raise LegendError(f"The maps have no class '{focus}' to focus on. They have {names}.")
    entry = next(iter(chosen.values()))
    rest = "Rest" if name_key(entry.name) == "other" else "Other"
    pair = [LandClass(1, entry.name, entry.colour), LandClass(2, rest, "#b3a69a")]
    return pair, {member: int(place not in chosen) for member, place in places.items()}


def _mixed(colour: str, other: str, share: float) -> str:
    parts = zip(to_rgb(colour), to_rgb(other), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in parts).hex()


def change_legend(classes: Sequence[LandClass]) -> tuple[Legend, list[int]]:
    """Return the legend of every pair, under 'Stable' and 'Changed', and their codes by row."""
    if len(classes) > _MOST_CLASSES:
        raise LegendError(
            f"The maps have {len(classes)} classes, and the pairs of at most {_MOST_CLASSES} fit "
            "in a legend. Use --level, --focus or a --crosswalk."
        )
    codes = [entry.code for entry in classes]
    if len(set(codes)) < len(codes) or not all(0 < code < 100 for code in codes):
        codes = list(range(1, len(codes) + 1))
    base, pairs = 10 if max(codes) < 10 else 100, []
    for first, old in zip(codes, classes, strict=True):
        for second, new in zip(codes, classes, strict=True):
            if old is new:  # pale, so that change stands out
                colour, parent = _mixed(old.colour, "#ffffff", 0.65), STABLE
            elif len(classes) == 2:
                colour, parent = "#d55e00" if first < second else "#0072b2", CHANGED
            else:
                colour, parent = _mixed(new.colour, old.colour, 0.2), CHANGED
            pairs.append(
                LandClass(first * base + second, f"{old.name} to {new.name}", colour, parent)
            )
    broad = [LandClass(STABLE, "Stable", "#d9d2c3"), LandClass(CHANGED, "Changed", "#d55e00")]
    return Legend([*broad, *pairs]), [entry.code for entry in pairs]
