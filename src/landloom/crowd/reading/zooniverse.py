"""Zooniverse's classification export, whose answers are JSON."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from landloom.crowd.reading.columns import Sheet, tidy
from landloom.crowd.reading.questions import choose_question
from landloom.errors import RatingsError, counted
from landloom.geodata.tables import cell_text, find_column


def is_export(header: Collection[str]) -> bool:
    """Whether a header is that of an export."""
    return all(find_column(header, [name]) for name in ("annotations", "subjectids", "username"))


def _choice(value: Any) -> str | None:
    """Return what was chosen in a question, a drop-down or a survey; None for a drawing."""
    if isinstance(value, dict):
        return value.get("choice") or value.get("label")
    if isinstance(value, list):
        parts = [_choice(part) for part in value]
        return None if None in parts else " + ".join(sorted(map(str, parts)))
    return cell_text(value)


def _answers(annotations: list[dict[str, Any]]) -> Iterator[tuple[str, str, str]]:
    for entry in annotations:
        value = entry["value"]
        if isinstance(value, list) and value and isinstance(value[0], dict) and "task" in value[0]:
            yield from _answers(value)  # a combination of tasks
        elif (choice := _choice(value)) is not None:
            yield entry["task"], cell_text(entry.get("task_label")).replace("*", ""), choice


def export_rows(sheet: Sheet, wanted: str | None, notes: list[str]) -> pd.DataFrame:
    """Return the answers to one question: by default, the only one that everyone was asked."""
    frame, titles, given = sheet.frame, dict[str, str](), dict[str, dict[int, str]]()
    flows = tidy(frame[name]) if (name := sheet.find(["workflowid"])) else frame.iloc[:, 0].str[:0]
    prefixes = flows + "/" if flows.nunique() > 1 else flows.str[:0]
    for (line, text), prefix in zip(
        frame[sheet.find(["annotations"])].items(), prefixes, strict=True
    ):
        try:
            for task, title, choice in _answers(json.loads(text)):
                titles[prefix + task] = f"{prefix}{task}: {title}"
                given.setdefault(prefix + task, {})[line] = choice
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RatingsError(
                f"The annotations on line {line} of {sheet.name} are not as Zooniverse writes them."
            ) from None
    asked = [key for key in given if len(given[key]) == len(frame)]
    if wanted is None and len(asked) == 1 < len(given):
        wanted = asked[0]
        notes.append(
            f"Of {counted(len(given), 'question')}, took the one that everyone was asked: "
            f"'{titles[wanted][:70]}'. --column chooses another."
        )
    exact = [title for key, title in titles.items() if key.lower() == str(wanted).lower()]
    title = exact[0] if exact else choose_question(list(titles.values()), wanted, sheet.name)
    labels = pd.Series(given[title.partition(": ")[0]], dtype="str")
    frame = frame.loc[labels.index]
    names = {"task": "subjectids", "person": "username", "time": "createdat"}
    rows = {key: frame[name] for key, alias in names.items() if (name := sheet.find([alias]))}
    for key, field in (("start", "started_at"), ("end", "finished_at")):
        if name := sheet.find(["metadata"]):
            rows[key] = frame[name].str.extract(rf'"{field}": ?"([^"]*)"')[0]
    return pd.DataFrame({**rows, "label": labels})
