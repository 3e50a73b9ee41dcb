"""The command that serves a project."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from landloom.cli import options as o
from landloom.cli.people import print_qr
from landloom.cli.present import report

if TYPE_CHECKING:
    from landloom.server.serving import Started
    from landloom.server.site import Site

_IN_CLEAR = (
    "--host is not encrypted, so use it on a network that you trust. Organisers and the key work "
    "there only from this machine."
)


def _lines(started: "Started", site: "Site") -> list[str]:
    lines = [
        f"The app is at {started.link}",
        "Whoever has this link can change the project. Ctrl-C stops it.",
    ]
    if not started.addresses.is_local:
        lines.append(f"Others come to {started.addresses.others}")
        lines.append(
            f"Volunteers join at {started.invitation}"
            if started.invitation
            else "Invite them from a campaign's People page, or with: landloom user invite"
        )
    elif site.is_on_network:
        lines.append("No network address was found for links. Give this machine's to --host.")
    return lines


def open_app(
    folder: Path,
    port: int | None = None,
    basemap: Any = None,
    site: "Site | None" = None,
    *,
    browser: bool = True,
    as_json: bool = False,
) -> None:
    """Serve a project, and open it in a browser if someone is at the terminal."""
    import webbrowser
    from threading import Thread

    from landloom.server.serving import serve
    from landloom.server.site import Site

    site = site or Site()

    def ready(started: "Started") -> None:
        facts = {"project": folder, "url": started.link, "address": started.addresses.others}
        notes = [_IN_CLEAR] * site.is_on_network
        report(facts | {"notes": notes}, _lines(started, site), as_json)
        if started.invitation and not (as_json or started.addresses.is_local):
            print_qr(started.invitation)
        sys.stdout.flush()
        if browser and sys.stdout.isatty():
            Thread(target=webbrowser.open, args=[started.link], daemon=True).start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())  # stopping is how a server ends well
    serve(folder, port, basemap, ready, site)


def serve(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
    port: Annotated[int | None, o.valued("N", "[default: 8642, or a free one]")] = None,
    host: Annotated[
        str | None, o.valued("ADDRESS", "Let in volunteers from the local network: 0.0.0.0.")
    ] = None,
    public_url: Annotated[
        str | None, o.valued("URL", "The https address of a proxy, such as nginx, on this machine.")
    ] = None,
    browser: Annotated[bool, Option(help="Open it in a browser.")] = True,
    basemap: Annotated[
        str | None, o.valued("URL", "Tiles from another host: osm, or an XYZ address.")
    ] = None,
    basemap_credit: Annotated[
        str | None, o.valued("TEXT", "The credit that those tiles need.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Open a project in the app: for this machine only, unless you ask for more."""
    from landloom.server.basemaps import choose_basemap
    from landloom.server.site import Site

    site = Site(Site.host if host is None else host, public_url)
    tiles = choose_basemap(basemap, basemap_credit)
    open_app(folder, port, tiles, site, browser=browser, as_json=as_json)
