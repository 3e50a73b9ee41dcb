"""Running the server on this machine alone."""

import socket
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from threading import Thread

import uvicorn

from landloom.errors import OptionError, check_range
from landloom.geodata.rasters import StrPath, gdal_settings
from landloom.server.app import create_app
from landloom.server.basemaps import Basemap

HOST, USUAL_PORT = "127.0.0.1", 8642


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    check_range("The port", port or 0, 0, 65_535)
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        raise OptionError(
            f"Port {port} is taken or not allowed. Choose another, or leave out --port."
        ) from error


def serve(
    folder: StrPath, port: int | None, basemap: Basemap | None, ready: Callable[[str], object]
) -> None:
    """Serve a project until interrupted. `ready` is given the secret link."""
    app = create_app(folder, basemap=basemap)
    with _listen(port) as listener, gdal_settings():
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=3)
        ready(f"http://{HOST}:{listener.getsockname()[1]}/?key={app.state.key}")
        # The guide's library takes a second to load; let that pass while the browser opens.
        Thread(target=import_module, args=["sklearn.cluster"], daemon=True).start()
        uvicorn.Server(config).run([listener])
