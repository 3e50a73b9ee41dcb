"""The ways to reach a server, and how far each can be trusted."""

import socket
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from landloom.errors import ForbiddenError, OptionError
from landloom.project.people.links import Addresses

LOOPBACK, USUAL_PORT = "127.0.0.1", 8642
EVERYWHERE = ("0.0.0.0", "::")
_LOCAL_NAMES = (LOOPBACK, "localhost", "::1")
_OF_PROXIES = frozenset({"x-forwarded-for", "x-forwarded-proto", "x-real-ip", "forwarded", "via"})


class Arrival(NamedTuple):
    """How a request came.

    Attributes:
        way: From this machine, through the proxy with TLS, or over a network in clear.
        origin: Of the app's own pages, when it is reached in this way.
        address: The caller's, for counting their attempts.
    """

    way: Literal["local", "tls", "clear"]
    origin: str
    address: str


@lru_cache(maxsize=4_096)
def _ip(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


@lru_cache(maxsize=4_096)
def _household(text: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    address = _ip(text)
    return str(ip_network((address, 64), False) if isinstance(address, IPv6Address) else address)


@lru_cache(maxsize=64)
def _hostname(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def parse_origin(url: str, *schemes: str) -> str:
    """Return an address as a browser states it, or refuse one that names more than a server."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        is_bare = not (parts.path.strip("/") or parts.query or parts.fragment or parts.username)
        if parts.scheme in schemes and parts.hostname and is_bare:
            name = parts.hostname.encode("idna").decode()
            usual = parts.port in (None, {"http": 80, "https": 443}[parts.scheme])
            return f"{parts.scheme}://{_bracketed(name)}{'' if usual else f':{parts.port}'}"
    raise OptionError(
        f"The address must be like https://labels.example.org, with no path, not {url}."
    )


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def network_address() -> str | None:
    """Return this machine's address on the network that it uses by default."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))  # only asks the routing table; nothing is sent
        return probe.getsockname()[0]
    with suppress(OSError):  # a classroom's network may have no way out
        found = socket.gethostbyname_ex(socket.gethostname())[2]
        return next((own for own in found if not own.startswith("127.")), None)
    return None


@dataclass(frozen=True)
class Site:
    """Where a project is served.

    Attributes:
        host: An address to listen on beside the loopback, without TLS.
        public_url: The https address of a proxy on this machine.
    """

    host: str = LOOPBACK
    public_url: str | None = None

    def __post_init__(self) -> None:
        if self.public_url is not None:
            object.__setattr__(self, "public_url", parse_origin(self.public_url, "https"))

    @property
    def is_on_network(self) -> bool:
        return self.host not in _LOCAL_NAMES

    @cached_property
    def _names(self) -> set[str]:
        own = socket.gethostname().lower()
        return {self.host.lower(), own, f"{own.partition('.')[0]}.local"}

    def addresses(self, port: int) -> Addresses:
        """Return what links should begin with."""
        host = network_address() if self.host in EVERYWHERE else self.host
        local = f"http://{LOOPBACK}:{port}"
        shared = f"http://{_bracketed(host)}:{port}" if host and self.is_on_network else local
        return Addresses(self.public_url or shared, self.public_url or local)

    def arrival(self, peer: str, scheme: str, headers: dict[str, str]) -> Arrival:
        """Say how a request came, or refuse a way that was not asked for."""
        host, address = headers.get("host", "").lower(), _ip(peer)
        is_near, name = address is None or address.is_loopback, _hostname(host)
        # A proxy's peer is the loopback too, so only its headers tell it from this machine's user.
        if is_near and not _OF_PROXIES.isdisjoint(headers):
            return self._through_proxy(host, headers)
        if is_near and name in _LOCAL_NAMES:
            return Arrival("local", f"{scheme}://{host}", LOOPBACK)
        # Another site can point its own name at this machine, but not a number.
        if self.is_on_network and (_ip(name) or name in self._names):
            return Arrival("clear", f"{scheme}://{host}", _household(peer))
        if self.public_url:
            raise ForbiddenError(self._proxy_needs)
        if self.is_on_network:
            raise ForbiddenError("This server answers only at its machine's own address.")
        raise ForbiddenError("This server answers only at 127.0.0.1 and localhost.")

    @property
    def _proxy_needs(self) -> str:
        return (
            f"This server answers at {self.public_url}, through a proxy on its machine that "
            "sets Host, X-Forwarded-For and X-Forwarded-Proto."
        )

    def _through_proxy(self, host: str, headers: dict[str, str]) -> Arrival:
        if not self.public_url:
            raise ForbiddenError("Behind a proxy, start the server with --public-url.")
        caller = headers.get("x-forwarded-for", "").rpartition(",")[2].strip()  # the proxy's word
        is_ours = _hostname(host) == _hostname(self.public_url.removeprefix("https://"))
        if not (is_ours and headers.get("x-forwarded-proto") == "https" and _ip(caller)):
            raise ForbiddenError(self._proxy_needs)
        return Arrival("tls", self.public_url, _household(caller))
