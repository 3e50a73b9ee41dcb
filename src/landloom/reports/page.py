"""Filling a report's template. Everything that comes from a user is escaped."""

import math
import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from landloom import __version__
from landloom.errors import counted, listing


def _percent(share: float | None, digits: int = 1) -> str:
    return "–" if share is None or math.isnan(share) else f"{share:.{digits}%}"


def _hectares(area: float | None) -> str:
    return (
        "–"
        if area is None
        else f"{area:,.{0 if abs(area) >= 100 else 1 if abs(area) >= 10 else 2}f}"
    )


def _cell(value: float, form: str) -> str:
    return _percent(value, 2) if form == "share" else f"{round(value, 2):,}"


def _p_value(p: float | None) -> str:
    return "–" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def _with_code(text: str) -> Markup:
    """Set what stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`|(--[a-z]+)", r"<code>\1\2</code>", str(escape(text))))


def render(template: str, **context: Any) -> str:
    """Return a page from one of this package's templates."""
    environment = Environment(
        loader=PackageLoader("landloom.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=_percent,
        hectares=_hectares,
        cell=_cell,
        p_value=_p_value,
        with_code=_with_code,
        grouped="{:,}".format,
        counted=counted,
        listing=listing,
    )
    return environment.get_template(template).render(version=__version__, **context)
