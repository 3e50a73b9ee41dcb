"""What people are shown beside a task. Imagery is named by its id in the project's list."""

from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Material = Literal["background", "examples", "high-resolution", "false-colour", "ndvi", "elevation"]
MATERIALS: tuple[Material, ...] = get_args(Material)
"""What a cycle can unlock. The legend, and the place in true colour, are always shown."""

Name = Annotated[str, Field(min_length=1, max_length=200)]
Line = Annotated[str, Field(max_length=2_000)]
Prose = Annotated[str, Field(max_length=50_000)]


class Settings(BaseModel):
    """A misspelt setting is refused, not ignored."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        json_schema_serialization_defaults_required=True,
    )


class Layer(Settings):
    """A high-resolution or historical view: the organiser's raster, or tiles from another host.

    Attributes:
        imagery: For the kind 'imagery'. Each of its scenes is a view, with its own date.
        url: For 'xyz' and 'wms'.
        layers: Those to ask a WMS for.
        credit: Shown with tiles from another host.
        captured: When those were taken, as the organiser knows it.
    """

    name: Name
    kind: Literal["imagery", "xyz", "wms"] = "imagery"
    imagery: int | None = None
    url: Line = ""
    layers: Line = ""
    credit: Line = ""
    captured: Line = ""


class Example(Settings):
    """A picture in the campaign's folder, or a place in its imagery, and its class."""

    code: int
    caption: Line = ""
    picture: Line | None = None
    lon: Annotated[float, Field(ge=-180, le=180)] | None = None
    lat: Annotated[float, Field(ge=-90, le=90)] | None = None


class Materials(Settings):
    """A campaign's imagery and notes.

    Attributes:
        imagery: Gives true colour, and false colour with the spectral curve.
        series: Gives NDVI over time, if not `imagery`.
        rainfall: A series of rasters, in mm.
        rain: In its place, one gauge for all tasks: days and mm.
        elevation: For heights and volumes.
        layers: The material 'high-resolution'.
        background: Notes on the region.
        examples: The gallery.
    """

    imagery: int | None = None
    series: int | None = None
    rainfall: int | None = None
    rain: Annotated[list[tuple[date, float]], Field(max_length=20_000)] = []
    elevation: int | None = None
    layers: Annotated[list[Layer], Field(max_length=50)] = []
    background: Prose = ""
    examples: Annotated[list[Example], Field(max_length=500)] = []
