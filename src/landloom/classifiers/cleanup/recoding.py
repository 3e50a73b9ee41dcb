"""From a map's classes to others, by a table."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from landloom.errors import LegendError, listing
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import find_column, read_table, whole_number
from landloom.legend import LandClass, Legend, name_key

_COLUMNS = (
    ("from", "old", "oldcode", "oldclass", "map", "source"),
    ("to", "new", "newcode", "newclass", "target"),
    ("name", "newname"),
    ("colour", "color"),
)
_NODATA = re.compile(r"no[ _-]?data", re.IGNORECASE)

RuleSource = StrPath | Mapping[int | str, int | str | None]
Recoding = dict[int, int | None]
"""The new code of each old one; None for nodata."""


class Rule(NamedTuple):
    """One row of a table, as text."""

    old: str
    new: str
    name: str = ""
    colour: str = ""


def read_rules(source: RuleSource) -> list[Rule]:
    """Read a table with the columns 'from' and 'to', or a dictionary."""
    if isinstance(source, Mapping):
        return [Rule(str(k), "nodata" if v is None else str(v)) for k, v in source.items()]
    table = read_table(
        source,
        lambda row: all(find_column(row, names) for names in _COLUMNS[:2]),
        needs="the columns 'from' and 'to'",
    )
    columns = (table.column(find_column(table.columns, names)) for names in _COLUMNS)
    rules = [Rule(*cells) for cells in zip(*columns, strict=True)]
    if odd := [line for line, r in zip(table.lines, rules, strict=True) if not (r.old and r.new)]:
        raise LegendError(
            f"In {source}, line {listing(odd)} lacks 'from' or 'to'. To drop a class, write nodata."
        )
    return rules


def code_in(legend: Legend, label: str) -> int | None:
    """Return the code of a table's label; None for a number that the map happens to lack."""
    number = whole_number(label)
    if number is None:
        return legend.code_of(label)
    return number if number in legend else None


def _rule_of_each(rules: list[Rule], legend: Legend, codes: Collection[int]) -> dict[int, Rule]:
    """A rule for a broader class holds for those below it that have none of their own."""
    listed: dict[int, Rule] = {}
    for rule in rules:
        code = code_in(legend, rule.old)
        if code is not None and name_key(listed.setdefault(code, rule).new) != name_key(rule.new):
            raise LegendError(
                f"The table sends {legend.title(code)} to both '{listed[code].new}' and "
                f"'{rule.new}'. Keep one."
            )
    found = {
        code: listed[entry.code]
        for code in codes
        for entry in legend.lineage(code)
        if entry.code in listed
    }
    if not found:
        raise LegendError(
            f"The table names no class of the map, which has {listing(map(legend.title, codes))}."
        )
    return found


def _check_some_remain(recoding: Recoding) -> None:
    if all(new is None for new in recoding.values()):
        raise LegendError("The table turns every class into nodata, so there is no map.")


def into_legend(rules: list[Rule], old: Legend, codes: Collection[int], target: Legend) -> Recoding:
    """Send classes into a given legend. One with no rule goes to its namesake there."""
    ruled = _rule_of_each(rules, old, codes) if rules else {}
    names = {name_key(entry.name) for entry in target if whole_number(entry.name) is None}
    if lost := [
        old.title(c) for c in codes if c not in ruled and name_key(old[c].name) not in names
    ]:
        raise LegendError(
            f"The new legend has no class named {listing(lost)}. Say in a --table what each "
            "becomes, or nodata."
        )
    labels = {code: ruled[code].new if code in ruled else old[code].name for code in codes}
    recoding = {
        code: None if _NODATA.fullmatch(label) else target.code_of(label)
        for code, label in labels.items()
    }
    _check_some_remain(recoding)
    return recoding


def _targets(rules: list[Rule], old: Legend, ruled: Mapping[int, Rule]) -> dict[str, LandClass]:
    """Return the class that each cell of 'to' stands for."""
    known = {name_key(label) for e in old for label in (e.name, old.title(e.code))}
    spare = max(*old.codes, *(whole_number(rule.new) or 0 for rule in rules))
    found: dict[str, LandClass] = {}
    for rule in (rule for rule in rules if not _NODATA.fullmatch(rule.new)):
        key, number = name_key(rule.new), whole_number(rule.new)
        if key in found:
            entry = found[key]
        elif number is not None:  # a code keeps its name only while it keeps its own pixels
            stays = number in old and whole_number(ruled.get(number, rule).new) == number
            entry = old[number] if stays else LandClass(number, str(number))
        elif key in known:
            entry = old[old.code_of(rule.new)]
        else:
            entry = LandClass(spare := spare + 1, rule.new)
        found[key] = replace(
            entry, name=rule.name or entry.name, colour=rule.colour or entry.colour
        )
    return found


def with_own_legend(
    rules: list[Rule], old: Legend, codes: Collection[int]
) -> tuple[Recoding, Legend]:
    """Apply rules, and make the legend from them. A class with no rule stays as it is."""
    ruled = _rule_of_each(rules, old, codes)
    targets = _targets(rules, old, ruled)
    classes: dict[int, LandClass] = {}
    for entry in targets.values():
        if classes.setdefault(entry.code, entry).name != entry.name:
            raise LegendError(
                f"The table gives code {entry.code} to both '{classes[entry.code].name}' and "
                f"'{entry.name}'. Write all of 'to' as names, or all as codes."
            )
    recoding: Recoding = {}
    for code in codes:
        new = targets.get(name_key(ruled[code].new)) if code in ruled else old[code]
        recoding[code] = new.code if new else None
        if new:
            classes.setdefault(new.code, new)
    for entry in list(classes.values()):
        for broader in old.lineage(entry.parent) if entry.parent is not None else ():
            classes.setdefault(broader.code, broader)
    _check_some_remain(recoding)
    return recoding, Legend(classes[code] for code in sorted(classes))
