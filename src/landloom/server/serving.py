"""Running the server: on this machine alone, unless a network or a proxy is asked for."""

import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import import_module
from threading import Thread

import uvicorn
from fastapi import FastAPI

from landloom.errors import OptionError, check_range
from landloom.geodata.rasters import StrPath, gdal_settings
from landloom.project.people.invitations import Invitations
from landloom.project.people.links import LOOPBACK, USUAL_PORT, Addresses
from landloom.server.app import create_app
from landloom.server.basemaps import Basemap
from landloom.server.site import EVERYWHERE, Site


@dataclass(frozen=True)
class Started:
    """The owner's secret link, where others come, and the newest invitation for volunteers."""

    link: str
    addresses: Addresses
    invitation: str | None


def _open(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        if host in (LOOPBACK, "0.0.0.0"):
            raise OptionError(
                f"Port {port} is taken or not allowed. Choose another with --port."
            ) from error
        raise OptionError(
            f"{host} is not an address of this machine with port {port} free. Try --host 0.0.0.0."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
    return listener


def _listen(site: Site, port: int | None, stack: ExitStack) -> list[socket.socket]:
    """The loopback is always among them, for the owner."""
    check_range("The port", port or 0, 0, 65_535)
    if port is None and site == Site():  # a proxy, and links that were handed out, need a fixed one
        with suppress(OptionError):
            return [stack.enter_context(_open(LOOPBACK, USUAL_PORT))]
        port = 0
    first = site.host if site.is_on_network else LOOPBACK
    listeners = [stack.enter_context(_open(first, USUAL_PORT if port is None else port))]
    address, port = listeners[0].getsockname()[:2]
    if address not in (LOOPBACK, *EVERYWHERE):
        listeners.append(stack.enter_context(_open(LOOPBACK, port)))
    return listeners


def _started(app: FastAPI, port: int) -> Started:
    state = app.state
    addresses = state.site.addresses(port)
    with suppress(OSError):  # commands that make links then ask for the address
        addresses.save(state.project.folder)
    invitations = Invitations(state.accounts, state.project.campaigns).all()
    links = [addresses.link("join", own.token, own.role) for own in invitations if own.token]
    return Started(f"http://{LOOPBACK}:{port}/?key={state.key}", addresses, (links or [None])[-1])


def serve(
    folder: StrPath,
    port: int | None,
    basemap: Basemap | None,
    ready: Callable[[Started], object],
    site: Site,
) -> None:
    """Serve a project until interrupted."""
    app = create_app(folder, basemap=basemap, site=site)
    with ExitStack() as stack, gdal_settings():
        listeners = _listen(site, port, stack)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            proxy_headers=False,  # the guard must see the real peer
            server_header=False,
            timeout_keep_alive=75,  # longer than nginx's, or it may send into a closing connection
            timeout_graceful_shutdown=3,
        )
        ready(_started(app, listeners[0].getsockname()[1]))
        # The guide's library takes a second to load; let that pass while the browser opens.
        Thread(target=import_module, args=["sklearn.cluster"], daemon=True).start()
        uvicorn.Server(config).run(listeners)
