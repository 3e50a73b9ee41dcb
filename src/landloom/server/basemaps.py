"""Tiles from another host, which are off unless they are asked for."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from landloom.errors import OptionError


@dataclass(frozen=True)
class Basemap:
    """An XYZ address, the credit that must show with it, and where that credit links to."""

    url: str
    credit: str
    link: str | None = None

    @property
    def origin(self) -> str:
        return "://".join(urlsplit(self.url)[:2])


_OPENSTREETMAP = Basemap(
    "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
    "© OpenStreetMap contributors",
    "https://www.openstreetmap.org/copyright",
)


def choose_basemap(name: str | None, credit: str | None) -> Basemap | None:
    """Return the basemap for 'osm', or for an address and its credit."""
    if not name or name.lower() == "osm":
        return _OPENSTREETMAP if name else None
    is_xyz = "{z}" in name and "{x}" in name and re.search(r"\{-?y\}", name)
    if not (is_xyz and re.match(r"https?://[a-zA-Z\d.-]+(:\d+)?/", name)):
        raise OptionError(
            f"A basemap is 'osm' or like https://host/{{z}}/{{x}}/{{y}}.png, not {name}."
        )
    if not credit:
        raise OptionError(
            "Give the credit that the basemap's owner asks for, with --basemap-credit."
        )
    return Basemap(name, credit)
