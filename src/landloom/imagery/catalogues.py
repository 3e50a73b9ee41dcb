"""Searching a STAC API."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urljoin

from pystac import STACError, STACTypeError
from pystac_client import Client
from pystac_client.errors import ClientTypeError
from pystac_client.exceptions import APIError
from pystac_client.stac_api_io import StacApiIO

from landloom.errors import NetworkError, OptionError, listing
from landloom.geodata import remote
from landloom.geodata.windows import Execution
from landloom.imagery.footprints import Area
from landloom.imagery.periods import Period
from landloom.imagery.products.stac import PLANETARY_COMPUTER, Item

CATALOGUES = {
    "earth-search": "https://earth-search.aws.element84.com/v1",
    "planetary-computer": f"{PLANETARY_COMPUTER}/stac/v1",
}
COLLECTIONS = {
    "sentinel-2": ("sentinel-2-l2a", "earth-search"),
    "landsat": ("landsat-c2-l2", "planetary-computer"),  # Earth Search's files are paid for
    "elevation": ("cop-dem-glo-30", "planetary-computer"),
}
"""Each short name's collection, and the catalogue that it comes from unless another is named."""
PAGE, MOST_ITEMS = 50, 2_000
_NOT_STAC = (ValueError, LookupError, TypeError, AttributeError, STACError, STACTypeError)


class _Web(StacApiIO):
    """Repeats a reply that was cut short, and follows no link to a file on this machine."""

    def read_text(self, source: Any, *args: Any, **kwargs: Any) -> str:
        if not remote.is_remote(address := str(getattr(source, "href", source))):
            raise ValueError(f"it links to '{address}'")
        read = super().read_text
        return remote.whole(lambda: read(source, *args, **kwargs))


class Catalogue:
    """One collection of a STAC API."""

    def __init__(self, collection: str, catalog: str | None) -> None:
        usual = dict(COLLECTIONS.values()).get(collection, "earth-search")
        self.collection, usual = COLLECTIONS.get(collection, (collection, usual))
        self._address = CATALOGUES.get(catalog or usual, catalog or "")
        if not remote.is_remote(self._address):
            raise OptionError(
                f"--catalog is {listing(CATALOGUES)} or the address of a STAC API; not '{catalog}'."
            )
        self.name = remote.without_secrets(catalog or usual)

    def __str__(self) -> str:
        return f"{self.collection} at {self.name}"

    @contextmanager
    def _client(self) -> Iterator[tuple[Client, _Web]]:
        web = _Web(max_retries=remote.retries(), timeout=remote.TIMEOUT)
        try:
            with web.session:
                with warnings.catch_warnings(action="ignore"):  # we say it ourselves, below
                    client = Client.open(self._address, stac_io=web, timeout=remote.TIMEOUT)
                if not client.conforms_to("ITEM_SEARCH"):
                    raise NetworkError(f"{self.name} is a STAC catalogue that cannot be searched.")
                yield client, web
        except APIError as error:
            status = getattr(error, "status_code", None)
            cause = f"HTTP {status}: {str(error)[:200]}" if status else remote.why_failed(error)
            cause = " ".join(remote.without_secrets(cause).split())
            raise NetworkError(f"The catalogue {self.name} cannot be searched ({cause}).") from None
        except (*_NOT_STAC, ClientTypeError) as error:
            cause = remote.without_secrets(str(error))[:200]
            raise NetworkError(
                f"{self.name} does not answer as a STAC API does ({cause})."
            ) from None

    def search(
        self, area: Area, period: Period | None, max_cloud: float, execution: Execution
    ) -> list[Item]:
        """Return the items in the area's bounds. Some may be too cloudy: not every API filters."""
        with self._client() as (client, web):
            links = client.get_links("search")
            methods = {link.extra_fields.get("method", "GET") for link in links}
            request = {
                "method": "GET" if methods == {"GET"} else "POST",
                "collections": [self.collection],
                "datetime": period and f"{period.start}T00:00:00Z/{period.end}T23:59:59.999Z",
                "limit": PAGE,
            }
            items = []
            if max_cloud < 100 and client.conforms_to("QUERY"):
                query = {"eo:cloud_cover": {"lte": max_cloud}}
                items = self._pages(client, request | {"query": query}, area, execution)
            # Radar states no cloud cover; and if all is cloudy, the message should say so.
            items = items or self._pages(client, request, area, execution)
            if not items:
                self._check_collection(web)
            return items

    def _pages(
        self, client: Client, request: dict[str, Any], area: Area, execution: Execution
    ) -> list[Item]:
        items, count = dict[str, Item](), 0
        for box in area.boxes:
            execution.reach("Searching", 0, 1)
            for page in client.search(bbox=box, **request).pages_as_dicts():
                execution.reach("Searching", 0, 1)
                items |= {str(item["id"]): item for item in page["features"]}
                if (count := count + len(page["features"])) > MOST_ITEMS:
                    raise NetworkError(
                        f"The search of {self} finds more than {MOST_ITEMS:,} scenes. Fetch a "
                        "shorter period at a time, into the same folder, or a smaller area."
                    )
        return list(items.values())

    def _check_collection(self, web: _Web) -> None:
        root = self._address.partition("?")[0].rstrip("/")
        try:
            web.read_text(f"{root}/collections/{quote(self.collection, safe='')}")
        except APIError as error:
            # An API that only searches has no list of collections either.
            if getattr(error, "status_code", None) == 404 and (known := _collections(web, root)):
                raise NetworkError(
                    f"{self.name} has no collection '{self.collection}'. It has {listing(known)}."
                ) from None

    def base_of(self, item: Item) -> str:
        """Return the web address that an item's relative links start from."""
        links = {link.get("rel"): link.get("href") for link in item.get("links") or ()}
        own = urljoin(self._address, str(links.get("self", "")))
        return own if remote.is_remote(own) else self._address


def _collections(web: _Web, root: str) -> list[str]:
    try:
        return [entry["id"] for entry in web.read_json(f"{root}/collections")["collections"]]
    except APIError:
        return []
