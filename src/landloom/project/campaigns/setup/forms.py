"""What a campaign's file says of its tasks and classes. The rest of it is a `Plan`."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import BaseModel, Field, ValidationError, model_validator

from landloom.errors import CampaignError, listing
from landloom.geodata.tables import read_text
from landloom.project.campaigns.campaign import Use
from landloom.project.campaigns.materials import Line, Name, Settings
from landloom.project.campaigns.setup.uploads import PREFIX
from landloom.project.selections import Number, Selection

M = TypeVar("M", bound=BaseModel)
KnownUse = Literal["gold", "test", "exam", "practice"]
MAX_TASKS = 1_000_000


class FileForm(Settings):
    """A file of places, or some photographs.

    Attributes:
        file: A path, or what an upload was answered with.
        layer: The layer or sheet, where there are several.
        crs: Of the coordinates, if the file says none or a wrong one.
        id: The column that names the rows.
    """

    file: Line | None = None
    layer: Line | None = None
    crs: Line | None = None
    id: Line | None = None


class TasksForm(FileForm):
    """A file, or patches of the explorer: a branch by its name or id, or a selection in it."""

    dataset: Name | None = None
    branch: Number | Name | None = None
    selection: Selection | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.file) == bool(self.dataset or self.branch):
            raise ValueError("give either a 'file', or a 'dataset' or 'branch' of the explorer")
        return self


class AnswersForm(FileForm):
    """Known answers. With no file, they lie in the tasks' own columns.

    Attributes:
        column: That of the classes; with seasons, one for each.
        classes: What its values stand for, where they are not named like the classes.
        note: The column of what is said after practice.
        use: One use, or the shares in which the points are split at random among several.
        use_column: In its place, the column that gives each point's use.
        seed: Of the split.
    """

    column: Line | Annotated[list[Line], Field(max_length=12)] | None = None
    classes: Annotated[dict[Line, Line | int], Field(max_length=1000)] | None = None
    note: Line | None = None
    use: dict[Use, Annotated[float, Field(ge=0, le=1e9)]] | KnownUse = "gold"
    use_column: Line | None = None
    seed: Number | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if isinstance(self.use, dict) and not any(self.use.values()):
            raise ValueError("give a share to at least one use")
        return self


class ModelForm(Settings):
    """Where each task's likely class is found: in one of its columns, or on a map."""

    column: Line | None = None
    map: Line | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.column) == bool(self.map):
            raise ValueError("give either a 'column' or a 'map'")
        if self.map and self.map.startswith(PREFIX):
            raise ValueError("a map cannot be uploaded; give its path")
        return self


class Additions(Settings):
    """What can be added to a campaign later, too."""

    tasks: TasksForm | None = None
    answers: Annotated[list[AnswersForm], Field(max_length=20)] = []
    model: ModelForm | None = None


class Contents(Additions):
    """A new campaign's tasks and classes.

    Attributes:
        legend: A built-in legend or a file; by default the project's classes.
        level: The finest level of it that is asked for.
        target: The class that a game asks about.
    """

    legend: Line | None = None
    level: Annotated[int, Field(ge=1, le=20)] | None = None
    target: int | Name | None = None


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _explain(error: Any, model: type[BaseModel], siblings: list[str]) -> str:
    """Name a setting as it is written, without the names that pydantic gives a union's members."""
    parts, owner, known = list[str](), _model_in(model), siblings
    for part in error["loc"]:
        if isinstance(part, int):
            parts[-1] += f"[{part + 1}]"
        elif owner:
            known = [*owner.model_fields, *(() if parts else siblings)]
            parts.append(part)
            field = owner.model_fields.get(part)
            owner = _model_in(field.annotation) if field else None
    name, message = ".".join(parts), error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        close = difflib.get_close_matches(parts[-1], known, 1)
        remedy = f"Did you mean '{close[0]}'?" if close else f"There are {listing(known, 40)}."
        return f"There is no setting '{name}'. {remedy}"
    if error["type"] == "missing":
        return f"The setting '{name}' is missing."
    if error["type"] == "value_error":
        return f"In '{name}': {message}." if name else f"{message[0].upper()}{message[1:]}."
    return f"'{name}' cannot be {str(error['input'])[:60]!r}: {message[0].lower()}{message[1:]}."


def parse(model: type[M], values: Mapping[str, Any], *beside: type[BaseModel]) -> M:
    """Check settings; `beside` are the models whose settings may stand among them in a file."""
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        siblings = [key for other in beside for key in other.model_fields]
        # A misspelt setting explains why another is missing.
        first = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise CampaignError(_explain(first, model, siblings)) from None


def read_settings(path: Path) -> dict[str, Any]:
    """Read a campaign's file."""
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Put a Windows path in 'single quotes'." if "\\" in read_text(path) else ""
        raise CampaignError(f"{path} is not valid TOML: {error}.{hint}") from error
