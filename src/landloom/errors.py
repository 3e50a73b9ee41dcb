"""The errors that Landloom raises on purpose. A message gives the bad value and the remedy."""

from collections.abc import Iterable


class LandloomError(Exception):
    """Base of every error that is the input's fault rather than the program's."""


class OptionError(LandloomError, ValueError):
    """A setting is unknown or out of range."""


class ImageryError(LandloomError):
    """A raster cannot be read, or a set of rasters does not form one image."""


class NetworkError(ImageryError):
    """A catalogue or a file on the web does not answer as it should."""


class TableError(LandloomError):
    """A table or vector file cannot be read."""


class LabelError(LandloomError):
    """Labels cannot be used with this image."""


class LegendError(LandloomError):
    """A legend is inconsistent, or lacks a class."""


class ModelError(LandloomError):
    """A model file is damaged, or does not fit the image."""


class VectorError(LandloomError, ValueError):
    """Vectors cannot be made, read or laid out."""


class RatingsError(LandloomError):
    """Ratings, or the gold answers and facts that go with them, cannot be used."""


class ProjectError(LandloomError):
    """A project cannot be opened, or cannot be changed in this way."""


class NotFoundError(ProjectError):
    """The project has no such thing."""


class StaleError(ProjectError):
    """What the caller saw is not what the project holds now."""


class CampaignError(ProjectError):
    """A campaign's settings, tasks or answers cannot be used."""


class ForbiddenError(ProjectError):
    """The person's role does not allow this."""


class AccountError(ProjectError):
    """A nickname, password or link is refused. `reason` lets a page say so in its own language."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason


class TooOftenError(AccountError):
    """The caller must wait before trying again."""


class OutputError(LandloomError):
    """A result cannot be written."""


class CancelledError(LandloomError):
    """The caller stopped the work."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items for a message, cutting a long list short."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: int, noun: str) -> str:
    """Return, for example, '1 polygon' or '1,200 polygons'."""
    if noun == "person" and count != 1:
        return f"{count:,} people"
    plural = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def check_range(what: str, value: float, low: float, high: float) -> None:
    """Refuse a setting outside its limits."""
    if not low <= value <= high:
        raise OptionError(f"{what} must be from {low:,} to {high:,}, not {value:,}.")
