"""Tiles from another host, which are off unless they are asked for."""

import re
from dataclasses import dataclass

from landloom.errors import OptionError
from landloom.project.campaigns.registry import Campaigns


@dataclass(frozen=True)
class Basemap:
    """An XYZ address, the credit that must show with it, and where that credit links to."""

    url: str
    credit: str
    link: str | None = None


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


def _origins(url: str) -> list[str]:
    """Only what is surely a host reaches the policy. '{a-c}' stands for a, b and c."""
    if spread := re.search(r"\{([a-z\d])-([a-z\d])\}", url):
        letters = map(chr, range(ord(spread[1]), ord(spread[2]) + 1))
        urls = [url.replace(spread[0], letter) for letter in letters]
    else:
        urls = [url]
    found = (re.match(r"https?://[a-z0-9.-]+(:[0-9]+)?(?=[/?]|\Z)", own.lower()) for own in urls)
    return [origin[0] for origin in found if origin]


def picture_origins(campaigns: Campaigns, basemap: Basemap | None) -> list[str]:
    """Return the hosts of the basemap, and of the tiles that organisers have put in campaigns."""
    layers = [layer for own in campaigns.all() for layer in own.plan.materials.layers]
    urls = [layer.url for layer in layers if layer.kind != "imagery"]
    urls += [basemap.url] if basemap else []
    return sorted({origin for url in urls for origin in _origins(url)})
