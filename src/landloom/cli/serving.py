"""The command that serves a project."""

import signal
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from landloom.cli import options as o
from landloom.cli.present import report


def open_app(
    folder: Path,
    port: int | None = None,
    basemap: Any = None,
    *,
    browser: bool = True,
    as_json: bool = False,
) -> None:
    """Serve a project, and open it in a browser if someone is at the terminal."""
    import webbrowser
    from threading import Thread

    from landloom.server.serving import serve

    def ready(link: str) -> None:
        lines = [
            f"The app is at {link}",
            "Whoever has this link can change the project. Ctrl-C stops it.",
        ]
        report({"project": folder, "url": link}, lines, as_json)
        sys.stdout.flush()
        if browser and sys.stdout.isatty():
            Thread(target=webbrowser.open, args=[link], daemon=True).start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())  # stopping is how a server ends well
    serve(folder, port, basemap, ready)


def serve(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
    port: Annotated[int | None, o.valued("N", "[default: 8642, or a free one]")] = None,
    browser: Annotated[bool, Option(help="Open it in a browser.")] = True,
    basemap: Annotated[
        str | None, o.valued("URL", "Tiles from another host: osm, or an XYZ address.")
    ] = None,
    basemap_credit: Annotated[
        str | None, o.valued("TEXT", "The credit that those tiles need.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Open a project in the app, for this machine only."""
    from landloom.server.basemaps import choose_basemap

    open_app(
        folder, port, choose_basemap(basemap, basemap_credit), browser=browser, as_json=as_json
    )
