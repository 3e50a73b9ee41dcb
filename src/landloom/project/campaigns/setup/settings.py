"""From settings as they are written, with files and names in them, to a `Plan`."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from landloom.errors import CampaignError, LandloomError, listing
from landloom.geodata.tables import TABLE_SUFFIXES, read_text
from landloom.legend import name_key
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.setup.bench import Bench
from landloom.project.campaigns.setup.classes import Coding
from landloom.project.campaigns.setup.forms import Contents, parse
from landloom.project.campaigns.setup.photographs import copy_photographs, find_photographs
from landloom.project.campaigns.setup.uploads import PREFIX
from landloom.workflows.other_series import read_other

ENTRIES = ("imagery", "series", "rainfall", "elevation")
_OPTIONAL = (*ENTRIES, "released", "pass_mark", "level")
Table = dict[str, Any]


def merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> Table:
    """Lay settings over others. Tables are merged, and lists replaced; false clears a value."""
    result = dict(old)
    for key, value in new.items():
        if isinstance(value, Mapping):
            value = merged(old[key] if isinstance(old.get(key), Mapping) else {}, value)
        result[key] = None if value is False and key in _OPTIONAL else value
    return result


def _table(owner: Table, key: str) -> Table:
    """What is of the wrong type is passed over here, and refused by `Plan`."""
    return owner[key] if isinstance(owner.get(key), dict) else {}


def _tables(owner: Table, key: str) -> Iterator[Table]:
    found = owner[key] if isinstance(owner.get(key), list) else []
    return (own for own in found if isinstance(own, dict))


def _entry(bench: Bench, given: str | list[Any]) -> int:
    """Find imagery by its name or its files, which are listed if they are new to the project."""
    entries, texts = bench.project.imagery, [given] if isinstance(given, str) else given
    if any(str(text).startswith(PREFIX) for text in texts):
        raise CampaignError("Rasters cannot be uploaded. Add them to the project's imagery.")
    if named := [e for e in entries.all() if name_key(e.name) == name_key(str(given))]:
        return named[0].id
    try:
        paths = [text if "://" in text else str(bench.path(text)) for text in map(str, texts)]
    except CampaignError as error:
        names = listing(f"'{entry.name}'" for entry in entries.all()) or "none"
        raise CampaignError(f"{error} Nor is imagery named so; the project has {names}.") from None
    if not (found := entries.find(paths)):
        found = [entries.add(paths)]
        bench.entries.append(found[0].id)
    return found[0].id


def _read_text(bench: Bench, owner: Table, key: str) -> None:
    if (given := owner.pop(f"{key}_file", None)) is not None:
        if owner.get(key):
            raise CampaignError(f"Give either '{key}' or '{key}_file'.")
        if (path := bench.file(str(given))[0]).suffix.lower() not in (".txt", ".md"):
            raise CampaignError(f"'{key}_file' is a .txt or .md file, not {path.name}.")
        owner[key] = read_text(path).replace("\r\n", "\n")


def _rain(bench: Bench, given: str) -> list[tuple[str, float]]:
    if (path := bench.file(given)[0]).suffix.lower() not in TABLE_SUFFIXES:
        raise CampaignError("'rain' is a gauge's table. Give rasters as 'rainfall'.")
    rows = read_other("rain", path, pd.DataFrame({"point": ["gauge"]}), bench.execution, [])
    rows = rows.dropna().sort_values("time")
    return list(zip(rows["time"].dt.strftime("%Y-%m-%d"), rows["rain"].tolist(), strict=True))


def _code(coding: Coding, label: Any, setting: str) -> int:
    if isinstance(label, int) and label in coding.legend:
        return label
    if (code := coding.code(str(label))) is None:
        known = listing(f"{entry.code} {entry.name}" for entry in coding.legend)
        raise CampaignError(f"In '{setting}', '{label}' is none of the classes {known}.")
    return code


def _example(bench: Bench, coding: Coding, example: Table) -> None:
    if (label := example.pop("class", example.get("code"))) is not None:
        example["code"] = _code(coding, label, "materials.examples")
    given = example.get("picture")
    if not isinstance(given, str) or is_own_picture(bench, given):
        return
    if len(found := find_photographs(bench, given)) != 1:
        raise CampaignError(f"An example's picture is one photograph, which '{given}' is not.")
    example["picture"] = copy_photographs(bench, list(found.values()))[0][0]


def is_own_picture(bench: Bench, name: str) -> bool:
    """Whether a name is that of one of the campaign's files, or of one that is about to be."""
    is_bare = len(name) < 100 and name.isprintable() and not set(name) & set("/\\:")
    return is_bare and any((folder / name).is_file() for folder in (bench.folder, bench.scratch))


def resolve(bench: Bench, coding: Coding, written: Mapping[str, Any]) -> Table:
    """Return settings with their files read, and their imagery and classes found."""
    values = copy.deepcopy(dict(written))
    materials = _table(values, "materials")
    _read_text(bench, values, "rule")
    _read_text(bench, materials, "background")
    for cycle in _tables(_table(values, "training"), "cycles"):
        _read_text(bench, cycle, "lesson")
    layers = [(layer, "imagery") for layer in _tables(materials, "layers")]
    for owner, key in [*((materials, key) for key in ENTRIES), *layers]:
        if isinstance(owner.get(key), str | list):
            try:
                owner[key] = _entry(bench, owner[key])
            except LandloomError as error:
                raise CampaignError(f"For '{key}': {error}") from error
    if isinstance(materials.get("rain"), str):
        materials["rain"] = _rain(bench, materials["rain"])
    for example in _tables(materials, "examples"):
        _example(bench, coding, example)
    if isinstance(values.get("priority"), list):
        values["priority"] = [_code(coding, label, "priority") for label in values["priority"]]
    return values


def to_plan(old: Mapping[str, Any], new: Mapping[str, Any]) -> Plan:
    """Return the plan that settings make of others. `most` keeps up with a larger `least`."""
    plan = parse(Plan, merged(old, new), Contents)
    if "most" in new and plan.most < plan.least:
        raise CampaignError(f"'most' ({plan.most}) is less than 'least' ({plan.least}).")
    return plan.model_copy(update={"most": max(plan.most, plan.least)})
