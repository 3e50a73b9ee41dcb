"""The ways to reach a server, and how far each can be trusted."""

import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from landloom.errors import ForbiddenError, OptionError
from landloom.project.people.links import LOCAL_NAMES, LOOPBACK, Addresses, origin, parse_origin

EVERYWHERE = ("0.0.0.0", "::")
_SIOCGIFADDR, _VIRTUAL = 0x8915, ("docker", "br-", "virbr", "veth", "vmnet", "vbox", "tun", "wg")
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


def _own_addresses() -> Iterator[str]:
    """Linux names itself by the loopback, so there each interface is asked."""
    if sys.platform == "linux":
        import fcntl

        for _, name in socket.if_nameindex():
            with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as asking:
                reply = fcntl.ioctl(asking, _SIOCGIFADDR, name.encode().ljust(40, b"\0"))
                if not name.startswith(_VIRTUAL):
                    yield socket.inet_ntoa(reply[20:24])
    else:
        with suppress(OSError):
            yield from socket.gethostbyname_ex(socket.gethostname())[2]


def network_address() -> str | None:
    """Return this machine's likeliest address on its local network."""
    return next((own for own in _own_addresses() if not own.startswith(("127.", "169.254."))), None)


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
        if not self.host.strip():
            raise OptionError("--host needs an address, such as 0.0.0.0 for all of this machine's.")
        if self.public_url is not None:
            object.__setattr__(self, "public_url", parse_origin(self.public_url, "https"))

    @property
    def is_on_network(self) -> bool:
        return self.host not in LOCAL_NAMES

    @cached_property
    def _names(self) -> set[str]:
        own = socket.gethostname().lower()
        return {self.host.lower(), own, f"{own.partition('.')[0]}.local"}

    def addresses(self, port: int) -> Addresses:
        """Return what links should begin with."""
        host = network_address() if self.host in EVERYWHERE else self.host
        local = origin("http", LOOPBACK, port)
        shared = origin("http", host, port) if host and self.is_on_network else local
        return Addresses(self.public_url or shared, self.public_url or local)

    def arrival(self, peer: str, scheme: str, headers: dict[str, str]) -> Arrival:
        """Say how a request came, or refuse a way that was not asked for."""
        host, address = headers.get("host", "").lower(), _ip(peer)
        is_near, name = address is None or address.is_loopback, _hostname(host)
        # A proxy's peer is the loopback too, so only its headers tell it from this machine's user.
        if is_near and not _OF_PROXIES.isdisjoint(headers):
            return self._through_proxy(host, headers)
        if is_near and name in LOCAL_NAMES:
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
